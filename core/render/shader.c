/* Runs the shading kernels over a tile, and keeps each thread's memory for them. */
#include "render/shader.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "render/patch.h"
#include "render/shaded_instance.h"
#include "scene/lens.h"
#include "scene/texture.h"
#include "simd/raster.h"

#include <stdlib.h>

enum { INSTANCES_KEPT = 64, MOST_LAYERS = 32 };

/* Instances are described when a thread first sees them, so hidden ones cost nothing. */
typedef struct worker {
    _Alignas(ZT_CACHE_LINE) const zt_shader *shader;
    uint64_t frame_number; /* that the instances and the kernels' facets belong to */
    zt_scratch work, colors, blends;
    int32_t numbers[INSTANCES_KEPT];
    zt_shaded_instance instances[INSTANCES_KEPT];
} worker;

struct zt_shader {
    const zt_shading_kernels *kernels;
    void (*fill)(zt_patch plane, int width, int height, int32_t value);
    const zt_viewing *viewing;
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
        zt_scratch_release(&shader->workers[i].blends);
    }
    free(shader);
}

size_t zt_shader_bytes(const zt_shader *shader) {
    size_t bytes = own_bytes(shader->threads);
    for (const worker *w = shader->workers; w < shader->workers + shader->threads; w++)
        bytes += w->work.bytes + w->colors.bytes + w->blends.bytes;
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

static void describe_frame(const zt_viewing *viewing, zt_shading_frame *frame) {
    const double *lens = viewing->lens, *pose = viewing->frame.camera.pose;
    const bool perspective = viewing->view.perspective;
    frame->view = viewing->view;
    frame->lens = zt_lens_of(&viewing->frame.camera);
    frame->samples = viewing->frame.samples;
    frame->background = decode_background(frame->linear, viewing->frame.background);
    for (int axis = 0; axis < 2; axis++) {
        const double scale = perspective ? 1 / lens[5 * axis] : 0;
        frame->ray_scale[axis] = (float)scale;
        frame->ray_shift[axis] = (float)(-lens[4 * axis + 2] * scale);
    }
    /* Normals go back through a map by its transpose. */
    const zt_vector columns[3] = {
        {pose[0], pose[4], pose[8]}, {pose[1], pose[5], pose[9]}, {pose[2], pose[6], pose[10]}};
    zt_narrow_directions(columns, frame->world_rows);
}

bool zt_shader_begin(zt_shader *shader, const zt_viewing *viewing, const zt_images *images) {
    shader->viewing = viewing;
    shader->images = images;
    shader->frame_number++;
    describe_frame(viewing, &shader->frame);
    const bool colored = images->color.pixels || images->sample_colors.pixels;
    const bool blends = colored && viewing->scene->has_blending;
    const bool shades = colored || images->normals.pixels || images->barycentrics.pixels ||
                        viewing->scene->has_cutouts;
    const size_t samples = (size_t)viewing->frame.samples;
    for (worker *w = shader->workers; shades && w < shader->workers + shader->threads; w++) {
        if (!zt_scratch_reserve(&w->work, 1, shader->kernels->work_bytes))
            return false;
        if ((blends || images->sample_colors.pixels) &&
            !zt_scratch_reserve(&w->colors, samples, sizeof(zt_color_plane)))
            return false;
        if (blends && !zt_scratch_reserve(&w->blends, samples, sizeof(zt_blend_plane)))
            return false;
    }
    return true;
}

static const zt_shaded_instance *find_instance(void *context, int32_t instance) {
    worker *w = context;
    const int32_t place = instance % INSTANCES_KEPT;
    if (w->numbers[place] != instance) {
        w->numbers[place] = instance;
        zt_shaded_instance_init(&w->instances[place], w->shader->viewing, (size_t)instance);
    }
    return &w->instances[place];
}

static zt_shading_work *work_of(zt_shader *shader, int thread) {
    worker *w = &shader->workers[thread];
    zt_shading_work *work = w->work.memory;
    if (w->frame_number != shader->frame_number) {
        if (!w->frame_number)
            memset(work, 0, w->work.bytes);
        w->shader = shader;
        w->frame_number = shader->frame_number;
        memset(w->numbers, -1, sizeof w->numbers);
        *work = (zt_shading_work){&shader->frame, find_instance, w, 0};
    }
    return work;
}

/* Sets a part of an image, if it is wanted, to copies of a value. */
static void fill(zt_image image, zt_rectangle part, const void *value, size_t value_size,
                 size_t values_in_pixel) {
    const size_t pixel_size = value_size * values_in_pixel;
    const zt_patch canvas = zt_patch_at(image, pixel_size, part.left, part.top);
    if (!canvas.pixels || part.left >= part.right || part.top >= part.bottom)
        return;
    const size_t bytes = (size_t)(part.right - part.left) * pixel_size;
    memcpy(canvas.pixels, value, value_size);
    for (size_t done = value_size; done < bytes; done *= 2)
        memcpy(canvas.pixels + done, canvas.pixels, done < bytes - done ? done : bytes - done);
    for (int y = 1; y < part.bottom - part.top; y++)
        memcpy(canvas.pixels + (size_t)y * canvas.stride, canvas.pixels, bytes);
}

static void clear_geometry(const zt_images *images, zt_rectangle part) {
    const float zero = 0;
    fill(images->normals, part, &zero, sizeof zero, 3);
    fill(images->barycentrics, part, &zero, sizeof zero, 3);
}

void zt_shade_nothing(zt_shader *shader, zt_rectangle pixels) {
    clear_geometry(shader->images, pixels);
    int32_t background;
    memcpy(&background, shader->viewing->frame.background, sizeof background);
    shader->fill(zt_patch_at(shader->images->color, 4, pixels.left, pixels.top),
                 pixels.right - pixels.left, pixels.bottom - pixels.top, background);
    fill(shader->images->sample_colors, pixels, &shader->frame.background, sizeof(zt_sample_color),
         (size_t)shader->frame.samples);
}

void zt_shade_geometry(zt_shader *shader, int thread, const zt_surface *centre) {
    const zt_images *images = shader->images;
    const int x = centre->x, y = centre->y;
    if (!images->normals.pixels && !images->barycentrics.pixels)
        return;
    clear_geometry(images, (zt_rectangle){x, y, x + centre->width, y + centre->height});
    shader->kernels->shade_geometry(work_of(shader, thread), centre,
                                    zt_patch_at(images->normals, 3 * sizeof(float), x, y),
                                    zt_patch_at(images->barycentrics, 3 * sizeof(float), x, y));
}

/* Takes a sample position's next layer, but only where something can still show. */
static void peel_open_samples(zt_peeler peeler, int sample, const zt_surface *surface,
                              zt_blend_plane *blend) {
    peeler.peel(peeler.context, sample);
    for (int y = 0; y < surface->height; y++)
        for (int at = y * ZT_TILE_SIZE, end = at + surface->width; at < end; at++)
            blend->triangles[at] |= surface->triangles[at];
}

/* The planes hold the nearest layer, and end with all of them over the background. */
static void blend_layers(zt_shader *shader, int thread, const zt_surface *surfaces,
                         zt_peeler peeler, zt_color_plane *planes) {
    const zt_shading_kernels *kernels = shader->kernels;
    const int samples = shader->frame.samples;
    zt_blend_plane *blends = shader->workers[thread].blends.memory;
    zt_surface layer[ZT_MOST_SAMPLES];
    memcpy(layer, surfaces, (size_t)samples * sizeof *layer);
    for (int count = 1;; count++) {
        bool more = false;
        for (int s = 0; s < samples; s++) {
            if (kernels->blend_layer(&layer[s], &planes[s], count == 1, &blends[s]) &&
                count < MOST_LAYERS) {
                peel_open_samples(peeler, s, &surfaces[s], &blends[s]);
                more = true;
            }
            layer[s].instances = surfaces[s].instances;
            layer[s].triangles = blends[s].triangles;
        }
        if (!more)
            break;
        (void)kernels->shade_samples(work_of(shader, thread), layer, planes);
    }
    for (int s = 0; s < samples; s++)
        kernels->blend_background(&shader->frame, &surfaces[s], &blends[s], &planes[s]);
}

static void write_sample_colors(const zt_color_plane *planes, int samples, const zt_surface *part,
                                zt_image image) {
    const zt_patch canvas =
        zt_patch_at(image, (size_t)samples * sizeof(zt_sample_color), part->x, part->y);
    for (int y = 0; y < part->height; y++) {
        char *to = canvas.pixels + (size_t)y * canvas.stride;
        for (int at = y * ZT_TILE_SIZE, end = at + part->width; at < end; at++)
            for (int s = 0; s < samples; s++, to += sizeof(zt_sample_color)) {
                const zt_sample_color color = {planes[s].red_green[at], planes[s].blue_alpha[at]};
                memcpy(to, &color, sizeof color);
            }
    }
}

void zt_shade_color(zt_shader *shader, int thread, const zt_surface *surfaces, zt_peeler peeler) {
    const zt_shading_kernels *kernels = shader->kernels;
    const zt_image sample_colors = shader->images->sample_colors;
    const zt_patch color = zt_patch_at(shader->images->color, 4, surfaces->x, surfaces->y);
    if (!color.pixels && !sample_colors.pixels)
        return;
    zt_shading_work *work = work_of(shader, thread);
    if (!sample_colors.pixels && kernels->shade_pixels(work, surfaces, color))
        return;
    zt_color_plane *planes = shader->workers[thread].colors.memory;
    if (kernels->shade_samples(work, surfaces, planes))
        blend_layers(shader, thread, surfaces, peeler, planes);
    if (color.pixels)
        kernels->resolve_planes(shader->frame.samples, planes, surfaces->width, surfaces->height,
                                color);
    if (sample_colors.pixels)
        write_sample_colors(planes, shader->frame.samples, surfaces, sample_colors);
}

unsigned zt_shade_alpha_test(zt_shader *shader, int thread, unsigned wanted, const int32_t x[16],
                             const int32_t y[16], int32_t offset_x, int32_t offset_y,
                             const int32_t instances[16], const int32_t triangles[16]) {
    return shader->kernels->test_alpha(work_of(shader, thread), wanted, x, y, offset_x, offset_y,
                                       instances, triangles);
}

typedef struct resolving {
    const zt_shading_kernels *kernels;
    const zt_frame_desc *frame;
    zt_image sample_colors, color;
} resolving;

static void resolve_row(void *context, size_t y, int thread) {
    (void)thread;
    const resolving *r = context;
    r->kernels->resolve_row(r->frame->samples, zt_patch_at(r->sample_colors, 0, 0, (int)y).pixels,
                            r->frame->camera.width, zt_patch_at(r->color, 0, 0, (int)y).pixels);
}

void zt_shade_resolve_samples(zt_shader *shader, const zt_frame_desc *frame, zt_image sample_colors,
                              zt_image color) {
    resolving r = {shader->kernels, frame, sample_colors, color};
    zt_parallel_for(shader->threads, (size_t)frame->camera.height, resolve_row, &r);
}
