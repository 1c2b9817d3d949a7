#include "content/looks/glb_writer.h"

#include <bit>
#include <map>
#include <set>

#include <fmt/format.h>

#include "content/scene/numbers.h"
#include "content/text/text.h"

namespace crumple::content {
namespace {

std::string json_text(std::string_view text) {
    std::string quoted = "\"";
    for (const char letter : as_utf8(text)) {
        const auto code = static_cast<unsigned char>(letter);
        quoted += code < 0x20 || letter == '"' || letter == '\\' ? fmt::format("\\u{:04x}", code) : std::string{letter};
    }
    return quoted + '"';
}

void put_word(std::string& bytes, std::size_t word) {
    for (int shift = 0; shift < 32; shift += 8) bytes += static_cast<char>(word >> shift & 0xff);
}

void pad_to_word(std::string& bytes, char filler) { bytes.resize((bytes.size() + 3) / 4 * 4, filler); }

class GlbWriter {
public:
    /// Returns the item's index in the list.
    std::size_t add(const std::string& list, std::string item) {
        lists_[list].push_back(std::move(item));
        return lists_[list].size() - 1;
    }

    void add_image(const protocol::LookImage& image) {
        const std::size_t index = add(
            "images", fmt::format(R"({{"bufferView":{},"mimeType":{}}})",
                                  add_view({image.bytes.begin(), image.bytes.end()}, ""), json_text(image.media_type)));
        const std::string source = fmt::format(R"({{"source":{}}})", index);
        if (image.media_type == "image/png" || image.media_type == "image/jpeg") {
            add("textures", source);
            return;
        }
        const std::string extension =
            json_text(image.media_type == "image/webp" ? "EXT_texture_webp" : "KHR_texture_basisu");
        extensions_.insert(extension);
        add("textures", fmt::format(R"({{"extensions":{{{}:{}}}}})", extension, source));
    }

    void add_material(const protocol::LookMaterial& material) {
        const std::string texture =
            material.image ? fmt::format(R"(,"baseColorTexture":{{"index":{}}})", *material.image) : "";
        add("materials", fmt::format(R"({{"name":{},"alphaMode":"{}","doubleSided":{},)"
                                     R"("pbrMetallicRoughness":{{"metallicFactor":0,"baseColorFactor":[{}]{}}}}})",
                                     json_text(material.name + (material.interior ? " interior" : "")),
                                     material.transparent ? "BLEND" : "OPAQUE", material.double_sided,
                                     fmt::join(scaled(material.colour, protocol::kFullColour), ","), texture));
    }

    std::string primitive_of(const protocol::LookMesh& mesh, Vec3d pivot, bool is_textured) {
        using protocol::LookMesh;
        std::vector<float> positions = scaled(mesh.positions, LookMesh::kPositionScale);
        Bounds3d bounds;
        for (std::size_t i = 0; i < positions.size(); ++i) {
            positions[i] = static_cast<float>(positions[i] - pivot[static_cast<int>(i % 3)]);
            if (i % 3 == 2) bounds.add(Vec3d{positions[i - 2], positions[i - 1], positions[i]});
        }
        const std::string range = fmt::format(R"(,"min":{},"max":{})", list_of(bounds.min), list_of(bounds.max));
        std::string attributes = fmt::format(R"("POSITION":{})", add_vectors(positions, 3, range));
        attributes += fmt::format(R"(,"NORMAL":{})", add_vectors(scaled(mesh.normals, LookMesh::kNormalScale), 3));
        if (is_textured || !mesh.uvs.empty()) {
            std::vector<float> uvs = scaled(mesh.uvs, LookMesh::kUvScale);
            uvs.resize(positions.size() / 3 * 2);
            attributes += fmt::format(R"(,"TEXCOORD_0":{})", add_vectors(uvs, 2));
        }
        if (!mesh.colours.empty()) {
            attributes += fmt::format(R"(,"COLOR_0":{})", add_vectors(scaled(mesh.colours, protocol::kFullColour), 4));
        }
        std::string bytes;
        for (const std::uint32_t index : mesh.indices) put_word(bytes, index);
        const std::size_t indices =
            add("accessors", fmt::format(R"({{"bufferView":{},"componentType":5125,"type":"SCALAR","count":{}}})",
                                         add_view(bytes, R"(,"target":34963)"), mesh.indices.size()));
        return fmt::format(R"({{"attributes":{{{}}},"indices":{},"material":{}}})", attributes, indices, mesh.material);
    }

    static std::string list_of(Vec3d v) { return fmt::format("[{},{},{}]", v.x, v.y, v.z); }

    std::string finish() && {
        add("buffers", fmt::format(R"({{"byteLength":{}}})", binary_.size()));
        add("scenes", R"({"nodes":[0]})");
        for (const std::string& extension : extensions_) {
            add("extensionsUsed", extension);
            add("extensionsRequired", extension);
        }
        std::string json = R"({"asset":{"version":"2.0","generator":"Crumple"},"scene":0)";
        for (const auto& [name, items] : lists_) json += fmt::format(R"(,"{}":[{}])", name, fmt::join(items, ","));
        pad_to_word(json += '}', ' ');

        constexpr std::size_t kHeaders = 28;
        std::string file = "glTF";
        for (const std::size_t word : {std::size_t{2}, kHeaders + json.size() + binary_.size(), json.size()})
            put_word(file, word);
        put_word(file += "JSON" + json, binary_.size());
        return file.append("BIN\0", 4) + binary_;
    }

private:
    template <class Integers>
    static std::vector<float> scaled(const Integers& integers, double scale) {
        std::vector<float> numbers;
        numbers.reserve(integers.size());
        for (const auto integer : integers) numbers.push_back(static_cast<float>(integer / scale));
        return numbers;
    }

    std::size_t add_view(const std::string& bytes, std::string_view more) {
        const std::size_t offset = binary_.size();
        pad_to_word(binary_ += bytes, '\0');
        return add("bufferViews",
                   fmt::format(R"({{"buffer":0,"byteOffset":{},"byteLength":{}{}}})", offset, bytes.size(), more));
    }

    std::size_t add_vectors(const std::vector<float>& numbers, std::size_t width, std::string_view more = "") {
        std::string bytes;
        for (const float number : numbers) put_word(bytes, std::bit_cast<std::uint32_t>(number));
        return add("accessors",
                   fmt::format(R"({{"bufferView":{},"componentType":5126,"type":"VEC{}","count":{}{}}})",
                               add_view(bytes, R"(,"target":34962)"), width, numbers.size() / width, more));
    }

    std::map<std::string, std::vector<std::string>> lists_;
    std::set<std::string> extensions_;
    std::string binary_;
};

}  // namespace

std::string write_glb(const sim::Blueprint& blueprint, const protocol::Look& look, const std::string& name) {
    GlbWriter writer;
    for (const protocol::LookImage& image : look.images) writer.add_image(image);
    for (const protocol::LookMaterial& material : look.materials) writer.add_material(material);
    const auto pivot_of = [&](std::size_t index) {
        return index == 0 ? Vec3d{} : to_double(blueprint.node(static_cast<sim::GroupIndex>(index)).moments.centre);
    };
    std::vector<std::vector<std::string>> primitives(blueprint.size());
    for (const protocol::LookMesh& mesh : look.meshes) {
        if (mesh.part.kind != protocol::LookPart::Kind::kGroup) continue;
        primitives[mesh.part.index].push_back(
            writer.primitive_of(mesh, pivot_of(mesh.part.index), look.materials[mesh.material].image.has_value()));
    }
    for (const sim::GroupIndex index : blueprint.subtree(0)) {
        const sim::Node& node = blueprint.node(index);
        std::string own = blueprint.group(index).name;
        if (own.empty()) own = index == 0 ? name : fmt::format("{}_{}", node.is_solid() ? "piece" : "chunk", index);
        std::string json = fmt::format(R"({{"name":{},"translation":{})", json_text(own),
                                       GlbWriter::list_of(pivot_of(index) - pivot_of(blueprint.group(index).parent)));
        if (!node.subgroups.empty()) json += fmt::format(R"(,"children":[{}])", fmt::join(node.subgroups, ","));
        if (!primitives[index].empty()) {
            const std::string mesh =
                fmt::format(R"({{"name":{},"primitives":[{}]}})", json_text(own), fmt::join(primitives[index], ","));
            json += fmt::format(R"(,"mesh":{})", writer.add("meshes", mesh));
        }
        writer.add("nodes", json + '}');
    }
    return std::move(writer).finish();
}

}  // namespace crumple::content
