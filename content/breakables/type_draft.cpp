#include "content/breakables/type_draft.h"

#include "content/breakables/group_bonds.h"
#include "content/fracture/packing.h"
#include "content/fracture/trim.h"
#include "sim/collision/shape.h"

namespace crumple::content {
namespace {

Bounds3d as_bounds(const sim::Aabb& box) { return {to_double(box.low), to_double(box.high)}; }

}  // namespace

void TypeDraft::add(sim::Group group, const sim::Transform& frame, const BakedType* pieces) {
    Bounds3d place = pieces != nullptr ? as_bounds(pieces->type.bounds.transformed(frame)) : Bounds3d{};
    for (const sim::GroupChild& child : group.children) {
        place.add(as_bounds(sim::Shape(sim::compound_of(child.shape, {})).bounds()));
    }
    if (group.animation) place = as_bounds({group.animation->pivot, group.animation->pivot});
    if (group.hinge) place = as_bounds({group.hinge->pivot, group.hinge->pivot});
    if (!place.empty()) group.parent = nearest_piece(group.parent, place);
    wholes_.push_back(static_cast<sim::GroupIndex>(wholes_.size()));
    type().groups.push_back(std::move(group));
    if (pieces != nullptr) add_pieces(*pieces, frame);
}

sim::GroupIndex TypeDraft::nearest_piece(sim::GroupIndex whole, const Bounds3d& place) const {
    std::pair<double, std::size_t> nearest{Bounds3d::kFar, whole};
    for (const LooseHull& hull : hulls_) {
        if (wholes_[hull.group] != whole) continue;
        nearest = std::min(nearest, {remoteness(bounds_of(hull.corners), place), hull.group});
    }
    return static_cast<sim::GroupIndex>(nearest.second);
}

void TypeDraft::add_pieces(const BakedType& pieces, const sim::Transform& frame) {
    const std::size_t root = type().groups.size() - 1;
    const sim::Group whole = type().groups[root];
    for (sim::Group group : std::span(pieces.type.groups).subspan(1)) {
        group.parent = static_cast<sim::GroupIndex>(group.parent + root);
        group.substance = whole.substance;
        group.pass_down = whole.pass_down;
        group.flags = whole.flags;
        group.effects = whole.effects;
        group.sources = whole.sources;
        group.least_force = whole.least_force;
        for (sim::GroupChild& child : group.children) {
            group.health = whole.health;
            for (const sim::PackedHull& hull : std::exchange(child.shape.hulls, {})) {
                LooseHull& loose = hulls_.emplace_back(LooseHull{type().groups.size()});
                for (const sim::Offset& corner : unpack(hull, pieces.type.bounds))
                    loose.corners.push_back(to_double(frame.apply(corner)));
            }
        }
        wholes_.push_back(static_cast<sim::GroupIndex>(root));
        type().groups.push_back(std::move(group));
    }
    for (const sim::Bond& bond : pieces.type.bonds) {
        bonds_.push_back({bond.a + root, bond.b + root, to_double(area_of(bond, pieces.type.bounds))});
    }
    append_look(look(), pieces.look, root);
}

void TypeDraft::keep_apart(std::size_t group) {
    if (std::vector<sim::GroupChild>& children = type().groups[group].children; !children.empty()) {
        const sim::Shape shape(sim::compound_of(std::exchange(children[0].shape, {}), {}));
        for (const sim::ShapeChild& child : shape.children()) {
            LooseHull& loose = hulls_.emplace_back(LooseHull{group});
            for (const sim::Offset& corner : child.convex->view().vertices) loose.corners.push_back(to_double(corner));
        }
    }
    for (LooseHull& hull : hulls_) hull.keeps_apart = hull.keeps_apart || wholes_[hull.group] == group;
}

void TypeDraft::trim_overlaps() {
    std::vector<Bounds3d> bounds;
    std::vector<int> hulls_left(wholes_.size());
    for (const LooseHull& hull : hulls_) {
        bounds.push_back(bounds_of(hull.corners));
        ++hulls_left[hull.group];
    }
    const auto trimmed = [&](LooseHull& hull) { return TrimmedHull{hull.corners, hulls_left[hull.group] > 1}; };
    for (std::size_t a = 0; a < hulls_.size(); ++a) {
        for (std::size_t b = 0; b < a && hulls_[a].keeps_apart; ++b) {
            const bool are_strangers = hulls_[b].keeps_apart && wholes_[hulls_[a].group] != wholes_[hulls_[b].group];
            if (!are_strangers || !are_near(bounds[a], bounds[b], 0)) continue;
            trim_overlap({trimmed(hulls_[a]), trimmed(hulls_[b])});
            for (const std::size_t index : {a, b}) {
                if (!hulls_[index].corners.empty()) continue;
                --hulls_left[hulls_[index].group];
                hulls_[index].keeps_apart = false;
            }
        }
    }
    std::erase_if(hulls_, [](const LooseHull& hull) { return hull.corners.empty(); });
}

BakedType TypeDraft::finish() && {
    trim_overlaps();
    Bounds3d bounds;
    for (const LooseHull& hull : hulls_) bounds.add(bounds_of(hull.corners));
    // Bonds are measured against the bounds too.
    for (const sim::GroupIndex group : bondable_) {
        for (const sim::GroupChild& child : type().groups[group].children) {
            if (bondable_.size() > 1 && !child.shape.primitives.empty())
                bounds.add(as_bounds(sim::Shape(sim::compound_of(child.shape, {})).bounds()));
        }
    }
    if (!bounds.empty()) type().bounds = {from_double<sim::Length>(bounds.min), from_double<sim::Length>(bounds.max)};
    for (const LooseHull& hull : hulls_) {
        if (std::optional<sim::PackedHull> packed = pack_thick_hull(hull.corners, type().bounds)) {
            type().groups[hull.group].children[0].shape.hulls.push_back(std::move(*packed));
        }
    }
    for (const LooseBond& bond : bonds_) type().bonds.push_back(pack_bond(bond.a, bond.b, bond.area, type().bounds));
    bond_touching_groups(type(), wholes_, bondable_);
    return std::move(baked_);
}

}  // namespace crumple::content
