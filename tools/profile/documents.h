/* All that `ztile profile` found, and the forms in which it says so. A failed write shows when the
 * output is committed. */
#ifndef TOOLS_PROFILE_DOCUMENTS_H
#define TOOLS_PROFILE_DOCUMENTS_H

#include "profile/advice.h"
#include "profile/against.h"
#include "profile/summary.h"
#include "shared/json.h"

typedef struct findings {
    survey survey;
    study study; /* of the slowest view, as are the next three */
    summary summary;
    ceilings ceilings;
    advice advice;
    comparison against;
} findings;

/* terminal.c */
void print_profile(FILE *stream, const findings *found);

/* description.c: the JSON of --json, from which the page's script also draws. */
int describe_findings(const profile_setup *setup, const findings *found, json_t **document);

/* page.c */
int write_page(zt_output *output, const profile_setup *setup, const findings *found,
               const json_t *document);

/* pictures.c draws these as JSON. The picture is a PNG in base 64, and overdraw is null for ray
 * casting. */
int draw_picture(const profile_setup *setup, json_t **picture);
int measure_overdraw(const profile_setup *setup, json_t **overdraw);

/* trace.c */
int write_trace(zt_output *output, const trial *traced, const summary *digest);

enum { JSON_FLAGS = JSON_COMPACT | JSON_REAL_PRECISION(12) };

#endif
