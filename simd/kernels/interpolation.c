/* Interpolates an attribute of any number of channels. With enough channels to fill a vector, a
 * lane is a channel. With fewer, a lane is a pixel, and the channels are taken four at a time. */
#include "simd/interpolation.h"

#include "simd/isa.h"
#include "simd/kernels/arrays.h"

#include <math.h>

/* A vector of pixels. Lanes past the run's end repeat its last pixel. */
typedef struct pixels {
    uint32_t elements[3][LANES]; /* of the attribute, at each corner */
    float weights[2][LANES];     /* of corners 1 and 2 */
    char *values[LANES];
    int count;
} pixels;

LANE_INLINE void find_pixels(const zt_kernel_mesh *mesh, const zt_corner_array *attribute,
                             const zt_pixel_run *run, int first, pixels *p) {
    uint32_t triangles[LANES];
    p->count = run->count - first < LANES ? run->count - first : LANES;
    UNROLLED_FOR (int lane = 0; lane < LANES; lane++) {
        const size_t at = (size_t)first + (size_t)(lane < p->count ? lane : p->count - 1);
        memcpy(&triangles[lane], run->triangles + 4 * at, 4);
        memcpy(&p->weights[0][lane], run->barycentrics + 12 * at + 4, 4);
        memcpy(&p->weights[1][lane], run->barycentrics + 12 * at + 8, 4);
        p->values[lane] = run->values + 4 * at * (size_t)run->channels;
    }
    vint elements[3];
    find_elements(zt_indices_of(mesh, attribute), &attribute->array, triangles, elements);
    UNROLLED_FOR (int k = 0; k < 3; k++)
        store_ints(p->elements[k], elements[k]);
}

/* Going by steps from corner 0 gives a value back exactly where all three corners have it. A NaN's
 * bits differ between CPUs, so each is replaced by the same one. */
LANE_INLINE vint mix(vint first, vint second, vint third, vfloat weight_1, vfloat weight_2) {
    const vfloat start = bits_float(first);
    const vfloat value =
        start + (weight_1 * (bits_float(second) - start) + weight_2 * (bits_float(third) - start));
    return float_bits(select_floats(equal_floats(value, value), value, floats(NAN)));
}

LANE_INLINE const char *value_at(const zt_corner_array *attribute, const pixels *p, size_t corner,
                                 int lane) {
    return attribute->array.values + p->elements[corner][lane] * attribute->array.stride +
           corner * attribute->corner_step;
}

/* The last step goes back over some channels, so that it ends with the last one. */
LANE_INLINE size_t byte_of_step(int channel, int step, int channels) {
    return 4 * (size_t)(channel + step <= channels ? channel : channels - step);
}

static void mix_across_channels(const zt_corner_array *attribute, const pixels *p, int channels) {
    for (int lane = 0; lane < p->count; lane++) {
        const char *from[3] = {value_at(attribute, p, 0, lane), value_at(attribute, p, 1, lane),
                               value_at(attribute, p, 2, lane)};
        char *to = p->values[lane];
        const vfloat weight_1 = floats(p->weights[0][lane]), weight_2 = floats(p->weights[1][lane]);
        for (int channel = 0; channel < channels; channel += LANES) {
            const size_t at = byte_of_step(channel, LANES, channels);
            store_ints(to + at, mix(load_ints(from[0] + at), load_ints(from[1] + at),
                                    load_ints(from[2] + at), weight_1, weight_2));
        }
    }
}

/* Four channels from a byte offset on, or all that there are if those are fewer. */
LANE_INLINE void mix_across_pixels(const zt_corner_array *attribute, const pixels *p, size_t at,
                                   int channels) {
    vint corners[3][4], mixed[4] = {0};
    UNROLLED_FOR (size_t k = 0; k < 3; k++)
        fetch(&attribute->array, at + k * attribute->corner_step, p->elements[k], corners[k]);
    UNROLLED_FOR (int c = 0; c < channels; c++)
        mixed[c] = mix(corners[0][c], corners[1][c], corners[2][c], load_floats(p->weights[0]),
                       load_floats(p->weights[1]));
    char values[LANES][16];
    transpose_to(values, mixed);
    UNROLLED_FOR (int lane = 0; lane < LANES; lane++)
        memcpy(p->values[lane] + at, values[lane], 4 * (size_t)channels);
}

static void interpolate(const zt_kernel_mesh *mesh, const zt_corner_array *attribute,
                        const zt_pixel_run *run) {
    const int channels = run->channels;
    for (int first = 0; first < run->count; first += LANES) {
        pixels p;
        find_pixels(mesh, attribute, run, first, &p);
        if (channels >= LANES)
            mix_across_channels(attribute, &p, channels);
        else if (channels == 1)
            mix_across_pixels(attribute, &p, 0, 1);
        else if (channels == 2)
            mix_across_pixels(attribute, &p, 0, 2);
        else if (channels == 3)
            mix_across_pixels(attribute, &p, 0, 3);
        else
            for (int channel = 0; channel < channels; channel += 4)
                mix_across_pixels(attribute, &p, byte_of_step(channel, 4, channels), 4);
    }
}

static void fill(float value, const zt_pixel_run *run) {
    char *to = run->values;
    size_t left = (size_t)run->count * (size_t)run->channels;
    for (; left >= LANES; left -= LANES, to += sizeof(vfloat))
        store_floats(to, floats(value));
    if (left)
        store_first(to, float_bits(floats(value)), (int)left);
}

const zt_interpolation_kernels PER_ISA(interpolation_kernels) = {interpolate, fill};
