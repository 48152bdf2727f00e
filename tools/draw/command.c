/* ztile draw: what is visible of a model, as lines or polygons in an SVG file. */
#include "commands.h"
#include "shared/messages.h"
#include "shared/models.h"

#include <float.h>
#include <ztile/io.h>

typedef enum hidden_choice { HIDDEN_NONE, HIDDEN_DASHED } hidden_choice;

/* In the order of --unit's words. */
static const double unit_millimetres[] = {1, 10, 1000, 25.4, 304.8};

typedef struct draw_job {
    view_options view;
    const char *output;
    char default_output[PATH_MAX];
    zt_drawing_style style;
    double crease_degrees; /* negative if not given */
    hidden_choice hidden;
    zt_svg_scale scale; /* its ratio is 0 for a drawing in pixels */
    int unit;           /* negative if not given */
} draw_job;

#define AT(field) .offset = offsetof(draw_job, field)

static const option_spec drawing_options[] = {
    {"output", "SVG", "the drawing (default: MODEL.svg)", OPTION_PATH, AT(output)},
    {"style", "lines|facets", "outlines, or shaded polygons (default: lines)", OPTION_CHOICE,
     AT(style)},
    {"crease", "DEGREES", "draw edges sharper than this (default: 40)", OPTION_NUMBER,
     AT(crease_degrees), .most = 180},
    {"hidden", "none|dashed", "how hidden lines are drawn (default: none)", OPTION_CHOICE,
     AT(hidden)},
    {"color", "COLOR", "of the facets (default: the models' own)", OPTION_OPAQUE_COLOR,
     AT(view.look.color)},
    {"scale", "PAPER:TRUE", "orthographic and in millimetres, at a scale such as 1:2", OPTION_RATIO,
     AT(scale.ratio)},
    {"unit", "mm|cm|m|in|ft", "of the models, for --scale (default: the file's, or mm)",
     OPTION_CHOICE, AT(unit)},
    {"threads", "N", "(default, and 0: all)", OPTION_INT, AT(view.renderer.threads),
     .most = ZT_MAX_THREADS},
    {0}};

/* A scale needs parallel rays. Unless their spacing is given, the page is made to fit the model. */
static int choose_projection(draw_job *job) {
    view_options *view = &job->view;
    if (job->scale.ratio == 0)
        return job->unit < 0 ? 0 : usage_error("--unit needs --scale");
    if (view->fov_degrees > 0 || view->intrinsics.given)
        return usage_error("--scale is orthographic, so it cannot go with --fov or --intrinsics");
    if (view->ortho_height == 0)
        view->ortho_height = FITTED;
    return 0;
}

static int read_options(draw_job *job, int argc, char **argv, operands *models) {
    *job = (draw_job){.view = default_view_options(), .crease_degrees = -1, .unit = -1};
    const command_line line = {
        .usage = "ztile draw MODEL... [-o drawing.svg] [options]",
        .about = "Writes what is visible as a vector drawing: silhouettes, borders, creases and the"
                 "\nlines where facets cut each other, or shaded polygons from far to near.",
        .groups = (const option_group[]){{"Drawing", drawing_options, job},
                                         {"Models", placing_options, job},
                                         {"Camera", camera_options, &job->view},
                                         {"Loading", loading_options, &job->view},
                                         {"Cache", cache_options, &job->view},
                                         {0}},
        .operand = "MODEL"};
    int status = parse_view_command(&line, argc, argv, &job->view, models);
    if (!status)
        status = choose_projection(job);
    if (status)
        return status;
    if (job->style != ZT_STYLE_LINES && (job->hidden != HIDDEN_NONE || job->crease_degrees >= 0))
        return usage_error("--hidden and --crease go with --style lines");
    if (job->style == ZT_STYLE_LINES && job->view.look.color[3])
        return usage_error("--color goes with --style facets");
    if (job->output)
        return check_extension(job->output, ".svg");
    name_after_model(models->words[0], ".svg", job->default_output);
    job->output = job->default_output;
    return check_default_name(job->output);
}

/* Coordinates are never converted, so models can share a scale only if they share a unit. */
static int choose_unit(draw_job *job, const loaded_scene *loaded, operands models) {
    if (job->unit >= 0) {
        job->scale.unit_millimetres = unit_millimetres[job->unit];
        return 0;
    }
    const double first = job->scale.unit_millimetres = zt_model_unit_millimetres(loaded->models[0]);
    for (size_t i = 1; i < models.count; i++)
        if (zt_model_unit_millimetres(loaded->models[i]) != first)
            return input_error("the unit of %s is %g mm and that of %s is %g mm; bring them to one "
                               "with --transform, and name it with --unit",
                               models.words[0], first, models.words[i],
                               zt_model_unit_millimetres(loaded->models[i]));
    return 0;
}

static int write_drawing(const draw_job *job, const zt_drawing *drawing) {
    zt_error error;
    zt_output *output = NULL;
    zt_status status = zt_output_open(job->output, &output, &error);
    if (!status)
        status = zt_svg_encode_to_scale(output, drawing, job->scale.ratio > 0 ? &job->scale : NULL,
                                        &error);
    return finish_output(output, status, &error);
}

static void warn_of_empty_drawing(const draw_job *job, const zt_scene *scene,
                                  const zt_frame_desc *frame) {
    zt_empty_cause cause = ZT_EMPTY_INVISIBLE;
    (void)zt_explain_empty_view(scene, frame, &cause, NULL);
    /* A drawing has neither pixels nor transparency, which the last two causes are about. */
    if (cause < ZT_EMPTY_TOO_SMALL)
        warn_of_empty_view("the view sees nothing", cause, &job->view, false);
    else
        say("warning: the drawing shows nothing, since no outline or crease is in view");
}

/* Lines take a blended surface as solid, just as depth does, so it matters only among facets. */
static void warn_of_transparency(const draw_job *job, const loaded_scene *loaded, operands models) {
    size_t model = find_alpha_mode(loaded, ZT_ALPHA_CUTOUT);
    if (model == models.count && job->style == ZT_STYLE_FACETS)
        model = find_alpha_mode(loaded, ZT_ALPHA_BLEND);
    if (model < models.count)
        say("warning: %s has cut-outs or blended materials, which a drawing takes as opaque",
            models.words[model]);
}

static int draw_scene(const draw_job *job, const zt_scene *scene, const zt_frame_desc *frame) {
    zt_drawing_desc desc = {.camera = frame->camera,
                            .style = job->style,
                            .hidden_lines = job->hidden == HIDDEN_DASHED,
                            .cull = job->view.cull,
                            .front_face = job->view.front_face,
                            .threads = job->view.renderer.threads};
    if (job->crease_degrees >= 0) /* the library takes 0 for its default */
        desc.crease_degrees = job->crease_degrees > 0 ? job->crease_degrees : DBL_MIN;
    zt_error error;
    zt_drawing *drawing = NULL;
    int status = checked(zt_drawing_create(scene, &desc, &drawing, &error), &error);
    if (!status && !drawing->visible_count && !drawing->hidden_count && !drawing->polygon_count)
        warn_of_empty_drawing(job, scene, frame);
    if (!status)
        status = write_drawing(job, drawing);
    zt_drawing_destroy(drawing);
    return status;
}

int draw_command(int argc, char **argv) {
    draw_job job;
    operands models;
    loaded_scene loaded = {0};
    zt_frame_desc frame;
    int status = read_options(&job, argc, argv, &models);
    const scene_needs needs = {.appearance = job.style != ZT_STYLE_LINES};
    if (!status)
        status = load_view(models, needs, &job.view, &job.output, 1, &loaded, &frame);
    if (!status && job.scale.ratio > 0) {
        job.scale.camera = frame.camera;
        status = choose_unit(&job, &loaded, models);
    }
    if (!status) {
        warn_of_transparency(&job, &loaded, models);
        status = draw_scene(&job, loaded.scene, &frame);
    }
    release_scene(&loaded);
    return status;
}
