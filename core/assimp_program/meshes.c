/* Sending a mesh. Its faces stay polygons, so that the library divides and numbers them as it does
 * those of every other format. */
#include "assimp_program/program.h"

#include "io/read/srgb.h"

static const struct aiVector3D *uvs_of(const struct aiMesh *mesh,
                                       const struct aiMaterial *material) {
    const unsigned set = (unsigned)integer_of(material, AI_MATKEY_UVWSRC(color_slot(material), 0));
    return mesh
        ->mTextureCoords[set < AI_MAX_NUMBER_OF_TEXTURECOORDS && mesh->mTextureCoords[set] ? set
                                                                                           : 0];
}

/* Assimp's own step for a texture's transform misplaces rotated textures. Formats put v = 0 at an
 * image's bottom row, and the library at its top. */
static void send_uvs(const struct aiVector3D *uvs, size_t count,
                     const struct aiMaterial *material) {
    struct aiUVTransform transform = {.mScaling = {1, 1}};
    (void)aiGetMaterialUVTransform(material, AI_MATKEY_UVTRANSFORM(color_slot(material), 0),
                                   &transform);
    const double c = cos(-(double)transform.mRotation), s = sin(-(double)transform.mRotation);
    const double scale_u = transform.mScaling.x, scale_v = transform.mScaling.y;
    const double shift_u = transform.mTranslation.x,
                 shift_v = 1 - scale_v - transform.mTranslation.y;
    for (size_t i = 0; i < count; i++) {
        const double u = scale_u * uvs[i].x, v = scale_v * (1 - uvs[i].y);
        const float uv[2] = {(float)(shift_u + c * u + s * v), (float)(shift_v - s * u + c * v)};
        send_bytes(uv, sizeof uv);
    }
}

/* Colours that are black all over are an attribute that the exporter never filled in. */
static bool has_colors(const struct aiMesh *mesh, size_t count) {
    const struct aiColor4D *colors = mesh->mColors[0];
    for (size_t i = 0; colors && i < count; i++)
        if (colors[i].r > 0 || colors[i].g > 0 || colors[i].b > 0)
            return true;
    return false;
}

static void send_colors(const struct aiColor4D *colors, size_t count) {
    for (const struct aiColor4D *color = colors; color < colors + count; color++) {
        const uint8_t bytes[4] = {zt_unit_to_byte(color->r), zt_unit_to_byte(color->g),
                                  zt_unit_to_byte(color->b), zt_unit_to_byte(color->a)};
        send_bytes(bytes, sizeof bytes);
    }
}

void send_mesh(const struct aiScene *scene, const struct aiMesh *from) {
    if (from->mMaterialIndex >= scene->mNumMaterials)
        refuse(ZT_ERROR_FORMAT, "a mesh's material is out of range");
    const struct aiMaterial *material = scene->mMaterials[from->mMaterialIndex];
    const struct aiVector3D *uvs = uvs_of(from, material);
    const unsigned count = from->mVertices ? from->mNumVertices : 0;
    zt_assimp_mesh mesh = {.material =
                               is_stand_in(scene, material) ? ZT_ASSIMP_NONE : from->mMaterialIndex,
                           .has_normals = from->mNormals != NULL,
                           .has_uvs = uvs != NULL,
                           .has_colors = has_colors(from, count),
                           .vertex_count = count,
                           .face_count = from->mFaces ? from->mNumFaces : 0};
    for (size_t i = 0; i < mesh.face_count; i++)
        mesh.corner_count += from->mFaces[i].mNumIndices;
    send_header(ZT_ASSIMP_MESH, 0, zt_assimp_mesh_bytes(&mesh));
    send_bytes(&mesh, sizeof mesh);
    _Static_assert(sizeof *from->mVertices == 3 * sizeof(float), "Assimp is built for floats");
    send_bytes(from->mVertices, count * sizeof *from->mVertices);
    if (mesh.has_normals)
        send_bytes(from->mNormals, count * sizeof *from->mNormals);
    if (uvs)
        send_uvs(uvs, count, material);
    if (mesh.has_colors)
        send_colors(from->mColors[0], count);
    for (size_t i = 0; i < mesh.face_count; i++)
        send_bytes(&from->mFaces[i].mNumIndices, sizeof(uint32_t));
    for (size_t i = 0; i < mesh.face_count; i++)
        send_bytes(from->mFaces[i].mIndices, from->mFaces[i].mNumIndices * sizeof(uint32_t));
}
