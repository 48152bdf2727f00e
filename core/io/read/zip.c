/* ZIP archives in memory. The limit on expansion is applied to the sizes that an archive states, so
 * that a refusal costs nothing, and each member is then held to its stated size. */
#include "io/read/zip.h"

#include "base/error.h"
#include "base/memory.h"

#include <stdlib.h>
#include <zip.h>
#include <ztile/io/model.h>

/* ---- Names ---- */

static zt_text without_root(zt_text name) {
    while (zt_text_skip(&name, "/") || zt_text_skip(&name, "\\") || zt_text_skip(&name, "./"))
        continue;
    return name;
}

/* Takes a character in the form in which names are compared; -1 at the end. */
static int take_character(zt_text *name) {
    if (name->at == name->end)
        return -1;
    char c = *name->at++;
    if (c == '%' && zt_text_size(*name) >= 2 && zt_hex_digit(name->at[0]) >= 0 &&
        zt_hex_digit(name->at[1]) >= 0) {
        c = (char)(16 * zt_hex_digit(name->at[0]) + zt_hex_digit(name->at[1]));
        name->at += 2;
    }
    return c == '\\' ? '/' : (unsigned char)zt_lower_case(c);
}

static int compare_members(const void *first, const void *second) {
    zt_text a = ((const zt_zip_member *)first)->name, b = ((const zt_zip_member *)second)->name;
    for (;;) {
        const int from_a = take_character(&a), from_b = take_character(&b);
        if (from_a != from_b || from_a < 0)
            return from_a - from_b;
    }
}

/* libzip's own search is linear when it ignores case, and a package may have many parts. */
const zt_zip_member *zt_zip_find(const zt_zip *zip, zt_text name) {
    const zt_zip_member wanted = {.name = without_root(name)};
    return bsearch(&wanted, zip->members, zip->member_count, sizeof wanted, compare_members);
}

/* ---- The archive ---- */

static zt_status list_members(zt_zip *zip, zt_error *error) {
    const size_t count = (size_t)zip_get_num_entries(zip->archive, 0);
    zip->members = zt_allocate(count, sizeof *zip->members);
    if (!zip->members)
        return zt_out_of_memory(error);
    for (size_t i = 0; i < count; i++) {
        zip_stat_t facts;
        if (zip_stat_index(zip->archive, i, ZIP_FL_ENC_RAW, &facts))
            return zt_out_of_memory(error);
        zip->members[zip->member_count++] =
            (zt_zip_member){without_root(zt_text_of(facts.name)), i, facts.size};
    }
    qsort(zip->members, count, sizeof *zip->members, compare_members);
    return ZT_OK;
}

zt_status zt_zip_open(const zt_file *file, zt_zip *zip, zt_error *error) {
    *zip = (zt_zip){.file = file};
    zip_error_t problem;
    zip_error_init(&problem);
    zip_source_t *source =
        zip_source_buffer_create(file->bytes.at, zt_text_size(file->bytes), 0, &problem);
    zip->archive = source ? zip_open_from_source(source, ZIP_RDONLY, &problem) : NULL;
    if (zip->archive)
        return list_members(zip, error);
    zip_source_free(source);
    const int code = zip_error_code_zip(&problem);
    zip_error_fini(&problem);
    if (code == ZIP_ER_MEMORY)
        return zt_out_of_memory(error);
    zt_text start = file->bytes;
    return zt_fail(error, ZT_ERROR_FORMAT, "%s: %s", file->path,
                   zt_text_skip(&start, "pk") ? "the ZIP archive is cut off or damaged"
                                              : "is not a ZIP archive");
}

void zt_zip_close(zt_zip *zip) {
    if (zip->archive)
        zip_discard(zip->archive);
    free(zip->members);
}

/* ---- Members ---- */

static zt_status refuse(const zt_zip_stream *stream, zt_status status, const char *cause,
                        zt_error *error) {
    return zt_fail(error, status, "%s: %.*s: %s", stream->zip->file->path,
                   ZT_TEXT_ARGUMENTS(stream->member->name), cause);
}

static zt_status pass_on(const zt_zip_stream *stream, zip_error_t *problem, zt_error *error) {
    if (zip_error_code_zip(problem) == ZIP_ER_MEMORY)
        return zt_out_of_memory(error);
    return refuse(stream, ZT_ERROR_FORMAT,
                  zip_error_code_zip(problem) == ZIP_ER_CRC ? "is damaged: its checksum is wrong"
                                                            : "is damaged, and cannot be expanded",
                  error);
}

zt_status zt_zip_stream_open(zt_zip *zip, const zt_zip_member *member, zt_zip_stream *stream,
                             zt_error *error) {
    *stream = (zt_zip_stream){.zip = zip, .member = member, .bytes_left = member->size};
    const uint64_t limit =
        ZT_ZIP_SPARE_BYTES + (uint64_t)ZT_MAX_ZIP_EXPANSION * zt_text_size(zip->file->bytes);
    if (member->size > limit - zip->expanded_bytes)
        return zt_fail(error, ZT_ERROR_LIMIT,
                       "%s: %.*s expands to %s; the limit for all that is read from an archive of "
                       "this size is %s",
                       zip->file->path, ZT_TEXT_ARGUMENTS(member->name),
                       zt_write_size(member->size).text, zt_write_size(limit).text);
    zip->expanded_bytes += member->size;
    zip_stat_t facts;
    if (zip_stat_index(zip->archive, member->index, ZIP_FL_ENC_RAW, &facts))
        return pass_on(stream, zip_get_error(zip->archive), error);
    /* The other methods depend on how libzip was built, and no model format allows them. */
    if (facts.encryption_method != ZIP_EM_NONE ||
        (facts.comp_method != ZIP_CM_STORE && facts.comp_method != ZIP_CM_DEFLATE))
        return refuse(stream, ZT_ERROR_UNSUPPORTED,
                      "is encrypted, or compressed by another method than deflate", error);
    stream->source = zip_fopen_index(zip->archive, member->index, 0);
    return stream->source ? ZT_OK : pass_on(stream, zip_get_error(zip->archive), error);
}

zt_status zt_zip_stream_read(zt_zip_stream *stream, char *bytes, size_t size, zt_error *error) {
    zip_int64_t got = 1;
    for (size_t done = 0; done < size && got > 0; done += (size_t)got)
        got = zip_fread(stream->source, bytes + done, size - done);
    stream->bytes_left -= size;
    bool wrong_size = !got;
    /* libzip verifies the checksum when it is asked for a byte past the end. */
    if (got > 0 && !stream->bytes_left)
        wrong_size = (got = zip_fread(stream->source, &(char){0}, 1)) > 0;
    if (got < 0)
        return pass_on(stream, zip_file_get_error(stream->source), error);
    return wrong_size ? refuse(stream, ZT_ERROR_FORMAT,
                               "is damaged: its size is not what the archive states", error)
                      : ZT_OK;
}

void zt_zip_stream_close(zt_zip_stream *stream) {
    if (stream->source)
        (void)zip_fclose(stream->source);
}

zt_status zt_zip_extract(zt_zip *zip, const zt_zip_member *member, char **bytes, zt_error *error) {
    zt_zip_stream stream;
    zt_status status = zt_zip_stream_open(zip, member, &stream, error);
    *bytes = status ? NULL : zt_allocate(member->size, 1);
    if (!status)
        status = *bytes ? zt_zip_stream_read(&stream, *bytes, member->size, error)
                        : zt_out_of_memory(error);
    zt_zip_stream_close(&stream);
    if (status) {
        free(*bytes);
        *bytes = NULL;
    }
    return status;
}
