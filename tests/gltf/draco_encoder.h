/* A C face for Draco's encoder. */
#ifndef ZT_TESTS_GLTF_DRACO_ENCODER_H
#define ZT_TESTS_GLTF_DRACO_ENCODER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Encodes one triangle, whose positions are attribute 0. Returns the size, or 0 if it fails. */
size_t encode_draco_triangle(const int16_t corners[9], bool sequential, char *data, size_t room);

#ifdef __cplusplus
}
#endif
#endif
