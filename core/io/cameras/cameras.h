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

/* Checks the size and the rest of the lens, and gives the camera that size. */
zt_status zt_camera_file_check_lens(const zt_camera_file *file, double width, double height,
                                    zt_camera *camera);

/* Checks the pose, and copies the name. */
zt_status zt_cameras_add(zt_cameras *cameras, const zt_camera_file *file, const zt_camera *camera,
                         zt_text name);

zt_status zt_read_colmap(const char *lenses_path, const char *images_path, bool binary,
                         const zt_cameras_desc *desc, zt_cameras *cameras, zt_error *error);
zt_status zt_read_nerf(const char *path, const zt_cameras_desc *desc, zt_cameras *cameras,
                       zt_error *error);

#endif
