/* Whichever allocation fails, loading reports it. A sanitized build also shows that nothing leaks.
 */
#include "fixture.h"
#include "samples.h"

#include <errno.h>

static long allocations_left = -1;

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker chooses the names */
int __real_posix_memalign(void **memory, size_t alignment, size_t size);
int __wrap_posix_memalign(void **memory, size_t alignment, size_t size);
void *__real_realloc(void *memory, size_t size);
void *__wrap_realloc(void *memory, size_t size);

int __wrap_posix_memalign(void **memory, size_t alignment, size_t size) {
    return allocations_left-- ? __real_posix_memalign(memory, alignment, size) : ENOMEM;
}

void *__wrap_realloc(void *memory, size_t size) {
    return allocations_left-- ? __real_realloc(memory, size) : NULL;
}
/* NOLINTEND(bugprone-reserved-identifier) */

static void fail_each_allocation(const char *path) {
    bool failed = true;
    for (long allowed = 0; failed; allowed++) {
        zt_model *model;
        allocations_left = allowed;
        const zt_status status = zt_model_load(path, &(zt_load_desc){.threads = 1}, &model, NULL);
        failed = allocations_left < 0;
        allocations_left = -1;
        if (status != (failed ? ZT_ERROR_MEMORY : ZT_OK))
            fail_msg("%s gives status %d after %ld allocations", path, status, allowed);
        zt_model_destroy(model);
    }
}

static void every_failure_is_reported(void **state) {
    (void)state;
    for (const sample *s = samples; s < samples + sample_count; s++) {
        save(s->name, s->bytes, s->size);
        fail_each_allocation(s->name);
    }
    save_grey_image("a.tga", 2, 1);
    save_grey_image("b.tga", 1, 2);
    save_text("a.mtl", "newmtl a\nmap_Kd a.tga\nmap_d b.tga\nnewmtl b\nmap_Kd gone.png\n");
    save_text("a.obj", "mtllib a.mtl\nv 0 0 0\nv 4 0 0\nv 1 1 0\nv 4 4 0\nv 0 4 0\nusemtl a\n"
                       "f 1 2 3 4 5\nusemtl b\nf 1 2 3\n");
    fail_each_allocation("a.obj");
    save_text("a.raw", "0 0 0 1 0 0 0 1 0\n"); /* the simplest of Assimp's formats */
    fail_each_allocation("a.raw");
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_failure_is_reported)};
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
