#include "client/drawing/draw_list.h"
#include "client/drawing/solids.h"
#include "sim/dents/blocks.h"
#include "sim/dents/cut_out.h"
#include "sim/dents/dent_record.h"
#include "sim/vehicles/vehicle.h"

namespace crumple::client::drawing {
namespace {

std::uint32_t no_material(sim::PartIndex /*part*/) { return 0; }

SharedMesh outlined(const Polygons& polygons, Store& store) {
    Geometry geometry;
    for (const Polygon& polygon : polygons) geometry.add(polygon, true);
    return polygons.empty() ? nullptr : store.add_mesh(std::move(geometry), store.stock_material("default"));
}

Polygons outline_of(const sim::SharedConvex& convex) { return convex ? polygons_of(convex->view(), 0) : Polygons{}; }

/// As the server builds it, but from the record's coarser lattice.
Polygons dented_outline(const Figure& figure, const sim::DentProfile& profile, const sim::DentRecord& dents) {
    const Mould& mould = *figure.mould;
    sim::Lattice lattice = lattice_of(dents);
    const sim::Aabb bounds = mould.grid.bounds();
    const auto is_sane = [&](const sim::Offset& offset) {
        return largest_component(offset) <= largest_component(bounds.size()) * 2;
    };
    if (figure.offsets.empty() || !std::ranges::all_of(lattice.offsets, is_sane)) lattice = {mould.grid};
    if (!figure.is_main()) {
        const sim::BodyPart& part = profile.parts[figure.role.index];
        const sim::SharedConvex hull = hull_of_part(*mould.shape, profile, part);
        const bool follows =
            hull && lattice.is_dented() && profile.switches.part_collision && part.hinge.dented_collision;
        return outline_of(follows ? dented_hull(hull, lattice) : hull);
    }
    sim::PartSet cut_out = 0;
    for (std::size_t part = 0; part < profile.parts.size(); ++part) {
        if (figure.is_missing(part) && profile.parts[part].kind != sim::PartKind::kWindow) cut_out |= 1U << part;
    }
    const sim::SharedShape rest = without_parts(mould.shape, profile, cut_out);
    return polygons_of(lattice.is_dented() ? *dented_shape(rest, lattice, profile) : *rest, no_material);
}

Polygons undented_outline(const Mould& mould, const LookPart& part) {
    if (mould.blueprint) {
        const sim::Node& node = mould.blueprint->node(static_cast<sim::GroupIndex>(part.index));
        const bool is_changed = part.kind == LookPart::Kind::kDamagedGroup && !node.damaged_shapes.empty();
        Polygons polygons;
        for (const sim::SharedConvex& convex : is_changed ? node.damaged_shapes : node.shapes) {
            append(polygons, outline_of(convex));
        }
        return polygons;
    }
    if (part.kind == LookPart::Kind::kWheel && mould.vehicle) {
        return outline_of(sim::try_make_hull(loose_wheel_hull(*mould.vehicle, part.index).points));
    }
    if (part.kind == LookPart::Kind::kPart && mould.dents) {
        return outline_of(hull_of_part(*mould.shape, *mould.dents, mould.parts()[part.index]));
    }
    return mould.level ? polygons_of(*mould.level, no_material) : polygons_of(*mould.shape, no_material);
}

}  // namespace

SharedMesh Colliders::undented_mesh(const Mould& mould, const LookPart& part, Store& store) {
    const auto [entry, is_new] = meshes_.try_emplace({&mould, part.kind, part.index});
    if (is_new) entry->second = outlined(undented_outline(mould, part), store);
    return entry->second;
}

void Colliders::list(Cast& cast, const sim::DentSwitches& switches, DrawList& list) {
    for (auto& entry : cast.figures()) {
        Figure& figure = entry.second;
        const Mould& mould = *figure.mould;
        const auto* plain = figure.entity->def.kind.get_if<sim::BodyDef>();
        figure.for_each_part(false, [&](const LookPart& part) {
            // A part that is still in place is in its body's shape.
            if (part.kind == LookPart::Kind::kPart && figure.is_main()) return;
            std::optional<Drawable::Kind> kind;
            SharedMesh mesh;
            if (figure.dents && mould.dents && !mould.level && part.kind != LookPart::Kind::kWheel &&
                mould.dents->switches.within(switches).collision) {
                if (!figure.dented_collider) {
                    sim::DentProfile profile = *mould.dents;
                    profile.switches = profile.switches.within(switches);
                    figure.dented_collider = outlined(dented_outline(figure, profile, *figure.dents), cast.store);
                }
                mesh = figure.dented_collider;
                if (figure.is_main()) kind = Drawable::Kind::kDentedBlocks;
            } else {
                mesh = undented_mesh(mould, part, cast.store);
            }
            if (plain != nullptr && plain->traits.sensor) kind = Drawable::Kind::kSensor;
            if (mesh) list.add(figure, part, mesh, {1, 1, 1}, kind);
        });
    }
}

}  // namespace crumple::client::drawing
