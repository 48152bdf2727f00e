/* What the package does to a scene's meshes by itself: preparing them, giving them normals, and
 * doing both again when their arrays have changed. */
#include "extension.h"

static int chores_of(const mesh_object *mesh) {
    const int preparing = CHORE_PREPARE_ALL | (mesh->deforms ? 0 : CHORE_PREPARE) |
                          (mesh->borrows_shape ? CHORE_FREEZE : 0);
    return (mesh->stale_shape ? CHORE_REFRESH : 0) | (mesh->needs_normals ? CHORE_NORMALS : 0) |
           (mesh->prepared && !mesh->stale_shape ? 0 : preparing);
}

/* The chores that an edit would bring about. There are none while nothing has been made from the
 * arrays, since a streamed frame reads them as they are. */
static int chores_after_edit(const mesh_object *mesh) {
    return (mesh->prepared && !mesh->stale_shape ? CHORE_REFRESH : 0) |
           (mesh->given_normals || mesh->needs_normals ? 0 : CHORE_NORMALS);
}

/* The library checks indices when a mesh is made, and afterwards only holds them within range. */
static bool has_sound_faces(const zt_mesh *mesh) {
    zt_mesh *again = NULL;
    zt_error error;
    const zt_status status = zt_mesh_create(zt_mesh_describe(mesh), &again, &error);
    zt_mesh_destroy(again);
    return succeeded(status, &error);
}

bool watch_mesh(mesh_object *mesh, int threads) {
    const uint64_t fingerprint =
        mesh->watched ? take_fingerprint(mesh->mesh, threads) : mesh->fingerprint;
    if (fingerprint == mesh->fingerprint)
        return true;
    if (!has_sound_faces(mesh->mesh))
        return false;
    if (chores_after_edit(mesh)) {
        mesh->deforms = true;
        mesh->stale_shape = mesh->prepared;
        mesh->needs_normals = !mesh->given_normals;
    }
    mesh->fingerprint = fingerprint;
    return true;
}

bool look_for_edits(scene_object *scene, int chores, int threads) {
    for (Py_ssize_t i = 0, count = PyList_Size(scene->distinct); i < count; i++) {
        mesh_object *mesh = (mesh_object *)PyList_GetItem(scene->distinct, i);
        if (chores & chores_after_edit(mesh) && !watch_mesh(mesh, threads))
            return false;
    }
    return true;
}

int find_chores(scene_object *scene) {
    int chores = 0;
    for (Py_ssize_t i = 0, count = PyList_Size(scene->distinct); i < count; i++)
        chores |= chores_of((mesh_object *)PyList_GetItem(scene->distinct, i));
    return chores;
}

/* Returns those of the given chores that are due. */
PyObject *scene_list_chores(scene_object *scene, PyObject *arguments) {
    int chores, threads;
    if (!PyArg_ParseTuple(arguments, "ii", &chores, &threads) || !claim_scene(CLAIM_TO_READ, scene))
        return NULL;
    const bool sound = look_for_edits(scene, chores, threads);
    chores &= find_chores(scene);
    release_claim();
    return sound ? PyLong_FromLong(chores) : NULL;
}

/* The library's calls for a whole scene pass over what has been done before, however stale. */
static zt_status redo_mesh(const mesh_object *mesh, int chores, const zt_prepare_desc *desc,
                           zt_error *error) {
    const bool had_normals = zt_mesh_describe(mesh->mesh)->normals.values;
    if (chores & CHORE_REFRESH)
        zt_mesh_unprepare(mesh->mesh);
    return chores & CHORE_NORMALS && had_normals
               ? zt_mesh_compute_normals(mesh->mesh, mesh->crease_degrees, desc->threads, error)
               : ZT_OK;
}

/* Runs without the GIL. The meshes that need each chore are gathered in a scene of their own. */
static zt_status run_chores(mesh_object *const *meshes, size_t count, int chores,
                            const zt_prepare_desc *desc, zt_error *error) {
    zt_scene *to_prepare = NULL, *to_shade = NULL;
    zt_status status = zt_scene_create(&to_prepare, error);
    if (!status)
        status = zt_scene_create(&to_shade, error);
    for (size_t i = 0; i < count && !status; i++) {
        const int own = chores & chores_of(meshes[i]);
        status = redo_mesh(meshes[i], own, desc, error);
        if (!status && own & CHORES_THAT_PREPARE)
            status = zt_scene_add(to_prepare, meshes[i]->mesh, NULL, error);
        if (!status && own & CHORE_NORMALS)
            status = zt_scene_add(to_shade, meshes[i]->mesh, NULL, error);
    }
    if (!status)
        status = zt_scene_add_missing_normals(to_shade, desc, error);
    if (!status)
        status = zt_scene_prepare(to_prepare, desc, error);
    zt_scene_destroy(to_prepare);
    zt_scene_destroy(to_shade);
    return status;
}

/* Work that fails or is cancelled may still have prepared some meshes, whose shapes can then go
 * stale. The rest is simply tried again. */
static void note_chores(mesh_object *mesh, int finished) {
    mesh->needs_normals &= !(finished & CHORE_NORMALS);
    mesh->prepared = zt_mesh_prepared_bytes(mesh->mesh) > 0;
    mesh->stale_shape &= mesh->prepared && !(finished & CHORE_REFRESH);
}

PyObject *scene_do_chores(scene_object *scene, PyObject *arguments) {
    int chores, threads;
    if (!PyArg_ParseTuple(arguments, "ii", &chores, &threads) ||
        !claim_scene(CLAIM_TO_CHANGE_MESHES, scene))
        return NULL;
    const size_t count = (size_t)PyList_Size(scene->distinct);
    mesh_object **meshes = PyMem_Calloc(count, sizeof(mesh_object *));
    bool sound = meshes != NULL;
    if (!meshes)
        PyErr_NoMemory();
    for (size_t i = 0; sound && i < count; i++) {
        meshes[i] = (mesh_object *)PyList_GetItem(scene->distinct, (Py_ssize_t)i);
        sound = !(chores & chores_of(meshes[i])) || watch_mesh(meshes[i], threads);
    }
    if (!sound) {
        PyMem_Free((void *)meshes);
        release_claim();
        return NULL;
    }
    chores &= find_chores(scene);
    callbacks state;
    const zt_prepare_desc desc = {.threads = threads, .cancellation = obey_signals(&state)};
    zt_error error;
    PyThreadState *thread = PyEval_SaveThread();
    const zt_status status = run_chores(meshes, count, chores, &desc, &error);
    PyEval_RestoreThread(thread);
    for (size_t i = 0; i < count; i++)
        note_chores(meshes[i], status ? 0 : chores);
    if (!status && chores & CHORES_THAT_PREPARE)
        scene->streamed_frames = 0;
    PyMem_Free(meshes);
    release_claim();
    return callbacks_succeeded(&state) ? none_if_succeeded(status, &error) : NULL;
}
