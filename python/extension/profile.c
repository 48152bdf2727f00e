/* Measurements of frames, scenes and the machine, as lists of names and values. */
#include "extension.h"

/* ---- Frames ---- */

/* The renderer reuses its events for its next frame, which in a batch comes soon. */
bool keep_profile(const zt_profile *profile, view_profile *kept) {
    kept->profile = *profile;
    kept->profile.events = kept->events = calloc(profile->event_count + 1, sizeof(zt_event));
    if (kept->events && profile->event_count)
        memcpy(kept->events, profile->events, profile->event_count * sizeof(zt_event));
    return kept->events != NULL;
}

static PyObject *list_counters(const zt_profile *profile) {
    PyObject *list = PyList_New(0);
    for (int i = 0; list && i < ZT_COUNTER_COUNT; i++)
        append_or_clear(&list, Py_BuildValue("sK", zt_counter_name((zt_counter)i),
                                             (unsigned long long)profile->counters[i]));
    return list;
}

static PyObject *list_funnel(const zt_profile *profile) {
    const zt_funnel funnel = zt_make_funnel(profile);
    PyObject *list = PyList_New(0);
    for (int i = 0; list && i < ZT_FUNNEL_ROWS; i++)
        append_or_clear(&list, Py_BuildValue("sK", funnel.rows[i].label,
                                             (unsigned long long)funnel.rows[i].triangles));
    return list;
}

static PyObject *list_events(const zt_profile *profile) {
    PyObject *list = PyList_New(0);
    for (size_t i = 0; list && i < profile->event_count; i++) {
        const zt_event *one = &profile->events[i];
        append_or_clear(&list, Py_BuildValue("sidd(iiii)KK", zt_stage_name(one->stage), one->thread,
                                             one->begin_ms, one->end_ms, one->x, one->y, one->width,
                                             one->height, (unsigned long long)one->triangles,
                                             (unsigned long long)one->fragments));
    }
    return list;
}

static PyObject *list_cpu_counters(const zt_profile *profile, zt_stage stage) {
    PyObject *list = PyList_New(0);
    for (int i = 0; list && profile->has_cpu_counters && i < ZT_CPU_COUNTER_COUNT; i++)
        append_or_clear(&list, Py_BuildValue("sK", zt_cpu_counter_name((zt_cpu_counter)i),
                                             (unsigned long long)profile->cpu_counters[stage][i]));
    return list;
}

static PyObject *describe_cost(const zt_stage_cost *cost) {
    if (!cost->unit)
        return Py_NewRef(Py_None);
    return Py_BuildValue("sKddddzd", cost->unit, (unsigned long long)cost->units, cost->unit_ns,
                         cost->read_bytes, cost->written_bytes, cost->lane_operations,
                         cost->ceiling ? zt_ceiling_name(cost->ceiling) : NULL, cost->least_ms);
}

/* Each stage's name, time, CPU counters and cost. */
static PyObject *list_stages(const view_profile *kept) {
    PyObject *list = PyList_New(0);
    for (zt_stage stage = 0; list && stage < ZT_STAGE_COUNT; stage++)
        append_or_clear(&list,
                        Py_BuildValue("sdNN", zt_stage_name(stage), kept->profile.stage_ms[stage],
                                      list_cpu_counters(&kept->profile, stage),
                                      describe_cost(&kept->costs[stage])));
    return list;
}

PyObject *describe_profile(const view_profile *kept) {
    const zt_profile *profile = &kept->profile;
    return Py_BuildValue("NNNNdnnisi", list_counters(profile), list_stages(kept),
                         list_funnel(profile), list_events(profile), profile->frame_ms,
                         (Py_ssize_t)profile->memory_bytes, (Py_ssize_t)profile->method_bytes,
                         profile->tile_size, zt_isa_name(kept->renderer.isa),
                         kept->renderer.threads);
}

/* ---- The machine ---- */

static PyObject *measure_limits(PyObject *module, PyObject *arguments) {
    (void)module;
    zt_limits_desc desc = {0};
    if (!PyArg_ParseTuple(arguments, "iii", &desc.isa, &desc.threads, &desc.rounds))
        return NULL;
    zt_limits limits;
    zt_error error;
    PyThreadState *thread = PyEval_SaveThread();
    const zt_status status = zt_measure_limits(&desc, &limits, &error);
    PyEval_RestoreThread(thread);
    if (!succeeded(status, &error))
        return NULL;
    return Py_BuildValue("siidddnK", zt_isa_name(limits.isa), limits.threads, limits.lanes,
                         limits.read_bytes_per_second, limits.write_bytes_per_second,
                         limits.vector_operations_per_second, (Py_ssize_t)limits.probe_bytes,
                         (unsigned long long)limits.memory_bytes);
}

int to_limits(PyObject *object, void *result) {
    zt_limits *limits = result;
    Py_ssize_t probe_bytes;
    unsigned long long memory_bytes;
    if (!PyArg_ParseTuple(object, "iiidddnK", &limits->isa, &limits->threads, &limits->lanes,
                          &limits->read_bytes_per_second, &limits->write_bytes_per_second,
                          &limits->vector_operations_per_second, &probe_bytes, &memory_bytes))
        return false;
    limits->probe_bytes = (size_t)probe_bytes;
    limits->memory_bytes = memory_bytes;
    return true;
}

/* ---- Scenes ---- */

/* Returns the counts' bytes, the power of two at which the first bin starts, and the step. */
static PyObject *measure_triangle_sizes(PyObject *module, PyObject *arguments) {
    (void)module;
    scene_object *scene;
    zt_camera camera;
    if (!PyArg_ParseTuple(arguments, "O!O&", scene_type, &scene, to_camera, &camera) ||
        !claim_scene(CLAIM_TO_READ, scene))
        return NULL;
    zt_triangle_sizes sizes;
    zt_error error;
    PyThreadState *thread = PyEval_SaveThread();
    const zt_status status = zt_measure_triangle_sizes(scene->scene, &camera, &sizes, &error);
    PyEval_RestoreThread(thread);
    release_claim();
    if (!succeeded(status, &error))
        return NULL;
    return Py_BuildValue("y#iK", sizes.counts, (Py_ssize_t)sizeof sizes.counts, ZT_LEAST_SIZE_POWER,
                         (unsigned long long)sizes.step);
}

PyMethodDef profile_functions[] = {
    {"measure_limits", measure_limits, METH_VARARGS, NULL},
    {"measure_triangle_sizes", measure_triangle_sizes, METH_VARARGS, NULL},
    {0}};
