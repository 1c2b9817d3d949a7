#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "content/models/gltf_value.h"
#include "content/models/model_builder.h"

namespace crumple::content {

/// A glTF or GLB file: its JSON, and the bytes that it holds or points to. Buffers are read when first needed.
class GltfFile {
public:
    GltfFile(const std::string& bytes, const ModelBuilder& builder);

    /// A top-level key, such as "nodes".
    GltfValue operator[](std::string_view key) const { return GltfValue(json_)[key]; }

    /// The bytes of the buffer view that `reference` holds the index of. They live as long as this does.
    std::string_view view(const GltfValue& reference);

    /// The contents of a "data:" URI, or nothing for any other.
    static std::optional<std::string> embedded_bytes(const GltfValue& uri);
    /// The file that a relative URI names. Nothing is ever fetched from the network.
    std::filesystem::path file_of(const GltfValue& uri) const;

private:
    void read_glb(std::string_view bytes);
    std::string read_buffer_file(const GltfValue& uri) const;
    const std::string& buffer(const GltfValue& reference);
    /// What "buffer", "byteOffset" and "byteLength" name.
    std::string_view range_of(const GltfValue& view);

    const ModelBuilder& builder_;
    Value json_;
    std::optional<std::string> binary_chunk_;
    std::map<std::size_t, std::string> buffers_;
    /// By the index of the compressed view.
    std::map<std::size_t, std::string> decoded_views_;
    /// Of both.
    std::size_t buffer_bytes_ = 0;
};

/// An unsigned little-endian number of up to four bytes.
inline std::uint32_t little_endian(std::string_view bytes) {
    std::uint32_t value = 0;
    for (std::size_t i = bytes.size(); i-- > 0;) value = value << 8 | static_cast<std::uint8_t>(bytes[i]);
    return value;
}

}  // namespace crumple::content
