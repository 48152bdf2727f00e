/* Filling in a caller's zt_error. */
#include "base/error.h"

#include "base/memory.h"

#include <stdarg.h>
#include <stdio.h>

void zt_set_error(zt_error *error, zt_status status, const char *format, ...) {
    if (!error)
        return;
    error->status = status;
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
}

/* In whole numbers, since printf's decimal point goes by the locale. */
zt_size_text zt_write_size(uint64_t bytes) {
    static const char *const units[] = {"KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    int unit = 0;
    while (bytes >> 10 * (unit + 1) >= 1024)
        unit++;
    const int tenths = (int)(10 * (double)bytes / (double)((uint64_t)1 << 10 * (unit + 1)) + 0.5);
    zt_size_text size;
    if (bytes < 1024)
        (void)snprintf(size.text, sizeof size.text, "%d bytes", (int)bytes);
    else
        (void)snprintf(size.text, sizeof size.text, "%d.%d %s", tenths / 10, tenths % 10,
                       units[unit]);
    return size;
}

void zt_set_out_of_memory(zt_error *error) {
    if (!error)
        return;
    const size_t bytes = zt_take_refused_bytes();
    zt_set_error(error, ZT_ERROR_MEMORY, "out of memory%s%s", bytes ? ": wanted another " : "",
                 bytes ? zt_write_size(bytes).text : "");
}
