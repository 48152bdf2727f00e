/* Models for the tests of caches, and the check that a cache changes nothing. */
#ifndef TESTS_CACHE_MODELS_H
#define TESTS_CACHE_MODELS_H

#include "tests/command/shell.h"

/* A sanitizer's own memory is past any limit on data. */
#if defined(__has_feature)
#if __has_feature(address_sanitizer)
#define SANITIZED 1
#endif
#endif
#if defined(SANITIZED) || defined(__SANITIZE_ADDRESS__)
#define WITHIN_MEBIBYTES(count) ""
#else
#define WITHIN_MEBIBYTES(count) "ulimit -s 1024; ulimit -d $((" #count " * 1024)); "
#endif

/* How a binary PLY file lays a grid of hills out. Zeroed, that is the plainest way. */
typedef struct ply_layout {
    bool big_endian, doubles, quads, colors, normals;
    bool short_indices, long_counts, corner_uvs, faces_first, edges_last;
} ply_layout;

void write_hills(const char *path, int side, ply_layout layout);

/* lantern.obj, with its materials and textures. */
void copy_lantern(const char *folder);

/* Runs `ztile render` with every output, and returns the "path" of its statistics. */
const char *render_into(const char *folder, const char *arguments);

/* The cache must be used, and every image must be as it is without it. */
void assert_cache_changes_nothing(const char *arguments);

#endif
