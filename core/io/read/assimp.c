/* From Assimp's scene to a model: a mesh for each primitive, an instance for each use of one. */
#include "io/read/assimp.h"

#include "base/vector.h"
#include "io/read/materials.h"
#include "io/read/polygons.h"

#include <assimp/GltfMaterial.h>
#include <assimp/cimport.h>
#include <assimp/scene.h>
#include <stdlib.h>

typedef struct conversion {
    zt_reader *reader;
    const struct aiScene *scene;
    const zt_material *materials;
    zt_mesh **meshes; /* NULL until a node uses one */
} conversion;

/* ---- Materials ---- */

/* A string that lasts as long as the scene, which holds it as a length and then the characters. */
static zt_text string_of(const struct aiMaterial *material, const char *key, unsigned type,
                         unsigned index) {
    const struct aiMaterialProperty *property;
    const bool found = !aiGetMaterialProperty(material, key, type, index, &property) &&
                       property->mType == aiPTI_String;
    return zt_text_of(found ? property->mData + sizeof(uint32_t) : "");
}

static int integer_of(const struct aiMaterial *material, const char *key, unsigned type,
                      unsigned index) {
    int value = 0;
    (void)aiGetMaterialIntegerArray(material, key, type, index, &value, NULL);
    return value;
}

/* Only glTF states an alpha mode, and it always does. */
static bool is_gltf(const struct aiMaterial *material) {
    return zt_text_size(string_of(material, AI_MATKEY_GLTF_ALPHAMODE));
}

static enum aiTextureType color_slot(const struct aiMaterial *material) {
    return aiGetMaterialTextureCount(material, aiTextureType_DIFFUSE) ? aiTextureType_DIFFUSE
                                                                      : aiTextureType_BASE_COLOR;
}

static const char *bare_name(const char *path) {
    for (const char *separator; (separator = strpbrk(path, "/\\"));)
        path = separator + 1;
    return path;
}

/* An embedded image goes by "*" and its number, or by the name of the file that it came from. */
static zt_image_source image_of(const conversion *job, const struct aiMaterial *material,
                                enum aiTextureType slot) {
    zt_image_source image = {.name = string_of(material, AI_MATKEY_TEXTURE(slot, 0)),
                             .referrer = job->reader->file.path};
    zt_text digits = image.name;
    int64_t number = 0;
    if (!zt_text_size(image.name))
        return image;
    if (!zt_text_skip(&digits, "*") || !zt_text_digits(&digits, &number))
        while (number < job->scene->mNumTextures &&
               strcmp(bare_name(job->scene->mTextures[number]->mFilename.data),
                      bare_name(image.name.at)) != 0)
            number++;
    if ((uint64_t)number >= job->scene->mNumTextures)
        return image;
    const struct aiTexture *texture = job->scene->mTextures[number];
    const char *data = (const char *)texture->pcData;
    const size_t size = texture->mWidth * (texture->mHeight ? 4 * (size_t)texture->mHeight : 1);
    if (data && size)
        image.embedded = (zt_text){data, data + size};
    if (image.embedded.at && texture->mHeight) {
        image.width = (int)texture->mWidth;
        image.height = (int)texture->mHeight;
    }
    return image;
}

static zt_wrap wrap_of(int mode) {
    return mode == aiTextureMapMode_Wrap     ? ZT_WRAP_REPEAT
           : mode == aiTextureMapMode_Mirror ? ZT_WRAP_MIRROR
                                             : ZT_WRAP_CLAMP;
}

static float from_srgb(double value) {
    return (float)(value <= 0.04045 ? value / 12.92 : pow((value + 0.055) / 1.055, 2.4));
}

static zt_material_source describe_material(const conversion *job, const struct aiMaterial *from) {
    const enum aiTextureType slot = color_slot(from);
    zt_material_source source = zt_plain_material();
    zt_material *material = &source.material;
    source.color = image_of(job, from, slot);
    source.opacity = image_of(job, from, aiTextureType_OPACITY);
    source.wrap_u = wrap_of(integer_of(from, AI_MATKEY_MAPPINGMODE_U(slot, 0)));
    source.wrap_v = wrap_of(integer_of(from, AI_MATKEY_MAPPINGMODE_V(slot, 0)));
    source.stated_alpha = is_gltf(from);
    struct aiColor4D color = {1, 1, 1, 1};
    /* Outside glTF, a texture takes the place of the colour. */
    if ((!source.stated_alpha && zt_text_size(source.color.name)) ||
        !aiGetMaterialColor(from, AI_MATKEY_COLOR_DIFFUSE, &color) ||
        !aiGetMaterialColor(from, AI_MATKEY_BASE_COLOR, &color))
        *material = (zt_material){.base_color = {color.r, color.g, color.b, color.a}};
    for (int i = 0; i < 3 && zt_text_is(job->reader->extension, ".3mf"); i++)
        material->base_color[i] = from_srgb(material->base_color[i]);
    const zt_text mode = string_of(from, AI_MATKEY_GLTF_ALPHAMODE);
    float value = 1;
    if (zt_text_is(mode, "mask")) {
        (void)aiGetMaterialFloatArray(from, AI_MATKEY_GLTF_ALPHACUTOFF, &value, NULL);
        material->alpha_mode = value > 0 ? ZT_ALPHA_CUTOUT : ZT_ALPHA_OPAQUE;
        material->alpha_cutoff = value;
    } else if (zt_text_is(mode, "blend")) {
        material->alpha_mode = ZT_ALPHA_BLEND;
    } else if (!source.stated_alpha) {
        /* An opacity of 0 comes from exporters that have the scale the other way round. */
        (void)aiGetMaterialFloatArray(from, AI_MATKEY_OPACITY, &value, NULL);
        material->alpha_mode = value > 0 && value < 1 ? ZT_ALPHA_BLEND : ZT_ALPHA_OPAQUE;
        material->base_color[3] = material->alpha_mode ? value : 1;
    }
    return source;
}

/* Every kind of map has the same key, apart from those that only the FBX importer knows. */
static void mention_maps(const zt_reader *reader, const struct aiMaterial *material) {
    for (unsigned i = 0; i < material->mNumProperties; i++) {
        const struct aiMaterialProperty *property = material->mProperties[i];
        const char *key = property->mKey.data, *bar = strrchr(key, '|');
        if (strcmp(key, _AI_MATKEY_TEXTURE_BASE) != 0 && (!bar || strcmp(bar, "|file") != 0))
            continue;
        const zt_text name = string_of(material, key, property->mSemantic, property->mIndex);
        if (*name.at != '*')
            zt_reader_mention(reader, reader->file.path, name);
    }
}

static zt_status convert_materials(conversion *job) {
    const size_t count = job->scene->mNumMaterials;
    zt_material_source *sources = zt_allocate(count, sizeof *sources);
    if (!sources)
        return zt_out_of_memory(job->reader->error);
    for (size_t i = 0; i < count; i++) {
        mention_maps(job->reader, job->scene->mMaterials[i]);
        sources[i] = describe_material(job, job->scene->mMaterials[i]);
    }
    const zt_status status = zt_make_materials(job->reader, sources, count, &job->materials);
    free(sources);
    return status;
}

/* ---- Meshes ---- */

static uint8_t to_byte(double value, bool linear) {
    value = fmin(fmax(value, 0), 1);
    if (linear)
        value = value <= 0.0031308 ? 12.92 * value : 1.055 * pow(value, 1 / 2.4) - 0.055;
    return (uint8_t)(255 * value + 0.5);
}

/* Unlike those of our own formats, these keep their alpha, and in glTF they are linear. */
static const void *convert_colors(zt_model *model, const struct aiMesh *from, bool linear) {
    uint8_t *const colors = zt_model_allocate(model, from->mNumVertices, 4);
    for (size_t i = 0; colors && i < from->mNumVertices; i++) {
        const struct aiColor4D color = from->mColors[0][i];
        const float channels[4] = {color.r, color.g, color.b, color.a};
        for (size_t c = 0; c < 4; c++)
            colors[4 * i + c] = to_byte(channels[c], linear && c < 3);
    }
    return colors;
}

/* Assimp's own step for this misplaces rotated textures. Its glTF importer folds a change of centre
 * into the translation, which is undone here to apply KHR_texture_transform as it is specified. */
static void transform_uvs(const struct aiMaterial *material, float *uvs, size_t count) {
    struct aiUVTransform uv_transform;
    if (aiGetMaterialUVTransform(material, AI_MATKEY_UVTRANSFORM(color_slot(material), 0),
                                 &uv_transform))
        return;
    const double c = cos(-(double)uv_transform.mRotation), s = sin(-(double)uv_transform.mRotation);
    const double scale_u = uv_transform.mScaling.x, scale_v = uv_transform.mScaling.y;
    double shift_u = uv_transform.mTranslation.x,
           shift_v = 1 - scale_v - uv_transform.mTranslation.y;
    if (is_gltf(material)) {
        shift_u -= scale_u / 2 * (1 + s - c);
        shift_v += scale_v / 2 * (s + c - 1);
    }
    for (float *uv = uvs; uv < uvs + 2 * count; uv += 2) {
        const double u = scale_u * uv[0], v = scale_v * uv[1];
        uv[0] = (float)(shift_u + c * u + s * v);
        uv[1] = (float)(shift_v - s * u + c * v);
    }
}

static zt_status copy_polygons(zt_reader *reader, const struct aiMesh *from,
                               const struct aiVector3D *uvs, zt_polygons *polygons) {
    const size_t count = from->mVertices ? from->mNumVertices : 0;
    const zt_vertex_layout layout = {.normals = from->mNormals && zt_reader_wants_normals(reader),
                                     .uvs = uvs};
    zt_status status = zt_polygons_allocate_vertices(reader, polygons, count, layout);
    status = status ? status : zt_polygons_allocate_lists(reader, polygons, 1);
    if (status)
        return status;
    _Static_assert(sizeof *from->mVertices == 3 * sizeof(float), "Assimp is built for floats");
    if (count)
        memcpy(polygons->positions, from->mVertices, count * sizeof *from->mVertices);
    if (layout.normals)
        memcpy(polygons->normals, from->mNormals, count * sizeof *from->mNormals);
    for (size_t i = 0; uvs && i < count; i++)
        zt_store_uv(polygons->uvs + 2 * i, uvs[i].x, uvs[i].y);
    zt_faces *faces = polygons->lists;
    for (size_t i = 0; from->mFaces && i < from->mNumFaces; i++) {
        const struct aiFace face = from->mFaces[i];
        for (size_t corner = 0; corner < face.mNumIndices; corner++) {
            if (face.mIndices[corner] >= count)
                return zt_fail(reader->error, ZT_ERROR_FORMAT,
                               "%s: vertex index %u is out of range: there are %zu vertices",
                               reader->file.path, face.mIndices[corner], count);
            zt_faces_set(faces, ZT_CORNER_VERTEX, faces->corner_count + corner,
                         face.mIndices[corner]);
        }
        zt_faces_close(faces, face.mNumIndices);
    }
    return ZT_OK;
}

static zt_status convert_mesh(const conversion *job, const struct aiMesh *from, zt_mesh **mesh) {
    zt_reader *reader = job->reader;
    if (from->mMaterialIndex >= job->scene->mNumMaterials)
        return zt_fail(reader->error, ZT_ERROR_FORMAT, "%s: material %u is out of range",
                       reader->file.path, from->mMaterialIndex);
    const struct aiMaterial *source = job->scene->mMaterials[from->mMaterialIndex];
    const zt_material *material = &job->materials[from->mMaterialIndex];
    const bool plain = zt_text_is(string_of(source, AI_MATKEY_NAME), "defaultmaterial") &&
                       !material->texture && !is_gltf(source);
    unsigned uv_set = (unsigned)integer_of(source, AI_MATKEY_UVWSRC(color_slot(source), 0));
    uv_set = uv_set < AI_MAX_NUMBER_OF_TEXTURECOORDS && from->mTextureCoords[uv_set] ? uv_set : 0;
    zt_polygons polygons = {.materials = plain ? NULL : material, .material_count = !plain};
    zt_mesh_desc desc;
    zt_status status = copy_polygons(
        reader, from, zt_needs_uvs(reader, material, 1) ? from->mTextureCoords[uv_set] : NULL,
        &polygons);
    if (!status && polygons.uvs)
        transform_uvs(source, polygons.uvs, polygons.vertex_count);
    status = status ? status : zt_polygons_finish(reader, &polygons, &desc);
    zt_polygons_release(&polygons);
    if (!status && from->mColors[0] &&
        (!reader->desc.no_appearance || material->alpha_mode == ZT_ALPHA_CUTOUT) &&
        !(desc.colors.values = convert_colors(reader->model, from, is_gltf(source))))
        return zt_out_of_memory(reader->error);
    return status ? status : zt_model_add_mesh(reader->model, &desc, mesh, reader->error);
}

/* ---- Nodes ---- */

/* Points and lines become meshes without triangles, so that they keep their instance numbers. */
static zt_status convert_node(const conversion *job, const struct aiNode *node,
                              const double parent[12]) {
    zt_reader *reader = job->reader;
    const struct aiMatrix4x4 *m = &node->mTransformation;
    const double local[12] = {m->a1, m->a2, m->a3, m->a4, m->b1, m->b2,
                              m->b3, m->b4, m->c1, m->c2, m->c3, m->c4};
    double world[12], sum = 0;
    zt_affine_compose(parent, local, world);
    for (int i = 0; i < 12; i++)
        sum += world[i];
    zt_status status = ZT_OK;
    for (unsigned i = 0; i < node->mNumMeshes && !status; i++) {
        const unsigned number = node->mMeshes[i];
        if (number >= job->scene->mNumMeshes || !isfinite(sum))
            return zt_fail(reader->error, ZT_ERROR_FORMAT,
                           "%s: a node's mesh is out of range, or its transform is not finite",
                           reader->file.path);
        if (!job->meshes[number])
            status = convert_mesh(job, job->scene->mMeshes[number], &job->meshes[number]);
        if (!status)
            status =
                zt_model_add_instance(reader->model, job->meshes[number], world, reader->error);
    }
    for (unsigned i = 0; i < node->mNumChildren && !status; i++)
        status = convert_node(job, node->mChildren[i], world);
    return status;
}

zt_status zt_read_with_assimp(zt_reader *reader) {
    if (zt_text_size(reader->extension) < 2 || !aiIsExtensionSupported(reader->extension.at))
        return zt_fail(reader->error, ZT_ERROR_UNSUPPORTED,
                       "%s: the extension names no known model format", reader->file.path);
    reader->model->z_up |= zt_text_is(reader->extension, ".amf");
    static const double identity[12] = {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0};
    conversion job = {.reader = reader};
    zt_status status = zt_assimp_import(reader, &job.scene);
    if (status)
        return status;
    zt_reader_report(reader, 0.7);
    job.meshes = zt_allocate_zeroed(job.scene->mNumMeshes, sizeof(zt_mesh *));
    status = job.meshes ? convert_materials(&job) : zt_out_of_memory(reader->error);
    if (!status && job.scene->mRootNode)
        status = convert_node(&job, job.scene->mRootNode, identity);
    free(job.meshes);
    aiReleaseImport(job.scene);
    return status;
}
