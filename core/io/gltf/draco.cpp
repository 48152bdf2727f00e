/* A C face for Draco's mesh decoder. */
#include "io/gltf/draco.h"

#include <cstring>
#include <draco/compression/decode.h>
#include <draco/core/varint_decoding.h>
#include <draco/metadata/metadata_decoder.h>
#include <new>

namespace {

const draco::Mesh &mesh_of(const zt_draco_mesh *mesh) {
    return *reinterpret_cast<const draco::Mesh *>(mesh);
}

/* No exception may reach C. */
template <typename Step> zt_status attempt(const char *data, size_t size, Step step) {
    try {
        draco::DecoderBuffer buffer;
        buffer.Init(data, size);
        return step(buffer) ? ZT_OK : ZT_ERROR_FORMAT;
    } catch (const std::bad_alloc &) {
        return ZT_ERROR_MEMORY;
    } catch (const std::exception &) {
        return ZT_ERROR_FORMAT;
    }
}

} // namespace

/* glTF prescribes version 2.2 of the bitstream. Its counts follow the header and any metadata. */
zt_status zt_draco_peek(const char *data, size_t size, zt_draco_counts *counts) {
    return attempt(data, size, [counts](draco::DecoderBuffer &buffer) {
        uint8_t header[9], traversal;
        uint16_t flags;
        draco::GeometryMetadata metadata;
        if (!buffer.Decode(header, sizeof header) || std::memcmp(header, "DRACO\2\2\1", 8) != 0 ||
            !buffer.Decode(&flags) ||
            ((flags & METADATA_FLAG_MASK) &&
             !draco::MetadataDecoder().DecodeGeometryMetadata(&buffer, &metadata)))
            return false;
        const bool edgebreaker = header[8] == draco::MESH_EDGEBREAKER_ENCODING;
        uint32_t first, second;
        if ((edgebreaker && !buffer.Decode(&traversal)) || !draco::DecodeVarint(&first, &buffer) ||
            !draco::DecodeVarint(&second, &buffer))
            return false;
        *counts = edgebreaker ? zt_draco_counts{first, second} : zt_draco_counts{second, first};
        return true;
    });
}

zt_status zt_draco_decode(const char *data, size_t size, zt_draco_mesh **mesh) {
    return attempt(data, size, [mesh](draco::DecoderBuffer &buffer) {
        auto decoded = draco::Decoder().DecodeMeshFromBuffer(&buffer);
        if (!decoded.ok())
            return false;
        *mesh = reinterpret_cast<zt_draco_mesh *>(std::move(decoded).value().release());
        return true;
    });
}

void zt_draco_destroy(zt_draco_mesh *mesh) { delete reinterpret_cast<draco::Mesh *>(mesh); }

zt_draco_counts zt_draco_count(const zt_draco_mesh *mesh) {
    return {mesh_of(mesh).num_points(), mesh_of(mesh).num_faces()};
}

void zt_draco_copy_indices(const zt_draco_mesh *mesh, uint32_t *indices) {
    for (draco::FaceIndex face(0); face < mesh_of(mesh).num_faces(); ++face)
        for (const draco::PointIndex &corner : mesh_of(mesh).face(face))
            *indices++ = corner.value();
}

zt_draco_attribute zt_draco_describe(const zt_draco_mesh *mesh, uint32_t id) {
    const draco::PointAttribute *attribute = mesh_of(mesh).GetAttributeByUniqueId(id);
    if (!attribute)
        return {};
    /* Both number their integers in the same order, from signed bytes to unsigned words. */
    const draco::DataType type = attribute->data_type();
    const int component = type == draco::DT_FLOAT32                            ? 5126
                          : type >= draco::DT_INT8 && type <= draco::DT_UINT32 ? 5119 + type
                                                                               : 0;
    return {attribute->num_components(), static_cast<size_t>(component)};
}

bool zt_draco_copy_attribute(const zt_draco_mesh *mesh, uint32_t id, char *elements) {
    const draco::PointAttribute &attribute = *mesh_of(mesh).GetAttributeByUniqueId(id);
    const size_t count = mesh_of(mesh).num_points();
    const size_t size = static_cast<size_t>(attribute.num_components()) *
                        static_cast<size_t>(draco::DataTypeLength(attribute.data_type()));
    if (!attribute.buffer() ||
        (!attribute.is_mapping_identity() && attribute.indices_map_size() < count))
        return false;
    for (uint32_t vertex = 0; vertex < count; vertex++) {
        const draco::AttributeValueIndex value = attribute.mapped_index(draco::PointIndex(vertex));
        if (static_cast<size_t>(attribute.GetBytePos(value)) + size >
            attribute.buffer()->data_size())
            return false;
        std::memcpy(elements + vertex * size, attribute.GetAddress(value), size);
    }
    return true;
}
