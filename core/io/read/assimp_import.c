/* Running Assimp safely. It reads through our file layer, so that it never waits on a pipe. It
 * recurses as deep as a file nests, so it gets a thread with a stack to match. */
#include "base/memory.h"
#include "io/read/assimp.h"
#include "io/read/gltf.h"

#include <assimp/cfileio.h>
#include <assimp/cimport.h>
#include <assimp/config.h>
#include <assimp/scene.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/queue.h>

enum { LEAST_STACK = 16 << 20, MOST_STACK = 1 << 30, STACK_PER_FILE_BYTE = 128 };

typedef struct assimp_run {
    zt_reader *reader;
    zt_plain_gltf gltf;
    const struct aiScene *scene;
    zt_status status;
    bool out_of_memory, dropped_faces;
    LIST_HEAD(, stream) streams; /* that are open, since Assimp forgets them when it fails */
    char *paths;                 /* of the files opened, each ended by a zero */
    size_t path_bytes, path_capacity, last_path;
} assimp_run;

typedef struct stream {
    struct aiFile functions; /* first, so that Assimp's pointer to it is one to the stream */
    zt_file file;
    size_t position;
    LIST_ENTRY(stream) link;
} stream;

static size_t stream_size(struct aiFile *file) {
    return zt_text_size(((stream *)file)->file.bytes);
}
static size_t stream_tell(struct aiFile *file) { return ((stream *)file)->position; }

static size_t stream_read(struct aiFile *file, char *buffer, size_t size, size_t count) {
    stream *input = (stream *)file;
    const size_t left = size ? (stream_size(file) - input->position) / size : 0;
    count = count < left ? count : left;
    if (count)
        memcpy(buffer, input->file.bytes.at + input->position, count * size);
    input->position += count * size;
    return count;
}

static enum aiReturn stream_seek(struct aiFile *file, size_t offset, enum aiOrigin origin) {
    offset += origin == aiOrigin_CUR   ? stream_tell(file)
              : origin == aiOrigin_END ? stream_size(file)
                                       : 0;
    if (offset > stream_size(file))
        return aiReturn_FAILURE;
    ((stream *)file)->position = offset;
    return aiReturn_SUCCESS;
}

static bool remember_path(assimp_run *job, const char *path) {
    if (!strcmp(path, job->reader->file.path) ||
        (job->paths && !strcmp(path, job->paths + job->last_path)))
        return true;
    const size_t size = strlen(path) + 1;
    if (!zt_grow(&job->paths, &job->path_capacity, job->path_bytes + size, 1))
        return false;
    memcpy(job->paths + (job->last_path = job->path_bytes), path, size);
    job->path_bytes += size;
    return true;
}

static void close_stream(struct aiFileIO *files, struct aiFile *file) {
    (void)files;
    LIST_REMOVE((stream *)file, link);
    zt_file_close(&((stream *)file)->file);
    free(file);
}

/* Whether `path` is a part of a rewritten glTF file, which is then lent as `file`. */
static bool lend_rewritten(const assimp_run *job, const char *path, zt_file *file) {
    const zt_plain_gltf *gltf = &job->gltf;
    const char *floats = (const char *)gltf->floats;
    if (gltf->file && !strcmp(path, job->reader->file.path))
        *file = (zt_file){.bytes = {gltf->file, gltf->file + gltf->file_bytes}};
    else if (gltf->float_count && !strcmp(basename(path), ZT_GLTF_FLOATS_NAME))
        *file = (zt_file){.bytes = {floats, floats + gltf->float_count * sizeof(float)}};
    else
        return false;
    return true;
}

/* Assimp puts a buffer's URI after the model's folder with its escapes still in it. */
static const char *undo_escapes(const assimp_run *job, const char *path, char found[PATH_MAX]) {
    const char *model = job->reader->file.path;
    const size_t folder = (size_t)(basename(model) - model);
    return !strncmp(path, model, folder) && strchr(path + folder, '%') &&
                   zt_file_find(model, zt_text_of(path + folder), found)
               ? found
               : path;
}

static struct aiFile *open_stream(struct aiFileIO *files, const char *path, const char *mode) {
    assimp_run *job = (void *)files->UserData;
    zt_file file;
    char found[PATH_MAX];
    path = undo_escapes(job, path, found);
    const bool lent = lend_rewritten(job, path, &file);
    if (*mode != 'r' || (!lent && zt_file_open(path, &file, NULL)))
        return NULL;
    stream *input = lent || remember_path(job, path) ? zt_allocate(1, sizeof *input) : NULL;
    if (!input) {
        job->out_of_memory = true;
        zt_file_close(&file);
        return NULL;
    }
    *input = (stream){.functions = {.ReadProc = stream_read,
                                    .TellProc = stream_tell,
                                    .FileSizeProc = stream_size,
                                    .SeekProc = stream_seek},
                      .file = file};
    input->file.path = NULL; /* which lasts only for this call */
    LIST_INSERT_HEAD(&job->streams, input, link);
    return &input->functions;
}

/* The glTF importer drops such faces, and says so only in its log. */
/* NOLINTNEXTLINE(readability-non-const-parameter): Assimp sets the signature */
static void watch_log(const char *message, char *context) {
    if (strstr(message, "out-of-range indices"))
        ((assimp_run *)(void *)context)->dropped_faces = true;
}

static bool nests_within(const struct aiNode *node, int depth) {
    for (unsigned i = 0; i < node->mNumChildren; i++)
        if (!depth || !nests_within(node->mChildren[i], depth - 1))
            return false;
    return true;
}

static zt_status judge(const assimp_run *job) {
    const char *path = job->reader->file.path;
    zt_error *error = job->reader->error;
    if (job->out_of_memory || (!job->scene && strstr(aiGetErrorString(), "bad_alloc")))
        return zt_fail(error, ZT_ERROR_MEMORY, "%s: out of memory", path);
    if (job->dropped_faces)
        return zt_fail(error, ZT_ERROR_FORMAT, "%s: a vertex index is out of range", path);
    if (!job->scene)
        return zt_fail(error, ZT_ERROR_FORMAT, "%s: %s", path, aiGetErrorString());
    if (job->scene->mRootNode && !nests_within(job->scene->mRootNode, ZT_MAX_NODE_DEPTH))
        return zt_fail(error, ZT_ERROR_LIMIT, "%s: nodes are nested more than %d deep", path,
                       ZT_MAX_NODE_DEPTH);
    return ZT_OK;
}

static void *run_import(void *context) {
    /* Assimp's log and last error are global, so imports take turns. */
    static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;
    assimp_run *job = context;
    struct aiFileIO files = {open_stream, close_stream, context};
    const struct aiLogStream log = {watch_log, context};
    (void)pthread_mutex_lock(&turn);
    struct aiPropertyStore *options = aiCreatePropertyStore();
    aiSetImportPropertyInteger(options, AI_CONFIG_IMPORT_NO_SKELETON_MESHES, 1);
    aiAttachLogStream(&log);
    job->scene = aiImportFileExWithProperties(job->reader->file.path, 0, &files, options);
    (void)aiDetachLogStream(&log);
    aiReleasePropertyStore(options);
    for (stream *input = LIST_FIRST(&job->streams), *next; input; input = next) {
        next = LIST_NEXT(input, link);
        close_stream(&files, &input->functions);
    }
    job->status = judge(job);
    (void)pthread_mutex_unlock(&turn);
    if (job->status) {
        aiReleaseImport(job->scene);
        job->scene = NULL;
    }
    return NULL;
}

static zt_status import_on_own_stack(assimp_run *job) {
    const zt_reader *reader = job->reader;
    const size_t wanted = LEAST_STACK + STACK_PER_FILE_BYTE * zt_text_size(reader->file.bytes);
    /* The stack is only address space until it is used, but that too may be capped. */
    bool started = false;
    pthread_t thread;
    for (size_t stack = wanted < MOST_STACK ? wanted : MOST_STACK; !started && stack >= LEAST_STACK;
         stack /= 4) {
        pthread_attr_t attributes;
        (void)pthread_attr_init(&attributes);
        (void)pthread_attr_setstacksize(&attributes, stack);
        started = !pthread_create(&thread, &attributes, run_import, job);
        (void)pthread_attr_destroy(&attributes);
    }
    if (!started)
        return zt_out_of_memory(reader->error);
    (void)pthread_join(thread, NULL);
    return job->status;
}

zt_status zt_assimp_import(zt_reader *reader, const struct aiScene **scene) {
    assimp_run job = {.reader = reader};
    zt_status status = ZT_OK;
    if (zt_text_is(reader->extension, ".gltf") || zt_text_is(reader->extension, ".glb"))
        status = zt_make_gltf_plain(reader, &job.gltf);
    status = status ? status : import_on_own_stack(&job);
    free(job.gltf.file);
    free(job.gltf.floats);
    for (size_t at = 0; at < job.path_bytes; at += strlen(job.paths + at) + 1)
        zt_reader_opened(reader, job.paths + at);
    free(job.paths);
    if (status && reader->error)
        zt_make_printable(reader->error->message);
    *scene = job.scene;
    return status;
}
