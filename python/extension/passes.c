/* Passes over one view's finished images. */
#include "extension.h"

#include <ztile/defaults.h>

/* What every pass is given. */
typedef struct pass {
    zt_renderer *renderer;
    scene_object *scene;
    zt_frame_desc frame;
    zt_images images;
    callbacks callbacks;
    PyThreadState *thread;
    zt_error error;
} pass;

static bool read_view_images(PyObject *tuple, const zt_frame_desc *frame, zt_images *images) {
    image_stack stacks[IMAGE_KINDS];
    if (!read_image_stacks(tuple, 0, frame, stacks))
        return false;
    *images = images_of_view(stacks, 0);
    return true;
}

/* Converts the tuple that Images._start_pass makes. */
static int to_pass(PyObject *object, void *result) {
    pass *work = result;
    PyObject *images;
    return PyArg_ParseTuple(object, "O&O!O&O&O!", to_renderer, &work->renderer, scene_type,
                            &work->scene, to_frame, &work->frame, to_camera, &work->frame.camera,
                            &PyTuple_Type, &images) &&
           read_view_images(images, &work->frame, &work->images);
}

/* Releases the GIL until end_pass. The claim also keeps a shader from using a renderer that is in
 * the middle of a frame. */
static bool begin_pass(pass *work) {
    if (!claim_scene(CLAIM_TO_READ, work->scene))
        return false;
    work->frame.cancellation = obey_signals(&work->callbacks);
    work->thread = PyEval_SaveThread();
    return true;
}

static PyObject *end_pass(pass *work, zt_status status) {
    PyEval_RestoreThread(work->thread);
    release_claim();
    return callbacks_succeeded(&work->callbacks) ? none_if_succeeded(status, &work->error) : NULL;
}

/* ---- Those that change the colour image ---- */

static PyObject *show_inputs(PyObject *module, PyObject *arguments) {
    (void)module;
    zt_show show;
    return PyArg_ParseTuple(arguments, "i", &show) ? PyLong_FromLong(zt_show_inputs(show)) : NULL;
}

static PyObject *paint(PyObject *module, PyObject *arguments) {
    (void)module;
    pass work;
    zt_show show;
    if (!PyArg_ParseTuple(arguments, "O&i", to_pass, &work, &show) || !begin_pass(&work))
        return NULL;
    return end_pass(&work, zt_show_paint(show, &work.frame, &work.images, &work.error));
}

static PyObject *occludes_by_default(PyObject *module, PyObject *tuple) {
    (void)module;
    zt_frame_desc frame;
    return to_frame(tuple, &frame) ? PyBool_FromLong(zt_default_effects(&frame).ambient_occlusion)
                                   : NULL;
}

static PyObject *effects_inputs(PyObject *module, PyObject *arguments) {
    (void)module;
    zt_frame_desc frame;
    int ambient_occlusion, edges;
    if (!PyArg_ParseTuple(arguments, "O&pp", to_frame, &frame, &ambient_occlusion, &edges))
        return NULL;
    const zt_effects_desc effects = {.ambient_occlusion = ambient_occlusion, .edges = edges};
    return PyLong_FromLong(zt_effects_inputs(&frame, &effects));
}

static PyObject *apply_effects(PyObject *module, PyObject *arguments) {
    (void)module;
    pass work;
    int ambient_occlusion, edges;
    if (!PyArg_ParseTuple(arguments, "O&pp", to_pass, &work, &ambient_occlusion, &edges) ||
        !begin_pass(&work))
        return NULL;
    const zt_effects_desc effects = {
        .ambient_occlusion = ambient_occlusion, .edges = edges, .scene = work.scene->scene};
    return end_pass(
        &work, zt_apply_effects(work.renderer, &work.frame, &effects, &work.images, &work.error));
}

static PyObject *resolve_samples(PyObject *module, PyObject *tuple) {
    (void)module;
    pass work;
    if (!to_pass(tuple, &work) || !begin_pass(&work))
        return NULL;
    return end_pass(&work, zt_resolve_samples(work.renderer, &work.frame, work.images.sample_colors,
                                              work.images.color, &work.error));
}

static PyObject *tint_clusters(PyObject *module, PyObject *tuple) {
    (void)module;
    pass work;
    if (!to_pass(tuple, &work) || !begin_pass(&work))
        return NULL;
    return end_pass(&work, zt_tint_clusters(work.renderer, work.scene->scene, &work.frame,
                                            &work.images, &work.error));
}

/* ---- Those that answer a question ---- */

static PyObject *compare_images(PyObject *module, PyObject *arguments) {
    (void)module;
    pass work;
    PyObject *tuple;
    zt_images others;
    array mask;
    size_t count;
    if (!PyArg_ParseTuple(arguments, "O&O!O&", to_pass, &work, &PyTuple_Type, &tuple,
                          to_writable_array, &mask) ||
        !read_view_images(tuple, &work.frame, &others) ||
        !is_packed(&mask, (size_t)work.frame.camera.width * (size_t)work.frame.camera.height) ||
        !begin_pass(&work))
        return NULL;
    return end_pass(&work, zt_images_compare(work.scene->scene, &work.frame.camera, &work.images,
                                             &others, (uint8_t *)mask.data, &count, &work.error));
}

static PyObject *images_are_empty(PyObject *module, PyObject *tuple) {
    (void)module;
    pass work;
    return to_pass(tuple, &work) ? PyBool_FromLong(zt_images_are_empty(&work.frame, &work.images))
                                 : NULL;
}

static PyObject *explain_empty_view(PyObject *module, PyObject *tuple) {
    (void)module;
    pass work;
    zt_empty_cause cause;
    if (!to_pass(tuple, &work) || !begin_pass(&work))
        return NULL;
    PyObject *none =
        end_pass(&work, zt_explain_empty_view(work.scene->scene, &work.frame, &cause, &work.error));
    if (!none)
        return NULL;
    Py_DECREF(none);
    return PyUnicode_FromString(zt_empty_cause_text(cause));
}

PyMethodDef pass_functions[] = {{"show_inputs", show_inputs, METH_VARARGS, NULL},
                                {"paint", paint, METH_VARARGS, NULL},
                                {"occludes_by_default", occludes_by_default, METH_O, NULL},
                                {"effects_inputs", effects_inputs, METH_VARARGS, NULL},
                                {"apply_effects", apply_effects, METH_VARARGS, NULL},
                                {"resolve_samples", resolve_samples, METH_O, NULL},
                                {"tint_clusters", tint_clusters, METH_O, NULL},
                                {"compare_images", compare_images, METH_VARARGS, NULL},
                                {"images_are_empty", images_are_empty, METH_O, NULL},
                                {"explain_empty_view", explain_empty_view, METH_O, NULL},
                                {0}};
