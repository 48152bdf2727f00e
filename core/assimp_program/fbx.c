/* Hidden nodes in FBX. Assimp passes on a node's properties as metadata, but only those of types
 * that it knows, and the two that govern visibility each have a type of their own. So where such a
 * property is zero, its type is renamed in the file to one that Assimp keeps. */
#include "assimp_program/program.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define BINARY_SIGNATURE "Kaydara FBX Binary"

/* A property is its name, its type, two more strings and its value. These are named as their types.
 */
static const char visibility[] = "Visibility", inheritance[] = "Visibility Inheritance";

/* A binary string is the letter S, a 32-bit length and the characters. Returns its end, or NULL. */
static char *skip_binary_string(char *at, const char *end) {
    uint32_t length;
    if (!at || end - at < 5 || *at != 'S')
        return NULL;
    memcpy(&length, at + 1, sizeof length);
    return length <= (size_t)(end - at - 5) ? at + 5 + length : NULL;
}

/* `at` follows the name. Lengths cannot change, but Assimp reads a type only up to a zero. */
static void retype_binary(char *at, const char *end, const char *name) {
    char *after_type = skip_binary_string(at, end);
    const char *value = skip_binary_string(skip_binary_string(after_type, end), end);
    if (!value || end - value < 9 || (size_t)(after_type - at) != 5 + strlen(name) ||
        memcmp(at + 5, name, strlen(name)) != 0 ||
        (*value != 'D' && *value != 'F' && *value != 'I'))
        return;
    if (!memcmp(value + 1, (char[8]){0}, *value == 'D' ? 8 : 4))
        (void)snprintf(at + 5, strlen(name), "%s", *value == 'I' ? "int" : "double");
}

/* Passes over a closing quotation mark and the comma after it. NULL if they are not there. */
static char *next_field(char *at) {
    if (!at || *at++ != '"')
        return NULL;
    at += strspn(at, " \t");
    return *at == ',' ? at + 1 + strspn(at + 1, " \t") : NULL;
}

static char *skip_text_string(char *at) {
    return at && *at == '"' ? next_field(strchr(at + 1, '"')) : NULL;
}

/* `at` follows the name, and the text ends in a zero. Spaces may follow a string. */
static void retype_text(char *at, const char *name) {
    static const char known[] = "\"double\"";
    char *type = next_field(at), *after;
    const size_t length = strlen(name);
    if (!type || *type != '"' || strncmp(type + 1, name, length) != 0)
        return;
    const char *value = skip_text_string(skip_text_string(next_field(type + 1 + length)));
    if (!value || strtod(value, &after) != 0 || after == value)
        return;
    memset(type, ' ', length + 2);
    memcpy(type, known, sizeof known - 1);
}

void expose_fbx_visibility(char *bytes, size_t size) {
    const bool binary = !strncmp(bytes, BINARY_SIGNATURE, strlen(BINARY_SIGNATURE));
    if (!binary && !strstr(bytes, "FBXHeaderExtension"))
        return;
    const char *end = bytes + size;
    for (char *at = bytes; (at = memmem(at, (size_t)(end - at), visibility, strlen(visibility)));) {
        const char *name = strncmp(at, inheritance, strlen(inheritance)) ? visibility : inheritance;
        at += strlen(name);
        if (binary)
            retype_binary(at, end, name);
        else
            retype_text(at, name);
    }
}

bool is_hidden_fbx_node(const struct aiNode *node, bool *invisible) {
    *invisible = (*invisible && number_in(node->mMetaData, inheritance, 1) != 0) ||
                 number_in(node->mMetaData, visibility, 1) == 0;
    return *invisible || number_in(node->mMetaData, "Show", 1) == 0;
}
