/* Loading and generating models, and writing their caches. */
#include "extension.h"

#include <ztile/io.h>

/* ---- Warnings, which may come on any thread and so are kept until the call has ended ---- */

bool open_warning_log(warning_log *log) {
    log->stream = open_memstream(&log->text, &log->size);
    return log->stream || PyErr_NoMemory();
}

void log_warning(void *context, const char *message) {
    (void)fwrite(message, 1, strlen(message) + 1, ((warning_log *)context)->stream);
}

PyObject *close_warning_log(warning_log *log, PyObject *result) {
    (void)fclose(log->stream);
    PyObject *pair = result ? Py_BuildValue("Ny#", result, log->text, (Py_ssize_t)log->size) : NULL;
    free(log->text);
    return pair;
}

/* ---- Models ---- */

static const char model_name[] = "ztile.model";

int to_model(PyObject *object, void *result) {
    return (*(zt_model **)result = PyCapsule_GetPointer(object, model_name)) != NULL;
}

static void destroy_model(PyObject *capsule) {
    zt_model_destroy(PyCapsule_GetPointer(capsule, model_name));
}

/* The model, its number of meshes, its up axis and the millimetres in its unit. */
static PyObject *wrap_model(zt_model *model) {
    PyObject *capsule = PyCapsule_New(model, model_name, destroy_model);
    if (!capsule) {
        zt_model_destroy(model);
        return NULL;
    }
    return Py_BuildValue("Nnid", capsule, (Py_ssize_t)zt_model_mesh_count(model),
                         zt_model_up_axis(model), zt_model_unit_millimetres(model));
}

/* The descriptor points into `tuple`. Its list of asset folders is the caller's to free. */
static bool read_loading(PyObject *tuple, int threads, warning_log *log, zt_load_desc *desc) {
    PyObject *folders, *cache_folder;
    int appearance, use_cache;
    Py_ssize_t texture_bytes;
    *desc = (zt_load_desc){.threads = threads, .warn = log_warning, .context = log};
    if (!PyArg_ParseTuple(tuple, "pO!npO", &appearance, &PyTuple_Type, &folders, &texture_bytes,
                          &use_cache, &cache_folder) ||
        (cache_folder != Py_None && !PyArg_Parse(cache_folder, "y", &desc->cache_folder)))
        return false;
    desc->no_appearance = !appearance;
    desc->keep_normals = true;
    desc->texture_bytes = (size_t)texture_bytes;
    desc->use_cache = use_cache;
    desc->asset_folder_count = (size_t)PyTuple_Size(folders);
    const char **paths = PyMem_Calloc(desc->asset_folder_count, sizeof *paths);
    bool read = paths || PyErr_NoMemory();
    for (size_t i = 0; read && i < desc->asset_folder_count; i++)
        read = PyArg_Parse(PyTuple_GetItem(folders, (Py_ssize_t)i), "y", &paths[i]);
    desc->asset_folders = paths;
    if (read && open_warning_log(log))
        return true;
    PyMem_Free(paths);
    return false;
}

static PyObject *load_model(PyObject *module, PyObject *arguments) {
    (void)module;
    const char *path;
    PyObject *loading;
    int threads;
    warning_log log;
    zt_load_desc desc;
    if (!PyArg_ParseTuple(arguments, "yOi", &path, &loading, &threads) ||
        !read_loading(loading, threads, &log, &desc))
        return NULL;
    zt_error error;
    zt_model *model;
    PyThreadState *thread = PyEval_SaveThread();
    const zt_status status = zt_model_load(path, &desc, &model, &error);
    PyEval_RestoreThread(thread);
    PyMem_Free((void *)desc.asset_folders);
    return close_warning_log(&log, succeeded(status, &error) ? wrap_model(model) : NULL);
}

/* Returns the cache's path, and the warnings. */
static PyObject *write_cache(PyObject *module, PyObject *arguments) {
    (void)module;
    const char *path;
    PyObject *loading;
    int threads;
    Py_ssize_t memory_bytes;
    warning_log log;
    zt_cache_desc desc;
    if (!PyArg_ParseTuple(arguments, "yOin", &path, &loading, &threads, &memory_bytes) ||
        !read_loading(loading, threads, &log, &desc.load))
        return NULL;
    desc.memory_bytes = (size_t)memory_bytes;
    zt_error error;
    zt_output *output;
    char written[PATH_MAX];
    PyThreadState *thread = PyEval_SaveThread();
    zt_status status = zt_cache_encode(path, &desc, &output, NULL, &error);
    if (!status) {
        (void)snprintf(written, sizeof written, "%s", zt_output_path(output));
        status = zt_output_commit(output, &error);
    }
    PyEval_RestoreThread(thread);
    PyMem_Free((void *)desc.load.asset_folders);
    return close_warning_log(&log,
                             succeeded(status, &error) ? PyUnicode_DecodeFSDefault(written) : NULL);
}

/* Leaves the threads alone. */
static int to_workload(PyObject *object, void *result) {
    zt_generate_desc *desc = result;
    Py_ssize_t triangles;
    unsigned long long seed;
    int shuffle;
    if (!PyArg_ParseTuple(object, "inKdip", &desc->workload, &triangles, &seed, &desc->size,
                          &desc->layers, &shuffle))
        return false;
    desc->triangles = (size_t)triangles;
    desc->seed = seed;
    desc->shuffle = shuffle;
    return true;
}

static zt_status encode_workload(zt_output *output, const void *desc, zt_error *error) {
    return zt_ply_generate(output, desc, NULL, NULL, error);
}

static PyObject *generate_file(PyObject *module, PyObject *arguments) {
    (void)module;
    const char *path;
    zt_generate_desc desc = {0};
    if (!PyArg_ParseTuple(arguments, "yO&i", &path, to_workload, &desc, &desc.threads))
        return NULL;
    return write_output(path, false, encode_workload, &desc);
}

static PyObject *generate_model(PyObject *module, PyObject *arguments) {
    (void)module;
    zt_generate_desc desc = {0};
    if (!PyArg_ParseTuple(arguments, "O&i", to_workload, &desc, &desc.threads))
        return NULL;
    zt_error error;
    zt_model *model;
    PyThreadState *thread = PyEval_SaveThread();
    const zt_status status = zt_model_generate(&desc, &model, &error);
    PyEval_RestoreThread(thread);
    return succeeded(status, &error) ? wrap_model(model) : NULL;
}

PyMethodDef model_functions[] = {{"load_model", load_model, METH_VARARGS, NULL},
                                 {"write_cache", write_cache, METH_VARARGS, NULL},
                                 {"generate_file", generate_file, METH_VARARGS, NULL},
                                 {"generate_model", generate_model, METH_VARARGS, NULL},
                                 {0}};
