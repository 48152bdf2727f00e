/* COLMAP's binary files, for tests. */
#ifndef TESTS_CAMERAS_COLMAP_BINARY_H
#define TESTS_CAMERAS_COLMAP_BINARY_H

#include <stddef.h>
#include <stdint.h>

/* cameras.bin with one camera of 64x48, numbered 7. */
void write_binary_cameras(const char *path, uint32_t model, const double *parameters, size_t count);

/* images.bin with one image by that camera, "view.jpg", which has two points. */
void write_binary_images(const char *path, const double quaternion_and_translation[7]);

#endif
