/* From an option's text to its field. */
#ifndef TOOLS_SHARED_OPTION_VALUES_H
#define TOOLS_SHARED_OPTION_VALUES_H

#include "shared/options.h"

/* A transform's field is a number_list. */
int parse_option_value(const option_spec *spec, const char *text, void *field);

#endif
