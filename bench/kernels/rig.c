/* Makes a case's triangles, and puts a renderer's parts around them. */
#include "kernels/rig.h"

#include "base/error.h"

#include <stdlib.h>

enum { EXCEPTION_EVERY = 256 };

/* Knuth's generator from MMIX, of which the high bits are the good ones. */
double next_random(kernel_rig *rig, double least, double most) {
    rig->random = rig->random * 6364136223846793005U + 1442695040888963407U;
    return least + (most - least) * (double)(rig->random >> 11) * 0x1p-53;
}

/* The camera stands at the origin, with a focal length of the image's size. */
static void scatter_triangles(kernel_rig *rig, const kernel_input *input) {
    const double size = input->image_size;
    for (int i = 0; i < input->count; i++) {
        const bool exception = i % EXCEPTION_EVERY == 0;
        const double radius = next_random(rig, input->least_pixels, input->most_pixels) / size / 2;
        const double x = next_random(rig, -0.5, 0.5) + (input->beside_image && !exception ? 2 : 0);
        const double y = next_random(rig, -0.5, 0.5), depth = next_random(rig, 1, 8);
        const double start = next_random(rig, 0, 2 * M_PI);
        const double turn = (input->facing_away && !exception ? 2 : -2) * M_PI / 3;
        for (int k = 0; k < 3; k++) {
            const double z = depth * next_random(rig, 1, 1.01);
            float *position = rig->positions[3 * i + k];
            position[0] = (float)(z * (x + radius * cos(start + k * turn)));
            position[1] = (float)(z * (y + radius * sin(start + k * turn)));
            position[2] = (float)z;
            rig->indices[3 * i + k] = (uint32_t)(3 * i + k);
        }
    }
}

static zt_status make_scene(kernel_rig *rig, const kernel_input *input, zt_error *error) {
    const size_t corners = 3 * (size_t)input->count;
    rig->positions = calloc(corners, sizeof *rig->positions);
    rig->indices = calloc(corners, sizeof *rig->indices);
    if (!rig->positions || !rig->indices)
        return zt_out_of_memory(error);
    scatter_triangles(rig, input);
    const zt_mesh_desc desc = {.positions = rig->positions,
                               .vertex_count = corners,
                               .indices = rig->indices,
                               .triangle_count = (size_t)input->count};
    zt_status status = zt_mesh_create(&desc, &rig->mesh, error);
    if (!status)
        status = zt_mesh_compute_normals(rig->mesh, 0, 1, error);
    if (!status)
        status = zt_mesh_prepare(rig->mesh, &(zt_prepare_desc){.threads = 1}, error);
    if (!status)
        status = zt_scene_create(&rig->scene, error);
    return status ? status : zt_scene_add(rig->scene, rig->mesh, NULL, error);
}

static zt_status draw_once(kernel_rig *rig, const kernel_input *input, zt_error *error) {
    const int size = input->image_size;
    const zt_frame_desc asked = {.camera = {.width = size,
                                            .height = size,
                                            .pose = {[0] = 1, [5] = 1, [10] = 1},
                                            .fx = size,
                                            .fy = size,
                                            .cx = size / 2.0,
                                            .cy = size / 2.0},
                                 .cull = ZT_CULL_BACK,
                                 .stream = true,
                                 .sun = {0, 0, input->sunlit ? -1 : 0}};
    const zt_status status = zt_check_frame(&asked, &rig->frame, error);
    if (status)
        return status;
    rig->constants = zt_make_frame_constants(rig->scene, &rig->frame);
    zt_place_instance(&rig->constants, 0, &rig->transform);
    zt_bound_errors(rig->mesh->hierarchy->centre, rig->mesh->hierarchy->extent, &rig->transform);
    rig->kernels = rig->renderer->kernels->raster;
    const zt_pattern centre = zt_make_pattern(0, true);
    rig->culler = (zt_culler){.constants = &rig->constants,
                              .view = rig->constants.view,
                              .scissor = zt_make_scissor(&rig->constants.view, 0, 0,
                                                         (zt_rectangle){0, 0, size, size},
                                                         centre.offsets, 1)};
    /* Asking for colour leaves the sun's shadow maps in the renderer. */
    void *pixels = calloc((size_t)size * (size_t)size, sizeof(int32_t));
    zt_images images = {0};
    (input->sunlit ? &images.color : &images.ids)->pixels = pixels;
    const zt_status drawn = pixels
                                ? zt_render(rig->renderer, rig->scene, &rig->frame, &images, error)
                                : zt_out_of_memory(error);
    free(pixels);
    return drawn;
}

zt_status open_rig(const kernel_case *kernel, zt_isa isa, uint64_t seed, kernel_rig **rig,
                   zt_error *error) {
    *rig = zt_allocate_zeroed(1, sizeof **rig);
    if (!*rig)
        return zt_out_of_memory(error);
    (*rig)->random = seed;
    const zt_renderer_desc desc = {.isa = isa, .threads = 1, .tile_size = ZT_TILE_SIZE};
    zt_status status = zt_renderer_create(&desc, &(*rig)->renderer, error);
    if (!status)
        status = make_scene(*rig, &kernel->input, error);
    return status ? status : draw_once(*rig, &kernel->input, error);
}

void close_rig(kernel_rig *rig) {
    if (!rig)
        return;
    zt_renderer_destroy(rig->renderer);
    zt_scene_destroy(rig->scene);
    zt_mesh_destroy(rig->mesh);
    free(rig->positions);
    free(rig->indices);
    free(rig);
}

zt_status try_kernel(const kernel_case *kernel, zt_isa isa, uint64_t seed, kernel_result *result,
                     zt_error *error) {
    *result = (kernel_result){0};
    kernel_rig *rig;
    const zt_status status = open_rig(kernel, isa, seed, &rig, error);
    if (rig && !status) {
        kernel->driver->reset(rig);
        result->untouched = kernel->driver->digest(rig);
        kernel->driver->run(rig);
        result->digest = kernel->driver->digest(rig);
        rig->culler.counts = &result->counts;
        rig->drawn = false;
        kernel->driver->reset(rig);
        kernel->driver->run(rig);
    }
    close_rig(rig);
    return status;
}
