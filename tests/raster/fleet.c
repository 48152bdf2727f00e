/* Renderers of every instruction set. */
#include "tests/raster/fleet.h"

#include "render/renderer.h"

fleet make_fleet(zt_renderer_desc desc) {
    fleet f = {0};
    zt_renderer **next = f.renderers;
    for (desc.isa = ZT_ISA_SCALAR; desc.isa < ZT_ISA_COUNT; desc.isa++)
        if (zt_isa_available(desc.isa))
            *next++ = make_renderer(desc);
    desc.isa = ZT_ISA_AUTO;
    assert_int_equal(zt_renderer_create_with(&desc, &zt_kernels_emulated, next, NULL), ZT_OK);
    return f;
}

void release_fleet(fleet *f) {
    for (zt_renderer **renderer = f->renderers; *renderer; renderer++)
        zt_renderer_destroy(*renderer);
}

picture draw_with_all(const fleet *f, world *w) {
    prepare_world(w);
    w->frame.stream = true;
    const picture expected = draw(f->renderers[0], w, false);
    for (int run = 1; f->renderers[run / 2]; run++) {
        w->frame.stream = run % 2 == 0;
        if (!draws_the_same(f->renderers[run / 2], w, &expected))
            fail_msg("renderer %d differs, %s", run / 2, run % 2 ? "prepared" : "streamed");
    }
    return expected;
}

int set_up_fleet(void **state) {
    fleet *f = *state = malloc(sizeof *f);
    *f = make_fleet((zt_renderer_desc){.threads = 1});
    return 0;
}

int tear_down_fleet(void **state) {
    release_fleet(*state);
    free(*state);
    return 0;
}

uint64_t seed_count(uint64_t usual) {
    const char *effort = getenv("ZTILE_TEST_EFFORT");
    return effort ? usual * strtoull(effort, NULL, 10) : usual;
}
