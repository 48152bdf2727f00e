/* The tables of the look's options, their checks and their defaults. */
#include "shared/look.h"

#include "shared/messages.h"

#include <ztile/defaults.h>

#define AT(field) .offset = offsetof(look_options, field)

const option_spec lighting_options[] = {
    {"color", "COLOR", "draw the models in this colour (default: their own)", OPTION_OPAQUE_COLOR,
     AT(color)},
    {"lighting", "studio|world|none", "moving with the camera (default), fixed, or stored colours",
     OPTION_CHOICE, AT(lighting)},
    {"sky", "X,Y,Z", "the top of --lighting world (default: the model's up axis)", OPTION_DIRECTION,
     AT(sky)},
    {"sun", "X,Y,Z", "add a light with shadows, which lies in this direction", OPTION_DIRECTION,
     AT(sun)},
    {0}};

const option_spec effect_options[] = {
    {"ambient-occlusion", "on|off", "darken pockets and contacts (default: on, if it is lit)",
     OPTION_CHOICE, AT(ambient_occlusion)},
    {"edges", NULL, "draw silhouettes and creases over the picture", OPTION_FLAG, AT(edges)},
    {0}};

int check_look_options(const look_options *look) {
    if (look->sky.given && look->lighting != ZT_LIGHTING_WORLD)
        return usage_error("--sky needs --lighting world");
    if (look->sun.given && look->lighting == ZT_LIGHTING_NONE)
        return usage_error("--sun cannot go with --lighting none, which shows the stored colours");
    return 0;
}

zt_effects_desc describe_effects(const look_options *look, zt_show show) {
    const bool is_data = !(zt_show_inputs(show) & ZT_IMAGE_COLOR);
    const zt_effects_desc usual = zt_default_effects(&(zt_frame_desc){.lighting = look->lighting});
    const bool wanted = look->ambient_occlusion == SWITCH_UNSET
                            ? usual.ambient_occlusion && show == ZT_SHOW_COLOR
                            : look->ambient_occlusion == SWITCH_ON;
    return (zt_effects_desc){.ambient_occlusion = wanted && !is_data,
                             .edges = look->edges && !is_data};
}
