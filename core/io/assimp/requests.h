/* The files that Assimp asks for besides the model. The library opens them in its place, so that
 * it never leaves the model's reach or waits on a pipe. */
#ifndef ZT_IO_ASSIMP_REQUESTS_H
#define ZT_IO_ASSIMP_REQUESTS_H

#include "io/assimp/process.h"

typedef struct zt_assimp_request {
    char *path;
    char *real_path; /* if this was the first request to open that file */
    bool is_model;
    enum { ZT_ASSIMP_OPENED, ZT_ASSIMP_MISSING, ZT_ASSIMP_OUT_OF_REACH } outcome;
} zt_assimp_request;

typedef struct zt_assimp_requests {
    zt_assimp_request *items;
    size_t count, capacity;
    size_t first_try; /* the first of the latest requests that all end in the same name */
} zt_assimp_requests;

/* Replies to a message that asks for a file. */
zt_status zt_assimp_serve(zt_assimp_process *process, const zt_assimp_message *message,
                          zt_assimp_requests *requests);

/* Tells the caller of the paths, and frees them. Takes the import's status, and returns its last.
 */
zt_status zt_assimp_report_requests(const zt_reader *reader, zt_assimp_requests *requests,
                                    zt_status status);

#endif
