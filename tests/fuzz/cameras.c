/* Fuzzes the reader of one FORMAT of camera file, through a scratch folder. */
#include "input.h"

#include <stdio.h>
#include <stdlib.h>
#include <ztile/io/cameras.h>

static char folder[] = "/tmp/ztile-fuzz-XXXXXX", paths[2][64];

static void clean_up(void) {
    (void)remove(paths[0]);
    (void)remove(paths[1]);
    (void)remove(folder);
}

static void set_up(bool nerf) {
    if (!mkdtemp(folder) || atexit(clean_up))
        abort();
    const char *extension = strstr(FORMAT, "bin") ? "bin" : "txt";
    (void)snprintf(paths[0], sizeof paths[0], "%s/cameras.%s", folder, nerf ? "json" : extension);
    (void)snprintf(paths[1], sizeof paths[1], "%s/images.%s", folder, extension);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const bool nerf = !strstr(FORMAT, "colmap");
    if (!*paths[0])
        set_up(nerf);
    zt_text files[2];
    split_input(data, size, files);
    for (int i = 0; i < (nerf ? 1 : 2); i++) {
        const size_t bytes = zt_text_size(files[i]);
        (void)remove(paths[i]); /* overwriting a file makes ext4 wait for the disk */
        FILE *file = fopen(paths[i], "wb");
        if (!file || fwrite(files[i].at, 1, bytes, file) != bytes || fclose(file))
            abort();
    }
    zt_cameras *cameras;
    const zt_cameras_desc desc = {.applied_transform = (zt_applied_transform)(size % 3)};
    if (!zt_cameras_load(nerf ? paths[0] : folder, &desc, &cameras, &(zt_error){0}))
        zt_cameras_destroy(cameras);
    return 0;
}
