/* Drawing one view or a batch of them into Python's arrays. */
#include "extension.h"

#include <ztile/batch.h>
#include <ztile/defaults.h>
#include <ztile/effects.h>

/* ---- Renderers ---- */

static const char renderer_name[] = "ztile.renderer";

static void destroy_renderer(PyObject *capsule) {
    zt_renderer_destroy(PyCapsule_GetPointer(capsule, renderer_name));
}

int to_renderer(PyObject *object, void *result) {
    return (*(zt_renderer **)result = PyCapsule_GetPointer(object, renderer_name)) != NULL;
}

static int to_renderer_desc(PyObject *object, void *result) {
    zt_renderer_desc *desc = result;
    int hiz;
    Py_ssize_t bin_bytes;
    if (!PyArg_ParseTuple(object, "iiipn", &desc->isa, &desc->threads, &desc->tile_size, &hiz,
                          &bin_bytes))
        return false;
    desc->no_hiz = !hiz;
    desc->bin_bytes = (size_t)bin_bytes;
    return true;
}

static PyObject *make_renderer(PyObject *module, PyObject *settings) {
    (void)module;
    zt_renderer_desc desc = {0};
    zt_renderer *renderer;
    zt_error error;
    if (!to_renderer_desc(settings, &desc) ||
        !succeeded(zt_renderer_create(&desc, &renderer, &error), &error))
        return NULL;
    PyObject *capsule = PyCapsule_New(renderer, renderer_name, destroy_renderer);
    if (!capsule)
        zt_renderer_destroy(renderer);
    return capsule;
}

static PyObject *default_threads(PyObject *module, PyObject *unused) {
    (void)module, (void)unused;
    return PyLong_FromLong(zt_default_threads());
}

static PyObject *is_isa_available(PyObject *module, PyObject *arguments) {
    (void)module;
    zt_isa isa;
    return PyArg_ParseTuple(arguments, "i", &isa) ? PyBool_FromLong(zt_isa_available(isa)) : NULL;
}

/* ---- Frames and their images ---- */

int to_frame(PyObject *object, void *result) {
    zt_frame_desc *frame = result;
    *frame = zt_default_frame();
    array background;
    int stream;
    if (!PyArg_ParseTuple(object, "iiiiiO&pi(ddd)(ddd)", &frame->method, &frame->cull,
                          &frame->front_face, &frame->shading, &frame->samples, to_array,
                          &background, &stream, &frame->lighting, &frame->up[0], &frame->up[1],
                          &frame->up[2], &frame->sun[0], &frame->sun[1], &frame->sun[2]) ||
        !is_packed(&background, sizeof frame->background))
        return false;
    if (background.data)
        memcpy(frame->background, background.data, sizeof frame->background);
    frame->stream = stream;
    return true;
}

_Static_assert(sizeof(zt_images) == IMAGE_KINDS * sizeof(zt_image), "a list of images");

/* In the order of zt_images. */
static size_t pixel_bytes(int kind, const zt_frame_desc *frame) {
    const size_t samples = (size_t)frame->samples;
    const size_t bytes[IMAGE_KINDS] = {4,           4,           4,           4, 12, 12, 4,
                                       4 * samples, 4 * samples, 8 * samples, 4, 8,  12};
    return bytes[kind];
}

bool read_image_stacks(PyObject *tuple, size_t views, const zt_frame_desc *frame,
                       image_stack stacks[IMAGE_KINDS]) {
    for (int kind = 0; kind < IMAGE_KINDS; kind++) {
        PyObject *item = PyTuple_GetItem(tuple, kind);
        array values;
        if (!item || !to_writable_array(item, &values) ||
            !read_images(&values, views, frame->camera.width, frame->camera.height,
                         pixel_bytes(kind, frame), &stacks[kind]))
            return false;
    }
    return true;
}

zt_images images_of_view(const image_stack stacks[IMAGE_KINDS], size_t view) {
    zt_image list[IMAGE_KINDS];
    for (int kind = 0; kind < IMAGE_KINDS; kind++)
        list[kind] = image_of_view(&stacks[kind], view);
    zt_images images;
    memcpy(&images, list, sizeof images);
    return images;
}

/* ---- One call of render ---- */

typedef struct render_job {
    scene_object *scene;
    const char *cameras;
    size_t view_count;
    zt_frame_desc frame; /* with the first camera */
    zt_effects_desc effects;
    callbacks callbacks;
    image_stack stacks[IMAGE_KINDS];
    view_profile *profiles;  /* one for each view, or NULL */
    const zt_limits *limits; /* to hold the profiles against, or NULL */
    bool reads_cpu_counters;
    const zt_bounds *boxes;
    size_t box_count;
    bool *answers; /* `box_count` for each view */
} render_job;

/* Effects may need images that the caller did not ask for. Returns false without memory. */
static bool add_missing_images(const render_job *job, zt_images *images, void *added[IMAGE_KINDS]) {
    const unsigned needed = zt_effects_inputs(&job->frame, &job->effects);
    const size_t pixels = (size_t)job->frame.camera.width * (size_t)job->frame.camera.height;
    zt_image list[IMAGE_KINDS];
    memcpy(list, images, sizeof list);
    for (int kind = 0; kind < IMAGE_KINDS; kind++)
        if (needed >> kind & 1 && !list[kind].pixels) {
            list[kind].pixels = added[kind] = malloc(pixels * pixel_bytes(kind, &job->frame));
            if (!added[kind])
                return false;
        }
    memcpy(images, list, sizeof list);
    return true;
}

static zt_status draw_with_effects(const render_job *job, zt_batch_view *view, zt_error *error) {
    void *added[IMAGE_KINDS] = {0};
    const bool has_effects = job->effects.ambient_occlusion || job->effects.edges;
    zt_status status = ZT_ERROR_MEMORY;
    if (has_effects && !add_missing_images(job, &view->images, added))
        *error = (zt_error){status, "out of memory for the images that effects need"};
    else
        status = zt_render(view->renderer, job->scene->scene, &view->frame, &view->images, error);
    if (!status && has_effects)
        status =
            zt_apply_effects(view->renderer, &view->frame, &job->effects, &view->images, error);
    for (int kind = 0; kind < IMAGE_KINDS; kind++)
        free(added[kind]);
    return status;
}

static zt_status begin_view(void *context, zt_batch_view *view, zt_error *error) {
    (void)error;
    const render_job *job = context;
    view->frame = job->frame;
    view->frame.camera = unpack_camera(job->cameras + view->index * CAMERA_BYTES);
    view->images = images_of_view(job->stacks, view->index);
    return ZT_OK;
}

static zt_status measure_view(const render_job *job, const zt_batch_view *view, zt_error *error) {
    view_profile *kept = &job->profiles[view->index];
    if (!keep_profile(zt_renderer_profile(view->renderer), kept)) {
        *error = (zt_error){ZT_ERROR_MEMORY, "out of memory for a profile"};
        return error->status;
    }
    kept->renderer = *zt_renderer_describe(view->renderer);
    if (job->limits)
        zt_cost_stages(&kept->profile, job->scene->scene, &view->frame, &view->images, job->limits,
                       kept->costs);
    return ZT_OK;
}

static zt_status draw_view(void *context, zt_batch_view *view, zt_error *error) {
    const render_job *job = context;
    zt_status status =
        job->reads_cpu_counters ? zt_renderer_use_cpu_counters(view->renderer, error) : ZT_OK;
    if (!status)
        status = draw_with_effects(job, view, error);
    if (!status && job->profiles)
        status = measure_view(job, view, error);
    if (status || !job->frame.occlusion_queries)
        return status;
    return zt_query_boxes(view->renderer, job->boxes, job->box_count,
                          job->answers + view->index * job->box_count, error);
}

/* A lone view uses the caller's renderer, which is warm. A batch makes its own. */
static bool draw_views(render_job *job, zt_renderer *renderer, const zt_renderer_desc *settings) {
    const zt_batch_desc batch = {.view_count = job->view_count,
                                 .begin = begin_view,
                                 .draw = draw_view,
                                 .context = job,
                                 .renderer = *settings};
    zt_error error;
    zt_status status;
    PyThreadState *thread = PyEval_SaveThread();
    if (job->view_count == 1) {
        zt_batch_view view = {.renderer = renderer};
        (void)begin_view(job, &view, &error);
        status = draw_view(job, &view, &error);
    } else {
        status = zt_render_batch(job->scene->scene, &batch, NULL, &error);
    }
    PyEval_RestoreThread(thread);
    return callbacks_succeeded(&job->callbacks) && succeeded(status, &error);
}

static bool read_cameras(render_job *job, PyObject *packed) {
    job->cameras = PyBytes_AsString(packed);
    job->view_count = (size_t)PyBytes_Size(packed) / CAMERA_BYTES;
    if (!job->view_count)
        return refuse("there is no camera to draw with");
    const zt_camera first = job->frame.camera = unpack_camera(job->cameras);
    for (size_t i = 1; i < job->view_count; i++) {
        const zt_camera camera = unpack_camera(job->cameras + i * CAMERA_BYTES);
        if (camera.width != first.width || camera.height != first.height) {
            PyErr_Format(PyExc_ValueError,
                         "cameras that are drawn together need one size, but the first is %dx%d "
                         "and number %zu is %dx%d",
                         first.width, first.height, i, camera.width, camera.height);
            return false;
        }
    }
    return true;
}

static bool read_boxes(render_job *job, const array *boxes, const array *answers) {
    job->frame.occlusion_queries = boxes->data != NULL;
    job->boxes = (const zt_bounds *)boxes->data;
    job->box_count = (size_t)boxes->shape[0];
    job->answers = (bool *)answers->data;
    return is_packed(boxes, job->box_count * sizeof *job->boxes) &&
           is_packed(answers, job->view_count * job->box_count);
}

/* `ambient_occlusion` is -1 for the default. Effects belong to the colour image. */
static void choose_effects(render_job *job, int ambient_occlusion, bool edges) {
    if (!job->stacks[0].first.pixels)
        return;
    job->effects = zt_default_effects(&job->frame);
    job->effects.edges = edges;
    job->effects.scene = job->scene->scene;
    if (ambient_occlusion >= 0)
        job->effects.ambient_occlusion = ambient_occlusion;
}

/* Preparing is weighed against all the frames that were streamed since it was last done, so a loop
 * of single frames pays at most about twice what it would have with foresight. Returns -1 if it has
 * raised. */
static int due_chores(const render_job *job, int allowed, bool looks_for_edits, int threads) {
    const zt_images images = images_of_view(job->stacks, 0);
    const bool shades = images.color.pixels || images.sample_colors.pixels || images.normals.pixels;
    if (!shades || job->frame.shading != ZT_SHADING_SMOOTH)
        allowed &= ~CHORE_NORMALS;
    if (looks_for_edits && !look_for_edits(job->scene, allowed, threads))
        return -1;
    const int found = find_chores(job->scene);
    int chores = found & allowed;
    if (chores & CHORE_PREPARE &&
        !zt_worth_preparing(job->scene->scene, &job->frame,
                            job->scene->streamed_frames + job->view_count))
        chores &= ~CHORE_PREPARE;
    /* A mesh that deforms has to repay its preparing within one call. */
    if (allowed & CHORE_PREPARE && found & CHORE_PREPARE_ALL && !(found & CHORE_REFRESH) &&
        zt_worth_preparing(job->scene->scene, &job->frame, job->view_count))
        chores |= CHORE_PREPARE_ALL;
    return chores;
}

/* Takes None, or a tuple of whether to read the CPU's counters, and the limits or None. */
static bool read_measuring(render_job *job, PyObject *tuple, zt_limits *limits) {
    if (tuple == Py_None)
        return true;
    PyObject *given_limits;
    int reads_cpu_counters;
    if (!PyArg_ParseTuple(tuple, "pO", &reads_cpu_counters, &given_limits) ||
        (given_limits != Py_None && !to_limits(given_limits, limits)))
        return false;
    job->frame.measure = ZT_MEASURE_ALL;
    job->reads_cpu_counters = reads_cpu_counters;
    job->limits = given_limits == Py_None ? NULL : limits;
    job->profiles = PyMem_Calloc(job->view_count, sizeof *job->profiles);
    return job->profiles || PyErr_NoMemory();
}

static PyObject *list_profiles(const render_job *job) {
    PyObject *list = PyList_New(0);
    for (size_t i = 0; list && job->profiles && i < job->view_count; i++)
        append_or_clear(&list, describe_profile(&job->profiles[i]));
    return list;
}

/* Returns the chores that have to be done first, if any of those allowed are due. Otherwise draws,
 * and returns each instance's mesh and each view's profile. Only the first try looks for edits, or
 * a thread that kept making them would hold the frame off for ever. */
static PyObject *render(PyObject *module, PyObject *arguments) {
    (void)module;
    render_job job = {0};
    PyObject *cameras, *images, *shader, *measuring, *result = NULL;
    zt_renderer *renderer;
    zt_renderer_desc settings = {0};
    zt_limits limits;
    array boxes, answers;
    int stacked, ambient_occlusion, edges, allowed_chores, first_try;
    if (!PyArg_ParseTuple(arguments, "O!SpO&O!O&O&ipOOO&O&ip", scene_type, &job.scene, &cameras,
                          &stacked, to_frame, &job.frame, &PyTuple_Type, &images, to_renderer,
                          &renderer, to_renderer_desc, &settings, &ambient_occlusion, &edges,
                          &shader, &measuring, to_array, &boxes, to_writable_array, &answers,
                          &allowed_chores, &first_try) ||
        !read_cameras(&job, cameras) || !read_boxes(&job, &boxes, &answers) ||
        !read_image_stacks(images, stacked ? job.view_count : 0, &job.frame, job.stacks) ||
        !read_measuring(&job, measuring, &limits))
        return NULL;
    job.frame.cancellation = obey_signals(&job.callbacks);
    if (shader != Py_None)
        job.frame.shader = use_shader(&job.callbacks, shader);
    choose_effects(&job, ambient_occlusion, edges);
    if (claim_scene(CLAIM_TO_READ, job.scene)) {
        const int chores = due_chores(&job, allowed_chores, first_try, settings.threads);
        if (chores) {
            result = chores > 0 ? PyLong_FromLong(chores) : NULL;
        } else if (draw_views(&job, renderer, &settings)) {
            job.scene->streamed_frames += job.view_count;
            result = Py_BuildValue("ON", job.scene->meshes, list_profiles(&job));
        }
        release_claim();
    }
    for (size_t i = 0; job.profiles && i < job.view_count; i++)
        free(job.profiles[i].events);
    PyMem_Free(job.profiles);
    return result;
}

static PyObject *default_samples(PyObject *module, PyObject *unused) {
    (void)module, (void)unused;
    return PyLong_FromLong(zt_default_frame().samples);
}

PyMethodDef render_functions[] = {{"make_renderer", make_renderer, METH_O, NULL},
                                  {"default_threads", default_threads, METH_NOARGS, NULL},
                                  {"default_samples", default_samples, METH_NOARGS, NULL},
                                  {"is_isa_available", is_isa_available, METH_VARARGS, NULL},
                                  {"render", render, METH_VARARGS, NULL},
                                  {0}};
