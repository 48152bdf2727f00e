/* Finds where fragments lie in sun space, and takes them to the shadow maps or to their survey. */
#include "simd/kernels/shading/sunlight.h"

#include "simd/kernels/shading/shadows.h"

LANE_INLINE void find_receiver(const zt_sun *sun, const lane_records *records, ray r,
                               receiver *found) {
    const hit h = intersect(records, r);
    const row first = row_of(records, SUN_POSITION_BULGE);
    const row step_1 = row_of(records, SUN_STEP_1_BULGE),
              step_2 = row_of(records, SUN_STEP_2_BULGE);
    const vfloat *weights = h.weights;
    found->position =
        add(first.first, add(scale(step_1.first, weights[1]), scale(step_2.first, weights[2])));
    found->bulge = flip_by(weights[1] * weights[2] * first.last +
                               weights[0] * (weights[2] * step_1.last + weights[1] * step_2.last),
                           -h.total);
    surface_point p;
    interpolate_normal(records, &h, &p);
    const float(*rows)[3] = sun->normal_rows;
    found->normal = normalize(map_by_rows(rows[0], rows[1], rows[2], p.normal));
}

/* Goes through the chunk's records from `next_run`, and returns where the next chunk's begin. The
 * survey and the picture both find their points here, so they find the very same. */
static const uint32_t *find_receivers(const workspace *w, const chunk *c, const uint32_t *next_run,
                                      receiver *receivers) {
    const zt_sun *sun = w->frame->sun;
    for (int i = 0; i < c->vectors; i++) {
        const unsigned starts = w->run_starts[c->first / LANES + i];
        if (has_one_record(starts)) {
            const lane_records records = next_records(w, starts, &next_run, true);
            find_receiver(sun, &records, c->points[i].ray, &receivers[i]);
        } else {
            const lane_records records = next_records(w, starts, &next_run, false);
            find_receiver(sun, &records, c->points[i].ray, &receivers[i]);
        }
    }
    if (sun->surveys)
        PER_ISA(survey_receivers)(sun, receivers, c->vectors, &sun->surveys[w->thread]);
    return next_run;
}

void PER_ISA(survey_fragments)(workspace *w, int count) {
    chunk c;
    receiver receivers[CHUNK_VECTORS];
    for (begin_chunks(w, count, &c); next_chunk(w, count, PIXEL_CENTRE, PIXEL_CENTRE, &c);)
        c.next_run = find_receivers(w, &c, c.next_run, receivers);
}

/* A survey shades in full only to learn how far it can see through blended layers. It leaves all in
 * shadow, where glass hides least. */
void PER_ISA(find_sunlight)(const workspace *w, const chunk *c, const uint32_t *first_run,
                            vfloat *sunlight) {
    const zt_sun *sun = w->frame->sun;
    receiver receivers[CHUNK_VECTORS];
    if (sun)
        (void)find_receivers(w, c, first_run, receivers);
    if (sun && !sun->surveys)
        PER_ISA(light_receivers)(sun, receivers, c->vectors, sunlight);
    else
        memset(sunlight, 0, (size_t)c->vectors * sizeof *sunlight);
}
