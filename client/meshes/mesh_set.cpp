#include "client/meshes/mesh_set.h"

#include <algorithm>
#include <iterator>
#include <set>
#include <utility>

#include "client/math/from_fixed.h"
#include "client/meshes/back_faces.h"
#include "client/meshes/rough_faces.h"
#include "client/meshes/solids.h"
#include "client/meshes/vehicle_meshes.h"
#include "client/meshes/wheel_meshes.h"
#include "client/scene/archetype.h"

namespace crumple::client {
namespace {

using PartKind = LookPart::Kind;

std::string surface_name(sim::SurfaceId surface, const std::vector<std::string>& names) {
    const auto index = static_cast<std::size_t>(surface);
    return index < names.size() ? names[index] : "default";
}

/// A type that a command added has the first surface if the world lacks its own.
std::string surface_name(const sim::Substance& substance, const std::vector<std::string>& names) {
    const sim::SurfaceId surface = substance.material.surface;
    return surface == sim::SurfaceId{} ? substance.name : surface_name(surface, names);
}

/// Fills in what a look lacks.
class MeshSetBuilder {
public:
    MeshSetBuilder(const Archetype& archetype, MeshSections look, const MeshSet::Surfaces& surfaces, MeshStore& store)
        : archetype_(archetype), surfaces_(surfaces), store_(store), sections_(std::move(look)) {
        for (const MeshSection& section : sections_) in_look_.emplace(section.part.kind, section.part.index);
    }

    MeshSections finish() && {
        if (archetype_.blueprint) {
            add_groups(*archetype_.blueprint);
        } else if (has(PartKind::kBody, 0)) {
            open_up_look();
        } else {
            add_shape();
        }
        if (archetype_.vehicle) add_wheels(*archetype_.vehicle);
        return std::move(sections_);
    }

private:
    bool has(PartKind kind, std::uint32_t index) const { return in_look_.contains({kind, index}); }

    void add(const Polygons& polygons, const std::string& node = {}) {
        std::ranges::move(sections_of(polygons, node), std::back_inserter(sections_));
    }

    /// Gives each part that the look lacks what is in its box.
    Polygons with_parts_cut(Polygons body) const {
        Polygons parts;
        for (std::uint32_t index = 0; index < archetype_.parts().size(); ++index) {
            if (has(PartKind::kPart, index)) continue;
            for (Polygon& polygon : take_inside(body, region_of(box_of(archetype_.parts()[index].box)))) {
                polygon.part = {PartKind::kPart, index};
                parts.push_back(std::move(polygon));
            }
        }
        append(body, std::move(parts));
        return body;
    }

    /// Where a part has gone, one would otherwise see through the back of what is left.
    Polygons lined(Polygons polygons) {
        Polygons opaque = polygons;
        std::erase_if(opaque, [this](const Polygon& polygon) {
            const RenderMaterial& material = *store_.find_material(polygon.material);
            return material.transparent || material.double_sided || material.alpha_cutoff > 0;
        });
        append(polygons, reversed(std::move(opaque), store_.stock_material("lining")));
        return polygons;
    }

    void open_up_look() {
        if (archetype_.parts().empty()) return;
        BackFaces backs;
        for (const MeshSection& section : sections_) {
            if (section.part.kind == PartKind::kWheel || store_.find_material(section.material)->transparent) continue;
            for (const Polygon& triangle : section.geometry.triangles(section.material, section.part))
                backs.add(triangle);
        }
        for (MeshSection& section : std::exchange(sections_, {})) {
            if (section.part.kind == PartKind::kWheel) {
                sections_.push_back(std::move(section));
                continue;
            }
            Polygons triangles = section.geometry.triangles(section.material, section.part);
            // A lining would lie on the face behind these, and hide it.
            Polygons backed;
            std::ranges::copy_if(triangles, std::back_inserter(backed),
                                 [&](const Polygon& face) { return backs.cover(face); });
            std::erase_if(triangles, [&](const Polygon& face) { return backs.cover(face); });
            if (section.part.kind == PartKind::kBody) {
                triangles = with_parts_cut(std::move(triangles));
                backed = with_parts_cut(std::move(backed));
            }
            append(backed, lined(std::move(triangles)));
            add(backed, section.node);
        }
    }

    void add_wheels(const sim::VehicleType& type) {
        // A model of a tank, boat or plane has its own in its body.
        if (has(PartKind::kBody, 0) && (type.tracks || !type.propellers.empty())) return;
        for (std::uint32_t wheel = 0; wheel < type.wheel_count(); ++wheel) {
            if (!has(PartKind::kWheel, wheel)) add(car_wheel(type, wheel, store_));
        }
    }

    void add_shape() {
        const auto material_of = [this](sim::PartIndex part) {
            const std::span own = archetype_.level ? archetype_.level->materials : archetype_.shape->materials();
            const auto found = std::ranges::find(own, part, &sim::PartMaterial::part);
            const sim::Material& material = found == own.end() ? surfaces_.material : found->material;
            return store_.stock_material(surface_name(material.surface, surfaces_.names),
                                         {.painted = surfaces_.painted, .double_sided = archetype_.level.has_value()});
        };
        Polygons polygons;
        if (archetype_.vehicle) {
            polygons = car_body(*archetype_.vehicle, *archetype_.shape, store_);
            append(polygons, running_gear(*archetype_.vehicle, store_));
        } else {
            polygons = archetype_.level ? polygons_of(*archetype_.level, material_of)
                                        : polygons_of(*archetype_.shape, material_of);
            if (!archetype_.parts().empty()) polygons = lined(with_parts_cut(std::move(polygons)));
        }
        add(polygons);
    }

    Polygons group_polygons(const sim::Blueprint& blueprint, const LookPart& part) {
        const auto group = static_cast<sim::GroupIndex>(part.index);
        const sim::Substance& substance = blueprint.type().substances[blueprint.group(group).substance];
        const std::string name = surface_name(substance, surfaces_.names);
        const sim::Node& node = blueprint.node(group);
        Polygons polygons;
        for (const sim::SharedConvex& convex : part.kind == PartKind::kGroup ? node.shapes : node.damaged_shapes) {
            append(polygons, polygons_of(convex->view(), store_.stock_material(name, {.painted = surfaces_.painted})));
        }
        for (Polygon& polygon : polygons) {
            polygon.part = part;
            if (is_covered(blueprint, group, polygon))
                polygon.material = store_.stock_material(name, {.interior = true});
        }
        return polygons;
    }

    /// Whether a piece's face lies against others, which it does if they hold points just beyond it.
    static bool is_covered(const sim::Blueprint& blueprint, sim::GroupIndex group, const Polygon& face) {
        const std::vector<sim::EdgeIndex>& edges = blueprint.node(group).edges;
        const auto is_bond = [&](sim::EdgeIndex edge) {
            return blueprint.edges()[edge].kind == sim::Edge::Kind::kBond;
        };
        if (std::ranges::none_of(edges, is_bond)) return false;
        // Packing moves a corner by up to a step, and thin faces tilt with it.
        const float beyond = 0.002F + length(box_of(blueprint.type().bounds).size()) / 10'000;
        glm::vec3 point = face.corners[0].normal * beyond;
        for (const Vertex& corner : face.corners) {
            point += corner.position * (1 / static_cast<float>(face.corners.size()));
        }
        constexpr auto kMetre = static_cast<float>(sim::Length::one().raw);
        const auto metres = [](float value) { return sim::Length{std::llround(value * kMetre)}; };
        const sim::Offset probe{metres(point[0]), metres(point[1]), metres(point[2])};
        const auto holds = [&](const sim::SharedConvex& convex) {
            return convex->bounds().contains({probe, probe}) &&
                   std::ranges::all_of(convex->view().faces, [&](const sim::HullFace& side) {
                       return side.height_of(probe) < metres(beyond / 4);
                   });
        };
        const auto is_in = [&](sim::GroupIndex other) {
            return std::ranges::any_of(blueprint.node(other).shapes, holds);
        };
        const auto neighbour_holds = [&](sim::EdgeIndex edge) {
            return is_bond(edge) && is_in(blueprint.edges()[edge].other(group));
        };
        if (std::ranges::any_of(edges, neighbour_holds)) return true;
        // A face that is too small for a bond has no neighbour by it.
        constexpr std::size_t kMostToSearch = 1024;
        for (std::size_t other = 0; other < std::min(blueprint.size(), kMostToSearch); ++other) {
            if (is_in(static_cast<sim::GroupIndex>(other))) return true;
        }
        return false;
    }

    void add_groups(const sim::Blueprint& blueprint) {
        std::erase_if(sections_, [](const MeshSection& section) { return section.part.kind == PartKind::kBody; });
        for (std::uint32_t group = 0; group < blueprint.size(); ++group) {
            if (has(PartKind::kGroup, group)) continue;
            add(group_polygons(blueprint, {PartKind::kGroup, group}));
            if (!has(PartKind::kDamagedGroup, group)) add(group_polygons(blueprint, {PartKind::kDamagedGroup, group}));
        }
        std::map<std::uint32_t, MeshSection> whole;
        for (const MeshSection& section : sections_) {
            if (section.part.kind != PartKind::kGroup || store_.find_material(section.material)->interior) continue;
            MeshSection& merged =
                whole.try_emplace(section.material, MeshSection{{}, section.material, section.node}).first->second;
            if (merged.node != section.node) merged.node.clear();
            merged.geometry.add(section.geometry);
        }
        for (auto& [material, merged] : whole) sections_.push_back(std::move(merged));
    }

    const Archetype& archetype_;
    const MeshSet::Surfaces& surfaces_;
    MeshStore& store_;
    MeshSections sections_;
    std::set<std::pair<PartKind, std::uint32_t>> in_look_;
};

}  // namespace

MeshSet::MeshSet(const Archetype& archetype, MeshSections look, const Surfaces& surfaces, MeshStore& store)
    : archetype_(archetype), store_(store) {
    MeshSections sections = MeshSetBuilder(archetype, std::move(look), surfaces, store).finish();
    if (archetype.vehicle) {
        for (MeshSection& section : take_tracks(sections, *archetype.vehicle)) {
            tracks_.push_back(store.add_mesh(std::move(section.geometry), section.material, section.node));
        }
    }
    if (archetype.blueprint) {
        for (const sim::Substance& substance : archetype.blueprint->type().substances) {
            roughness_.push_back(fracture_roughness(surface_name(substance, surfaces.names)));
        }
    }
    for (MeshSection& section : sections) {
        meshes_[{section.part.kind, section.part.index}].push_back(
            store.add_mesh(std::move(section.geometry), section.material, section.node));
    }
}

std::span<const MeshHandle> MeshSet::meshes_of(const LookPart& part) const {
    const auto found = meshes_.find({part.kind, part.index});
    if (found != meshes_.end()) return found->second;
    return part.kind == PartKind::kDamagedGroup ? meshes_of({PartKind::kGroup, part.index})
                                                : std::span<const MeshHandle>{};
}

FlatPiece MeshSet::flat_piece(std::uint32_t group) const {
    FlatPiece piece{group};
    for (const MeshHandle& mesh : meshes_of({PartKind::kGroup, group})) {
        piece.meshes.push_back(&mesh->geometry);
        if (!store_.find_material(mesh->shown.material)->interior) continue;
        append(piece.cut_faces, mesh->geometry.faces(mesh->shown.material, {PartKind::kGroup, group}));
    }
    return piece;
}

bool MeshSet::knows_rough_faces_of(std::uint32_t group) const {
    return rough_.contains(group) ||
           roughness_[archetype_.blueprint->group(static_cast<sim::GroupIndex>(group)).substance] == 0;
}

std::span<const MeshHandle> MeshSet::rough_faces_of(std::uint32_t group) {
    const sim::Blueprint& blueprint = *archetype_.blueprint;
    const auto own = static_cast<sim::GroupIndex>(group);
    const std::uint8_t substance = blueprint.group(own).substance;
    if (roughness_[substance] == 0) return {};
    const auto [entry, is_new] = rough_.try_emplace(group);
    if (!is_new) return entry->second;
    // Two materials part cleanly at their joint.
    std::set<sim::GroupIndex> bonded;
    for (const sim::EdgeIndex index : blueprint.node(own).edges) {
        const sim::Edge& edge = blueprint.edges()[index];
        if (edge.kind == sim::Edge::Kind::kBond && blueprint.group(edge.other(own)).substance == substance) {
            bonded.insert(edge.other(own));
        }
    }
    std::vector<FlatPiece> neighbours;
    neighbours.reserve(bonded.size());
    for (const sim::GroupIndex other : bonded) neighbours.push_back(flat_piece(other));
    const Polygons faces = rough_cut_faces(flat_piece(group), neighbours, roughness_[substance], blueprint.size());
    for (MeshSection& section : sections_of(faces)) {
        entry->second.push_back(store_.add_mesh(std::move(section.geometry), section.material));
    }
    return entry->second;
}

const Geometry& MeshSet::fine_geometry(const StoredMesh& mesh, const DentLattice& lattice) {
    const auto [entry, is_new] = fine_.try_emplace(mesh.shown.id);
    if (is_new) entry->second = sliced_for_folds(mesh.geometry, lattice);
    return entry->second;
}

}  // namespace crumple::client
