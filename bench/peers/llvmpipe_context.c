/* A surfaceless EGL context on llvmpipe, whatever GPU the machine may have. */
#include "harness/failure.h"
#include "peers/llvmpipe_gl.h"

#define EGL_NO_X11
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <stdlib.h>
#include <string.h>

static EGLDisplay get_display(void) {
    return eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, EGL_DEFAULT_DISPLAY, NULL);
}

zt_status gl_open(zt_isa isa, zt_error *error) {
    char *threads = format_text("%d", zt_default_threads());
    setenv("LP_NUM_THREADS", threads, false);
    free(threads);
    setenv("LIBGL_ALWAYS_SOFTWARE", "1", true);
    setenv("GALLIUM_DRIVER", "llvmpipe", true);
    setenv("MESA_SHADER_CACHE_DISABLE", "true", false);
    /* Mesa's name for everything below AVX-512, which includes AVX2 and FMA. */
    if (isa == ZT_ISA_AVX2)
        setenv("GALLIUM_OVERRIDE_CPU_CAPS", "avx", true);
    static const EGLint version[] = {EGL_CONTEXT_MAJOR_VERSION, 4, EGL_CONTEXT_MINOR_VERSION, 5,
                                     EGL_NONE};
    EGLDisplay display = get_display();
    EGLContext context = EGL_NO_CONTEXT;
    if (eglInitialize(display, NULL, NULL) && eglBindAPI(EGL_OPENGL_API))
        context = eglCreateContext(display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, version);
    if (!context || !eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, context))
        return fail(error, ZT_ERROR_UNSUPPORTED,
                    "left out: EGL gives no OpenGL 4.5 context; are Mesa's drivers installed?");
    const char *renderer = (const char *)glGetString(GL_RENDERER);
    if (!strstr(renderer, "llvmpipe"))
        return fail(error, ZT_ERROR_UNSUPPORTED, "left out: OpenGL runs on %s, not on llvmpipe",
                    renderer);
    return ZT_OK;
}

/* The display stays, since Mesa does not unload cleanly. Its threads sleep. */
void gl_close(void) {
    EGLContext context = eglGetCurrentContext();
    if (!context)
        return;
    eglMakeCurrent(get_display(), EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
    eglDestroyContext(get_display(), context);
}
