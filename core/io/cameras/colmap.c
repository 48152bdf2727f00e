/* COLMAP's sparse models. Their axes and pixel centres are ztile's own. The text and binary forms
 * hold the same fields in the same order, so one parser reads both, a field at a time. What COLMAP
 * calls a camera is a lens here: any number of images may share it. */
#include "base/error.h"
#include "base/memory.h"
#include "io/cameras/cameras.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { POINT_BYTES = 24, MOST_PARAMETERS = 12 };

typedef struct lens {
    double id;
    zt_camera camera;
} lens;

typedef struct colmap {
    zt_camera_file file;
    bool binary;
    zt_status status; /* the first failure; reading goes on harmlessly after it */
    zt_text line;
    bool points_may_follow;
    lens *lenses;
    size_t lens_count, lens_capacity;
    zt_cameras *cameras;
} colmap;

#define fail_once(in, code, ...)                                                                   \
    (void)((in)->status || ((in)->status = zt_camera_file_fail(&(in)->file, code, __VA_ARGS__)))

/* ---- Fields ---- */

typedef enum field_type { FIELD_UINT32, FIELD_UINT64, FIELD_DOUBLE } field_type;

/* NULL if the file has fewer bytes left, or reading has failed. */
static const char *take_bytes(colmap *in, double count, const char *what) {
    zt_text *rest = &in->file.rest;
    if (count > (double)zt_text_size(*rest))
        fail_once(in, ZT_ERROR_FORMAT, "the file is cut off at %s", what);
    if (in->status)
        return NULL;
    rest->at += (size_t)count;
    return rest->at - (size_t)count;
}

static double read_number(colmap *in, field_type type, const char *what) {
    if (in->binary) {
        /* Little-endian, as are all of ztile's processors. */
        union {
            uint64_t whole;
            double real;
        } field = {0};
        const size_t size = type == FIELD_UINT32 ? 4 : 8;
        const char *bytes = take_bytes(in, (double)size, what);
        if (bytes)
            memcpy(&field, bytes, size);
        return type == FIELD_DOUBLE ? field.real : (double)field.whole;
    }
    const zt_text word = zt_text_word(&in->line);
    double number = 0;
    if (!zt_text_size(word))
        fail_once(in, ZT_ERROR_FORMAT, "the line ends before %s", what);
    else if (zt_parse_number(word.at, word.end, &number) != word.end ||
             (type != FIELD_DOUBLE && !(number >= 0 && zt_is_whole(number))))
        fail_once(in, ZT_ERROR_FORMAT, "expected %s, not '%.*s'", what, ZT_TEXT_ARGUMENTS(word));
    return in->status ? 0 : number;
}

/* A model that is supported, unless this fails. */
static zt_camera_model read_model(colmap *in) {
    char written[64];
    const char *name = NULL;
    if (in->binary) {
        const size_t number = (size_t)read_number(in, FIELD_UINT32, "the camera model");
        (void)snprintf(written, sizeof written, "number %zu", number);
        name = zt_camera_model_name(number);
    } else {
        const zt_text word = zt_text_word(&in->line);
        (void)snprintf(written, sizeof written, "%.*s", ZT_TEXT_ARGUMENTS(word));
    }
    zt_camera_model model = {.name = ""};
    if (!in->status)
        in->status = zt_find_camera_model(&in->file, name ? name : written, &model);
    return model;
}

/* In text the name is the rest of the line, since it may hold spaces. */
static zt_text read_name(colmap *in) {
    zt_text name = in->binary ? in->file.rest : zt_text_trimmed(in->line);
    if (in->binary) {
        name.end = name.at + strnlen(name.at, zt_text_size(name));
        (void)take_bytes(in, (double)zt_text_size(name) + 1, "the image's name");
    } else if (!zt_text_size(name)) {
        fail_once(in, ZT_ERROR_FORMAT, "the line ends before the image's name");
    }
    return name;
}

static void skip_points(colmap *in) {
    if (in->binary)
        (void)take_bytes(in, POINT_BYTES * read_number(in, FIELD_UINT64, "the number of points"),
                         "the image's points");
    in->points_may_follow = true;
}

/* ---- Records ---- */

static void read_lens(colmap *in) {
    const double id = read_number(in, FIELD_UINT32, "the camera's id");
    const zt_camera_model model = read_model(in);
    const double width = read_number(in, FIELD_UINT64, "the width");
    const double height = read_number(in, FIELD_UINT64, "the height");
    const int focals = model.focal_lengths;
    const int count = focals + 2 + model.distortion_terms;
    double values[MOST_PARAMETERS] = {0};
    for (int i = 0; i < count; i++)
        values[i] = read_number(in, FIELD_DOUBLE, "a parameter of the camera");
    if (!in->binary && zt_text_more(&in->line))
        fail_once(in, ZT_ERROR_FORMAT, "%s takes only %d parameters", model.name, count);

    const double *k = values + focals + 2;
    const zt_distortion usual = {.k1 = k[0],
                                 .k2 = k[1],
                                 .p1 = k[2],
                                 .p2 = k[3],
                                 .k3 = k[4],
                                 .k4 = k[5],
                                 .k5 = k[6],
                                 .k6 = k[7]};
    const zt_distortion fisheye = {.k1 = k[0], .k2 = k[1], .k3 = k[2], .k4 = k[3], .fisheye = true};
    zt_camera camera = {.fx = values[0],
                        .fy = values[focals > 1],
                        .cx = values[focals],
                        .cy = values[focals + 1],
                        .distortion = model.fisheye ? fisheye : usual};
    if (in->lens_count == ZT_MAX_VIEWS)
        fail_once(in, ZT_ERROR_LIMIT, "past the limit of %d cameras", ZT_MAX_VIEWS);
    if (!in->status)
        in->status = zt_camera_file_check_lens(&in->file, width, height, &camera);
    if (!in->status && !zt_grow(&in->lenses, &in->lens_capacity, in->lens_count + 1, sizeof(lens)))
        in->status = zt_out_of_memory(in->file.error);
    if (!in->status)
        in->lenses[in->lens_count++] = (lens){id, camera};
}

static int compare_lenses(const void *first, const void *second) {
    const lens *a = first, *b = second;
    return (a->id > b->id) - (a->id < b->id);
}

static void sort_lenses(colmap *in) {
    in->file.unit = NULL;
    if (!in->lens_count) {
        fail_once(in, ZT_ERROR_FORMAT, "there are no cameras in it");
        return;
    }
    qsort(in->lenses, in->lens_count, sizeof(lens), compare_lenses);
    for (size_t i = 1; i < in->lens_count; i++)
        if (in->lenses[i].id == in->lenses[i - 1].id)
            fail_once(in, ZT_ERROR_FORMAT, "camera %.0f is defined twice", in->lenses[i].id);
}

/* `fields` are a quaternion, real part first and of any length, and then a translation. */
static void make_pose(const double fields[7], double pose[12]) {
    const double w = fields[0], x = fields[1], y = fields[2], z = fields[3];
    const double s = 2 / (w * w + x * x + y * y + z * z);
    const double rows[3][4] = {
        {1 - s * (y * y + z * z), s * (x * y - w * z), s * (x * z + w * y), fields[4]},
        {s * (x * y + w * z), 1 - s * (x * x + z * z), s * (y * z - w * x), fields[5]},
        {s * (x * z - w * y), s * (y * z + w * x), 1 - s * (x * x + y * y), fields[6]}};
    memcpy(pose, rows, sizeof rows);
}

static void read_image(colmap *in) {
    (void)read_number(in, FIELD_UINT32, "the image's id");
    double fields[7];
    bool lost = false;
    for (int i = 0; i < 7; i++) {
        fields[i] = read_number(in, FIELD_DOUBLE, "a number of the pose");
        lost |= !isfinite(fields[i]);
    }
    const lens key = {.id = read_number(in, FIELD_UINT32, "the camera's id")};
    const zt_text name = read_name(in);
    skip_points(in);
    const lens *found = bsearch(&key, in->lenses, in->lens_count, sizeof key, compare_lenses);
    if (!found)
        fail_once(in, ZT_ERROR_FORMAT, "camera %.0f is not defined", key.id);
    if (in->status || !found)
        return;
    zt_camera camera = found->camera;
    make_pose(fields, camera.pose);
    in->status = zt_cameras_add(in->cameras, &in->file, lost ? NULL : &camera, name);
}

/* ---- Files ---- */

typedef void record_reader(colmap *in);

static void read_binary(colmap *in, record_reader *read_record) {
    const double count = read_number(in, FIELD_UINT64, "the number of records");
    in->file.unit = "record";
    for (in->file.place = 1; (double)in->file.place <= count && !in->status; in->file.place++)
        read_record(in);
    in->file.unit = NULL;
    if (zt_text_size(in->file.rest))
        fail_once(in, ZT_ERROR_FORMAT, "there is more after the last record");
}

/* An image's second line lists points as x, y and id. Files that people write themselves often
 * leave it out, so it is told by its content: an image's first line has ten words. */
static bool lists_points(zt_text line) {
    size_t count = 0;
    for (double number; zt_text_number(&line, &number);)
        count++;
    return count % 3 == 0 && !zt_text_more(&line);
}

static void read_text(colmap *in, record_reader *read_record) {
    in->file.unit = "line";
    while (!in->status && zt_text_size(in->file.rest)) {
        in->file.place++;
        in->line = zt_text_line(&in->file.rest);
        if (!zt_text_more(&in->line))
            continue;
        const bool points = in->points_may_follow && lists_points(in->line);
        in->points_may_follow = false;
        if (!points)
            read_record(in);
    }
}

static void read_file(colmap *in, const char *path, const zt_cameras_desc *desc,
                      record_reader *read_record) {
    if (!in->status)
        in->status = zt_camera_file_open(path, in->binary, desc, &in->file, in->file.error);
    if (!in->status)
        (in->binary ? read_binary : read_text)(in, read_record);
    zt_file_close(&in->file.source);
}

zt_status zt_read_colmap(const char *lenses_path, const char *images_path, bool binary,
                         const zt_cameras_desc *desc, zt_cameras *cameras, zt_error *error) {
    colmap in = {.file = {.error = error}, .binary = binary, .cameras = cameras};
    read_file(&in, lenses_path, desc, read_lens);
    sort_lenses(&in);
    read_file(&in, images_path, desc, read_image);
    free(in.lenses);
    return in.status;
}
