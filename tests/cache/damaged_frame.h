/* Damages a cache and draws a frame from it, all as some bytes direct. The seeded test and the
 * fuzzer both come here. */
#ifndef TESTS_CACHE_DAMAGED_FRAME_H
#define TESTS_CACHE_DAMAGED_FRAME_H

#include <stddef.h>
#include <stdint.h>

typedef enum damage_outcome {
    DAMAGE_REFUSED,
    DAMAGE_DRAWN,
    DAMAGE_ESCAPED, /* an image names a triangle or an instance that there is not */
    DAMAGE_OUTCOMES
} damage_outcome;

damage_outcome draw_damaged_frame(const uint8_t *bytes, size_t size);

#endif
