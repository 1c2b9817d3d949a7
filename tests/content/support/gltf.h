#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <string>
#include <string_view>

#include <fmt/core.h>

namespace crumple::content {

/// Little-endian.
template <class T>
std::string packed_bytes(std::initializer_list<T> values) {
    std::string bytes;
    for (const T value : values) {
        auto raw = std::bit_cast<std::array<char, sizeof(T)>>(value);
        if (std::endian::native == std::endian::big) std::ranges::reverse(raw);
        bytes.append(raw.data(), raw.size());
    }
    return bytes;
}

inline std::string glb_of(const std::string& json, const std::string& data) {
    const auto word = [](std::size_t value) { return packed_bytes({static_cast<std::uint32_t>(value)}); };
    const std::string chunks = word(json.size()) + "JSON" + json + word(data.size()) + std::string("BIN\0", 4) + data;
    return "glTF" + word(2) + word(12 + chunks.size()) + chunks;
}

/// A glTF file whose parts a test may change. It starts as one indexed triangle that faces +Z.
struct Gltf {
    std::string data;
    std::string views;
    std::string accessors;
    std::string primitive = R"("attributes": {"POSITION": 0}, "indices": 1)";
    std::string nodes = R"({"name": "tri", "mesh": 0})";
    std::string rest = R"("scenes": [{"nodes": [0]}])";
    int view_count = 0;

    explicit Gltf(const std::string& positions = packed_bytes<float>({0, 0, 0, 1, 0, 0, 0, 2, 0}),
                  const std::string& indices = packed_bytes<std::uint16_t>({0, 1, 2})) {
        add(positions, fmt::format(R"("componentType": 5126, "type": "VEC3", "count": {})", positions.size() / 12));
        add(indices, fmt::format(R"("componentType": 5123, "type": "SCALAR", "count": {})", indices.size() / 2));
    }

    /// Adds a buffer view and an accessor of it, both with the next index.
    void add(const std::string& bytes, std::string_view accessor, int stride = 0) {
        const std::string_view comma = view_count == 0 ? "" : ",";
        views += fmt::format(R"({}{{"buffer": 0, "byteOffset": {}, "byteLength": {}, "byteStride": {}}})", comma,
                             data.size(), bytes.size(), stride);
        accessors += fmt::format(R"({}{{"bufferView": {}, {}}})", comma, view_count++, accessor);
        data += bytes;
    }

    std::string json(std::string_view uri) const {
        return fmt::format(
            R"({{"asset": {{"version": "2.0"}}, "buffers": [{{{} "byteLength": {}}}], "bufferViews": [{}],
            "accessors": [{}], "meshes": [{{"primitives": [{{{}}}]}}], "nodes": [{}], {}}})",
            uri.empty() ? "" : fmt::format(R"("uri": "{}",)", uri), data.size(), views, accessors, primitive, nodes,
            rest);
    }

    std::string glb() const { return glb_of(json(""), data); }
};

}  // namespace crumple::content
