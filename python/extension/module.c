/* The module ztile._core, and the library's errors as exceptions. */
#include "extension.h"

#include <ztile/blocks.h>

bool succeeded(zt_status status, const zt_error *error) {
    if (!status)
        return true;
    PyObject *type = status == ZT_ERROR_MEMORY        ? PyExc_MemoryError
                     : status == ZT_ERROR_UNSUPPORTED ? PyExc_NotImplementedError
                     : status == ZT_ERROR_FILE        ? PyExc_OSError
                                                      : PyExc_ValueError;
    /* A path in the message need not be UTF-8, and "%s" replaces the bytes that are not. */
    PyErr_Format(type, "%s", error->message);
    return false;
}

PyObject *none_if_succeeded(zt_status status, const zt_error *error) {
    return succeeded(status, error) ? Py_NewRef(Py_None) : NULL;
}

bool refuse(const char *message) {
    PyErr_SetString(PyExc_ValueError, message);
    return false;
}

void append_or_clear(PyObject **list, PyObject *item) {
    if (!item || PyList_Append(*list, item))
        Py_CLEAR(*list);
    Py_XDECREF(item);
}

void free_object(PyObject *object) {
    PyTypeObject *type = Py_TYPE(object);
    ((freefunc)PyType_GetSlot(type, Py_tp_free))(object);
    Py_DECREF(type);
}

static bool add_type(PyObject *module, PyType_Spec *spec, PyTypeObject **type) {
    *type = (PyTypeObject *)PyType_FromSpec(spec);
    return *type && !PyModule_AddType(module, *type);
}

static bool fill_module(PyObject *module) {
    PyMethodDef *const tables[] = {camera_functions,   claim_functions,    drawing_functions,
                                   geometry_functions, image_functions,    loan_functions,
                                   model_functions,    material_functions, pass_functions,
                                   profile_functions,  render_functions};
    for (size_t i = 0; i < sizeof tables / sizeof(PyMethodDef *); i++)
        if (PyModule_AddFunctions(module, tables[i]))
            return false;
    return add_type(module, &memory_spec, &memory_type) &&
           add_type(module, &mesh_spec, &mesh_type) && add_type(module, &scene_spec, &scene_type) &&
           !PyModule_AddStringConstant(module, "VERSION", ZT_VERSION) &&
           !PyModule_AddIntConstant(module, "BLOCK_LAYOUT", zt_block_layout()) &&
           !PyModule_AddIntMacro(module, CHORE_REFRESH) &&
           !PyModule_AddIntMacro(module, CHORE_NORMALS) &&
           !PyModule_AddIntMacro(module, CHORE_PREPARE) &&
           !PyModule_AddIntMacro(module, CHORE_PREPARE_ALL) &&
           !PyModule_AddIntMacro(module, CHORE_FREEZE);
}

PyMODINIT_FUNC PyInit__core(void);

PyMODINIT_FUNC PyInit__core(void) {
    static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "ztile._core", .m_size = -1};
    PyObject *module = PyModule_Create(&definition);
    if (module && !fill_module(module))
        Py_CLEAR(module);
    return module;
}
