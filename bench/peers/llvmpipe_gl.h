/* The parts of the llvmpipe peer: its context, its programs and its copies of meshes. */
#ifndef BENCH_LLVMPIPE_GL_H
#define BENCH_LLVMPIPE_GL_H

#include "peers/peer.h"

#define GL_GLEXT_PROTOTYPES
#include <GL/glcorearb.h>

/* Makes a new OpenGL 4.5 context on llvmpipe current. Its objects go when it is closed. If `isa` is
 * AVX2, llvmpipe is held to that, but only a process's first context decides. */
zt_status gl_open(zt_isa isa, zt_error *error);
void gl_close(void);

/* The shaders' locations. An instance transform takes one attribute for each of its three rows. */
enum { AT_POSITION, AT_NORMAL, AT_COLOR, AT_UV, AT_INSTANCE, AT_PLACEMENT };

typedef enum gl_output { OUTPUT_IDS, OUTPUT_INSTANCES, OUTPUT_COLOR, OUTPUT_DEPTH } gl_output;

/* Programs are specialised, so that llvmpipe pays for nothing that a mesh does not use. */
typedef struct gl_features {
    gl_output output;
    bool instanced, perspective, normals, colors, textured;
} gl_features;

zt_status gl_make_program(gl_features features, GLuint *program, zt_error *error);

typedef struct gl_mesh {
    GLuint vertex_array;
    GLsizei corner_count;
    gl_features features;
    float base_color[4];
} gl_mesh;

/* Static indexed buffers, with only the attributes that the frames need. */
gl_mesh gl_upload_mesh(const zt_mesh_desc *mesh, const peer_desc *desc);

GLuint gl_upload(const void *bytes, size_t size);
void gl_set_attribute(GLuint vertex_array, GLuint location, GLuint buffer, int floats,
                      size_t offset, size_t stride);

#endif
