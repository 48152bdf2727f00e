/* What every format's reader works with: the file, the caller's callbacks, and threads. */
#ifndef ZT_IO_READ_READER_H
#define ZT_IO_READ_READER_H

#include "base/error.h"
#include "io/model.h"
#include "io/read/reach.h"

#include <ztile/io/output.h>

/* About how much of a file one task reads. It is fixed, so threads change no result. */
enum { ZT_READ_CHUNK_BYTES = 1 << 18 };

typedef struct zt_reader {
    zt_file file;
    zt_load_desc desc;
    zt_reach reach;
    zt_model *model;
    zt_text extension; /* of the file's format, with its dot; not a C string */
    double progress;   /* as last reported */
    zt_error *error;
} zt_reader;

/* As zt_model_load, for a file that is open; closes it. */
zt_status zt_model_read(zt_file file, const zt_load_desc *desc, zt_model **model, zt_error *error);

static inline bool zt_reader_wants_normals(const zt_reader *reader) {
    return !reader->desc.no_appearance || reader->desc.keep_normals;
}

static inline bool zt_reader_wants_uvs(const zt_reader *reader) {
    return !reader->desc.no_appearance || reader->desc.keep_uvs;
}

/* Hands the file to the model, for meshes that point into it. Only a load with `map` may do so. */
zt_status zt_reader_keep_file(zt_reader *reader);

/* The limit on texture memory, and whether textures of some size fit beside earlier models'. */
size_t zt_reader_texture_limit(const zt_reader *reader);
bool zt_reader_has_room_for_textures(const zt_reader *reader, size_t bytes);

void zt_reader_warn(const zt_reader *reader, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
void zt_reader_opened(const zt_reader *reader, const char *path);
void zt_reader_report(zt_reader *reader, double progress);

/* Looks within reach for the file that `referrer` calls `name`; see zt_reach_find. */
bool zt_reader_find(const zt_reader *reader, const char *referrer, zt_text name,
                    char path[PATH_MAX]);

/* Tells the caller of every path that the search for such a file would try. A reader does this for
 * each name that it meets, whether or not it has a use for the file. */
void zt_reader_mention(const zt_reader *reader, const char *referrer, zt_text name);

typedef zt_status zt_reader_task(void *context, size_t index, zt_error *error);

/* Runs tasks in parallel while progress rises to `progress`. A failure stops later tasks, and the
 * one that is reported is the first in order. */
zt_status zt_reader_run(zt_reader *reader, size_t count, zt_reader_task *task, void *context,
                        double progress);

/* A piece of a file that one task reads. */
typedef struct zt_file_chunk {
    zt_text text;
    size_t first_record, record_count;
} zt_file_chunk;

typedef struct zt_file_chunks {
    zt_file_chunk *items; /* to be freed */
    size_t count, capacity, record_count;
} zt_file_chunks;

zt_status zt_file_chunks_add(zt_file_chunks *chunks, zt_text text, size_t record_count,
                             zt_error *error);

/* Cuts text into chunks of whole lines, after lines that `may_end` accepts (NULL: any). */
zt_status zt_reader_split(zt_reader *reader, zt_text text, bool (*may_end)(zt_text line),
                          zt_file_chunks *chunks);

/* Cuts text into chunks and numbers their records: the lines that hold more than a comment. */
zt_status zt_reader_split_records(zt_reader *reader, zt_text text, zt_file_chunks *chunks);

#endif
