/* Stands in for ztile-assimp after Assimp has gone wrong. The model's name says how. */
#include "io/assimp/protocol.h"

#include <math.h>
#include <signal.h>
#include <stdbool.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

static char name[4096];

static bool is(const char *fault) { return !strncmp(name, fault, strlen(fault)); }

static void say(zt_assimp_kind kind, uint64_t value, const void *bytes, uint64_t size) {
    (void)send(0, &(zt_assimp_header){kind, value, size}, sizeof(zt_assimp_header), 0);
    (void)send(0, bytes, bytes ? size : 0, 0);
}

static zt_assimp_header hear(char bytes[4096]) {
    zt_assimp_header header;
    if (recv(0, &header, sizeof header, MSG_WAITALL) <= 0 || header.size >= 4096)
        _exit(1);
    if (header.size)
        (void)recv(0, bytes, header.size, MSG_WAITALL);
    return header;
}

static void send_scene(void) {
    const struct {
        zt_assimp_material head;
        char name[4];
    } material = {{.color_map = {is("name") ? 5 : 4, is("image")},
                   .opacity_map = {0, ZT_ASSIMP_NONE},
                   .wraps = {is("wrap") ? 3 : 0}},
                  "*0"};
    const struct {
        zt_assimp_mesh head;
        float positions[9];
        uint32_t size, corners[4];
    } mesh = {{.material = is("material"),
               .vertex_count = is("count") ? 4 : 3,
               .face_count = 1,
               .corner_count = is("overflow") ? 4 + ((uint64_t)1 << 62) : 4},
              {[3] = 1, [7] = 1},
              is("face") ? 5 : 3,
              {0, 1, is("index") ? 3 : 2}};
    const zt_assimp_instance instance = {{is("transform") ? NAN : 1, [5] = 1, [10] = 1},
                                         is("mesh")};
    say(ZT_ASSIMP_IMAGE, is("pixels") ? 2 : 1, "bgra", 4);
    say(ZT_ASSIMP_MATERIAL, 0, &material, sizeof material);
    say(ZT_ASSIMP_MESH, 0, &mesh, is("short") ? 8 : sizeof mesh);
    say(is("kind") ? ZT_ASSIMP_KIND_COUNT : ZT_ASSIMP_INSTANCES, is("axis") ? 6 : 0, &instance,
        sizeof instance);
}

int main(void) {
    (void)setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    say(ZT_ASSIMP_HELLO, 0, ZT_ASSIMP_GREETING, strlen(ZT_ASSIMP_GREETING));
    (void)hear(name);
    if (is("crash"))
        (void)raise(SIGSEGV);
    char bytes[4096];
    (void)hear(bytes);
    if (is("stop"))
        (void)raise(SIGSTOP);
    while (is("spin"))
        continue;
    if (is("flood"))
        say(ZT_ASSIMP_IMAGE, 0, NULL, (uint64_t)1 << 40);
    if (is("in/pry")) {
        say(ZT_ASSIMP_OPEN, 0, "in/../secret", strlen("in/../secret"));
        if (hear(bytes).kind != ZT_ASSIMP_ABSENT)
            return 1;
    }
    send_scene();
    while (is("linger"))
        (void)pause();
    return 0;
}
