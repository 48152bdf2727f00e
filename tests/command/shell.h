/* Running the commands in a test's scratch folder, and small models to give them. */
#ifndef TESTS_COMMAND_SHELL_H
#define TESTS_COMMAND_SHELL_H

#include "tests/writers/scratch.h"

#include <jansson.h>

/* Most tests draw at this size. With OPENCV_CAMERA, (x, y, z) lands on 32 + 40 x/z, 24 + 40 y/z. */
enum { WIDTH = 64, HEIGHT = 48, PIXELS = WIDTH * HEIGHT };
#define SMALL " --size 64x48 "
#define AT_ORIGIN " --pose 1,0,0,0,0,1,0,0,0,0,1,0 "
#define OPENCV_CAMERA SMALL " --intrinsics 40,40,31.5,23.5" AT_ORIGIN

/* Runs a line of shell with the commands on its PATH, requires this exit status, and returns its
 * standard output and error together. */
const char *run(int status, const char *format, ...) __attribute__((format(printf, 2, 3)));

static inline const float *read_depth(const char *path) { return read_npy(path, "f4", "48, 64"); }
static inline const int32_t *read_ids(const char *path) { return read_npy(path, "i4", "48, 64"); }

/* Release with json_decref. */
json_t *read_json(const char *path);
double json_field(const json_t *object, const char *key);

/* An OBJ cube, wound outwards but for its first `flipped` faces. */
void write_cube(const char *path, double x, double y, double z, double side, int flipped);

/* An OBJ square across the z axis, whose front faces +z. */
void write_square(const char *path, double x, double z, double side);

/* Where the pixels with a depth lie; all edges included. */
typedef struct coverage {
    int count, left, right, top, bottom;
} coverage;

coverage measure_coverage(const float *depth, int width, int height);

#endif
