/* Making cameras, and passing them to and from Python as lists of doubles. */
#include "extension.h"

#include <ztile/io.h>

/* The numbers are the width, height, projection and whether it is a fisheye, then the pose, and
 * then these. */
enum { FIRST_OF_POSE = 4, FIRST_FIELD = FIRST_OF_POSE + 12 };
#define AT(field) offsetof(zt_camera, field)
static const size_t fields[CAMERA_NUMBERS - FIRST_FIELD] = {AT(fx),
                                                            AT(fy),
                                                            AT(cx),
                                                            AT(cy),
                                                            AT(near_distance),
                                                            AT(far_distance),
                                                            AT(distortion.k1),
                                                            AT(distortion.k2),
                                                            AT(distortion.p1),
                                                            AT(distortion.p2),
                                                            AT(distortion.k3),
                                                            AT(distortion.k4),
                                                            AT(distortion.k5),
                                                            AT(distortion.k6),
                                                            AT(distortion.r8)};

zt_camera unpack_camera(const char *bytes) {
    double numbers[CAMERA_NUMBERS];
    memcpy(numbers, bytes, sizeof numbers);
    zt_camera camera = {.width = (int)numbers[0],
                        .height = (int)numbers[1],
                        .projection = numbers[2] != 0 ? ZT_ORTHOGRAPHIC : ZT_PERSPECTIVE,
                        .distortion.fisheye = numbers[3] != 0};
    memcpy(camera.pose, numbers + FIRST_OF_POSE, sizeof camera.pose);
    for (int i = FIRST_FIELD; i < CAMERA_NUMBERS; i++)
        memcpy((char *)&camera + fields[i - FIRST_FIELD], &numbers[i], sizeof(double));
    return camera;
}

static PyObject *pack_camera(const zt_camera *camera) {
    double numbers[CAMERA_NUMBERS] = {camera->width, camera->height, camera->projection,
                                      camera->distortion.fisheye};
    memcpy(numbers + FIRST_OF_POSE, camera->pose, sizeof camera->pose);
    for (int i = FIRST_FIELD; i < CAMERA_NUMBERS; i++)
        memcpy(&numbers[i], (const char *)camera + fields[i - FIRST_FIELD], sizeof(double));
    return PyBytes_FromStringAndSize((const char *)numbers, sizeof numbers);
}

int to_camera(PyObject *object, void *result) {
    if (PyBytes_Size(object) != CAMERA_BYTES)
        return refuse("a camera has the wrong size");
    *(zt_camera *)result = unpack_camera(PyBytes_AsString(object));
    return true;
}

static PyObject *look_at(PyObject *module, PyObject *arguments) {
    (void)module;
    zt_view_desc view;
    zt_camera camera;
    zt_error error;
    if (!PyArg_ParseTuple(arguments, "(ii)(ddd)(ddd)(ddd)dddd", &view.width, &view.height,
                          &view.eye[0], &view.eye[1], &view.eye[2], &view.target[0],
                          &view.target[1], &view.target[2], &view.up[0], &view.up[1], &view.up[2],
                          &view.fov_degrees, &view.ortho_height, &view.near_distance,
                          &view.far_distance) ||
        !succeeded(zt_camera_look_at(&view, &camera, &error), &error))
        return NULL;
    return pack_camera(&camera);
}

static PyObject *from_opengl(PyObject *module, PyObject *arguments) {
    (void)module;
    array view, projection;
    int width, height;
    zt_camera camera;
    zt_error error;
    if (!PyArg_ParseTuple(arguments, "O&O&(ii)", to_array, &view, to_array, &projection, &width,
                          &height) ||
        !is_packed(&view, sizeof(double[16])) || !is_packed(&projection, sizeof(double[16])) ||
        !succeeded(zt_camera_from_opengl((const double *)view.data, (const double *)projection.data,
                                         width, height, &camera, &error),
                   &error))
        return NULL;
    return pack_camera(&camera);
}

static bool read_framing(PyObject *tuple, zt_framing_desc *desc) {
    array given[4]; /* the eye, target, up and pose */
    int ortho_fit;
    if (!PyArg_ParseTuple(tuple, "(ii)O&O&O&O&ddp(dddd)ddii", &desc->width, &desc->height, to_array,
                          &given[0], to_array, &given[1], to_array, &given[2], to_array, &given[3],
                          &desc->fov_degrees, &desc->ortho_height, &ortho_fit, &desc->fx, &desc->fy,
                          &desc->cx, &desc->cy, &desc->near_distance, &desc->far_distance,
                          &desc->up_axis, &desc->view))
        return false;
    desc->ortho_fit = ortho_fit;
    const double **const members[] = {&desc->eye, &desc->target, &desc->up, &desc->pose};
    for (int i = 0; i < 4; i++) {
        if (!is_packed(&given[i], (i < 3 ? 3 : 12) * sizeof(double)))
            return false;
        *members[i] = (const double *)given[i].data;
    }
    return true;
}

static PyObject *fit_cameras(PyObject *module, PyObject *arguments) {
    (void)module;
    scene_object *scene;
    PyObject *tuple, *list = NULL;
    Py_ssize_t count;
    zt_framing_desc desc = {0};
    if (!PyArg_ParseTuple(arguments, "O!On", scene_type, &scene, &tuple, &count) ||
        !read_framing(tuple, &desc))
        return NULL;
    if (count < 1 || count > ZT_MAX_VIEWS)
        return PyErr_Format(PyExc_ValueError, "an orbit has 1 to %d views, not %zd", ZT_MAX_VIEWS,
                            count);
    zt_camera *cameras = PyMem_Calloc((size_t)count, sizeof *cameras);
    if (!cameras)
        return PyErr_NoMemory();
    if (claim_scene(CLAIM_TO_READ, scene)) {
        zt_error error;
        PyThreadState *thread = PyEval_SaveThread();
        const zt_status status = zt_camera_fit(scene->scene, &desc, cameras, (size_t)count, &error);
        PyEval_RestoreThread(thread);
        release_claim();
        list = succeeded(status, &error) ? PyList_New(0) : NULL;
    }
    for (Py_ssize_t i = 0; list && i < count; i++)
        append_or_clear(&list, pack_camera(&cameras[i]));
    PyMem_Free(cameras);
    return list;
}

/* Returns a list of each view's camera and name, and the warnings. */
static PyObject *load_cameras(PyObject *module, PyObject *arguments) {
    (void)module;
    const char *path;
    warning_log log;
    zt_cameras_desc desc = {.warn = log_warning, .context = &log};
    if (!PyArg_ParseTuple(arguments, "y(ii)i", &path, &desc.width, &desc.height,
                          &desc.applied_transform) ||
        !open_warning_log(&log))
        return NULL;
    zt_error error;
    zt_cameras *file = NULL;
    PyThreadState *thread = PyEval_SaveThread();
    const zt_status status = zt_cameras_load(path, &desc, &file, &error);
    PyEval_RestoreThread(thread);
    PyObject *list = succeeded(status, &error) ? PyList_New(0) : NULL;
    const zt_named_camera *view;
    for (size_t i = 0; list && (view = zt_cameras_view(file, i)); i++)
        append_or_clear(&list, Py_BuildValue("Ny", pack_camera(&view->camera), view->name));
    zt_cameras_destroy(file);
    return close_warning_log(&log, list);
}

PyMethodDef camera_functions[] = {{"look_at", look_at, METH_VARARGS, NULL},
                                  {"from_opengl", from_opengl, METH_VARARGS, NULL},
                                  {"fit_cameras", fit_cameras, METH_VARARGS, NULL},
                                  {"load_cameras", load_cameras, METH_VARARGS, NULL},
                                  {0}};
