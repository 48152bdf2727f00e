/* The default picture, and colours by name. */
#include "base/error.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <ztile/defaults.h>

zt_frame_desc zt_default_frame(void) {
    return (zt_frame_desc){
        .cull = ZT_CULL_MATERIAL, .samples = 4, .background = {0x2b, 0x30, 0x3a, 0xff}};
}

zt_effects_desc zt_default_effects(const zt_frame_desc *frame) {
    return (zt_effects_desc){.ambient_occlusion =
                                 frame->lighting != ZT_LIGHTING_NONE && !frame->shader.shade};
}

static bool read_hex_color(const char *digits, uint8_t color[4]) {
    const size_t length = strlen(digits);
    if (strspn(digits, "0123456789abcdefABCDEF") != length ||
        (length != 3 && length != 6 && length != 8))
        return false;
    const size_t step = length == 3 ? 1 : 2;
    for (size_t i = 0; i * step < length; i++) {
        const char pair[] = {digits[i * step], digits[i * step + step - 1], '\0'};
        color[i] = (uint8_t)strtoul(pair, NULL, 16);
    }
    return true;
}

/* Three numbers, parted by spaces or by a comma each. */
static bool read_decimal_color(const char *text, uint8_t color[4]) {
    if (text[strspn(text, "0123456789, ")])
        return false;
    for (int i = 0; i < 3; i++) {
        char *end;
        const unsigned long channel = strtoul(text, &end, 10);
        if (end == text || channel > 255)
            return false;
        color[i] = (uint8_t)channel;
        text = end + strspn(end, " ");
        text += *text == ',' && i < 2;
    }
    return !*text;
}

zt_status zt_parse_color(const char *text, uint8_t color[4], zt_error *error) {
    static const char *const names[][2] = {
        {"transparent", "00000000"}, {"black", "000"}, {"white", "fff"},    {"gray", "808080"},
        {"grey", "808080"},          {"red", "f00"},   {"green", "008000"}, {"blue", "00f"},
        {"yellow", "ff0"},           {"cyan", "0ff"},  {"magenta", "f0f"}};
    if (!text || !color)
        return zt_fail(error, ZT_ERROR_ARGUMENT, "the text or the colour is NULL");
    const char *digits = text + (text[0] == '#');
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        if (!strcasecmp(text, names[i][0]))
            digits = names[i][1];
    color[3] = 255;
    if (read_hex_color(digits, color) || read_decimal_color(text, color))
        return ZT_OK;
    return zt_fail(error, ZT_ERROR_ARGUMENT,
                   "a colour is transparent, a name such as white, #RRGGBB, #RRGGBBAA, or R,G,B "
                   "from 0 to 255, not '%s'",
                   text);
}
