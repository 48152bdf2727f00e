/* The functions on points, segments and facets of ztile/geometry.h. They are quick, and keep the
 * GIL. Points cross the boundary as packed doubles, and come back as bytes. */
#include "extension.h"

#include <ztile/geometry.h>

static bool read_points(PyObject *object, void *result, size_t bytes) {
    array values;
    if (!to_array(object, &values) || !is_packed(&values, bytes))
        return false;
    if (!values.data)
        return refuse("a point is missing");
    memcpy(result, values.data, bytes);
    return true;
}

static int to_vector(PyObject *object, void *result) {
    return read_points(object, result, sizeof(zt_vector));
}

static int to_segment(PyObject *object, void *result) {
    return read_points(object, result, sizeof(zt_segment));
}

static int to_facet(PyObject *object, void *result) {
    array corners;
    if (!to_array(object, &corners))
        return false;
    zt_facet *facet = result;
    *facet = (zt_facet){(const zt_vector *)corners.data, (size_t)corners.shape[0]};
    return is_packed(&corners, facet->count * sizeof(zt_vector)) &&
           (facet->count >= 3 || refuse("a facet needs at least 3 corners"));
}

static PyObject *pack_points(const void *points, size_t count) {
    return PyBytes_FromStringAndSize(points, (Py_ssize_t)(count * sizeof(zt_vector)));
}

static PyObject *facet_normal(PyObject *module, PyObject *corners) {
    (void)module;
    zt_facet facet;
    if (!to_facet(corners, &facet))
        return NULL;
    const zt_vector normal = zt_facet_normal(facet);
    return pack_points(&normal, 1);
}

/* ---- Projective mapping ---- */

static PyObject *project_point(PyObject *module, PyObject *arguments) {
    (void)module;
    zt_camera camera;
    zt_vector point;
    if (!PyArg_ParseTuple(arguments, "O&O&", to_camera, &camera, to_vector, &point))
        return NULL;
    point = zt_project_point(&camera, point);
    return pack_points(&point, 1);
}

static PyObject *project_facet(PyObject *module, PyObject *arguments) {
    (void)module;
    zt_camera camera;
    zt_facet facet;
    if (!PyArg_ParseTuple(arguments, "O&O&", to_camera, &camera, to_facet, &facet))
        return NULL;
    zt_vector *corners = PyMem_Calloc(facet.count, sizeof *corners);
    if (!corners)
        return PyErr_NoMemory();
    PyObject *result = zt_project_facet(&camera, facet, corners) ? pack_points(corners, facet.count)
                                                                 : Py_NewRef(Py_None);
    PyMem_Free(corners);
    return result;
}

/* ---- Intersection ---- */

static PyObject *intersect_lines(PyObject *module, PyObject *arguments) {
    (void)module;
    zt_segment a, b;
    double t = 0;
    if (!PyArg_ParseTuple(arguments, "O&O&", to_segment, &a, to_segment, &b))
        return NULL;
    const zt_meeting meeting = zt_intersect_lines(a, b, &t);
    return Py_BuildValue("id", meeting, t);
}

static PyObject *intersect_segments(PyObject *module, PyObject *arguments) {
    (void)module;
    zt_segment a, b;
    double t[2] = {0};
    if (!PyArg_ParseTuple(arguments, "O&O&", to_segment, &a, to_segment, &b))
        return NULL;
    const zt_meeting meeting = zt_intersect_segments(a, b, t);
    return Py_BuildValue("i(dd)", meeting, t[0], t[1]);
}

static PyObject *intersect_line_plane(PyObject *module, PyObject *arguments) {
    (void)module;
    zt_segment line;
    zt_facet plane;
    double t = 0;
    if (!PyArg_ParseTuple(arguments, "O&O&", to_segment, &line, to_facet, &plane))
        return NULL;
    const zt_meeting meeting = zt_intersect_line_plane(line, plane, &t);
    return Py_BuildValue("id", meeting, t);
}

/* The first call counts the segments, and the second stores them. */
static PyObject *intersect_facets(PyObject *module, PyObject *arguments) {
    (void)module;
    zt_facet a, b;
    size_t capacity = 0, count = 0;
    if (!PyArg_ParseTuple(arguments, "O&O&", to_facet, &a, to_facet, &b))
        return NULL;
    (void)zt_intersect_facets(a, b, NULL, 0, &capacity);
    zt_segment *segments = PyMem_Calloc(capacity, sizeof *segments);
    if (!segments)
        return PyErr_NoMemory();
    const zt_meeting meeting = zt_intersect_facets(a, b, segments, capacity, &count);
    PyObject *result = Py_BuildValue("iN", meeting, pack_points(segments, 2 * capacity));
    PyMem_Free(segments);
    return result;
}

/* ---- Containment, depth and visibility ---- */

static PyObject *contains(PyObject *module, PyObject *arguments) {
    (void)module;
    zt_facet facet;
    zt_vector point;
    int by_angles;
    if (!PyArg_ParseTuple(arguments, "O&O&i", to_facet, &facet, to_vector, &point, &by_angles))
        return NULL;
    return PyLong_FromLong(by_angles ? zt_contains_by_angles(facet, point)
                                     : zt_contains_by_crossings(facet, point));
}

static PyObject *facet_hides(PyObject *module, PyObject *arguments) {
    (void)module;
    zt_facet facet;
    zt_vector point;
    zt_tolerance tolerance;
    if (!PyArg_ParseTuple(arguments, "O&O&dd", to_facet, &facet, to_vector, &point,
                          &tolerance.pixels, &tolerance.relative_depth))
        return NULL;
    return PyBool_FromLong(zt_facet_hides(facet, point, tolerance));
}

static PyObject *compare_facets(PyObject *module, PyObject *arguments) {
    (void)module;
    zt_facet first, second;
    zt_tolerance tolerance;
    if (!PyArg_ParseTuple(arguments, "O&O&dd", to_facet, &first, to_facet, &second,
                          &tolerance.pixels, &tolerance.relative_depth))
        return NULL;
    return PyLong_FromLong(zt_compare_facets(first, second, tolerance));
}

static PyObject *split_facet(PyObject *module, PyObject *arguments) {
    (void)module;
    zt_facet facet, other;
    if (!PyArg_ParseTuple(arguments, "O&O&", to_facet, &facet, to_facet, &other))
        return NULL;
    const size_t most_corners = 2 * facet.count;
    zt_vector *corners = PyMem_Calloc(2 * most_corners, sizeof *corners);
    if (!corners)
        return PyErr_NoMemory();
    zt_facet_part before = {.corners = corners}, behind = {.corners = corners + most_corners};
    zt_split_facet(facet, other, &before, &behind);
    PyObject *result = Py_BuildValue("NN", pack_points(before.corners, before.count),
                                     pack_points(behind.corners, behind.count));
    PyMem_Free(corners);
    return result;
}

static PyObject *normal_facing(PyObject *module, PyObject *arguments) {
    (void)module;
    zt_vector sight, normal;
    if (!PyArg_ParseTuple(arguments, "O&O&", to_vector, &sight, to_vector, &normal))
        return NULL;
    return PyLong_FromLong(zt_normal_facing(sight, normal));
}

static PyObject *facet_facing(PyObject *module, PyObject *arguments) {
    (void)module;
    zt_facet facet;
    zt_projection projection;
    zt_vector viewer;
    if (!PyArg_ParseTuple(arguments, "O&iO&", to_facet, &facet, &projection, to_vector, &viewer))
        return NULL;
    return PyLong_FromLong(zt_facet_facing(facet, projection, viewer));
}

PyMethodDef geometry_functions[] = {
    {"facet_normal", facet_normal, METH_O, NULL},
    {"project_point", project_point, METH_VARARGS, NULL},
    {"project_facet", project_facet, METH_VARARGS, NULL},
    {"intersect_lines", intersect_lines, METH_VARARGS, NULL},
    {"intersect_segments", intersect_segments, METH_VARARGS, NULL},
    {"intersect_line_plane", intersect_line_plane, METH_VARARGS, NULL},
    {"intersect_facets", intersect_facets, METH_VARARGS, NULL},
    {"contains", contains, METH_VARARGS, NULL},
    {"facet_hides", facet_hides, METH_VARARGS, NULL},
    {"compare_facets", compare_facets, METH_VARARGS, NULL},
    {"split_facet", split_facet, METH_VARARGS, NULL},
    {"normal_facing", normal_facing, METH_VARARGS, NULL},
    {"facet_facing", facet_facing, METH_VARARGS, NULL},
    {0}};
