/* The findings as one JSON document, whose keys docs/profiling.md lists. Each function gives NULL
 * if memory runs out. */
#include "page/measures.h"
#include "profile/documents.h"

static json_t *count_of(uint64_t count) { return json_integer((json_int_t)count); }
static json_t *real_if(bool known, double value) { return known ? json_real(value) : json_null(); }
static json_t *text_if_any(const char *text) { return *text ? json_string(text) : json_null(); }

/* ---- Views, advice, limits and the other build ---- */

static json_t *describe_views(const camera_path *path, const survey *times) {
    json_t *views = json_array();
    for (size_t i = 0; i < times->count; i++) {
        char name[1024];
        (void)snprintf(name, sizeof name, "%s",
                       path->file ? zt_cameras_view(path->file, i)->name : "");
        zt_make_printable(name);
        const view_time *view = &times->views[i];
        views = appended(
            views, json_pack("{s:o, s:o, s:i, s:i, s:f, s:o, s:o}", "view", count_of(i), "name",
                             text_if_any(name), "width", path->cameras[i].width, "height",
                             path->cameras[i].height, "frame_ms", view->frame_ms, "stage_ms",
                             by_stage(view->stage_ms), "passes", count_of(view->passes)));
    }
    return views;
}

static json_t *describe_alternative(const alternative *other) {
    static const char *const families[] = {"front_end",  "samples",   "culling", "threads",
                                           "bin_budget", "tile_size", "cache",   "combination"};
    _Static_assert(sizeof families / sizeof *families == FAMILY_COMBINATION + 1, "a name for each");
    json_t *entry =
        json_pack("{s:s, s:s, s:b, s:b, s:o}", "option", other->option, "kind",
                  families[other->family], "tried", other->tried, "wins",
                  other->frame_wins || other->run_wins, "note", text_if_any(other->note));
    if (!other->tried)
        return entry;
    entry = with_member(entry, "factor", json_real(leading_factor(other)));
    entry = with_member(entry, "factor_of", json_string(leading_measure(other)));
    entry = with_member(entry, "frame_ms", json_real(other->frame_ms));
    entry = with_member(entry, "frame_factor", json_real(other->frame_factor));
    entry = with_member(entry, "run_factor", real_if(other->run_factor > 0, other->run_factor));
    entry = with_member(entry, "changes_image", json_boolean(other->changed_pixels));
    return with_member(entry, "changed_pixels", count_of(other->changed_pixels));
}

static json_t *describe_alternatives(const alternative *list, int count) {
    json_t *entries = json_array();
    for (int i = 0; i < count; i++)
        entries = appended(entries, describe_alternative(&list[i]));
    return entries;
}

static json_t *describe_cost(zt_stage stage, const zt_stage_cost *cost, double stage_ms) {
    const bool bound = cost->ceiling != ZT_CEILING_NONE;
    return json_pack(
        "{s:s, s:f, s:s, s:o, s:f, s:f, s:f, s:f, s:s?, s:o, s:o}", "stage", zt_stage_name(stage),
        "ms", stage_ms, "unit", cost->unit, "units", count_of(cost->units), "ns_per_unit",
        cost->unit_ns, "read_bytes", cost->read_bytes, "written_bytes", cost->written_bytes,
        "lane_operations", cost->lane_operations, "ceiling",
        bound ? zt_ceiling_name(cost->ceiling) : NULL, "least_ms", real_if(bound, cost->least_ms),
        "distance", real_if(bound, ratio(stage_ms, cost->least_ms)));
}

static json_t *describe_cpu_counters(const ceilings *measured) {
    if (measured->refusal.status)
        return json_pack("{s:b, s:s}", "granted", false, "reason", measured->refusal.message);
    json_t *stages = json_object();
    for (zt_stage stage = 0; stage < ZT_STAGE_COUNT; stage++) {
        json_t *counts = json_object();
        for (zt_cpu_counter counter = 0; counter < ZT_CPU_COUNTER_COUNT; counter++)
            counts = with_member(counts, zt_cpu_counter_name(counter),
                                 count_of(measured->cpu_counters[stage][counter]));
        stages = with_member(stages, zt_stage_name(stage), counts);
    }
    return json_pack("{s:b, s:o}", "granted", true, "stages", stages);
}

static json_t *describe_limits(const ceilings *measured, const zt_profile *profile) {
    const zt_limits *limits = &measured->limits;
    json_t *stages = json_array();
    for (zt_stage stage = 0; stage < ZT_STAGE_COUNT; stage++)
        if (measured->costs[stage].units)
            stages = appended(
                stages, describe_cost(stage, &measured->costs[stage], profile->stage_ms[stage]));
    return json_pack("{s:f, s:f, s:f, s:i, s:o, s:o, s:o}", "read_bytes_per_second",
                     limits->read_bytes_per_second, "write_bytes_per_second",
                     limits->write_bytes_per_second, "vector_operations_per_second",
                     limits->vector_operations_per_second, "lanes", limits->lanes, "probe_bytes",
                     count_of(limits->probe_bytes), "stages", stages, "cpu_counters",
                     describe_cpu_counters(measured));
}

static json_t *describe_times(const compared_time *times) {
    return json_pack("{s:f, s:f, s:f, s:f, s:f}", "this_ms", times->median_ms[THIS_BUILD],
                     "other_ms", times->median_ms[OTHER_BUILD], "ratio", times->ratio.median, "low",
                     times->ratio.low, "high", times->ratio.high);
}

static json_t *describe_comparison(const comparison *against) {
    if (!against->pairs)
        return json_null();
    return json_pack(
        "{s:s, s:i, s:f, s:o, s:o, s:s, s:s, s:b, s:o, s:b}", "program", against->program, "runs",
        against->pairs, "confidence", CONFIDENCE, "run", describe_times(&against->run), "frames",
        describe_times(&against->frames), "this_path", against->paths[THIS_BUILD], "other_path",
        against->paths[OTHER_BUILD], "images_equal", against->images_equal, "fail_over",
        real_if(against->fail_percent >= 0, against->fail_percent), "fails", against->fails);
}

/* ---- The examined frame ---- */

static json_t *describe_isas(const study *results) {
    json_t *isas = json_array();
    for (const trial *t = results->isas; t < results->isas + results->isa_count; t++)
        isas = appended(isas, json_pack("{s:s, s:f, s:o}", "name", zt_isa_name(t->renderer.isa),
                                        "frame_ms", t->best_ms[ZT_MEASURE_NOTHING], "stage_ms",
                                        by_stage(t->profile.stage_ms)));
    return isas;
}

static json_t *describe_scaling(const study *results) {
    json_t *points = json_array();
    for (int i = 0; i <= results->fewer_count; i++) {
        const trial *t =
            i < results->fewer_count ? &results->fewer_threads[i] : chosen_trial(results);
        points = appended(points, json_pack("{s:i, s:f}", "threads", t->renderer.threads,
                                            "frame_ms", t->best_ms[ZT_MEASURE_NOTHING]));
    }
    return points;
}

static json_t *describe_timeline(const zt_profile *profile) {
    json_t *stages = json_array(), *events = json_array();
    for (zt_stage stage = 0; stage < ZT_STAGE_COUNT; stage++)
        stages = appended(stages, json_string(zt_stage_name(stage)));
    for (size_t i = 0; i < profile->event_count; i++) {
        const zt_event *e = &profile->events[i];
        events = appended(events, json_pack("[i, i, f, f, i, i, i]", (int)e->stage, e->thread,
                                            e->begin_ms, e->end_ms, e->x, e->y, e->width));
    }
    return json_pack("{s:f, s:o, s:o}", "frame_ms", profile->frame_ms, "stages", stages, "events",
                     events);
}

static json_t *describe_tiles(const trial *chosen) {
    json_t *tiles = json_array();
    for (const tile_cost *t = chosen->tiles; t < chosen->tiles + chosen->tile_count; t++)
        tiles = appended(tiles, json_pack("[i, i, i, i, f, I]", t->x, t->y, t->width, t->height,
                                          t->ms, (json_int_t)t->triangles));
    return tiles;
}

static json_t *describe_sizes(const zt_scene *scene, const zt_camera *camera) {
    zt_triangle_sizes sizes;
    if (zt_measure_triangle_sizes(scene, camera, &sizes, NULL))
        return NULL;
    json_t *counts = json_array();
    for (int bin = 0; bin < ZT_SIZE_BINS; bin++)
        counts = appended(counts, json_integer((json_int_t)sizes.counts[bin]));
    return json_pack("{s:i, s:I, s:o}", "least_power", ZT_LEAST_SIZE_POWER, "step",
                     (json_int_t)sizes.step, "counts", counts);
}

static json_t *describe_facts(const summary *digest) {
    json_t *facts = json_array();
    for (const fact *f = digest->facts; f < digest->facts + digest->fact_count; f++)
        facts = appended(facts, json_pack("{s:s, s:f, s:s, s:s}", "label", f->label, "value",
                                          f->value, "figure", f->figure, "detail", f->detail));
    return facts;
}

static json_t *describe_counters(const zt_profile *profile) {
    json_t *counters = json_object();
    for (zt_counter counter = 0; counter < ZT_COUNTER_COUNT; counter++)
        counters =
            with_member(counters, zt_counter_name(counter), count_of(profile->counters[counter]));
    return counters;
}

static json_t *describe_setup(const profile_setup *setup, const trial *chosen,
                              const summary *digest) {
    const loaded_scene *loaded = &setup->loaded;
    return json_pack("{s:s, s:s, s:o, s:i, s:i, s:s, s:i, s:s, s:s, s:s, s:i, s:i, s:o, s:f, s:f}",
                     "version", ZT_VERSION, "model", digest->title, "triangles",
                     count_of(zt_scene_triangle_count(loaded->scene)), "width",
                     setup->frame.camera.width, "height", setup->frame.camera.height, "images",
                     setup->images == IMAGES_COLOR ? "color" : "depth", "samples",
                     samples_per_pixel(setup), "method", zt_method_name(setup->method), "path",
                     !walks(setup)          ? "stream"
                     : loaded->cached_count ? "cached"
                                            : "prepared",
                     "isa", zt_isa_name(chosen->renderer.isa), "threads", chosen->renderer.threads,
                     "tile_size", chosen->profile.tile_size, "bin_budget_bytes",
                     count_of(chosen->renderer.bin_bytes), "load_ms", loaded->load_ms, "prepare_ms",
                     loaded->prepare_ms);
}

int describe_findings(const profile_setup *setup, const findings *found, json_t **document) {
    json_t *overdraw = NULL;
    const int status = measure_overdraw(setup, &overdraw);
    if (status)
        return status;
    const trial *chosen = chosen_trial(&found->study);
    const survey *views = &found->survey;
    const summary *digest = &found->summary;
    const struct {
        const char *key;
        json_t *value;
    } members[] = {
        {"frame_ms", json_real(chosen->best_ms[ZT_MEASURE_NOTHING])},
        {"frames", json_integer(chosen->frames)},
        {"passes", count_of(chosen->profile.counters[ZT_COUNT_PASSES])},
        {"caution", text_if_any(digest->caution)},
        {"advice", describe_alternatives(found->advice.list, found->advice.winner_count)},
        {"alternatives", describe_alternatives(found->advice.list, found->advice.count)},
        {"median_ms", json_real(views->median_ms)},
        {"worst_ms", json_real(views->views[views->worst].frame_ms)},
        {"worst_view", count_of(views->worst)},
        {"views", describe_views(&setup->views, views)},
        {"limits", describe_limits(&found->ceilings, &chosen->profile)},
        {"against", describe_comparison(&found->against)},
        {"funnel", describe_funnel(&digest->funnel, digest->funnel_rows)},
        {"facts", describe_facts(digest)},
        {"counters", describe_counters(&chosen->profile)},
        {"isas", describe_isas(&found->study)},
        {"scaling", describe_scaling(&found->study)},
        {"sizes", describe_sizes(setup->loaded.scene, &setup->frame.camera)},
        {"timeline", describe_timeline(&chosen->profile)},
        {"tiles", describe_tiles(chosen)},
        {"overdraw", overdraw}};
    *document = describe_setup(setup, chosen, digest);
    for (size_t i = 0; i < sizeof members / sizeof *members; i++)
        *document = with_member(*document, members[i].key, members[i].value);
    return *document ? 0 : out_of_memory();
}
