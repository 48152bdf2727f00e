/* Composites layers from front to back, and turns samples into pixels. */
#include "simd/kernels/shading/colors.h"
#include "simd/kernels/shading/work.h"

/* What shows through more than this changes no code of even the darkest colour by 1. */
static const float solid_enough = 1 - 1.0f / 4096;

LANE_INLINE void add_behind(vfloat sums[4], vcolor color, vmask present) {
    vfloat channels[4];
    unpack_color(color, channels);
    const vfloat share =
        select_floats(present, (1 - sums[3]) * (channels[3] / (float)FULL), floats(0));
    UNROLLED for (int c = 0; c < 3; c++) sums[c] += share * channels[c];
    sums[3] += share;
}

bool PER_ISA(blend_layer)(const zt_surface *surface, const zt_color_plane *layer, bool first,
                          zt_blend_plane *blend) {
    bool more = false;
    for (int y = 0; y < surface->height; y++)
        for (int x = 0; x < surface->width; x += LANES) {
            const int at = y * ZT_TILE_SIZE + x;
            const vmask present = first_lanes(surface->width - x) &
                                  less_ints(ints(-1), load_ints(surface->triangles + at));
            vfloat sums[4];
            UNROLLED for (int c = 0; c < 4; c++) sums[c] =
                first ? floats(0) : load_floats(blend->sums[c] + at);
            add_behind(sums, load_colors(layer->red_green, layer->blue_alpha, at), present);
            UNROLLED for (int c = 0; c < 4; c++) store_floats(blend->sums[c] + at, sums[c]);
            const vmask open = present & less_floats(sums[3], floats(solid_enough));
            store_ints(blend->triangles + at, select_ints(open, ints(0), ints(-1)));
            more |= any(open);
        }
    return more;
}

void PER_ISA(blend_background)(const zt_shading_frame *frame, const zt_surface *surface,
                               const zt_blend_plane *blend, zt_color_plane *result) {
    const vcolor background = colors(frame->background);
    for (int y = 0; y < surface->height; y++)
        for (int x = 0; x < surface->width; x += LANES) {
            const int at = y * ZT_TILE_SIZE + x;
            vfloat sums[4];
            UNROLLED for (int c = 0; c < 4; c++) sums[c] = load_floats(blend->sums[c] + at);
            add_behind(sums, background, first_lanes(LANES));
            store_colors(result->red_green, result->blue_alpha, at,
                         straighten(sums, FULL, background));
        }
}

void PER_ISA(resolve_planes)(int samples, const zt_color_plane *planes, int width, int height,
                             zt_patch color) {
    vcolor found[ZT_MOST_SAMPLES] = {0};
    for (int y = 0; y < height; y++)
        for (int x = 0; x < width; x += LANES) {
            for (int s = 0; s < samples; s++)
                found[s] =
                    load_colors(planes[s].red_green, planes[s].blue_alpha, y * ZT_TILE_SIZE + x);
            store_first(color.pixels + (size_t)y * color.stride + 4 * (size_t)x,
                        encode(average(found, samples)), width - x);
        }
}

void PER_ISA(resolve_row)(int samples, const char *sample_colors, int width, char *color) {
    vcolor found[ZT_MOST_SAMPLES] = {0};
    for (int x = 0; x < width; x += LANES) {
        const vint words = min_ints(lane_numbers() + x, ints(width - 1)) * (2 * samples);
        for (int s = 0; s < samples; s++)
            found[s] = (vcolor){gather_ints(sample_colors, words + 2 * s),
                                gather_ints(sample_colors, words + (2 * s + 1))};
        store_first(color + 4 * x, encode(average(found, samples)), width - x);
    }
}
