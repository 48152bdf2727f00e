/* A request's query, read by the tables and the checks of the command line. */
#include "shared/option_values.h"
#include "view/viewer.h"

#define AT(field) .offset = offsetof(query, field)

/* The page counts in doubles. */
#define GREATEST_COUNT 0x1p53

const option_spec picture_options[] = {
    {"show", SHOW_CHOICES, "what the picture shows (default: color)", OPTION_CHOICE, AT(show)},
    {"method", METHOD_CHOICES, "hidden surfaces (default: zbuffer)", OPTION_CHOICE, AT(method)},
    {0}};

/* These are no options of any command. */
static const option_spec viewer_arguments[] = {
    {"channel", .kind = OPTION_COUNT, AT(channel), .most = GREATEST_COUNT},
    {"serial", .kind = OPTION_COUNT, AT(serial), .most = GREATEST_COUNT},
    {"draft", .kind = OPTION_FLAG, AT(draft)},
    {"measure", .kind = OPTION_FLAG, AT(measure)},
    {"overlay", "none|tiles|overdraw|clusters", .kind = OPTION_CHOICE, AT(overlay)},
    {"pixel", .kind = OPTION_NUMBERS, AT(pixel), .most = 2},
    {0}};

/* All that a page may send. Nothing here names a file. */
static const struct {
    const option_spec *options;
    size_t offset; /* in a query, of the values that the table fills */
} tables[] = {{viewer_arguments, 0},
              {picture_options, 0},
              {camera_options, offsetof(query, view)},
              {color_options, offsetof(query, view)},
              {renderer_options, offsetof(query, view)},
              {tile_options, offsetof(query, view)},
              {lighting_options, offsetof(query, view.look)},
              {effect_options, offsetof(query, view.look)}};

/* Gives the number of its table too. A budget of memory is for the command line alone. */
static const option_spec *find_option(const char *name, size_t *table) {
    for (*table = 0; *table < sizeof tables / sizeof *tables; ++*table)
        for (const option_spec *spec = tables[*table].options; spec->name; spec++)
            if (!strcmp(spec->name, name) && spec->kind != OPTION_BYTES)
                return spec;
    return NULL;
}

int note_page_option(json_t *options, const option_spec *spec, const char *value) {
    size_t table;
    if (!find_option(spec->name, &table) || tables[table].options == viewer_arguments)
        return 0;
    return json_object_set_new(options, spec->name, value ? json_string(value) : json_true())
               ? out_of_memory()
               : 0;
}

int read_argument(request *asked, const char *name, const char *value) {
    size_t table;
    const option_spec *spec = find_option(name, &table);
    if (!spec)
        return usage_error("the viewer takes no --%s", name);
    const bool is_flag = spec->kind == OPTION_FLAG;
    if (is_flag == (value && *value))
        return usage_error(is_flag ? "--%s takes no value" : "--%s needs a value", name);
    const int status = parse_option_value(
        spec, value, (char *)&asked->query + tables[table].offset + spec->offset);
    return status ? status : note_page_option(asked->options, spec, is_flag ? NULL : value);
}

int check_query(const request *asked) {
    const view_options *view = &asked->query.view;
    if (view->size[0] * view->size[1] > MOST_PIXELS)
        return usage_error("--size %dx%d is past the viewer's limit of %d pixels", view->size[0],
                           view->size[1], MOST_PIXELS);
    if (view->renderer.threads > asked->viewer->most_threads)
        return usage_error("--threads %d is past this viewer's %d", view->renderer.threads,
                           asked->viewer->most_threads);
    if (view->path == PATH_PREPARED && asked->viewer->view.path == PATH_STREAM)
        return usage_error("the viewer was started with --path stream, so nothing is prepared");
    return check_view_options(view);
}
