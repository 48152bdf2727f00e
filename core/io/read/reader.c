/* What every format's reader works with: the caller's callbacks, and threads. */
#include "io/read/reader.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "io/read/zeros.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>

zt_status zt_reader_keep_file(zt_reader *reader) {
    if (reader->file.mapped_bytes)
        reader->model->own_file = reader->file.bytes;
    return zt_model_adopt_file(reader->model, &reader->file) ? ZT_OK
                                                             : zt_out_of_memory(reader->error);
}

size_t zt_reader_texture_limit(const zt_reader *reader) {
    return reader->desc.texture_bytes ? reader->desc.texture_bytes : ZT_DEFAULT_TEXTURE_BYTES;
}

bool zt_reader_has_room_for_textures(const zt_reader *reader, size_t bytes) {
    const size_t limit = zt_reader_texture_limit(reader);
    const size_t *in_use = reader->desc.texture_bytes_in_use;
    return !bytes || (bytes <= limit && (!in_use || *in_use <= limit - bytes));
}

void zt_reader_warn(const zt_reader *reader, const char *format, ...) {
    if (!reader->desc.warn)
        return;
    char message[sizeof reader->error->message];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    zt_make_printable(message);
    reader->desc.warn(reader->desc.context, message);
}

void zt_reader_opened(const zt_reader *reader, const char *path) {
    if (reader->desc.opened)
        reader->desc.opened(reader->desc.context, path);
}

bool zt_reader_find(const zt_reader *reader, const char *referrer, zt_text name,
                    char path[PATH_MAX]) {
    return zt_reach_find(&reader->reach, referrer, name, NULL, NULL, path);
}

void zt_reader_mention(const zt_reader *reader, const char *referrer, zt_text name) {
    char path[PATH_MAX];
    if (reader->desc.mentioned && zt_text_size(name))
        (void)zt_reach_find(&reader->reach, referrer, name, reader->desc.mentioned,
                            reader->desc.context, path);
}

void zt_reader_report(zt_reader *reader, double progress) {
    if (progress <= reader->progress)
        return;
    reader->progress = progress;
    if (reader->desc.progress.report)
        reader->desc.progress.report(reader->desc.progress.context, progress);
}

typedef struct run {
    zt_reader *reader;
    zt_reader_task *task;
    void *context;
    double first_progress, progress_per_task;
    atomic_size_t first_failure;
    pthread_mutex_t failure_lock;
    zt_status status;
} run;

static void run_task(void *context, size_t index, int thread) {
    run *job = context;
    if (index > job->first_failure)
        return;
    if (!thread)
        zt_reader_report(job->reader, job->first_progress + job->progress_per_task * (double)index);
    zt_error error;
    const zt_status status = job->task(job->context, index, &error);
    if (!status)
        return;
    (void)pthread_mutex_lock(&job->failure_lock);
    if (index < job->first_failure) {
        job->first_failure = index;
        job->status = zt_fail(job->reader->error, status, "%s", error.message);
    }
    (void)pthread_mutex_unlock(&job->failure_lock);
}

zt_status zt_reader_run(zt_reader *reader, size_t count, zt_reader_task *task, void *context,
                        double progress) {
    run job = {.reader = reader,
               .task = task,
               .context = context,
               .first_progress = reader->progress,
               .progress_per_task = (progress - reader->progress) / (double)(count + !count),
               .first_failure = SIZE_MAX,
               .failure_lock = PTHREAD_MUTEX_INITIALIZER};
    zt_parallel_for(reader->desc.threads, count, run_task, &job);
    return job.status;
}

zt_status zt_file_chunks_add(zt_file_chunks *chunks, zt_text text, size_t record_count,
                             zt_error *error) {
    if (!zt_grow(&chunks->items, &chunks->capacity, chunks->count + 1, sizeof *chunks->items))
        return zt_out_of_memory(error);
    chunks->items[chunks->count++] = (zt_file_chunk){text, chunks->record_count, record_count};
    chunks->record_count += record_count;
    return ZT_OK;
}

zt_status zt_reader_split(zt_reader *reader, zt_text text, bool (*may_end)(zt_text line),
                          zt_file_chunks *chunks) {
    zt_status status = ZT_OK;
    while (text.at < text.end && !status) {
        const char *begin = text.at;
        text.at =
            zt_text_size(text) > ZT_READ_CHUNK_BYTES ? text.at + ZT_READ_CHUNK_BYTES : text.end;
        (void)zt_text_line(&text);
        while (may_end && text.at < text.end && !may_end(zt_text_line(&text)))
            continue;
        zt_file_done_with(&reader->file, (zt_text){begin, text.at});
        status = zt_file_chunks_add(chunks, (zt_text){begin, text.at}, 0, reader->error);
    }
    return status;
}

typedef struct record_counting {
    const zt_file *file;
    zt_file_chunk *chunks;
} record_counting;

static zt_status count_records(void *context, size_t index, zt_error *error) {
    const record_counting *job = context;
    if (zt_check_for_hole(job->file, job->chunks[index].text, error))
        return ZT_ERROR_FORMAT;
    size_t count = 0;
    for (zt_text rest = job->chunks[index].text, line; zt_text_next_record(&rest, &line);)
        count++;
    job->chunks[index].record_count = count;
    zt_file_done_with(job->file, job->chunks[index].text);
    return ZT_OK;
}

zt_status zt_reader_split_records(zt_reader *reader, zt_text text, zt_file_chunks *chunks) {
    zt_status status = zt_reader_split(reader, text, NULL, chunks);
    if (!status)
        status = zt_reader_run(reader, chunks->count, count_records,
                               &(record_counting){&reader->file, chunks->items}, 0.15);
    for (size_t i = 0; i < chunks->count; i++) {
        chunks->items[i].first_record = chunks->record_count;
        chunks->record_count += chunks->items[i].record_count;
    }
    return status;
}
