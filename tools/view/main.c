/* ztile-view: serves the page, loads the models, and then waits for Ctrl-C. */
#include "view/viewer.h"

#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

/* After a failure to load, how long a page gets to ask for the reason. */
enum { LINGER_MS = 10000, LINGER_STEP_MS = 100 };

typedef struct serving_options {
    int port;
    bool no_browser;
} serving_options;

static const option_spec server_options[] = {
    {"port", "N", "on 127.0.0.1 (default, and 0: any that is free)", OPTION_INT,
     offsetof(serving_options, port), .most = 65535},
    {"no-browser", NULL, "only print the URL", OPTION_FLAG,
     .offset = offsetof(serving_options, no_browser)},
    {0}};

static int hear_option(void *context, const option_group *group, const option_spec *spec,
                       const char *value) {
    (void)group;
    if (!strcmp(spec->name, "intrinsics"))
        return usage_error("--intrinsics belong to one size, and the viewer fits its window; give "
                           "--fov");
    return note_page_option(context, spec, value);
}

static int read_options(viewer *run, serving_options *serving, int argc, char **argv) {
    view_options *view = &run->view;
    *view = default_view_options();
    run->first_options = json_object();
    const command_line line = {
        .usage = "ztile view MODEL... [options]",
        .about = "Serves a page in which to move about the models, and prints its URL. ztile draws"
                 "\nevery pixel. The options set how the page starts. Ctrl-C ends it.",
        .groups =
            (const option_group[]){{"Server", server_options, serving},
                                   {"Models", placing_options, view},
                                   {"Camera", camera_options + 1, view},
                                   {"Picture", picture_options, &(query){.show = ZT_SHOW_COLOR}},
                                   {"Colour", color_options, view},
                                   {"Lighting", lighting_options, &view->look},
                                   {"Effects", effect_options, &view->look},
                                   {"Loading", loading_options, view},
                                   {"Cache", cache_options, view},
                                   {"Speed", renderer_options, view},
                                   {"Tiles", tile_options, view},
                                   {0}},
        .operand = "MODEL",
        .heard = hear_option,
        .context = run->first_options};
    const int status = parse_view_command(&line, argc, argv, view, &run->models);
    const int cores = zt_default_threads();
    run->most_threads = view->renderer.threads > cores ? view->renderer.threads : cores;
    return status;
}

/* The viewer writes no file, so it has nothing to finish. Its pages see their connections close. */
static void end_at_once(int number) {
    (void)number;
    _exit(0);
}

int main(int argc, char **argv) {
    static viewer run;
    static char url[URL_BYTES];
    serving_options serving = {0};
    handle_signals();
    (void)signal(SIGINT, end_at_once);
    (void)signal(SIGTERM, end_at_once);
    int status = read_options(&run, &serving, argc, argv);
    if (!status)
        status = start_server(&run, serving.port, url);
    if (!status) {
        (void)puts(url);
        status = flush_standard_output();
    }
    if (status)
        return status;

    if (!serving.no_browser)
        open_browser_soon(url);
    status = load_models(&run);
    const bool expects_page = settle_browser(!status);
    if (!status) {
        say("the viewer is ready; Ctrl-C ends it");
        for (;;)
            (void)pause();
    }
    for (int ms = 0; ms < LINGER_MS && page_is_waiting(expects_page); ms += LINGER_STEP_MS)
        (void)usleep(1000 * LINGER_STEP_MS);
    /* The server's threads still run, so nothing is torn down under them. */
    _exit(status);
}
