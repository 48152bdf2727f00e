/* Sending a scene's materials, and the images that it embeds. */
#include "assimp_program/program.h"

#include <stdlib.h>
#include <string.h>

/* A string that lasts as long as the scene, which holds it as a length and then the characters. */
static const char *string_of(const struct aiMaterial *material, const char *key, unsigned type,
                             unsigned index) {
    const struct aiMaterialProperty *property;
    const bool found = !aiGetMaterialProperty(material, key, type, index, &property) &&
                       property->mType == aiPTI_String;
    return found ? property->mData + sizeof(uint32_t) : "";
}

int integer_of(const struct aiMaterial *material, const char *key, unsigned type, unsigned index) {
    int value = 0;
    (void)aiGetMaterialIntegerArray(material, key, type, index, &value, NULL);
    return value;
}

enum aiTextureType color_slot(const struct aiMaterial *material) {
    return aiGetMaterialTextureCount(material, aiTextureType_DIFFUSE) ? aiTextureType_DIFFUSE
                                                                      : aiTextureType_BASE_COLOR;
}

static const char *map_name(const struct aiMaterial *material, enum aiTextureType slot) {
    return string_of(material, AI_MATKEY_TEXTURE(slot, 0));
}

/* A texture takes the place of the colour. */
static void find_color(const struct aiMaterial *material, float rgba[4]) {
    struct aiColor4D color = {1, 1, 1, 1};
    if (!*map_name(material, color_slot(material)) &&
        aiGetMaterialColor(material, AI_MATKEY_COLOR_DIFFUSE, &color) &&
        aiGetMaterialColor(material, AI_MATKEY_BASE_COLOR, &color))
        color = (struct aiColor4D){0.56f, 0.56f, 0.56f, 1};
    /* An opacity of 0 comes from exporters that have the scale the other way round. */
    float opacity = 1;
    (void)aiGetMaterialFloatArray(material, AI_MATKEY_OPACITY, &opacity, NULL);
    const float found[4] = {color.r, color.g, color.b, opacity > 0 && opacity < 1 ? opacity : 1};
    memcpy(rgba, found, sizeof found);
}

/* A file's own material may have the same name. Assimp's are light greys, and in Collada and FBX
 * they have nothing but their name and that colour. */
bool is_stand_in(const struct aiScene *scene, const struct aiMaterial *material) {
    float color[4];
    find_color(material, color);
    if (material->mNumProperties > 2 &&
        (is_from_importer(scene, "Collada") || is_from_importer(scene, "Autodesk FBX")))
        return false;
    return !strcmp(string_of(material, AI_MATKEY_NAME), AI_DEFAULT_MATERIAL_NAME) &&
           !*map_name(material, color_slot(material)) &&
           !*map_name(material, aiTextureType_OPACITY) && color[0] > 0.5f && color[1] == color[0] &&
           color[2] == color[0] && color[3] == 1;
}

static const char *bare_name(const char *path) {
    for (const char *separator; (separator = strpbrk(path, "/\\"));)
        path = separator + 1;
    return path;
}

/* An embedded image goes by "*" and its number, or by the name of the file that it came from. */
static zt_assimp_map describe_map(const struct aiScene *scene, const char *name) {
    unsigned long number = 0;
    if (name[0] == '*' && name[1] >= '0' && name[1] <= '9')
        number = strtoul(name + 1, NULL, 10);
    else
        while (number < scene->mNumTextures &&
               strcmp(bare_name(scene->mTextures[number]->mFilename.data), bare_name(name)) != 0)
            number++;
    return (zt_assimp_map){(uint32_t)strlen(name), *name && number < scene->mNumTextures
                                                       ? (uint32_t)number
                                                       : ZT_ASSIMP_NONE};
}

static zt_wrap wrap_of(int mode) {
    return mode == aiTextureMapMode_Wrap     ? ZT_WRAP_REPEAT
           : mode == aiTextureMapMode_Mirror ? ZT_WRAP_MIRROR
                                             : ZT_WRAP_CLAMP;
}

static void send_material(const struct aiScene *scene, const struct aiMaterial *from) {
    const enum aiTextureType slot = color_slot(from);
    const char *color = map_name(from, slot), *opacity = map_name(from, aiTextureType_OPACITY);
    zt_assimp_material material = {
        .color_map = describe_map(scene, color),
        .opacity_map = describe_map(scene, opacity),
        .wraps = {wrap_of(integer_of(from, AI_MATKEY_MAPPINGMODE_U(slot, 0))),
                  wrap_of(integer_of(from, AI_MATKEY_MAPPINGMODE_V(slot, 0)))}};
    find_color(from, material.color);
    send_header(ZT_ASSIMP_MATERIAL, 0, sizeof material + strlen(color) + strlen(opacity));
    send_bytes(&material, sizeof material);
    send_bytes(color, strlen(color));
    send_bytes(opacity, strlen(opacity));
}

/* Every kind of map has the same key, apart from those that only the FBX importer knows. */
static void mention_maps(const struct aiMaterial *material) {
    for (unsigned i = 0; i < material->mNumProperties; i++) {
        const struct aiMaterialProperty *property = material->mProperties[i];
        const char *key = property->mKey.data, *bar = strrchr(key, '|');
        if (strcmp(key, _AI_MATKEY_TEXTURE_BASE) != 0 && (!bar || strcmp(bar, "|file") != 0))
            continue;
        const char *name = string_of(material, key, property->mSemantic, property->mIndex);
        if (*name != '*')
            send_text(ZT_ASSIMP_MENTION, 0, name);
    }
}

/* Without a height, the width is the size of an image file. */
static void send_image(const struct aiTexture *texture) {
    const size_t size =
        texture->pcData ? texture->mWidth * (texture->mHeight ? 4 * (size_t)texture->mHeight : 1)
                        : 0;
    send_header(ZT_ASSIMP_IMAGE, size && texture->mHeight ? texture->mWidth : 0, size);
    send_bytes(texture->pcData, size);
}

void send_materials(const struct aiScene *scene) {
    for (unsigned i = 0; i < scene->mNumTextures; i++)
        send_image(scene->mTextures[i]);
    for (unsigned i = 0; i < scene->mNumMaterials; i++)
        mention_maps(scene->mMaterials[i]);
    for (unsigned i = 0; i < scene->mNumMaterials; i++)
        send_material(scene, scene->mMaterials[i]);
}
