/* The formats that Assimp reads. A file can crash it or keep it busy for ever, so it runs in a
 * program of its own, whose source is in core/assimp_program. This is the library's side. */
#include "base/memory.h"
#include "io/assimp/requests.h"
#include "io/assimp/scene.h"
#include "io/read/formats.h"
#include "io/read/zip.h"

#include <stdio.h>
#include <stdlib.h>

static bool ends_with(zt_text text, zt_text ending) {
    const size_t size = zt_text_size(ending);
    bool same = zt_text_size(text) >= size;
    for (size_t i = 1; same && i <= size; i++)
        same = zt_lower_case(*(text.end - i)) == zt_lower_case(*(ending.end - i));
    return same;
}

/* Assimp knows a format by the extension, and finds a model's companions by the rest of its name.
 */
static zt_text name_for_assimp(const zt_reader *reader, char name[PATH_MAX]) {
    zt_text path = zt_text_of(reader->file.path);
    path.end -= ends_with(path, zt_text_of(".gz")) ? 3 : 0;
    const zt_text added = ends_with(path, reader->extension) ? zt_text_of("") : reader->extension;
    (void)snprintf(name, PATH_MAX, "%.*s%.*s", (int)zt_text_size(path), path.at,
                   (int)zt_text_size(added), added.at);
    return zt_text_of(name);
}

/* AMF may be stored in a ZIP archive, which Assimp does not open. `*expanded` is to be freed. */
static zt_status unzip_amf(const zt_reader *reader, char **expanded, zt_text *bytes) {
    zt_zip zip;
    zt_status status = zt_zip_open(&reader->file, &zip, reader->error);
    const zt_zip_member *found = NULL;
    for (size_t i = 0; i < zip.member_count && !found; i++) {
        zt_text name = zip.members[i].name;
        /* macOS stores a file's attributes under the same name, in a folder of its own. */
        if (zip.member_count == 1 ||
            (ends_with(name, reader->extension) && !zt_text_skip(&name, "__macosx/")))
            found = &zip.members[i];
    }
    if (!status && !found)
        status = zt_fail(reader->error, ZT_ERROR_FORMAT, "%s: the ZIP archive holds no AMF file",
                         reader->file.path);
    else if (!status && !(status = zt_zip_extract(&zip, found, expanded, reader->error)))
        *bytes = (zt_text){*expanded, *expanded + found->size};
    zt_zip_close(&zip);
    return status;
}

static zt_status send_model(zt_assimp_process *process) {
    const zt_reader *reader = process->reader;
    char name[PATH_MAX], *expanded = NULL;
    zt_text bytes = reader->file.bytes, start = bytes;
    zt_status status = ZT_OK;
    if (zt_text_is(reader->extension, ".amf") && zt_text_skip(&start, "pk"))
        status = unzip_amf(reader, &expanded, &bytes);
    process->input_bytes = zt_text_size(bytes);
    if (!status)
        status = zt_assimp_send(process, ZT_ASSIMP_NAME, 0, name_for_assimp(reader, name));
    if (!status)
        status = zt_assimp_send(process, ZT_ASSIMP_FILE, zt_assimp_memory_limit(process), bytes);
    free(expanded);
    return status;
}

static zt_status pass_on_refusal(const zt_assimp_process *process,
                                 const zt_assimp_message *refusal) {
    if (refusal->value == ZT_ERROR_MEMORY)
        return zt_assimp_out_of_memory(process);
    const bool known = refusal->value == ZT_ERROR_LIMIT || refusal->value == ZT_ERROR_UNSUPPORTED;
    return zt_fail(process->reader->error, known ? (zt_status)refusal->value : ZT_ERROR_FORMAT,
                   "%s: %s", process->reader->file.path, refusal->bytes);
}

/* Serves the program until it has sent the whole scene. */
static zt_status converse(zt_assimp_process *process, zt_assimp_requests *requests,
                          zt_assimp_messages *scene) {
    zt_status status = send_model(process);
    while (!status && !scene[ZT_ASSIMP_INSTANCES].count) {
        zt_assimp_message message;
        if ((status = zt_assimp_receive(process, &message)))
            break;
        zt_assimp_messages *list = &scene[message.kind];
        if (message.kind == ZT_ASSIMP_OPEN) {
            status = zt_assimp_serve(process, &message, requests);
        } else if (message.kind == ZT_ASSIMP_REFUSAL) {
            status = pass_on_refusal(process, &message);
        } else if (zt_grow(&list->items, &list->capacity, list->count + 1, sizeof message)) {
            list->items[list->count++] = message;
            continue;
        } else {
            status = zt_out_of_memory(process->reader->error);
        }
        free(message.bytes);
    }
    return status;
}

zt_status zt_read_with_assimp(zt_reader *reader) {
    if (zt_text_size(reader->extension) < 2)
        return zt_fail(reader->error, ZT_ERROR_UNSUPPORTED,
                       "%s: the extension names no known model format", reader->file.path);
    zt_assimp_process process;
    zt_assimp_requests requests = {0};
    zt_assimp_messages scene[ZT_ASSIMP_KIND_COUNT] = {0};
    zt_status status = zt_assimp_start(reader, &process);
    status = status ? status : converse(&process, &requests, scene);
    zt_assimp_stop(&process);
    status = zt_assimp_report_requests(reader, &requests, status);
    if (!status) {
        zt_reader_report(reader, 0.7);
        status = zt_assimp_convert(reader, scene);
    }
    for (int kind = 0; kind < ZT_ASSIMP_KIND_COUNT; kind++) {
        for (size_t i = 0; i < scene[kind].count; i++)
            free(scene[kind].items[i].bytes);
        free(scene[kind].items);
    }
    return status;
}
