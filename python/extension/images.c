/* What is done with finished images: interpolating, painting, explaining and writing. */
#include "extension.h"

#include <ztile/interpolate.h>
#include <ztile/io.h>

/* `meshes` has a Mesh or None for each source, and `attributes` what read_attribute takes. */
static bool read_sources(PyObject *meshes, PyObject *attributes, size_t value_bytes,
                         zt_interpolation_source *sources) {
    for (Py_ssize_t i = 0; i < PyList_Size(meshes); i++) {
        PyObject *item = PyList_GetItem(meshes, i), *attribute = PyTuple_GetItem(attributes, i);
        mesh_object *mesh;
        if (item == Py_None)
            continue;
        if (!attribute || !to_mesh(item, &mesh) ||
            !read_attribute(attribute, value_bytes, zt_mesh_describe(mesh->mesh),
                            &sources[i].attribute))
            return false;
        sources[i].mesh = mesh->mesh;
    }
    return true;
}

enum { IDS, BARYCENTRICS, INSTANCES, RESULT, STACK_COUNT };

/* Signals get their turn between views. */
static bool interpolate_views(zt_renderer *renderer, zt_interpolation_desc desc,
                              const image_stack stacks[STACK_COUNT], size_t count) {
    for (size_t view = 0; view < count; view++) {
        desc.ids = image_of_view(&stacks[IDS], view);
        desc.barycentrics = image_of_view(&stacks[BARYCENTRICS], view);
        desc.instances = image_of_view(&stacks[INSTANCES], view);
        zt_error error;
        PyThreadState *thread = PyEval_SaveThread();
        const zt_status status =
            zt_interpolate(renderer, &desc, image_of_view(&stacks[RESULT], view), &error);
        PyEval_RestoreThread(thread);
        if (!succeeded(status, &error) || PyErr_CheckSignals())
            return false;
    }
    return true;
}

static PyObject *interpolate(PyObject *module, PyObject *arguments) {
    (void)module;
    zt_renderer *renderer;
    zt_interpolation_desc desc = {0};
    Py_ssize_t views;
    array arrays[STACK_COUNT];
    PyObject *meshes, *attributes;
    if (!PyArg_ParseTuple(arguments, "O&n(ii)(O&O&O&O&)O!O!if", to_renderer, &renderer, &views,
                          &desc.width, &desc.height, to_array, &arrays[IDS], to_array,
                          &arrays[BARYCENTRICS], to_array, &arrays[INSTANCES], to_writable_array,
                          &arrays[RESULT], &PyList_Type, &meshes, &PyTuple_Type, &attributes,
                          &desc.channels, &desc.background))
        return NULL;
    const size_t value_bytes = (size_t)desc.channels * sizeof(float);
    const size_t pixel_bytes[STACK_COUNT] = {4, sizeof(float[3]), 4, value_bytes};
    image_stack stacks[STACK_COUNT];
    for (int i = 0; i < STACK_COUNT; i++)
        if (!read_images(&arrays[i], (size_t)views, desc.width, desc.height, pixel_bytes[i],
                         &stacks[i]))
            return NULL;
    desc.source_count = (size_t)PyList_Size(meshes);
    zt_interpolation_source *sources = PyMem_Calloc(desc.source_count, sizeof *sources);
    if (!sources)
        return PyErr_NoMemory();
    desc.sources = sources;
    bool done = read_sources(meshes, attributes, value_bytes, sources) &&
                claim_meshes(CLAIM_TO_READ, meshes);
    if (done) {
        done = interpolate_views(renderer, desc, stacks, views ? (size_t)views : 1);
        release_claim();
    }
    PyMem_Free(sources);
    return done ? Py_NewRef(Py_None) : NULL;
}

static PyObject *show_inputs(PyObject *module, PyObject *arguments) {
    (void)module;
    zt_show show;
    return PyArg_ParseTuple(arguments, "i", &show) ? PyLong_FromLong(zt_show_inputs(show)) : NULL;
}

static PyObject *paint(PyObject *module, PyObject *arguments) {
    (void)module;
    zt_show show;
    zt_frame_desc frame;
    PyObject *tuple;
    image_stack stacks[IMAGE_KINDS];
    if (!PyArg_ParseTuple(arguments, "iO&O&O!", &show, to_frame, &frame, to_camera, &frame.camera,
                          &PyTuple_Type, &tuple) ||
        !read_image_stacks(tuple, 0, &frame, stacks))
        return NULL;
    const zt_images images = images_of_view(stacks, 0);
    zt_error error;
    PyThreadState *thread = PyEval_SaveThread();
    const zt_status status = zt_show_paint(show, &frame, &images, &error);
    PyEval_RestoreThread(thread);
    return none_if_succeeded(status, &error);
}

static PyObject *explain_empty_view(PyObject *module, PyObject *arguments) {
    (void)module;
    scene_object *scene;
    zt_frame_desc frame;
    if (!PyArg_ParseTuple(arguments, "O!O&O&", scene_type, &scene, to_frame, &frame, to_camera,
                          &frame.camera) ||
        !claim_scene(CLAIM_TO_READ, scene))
        return NULL;
    zt_error error;
    zt_empty_cause cause;
    PyThreadState *thread = PyEval_SaveThread();
    const zt_status status = zt_explain_empty_view(scene->scene, &frame, &cause, &error);
    PyEval_RestoreThread(thread);
    release_claim();
    return succeeded(status, &error) ? PyUnicode_FromString(zt_empty_cause_text(cause)) : NULL;
}

static zt_status encode_image(zt_output *output, const void *desc, zt_error *error) {
    return zt_image_encode(output, desc, error);
}

static PyObject *write_image(PyObject *module, PyObject *arguments) {
    (void)module;
    const char *path;
    int in_memory;
    array pixels;
    image_stack stack;
    zt_image_file_desc desc = {0};
    if (!PyArg_ParseTuple(arguments, "ypO&iiidi", &path, &in_memory, to_array, &pixels, &desc.width,
                          &desc.height, &desc.type, &desc.depth_scale, &desc.threads) ||
        !read_images(&pixels, 0, desc.width, desc.height,
                     desc.type == ZT_PIXEL_FLOAT3   ? 12
                     : desc.type == ZT_PIXEL_FLOAT2 ? 8
                                                    : 4,
                     &stack))
        return NULL;
    desc.image = stack.first;
    return write_output(path, in_memory, encode_image, &desc);
}

PyMethodDef image_functions[] = {{"interpolate", interpolate, METH_VARARGS, NULL},
                                 {"show_inputs", show_inputs, METH_VARARGS, NULL},
                                 {"paint", paint, METH_VARARGS, NULL},
                                 {"explain_empty_view", explain_empty_view, METH_VARARGS, NULL},
                                 {"write_image", write_image, METH_VARARGS, NULL},
                                 {0}};
