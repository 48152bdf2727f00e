/* Keeps threads apart while they run without the GIL. The library lets many threads read an object,
 * or one change it, and a mesh may be in several scenes. So each call first claims what it uses,
 * in a queue that the GIL guards. Claims that conflict go in their order of arrival, and since a
 * thread has only one, they cannot deadlock. */
#include "extension.h"

#include <time.h>

typedef struct claim {
    struct claim *next;
    claim_kind kind;
    scene_object *scene; /* or NULL */
    PyObject *meshes;    /* a list of those besides the scene's, or NULL */
    bool granted;
} claim;

static claim *queue;
static _Thread_local claim *own_claim;
_Thread_local int callback_depth;

/* Marks each mesh of a list, and tells whether any had the mark `sought`. */
static bool mark_list(PyObject *meshes, uint64_t mark, uint64_t sought) {
    for (Py_ssize_t i = 0; meshes && i < PyList_Size(meshes); i++) {
        PyObject *item = PyList_GetItem(meshes, i);
        if (item == Py_None)
            continue;
        if (((mesh_object *)item)->mark == sought)
            return true;
        ((mesh_object *)item)->mark = mark;
    }
    return false;
}

static bool mark_meshes(const claim *one, uint64_t mark, uint64_t sought) {
    return mark_list(one->meshes, mark, sought) ||
           (one->scene && mark_list(one->scene->meshes, mark, sought));
}

static bool conflict(const claim *a, const claim *b) {
    if (a->kind == CLAIM_EVERYTHING || b->kind == CLAIM_EVERYTHING)
        return true;
    if (a->kind == CLAIM_TO_READ && b->kind == CLAIM_TO_READ)
        return false;
    if (a->scene && a->scene == b->scene)
        return true;
    if (a->kind != CLAIM_TO_CHANGE_MESHES && b->kind != CLAIM_TO_CHANGE_MESHES)
        return false;
    const uint64_t in_a = new_mark(), in_b = new_mark();
    return mark_meshes(a, in_a, in_b) || mark_meshes(b, in_b, in_a);
}

/* A later claim may have been granted before an edit gave the two a mesh in common. */
static bool must_wait(const claim *own) {
    bool earlier = true;
    for (const claim *other = queue; other; other = other->next) {
        if (other == own)
            earlier = false;
        else if ((earlier || other->granted) && conflict(own, other))
            return true;
    }
    return false;
}

/* Polling leaves no lock behind in a forked child, and gives signals their turn. */
static bool wait_for_turn(const claim *own) {
    enum { FIRST_PAUSE_NS = 20000, LONGEST_PAUSE_NS = 2000000 };
    for (long pause_ns = FIRST_PAUSE_NS; must_wait(own);
         pause_ns += pause_ns < LONGEST_PAUSE_NS ? pause_ns / 4 : 0) {
        PyThreadState *thread = PyEval_SaveThread();
        (void)nanosleep(&(struct timespec){.tv_nsec = pause_ns}, NULL);
        PyEval_RestoreThread(thread);
        if (PyErr_CheckSignals())
            return false;
    }
    return true;
}

static bool have_their_memory(PyObject *meshes) {
    for (Py_ssize_t i = 0; meshes && i < PyList_Size(meshes); i++) {
        PyObject *item = PyList_GetItem(meshes, i);
        PyObject *places = item == Py_None ? NULL : ((mesh_object *)item)->places;
        if (places && !are_in_place(places))
            return false;
    }
    return meshes != NULL;
}

static bool take_claim(claim wanted) {
    if (own_claim || callback_depth) {
        PyErr_SetString(PyExc_RuntimeError,
                        "a shader or a signal handler cannot use scenes while ztile is at work");
        return false;
    }
    /* Not on the stack, since Python ends daemon threads wherever they are. */
    claim *own = own_claim = PyMem_Malloc(sizeof *own);
    if (!own)
        return PyErr_NoMemory();
    *own = wanted;
    Py_XINCREF(own->meshes);
    claim **end = &queue;
    while (*end)
        end = &(*end)->next;
    *end = own;
    own->granted = wait_for_turn(own);
    const bool reads_arrays = own->kind == CLAIM_TO_READ || own->kind == CLAIM_TO_CHANGE_MESHES;
    if (own->granted && (!reads_arrays ||
                         have_their_memory(own->scene ? distinct_meshes(own->scene) : own->meshes)))
        return true;
    release_claim();
    return false;
}

bool claim_scene(claim_kind kind, scene_object *scene) {
    return take_claim((claim){.kind = kind, .scene = scene});
}

bool claim_meshes(claim_kind kind, PyObject *meshes) {
    return take_claim((claim){.kind = kind, .meshes = meshes});
}

bool claim_mesh(claim_kind kind, scene_object *scene, mesh_object *mesh) {
    PyObject *list = Py_BuildValue("[O]", mesh);
    const bool claimed = list && take_claim((claim){.kind = kind, .scene = scene, .meshes = list});
    Py_XDECREF(list);
    return claimed;
}

void release_claim(void) {
    claim **link = &queue;
    while (*link != own_claim)
        link = &(*link)->next;
    *link = own_claim->next;
    PyObject *meshes = own_claim->meshes;
    PyMem_Free(own_claim);
    own_claim = NULL;
    Py_XDECREF(meshes);
}

/* ---- Forks, which wait for other threads' calls so that the child finds nothing half changed */

static PyObject *before_fork(PyObject *module, PyObject *unused) {
    (void)module, (void)unused;
    return take_claim((claim){.kind = CLAIM_EVERYTHING}) ? Py_NewRef(Py_None) : NULL;
}

static PyObject *after_fork_in_parent(PyObject *module, PyObject *unused) {
    (void)module, (void)unused;
    if (own_claim && own_claim->kind == CLAIM_EVERYTHING)
        release_claim();
    return Py_NewRef(Py_None);
}

static PyObject *after_fork_in_child(PyObject *module, PyObject *unused) {
    /* The other claims' threads are not in this process. */
    queue = own_claim;
    if (queue)
        queue->next = NULL;
    return after_fork_in_parent(module, unused);
}

static PyObject *is_in_a_call(PyObject *module, PyObject *unused) {
    (void)module, (void)unused;
    return PyBool_FromLong(own_claim || callback_depth);
}

PyMethodDef claim_functions[] = {{"before_fork", before_fork, METH_NOARGS, NULL},
                                 {"after_fork_in_parent", after_fork_in_parent, METH_NOARGS, NULL},
                                 {"after_fork_in_child", after_fork_in_child, METH_NOARGS, NULL},
                                 {"is_in_a_call", is_in_a_call, METH_NOARGS, NULL},
                                 {0}};
