/* The view options: their tables, their checks, and advice when they show nothing. */
#include "shared/view.h"

#include "shared/messages.h"

#include <math.h>
#include <string.h>
#include <ztile/defaults.h>
#include <ztile/io/cameras.h>

#define AT(field) .offset = offsetof(view_options, field)

const option_spec camera_options[] = {
    {"size", "WxH", "in pixels (default: 1024x768)", OPTION_SIZE, AT(size)},
    {"view", "front|back|left|right|top|bottom|iso",
     "the side to look from (default: a three-quarter view)", OPTION_CHOICE, AT(named_view)},
    {"eye", "X,Y,Z", "where the camera is (default: where the model fills the image)",
     OPTION_NUMBERS, AT(eye), .most = 3},
    {"target", "X,Y,Z", "what it looks at (default: the model's middle)", OPTION_NUMBERS,
     AT(target), .most = 3},
    {"up", "X,Y,Z", "which way is up (default: the model's own)", OPTION_DIRECTION, AT(up)},
    {"fov", "DEGREES", "vertical field of view (default: 45 if placed, else 30)", OPTION_BETWEEN,
     AT(fov_degrees), .most = 180},
    {"ortho", "HEIGHT|fit", "orthographic: units from top to bottom, or what fits", OPTION_FIT,
     AT(ortho_height)},
    {"intrinsics", "FX,FY,CX,CY", "as in OpenCV: the first pixel's centre is (0, 0)",
     OPTION_NUMBERS, AT(intrinsics), .most = 4},
    {"pose", "R11,R12,R13,T1,...", "world to camera as in OpenCV: 12 numbers, by rows",
     OPTION_NUMBERS, AT(pose), .most = 12},
    {"near", "N", "cut away what is nearer (default: nothing)", OPTION_NUMBER, AT(near_distance),
     .most = INFINITY},
    {"far", "F", "cut away what is farther (default: nothing)", OPTION_BETWEEN, AT(far_distance),
     .most = INFINITY},
    {"cull", "none|back|front|material", "which sides to leave out (default: material)",
     OPTION_CHOICE, AT(cull)},
    {"front-face", "ccw|cw", "the front's winding on screen (default: ccw)", OPTION_CHOICE,
     AT(front_face)},
    {0}};

const option_spec path_options[] = {
    {"cameras", "PATH", "each view of a COLMAP model or a transforms.json", OPTION_PATH,
     AT(cameras)},
    {"applied-transform", "keep|undo",
     "undo: the model is in COLMAP's coordinates, not nerfstudio's", OPTION_CHOICE,
     AT(applied_transform)},
    {"orbit", "N", "a turntable of N views", OPTION_INT, AT(orbit), 1, ZT_MAX_VIEWS},
    {0}};

const option_spec color_options[] = {
    {"shading", "smooth|flat", "(default: smooth)", OPTION_CHOICE, AT(shading)},
    {"samples", "1|4|8", "colour samples in a pixel (default: 4)", OPTION_CHOICE, AT(samples)},
    {"background", "COLOR", "transparent, a name, #RRGGBB[AA] or R,G,B (default: slate)",
     OPTION_COLOR, AT(background)},
    {0}};

const option_spec renderer_options[] = {
    {"isa", "auto|scalar|sse4|avx2|avx512|neon", "instruction set (default: the widest)",
     OPTION_CHOICE, AT(renderer.isa)},
    {"threads", "N", "(default, and 0: all)", OPTION_INT, AT(renderer.threads),
     .most = ZT_MAX_THREADS},
    {"no-hiz", NULL, "switch the hierarchical z tests off", OPTION_FLAG, AT(renderer.no_hiz)},
    {"path", "auto|stream|prepared", "front end (default: whichever finishes sooner)",
     OPTION_CHOICE, AT(path)},
    {0}};

const option_spec tile_options[] = {
    {"tile-size", "PIXELS", "16, 32, 64 or 128 (default: chosen for each frame)", OPTION_INT,
     AT(renderer.tile_size), 16, 128},
    {"bin-budget", "SIZE", "for a pass's triangles (default: 8M a thread, at least 64M)",
     OPTION_BYTES, AT(renderer.bin_bytes)},
    {0}};

const option_spec placing_options[] = {{"transform", "M11,M12,M13,T1,...",
                                        "place the next model: 12 or 16 numbers, by rows",
                                        .kind = OPTION_TRANSFORM},
                                       {0}};

const option_spec loading_options[] = {
    {"assets", "DIR", "let models read files in this folder too; repeatable", OPTION_FOLDERS,
     AT(assets)},
    {"texture-memory", "SIZE", "the most that all textures may take (default: 2G)", OPTION_BYTES,
     AT(texture_bytes)},
    {0}};

const option_spec cache_options[] = {
    {"cache", "DIR", "look here too for what 'ztile prepare' wrote", OPTION_PATH, AT(cache_folder)},
    {"no-cache", NULL, "read the models themselves", OPTION_FLAG, AT(no_cache)},
    {0}};

static const int sample_counts[] = {[SAMPLES_1] = 1, [SAMPLES_4] = 4, [SAMPLES_8] = 8};

view_options default_view_options(void) {
    const zt_frame_desc frame = zt_default_frame();
    view_options view = {.cull = frame.cull,
                         .named_view = -1,
                         .look.ambient_occlusion = SWITCH_UNSET,
                         .applied_transform = -1};
    for (sample_choice choice = SAMPLES_1; choice <= SAMPLES_8; choice++)
        if (sample_counts[choice] == frame.samples)
            view.samples = choice;
    memcpy(view.background, frame.background, sizeof view.background);
    return view;
}

bool sets_camera(const view_options *view) {
    return view->named_view >= 0 || view->eye.given || view->target.given || view->up.given ||
           view->pose.given || view->intrinsics.given || view->fov_degrees > 0 ||
           view->ortho_height != 0;
}

static int check_path_options(const view_options *view) {
    if (view->cameras && (view->orbit || sets_camera(view)))
        return usage_error(
            "--cameras cannot go with --orbit, --view, --eye, --target, --up, --fov, "
            "--ortho, --pose or --intrinsics");
    if (view->applied_transform >= 0 && !view->cameras)
        return usage_error("--applied-transform needs --cameras");
    if (view->orbit && view->pose.given)
        return usage_error("--orbit turns about a target, so it takes --eye and not --pose");
    return 0;
}

int check_view_options(const view_options *view) {
    const double *intrinsics = view->intrinsics.values;
    if ((view->fov_degrees > 0) + (view->ortho_height != 0) + view->intrinsics.given > 1)
        return usage_error("give only one of --fov, --ortho and --intrinsics");
    if (view->pose.given && (view->eye.given || view->target.given || view->up.given))
        return usage_error("--pose cannot go with --eye, --target or --up");
    if (view->named_view >= 0 && (view->eye.given || view->pose.given))
        return usage_error("--view places the camera, so it cannot go with --eye or --pose");
    if (view->intrinsics.given && !(intrinsics[0] > 0 && intrinsics[1] > 0))
        return usage_error("--intrinsics needs FX and FY above 0");
    if (view->intrinsics.given && !view->size[0])
        return usage_error("--intrinsics needs the --size of the image that they belong to");
    if (view->far_distance > 0 && view->far_distance <= view->near_distance)
        return usage_error("--far must exceed --near");
    if (!zt_isa_available(view->renderer.isa))
        return input_error("--isa %s: this CPU or build lacks that instruction set",
                           zt_isa_name(view->renderer.isa));
    if (view->renderer.tile_size & (view->renderer.tile_size - 1))
        return usage_error("--tile-size takes 16, 32, 64 or 128, not %d", view->renderer.tile_size);
    const int status = check_look_options(&view->look);
    return status ? status : check_path_options(view);
}

int parse_view_command(const command_line *line, int argc, char **argv, const view_options *view,
                       operands *models) {
    const int status = parse_command_line(line, argc, argv, models);
    return status ? status : check_view_options(view);
}

zt_load_desc describe_loading(const view_options *view) {
    return (zt_load_desc){.threads = view->renderer.threads,
                          .asset_folders = view->assets.paths,
                          .asset_folder_count = view->assets.count,
                          .texture_bytes = view->texture_bytes,
                          .cache_folder = view->cache_folder};
}

static const double *if_given(const number_list *list) { return list->given ? list->values : NULL; }

zt_framing_desc describe_framing(const view_options *view) {
    const double *intrinsics = view->intrinsics.values;
    return (zt_framing_desc){.width = view->size[0],
                             .height = view->size[1],
                             .eye = if_given(&view->eye),
                             .target = if_given(&view->target),
                             .up = if_given(&view->up),
                             .pose = if_given(&view->pose),
                             .fov_degrees = view->fov_degrees,
                             .view = (zt_named_view)(ZT_VIEW_FRONT + view->named_view),
                             .ortho_fit = view->ortho_height == FITTED,
                             .ortho_height = fmax(view->ortho_height, 0),
                             .fx = intrinsics[0],
                             .fy = intrinsics[1],
                             /* OpenCV has the first pixel's centre at 0, and ztile at 0.5. */
                             .cx = intrinsics[2] + 0.5,
                             .cy = intrinsics[3] + 0.5,
                             .near_distance = view->near_distance,
                             .far_distance = view->far_distance,
                             .threads = view->renderer.threads};
}

int fit_cameras(const zt_scene *scene, const zt_framing_desc *desc, zt_camera *cameras,
                size_t count) {
    zt_error error;
    const zt_status status = zt_camera_fit(scene, desc, cameras, count, &error);
    if (status != ZT_ERROR_ARGUMENT)
        return checked(status, &error);
    return usage_error("%s; %s", error.message,
                       desc->pose ? "--pose takes three rows, each R R R T"
                                  : "see --eye, --target, --up and the lens's options");
}

zt_frame_desc describe_frame(const view_options *view, const zt_camera *camera) {
    zt_frame_desc frame = {.camera = *camera,
                           .cull = view->cull,
                           .front_face = view->front_face,
                           .shading = view->shading,
                           .samples = sample_counts[view->samples],
                           .stream = view->path == PATH_STREAM,
                           .lighting = view->look.lighting};
    memcpy(frame.sun, view->look.sun.values, sizeof frame.sun);
    memcpy(frame.background, view->background, sizeof frame.background);
    return frame;
}

static const char *advice(zt_empty_cause cause, const view_options *view, bool from_camera_file) {
    switch (cause) {
    case ZT_EMPTY_TOO_NEAR:
        return "; see --near";
    case ZT_EMPTY_TOO_FAR:
        return "; see --far";
    case ZT_EMPTY_CULLED:
        return view->cull == ZT_CULL_MATERIAL
                   ? "; --cull none draws the backs of one-sided materials"
                   : "; see --cull and --front-face";
    case ZT_EMPTY_BEHIND:
    case ZT_EMPTY_OUTSIDE:
    case ZT_EMPTY_TOO_SMALL:
        if (from_camera_file)
            return "; the model must be in the cameras' coordinates and units";
        if (view->pose.given && cause != ZT_EMPTY_TOO_SMALL)
            return "; --pose maps the world to the camera, which looks along +z as in OpenCV";
        return "; 'ztile info MODEL' prints its bounds";
    default:
        return "";
    }
}

void warn_of_empty_view(const char *lead, zt_empty_cause cause, const view_options *view,
                        bool from_camera_file) {
    say("warning: %s, probably because %s%s", lead, zt_empty_cause_text(cause),
        advice(cause, view, from_camera_file));
}

void warn_if_empty(const zt_scene *scene, const zt_frame_desc *frame, const zt_images *images,
                   const view_options *view) {
    zt_empty_cause cause;
    if (zt_images_are_empty(frame, images) && !zt_explain_empty_view(scene, frame, &cause, NULL))
        warn_of_empty_view("the view sees nothing", cause, view, false);
}
