/* The base class of ztile.Mesh: a zt_mesh, with whatever keeps its memory alive. */
#include "extension.h"

#include <ztile/blocks.h>
#include <ztile/io.h>

static size_t triangle_bytes(const zt_mesh_desc *desc) {
    return desc->index_type == ZT_INDEX_UINT16 ? sizeof(uint16_t[3]) : sizeof(uint32_t[3]);
}

static size_t triangle_stride(const zt_mesh_desc *desc) {
    return desc->index_stride ? desc->index_stride : triangle_bytes(desc);
}

/* A small mesh is read sooner than the GIL could be taken back from another thread. */
uint64_t take_fingerprint(const zt_mesh *mesh, int threads) {
    enum { MANY_TRIANGLES = 1 << 15 };
    PyThreadState *thread =
        zt_mesh_describe(mesh)->triangle_count > MANY_TRIANGLES ? PyEval_SaveThread() : NULL;
    const uint64_t fingerprint = zt_mesh_fingerprint(mesh, threads);
    if (thread)
        PyEval_RestoreThread(thread);
    return fingerprint;
}

PyTypeObject *mesh_type;

uint64_t new_mark(void) {
    static uint64_t last_mark;
    return ++last_mark;
}

int to_mesh(PyObject *object, void *result) {
    *(mesh_object **)result = (mesh_object *)object;
    if (PyObject_TypeCheck(object, mesh_type) && ((mesh_object *)object)->mesh)
        return true;
    PyErr_SetString(PyExc_TypeError, "an initialised ztile.Mesh is needed");
    return false;
}

static bool is_ready(mesh_object *self) { return to_mesh((PyObject *)self, &(mesh_object *){0}); }

/* ---- Making ---- */

/* Takes the mesh only if there is none yet, since scenes may hold the old one. */
static bool take_mesh(mesh_object *self, zt_mesh *mesh, PyObject *keeper) {
    if (self->mesh)
        return refuse("a Mesh cannot be initialised twice");
    self->mesh = mesh;
    self->keeper = Py_NewRef(keeper);
    self->given_normals = zt_mesh_describe(mesh)->normals.values != NULL;
    self->needs_normals = !self->given_normals;
    self->prepared = zt_mesh_prepared_bytes(mesh) > 0;
    return true;
}

bool read_attribute(PyObject *tuple, size_t value_bytes, const zt_mesh_desc *mesh,
                    zt_attribute *attribute) {
    array values;
    *attribute = (zt_attribute){0};
    if (tuple == Py_None)
        return true;
    if (!PyArg_ParseTuple(tuple, "O&i", to_array, &values, &attribute->rate) ||
        !read_rows(&values, value_bytes, &attribute->count, &attribute->stride))
        return false;
    attribute->values = values.data;
    const size_t wanted = attribute->rate == ZT_PER_VERTEX   ? mesh->vertex_count
                          : attribute->rate == ZT_PER_CORNER ? 3 * mesh->triangle_count
                                                             : mesh->triangle_count;
    return attribute->count == wanted || refuse("an attribute has the wrong number of values");
}

static bool read_descriptor(PyObject *parts, zt_mesh_desc *desc, PyObject **materials) {
    array positions, indices, triangle_materials;
    PyObject *normals, *colors, *uvs, *term_uvs;
    int one_sided;
    if (!PyArg_ParseTuple(parts, "O&O&OOOOO!O&p", to_array, &positions, to_array, &indices,
                          &normals, &colors, &uvs, &term_uvs, &PyTuple_Type, materials, to_array,
                          &triangle_materials, &one_sided))
        return false;
    *desc =
        (zt_mesh_desc){.positions = positions.data,
                       .indices = indices.data,
                       .index_type = indices.item_bytes == 2 ? ZT_INDEX_UINT16 : ZT_INDEX_UINT32,
                       .material_count = (size_t)PyTuple_Size(*materials),
                       .triangle_materials = (const uint32_t *)triangle_materials.data,
                       .one_sided = one_sided};
    if (!read_rows(&positions, sizeof(float[3]), &desc->vertex_count, &desc->position_stride) ||
        !read_rows(&indices, triangle_bytes(desc), &desc->triangle_count, &desc->index_stride))
        return false;
    if (!indices.data)
        desc->triangle_count = desc->vertex_count / 3;
    return is_packed(&triangle_materials, desc->triangle_count * sizeof(uint32_t)) &&
           read_attribute(normals, sizeof(float[3]), desc, &desc->normals) &&
           read_attribute(colors, 4, desc, &desc->colors) &&
           read_attribute(uvs, sizeof(float[2]), desc, &desc->uvs) &&
           read_attribute(term_uvs, sizeof(float[2]), desc, &desc->term_uvs);
}

/* The tuple of arguments is the keeper, so the caller may add more to it that should stay alive. */
static PyObject *mesh_create(mesh_object *self, PyObject *arguments) {
    PyObject *parts, *places, *pins, *material_list;
    int borrows_shape, constant;
    zt_mesh_desc desc;
    zt_block shape;
    if (!PyArg_ParseTuple(arguments, "O!O&ppOO", &PyTuple_Type, &parts, to_block, &shape,
                          &borrows_shape, &constant, &places, &pins) ||
        !are_in_place(places) || !read_descriptor(parts, &desc, &material_list))
        return NULL;
    zt_material *materials = PyMem_Calloc(desc.material_count, sizeof *materials);
    if (!materials)
        return PyErr_NoMemory();
    desc.materials = materials;
    zt_mesh *mesh = NULL;
    if (read_materials(material_list, materials)) {
        zt_error error;
        PyThreadState *thread = PyEval_SaveThread();
        const zt_status status = shape.size ? zt_mesh_assemble(&desc, shape, &mesh, &error)
                                            : zt_mesh_create(&desc, &mesh, &error);

        PyEval_RestoreThread(thread);
        /* A shape that is given stands for the arrays as they are now. */
        const bool watched = borrows_shape && !constant;
        const uint64_t fingerprint =
            !status && shape.size && watched ? take_fingerprint(mesh, 0) : 0;
        if (succeeded(status, &error) && take_mesh(self, mesh, arguments)) {
            self->owned = true;
            self->materials = materials;
            self->places = places;
            self->borrows_shape = borrows_shape;
            self->watched = watched;
            self->fingerprint = fingerprint;
            return Py_NewRef(Py_None);
        }
    }
    zt_mesh_destroy(mesh);
    PyMem_Free(materials);
    return NULL;
}

static PyObject *mesh_adopt(mesh_object *self, PyObject *arguments) {
    zt_model *model;
    Py_ssize_t number;
    if (!PyArg_ParseTuple(arguments, "O&n", to_model, &model, &number))
        return NULL;
    zt_mesh *mesh = zt_model_mesh(model, (size_t)number);
    const bool taken = mesh ? take_mesh(self, mesh, arguments) : refuse("the model lacks a mesh");
    return taken ? Py_NewRef(Py_None) : NULL;
}

static void mesh_dealloc(mesh_object *self) {
    if (self->owned)
        zt_mesh_destroy(self->mesh);
    PyMem_Free(self->materials);
    Py_XDECREF(self->keeper);
    free_object((PyObject *)self);
}

/* ---- Using ---- */

static PyObject *mesh_counts(mesh_object *self, PyObject *unused) {
    (void)unused;
    if (!is_ready(self))
        return NULL;
    const zt_mesh_desc *desc = zt_mesh_describe(self->mesh);
    return Py_BuildValue("nn", (Py_ssize_t)desc->vertex_count, (Py_ssize_t)desc->triangle_count);
}

static PyObject *expose_rows(mesh_object *self, const void *rows, size_t count, size_t stride,
                             size_t row_bytes) {
    const size_t size = count ? (count - 1) * stride + row_bytes : 0;
    return Py_BuildValue("Nnn", expose_memory(rows ? rows : "", size, (PyObject *)self),
                         (Py_ssize_t)stride, (Py_ssize_t)row_bytes / 3);
}

/* The memory, stride and item size of the positions, and of the indices if there are any. */
static PyObject *mesh_expose(mesh_object *self, PyObject *unused) {
    (void)unused;
    if (!is_ready(self) || !claim_mesh(CLAIM_TO_READ, NULL, self))
        return NULL;
    const zt_mesh_desc desc = *zt_mesh_describe(self->mesh);
    release_claim();
    return Py_BuildValue("NN",
                         expose_rows(self, desc.positions, desc.vertex_count, desc.position_stride,
                                     sizeof(float[3])),
                         desc.indices ? expose_rows(self, desc.indices, desc.triangle_count,
                                                    triangle_stride(&desc), triangle_bytes(&desc))
                                      : Py_NewRef(Py_None));
}

static PyObject *mesh_compute_normals(mesh_object *self, PyObject *arguments) {
    double crease_degrees;
    int threads;
    if (!PyArg_ParseTuple(arguments, "di", &crease_degrees, &threads) || !is_ready(self) ||
        !claim_mesh(CLAIM_TO_CHANGE_MESHES, NULL, self))
        return NULL;
    if (!watch_mesh(self, threads)) {
        release_claim();
        return NULL;
    }
    zt_error error;
    PyThreadState *thread = PyEval_SaveThread();
    const zt_status status = zt_mesh_compute_normals(self->mesh, crease_degrees, threads, &error);
    PyEval_RestoreThread(thread);
    if (!status) {
        self->given_normals = self->needs_normals = false;
        self->crease_degrees = crease_degrees;
    }
    release_claim();
    return none_if_succeeded(status, &error);
}

static PyObject *mesh_unprepare(mesh_object *self, PyObject *unused) {
    (void)unused;
    if (!is_ready(self) || !claim_mesh(CLAIM_TO_CHANGE_MESHES, NULL, self))
        return NULL;
    zt_mesh_unprepare(self->mesh);
    self->prepared = self->stale_shape = false;
    release_claim();
    return Py_NewRef(Py_None);
}

static PyObject *mesh_prepared_bytes(mesh_object *self, PyObject *unused) {
    (void)unused;
    if (!is_ready(self) || !claim_mesh(CLAIM_TO_READ, NULL, self))
        return NULL;
    const size_t bytes = zt_mesh_prepared_bytes(self->mesh);
    release_claim();
    return PyLong_FromSize_t(bytes);
}

static PyObject *mesh_copy_shape(mesh_object *self, PyObject *unused) {
    (void)unused;
    if (!is_ready(self) || !claim_mesh(CLAIM_TO_READ, NULL, self))
        return NULL;
    const zt_block shape = zt_mesh_shape(self->mesh);
    PyObject *copy = PyBytes_FromStringAndSize(shape.bytes, (Py_ssize_t)shape.size);
    release_claim();
    return copy;
}

static PyObject *mesh_write_ply(mesh_object *self, PyObject *arguments) {
    const char *path;
    if (!PyArg_ParseTuple(arguments, "y", &path) || !is_ready(self) ||
        !claim_mesh(CLAIM_TO_READ, NULL, self))
        return NULL;
    zt_error error;
    PyThreadState *thread = PyEval_SaveThread();
    const zt_status status = zt_write_ply(path, self->mesh, &error);
    PyEval_RestoreThread(thread);
    release_claim();
    return none_if_succeeded(status, &error);
}

static PyMethodDef methods[] = {
    {"_create", (PyCFunction)mesh_create, METH_VARARGS, NULL},
    {"_adopt", (PyCFunction)mesh_adopt, METH_VARARGS, NULL},
    {"_counts", (PyCFunction)mesh_counts, METH_NOARGS, NULL},
    {"_expose", (PyCFunction)mesh_expose, METH_NOARGS, NULL},
    {"_compute_normals", (PyCFunction)mesh_compute_normals, METH_VARARGS, NULL},
    {"_unprepare", (PyCFunction)mesh_unprepare, METH_NOARGS, NULL},
    {"_prepared_bytes", (PyCFunction)mesh_prepared_bytes, METH_NOARGS, NULL},
    {"_copy_shape", (PyCFunction)mesh_copy_shape, METH_NOARGS, NULL},
    {"_write_ply", (PyCFunction)mesh_write_ply, METH_VARARGS, NULL},
    {0}};

PyType_Spec mesh_spec = {
    .name = "ztile._core.Mesh",
    .basicsize = sizeof(mesh_object),
    .flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE,
    .slots = (PyType_Slot[]){{Py_tp_dealloc, mesh_dealloc}, {Py_tp_methods, methods}, {0}}};
