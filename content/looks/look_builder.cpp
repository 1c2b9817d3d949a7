#include "content/looks/look_builder.h"

namespace crumple::content {
namespace {

using protocol::LookMesh;

protocol::LookColour baked_colour(const std::array<float, 4>& colour) {
    protocol::LookColour result{};
    for (std::size_t i = 0; i < 4; ++i) result[i] = quantised<std::uint16_t>(colour[i], protocol::kFullColour);
    return result;
}

protocol::LookWrap baked_wrap(TextureWrap wrap) {
    using protocol::LookWrap;
    return wrap == TextureWrap::kClamp    ? LookWrap::kClamp
           : wrap == TextureWrap::kMirror ? LookWrap::kMirror
                                          : LookWrap::kRepeat;
}

struct BakedVertex {
    explicit BakedVertex(const ModelVertex& vertex) : colour(baked_colour(vertex.colour)) {
        for (int axis = 0; axis < 3; ++axis) {
            position[axis] = quantised<std::int32_t>(vertex.position[axis], LookMesh::kPositionScale);
            normal[axis] = quantised<std::int16_t>(vertex.normal[axis], LookMesh::kNormalScale);
        }
        for (int axis = 0; axis < 2; ++axis) uv[axis] = quantised<std::int32_t>(vertex.uv[axis], LookMesh::kUvScale);
        for (std::size_t i = 0; i < bones.size(); ++i) {
            bones[i] = static_cast<std::uint16_t>(vertex.bones[i].node);
            weights[i] = quantised<std::uint8_t>(vertex.bones[i].weight, 255);
        }
    }

    std::array<std::int32_t, 3> position{};
    std::array<std::int16_t, 3> normal{};
    std::array<std::int32_t, 2> uv{};
    protocol::LookColour colour;
    std::array<std::uint16_t, 4> bones{};
    std::array<std::uint8_t, 4> weights{};

    auto operator<=>(const BakedVertex&) const = default;
};

struct GrowingMesh {
    void add(const BakedVertex& vertex) {
        const auto [entry, is_new] = known.try_emplace(vertex, static_cast<std::uint32_t>(known.size()));
        mesh.indices.push_back(entry->second);
        if (!is_new) return;
        const auto append = [](auto& list, const auto& more) { list.insert(list.end(), more.begin(), more.end()); };
        append(mesh.positions, vertex.position);
        append(mesh.normals, vertex.normal);
        append(mesh.uvs, vertex.uv);
        append(mesh.colours, vertex.colour);
        append(skin.bones, vertex.bones);
        append(skin.weights, vertex.weights);
    }

    LookMesh mesh;
    protocol::RigSkin skin;
    std::map<BakedVertex, std::uint32_t> known;
};

}  // namespace

std::uint32_t LookBuilder::add_material(const ModelMaterial& material, bool interior) {
    const auto index = static_cast<std::uint32_t>(source_.materials.size()) + added_materials_++;
    materials_[index] = store(material, interior);
    return index;
}

void LookBuilder::add(const protocol::LookPart& part, const std::string& node, const ModelMesh& mesh) {
    for (LookMesh& baked : add_skinned(node, mesh)) {
        baked.part = part;
        baked.skin.reset();
    }
}

std::span<LookMesh> LookBuilder::add_skinned(const std::string& node, const ModelMesh& mesh) {
    std::map<std::uint32_t, GrowingMesh> by_material;
    for (const ModelTriangle& triangle : mesh.triangles) {
        GrowingMesh& growing = by_material[triangle.material];
        for (const std::uint32_t corner : triangle.vertices) growing.add(BakedVertex(mesh.vertices[corner]));
    }
    for (auto& [material, growing] : by_material) {
        LookMesh& baked = look_.meshes.emplace_back(std::move(growing.mesh));
        baked.skin = std::move(growing.skin);
        baked.node = node;
        baked.material = material_for(material);
        if (std::ranges::min(baked.colours) == protocol::kFullColour) baked.colours = {};
        if (std::ranges::all_of(baked.uvs, [](std::int32_t uv) { return uv == 0; })) baked.uvs = {};
    }
    return std::span(look_.meshes).last(by_material.size());
}

std::uint32_t LookBuilder::material_for(std::uint32_t source_index) {
    if (const auto known = materials_.find(source_index); known != materials_.end()) return known->second;
    return materials_[source_index] = store(source_.materials.at(source_index), false);
}

std::uint32_t LookBuilder::store(const ModelMaterial& material, bool interior) {
    protocol::LookMaterial baked{.name = material.name,
                                 .colour = baked_colour(material.colour),
                                 .transparent = material.transparent,
                                 .double_sided = material.double_sided,
                                 .interior = interior,
                                 .wrap_u = baked_wrap(material.wrap_u),
                                 .wrap_v = baked_wrap(material.wrap_v)};
    if (material.image) {
        const auto [entry, is_new] = images_.try_emplace(*material.image, static_cast<std::uint32_t>(images_.size()));
        const ModelImage& image = source_.images.at(*material.image);
        if (is_new) look_.images.push_back({image.media_type, {image.bytes.begin(), image.bytes.end()}});
        baked.image = entry->second;
    }
    if (material.alpha_cutoff > 0 || baked.implies_mask())
        baked.alpha_cutoff = quantised<std::uint16_t>(material.alpha_cutoff, protocol::kFullColour);
    look_.materials.push_back(std::move(baked));
    return static_cast<std::uint32_t>(look_.materials.size() - 1);
}

protocol::Look look_of(const Model& model) {
    LookBuilder builder(model);
    for (const ModelNode& node : model.nodes) builder.add({}, node.name, node.mesh);
    return builder.take();
}

}  // namespace crumple::content
