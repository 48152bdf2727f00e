/* The base class of ztile.Scene: a zt_scene, and references to the meshes that it borrows. Edits
 * are quick and keep the GIL, so an instance can be looked at without a claim. */
#include "extension.h"

#include <ztile/io.h>

PyTypeObject *scene_type;

enum { TRANSFORM_BYTES = sizeof(double[12]) };

static PyObject *scene_new(PyTypeObject *type, PyObject *arguments, PyObject *keywords) {
    (void)arguments, (void)keywords;
    scene_object *self = (scene_object *)PyType_GenericAlloc(type, 0);
    if (!self)
        return NULL;
    zt_error error;
    self->meshes = PyList_New(0);
    if (!self->meshes || !succeeded(zt_scene_create(&self->scene, &error), &error))
        Py_CLEAR(self);
    return (PyObject *)self;
}

static void scene_dealloc(scene_object *self) {
    zt_scene_destroy(self->scene);
    Py_XDECREF(self->meshes);
    Py_XDECREF(self->distinct);
    free_object((PyObject *)self);
}

PyObject *distinct_meshes(scene_object *scene) {
    if (scene->distinct)
        return scene->distinct;
    /* Making a list can collect garbage, and so let another thread get here first. */
    PyObject *list = PyList_New(0);
    if (!list || scene->distinct) {
        Py_XDECREF(list);
        return list ? scene->distinct : NULL;
    }
    const uint64_t mark = new_mark();
    for (Py_ssize_t i = 0; list && i < PyList_Size(scene->meshes); i++) {
        PyObject *item = PyList_GetItem(scene->meshes, i);
        if (item == Py_None || ((mesh_object *)item)->mark == mark)
            continue;
        ((mesh_object *)item)->mark = mark;
        if (PyList_Append(list, item))
            Py_CLEAR(list);
    }
    return scene->distinct = list;
}

/* ---- Adding and removing ---- */

static int to_transform(PyObject *object, void *result) {
    array values;
    if (!to_array(object, &values) || !is_packed(&values, TRANSFORM_BYTES))
        return false;
    *(const double **)result = (const double *)values.data;
    return true;
}

/* The reference is taken first, so that the scene never borrows what nothing keeps. */
static bool add_instance(scene_object *self, mesh_object *mesh, const double *transform) {
    const Py_ssize_t number = PyList_Size(self->meshes);
    if (PyList_Append(self->meshes, (PyObject *)mesh))
        return false;
    Py_CLEAR(self->distinct);
    zt_error error;
    const zt_status status = zt_scene_add(self->scene, mesh->mesh, transform, &error);
    if (status)
        (void)PyList_SetSlice(self->meshes, number, number + 1, NULL);
    return succeeded(status, &error);
}

static PyObject *scene_add(scene_object *self, PyObject *arguments) {
    mesh_object *mesh;
    const double *transform;
    if (!PyArg_ParseTuple(arguments, "O&O&", to_mesh, &mesh, to_transform, &transform) ||
        !claim_mesh(CLAIM_TO_EDIT_SCENE, self, mesh))
        return NULL;
    const Py_ssize_t number = PyList_Size(self->meshes);
    const bool added = add_instance(self, mesh, transform);
    release_claim();
    return added ? PyLong_FromSsize_t(number) : NULL;
}

/* A dictionary from the addresses of zt_meshes to the objects of a tuple. */
static PyObject *index_by_address(PyObject *meshes) {
    PyObject *index = PyDict_New();
    for (Py_ssize_t i = 0; index && i < PyTuple_Size(meshes); i++) {
        mesh_object *mesh;
        PyObject *address =
            to_mesh(PyTuple_GetItem(meshes, i), &mesh) ? PyLong_FromVoidPtr(mesh->mesh) : NULL;
        if (!address || PyDict_SetItem(index, address, (PyObject *)mesh))
            Py_CLEAR(index);
        Py_XDECREF(address);
    }
    return index;
}

static bool copy_instances(scene_object *self, const zt_scene *source, PyObject *index) {
    const zt_instance *instance;
    for (size_t i = 0; (instance = zt_scene_instance(source, i)); i++) {
        PyObject *address = PyLong_FromVoidPtr(instance->mesh);
        if (!address)
            return false;
        mesh_object *mesh = (mesh_object *)PyDict_GetItem(index, address);
        Py_DECREF(address);
        if (mesh ? !add_instance(self, mesh, instance->transform) : !refuse("a mesh is missing"))
            return false;
    }
    return true;
}

/* Takes a model that is in no scene yet, with a Mesh for each of its meshes. Its instances go
 * through a scene of their own, where each can be matched with its Mesh. */
static PyObject *scene_add_model(scene_object *self, PyObject *arguments) {
    zt_model *model;
    PyObject *meshes, *index, *numbers = NULL;
    const double *transform;
    if (!PyArg_ParseTuple(arguments, "O&O!O&", to_model, &model, &PyTuple_Type, &meshes,
                          to_transform, &transform) ||
        !(index = index_by_address(meshes)))
        return NULL;
    zt_error error;
    zt_scene *placed = NULL;
    if (succeeded(zt_scene_create(&placed, &error), &error) &&
        succeeded(zt_model_add_to_scene_at(model, placed, transform, &error), &error) &&
        claim_scene(CLAIM_TO_EDIT_SCENE, self)) {
        const Py_ssize_t first = PyList_Size(self->meshes);
        if (copy_instances(self, placed, index))
            numbers = Py_BuildValue("nn", first, PyList_Size(self->meshes));
        release_claim();
    }
    zt_scene_destroy(placed);
    Py_DECREF(index);
    return numbers;
}

static bool stop_sharing_meshes(scene_object *self) {
    if (Py_REFCNT(self->meshes) == 1)
        return true;
    PyObject *shared = self->meshes, *copy = PySequence_List(shared);
    if (!copy)
        return false;
    self->meshes = copy;
    Py_DECREF(shared);
    return true;
}

static PyObject *scene_remove(scene_object *self, PyObject *arguments) {
    Py_ssize_t number;
    if (!PyArg_ParseTuple(arguments, "n", &number) || !claim_scene(CLAIM_TO_EDIT_SCENE, self))
        return NULL;
    zt_error error;
    PyObject *mesh = NULL; /* is let go last, since that can run any code */
    if (stop_sharing_meshes(self) &&
        succeeded(zt_scene_remove(self->scene, (size_t)number, &error), &error)) {
        mesh = Py_NewRef(PyList_GetItem(self->meshes, number));
        (void)PyList_SetItem(self->meshes, number, Py_NewRef(Py_None));
        Py_CLEAR(self->distinct);
    }
    release_claim();
    if (!mesh)
        return NULL;
    Py_DECREF(mesh);
    return Py_NewRef(Py_None);
}

/* ---- Instances ---- */

static PyObject *end_edit(zt_status status, const zt_error *error) {
    release_claim();
    return none_if_succeeded(status, error);
}

static PyObject *scene_move(scene_object *self, PyObject *arguments) {
    Py_ssize_t number;
    const double *transform;
    zt_error error;
    if (!PyArg_ParseTuple(arguments, "nO&", &number, to_transform, &transform) ||
        !claim_scene(CLAIM_TO_EDIT_SCENE, self))
        return NULL;
    return end_edit(zt_scene_move(self->scene, (size_t)number, transform, &error), &error);
}

static PyObject *scene_set_visible(scene_object *self, PyObject *arguments) {
    Py_ssize_t number;
    int visible;
    zt_error error;
    if (!PyArg_ParseTuple(arguments, "np", &number, &visible) ||
        !claim_scene(CLAIM_TO_EDIT_SCENE, self))
        return NULL;
    return end_edit(zt_scene_set_visible(self->scene, (size_t)number, visible, &error), &error);
}

static PyObject *scene_set_color(scene_object *self, PyObject *arguments) {
    Py_ssize_t number;
    zt_coloring coloring;
    uint8_t color[3];
    zt_error error;
    if (!PyArg_ParseTuple(arguments, "nibbb", &number, &coloring, &color[0], &color[1],
                          &color[2]) ||
        !claim_scene(CLAIM_TO_EDIT_SCENE, self))
        return NULL;
    return end_edit(zt_scene_set_color(self->scene, (size_t)number, coloring, color, &error),
                    &error);
}

static PyObject *scene_instance(scene_object *self, PyObject *arguments) {
    Py_ssize_t number;
    if (!PyArg_ParseTuple(arguments, "n", &number))
        return NULL;
    const zt_instance *found = zt_scene_instance(self->scene, (size_t)number);
    if (!found)
        return PyErr_Format(PyExc_IndexError, "the scene has no instance %zd", number);
    /* Building the result can let another thread edit the scene. */
    const zt_instance instance = *found;
    return Py_BuildValue("Ny#Ni(iii)", Py_NewRef(PyList_GetItem(self->meshes, number)),
                         instance.transform, (Py_ssize_t)TRANSFORM_BYTES,
                         PyBool_FromLong(!instance.hidden), instance.coloring, instance.color[0],
                         instance.color[1], instance.color[2]);
}

/* ---- The whole ---- */

static PyObject *scene_counts(scene_object *self, PyObject *unused) {
    (void)unused;
    return Py_BuildValue("nK", PyList_Size(self->meshes),
                         (unsigned long long)zt_scene_triangle_count(self->scene));
}

static PyObject *scene_bounds(scene_object *self, PyObject *unused) {
    (void)unused;
    if (!claim_scene(CLAIM_TO_READ, self))
        return NULL;
    PyThreadState *thread = PyEval_SaveThread();
    const zt_bounds bounds = zt_scene_bounds(self->scene, 0);
    PyEval_RestoreThread(thread);
    release_claim();
    return PyBytes_FromStringAndSize((const char *)&bounds, sizeof bounds);
}

static PyMethodDef methods[] = {
    {"_add", (PyCFunction)scene_add, METH_VARARGS, NULL},
    {"_add_model", (PyCFunction)scene_add_model, METH_VARARGS, NULL},
    {"_remove", (PyCFunction)scene_remove, METH_VARARGS, NULL},
    {"_move", (PyCFunction)scene_move, METH_VARARGS, NULL},
    {"_set_visible", (PyCFunction)scene_set_visible, METH_VARARGS, NULL},
    {"_set_color", (PyCFunction)scene_set_color, METH_VARARGS, NULL},
    {"_instance", (PyCFunction)scene_instance, METH_VARARGS, NULL},
    {"_counts", (PyCFunction)scene_counts, METH_NOARGS, NULL},
    {"_bounds", (PyCFunction)scene_bounds, METH_NOARGS, NULL},
    {"_list_chores", (PyCFunction)scene_list_chores, METH_VARARGS, NULL},
    {"_do_chores", (PyCFunction)scene_do_chores, METH_VARARGS, NULL},
    {0}};

PyType_Spec scene_spec = {
    .name = "ztile._core.Scene",
    .basicsize = sizeof(scene_object),
    .flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE,
    .slots = (PyType_Slot[]){
        {Py_tp_new, scene_new}, {Py_tp_dealloc, scene_dealloc}, {Py_tp_methods, methods}, {0}}};
