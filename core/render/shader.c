/* Runs the shading kernels over a tile, and keeps each thread's memory for them. */
#include "render/shader.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "render/lights.h"
#include "render/subimage.h"
#include "scene/lens.h"
#include "scene/texture.h"
#include "simd/raster.h"

#include <stdlib.h>

_Static_assert((int)ZT_LIGHTING_WORLD == ZT_KERNEL_WORLD &&
                   (int)ZT_LIGHTING_NONE == ZT_KERNEL_UNLIT,
               "the lighting passes to the kernels as it is");

typedef struct worker {
    _Alignas(ZT_CACHE_LINE) zt_scratch work;
    zt_scratch colors;
    bool zeroed;
    /* The frame and the range of instances whose triangles `work` holds. No frame's number is 0. */
    uint64_t frame_number, first_slot;
} worker;

struct zt_shader {
    const zt_shading_kernels *kernels;
    void (*fill)(zt_subimage plane, int width, int height, int32_t value);
    const zt_frame_desc *desc;
    const zt_images *images;
    zt_shading_frame frame;
    uint64_t frame_number;
    int threads;
    worker workers[];
};

static size_t own_bytes(int threads) {
    return sizeof(zt_shader) + (size_t)threads * sizeof(worker);
}

zt_shader *zt_shader_create(const zt_kernels *kernels, int threads) {
    zt_shader *shader = zt_allocate_zeroed(1, own_bytes(threads));
    if (!shader)
        return NULL;
    shader->kernels = kernels->shading;
    shader->fill = kernels->raster->fill;
    shader->threads = threads;
    const zt_float_mode mode = zt_enter_float_mode();
    for (int code = 0; code < 256; code++)
        shader->frame.linear[code] = (float)zt_decode_srgb((uint8_t)code);
    zt_restore_float_mode(mode);
    return shader;
}

void zt_shader_destroy(zt_shader *shader) {
    for (int i = 0; shader && i < shader->threads; i++) {
        zt_scratch_release(&shader->workers[i].work);
        zt_scratch_release(&shader->workers[i].colors);
    }
    free(shader);
}

size_t zt_shader_bytes(const zt_shader *shader) {
    size_t bytes = own_bytes(shader->threads);
    for (const worker *w = shader->workers; w < shader->workers + shader->threads; w++)
        bytes += w->work.bytes + w->colors.bytes;
    return bytes;
}

static zt_sample_color decode_background(const float linear[256], const uint8_t codes[4]) {
    uint16_t channels[4] = {[3] = (uint16_t)(codes[3] * 257)};
    for (int c = 0; c < 3; c++)
        channels[c] = (uint16_t)lrintf(linear[codes[c]] * UINT16_MAX);
    zt_sample_color color;
    memcpy(&color, channels, sizeof color);
    return color;
}

static void call_shader(const void *context, int thread, zt_surface_batch *b) {
    const zt_fragment_shader *shader = context;
    const zt_fragments fragments = {
        .count = b->count,
        .thread = thread,
        .x = b->x,
        .y = b->y,
        .instances = b->instances,
        .triangles = b->triangles,
        .barycentrics = {b->barycentrics[0], b->barycentrics[1], b->barycentrics[2]},
        .positions = {b->positions[0], b->positions[1], b->positions[2]},
        .normals = {b->normals[0], b->normals[1], b->normals[2]},
        .uvs = {b->uvs[0], b->uvs[1]},
        .colors = {b->colors[0], b->colors[1], b->colors[2], b->colors[3]}};
    shader->shade(shader->context, &fragments);
}

static void describe_frame(const zt_frame_desc *desc, const zt_frame_constants *constants,
                           zt_shading_frame *frame) {
    const double *intrinsics = constants->intrinsics, *pose = constants->pose;
    const bool perspective = constants->view.perspective;
    frame->constants = constants;
    frame->view = constants->view;
    frame->streams = desc->stream;
    frame->flat = desc->shading == ZT_SHADING_FLAT;
    frame->lens = zt_lens_of(&desc->camera);
    frame->samples = desc->samples;
    frame->shade = desc->shader.shade ? call_shader : NULL;
    frame->shade_context = &desc->shader;
    frame->background = decode_background(frame->linear, desc->background);
    for (int axis = 0; axis < 2; axis++) {
        const double scale = perspective ? 1 / intrinsics[5 * axis] : 0;
        frame->ray_scale[axis] = (float)scale;
        frame->ray_shift[axis] = (float)(-intrinsics[4 * axis + 2] * scale);
    }
    zt_narrow_transpose(pose, frame->world_rows);
    frame->lighting = (zt_kernel_lighting)desc->lighting;
    if (desc->lighting == ZT_LIGHTING_WORLD)
        zt_place_lights(desc, frame->light_rows);
}

bool zt_shader_begin(zt_shader *shader, const zt_scene *scene, const zt_frame_desc *desc,
                     const zt_frame_constants *constants, const zt_images *images) {
    shader->desc = desc;
    shader->images = images;
    shader->frame_number++;
    describe_frame(desc, constants, &shader->frame);
    const bool colored = images->color.pixels || images->sample_colors.pixels;
    const bool calls_back = colored && desc->shader.shade;
    shader->frame.needs_normals = colored || images->normals.pixels || images->base_colors.pixels;
    shader->frame.needs_uvs = calls_back || images->uvs.pixels;
    shader->frame.needs_positions = calls_back || images->positions.pixels;
    const bool shades = colored || zt_wants_geometry(images) || scene->cutout_instances ||
                        shader->frame.draws_solids;
    const bool by_planes = (colored && scene->blended_instances) || images->sample_colors.pixels;
    for (worker *w = shader->workers; shades && w < shader->workers + shader->threads; w++)
        if (!zt_scratch_reserve(&w->work, 1, shader->kernels->work_bytes) ||
            (by_planes &&
             !zt_scratch_reserve(&w->colors, (size_t)desc->samples, sizeof(zt_color_plane))))
            return false;
    return true;
}

void zt_shader_set_sun(zt_shader *shader, const zt_sun *sun, bool draws_solids) {
    shader->frame.sun = sun;
    shader->frame.draws_solids = draws_solids;
}

const zt_shading_frame *zt_shader_frame(const zt_shader *shader) { return &shader->frame; }

zt_shading_work *zt_shader_work_with(zt_shader *shader, int thread, const zt_id_table *id_table) {
    worker *w = &shader->workers[thread];
    if (!w->zeroed)
        memset(w->work.memory, 0, w->work.bytes);
    w->zeroed = true;
    w->frame_number = 0;
    shader->kernels->begin_shading(w->work.memory, &shader->frame, id_table, thread);
    return w->work.memory;
}

zt_shading_work *zt_shader_work(zt_shader *shader, int thread) {
    worker *w = &shader->workers[thread];
    const zt_id_table *id_table = &shader->frame.constants->id_table;
    if (w->frame_number != shader->frame_number || w->first_slot != id_table->first_slot) {
        (void)zt_shader_work_with(shader, thread, id_table);
        w->frame_number = shader->frame_number;
        w->first_slot = id_table->first_slot;
    }
    return w->work.memory;
}

zt_color_plane *zt_shader_planes(const zt_shader *shader, int thread) {
    return shader->workers[thread].colors.memory;
}

/* Fills a part of an image, if it is wanted, with copies of a value. The first row is filled by
 * doubling what is there, and the others are copied from it. */
static void fill(zt_image image, zt_rectangle part, const void *value, size_t value_size,
                 size_t values_in_pixel) {
    const size_t pixel_size = value_size * values_in_pixel;
    const zt_subimage target = zt_subimage_at(image, pixel_size, part.left, part.top);
    if (!target.pixels || part.left >= part.right || part.top >= part.bottom)
        return;
    const size_t bytes = (size_t)(part.right - part.left) * pixel_size;
    memcpy(target.pixels, value, value_size);
    for (size_t done = value_size; done < bytes; done *= 2)
        memcpy(target.pixels + done, target.pixels, done < bytes - done ? done : bytes - done);
    for (int y = 1; y < part.bottom - part.top; y++)
        memcpy(target.pixels + (size_t)y * target.stride, target.pixels, bytes);
}

bool zt_wants_geometry(const zt_images *images) {
    return images->normals.pixels || images->barycentrics.pixels || images->positions.pixels ||
           images->uvs.pixels || images->base_colors.pixels;
}

/* Zeroes a part of an image whose pixels are some words long, and returns that part. */
static zt_subimage clear(zt_image image, int words, zt_rectangle part) {
    const zt_subimage target = zt_subimage_at(image, 4 * (size_t)words, part.left, part.top);
    for (int y = 0; target.pixels && y < part.bottom - part.top; y++)
        memset(target.pixels + (size_t)y * target.stride, 0,
               4 * (size_t)words * (size_t)(part.right - part.left));
    return target;
}

static zt_geometry_images clear_geometry(const zt_images *images, zt_rectangle part) {
    return (zt_geometry_images){.normals = clear(images->normals, 3, part),
                                .barycentrics = clear(images->barycentrics, 3, part),
                                .positions = clear(images->positions, 3, part),
                                .uvs = clear(images->uvs, 2, part),
                                .base_colors = clear(images->base_colors, 1, part)};
}

void zt_shade_nothing(zt_shader *shader, zt_rectangle pixels) {
    (void)clear_geometry(shader->images, pixels);
    int32_t background;
    memcpy(&background, shader->desc->background, sizeof background);
    shader->fill(zt_subimage_at(shader->images->color, 4, pixels.left, pixels.top),
                 pixels.right - pixels.left, pixels.bottom - pixels.top, background);
    fill(shader->images->sample_colors, pixels, &shader->frame.background, sizeof(zt_sample_color),
         (size_t)shader->frame.samples);
}

void zt_shade_geometry(const zt_shader *shader, zt_shading_work *work, const zt_tile *centre) {
    const zt_geometry_images parts =
        clear_geometry(shader->images, zt_moved(centre->region, centre->x, centre->y));
    shader->kernels->shade_geometry(work, centre, &parts);
}

static void write_sample_colors(const zt_color_plane *planes, int samples, zt_rectangle pixels,
                                zt_image image) {
    const zt_subimage target =
        zt_subimage_at(image, (size_t)samples * sizeof(zt_sample_color), pixels.left, pixels.top);
    for (int y = 0; target.pixels && y < pixels.bottom - pixels.top; y++) {
        char *to = target.pixels + (size_t)y * target.stride;
        for (int at = y * ZT_TILE_SIZE, end = at + pixels.right - pixels.left; at < end; at++)
            for (int s = 0; s < samples; s++, to += sizeof(zt_sample_color)) {
                const zt_sample_color color = {planes[s].red_green[at], planes[s].blue_alpha[at]};
                memcpy(to, &color, sizeof color);
            }
    }
}

bool zt_shade_pixels(const zt_shader *shader, zt_shading_work *work, const zt_tile *tiles) {
    const zt_rectangle pixels = zt_moved(tiles->region, tiles->x, tiles->y);
    return !shader->images->sample_colors.pixels &&
           shader->kernels->shade_pixels(
               work, tiles, zt_subimage_at(shader->images->color, 4, pixels.left, pixels.top));
}

void zt_write_color_planes(const zt_shader *shader, const zt_color_plane *planes,
                           zt_rectangle pixels) {
    const zt_images *images = shader->images;
    if (images->color.pixels)
        shader->kernels->resolve_planes(shader->frame.samples, planes, pixels.right - pixels.left,
                                        pixels.bottom - pixels.top,
                                        zt_subimage_at(images->color, 4, pixels.left, pixels.top));
    write_sample_colors(planes, shader->frame.samples, pixels, images->sample_colors);
}

typedef struct resolving {
    const zt_shading_kernels *kernels;
    const zt_frame_desc *frame;
    zt_image sample_colors, color;
} resolving;

static void resolve_row(void *context, size_t y, int thread) {
    (void)thread;
    const resolving *r = context;
    r->kernels->resolve_row(r->frame->samples,
                            zt_subimage_at(r->sample_colors, 0, 0, (int)y).pixels,
                            r->frame->camera.width, zt_subimage_at(r->color, 0, 0, (int)y).pixels);
}

void zt_shade_resolve_samples(zt_shader *shader, const zt_frame_desc *frame, zt_image sample_colors,
                              zt_image color) {
    resolving r = {shader->kernels, frame, sample_colors, color};
    zt_parallel_for(shader->threads, (size_t)frame->camera.height, resolve_row, &r);
}
