#include "client/drawing/look_library.h"

#include <tuple>

#include "crumple/error.h"
#include "protocol/codec/flat.h"

namespace crumple::client::drawing {
namespace {

using protocol::LookMesh;

template <std::size_t Size, class List>
void read_scaled(std::array<float, Size>& into, const List& list, std::size_t item, double scale) {
    if (list.empty()) return;
    for (std::size_t i = 0; i < Size; ++i) into[i] = static_cast<float>(list[Size * item + i] / scale);
}

Geometry geometry_of(LookMesh& mesh) {
    Geometry geometry{std::vector<RenderVertex>(mesh.positions.size() / 3), std::move(mesh.indices)};
    for (std::size_t i = 0; i < geometry.vertices.size(); ++i) {
        RenderVertex& vertex = geometry.vertices[i];
        read_scaled(vertex.position, mesh.positions, i, LookMesh::kPositionScale);
        read_scaled(vertex.normal, mesh.normals, i, LookMesh::kNormalScale);
        read_scaled(vertex.uv, mesh.uvs, i, LookMesh::kUvScale);
        read_scaled(vertex.colour, mesh.colours, i, protocol::kFullColour);
        vertex.normal = unit_or(vertex.normal, kUp);
    }
    return geometry;
}

}  // namespace

Patches patches_of(const Polygons& polygons, const std::string& node) {
    Patches patches;
    std::map<std::tuple<LookPart::Kind, std::uint32_t, std::uint32_t>, std::size_t> places;
    for (const Polygon& polygon : polygons) {
        const auto [place, is_new] =
            places.try_emplace({polygon.part.kind, polygon.part.index, polygon.material}, patches.size());
        if (is_new) patches.push_back({polygon.part, polygon.material, node});
        patches[place->second].geometry.add(polygon);
    }
    return patches;
}

void LookLibrary::add(protocol::LookSet looks) {
    for (const protocol::LookBinding& binding : looks.bindings) bindings_.try_emplace(binding.subject, binding);
    std::vector<protocol::Blob> blobs = std::move(looks.blobs);
    for (protocol::Blob& blob : blobs) blobs_.try_emplace(protocol::Digest(blob.digest), std::move(blob));
}

std::optional<protocol::Digest> LookLibrary::look_for(sim::EntityId entity, sim::AssetId asset,
                                                      const std::string& type_name) const {
    if (blobs_.empty()) return std::nullopt;
    for (const Subject& subject : {Subject(entity), type_name.empty() ? Subject(asset) : Subject(type_name)}) {
        const auto found = bindings_.find(subject);
        if (found == bindings_.end()) continue;
        if (const auto& look = found->second.look; look && blobs_.contains(*look)) return look;
    }
    return std::nullopt;
}

std::optional<protocol::Rgb> LookLibrary::colour_for(sim::EntityId entity) const {
    const auto found = bindings_.find(entity);
    return found == bindings_.end() ? std::nullopt : found->second.colour;
}

Patches LookLibrary::unpack(const protocol::Digest& digest, Store& store, protocol::Rig* rig) const {
    protocol::Look look;
    try {
        look = protocol::decode<protocol::Look>(content_of(blobs_.at(digest)));
        validate(look);
    } catch (const InputError&) {
        return {};
    }
    std::vector<std::uint32_t> materials;
    for (const protocol::LookMaterial& stored : look.materials) {
        RenderMaterial material{.name = stored.name,
                                .image = stored.image ? unpack(look.images[*stored.image], store) : 0,
                                .transparent = stored.transparent,
                                .double_sided = stored.double_sided,
                                .interior = stored.interior};
        read_scaled(material.colour, stored.colour, 0, protocol::kFullColour);
        materials.push_back(store.add_material(material, !stored.interior));
    }
    Patches patches;
    for (LookMesh& mesh : look.meshes) {
        if (!mesh.indices.empty())
            patches.push_back(
                {mesh.part, materials[mesh.material], mesh.node, geometry_of(mesh), std::move(mesh.skin)});
    }
    if (rig != nullptr) *rig = std::move(look.rig);
    return patches;
}

std::uint32_t LookLibrary::unpack(const protocol::LookImage& image, Store& store) const {
    const auto blob = image.blob ? blobs_.find(*image.blob) : blobs_.end();
    if (blob == blobs_.end()) return 0;
    if (const std::uint32_t known = store.image_named(blob->first)) return known;
    try {
        return store.add_image(blob->first, image.media_type, content_of(blob->second));
    } catch (const InputError&) {
        return 0;
    }
}

}  // namespace crumple::client::drawing
