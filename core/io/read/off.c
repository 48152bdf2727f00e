/* Geomview's OFF, text and binary: [ST][C][N][4][n]OFF, three counts, vertices, and faces. MeshLab
 * writes [N][C][ST]OFF instead. */
#include "io/read/polygons.h"

#include <stdlib.h>

enum { MOST_VALUES = 13 }; /* x, y, z, w, a normal, a colour with alpha, and a uv */
enum { SAMPLED_VERTICES = 1000 };

typedef struct off {
    zt_reader *reader;
    zt_polygons *polygons;
    bool uvs, colors, normals, homogeneous;
    bool color_first; /* as MeshLab has it; Geomview has the normal before the colour */
    size_t vertex_count, face_count;
    zt_file_chunks chunks;
} off;

/* Binary values are big-endian and 32 bits wide. */
static bool take_bits(zt_text *input, void *value) {
    uint32_t bits;
    if (zt_text_size(*input) < sizeof bits)
        return false;
    memcpy(&bits, input->at, sizeof bits);
    bits = __builtin_bswap32(bits);
    memcpy(value, &bits, sizeof bits);
    input->at += sizeof bits;
    return true;
}

static bool take_integer(const off *file, zt_text *input, int64_t *value) {
    if (!file->reader->file.binary)
        return zt_text_integer(input, value);
    int32_t narrow = 0;
    const bool taken = take_bits(input, &narrow);
    *value = narrow;
    return taken;
}

static int take_numbers(const off *file, zt_text *input, int most, double *values) {
    if (!file->reader->file.binary)
        return zt_text_numbers(input, most, values);
    int count = 0;
    for (float value; count < most && take_bits(input, &value);)
        values[count++] = value;
    return count;
}

static int vertex_values(const off *file) {
    return 3 + file->homogeneous + 3 * file->normals + 4 * file->colors + 2 * file->uvs;
}

/* In text, a colour may lack its alpha, or be left out. */
static zt_status read_vertex(const off *file, size_t vertex, zt_text *input, zt_error *error) {
    zt_polygons *polygons = file->polygons;
    double values[MOST_VALUES] = {0};
    const int count = take_numbers(file, input, vertex_values(file), values);
    const int color_values = count - (vertex_values(file) - 4 * file->colors);
    if (color_values < 0)
        return zt_expected(&file->reader->file, *input, "a number", error);
    const double *normal = values + 3 + file->homogeneous, *color = normal;
    if (file->color_first)
        normal += color_values;
    else if (file->normals)
        color += 3;
    for (size_t i = 0; i < 3; i++) {
        const double value = file->homogeneous ? values[i] / values[3] : values[i];
        if (polygons->positions)
            polygons->positions[3 * vertex + i] = (float)value;
        else
            polygons->wide_positions[3 * vertex + i] = value;
        if (polygons->normals)
            polygons->normals[3 * vertex + i] = (float)normal[i];
    }
    if (polygons->colors && color_values >= 3)
        polygons->colors[vertex] = zt_pack_color(color, 0);
    if (polygons->uvs)
        zt_store_uv(polygons->uvs + 2 * vertex, values[count - 2], values[count - 1]);
    return ZT_OK;
}

static zt_status read_face(const off *file, zt_text *input, zt_faces *faces, zt_error *error) {
    const zt_file *source = &file->reader->file;
    int64_t corners, color_values = 4;
    if (!take_integer(file, input, &corners))
        return zt_expected(source, *input, "the number of a face's corners", error);
    if (corners < 0)
        return zt_malformed(source, input->at, error, "the number of corners is negative");
    for (size_t corner = 0; corner < (size_t)corners; corner++) {
        int64_t vertex;
        const zt_status status = take_integer(file, input, &vertex)
                                     ? zt_faces_set_vertex(faces, corner, vertex, file->polygons,
                                                           source, input->at, error)
                                     : zt_expected(source, *input, "a vertex index", error);
        if (status)
            return status;
    }
    if (source->binary && (!take_integer(file, input, &color_values) || (uint64_t)color_values > 4))
        return zt_malformed(source, input->at, error, "cut off, or a colour's size is not 0 to 4");
    double color[4];
    const int count = take_numbers(file, input, (int)color_values, color);
    if (source->binary && count < color_values)
        return zt_expected(source, *input, "a colour", error);
    if (count >= 3 && !file->reader->desc.no_appearance)
        zt_faces_set(faces, ZT_FACE_COLOR, faces->face_count, zt_pack_color(color, 0));
    zt_faces_close(faces, (size_t)corners);
    return ZT_OK;
}

static zt_status read_chunk(void *context, size_t index, zt_error *error) {
    const off *file = context;
    zt_file_chunk *chunk = &file->chunks.items[index];
    const bool binary = file->reader->file.binary;
    zt_text rest = chunk->text, line, *input = binary ? &rest : &line;
    zt_status status = ZT_OK;
    for (size_t record = chunk->first_record;
         !status && record < file->vertex_count + file->face_count &&
         (binary || zt_text_next_record(&rest, &line));
         record++)
        status = record < file->vertex_count
                     ? read_vertex(file, record, input, error)
                     : read_face(file, input, &file->polygons->lists[index], error);
    zt_file_done_with(&file->reader->file, chunk->text);
    chunk->text = rest;
    return status;
}

/* Takes a count from `line`, or from the next if that is spent. */
static zt_status take_count(off *file, zt_text *text, zt_text *line, size_t *count) {
    zt_file *source = &file->reader->file;
    if (!source->binary && !zt_text_more(line))
        (void)zt_text_next_record(text, line);
    zt_text *input = source->binary ? text : line;
    const zt_text before = *input;
    int64_t value;
    if (!take_integer(file, input, &value) || value < 0)
        return zt_expected(source, before, "OFF and its counts", file->reader->error);
    *count = (size_t)value;
    return ZT_OK;
}

/* They may come in any order. A small n is not among them, since it announces a dimension. */
static off take_prefixes(off file, zt_text *keyword) {
    for (;;)
        if (zt_text_skip(keyword, "st")) {
            file.uvs = true;
        } else if (zt_text_skip(keyword, "c")) {
            file.colors = true;
            file.color_first = file.normals;
        } else if (!file.normals && keyword->at < keyword->end && *keyword->at == 'N') {
            file.normals = zt_text_skip(keyword, "n");
        } else if (zt_text_skip(keyword, "4")) {
            file.homogeneous = true;
        } else {
            return file;
        }
}

/* The keyword is optional, and the counts may follow it without so much as a space. */
static zt_status read_header(off *file, zt_text *text) {
    zt_file *source = &file->reader->file;
    zt_text line;
    (void)zt_text_next_record(text, &line);
    zt_text rest = line;
    const off prefixed = take_prefixes(*file, &rest);
    const bool any_dimension = zt_text_skip(&rest, "n");
    size_t dimension = 3, edges;
    zt_status status = ZT_OK;
    if (zt_text_skip(&rest, "off")) {
        *file = prefixed;
        line = rest;
        source->binary = zt_text_more(&line) && zt_text_skip(&line, "binary");
        status = any_dimension ? take_count(file, text, &line, &dimension) : ZT_OK;
    }
    if (dimension != 3)
        return zt_malformed(source, line.at, file->reader->error,
                            "vertices have %zu dimensions, not 3", dimension);
    status = status ? status : take_count(file, text, &line, &file->vertex_count);
    status = status ? status : take_count(file, text, &line, &file->face_count);
    return status || !source->binary ? status : take_count(file, text, &line, &edges);
}

/* Many programs write three or four numbers of a colour after each vertex, under a plain "OFF". A
 * few write normals there, which give themselves away by being negative, or fractions of length 1.
 */
static bool has_undeclared_colors(const off *file, zt_text text) {
    bool all_unit = true, any_fraction = false;
    zt_text line;
    for (size_t i = 0; i < file->vertex_count && i < SAMPLED_VERTICES; i++) {
        double values[8];
        const int count = zt_text_next_record(&text, &line) ? zt_text_numbers(&line, 8, values) : 0;
        if (count != 6 && count != 7)
            return false;
        double squared_length = 0;
        for (int k = 3; k < 6; k++) {
            if (!(values[k] >= 0 && values[k] <= 255))
                return false;
            squared_length += values[k] * values[k];
            any_fraction |= !zt_is_whole(values[k]);
        }
        all_unit &= count == 6 && fabs(squared_length - 1) < 1e-3;
    }
    return !(all_unit && any_fraction);
}

static zt_status read_body(off *file, zt_text text) {
    zt_reader *reader = file->reader;
    const bool binary = reader->file.binary, appearance = !reader->desc.no_appearance;
    zt_status status = binary ? zt_file_chunks_add(&file->chunks, text, 0, reader->error)
                              : zt_reader_split_records(reader, text, &file->chunks);
    if (status)
        return status;
    if (binary ? file->vertex_count * 4 * (size_t)vertex_values(file) > zt_text_size(text)
               : file->vertex_count + file->face_count > file->chunks.record_count)
        return zt_malformed(&reader->file, text.end, reader->error,
                            "the file is cut off: it is too short for %zu vertices and %zu faces",
                            file->vertex_count, file->face_count);
    if (!binary && vertex_values(file) == 3)
        file->colors = has_undeclared_colors(file, text);
    const zt_vertex_layout layout = {.wide = !binary,
                                     .colors = appearance && file->colors,
                                     .normals = zt_reader_wants_normals(reader) && file->normals,
                                     .uvs = appearance && file->uvs};
    status = zt_polygons_allocate_vertices(reader, file->polygons, file->vertex_count, layout);
    status =
        status ? status : zt_polygons_allocate_lists(reader, file->polygons, file->chunks.count);
    status = status ? status : zt_reader_run(reader, file->chunks.count, read_chunk, file, 0.85);
    if (!status && (binary ? zt_text_more(&file->chunks.items[0].text)
                           : file->chunks.record_count > file->vertex_count + file->face_count))
        zt_reader_warn(reader, "%s: holds more data than its header declares", reader->file.path);
    return status;
}

zt_status zt_read_off(zt_reader *reader, zt_polygons *polygons) {
    off file = {.reader = reader, .polygons = polygons};
    zt_text text;
    zt_status status = zt_file_text(&reader->file, &text, reader->error);
    status = status ? status : read_header(&file, &text);
    status = status ? status : read_body(&file, text);
    free(file.chunks.items);
    return status;
}
