/* ztile-bench as its users run it: the names, counters and context of its JSON, its closing table
 * and its refusals. No test here depends on a time. */
#include "peers/peer.h"

#include <jansson.h>
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>
#include <ztile/io.h>

#include <cmocka.h>

static char folder[] = "ztile-bench-test-XXXXXX";
static char output[1 << 16];

/* Returns the exit status, and leaves both streams in `output`. */
static int run_bench(const char *arguments) {
    char command[1024];
    snprintf(command, sizeof command, "'%s' --benchmark_min_time=0.001 %s 2>&1", ZTILE_BENCH,
             arguments);
    FILE *pipe = popen(command, "r");
    assert_non_null(pipe);
    output[fread(output, 1, sizeof output - 1, pipe)] = '\0';
    const int outcome = pclose(pipe);
    assert_true(WIFEXITED(outcome));
    return WEXITSTATUS(outcome);
}

static void expect_output(const char *text) {
    if (!strstr(output, text))
        fail_msg("\"%s\" is not in:\n%s", text, output);
}

static const json_t *find_run(const json_t *report, const char *name) {
    const json_t *runs = json_object_get(report, "benchmarks");
    for (size_t i = 0; i < json_array_size(runs); i++) {
        const char *found = json_string_value(json_object_get(json_array_get(runs, i), "name"));
        if (!strncmp(found, name, strlen(name)) && !strcmp(found + strlen(name), "/manual_time"))
            return json_array_get(runs, i);
    }
    fail_msg("no benchmark is named %s", name);
    return NULL;
}

static double number(const json_t *run, const char *key) {
    assert_true(json_is_number(json_object_get(run, key)));
    return json_number_value(json_object_get(run, key));
}

static void expect_frame(const json_t *run) {
    const double seconds = number(run, "real_time") / 1000;
    assert_true(fabs(number(run, "triangles_per_second") * seconds - 2000) < 0.01);
    assert_true(fabs(number(run, "pixels_per_second") * seconds - 96 * 64) < 0.01);
    assert_true(number(run, "spread") >= 0);
}

static void a_model_gets_the_promised_names_counters_and_ratios(void **state) {
    (void)state;
    assert_int_equal(run_bench("lump.ply --size 96x64 --threads 2 --ratios "
                               "--benchmark_filter=-color --benchmark_out=report.json"),
                     0);
    json_t *report = json_load_file("report.json", 0, NULL);
    assert_non_null(report);
    static const char *const context[] = {"cpu", "compiler", "commit", "ztile_build_type"};
    for (size_t i = 0; i < sizeof context / sizeof *context; i++)
        assert_true(
            json_string_length(json_object_get(json_object_get(report, "context"), context[i])));
    for (zt_isa isa = ZT_ISA_SCALAR; isa < ZT_ISA_COUNT; isa++)
        for (int prepared = 0; prepared < 2 && zt_isa_available(isa); prepared++) {
            char name[64];
            snprintf(name, sizeof name, "frame/lump/%s/%s/threads:2",
                     prepared ? "prepared" : "stream", zt_isa_name(isa));
            expect_frame(find_run(report, name));
        }
    if (embree_peer) {
        expect_frame(find_run(report, "frame/lump/embree"));
        assert_true(number(find_run(report, "frame/lump/embree"), "disagreeing_pixels") <= 4);
    }
    if (llvmpipe_peer) {
        find_run(report, "frame/lump/llvmpipe");
        find_run(report, "frame/lump/llvmpipe-depth");
    }
    assert_true(number(find_run(report, "prepare/lump/ztile/threads:2"), "bytes_per_triangle") > 0);

    char ratio[32];
    snprintf(ratio, sizeof ratio, " %.2f ±",
             number(find_run(report, "load/lump/file/assimp"), "real_time") /
                 number(find_run(report, "load/lump/file/ztile"), "real_time"));
    json_decref(report);
    expect_output("Threads over one");
    expect_output("faster peer");
    expect_output(ratio);
    if (zt_isa_available(ZT_ISA_SSE4) || zt_isa_available(ZT_ISA_NEON))
        expect_output("Instruction sets over scalar");
}

static void the_generated_suites_need_no_files(void **state) {
    (void)state;
    assert_int_equal(run_bench("--benchmark_list_tests"), 0);
    expect_output("frame/surface/stream/scalar/");
    expect_output("frame/size:0.01/prepared/");
    expect_output("frame/textured/color:4/");
    expect_output("load/surface/obj/assimp");
    assert_int_equal(run_bench("--workloads --benchmark_filter=frame/thumbnail/stream"), 0);
    expect_output("triangles_per_second");
    assert_null(strstr(output, "Threads over one"));
}

static void write_two_cameras(const char *second_has) {
    FILE *file = fopen("cameras.json", "w");
    assert_non_null(file);
    const char *pose = "\"transform_matrix\": [[1,0,0,0],[0,1,0,0],[0,0,1,4],[0,0,0,1]]";
    fprintf(file, "{\"w\": 96, \"h\": 64, \"fl_x\": 80, \"frames\": [{%s}, {%s, %s}]}", pose,
            second_has, pose);
    assert_int_equal(fclose(file), 0);
}

static void a_model_is_timed_along_a_camera_path(void **state) {
    (void)state;
    assert_int_equal(run_bench("lump.ply --size 96x64 --orbit 6 --tile-size 16 "
                               "--benchmark_filter='lump/(stream/scalar|embree)'"),
                     0);
    write_two_cameras("\"k1\": 0.3");
    assert_int_equal(run_bench("lump.ply --cameras cameras.json --benchmark_filter=frame/lump "
                               "--benchmark_out=report.json"),
                     0);
    assert_null(strstr(output, "--size"));
    expect_output("lens distortion");
    json_t *report = json_load_file("report.json", 0, NULL);
    char name[64];
    snprintf(name, sizeof name, "frame/lump/prepared/scalar/threads:%d", zt_default_threads());
    expect_frame(find_run(report, name));
    json_decref(report);
    write_two_cameras("\"w\": 200");
    assert_int_equal(run_bench("lump.ply --cameras cameras.json"), 1);
    expect_output("one size");
    assert_int_equal(remove("cameras.json"), 0);
    assert_int_equal(run_bench("--orbit 3"), 2);
}

static void the_help_gives_the_default_size_of_the_pictures(void **state) {
    (void)state;
    assert_int_equal(run_bench("--help"), 0);
    expect_output("(default: 1920x1080)");
    assert_null(strstr(output, "1024x768"));
    assert_int_equal(
        run_bench("lump.ply --pictures . && od -An -tu1 -j16 -N8 lump.png | tr -s ' '"), 0);
    expect_output("0 0 7 128 0 0 4 56"); /* the PNG header's width and height */
    assert_int_equal(remove("lump.png"), 0);
}

static void pictures_are_saved(void **state) {
    (void)state;
    assert_int_equal(run_bench("lump.ply --size 96x64 --pictures ."), 0);
    assert_int_equal(remove("lump.png"), 0);
}

static void loading_options_reach_every_load(void **state) {
    (void)state;
    /* The material lies outside the model's folder, and its texture is a picture of the lump. */
    assert_int_equal(
        run_bench(
            "lump.ply --size 96x64 --pictures . && mkdir m && "
            "printf 'newmtl a\\nmap_Kd lump.png\\n' > m.mtl && printf 'mtllib ../m.mtl\\nv 0 0 0\\n"
            "v 1 0 0\\nv 0 1 0\\nvt 0 0\\nusemtl a\\nf 1/1 2/1 3/1\\n' > m/m.obj"),
        0);
    assert_int_equal(run_bench("m/m.obj --assets . --benchmark_filter='load/.*ztile|command/'"), 0);
    assert_null(strstr(output, "--assets"));
    assert_int_equal(run_bench("m/m.obj --assets . --texture-memory 1 --benchmark_filter=load/"),
                     1);
    expect_output("--texture-memory");
    assert_false(remove("m/m.obj") || remove("m") || remove("m.mtl") || remove("lump.png"));
}

static void mistakes_are_named(void **state) {
    (void)state;
    assert_int_equal(run_bench("absent.ply"), 1);
    expect_output("absent.ply");
    assert_int_equal(run_bench("--standard ."), 1);
    expect_output("bunny.ply");
    assert_int_equal(run_bench("--benchmark_filter=nothing-of-this-name"), 1);
    assert_int_equal(run_bench("--eye 1,2,3"), 2);
    expect_output("MODEL");
}

static int enter_folder(void **state) {
    (void)state;
    zt_model *model = NULL;
    const bool failed = !mkdtemp(folder) || chdir(folder) ||
                        zt_model_generate(&(zt_generate_desc){.triangles = 2000}, &model, NULL) ||
                        zt_write_ply("lump.ply", zt_model_mesh(model, 0), NULL);
    zt_model_destroy(model);
    return failed;
}

static int leave_folder(void **state) {
    (void)state;
    remove("lump.ply");
    remove("report.json");
    return chdir("..") || rmdir(folder);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_model_gets_the_promised_names_counters_and_ratios),
        cmocka_unit_test(the_generated_suites_need_no_files),
        cmocka_unit_test(pictures_are_saved),
        cmocka_unit_test(a_model_is_timed_along_a_camera_path),
        cmocka_unit_test(the_help_gives_the_default_size_of_the_pictures),
        cmocka_unit_test(loading_options_reach_every_load),
        cmocka_unit_test(mistakes_are_named)};
    return cmocka_run_group_tests(tests, enter_folder, leave_folder);
}
