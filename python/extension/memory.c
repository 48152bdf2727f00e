/* Memory that NumPy arrays stand on: the library's own arrays, and recycled room for images. */
#include "extension.h"

#include <sys/mman.h>

typedef struct block {
    void *bytes;
    size_t size;
} block;

typedef struct memory_object {
    PyObject_HEAD;
    block block;
    PyObject *owner; /* NULL if the block is this object's own, and writable */
} memory_object;

PyTypeObject *memory_type;

/* Touching fresh pages costs more than drawing on them, and malloc hands large blocks back to the
 * system. So the last few images to be freed are kept for the next frames, oldest first. */
enum { MOST_SPARES = 16, MOST_SPARE_BYTES = 256 << 20, HUGE_PAGE = 2 << 20 };
static block spares[MOST_SPARES];
static size_t spare_count, spare_bytes;

static void *take_spare(size_t number) {
    const block taken = spares[number];
    memmove(spares + number, spares + number + 1, (--spare_count - number) * sizeof *spares);
    spare_bytes -= taken.size;
    return taken.bytes;
}

static void *allocate(size_t size) {
    for (size_t i = spare_count; i-- > 0;)
        if (spares[i].size == size)
            return take_spare(i);
    void *bytes;
    if (posix_memalign(&bytes, size >= HUGE_PAGE ? HUGE_PAGE : 64, size))
        return NULL;
    if (size >= HUGE_PAGE)
        (void)madvise(bytes, size, MADV_HUGEPAGE);
    return bytes;
}

static void recycle(block freed) {
    if (!freed.bytes || freed.size > MOST_SPARE_BYTES) {
        free(freed.bytes);
        return;
    }
    while (spare_count == MOST_SPARES || spare_bytes + freed.size > MOST_SPARE_BYTES)
        free(take_spare(0));
    spares[spare_count++] = freed;
    spare_bytes += freed.size;
}

static PyObject *memory_new(PyTypeObject *type, PyObject *arguments, PyObject *keywords) {
    (void)keywords;
    Py_ssize_t size;
    if (!PyArg_ParseTuple(arguments, "n", &size))
        return NULL;
    memory_object *self = (memory_object *)PyType_GenericAlloc(type, 0);
    if (!self)
        return NULL;
    self->block = (block){allocate((size_t)size), (size_t)size};
    if (self->block.bytes)
        return (PyObject *)self;
    Py_DECREF(self);
    return PyErr_Format(PyExc_MemoryError, "out of memory for %zd bytes of images", size);
}

PyObject *expose_memory(const void *bytes, size_t size, PyObject *owner) {
    memory_object *self = (memory_object *)PyType_GenericAlloc(memory_type, 0);
    if (self) {
        self->block = (block){(void *)bytes, size};
        self->owner = Py_NewRef(owner);
    }
    return (PyObject *)self;
}

static int memory_get_buffer(PyObject *object, Py_buffer *buffer, int flags) {
    const memory_object *self = (memory_object *)object;
    return PyBuffer_FillInfo(buffer, object, self->block.bytes, (Py_ssize_t)self->block.size,
                             self->owner != NULL, flags);
}

static void memory_dealloc(memory_object *self) {
    if (self->owner)
        Py_DECREF(self->owner);
    else
        recycle(self->block);
    free_object((PyObject *)self);
}

PyType_Spec memory_spec = {.name = "ztile._core.Memory",
                           .basicsize = sizeof(memory_object),
                           .flags = Py_TPFLAGS_DEFAULT,
                           .slots = (PyType_Slot[]){{Py_tp_new, memory_new},
                                                    {Py_tp_dealloc, memory_dealloc},
                                                    {Py_bf_getbuffer, memory_get_buffer},
                                                    {0}}};
