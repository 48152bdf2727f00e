/* What differs among Assimp's importers. Several turn a scene so that +Y is up, by way of its
 * root's transform, and which ones do has changed between versions. That turn is taken out here. */
#include "assimp_program/program.h"

#include <string.h>

static const struct aiMetadataEntry *find_entry(const struct aiMetadata *metadata,
                                                const char *key) {
    for (unsigned i = 0; metadata && i < metadata->mNumProperties; i++)
        if (!strcmp(metadata->mKeys[i].data, key) && metadata->mValues[i].mData)
            return &metadata->mValues[i];
    return NULL;
}

double number_in(const struct aiMetadata *metadata, const char *key, double otherwise) {
    const struct aiMetadataEntry *entry = find_entry(metadata, key);
    return !entry                      ? otherwise
           : entry->mType == AI_BOOL   ? *(const bool *)entry->mData
           : entry->mType == AI_INT32  ? (double)*(const int32_t *)entry->mData
           : entry->mType == AI_FLOAT  ? *(const float *)entry->mData
           : entry->mType == AI_DOUBLE ? *(const double *)entry->mData
                                       : otherwise;
}

/* An extension may stand for several importers, so they go by the start of their own names. */
bool is_from_importer(const struct aiScene *scene, const char *name) {
    const struct aiMetadataEntry *entry = find_entry(scene->mMetaData, "SourceAsset_Format");
    return entry && entry->mType == AI_AISTRING &&
           !strncmp(((const struct aiString *)entry->mData)->data, name, strlen(name));
}

void copy_transform(const struct aiNode *node, double transform[12]) {
    const struct aiMatrix4x4 *m = &node->mTransformation;
    const double rows[12] = {m->a1, m->a2, m->a3, m->a4, m->b1, m->b2,
                             m->b3, m->b4, m->c1, m->c2, m->c3, m->c4};
    memcpy(transform, rows, sizeof rows);
}

/* Undoes the quarter turn that took the axis `up` to +Y, and +Y to the opposite of that axis. */
static void turn_back(double root[12], int up) {
    for (int column = 0; column < 4; column++) {
        const double along_up = root[4 + column];
        root[4 + column] = 0 - root[4 * up + column];
        root[4 * up + column] = along_up;
    }
}

static void make_identity(double root[12]) {
    for (int i = 0; i < 12; i++)
        root[i] = i % 5 == 0;
}

/* Assimp keeps no record of Collada's axis but the turn itself. Otherwise the root only scales. */
static zt_up_axis restore_collada(double root[12]) {
    const bool x_up = root[5] == 0 && root[4] != 0, z_up = root[5] == 0 && root[6] != 0;
    if (x_up || z_up)
        turn_back(root, x_up ? 0 : 2);
    return x_up ? ZT_UP_PLUS_X : z_up ? ZT_UP_PLUS_Z : ZT_UP_PLUS_Y;
}

/* An FBX root has no transform of its own. Assimp 5.4 puts the file's axes and unit there. */
static zt_up_axis restore_fbx(const struct aiScene *scene, double root[12]) {
    const double axis = number_in(scene->mMetaData, "UpAxis", 1);
    make_identity(root);
    if (number_in(scene->mMetaData, "UpAxisSign", 1) < 0)
        return axis == 0 ? ZT_UP_MINUS_X : axis == 2 ? ZT_UP_MINUS_Z : ZT_UP_MINUS_Y;
    return axis == 0 ? ZT_UP_PLUS_X : axis == 2 ? ZT_UP_PLUS_Z : ZT_UP_PLUS_Y;
}

zt_up_axis restore_axes(const struct aiScene *scene, double root[12]) {
    /* The formats in which +Z is always up, and what their importers do to the root. */
    static const struct {
        const char *importer;
        enum { KEPT, TURNED, REPLACED } root;
    } formats[] = {{"Additive manufacturing", KEPT},
                   {"Blender", KEPT},
                   {"Quake III BSP", KEPT},
                   {"Valve SMD", KEPT},
                   {"Terragen", KEPT},
                   {"TrueSpace", KEPT},
                   {"3D GameStudio Heightmap", KEPT},
                   {"Discreet 3DS", TURNED},
                   {"Drawing Interchange", TURNED},
                   {"Industry Foundation", TURNED},
                   {"ASE", REPLACED},
                   {"Inter-Quake", REPLACED},
                   {"Quake II Mesh", REPLACED},
                   {"Quake III Mesh", REPLACED},
                   {"Doom 3", REPLACED},
                   {"Return To Castle", REPLACED},
                   {"Quake Mesh", REPLACED}};
    copy_transform(scene->mRootNode, root);
    if (is_from_importer(scene, "Collada"))
        return restore_collada(root);
    if (is_from_importer(scene, "Autodesk FBX"))
        return restore_fbx(scene, root);
    for (size_t i = 0; i < sizeof formats / sizeof *formats; i++) {
        if (!is_from_importer(scene, formats[i].importer))
            continue;
        if (formats[i].root == TURNED)
            turn_back(root, 2);
        else if (formats[i].root == REPLACED)
            make_identity(root);
        return ZT_UP_PLUS_Z;
    }
    return ZT_UP_PLUS_Y;
}

double unit_millimetres(const struct aiScene *scene) {
    static const char *const in_metres[] = {"Collada", "Industry Foundation", "Extensible 3D",
                                            "glTF"};
    for (size_t i = 0; i < sizeof in_metres / sizeof *in_metres; i++)
        if (is_from_importer(scene, in_metres[i]))
            return 1000;
    /* FBX states its unit in centimetres. */
    return is_from_importer(scene, "Autodesk FBX")
               ? 10 * number_in(scene->mMetaData, "UnitScaleFactor", 1)
               : 1;
}
