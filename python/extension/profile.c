/* A frame's counters and times, as lists of names and values. */
#include "extension.h"

#include <ztile/profile.h>

PyObject *describe_profile(const zt_profile *profile) {
    PyObject *counters = PyList_New(0);
    for (int i = 0; counters && i < ZT_COUNTER_COUNT; i++)
        append_or_clear(&counters, Py_BuildValue("sK", zt_counter_name((zt_counter)i),
                                                 (unsigned long long)profile->counters[i]));
    PyObject *stages = counters ? PyList_New(0) : NULL;
    for (int i = 0; stages && i < ZT_STAGE_COUNT; i++)
        append_or_clear(&stages,
                        Py_BuildValue("sd", zt_stage_name((zt_stage)i), profile->stage_ms[i]));
    const zt_funnel funnel = zt_make_funnel(profile);
    PyObject *rows = stages ? PyList_New(0) : NULL;
    for (int i = 0; rows && i < ZT_FUNNEL_ROWS; i++)
        append_or_clear(&rows, Py_BuildValue("sK", funnel.rows[i].label,
                                             (unsigned long long)funnel.rows[i].triangles));
    return Py_BuildValue("NNNdni", counters, stages, rows, profile->frame_ms,
                         (Py_ssize_t)profile->memory_bytes, profile->tile_size);
}
