/* Turns the counters into one running count of triangles. */
#include "render/funnel.h"

uint64_t zt_tested_triangles(const zt_profile *profile) {
    const uint64_t *count = profile->counters;
    return count[ZT_COUNT_PAIRS] - count[ZT_COUNT_PAIRS_BOX_OUTSIDE] -
           count[ZT_COUNT_PAIRS_BOX_NO_SAMPLE] - count[ZT_COUNT_PAIRS_BOX_HIDDEN];
}

/* Between binning and testing, two things happen at once: a hierarchy's boxes are skipped with all
 * their triangles, and a triangle on a tile's edge is met again in the next tile. A box is skipped
 * by each of many tiles, so the counters cannot tell the two apart, and one row gives the balance.
 */
static zt_funnel_row balance(uint64_t kept, uint64_t tested) {
    return tested < kept
               ? (zt_funnel_row){"skipped by the boxful", ZT_FUNNEL_LOSS, kept - tested}
               : (zt_funnel_row){"met again in another tile", ZT_FUNNEL_GAIN, tested - kept};
}

zt_funnel zt_make_funnel(const zt_profile *profile) {
    const uint64_t *count = profile->counters;
    const uint64_t kept = count[ZT_COUNT_TRIANGLES_BINNED], tested = zt_tested_triangles(profile);
    const uint64_t drawn =
        count[ZT_COUNT_PAIRS_SMALL] + count[ZT_COUNT_PAIRS_MEDIUM] + count[ZT_COUNT_PAIRS_LARGE];
    return (zt_funnel){{
        {"triangles submitted", ZT_FUNNEL_TOTAL, count[ZT_COUNT_TRIANGLES]},
        {"not finite", ZT_FUNNEL_LOSS, count[ZT_COUNT_TRIANGLES_INVALID]},
        {"outside the view", ZT_FUNNEL_LOSS, count[ZT_COUNT_TRIANGLES_OUTSIDE]},
        {"between samples", ZT_FUNNEL_LOSS, count[ZT_COUNT_TRIANGLES_NO_SAMPLE]},
        {"no area", ZT_FUNNEL_LOSS, count[ZT_COUNT_TRIANGLES_NO_AREA]},
        {"facing away", ZT_FUNNEL_LOSS, count[ZT_COUNT_TRIANGLES_FACING]},
        {"handed to the tiles", ZT_FUNNEL_TOTAL, kept},
        balance(kept, tested),
        {"tested in a tile", ZT_FUNNEL_TOTAL, tested},
        {"no sample in the tile", ZT_FUNNEL_LOSS, count[ZT_COUNT_PAIRS_NO_SAMPLE]},
        {"no area in the tile", ZT_FUNNEL_LOSS, count[ZT_COUNT_PAIRS_NO_AREA]},
        {"facing away in the tile", ZT_FUNNEL_LOSS, count[ZT_COUNT_PAIRS_FACING]},
        {"hidden", ZT_FUNNEL_LOSS, count[ZT_COUNT_PAIRS_HIDDEN]},
        {"drawn", ZT_FUNNEL_TOTAL, drawn},
        {"overdrawn or missed", ZT_FUNNEL_LOSS, drawn - count[ZT_COUNT_PAIRS_VISIBLE]},
        {"visible", ZT_FUNNEL_TOTAL, count[ZT_COUNT_PAIRS_VISIBLE]},
    }};
}
