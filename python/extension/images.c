/* Interpolating over finished images, and writing them. */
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

static zt_status encode_image(zt_output *output, const void *desc, zt_error *error) {
    return zt_image_encode(output, desc, error);
}

static PyObject *write_image(PyObject *module, PyObject *arguments) {
    (void)module;
    const char *path;
    int in_memory, draft;
    array pixels;
    image_stack stack;
    zt_image_file_desc desc = {0};
    if (!PyArg_ParseTuple(arguments, "ypO&iiidpi", &path, &in_memory, to_array, &pixels,
                          &desc.width, &desc.height, &desc.type, &desc.depth_scale, &draft,
                          &desc.threads) ||
        !read_images(&pixels, 0, desc.width, desc.height,
                     desc.type == ZT_PIXEL_FLOAT3   ? 12
                     : desc.type == ZT_PIXEL_FLOAT2 ? 8
                                                    : 4,
                     &stack))
        return NULL;
    desc.image = stack.first;
    desc.draft = draft;
    return write_output(path, in_memory, encode_image, &desc);
}

static PyObject *written_by_ztile(PyObject *module, PyObject *arguments) {
    (void)module;
    const char *path;
    if (!PyArg_ParseTuple(arguments, "y", &path))
        return NULL;
    PyThreadState *thread = PyEval_SaveThread();
    const bool written = zt_written_by_ztile(path);
    PyEval_RestoreThread(thread);
    return PyBool_FromLong(written);
}

PyMethodDef image_functions[] = {{"interpolate", interpolate, METH_VARARGS, NULL},
                                 {"write_image", write_image, METH_VARARGS, NULL},
                                 {"written_by_ztile", written_by_ztile, METH_VARARGS, NULL},
                                 {0}};
