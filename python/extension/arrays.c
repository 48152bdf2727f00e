/* Finds where arrays lie, and checks that the library will stay inside them. */
#include "extension.h"

#include <ztile/blocks.h>

static int locate(PyObject *object, int flags, array *result) {
    *result = (array){0};
    if (object == Py_None)
        return true;
    Py_buffer buffer;
    if (PyObject_GetBuffer(object, &buffer, flags))
        return false;
    const bool fits = buffer.ndim <= MOST_DIMENSIONS;
    *result = (array){
        .data = buffer.buf, .dimensions = fits ? buffer.ndim : 0, .item_bytes = buffer.itemsize};
    for (int i = 0; i < result->dimensions; i++) {
        result->shape[i] = buffer.shape[i];
        result->strides[i] = buffer.strides[i];
    }
    PyBuffer_Release(&buffer);
    return fits || refuse("an array has too many dimensions");
}

int to_array(PyObject *object, void *result) { return locate(object, PyBUF_STRIDES, result); }

int to_writable_array(PyObject *object, void *result) {
    return locate(object, PyBUF_STRIDES | PyBUF_WRITABLE, result);
}

/* Whether the dimensions from `first` on are packed, and come to `bytes`. */
static bool ends_packed(const array *values, int first, size_t bytes) {
    Py_ssize_t step = values->item_bytes;
    for (int i = values->dimensions - 1; i >= first; i--) {
        if (values->shape[i] > 1 && values->strides[i] != step)
            return false;
        step *= values->shape[i];
    }
    return (size_t)step == bytes;
}

/* The bytes from one element to the next along an axis, or 0 if they overlap or run backwards. */
static size_t stride_along(const array *values, int axis, size_t element_bytes) {
    if (values->shape[axis] <= 1)
        return element_bytes;
    const Py_ssize_t stride = values->strides[axis];
    return stride >= (Py_ssize_t)element_bytes ? (size_t)stride : 0;
}

bool is_packed(const array *values, size_t bytes) {
    return !values->data || ends_packed(values, 0, bytes) ||
           refuse("an array has the wrong size, or is not packed");
}

int to_block(PyObject *object, void *result) {
    array bytes;
    if (!to_array(object, &bytes))
        return false;
    *(zt_block *)result = (zt_block){bytes.data, (size_t)bytes.shape[0]};
    return is_packed(&bytes, (size_t)bytes.shape[0]);
}

bool read_rows(const array *rows, size_t row_bytes, size_t *count, size_t *stride) {
    *count = *stride = 0;
    if (!rows->data)
        return true;
    *count = (size_t)rows->shape[0];
    *stride = stride_along(rows, 0, row_bytes);
    return (rows->dimensions && *stride && ends_packed(rows, 1, row_bytes)) ||
           refuse("an array's rows have the wrong size or layout");
}

bool read_images(const array *values, size_t views, int width, int height, size_t pixel_bytes,
                 image_stack *stack) {
    *stack = (image_stack){0};
    if (!values->data)
        return true;
    const int rows = views > 0; /* the axis that they lie along */
    const size_t row_bytes = (size_t)width * pixel_bytes;
    *stack = (image_stack){{values->data, stride_along(values, rows, row_bytes)},
                           views ? values->strides[0] : 0};
    return (values->dimensions >= rows + 2 && (!views || (size_t)values->shape[0] == views) &&
            values->shape[rows] == height && values->shape[rows + 1] == width &&
            stack->first.row_stride && ends_packed(values, rows + 1, row_bytes)) ||
           refuse("an image has the wrong size or layout");
}
