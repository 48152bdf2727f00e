/* The report: report.html with its {{slots}} filled. Its script draws the charts from JSON. */
#include "profile/documents.h"

#include "report_files.h"

#include <stdlib.h>
#include <string.h>

static char *summary_text(const findings *found) {
    char *text = NULL;
    size_t size;
    FILE *stream = open_memstream(&text, &size);
    if (stream) {
        print_profile(stream, found);
        (void)fclose(stream);
    }
    return text;
}

typedef struct slot {
    const char *name, *content;
    bool is_code; /* the page's own; anything else is escaped, and goes only between tags */
} slot;

static void write_slot(zt_output *output, const slot *filling) {
    for (const char *text = filling->content; *text;) {
        const size_t plain = strcspn(text, filling->is_code ? "" : "&<>");
        (void)zt_output_write(output, text, plain, NULL);
        text += plain;
        if (*text) {
            const char *entity = *text == '&' ? "&amp;" : *text == '<' ? "&lt;" : "&gt;";
            (void)zt_output_write(output, entity, strlen(entity), NULL);
            text++;
        }
    }
}

static void fill_template(zt_output *output, const char *text, const slot *slots) {
    for (const char *mark; (mark = strstr(text, "{{")); text = strstr(mark, "}}") + 2) {
        (void)zt_output_write(output, text, (size_t)(mark - text), NULL);
        for (const slot *s = slots; s->name; s++)
            if (!strncmp(mark, s->name, strlen(s->name)))
                write_slot(output, s);
    }
    (void)zt_output_write(output, text, strlen(text), NULL);
}

int write_page(zt_output *output, const profile_setup *setup, const findings *found,
               const json_t *document) {
    const summary *digest = &found->summary;
    json_t *picture = NULL;
    int status = draw_picture(setup, &picture);
    char *data = json_dumps(document, JSON_FLAGS), *text = summary_text(found);
    if (!status && !(data && text))
        status = out_of_memory();
    const slot slots[] = {{"{{title}}", digest->title, false},
                          {"{{setting}}", digest->setting, false},
                          {"{{caution}}", digest->caution, false},
                          {"{{text}}", text, false},
                          {"{{data}}", data, false},
                          {"{{version}}", ZT_VERSION, false},
                          {"{{picture}}", json_string_value(picture), true},
                          {"{{style}}", (const char *)report_css, true},
                          {"{{chart_style}}", (const char *)charts_css, true},
                          {"{{frames}}", (const char *)frames_js, true},
                          {"{{charts}}", (const char *)charts_js, true},
                          {"{{data_script}}", (const char *)data_js, true},
                          {"{{decisions}}", (const char *)decisions_js, true},
                          {"{{report}}", (const char *)report_js, true},
                          {0}};
    if (!status)
        fill_template(output, (const char *)report_html, slots);
    json_decref(picture);
    free(data);
    free(text);
    return status;
}
