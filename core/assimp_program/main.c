/* ztile-assimp: runs Assimp on one file for the file library, where a crash does no harm. */
#include "assimp_program/program.h"

#include <assimp/cimport.h>
#include <assimp/config.h>
#include <assimp/version.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Importers recurse as deep as a file nests, and must get as far as ZT_MAX_NODE_DEPTH. */
enum { STACK_BYTES = 96 << 20 };

static void confine(void) {
    /* A parent that died before this is noticed when the greeting cannot be sent. */
    (void)prctl(PR_SET_PDEATHSIG, SIGKILL);
    /* The caller's descriptors are not ours to keep open. With a limit of none, an importer that
     * goes round its file system can open nothing. */
    (void)syscall(SYS_close_range, STDIN_FILENO + 1, ~0u, 0);
    (void)setrlimit(RLIMIT_NOFILE, &(struct rlimit){0});
    (void)setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    struct rlimit stack;
    if (!getrlimit(RLIMIT_STACK, &stack)) {
        stack.rlim_cur = stack.rlim_max < STACK_BYTES ? stack.rlim_max : STACK_BYTES;
        (void)setrlimit(RLIMIT_STACK, &stack);
    }
}

static const struct aiScene *import(const char *name) {
    if (!names_a_model(name))
        refuse(ZT_ERROR_UNSUPPORTED, "the extension names no known model format");
    struct aiPropertyStore *options = aiCreatePropertyStore();
    aiSetImportPropertyInteger(options, AI_CONFIG_IMPORT_NO_SKELETON_MESHES, 1);
    const struct aiScene *scene = aiImportFileExWithProperties(name, 0, &library_files, options);
    const char *cause = aiGetErrorString();
    if (!scene && strstr(cause, "old format version"))
        refuse(ZT_ERROR_UNSUPPORTED,
               "Assimp cannot read FBX before version 7.1; save it as FBX 2011 "
               "or later");
    if (!scene)
        refuse(strstr(cause, "bad_alloc") ? ZT_ERROR_MEMORY : ZT_ERROR_FORMAT, cause);
    return scene;
}

int main(void) {
    struct stat input;
    if (fstat(STDIN_FILENO, &input) || !S_ISSOCK(input.st_mode)) {
        (void)fprintf(stderr,
                      "ztile-assimp: ztile runs this program to read files with Assimp %u.%u\n",
                      aiGetVersionMajor(), aiGetVersionMinor());
        return 2;
    }
    confine();
    send_text(ZT_ASSIMP_HELLO, 0, ZT_ASSIMP_GREETING);
    const struct aiScene *scene = import(receive_model());
    send_materials(scene);
    send_nodes(scene);
    flush_messages();
    return 0;
}
