/* STL, text and binary. Each chunk welds its own corners in parallel, in a table that stays in
 * cache, which leaves a fraction of them to be welded across chunks. */
#include "base/weld.h"
#include "io/read/polygons.h"
#include "io/read/zeros.h"

#include <stdlib.h>

enum { TITLE_BYTES = 80, HEADER_BYTES = 84, FACET_BYTES = 50, CHUNKS_PER_WAVE = 64 };

/* A chunk's corners, and then its distinct points. */
typedef struct part {
    char *points;
    size_t count, capacity;
    uint32_t *numbers;               /* of the distinct points, in the whole file */
    bool has_solid_line, ends_solid; /* the second tells of the last such line */
    const char *hole; /* in a binary file, where zeros may also be facets that lie at the origin */
} part;

/* How the 16 bits that end a binary facet hold a colour, of five bits a channel. */
typedef enum color_convention {
    NO_COLORS,
    VISCAM, /* blue is lowest, and the top bit is set if there is a colour */
    MAGICS, /* red is lowest, and the top bit is clear if there is a colour */
    MESHLAB /* red is lowest, and the top bit is set if there is a colour */
} color_convention;

typedef struct stl {
    zt_reader *reader;
    zt_polygons *polygons;
    zt_file_chunks chunks;
    size_t first_chunk; /* of the wave; working in waves bounds the memory for parts */
    part parts[CHUNKS_PER_WAVE];
    zt_welder welder;
    color_convention colors;
    uint32_t part_color; /* for facets that have none of their own, or 0 */
    bool inside_solid, warned_of_hole;
} stl;

static bool add_point(const stl *file, part *own, const void *point) {
    const size_t bytes = file->welder.point_bytes;
    if (!zt_grow(&own->points, &own->capacity, own->count + 1, bytes))
        return false;
    memcpy(own->points + own->count++ * bytes, point, bytes);
    return true;
}

/* The colour that a facet's attribute gives it, or 0 if it gives none. */
static uint32_t own_color(color_convention convention, unsigned bits) {
    if (convention == NO_COLORS || (bits >> 15) == (convention == MAGICS))
        return 0;
    const unsigned red_shift = convention == VISCAM ? 10 : 0;
    const double rgb[3] = {bits >> red_shift & 31, bits >> 5 & 31, bits >> (10 - red_shift) & 31};
    return zt_pack_color(rgb, 31);
}

static uint16_t attribute_of(const char *facet) {
    uint16_t bits;
    memcpy(&bits, facet + FACET_BYTES - sizeof bits, sizeof bits);
    return bits;
}

/* Whether no channel reaches an eighth. */
static bool is_nearly_black(uint32_t color) { return !(color & 0xE0E0E0); }

/* Programs that know nothing of colour fill the attribute with some constant. One that would paint
 * the whole model black is taken for that, and so are two spaces and all ones. */
static bool attributes_are_filler(const stl *file, zt_text facets) {
    const uint16_t first = facets.at < facets.end ? attribute_of(facets.at) : 0;
    const uint32_t color = own_color(file->colors, first);
    if (!color || !(is_nearly_black(color) || first == 0x2020 || first == 0xFFFF))
        return false;
    for (size_t i = 0; i < file->chunks.count; i++) {
        const zt_text chunk = file->chunks.items[i].text;
        for (const char *facet = chunk.at; facet < chunk.end; facet += FACET_BYTES)
            if (attribute_of(facet) != first)
                return false;
        zt_file_done_with(&file->reader->file, chunk);
    }
    return true;
}

/* Magics puts "COLOR=" in the title, and after it four bytes with the colour of the whole part.
 * MeshLab's imitation has only three, which are always grey, and then " MATERIAL=". */
static void choose_colors(stl *file, const char *title, zt_text facets) {
    const char *mark = memmem(title, TITLE_BYTES, "COLOR=", 6);
    file->colors = !mark ? VISCAM : memcmp(title + 9, " MATERIAL=", 10) != 0 ? MAGICS : MESHLAB;
    if (file->colors == MAGICS && mark + 9 <= title + TITLE_BYTES) {
        const uint8_t *rgb = (const uint8_t *)mark + 6;
        const uint32_t color = zt_pack_color((double[3]){rgb[0], rgb[1], rgb[2]}, 255);
        /* A title is padded with zeros or spaces, which are no colour. */
        file->part_color = is_nearly_black(color) || !memcmp(rgb, "   ", 3) ? 0 : color;
    }
    if (attributes_are_filler(file, facets))
        file->colors = NO_COLORS;
}

static zt_status read_binary(const stl *file, zt_text facets, part *own, zt_faces *faces,
                             zt_error *error) {
    float corners[9];
    const size_t count = zt_text_size(facets) / FACET_BYTES;
    zt_words *sizes = &faces->channels[ZT_FACE_SIZE];
    own->points = zt_allocate(count, sizeof corners);
    if (!own->points || !zt_grow_from(faces->allocator, &sizes->items, &sizes->capacity, count,
                                      sizeof *sizes->items))
        return zt_out_of_memory(error);
    own->hole = zt_find_hole(&file->reader->file, facets);
    for (; facets.at < facets.end; facets.at += FACET_BYTES, own->count += 3) {
        memcpy(corners, facets.at + 12, sizeof corners);
        for (int i = 0; i < 9; i++)
            corners[i] += 0; /* makes -0 equal to 0 */
        memcpy(own->points + own->count / 3 * sizeof corners, corners, sizeof corners);
        const uint32_t color = own_color(file->colors, attribute_of(facets.at));
        if (color || file->part_color)
            zt_faces_set(faces, ZT_FACE_COLOR, faces->face_count, color ? color : file->part_color);
        zt_faces_close(faces, 3);
    }
    return ZT_OK;
}

static zt_status read_text(const stl *file, zt_text text, part *own, zt_faces *faces,
                           zt_error *error) {
    const zt_file *source = &file->reader->file;
    if (zt_check_for_hole(source, text, error))
        return ZT_ERROR_FORMAT;
    for (zt_text word; word = zt_text_word(&text), zt_text_size(word);) {
        zt_text start = word;
        const size_t corners = own->count - faces->corner_count;
        if (zt_text_is(word, "vertex")) {
            double point[3];
            if (zt_text_numbers(&text, 3, point) < 3)
                return zt_expected(source, text, "a number", error);
            if (!add_point(file, own, (double[3]){point[0] + 0, point[1] + 0, point[2] + 0}))
                return zt_out_of_memory(error);
        } else if (zt_text_is(word, "endloop") || (zt_text_is(word, "endfacet") && corners)) {
            if (corners < 3)
                return zt_malformed(source, word.at, error, "a facet has %zu vertices", corners);
            zt_faces_close(faces, corners);
        } else if (zt_text_skip(&start, "endsolid") || zt_text_skip(&start, "solid")) {
            own->has_solid_line = true;
            /* "end solid" is written too. The rest of the line is a name, unless a facet is on it.
             */
            own->ends_solid = zt_lower_case(*word.at) == 'e' ||
                              (word.at - source->bytes.at >= 4 &&
                               zt_text_is((zt_text){word.at - 4, word.at}, "end "));
            zt_text rest = text;
            if (zt_text_more(&rest) && !memchr(text.at, '\n', (size_t)(rest.at - text.at)))
                for (rest = text; rest.at < rest.end && *rest.at != '\n' && *rest.at != '\r' &&
                                  !zt_text_skip(&rest, "facet normal");)
                    text.at = ++rest.at;
        } else if (zt_text_is(word, "facet") && corners) {
            return zt_expected(source, word, "\"endloop\"", error);
        } else if (zt_text_is(word, "loop") || zt_text_is(word, "facet")) {
            own->has_solid_line = true;
            own->ends_solid = false;
        }
    }
    return own->count == faces->corner_count ? ZT_OK
                                             : zt_expected(source, text, "\"endloop\"", error);
}

static zt_status read_chunk(void *context, size_t index, zt_error *error) {
    stl *file = context;
    const zt_text text = file->chunks.items[file->first_chunk + index].text;
    zt_faces *faces = &file->polygons->lists[file->first_chunk + index];
    part own = {0};
    zt_status status =
        (file->reader->file.binary ? read_binary : read_text)(file, text, &own, faces, error);
    zt_file_done_with(&file->reader->file, text);
    zt_words *corners = &faces->channels[ZT_CORNER_VERTEX];
    *corners = (zt_words){zt_allocate_from(faces->allocator, own.count, sizeof(uint32_t)),
                          own.count, own.count};
    zt_welder welder = {.point_bytes = file->welder.point_bytes};
    if (!status && !(corners->items && zt_weld(&welder, own.points, own.count, corners->items)))
        status = zt_out_of_memory(error);
    free(own.points);
    free(welder.slots);
    own.points = welder.points;
    own.count = welder.count;
    file->parts[index] = own;
    return status;
}

static zt_status merge_part(stl *file, part *own) {
    if (file->welder.count + own->count > ZT_MAX_MESH_VERTICES)
        return zt_fail(file->reader->error, ZT_ERROR_LIMIT, "%s: has more than %d vertices",
                       file->reader->file.path, ZT_MAX_MESH_VERTICES);
    own->numbers = zt_allocate(own->count, sizeof *own->numbers);
    const bool welded =
        own->numbers && zt_weld(&file->welder, own->points, own->count, own->numbers);
    file->inside_solid = own->has_solid_line ? !own->ends_solid : file->inside_solid;
    if (own->hole && !file->warned_of_hole) {
        zt_warn_of_zeros(file->reader, &file->reader->file,
                         (zt_text){own->hole, file->reader->file.bytes.end});
        file->warned_of_hole = true;
    }
    return welded ? ZT_OK : zt_out_of_memory(file->reader->error);
}

static zt_status renumber_chunk(void *context, size_t index, zt_error *error) {
    (void)error;
    const stl *file = context;
    const uint32_t *numbers = file->parts[index].numbers;
    const zt_words corners =
        file->polygons->lists[file->first_chunk + index].channels[ZT_CORNER_VERTEX];
    for (size_t i = 0; i < corners.count; i++)
        corners.items[i] = numbers[corners.items[i]];
    return ZT_OK;
}

static zt_status read_chunks(stl *file) {
    const size_t total = file->chunks.count;
    zt_status status = zt_polygons_allocate_lists(file->reader, file->polygons, total);
    for (; file->first_chunk < total && !status; file->first_chunk += CHUNKS_PER_WAVE) {
        const size_t left = total - file->first_chunk;
        const size_t count = left < CHUNKS_PER_WAVE ? left : CHUNKS_PER_WAVE;
        const double progress = 0.85 * (double)(file->first_chunk + count) / (double)total;
        status = zt_reader_run(file->reader, count, read_chunk, file, progress);
        for (size_t i = 0; i < count && !status; i++)
            status = merge_part(file, &file->parts[i]);
        if (!status)
            status = zt_reader_run(file->reader, count, renumber_chunk, file, progress);
        for (size_t i = 0; i < count; i++) {
            free(file->parts[i].points);
            free(file->parts[i].numbers);
            file->parts[i] = (part){0};
        }
    }
    return status;
}

static bool ends_facet(zt_text line) { return zt_text_is(zt_text_word(&line), "endfacet"); }

/* A binary title may begin with "solid", so the size decides, and failing that the zero bytes that
 * binary data is full of and that text lacks. */
static bool is_binary(zt_text bytes, size_t facets) {
    const size_t size = zt_text_size(bytes);
    if (size == HEADER_BYTES + facets * FACET_BYTES)
        return true;
    return !zt_text_skip(&bytes, "\xFF\xFE") && !zt_text_skip(&bytes, "\xFE\xFF") &&
           memchr(bytes.at, 0, size < 2 * (size_t)HEADER_BYTES ? size : 2 * (size_t)HEADER_BYTES);
}

static zt_status split(stl *file) {
    zt_reader *reader = file->reader;
    zt_text text = reader->file.bytes;
    const size_t size = zt_text_size(text);
    uint32_t facets = 0;
    if (size >= HEADER_BYTES)
        memcpy(&facets, text.at + TITLE_BYTES, sizeof facets);
    reader->file.binary = is_binary(text, facets);
    file->welder.point_bytes = 3 * (reader->file.binary ? sizeof(float) : sizeof(double));
    if (!reader->file.binary) {
        const zt_status status = zt_file_text(&reader->file, &text, reader->error);
        return status ? status : zt_reader_split(reader, text, ends_facet, &file->chunks);
    }
    const size_t end = HEADER_BYTES + (size_t)facets * FACET_BYTES;
    if (size < end)
        return zt_malformed(&reader->file, text.end, reader->error,
                            "the file is cut off: it is too short for %u triangles", facets);
    if (size - end >= FACET_BYTES)
        zt_reader_warn(reader, "%s: holds more data than its header declares", reader->file.path);
    const size_t step = (size_t)(ZT_READ_CHUNK_BYTES / FACET_BYTES) * FACET_BYTES;
    /* A closed surface has one vertex to two facets, and then the table never has to grow. */
    zt_status status =
        zt_welder_reserve(&file->welder, facets / 2) ? ZT_OK : zt_out_of_memory(reader->error);
    for (size_t at = HEADER_BYTES; at < end && !status; at += step)
        status = zt_file_chunks_add(
            &file->chunks, (zt_text){text.at + at, text.at + (end - at > step ? at + step : end)},
            0, reader->error);
    if (!status && !reader->desc.no_appearance)
        choose_colors(file, text.at, (zt_text){text.at + HEADER_BYTES, text.at + end});
    return status;
}

zt_status zt_read_stl(zt_reader *reader, zt_polygons *polygons) {
    stl file = {.reader = reader, .polygons = polygons, .welder.allocator = polygons->allocator};
    reader->model->up_axis = ZT_UP_PLUS_Z;
    zt_status status = split(&file);
    status = status ? status : read_chunks(&file);
    const char *end = reader->file.bytes.end;
    if (!status && file.inside_solid)
        status = zt_expected(&reader->file, (zt_text){end, end}, "\"endsolid\"", reader->error);
    polygons->vertex_count = file.welder.count;
    if (reader->file.binary)
        polygons->positions = (void *)file.welder.points;
    else
        polygons->wide_positions = (void *)file.welder.points;
    zt_release_to(polygons->allocator, file.welder.slots);
    free(file.chunks.items);
    return status;
}
