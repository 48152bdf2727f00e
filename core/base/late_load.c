/* Telling whether the library was loaded too late to guard a fork. */
#include "base/late_load.h"

#include <link.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char openmp_name[] = "/libgomp.so";

enum { FOUND_NEITHER, FOUND_OPENMP, FOUND_LIBRARY };

/* Objects are visited in the order in which they were loaded. The library's is the one that holds
 * this file's data. */
static int find_either(struct dl_phdr_info *object, size_t size, void *context) {
    (void)size, (void)context;
    for (const ElfW(Phdr) *part = object->dlpi_phdr; part < object->dlpi_phdr + object->dlpi_phnum;
         part++)
        if ((uintptr_t)openmp_name - (object->dlpi_addr + part->p_vaddr) < part->p_memsz)
            return FOUND_LIBRARY;
    return strstr(object->dlpi_name, openmp_name) ? FOUND_OPENMP : FOUND_NEITHER;
}

/* The kernel's flags are the seventh field after the program's name, which is in brackets. */
static bool is_forked_copy(void) {
    enum { PF_FORKNOEXEC = 0x40 };
    FILE *file = fopen("/proc/self/stat", "re");
    if (!file)
        return false;
    char line[256];
    const char *space = fgets(line, sizeof line, file) ? strrchr(line, ')') : NULL;
    (void)fclose(file);
    for (int field = 0; space && field < 7; field++)
        space = strchr(space + 1, ' ');
    return space && strtoul(space, NULL, 10) & PF_FORKNOEXEC;
}

bool zt_loaded_after_fork_with_openmp(void) {
    return dl_iterate_phdr(find_either, NULL) == FOUND_OPENMP && is_forked_copy();
}
