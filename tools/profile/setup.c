/* Images, single frames and progress, for every part of a profile. */
#include "profile/setup.h"

enum { FEWEST_ROUNDS = 3, MOST_ROUNDS = 50, SHORT_WHILE_MS = 150, PROGRESS_DELAY_MS = 500 };

bool casts_rays(const profile_setup *setup) {
    return setup->method == ZT_METHOD_RAYCAST || has_distortion(&setup->frame.camera);
}

bool can_walk(const profile_setup *setup) {
    return setup->method == ZT_METHOD_ZBUFFER || setup->method == ZT_METHOD_RAYCAST;
}

bool walks(const profile_setup *setup) {
    return can_walk(setup) && (setup->loaded.prepared || setup->loaded.cached_count);
}

size_t prepared_bytes(const loaded_scene *loaded) {
    size_t bytes = 0;
    for (size_t i = 0; i < loaded->model_count; i++)
        for (size_t k = 0; k < zt_model_mesh_count(loaded->models[i]); k++)
            bytes += zt_mesh_prepared_bytes(zt_model_mesh(loaded->models[i], k));
    return bytes;
}

bool are_plain_files(operands models) {
    for (size_t i = 0; i < models.count; i++)
        if (!is_plain_file(models.words[i]))
            return false;
    return true;
}

int allocate_images(const profile_setup *setup, size_t pixels, zt_images *images) {
    *images = (zt_images){0};
    return reserve_images(images, timed_images(setup), pixels, 1);
}

int create_renderer(const zt_renderer_desc *desc, zt_renderer **renderer) {
    zt_error error;
    return checked(zt_renderer_create(desc, renderer, &error), &error);
}

int time_frame(const profile_setup *setup, zt_renderer *renderer, const zt_frame_desc *frame,
               const zt_images *images, double *elapsed_ms) {
    zt_error error;
    const double start_ms = now_ms();
    const zt_status status = zt_render(renderer, setup->loaded.scene, frame, images, &error);
    *elapsed_ms = now_ms() - start_ms;
    return checked(status, &error);
}

bool wants_another_round(const profile_setup *setup, int rounds, double best_ms,
                         double deadline_ms) {
    if (setup->frames || !rounds)
        return rounds < setup->frames || !rounds;
    if (now_ms() >= deadline_ms)
        return false;
    return rounds < FEWEST_ROUNDS || (rounds < MOST_ROUNDS && rounds * best_ms < SHORT_WHILE_MS);
}

void begin_phase(phase *part, const profile_setup *setup, const char *verb, const char *subject) {
    end_progress();
    part->progress =
        start_progress(&part->bar, verb, subject, setup->start_ms + PROGRESS_DELAY_MS - now_ms());
    advance_phase(part, 0);
}

void advance_phase(const phase *part, double fraction) {
    if (part->progress.report)
        part->progress.report(part->progress.context, fraction);
}
