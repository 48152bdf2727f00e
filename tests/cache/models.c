/* Models for the tests of caches. */
#include "tests/cache/models.h"

#include <math.h>
#include <stdio.h>

typedef struct writer {
    FILE *file;
    ply_layout layout;
    int side;
} writer;

static void put(const writer *out, const void *value, size_t size) {
    for (size_t i = 0; i < size; i++)
        (void)fputc(((const uint8_t *)value)[out->layout.big_endian ? size - 1 - i : i], out->file);
}

static void put_whole(const writer *out, int value, size_t size) { put(out, &value, size); }
static void put_float(const writer *out, double value) { put(out, &(float){(float)value}, 4); }

static void put_vertices(const writer *out) {
    for (int i = 0; i < out->side * out->side; i++) {
        const int column = i % out->side, row = i / out->side;
        const double x = 8.0 * column / out->side, z = 8.0 * row / out->side;
        const double position[3] = {x, fmin(sin(x) * cos(2 * z), 0.6), z};
        for (int k = 0; k < 3 && out->layout.colors; k++)
            put_whole(out, (k + 1) * (column + k * row), 1);
        for (int k = 0; k < 3; k++)
            if (out->layout.doubles)
                put(out, &position[k], 8);
            else
                put_float(out, position[k]);
        for (int k = 0; k < 3 && out->layout.normals; k++)
            put_float(out, k == 1 ? 1 : sin(x + k * z));
    }
}

static void put_face(const writer *out, const int *corners, int count) {
    put_whole(out, count, out->layout.long_counts ? 4 : 1);
    for (int k = 0; k < count; k++)
        put_whole(out, corners[k], out->layout.short_indices ? 2 : 4);
    if (out->layout.corner_uvs)
        put_whole(out, 2 * count, 1);
    for (int k = 0; k < 2 * count && out->layout.corner_uvs; k++)
        put_float(out, k);
}

static void put_faces(const writer *out) {
    for (int i = 0, side = out->side; i < side * (side - 1); i++) {
        const int corners[5] = {i, i + side, i + side + 1, i + 1, i};
        if (i % side + 1 < side)
            put_face(out, corners, out->layout.quads ? 4 : 3);
        if (i % side + 1 < side && !out->layout.quads)
            put_face(out, corners + 2, 3);
    }
}

void write_hills(const char *path, int side, ply_layout layout) {
    const writer out = {fopen(path, "w"), layout, side};
    assert_non_null(out.file);
    const char *type = layout.doubles ? "double" : "float";
    char vertices[512], faces[256];
    (void)snprintf(
        vertices, sizeof vertices,
        "element vertex %d\n%sproperty %s x\nproperty %s y\nproperty %s z\n%s", side * side,
        layout.colors ? "property uchar red\nproperty uchar green\nproperty uchar blue\n" : "",
        type, type, type,
        layout.normals ? "property float nx\nproperty float ny\nproperty float nz\n" : "");
    (void)snprintf(faces, sizeof faces, "element face %d\nproperty list %s %s vertex_indices\n%s",
                   (side - 1) * (side - 1) * (layout.quads ? 1 : 2),
                   layout.long_counts ? "int" : "uchar", layout.short_indices ? "ushort" : "int",
                   layout.corner_uvs ? "property list uchar float texcoord\n" : "");
    (void)fprintf(out.file, "ply\nformat binary_%s_endian 1.0\n%s%s%send_header\n",
                  layout.big_endian ? "big" : "little", layout.faces_first ? faces : vertices,
                  layout.faces_first ? vertices : faces,
                  layout.edges_last ? "element edge 1\nproperty list uchar int ends\n" : "");
    (layout.faces_first ? put_faces : put_vertices)(&out);
    (layout.faces_first ? put_vertices : put_faces)(&out);
    if (layout.edges_last)
        (void)fwrite("\1\1\0\0\0", 1, 5, out.file);
    assert_int_equal(fclose(out.file), 0);
}

void copy_lantern(const char *folder) {
    run(0, "mkdir -p %s && cp '" ZTILE_DATA_DIR "'/lantern* %s", folder, folder);
}

const char *render_into(const char *folder, const char *arguments) {
    run(0,
        "rm -rf %s; mkdir %s; out=%s/{name}; ztile render --size 160x120 %s -o $out.png --depth "
        "$out-d.npy "
        "--ids $out-i.npy --instances $out-n.npy --normals $out-v.npy --barycentrics $out-b.npy "
        "--stats stats.json",
        folder, folder, folder, arguments);
    json_t *stats = read_json("stats.json");
    const char *path = until_test_ends(strdup(json_string_value(json_object_get(stats, "path"))));
    json_decref(stats);
    return path;
}

void assert_cache_changes_nothing(const char *arguments) {
    char without[1024];
    (void)snprintf(without, sizeof without, "%s --no-cache", arguments);
    assert_string_equal(render_into("with", arguments), "cached");
    assert_string_not_equal(render_into("without", without), "cached");
    run(0, "diff -r with without");
}
