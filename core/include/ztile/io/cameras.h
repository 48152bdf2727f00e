/* Camera files: COLMAP models, and NeRF or nerfstudio transforms. */
#ifndef ZTILE_IO_CAMERAS_H
#define ZTILE_IO_CAMERAS_H

#include <ztile/ztile.h>

#ifdef __cplusplus
extern "C" {
#endif

#define ZT_MAX_VIEWS 1000000

/* The views of a file, in its order: at least one. Those whose pose is lost, which is to say not
 * finite, are passed over with a warning. */
typedef struct zt_cameras zt_cameras;

typedef struct zt_named_camera {
    zt_camera camera;
    const char *name; /* the image's, as the file has it, so not safe as a path; may be empty */
    size_t number;    /* in the file, from 0, counting the views that are passed over */
} zt_named_camera;

/* nerfstudio turns the world when it makes a transforms.json, and records how in
 * "applied_transform" and "applied_scale". A model may be from before that or from after it. */
typedef enum zt_applied_transform {
    ZT_APPLIED_TRANSFORM_WARN, /* as KEEP, with a warning if the choice matters */
    ZT_APPLIED_TRANSFORM_KEEP, /* the model is in the coordinates of the file's poses */
    ZT_APPLIED_TRANSFORM_UNDO  /* the model is in the original ones, such as COLMAP's */
} zt_applied_transform;

typedef struct zt_cameras_desc {
    int width, height; /* for a NeRF file that states no size; default: that of each image */
    /* Hears the path of each file that is opened. */
    void (*opened)(void *context, const char *path);
    void *context;
    /* Hears the path of each existing photograph, depth map or mask that the views name, opened or
     * not. COLMAP does not record where its images are, so the usual images folders are tried. */
    void (*mentioned)(void *context, const char *path);
    /* Hears of what is amiss but not fatal, such as a lost pose. */
    void (*warn)(void *context, const char *message);
    zt_applied_transform applied_transform;
} zt_cameras_desc;

/* `path` is a JSON file, or a folder that holds a COLMAP model (itself, or in sparse/0 or sparse)
 * or a transforms.json. `desc` may be NULL. */
ZT_API zt_status zt_cameras_load(const char *path, const zt_cameras_desc *desc,
                                 zt_cameras **cameras, zt_error *error);
ZT_API void zt_cameras_destroy(zt_cameras *cameras);

ZT_API size_t zt_cameras_count(const zt_cameras *cameras);

/* NULL past the last. */
ZT_API const zt_named_camera *zt_cameras_view(const zt_cameras *cameras, size_t number);

#ifdef __cplusplus
}
#endif
#endif
