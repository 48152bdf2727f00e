/* transforms.json, as NeRF, Instant NGP and nerfstudio write it: camera-to-world matrices with y up
 * and the view along -z, and the first pixel's centre at (0.5, 0.5). */
#include "base/error.h"
#include "base/vector.h"
#include "io/cameras/cameras.h"
#include "io/read/materials.h"

#include <errno.h>
#include <jansson.h>
#include <stdio.h>

typedef struct nerf {
    zt_camera_file file;
    const zt_cameras_desc *desc;
    json_t *root, *frame;
    const char *not_a_number; /* a key that should have held one */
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
    const bool known = !zt_camera_file_open(path, true, in->desc, &file, NULL) &&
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
        in->desc->mentioned(in->desc->context, path);
    return found;
}

/* Each program has keys of its own for depth maps, masks and so on, but they all end in "_path".
 * A name that leads to no file may lack its extension. */
static void mention_files(const nerf *in, json_t *object) {
    static const char *const extensions[] = {".png", ".jpg", ".jpeg", ".bmp",
                                             ".tga", ".exr", ".PNG",  ".JPG"};
    if (!in->desc->mentioned)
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

static zt_status read_distortion(nerf *in, zt_distortion *terms) {
    const char *model = json_string_value(find(in, "camera_model"));
    if (!model)
        model = json_is_true(find(in, "is_fisheye")) ? "OPENCV_FISHEYE" : "OPENCV";
    static const char *const known[] = {"SIMPLE_PINHOLE", "PINHOLE", "SIMPLE_RADIAL",
                                        "RADIAL",         "OPENCV",  "FULL_OPENCV"};
    bool supported = false;
    for (size_t i = 0; i < sizeof known / sizeof *known; i++)
        supported |= !strcmp(model, known[i]);
    if (!supported)
        return zt_camera_file_fail(&in->file, ZT_ERROR_UNSUPPORTED,
                                   "the camera model %.40s is not supported, only pinhole, radial "
                                   "and OpenCV ones",
                                   model);
    *terms = (zt_distortion){number_or(in, "k1", 0), number_or(in, "k2", 0), number_or(in, "p1", 0),
                             number_or(in, "p2", 0), number_or(in, "k3", 0), number_or(in, "k4", 0),
                             number_or(in, "k5", 0), number_or(in, "k6", 0), false};
    /* To nerfstudio k4 multiplies r^8, and to OpenCV it is in the denominator. */
    if ((terms->k4 != 0 || terms->k5 != 0 || terms->k6 != 0) && strcmp(model, "FULL_OPENCV") != 0)
        return zt_camera_file_fail(&in->file, ZT_ERROR_UNSUPPORTED,
                                   "k4, k5 and k6 need the camera model FULL_OPENCV, not %s",
                                   model);
    if (find(in, "distortion_params"))
        return zt_camera_file_fail(&in->file, ZT_ERROR_UNSUPPORTED,
                                   "distortion_params is not supported; give k1, k2, p1 and p2");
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
    double width = number_or(in, "w", in->desc->width);
    double height = number_or(in, "h", in->desc->height);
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

static zt_status read_pose(const nerf *in, double pose[12]) {
    const json_t *rows = json_object_get(in->frame, "transform_matrix");
    const size_t count = json_array_size(rows);
    double matrix[16] = {0};
    bool valid = count == 3 || count == 4;
    for (size_t i = 0; valid && i < 4 * count; i++) {
        const json_t *row = json_array_get(rows, i / 4), *value = json_array_get(row, i % 4);
        valid = json_array_size(row) == 4 && json_is_number(value);
        /* Turning y and z round gives ztile's axes. */
        matrix[i] = json_number_value(value) * (i % 4 == 1 || i % 4 == 2 ? -1 : 1);
    }
    if (!valid)
        return zt_camera_file_fail(&in->file, ZT_ERROR_FORMAT,
                                   "\"transform_matrix\" must be 3 or 4 rows of 4 numbers");
    if (zt_length(zt_vector_of(matrix + 12)) > 1e-6)
        return zt_camera_file_fail(&in->file, ZT_ERROR_FORMAT,
                                   "the last row of \"transform_matrix\" is not 0, 0, 0, 1; was it "
                                   "written by columns?");
    zt_affine_invert(matrix, pose);
    return ZT_OK;
}

static zt_status read_frames(nerf *in, zt_cameras *cameras) {
    const json_t *frames = json_object_get(in->root, "frames");
    if (!json_is_array(frames))
        return zt_camera_file_fail(&in->file, ZT_ERROR_FORMAT, "there is no list of \"frames\"");
    zt_status status = ZT_OK;
    mention_files(in, in->root);
    in->file.unit = "frame";
    for (size_t i = 0; i < json_array_size(frames) && !status; i++) {
        in->file.place = i;
        in->frame = json_array_get(frames, i);
        const char *image = json_string_value(json_object_get(in->frame, "file_path"));
        mention_files(in, in->frame);
        zt_camera camera = {0};
        status = read_pose(in, camera.pose);
        if (!status)
            status = read_lens(in, image ? image : "", &camera);
        if (!status)
            status = zt_cameras_add(cameras, &in->file, &camera, zt_text_of(image ? image : ""));
    }
    return status;
}

static zt_status parse(nerf *in) {
    const zt_text text = in->file.rest;
    json_error_t failure;
    errno = 0;
    in->root = json_loadb(text.at, zt_text_size(text), JSON_DECODE_INT_AS_REAL, &failure);
    /* Jansson reports some failed allocations as bad syntax, and passes over others. */
    if (errno == ENOMEM)
        return zt_out_of_memory(in->file.error);
    if (!in->root)
        return zt_camera_file_fail(&in->file, ZT_ERROR_FORMAT, "line %d: not JSON: %s",
                                   failure.line, failure.text);
    return ZT_OK;
}

zt_status zt_read_nerf(const char *path, const zt_cameras_desc *desc, zt_cameras *cameras,
                       zt_error *error) {
    nerf in = {.desc = desc};
    zt_status status = zt_camera_file_open(path, false, desc, &in.file, error);
    if (!status)
        status = parse(&in);
    if (!status)
        status = read_frames(&in, cameras);
    json_decref(in.root);
    zt_file_close(&in.file.source);
    return status;
}
