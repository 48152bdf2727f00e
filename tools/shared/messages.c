/* Messages and progress on standard error. */
#include "shared/messages.h"

#include <errno.h>
#include <omp.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>
#include <ztile/io/output.h>

enum { BAR_WIDTH = 24, REDRAW_MS = 100 };

static atomic_bool bar_showing;
static _Thread_local const message_listener *own_listener;

void listen_to_messages(const message_listener *listener) { own_listener = listener; }

void print_line(const char *line) {
    end_progress();
    (void)fprintf(stderr, "%s: %s\n", program_invocation_short_name, line);
}

void say(const char *format, ...) {
    char line[8192];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    zt_make_printable(line);
    if (own_listener)
        own_listener->hear(own_listener->context, line);
    else
        print_line(line);
}

int flush_standard_output(void) {
    if (fflush(stdout) || ferror(stdout))
        return input_error("standard output: cannot write: %s", strerror(errno));
    return 0;
}

double now_ms(void) { return omp_get_wtime() * 1e3; }

static void draw_bar(void *context, double fraction) {
    progress_bar *bar = context;
    const double now = now_ms();
    if (now < bar->next_ms)
        return;
    bar->next_ms = now + REDRAW_MS;
    char cells[BAR_WIDTH + 1] = "", label[44];
    for (int i = 0; i < BAR_WIDTH; i++)
        cells[i] = i < fraction * BAR_WIDTH ? '#' : '.';
    (void)snprintf(label, sizeof label, "%s %s", bar->verb, bar->subject);
    zt_make_printable(label);
    bar_showing = true;
    (void)fprintf(stderr, "\r%s [%s] %3.0f%%", label, cells, 100 * fraction);
}

static void report_to_listener(void *context, double fraction) {
    own_listener->progress(own_listener->context, context, fraction);
    if (isatty(STDERR_FILENO))
        draw_bar(context, fraction);
}

zt_progress start_progress(progress_bar *bar, const char *verb, const char *subject,
                           double delay_ms) {
    *bar = (progress_bar){verb, subject, now_ms() + delay_ms};
    if (own_listener && own_listener->progress) {
        report_to_listener(bar, 0);
        return (zt_progress){report_to_listener, bar};
    }
    return (zt_progress){isatty(STDERR_FILENO) ? draw_bar : NULL, bar};
}

void end_progress(void) {
    if (atomic_exchange(&bar_showing, false))
        (void)fputs("\r\033[K", stderr);
}
