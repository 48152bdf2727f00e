/* 3MF: a ZIP archive whose relationships name the root model part. document.h lists the steps. */
#include "io/3mf/document.h"
#include "io/read/formats.h"

#include <stdlib.h>

enum { IN_RELATIONSHIPS = ZT_XML_FIRST_PLACE };

static void read_relationship(zt_xml *xml) {
    zt_3mf_document *document = xml->context;
    const zt_text target = zt_xml_text(xml, "Target");
    if (document->root || !target.at ||
        !zt_xml_equals(zt_xml_text(xml, "Type"),
                       "http://schemas.microsoft.com/3dmanufacturing/2013/01/3dmodel"))
        return;
    const zt_zip_member *member = zt_zip_find(&document->zip, target);
    if (member)
        document->root = zt_3mf_part_of(document, member);
    else
        zt_xml_fail(xml, ZT_ERROR_FORMAT, "the package has no part %.*s",
                    ZT_TEXT_ARGUMENTS(target));
}

/* A package that names no root may still have one under the customary name. */
static zt_status find_root(zt_3mf_document *document) {
    static const zt_xml_rule rules[] = {
        {ZT_XML_TOP, "Relationships", NULL, IN_RELATIONSHIPS},
        {IN_RELATIONSHIPS, "Relationship", read_relationship, ZT_XML_NOWHERE},
        {0}};
    static const zt_xml_rule *const tables[] = {rules, NULL};
    zt_reader *reader = document->reader;
    const zt_zip_member *member = zt_zip_find(&document->zip, zt_text_of("_rels/.rels"));
    const zt_status status =
        member ? zt_xml_read(reader, &document->zip, member, tables, document) : ZT_OK;
    if (status || document->root)
        return status;
    member = zt_zip_find(&document->zip, zt_text_of("3D/3dmodel.model"));
    if (!member)
        return zt_fail(reader->error, ZT_ERROR_FORMAT, "%s: the ZIP archive holds no 3MF model",
                       reader->file.path);
    document->root = zt_3mf_part_of(document, member);
    return ZT_OK;
}

static zt_status read_package(zt_3mf_document *document) {
    zt_status status = find_root(document);
    if (!status)
        status =
            zt_3mf_read_part(document, &document->zip.members[document->root - document->parts]);
    if (!status)
        document->reader->model->unit_millimetres = document->root->millimetres;
    status = status ? status : zt_3mf_apply_slicer_settings(document);
    return status ? status : zt_3mf_build(document);
}

zt_status zt_read_3mf(zt_reader *reader) {
    reader->model->up_axis = ZT_UP_PLUS_Z;
    zt_3mf_document document = {.reader = reader};
    zt_status status = zt_zip_open(&reader->file, &document.zip, reader->error);
    if (!status) {
        document.parts = zt_allocate_zeroed(document.zip.member_count, sizeof *document.parts);
        status = document.parts ? read_package(&document) : zt_out_of_memory(reader->error);
    }
    for (size_t i = 0; document.parts && i < document.zip.member_count; i++)
        zt_3mf_release_part(&document.parts[i]);
    free(document.parts);
    free(document.items.items);
    zt_zip_close(&document.zip);
    return status;
}
