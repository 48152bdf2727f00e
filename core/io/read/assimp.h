/* The formats that Assimp reads. */
#ifndef ZT_IO_READ_ASSIMP_H
#define ZT_IO_READ_ASSIMP_H

#include "io/read/formats.h"

struct aiScene;

/* Runs Assimp. The scene's nodes are nested at most ZT_MAX_NODE_DEPTH deep; release it with
 * aiReleaseImport. */
zt_status zt_assimp_import(zt_reader *reader, const struct aiScene **scene);

#endif
