/* The names in folders, for finding a file whose name is written in another letter case. Each
 * folder is read and sorted once, however many names are sought in it. */
#ifndef ZT_IO_READ_LISTINGS_H
#define ZT_IO_READ_LISTINGS_H

#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>

/* With its lock initialised and the rest zeroed, it is empty. */
typedef struct zt_listings {
    pthread_mutex_t lock;
    void *folders;      /* a search tree */
    bool out_of_memory; /* if so, a name may have been missed */
} zt_listings;

/* Gives each name in `path`, from the offset `start` on, the letter case that it has on disk. False
 * if one is absent. Of these names, only the last may be a link, so no other folder is read. */
bool zt_listings_respell(zt_listings *listings, char *path, size_t start);
void zt_listings_release(zt_listings *listings);

#endif
