/* The `ztile render` command that draws what a page shows, from any folder. */
#include "view/viewer.h"

#include <stdlib.h>
#include <unistd.h>

static const char plain_characters[] =
    "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+,-./_";

/* Writes a space and then the word, quoted as a shell needs. What cannot be shown as text is
 * written in octal, within $'...'. */
static void write_word(FILE *line, const char *word) {
    char printable[2 * PATH_MAX];
    (void)snprintf(printable, sizeof printable, "%s", word);
    zt_make_printable(printable);
    const bool is_text = !strcmp(printable, word), is_plain = !word[strspn(word, plain_characters)];
    (void)fputs(is_plain ? " " : is_text ? " '" : " $'", line);
    for (const char *at = word; *at; at++)
        if (!is_text && !strchr(plain_characters, *at))
            (void)fprintf(line, "\\%03o", (unsigned char)*at);
        else if (*at == '\'')
            (void)fputs("'\\''", line);
        else
            (void)fputc(*at, line);
    (void)fputs(is_plain ? "" : "'", line);
}

/* Links are not followed, since a model looks for its textures beside the name that it is given. */
static void write_path(FILE *line, const char *option, const char *path) {
    char folder[PATH_MAX], absolute[2 * PATH_MAX];
    const bool relative = *path != '/' && getcwd(folder, sizeof folder);
    (void)snprintf(absolute, sizeof absolute, "%s%s%s", relative ? folder : "", relative ? "/" : "",
                   path);
    (void)fputs(option, line);
    write_word(line, absolute);
}

static void write_models(FILE *line, const viewer *run) {
    for (size_t i = 0; i < run->models.count; i++) {
        const double *transform = operand_transform(run->models, i);
        for (int k = 0; transform && k < 12; k++)
            (void)fprintf(line, "%s%.17g", k ? "," : " --transform ", transform[k]);
        write_path(line, "", run->models.words[i]);
    }
    const view_options *view = &run->view;
    for (size_t i = 0; i < view->assets.count; i++)
        write_path(line, " --assets", view->assets.paths[i]);
    if (view->texture_bytes)
        (void)fprintf(line, " --texture-memory %zu", view->texture_bytes);
    if (view->cache_folder)
        write_path(line, " --cache", view->cache_folder);
    if (view->no_cache)
        (void)fputs(" --no-cache", line);
}

int answer_command(request *asked) {
    char *text = NULL, picture[PATH_MAX];
    size_t size;
    FILE *line = open_memstream(&text, &size);
    if (!line)
        return out_of_memory();
    (void)fputs("ztile render", line);
    write_models(line, asked->viewer);
    const char *name;
    json_t *value;
    json_object_foreach(asked->options, name, value) {
        (void)fprintf(line, " --%s", name);
        if (json_is_string(value))
            write_word(line, json_string_value(value));
    }
    /* The model's own name with .png may well be its texture's. */
    name_after_model(asked->viewer->models.words[0], "-view.png", picture);
    zt_make_printable(picture);
    (void)fputs(" -o", line);
    write_word(line, picture);
    if (!fclose(line))
        asked->document = json_pack("{s:s, s:s}", "command", text, "picture", picture);
    free(text);
    return 0;
}
