/* Builds a glTF file piece by piece. JSON is written with ' in place of ". */
#ifndef ZT_TESTS_GLTF_BUILDER_H
#define ZT_TESTS_GLTF_BUILDER_H

#include "tests/readers/fixture.h"

enum { BYTE = 5120, UNSIGNED_BYTE, SHORT, UNSIGNED_SHORT, UNSIGNED_INT = 5125, FLOAT };

#define ONE_NODE "'nodes':[{'mesh':0}],'scenes':[{'nodes':[0]}]"

/* Each returns the number of what it adds. `more` is further properties, each after a comma. */
int add_view(const void *bytes, size_t size, const char *more);
int add_accessor(const char *type, int component, size_t count, const char *more, ...)
    __attribute__((format(printf, 4, 5)));
int add_array(const char *type, int component, size_t count, const void *bytes, size_t size);

#define ADD_FLOATS(type, count, ...)                                                               \
    add_array(type, FLOAT, count, (float[]){__VA_ARGS__}, sizeof((float[]){__VA_ARGS__}))

/* Adds a square from -1 to 1 that faces +z, as a strip. Accessor 0 has its positions, and 1 its
 * uvs, in a file that has none yet. */
void add_square(void);
#define SQUARE "'mode':5,'attributes':{'POSITION':0,'TEXCOORD_0':1}"

/* Saves a.glb, with the root's other properties, and starts a new file. */
void save_glb(const char *format, ...) __attribute__((format(printf, 1, 2)));

void assert_corner(size_t instance, size_t corner, double x, double y, double z);
const zt_mesh_desc *mesh_of(size_t instance);

#endif
