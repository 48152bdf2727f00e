/* The materials in an OBJ file's MTL libraries: colour, opacity and their maps. */
#include "io/read/mtl.h"

#include "base/memory.h"
#include "io/read/zeros.h"

#include <stdlib.h>

typedef struct zt_mtl_file {
    struct zt_mtl_file *next;
    zt_file file;
    char path[PATH_MAX];
} library;

/* A comment starts with a space and a '#'. 3ds Max makes names such as "Material #25", so a digit
 * may not follow. */
static zt_text without_comment(zt_text name) {
    name = zt_text_trimmed(name);
    for (const char *at = name.at; at < name.end; at++)
        if (*at == '#' && at > name.at && zt_is_space(at[-1]) &&
            (at + 1 == name.end || !zt_is_digit(at[1])))
            return zt_text_trimmed((zt_text){name.at, at});
    return name;
}

/* The answer decides how a statement is read, so a cache has to know that the name was sought. */
static bool is_there(const zt_reader *reader, const char *referrer, zt_text name) {
    char path[PATH_MAX];
    zt_reader_mention(reader, referrer, name);
    return zt_reader_find(reader, referrer, name, path);
}

/* What looks like a comment is part of a file's name if there is such a file. */
static zt_text file_name(const zt_reader *reader, const char *referrer, zt_text line) {
    const zt_text whole = zt_text_trimmed(line), bare = without_comment(line);
    return bare.end == whole.end || is_there(reader, referrer, whole) ? whole : bare;
}

typedef struct map {
    zt_image_source image;
    zt_uv_mapping mapping;
    bool clamped;
} map;

/* Options come first. The rest of the line is the file's name, spaces and all. */
static map read_map(const zt_reader *reader, zt_text line, const char *path) {
    map found = {.mapping = zt_plain_mapping()};
    while (zt_text_more(&line) && *line.at == '-') {
        zt_text rest = line;
        const zt_text option = zt_text_word(&rest);
        double numbers[3];
        const int count = zt_text_numbers(&rest, 3, numbers);
        if (!count && zt_text_is(zt_text_word(&rest), "on") && zt_text_is(option, "-clamp"))
            found.clamped = true;
        double *pair = zt_text_is(option, "-s")   ? found.mapping.scale
                       : zt_text_is(option, "-o") ? found.mapping.offset
                                                  : NULL;
        for (int i = 0; pair && i < count && i < 2; i++)
            pair[i] = isfinite(numbers[i]) ? numbers[i] : pair[i];
        if (!zt_text_more(&rest))
            break;
        line = rest;
    }
    found.image = (zt_image_source){.name = file_name(reader, path, line), .referrer = path};
    return found;
}

static void take_map(zt_mtl_entry *entry, zt_text keyword, const map *found) {
    zt_material_source *source = &entry->source;
    const bool is_color = zt_text_is(keyword, "map_kd");
    if (!is_color && !zt_text_is(keyword, "map_d"))
        return;
    if (is_color || !zt_text_size(source->color.name))
        entry->mapping = found->mapping;
    *(is_color ? &source->color : &source->opacity) = found->image;
    if (found->clamped)
        source->wrap_u = source->wrap_v = ZT_WRAP_CLAMP;
}

static bool names_a_map(zt_text keyword) {
    static const char *const others[] = {"bump", "decal", "disp", "norm", "refl"};
    for (size_t i = 0; i < sizeof others / sizeof *others; i++)
        if (zt_text_is(keyword, others[i]))
            return true;
    return zt_text_skip(&keyword, "map_");
}

/* False if a value cannot be read. */
static bool read_statement(zt_mtl_entry *entry, zt_text keyword, zt_text line) {
    if (zt_text_is(keyword, "kd")) {
        const int count = zt_text_numbers(&line, 3, entry->color);
        if (count == 1)
            entry->color[1] = entry->color[2] = entry->color[0];
        return count % 2;
    }
    if (zt_text_is(keyword, "d")) {
        (void)(zt_text_more(&line) && zt_text_skip(&line, "-halo"));
        return zt_text_number(&line, &entry->dissolve);
    }
    return !zt_text_is(keyword, "tr") || zt_text_number(&line, &entry->transparency);
}

static zt_text take_keyword(zt_text *line) {
    zt_text word = zt_text_word(line);
    const size_t size = strlen(ZT_NO_BREAK_SPACE);
    const char *gap = memmem(word.at, zt_text_size(word), ZT_NO_BREAK_SPACE, size);
    if (gap) {
        word.end = gap;
        line->at = gap + size;
    }
    return word;
}

static zt_status read_entries(zt_reader *reader, zt_mtl *mtl, const zt_file *file, zt_text text) {
    zt_mtl_entry *entry = NULL;
    bool warned = false;
    zt_warn_of_zeros(reader, file, text);
    for (zt_text line; zt_text_next_record(&text, &line);) {
        const zt_text keyword = take_keyword(&line);
        if (names_a_map(keyword)) {
            const map found = read_map(reader, line, file->path);
            zt_reader_mention(reader, file->path, found.image.name);
            if (entry)
                take_map(entry, keyword, &found);
        } else if (zt_text_is(keyword, "newmtl")) {
            if (!zt_grow(&mtl->entries, &mtl->capacity, mtl->count + 1, sizeof *entry))
                return zt_out_of_memory(reader->error);
            entry = &mtl->entries[mtl->count];
            *entry = (zt_mtl_entry){.name = zt_text_trimmed(line),
                                    .bare_name = without_comment(line),
                                    .order = mtl->count++,
                                    .number = UINT32_MAX,
                                    .source = zt_plain_material(),
                                    .mapping = zt_plain_mapping(),
                                    .color = {-1, -1, -1},
                                    .dissolve = -1,
                                    .transparency = -1};
        } else if (entry && !read_statement(entry, keyword, line) && !warned) {
            zt_error problem;
            (void)zt_expected(file, line, "numbers", &problem);
            zt_reader_warn(reader, "%s", problem.message);
            warned = true;
        }
    }
    return ZT_OK;
}

static zt_status read_library(zt_reader *reader, zt_mtl *mtl, zt_text name) {
    char path[PATH_MAX];
    zt_reader_mention(reader, reader->file.path, name);
    (void)zt_reader_find(reader, reader->file.path, name, path);
    size_t count = 0;
    for (const library *known = mtl->files; known; known = known->next, count++)
        if (!strcmp(known->path, path))
            return ZT_OK;
    if (count == ZT_MAX_MTL_FILES)
        return zt_fail(reader->error, ZT_ERROR_LIMIT, "%s: names more than %d MTL files",
                       reader->file.path, ZT_MAX_MTL_FILES);
    library *added = zt_allocate_zeroed(1, sizeof *added);
    if (!added)
        return zt_out_of_memory(reader->error);
    added->next = mtl->files;
    mtl->files = added;
    memcpy(added->path, path, strlen(path) + 1);
    zt_error problem;
    zt_text text;
    zt_status status = zt_reach_open(&reader->reach, added->path, &added->file, &problem);
    if (!status) {
        zt_reader_opened(reader, path);
        status = zt_file_text(&added->file, &text, &problem);
    }
    if (!status)
        return read_entries(reader, mtl, &added->file, text);
    if (status == ZT_ERROR_MEMORY)
        return zt_out_of_memory(reader->error);
    zt_reader_warn(reader, "materials left out: %s", problem.message);
    mtl->incomplete = true;
    return ZT_OK;
}

static bool is_library(const zt_reader *reader, zt_text word) {
    return (zt_text_size(word) > 4 && zt_text_is((zt_text){word.end - 4, word.end}, ".mtl")) ||
           is_there(reader, reader->file.path, word);
}

/* The statement is one name, perhaps with spaces, unless its first word is a library by itself. */
zt_status zt_mtl_read(zt_reader *reader, zt_mtl *mtl, zt_text names) {
    names = file_name(reader, reader->file.path, names);
    zt_text rest = names;
    if (!zt_text_size(names))
        return ZT_OK;
    const zt_text first = zt_text_word(&rest);
    if (first.end == names.end || is_there(reader, reader->file.path, names) ||
        !is_library(reader, first))
        return read_library(reader, mtl, names);
    zt_status status = ZT_OK;
    while (!status && zt_text_more(&names))
        status = read_library(reader, mtl, zt_text_word(&names));
    return status;
}

static void complete(zt_mtl_entry *entry) {
    zt_material *material = &entry->source.material;
    const double *color = entry->color;
    /* Some exporters write a black Kd where a map takes its place. */
    const bool replaced =
        zt_text_size(entry->source.color.name) && color[0] <= 0 && color[1] <= 0 && color[2] <= 0;
    for (int i = 0; i < 3; i++)
        if (replaced || color[i] >= 0)
            material->base_color[i] = replaced ? 1 : (float)color[i];
    /* Tr is 1 - d, but MeshLab writes Tr 1 for opaque, and nobody saves what is invisible. */
    const double opacity = entry->dissolve >= 0 ? entry->dissolve : 1 - entry->transparency;
    if (opacity > 0 && opacity < 1) {
        material->base_color[3] = (float)opacity;
        material->alpha_mode = ZT_ALPHA_BLEND;
    }
}

static int compare_bare_names(const void *a, const void *b) {
    return zt_text_compare(((const zt_mtl_entry *)a)->bare_name,
                           ((const zt_mtl_entry *)b)->bare_name);
}

static int compare_names(const void *a, const void *b) {
    const int order = compare_bare_names(a, b);
    return order
               ? order
               : zt_text_compare(((const zt_mtl_entry *)a)->name, ((const zt_mtl_entry *)b)->name);
}

static int compare_entries(const void *a, const void *b) {
    const size_t first = ((const zt_mtl_entry *)a)->order;
    const size_t second = ((const zt_mtl_entry *)b)->order;
    const int order = compare_names(a, b);
    return order ? order : (first > second) - (first < second);
}

/* Of entries that share a name, the first counts. */
void zt_mtl_finish(zt_mtl *mtl) {
    if (!mtl->count)
        return;
    qsort(mtl->entries, mtl->count, sizeof *mtl->entries, compare_entries);
    size_t kept = 0;
    for (size_t i = 0; i < mtl->count; i++)
        if (!kept || compare_names(&mtl->entries[kept - 1], &mtl->entries[i])) {
            mtl->entries[kept] = mtl->entries[i];
            complete(&mtl->entries[kept++]);
        }
    mtl->count = kept;
}

/* A '#' may be part of a name, so a match of the whole line comes first. */
zt_mtl_entry *zt_mtl_find(const zt_mtl *mtl, zt_text name) {
    if (!mtl->count)
        return NULL;
    zt_mtl_entry key = {.name = zt_text_trimmed(name), .bare_name = without_comment(name)};
    zt_mtl_entry *found = bsearch(&key, mtl->entries, mtl->count, sizeof key, compare_names);
    key.name = key.bare_name;
    found = found ? found : bsearch(&key, mtl->entries, mtl->count, sizeof key, compare_names);
    return found ? found : bsearch(&key, mtl->entries, mtl->count, sizeof key, compare_bare_names);
}

void zt_mtl_release(zt_mtl *mtl) {
    for (library *file; (file = mtl->files);) {
        mtl->files = file->next;
        zt_file_close(&file->file);
        free(file);
    }
    free(mtl->entries);
}
