/* ztile view, as the ztile command has it: runs ztile-view, which lies beside the command. The
 * viewer is a program of its own so that no other command has to load a web server's libraries. */
#include "commands.h"
#include "shared/messages.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

int view_command(int argc, char **argv) {
    (void)argc;
    char own[PATH_MAX], viewer[PATH_MAX + 16];
    const ssize_t length = readlink("/proc/self/exe", own, sizeof own - 1);
    if (length < 0)
        return input_error("cannot find ztile-view: /proc/self/exe: %s", strerror(errno));
    own[length] = '\0';
    (void)snprintf(viewer, sizeof viewer, "%.*sztile-view", (int)(basename(own) - own), own);
    argv[0] = program_invocation_name; /* which starts its messages */
    (void)execv(viewer, argv);
    if (errno != ENOENT)
        return input_error("cannot run %s: %s", viewer, strerror(errno));
    return input_error("%s is missing; it is built where libmicrohttpd is installed (Debian: "
                       "libmicrohttpd-dev), and belongs beside ztile",
                       viewer);
}
