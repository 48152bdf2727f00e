/* Buffers and their views. A buffer is a GLB's own chunk, another file, or a data URI. */
#include "io/gltf/gltf.h"

/* ---- Data URIs ---- */

bool zt_gltf_is_data_uri(const char *uri) {
    zt_text start = {uri, uri + strnlen(uri, strlen("data:"))};
    return zt_text_skip(&start, "data:");
}

/* Takes a character, or the percent escape that stands for one. */
static unsigned char take_character(const char **text) {
    const char *at = *text;
    const bool escape = *at == '%' && zt_hex_digit(at[1]) >= 0 && zt_hex_digit(at[2]) >= 0;
    *text += escape ? 3 : 1;
    return (unsigned char)(escape ? 16 * zt_hex_digit(at[1]) + zt_hex_digit(at[2]) : *at);
}

/* Returns the end of what it wrote, or NULL for a character that has no place in base64. */
static char *decode_base64(const char *text, char *to) {
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    /* Each digit's value plus one. The last two digits have other forms in URLs. */
    uint8_t values[256] = {['-'] = 63, ['_'] = 64};
    for (int i = 0; digits[i]; i++)
        values[(unsigned char)digits[i]] = (uint8_t)(i + 1);
    for (uint32_t bits = 0, count = 0; *text;) {
        const unsigned char c = take_character(&text);
        if (values[c]) {
            bits = bits << 6 | (values[c] - 1U);
            count += 6;
            if (count >= 8)
                *to++ = (char)(bits >> (count -= 8));
        } else if (c == '=') {
            count = 0;
        } else if (!zt_is_space((char)c)) {
            return NULL;
        }
    }
    return to;
}

bool zt_gltf_decode_data_uri(zt_gltf *gltf, const char *uri, zt_text *bytes) {
    const char *comma = strchr(uri, ',');
    if (!comma)
        return zt_gltf_malformed(gltf, "a data URI has no comma");
    const char *text = comma + 1, *semicolon = memrchr(uri, ';', (size_t)(comma - uri));
    char *const decoded = zt_gltf_scratch(gltf, strlen(text), 1), *end = decoded;
    if (!decoded)
        return false;
    if (semicolon && zt_text_is((zt_text){semicolon, comma}, ";base64"))
        end = decode_base64(text, decoded);
    else
        while (*text)
            *end++ = (char)take_character(&text);
    if (!end)
        return zt_gltf_malformed(gltf, "a data URI is not valid base64");
    *bytes = (zt_text){decoded, end};
    return true;
}

/* ---- Buffers ---- */

static zt_gltf_file *open_file(zt_gltf *gltf, const char *uri, size_t buffer) {
    zt_reader *reader = gltf->reader;
    char path[PATH_MAX], real[PATH_MAX] = "";
    (void)zt_reader_find(reader, reader->file.path, zt_text_of(uri), path);
    const json_t *earlier = zt_reach_resolve(&reader->reach, path, real)
                                ? json_object_get(gltf->file_numbers, real)
                                : NULL;
    zt_gltf_file *opened = &gltf->files[earlier ? (size_t)json_integer_value(earlier) : buffer];
    if (!earlier) {
        if (!zt_gltf_check(gltf, zt_reach_open(&reader->reach, path, &opened->file, reader->error)))
            return NULL;
        opened->file.path = NULL;
        gltf->input_bytes += zt_text_size(opened->file.bytes);
        gltf->file_numbers = gltf->file_numbers ? gltf->file_numbers : json_object();
        if (json_object_set_new_nocheck(gltf->file_numbers, real, json_integer((json_int_t)buffer)))
            (void)zt_gltf_out_of_memory(gltf);
    }
    zt_reader_opened(reader, path);
    return gltf->status ? NULL : opened;
}

static const zt_gltf_bytes *find_buffer(zt_gltf *gltf, zt_gltf_item buffer) {
    zt_gltf_bytes *kept = &gltf->buffers[buffer.number], found = {0};
    if (gltf->status || kept->text.at)
        return gltf->status ? NULL : kept;
    const char *uri = zt_gltf_string(buffer.json, "uri");
    if (zt_gltf_is_data_uri(uri))
        (void)zt_gltf_decode_data_uri(gltf, uri, &found.text);
    else if (!*uri && !buffer.number)
        found = (zt_gltf_bytes){gltf->binary_chunk, &gltf->own_file};
    else if (*uri && (found.file = open_file(gltf, uri, buffer.number)))
        found.text = found.file->file.bytes;
    const size_t size = zt_text_size(found.text);
    const size_t stated = zt_gltf_size(gltf, buffer.json, "byteLength", 0);
    if (!found.text.at)
        (void)zt_gltf_malformed(gltf, "buffers[%zu] has neither a URI nor a chunk", buffer.number);
    else if (size < stated)
        (void)zt_gltf_malformed(gltf,
                                "buffers[%zu] is cut off: it has %zu bytes, and its "
                                "byteLength is %zu",
                                buffer.number, size, stated);
    *kept = found;
    return gltf->status ? NULL : kept;
}

bool zt_gltf_buffer_range(zt_gltf *gltf, const json_t *object, zt_gltf_bytes *bytes) {
    const size_t offset = zt_gltf_size(gltf, object, "byteOffset", 0);
    const size_t length = zt_gltf_size(gltf, object, "byteLength", 0);
    const zt_gltf_item buffer = zt_gltf_require(gltf, object, "buffer", ZT_GLTF_BUFFERS);
    const zt_gltf_bytes *whole = find_buffer(gltf, buffer);
    if (!whole)
        return false;
    if (offset + length > zt_text_size(whole->text))
        return zt_gltf_malformed(gltf,
                                 "a buffer view ends at byte %zu of buffers[%zu], which has "
                                 "%zu",
                                 offset + length, buffer.number, zt_text_size(whole->text));
    const char *start = whole->text.at + offset;
    *bytes = (zt_gltf_bytes){{start, start + length}, whole->file};
    return true;
}

const zt_gltf_bytes *zt_gltf_view(zt_gltf *gltf, zt_gltf_item view) {
    zt_gltf_bytes *bytes = &gltf->views[view.number];
    if (gltf->status || bytes->text.at)
        return gltf->status ? NULL : bytes;
    const json_t *meshopt = zt_gltf_extension(view.json, "KHR_meshopt_compression");
    meshopt = meshopt ? meshopt : zt_gltf_extension(view.json, "EXT_meshopt_compression");
    return (meshopt ? zt_gltf_decode_meshopt(gltf, meshopt, &bytes->text)
                    : zt_gltf_buffer_range(gltf, view.json, bytes))
               ? bytes
               : NULL;
}

void zt_gltf_close_files(zt_gltf *gltf) {
    for (size_t i = 0; gltf->files && i < zt_gltf_count(gltf, ZT_GLTF_BUFFERS); i++) {
        zt_gltf_file *each = &gltf->files[i];
        if (each->lent && !zt_model_adopt_file(gltf->reader->model, &each->file))
            (void)zt_gltf_out_of_memory(gltf);
        zt_file_close(&each->file);
    }
    if (gltf->own_file.lent && !gltf->status)
        gltf->status = zt_reader_keep_file(gltf->reader);
    json_decref(gltf->file_numbers);
}
