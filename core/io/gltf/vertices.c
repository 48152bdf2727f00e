/* A primitive's attributes, in the forms that a mesh takes. One that is used just as it is stored
 * is converted once, or not at all, and is shared by all the primitives that name its accessor. */
#include "io/gltf/gltf.h"

#include "io/read/srgb.h"
#include "simd/affine.h"

#include <stdio.h>

static zt_gltf_accessor *check_count(zt_gltf *gltf, const zt_gltf_primitive *primitive,
                                     zt_gltf_accessor *accessor, const char *name) {
    if (!accessor || accessor->count >= primitive->stored_count)
        return accessor;
    (void)zt_gltf_malformed(gltf, "%s has %zu elements for %zu vertices", name, accessor->count,
                            primitive->stored_count);
    return NULL;
}

zt_gltf_accessor *zt_gltf_attribute(zt_gltf *gltf, const zt_gltf_primitive *primitive,
                                    const char *name, size_t least_width, size_t most_width) {
    zt_gltf_accessor *accessor = zt_gltf_draco_attribute(gltf, primitive->json, name);
    if (!accessor)
        accessor = zt_gltf_accessor_at(gltf, json_object_get(primitive->json, "attributes"), name,
                                       least_width, most_width);
    else if (!zt_gltf_check_width(gltf, accessor, name, least_width, most_width))
        return NULL;
    return check_count(gltf, primitive, accessor, name);
}

/* ---- Floats and morph targets ---- */

typedef struct widening {
    const zt_gltf_primitive *primitive;
    const zt_gltf_accessor *from;
    float *to, weight;
    size_t width; /* of `to` */
} widening;

static void widen(const void *context, size_t first, size_t end) {
    const widening *job = context;
    for (size_t i = first; i < end; i++)
        zt_gltf_element(job->from, zt_gltf_stored_vertex(job->primitive, i),
                        job->to + i * job->width);
}

static void add_displacements(const void *context, size_t first, size_t end) {
    const widening *job = context;
    for (size_t i = first; i < end; i++) {
        float displacement[4] = {0};
        zt_gltf_element(job->from, zt_gltf_stored_vertex(job->primitive, i), displacement);
        for (size_t k = 0; k < job->width; k++)
            job->to[i * job->width + k] += job->weight * displacement[k];
    }
}

/* Moves `*target` on to the next morph target that displaces an attribute, and returns its weight.
 * That is 0 if there is none. */
static double next_target(zt_gltf *gltf, const zt_gltf_primitive *primitive, const char *name,
                          size_t *target) {
    const json_t *targets = zt_gltf_array(gltf, primitive->json, "targets");
    for (; *target < json_array_size(targets) && zt_gltf_spend(gltf, 1, sizeof(double));
         ++*target) {
        const double weight = json_number_value(json_array_get(primitive->weights, *target));
        if (weight != 0 && json_object_get(json_array_get(targets, *target), name))
            return weight;
    }
    return 0;
}

static bool is_as_stored(zt_gltf *gltf, const zt_gltf_primitive *primitive, const char *name) {
    return !primitive->chosen && next_target(gltf, primitive, name, &(size_t){0}) == 0;
}

/* Fills `to`, unless it is NULL, with the primitive's own morphed values. Returns it if all is
 * well.
 */
static float *morph(zt_gltf *gltf, const zt_gltf_primitive *primitive, const char *name,
                    const zt_gltf_accessor *stored, float *to) {
    const json_t *targets = zt_gltf_array(gltf, primitive->json, "targets");
    const size_t count = primitive->vertex_count, width = stored->width;
    if (!to)
        return NULL;
    zt_gltf_for_ranges(gltf, count, widen, &(widening){primitive, stored, to, 1, width});
    double weight;
    for (size_t i = 0; (weight = next_target(gltf, primitive, name, &i)) != 0; i++) {
        const zt_gltf_accessor *target = check_count(
            gltf, primitive,
            zt_gltf_accessor_at(gltf, json_array_get(targets, i), name, width < 3 ? width : 3, 4),
            name);
        if (target && zt_gltf_spend(gltf, count, sizeof(float)))
            zt_gltf_for_ranges(gltf, count, add_displacements,
                               &(widening){primitive, target, to, (float)weight, width});
    }
    return gltf->status ? NULL : to;
}

/* With `own`, the values are packed floats that no other mesh has, which the caller may change. */
static zt_attribute read_floats(zt_gltf *gltf, const zt_gltf_primitive *primitive, const char *name,
                                size_t width, bool own) {
    zt_gltf_accessor *stored = zt_gltf_attribute(gltf, primitive, name, width, width);
    if (!stored)
        return (zt_attribute){0};
    if (own || !is_as_stored(gltf, primitive, name)) {
        float *floats = zt_gltf_allocate(gltf, primitive->vertex_count, width * sizeof *floats);
        return (zt_attribute){.values = morph(gltf, primitive, name, stored, floats)};
    }
    if (stored->floats.values)
        return stored->floats;
    if (stored->component == ZT_GLTF_FLOAT)
        return stored->floats = zt_gltf_keep(gltf, stored);
    float *floats = zt_gltf_allocate(gltf, stored->count, width * sizeof *floats);
    if (floats)
        zt_gltf_for_ranges(gltf, stored->count, widen,
                           &(widening){primitive, stored, floats, 1, width});
    return stored->floats = (zt_attribute){.values = floats};
}

/* ---- Texture coordinates ---- */

/* The first set stands in for one that the primitive lacks. */
static zt_attribute read_uvs(zt_gltf *gltf, const zt_gltf_primitive *primitive,
                             const zt_gltf_mapping *mapping) {
    char wanted[32];
    (void)snprintf(wanted, sizeof wanted, "TEXCOORD_%zu", mapping->set);
    const bool present = json_object_get(json_object_get(primitive->json, "attributes"), wanted);
    const double *m = mapping->transform;
    const bool moves = m[0] != 1 || m[1] != 0 || m[2] != 0 || m[3] != 0 || m[4] != 1 || m[5] != 0;
    const zt_attribute uvs =
        read_floats(gltf, primitive, present ? wanted : "TEXCOORD_0", 2, moves);
    float *uv = (float *)uvs.values;
    for (size_t i = 0; uv && moves && i < primitive->vertex_count; i++, uv += 2) {
        const double u = uv[0], v = uv[1];
        uv[0] = (float)(m[0] * u + m[1] * v + m[2]);
        uv[1] = (float)(m[3] * u + m[4] * v + m[5]);
    }
    return uvs;
}

/* ---- Colours ---- */

/* glTF's colours are linear, and a mesh's are sRGB. The curve is slow, so a table has the code at
 * each end of many narrow cells. In most cells the two are the same. */
enum { CELLS = 4096 };

static const uint8_t *srgb_codes(zt_gltf *gltf) {
    if (!gltf->srgb_codes && (gltf->srgb_codes = zt_gltf_scratch(gltf, CELLS + 2, 1)))
        for (int cell = 0; cell < CELLS + 2; cell++)
            gltf->srgb_codes[cell] = zt_linear_to_srgb((double)cell / CELLS);
    return gltf->srgb_codes;
}

typedef struct encoding {
    const uint8_t *codes;
    const zt_gltf_accessor *from;
    uint8_t (*to)[4];
} encoding;

static void encode_colors(const void *context, size_t first, size_t end) {
    const encoding *job = context;
    for (size_t i = first; i < end; i++) {
        float color[4] = {[3] = 1};
        zt_gltf_element(job->from, i, color);
        for (int c = 0; c < 3; c++) {
            const double value = zt_clamp(color[c], 0, 1);
            const uint8_t *ends = job->codes + (int)(value * CELLS);
            job->to[i][c] = ends[0] == ends[1] ? ends[0] : zt_linear_to_srgb(value);
        }
        job->to[i][3] = zt_unit_to_byte(color[3]);
    }
}

static zt_attribute read_colors(zt_gltf *gltf, const zt_gltf_primitive *primitive) {
    zt_gltf_accessor *stored = zt_gltf_attribute(gltf, primitive, "COLOR_0", 3, 4);
    if (!stored)
        return (zt_attribute){0};
    /* Integer colours have to be normalized, though some exporters forget to say so. */
    zt_gltf_accessor from = *stored;
    from.normalized = true;
    const bool shared = is_as_stored(gltf, primitive, "COLOR_0");
    if (shared && stored->colors.values)
        return stored->colors;
    if (!shared) {
        const size_t count = primitive->vertex_count, size = from.width * sizeof(float);
        from.elements = (const char *)morph(gltf, primitive, "COLOR_0", &from,
                                            zt_gltf_scratch(gltf, count, size));
        from.component = ZT_GLTF_FLOAT;
        from.count = count;
        from.stride = size;
    }
    const encoding job = {srgb_codes(gltf), &from, zt_gltf_allocate(gltf, from.count, 4)};
    if (!gltf->status)
        zt_gltf_for_ranges(gltf, from.count, encode_colors, &job);
    const zt_attribute colors = {.values = job.to};
    return shared ? stored->colors = colors : colors;
}

/* ---- All of them ---- */

bool zt_gltf_read_vertices(zt_gltf *gltf, const zt_gltf_primitive *primitive,
                           const zt_gltf_material *material, zt_mesh_desc *mesh) {
    const zt_reader *reader = gltf->reader;
    const zt_attribute positions = read_floats(gltf, primitive, "POSITION", 3, primitive->skin);
    mesh->positions = positions.values;
    mesh->position_stride = positions.stride;
    if (zt_reader_wants_normals(reader))
        mesh->normals = read_floats(gltf, primitive, "NORMAL", 3, primitive->skin);
    if (zt_needs_uvs(reader, material->made, 1))
        mesh->uvs = read_uvs(gltf, primitive, &material->mapping);
    if (material->has_term_mapping)
        mesh->term_uvs = read_uvs(gltf, primitive, &material->term_mapping);
    if (!reader->desc.no_appearance || material->made->alpha_mode == ZT_ALPHA_CUTOUT)
        mesh->colors = read_colors(gltf, primitive);
    return !gltf->status &&
           (!primitive->skin || zt_gltf_apply_skin(gltf, primitive, (float *)mesh->positions,
                                                   (float *)mesh->normals.values));
}
