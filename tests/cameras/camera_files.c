/* COLMAP models and NeRF transforms: what they mean, and how bad ones are refused. */
#include "tests/cameras/colmap_binary.h"
#include "tests/writers/scratch.h"

#include <math.h>
#include <stdio.h>
#include <sys/stat.h>
#include <ztile/io.h>

#define IDENTITY "\"transform_matrix\": [[1,0,0,0],[0,1,0,0],[0,0,1,0],[0,0,0,1]]"

static const double turned_and_moved[7] = {2, 0, 0, 2, 1, 2, 3}; /* 90 degrees about z */

/* One of a file's `count` views. */
static zt_named_camera load_view(const char *path, const zt_cameras_desc *desc, size_t number,
                                 size_t count) {
    zt_cameras *cameras;
    zt_error error;
    if (zt_cameras_load(path, desc, &cameras, &error))
        fail_msg("%s", error.message);
    assert_int_equal(zt_cameras_count(cameras), count);
    assert_null(zt_cameras_view(cameras, count));
    zt_named_camera view = *zt_cameras_view(cameras, number);
    view.name = until_test_ends(strdup(view.name));
    zt_cameras_destroy(cameras);
    return view;
}

static void assert_refused(const char *path, const char *cause) {
    zt_cameras *cameras;
    zt_error error;
    assert_int_not_equal(zt_cameras_load(path, NULL, &cameras, &error), ZT_OK);
    assert_null(cameras);
    assert_contains(error.message, cause);
}

static void assert_camera(const zt_camera *camera, const double lens[12], const double pose[12]) {
    const zt_distortion *d = &camera->distortion;
    const double found[12] = {camera->fx, camera->fy, camera->cx, camera->cy, d->k1, d->k2,
                              d->p1,      d->p2,      d->k3,      d->k4,      d->k5, d->k6};
    for (int i = 0; i < 12; i++)
        assert_true(fabs(found[i] - lens[i]) < 1e-12 && fabs(camera->pose[i] - pose[i]) < 1e-12);
}

static void each_colmap_model_reads_alike_from_text_and_binary(void **state) {
    (void)state;
    static const double parameters[12] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12};
    static const double pose[12] = {0, -1, 0, 1, 1, 0, 0, 2, 0, 0, 1, 3};
    static const struct {
        const char *name;
        uint32_t number, count;
        double lens[12];
    } models[] = {{"SIMPLE_PINHOLE", 0, 3, {1, 1, 2, 3}},
                  {"PINHOLE", 1, 4, {1, 2, 3, 4}},
                  {"SIMPLE_RADIAL", 2, 4, {1, 1, 2, 3, 4}},
                  {"RADIAL", 3, 5, {1, 1, 2, 3, 4, 5}},
                  {"OPENCV", 4, 8, {1, 2, 3, 4, 5, 6, 7, 8}},
                  {"FULL_OPENCV", 6, 12, {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12}},
                  {"OPENCV_FISHEYE", 5, 8, {1, 2, 3, 4, 5, 6, 0, 0, 7, 8}},
                  {"SIMPLE_RADIAL_FISHEYE", 8, 4, {1, 1, 2, 3, 4}},
                  {"RADIAL_FISHEYE", 9, 5, {1, 1, 2, 3, 4, 5}},
                  {"SIMPLE_FISHEYE", 14, 3, {1, 1, 2, 3}},
                  {"FISHEYE", 15, 4, {1, 2, 3, 4}}};
    assert_false(mkdir("text", 0777) || mkdir("sparse", 0777) || mkdir("sparse/0", 0777));
    write_text("text/images.txt", "3 2 0 0 2 1 2 3 7 view.jpg\n1.5 2.5 -1 3 4 17\n");
    write_binary_images("sparse/0/images.bin", turned_and_moved);
    for (size_t i = 0; i < sizeof models / sizeof *models; i++) {
        write_text("text/cameras.txt", "7 %s 64 48 %.*s\n", models[i].name,
                   3 * (int)models[i].count, "1  2  3  4  5  6  7  8  9  10 11 12");
        write_binary_cameras("sparse/0/cameras.bin", models[i].number, parameters, models[i].count);
        for (int binary = 0; binary < 2; binary++) {
            const zt_named_camera view = load_view(binary ? "." : "text", NULL, 0, 1);
            assert_string_equal(view.name, "view.jpg");
            assert_true(view.camera.width == 64 && view.camera.height == 48);
            assert_camera(&view.camera, models[i].lens, pose);
            assert_int_equal(view.camera.distortion.fisheye, !!strstr(models[i].name, "FISHEYE"));
        }
    }
}

static void colmap_text_reads_as_people_write_it(void **state) {
    (void)state;
    write_text("cameras.txt", "\xEF\xBB\xBF# cameras\r\n9 PINHOLE 20 10 1 1 1 1\r\n\r\n"
                              "2\tPINHOLE\t30 10 1 1 1 1");
    write_text("images.txt", "# images\n1 1 0 0 0 0 0 0 2 empty points.png\r\n\r\n"
                             "2 1 0 0 0 0 0 0 9 no points.png\n3 1 0 0 0 0 0 0 9 0003\n1 2 -1\n"
                             "4 1 0 0 0 0 0 0 2 last");
    static const char *const names[] = {"empty points.png", "no points.png", "0003", "last"};
    for (size_t i = 0; i < 4; i++) {
        const zt_named_camera view = load_view(".", NULL, i, 4);
        assert_string_equal(view.name, names[i]);
        assert_int_equal(view.camera.width, i % 3 ? 20 : 30);
    }
}

static void bad_colmap_text_is_refused_with_place_and_cause(void **state) {
    (void)state;
    static const char camera[] = "1 PINHOLE 8 8 1 1 4 4", image[] = "1 1 0 0 0 0 0 0 1 a";
    static const char *const cases[][3] = {
        {"1 EUCM 8 8 1 1 4 4 0 0", image, "line 1: the camera model EUCM"},
        {camera, "1 nan 0 0 0 0 0 0 1 a", "no views in it whose pose is finite"},
        {"1 NEW_LENS 8 8 1", image, "NEW_LENS is not supported"},
        {"#\n1 PINHOLE 8 8 1 1 4", image, "cameras.txt: line 2: the line ends before"},
        {"1 PINHOLE 8 8 1 1 4 4 0.1", image, "takes only 4"},
        {"1 PINHOLE 8 8 1,5 1 4 4", image, "not '1,5'"},
        {"1 PINHOLE 8 8 0 1 4 4", image, "focal length"},
        {"1 PINHOLE 8 8 1 1 nan 4", image, "not finite"},
        {"1 PINHOLE 99999 8 1 1 4 4", image, "past the limit"},
        {"1 PINHOLE 8 8 1 1 4 4\n1 PINHOLE 8 8 1 1 4 4", image, "defined twice"},
        {"", image, "no cameras"},
        {camera, "1 1 0 0 0 0 0 0 5 a", "images.txt: line 1: camera 5 is not defined"},
        {camera, "1 0 0 0 0 0 0 0 1 a", "singular"},
        {camera, "1 1 0 0 0 0 0 0 1", "before the image's name"},
        {camera, "# none", "no views"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        write_text("cameras.txt", "%s\n", cases[i][0]);
        write_text("images.txt", "%s\n", cases[i][1]);
        assert_refused(".", cases[i][2]);
    }
    assert_refused("images.txt", "name their folder");
    assert_refused("absent", "absent: No such file");
}

static void cut_off_or_boastful_binary_files_are_refused(void **state) {
    (void)state;
    write_binary_cameras("cameras.bin", 0, (double[]){1, 2, 3}, 3);
    write_binary_images("images.bin", turned_and_moved);
    for (int i = 0; i < 2; i++) {
        const char *path = i ? "images.bin" : "cameras.bin";
        size_t size;
        char *bytes = read_bytes(path, &size);
        for (size_t length = 0; length < size; length++) {
            write_bytes(path, bytes, length);
            assert_refused(".", "cut off");
        }
        bytes[7] = 0x7F;
        write_bytes(path, bytes, size);
        assert_refused(".", "record 2: the file is cut off");
        bytes[7] = 0;
        write_bytes(path, bytes, size);
    }
    write_binary_cameras("cameras.bin", 7, (double[]){1, 2, 3, 4, 5}, 5);
    assert_refused(".", "model FOV is not supported");
    write_binary_cameras("cameras.bin", 17, (double[]){1, 2}, 2);
    assert_refused(".", "model EQUIRECTANGULAR is not supported");
}

static void nerfstudio_frames_override_the_file(void **state) {
    (void)state;
    write_text("transforms.json",
               "\xEF\xBB\xBF{\"w\": 64.0, \"h\": 48, \"fl_x\": 50, \"fl_y\": 51, \"cx\": 30, "
               "\"k1\": 0.1, \"p2\": 0.2, \"frames\": [{" IDENTITY "}, {\"file_path\": \"a/b.png\","
               "\"w\": 32, \"fl_x\": 25, \"k1\": 0, \"transform_matrix\": "
               "[[0,0,1,5],[0,1,0,6],[-1,0,0,7]]}]}");
    zt_named_camera view = load_view(".", NULL, 0, 2);
    assert_camera(&view.camera, (double[12]){50, 51, 30, 24, 0.1, 0, 0, 0.2},
                  (double[12]){1, 0, 0, 0, 0, -1, 0, 0, 0, 0, -1, 0});
    view = load_view("transforms.json", NULL, 1, 2);
    assert_string_equal(view.name, "a/b.png");
    assert_int_equal(view.camera.width, 32);
    assert_camera(&view.camera, (double[12]){25, 51, 30, 24, 0, 0, 0, 0.2},
                  (double[12]){0, 0, -1, 7, 0, -1, 0, 6, -1, 0, 0, 5});
}

static void nerf_takes_its_size_from_the_caller_or_the_image(void **state) {
    (void)state;
    assert_int_equal(mkdir("set", 0777), 0);
    write_text("set/train.json",
               "{\"camera_angle_x\": %.17g, \"frames\": [{\"file_path\": \"./r_0\"," IDENTITY "}]}",
               M_PI / 2);
    assert_refused("set/train.json", "a size must be given");
    uint8_t pixels[4][6][4] = {0};
    const zt_image_file_desc png = {.image = {.pixels = pixels}, .width = 6, .height = 4};
    assert_int_equal(zt_write_image("set/r_0.png", &png, NULL), ZT_OK);
    const double pose[12] = {1, 0, 0, 0, 0, -1, 0, 0, 0, 0, -1, 0};
    zt_named_camera view = load_view("set/train.json", NULL, 0, 1);
    assert_camera(&view.camera, (double[12]){3, 3, 3, 2}, pose);
    view = load_view("set/train.json", &(zt_cameras_desc){.width = 80, .height = 60}, 0, 1);
    assert_camera(&view.camera, (double[12]){40, 40, 40, 30}, pose);
    assert_int_equal(zt_write_image("set/photo.jpg", &png, NULL), ZT_OK);
    write_text("set/train.json",
               "{\"fl_x\": 3, \"frames\": [{\"file_path\": \"photo.jpg\", " IDENTITY "}]}");
    view = load_view("set/train.json", NULL, 0, 1);
    assert_camera(&view.camera, (double[12]){3, 3, 3, 2}, pose);
}

static void bad_transforms_are_refused_with_place_and_cause(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"\"fl_x\": 1," IDENTITY ",\n", "t.json: line 2: not JSON"},
        {IDENTITY, "t.json: frame 0: there is neither \"fl_x\""},
        {"\"fl_x\": \"1\"," IDENTITY, "\"fl_x\" is not a number"},
        {"\"fl_x\": 1, \"w\": 8.5," IDENTITY, "whole numbers"},
        {"\"fl_x\": 1, \"camera_model\": \"EQUIRECTANGULAR\"," IDENTITY, "EQUIRECTANGULAR"},
        {"\"fl_x\": 1, \"is_fisheye\": true, \"p1\": 0.1," IDENTITY, "p1"},
        {"\"fl_x\": 1, \"ftheta_p0\": 0," IDENTITY, "ftheta"},
        {"\"fl_x\": 1, \"latlong\": true," IDENTITY, "latlong"},
        {"\"fl_x\": 1, \"equirectangular\": true," IDENTITY, "equirectangular"},
        {"\"fl_x\": 1, \"orthographic\": true," IDENTITY, "orthographic"},
        {"\"fl_x\": 1, \"camera_model\": 5," IDENTITY, "camera_model"},
        {"\"fl_x\": NaN," IDENTITY, "\"fl_x\" is not a number"},
        {"\"fl_x\": 1, \"k5\": 0.1," IDENTITY, "k5"},
        {"\"fl_x\": 1", "3 or 4 rows"},
        {"\"fl_x\": 1, \"transform_matrix\": [[1,0,0,0],[1,0,0,0],[0,0,1,0]]", "singular"},
        {"\"fl_x\": 1, \"transform_matrix\": [[1,0,0,0],[0,1,0,0],[0,0,1,0],[1,2,3,1]]",
         "columns"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        write_text("t.json", "{\"w\": 8, \"h\": 8, \"frames\": [{%s}]}", cases[i][0]);
        assert_refused("t.json", cases[i][1]);
    }
    write_text("t.json", "[]");
    assert_refused("t.json", "\"frames\"");
    assert_refused(".", "holds neither");
}

static zt_camera load_frame(const char *keys, const zt_cameras_desc *desc) {
    write_text("t.json", "{\"w\": 8, \"h\": 8, \"fl_x\": 2, %s}", keys);
    return load_view("t.json", desc, 0, 1).camera;
}

#define ONE_FRAME "\"frames\": [{" IDENTITY "}]"

static void k4_means_what_the_camera_model_says(void **state) {
    (void)state;
    zt_distortion d = load_frame("\"k4\": 1, \"is_fisheye\": true," ONE_FRAME, NULL).distortion;
    assert_true(d.fisheye && d.k4 == 1);
    d = load_frame("\"k4\": 1, \"camera_model\": \"OPENCV_FISHEYE\"," ONE_FRAME, NULL).distortion;
    assert_true(d.fisheye && d.k4 == 1);
    d = load_frame("\"k4\": 1, \"camera_model\": \"FULL_OPENCV\"," ONE_FRAME, NULL).distortion;
    assert_true(!d.fisheye && d.k4 == 1);
    d = load_frame("\"k4\": 1, \"is_fisheye\": false," ONE_FRAME, NULL).distortion;
    assert_true(!d.fisheye && d.k4 == 0 && d.r8 == 1);
}

static void a_scaled_pose_keeps_the_models_units(void **state) {
    (void)state;
    static const double lens[12] = {2, 2, 4, 4}, pose[12] = {1, 0, 0, -1, 0, -1, 0, 2, 0, 0, -1, 5};
    zt_camera camera =
        load_frame("\"frames\": [{\"transform_matrix\": [[3,0,0,1],[0,3,0,2],[0,0,3,5]]}]", NULL);
    assert_camera(&camera, lens, pose);
    /* The same camera, after y and z have been turned and all lengths doubled. */
    camera = load_frame("\"applied_transform\": [[1,0,0,0],[0,0,1,0],[0,-1,0,0]],"
                        "\"applied_scale\": 2, \"frames\": [{\"transform_matrix\": "
                        "[[1,0,0,2],[0,0,1,10],[0,-1,0,-4]]}]",
                        &(zt_cameras_desc){.applied_transform = ZT_APPLIED_TRANSFORM_UNDO});
    assert_camera(&camera, lens, pose);
}

static void note_warning(void *context, const char *message) {
    (void)snprintf(context, 256, "%s", message);
}

static void a_lost_pose_is_passed_over_by_name(void **state) {
    (void)state;
    static const char *const spellings[] = {"NaN", "Infinity", "-Infinity", "null"};
    char warning[256];
    const zt_cameras_desc desc = {.warn = note_warning, .context = warning};
    for (size_t i = 0; i < sizeof spellings / sizeof *spellings; i++) {
        write_text("t.json",
                   "{\"w\": 8, \"h\": 8, \"fl_x\": 2, \"frames\": [{\"file_path\": \"lost.png\","
                   "\"transform_matrix\": [[1,0,0,0],[0,1,0,%s],[0,0,1,0]]},"
                   "{\"file_path\": \"\\\" NaN\", \"sharpness\": NaN," IDENTITY "}]}",
                   spellings[i]);
        *warning = 0;
        const zt_named_camera view = load_view("t.json", &desc, 0, 1);
        assert_string_equal(view.name, "\" NaN");
        assert_int_equal(view.number, 1);
        assert_contains(warning, "t.json: frame 0: the view \"lost.png\" is passed over");
    }
    write_text("cameras.txt", "1 PINHOLE 8 8 1 1 4 4\n");
    write_text("images.txt", "1 1 0 0 0 -inf 0 0 1 lost.jpg\n\n2 1 0 0 0 0 0 0 1 kept.jpg\n");
    assert_string_equal(load_view(".", &desc, 0, 1).name, "kept.jpg");
    assert_contains(warning, "images.txt: line 1: the view \"lost.jpg\"");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(each_colmap_model_reads_alike_from_text_and_binary),
        scratch_test(colmap_text_reads_as_people_write_it),
        scratch_test(bad_colmap_text_is_refused_with_place_and_cause),
        scratch_test(cut_off_or_boastful_binary_files_are_refused),
        scratch_test(nerfstudio_frames_override_the_file),
        scratch_test(nerf_takes_its_size_from_the_caller_or_the_image),
        scratch_test(k4_means_what_the_camera_model_says),
        scratch_test(a_scaled_pose_keeps_the_models_units),
        scratch_test(a_lost_pose_is_passed_over_by_name),
        scratch_test(bad_transforms_are_refused_with_place_and_cause)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
