/* Runs the two builds in pairs. A coin decides which goes first in each. So if the builds are the
 * same, either is as likely to be the slower, whatever else the machine is doing, and that is all
 * that the confidence interval assumes. */
#include "profile/against.h"

#include "profile/children.h"
#include "shared/json.h"

#include <dirent.h>
#include <errno.h>
#include <math.h>
#include <sys/stat.h>
#include <unistd.h>

enum { USUAL_PAIRS = 61, BUDGET_MS = 6000 };

typedef struct match {
    const profile_setup *setup;
    const against_options *options;
    work_folder folder;
    bool knows_caches[BUILDS];
    bool other_has_effects;
    double run_ms[BUILDS][MOST_PAIRS], frames_ms[BUILDS][MOST_PAIRS];
} match;

static const char *program_of(const match *self, int build) {
    return build == THIS_BUILD ? "/proc/self/exe" : self->options->program;
}

static const char *title_of(const match *self, int build) {
    return build == THIS_BUILD ? "this build's render" : self->options->program;
}

/* A build from before there were caches would refuse --no-cache. */
static int ask_about_caches(match *self, int build) {
    char *const arguments[] = {(char *)program_of(self, build), (char[]){"render"},
                               (char[]){"--help"}, NULL};
    const int status = run_child(&self->folder, title_of(self, build), arguments, &(double){0});
    FILE *help = status ? NULL : fopen(self->folder.log, "re");
    for (char line[1024]; help && fgets(line, sizeof line, help);)
        self->knows_caches[build] |= strstr(line, "--no-cache") != NULL;
    if (help)
        (void)fclose(help);
    return status;
}

static bool append_transform(path_list *words, const double transform[12]) {
    char text[12 * 32];
    size_t length = 0;
    for (int i = 0; i < 12; i++)
        length += (size_t)snprintf(text + length, sizeof text - length, "%s%.17g", i ? "," : "",
                                   transform[i]);
    return append_path(words, "--transform") && append_path(words, text);
}

/* `outputs` ends with NULL. */
static int render(const match *self, int build, const char *const *outputs, double *elapsed_ms) {
    path_list words = {0};
    bool listed = append_path(&words, program_of(self, build)) && append_path(&words, "render");
    for (size_t i = 0; listed && i < self->setup->models.count; i++) {
        const char *model = self->setup->models.words[i];
        char path[PATH_MAX + 2];
        (void)snprintf(path, sizeof path, "%s%s", *model == '-' ? "./" : "", model);
        const double *transform = operand_transform(self->setup->models, i);
        listed = (!transform || append_transform(&words, transform)) && append_path(&words, path);
    }
    for (size_t i = 0; listed && i < self->options->typed.count; i++)
        listed = append_path(&words, self->options->typed.paths[i]);
    if (self->knows_caches[build])
        listed = listed && append_path(&words, "--no-cache");
    /* Against a build that has no ambient occlusion, the work is the same only without it. */
    if (build == THIS_BUILD && !self->other_has_effects)
        listed = listed && append_path(&words, "--ambient-occlusion=off");
    for (; listed && *outputs; outputs++)
        listed = append_path(&words, *outputs);
    const int status =
        listed ? run_child(&self->folder, title_of(self, build), words.paths, elapsed_ms)
               : out_of_memory();
    free_paths(words.paths, words.count);
    return status;
}

/* ---- Images ---- */

/* TGA and NPY files are a function of the pixels alone. PNG files also depend on the compressor.
 * The other build goes first, and its statistics say whether it has effects. */
static int render_images(match *self, int build) {
    const bool color = self->setup->images == IMAGES_COLOR;
    const char *name = self->setup->views.count > 1 ? "{name}" : "view";
    char folder[FOLDER_BYTES + 16], first[PATH_MAX], second[PATH_MAX], stats[PATH_MAX];
    (void)snprintf(folder, sizeof folder, "%s/%d", self->folder.path, build);
    if (mkdir(folder, 0700))
        return input_error("%s: cannot make the folder: %s", folder, strerror(errno));
    (void)snprintf(first, sizeof first, "%s/%s.%s", folder, name, color ? "tga" : "depth.npy");
    (void)snprintf(second, sizeof second, "%s/%s.ids.npy", folder, name);
    (void)snprintf(stats, sizeof stats, "%s/stats.json", self->folder.path);
    const char *const outputs[] = {
        "--stats", stats, color ? "-o" : "--depth", first, color ? NULL : "--ids", second, NULL};
    const int status = render(self, build, outputs, &(double){0});
    json_t *written = json_load_file(stats, 0, NULL);
    if (build == OTHER_BUILD)
        self->other_has_effects = json_object_get(written, "effects_ms");
    json_decref(written);
    (void)remove(stats);
    return status;
}

static bool is_the_same_in_both(const match *self, const char *name) {
    FILE *files[BUILDS];
    for (int build = 0; build < BUILDS; build++) {
        char path[PATH_MAX];
        (void)snprintf(path, sizeof path, "%s/%d/%s", self->folder.path, build, name);
        files[build] = fopen(path, "re");
    }
    bool same = files[THIS_BUILD] && files[OTHER_BUILD];
    for (size_t count = 1; same && count;) {
        char bytes[BUILDS][8192];
        count = fread(bytes[THIS_BUILD], 1, sizeof *bytes, files[THIS_BUILD]);
        same = fread(bytes[OTHER_BUILD], 1, sizeof *bytes, files[OTHER_BUILD]) == count &&
               !memcmp(bytes[THIS_BUILD], bytes[OTHER_BUILD], count);
    }
    for (int build = 0; build < BUILDS; build++)
        if (files[build])
            (void)fclose(files[build]);
    return same;
}

static int compare_images(const match *self, bool *equal) {
    char path[PATH_MAX];
    (void)snprintf(path, sizeof path, "%s/%d", self->folder.path, THIS_BUILD);
    DIR *folder = opendir(path);
    if (!folder)
        return input_error("%s: cannot read the folder: %s", path, strerror(errno));
    *equal = true;
    for (const struct dirent *entry; *equal && (entry = readdir(folder));)
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
            *equal = is_the_same_in_both(self, entry->d_name);
    (void)closedir(folder);
    return 0;
}

/* ---- Times ---- */

static int read_stats(const match *self, int build, const char *path, double *frames_ms,
                      comparison *results) {
    json_t *stats = json_load_file(path, 0, NULL);
    const json_t *frames = json_object_get(stats, "frame_ms");
    const char *front = json_string_value(json_object_get(stats, "path"));
    const bool whole = front && json_array_size(frames);
    *frames_ms = 0;
    for (size_t i = 0; i < json_array_size(frames); i++)
        *frames_ms += json_number_value(json_array_get(frames, i));
    /* Views that are drawn at once share the wall time. */
    *frames_ms /= fmax(1, json_number_value(json_object_get(stats, "concurrent_views")));
    (void)snprintf(results->paths[build], sizeof *results->paths, "%s", whole ? front : "");
    zt_make_printable(results->paths[build]);
    json_decref(stats);
    (void)remove(path);
    if (!whole)
        return input_error("%s wrote no --stats that could be read; is it a ztile command?",
                           title_of(self, build));
    if (!strcmp(results->paths[build], "cached"))
        return input_error("%s used a cache, so the work is not the same", title_of(self, build));
    return 0;
}

/* The images are encoded and thrown away, so that the disk adds no noise. */
static int time_run(match *self, int build, comparison *results) {
    char stats[PATH_MAX];
    (void)snprintf(stats, sizeof stats, "%s/stats.json", self->folder.path);
    const bool color = self->setup->images == IMAGES_COLOR;
    const char *const outputs[] = {
        "--stats",   stats, color ? "-o" : "--depth", "/dev/null", color ? NULL : "--ids",
        "/dev/null", NULL};
    const int status = render(self, build, outputs, &self->run_ms[build][results->pairs]);
    return status
               ? status
               : read_stats(self, build, stats, &self->frames_ms[build][results->pairs], results);
}

static int time_pairs(match *self, const phase *part, comparison *results) {
    uint8_t coins[USUAL_PAIRS];
    const int asked = self->options->pairs;
    const double start_ms = now_ms();
    for (double done = 0; done < 1;) {
        if (results->pairs % USUAL_PAIRS == 0 && getentropy(coins, sizeof coins))
            return input_error("cannot get random numbers: %s", strerror(errno));
        const int first = coins[results->pairs % USUAL_PAIRS] & 1;
        int status = time_run(self, first, results);
        if (!status)
            status = time_run(self, !first, results);
        if (status)
            return status;
        const double pairs = ++results->pairs;
        done = asked ? pairs / asked
                     : fmax(pairs / USUAL_PAIRS,
                            fmin(pairs / FEWEST_PAIRS, (now_ms() - start_ms) / BUDGET_MS));
        advance_phase(part, done);
    }
    return 0;
}

static compared_time compare_times(double times_ms[BUILDS][MOST_PAIRS], size_t pairs) {
    double ratios[MOST_PAIRS];
    for (size_t i = 0; i < pairs; i++)
        ratios[i] = ratio(times_ms[THIS_BUILD][i], times_ms[OTHER_BUILD][i]);
    compared_time compared = {.ratio = median_interval(ratios, pairs)};
    for (int build = 0; build < BUILDS; build++)
        compared.median_ms[build] = sort_for_median(times_ms[build], pairs);
    return compared;
}

/* The runs that write the images are not timed, and bring the files into the system's cache. */
static int play(match *self, comparison *results) {
    phase part;
    begin_phase(&part, self->setup, "comparing", "the builds");
    int status = 0;
    for (int build = BUILDS - 1; build >= 0 && !status; build--) {
        status = ask_about_caches(self, build);
        if (!status)
            status = render_images(self, build);
    }
    if (!status)
        status = compare_images(self, &results->images_equal);
    return status ? status : time_pairs(self, &part, results);
}

int compare_builds(const profile_setup *setup, const against_options *options,
                   comparison *results) {
    *results = (comparison){.fail_percent = options->fail_percent};
    (void)snprintf(results->program, sizeof results->program, "%s", options->program);
    zt_make_printable(results->program);
    match self = {.setup = setup, .options = options};
    int status = open_work_folder(&self.folder);
    if (status)
        return status;
    status = play(&self, results);
    end_progress();
    close_work_folder(&self.folder);
    if (status)
        return status;
    results->run = compare_times(self.run_ms, (size_t)results->pairs);
    results->frames = compare_times(self.frames_ms, (size_t)results->pairs);
    /* The whole run decides, since a build may move work between loading and the first frame. */
    results->fails =
        options->fail_percent >= 0 && is_surely_over(results->run.ratio, options->fail_percent);
    return 0;
}
