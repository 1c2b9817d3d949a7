#include "client/meshes/collider_meshes.h"

#include <algorithm>
#include <utility>

#include "client/meshes/body_meshes.h"
#include "client/meshes/solids.h"
#include "client/scene/archetype.h"
#include "sim/dents/blocks.h"
#include "sim/dents/cut_out.h"
#include "sim/dents/dent_record.h"
#include "sim/vehicles/vehicle.h"

namespace crumple::client {
namespace {

std::uint32_t no_material(sim::PartIndex /*part*/) { return 0; }

MeshHandle outlined(const Polygons& polygons, MeshStore& store) {
    Geometry geometry;
    for (const Polygon& polygon : polygons) geometry.add(polygon, true);
    return polygons.empty() ? nullptr : store.add_mesh(std::move(geometry), store.stock_material("default"));
}

Polygons outline_of(const sim::SharedConvex& convex) { return convex ? polygons_of(convex->view(), 0) : Polygons{}; }

/// As the server builds it, but from the record's coarser lattice.
Polygons dented_outline(const SceneBody& body, const sim::DentProfile& profile, const sim::DentRecord& dents) {
    const Archetype& archetype = *body.archetype;
    sim::Lattice lattice = lattice_of(dents);
    const sim::Aabb bounds = archetype.grid.bounds();
    const auto is_sane = [&](const sim::Offset& offset) {
        return largest_component(offset) <= largest_component(bounds.size()) * 2;
    };
    if (!body.dents.is_dented() || !std::ranges::all_of(lattice.offsets, is_sane)) lattice = {archetype.grid};
    if (!body.is_main()) {
        const sim::BodyPart& part = profile.parts[body.role.index];
        const sim::SharedConvex hull = hull_of_part(*archetype.shape, profile, part);
        const bool follows =
            hull && lattice.is_dented() && profile.switches.part_collision && part.hinge.dented_collision;
        return outline_of(follows ? dented_hull(hull, lattice) : hull);
    }
    sim::PartSet cut_out = 0;
    for (std::size_t part = 0; part < profile.parts.size(); ++part) {
        if (body.is_missing(part) && !sim::shatters(profile.parts[part].kind)) cut_out |= 1U << part;
    }
    const sim::SharedShape rest = without_parts(archetype.shape, profile, cut_out);
    return polygons_of(lattice.is_dented() ? *dented_shape(rest, lattice, profile) : *rest, no_material);
}

Polygons undented_outline(const Archetype& archetype, const LookPart& part) {
    if (archetype.blueprint) {
        const sim::Node& node = archetype.blueprint->node(static_cast<sim::GroupIndex>(part.index));
        const bool is_changed = part.kind == LookPart::Kind::kDamagedGroup && !node.damaged_shapes.empty();
        Polygons polygons;
        for (const sim::SharedConvex& convex : is_changed ? node.damaged_shapes : node.shapes) {
            append(polygons, outline_of(convex));
        }
        return polygons;
    }
    if (part.kind == LookPart::Kind::kWheel && archetype.vehicle) {
        return outline_of(sim::try_make_hull(loose_wheel_hull(*archetype.vehicle, part.index).points));
    }
    if (part.kind == LookPart::Kind::kPart && archetype.dents) {
        return outline_of(hull_of_part(*archetype.shape, *archetype.dents, archetype.parts()[part.index]));
    }
    return archetype.level ? polygons_of(*archetype.level, no_material) : polygons_of(*archetype.shape, no_material);
}

}  // namespace

ColliderMeshes::ColliderMeshes(ShownScene& scene, MeshStore& store) : scene_(scene), store_(store) {}

ColliderMeshes::~ColliderMeshes() = default;

std::span<const Drawable> ColliderMeshes::drawables(const std::optional<Place>& eye) {
    scene_.read_changes(changes_);
    if (changes_.is_whole) {
        list_.clear_bodies();
        std::erase_if(dented_, [this](const auto& entry) { return scene_.find(entry.first) == nullptr; });
    }
    for (const sim::BodyId id : changes_.bodies) redraw(id);
    terrain_.draw(eye);
    for (const SceneBody* body : changes_.moved) list_.place(*body, scene_.motion_of(*body));
    return list_.sorted();
}

void ColliderMeshes::redraw(sim::BodyId id) {
    const SceneBody* body = scene_.find(id);
    if (body == nullptr || !body->record->dents) dented_.erase(id);
    if (terrain_.take(id)) return;
    std::vector<Drawable> drawables;
    if (body != nullptr && body->archetype != nullptr) {
        const Archetype& archetype = *body->archetype;
        const bool follows_dents = body->record->dents && archetype.dents && !archetype.level &&
                                   archetype.dents->switches.within(scene_.settings().dents).collision;
        for (const LookPart& part : body->parts(false)) {
            // A part that is still in place is in its body's shape.
            if (part.kind == LookPart::Kind::kPart && body->is_main()) continue;
            const bool is_dented = follows_dents && part.kind != LookPart::Kind::kWheel;
            const StoredMesh* mesh = is_dented ? dented_mesh(*body) : undented_mesh(archetype, part);
            if (mesh == nullptr) continue;
            Drawable& drawable = drawables.emplace_back(drawable_of(*body, part, *mesh));
            if (is_dented && body->is_main()) drawable.kind = Drawable::Kind::kDentedBlocks;
            if (body->is_sensor()) drawable.kind = Drawable::Kind::kSensor;
        }
    }
    list_.set(static_cast<DrawList::Owner>(id), drawables);
}

const StoredMesh* ColliderMeshes::undented_mesh(const Archetype& archetype, const LookPart& part) {
    const auto [entry, is_new] = undented_.try_emplace({&archetype, part.kind, part.index});
    if (is_new) entry->second = outlined(undented_outline(archetype, part), store_);
    return entry->second.get();
}

const StoredMesh* ColliderMeshes::dented_mesh(const SceneBody& body) {
    Dented& dented = dented_[body.id()];
    const sim::DentRecord& record = *body.record->dents;
    if (dented.archetype != body.archetype || dented.role != body.role || dented.record != record) {
        sim::DentProfile profile = *body.archetype->dents;
        profile.switches = profile.switches.within(scene_.settings().dents);
        dented = {body.archetype, body.role, record, outlined(dented_outline(body, profile, record), store_)};
    }
    return dented.mesh.get();
}

}  // namespace crumple::client
