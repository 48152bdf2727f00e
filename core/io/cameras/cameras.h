/* The list of views as the camera readers build it. */
#ifndef ZT_IO_CAMERAS_CAMERAS_H
#define ZT_IO_CAMERAS_CAMERAS_H

#include "io/read/file.h"

#include <ztile/io/cameras.h>

struct zt_cameras {
    zt_named_camera *views;
    size_t count, capacity;
};

/* A file being read, and the place in it that an error names. */
typedef struct zt_camera_file {
    zt_file source;
    const zt_cameras_desc *desc;
    zt_text rest;
    const char *unit; /* "line", "frame", ...; NULL while no place is known */
    size_t place;
    zt_error *error;
} zt_camera_file;

/* Close the source whatever the result. */
zt_status zt_camera_file_open(const char *path, bool binary, const zt_cameras_desc *desc,
                              zt_camera_file *file, zt_error *error);

void zt_camera_file_set_error(const zt_camera_file *file, zt_status status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* As zt_fail, after the file's name and place. */
#define zt_camera_file_fail(file, status, ...)                                                     \
    (zt_camera_file_set_error(file, status, __VA_ARGS__), (status))

/* Tells the caller, after the file's name and place. */
void zt_camera_file_warn(const zt_camera_file *file, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* One of COLMAP's camera models, whose names nerfstudio uses too. Its parameters are the focal
 * lengths, cx and cy, and then the first few of k1, k2, p1, p2, k3, k4, k5, k6, or for a fisheye of
 * k1 to k4. */
typedef struct zt_camera_model {
    const char *name;
    int focal_lengths, distortion_terms;
    bool fisheye;
} zt_camera_model;

/* Fails, naming the model, unless ztile can draw it. */
zt_status zt_find_camera_model(const zt_camera_file *file, const char *name,
                               zt_camera_model *model);

/* The name of the model that has this number in COLMAP's binary files, or NULL. */
const char *zt_camera_model_name(size_t number);

/* Checks the size and the rest of the lens, and gives the camera that size. */
zt_status zt_camera_file_check_lens(const zt_camera_file *file, double width, double height,
                                    zt_camera *camera);

/* Checks the pose, and copies the name. A view whose pose is lost has NULL for its camera. */
zt_status zt_cameras_add(zt_cameras *cameras, const zt_camera_file *file, const zt_camera *camera,
                         zt_text name);

zt_status zt_read_colmap(const char *lenses_path, const char *images_path, bool binary,
                         const zt_cameras_desc *desc, zt_cameras *cameras, zt_error *error);
zt_status zt_read_nerf(const char *path, const zt_cameras_desc *desc, zt_cameras *cameras,
                       zt_error *error);

#endif
