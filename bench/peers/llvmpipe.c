/* Mesa's llvmpipe as a peer: reversed float depth with or without gl_PrimitiveID, or lit colour,
 * timed to glFinish. OpenGL's row 0 is made the top of the image, so that its fill rule and its
 * sample positions are ztile's. */
#include "base/vector.h"
#include "harness/failure.h"
#include "peers/batches.h"
#include "peers/llvmpipe_gl.h"

#include <stdlib.h>

/* One for each gl_output and each set of the three features that meshes differ in. */
enum { PROGRAM_COUNT = 4 * 8 };

typedef struct llvmpipe {
    peer_desc desc;
    gl_output output; /* of the frames that are timed */
    zt_bounds bounds;
    batches batches;
    gl_mesh *meshes; /* one for each batch */
    GLuint programs[PROGRAM_COUNT];
    GLuint framebuffer, resolved; /* the same at one sample */
    char *description;
} llvmpipe;

/* ---- Cameras ---- */

/* OpenGL's depth is 1 at `near` and 0 at `far`. */
typedef struct depth_range {
    double near, far;
} depth_range;

/* Clipping in floats needs a near plane at some distance, and parallel rays need a far one. */
static depth_range choose_depth_range(const llvmpipe *peer, const zt_camera *camera) {
    double farthest = camera->pose[11];
    for (int axis = 0; axis < 3; axis++)
        farthest += fmax(camera->pose[8 + axis] * peer->bounds.min[axis],
                         camera->pose[8 + axis] * peer->bounds.max[axis]);
    farthest = farthest > camera->near_distance ? farthest : camera->near_distance + 1;
    const double open_end = camera->projection == ZT_PERSPECTIVE ? INFINITY : 1.01 * farthest;
    return (depth_range){camera->near_distance > 0 ? camera->near_distance : 1e-5 * farthest,
                         camera->far_distance > 0 ? camera->far_distance : open_end};
}

static float view_depth(const zt_camera *camera, depth_range range, double stored) {
    return (float)(camera->projection == ZT_PERSPECTIVE
                       ? 1 / (stored / range.near + (1 - stored) / range.far)
                       : stored * range.near + (1 - stored) * range.far);
}

typedef struct matrices {
    float to_clip[16], to_camera[12]; /* by rows */
} matrices;

static matrices compose_matrices(const llvmpipe *peer, const zt_camera *camera) {
    double to_camera[12];
    zt_affine_compose(camera->pose, peer->batches.to_world, to_camera);
    const depth_range range = choose_depth_range(peer, camera);
    matrices made;
    for (int column = 0; column < 4; column++) {
        const double x = to_camera[column], y = to_camera[4 + column], z = to_camera[8 + column];
        const double one = column == 3, w = camera->projection == ZT_PERSPECTIVE ? z : one;
        const double depth = camera->projection == ZT_PERSPECTIVE
                                 ? (one - z / range.far) / (1 / range.near - 1 / range.far)
                                 : (one * range.far - z) / (range.far - range.near);
        made.to_clip[column] = (float)(2 * (camera->fx * x + camera->cx * w) / camera->width - w);
        made.to_clip[4 + column] =
            (float)(2 * (camera->fy * y + camera->cy * w) / camera->height - w);
        made.to_clip[8 + column] = (float)depth;
        made.to_clip[12 + column] = (float)w;
    }
    for (int i = 0; i < 12; i++)
        made.to_camera[i] = (float)to_camera[i];
    return made;
}

/* ---- Frames ---- */

static GLuint *program_for(llvmpipe *peer, gl_features features) {
    return &peer->programs[8 * (int)features.output + 4 * features.normals + 2 * features.colors +
                           features.textured];
}

static void draw_batch(llvmpipe *peer, size_t number, gl_output output, const matrices *view) {
    const batch *drawn = &peer->batches.items[number];
    const gl_mesh *mesh = &peer->meshes[number];
    gl_features features = mesh->features;
    features.output = output;
    const GLuint program = *program_for(peer, features);
    const bool clockwise = (peer->desc.frame.front_face == ZT_CLOCKWISE) != drawn->mirrored;
    glUseProgram(program);
    /* A uniform that a program does not use has the location -1, which OpenGL ignores. */
    glUniformMatrix4fv(glGetUniformLocation(program, "to_clip"), 1, GL_TRUE, view->to_clip);
    if (output == OUTPUT_COLOR) {
        glUniformMatrix4x3fv(glGetUniformLocation(program, "to_camera"), 1, GL_TRUE,
                             view->to_camera);
        glUniform4fv(glGetUniformLocation(program, "base_color"), 1, mesh->base_color);
        glUniform1f(glGetUniformLocation(program, "front_side"), clockwise ? -1 : 1);
    }
    /* The image is upside down to OpenGL, which reverses every winding. */
    glFrontFace(clockwise ? GL_CCW : GL_CW);
    const zt_cull cull = peer->desc.frame.cull;
    if (cull == ZT_CULL_MATERIAL ? zt_mesh_describe(drawn->mesh)->one_sided : cull != ZT_CULL_NONE)
        glEnable(GL_CULL_FACE);
    else
        glDisable(GL_CULL_FACE);
    glBindVertexArray(mesh->vertex_array);
    glDrawElementsInstancedBaseInstance(GL_TRIANGLES, mesh->corner_count, GL_UNSIGNED_INT, NULL,
                                        (GLsizei)drawn->count, (GLuint)drawn->first);
}

static void draw_output(llvmpipe *peer, const zt_camera *camera, gl_output output) {
    if (output == OUTPUT_COLOR)
        glClearBufferfv(GL_COLOR, 0, (const GLfloat[4]){0, 0, 0, 1});
    else if (output != OUTPUT_DEPTH)
        glClearBufferiv(GL_COLOR, 0, (const GLint[4]){-1});
    const matrices view = compose_matrices(peer, camera);
    for (size_t i = 0; i < peer->batches.count; i++)
        draw_batch(peer, i, output, &view);
    if (peer->resolved != peer->framebuffer)
        glBlitNamedFramebuffer(peer->framebuffer, peer->resolved, 0, 0, camera->width,
                               camera->height, 0, 0, camera->width, camera->height,
                               GL_COLOR_BUFFER_BIT, GL_NEAREST);
    glFinish();
}

static void draw(void *self, const zt_camera *camera) {
    llvmpipe *peer = self;
    glDrawBuffer(peer->output == OUTPUT_DEPTH ? GL_NONE : GL_COLOR_ATTACHMENT0);
    glDepthFunc(GL_GREATER);
    glClearBufferfv(GL_DEPTH, 0, (const GLfloat[1]){0});
    draw_output(peer, camera, peer->output);
}

/* Reads ids that the timed frame lacks. Only fragments at that frame's depth pass, so a wrong depth
 * shows as a missing id. */
static void read_further_ids(llvmpipe *peer, const zt_camera *camera, gl_output output,
                             int32_t *ids) {
    glDrawBuffer(GL_COLOR_ATTACHMENT0);
    glDepthFunc(GL_EQUAL);
    draw_output(peer, camera, output);
    glReadPixels(0, 0, camera->width, camera->height, GL_RED_INTEGER, GL_INT, ids);
}

static void read_frame(void *self, const zt_camera *camera, picture *into) {
    llvmpipe *peer = self;
    if (peer->desc.color) {
        glReadPixels(0, 0, into->width, into->height, GL_RGBA, GL_UNSIGNED_BYTE, into->color);
        return;
    }
    if (peer->output == OUTPUT_DEPTH)
        read_further_ids(peer, camera, OUTPUT_IDS, into->ids);
    else
        glReadPixels(0, 0, into->width, into->height, GL_RED_INTEGER, GL_INT, into->ids);
    glReadPixels(0, 0, into->width, into->height, GL_DEPTH_COMPONENT, GL_FLOAT, into->depth);
    const depth_range range = choose_depth_range(peer, camera);
    const bool instanced = peer->batches.instance_count > 1;
    for (size_t pixel = 0; pixel < picture_pixels(into); pixel++) {
        const bool seen = into->ids[pixel] >= 0;
        into->depth[pixel] = seen ? view_depth(camera, range, into->depth[pixel]) : 0;
        into->instances[pixel] = seen ? 0 : -1;
    }
    if (instanced)
        read_further_ids(peer, camera, OUTPUT_INSTANCES, into->instances);
}

/* ---- Setting up ---- */

static void attach(GLuint framebuffer, GLenum attachment, GLenum format, int samples,
                   const zt_camera *camera) {
    GLuint buffer;
    glCreateRenderbuffers(1, &buffer);
    glNamedRenderbufferStorageMultisample(buffer, samples > 1 ? samples : 0, format, camera->width,
                                          camera->height);
    glNamedFramebufferRenderbuffer(framebuffer, attachment, GL_RENDERBUFFER, buffer);
}

static zt_status set_up_target(llvmpipe *peer, zt_error *error) {
    const zt_frame_desc *frame = &peer->desc.frame;
    const int samples = peer->desc.color ? frame->samples : 1;
    const GLenum format = peer->desc.color ? GL_SRGB8_ALPHA8 : GL_R32I;
    glCreateFramebuffers(1, &peer->framebuffer);
    attach(peer->framebuffer, GL_COLOR_ATTACHMENT0, format, samples, &frame->camera);
    attach(peer->framebuffer, GL_DEPTH_ATTACHMENT, GL_DEPTH_COMPONENT32F, samples, &frame->camera);
    peer->resolved = peer->framebuffer;
    if (samples > 1) {
        glCreateFramebuffers(1, &peer->resolved);
        attach(peer->resolved, GL_COLOR_ATTACHMENT0, format, 1, &frame->camera);
    }
    glBindFramebuffer(GL_DRAW_FRAMEBUFFER, peer->framebuffer);
    glBindFramebuffer(GL_READ_FRAMEBUFFER, peer->resolved);
    if (glGetError() || glCheckFramebufferStatus(GL_DRAW_FRAMEBUFFER) != GL_FRAMEBUFFER_COMPLETE)
        return fail(error, ZT_ERROR_UNSUPPORTED,
                    "left out: llvmpipe has no target of %dx%d with %d samples",
                    frame->camera.width, frame->camera.height, samples);
    glViewport(0, 0, frame->camera.width, frame->camera.height);
    glClipControl(GL_LOWER_LEFT, GL_ZERO_TO_ONE);
    glEnable(GL_DEPTH_TEST);
    glEnable(GL_FRAMEBUFFER_SRGB);
    glCullFace(frame->cull == ZT_CULL_FRONT ? GL_FRONT : GL_BACK);
    return ZT_OK;
}

static void set_up_texture(const zt_texture_desc *image) {
    static const GLint wraps[] = {[ZT_WRAP_REPEAT] = GL_REPEAT,
                                  [ZT_WRAP_CLAMP] = GL_CLAMP_TO_EDGE,
                                  [ZT_WRAP_MIRROR] = GL_MIRRORED_REPEAT};
    glPixelStorei(GL_UNPACK_ROW_LENGTH, (GLint)(image->row_stride / 4));
    glTexImage2D(GL_TEXTURE_2D, 0, GL_SRGB8_ALPHA8, image->width, image->height, 0, GL_RGBA,
                 GL_UNSIGNED_BYTE, image->pixels);
    glGenerateMipmap(GL_TEXTURE_2D);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR_MIPMAP_LINEAR);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, wraps[image->wrap_u]);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_T, wraps[image->wrap_v]);
}

static void attach_instances(GLuint vertex_array, GLuint buffer) {
    gl_set_attribute(vertex_array, AT_INSTANCE, buffer, 1, offsetof(peer_instance, instance),
                     sizeof(peer_instance));
    glVertexArrayAttribIFormat(vertex_array, AT_INSTANCE, 1, GL_INT, 0);
    for (GLuint row = 0; row < 3; row++)
        gl_set_attribute(vertex_array, AT_PLACEMENT + row, buffer, 4,
                         offsetof(peer_instance, transform) + row * sizeof(float[4]),
                         sizeof(peer_instance));
    for (GLuint location = AT_INSTANCE; location < AT_PLACEMENT + 3; location++)
        glVertexArrayBindingDivisor(vertex_array, location, 1);
}

static zt_status need_program(llvmpipe *peer, gl_features features, zt_error *error) {
    GLuint *program = program_for(peer, features);
    return *program ? ZT_OK : gl_make_program(features, program, error);
}

static zt_status set_up_meshes(llvmpipe *peer, zt_error *error) {
    const batches *all = &peer->batches;
    const GLuint instances = gl_upload(all->instances, all->instance_count * sizeof(peer_instance));
    peer->meshes = allocate(all->count, sizeof *peer->meshes);
    zt_status status =
        need_program(peer, (gl_features){.output = OUTPUT_INSTANCES, .instanced = true}, error);
    for (size_t i = 0; i < all->count && !status; i++) {
        gl_mesh *mesh = &peer->meshes[i];
        *mesh = starts_a_mesh(all, i)
                    ? gl_upload_mesh(zt_mesh_describe(all->items[i].mesh), &peer->desc)
                    : mesh[-1];
        if (mesh->features.instanced)
            attach_instances(mesh->vertex_array, instances);
        gl_features timed = mesh->features;
        timed.output = peer->output;
        status = need_program(peer, mesh->features, error);
        if (!status)
            status = need_program(peer, timed, error);
    }
    return status;
}

static zt_status create_for(gl_output output, const peer_desc *desc, void **self, zt_error *error) {
    llvmpipe *peer = *self = allocate(1, sizeof *peer);
    peer->desc = *desc;
    peer->output = output;
    peer->bounds = zt_scene_bounds(desc->scene, 0);
    peer->batches = batches_create(desc->scene);
    zt_status status = gl_open(desc->isa, error);
    if (!status)
        status = set_up_target(peer, error);
    if (!status)
        status = set_up_meshes(peer, error);
    if (status)
        return status;
    if (desc->color && desc->texture)
        set_up_texture(&desc->texture_desc);
    peer->description = format_text("%s, %s", glGetString(GL_RENDERER), glGetString(GL_VERSION));
    const GLenum code = glGetError();
    return code ? fail(error, ZT_ERROR_ARGUMENT, "OpenGL reports error 0x%x", code) : ZT_OK;
}

static zt_status create(const peer_desc *desc, void **self, zt_error *error) {
    return create_for(desc->color ? OUTPUT_COLOR : OUTPUT_IDS, desc, self, error);
}

static zt_status create_for_depth(const peer_desc *desc, void **self, zt_error *error) {
    return create_for(OUTPUT_DEPTH, desc, self, error);
}

static void destroy(void *self) {
    llvmpipe *peer = self;
    gl_close();
    batches_destroy(&peer->batches);
    free(peer->meshes);
    free(peer->description);
    free(peer);
}

static const char *describe(const void *self) { return ((const llvmpipe *)self)->description; }

const peer_type *const llvmpipe_peer = &(const peer_type){.name = "llvmpipe",
                                                          .culls = true,
                                                          .create = create,
                                                          .destroy = destroy,
                                                          .draw = draw,
                                                          .read = read_frame,
                                                          .describe = describe};

const peer_type *const llvmpipe_depth_peer = &(const peer_type){.name = "llvmpipe-depth",
                                                                .culls = true,
                                                                .create = create_for_depth,
                                                                .destroy = destroy,
                                                                .draw = draw,
                                                                .read = read_frame,
                                                                .describe = describe};
