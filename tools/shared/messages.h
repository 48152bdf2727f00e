/* What the commands say on standard error, and how they end. A function in tools/ that returns int
 * returns an exit status, and has said what went wrong if that is not 0. */
#ifndef TOOLS_SHARED_MESSAGES_H
#define TOOLS_SHARED_MESSAGES_H

#include <ztile/ztile.h>

enum {
    EXIT_BAD_INPUT = 1, /* or a failed write */
    EXIT_BAD_USAGE = 2
};

/* Prints one line after the program's name. It is made printable, since file names can hold
 * anything. */
void say(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* These have the value of their exit status in a way that static analysis can follow. */
#define input_error(...) (say(__VA_ARGS__), EXIT_BAD_INPUT)
#define usage_error(...) (say(__VA_ARGS__), EXIT_BAD_USAGE)

/* The exit status for a call to the library: return checked(zt_render(..., &error), &error). */
static inline int checked(zt_status status, const zt_error *error) {
    return status ? input_error("%s", error->message) : 0;
}

static inline int out_of_memory(void) { return input_error("out of memory"); }

/* Fails if what was printed on standard output did not all arrive. */
int flush_standard_output(void);

double now_ms(void);

/* A bar on standard error, if that is a terminal and the work lasts longer than `delay_ms`. */
typedef struct progress_bar {
    const char *verb, *subject;
    double next_ms; /* the earliest time at which it is drawn again */
} progress_bar;

/* `bar` must outlive the work. */
zt_progress start_progress(progress_bar *bar, const char *verb, const char *subject,
                           double delay_ms);
void end_progress(void);

/* Takes one thread's messages in place of standard error, and hears of its progress as well. */
typedef struct message_listener {
    void (*hear)(void *context, const char *line);
    void (*progress)(void *context, const progress_bar *bar, double fraction);
    void *context;
} message_listener;

/* For the calling thread, until it is called again. NULL is nobody. */
void listen_to_messages(const message_listener *listener);

/* Prints a line as `say` does when nobody listens. */
void print_line(const char *line);

#endif
