#include "content/looks/look_builder.h"

#include <limits>

namespace crumple::content {
namespace {

using protocol::LookMesh;

template <class Integer>
Integer quantised(double value, double scale) {
    using Limits = std::numeric_limits<Integer>;
    return static_cast<Integer>(std::round(std::clamp<double>(value * scale, Limits::min(), Limits::max())));
}

protocol::LookColour quantised(const std::array<float, 4>& colour) {
    protocol::LookColour result{};
    for (std::size_t i = 0; i < 4; ++i) result[i] = quantised<std::uint16_t>(colour[i], protocol::kFullColour);
    return result;
}

struct BakedVertex {
    explicit BakedVertex(const ModelVertex& vertex) : colour(quantised(vertex.colour)) {
        for (int axis = 0; axis < 3; ++axis) {
            position[axis] = quantised<std::int32_t>(vertex.position[axis], LookMesh::kPositionScale);
            normal[axis] = quantised<std::int16_t>(vertex.normal[axis], LookMesh::kNormalScale);
        }
        for (int axis = 0; axis < 2; ++axis) uv[axis] = quantised<std::int32_t>(vertex.uv[axis], LookMesh::kUvScale);
    }

    std::array<std::int32_t, 3> position{};
    std::array<std::int16_t, 3> normal{};
    std::array<std::int32_t, 2> uv{};
    protocol::LookColour colour;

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
    }

    LookMesh mesh;
    std::map<BakedVertex, std::uint32_t> known;
};

}  // namespace

std::uint32_t LookBuilder::add_material(const ModelMaterial& material, bool interior) {
    const auto index = static_cast<std::uint32_t>(source_.materials.size()) + added_materials_++;
    materials_[index] = store(material, interior);
    return index;
}

void LookBuilder::add(const protocol::LookPart& part, const std::string& node, const ModelMesh& mesh) {
    std::map<std::uint32_t, GrowingMesh> by_material;
    for (const ModelTriangle& triangle : mesh.triangles) {
        GrowingMesh& growing = by_material[triangle.material];
        for (const std::uint32_t corner : triangle.vertices) growing.add(BakedVertex(mesh.vertices[corner]));
    }
    for (auto& [material, growing] : by_material) {
        LookMesh& baked = look_.meshes.emplace_back(std::move(growing.mesh));
        baked.part = part;
        baked.node = node;
        baked.material = material_for(material);
        if (std::ranges::min(baked.colours) == protocol::kFullColour) baked.colours = {};
        if (std::ranges::all_of(baked.uvs, [](std::int32_t uv) { return uv == 0; })) baked.uvs = {};
    }
}

std::uint32_t LookBuilder::material_for(std::uint32_t source_index) {
    if (const auto known = materials_.find(source_index); known != materials_.end()) return known->second;
    return materials_[source_index] = store(source_.materials.at(source_index), false);
}

std::uint32_t LookBuilder::store(const ModelMaterial& material, bool interior) {
    protocol::LookMaterial baked{.name = material.name,
                                 .colour = quantised(material.colour),
                                 .transparent = material.transparent,
                                 .double_sided = material.double_sided,
                                 .interior = interior};
    if (material.image) {
        const auto [entry, is_new] = images_.try_emplace(*material.image, static_cast<std::uint32_t>(images_.size()));
        const ModelImage& image = source_.images.at(*material.image);
        if (is_new) look_.images.push_back({image.media_type, {image.bytes.begin(), image.bytes.end()}});
        baked.image = entry->second;
    }
    look_.materials.push_back(std::move(baked));
    return static_cast<std::uint32_t>(look_.materials.size() - 1);
}

protocol::Look look_of(const Model& model) {
    LookBuilder builder(model);
    for (const ModelNode& node : model.nodes) builder.add({}, node.name, node.mesh);
    return builder.take();
}

}  // namespace crumple::content
