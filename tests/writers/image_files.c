/* Each image format, read back by a decoder. */
#include "tests/writers/scratch.h"

#include <spng.h>
#include <stb_image.h>
#include <tinyexr.h>
#include <ztile/io/image.h>
#include <ztile/io/output.h>

/* An odd size within wider rows. */
enum { WIDTH = 37, HEIGHT = 21, STRIDE = 40 };

static zt_status write_image(const char *path, void *pixels, zt_pixel_type type, double depth_scale,
                             zt_error *error) {
    const size_t row_stride = (size_t)STRIDE * (type == ZT_PIXEL_FLOAT3 ? 12 : 4);
    const zt_image_file_desc desc = {
        {pixels, row_stride}, WIDTH, HEIGHT, type, .depth_scale = depth_scale};
    return zt_write_image(path, &desc, error);
}

static void lossless_formats_keep_every_byte_and_only_needed_alpha(void **state) {
    (void)state;
    static const char *const paths[] = {"a.png", "a.BMP", "a.Tga"};
    uint8_t pixels[HEIGHT][STRIDE][4];
    uint32_t seed = 1;
    for (size_t i = 0; i < sizeof pixels; i++)
        ((uint8_t *)pixels)[i] = i % 4 == 3 ? 255 : (uint8_t)((seed = seed * 69069 + 1) >> 24);
    for (int channels = 3; channels <= 4; channels++) {
        pixels[HEIGHT - 1][WIDTH - 1][3] = channels == 3 ? 255 : 254;
        for (size_t i = 0; i < 3; i++) {
            assert_int_equal(write_image(paths[i], pixels, ZT_PIXEL_COLOR, 0, NULL), ZT_OK);
            const picture read = read_picture(paths[i]);
            assert_true(read.width == WIDTH && read.height == HEIGHT && read.channels == channels);
            for (int y = 0; y < HEIGHT; y++)
                assert_memory_equal(read.pixels + y * WIDTH, pixels[y], 4 * (size_t)WIDTH);
        }
    }
}

static void jpeg_lies_over_white(void **state) {
    (void)state;
    uint8_t pixels[HEIGHT][STRIDE][4] = {0};
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 16; x < WIDTH; x++)
            memcpy(pixels[y][x], (uint8_t[]){200, 40, 0, 255}, 4);
    assert_int_equal(write_image("a.jpeg", pixels, ZT_PIXEL_COLOR, 0, NULL), ZT_OK);
    const picture read = read_picture("a.jpeg");
    assert_in_range(read.pixels[2][1], 252, 255);
    assert_in_range(read.pixels[30][0], 197, 203);
    assert_in_range(read.pixels[30][1], 37, 43);
}

static void memory_gets_the_bytes_of_the_file_and_a_draft_gets_fewer(void **state) {
    (void)state;
    uint8_t pixels[HEIGHT][WIDTH][4];
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++)
            memcpy(pixels[y][x], (uint8_t[]){(uint8_t)(5 * x), (uint8_t)(9 * y), 80, 255}, 4);
    static const char *const names[] = {"a.png", "a.jpg", "draft.jpg"};
    size_t sizes[3], file_size;
    for (int i = 0; i < 3; i++) {
        const zt_image_file_desc desc = {{pixels, 0}, WIDTH, HEIGHT, .draft = i == 2};
        char *bytes;
        zt_output *output;
        assert_int_equal(zt_output_open_memory(names[i], &bytes, &sizes[i], &output, NULL), ZT_OK);
        assert_int_equal(zt_image_encode(output, &desc, NULL), ZT_OK);
        assert_int_equal(zt_output_commit(output, NULL), ZT_OK);
        assert_null(strstr(folder_listing("."), names[i]));
        assert_int_equal(zt_write_image(names[i], &desc, NULL), ZT_OK);
        assert_memory_equal(until_test_ends(bytes), read_bytes(names[i], &file_size), sizes[i]);
        assert_int_equal(sizes[i], file_size);
    }
    assert_true(sizes[2] < sizes[1]);
    assert_in_range(read_picture("draft.jpg").pixels[10 * WIDTH + 20][0], 95, 105);
}

static void fill(float *values, size_t count) {
    for (size_t i = 0; i < count; i++)
        values[i] = (float)i / 16;
}

static void npy_has_the_type_and_shape_of_the_image(void **state) {
    (void)state;
    static float values[HEIGHT * STRIDE * 3];
    fill(values, sizeof values / sizeof *values);
    assert_int_equal(write_image("depth.npy", values, ZT_PIXEL_DEPTH, 0, NULL), ZT_OK);
    assert_int_equal(write_image("ids.npy", values, ZT_PIXEL_INT32, 0, NULL), ZT_OK);
    assert_int_equal(write_image("normals.npy", values, ZT_PIXEL_FLOAT3, 0, NULL), ZT_OK);
    const float *depth = read_npy("depth.npy", "f4", "21, 37");
    const int32_t *ids = read_npy("ids.npy", "i4", "21, 37");
    const float *normals = read_npy("normals.npy", "f4", "21, 37, 3");
    for (int y = 0; y < HEIGHT; y++) {
        assert_memory_equal(depth + y * WIDTH, values + y * STRIDE, 4 * (size_t)WIDTH);
        assert_memory_equal(ids + y * WIDTH, values + y * STRIDE, 4 * (size_t)WIDTH);
        assert_memory_equal(normals + 3 * y * WIDTH, values + 3 * y * STRIDE, 12 * (size_t)WIDTH);
    }
}

static void exr_is_exact_and_png_rounds_to_its_scale(void **state) {
    (void)state;
    float depth[HEIGHT * STRIDE], *exact;
    fill(depth, sizeof depth / sizeof *depth);
    assert_int_equal(write_image("a.exr", depth, ZT_PIXEL_DEPTH, 0, NULL), ZT_OK);
    assert_int_equal(write_image("a.png", depth, ZT_PIXEL_DEPTH, 0, NULL), ZT_OK);
    int width, height;
    assert_int_equal(LoadEXR(&exact, &width, &height, "a.exr", NULL), TINYEXR_SUCCESS);
    until_test_ends(exact);
    assert_true(width == WIDTH && height == HEIGHT && stbi_is_16_bit("a.png"));
    const uint16_t *steps = until_test_ends(stbi_load_16("a.png", &width, &height, NULL, 1));
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++) {
            assert_true(exact[4 * (y * WIDTH + x)] == depth[y * STRIDE + x]);
            assert_int_equal(steps[y * WIDTH + x], ((y * STRIDE + x) * 1000 + 8) / 16);
        }
}

/* Noise, which is stored as it is, above runs of zeros and a ramp, in many bands of rows. */
enum { LARGE_WIDTH = 701, LARGE_HEIGHT = 803, LARGE_PIXELS = LARGE_WIDTH * LARGE_HEIGHT };

static uint32_t *large_pixels(void) {
    uint32_t *pixels = until_test_ends(calloc(LARGE_PIXELS, sizeof *pixels));
    uint64_t seed = 1;
    for (uint32_t i = 0; i < LARGE_PIXELS; i++) {
        seed = seed * 6364136223846793005U + 1;
        pixels[i] = i < LARGE_PIXELS / 3       ? (uint32_t)(seed >> 32)
                    : i < LARGE_PIXELS * 2 / 3 ? 0
                                               : i / 7;
    }
    return pixels;
}

/* Writes the file on several numbers of threads, which must all give the same bytes. */
static const char *write_large(const char *path, void *pixels, zt_pixel_type type, size_t *size) {
    zt_image_file_desc desc = {{pixels, 0}, LARGE_WIDTH, LARGE_HEIGHT, type, 1, .threads = 1};
    assert_int_equal(zt_write_image(path, &desc, NULL), ZT_OK);
    const char *first = read_bytes(path, size);
    for (desc.threads = 2; desc.threads < 9; desc.threads += 3) {
        assert_int_equal(zt_write_image(path, &desc, NULL), ZT_OK);
        size_t other_size;
        const char *other = read_bytes(path, &other_size);
        assert_int_equal(other_size, *size);
        assert_memory_equal(other, first, *size);
    }
    return first;
}

/* Unlike stb_image, libspng verifies the checksums of the chunks and of the stream. */
static void assert_png_holds(void *pixels, zt_pixel_type type, const void *expected) {
    const size_t expected_size = (size_t)LARGE_PIXELS * (type == ZT_PIXEL_DEPTH ? 2 : 4);
    void *decoded = until_test_ends(malloc(expected_size));
    size_t size;
    const char *bytes = write_large("a.png", pixels, type, &size);
    spng_ctx *decoder = spng_ctx_new(0);
    assert_int_equal(spng_set_png_buffer(decoder, bytes, size), 0);
    assert_int_equal(spng_decode_image(decoder, decoded, expected_size,
                                       type == ZT_PIXEL_DEPTH ? SPNG_FMT_PNG : SPNG_FMT_RGBA8, 0),
                     0);
    assert_int_equal(spng_decode_chunks(decoder), 0);
    spng_ctx_free(decoder);
    assert_memory_equal(decoded, expected, expected_size);
}

static void a_png_of_many_bands_is_sound_and_the_same_on_any_threads(void **state) {
    (void)state;
    uint32_t *pixels = large_pixels();
    assert_png_holds(pixels, ZT_PIXEL_COLOR, pixels);
    float *depths = until_test_ends(calloc(LARGE_PIXELS, sizeof *depths));
    uint16_t *steps = until_test_ends(calloc(LARGE_PIXELS, sizeof *steps));
    for (size_t i = 0; i < LARGE_PIXELS; i++) {
        depths[i] = steps[i] = (uint16_t)pixels[i];
        pixels[i] |= 0xFF000000;
    }
    assert_png_holds(pixels, ZT_PIXEL_COLOR, pixels);
    assert_png_holds(depths, ZT_PIXEL_DEPTH, steps);
}

static void an_exr_of_many_blocks_is_exact_and_the_same_on_any_threads(void **state) {
    (void)state;
    uint32_t *pixels = large_pixels();
    size_t size;
    (void)write_large("a.exr", pixels, ZT_PIXEL_DEPTH, &size);
    assert_true(size < 2 * (size_t)LARGE_PIXELS);
    float *read;
    int width, height;
    assert_int_equal(LoadEXR(&read, &width, &height, "a.exr", NULL), TINYEXR_SUCCESS);
    until_test_ends(read);
    assert_true(width == LARGE_WIDTH && height == LARGE_HEIGHT);
    for (size_t i = 0; i < LARGE_PIXELS; i++)
        assert_memory_equal(read + 4 * i, pixels + i, 4);
}

static void a_depth_that_does_not_fit_is_an_error(void **state) {
    (void)state;
    float depth[HEIGHT][STRIDE] = {0};
    zt_error error;
    depth[2][5] = 65536;
    assert_int_equal(write_image("a.png", depth, ZT_PIXEL_DEPTH, 1, &error), ZT_ERROR_LIMIT);
    assert_contains(error.message, "65536 at pixel (5, 2)");
    depth[2][5] = 0.4F;
    assert_int_equal(write_image("a.png", depth, ZT_PIXEL_DEPTH, 1, &error), ZT_ERROR_LIMIT);
    assert_string_equal(folder_listing("."), "");
    depth[2][5] = 65535;
    assert_int_equal(write_image("a.png", depth, ZT_PIXEL_DEPTH, 1, &error), ZT_OK);
}

static void png_and_jpeg_carry_a_mark_that_other_files_lack(void **state) {
    (void)state;
    float pixels[HEIGHT][STRIDE] = {0};
    assert_int_equal(write_image("a.png", pixels, ZT_PIXEL_COLOR, 0, NULL), ZT_OK);
    assert_int_equal(write_image("a.jpg", pixels, ZT_PIXEL_COLOR, 0, NULL), ZT_OK);
    assert_int_equal(write_image("depth.png", pixels, ZT_PIXEL_DEPTH, 0, NULL), ZT_OK);
    assert_true(zt_written_by_ztile("a.png") && zt_written_by_ztile("a.jpg") &&
                zt_written_by_ztile("depth.png"));

    /* The same picture without its text chunk, and a file that ends within the chunk. */
    enum { CHUNK_START = 33, CHUNK_END = 59 };
    size_t size;
    char *bytes = read_bytes("a.png", &size);
    write_bytes("short.png", bytes, CHUNK_END - 1);
    memmove(bytes + CHUNK_START, bytes + CHUNK_END, size - CHUNK_END);
    write_bytes("other.png", bytes, size - (CHUNK_END - CHUNK_START));
    assert_int_equal(read_picture("other.png").width, WIDTH);
    assert_false(zt_written_by_ztile("other.png") || zt_written_by_ztile("short.png") ||
                 zt_written_by_ztile("absent.png") || zt_written_by_ztile("."));
}

static void the_extension_must_suit_the_type(void **state) {
    (void)state;
    zt_error error;
    assert_int_equal(zt_image_check_path("a.png", ZT_PIXEL_INT32, &error), ZT_ERROR_ARGUMENT);
    assert_contains(error.message, ".npy");
    assert_int_equal(zt_image_check_path("a.png/b", ZT_PIXEL_COLOR, NULL), ZT_ERROR_ARGUMENT);
    assert_int_equal(zt_image_check_path("a", ZT_PIXEL_COLOR, NULL), ZT_ERROR_ARGUMENT);
    assert_int_equal(zt_image_check_path("/dev/null", ZT_PIXEL_COLOR, NULL), ZT_OK);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(lossless_formats_keep_every_byte_and_only_needed_alpha),
        scratch_test(jpeg_lies_over_white),
        scratch_test(memory_gets_the_bytes_of_the_file_and_a_draft_gets_fewer),
        scratch_test(npy_has_the_type_and_shape_of_the_image),
        scratch_test(exr_is_exact_and_png_rounds_to_its_scale),
        scratch_test(a_png_of_many_bands_is_sound_and_the_same_on_any_threads),
        scratch_test(an_exr_of_many_blocks_is_exact_and_the_same_on_any_threads),
        scratch_test(a_depth_that_does_not_fit_is_an_error),
        scratch_test(png_and_jpeg_carry_a_mark_that_other_files_lack),
        scratch_test(the_extension_must_suit_the_type)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
