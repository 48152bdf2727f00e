/* The sRGB curve, for colours that a file gives on one scale and the library takes on the other. */
#ifndef ZT_IO_READ_SRGB_H
#define ZT_IO_READ_SRGB_H

#include <math.h>
#include <stdint.h>

static inline float zt_srgb_to_linear(uint8_t code) {
    const double value = code / 255.0;
    return (float)(value <= 0.04045 ? value / 12.92 : pow((value + 0.055) / 1.055, 2.4));
}

/* From a value between 0 and 1, to which it is clamped. */
static inline uint8_t zt_unit_to_byte(double value) {
    return (uint8_t)(255 * fmin(fmax(value, 0), 1) + 0.5);
}

static inline uint8_t zt_linear_to_srgb(double value) {
    return zt_unit_to_byte(value <= 0.0031308 ? 12.92 * value
                                              : 1.055 * pow(value, 1 / 2.4) - 0.055);
}

#endif
