/* One PLY record of any layout, text or binary. */
#include "io/read/ply.h"

static inline double decode(const char *bytes, zt_ply_type type, bool big_endian) {
    union {
        char bytes[8];
        int8_t int8;
        int16_t int16;
        uint16_t uint16;
        int32_t int32;
        uint32_t uint32;
        int64_t int64;
        uint64_t uint64;
        float float32;
        double float64;
    } value;
    switch (zt_ply_size(type)) {
    case 1:
        value.bytes[0] = *bytes;
        return type == ZT_PLY_INT8 ? (double)value.int8 : (double)(uint8_t)*bytes;
    case 2:
        memcpy(&value, bytes, 2);
        value.uint16 = big_endian ? __builtin_bswap16(value.uint16) : value.uint16;
        return type == ZT_PLY_INT16 ? (double)value.int16 : (double)value.uint16;
    case 4:
        memcpy(&value, bytes, 4);
        value.uint32 = big_endian ? __builtin_bswap32(value.uint32) : value.uint32;
        return type == ZT_PLY_FLOAT32 ? (double)value.float32
               : type == ZT_PLY_INT32 ? (double)value.int32
                                      : (double)value.uint32;
    default:
        memcpy(&value, bytes, 8);
        value.uint64 = big_endian ? __builtin_bswap64(value.uint64) : value.uint64;
        return type == ZT_PLY_FLOAT64 ? value.float64
               : type == ZT_PLY_INT64 ? (double)value.int64
                                      : (double)value.uint64;
    }
}

/* Text keeps all its digits, whatever type it declares. */
static inline bool take_number(const zt_ply_header *header, zt_ply_type type, zt_text *input,
                               double *value) {
    if (!header->binary)
        return zt_text_number(input, value);
    if (zt_text_size(*input) < zt_ply_size(type))
        return false;
    *value = decode(input->at, type, header->big_endian);
    input->at += zt_ply_size(type);
    return true;
}

/* In binary, a value that is not whole becomes one that is never in range. */
static inline bool take_integer(const zt_ply_header *header, zt_ply_type type, zt_text *input,
                                int64_t *value) {
    if (!header->binary)
        return zt_text_integer(input, value);
    double number;
    if (!take_number(header, type, input, &number))
        return false;
    *value = type <= ZT_PLY_UINT32 || zt_is_whole(number) ? (int64_t)number : INT64_MAX;
    return true;
}

static inline zt_status take_length(const zt_ply_body *body, const zt_ply_property *list,
                                    zt_text *input, size_t *length, zt_error *error) {
    int64_t count;
    if (!take_integer(body->header, list->count_type, input, &count))
        return zt_expected(body->file, *input, "the length of a list", error);
    if (count < 0)
        return zt_malformed(body->file, input->at, error, "a list's length is negative");
    *length = (size_t)count;
    if (body->header->binary && (*length > zt_text_size(*input) ||
                                 *length * zt_ply_size(list->type) > zt_text_size(*input)))
        return zt_malformed(body->file, input->at, error,
                            "the file is cut off: it is too short for a list of %zu", *length);
    return ZT_OK;
}

static zt_status read_polygon(const zt_ply_body *body, zt_ply_type type, size_t length,
                              zt_text *input, zt_faces *faces, zt_error *error) {
    zt_status status = ZT_OK;
    for (size_t corner = 0; corner < length && !status; corner++) {
        int64_t vertex;
        if (!take_integer(body->header, type, input, &vertex))
            return zt_expected(body->file, *input, "a vertex index", error);
        status = zt_faces_set_vertex(faces, corner, vertex, body->polygons, body->file, input->at,
                                     error);
    }
    return status;
}

/* An index of -1 starts a new strip. Every second triangle is turned, so that all face one way. */
static zt_status read_strips(const zt_ply_body *body, zt_ply_type type, size_t length,
                             zt_text *input, zt_faces *faces, zt_error *error) {
    zt_status status = ZT_OK;
    int64_t window[3] = {0};
    for (size_t i = 0, run = 0; i < length && !status; i++) {
        window[0] = window[1];
        window[1] = window[2];
        if (!take_integer(body->header, type, input, &window[2]))
            return zt_expected(body->file, *input, "a vertex index", error);
        run = window[2] == -1 || window[2] == UINT32_MAX ? 0 : run + 1;
        if (run < 3)
            continue;
        for (size_t corner = 0; corner < 3 && !status; corner++)
            status = zt_faces_set_vertex(faces, corner,
                                         window[run % 2 || corner == 2 ? corner : 1 - corner],
                                         body->polygons, body->file, input->at, error);
        zt_faces_close(faces, 3);
    }
    return status;
}

/* Reads a list of uvs into `faces`, or passes over any list if that is NULL. */
static zt_status read_values(const zt_ply_body *body, zt_ply_type type, size_t length,
                             zt_text *input, zt_faces *faces, zt_error *error) {
    double pair[2] = {0};
    for (size_t i = 0; i < length; i++) {
        if (!take_number(body->header, type, input, &pair[i % 2]))
            return zt_expected(body->file, *input, "a number", error);
        if (!faces || i % 2 == 0)
            continue;
        union {
            float values[2];
            uint32_t bits[2];
        } uv;
        zt_store_uv(uv.values, pair[0], pair[1]);
        zt_faces_set(faces, ZT_CORNER_UV_VALUE, 2 * faces->corner_count + i - 1, uv.bits[0]);
        zt_faces_set(faces, ZT_CORNER_UV_VALUE, 2 * faces->corner_count + i, uv.bits[1]);
    }
    return ZT_OK;
}

static uint32_t color_of(const zt_ply_element *element, const double *values) {
    const zt_ply_type type = element->types[ZT_PLY_RED];
    return zt_pack_color(values + ZT_PLY_RED, type >= ZT_PLY_FLOAT32  ? 0
                                              : type == ZT_PLY_UINT16 ? 65535
                                                                      : 255);
}

void zt_ply_store_vertex(zt_polygons *polygons, const zt_ply_element *element, size_t vertex,
                         const double *values) {
    for (size_t i = 0; i < 3; i++) {
        if (polygons->positions)
            polygons->positions[3 * vertex + i] = (float)values[ZT_PLY_X + i];
        else
            polygons->wide_positions[3 * vertex + i] = values[ZT_PLY_X + i];
        if (polygons->normals)
            polygons->normals[3 * vertex + i] = (float)values[ZT_PLY_NORMAL_X + i];
    }
    if (polygons->colors)
        polygons->colors[vertex] = color_of(element, values);
    if (polygons->uvs)
        zt_store_uv(polygons->uvs + 2 * vertex, values[ZT_PLY_U], values[ZT_PLY_V]);
}

static void store_face(const zt_ply_body *body, const zt_ply_element *element, size_t corners,
                       const double *values, zt_faces *faces) {
    if (body->wants_colors && element->types[ZT_PLY_RED])
        zt_faces_set(faces, ZT_FACE_COLOR, faces->face_count, color_of(element, values));
    const double texture = values[ZT_PLY_TEXTURE_NUMBER];
    if (texture >= 1 && texture < (double)body->polygons->material_count)
        zt_faces_set(faces, ZT_FACE_MATERIAL, faces->face_count, (uint32_t)texture);
    zt_faces_close(faces, corners);
}

zt_status zt_ply_read_record(const zt_ply_body *body, const zt_ply_element *element, size_t number,
                             zt_text *input, zt_faces *faces, zt_error *error) {
    double values[ZT_PLY_INDICES] = {0};
    size_t corners = 0;
    for (size_t i = 0; i < element->property_count; i++) {
        const zt_ply_property *property = &element->properties[i];
        if (!property->count_type) {
            if (!take_number(body->header, property->type, input, &values[property->role]))
                return zt_expected(body->file, *input, "a number", error);
            continue;
        }
        size_t length;
        zt_status status = take_length(body, property, input, &length, error);
        if (status)
            return status;
        const bool polygon = element->kind == ZT_PLY_FACES;
        if (property->role != ZT_PLY_INDICES)
            status =
                read_values(body, property->type, length, input,
                            property->role && polygon && body->wants_uvs ? faces : NULL, error);
        else if (polygon)
            status = read_polygon(body, property->type, corners = length, input, faces, error);
        else
            status = read_strips(body, property->type, length, input, faces, error);
        if (status)
            return status;
    }
    if (element->kind == ZT_PLY_VERTICES)
        zt_ply_store_vertex(body->polygons, element, number, values);
    else if (element->kind == ZT_PLY_FACES)
        store_face(body, element, corners, values, faces);
    return ZT_OK;
}

zt_status zt_ply_skip_record(const zt_ply_body *body, const zt_ply_element *element, zt_text *input,
                             zt_error *error) {
    for (size_t i = 0; i < element->property_count; i++) {
        const zt_ply_property *property = &element->properties[i];
        size_t length = 1;
        const zt_status status =
            property->count_type ? take_length(body, property, input, &length, error) : ZT_OK;
        if (status)
            return status;
        if (length * zt_ply_size(property->type) > zt_text_size(*input))
            return zt_expected(body->file, *input, "a number", error);
        input->at += length * zt_ply_size(property->type);
    }
    return ZT_OK;
}
