/* The XML parts of a 3MF package, read as a stream. A table of rules says which elements matter and
 * where. Any other element is passed over with all that it holds, as the specification asks. */
#ifndef ZT_IO_3MF_XML_H
#define ZT_IO_3MF_XML_H

#include "io/read/reader.h"
#include "io/read/zip.h"

typedef struct zt_xml_attribute {
    zt_text name, value;
} zt_xml_attribute;

/* The element that is being read. Its functions record only the first failure, which ends the part,
 * and then return zeros. So a rule need not check after each of them. */
typedef struct zt_xml {
    const zt_xml_attribute *attributes;
    size_t attribute_count;
    void *context;
    zt_status status;
} zt_xml;

/* Places are numbered by the table's owner. A place stands for the inside of some element. */
enum { ZT_XML_NOWHERE, ZT_XML_TOP, ZT_XML_FIRST_PLACE };

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): tables read best in this order */
typedef struct zt_xml_rule {
    int place;                 /* where the element stands */
    const char *name;          /* without its prefix; NULL ends the table */
    void (*read)(zt_xml *xml); /* may be NULL, and may run on any thread */
    int inside;                /* where its children stand; default: they are passed over */
} zt_xml_rule;

/* `tables` ends with NULL. The root element must have a rule. */
zt_status zt_xml_read(zt_reader *reader, zt_zip *zip, const zt_zip_member *member,
                      const zt_xml_rule *const *tables, void *context);

/* The message names the file, the part and the line. */
void zt_xml_fail(zt_xml *xml, zt_status status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
void zt_xml_out_of_memory(zt_xml *xml);

typedef enum zt_xml_support {
    ZT_XML_UNKNOWN,  /* its elements are passed over */
    ZT_XML_HARMLESS, /* so are these, and the meshes stand without them */
    ZT_XML_READ
} zt_xml_support;

/* How far the namespace that a prefix stands for is supported, and its name for messages. */
zt_xml_support zt_xml_namespace(const zt_xml *xml, zt_text prefix, zt_text *name);

/* ---- Attributes ---- */

/* Inlined, a search for a constant name compares a byte or two and calls nothing. */
#define ZT_XML_INLINE static inline __attribute__((always_inline))

ZT_XML_INLINE bool zt_xml_equals(zt_text text, const char *word) {
    return zt_text_size(text) == strlen(word) && !memcmp(text.at, word, strlen(word));
}

/* The value, whose `at` is NULL if the element has no such attribute. */
ZT_XML_INLINE zt_text zt_xml_text(const zt_xml *xml, const char *name) {
    for (size_t i = 0; i < xml->attribute_count; i++)
        if (zt_xml_equals(xml->attributes[i].name, name))
            return xml->attributes[i].value;
    return (zt_text){0};
}

/* The same for an attribute of an extension that is known, whatever its prefix. */
zt_text zt_xml_extension_text(const zt_xml *xml, const char *name);

/* Fails because the attribute is missing, or is not what is `wanted`. */
void zt_xml_expected(zt_xml *xml, const char *name, const char *wanted);

/* Ids and indices are below 2^31, so this is neither. */
#define ZT_XML_ABSENT UINT32_MAX

/* Takes an id or an index from the front of a list. */
static inline bool zt_xml_take_index(zt_text *list, uint32_t *index) {
    int64_t value;
    zt_text rest = *list;
    if (!zt_text_integer(&rest, &value) || (uint64_t)value > INT32_MAX)
        return false;
    *list = rest;
    *index = (uint32_t)value;
    return true;
}

static inline bool zt_xml_is_blank(zt_text text) {
    return !zt_text_more(&text) && text.at == text.end;
}

ZT_XML_INLINE uint32_t zt_xml_index(zt_xml *xml, const char *name) {
    zt_text value = zt_xml_text(xml, name);
    uint32_t index = 0;
    if (!value.at || !zt_xml_take_index(&value, &index) || !zt_xml_is_blank(value))
        zt_xml_expected(xml, name, "a whole number from 0 to 2147483647");
    return index;
}

/* Some programs write -1 or nothing for an attribute that they mean to leave out. */
ZT_XML_INLINE uint32_t zt_xml_optional_index(const zt_xml *xml, const char *name) {
    zt_text value = zt_xml_text(xml, name);
    uint32_t index;
    return value.at && zt_xml_take_index(&value, &index) ? index : ZT_XML_ABSENT;
}

ZT_XML_INLINE double zt_xml_number(zt_xml *xml, const char *name) {
    zt_text value = zt_xml_text(xml, name);
    double number = 0;
    if (!value.at || !zt_text_number(&value, &number) || !zt_xml_is_blank(value))
        zt_xml_expected(xml, name, "a number with a decimal point");
    return number;
}

#endif
