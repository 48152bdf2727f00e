/* A short cut through the long lists of a 3MF part. Nearly all of a large part is one empty element
 * over and over, such as <vertex x="1" y="2" z="3"/>, in the plainest form that XML has. This reads
 * just that form, several times faster than a full parser. */
#ifndef ZT_IO_3MF_PLAIN_TAG_H
#define ZT_IO_3MF_PLAIN_TAG_H

#include "io/3mf/xml.h"

enum { ZT_PLAIN_TAG_ATTRIBUTES = 12 };

typedef struct zt_plain_tag {
    zt_xml_attribute attributes[ZT_PLAIN_TAG_ATTRIBUTES];
    size_t attribute_count;
    size_t line_ends; /* that were passed */
} zt_plain_tag;

/* Takes any spaces and then an empty element called `name`, if it is whole and means exactly what
 * it shows: all ASCII, with no references and no namespace declarations. Otherwise, whether or not
 * the text is good XML, it takes nothing. */
bool zt_take_plain_tag(zt_text *text, zt_text name, zt_plain_tag *tag);

#endif
