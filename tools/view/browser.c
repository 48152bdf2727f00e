/* Opening the user's browser, through $BROWSER or xdg-open. */
#include "view/viewer.h"

#include <fcntl.h>
#include <pthread.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PATIENCE_MS = 300, STEP_MS = 10 };

typedef enum decision { UNDECIDED, OPEN, STAY_CLOSED } decision;

static _Atomic decision decided = STAY_CLOSED;
static atomic_int exposures;

bool url_is_exposed(void) { return exposures > 0; }

/* The first decision holds. */
static bool decide(decision wish) {
    (void)atomic_compare_exchange_strong(&decided, &(decision){UNDECIDED}, wish);
    return decided == OPEN;
}

/* The browser has a session of its own, so that Ctrl-C here does not close it, and no share in the
 * terminal. */
static bool run_opener(char *program, char *url) {
    posix_spawn_file_actions_t files;
    posix_spawnattr_t attributes;
    (void)posix_spawn_file_actions_init(&files);
    for (int stream = 0; stream < 3; stream++)
        (void)posix_spawn_file_actions_addopen(&files, stream, "/dev/null", O_RDWR, 0);
    (void)posix_spawnattr_init(&attributes);
    (void)posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);
    pid_t child;
    int status;
    exposures++;
    const bool started = !posix_spawnp(&child, program, &files, &attributes,
                                       (char *[]){program, url, NULL}, environ);
    exposures -= !started;
    (void)posix_spawnattr_destroy(&attributes);
    (void)posix_spawn_file_actions_destroy(&files);
    return started && waitpid(child, &status, 0) == child && !status;
}

static void *open_when_decided(void *url) {
    for (int ms = 0; ms < PATIENCE_MS && decided == UNDECIDED; ms += STEP_MS)
        (void)usleep(1000 * STEP_MS);
    /* xdg-open reads $BROWSER too, and knows the forms that are more than a program's name. */
    char *named = getenv("BROWSER");
    if (decide(OPEN) && !(named && run_opener(named, url)) &&
        !run_opener((char[]){"xdg-open"}, url))
        say("no browser could be opened here; open the URL yourself, from another machine through "
            "'ssh -L'");
    return NULL;
}

void open_browser_soon(char *url) {
    pthread_t thread;
    decided = UNDECIDED;
    if (!pthread_create(&thread, NULL, open_when_decided, url))
        (void)pthread_detach(thread);
}

bool settle_browser(bool loaded) { return decide(loaded ? OPEN : STAY_CLOSED); }
