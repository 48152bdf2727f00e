/* Encoding into a file or into memory. */
#include "extension.h"

#include <ztile/io.h>

PyObject *write_output(const char *path, bool in_memory, encoder *encode, const void *content) {
    zt_error error;
    zt_output *output = NULL;
    char *bytes = NULL;
    size_t size = 0;
    PyThreadState *thread = PyEval_SaveThread();
    zt_status status = in_memory ? zt_output_open_memory(path, &bytes, &size, &output, &error)
                                 : zt_output_open(path, &output, &error);
    if (!status)
        status = encode(output, content, &error);
    if (status)
        zt_output_discard(output);
    else
        status = zt_output_commit(output, &error);
    PyEval_RestoreThread(thread);
    PyObject *result =
        succeeded(status, &error) ? PyBytes_FromStringAndSize(bytes, (Py_ssize_t)size) : NULL;
    free(bytes);
    return result;
}
