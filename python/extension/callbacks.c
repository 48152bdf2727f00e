/* Python code that runs while the library works: signal handlers, and the user's shader. Each takes
 * the GIL for itself. An exception cancels the work, and is raised when that has ended. */
#include "extension.h"

#include <time.h>
#include <unistd.h>

enum { SIGNAL_INTERVAL_MS = 40 };

static double now_ms(void) {
    struct timespec now;
    (void)clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static PyGILState_STATE enter_python(void) {
    callback_depth++;
    return PyGILState_Ensure();
}

static void leave_python(callbacks *state, PyGILState_STATE gil) {
    if (PyErr_Occurred() && !state->failed) {
        PyErr_Fetch(&state->exception[0], &state->exception[1], &state->exception[2]);
        state->failed = true;
    }
    PyErr_Clear();
    PyGILState_Release(gil);
    callback_depth--;
}

/* Only the main thread handles signals, so no other needs to stop for the GIL. */
static bool should_cancel(void *context) {
    callbacks *state = context;
    if (!state->failed && PyThread_get_thread_ident() == state->caller &&
        now_ms() >= state->next_check_ms) {
        if (gettid() == getpid()) {
            const PyGILState_STATE gil = enter_python();
            (void)PyErr_CheckSignals();
            leave_python(state, gil);
        }
        state->next_check_ms = now_ms() + SIGNAL_INTERVAL_MS;
    }
    return state->failed;
}

/* The shader may keep its arrays, so it gets a copy: a row of four-byte values for each of these,
 * which _shader.py names. */
static PyObject *copy_fragments(const zt_fragments *from) {
    const void *const rows[] = {from->x,
                                from->y,
                                from->instances,
                                from->triangles,
                                from->barycentrics[0],
                                from->barycentrics[1],
                                from->barycentrics[2],
                                from->positions[0],
                                from->positions[1],
                                from->positions[2],
                                from->normals[0],
                                from->normals[1],
                                from->normals[2],
                                from->uvs[0],
                                from->uvs[1],
                                from->colors[0],
                                from->colors[1],
                                from->colors[2],
                                from->colors[3]};
    const size_t row_count = sizeof rows / sizeof *rows, row_bytes = (size_t)from->count * 4;
    PyObject *copy = PyByteArray_FromStringAndSize(NULL, (Py_ssize_t)(row_count * row_bytes));
    for (size_t i = 0; copy && i < row_count; i++)
        memcpy(PyByteArray_AsString(copy) + i * row_bytes, rows[i], row_bytes);
    return copy;
}

static void shade(void *context, const zt_fragments *fragments) {
    callbacks *state = context;
    if (state->failed || !fragments->count)
        return;
    const PyGILState_STATE gil = enter_python();
    const size_t row_bytes = (size_t)fragments->count * sizeof(float);
    PyObject *result = PyObject_CallFunction(state->shader, "N", copy_fragments(fragments));
    array colors;
    if (result && to_array(result, &colors) && is_packed(&colors, 4 * row_bytes) && colors.data)
        for (size_t i = 0; i < 4; i++)
            memcpy(fragments->colors[i], colors.data + i * row_bytes, row_bytes);
    Py_XDECREF(result);
    leave_python(state, gil);
}

zt_cancellation obey_signals(callbacks *state) {
    *state = (callbacks){.caller = PyThread_get_thread_ident(),
                         .next_check_ms = now_ms() + SIGNAL_INTERVAL_MS};
    return (zt_cancellation){should_cancel, state};
}

zt_fragment_shader use_shader(callbacks *state, PyObject *shader) {
    state->shader = shader;
    return (zt_fragment_shader){shade, state};
}

bool callbacks_succeeded(callbacks *state) {
    if (state->failed)
        PyErr_Restore(state->exception[0], state->exception[1], state->exception[2]);
    return !state->failed;
}
