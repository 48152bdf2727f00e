/* Filling in a caller's zt_error. */
#include "base/error.h"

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
