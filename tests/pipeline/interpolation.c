/* zt_interpolate against plain arithmetic, at every rate and for every kind of vector width. */
#include "scene/mesh.h"
#include "tests/support/picture.h"
#include "tests/support/random.h"

#include <math.h>
#include <ztile/interpolate.h>

enum { MOST_SOURCES = 16, SHARED_VALUES = 5 };

typedef struct trial {
    picture p;
    zt_interpolation_source sources[MOST_SOURCES];
    zt_interpolation_desc desc;
} trial;

/* The values end with their array, so that a sanitizer sees any read past it. */
static zt_attribute random_attribute(uint64_t *seed, const zt_mesh_desc *mesh, int channels) {
    const int kind = random_below(seed, 4);
    const size_t counts[] = {mesh->vertex_count, 3 * mesh->triangle_count, mesh->triangle_count,
                             SHARED_VALUES};
    const size_t bytes = 4 * (size_t)channels, stride = bytes + 3 * (size_t)random_below(seed, 2);
    char *values = malloc((counts[kind] - 1) * stride + bytes);
    for (size_t i = 0; i < counts[kind] * (size_t)channels; i++)
        memcpy(values + i / (size_t)channels * stride + i % (size_t)channels * 4,
               &(float){(float)random_between(seed, -1, 1)}, 4);
    uint32_t *indices = kind == 3 ? malloc(12 * mesh->triangle_count) : NULL;
    for (size_t i = 0; indices && i < 3 * mesh->triangle_count; i++)
        indices[i] = (uint32_t)random_below(seed, SHARED_VALUES);
    return (zt_attribute){values, stride, indices ? ZT_PER_CORNER : (zt_rate)kind, indices,
                          counts[kind]};
}

static double expected_value(const trial *t, size_t pixel, int channel) {
    if (t->p.ids[pixel] < 0 || !t->sources[t->p.instances[pixel]].mesh)
        return t->desc.background;
    const zt_interpolation_source *source = &t->sources[t->p.instances[pixel]];
    const zt_attribute *from = &source->attribute;
    double sum = 0;
    for (size_t k = 0; k < 3; k++) {
        const size_t corner = 3 * (size_t)t->p.ids[pixel] + k;
        const size_t numbers[] = {zt_corner_vertex(&source->mesh->desc, corner),
                                  from->indices ? from->indices[corner] : corner, corner / 3};
        float value;
        memcpy(&value,
               (const char *)from->values + numbers[from->rate] * from->stride + 4 * channel, 4);
        if (from->rate == ZT_PER_TRIANGLE)
            return value;
        sum += (double)t->p.barycentrics[pixel][k] * value;
    }
    return sum;
}

static float *interpolate(const trial *t, zt_renderer_desc how) {
    float *values = malloc(4 * t->p.pixels * (size_t)t->desc.channels);
    zt_renderer *renderer = make_renderer(how);
    assert_int_equal(zt_interpolate(renderer, &t->desc, (zt_image){.pixels = values}, NULL), ZT_OK);
    zt_renderer_destroy(renderer);
    return values;
}

static void check(const trial *t) {
    const size_t channels = (size_t)t->desc.channels;
    float *first = interpolate(t, (zt_renderer_desc){.isa = ZT_ISA_SCALAR, .threads = 1});
    for (size_t i = 0; i < t->p.pixels * channels; i++)
        assert_true(fabs(first[i] - expected_value(t, i / channels, (int)(i % channels))) < 1e-6);
    for (zt_isa isa = ZT_ISA_SSE4; isa < ZT_ISA_COUNT; isa++)
        if (zt_isa_available(isa)) {
            float *other = interpolate(t, (zt_renderer_desc){.isa = isa, .threads = 3});
            assert_true(!memcmp(first, other, 4 * t->p.pixels * channels));
            free(other);
        }
    free(first);
}

static void any_attribute_is_mixed_by_the_barycentrics(void **state) {
    (void)state;
    static const int widths[] = {1, 2, 3, 4, 5, 7, 8, 13, 16, 35};
    size_t covered = 0;
    for (uint64_t round = 0; round < 2 * COUNT_OF(widths); round++) {
        uint64_t seed = round;
        world w = random_solid_world(seed);
        trial t = {.p = draw_colors(&w, NULL)};
        t.desc = (zt_interpolation_desc){w.frame.camera.width,
                                         w.frame.camera.height,
                                         t.p.images.ids,
                                         t.p.images.barycentrics,
                                         t.p.images.instances,
                                         t.sources,
                                         zt_scene_instance_count(w.scene),
                                         widths[round % COUNT_OF(widths)],
                                         -3};
        for (size_t i = 0; i < t.desc.source_count; i++) {
            const zt_mesh *mesh = zt_scene_instance(w.scene, i)->mesh;
            if (i != 1)
                t.sources[i] = (zt_interpolation_source){
                    mesh, random_attribute(&seed, &mesh->desc, t.desc.channels)};
        }
        check(&t);
        covered += covered_pixels(&t.p);
        for (size_t i = 0; i < t.desc.source_count; i++) {
            free((void *)t.sources[i].attribute.values);
            free((void *)t.sources[i].attribute.indices);
        }
        release_picture(&t.p);
        release_world(&w);
    }
    assert_true(covered > 10000);
}

static void what_names_nothing_is_refused(void **state) {
    (void)state;
    world w = flat_world(1, 1);
    const float values[12] = {[11] = 0.1f};
    const zt_interpolation_source source = {add_cube(&w, 1), {values, .rate = ZT_PER_TRIANGLE}};
    int32_t ids[2][2] = {{11, -1}, {0, 12}}, instances[2][2] = {{0, -1}, {1, 0}};
    float barycentrics[2][2][3] = {{{0.3f, 0.3f, 0.4f}}}, result[2][2];
    zt_interpolation_desc desc = {2,
                                  1,
                                  {.pixels = ids},
                                  {.pixels = barycentrics},
                                  .sources = &source,
                                  .source_count = 1,
                                  .channels = 1};
    zt_renderer *renderer = make_renderer((zt_renderer_desc){0});
    const zt_image to = {.pixels = result};
    zt_error error;
    assert_int_equal(zt_interpolate(renderer, &desc, to, NULL), ZT_OK);
    assert_true(result[0][0] == 0.1f && result[0][1] == 0);
    desc.height = 2;
    assert_int_equal(zt_interpolate(renderer, &desc, to, &error), ZT_ERROR_ARGUMENT);
    assert_non_null(strstr(error.message, "(1, 1) shows triangle 12 of instance 0"));
    desc.instances.pixels = instances;
    assert_int_equal(zt_interpolate(renderer, &desc, to, &error), ZT_ERROR_ARGUMENT);
    assert_non_null(strstr(error.message, "(0, 1) shows triangle 0 of instance 1"));
    desc.height = 1;
    assert_int_equal(zt_interpolate(renderer, &desc, (zt_image){result, 4}, NULL),
                     ZT_ERROR_ARGUMENT);
    desc.channels = ZT_MAX_CHANNELS + 1;
    assert_int_equal(zt_interpolate(renderer, &desc, to, NULL), ZT_ERROR_LIMIT);
    zt_renderer_destroy(renderer);
    release_world(&w);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_attribute_is_mixed_by_the_barycentrics),
        cmocka_unit_test(what_names_nothing_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
