/* A PLY body, cut into chunks that are read in parallel, but for what ply_bulk.c can take. */
#include "io/read/ply.h"

#include <stdlib.h>

typedef struct ply {
    zt_reader *reader;
    zt_ply_header header;
    zt_ply_body body;
    zt_file_chunks chunks; /* whose records are numbered through all the elements */
    bool record_per_line;  /* as nearly all text is, though the format does not demand it */
    bool bare_positions;
    zt_text taken_faces;
} ply;

/* ---- Plain text ---- */

/* These take a line written in the usual way, with single spaces, and leave any other alone. */

static inline bool take_line_end(zt_text *input, const char *at) {
    at += at < input->end && *at == ' ';
    at += at < input->end && *at == '\r';
    if (at == input->end || *at != '\n')
        return false;
    input->at = at + 1;
    return true;
}

static inline bool take_plain_vertex(zt_polygons *polygons, const zt_ply_element *element,
                                     size_t number, zt_text *input) {
    double values[ZT_PLY_INDICES] = {0};
    const char *at = input->at;
    for (size_t i = 0; i < element->property_count; i++) {
        if (i && (at == input->end || *at++ != ' '))
            return false;
        const zt_ply_property *property = &element->properties[i];
        const char *const word = at;
        zt_text rest = {at, input->end};
        int64_t whole;
        if (property->type >= ZT_PLY_FLOAT32) {
            at = zt_parse_number(word, input->end, &values[property->role]);
        } else if (zt_text_digits(&rest, &whole)) {
            values[property->role] = (double)whole;
            at = rest.at;
        }
        if (at == word)
            return false;
    }
    if (!take_line_end(input, at))
        return false;
    zt_ply_store_vertex(polygons, element, number, values);
    return true;
}

static inline bool take_plain_triangle(zt_text *input, size_t vertex_count, zt_faces *faces) {
    enum { MOST_DIGITS = 10, LONGEST = 1 + 3 * (1 + MOST_DIGITS) };
    const char *at = input->at;
    if (zt_text_size(*input) < LONGEST || *at++ != '3')
        return false;
    uint64_t corners[3] = {0};
    for (int i = 0; i < 3; i++) {
        if (*at++ != ' ' || !zt_is_digit(*at))
            return false;
        for (int digits = 0; digits < MOST_DIGITS && zt_is_digit(*at); digits++)
            corners[i] = 10 * corners[i] + (uint64_t)(*at++ - '0');
        if (corners[i] >= vertex_count)
            return false;
    }
    if (!take_line_end(input, at))
        return false;
    for (size_t i = 0; i < 3; i++)
        zt_faces_set(faces, ZT_CORNER_VERTEX, faces->corner_count + i, (uint32_t)corners[i]);
    zt_faces_close(faces, 3);
    return true;
}

static inline bool take_plain_record(zt_polygons *polygons, const zt_ply_element *element,
                                     size_t number, zt_text *input, zt_faces *faces) {
    if (element->kind == ZT_PLY_FACES)
        return element->property_count == 1 &&
               take_plain_triangle(input, polygons->vertex_count, faces);
    return element->kind == ZT_PLY_VERTICES && !element->list_count &&
           take_plain_vertex(polygons, element, number, input);
}

/* Some programs put comments among the records, though the format has them only in the header. */
static void skip_comments(zt_text *input) {
    while (zt_text_more(input) ? zt_text_skip(input, "comment") || zt_text_skip(input, "obj_info")
                               : input->at < input->end)
        (void)zt_text_line(input);
}

/* ---- Chunks ---- */

/* Records with lists have to be walked to find where each ends. */
static zt_status split_element(ply *file, const zt_ply_element *element, zt_text *input) {
    zt_error *error = file->reader->error;
    zt_status status = ZT_OK;
    for (size_t left = element->count; left && !status;) {
        const char *begin = input->at;
        size_t count = ZT_READ_CHUNK_BYTES / element->least_bytes + 1;
        count = count < left ? count : left;
        if (element->list_count) {
            const size_t most = count;
            for (count = 0; count < most && input->at - begin < ZT_READ_CHUNK_BYTES && !status;
                 count++)
                status = zt_ply_skip_record(&file->body, element, input, error);
            zt_file_done_with(file->body.file, (zt_text){begin, input->at});
        } else if (count <= zt_text_size(*input) / element->least_bytes) {
            input->at += count * element->least_bytes;
        } else {
            return zt_expected(file->body.file, (zt_text){input->end, input->end}, "more", error);
        }
        status = status
                     ? status
                     : zt_file_chunks_add(&file->chunks, (zt_text){begin, input->at}, count, error);
        left -= count;
    }
    return status;
}

/* Takes what it can in bulk, and cuts the rest into chunks. */
static zt_status split_binary(ply *file, zt_text *input) {
    zt_status status = ZT_OK;
    for (size_t i = 0; i < file->header.element_count && !status; i++) {
        const zt_ply_element *element = &file->header.elements[i];
        const char *begin = input->at;
        if (element == file->header.vertices && file->bare_positions)
            zt_ply_take_positions(file->reader, &file->body, input);
        else if (element->kind == ZT_PLY_FACES && file->taken_faces.at)
            input->at = file->taken_faces.end;
        if (input->at != begin)
            file->chunks.record_count += element->count;
        else
            status = split_element(file, element, input);
    }
    return status;
}

static zt_status split_text(ply *file) {
    size_t records = 0;
    for (size_t i = 0; i < file->header.element_count; i++)
        records += file->header.elements[i].count;
    const zt_status status =
        zt_reader_split_records(file->reader, file->header.body, &file->chunks);
    file->record_per_line = file->chunks.record_count == records;
    if (status || file->record_per_line)
        return status;
    file->chunks.count = file->chunks.record_count = 0;
    return zt_file_chunks_add(&file->chunks, file->header.body, records, file->reader->error);
}

static zt_status read_chunk(void *context, size_t index, zt_error *error) {
    ply *file = context;
    zt_file_chunk *chunk = &file->chunks.items[index];
    zt_faces *faces = &file->body.polygons->lists[index];
    const zt_ply_element *element = file->header.elements;
    zt_text input = chunk->text, line;
    zt_status status = ZT_OK;
    size_t number = chunk->first_record;
    for (size_t i = 0; i < chunk->record_count && !status; i++, number++) {
        while (number >= element->count)
            number -= element++->count;
        if (!file->record_per_line) {
            if (!file->header.binary)
                skip_comments(&input);
            status = zt_ply_read_record(&file->body, element, number, &input, faces, error);
        } else if (!take_plain_record(file->body.polygons, element, number, &input, faces)) {
            (void)zt_text_next_record(&input, &line);
            status = zt_ply_read_record(&file->body, element, number, &line, faces, error);
        }
    }
    zt_file_done_with(file->body.file, chunk->text);
    chunk->text = input;
    return status;
}

/* ---- The whole file ---- */

static zt_status prepare(ply *file, zt_polygons *polygons) {
    zt_reader *reader = file->reader;
    const zt_ply_header *header = &file->header;
    const zt_ply_type *types = header->vertices->types;
    bool has_uvs = types[ZT_PLY_U] && types[ZT_PLY_V], corner_uvs = false;
    for (size_t i = 0; i < header->element_count; i++)
        corner_uvs |= header->elements[i].types[ZT_PLY_CORNER_UVS] != ZT_PLY_NONE;
    if (header->texture_count && (has_uvs || corner_uvs)) {
        const zt_status status = zt_make_materials(reader, header->textures, header->texture_count,
                                                   &polygons->materials);
        if (status)
            return status;
        for (size_t i = 0; i < header->texture_count; i++)
            if (polygons->materials[i].texture)
                polygons->material_count = header->texture_count;
    }
    file->body = (zt_ply_body){
        .file = &reader->file,
        .header = header,
        .polygons = polygons,
        .wants_colors = zt_needs_colors(reader, polygons->materials, polygons->material_count),
        .wants_uvs = zt_needs_uvs(reader, polygons->materials, polygons->material_count)};
    zt_vertex_layout layout = {.wide = !header->binary || types[ZT_PLY_X] != ZT_PLY_FLOAT32 ||
                                       types[ZT_PLY_Y] != ZT_PLY_FLOAT32 ||
                                       types[ZT_PLY_Z] != ZT_PLY_FLOAT32,
                               .colors = file->body.wants_colors && types[ZT_PLY_RED],
                               .normals = zt_reader_wants_normals(reader) && types[ZT_PLY_NORMAL_X],
                               .uvs = file->body.wants_uvs && has_uvs};
    const bool in_bulk = !layout.wide && !header->big_endian;
    const zt_status status =
        in_bulk ? zt_ply_take_triangles(reader, &file->body, &file->taken_faces) : ZT_OK;
    file->bare_positions = in_bulk && zt_ply_has_bare_positions(header->vertices, layout);
    layout.in_file = file->bare_positions && polygons->in_file.indices;
    return status
               ? status
               : zt_polygons_allocate_vertices(reader, polygons, header->vertices->count, layout);
}

static zt_status read_body(ply *file, zt_polygons *polygons) {
    zt_reader *reader = file->reader;
    zt_text rest = file->header.body;
    reader->file.binary = file->header.binary;
    zt_status status = file->header.binary ? split_binary(file, &rest) : split_text(file);
    status = status ? status : zt_polygons_allocate_lists(reader, polygons, file->chunks.count);
    status = status ? status : zt_reader_run(reader, file->chunks.count, read_chunk, file, 0.85);
    if (status || file->record_per_line)
        return status;
    if (!file->header.binary) {
        rest = file->chunks.items[0].text;
        skip_comments(&rest);
    }
    if (zt_text_more(&rest))
        zt_reader_warn(reader, "%s: holds more data than its header declares", reader->file.path);
    return ZT_OK;
}

zt_status zt_read_ply(zt_reader *reader, zt_polygons *polygons) {
    ply file = {.reader = reader};
    zt_status status = zt_ply_read_header(reader, &file.header);
    status = status ? status : prepare(&file, polygons);
    status = status ? status : read_body(&file, polygons);
    free(file.chunks.items);
    zt_ply_release_header(&file.header);
    return status;
}
