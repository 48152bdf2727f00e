/* A C face for Draco's encoder. */
#include "draco_encoder.h"

#include <cstring>
#include <draco/compression/encode.h>
#include <draco/mesh/triangle_soup_mesh_builder.h>

size_t encode_draco_triangle(const int16_t corners[9], bool sequential, char *data, size_t room) {
    draco::TriangleSoupMeshBuilder builder;
    builder.Start(1);
    const int id = builder.AddAttribute(draco::GeometryAttribute::POSITION, 3, draco::DT_INT16);
    builder.SetAttributeValuesForFace(id, draco::FaceIndex(0), corners, corners + 3, corners + 6);
    draco::Encoder encoder;
    encoder.SetEncodingMethod(sequential ? draco::MESH_SEQUENTIAL_ENCODING
                                         : draco::MESH_EDGEBREAKER_ENCODING);
    draco::EncoderBuffer buffer;
    if (!encoder.EncodeMeshToBuffer(*builder.Finalize(), &buffer).ok() || buffer.size() > room)
        return 0;
    std::memcpy(data, buffer.data(), buffer.size());
    return buffer.size();
}
