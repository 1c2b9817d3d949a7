#include "content/looks/glb_writer.h"

#include <bit>
#include <map>
#include <optional>
#include <set>

#include <fmt/core.h>

#include "content/geometry/numbers.h"
#include "content/text/value.h"

namespace crumple::content {
namespace {

template <class Integer>
Value whole(Integer number) {
    return {static_cast<std::int64_t>(number)};
}

Value words(std::string_view text) { return {std::string(text)}; }

Value object_of(std::initializer_list<Value::Member> members) { return {Value::Table(members)}; }

Value list_of(Vec3d v) { return {Value::List{{v.x}, {v.y}, {v.z}}}; }

void put_word(std::string& bytes, std::size_t word) {
    for (int shift = 0; shift < 32; shift += 8) bytes += static_cast<char>(word >> shift & 0xff);
}

void pad_to_word(std::string& bytes, char filler) { bytes.resize((bytes.size() + 3) / 4 * 4, filler); }

// glTF takes these numbers from OpenGL.
constexpr int kGlUnsignedInt = 5125;
constexpr int kGlFloat = 5126;
constexpr int kGlArrayBuffer = 34962;
constexpr int kGlElementArrayBuffer = 34963;
/// In the order of LookWrap.
constexpr std::array<std::size_t, 3> kGlWraps{10497, 33071, 33648};

class GlbWriter {
public:
    /// Returns the item's index in the list.
    Value add(const std::string& list, Value item) {
        Value::List& items = lists_[list];
        items.push_back(std::move(item));
        return whole(items.size() - 1);
    }

    void add_image(const protocol::LookImage& image) {
        const Value view = add_view({image.bytes.begin(), image.bytes.end()}, std::nullopt);
        const Value index = add("images", object_of({{"bufferView", view}, {"mimeType", words(image.media_type)}}));
        const Value source = object_of({{"source", index}});
        if (image.media_type == "image/png" || image.media_type == "image/jpeg") {
            sources_.push_back(source);
            return;
        }
        const std::string extension = image.media_type == "image/webp" ? "EXT_texture_webp" : "KHR_texture_basisu";
        extensions_.insert(extension);
        sources_.push_back(object_of({{"extensions", object_of({{extension, source}})}}));
    }

    Value add_texture(const protocol::LookMaterial& material) {
        const auto code = [](protocol::LookWrap wrap) { return whole(kGlWraps.at(static_cast<std::size_t>(wrap))); };
        Value texture = sources_.at(material.image.value());
        texture.set("sampler",
                    add("samplers", object_of({{"wrapS", code(material.wrap_u)}, {"wrapT", code(material.wrap_v)}})));
        return add("textures", texture);
    }

    void add_material(const protocol::LookMaterial& material) {
        Value::List colour;
        for (const float part : scaled(material.colour, protocol::kFullColour)) colour.push_back({double{part}});
        Value surface = object_of({{"metallicFactor", whole(0)}, {"baseColorFactor", {colour}}});
        if (material.image) surface.set("baseColorTexture", object_of({{"index", add_texture(material)}}));
        const double cutoff = material.alpha_cutoff     ? 1.0 * *material.alpha_cutoff / protocol::kFullColour
                              : material.implies_mask() ? 0.5
                                                        : 0;
        const bool is_masked = cutoff > 0 && !material.transparent;
        Value json = object_of({{"name", {material.name + (material.interior ? " interior" : "")}},
                                {"alphaMode", words(material.transparent ? "BLEND"
                                                    : is_masked          ? "MASK"
                                                                         : "OPAQUE")},
                                {"doubleSided", {material.double_sided}},
                                {"pbrMetallicRoughness", surface}});
        if (is_masked) json.set("alphaCutoff", {cutoff});
        add("materials", json);
    }

    Value primitive_of(const protocol::LookMesh& mesh, Vec3d pivot, bool is_textured) {
        using protocol::LookMesh;
        std::vector<float> positions = scaled(mesh.positions, LookMesh::kPositionScale);
        Bounds3d bounds;
        for (std::size_t i = 0; i < positions.size(); ++i) {
            positions[i] = static_cast<float>(positions[i] - pivot[static_cast<int>(i % 3)]);
            if (i % 3 == 2) bounds.add(Vec3d{positions[i - 2], positions[i - 1], positions[i]});
        }
        Value bounded = accessor_of(positions, 3);
        bounded.set("min", list_of(bounds.min));
        bounded.set("max", list_of(bounds.max));

        Value attributes = object_of({{"POSITION", add("accessors", bounded)}});
        attributes.set("NORMAL", add("accessors", accessor_of(scaled(mesh.normals, LookMesh::kNormalScale), 3)));
        if (is_textured || !mesh.uvs.empty()) {
            std::vector<float> uvs = scaled(mesh.uvs, LookMesh::kUvScale);
            uvs.resize(positions.size() / 3 * 2);
            attributes.set("TEXCOORD_0", add("accessors", accessor_of(uvs, 2)));
        }
        if (!mesh.colours.empty()) {
            attributes.set("COLOR_0", add("accessors", accessor_of(scaled(mesh.colours, protocol::kFullColour), 4)));
        }

        std::string bytes;
        for (const std::uint32_t index : mesh.indices) put_word(bytes, index);
        const Value indices = add("accessors", object_of({{"bufferView", add_view(bytes, kGlElementArrayBuffer)},
                                                          {"componentType", whole(kGlUnsignedInt)},
                                                          {"type", words("SCALAR")},
                                                          {"count", whole(mesh.indices.size())}}));
        return object_of({{"attributes", attributes}, {"indices", indices}, {"material", whole(mesh.material)}});
    }

    std::string finish() && {
        add("buffers", object_of({{"byteLength", whole(binary_.size())}}));
        add("scenes", object_of({{"nodes", {Value::List(1, whole(0))}}}));
        for (const std::string& extension : extensions_) {
            add("extensionsUsed", words(extension));
            add("extensionsRequired", words(extension));
        }
        Value root = object_of(
            {{"asset", object_of({{"version", words("2.0")}, {"generator", words("Crumple")}})}, {"scene", whole(0)}});
        for (auto& [name, items] : lists_) root.set(name, {std::move(items)});
        std::string json = to_json(root);
        pad_to_word(json, ' ');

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

    Value add_view(const std::string& bytes, std::optional<int> target) {
        Value view = object_of(
            {{"buffer", whole(0)}, {"byteOffset", whole(binary_.size())}, {"byteLength", whole(bytes.size())}});
        if (target) view.set("target", whole(*target));
        pad_to_word(binary_ += bytes, '\0');
        return add("bufferViews", std::move(view));
    }

    /// Adds a view of the vectors.
    Value accessor_of(const std::vector<float>& numbers, std::size_t width) {
        std::string bytes;
        for (const float number : numbers) put_word(bytes, std::bit_cast<std::uint32_t>(number));
        return object_of({{"bufferView", add_view(bytes, kGlArrayBuffer)},
                          {"componentType", whole(kGlFloat)},
                          {"type", {fmt::format("VEC{}", width)}},
                          {"count", whole(numbers.size() / width)}});
    }

    std::map<std::string, Value::List> lists_;
    /// For each image, a texture without its sampler.
    Value::List sources_;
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
    std::vector<Value::List> primitives(blueprint.size());
    for (const protocol::LookMesh& mesh : look.meshes) {
        if (mesh.part.kind != protocol::LookPart::Kind::kGroup) continue;
        primitives[mesh.part.index].push_back(
            writer.primitive_of(mesh, pivot_of(mesh.part.index), look.materials[mesh.material].image.has_value()));
    }
    for (const sim::GroupIndex index : blueprint.subtree(0)) {
        const sim::Node& node = blueprint.node(index);
        std::string own = blueprint.group(index).name;
        if (own.empty()) own = index == 0 ? name : fmt::format("{}_{}", node.is_solid() ? "piece" : "chunk", index);
        const Vec3d translation = pivot_of(index) - pivot_of(blueprint.group(index).parent);
        Value json = object_of({{"name", {own}}, {"translation", list_of(translation)}});
        Value::List children;
        for (const sim::GroupIndex child : node.subgroups) children.push_back(whole(child));
        if (!children.empty()) json.set("children", {std::move(children)});
        if (!primitives[index].empty()) {
            json.set("mesh", writer.add("meshes", object_of({{"name", {own}}, {"primitives", {primitives[index]}}})));
        }
        writer.add("nodes", std::move(json));
    }
    return std::move(writer).finish();
}

}  // namespace crumple::content
