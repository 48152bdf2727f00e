/* A short cut through the long lists of a 3MF part. */
#include "io/3mf/plain_tag.h"

static bool is_letter(char c) { return (unsigned)((c | 0x20) - 'a') < 26; }

static bool continues_name(char c) {
    return is_letter(c) || zt_is_digit(c) || c == '_' || c == ':';
}

/* A parser would turn tabs and line ends in a value into spaces, and expand what follows '&'. */
static bool stands_for_itself(char c) {
    return (signed char)c > '&' ? c != '<' : c == ' ' || c == '#';
}

static const char *skip_spaces(const char *at, const char *end, size_t *line_ends) {
    for (; at < end && (*at == ' ' || *at == '\n' || *at == '\t' || *at == '\r'); at++)
        *line_ends += *at == '\n';
    return at;
}

/* Returns the end of name="value", or NULL. */
static const char *take_attribute(const char *at, const char *end, zt_xml_attribute *attribute) {
    if (!is_letter(*at))
        return NULL;
    attribute->name.at = at;
    while (at < end && continues_name(*at))
        at++;
    attribute->name.end = at;
    if (end - at < 2 || at[0] != '=' || at[1] != '"' ||
        (zt_text_size(attribute->name) >= 5 && !memcmp(attribute->name.at, "xmlns", 5)))
        return NULL;
    attribute->value.at = at += 2;
    while (at < end && stands_for_itself(*at))
        at++;
    attribute->value.end = at;
    return at < end && *at == '"' ? at + 1 : NULL;
}

bool zt_take_plain_tag(zt_text *text, zt_text name, zt_plain_tag *tag) {
    size_t line_ends = 0;
    const char *const end = text->end, *at = skip_spaces(text->at, end, &line_ends);
    if ((size_t)(end - at) <= zt_text_size(name) || *at++ != '<')
        return false;
    for (const char *c = name.at; c < name.end; c++)
        if (*at++ != *c)
            return false;
    /* An attribute may not appear twice. Each name sets a bit by its first and last characters, and
     * a tag in which two share a bit is left to the parser. 3MF's own names all differ. */
    uint64_t names_seen = 0;
    for (size_t count = 0;; count++) {
        const char *next = skip_spaces(at, end, &line_ends);
        if (end - next < 2)
            return false;
        if (next[0] == '/' && next[1] == '>') {
            tag->attribute_count = count;
            tag->line_ends = line_ends;
            text->at = next + 2;
            return true;
        }
        zt_xml_attribute *attribute = &tag->attributes[count];
        if (next == at || count == ZT_PLAIN_TAG_ATTRIBUTES ||
            !(at = take_attribute(next, end, attribute)))
            return false;
        const uint64_t bit = (uint64_t)1 << (8 * *next + attribute->name.end[-1]) % 64;
        if (names_seen & bit)
            return false;
        names_seen |= bit;
    }
}
