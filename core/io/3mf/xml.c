/* Reading a part's XML with Expat, one block at a time, while another thread expands the next.
 *
 * Prefixes are resolved here and not by Expat. It would refuse a prefix that is never declared,
 * which slicers accept and some of the programs that feed them therefore write. */
#include "io/3mf/xml.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "io/3mf/plain_tag.h"

#include <expat.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

/* New versions of Expat deprecate the functions that give a position as a long, which has 64 bits
 * on our platforms. Old versions have no others. */
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

enum { BLOCK_BYTES = 1 << 20, LEAST_PIECE_BYTES = 512, NAME_BYTES = 128 };

/* Limits, which docs/3mf.md states. */
enum { MOST_DEPTH = 256, MOST_BINDINGS = 64, MOST_TAG_BYTES = 16 << 20 };

/* A namespace declaration that is in force. */
typedef struct binding {
    char prefix[NAME_BYTES], name[NAME_BYTES];
    zt_xml_support support;
    int depth; /* of the element that declares it */
} binding;

typedef struct parsing {
    zt_xml xml; /* first, so that a rule's pointer to it is one to the whole */
    const zt_xml_rule *const *tables;
    zt_zip_stream stream;
    zt_error *error;
    XML_Parser parser;
    int places[MOST_DEPTH + 1], depth;
    binding bindings[MOST_BINDINGS];
    size_t binding_count;
    zt_xml_attribute *attributes;
    size_t attribute_capacity;

    XML_Index bytes_fed;  /* to Expat, which never sees what the short cut takes */
    size_t lines_not_fed; /* in those bytes */
    struct {
        const zt_xml_rule *rule;
        char name[NAME_BYTES];
        int depth; /* of its parent */
        XML_Index end;
    } last_tag; /* the latest start tag that the short cut could repeat */

    char *buffers; /* two, which hold the blocks by turns */
    zt_text block, next_block;
    zt_error expansion; /* how filling `next_block` went */
} parsing;

/* ---- Failures ---- */

void zt_xml_fail(zt_xml *xml, zt_status status, const char *format, ...) {
    const parsing *job = (parsing *)xml;
    if (xml->status)
        return;
    char cause[384];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    xml->status =
        zt_fail(job->error, status, "%s: %.*s: line %zu: %s", job->stream.zip->file->path,
                ZT_TEXT_ARGUMENTS(job->stream.member->name),
                (size_t)XML_GetCurrentLineNumber(job->parser) + job->lines_not_fed, cause);
}

void zt_xml_out_of_memory(zt_xml *xml) {
    if (!xml->status)
        xml->status = zt_out_of_memory(((parsing *)xml)->error);
}

void zt_xml_expected(zt_xml *xml, const char *name, const char *wanted) {
    const zt_text value = zt_xml_text(xml, name);
    if (value.at)
        zt_xml_fail(xml, ZT_ERROR_FORMAT, "%s is \"%.*s\", and should be %s", name,
                    ZT_TEXT_ARGUMENTS(value), wanted);
    else
        zt_xml_fail(xml, ZT_ERROR_FORMAT, "the attribute %s is missing", name);
}

/* ---- Namespaces ---- */

static zt_xml_support support_for(zt_text name) {
    /* Beam lattices are read only so far as to refuse the objects that have one. */
    static const char *const read[] = {"core/", "material/", "production/2", "beamlattice/",
                                       "2013/01"};
    static const char *const harmless[] = {"slice/", "trianglesets/", "production/alternatives/"};
    if (!zt_text_size(name) || zt_text_skip(&name, "http://schemas.openxmlformats.org/package/"))
        return ZT_XML_READ;
    if (!zt_text_skip(&name, "http://schemas.microsoft.com/3dmanufacturing/"))
        return ZT_XML_UNKNOWN;
    for (size_t i = 0; i < sizeof read / sizeof *read; i++)
        if (zt_text_skip(&name, read[i]))
            return ZT_XML_READ;
    for (size_t i = 0; i < sizeof harmless / sizeof *harmless; i++)
        if (zt_text_skip(&name, harmless[i]))
            return ZT_XML_HARMLESS;
    return ZT_XML_UNKNOWN;
}

zt_xml_support zt_xml_namespace(const zt_xml *xml, zt_text prefix, zt_text *name) {
    const parsing *job = (const parsing *)xml;
    for (size_t i = job->binding_count; i--;)
        if (zt_xml_equals(prefix, job->bindings[i].prefix)) {
            *name = zt_text_of(job->bindings[i].name);
            return job->bindings[i].support;
        }
    /* Undeclared, the customary prefixes of materials, production and beams keep their meaning. */
    *name = prefix;
    return !zt_text_size(prefix) || (zt_text_size(prefix) == 1 && strchr("mpb", *prefix.at))
               ? ZT_XML_READ
               : ZT_XML_UNKNOWN;
}

/* Takes the prefix off a name, and tells how far its namespace is supported. */
static zt_xml_support take_prefix(const zt_xml *xml, zt_text *name) {
    const char *colon = memchr(name->at, ':', zt_text_size(*name));
    const zt_text prefix = {name->at, colon ? colon : name->at};
    name->at = colon ? colon + 1 : name->at;
    return zt_xml_namespace(xml, prefix, &(zt_text){0});
}

zt_text zt_xml_extension_text(const zt_xml *xml, const char *name) {
    for (size_t i = 0; i < xml->attribute_count; i++) {
        zt_text local = xml->attributes[i].name;
        if (take_prefix(xml, &local) != ZT_XML_UNKNOWN && zt_xml_equals(local, name))
            return xml->attributes[i].value;
    }
    return (zt_text){0};
}

static void bind_if_declaration(parsing *job, zt_xml_attribute attribute) {
    zt_text prefix = attribute.name;
    if (!zt_text_skip(&prefix, "xmlns") || (zt_text_size(prefix) && !zt_text_skip(&prefix, ":")))
        return;
    if (job->binding_count == MOST_BINDINGS) {
        zt_xml_fail(&job->xml, ZT_ERROR_LIMIT, "more than %d namespaces are declared at once",
                    MOST_BINDINGS);
        return;
    }
    binding *added = &job->bindings[job->binding_count++];
    (void)snprintf(added->prefix, sizeof added->prefix, "%s", prefix.at);
    (void)snprintf(added->name, sizeof added->name, "%s", attribute.value.at);
    added->support = support_for(attribute.value);
    added->depth = job->depth;
}

/* ---- Expat's events ---- */

static void take_attributes(parsing *job, const char **pairs) {
    const size_t count = (size_t)XML_GetSpecifiedAttributeCount(job->parser) / 2;
    job->xml.attribute_count = 0;
    if (count &&
        !zt_grow(&job->attributes, &job->attribute_capacity, count, sizeof *job->attributes)) {
        zt_xml_out_of_memory(&job->xml);
        return;
    }
    for (size_t i = 0; i < count; i++) {
        job->attributes[i] =
            (zt_xml_attribute){zt_text_of(pairs[2 * i]), zt_text_of(pairs[2 * i + 1])};
        bind_if_declaration(job, job->attributes[i]);
    }
    job->xml.attributes = job->attributes;
    job->xml.attribute_count = count;
}

static const zt_xml_rule *find_rule(const parsing *job, int place, zt_text name) {
    if (take_prefix(&job->xml, &name) != ZT_XML_READ)
        return NULL;
    for (const zt_xml_rule *const *table = job->tables; *table; table++)
        for (const zt_xml_rule *rule = *table; rule->name; rule++)
            if (rule->place == place && zt_xml_equals(name, rule->name))
                return rule;
    return NULL;
}

static void start_element(void *context, const char *name, const char **pairs) {
    parsing *job = context;
    if (job->depth == MOST_DEPTH)
        zt_xml_fail(&job->xml, ZT_ERROR_LIMIT, "elements are nested more than %d deep", MOST_DEPTH);
    if (job->xml.status)
        return;
    const int place = job->places[job->depth++];
    job->places[job->depth] = ZT_XML_NOWHERE;
    if (place == ZT_XML_NOWHERE)
        return;
    const size_t earlier_bindings = job->binding_count;
    take_attributes(job, pairs);
    const zt_xml_rule *rule = find_rule(job, place, zt_text_of(name));
    if (!rule && place == ZT_XML_TOP)
        zt_xml_fail(&job->xml, ZT_ERROR_FORMAT, "<%.60s> is not 3MF's <%s>", name,
                    job->tables[0]->name);
    if (!rule || job->xml.status)
        return;
    job->places[job->depth] = rule->inside;
    if (!rule->read)
        return;
    rule->read(&job->xml);
    if (place != ZT_XML_TOP && job->binding_count == earlier_bindings &&
        strlen(name) < NAME_BYTES) {
        job->last_tag.rule = rule;
        memcpy(job->last_tag.name, name, strlen(name) + 1);
        job->last_tag.depth = job->depth - 1;
        job->last_tag.end =
            XML_GetCurrentByteIndex(job->parser) + XML_GetCurrentByteCount(job->parser);
    }
}

static void end_element(void *context, const char *name) {
    (void)name;
    parsing *job = context;
    if (job->xml.status)
        return;
    while (job->binding_count && job->bindings[job->binding_count - 1].depth == job->depth)
        job->binding_count--;
    job->depth--;
}

/* Entities can expand without bound, so the specification forbids what would declare them. */
static void refuse_doctype(void *context, const char *name, const char *system_id,
                           const char *public_id, int has_subset) {
    (void)name, (void)system_id, (void)public_id, (void)has_subset;
    parsing *job = context;
    zt_xml_fail(&job->xml, ZT_ERROR_FORMAT, "3MF does not allow a DOCTYPE");
    (void)XML_StopParser(job->parser, XML_FALSE);
}

/* ---- Blocks ---- */

static void feed(parsing *job, zt_text piece, bool is_last) {
    job->bytes_fed += (XML_Index)zt_text_size(piece);
    if (XML_Parse(job->parser, piece.at, (int)zt_text_size(piece), is_last) == XML_STATUS_OK)
        return;
    const enum XML_Error code = XML_GetErrorCode(job->parser);
    if (code == XML_ERROR_NO_MEMORY)
        zt_xml_out_of_memory(&job->xml);
    zt_xml_fail(&job->xml, ZT_ERROR_FORMAT, "the XML is %s: %s", is_last ? "cut off" : "malformed",
                XML_ErrorString(code));
}

/* If the last thing that Expat was given is an empty element, then leaving out its plain siblings
 * changes nothing about how Expat reads what follows them. */
static void take_short_cut(parsing *job, zt_text *text) {
    if (!job->last_tag.rule || job->last_tag.end != job->bytes_fed ||
        job->last_tag.depth != job->depth)
        return;
    const zt_text name = zt_text_of(job->last_tag.name);
    zt_plain_tag tag;
    job->xml.attributes = tag.attributes;
    while (!job->xml.status && zt_take_plain_tag(text, name, &tag)) {
        job->lines_not_fed += tag.line_ends;
        job->xml.attribute_count = tag.attribute_count;
        job->last_tag.rule->read(&job->xml);
    }
    job->xml.attributes = NULL;
}

/* Expat gets small pieces that end with a tag, so that the short cut soon has another chance. It
 * reads an unfinished tag again with each piece, so pieces grow with what is unfinished. */
static void parse_block(parsing *job) {
    for (zt_text rest = job->block; rest.at < rest.end && !job->xml.status;) {
        const size_t unfinished = (size_t)(job->bytes_fed - XML_GetCurrentByteIndex(job->parser));
        if (unfinished > MOST_TAG_BYTES) {
            zt_xml_fail(&job->xml, ZT_ERROR_LIMIT, "a tag or comment is longer than %s",
                        zt_write_size(MOST_TAG_BYTES).text);
            return;
        }
        const size_t least = LEAST_PIECE_BYTES + unfinished, size = zt_text_size(rest);
        const char *bracket = least < size ? memchr(rest.at + least, '>', size - least) : NULL;
        const zt_text piece = {rest.at, bracket ? bracket + 1 : rest.end};
        feed(job, piece, false);
        rest.at = piece.end;
        take_short_cut(job, &rest);
    }
}

static void parse_or_expand(void *context, size_t task, int thread) {
    (void)thread;
    parsing *job = context;
    if (task == 0)
        parse_block(job);
    else
        job->expansion.status = zt_zip_stream_read(&job->stream, (char *)job->next_block.at,
                                                   zt_text_size(job->next_block), &job->expansion);
}

static zt_status parse_blocks(zt_reader *reader, parsing *job, size_t buffer_bytes) {
    const double first_progress = reader->progress, size = (double)job->stream.member->size;
    for (size_t turn = 0; job->stream.bytes_left || zt_text_size(job->block); turn++) {
        const size_t bytes =
            job->stream.bytes_left < buffer_bytes ? job->stream.bytes_left : buffer_bytes;
        const char *buffer = job->buffers + turn % 2 * buffer_bytes;
        job->next_block = (zt_text){buffer, buffer + bytes};
        zt_parallel_for(turn ? reader->desc.threads : 1, bytes ? 2 : 1, parse_or_expand, job);
        /* Damage to the archive comes first, since it would explain an error in the XML. */
        if (job->expansion.status)
            return zt_fail(job->error, job->expansion.status, "%s", job->expansion.message);
        if (job->xml.status)
            return job->xml.status;
        job->block = job->next_block;
        if (size > BLOCK_BYTES)
            zt_reader_report(reader,
                             0.8 - (0.8 - first_progress) * (double)job->stream.bytes_left / size);
    }
    feed(job, zt_text_of(""), true);
    return job->xml.status;
}

zt_status zt_xml_read(zt_reader *reader, zt_zip *zip, const zt_zip_member *member,
                      const zt_xml_rule *const *tables, void *context) {
    parsing job = {.xml.context = context,
                   .tables = tables,
                   .error = reader->error,
                   .places = {ZT_XML_TOP},
                   .block = zt_text_of("")};
    zt_status status = zt_zip_stream_open(zip, member, &job.stream, reader->error);
    if (status)
        return status;
    const size_t buffer_bytes = member->size < BLOCK_BYTES ? member->size : BLOCK_BYTES;
    job.buffers = zt_allocate(2, buffer_bytes);
    job.parser = XML_ParserCreate(NULL);
    if (job.buffers && job.parser) {
        XML_SetUserData(job.parser, &job);
        XML_SetElementHandler(job.parser, start_element, end_element);
        XML_SetStartDoctypeDeclHandler(job.parser, refuse_doctype);
        status = parse_blocks(reader, &job, buffer_bytes);
    } else {
        status = zt_out_of_memory(reader->error);
    }
    XML_ParserFree(job.parser);
    free(job.buffers);
    free(job.attributes);
    zt_zip_stream_close(&job.stream);
    return status;
}
