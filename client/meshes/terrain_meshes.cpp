#include "client/meshes/terrain_meshes.h"

#include <algorithm>
#include <utility>

#include "client/meshes/body_meshes.h"
#include "client/scene/archetype.h"

namespace crumple::client {
namespace {

void outline_triangles(Geometry& geometry) {
    const std::vector<std::uint32_t>& corners = geometry.indices;
    for (std::size_t i = 0; i < corners.size(); ++i)
        geometry.edges.insert(geometry.edges.end(), {corners[i], corners[i % 3 == 2 ? i - 2 : i + 1]});
}

}  // namespace

TerrainMeshes::TerrainMeshes(const ShownScene& scene, MeshStore& store, DrawList& list, Style style)
    : scene_(scene), store_(store), list_(list), style_(style) {}

TerrainMeshes::~TerrainMeshes() = default;

bool TerrainMeshes::take(sim::BodyId id) {
    const SceneBody* body = scene_.find(id);
    if (body == nullptr || body->archetype == nullptr || body->archetype->height_field() == nullptr ||
        (body->is_sensor() && style_ == Style::kSurfaces)) {
        terrains_.erase(id);
        return false;
    }
    Terrain& terrain = terrains_[id];
    std::vector<std::uint32_t> materials = materials_of(*body);
    if (terrain.archetype != body->archetype || terrain.materials != materials)
        terrain = {body->archetype, std::move(materials)};
    terrain.is_listed = false;
    return true;
}

std::vector<std::uint32_t> TerrainMeshes::materials_of(const SceneBody& body) {
    if (style_ == Style::kOutlines) return std::vector(sim::HeightFieldDef::kHole, store_.stock_material("default"));
    const LookLibrary& looks = scene_.looks();
    const std::optional<protocol::Digest> digest = looks.look_for(body.entity->id, body.archetype->asset, {});
    const protocol::Look look = digest ? looks.unpack(*digest) : protocol::Look{};
    const sim::Material& own = body.entity->def.kind.get<sim::BodyDef>().traits.material;
    const std::vector<std::string>& names = scene_.settings().surfaces;
    std::vector<std::uint32_t> materials;
    for (sim::PartIndex part = 0; part < sim::HeightFieldDef::kHole; ++part) {
        const sim::SurfaceId surface = body.archetype->shape->material_of(part, own).surface;
        MaterialVariant variant{.double_sided = true};
        const auto coloured = std::ranges::find(look.part_colours, part, &protocol::PartColour::part);
        if (coloured != look.part_colours.end()) {
            variant.colour = coloured->colour;
        } else {
            variant.painted = surface == own.surface && looks.colour_for(body.entity->id);
        }
        const auto index = static_cast<std::size_t>(surface);
        materials.push_back(store_.stock_material(index < names.size() ? names[index] : "default", variant));
    }
    return materials;
}

void TerrainMeshes::draw(const std::optional<Place>& eye) {
    // So that an eye that wavers builds nothing.
    constexpr float kLeastMoveInCells = 8;
    std::erase_if(terrains_, [this](const auto& entry) { return scene_.find(entry.first) == nullptr; });
    for (auto& [id, terrain] : terrains_) {
        const SceneBody& body = *scene_.find(id);
        std::optional<glm::vec3> in_cells;
        if (eye)
            in_cells =
                place_in_cells(*terrain.archetype->height_field(), frame_of(scene_.motion_of(body)).to_local(*eye));
        const bool has_moved = in_cells && terrain.eye ? distance(*in_cells, *terrain.eye) >= kLeastMoveInCells
                                                       : in_cells.has_value() != terrain.eye.has_value();
        if (has_moved || terrain.tiles.empty()) {
            terrain.eye = in_cells;
            choose(terrain);
        }
        if (!std::exchange(terrain.is_listed, true)) list(body, terrain);
    }
}

void TerrainMeshes::choose(Terrain& terrain) {
    const sim::HeightField& field = *terrain.archetype->height_field();
    std::map<TerrainTile, std::vector<MeshHandle>> old = std::exchange(terrain.tiles, {});
    for (const TerrainTile& tile : choose_tiles(field, terrain.eye)) {
        if (auto kept = old.extract(tile)) {
            terrain.tiles.insert(std::move(kept));
            continue;
        }
        std::vector<MeshHandle>& meshes = terrain.tiles[tile];
        for (auto& [material, geometry] : geometry_of(field, tile, terrain.materials)) {
            if (style_ == Style::kOutlines) outline_triangles(geometry);
            meshes.push_back(store_.add_mesh(std::move(geometry), material));
        }
        terrain.is_listed = false;
    }
}

void TerrainMeshes::list(const SceneBody& body, const Terrain& terrain) {
    const std::array tint = tint_of(scene_.find_entity(body.entity->id)->colour);
    std::vector<Drawable> drawables;
    for (const auto& [tile, meshes] : terrain.tiles) {
        for (const MeshHandle& mesh : meshes) {
            Drawable& drawable = drawables.emplace_back(drawable_of(body, {}, *mesh));
            if (store_.takes_colour(drawable.material)) drawable.tint = tint;
            if (body.is_sensor()) drawable.kind = Drawable::Kind::kSensor;
        }
    }
    list_.set(static_cast<DrawList::Owner>(body.id()), drawables);
    list_.place(body, scene_.motion_of(body));
}

}  // namespace crumple::client
