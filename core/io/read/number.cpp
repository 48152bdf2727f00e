/* A C face for fast_float. */
#include "io/read/number.h"

/* What fast_float includes, so that only its own names fall inside the unnamed namespace, which
 * keeps them out of the library's symbols. */
#include <algorithm>
#include <cassert>
#include <cctype>
#include <cfloat>
#include <cinttypes>
#include <climits>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <iterator>
#include <limits>
#include <system_error>
#include <type_traits>

namespace {
#include <fast_float/fast_float.h>
}

__attribute__((flatten)) const char *zt_parse_number(const char *begin, const char *end,
                                                     double *value) {
    const bool plus = end - begin > 1 && begin[0] == '+' && begin[1] != '-';
    const auto result = fast_float::from_chars(begin + (plus ? 1 : 0), end, *value);
    return result.ec == std::errc::invalid_argument ? begin : result.ptr;
}
