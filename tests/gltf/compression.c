/* Draco and meshopt, with quantized attributes. */
#include "builder.h"
#include "draco_encoder.h"

#include <meshoptimizer.h>

/* The uvs are not compressed. */
static void save_draco(const char *data, size_t size) {
    add_view(data, size, "");
    add_accessor("VEC3", SHORT, 3, ",'normalized':true");
    ADD_FLOATS("VEC2", 3, 7, 7, 7, 7, 7, 7);
    save_glb("'meshes':[{'primitives':[{'attributes':{'POSITION':0,'TEXCOORD_0':1},'extensions':"
             "{'KHR_draco_mesh_compression':{'bufferView':0,'attributes':{'POSITION':0}}}}]}]");
}

static void draco_may_hold_normalized_integers_and_only_some_attributes(void **state) {
    (void)state;
    static const int16_t corners[9] = {-32767, 0, 0, 32767, 0, 0, 0, 32767, 0};
    for (int sequential = 0; sequential < 2; sequential++) {
        char data[256];
        const size_t size = encode_draco_triangle(corners, sequential, data, sizeof data);
        save_draco(data, size);
        load("a.glb");
        assert_true(area_of(last.mesh, 0).z == 1);
        assert_true(*(const float *)last.mesh->uvs.values == 7);
        save_draco(data, size / 2);
        assert_refused("a.glb", ZT_ERROR_FORMAT, "Draco");
    }
}

static void dracos_counts_are_checked_before_it_allocates(void **state) {
    (void)state;
    static const char header[] = "DRACO\2\2\1\1\0\0\0\3\xFF\xFF\xFF\x7F";
    save_draco(header, sizeof header);
    assert_refused("a.glb", ZT_ERROR_LIMIT, "expands to more than");
}

/* Adds a view whose compressed data lies at `offset`, and moves that on. */
static int add_meshopt(const void *data, size_t size, size_t *offset, const char *properties,
                       int stride) {
    char more[256];
    (void)snprintf(more, sizeof more,
                   ",'extensions':{'KHR_meshopt_compression':{'buffer':0,'byteOffset':%zu,"
                   "'byteLength':%zu,%s,'byteStride':%d}},'byteStride':%d",
                   *offset, size, properties, stride, stride);
    *offset += (size + 3) / 4 * 4;
    return add_view(data, size, more);
}

static void meshopt_holds_filtered_attributes_and_indices(void **state) {
    (void)state;
    /* Each is a mantissa of 24 bits, under an exponent of -1. */
    static const uint32_t half = 0xFF000000, indices[3] = {0, 1, 2};
    const uint32_t positions[9] = {0, 0, 0, half | 3, 0, 0, 0, half | 5, 0};
    static const char *const modes[] = {"'mode':'TRIANGLES','count':3",
                                        "'mode':'INDICES','count':3",
                                        "'mode':'TRIANGLES','count':2"};
    for (int i = 0; i < 3; i++) {
        uint8_t data[512];
        size_t offset = 0;
        add_meshopt(data, meshopt_encodeVertexBuffer(data, sizeof data, positions, 3, 12), &offset,
                    "'mode':'ATTRIBUTES','filter':'EXPONENTIAL','count':3", 12);
        add_meshopt(data,
                    (i == 1 ? meshopt_encodeIndexSequence
                            : meshopt_encodeIndexBuffer)(data, sizeof data, indices, 3),
                    &offset, modes[i], 2);
        add_accessor("VEC3", FLOAT, 3, ",'bufferView':0");
        add_accessor("SCALAR", UNSIGNED_SHORT, 3, ",'bufferView':1");
        save_glb("'meshes':[{'primitives':[{'indices':1,'attributes':{'POSITION':0}}]}]");
        if (i == 2) {
            assert_refused("a.glb", ZT_ERROR_FORMAT, "meshopt");
            continue;
        }
        load("a.glb");
        assert_true(area_of(last.mesh, 0).z == 1.5 * 2.5 / 2);
    }
}

static void meshopt_version_1_and_its_colour_filter_are_read(void **state) {
    (void)state;
    /* Byte 0 has literal deltas of 0, +2 and -1. Byte 1 has one bit for each delta, and the third
     * is +4. The tail holds the first element, which is (10, 20, 30), and the mode. */
    static const uint8_t positions[33] = {0xA1, 0xA7, 0, 4, 1, 0, 4, 0, 8, [28] = 10, 20, 30};
    /* No deltas, from Y = 64, Co = 63 and Cg = 0 in seven bits. */
    static const uint8_t colors[26] = {0xA1, 0xAA, [21] = 64, 63, 0, 127};
    size_t offset = 0;
    add_meshopt(positions, sizeof positions, &offset, "'mode':'ATTRIBUTES','count':3", 4);
    add_meshopt(colors, sizeof colors, &offset, "'mode':'ATTRIBUTES','filter':'COLOR','count':3",
                4);
    add_accessor("VEC3", UNSIGNED_BYTE, 3, ",'bufferView':0");
    add_accessor("VEC4", UNSIGNED_BYTE, 3, ",'bufferView':1,'normalized':true");
    save_glb("'meshes':[{'primitives':[{'attributes':{'POSITION':0,'COLOR_0':1}}]}]");
    load("a.glb");
    assert_corner(0, 1, 12, 20, 30);
    assert_corner(0, 2, 11, 24, 30);
    assert_memory_equal(last.mesh->colors.values, ((uint8_t[]){255, 189, 22, 255}), 4);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(draco_may_hold_normalized_integers_and_only_some_attributes),
        cmocka_unit_test(dracos_counts_are_checked_before_it_allocates),
        cmocka_unit_test(meshopt_holds_filtered_attributes_and_indices),
        cmocka_unit_test(meshopt_version_1_and_its_colour_filter_are_read),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
