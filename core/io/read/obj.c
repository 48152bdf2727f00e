/* Wavefront OBJ, in two parallel passes. The first counts each chunk's vertices, so that the second
 * can put them in place and resolve relative indices without waiting for earlier chunks. */
#include "io/read/mtl.h"
#include "io/read/polygons.h"
#include "io/read/zeros.h"

#include <stdlib.h>

/* The first three are what a corner refers to, in the order of its indices. */
typedef enum keyword { V, VT, VN, F, USEMTL, MTLLIB, MRGB, OTHER } keyword;

typedef struct note {
    keyword keyword;
    zt_text text;
} note;

typedef struct chunk_summary {
    size_t counts[F]; /* in this chunk, and later, before it */
    bool has_colors;
    note *notes; /* what has to be read in file order, with the first face after each material */
    size_t note_count, note_capacity;
    const zt_mtl_entry *material; /* in force at the chunk's start */
} chunk_summary;

typedef struct obj {
    zt_reader *reader;
    zt_polygons *polygons;
    zt_file_chunks chunks;
    chunk_summary *surveys;
    size_t totals[F];
    zt_mtl mtl;
    uint32_t plain_number;   /* of the material for faces that have none */
    zt_uv_mapping *mappings; /* by the material's number */
    bool moves_uvs;          /* any of them does */
} obj;

/* ---- Statements ---- */

static bool ends_statement(zt_text line) {
    while (line.at < line.end && zt_is_space(line.end[-1]))
        line.end--;
    return line.at == line.end || line.end[-1] != '\\';
}

static inline bool skip_keyword(zt_text *line, const char *word) {
    zt_text rest = *line;
    if (!zt_text_skip(&rest, word) || !zt_text_word_ends(rest.at, rest.end))
        return false;
    *line = rest;
    return true;
}

/* For the statements that take a name, which would otherwise pass for unknown ones. */
static bool skip_naming_keyword(zt_text *line, const char *word) {
    zt_text rest = *line;
    if (!zt_text_skip(&rest, word) || !zt_text_skip(&rest, ZT_NO_BREAK_SPACE))
        return skip_keyword(line, word);
    *line = rest;
    return true;
}

/* Takes a statement, with the lines that continue it, and leaves its arguments in `line`. */
static inline keyword take_statement(zt_text *text, zt_text *line) {
    *line = zt_text_line(text);
    (void)zt_text_skip(line, ZT_BYTE_ORDER_MARK); /* where files were joined */
    (void)zt_text_more(line);
    const keyword found = skip_keyword(line, "v")               ? V
                          : skip_keyword(line, "f")             ? F
                          : skip_keyword(line, "vt")            ? VT
                          : skip_keyword(line, "vn")            ? VN
                          : skip_naming_keyword(line, "usemtl") ? USEMTL
                          : skip_naming_keyword(line, "mtllib") ? MTLLIB
                          : skip_keyword(line, "#mrgb")         ? MRGB
                                                                : OTHER;
    for (zt_text last = *line; found <= F && !ends_statement(last) && text->at < text->end &&
                               !memchr(last.at, '#', zt_text_size(last));) {
        last = zt_text_line(text);
        line->end = last.end;
    }
    return found;
}

/* Whether a line that is no statement looks like a vertex or face with the wrong separator. */
static bool is_misspelt(zt_text line) {
    return (zt_text_skip(&line, "v") || zt_text_skip(&line, "f")) && line.at < line.end &&
           (zt_lower_case(*line.at) < 'a' || zt_lower_case(*line.at) > 'z');
}

/* ---- The first pass ---- */

/* Six numbers have five gaps between them, and one before. */
static bool may_have_color(zt_text line) {
    unsigned gaps = 0;
    for (const char *c = line.at; c < line.end; c++)
        gaps += zt_is_space(*c);
    double values[6];
    return gaps >= 6 && zt_text_numbers(&line, 6, values) == 6;
}

static zt_status survey_chunk(void *context, size_t index, zt_error *error) {
    const obj *file = context;
    if (zt_check_for_hole(&file->reader->file, file->chunks.items[index].text, error))
        return ZT_ERROR_FORMAT;
    const bool wants_colors = !file->reader->desc.no_appearance;
    chunk_summary found = {0};
    bool face_noted = false, noted = true;
    for (zt_text text = file->chunks.items[index].text, line; text.at < text.end && noted;) {
        const keyword kind = take_statement(&text, &line);
        if (wants_colors && !found.has_colors)
            found.has_colors = kind == MRGB || (kind == V && may_have_color(line));
        if (kind < F) {
            found.counts[kind]++;
        } else if (kind != OTHER && (kind != F || !face_noted)) {
            face_noted = kind == F;
            noted = zt_grow(&found.notes, &found.note_capacity, found.note_count + 1, sizeof(note));
            if (noted)
                found.notes[found.note_count++] = (note){kind, line};
        }
    }
    file->surveys[index] = found;
    zt_file_done_with(&file->reader->file, file->chunks.items[index].text);
    return noted ? ZT_OK : zt_out_of_memory(error);
}

static zt_status read_libraries(obj *file) {
    zt_status status = ZT_OK;
    for (const chunk_summary *s = file->surveys; s < file->surveys + file->chunks.count; s++)
        for (size_t i = 0; i < s->note_count && !status; i++)
            if (s->notes[i].keyword == MTLLIB)
                status = zt_mtl_read(file->reader, &file->mtl, s->notes[i].text);
    zt_mtl_finish(&file->mtl);
    return status;
}

static bool moves_uvs(const zt_uv_mapping *mapping) {
    return mapping->scale[0] != 1 || mapping->scale[1] != 1 || mapping->offset[0] != 0 ||
           mapping->offset[1] != 0;
}

/* Numbers the materials that faces use, in order of first use, and makes them. */
static zt_status choose_materials(obj *file) {
    zt_material_source *sources = zt_allocate(file->mtl.count + 1, sizeof *sources);
    file->mappings = zt_allocate(file->mtl.count + 1, sizeof *file->mappings);
    if (!sources || !file->mappings) {
        free(sources);
        return zt_out_of_memory(file->reader->error);
    }
    uint32_t count = 0;
    zt_mtl_entry *current = NULL;
    zt_text undefined = {0};
    for (chunk_summary *s = file->surveys; s < file->surveys + file->chunks.count; s++) {
        s->material = current;
        for (size_t i = 0; i < s->note_count; i++) {
            if (s->notes[i].keyword == USEMTL &&
                !(current = zt_mtl_find(&file->mtl, s->notes[i].text)))
                undefined = zt_text_trimmed(s->notes[i].text);
            uint32_t *number = current ? &current->number : &file->plain_number;
            if (s->notes[i].keyword != F || *number != UINT32_MAX)
                continue;
            *number = count++;
            sources[*number] = current ? current->source : zt_plain_material();
            file->mappings[*number] = current ? current->mapping : zt_plain_mapping();
            file->moves_uvs |= moves_uvs(&file->mappings[*number]);
        }
    }
    if (undefined.at && !file->mtl.incomplete)
        zt_reader_warn(file->reader, "%s: the material \"%.*s\" is not defined",
                       file->reader->file.path, ZT_TEXT_ARGUMENTS(undefined));
    zt_status status = ZT_OK;
    if (count > (file->plain_number != UINT32_MAX)) {
        file->polygons->material_count = count;
        status = zt_make_materials(file->reader, sources, count, &file->polygons->materials);
    }
    free(sources);
    return status;
}

/* Normals and uvs start with one of zeros, for corners that name none. */
static zt_status allocate(obj *file) {
    zt_reader *reader = file->reader;
    zt_polygons *polygons = file->polygons;
    bool has_colors = false;
    for (chunk_summary *s = file->surveys; s < file->surveys + file->chunks.count; s++) {
        has_colors |= s->has_colors;
        for (int kind = V; kind < F; kind++) {
            const size_t before = file->totals[kind];
            file->totals[kind] += s->counts[kind];
            s->counts[kind] = before;
        }
    }
    if (file->totals[VT] > ZT_MAX_MESH_VERTICES || file->totals[VN] > ZT_MAX_MESH_VERTICES)
        return zt_fail(reader->error, ZT_ERROR_LIMIT, "%s: has more than %d normals or uvs",
                       reader->file.path, ZT_MAX_MESH_VERTICES);
    const zt_vertex_layout layout = {
        .wide = true,
        .colors =
            has_colors && zt_needs_colors(reader, polygons->materials, polygons->material_count),
        .normals = file->totals[VN] && zt_reader_wants_normals(reader),
        .uvs = file->totals[VT] &&
               zt_needs_uvs(reader, polygons->materials, polygons->material_count)};
    polygons->normal_count = file->totals[VN] + 1;
    polygons->uv_count = file->totals[VT] + 1;
    const zt_status status =
        zt_polygons_allocate_vertices(reader, polygons, file->totals[V], layout);
    if (polygons->normals)
        memset(polygons->normals, 0, 3 * sizeof(float));
    if (polygons->uvs)
        memset(polygons->uvs, 0, 2 * sizeof(float));
    return status ? status : zt_polygons_allocate_lists(reader, polygons, file->chunks.count);
}

/* ---- The second pass ---- */

/* After x, y and z may come a weight, which is for curves, or a colour. */
static zt_status read_vertex_data(const obj *file, keyword kind, size_t number, zt_text line,
                                  zt_error *error) {
    zt_polygons *polygons = file->polygons;
    if ((kind == VT && !polygons->uvs) || (kind == VN && !polygons->normals))
        return ZT_OK;
    double values[6] = {0};
    const int count = zt_text_numbers(&line, 6, values);
    if (count < (kind == VT ? 1 : 3) || (count < 3 && zt_text_more(&line)))
        return zt_expected(&file->reader->file, line, "a number", error);
    if (kind == V)
        memcpy(polygons->wide_positions + 3 * number, values, 3 * sizeof *values);
    else if (kind == VT)
        zt_store_uv(polygons->uvs + 2 * (number + 1), values[0], values[1]);
    else
        for (size_t i = 0; i < 3; i++)
            polygons->normals[3 * (number + 1) + i] = (float)values[i];
    if (kind == V && count == 6 && polygons->colors)
        polygons->colors[number] = zt_pack_color(values + 3, 0);
    return ZT_OK;
}

/* Takes "v", "v/vt", "v//vn" or "v/vt/vn". `seen` counts what precedes the face. */
static inline zt_status read_corner(const obj *file, const size_t seen[F], zt_text *line,
                                    zt_faces *faces, size_t corner, zt_error *error) {
    static const char *const names[F] = {"vertex", "uv", "normal"};
    static const zt_channel channels[F] = {ZT_CORNER_VERTEX, ZT_CORNER_UV, ZT_CORNER_NORMAL};
    const bool wanted[F] = {true, file->polygons->uvs, file->polygons->normals};
    const zt_text start = *line;
    for (int kind = V; kind < F && (kind == V || zt_text_skip(line, "/")); kind++) {
        int64_t written;
        if (!zt_text_digits(line, &written)) {
            if (kind == V)
                return zt_expected(&file->reader->file, start, "a vertex index", error);
            continue;
        }
        /* Exporters name uvs and normals that they then leave out altogether, or write 0. */
        if (kind != V && (!file->totals[kind] || !written))
            continue;
        const int64_t index = written < 0 ? (int64_t)seen[kind] + written : written - 1;
        if ((uint64_t)index >= file->totals[kind])
            return zt_malformed(&file->reader->file, start.at, error,
                                "%s index %lld is out of range: there are %zu, numbered from 1",
                                names[kind], (long long)written,
                                written < 0 ? seen[kind] : file->totals[kind]);
        if (wanted[kind])
            zt_faces_set(faces, channels[kind], corner, (uint32_t)index + (kind != V));
    }
    return zt_text_word_ends(line->at, line->end)
               ? ZT_OK
               : zt_expected(&file->reader->file, start, "a face's corner", error);
}

static zt_status read_face(const obj *file, const size_t seen[F], zt_text line, uint32_t material,
                           zt_faces *faces, zt_error *error) {
    size_t corners = 0;
    for (; zt_text_more(&line); corners++) {
        const zt_status status =
            read_corner(file, seen, &line, faces, faces->corner_count + corners, error);
        if (status)
            return status;
    }
    if (corners < 3 && line.end == file->reader->file.bytes.end)
        return zt_expected(&file->reader->file, line, "a face's corner", error);
    if (material)
        zt_faces_set(faces, ZT_FACE_MATERIAL, faces->face_count, material);
    zt_faces_close(faces, corners);
    return ZT_OK;
}

static zt_status read_chunk(void *context, size_t index, zt_error *error) {
    const obj *file = context;
    chunk_summary state = file->surveys[index];
    zt_status status = ZT_OK;
    for (zt_text text = file->chunks.items[index].text, line; text.at < text.end && !status;) {
        const keyword kind = take_statement(&text, &line);
        if (kind < F)
            status = read_vertex_data(file, kind, state.counts[kind]++, line, error);
        else if (kind == F)
            status = read_face(file, state.counts, line,
                               state.material ? state.material->number : file->plain_number,
                               &file->polygons->lists[index], error);
        else if (kind == USEMTL)
            state.material = zt_mtl_find(&file->mtl, line);
        else if (kind == OTHER && is_misspelt(line))
            status = zt_expected(&file->reader->file, line, "a space after the keyword", error);
    }
    zt_file_done_with(&file->reader->file, file->chunks.items[index].text);
    return status;
}

/* ZBrush lists its vertices' colours in comments, eight hexadecimal digits each: MMRRGGBB. */
static void read_polypaint(const obj *file) {
    size_t vertex = 0;
    for (const chunk_summary *s = file->surveys; s < file->surveys + file->chunks.count; s++)
        for (size_t i = 0; i < s->note_count; i++)
            for (zt_text digits = zt_text_trimmed(s->notes[i].text);
                 s->notes[i].keyword == MRGB && zt_text_size(digits) >= 8 &&
                 vertex < file->totals[V];
                 digits.at += 8) {
                double rgb[3];
                for (int c = 0; c < 3; c++)
                    rgb[c] = 16 * zt_hex_digit(digits.at[2 + 2 * c]) +
                             zt_hex_digit(digits.at[3 + 2 * c]);
                file->polygons->colors[vertex++] = zt_pack_color(rgb, 255);
            }
}

/* Materials that share a uv may each map it differently, so every corner gets a uv of its own. */
static zt_status map_uvs(void *context, size_t index, zt_error *error) {
    const obj *file = context;
    zt_faces *faces = &file->polygons->lists[index];
    zt_words *channels = faces->channels;
    size_t corner = 0;
    for (size_t face = 0; face < faces->face_count && !faces->out_of_memory; face++) {
        const zt_uv_mapping *mapping =
            &file->mappings[zt_word_at(&channels[ZT_FACE_MATERIAL], face)];
        for (const size_t end = corner + channels[ZT_FACE_SIZE].items[face]; corner < end;
             corner++) {
            const float *uv =
                file->polygons->uvs + 2 * (size_t)zt_word_at(&channels[ZT_CORNER_UV], corner);
            float mapped[2];
            uint32_t bits[2];
            zt_store_uv(mapped, mapping->offset[0] + mapping->scale[0] * uv[0],
                        mapping->offset[1] + mapping->scale[1] * (1.0 - uv[1]));
            memcpy(bits, mapped, sizeof bits);
            for (size_t i = 0; i < 2; i++)
                zt_faces_set(faces, ZT_CORNER_UV_VALUE, 2 * corner + i, bits[i]);
        }
    }
    channels[ZT_CORNER_UV].count = 0;
    return faces->out_of_memory ? zt_out_of_memory(error) : ZT_OK;
}

static zt_status read_chunks(obj *file) {
    zt_reader *reader = file->reader;
    zt_status status = zt_reader_run(reader, file->chunks.count, survey_chunk, file, 0.2);
    status = status ? status : read_libraries(file);
    status = status ? status : choose_materials(file);
    status = status ? status : allocate(file);
    status = status ? status : zt_reader_run(reader, file->chunks.count, read_chunk, file, 0.85);
    if (!status && file->moves_uvs && file->polygons->uvs)
        status = zt_reader_run(reader, file->chunks.count, map_uvs, file, 0.87);
    if (!status && file->polygons->colors)
        read_polypaint(file);
    return status;
}

zt_status zt_read_obj(zt_reader *reader, zt_polygons *polygons) {
    obj file = {.reader = reader, .polygons = polygons, .plain_number = UINT32_MAX};
    zt_text text;
    zt_status status = zt_file_text(&reader->file, &text, reader->error);
    status = status ? status : zt_reader_split(reader, text, ends_statement, &file.chunks);
    if (!status) {
        file.surveys = zt_allocate_zeroed(file.chunks.count, sizeof(chunk_summary));
        status = file.surveys ? read_chunks(&file) : zt_out_of_memory(reader->error);
    }
    for (size_t i = 0; file.surveys && i < file.chunks.count; i++)
        free(file.surveys[i].notes);
    free(file.surveys);
    free(file.mappings);
    free(file.chunks.items);
    zt_mtl_release(&file.mtl);
    return status;
}
