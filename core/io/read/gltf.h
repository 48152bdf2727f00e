/* What a glTF file needs before Assimp reads it. */
#ifndef ZT_IO_READ_GLTF_H
#define ZT_IO_READ_GLTF_H

#include "io/read/reader.h"

/* The name under which a plain file refers to its floats. */
#define ZT_GLTF_FLOATS_NAME "ztile-widened-attributes"

/* The same scene in the terms that Assimp reads rightly. Both arrays are to be freed. */
typedef struct zt_plain_gltf {
    char *file; /* NULL if the original will do */
    size_t file_bytes;
    float *floats;
    size_t float_count, float_capacity;
} zt_plain_gltf;

/* Fills a zeroed `plain`, even on failure. What is not glTF 2 is left for Assimp to judge. */
zt_status zt_make_gltf_plain(zt_reader *reader, zt_plain_gltf *plain);

#endif
