/* transforms.json, as NeRF, Instant NGP and nerfstudio write it: camera-to-world matrices with y up
 * and the view along -z, and the first pixel's centre at (0.5, 0.5). */
#include "base/error.h"
#include "base/memory.h"
#include "io/cameras/cameras.h"
#include "io/read/materials.h"
#include "scene/camera.h"

#include <errno.h>
#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct nerf {
    zt_camera_file file;
    json_t *root, *frame;
    const char *not_a_number; /* a key that should have held one */
    bool moves_model;
    double model_to_world[12]; /* if it does: from the model's coordinates to the poses' */
} nerf;

/* A frame's own value comes before the file's. */
static json_t *find(const nerf *in, const char *key) {
    json_t *value = json_object_get(in->frame, key);
    if (!value || json_is_null(value))
        value = json_object_get(in->root, key);
    return json_is_null(value) ? NULL : value;
}

static double number_or(nerf *in, const char *key, double otherwise) {
    const json_t *value = find(in, key);
    if (value && !json_is_number(value))
        in->not_a_number = key;
    return value ? json_number_value(value) : otherwise;
}

/* NeRF's own files state no size, and name their PNG images without the extension. */
static bool read_image_size(const nerf *in, const char *image, double *width, double *height) {
    const char *json = in->file.source.path;
    char extended[PATH_MAX], path[PATH_MAX];
    (void)snprintf(extended, sizeof extended, "%s.png", image);
    if (!zt_file_find(json, zt_text_of(image), path) &&
        !zt_file_find(json, zt_text_of(extended), path))
        return false;
    zt_camera_file file;
    int columns = 0, rows = 0;
    const bool known = !zt_camera_file_open(path, true, in->file.desc, &file, NULL) &&
                       zt_image_size(file.rest, &columns, &rows);
    zt_file_close(&file.source);
    *width = columns;
    *height = rows;
    return known;
}

static bool mention_file(const nerf *in, const char *name, const char *extension) {
    char extended[PATH_MAX], path[PATH_MAX];
    const bool found = snprintf(extended, sizeof extended, "%s%s", name, extension) < PATH_MAX &&
                       zt_file_find(in->file.source.path, zt_text_of(extended), path);
    if (found)
        in->file.desc->mentioned(in->file.desc->context, path);
    return found;
}

/* Each program has keys of its own for depth maps, masks and so on, but they all end in "_path".
 * A name that leads to no file may lack its extension. */
static void mention_files(const nerf *in, json_t *object) {
    static const char *const extensions[] = {".png", ".jpg", ".jpeg", ".bmp",
                                             ".tga", ".exr", ".PNG",  ".JPG"};
    if (!in->file.desc->mentioned)
        return;
    const char *key;
    json_t *value;
    json_object_foreach(object, key, value) {
        const char *name = json_string_value(value), *ending = strrchr(key, '_');
        if (name && ending && !strcmp(ending, "_path") && !mention_file(in, name, ""))
            for (size_t i = 0; i < sizeof extensions / sizeof *extensions; i++)
                (void)mention_file(in, name, extensions[i]);
    }
}

/* nerfstudio names its lens, and Instant NGP has a key for each kind. */
static zt_status read_model(const nerf *in, zt_camera_model *model) {
    static const char *const others[] = {"ftheta_p0", "latlong", "equirectangular", "orthographic"};
    for (size_t i = 0; i < sizeof others / sizeof *others; i++) {
        const json_t *value = find(in, others[i]);
        if (value && !json_is_false(value))
            return zt_camera_file_fail(&in->file, ZT_ERROR_UNSUPPORTED,
                                       "Instant NGP's lens \"%s\" is not supported", others[i]);
    }
    const json_t *name = find(in, "camera_model"), *fisheye = find(in, "is_fisheye");
    if (name && !json_is_string(name))
        return zt_camera_file_fail(&in->file, ZT_ERROR_FORMAT, "\"camera_model\" is not a name");
    if (fisheye && !json_is_boolean(fisheye) && !json_is_number(fisheye))
        return zt_camera_file_fail(&in->file, ZT_ERROR_FORMAT,
                                   "\"is_fisheye\" is neither true nor false");
    const zt_status status =
        zt_find_camera_model(&in->file, name ? json_string_value(name) : "OPENCV", model);
    model->fisheye |= json_is_true(fisheye) || json_number_value(fisheye) != 0;
    return status;
}

static zt_status read_distortion(nerf *in, zt_distortion *terms) {
    zt_camera_model model = {0};
    const zt_status status = read_model(in, &model);
    if (status)
        return status;
    *terms = (zt_distortion){.k1 = number_or(in, "k1", 0),
                             .k2 = number_or(in, "k2", 0),
                             .p1 = number_or(in, "p1", 0),
                             .p2 = number_or(in, "p2", 0),
                             .k3 = number_or(in, "k3", 0),
                             .k4 = number_or(in, "k4", 0),
                             .k5 = number_or(in, "k5", 0),
                             .k6 = number_or(in, "k6", 0),
                             .fisheye = model.fisheye};
    if (find(in, "distortion_params"))
        return zt_camera_file_fail(&in->file, ZT_ERROR_UNSUPPORTED,
                                   "distortion_params is not supported; give k1, k2, p1 and p2");
    const bool has_denominator = !model.fisheye && !strcmp(model.name, "FULL_OPENCV");
    if (!has_denominator && (terms->k5 != 0 || terms->k6 != 0))
        return zt_camera_file_fail(&in->file, ZT_ERROR_UNSUPPORTED,
                                   "k5 and k6 need the camera model FULL_OPENCV");
    if (model.fisheye && (terms->p1 != 0 || terms->p2 != 0))
        return zt_camera_file_fail(&in->file, ZT_ERROR_UNSUPPORTED,
                                   "a fisheye lens with p1 or p2 is not supported");
    /* To nerfstudio k4 multiplies r^8, and to OpenCV it is in the denominator. */
    if (!has_denominator && !model.fisheye) {
        terms->r8 = terms->k4;
        terms->k4 = 0;
    }
    return ZT_OK;
}

/* NaN if the file has neither key. A frame's angle comes before the file's length. */
static double focal_length(nerf *in, const char *length_key, const char *angle_key, double pixels) {
    const double from_angle = 0.5 * pixels / tan(0.5 * number_or(in, angle_key, NAN));
    const bool own_angle =
        json_object_get(in->frame, angle_key) && !json_object_get(in->frame, length_key);
    return own_angle ? from_angle : number_or(in, length_key, from_angle);
}

static zt_status read_lens(nerf *in, const char *image, zt_camera *camera) {
    double width = number_or(in, "w", in->file.desc->width);
    double height = number_or(in, "h", in->file.desc->height);
    if (!find(in, "w") && !find(in, "h") && width == 0 &&
        !read_image_size(in, image, &width, &height))
        return zt_camera_file_fail(&in->file, ZT_ERROR_FORMAT,
                                   "there are no \"w\" and \"h\", and no image '%.200s' to take "
                                   "them from, so a size must be given",
                                   image);
    const double fx = focal_length(in, "fl_x", "camera_angle_x", width);
    const double fy = focal_length(in, "fl_y", "camera_angle_y", height);
    camera->fx = isnan(fx) ? fy : fx;
    camera->fy = isnan(fy) ? fx : fy;
    camera->cx = number_or(in, "cx", width / 2);
    camera->cy = number_or(in, "cy", height / 2);
    const zt_status status = read_distortion(in, &camera->distortion);
    if (status)
        return status;
    if (in->not_a_number)
        return zt_camera_file_fail(&in->file, ZT_ERROR_FORMAT, "\"%s\" is not a number",
                                   in->not_a_number);
    if (isnan(camera->fx))
        return zt_camera_file_fail(&in->file, ZT_ERROR_FORMAT,
                                   "there is neither \"fl_x\" nor \"camera_angle_x\"");
    return zt_camera_file_check_lens(&in->file, width, height, camera);
}

/* Reads an affine matrix of 3 or 4 rows. `lost` tells whether any of it is not finite. Such a
 * number is null if JavaScript wrote it, and an empty list after hide_non_finite. */
static zt_status read_matrix(const nerf *in, const json_t *object, const char *key,
                             double matrix[16], bool *lost) {
    const json_t *rows = json_object_get(object, key);
    const size_t count = json_array_size(rows);
    bool valid = count == 3 || count == 4;
    *lost = false;
    for (size_t i = 0; valid && i < 4 * count; i++) {
        const json_t *row = json_array_get(rows, i / 4), *value = json_array_get(row, i % 4);
        const bool hidden =
            json_is_null(value) || (json_is_array(value) && !json_array_size(value));
        valid = json_array_size(row) == 4 && (hidden || json_is_number(value));
        matrix[i] = json_number_value(value);
        *lost |= hidden;
    }
    if (!valid)
        return zt_camera_file_fail(&in->file, ZT_ERROR_FORMAT,
                                   "\"%s\" must be 3 or 4 rows of 4 numbers", key);
    if (!*lost && count == 4 && zt_length(zt_vector_of(matrix + 12)) > 1e-6)
        return zt_camera_file_fail(
            &in->file, ZT_ERROR_FORMAT,
            "the last row of \"%s\" is not 0, 0, 0, 1; was it written by columns?", key);
    return ZT_OK;
}

/* nerfstudio has multiplied each pose by applied_transform, and then its position by applied_scale.
 */
static zt_status read_applied_transform(nerf *in) {
    const zt_applied_transform choice = in->file.desc->applied_transform;
    if (choice == ZT_APPLIED_TRANSFORM_KEEP)
        return ZT_OK;
    double matrix[16] = {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0};
    bool lost = false, moves = false;
    const bool has_matrix = find(in, "applied_transform");
    const zt_status status =
        has_matrix ? read_matrix(in, in->root, "applied_transform", matrix, &lost) : ZT_OK;
    const json_t *scale = find(in, "applied_scale");
    for (int i = 0; i < 12; i++) {
        in->model_to_world[i] = matrix[i] * (scale ? json_number_value(scale) : 1);
        moves |= in->model_to_world[i] != (i % 5 == 0);
    }
    if (choice == ZT_APPLIED_TRANSFORM_WARN) {
        if (status || moves)
            zt_camera_file_warn(&in->file,
                                "has an %s, so the model is taken to be in the coordinates of its "
                                "poses; give --applied-transform undo if it is in the original "
                                "ones, such as COLMAP's, or --applied-transform keep if not",
                                has_matrix ? "applied_transform" : "applied_scale");
        return ZT_OK;
    }
    in->moves_model = moves;
    if (!status && (lost || !isnormal(zt_affine_determinant(in->model_to_world))))
        return zt_camera_file_fail(&in->file, ZT_ERROR_FORMAT,
                                   "applied_transform or applied_scale cannot be undone");
    return status;
}

static zt_status read_frame(nerf *in, zt_cameras *cameras) {
    const char *image = json_string_value(json_object_get(in->frame, "file_path"));
    image = image ? image : "";
    double matrix[16] = {0}, from_world[12];
    bool lost;
    zt_status status = read_matrix(in, in->frame, "transform_matrix", matrix, &lost);
    if (status || lost)
        return status ? status : zt_cameras_add(cameras, &in->file, NULL, zt_text_of(image));
    /* Turning y and z round gives ztile's axes. */
    for (int i = 0; i < 12; i++)
        matrix[i] *= i % 4 == 1 || i % 4 == 2 ? -1 : 1;
    zt_affine_invert(matrix, from_world);
    zt_camera camera = {0};
    if (in->moves_model)
        zt_affine_compose(from_world, in->model_to_world, camera.pose);
    else
        memcpy(camera.pose, from_world, sizeof from_world);
    zt_remove_pose_scale(camera.pose);
    status = read_lens(in, image, &camera);
    return status ? status : zt_cameras_add(cameras, &in->file, &camera, zt_text_of(image));
}

static zt_status read_frames(nerf *in, zt_cameras *cameras) {
    const json_t *frames = json_object_get(in->root, "frames");
    if (!json_is_array(frames))
        return zt_camera_file_fail(&in->file, ZT_ERROR_FORMAT, "there is no list of \"frames\"");
    zt_status status = read_applied_transform(in);
    mention_files(in, in->root);
    in->file.unit = "frame";
    for (size_t i = 0; i < json_array_size(frames) && !status; i++) {
        in->file.place = i;
        in->frame = json_array_get(frames, i);
        mention_files(in, in->frame);
        status = read_frame(in, cameras);
    }
    return status;
}

/* Python writes NaN, Infinity and -Infinity, which JSON lacks. Outside strings, each becomes an
 * empty list, which is no number either and fits in the same bytes. */
static void hide_non_finite(char *json, size_t size) {
    bool in_string = false;
    for (size_t i = 0; i < size; i++) {
        zt_text rest = {json + i, json + size};
        if (in_string && json[i] == '\\') {
            i++;
        } else if (json[i] == '"') {
            in_string = !in_string;
        } else if (!in_string && (zt_text_skip(&rest, "nan") || zt_text_skip(&rest, "infinity") ||
                                  zt_text_skip(&rest, "-infinity"))) {
            memset(json + i, ' ', (size_t)(rest.at - (json + i)));
            json[i] = '[';
            json[i + 1] = ']';
        }
    }
}

static zt_status parse(nerf *in) {
    const size_t size = zt_text_size(in->file.rest);
    char *json = zt_allocate(size, 1);
    if (!json)
        return zt_out_of_memory(in->file.error);
    hide_non_finite(memcpy(json, in->file.rest.at, size), size);
    json_error_t failure;
    errno = 0;
    in->root = json_loadb(json, size, JSON_DECODE_INT_AS_REAL, &failure);
    /* Jansson reports some failed allocations as bad syntax, and passes over others. */
    const bool out_of_memory = errno == ENOMEM;
    free(json);
    if (out_of_memory)
        return zt_out_of_memory(in->file.error);
    if (!in->root)
        return zt_camera_file_fail(&in->file, ZT_ERROR_FORMAT, "line %d: not JSON: %s",
                                   failure.line, failure.text);
    return ZT_OK;
}

zt_status zt_read_nerf(const char *path, const zt_cameras_desc *desc, zt_cameras *cameras,
                       zt_error *error) {
    nerf in = {0};
    zt_status status = zt_camera_file_open(path, false, desc, &in.file, error);
    if (!status)
        status = parse(&in);
    if (!status)
        status = read_frames(&in, cameras);
    json_decref(in.root);
    zt_file_close(&in.file.source);
    return status;
}
