/* What the files of ztile._core share. The module is private: the package around it converts and
 * checks arguments, and this half owns the library's objects and keeps threads apart.
 *
 * A function that returns bool or a pointer has raised an exception when it returns false or NULL.
 * All of them need the GIL. */
#ifndef PYTHON_EXTENSION_H
#define PYTHON_EXTENSION_H

#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <ztile/inspect.h>
#include <ztile/profile.h>

/* The module's functions, a table from each file. */
extern PyMethodDef camera_functions[], claim_functions[], drawing_functions[], geometry_functions[],
    image_functions[], loan_functions[], material_functions[], model_functions[], pass_functions[],
    profile_functions[], render_functions[];

/* ---- module.c ---- */

/* Raises the exception that suits a status, unless it is ZT_OK. */
bool succeeded(zt_status status, const zt_error *error);

/* The same for a method that has no result: None, or NULL. */
PyObject *none_if_succeeded(zt_status status, const zt_error *error);

/* Raises ValueError. */
bool refuse(const char *message);

/* Takes over the reference to `item`. If that is NULL or cannot be added, it drops the list. */
void append_or_clear(PyObject **list, PyObject *item);

/* The last step of a type's tp_dealloc. */
void free_object(PyObject *object);

/* ---- arrays.c ---- */

enum { MOST_DIMENSIONS = 5 };

/* Where an array's items lie. It holds no reference, so the array has to be kept in another way. */
typedef struct array {
    char *data; /* NULL for None */
    int dimensions;
    Py_ssize_t item_bytes, shape[MOST_DIMENSIONS], strides[MOST_DIMENSIONS];
} array;

/* Converters for PyArg_ParseTuple's "O&". */
int to_array(PyObject *object, void *result);
int to_writable_array(PyObject *object, void *result);

/* Takes a packed row of bytes as a zt_block, or None as an empty one. */
int to_block(PyObject *object, void *result);

/* Takes a packed array of exactly `bytes`, or None. */
bool is_packed(const array *values, size_t bytes);

/* Takes an array as rows of `row_bytes` each, or None as no rows. */
bool read_rows(const array *rows, size_t row_bytes, size_t *count, size_t *stride);

/* An image for each of several views. */
typedef struct image_stack {
    zt_image first;
    Py_ssize_t view_stride;
} image_stack;

/* Takes an array of one image or a stack of `views`, or None. `views` is 0 for a lone image. */
bool read_images(const array *values, size_t views, int width, int height, size_t pixel_bytes,
                 image_stack *stack);

static inline zt_image image_of_view(const image_stack *stack, size_t view) {
    char *pixels = stack->first.pixels;
    return (zt_image){pixels ? pixels + (Py_ssize_t)view * stack->view_stride : NULL,
                      stack->first.row_stride};
}

/* ---- memory.c ---- */

extern PyType_Spec memory_spec;
extern PyTypeObject *memory_type;

/* A read-only buffer over memory that `owner` keeps. */
PyObject *expose_memory(const void *bytes, size_t size, PyObject *owner);

/* ---- loans.c ---- */

/* Takes a tuple of what note_place gave, and raises if any of that memory has moved since. */
bool are_in_place(PyObject *places);

/* ---- cameras.c ---- */

/* A camera crosses the boundary as this many doubles, which _camera.py names. */
enum { CAMERA_NUMBERS = 31, CAMERA_BYTES = CAMERA_NUMBERS * sizeof(double) };

zt_camera unpack_camera(const char *bytes);
int to_camera(PyObject *object, void *result);

/* ---- materials.c ---- */

/* Fills `materials` from a tuple of tuples, which keeps their textures. */
bool read_materials(PyObject *tuple, zt_material *materials);

/* ---- mesh.c ---- */

typedef struct mesh_object {
    PyObject_HEAD;
    zt_mesh *mesh;
    PyObject *keeper; /* what holds the mesh's memory: a model, or the arrays and textures */
    PyObject *places; /* of the memory that it borrows, for are_in_place; may be NULL */
    zt_material *materials;
    bool owned; /* and not a model's */

    bool borrows_shape;   /* its vertices or faces lie in arrays that the user can write to */
    bool watched;         /* and has not promised to leave alone */
    uint64_t fingerprint; /* of those arrays, when they were last looked at */
    bool deforms;         /* they have changed, so preparing is unlikely to pay */
    bool stale_shape;     /* they have changed since the mesh was last prepared */

    bool prepared;
    bool needs_normals;    /* it has none, or they were computed for an earlier shape */
    bool given_normals;    /* by the user or a file, so they are never computed unasked */
    double crease_degrees; /* for computing them */

    uint64_t mark; /* see new_mark */
} mesh_object;

extern PyType_Spec mesh_spec;
extern PyTypeObject *mesh_type;

/* Converts a Mesh that has been initialised. */
int to_mesh(PyObject *object, void *result);

/* Takes None, or a tuple of an array and its rate that has the right count for the mesh. */
bool read_attribute(PyObject *tuple, size_t value_bytes, const zt_mesh_desc *mesh,
                    zt_attribute *attribute);

/* A number that no mesh is marked with yet, for telling in one pass which have been met. */
uint64_t new_mark(void);

/* May release the GIL, so the caller has claimed the mesh. */
uint64_t take_fingerprint(const zt_mesh *mesh, int threads);

/* ---- scene.c ---- */

typedef struct scene_object {
    PyObject_HEAD;
    zt_scene *scene;
    /* A list with each instance's Mesh, or None once it is removed. Images keep the list that they
     * were drawn from, so while it is shared it only grows. */
    PyObject *meshes;
    PyObject *distinct;     /* the same without repeats; NULL until distinct_meshes is asked */
    size_t streamed_frames; /* since the scene was last prepared */
} scene_object;

extern PyType_Spec scene_spec;
extern PyTypeObject *scene_type;

/* A borrowed list, which holds until the scene is edited. */
PyObject *distinct_meshes(scene_object *scene);

/* ---- chores.c: what must be done to meshes before they are used ---- */

enum {
    CHORE_REFRESH = 1, /* dropping the prepared shapes of what has changed */
    CHORE_NORMALS = 2,
    CHORE_PREPARE = 4, /* the meshes that do not deform */
    CHORE_PREPARE_ALL = 8,
    /* Preparing the meshes whose arrays the user may change. Methods in object space read a
     * triangle several times, and must find the same each time even if another thread is writing to
     * it. */
    CHORE_FREEZE = 16,
    CHORES_THAT_PREPARE = CHORE_PREPARE | CHORE_PREPARE_ALL | CHORE_FREEZE
};

/* Reads the mesh's arrays, and notes it if they have changed. This comes before anything is made
 * from them, so that the fingerprint is that of the arrays that it was made from. It raises if an
 * edit has put an index out of range. */
bool watch_mesh(mesh_object *mesh, int threads);

/* Watches each mesh that has something which these chores would make again after an edit. For this
 * and the next, the caller has claimed the scene to read or change it. */
bool look_for_edits(scene_object *scene, int chores, int threads);

/* The chores that would change something. */
int find_chores(scene_object *scene);

PyObject *scene_list_chores(scene_object *scene, PyObject *arguments);
PyObject *scene_do_chores(scene_object *scene, PyObject *arguments);

/* ---- claims.c ---- */

typedef enum claim_kind {
    CLAIM_TO_READ,
    CLAIM_TO_EDIT_SCENE,
    CLAIM_TO_CHANGE_MESHES,
    CLAIM_EVERYTHING
} claim_kind;

/* Waits until this thread may use a scene with its meshes, or a list of meshes and Nones. A thread
 * has one claim at a time, and must release it. */
bool claim_scene(claim_kind kind, scene_object *scene);
bool claim_meshes(claim_kind kind, PyObject *meshes);
bool claim_mesh(claim_kind kind, scene_object *scene_or_null, mesh_object *mesh);
void release_claim(void);

/* Is above 0 while the library has called into Python on this thread. */
extern _Thread_local int callback_depth;

/* ---- callbacks.c: Python code that runs while the library works ---- */

typedef struct callbacks {
    PyObject *shader; /* borrowed */
    unsigned long caller;
    double next_check_ms; /* for signals */
    _Atomic bool failed;
    PyObject *exception[3]; /* the first that was raised, as PyErr_Fetch gives it */
} callbacks;

/* Starts `state` afresh. */
zt_cancellation obey_signals(callbacks *state);

/* Needs a frame that obeys signals through the same state, since that is how it is stopped. */
zt_fragment_shader use_shader(callbacks *state, PyObject *shader);

/* Raises what a callback raised, if one did. */
bool callbacks_succeeded(callbacks *state);

/* ---- render.c ---- */

enum { IMAGE_KINDS = 13 };

/* Converts the tuple that _render.py makes. It leaves the camera alone. */
int to_frame(PyObject *object, void *result);
int to_renderer(PyObject *object, void *result);

/* Takes a tuple of a writable array or None for each member of zt_images, of the frame's size. */
bool read_image_stacks(PyObject *tuple, size_t views, const zt_frame_desc *frame,
                       image_stack stacks[IMAGE_KINDS]);
zt_images images_of_view(const image_stack stacks[IMAGE_KINDS], size_t view);

/* ---- output.c ---- */

struct zt_output;
typedef zt_status encoder(struct zt_output *output, const void *content, zt_error *error);

/* Writes a file and returns no bytes, or else returns the bytes that such a file would have. */
PyObject *write_output(const char *path, bool in_memory, encoder *encode, const void *content);

/* ---- profile.c ---- */

typedef struct view_profile {
    zt_profile profile;
    zt_event *events; /* the profile's, which the caller frees */
    zt_renderer_desc renderer;
    zt_stage_cost costs[ZT_STAGE_COUNT]; /* all zero unless there were limits */
} view_profile;

/* Needs no GIL and raises nothing. It returns false without memory. */
bool keep_profile(const zt_profile *profile, view_profile *kept);

PyObject *describe_profile(const view_profile *kept);
int to_limits(PyObject *object, void *result);

/* ---- models.c ---- */

typedef struct warning_log {
    FILE *stream;
    char *text;
    size_t size;
} warning_log;

bool open_warning_log(warning_log *log);

/* For the library to call, without the GIL. */
void log_warning(void *context, const char *message);

/* Takes over `result`, which may be NULL. Pairs it with the warnings, each ended by a 0 byte. */
PyObject *close_warning_log(warning_log *log, PyObject *result);

int to_model(PyObject *object, void *result);

#endif
