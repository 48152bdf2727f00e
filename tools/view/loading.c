/* Loading and preparing the scene, and what the page is told of that. */
#include "view/viewer.h"

#include <pthread.h>

enum { MOST_WARNINGS = 20 };

/* The loading thread writes this while the connections' threads read it. */
static struct {
    pthread_mutex_t lock;
    char step[256];
    double fraction;
    json_t *warnings;
    char error[2048]; /* the latest message that is no warning */
    bool failed;
    bool page_asked;
    double failure_sent_ms; /* 0 until it is sent */
} news = {.lock = PTHREAD_MUTEX_INITIALIZER, .step = "starting"};

static void hear_message(void *context, const char *line) {
    (void)context;
    static const char warning[] = "warning: ";
    print_line(line);
    (void)pthread_mutex_lock(&news.lock);
    if (strncmp(line, warning, strlen(warning)) != 0) {
        (void)snprintf(news.error, sizeof news.error, "%s", line);
        zt_make_printable(news.error); /* It may have been cut within a character. */
    } else if (json_array_size(news.warnings) < MOST_WARNINGS) {
        news.warnings = appended(news.warnings ? news.warnings : json_array(),
                                 json_string(line + strlen(warning)));
    }
    (void)pthread_mutex_unlock(&news.lock);
}

static void hear_progress(void *context, const progress_bar *bar, double fraction) {
    (void)context;
    (void)pthread_mutex_lock(&news.lock);
    (void)snprintf(news.step, sizeof news.step, "%s %s", bar->verb, basename(bar->subject));
    zt_make_printable(news.step);
    news.fraction = fraction;
    (void)pthread_mutex_unlock(&news.lock);
}

/* The page can change the look, so everything is loaded, in its own colours. Many frames are to
 * come, so the scene is prepared unless that is forbidden. */
static int load_and_prepare(viewer *run) {
    view_options view = run->view;
    view.look.color[3] = 0;
    const scene_needs everything = {.appearance = true, .normals = true};
    int status = load_scene(run->models, everything, &view, NULL, &run->loaded);
    view.path = view.path == PATH_STREAM ? PATH_STREAM : PATH_PREPARED;
    if (!status)
        status = prepare_scene(&run->loaded, &view, NULL, 0);
    if (status)
        return status;
    run->bounds = zt_scene_bounds(run->loaded.scene, view.renderer.threads);
    /* A camera that makes no sense is better refused here than in the page. */
    const zt_framing_desc framing = framing_for(&run->loaded, &view);
    return fit_cameras(run->loaded.scene, &framing, &(zt_camera){0}, 1);
}

int load_models(viewer *run) {
    const message_listener listener = {.hear = hear_message, .progress = hear_progress};
    listen_to_messages(&listener);
    const int status = load_and_prepare(run);
    listen_to_messages(NULL);
    (void)pthread_mutex_lock(&news.lock);
    news.failed = status;
    run->ready = !status;
    (void)pthread_mutex_unlock(&news.lock);
    return status;
}

bool page_is_waiting(bool expected) {
    enum { SENDING_MS = 200 };
    (void)pthread_mutex_lock(&news.lock);
    const bool waiting =
        (expected || news.page_asked) &&
        (news.failure_sent_ms == 0 || now_ms() < news.failure_sent_ms + SENDING_MS);
    (void)pthread_mutex_unlock(&news.lock);
    return waiting;
}

static json_t *describe_scene(const viewer *run) {
    json_t *isas = json_array();
    for (zt_isa isa = ZT_ISA_SCALAR; isa < ZT_ISA_COUNT; isa++)
        if (zt_isa_available(isa))
            isas = appended(isas, json_string(zt_isa_name(isa)));
    const loaded_scene *loaded = &run->loaded;
    const zt_bounds *bounds = &run->bounds;
    const zt_bounds unit = {{-1, -1, -1}, {1, 1, 1}};
    bounds = bounds->min[0] <= bounds->max[0] ? bounds : &unit;
    return json_pack("{s:I, s:I, s:o, s:o, s:o, s:b, s:o, s:i, s:i, s:i, s:o}", "triangles",
                     (json_int_t)zt_scene_triangle_count(loaded->scene), "instances",
                     (json_int_t)zt_scene_instance_count(loaded->scene), "min",
                     json_numbers(bounds->min, 3), "max", json_numbers(bounds->max, 3), "up",
                     json_numbers(loaded->up, 3), "prepared", run->view.path != PATH_STREAM, "isas",
                     isas, "threads", zt_default_threads(), "most_threads", run->most_threads,
                     "most_pixels", MOST_PIXELS, "options", json_deep_copy(run->first_options));
}

int answer_status(request *asked) {
    const viewer *run = asked->viewer;
    char name[NAME_MAX + 1];
    (void)snprintf(name, sizeof name, "%s", basename(run->models.words[0]));
    zt_make_printable(name);
    (void)pthread_mutex_lock(&news.lock);
    news.page_asked = true;
    if (news.failed && news.failure_sent_ms == 0)
        news.failure_sent_ms = now_ms();
    asked->document = json_pack(
        "{s:s, s:I, s:s, s:f, s:o, s:s?, s:o}", "name", name, "models",
        (json_int_t)run->models.count, "step", news.step, "fraction", news.fraction, "warnings",
        news.warnings ? json_deep_copy(news.warnings) : json_array(), "error",
        news.failed ? news.error : NULL, "scene", run->ready ? describe_scene(run) : json_null());
    (void)pthread_mutex_unlock(&news.lock);
    return 0;
}
