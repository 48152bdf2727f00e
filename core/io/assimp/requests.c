/* The files that Assimp asks for besides the model. */
#include "io/assimp/requests.h"

#include "base/memory.h"

#include <stdlib.h>

/* Assimp tries each name in several ways, and opens a file once more to see that it exists. */
enum { MOST_REQUESTS = 65536 };

static char *copy_of(const char *text) {
    char *copy = zt_allocate(strlen(text) + 1, 1);
    return copy ? memcpy(copy, text, strlen(text) + 1) : NULL;
}

/* `real_path` may be NULL. False if memory runs out. */
static bool remember(zt_assimp_requests *requests, zt_assimp_request added, const char *real_path) {
    const char *previous = requests->count ? requests->items[requests->count - 1].path : "";
    if (!strcmp(added.path, previous) && !real_path)
        return true;
    if (!zt_grow(&requests->items, &requests->capacity, requests->count + 1, sizeof added))
        return false;
    if (strcmp(basename(added.path), basename(previous)) != 0)
        requests->first_try = requests->count;
    /* Assimp tries a name in several folders. Once it has the file, the other tries do not count.
     */
    for (; added.outcome == ZT_ASSIMP_OPENED && requests->first_try < requests->count;
         requests->first_try++)
        if (requests->items[requests->first_try].outcome == ZT_ASSIMP_OUT_OF_REACH)
            requests->items[requests->first_try].outcome = ZT_ASSIMP_MISSING;
    added.real_path = real_path ? copy_of(real_path) : NULL;
    if (!(added.path = copy_of(added.path))) {
        free(added.real_path);
        return false;
    }
    requests->items[requests->count++] = added;
    return !real_path || added.real_path;
}

/* A file raises the limits only once, by however many names it is asked for. */
static bool is_new(const zt_assimp_requests *requests, const char *real_path) {
    for (size_t i = 0; i < requests->count; i++)
        if (requests->items[i].real_path && !strcmp(requests->items[i].real_path, real_path))
            return false;
    return true;
}

zt_status zt_assimp_serve(zt_assimp_process *process, const zt_assimp_message *message,
                          zt_assimp_requests *requests) {
    const zt_reader *reader = process->reader;
    if (requests->count == MOST_REQUESTS)
        return zt_fail(reader->error, ZT_ERROR_LIMIT, "%s: Assimp tries more than %d paths for it",
                       reader->file.path, MOST_REQUESTS);
    if (message->size >= PATH_MAX)
        return zt_assimp_send(process, ZT_ASSIMP_ABSENT, 0, zt_text_of(""));
    const char *model = reader->file.path;
    const size_t folder = (size_t)(basename(model) - model);
    zt_assimp_request request = {.path = message->bytes,
                                 .is_model = message->value & ZT_ASSIMP_IS_MODEL,
                                 .outcome = ZT_ASSIMP_MISSING};
    /* Assimp puts a name after the model's folder, even if it is absolute or has escapes. Each path
     * that the search tries is mentioned, since a file that appears there would change the model.
     */
    const bool beside = !strncmp(request.path, model, folder);
    char found[PATH_MAX], real[PATH_MAX];
    if (beside)
        zt_reader_mention(reader, model, zt_text_of(request.path + folder));
    if (beside && zt_reader_find(reader, model, zt_text_of(request.path + folder), found))
        request.path = found;
    zt_file file = {0};
    if (zt_reach_resolve(&reader->reach, request.path, real)) {
        if (!zt_file_open_as(real, request.path, &file, NULL))
            request.outcome = ZT_ASSIMP_OPENED;
    } else if (beside || *request.path == '/') {
        /* Assimp also tries names in the working directory, which is not where the model means. */
        request.outcome = ZT_ASSIMP_OUT_OF_REACH;
    }
    const bool opened = request.outcome == ZT_ASSIMP_OPENED;
    const bool wanted = opened && !(message->value & ZT_ASSIMP_HAS_BYTES);
    const bool counts = wanted && is_new(requests, real);
    process->input_bytes += counts ? zt_text_size(file.bytes) : 0;
    const zt_status status =
        remember(requests, request, counts ? real : NULL)
            ? zt_assimp_send(process, opened ? ZT_ASSIMP_FILE : ZT_ASSIMP_ABSENT,
                             zt_assimp_memory_limit(process), wanted ? file.bytes : zt_text_of(""))
            : zt_out_of_memory(reader->error);
    zt_file_close(&file);
    return status;
}

/* Some importers carry on without a file. If it was itself a model, then geometry is missing. */
zt_status zt_assimp_report_requests(const zt_reader *reader, zt_assimp_requests *requests,
                                    zt_status status) {
    const bool import_failed = status == ZT_ERROR_FORMAT;
    const char *warned = "";
    bool refused = false;
    for (size_t i = 0; i < requests->count; i++) {
        const zt_assimp_request *request = &requests->items[i];
        const char *path = request->path;
        if (reader->desc.mentioned)
            reader->desc.mentioned(reader->desc.context, path);
        if (request->outcome == ZT_ASSIMP_OPENED)
            zt_reader_opened(reader, path);
        if (request->outcome != ZT_ASSIMP_OUT_OF_REACH || refused ||
            !strcmp(basename(path), warned))
            continue;
        refused = import_failed || (!status && request->is_model);
        if (refused) {
            status = zt_out_of_reach(path, reader->error);
        } else {
            zt_error problem;
            (void)zt_out_of_reach(path, &problem);
            zt_reader_warn(reader, "file left out: %s", problem.message);
            warned = basename(path);
        }
    }
    for (size_t i = 0; i < requests->count; i++) {
        free(requests->items[i].path);
        free(requests->items[i].real_path);
    }
    free(requests->items);
    return status;
}
