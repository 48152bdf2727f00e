/* ztile info: what a model holds, or what this machine offers. */
#include "commands.h"
#include "shared/json.h"
#include "shared/models.h"

#include <stdio.h>

typedef struct info_job {
    view_options view;
    bool as_json;
} info_job;

static const option_spec output_options[] = {
    {"json", NULL, "print JSON", OPTION_FLAG, .offset = offsetof(info_job, as_json)}, {0}};

static int read_options(info_job *job, int argc, char **argv, operands *models) {
    const command_line line = {
        .usage = "ztile info [MODEL] [options]",
        .about = "Prints a model's triangles, vertices and bounds, each instance counted. With no\n"
                 "model, prints the instruction sets and threads that this machine offers.",
        .groups = (const option_group[]){{"Options", output_options, job},
                                         {"Model", placing_options, job},
                                         {"Loading", loading_options, &job->view},
                                         {"Cache", cache_options, &job->view},
                                         {0}},
        .most_operands = 1};
    return parse_command_line(&line, argc, argv, models);
}

/* The report is built once, as JSON, and printed either as that or as lines. */
static json_t *describe_machine(void) {
    json_t *sets = json_array();
    for (int isa = ZT_ISA_SCALAR; isa < ZT_ISA_COUNT; isa++)
        if (zt_isa_available((zt_isa)isa))
            (void)json_array_append_new(sets, json_string(zt_isa_name((zt_isa)isa)));
    return json_pack("{s:s, s:o, s:i}", "version", ZT_VERSION, "isas", sets, "threads",
                     zt_default_threads());
}

static json_t *describe_model(const loaded_scene *loaded) {
    const zt_scene *scene = loaded->scene;
    const size_t instances = zt_scene_instance_count(scene);
    size_t vertices = 0;
    for (size_t i = 0; i < instances; i++)
        vertices += zt_mesh_describe(zt_scene_instance(scene, i)->mesh)->vertex_count;
    const zt_bounds bounds = zt_scene_bounds(scene, 0);
    return json_pack("{s:I, s:I, s:I, s:I, s:s, s:o}", "triangles",
                     (json_int_t)zt_scene_triangle_count(scene), "vertices", (json_int_t)vertices,
                     "meshes", (json_int_t)zt_model_mesh_count(loaded->models[0]), "instances",
                     (json_int_t)instances, "up", zt_up_axis_name(loaded->up_axis), "bounds",
                     bounds.min[0] > bounds.max[0]
                         ? json_null()
                         : json_pack("{s:o, s:o}", "min", json_numbers(bounds.min, 3), "max",
                                     json_numbers(bounds.max, 3)));
}

static void print_value(json_t *value) {
    const char *key;
    size_t index;
    json_t *member;
    json_object_foreach(value, key, member) {
        printf(" %s", key);
        print_value(member);
    }
    json_array_foreach(value, index, member) print_value(member);
    if (json_is_string(value))
        printf(" %s", json_string_value(value));
    else if (json_is_integer(value))
        printf(" %" JSON_INTEGER_FORMAT, json_integer_value(value));
    else if (json_is_real(value))
        printf(" %.10g", json_real_value(value));
    else if (json_is_null(value))
        printf(" none");
}

static int print_report(json_t *report, bool as_json) {
    if (!report)
        return out_of_memory();
    if (as_json) {
        (void)json_dumpf(report, stdout, JSON_INDENT(2));
        printf("\n");
    } else {
        const char *key;
        json_t *member;
        json_object_foreach(report, key, member) {
            printf("%-10s", key);
            print_value(member);
            printf("\n");
        }
    }
    json_decref(report);
    return flush_standard_output();
}

int info_command(int argc, char **argv) {
    info_job job = {.view = default_view_options()};
    operands models;
    int status = read_options(&job, argc, argv, &models);
    if (status)
        return status;
    if (!models.count)
        return print_report(describe_machine(), job.as_json);
    loaded_scene loaded;
    status = load_scene(models, (scene_needs){0}, &job.view, NULL, &loaded);
    if (!status)
        status = print_report(describe_model(&loaded), job.as_json);
    release_scene(&loaded);
    return status;
}
