/* Normals, colours, uvs, materials and textures. */
#include "fixture.h"

#include <sys/stat.h>

#define POINTS "v 0 0 0\nv 1 0 0\nv 0 1 0\n"

/* A TGA image of `width` by 1, of which two pixels are given. */
static void save_image(const char *path, int width, uint8_t alpha) {
    const uint8_t bytes[] = {0,
                             0,
                             2,
                             [12] = (uint8_t)width,
                             (uint8_t)(width >> 8),
                             1,
                             0,
                             32,
                             8,
                             10,
                             20,
                             30,
                             255,
                             40,
                             50,
                             60,
                             alpha};
    save(path, bytes, sizeof bytes);
}

static const void *value_at(const zt_attribute *attribute, size_t number) {
    return (const char *)attribute->values +
           attribute->stride * (attribute->indices ? attribute->indices[number] : number);
}

static void corners_keep_their_normals_and_flipped_uvs(void **state) {
    (void)state;
    load_text("a.obj", POINTS "vt 0.5 0.25\nvn 0 0 1\nf 1 2 3\nf 1/1/1 2/1/1 3/1/1\n");
    assert_memory_equal(value_at(&last.mesh->normals, 0), ((float[]){0, 0, 0}), 12);
    assert_memory_equal(value_at(&last.mesh->normals, 5), ((float[]){0, 0, 1}), 12);
    assert_memory_equal(value_at(&last.mesh->uvs, 5), ((float[]){0.5f, 0.75f}), 8);
    assert_int_equal(load_with("a.obj", (zt_load_desc){.no_appearance = true}), ZT_OK);
    assert_true(!last.mesh->normals.values && !last.mesh->uvs.values);
}

static void the_whole_file_decides_the_scale_of_colours(void **state) {
    (void)state;
    load_text("a.obj", "v 0 0 0 1 0 1\nv 1 0 0 0.2 0 0\nv 0 1 0\nf 1 2 3\n");
    assert_memory_equal(last.mesh->colors.values, "\xFF\0\xFF\xFF\x33\0\0\xFF", 8);
    load_text("a.off", "OFF 1 2 0\n0 0 0\n3 0 0 0 1 0 1\n4 0 0 0 0 200 0 0\n");
    assert_int_equal(last.mesh->colors.rate, ZT_PER_TRIANGLE);
    assert_memory_equal(last.mesh->colors.values, "\1\0\1\xFF\xC8\0\0\xFF\xC8\0\0\xFF", 12);
    load_text("a.obj", POINTS "#MRGB ff102030ff405060\nf 1 2 3\n");
    assert_memory_equal(last.mesh->colors.values, "\x10\x20\x30\xFF\x40\x50\x60\xFF", 8);
}

static void mtl_gives_colour_opacity_and_textures(void **state) {
    (void)state;
    assert_int_equal(mkdir("my maps", 0700), 0);
    save_image("my maps/solid one.tga", 2, 255);
    save_image("leaf.tga", 2, 0);
    save_text("my library.mtl", "newmtl red glass\nKd 1 0 0\nd 0.25\nnewmtl meshlab\nTr 1.0\n"
                                "map_Kd -s 1 1 1 -clamp on .\\my maps\\solid one.tga\n"
                                "newmtl leaf\nmap_Kd C:\\elsewhere\\leaf.tga\n"
                                "newmtl masked\nmap_d leaf.tga\nnewmtl tinted\nTr 0.25\n");
    load_text("a.obj",
              POINTS "vt 0 0\nf 1 2 3\nusemtl red glass\nf 1 2 3\nusemtl meshlab\nf 1 2 3\n"
                     "usemtl leaf\nf 1/1 2/1 3/1\nusemtl masked\nf 1 2 3\n"
                     "usemtl tinted\nf 1 2 3\nmtllib my library.mtl\n");
    assert_string_equal(last.warnings, "");
    assert_contains(last.opened, "my maps/solid one.tga");
    assert_memory_equal(last.mesh->triangle_materials, ((uint32_t[]){0, 1, 2, 3, 4, 5}), 24);
    const zt_material *m = last.mesh->materials;
    assert_memory_equal(m[1].base_color, ((float[]){1, 0, 0, 0.25f}), 16);
    assert_true(m[1].alpha_mode == ZT_ALPHA_BLEND && m[5].base_color[3] == 0.75f);
    assert_true(m[2].texture && m[2].alpha_mode == ZT_ALPHA_OPAQUE && m[2].base_color[0] == 1);
    assert_true(m[3].alpha_mode == ZT_ALPHA_CUTOUT && m[4].alpha_mode == ZT_ALPHA_CUTOUT);
    assert_int_equal(load_with("a.obj", (zt_load_desc){.no_appearance = true}), ZT_OK);
    m = last.mesh->materials;
    assert_true(!m[2].texture && m[3].texture && last.mesh->uvs.values);
}

static void ply_takes_a_texture_file(void **state) {
    (void)state;
    save_image("a b.tga", 2, 255);
    load_text("a.ply",
              "ply\nformat ascii 1.0\ncomment TextureFile  a b.tga \nelement vertex 1\n"
              "property float x\nproperty float y\nproperty float z\nelement face 1\n"
              "property list uchar int vertex_indices\nproperty list uchar float texcoord\n"
              "end_header\n0 0 0\n3 0 0 0 6 0 0 1 0 0.5 0.25\n");
    assert_non_null(last.mesh->materials[0].texture);
    assert_memory_equal(value_at(&last.mesh->uvs, 2), ((float[]){0.5f, 0.75f}), 8);
}

static void files_that_cannot_be_read_are_warnings(void **state) {
    (void)state;
    assert_int_equal(mkfifo("pipe", 0600), 0);
    save_text("junk.png", "junk");
    save_text("a.mtl", "newmtl a\nmap_Kd gone.png\nmap_d pipe\nnewmtl b\nmap_Kd junk.png\n");
    load_text("a.obj", "mtllib a.mtl pipe\nmtllib gone.mtl\n" POINTS
                       "usemtl a\nf 1 2 3\nusemtl b\nf 1 2 3\n");
    assert_contains(last.warnings, "materials left out: gone.mtl: No such file");
    assert_contains(last.warnings, "materials left out: pipe: not a regular file");
    assert_contains(last.warnings, "texture left out: gone.png: No such file");
    assert_contains(last.warnings, "texture left out: pipe: not a regular file");
    assert_contains(last.warnings, "junk.png: cannot be decoded");
    save_image("junk.png", ZT_MAX_TEXTURE_SIZE + 1, 255);
    assert_refused("a.obj", ZT_ERROR_LIMIT, "junk.png: the texture is 16385x1");
}

static void a_texture_header_cannot_claim_more_than_its_file_holds(void **state) {
    (void)state;
    /* A TGA header for 16000x16000 pixels of 24 bits, and no pixels. */
    static const unsigned char header[18] = {[2] = 2, [12] = 0x80, 0x3E, 0x80, 0x3E, 24};
    save("claim.tga", header, sizeof header);
    save_text("a.mtl", "newmtl a\nmap_Kd claim.tga\n");
    load_text("a.obj", "mtllib a.mtl\n" POINTS "usemtl a\nf 1 2 3\n");
    assert_contains(last.warnings, "18 bytes are too few for 16000x16000 pixels");
}

static void a_jpeg_is_read_and_one_with_too_many_codes_is_left_out(void **state) {
    (void)state;
    static const uint8_t pixels[8][8][4];
    const zt_image_file_desc image = {.image = {.pixels = (void *)pixels}, .width = 8, .height = 8};
    assert_int_equal(zt_write_image("a.jpg", &image, NULL), ZT_OK);
    save_text("a.mtl", "newmtl a\nmap_Kd a.jpg\n");
    load_text("a.obj", "mtllib a.mtl\n" POINTS "vt 0 0\nusemtl a\nf 1/1 2/1 3/1\n");
    assert_non_null(last.mesh->materials[0].texture);

    /* A Huffman table that claims 255 codes of each length. */
    uint8_t damaged[64] = {0xFF, 0xD8, 0xFF, 0xC4, 0, 60, 0};
    memset(damaged + 7, 255, 16);
    save("a.jpg", damaged, sizeof damaged);
    load_text("a.obj", "mtllib a.mtl\n" POINTS "vt 0 0\nusemtl a\nf 1/1 2/1 3/1\n");
    assert_contains(last.warnings, "a.jpg: cannot be decoded");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(corners_keep_their_normals_and_flipped_uvs),
        cmocka_unit_test(the_whole_file_decides_the_scale_of_colours),
        cmocka_unit_test(mtl_gives_colour_opacity_and_textures),
        cmocka_unit_test(ply_takes_a_texture_file),
        cmocka_unit_test(files_that_cannot_be_read_are_warnings),
        cmocka_unit_test(a_jpeg_is_read_and_one_with_too_many_codes_is_left_out),
        cmocka_unit_test(a_texture_header_cannot_claim_more_than_its_file_holds),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
