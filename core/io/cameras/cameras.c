/* Finding the camera files at a path, and what their readers share. */
#include "io/cameras/cameras.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/parallel.h"
#include "base/vector.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <ztile/io/output.h>

/* ---- For the readers ---- */

__attribute__((format(printf, 4, 0))) static void describe(const zt_camera_file *file,
                                                           zt_error *error, zt_status status,
                                                           const char *format, va_list arguments) {
    char cause[512];
    (void)vsnprintf(cause, sizeof cause, format, arguments);
    if (file->unit)
        zt_set_error(error, status, "%s: %s %zu: %s", file->source.path, file->unit, file->place,
                     cause);
    else
        zt_set_error(error, status, "%s: %s", file->source.path, cause);
}

void zt_camera_file_set_error(const zt_camera_file *file, zt_status status, const char *format,
                              ...) {
    va_list arguments;
    va_start(arguments, format);
    describe(file, file->error, status, format, arguments);
    va_end(arguments);
}

void zt_camera_file_warn(const zt_camera_file *file, const char *format, ...) {
    zt_error problem;
    va_list arguments;
    va_start(arguments, format);
    describe(file, &problem, ZT_ERROR_FORMAT, format, arguments);
    va_end(arguments);
    zt_make_printable(problem.message);
    if (file->desc->warn)
        file->desc->warn(file->desc->context, problem.message);
}

zt_status zt_camera_file_open(const char *path, bool binary, const zt_cameras_desc *desc,
                              zt_camera_file *file, zt_error *error) {
    *file = (zt_camera_file){.desc = desc, .error = error};
    const zt_status status = zt_file_open(path, &file->source, error);
    if (status)
        return status;
    if (desc->opened)
        desc->opened(desc->context, path);
    file->rest = file->source.bytes;
    return binary ? ZT_OK : zt_file_text(&file->source, &file->rest, error);
}

zt_status zt_camera_file_check_lens(const zt_camera_file *file, double width, double height,
                                    zt_camera *camera) {
    if (!(width >= 1 && height >= 1 && width == floor(width) && height == floor(height)))
        return zt_camera_file_fail(file, ZT_ERROR_FORMAT,
                                   "the width and height must be whole numbers above 0");
    if (width > ZT_MAX_IMAGE_SIZE || height > ZT_MAX_IMAGE_SIZE)
        return zt_camera_file_fail(file, ZT_ERROR_LIMIT,
                                   "an image of %.0fx%.0f is past the limit of %d a side", width,
                                   height, ZT_MAX_IMAGE_SIZE);
    const zt_distortion *d = &camera->distortion;
    if (!isfinite(camera->fx + camera->fy + camera->cx + camera->cy + d->k1 + d->k2 + d->k3 +
                  d->k4 + d->k5 + d->k6 + d->p1 + d->p2))
        return zt_camera_file_fail(file, ZT_ERROR_FORMAT, "a camera parameter is not finite");
    if (camera->fx <= 0 || camera->fy <= 0)
        return zt_camera_file_fail(file, ZT_ERROR_FORMAT, "the focal length must be above 0");
    camera->width = (int)width;
    camera->height = (int)height;
    return ZT_OK;
}

zt_status zt_cameras_add(zt_cameras *cameras, const zt_camera_file *file, const zt_camera *camera,
                         zt_text name) {
    const double *pose = camera ? camera->pose : NULL;
    if (!pose)
        zt_camera_file_warn(file, "the view \"%.*s\" is passed over, since its pose is not finite",
                            zt_text_size(name) < 300 ? (int)zt_text_size(name) : 300, name.at);
    else if (!isnormal(zt_affine_determinant(pose)) || !isfinite(pose[3] + pose[7] + pose[11]))
        return zt_camera_file_fail(file, ZT_ERROR_FORMAT, "the pose is singular or not finite");
    if (cameras->count == ZT_MAX_VIEWS)
        return zt_camera_file_fail(file, ZT_ERROR_LIMIT, "past the limit of %d views",
                                   ZT_MAX_VIEWS);
    const size_t size = zt_text_size(name);
    char *copy = zt_allocate_zeroed(size + 1, 1);
    if (!copy ||
        !zt_grow(&cameras->views, &cameras->capacity, cameras->count + 1, sizeof *cameras->views)) {
        free(copy);
        return zt_out_of_memory(file->error);
    }
    cameras->views[cameras->count] = (zt_named_camera){camera ? *camera : (zt_camera){0},
                                                       memcpy(copy, name.at, size), cameras->count};
    cameras->count++;
    return ZT_OK;
}

/* ---- Loading ---- */

static bool holds(const char *folder, const char *inner, const char *name, char path[PATH_MAX]) {
    return snprintf(path, PATH_MAX, "%s/%s%s", folder, inner, name) < PATH_MAX &&
           !access(path, F_OK);
}

/* A COLMAP project has its images folder beside the model, beside sparse, or above sparse/0. */
static void mention_photographs(const char *model_file, const zt_cameras_desc *desc,
                                const zt_cameras *cameras) {
    static const char *const places[] = {"images/", "../images/", "../../images/"};
    char folder[PATH_MAX], path[PATH_MAX];
    (void)snprintf(folder, sizeof folder, "%.*s", (int)(strrchr(model_file, '/') - model_file),
                   model_file);
    for (size_t i = 0; desc->mentioned && i < sizeof places / sizeof *places; i++) {
        const size_t count = holds(folder, places[i], "", path) ? cameras->count : 0;
        for (size_t view = 0; view < count; view++)
            if (holds(folder, places[i], cameras->views[view].name, path))
                desc->mentioned(desc->context, path);
    }
}

static zt_status read_colmap(const char *lenses, const char *images, bool binary,
                             const zt_cameras_desc *desc, zt_cameras *cameras, zt_error *error) {
    const zt_status status = zt_read_colmap(lenses, images, binary, desc, cameras, error);
    if (!status)
        mention_photographs(images, desc, cameras);
    return status;
}

static zt_status read_folder(const char *folder, const zt_cameras_desc *desc, zt_cameras *cameras,
                             zt_error *error) {
    static const char *const inner[] = {"", "sparse/0/", "sparse/"};
    char lenses[PATH_MAX], images[PATH_MAX];
    for (size_t i = 0; i < sizeof inner / sizeof *inner; i++) {
        /* As in COLMAP, binary files come before text. */
        if (holds(folder, inner[i], "cameras.bin", lenses) &&
            holds(folder, inner[i], "images.bin", images))
            return read_colmap(lenses, images, true, desc, cameras, error);
        if (holds(folder, inner[i], "cameras.txt", lenses) &&
            holds(folder, inner[i], "images.txt", images))
            return read_colmap(lenses, images, false, desc, cameras, error);
        if (i == 0 && holds(folder, "", "transforms.json", images))
            return zt_read_nerf(images, desc, cameras, error);
    }
    return zt_fail(error, ZT_ERROR_FILE,
                   "%s: this folder holds neither cameras.txt and images.txt, nor cameras.bin and "
                   "images.bin, nor transforms.json",
                   folder);
}

static zt_status read_path(const char *path, const zt_cameras_desc *desc, zt_cameras *cameras,
                           zt_error *error) {
    struct stat status;
    const bool exists = !stat(path, &status);
    if (exists && S_ISDIR(status.st_mode))
        return read_folder(path, desc, cameras, error);
    const char *extension = strrchr(path, '.');
    if (exists && extension && (!strcmp(extension, ".txt") || !strcmp(extension, ".bin")))
        return zt_fail(error, ZT_ERROR_FORMAT,
                       "%s: a COLMAP model is several files, so name their folder", path);
    return zt_read_nerf(path, desc, cameras, error);
}

/* Lost views have no size. They stay until now so that their photographs are mentioned. */
static void drop_lost_views(zt_cameras *cameras) {
    size_t kept = 0;
    for (size_t i = 0; i < cameras->count; i++) {
        const zt_named_camera view = cameras->views[i];
        cameras->views[i].name = NULL;
        if (view.camera.width)
            cameras->views[kept++] = view;
        else
            free((void *)view.name);
    }
    cameras->count = kept;
}

zt_status zt_cameras_load(const char *path, const zt_cameras_desc *desc, zt_cameras **cameras,
                          zt_error *error) {
    if (!path || !cameras)
        return zt_fail(error, ZT_ERROR_ARGUMENT, "the path or the cameras are NULL");
    *cameras = NULL;
    if (desc && (unsigned)desc->applied_transform > ZT_APPLIED_TRANSFORM_UNDO)
        return zt_fail(error, ZT_ERROR_ARGUMENT, "unknown choice for applied_transform");
    *cameras = zt_allocate_zeroed(1, sizeof **cameras);
    if (!*cameras)
        return zt_out_of_memory(error);
    const zt_float_mode mode = zt_enter_float_mode();
    zt_status status = read_path(path, desc ? desc : &(zt_cameras_desc){0}, *cameras, error);
    zt_restore_float_mode(mode);
    const bool had_views = (*cameras)->count;
    drop_lost_views(*cameras);
    if (!status && !(*cameras)->count)
        status = zt_fail(error, ZT_ERROR_FORMAT, "%s: there are no views in it%s", path,
                         had_views ? " whose pose is finite" : "");
    if (status && error)
        zt_make_printable(error->message);
    if (status) {
        zt_cameras_destroy(*cameras);
        *cameras = NULL;
    }
    return status;
}

void zt_cameras_destroy(zt_cameras *cameras) {
    if (!cameras)
        return;
    for (size_t i = 0; i < cameras->count; i++)
        free((void *)cameras->views[i].name);
    free(cameras->views);
    free(cameras);
}

size_t zt_cameras_count(const zt_cameras *cameras) { return cameras->count; }

const zt_named_camera *zt_cameras_view(const zt_cameras *cameras, size_t number) {
    return number < cameras->count ? &cameras->views[number] : NULL;
}
