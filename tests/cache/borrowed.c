/* What a mesh can borrow: indices with a stride, an allocator, and a shape that was made elsewhere.
 */
#include "base/memory.h"
#include "scene/support.h"
#include "tests/support/picture.h"
#include "tests/support/random.h"

#include <stdatomic.h>
#include <ztile/blocks.h>

enum { SIDE = 90, VERTICES = SIDE * SIDE, TRIANGLES = 2 * (SIDE - 1) * (SIDE - 1) };

static float positions[VERTICES + 1][3];
static uint32_t indices[TRIANGLES][3];

/* Hills with flat tops, and a last vertex that no triangle uses. */
static zt_mesh_desc make_hills(void) {
    for (uint32_t i = 0, triangle = 0; i < VERTICES; i++) {
        const uint32_t x = i % SIDE, y = i / SIDE;
        const float height = sinf((float)x / 7) * cosf((float)y / 5);
        memcpy(positions[i],
               (float[3]){(float)x / 30 - 1.5f, (float)y / 30 - 1.5f, fminf(height, 0.5f) / 3},
               sizeof positions[i]);
        if (x + 1 == SIDE || y + 1 == SIDE)
            continue;
        memcpy(indices[triangle++], (uint32_t[3]){i, i + 1, i + SIDE}, sizeof *indices);
        memcpy(indices[triangle++], (uint32_t[3]){i + 1, i + SIDE + 1, i + SIDE}, sizeof *indices);
    }
    memset(positions[VERTICES], 0, sizeof *positions);
    return (zt_mesh_desc){.positions = positions,
                          .vertex_count = VERTICES + 1,
                          .indices = indices,
                          .triangle_count = TRIANGLES};
}

static world world_of(zt_mesh_desc desc) {
    world w = flat_world(200, 150);
    look_at(&w, (zt_view_desc){.eye = {1, -1, 2}});
    add_instance(&w, borrow_mesh(&w, desc), NULL);
    assert_int_equal(zt_mesh_compute_normals(w.meshes[0], 0, 0, NULL), ZT_OK);
    return w;
}

/* The array is odd in its place and ends with its last index. */
static char *spread_indices(size_t stride, size_t size) {
    const size_t bytes = 1 + (TRIANGLES - 1) * stride + 3 * size;
    char *spread = memset(malloc(bytes), 0xFF, bytes);
    for (size_t corner = 0; corner < 3 * (size_t)TRIANGLES; corner++)
        memcpy(spread + 1 + corner / 3 * stride + corner % 3 * size,
               &indices[corner / 3][corner % 3], size);
    return spread;
}

static void indices_with_a_stride_draw_as_packed_ones_do(void **state) {
    (void)state;
    static const size_t layouts[][2] = {{12, 4}, {13, 4}, {38, 4}, {7, 2}, {20, 2}};
    world packed = world_of(make_hills());
    for (size_t i = 0; i < COUNT_OF(layouts); i++) {
        char *spread = spread_indices(layouts[i][0], layouts[i][1]);
        zt_mesh_desc desc = make_hills();
        desc.indices = spread + 1;
        desc.index_stride = layouts[i][0];
        desc.index_type = layouts[i][1] == 2 ? ZT_INDEX_UINT16 : ZT_INDEX_UINT32;
        world strided = world_of(desc);
        prepare_world(&strided);
        for (zt_isa isa = ZT_ISA_SCALAR; isa < ZT_ISA_COUNT; isa++)
            for (int way = 0; way < 3 && zt_isa_available(isa); way++) {
                zt_renderer *renderer = make_renderer((zt_renderer_desc){.isa = isa});
                strided.frame.stream = way > 0;
                strided.frame.method = packed.frame.method =
                    way == 2 ? ZT_METHOD_PAINTER : ZT_METHOD_ZBUFFER;
                picture expected = draw(renderer, &packed, true);
                assert_true(covered_pixels(&expected) > 3000);
                assert_true(draws_the_same(renderer, &strided, &expected));
                release_picture(&expected);
                zt_renderer_destroy(renderer);
            }
        release_world(&strided);
        memset(spread + 1 + 1000 * layouts[i][0], 0xFF, 2 * layouts[i][1]);
        zt_mesh *mesh;
        assert_int_equal(zt_mesh_create(&desc, &mesh, NULL), ZT_ERROR_ARGUMENT);
        free(spread);
    }
    release_world(&packed);
}

typedef struct ledger {
    atomic_size_t bytes_given, blocks_out;
} ledger;

/* The blocks are not malloc's own, so that passing one to free() would show. */
static void *allocate(void *context, size_t bytes) {
    ledger *book = context;
    book->bytes_given += bytes;
    book->blocks_out++;
    return (char *)zt_allocate(bytes + ZT_CACHE_LINE, 1) + ZT_CACHE_LINE;
}

static void release(void *context, void *memory) {
    ((ledger *)context)->blocks_out--;
    free((char *)memory - ZT_CACHE_LINE);
}

static void normals_and_shapes_come_from_the_allocator_and_go_back(void **state) {
    (void)state;
    ledger book = {0};
    zt_mesh_desc desc = make_hills();
    desc.allocator = &(zt_allocator){allocate, release, &book};
    world w = world_of(desc);
    assert_int_equal(book.blocks_out, 2);
    /* The ray caster keeps a hierarchy of its own, which may outlive the allocator. */
    zt_renderer *renderer = make_renderer((zt_renderer_desc){0});
    w.frame.method = ZT_METHOD_RAYCAST;
    picture cast = draw(renderer, &w, false);
    assert_int_equal(book.blocks_out, 2);
    const size_t before = book.bytes_given;
    prepare_world(&w);
    assert_int_equal(book.blocks_out, 3);
    assert_true(book.bytes_given >
                before + zt_mesh_prepared_bytes(w.meshes[0]) + 10 * (size_t)TRIANGLES);
    release_world(&w);
    assert_int_equal(book.blocks_out, 0);
    release_picture(&cast);
    zt_renderer_destroy(renderer);
}

static void a_copied_shape_draws_without_the_positions(void **state) {
    (void)state;
    world w = world_of(make_hills());
    prepare_world(&w);
    zt_renderer *renderer = make_renderer((zt_renderer_desc){0});
    picture expected = draw(renderer, &w, true);
    const zt_block shape = zt_mesh_shape(w.meshes[0]);
    char *copy = memcpy(zt_allocate(shape.size + 1, 1), shape.bytes, shape.size);
    memset(positions, 0, sizeof positions);

    zt_mesh_desc desc = *zt_mesh_describe(w.meshes[0]);
    world other = flat_world(1, 1);
    other.frame = w.frame;
    zt_mesh *mesh;
    assert_int_equal(zt_mesh_assemble(&desc, (zt_block){copy, shape.size}, &mesh, NULL), ZT_OK);
    add_instance(&other, mesh, NULL);
    assert_true(draws_the_same(renderer, &other, &expected));
    release_world(&other);
    zt_mesh_destroy(mesh);

    assert_int_equal(zt_mesh_assemble(&desc, (zt_block){copy, shape.size - 1}, &mesh, NULL),
                     ZT_ERROR_FORMAT);
    assert_int_equal(zt_mesh_assemble(&desc, (zt_block){copy + 1, shape.size}, &mesh, NULL),
                     ZT_ERROR_ARGUMENT);
    desc.triangle_count--;
    assert_int_equal(zt_mesh_assemble(&desc, (zt_block){copy, shape.size}, &mesh, NULL),
                     ZT_ERROR_FORMAT);
    free(copy);
    release_picture(&expected);
    zt_renderer_destroy(renderer);
    release_world(&w);
}

static void assert_exact_support(const zt_mesh *mesh, zt_support_query query) {
    zt_support expected = zt_empty_support, found = zt_empty_support;
    for (size_t corner = 0; corner < 3 * (size_t)TRIANGLES; corner++)
        zt_support_add_point(&expected, query, zt_corner_position(&mesh->desc, corner));
    zt_support_add_mesh(&found, query, mesh, 3);
    for (int i = 0; i < ZT_SUPPORT_DIRECTIONS; i++)
        assert_true(found.along[i] == expected.along[i]);
}

/* Framing goes by these, so a last bit that differed could move a pixel. */
static void supports_are_those_of_every_corner_prepared_or_not(void **state) {
    (void)state;
    uint64_t seed = 5;
    for (int trial = 0; trial < 24; trial++) {
        const zt_mesh_desc desc = make_hills();
        if (trial % 3 == 1)
            positions[VERTICES][2] = 9;
        if (trial % 4 == 2) { /* the corner triangle is left out, but its finite vertices count */
            positions[0][2] = 4;
            positions[1][0] = trial % 8 == 2 ? NAN : INFINITY;
        }
        zt_mesh *mesh;
        assert_int_equal(zt_mesh_create(&desc, &mesh, NULL), ZT_OK);
        double transform[12];
        random_transform(&seed, (zt_vector){1, 2, 0.5}, (zt_vector){trial % 5 ? 1 : 1e9, 0, 0},
                         transform);
        zt_vector directions[ZT_SUPPORT_DIRECTIONS] = {{0}};
        for (int i = 1; i < ZT_SUPPORT_DIRECTIONS; i++) {
            directions[i] = random_vector(&seed, 1);
            directions[i].x = fabs(directions[i].x);
        }
        for (int prepared = 0; prepared < 2; prepared++) {
            assert_exact_support(mesh, (zt_support_query){0});
            assert_exact_support(mesh, (zt_support_query){.transform = transform});
            assert_exact_support(mesh, (zt_support_query){transform, directions, false});
            assert_exact_support(mesh, (zt_support_query){transform, directions, true});
            assert_int_equal(zt_mesh_prepare(mesh, NULL, NULL), ZT_OK);
        }
        zt_mesh_destroy(mesh);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(indices_with_a_stride_draw_as_packed_ones_do),
        cmocka_unit_test(normals_and_shapes_come_from_the_allocator_and_go_back),
        cmocka_unit_test(a_copied_shape_draws_without_the_positions),
        cmocka_unit_test(supports_are_those_of_every_corner_prepared_or_not)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
