/* The options that set a picture's look: the models' colour, the lights and the effects. */
#ifndef TOOLS_SHARED_LOOK_H
#define TOOLS_SHARED_LOOK_H

#include "shared/options.h"

#include <ztile/effects.h>

typedef enum switch_choice { SWITCH_UNSET = -1, SWITCH_ON, SWITCH_OFF } switch_choice;

typedef struct look_options {
    uint8_t color[4]; /* its alpha is 0 if the models keep their own colours */
    zt_lighting lighting;
    number_list sky, sun;
    switch_choice ambient_occlusion;
    bool edges;
} look_options;

extern const option_spec lighting_options[]; /* --color to --sun */
extern const option_spec effect_options[];   /* --ambient-occlusion, --edges */

int check_look_options(const look_options *look);

/* The effects for a picture that shows this. */
zt_effects_desc describe_effects(const look_options *look, zt_show show);

#endif
