/* From 3MF's build items to a model: a mesh for each object that is shown, and an instance for each
 * time that one is placed. Components can multiply, so they are counted before any is placed. */
#include "io/3mf/document.h"

#include "base/vector.h"

#include <stdlib.h>

typedef struct building {
    zt_3mf_document *document;
    zt_reader *reader;
    zt_3mf_resource **shown; /* the objects that need a mesh */
    size_t shown_count;
    bool hides_something, shows_stand_in;
    zt_mesh *empty_mesh; /* lets what is not shown keep its instance number */
} building;

static zt_status refuse_object(const building *job, const zt_3mf_reference *reference,
                               zt_status status, const char *cause) {
    return zt_fail(job->reader->error, status, "%s: %.*s: object %u %s", job->reader->file.path,
                   ZT_TEXT_ARGUMENTS(reference->member->name), reference->id, cause);
}

/* ---- Resolving and counting ---- */

static zt_status refuse_depth(const building *job) {
    return zt_fail(job->reader->error, ZT_ERROR_LIMIT,
                   "%s: components are nested more than %d deep", job->reader->file.path,
                   ZT_MAX_NODE_DEPTH);
}

static zt_status find_target(const building *job, zt_3mf_reference *reference) {
    const zt_status status = zt_3mf_read_part(job->document, reference->member);
    if (status)
        return status;
    reference->target =
        zt_3mf_find(zt_3mf_part_of(job->document, reference->member), reference->id, ZT_3MF_OBJECT);
    if (!reference->target)
        return refuse_object(job, reference, ZT_ERROR_FORMAT, "is placed but never defined");
    return reference->target->object.is_being_resolved
               ? refuse_object(job, reference, ZT_ERROR_FORMAT, "is a component of itself")
               : ZT_OK;
}

/* Visits each object once. `depth` is that of the object's components. */
static zt_status resolve(const building *job, zt_3mf_object *object, int depth) {
    if (object->components.count && depth > ZT_MAX_NODE_DEPTH)
        return refuse_depth(job);
    object->is_being_resolved = true;
    size_t below = 0;
    for (size_t i = 0; i < object->components.count; i++) {
        zt_3mf_reference *reference = &object->components.items[i];
        zt_status status = find_target(job, reference);
        if (!status && !reference->target->object.placements)
            status = resolve(job, &reference->target->object, depth + 1);
        if (status)
            return status;
        const zt_3mf_object *child = &reference->target->object;
        if (depth + child->height > ZT_MAX_NODE_DEPTH)
            return refuse_depth(job);
        object->height = child->height >= object->height ? child->height + 1 : object->height;
        if ((below += child->placements) > ZT_MAX_3MF_PLACEMENTS)
            return zt_fail(job->reader->error, ZT_ERROR_LIMIT,
                           "%s: objects are placed more than %d times", job->reader->file.path,
                           ZT_MAX_3MF_PLACEMENTS);
    }
    object->is_being_resolved = false;
    object->placements = below + 1;
    return ZT_OK;
}

/* ---- Meshes ---- */

/* The type of an object that has components is ignored, since theirs count. */
static bool is_printed(const zt_3mf_reference *reference) {
    const zt_3mf_object *object = &reference->target->object;
    return reference->printing == ZT_3MF_UNSTATED ? !object->is_other || object->components.count
                                                  : reference->printing == ZT_3MF_PRINTED;
}

static zt_status list_shown(building *job, const zt_3mf_references *references) {
    zt_status status = ZT_OK;
    for (size_t i = 0; i < references->count && !status; i++) {
        const zt_3mf_reference *reference = &references->items[i];
        zt_3mf_object *object = &reference->target->object;
        job->hides_something |= !is_printed(reference);
        if (!is_printed(reference) || object->is_shown)
            continue;
        if (object->has_beam_lattice)
            return refuse_object(job, reference, ZT_ERROR_UNSUPPORTED,
                                 "has a beam lattice, which is not supported");
        object->is_shown = true;
        job->shows_stand_in |= object->is_stand_in;
        if (object->triangle_count)
            job->shown[job->shown_count++] = reference->target;
        status = list_shown(job, &object->components);
    }
    return status;
}

/* Hands the object's vertices and triangles to the model. */
static zt_status make_mesh(zt_reader *reader, zt_3mf_object *object, zt_mesh_desc *desc) {
    zt_faces faces = {.channels[ZT_CORNER_VERTEX] = {.items = object->triangles,
                                                     .count = 3 * object->triangle_count}};
    zt_polygons polygons = {.allocator = reader->desc.allocator,
                            .vertex_count = object->vertex_count,
                            .wide_positions = object->positions,
                            .lists = &faces,
                            .list_count = 1};
    const zt_status status = zt_polygons_narrow(reader, &polygons, object->origin);
    object->positions = polygons.wide_positions;
    desc->positions = zt_model_adopt_large(reader->model, polygons.positions);
    desc->vertex_count = object->vertex_count;
    desc->indices = zt_model_adopt_large(reader->model, object->triangles);
    desc->triangle_count = object->triangle_count;
    object->triangles = NULL;
    if (status)
        return status;
    return desc->positions && desc->indices
               ? zt_model_add_mesh(reader->model, desc, &object->mesh, reader->error)
               : zt_out_of_memory(reader->error);
}

static zt_status make_meshes(const building *job) {
    zt_reader *reader = job->reader;
    zt_mesh_desc *descs = zt_allocate_zeroed(job->shown_count, sizeof *descs);
    if (!descs)
        return zt_out_of_memory(reader->error);
    zt_status status = ZT_OK;
    if (zt_reader_wants_uvs(reader)) /* which 3MF keeps together with the colours */
        status = zt_3mf_describe_appearance(job->document, job->shown, job->shown_count, descs);
    for (size_t i = 0; i < job->shown_count && !status; i++)
        status = make_mesh(reader, &job->shown[i]->object, &descs[i]);
    free(descs);
    return status;
}

/* ---- Instances ---- */

static zt_status add_instance(building *job, const zt_3mf_reference *reference,
                              const double world[12], bool shown) {
    const zt_3mf_object *object = &reference->target->object;
    const zt_vector origin = zt_transform_point(world, zt_vector_of(object->origin));
    double transform[12], sum = 0;
    memcpy(transform, world, sizeof transform);
    transform[3] = origin.x, transform[7] = origin.y, transform[11] = origin.z;
    for (int i = 0; i < 12; i++)
        sum += transform[i];
    if (!isfinite(sum))
        return refuse_object(job, reference, ZT_ERROR_FORMAT, "has a transform that is not finite");
    zt_mesh **mesh = shown && object->mesh ? &reference->target->object.mesh : &job->empty_mesh;
    zt_model *model = job->reader->model;
    const zt_status status =
        *mesh ? ZT_OK : zt_model_add_mesh(model, &(zt_mesh_desc){0}, mesh, job->reader->error);
    return status ? status : zt_model_add_instance(model, *mesh, transform, job->reader->error);
}

/* `parent` takes the coordinates of `part`, which holds the references, to those of the root. */
static zt_status place(building *job, const zt_3mf_references *references, const zt_3mf_part *part,
                       const double parent[12], bool parent_shown) {
    zt_status status = ZT_OK;
    for (size_t i = 0; i < references->count && !status; i++) {
        const zt_3mf_reference *reference = &references->items[i];
        const zt_3mf_resource *target = reference->target;
        const bool shown = parent_shown && is_printed(reference);
        double world[12];
        zt_affine_compose(parent, reference->transform, world);
        /* Each part has a unit of its own. */
        for (int element = 0; element < 12; element++)
            world[element] *= element % 4 < 3 ? target->part->millimetres / part->millimetres : 1;
        if (target->object.has_mesh)
            status = add_instance(job, reference, world, shown);
        if (!status)
            status = place(job, &target->object.components, target->part, world, shown);
    }
    return status;
}

zt_status zt_3mf_build(zt_3mf_document *document) {
    static const double identity[12] = {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0};
    zt_reader *reader = document->reader;
    building job = {.document = document, .reader = reader};
    zt_status status = resolve(&job, &(zt_3mf_object){.components = document->items}, 1);
    if (status)
        return status;
    job.shown = zt_allocate(document->resource_count, sizeof(zt_3mf_resource *));
    status = job.shown ? list_shown(&job, &document->items) : zt_out_of_memory(reader->error);
    if (!status && !job.shown_count)
        status =
            zt_fail(reader->error, ZT_ERROR_FORMAT, "%s: has no triangles%s", reader->file.path,
                    !document->items.count ? ", since it has no build items"
                    : job.hides_something  ? " that are to be printed"
                                           : "");
    if (!status && job.shows_stand_in)
        zt_reader_warn(reader,
                       "%s: slices are not drawn, only the coarse meshes that stand for them",
                       reader->file.path);
    status = status ? status : make_meshes(&job);
    status = status ? status : place(&job, &document->items, document->root, identity, true);
    free(job.shown);
    return status;
}
