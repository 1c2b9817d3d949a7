#include "content/models/draco_mesh.h"

#ifdef CRUMPLE_WITHOUT_DRACO

crumple::content::DracoMesh crumple::content::decode_draco(GltfFile& /*file*/, const GltfValue& extension) {
    extension.fail("this program was built without Draco");
}

#else

#include <draco/compression/decode.h>

#include "content/text/text.h"

namespace crumple::content {
namespace {

DracoAttribute read_attribute(const draco::PointAttribute& source, std::uint32_t points, const GltfValue& extension) {
    DracoAttribute attribute{.width = static_cast<std::size_t>(source.num_components())};
    attribute.values.resize(points * attribute.width);
    draco::GeometryAttribute unscaled = source;
    unscaled.set_normalized(false);
    for (std::uint32_t point = 0; point < points; ++point) {
        const draco::AttributeValueIndex index = source.mapped_index(draco::PointIndex(point));
        if (attribute.width == 0 || index.value() >= source.size() ||
            !unscaled.ConvertValue(index, &attribute.values[point * attribute.width])) {
            extension.fail("the Draco data has a damaged attribute");
        }
    }
    return attribute;
}

}  // namespace

DracoMesh decode_draco(GltfFile& file, const GltfValue& extension) {
    const std::string_view bytes = file.view(extension["bufferView"]);
    draco::DecoderBuffer buffer;
    buffer.Init(bytes.data(), bytes.size());
    draco::Mesh source;
    const draco::Status status = draco::Decoder().DecodeBufferToGeometry(&buffer, &source);
    if (!status.ok()) extension.fail("the Draco data is damaged or truncated: " + printable(status.error_msg_string()));

    DracoMesh mesh;
    for (draco::FaceIndex face(0); face < source.num_faces(); ++face) {
        for (const draco::PointIndex& point : source.face(face)) mesh.indices.push_back(point.value());
    }
    for (std::int32_t i = 0; i < source.num_attributes() && source.num_points() > 0; ++i) {
        const draco::PointAttribute& attribute = *source.attribute(i);
        mesh.attributes[attribute.unique_id()] = read_attribute(attribute, source.num_points(), extension);
    }
    return mesh;
}

}  // namespace crumple::content

#endif
