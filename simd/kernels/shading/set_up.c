/* Sets triangles up for shading, one to a lane, and writes their records. */
#include "simd/kernels/shading/fetch.h"
#include "simd/kernels/shading/triples.h"
#include "simd/kernels/shading/work.h"

_Static_assert(offsetof(zt_kernel_material, terms) == 32, "a plain material loads as two rows");

/* A group of triangles, and the vector of them that is being set up. */
typedef struct batch {
    const shaded_instance *instance;
    const zt_kernel_mesh *mesh;
    const uint32_t *triangles;
    corner_source positions, normals, colors, uvs, term_uvs;
    const zt_hierarchy *shape; /* in place of `positions`, unless it is NULL */
    bool has_terms;
    int first;
    char *records[LANES];
} batch;

LANE_INLINE void put_row(const batch *b, record_row row, triple first, vfloat last) {
    const vint columns[4] = {float_bits(first.x), float_bits(first.y), float_bits(first.z),
                             float_bits(last)};
    char *rows[LANES];
    UNROLLED_FOR (int lane = 0; lane < LANES; lane++)
        rows[lane] = b->records[lane] + row_offset(row);
    store_rows(rows, columns);
}

/* A triangle's material, whose words go into the spare places of its record's rows. */
typedef struct material {
    vfloat color[4], cutoff;
    vint flags, texture[2];
} material;

LANE_INLINE material fetch_materials(const batch *b) {
    const zt_kernel_mesh *mesh = b->mesh;
    vint words[2][4];
    if (mesh->triangle_materials) {
        const uint32_t *triangles = b->triangles + b->first;
        const char *rows[2][LANES];

        UNROLLED_FOR (int lane = 0; lane < LANES; lane++) {
            rows[0][lane] = (const char *)zt_material_of(mesh, triangles[lane]);
            rows[1][lane] = rows[0][lane] + 16;
        }
        load_rows(rows[0], words[0]);
        load_rows(rows[1], words[1]);
    } else {
        int32_t only[8];
        memcpy(only, mesh->materials, sizeof only);
        UNROLLED_FOR (int k = 0; k < 8; k++)
            words[k / 4][k % 4] = ints(only[k]);
    }
    /* Zeros stand for the defaults, which are white and a cutoff of a half. Shifting a float left
     * drops its sign, so that -0 counts too. */
    const vint *color = words[0], *rest = words[1];
    const vmask white = equal_ints((color[0] | color[1] | color[2] | color[3]) << 1, ints(0));
    const vint textured = ints(mesh->uvs.array.values ? TEXTURED : 0);
    material found = {
        .cutoff =
            select_floats(equal_ints(rest[3] << 1, ints(0)), floats(0.5f), bits_float(rest[3])),
        .flags = select_ints(equal_ints(rest[0] | rest[1], ints(0)), ints(0), textured) |
                 select_ints(equal_ints(rest[2], ints(ZT_CUT_OUT)),
                             ints(mesh->alpha_modes & ZT_CUT_OUT_BIT ? CUT_OUT : 0), ints(0)) |
                 select_ints(equal_ints(rest[2], ints(ZT_BLENDED)),
                             ints(mesh->alpha_modes & ZT_BLENDED_BIT ? BLENDED : 0), ints(0)),
        .texture = {rest[0], rest[1]}};
    UNROLLED_FOR (int c = 0; c < 4; c++)
        found.color[c] = select_floats(white, floats(1), bits_float(color[c]));
    return found;
}

/* Gives the material the instance's colour, or multiplies it by that. An opaque material has no use
 * for its texture once its colour is replaced. */
static void recolor(const shaded_instance *instance, material *m) {
    const bool replaces = instance->placed->replaces_colors;
    UNROLLED_FOR (int c = 0; c < 3; c++)
        m->color[c] = (replaces ? floats(1) : m->color[c]) * instance->tint[c];
    if (replaces)
        m->flags = select_ints(equal_ints(m->flags & (CUT_OUT | BLENDED), ints(0)), ints(0),
                               m->flags | RECOLORED);
}

/* Multiplies the material's colour by the corners'. It is left with that of corner 0. */
static void set_up_colors(const batch *b, const float linear[256], material *m) {
    vint corners[3][4];
    vfloat colors[3][4];
    fetch_corners(&b->colors, b->first, corners);
    UNROLLED_FOR (int k = 0; k < 3; k++)
        corners[k][0] |= b->instance->placed->replaces_colors ? 0xFFFFFF : 0;
    const vmask uniform =
        equal_ints(corners[0][0], corners[1][0]) & equal_ints(corners[0][0], corners[2][0]);
    const int distinct = all(uniform) ? 1 : 3;
    for (int k = 0; k < distinct; k++) {
        const vint bytes = corners[k][0];
        UNROLLED_FOR (int c = 0; c < 3; c++)
            colors[k][c] = m->color[c] * gather_floats(linear, bytes >> 8 * c & 0xFF);
        colors[k][3] = m->color[3] * (to_floats(shift_right_unsigned(bytes, 24)) / 255);
    }
    for (int k = 1; k < distinct; k++) {
        vfloat steps[4];
        UNROLLED_FOR (int c = 0; c < 4; c++)
            steps[c] = colors[k][c] - colors[0][c];
        put_row(b, k == 1 ? COLOR_STEP_1 : COLOR_STEP_2, (triple){steps[0], steps[1], steps[2]},
                steps[3]);
    }
    memcpy(m->color, colors[0], sizeof m->color);
    m->flags |= select_ints(uniform, ints(0), ints(COLOR_VARIES));
}

/* Writes two rows, from `row` on. The first also holds the words of an address. Uvs that the mesh
 * lacks are 0. */
static void set_up_uvs(const batch *b, record_row row, const corner_source *uvs,
                       const vint address[2]) {
    vint corners[3][4];
    if (uvs->from)
        fetch_corners(uvs, b->first, corners);
    else
        memset(corners, 0, sizeof corners);
    const triple first = columns_triple(corners[0]);
    const triple step_1 = subtract(columns_triple(corners[1]), first);
    const triple step_2 = subtract(columns_triple(corners[2]), first);
    put_row(b, row, (triple){first.x, first.y, bits_float(address[0])}, bits_float(address[1]));
    put_row(b, row + 1, (triple){step_1.x, step_1.y, step_2.x}, step_2.y);
}

/* Terms are too many for a record, so it holds the material's address. Returns its new flags. */
static int set_up_terms(const batch *b) {
    int32_t words[2][LANES];
    for (int lane = 0; lane < LANES; lane++) {
        const uintptr_t address = (uintptr_t)zt_material_of(b->mesh, b->triangles[b->first + lane]);
        words[0][lane] = (int32_t)address;
        words[1][lane] = (int32_t)(address >> 32);
    }
    set_up_uvs(b, TERM_UV_MATERIAL, &b->term_uvs,
               (const vint[2]){load_ints(words[0]), load_ints(words[1])});
    put_row(b, TERM_TINT, triple_of(b->instance->tint), floats(0));
    return HAS_TERMS | (b->mesh->alpha_modes & ZT_BLENDED_BIT ? MAY_TRANSMIT : 0);
}

/* A shadow map holds one depth, so what is see-through casts a whole shadow or none. Blended
 * surfaces become cut-outs, and glass gets a cutoff that no alpha reaches. */
static void cut_out_see_through(const batch *b, material *m) {
    m->flags |= select_ints(equal_ints(m->flags & BLENDED, ints(0)), ints(0), ints(CUT_OUT));
    if (!b->has_terms || !(b->mesh->alpha_modes & ZT_BLENDED_BIT))
        return;
    float transmissions[LANES];
    for (int lane = 0; lane < LANES; lane++)
        transmissions[lane] = zt_material_of(b->mesh, b->triangles[b->first + lane])
                                  ->terms[ZT_TRANSMISSION]
                                  .factor[0];
    const vmask clear = less_floats(floats(0.5f), load_floats(transmissions));
    m->flags |= select_ints(clear, ints(CUT_OUT), ints(0));
    m->cutoff = select_floats(clear, floats(INFINITY), m->cutoff);
}

/* A power of two that brings the largest coordinate of two vectors near 1, so that their products
 * neither overflow nor vanish. */
LANE_INLINE vfloat rescaling_for(triple a, triple b) {
    const vfloat all_six[6] = {a.x, a.y, a.z, b.x, b.y, b.z};
    vint exponent = ints(0);
    UNROLLED_FOR (int k = 0; k < 6; k++)
        exponent = max_ints(exponent, float_bits(all_six[k]) & 0x7F800000);
    return bits_float(max_ints(0x7F000000 - exponent, ints(0x00800000)));
}

/* Turns a normal to camera space and gives it unit length. One that has no direction is replaced by
 * `otherwise`. */
LANE_INLINE triple transform_normal(const shaded_instance *instance, triple normal,
                                    triple otherwise) {
    const float(*rows)[3] = instance->normal_rows;
    const triple turned = map_by_rows(rows[0], rows[1], rows[2], normal);
    const vfloat square = dot(turned, turned);
    const vmask usable = less_floats(floats(1e-36f), square) & less_floats(square, floats(1e36f));
    return select_triples(usable, scale(turned, 1 / sqrt_floats(square)), otherwise);
}

/* Corners' normals are turned to the face's side, so a mesh's winding need not agree with them. */
LANE_INLINE void set_up_normals(const batch *b, triple edge_1, triple edge_2, const material *m,
                                triple normals[3]) {
    const shaded_instance *instance = b->instance;
    const vfloat rescaling = rescaling_for(edge_1, edge_2);
    const triple forward = {floats(0), floats(0), floats(1)};
    const triple face = transform_normal(
        instance, cross(scale(edge_1, rescaling), scale(edge_2, rescaling)), forward);
    normals[0] = normals[1] = normals[2] = face;
    if (b->normals.from) {
        vint corners[3][4];
        fetch_corners(&b->normals, b->first, corners);
        UNROLLED_FOR (int k = 0; k < 3; k++) {
            const triple normal = transform_normal(instance, columns_triple(corners[k]), face);
            normals[k] = flip_triple_by(normal, dot(normal, face));
        }
    }
    put_row(b, NORMAL_RED, normals[0], m->color[0]);
    put_row(b, NORMAL_STEP_1_GREEN, subtract(normals[1], normals[0]), m->color[1]);
    put_row(b, NORMAL_STEP_2_BLUE, subtract(normals[2], normals[0]), m->color[2]);
}

LANE_INLINE triple place_point(const float pivot[3], const float rows[3][4], triple point) {
    const float shift[3] = {rows[0][3], rows[1][3], rows[2][3]};
    return add(map_by_rows(rows[0], rows[1], rows[2], subtract(point, triple_of(pivot))),
               triple_of(shift));
}

/* This is the ray test of Möller and Trumbore ("Fast, Minimum Storage Ray-Triangle Intersection",
 * Journal of Graphics Tools 2(1), 1997), with the ray left as a variable.
 *
 * In view space the eye is at the origin, and the ray through (x, y) has the direction
 * d = (x, y, 1). It meets the triangle's plane where t d = corner + u edge_1 + v edge_2, and by
 * Cramer's rule
 *
 *     u = d . (edge_2 x corner) / total,  v = d . (corner x edge_1) / total,
 *     total = d . (edge_1 x edge_2).
 *
 * So each of the three cross products is a plane in x and y. An orthographic instance's depth is
 * held at 1, and the same formulas then give barycentrics on the screen.
 *
 * No vertex is projected, so this holds for a triangle that reaches behind the eye. The edges are
 * subtracted before they are transformed, so a small triangle keeps its shape however far away it
 * is. */
LANE_INLINE void set_up_planes(const batch *b, triple corner, triple edge_1, triple edge_2,
                               const material *m) {
    const float(*rows)[4] = b->instance->rows;
    corner = place_point(b->instance->pivot, rows, corner);
    edge_1 = map_by_rows(rows[0], rows[1], rows[2], edge_1);
    edge_2 = map_by_rows(rows[0], rows[1], rows[2], edge_2);
    const vfloat rescaling = rescaling_for(edge_1, edge_2);
    corner = scale(corner, rescaling);
    edge_1 = scale(edge_1, rescaling);
    edge_2 = scale(edge_2, rescaling);
    put_row(b, PLANE_1_FLAGS, cross(edge_2, corner), bits_float(m->flags));
    put_row(b, PLANE_2_ALPHA, cross(corner, edge_1), m->color[3]);
    put_row(b, TOTAL_CUTOFF, cross(edge_1, edge_2), m->cutoff);
}

/* In double precision, since an instance's shift may cancel most of its mesh's coordinates. `shift`
 * is 1 for a point and 0 for an edge. */
static void put_in_world(const batch *b, record_row row, const triple *from, double shift) {
    const vdouble x = TO_DOUBLES(from->x), y = TO_DOUBLES(from->y), z = TO_DOUBLES(from->z);
    vfloat moved[3];
    UNROLLED_FOR (int axis = 0; axis < 3; axis++) {
        const double *by = b->instance->placed->to_world + 4 * axis;
        moved[axis] = NARROW_DOUBLES(x * by[0] + y * by[1] + z * by[2] + shift * by[3]);
    }
    put_row(b, row, (triple){moved[0], moved[1], moved[2]}, floats(0));
}

static void set_up_positions(const batch *b, const triple corner_and_edges[3]) {
    for (int k = 0; k < 3; k++)
        put_in_world(b, (record_row)(POSITION + k), &corner_and_edges[k], k == 0);
}

/* Each corner's normal gives a tangent plane, and a point's *bulge* is its weighted mean depth
 * below those three. That comes to a sum over the edges: the product of the weights at an edge's
 * ends, times the edge's own bulge, which is its dot product with the change in the normal along
 * it. */
LANE_INLINE void set_up_sun(const batch *b, const zt_sun *sun, triple corner, triple edge_1,
                            triple edge_2, const triple normals[3]) {
    const float(*rows)[4] = b->instance->sun_rows, (*turn)[3] = sun->normal_rows;
    triple edges[2] = {edge_1, edge_2}, turns[2];
    UNROLLED_FOR (int k = 0; k < 2; k++) {
        edges[k] = map_by_rows(rows[0], rows[1], rows[2], edges[k]);
        turns[k] = map_by_rows(turn[0], turn[1], turn[2], subtract(normals[k + 1], normals[0]));
    }
    put_row(b, SUN_POSITION_BULGE, place_point(b->instance->sun_pivot, rows, corner),
            dot(subtract(edges[1], edges[0]), subtract(turns[1], turns[0])));
    put_row(b, SUN_STEP_1_BULGE, edges[0], dot(edges[1], turns[1]));
    put_row(b, SUN_STEP_2_BULGE, edges[1], dot(edges[0], turns[0]));
}

LANE_INLINE void fetch_positions(const batch *b, vint corners[3][4]) {
    if (!b->shape) {
        fetch_corners(&b->positions, b->first, corners);
        return;
    }
    float positions[LANES + 1][9]; /* the last corner is loaded with a word after it */
    positions[LANES][0] = 0;
    PER_ISA(read_shape)(b->shape, b->triangles + b->first, LANES, positions);
    UNROLLED_FOR (int k = 0; k < 3; k++) {
        const char *rows[LANES];
        UNROLLED_FOR (int lane = 0; lane < LANES; lane++)
            rows[lane] = (const char *)positions[lane] + 12 * k;
        load_rows(rows, corners[k]);
    }
}

LANE_INLINE void set_up_batch(workspace *w, const batch *b) {
    material m = fetch_materials(b);
    if (b->instance->placed->tinted)
        recolor(b->instance, &m);
    if (b->colors.from)
        set_up_colors(b, w->frame->linear, &m);
    if (w->frame->needs_uvs || !all(equal_ints(m.flags & TEXTURED, ints(0))))
        set_up_uvs(b, UV_TEXTURE, &b->uvs, m.texture);
    if (b->has_terms)
        m.flags |= set_up_terms(b);
    if (w->frame->draws_solids)
        cut_out_see_through(b, &m);
    w->any_flags |= !all(equal_ints(m.flags, ints(0)));
    vint corners[3][4];
    fetch_positions(b, corners);
    const triple corner = columns_triple(corners[0]);
    const triple edge_1 = subtract(columns_triple(corners[1]), corner);
    const triple edge_2 = subtract(columns_triple(corners[2]), corner);
    set_up_planes(b, corner, edge_1, edge_2, &m);
    if (w->frame->needs_normals) {
        triple normals[3];
        set_up_normals(b, edge_1, edge_2, &m, normals);
        if (w->frame->sun)
            set_up_sun(b, w->frame->sun, corner, edge_1, edge_2, normals);
    }
    if (w->frame->needs_positions)
        set_up_positions(b, (const triple[3]){corner, edge_1, edge_2});
}

static const shaded_instance *find_instance(workspace *w, int32_t instance) {
    shaded_instance *shaded = &w->instances[instance % INSTANCES_KEPT];
    if (shaded->number == instance)
        return shaded;
    const zt_frame_constants *constants = w->frame->constants;
    zt_instance_transform transform;
    zt_place_matrix(constants, constants->instances[instance].to_world, &transform);
    shaded->number = instance;
    const zt_kernel_instance *placed = shaded->placed = &constants->instances[instance];
    for (int c = 0; c < 3; c++)
        shaded->tint[c] = placed->tinted ? w->frame->linear[placed->tint[c]] : 1;
    memcpy(shaded->pivot, transform.pivot, sizeof shaded->pivot);
    memcpy(shaded->rows, transform.rows, sizeof shaded->rows);
    if (!constants->view.perspective)
        memcpy(shaded->rows[2], (const float[4]){0, 0, 0, 1}, sizeof shaded->rows[2]);
    zt_place_normals(constants, (size_t)instance, shaded->normal_rows);
    if (w->frame->sun) {
        zt_place_matrix(&w->frame->sun->constants, placed->to_world, &transform);
        memcpy(shaded->sun_pivot, transform.pivot, sizeof shaded->sun_pivot);
        memcpy(shaded->sun_rows, transform.rows, sizeof shaded->sun_rows);
    }
    return shaded;
}

/* This loop is the pipeline that fetch.h describes. */
void PER_ISA(set_up_records)(workspace *w, int32_t instance, const int32_t *numbers,
                             const int32_t *triangles, int count) {
    const zt_shading_frame *frame = w->frame;
    batch b;
    b.instance = find_instance(w, instance);
    b.triangles = (const uint32_t *)triangles;
    const zt_kernel_mesh *mesh = b.mesh = b.instance->placed->mesh;
    b.shape = frame->streams ? NULL : mesh->shape;
    open_source(&b.positions, mesh, &mesh->positions, !b.shape);
    open_source(&b.normals, mesh, &mesh->normals, frame->needs_normals && !frame->flat);
    open_source(&b.colors, mesh, &mesh->colors, true);
    open_source(&b.uvs, mesh, &mesh->uvs, true);
    enum { SOURCES = 4 };
    corner_source *sources[SOURCES + 1] = {&b.positions, &b.normals, &b.colors, &b.uvs};
    int source_count = 0;
    for (int k = 0; k < SOURCES; k++)
        if (sources[k]->from)
            sources[source_count++] = sources[k];
    b.term_uvs.from = NULL;
    b.has_terms = mesh->has_terms && !b.instance->placed->replaces_colors;
    if (b.has_terms) {
        w->any_terms = true;
        open_source(&b.term_uvs, mesh, &mesh->term_uvs, true);
        if (b.term_uvs.from)
            sources[source_count++] = &b.term_uvs;
    }
    const zt_array locations = {.values =
                                    b.shape ? (const char *)zt_triangle_locations(b.shape) : NULL,
                                .stride = sizeof(uint32_t)};

    for (b.first = -2 * STAGE_GAP; b.first < count; b.first += LANES) {
        const int found = b.first + STAGE_GAP, asked = found + STAGE_GAP;
        if (asked < count) {
            if (b.shape)
                prefetch(&locations, b.triangles + asked);
            for (int k = 0; k < source_count; k++)
                if (sources[k]->indices)
                    prefetch(sources[k]->indices, b.triangles + asked);
        }
        if (found >= 0 && found < count) {
            for (int k = 0; k < source_count; k++)
                find_corners(sources[k], b.triangles, found);
            if (b.shape)
                PER_ISA(prefetch_clusters)(b.shape, b.triangles + found, LANES);
        }
        if (b.first >= 0) {
            UNROLLED_FOR (int lane = 0; lane < LANES; lane++)
                b.records[lane] = (char *)&w->records[numbers[b.first + lane]];
            set_up_batch(w, &b);
        }
    }
}
