/* Drawings as lines or polygons. */
#include "extension.h"

#include <ztile/io.h>

static const char drawing_name[] = "ztile.drawing";

static void destroy_drawing(PyObject *capsule) {
    zt_drawing_destroy(PyCapsule_GetPointer(capsule, drawing_name));
}

static int to_drawing(PyObject *object, void *result) {
    return (*(zt_drawing **)result = PyCapsule_GetPointer(object, drawing_name)) != NULL;
}

static PyObject *make_drawing(PyObject *module, PyObject *arguments) {
    (void)module;
    scene_object *scene;
    zt_drawing_desc desc = {0};
    int hidden_lines;
    if (!PyArg_ParseTuple(arguments, "O!O&idpiii", scene_type, &scene, to_camera, &desc.camera,
                          &desc.style, &desc.crease_degrees, &hidden_lines, &desc.cull,
                          &desc.front_face, &desc.threads) ||
        !claim_scene(CLAIM_TO_READ, scene))
        return NULL;
    desc.hidden_lines = hidden_lines;
    zt_error error;
    zt_drawing *drawing;
    PyThreadState *thread = PyEval_SaveThread();
    const zt_status status = zt_drawing_create(scene->scene, &desc, &drawing, &error);
    PyEval_RestoreThread(thread);
    release_claim();
    if (!succeeded(status, &error))
        return NULL;
    PyObject *capsule = PyCapsule_New(drawing, drawing_name, destroy_drawing);
    if (!capsule)
        zt_drawing_destroy(drawing);
    return capsule;
}

static PyObject *describe_path(const zt_path *path) {
    return Py_BuildValue("y#N", path->points, (Py_ssize_t)(path->count * sizeof *path->points),
                         PyBool_FromLong(path->closed));
}

static PyObject *list_paths(PyObject *module, PyObject *arguments) {
    (void)module;
    zt_drawing *drawing;
    int hidden;
    if (!PyArg_ParseTuple(arguments, "O&p", to_drawing, &drawing, &hidden))
        return NULL;
    const zt_path *paths = hidden ? drawing->hidden : drawing->visible;
    PyObject *list = PyList_New(0);
    for (size_t i = 0; list && i < (hidden ? drawing->hidden_count : drawing->visible_count); i++)
        append_or_clear(&list, describe_path(&paths[i]));
    return list;
}

static PyObject *list_polygons(PyObject *module, PyObject *capsule) {
    (void)module;
    zt_drawing *drawing;
    PyObject *list = to_drawing(capsule, &drawing) ? PyList_New(0) : NULL;
    for (size_t i = 0; list && i < drawing->polygon_count; i++) {
        const zt_polygon *one = &drawing->polygons[i];
        append_or_clear(&list,
                        Py_BuildValue("N(iii)ii", describe_path(&one->outline), one->color[0],
                                      one->color[1], one->color[2], one->instance, one->triangle));
    }
    return list;
}

typedef struct svg_page {
    zt_drawing *drawing;
    zt_svg_scale scale; /* a ratio of 0 gives pixels */
} svg_page;

static zt_status encode_svg(zt_output *output, const void *content, zt_error *error) {
    const svg_page *page = content;
    return zt_svg_encode_to_scale(output, page->drawing,
                                  page->scale.ratio != 0 ? &page->scale : NULL, error);
}

static PyObject *write_svg(PyObject *module, PyObject *arguments) {
    (void)module;
    const char *path;
    int in_memory;
    svg_page page = {0};
    if (!PyArg_ParseTuple(arguments, "ypO&O&dd", &path, &in_memory, to_drawing, &page.drawing,
                          to_camera, &page.scale.camera, &page.scale.ratio,
                          &page.scale.unit_millimetres))
        return NULL;
    return write_output(path, in_memory, encode_svg, &page);
}

PyMethodDef drawing_functions[] = {{"make_drawing", make_drawing, METH_VARARGS, NULL},
                                   {"list_paths", list_paths, METH_VARARGS, NULL},
                                   {"list_polygons", list_polygons, METH_O, NULL},
                                   {"write_svg", write_svg, METH_VARARGS, NULL},
                                   {0}};
