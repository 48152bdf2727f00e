/* Textures, materials and colours. */
#include "extension.h"

#include <ztile/blocks.h>
#include <ztile/defaults.h>

static const char texture_name[] = "ztile.texture";

static void destroy_texture(PyObject *capsule) {
    zt_texture_destroy(PyCapsule_GetPointer(capsule, texture_name));
    Py_XDECREF((PyObject *)PyCapsule_GetContext(capsule));
}

/* Takes over the texture. `keeper` holds texels that it borrows, and may be NULL. */
static PyObject *wrap_texture(zt_texture *texture, PyObject *keeper) {
    PyObject *capsule = PyCapsule_New(texture, texture_name, destroy_texture);
    if (capsule)
        (void)PyCapsule_SetContext(capsule, Py_XNewRef(keeper));
    else
        zt_texture_destroy(texture);
    return capsule;
}

static PyObject *make_texture(PyObject *module, PyObject *arguments) {
    (void)module;
    array pixels;
    image_stack image;
    zt_texture_desc desc = {0};
    if (!PyArg_ParseTuple(arguments, "O&iiiii", to_array, &pixels, &desc.width, &desc.height,
                          &desc.wrap_u, &desc.wrap_v, &desc.filter) ||
        !read_images(&pixels, 0, desc.width, desc.height, 4, &image))
        return NULL;
    desc.pixels = image.first.pixels;
    desc.row_stride = image.first.row_stride;
    zt_error error;
    zt_texture *texture;
    PyThreadState *thread = PyEval_SaveThread();
    const zt_status status = zt_texture_create(&desc, &texture, &error);
    PyEval_RestoreThread(thread);
    return succeeded(status, &error) ? wrap_texture(texture, NULL) : NULL;
}

static int to_texture(PyObject *object, void *result) {
    const zt_texture **texture = result;
    *texture = object == Py_None ? NULL : PyCapsule_GetPointer(object, texture_name);
    return object == Py_None || *texture;
}

static PyObject *share_texture(PyObject *module, PyObject *arguments) {
    (void)module;
    PyObject *capsule;
    const zt_texture *source;
    zt_wrap wrap_u, wrap_v;
    zt_filter filter;
    if (!PyArg_ParseTuple(arguments, "Oiii", &capsule, &wrap_u, &wrap_v, &filter) ||
        !to_texture(capsule, &source))
        return NULL;
    zt_error error;
    zt_texture *texture = NULL;
    if (succeeded(zt_texture_share(source, wrap_u, wrap_v, &texture, &error), &error) &&
        succeeded(zt_texture_set_filter(texture, filter, &error), &error))
        return wrap_texture(texture, PyCapsule_GetContext(capsule));
    zt_texture_destroy(texture);
    return NULL;
}

static PyObject *texture_bytes(PyObject *module, PyObject *arguments) {
    (void)module;
    int width, height;
    return PyArg_ParseTuple(arguments, "ii", &width, &height)
               ? PyLong_FromSize_t(zt_texture_bytes(width, height))
               : NULL;
}

static PyObject *take_texture_apart(PyObject *module, PyObject *capsule) {
    (void)module;
    const zt_texture *texture = PyCapsule_GetPointer(capsule, texture_name);
    if (!texture)
        return NULL;
    const zt_texture_parts parts = zt_texture_take_apart(texture);
    return Py_BuildValue("y#(iiiiii)", parts.texels.bytes, (Py_ssize_t)parts.texels.size,
                         parts.width, parts.height, parts.wrap_u, parts.wrap_v, parts.solid,
                         parts.filter);
}

static PyObject *assemble_texture(PyObject *module, PyObject *arguments) {
    (void)module;
    zt_texture_parts parts;
    zt_texture *texture;
    zt_error error;
    if (!PyArg_ParseTuple(arguments, "O&(iiiiii)", to_block, &parts.texels, &parts.width,
                          &parts.height, &parts.wrap_u, &parts.wrap_v, &parts.solid,
                          &parts.filter) ||
        !succeeded(zt_texture_assemble(&parts, &texture, &error), &error))
        return NULL;
    return wrap_texture(texture, arguments);
}

static int to_term(PyObject *object, void *result) {
    zt_material_term *term = result;
    return PyArg_ParseTuple(object, "fffO&", &term->factor[0], &term->factor[1], &term->factor[2],
                            to_texture, &term->texture);
}

bool read_materials(PyObject *tuple, zt_material *materials) {
    for (Py_ssize_t i = 0; i < PyTuple_Size(tuple); i++) {
        zt_material *one = &materials[i];
        float *color = one->base_color;
        int unlit;
        if (!PyArg_ParseTuple(PyTuple_GetItem(tuple, i), "(ffff)O&ifO&O&O&O&p", &color[0],
                              &color[1], &color[2], &color[3], to_texture, &one->texture,
                              &one->alpha_mode, &one->alpha_cutoff, to_term, &one->emission,
                              to_term, &one->specular, to_term, &one->sheen, to_term,
                              &one->transmission, &unlit))
            return false;
        one->unlit = unlit;
    }
    return true;
}

static PyObject *parse_color(PyObject *module, PyObject *arguments) {
    (void)module;
    const char *text;
    uint8_t color[4];
    zt_error error;
    if (!PyArg_ParseTuple(arguments, "s", &text) ||
        !succeeded(zt_parse_color(text, color, &error), &error))
        return NULL;
    return PyBytes_FromStringAndSize((const char *)color, sizeof color);
}

PyMethodDef material_functions[] = {{"make_texture", make_texture, METH_VARARGS, NULL},
                                    {"share_texture", share_texture, METH_VARARGS, NULL},
                                    {"texture_bytes", texture_bytes, METH_VARARGS, NULL},
                                    {"take_texture_apart", take_texture_apart, METH_O, NULL},
                                    {"assemble_texture", assemble_texture, METH_VARARGS, NULL},
                                    {"parse_color", parse_color, METH_VARARGS, NULL},
                                    {0}};
