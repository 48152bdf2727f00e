/* Buffer views in EXT_meshopt_compression and KHR_meshopt_compression. meshoptimizer decodes what
 * the two have in common. The second adds a version 1 of the attribute stream and a colour filter,
 * which the releases in Debian lack, so they follow appendices A and B of its specification here.
 */
#include "io/gltf/gltf.h"

#include <meshoptimizer.h>

/* ---- Attributes, version 1 ---- */

enum { VERSION_1 = 0xA1, GROUP = 16, MOST_BLOCK_ELEMENTS = 256, MOST_STRIDE = 256 };

typedef struct stream {
    const uint8_t *at, *end;
} stream;

/* NULL if the stream is too short. */
static const uint8_t *take(stream *from, size_t bytes) {
    if (bytes > (size_t)(from->end - from->at))
        return NULL;
    from->at += bytes;
    return from->at - bytes;
}

/* A group is 16 deltas of 1, 2, 4 or 8 bits. Below 8 bits, all ones stand for a whole byte that
 * follows the group. Single bits fill a byte from its low end, and the others from its high end. */
static bool decode_group(stream *from, unsigned bits, uint8_t deltas[GROUP]) {
    const uint8_t *packed = take(from, GROUP * bits / 8);
    const unsigned sentinel = (1U << bits) - 1;
    for (unsigned i = 0; packed && i < GROUP; i++) {
        const unsigned shift = bits == 1 ? i % 8 : 8 - bits - i * bits % 8;
        deltas[i] = (uint8_t)(packed[i * bits / 8] >> shift & sentinel);
        if (bits < 8 && deltas[i] == sentinel) {
            const uint8_t *whole = take(from, 1);
            if (!whole)
                return false;
            deltas[i] = *whole;
        }
    }
    return packed;
}

/* The deltas of one byte of each of a block's elements. They start as zero. */
static bool decode_deltas(stream *from, unsigned control, size_t count, uint8_t *deltas) {
    enum { ALL_ZERO = 2, LITERAL = 3 };
    static const unsigned group_bits[] = {0, 1, 2, 4, 8};
    if (control == ALL_ZERO)
        return true;
    const size_t groups = (count + GROUP - 1) / GROUP;
    const uint8_t *start = take(from, control == LITERAL ? count : (groups + 3) / 4);
    if (start && control == LITERAL)
        memcpy(deltas, start, count);
    for (size_t i = 0; start && control != LITERAL && i < groups; i++) {
        const unsigned bits = group_bits[control + (start[i / 4] >> i % 4 * 2 & 3)];
        if (bits && !decode_group(from, bits, deltas + GROUP * i))
            return false;
    }
    return start;
}

/* A channel is four bytes of an element. Its mode says whether the deltas are zigzag differences of
 * bytes or of 16-bit halves, or a rotated exclusive or of the whole. */
static uint32_t apply_delta(uint32_t previous, uint32_t delta, unsigned mode) {
    if ((mode & 15) == 2)
        return previous ^ (delta >> (mode >> 4) | delta << (-(mode >> 4) & 31));
    const unsigned bits = 8U << mode, mask = (1U << bits) - 1;
    uint32_t value = 0;
    for (unsigned shift = 0; shift < 32; shift += bits) {
        const uint32_t zigzag = delta >> shift & mask;
        value |= (((previous >> shift) + (zigzag >> 1 ^ -(zigzag & 1))) & mask) << shift;
    }
    return value;
}

static bool decode_channel(stream *from, unsigned controls, unsigned mode, uint32_t *previous,
                           size_t count, size_t stride, char *to) {
    uint8_t deltas[4][MOST_BLOCK_ELEMENTS] = {{0}};
    if (mode > 1 && (mode & 15) != 2)
        return false;
    for (unsigned byte = 0; byte < 4; byte++)
        if (!decode_deltas(from, controls >> 2 * byte & 3, count, deltas[byte]))
            return false;
    for (size_t i = 0; i < count; i++) {
        uint32_t delta = 0;
        for (unsigned byte = 0; byte < 4; byte++)
            delta |= (uint32_t)deltas[byte][i] << 8 * byte;
        *previous = apply_delta(*previous, delta, mode);
        memcpy(to + i * stride, previous, sizeof *previous);
    }
    return true;
}

/* The stream ends with the element that the first deltas start from, and the channels' modes. */
static bool decode_version_1(char *to, size_t count, size_t stride, stream from) {
    const size_t channels = stride / 4, tail = stride + channels, padded = tail < 24 ? 24 : tail;
    if (!take(&from, 1) || padded > (size_t)(from.end - from.at))
        return false;
    uint32_t previous[MOST_STRIDE / 4];
    memcpy(previous, from.end - tail, stride);
    const uint8_t *modes = from.end - channels;
    from.end -= padded;
    const size_t fitting = 8192 / stride / GROUP * GROUP;
    const size_t block = fitting < MOST_BLOCK_ELEMENTS ? fitting : MOST_BLOCK_ELEMENTS;
    for (size_t first = 0; first < count; first += block) {
        const uint8_t *controls = take(&from, channels);
        for (size_t k = 0; k < channels; k++)
            if (!controls || !decode_channel(&from, controls[k], modes[k], &previous[k],
                                             count - first < block ? count - first : block, stride,
                                             to + first * stride + 4 * k))
                return false;
    }
    return from.at == from.end;
}

/* ---- Filters ---- */

/* From YCoCg and alpha to RGBA. The highest bit that is set in alpha gives their precision. */
static void decode_colors(void *elements, size_t count, size_t stride) {
    const size_t size = stride / 4;
    const int full = (1 << 8 * size) - 1;
    for (char *at = elements; count--; at += stride) {
        int in[4] = {0};
        for (size_t k = 0; k < 4; k++)
            memcpy(&in[k], at + k * size, size);
        int most = 1;
        while (most < in[3])
            most = 2 * most + 1;
        const int orange = in[1] > full / 2 ? in[1] - full - 1 : in[1];
        const int green = in[2] > full / 2 ? in[2] - full - 1 : in[2], alpha = in[3] & most >> 1;
        const int out[4] = {in[0] + orange - green, in[0] + green, in[0] - orange - green,
                            alpha << 1 | (alpha & 1)};
        for (size_t k = 0; k < 4; k++) {
            const long scaled = lround((double)out[k] * full / most);
            memcpy(at + k * size, &scaled, size);
        }
    }
}

/* meshoptimizer asserts what the specification demands of strides, so they are checked first. */
static bool apply_filter(const char *name, void *elements, size_t count, size_t stride) {
    if (!strcmp(name, "OCTAHEDRAL") && stride <= 8)
        meshopt_decodeFilterOct(elements, count, stride);
    else if (!strcmp(name, "QUATERNION") && stride == 8)
        meshopt_decodeFilterQuat(elements, count, stride);
    else if (!strcmp(name, "EXPONENTIAL"))
        meshopt_decodeFilterExp(elements, count, stride);
    else if (!strcmp(name, "COLOR") && stride <= 8)
        decode_colors(elements, count, stride);
    else
        return !*name || !strcmp(name, "NONE");
    return true;
}

/* ---- Views ---- */

static bool decode(const json_t *compression, char *to, size_t count, size_t stride, zt_text text) {
    const char *mode = zt_gltf_string(compression, "mode");
    const uint8_t *from = (const uint8_t *)text.at;
    const size_t size = zt_text_size(text);
    if (!strcmp(mode, "ATTRIBUTES") && stride && stride % 4 == 0 && stride <= MOST_STRIDE)
        return (size && *from == VERSION_1
                    ? decode_version_1(to, count, stride, (stream){from, from + size})
                    : !meshopt_decodeVertexBuffer(to, count, stride, from, size)) &&
               apply_filter(zt_gltf_string(compression, "filter"), to, count, stride);
    if (stride != 2 && stride != 4)
        return false;
    if (!strcmp(mode, "TRIANGLES") && count % 3 == 0)
        return !meshopt_decodeIndexBuffer(to, count, stride, from, size);
    return !strcmp(mode, "INDICES") && !meshopt_decodeIndexSequence(to, count, stride, from, size);
}

bool zt_gltf_decode_meshopt(zt_gltf *gltf, const json_t *compression, zt_text *decoded) {
    const size_t count = zt_gltf_size(gltf, compression, "count", 0);
    const size_t stride = zt_gltf_size(gltf, compression, "byteStride", 0);
    zt_gltf_bytes source;
    char *elements = zt_gltf_buffer_range(gltf, compression, &source)
                         ? zt_gltf_scratch(gltf, count, stride)
                         : NULL;
    if (!elements)
        return false;
    if (!decode(compression, elements, count, stride, source.text))
        return zt_gltf_malformed(gltf, "a buffer view's meshopt data is damaged, or does not suit "
                                       "its mode, filter, count and stride");
    *decoded = (zt_text){elements, elements + count * stride};
    return true;
}
