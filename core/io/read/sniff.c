/* Telling a model's format from its content. No test here matches a format that it does not name,
 * so a file that passes none can still go by its extension. */
#include "io/read/sniff.h"

enum { HEAD_BYTES = 4096 }; /* within which an XML file names its root, and an STL file a facet */

static bool holds(zt_text text, const char *words) {
    return memmem(text.at, zt_text_size(text), words, strlen(words));
}

/* The little-endian 32-bit number at an offset, or 0 past the end. */
static size_t number_at(zt_text bytes, size_t offset) {
    uint32_t number = 0;
    if (zt_text_size(bytes) >= offset + sizeof number)
        memcpy(&number, bytes.at + offset, sizeof number);
    return number;
}

static bool starts_with(zt_text text, const char *prefix) { return zt_text_skip(&text, prefix); }

/* OBJ has no signature, so it is known by a vertex that only its own statements precede. */
static bool is_obj(zt_text text) {
    static const char *const statements[] = {"mtllib", "usemtl", "o", "g", "s", "vt", "vn", "vp"};
    for (zt_text line; zt_text_next_record(&text, &line);) {
        const zt_text keyword = zt_text_word(&line);
        if (zt_text_is(keyword, "v"))
            return zt_text_numbers(&line, 3, (double[3]){0}) == 3;
        bool known = false;
        for (size_t i = 0; i < sizeof statements / sizeof *statements; i++)
            known |= zt_text_is(keyword, statements[i]);
        if (!known)
            return false;
    }
    return false;
}

static bool is_off_keyword(zt_text word) {
    while (word.at < word.end && strchr("stcn4", zt_lower_case(*word.at)))
        word.at++;
    return zt_text_skip(&word, "off") && (word.at == word.end || zt_is_digit(*word.at));
}

static const char *sniff_text(zt_text text) {
    (void)zt_text_skip(&text, ZT_BYTE_ORDER_MARK);
    const zt_text head = {text.at,
                          zt_text_size(text) > HEAD_BYTES ? text.at + HEAD_BYTES : text.end};
    zt_text rest = text, line;
    (void)zt_text_next_record(&rest, &line);
    const zt_text word = zt_text_word(&line);
    if (zt_text_is(word, "ply"))
        return ".ply";
    if (is_off_keyword(word))
        return ".off";
    if (starts_with(word, "solid") && (holds(head, "facet") || holds(head, "FACET")))
        return ".stl";
    if (starts_with(word, "{"))
        return holds(text, "\"asset\"") ? ".gltf" : NULL;
    if (starts_with(word, "<"))
        return holds(head, "<COLLADA") ? ".dae"
               : holds(head, "<amf")   ? ".amf"
               : holds(head, "<X3D")   ? ".x3d"
                                       : NULL;
    return is_obj(text) ? ".obj" : NULL;
}

const char *zt_sniff_format(zt_text bytes) {
    static const char *const signatures[][2] = {{"kaydara fbx binary", ".fbx"},
                                                {"; fbx", ".fbx"},
                                                {"xof 0", ".x"},
                                                {"blender-v", ".blend"},
                                                {"blender_v", ".blend"}};
    const size_t size = zt_text_size(bytes);
    /* A binary STL file's title may say anything, but its size follows from its count of facets. */
    if (number_at(bytes, 80) && size == 84 + 50 * number_at(bytes, 80))
        return ".stl";
    if (starts_with(bytes, "gltf") && number_at(bytes, 4) <= 2)
        return ".glb";
    if (starts_with(bytes, "mm") && number_at(bytes, 2) == size)
        return ".3ds";
    if (starts_with(bytes, "pk\3\4"))
        return holds(bytes, "_rels/.rels") ? ".3mf" : NULL;
    for (size_t i = 0; i < sizeof signatures / sizeof *signatures; i++)
        if (starts_with(bytes, signatures[i][0]))
            return signatures[i][1];
    return sniff_text(bytes);
}
