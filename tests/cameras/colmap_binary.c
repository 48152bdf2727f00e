/* COLMAP's binary files, for tests. */
#include "tests/cameras/colmap_binary.h"

#include "tests/writers/scratch.h"

void write_binary_cameras(const char *path, uint32_t model, const double *parameters,
                          size_t count) {
    struct {
        uint64_t cameras;
        uint32_t id, model;
        uint64_t width, height;
        double parameters[12];
    } file = {1, 7, model, 64, 48, {0}};
    memcpy(file.parameters, parameters, count * sizeof *parameters);
    write_bytes(path, &file, sizeof file - (12 - count) * sizeof *parameters);
}

void write_binary_images(const char *path, const double quaternion_and_translation[7]) {
    struct __attribute__((packed)) {
        uint64_t images;
        uint32_t id;
        char pose[7 * sizeof(double)];
        uint32_t camera;
        char name[9];
        uint64_t point_count;
        char points[2][24];
    } file = {.images = 1, .id = 3, .camera = 7, .name = "view.jpg", .point_count = 2};
    memcpy(file.pose, quaternion_and_translation, sizeof file.pose);
    write_bytes(path, &file, sizeof file);
}
