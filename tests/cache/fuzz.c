/* libFuzzer's target for damaged caches. */
#include "tests/cache/damaged_frame.h"
#include "tests/fuzz/input.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (draw_damaged_frame(data, size) == DAMAGE_ESCAPED)
        abort();
    return 0;
}
