#include "client/meshes/mesh_sections.h"

#include <map>
#include <tuple>

#include "crumple/error.h"

namespace crumple::client {
namespace {

using protocol::LookMesh;

template <std::size_t Size, class List>
void read_scaled(std::array<float, Size>& into, const List& list, std::size_t item, double scale) {
    if (list.empty()) return;
    for (std::size_t i = 0; i < Size; ++i) into[i] = static_cast<float>(list[Size * item + i] / scale);
}

Geometry geometry_of(const LookMesh& mesh) {
    Geometry geometry{std::vector<RenderVertex>(mesh.positions.size() / 3), mesh.indices};
    for (std::size_t i = 0; i < geometry.vertices.size(); ++i) {
        RenderVertex& vertex = geometry.vertices[i];
        read_scaled(vertex.position, mesh.positions, i, LookMesh::kPositionScale);
        read_scaled(vertex.normal, mesh.normals, i, LookMesh::kNormalScale);
        read_scaled(vertex.uv, mesh.uvs, i, LookMesh::kUvScale);
        read_scaled(vertex.colour, mesh.colours, i, protocol::kFullColour);
        vertex.normal = to_array(direction_of(to_glm(vertex.normal)));
    }
    return geometry;
}

/// 0 for one that has not come, or is damaged.
std::uint32_t store_image(const protocol::LookImage& image, const LookLibrary& library, MeshStore& store) {
    const protocol::Blob* blob = image.blob ? library.find(*image.blob) : nullptr;
    if (blob == nullptr) return 0;
    if (const std::uint32_t known = store.image_named(blob->digest)) return known;
    try {
        return store.add_image(blob->digest, image.media_type, content_of(*blob));
    } catch (const InputError&) {
        return 0;
    }
}

}  // namespace

MeshSections sections_of(const Polygons& polygons, const std::string& node) {
    MeshSections sections;
    std::map<std::tuple<LookPart::Kind, std::uint32_t, std::uint32_t>, std::size_t> places;
    for (const Polygon& polygon : polygons) {
        const auto [place, is_new] =
            places.try_emplace({polygon.part.kind, polygon.part.index, polygon.material}, sections.size());
        if (is_new) sections.push_back({polygon.part, polygon.material, node});
        sections[place->second].geometry.add(polygon);
    }
    return sections;
}

MeshSections sections_of(const protocol::Look& look, const LookLibrary& library, MeshStore& store) {
    std::vector<std::uint32_t> materials;
    for (const protocol::LookMaterial& stored : look.materials) {
        RenderMaterial material{.name = stored.name,
                                .image = stored.image ? store_image(look.images[*stored.image], library, store) : 0,
                                .transparent = stored.transparent,
                                .double_sided = stored.double_sided,
                                .interior = stored.interior,
                                .wrap_u = static_cast<RenderMaterial::Wrap>(stored.wrap_u),
                                .wrap_v = static_cast<RenderMaterial::Wrap>(stored.wrap_v)};
        read_scaled(material.colour, stored.colour, 0, protocol::kFullColour);
        if (stored.alpha_cutoff) {
            material.alpha_cutoff = static_cast<float>(*stored.alpha_cutoff) / protocol::kFullColour;
        } else if (stored.implies_mask()) {
            material.alpha_cutoff = 0.5F;
            material.colour[3] = 1;
        }
        materials.push_back(store.add_material(material, !stored.interior));
    }
    MeshSections sections;
    for (const LookMesh& mesh : look.meshes) {
        if (mesh.indices.empty()) continue;
        sections.push_back({mesh.part, materials[mesh.material], mesh.node, geometry_of(mesh), mesh.skin});
    }
    return sections;
}

}  // namespace crumple::client
