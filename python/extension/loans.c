/* Notices that borrowed memory is gone. A reference keeps an array or a tensor alive, but a few of
 * their methods free its memory all the same. So a *place* notes where an owner's memory is, as a
 * tuple of the owner, the address and the size, and is checked before the memory is used. */
#include "extension.h"

/* A tensor has no buffer. Once NumPy has a view of it, it can move but cannot change its size. */
static bool find_memory(PyObject *owner, void **address, Py_ssize_t *size) {
    if (!PyObject_CheckBuffer(owner)) {
        PyObject *number = PyObject_CallMethod(owner, "data_ptr", NULL);
        *address = number ? PyLong_AsVoidPtr(number) : NULL;
        *size = 0;
        Py_XDECREF(number);
        return !PyErr_Occurred();
    }
    Py_buffer buffer;
    if (PyObject_GetBuffer(owner, &buffer, PyBUF_STRIDES))
        return false;
    *address = buffer.buf;
    *size = buffer.len;
    PyBuffer_Release(&buffer);
    return true;
}

static bool is_in_place(PyObject *place) {
    PyObject *owner, *noted_address;
    Py_ssize_t size, noted_size;
    void *address;
    if (!PyArg_ParseTuple(place, "OOn", &owner, &noted_address, &noted_size) ||
        !find_memory(owner, &address, &size))
        return false;
    if (address == PyLong_AsVoidPtr(noted_address) && size == noted_size)
        return true;
    PyErr_SetString(PyExc_RuntimeError,
                    PyObject_CheckBuffer(owner)
                        ? "the memory of an array that ztile borrows has been replaced, as it is "
                          "by __setstate__ or ctypes.resize; do that first, or give ztile a copy"
                        : "a tensor that ztile borrows has moved, as it does in share_memory_() or "
                          "when it is sent to another process; do that first, or give ztile a "
                          "clone()");
    return false;
}

bool are_in_place(PyObject *places) {
    const Py_ssize_t count = PyTuple_Size(places);
    for (Py_ssize_t i = 0; i < count; i++)
        if (!is_in_place(PyTuple_GetItem(places, i)))
            return false;
    return count >= 0;
}

static PyObject *note_place(PyObject *module, PyObject *owner) {
    (void)module;
    void *address;
    Py_ssize_t size;
    return find_memory(owner, &address, &size)
               ? Py_BuildValue("ONn", owner, PyLong_FromVoidPtr(address), size)
               : NULL;
}

static PyObject *check_places(PyObject *module, PyObject *places) {
    (void)module;
    return are_in_place(places) ? Py_NewRef(Py_None) : NULL;
}

PyMethodDef loan_functions[] = {
    {"note_place", note_place, METH_O, NULL}, {"check_places", check_places, METH_O, NULL}, {0}};
