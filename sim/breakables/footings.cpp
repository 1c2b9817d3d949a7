#include "sim/breakables/footings.h"

#include <algorithm>
#include <array>
#include <utility>

#include "sim/collision/shape_query.h"

namespace crumple::sim {
namespace {

// What one foot touches.
class FootContact {
public:
    FootContact(const Blueprint& blueprint, const Foot& foot, std::span<const Abutment> neighbours)
        : blueprint_(blueprint),
          foot_(foot),
          faces_(faces_beyond(blueprint.node(foot.group).shapes, foot.outward(), foot.level)) {
        Aabb reach{foot.tip, foot.tip};
        for (const Outline& face : faces_) reach = reach.merged(bounds_of(face));
        for (const Abutment& neighbour : neighbours) {
            if (!is_whole_) meet(neighbour, reach.inflated(kFootingReach));
        }
    }

    bool touches() const { return touches_; }
    bool is_on_ground() const { return is_whole_ || part_; }

    // Nothing if it is all on the ground.
    std::optional<PartialFooting> footing() const {
        const bool is_link = foot_.edge == blueprint_.root_link();
        if (is_whole_ || (part_ && (is_link || part_->area * 10 >= blueprint_.section(foot_.edge).area * 9)))
            return std::nullopt;
        return PartialFooting{foot_.edge, part_};
    }

private:
    void meet(const Abutment& neighbour, const Aabb& reach) {
        if (neighbour.shape->is_mesh()) return meet_mesh(neighbour, reach);
        const Aabb region = reach.transformed(inverse(neighbour.placement));
        neighbour.shape->for_each_piece([&](const Aabb& box) { return box.overlaps(region); },
                                        [&](const ConvexView& piece, PartIndex part, std::uint32_t /*index*/) {
                                            meet_piece(neighbour, piece, part);
                                        });
    }

    void meet_piece(const Abutment& neighbour, const ConvexView& piece, PartIndex part) {
        const bool may_bond = neighbour.bondable && neighbour.bondable->blueprint().node(part).is_bondable &&
                              blueprint_.node(foot_.group).is_bondable;
        const bool is_ground = !may_bond && !neighbour.is_of_structure;
        if (faces_.empty() || !piece.is_hull()) {
            const auto is_near = [&](const Offset& point) {
                return nearest_surface(*neighbour.shape, neighbour.placement.unapply(point)).distance <= kFootingReach;
            };
            if (!std::ranges::any_of(samples(), is_near)) return;
            touches_ = true;
            is_whole_ = is_whole_ || is_ground;
            return;
        }
        for (const Outline& face : faces_) {
            const Outline covered = part_on(face, foot_.outward(), kFootingReach, piece, neighbour.placement);
            const std::optional<Section> section = section_of({&covered, 1});
            // A body that only abuts the foot covers a strip as wide as their rounding.
            if (!section || section->minor_spread < wide(0.0005_m) * 0.0005_m) continue;
            touches_ = true;
            if (!is_ground) continue;
            on_ground_.push_back(covered);
            part_ = section_of(on_ground_);
        }
    }

    // A mesh has no inside, so a foot that is buried in it is found by a ray through the whole instance.
    void meet_mesh(const Abutment& neighbour, const Aabb& reach) {
        const Offset back = along(-foot_.outward(), blueprint_.bounds().size()[foot_.axis] + kFootingReach);
        const Transform& placement = neighbour.placement;
        if (!reach.swept(back).transformed(inverse(placement)).overlaps(neighbour.shape->bounds())) return;
        const auto is_met = [&](const Offset& point) {
            const Segment ray{placement.unapply(point + back), unrotate(placement.basis, foot_.outward()),
                              length(back) + kFootingReach};
            return cast_ray(*neighbour.shape, ray).has_value();
        };
        if (std::ranges::any_of(samples(), is_met)) touches_ = is_whole_ = true;
    }

    // The middle of each face, and a little inside each corner.
    std::vector<Offset> samples() const {
        if (faces_.empty()) return {foot_.tip};
        std::vector<Offset> points;
        for (const Outline& face : faces_) {
            Offset middle;
            for (const Offset& corner : face) middle += corner / static_cast<int>(face.size());
            points.push_back(middle);
            for (const Offset& corner : face) {
                const Polar<Length> inward = polar(middle - corner);
                points.push_back(corner + along(inward.direction, std::min(inward.length, kFootingReach * 3)));
            }
        }
        return points;
    }

    const Blueprint& blueprint_;
    const Foot& foot_;
    std::vector<Outline> faces_;
    std::vector<Outline> on_ground_;
    std::optional<Section> part_;
    bool is_whole_ = false;
    bool touches_ = false;
};

bool can_bond(const BreakableStore& store, const Carrier& carrier) {
    return carrier.can_break() && store.def_of(carrier.entity)->bonded;
}

std::vector<Foot> anchored_feet_of(const Carrier& carrier) {
    std::vector<Foot> feet;
    for (const Foot& foot : carrier.blueprint().feet()) {
        if (foot.is_anchored(carrier.anchors) && carrier.is_attached(foot.group)) feet.push_back(foot);
    }
    return feet;
}

// Returns whether the edge has become bare.
bool set_footing(AnchorageState& state, EdgeIndex edge, const std::optional<PartialFooting>& footing) {
    auto place = std::ranges::lower_bound(state.footings, edge, {}, &PartialFooting::edge);
    if (place != state.footings.end() && place->edge == edge) {
        if (!place->section) return false;
        place = state.footings.erase(place);
    }
    if (footing) state.footings.insert(place, *footing);
    return footing && !footing->section;
}

void release_from(BreakableStore& store, const Carrier& carrier, const Abutment& lost) {
    const SupportGraph graph = store.graph_of(carrier);
    const std::vector<Foot> feet = anchored_feet_of(carrier);
    const Aabb reach = lost.shape->bounds().inflated(kFootingReach);
    std::optional<std::vector<Abutment>> neighbours;
    const auto contact_of = [&](const Foot& foot) {
        if (!neighbours) neighbours = neighbours_of(store, carrier);
        return FootContact(carrier.blueprint(), foot, *neighbours);
    };
    const AnchorageState before = store.anchorages.state_of(carrier.entity);
    AnchorageState state = before;
    for (const Foot& foot : feet) {
        if (!graph.holds(foot.edge) || !graph.reaches_world(foot.edge)) continue;
        const Aabb bounds = carrier.blueprint().node(foot.group).bounds.transformed(inverse(lost.placement));
        if (!lost.shape->is_mesh() && !bounds.overlaps(reach)) continue;
        if (!FootContact(carrier.blueprint(), foot, {&lost, 1}).touches()) continue;
        if (foot.edge == carrier.blueprint().root_link()) {
            if (std::ranges::none_of(feet, [&](const Foot& any) { return contact_of(any).touches(); }))
                set_footing(state, foot.edge, PartialFooting{foot.edge});
            break;
        }
        const FootContact now = contact_of(foot);
        if (now.is_on_ground() || !now.touches()) set_footing(state, foot.edge, now.footing());
    }
    if (state == before) return;
    store.anchorages.put(std::move(state));
    store.forget_limits(carrier.body);
    store.changes.reanchored.insert(carrier.entity);
    store.changes.undermined.insert(carrier.entity);
}

}  // namespace

std::optional<Transform> placement_in(const Pose& frame, const Pose& other) {
    if (length(wide(other.position - frame.position)) > wide(kMaxOffset - limits::kMaxMovingReach)) return std::nullopt;
    return Transform{basis_of(normalised(inverse(frame.rotation) * other.rotation)), frame.to_local(other.position)};
}

std::vector<Abutment> neighbours_of(const BreakableStore& store, const Carrier& carrier) {
    const Dynamics& dynamics = store.core.dynamics();
    const Pose pose = dynamics.body(carrier.body).pose();
    const Aabb bounds = carrier.blueprint().bounds().inflated(kFootingReach);
    const Aabb in_world = bounds.transformed({basis_of(pose.rotation), to<Length>(pose.position)});
    std::vector<Abutment> neighbours;
    for (const BodyId id : dynamics.bodies_near(pose.to_world(bounds.centre()), length(bounds.size()) / 2)) {
        const Body& body = dynamics.body(id);
        const EntityId entity = store.core.entity_of(id);
        if (!can_support(body) || entity == carrier.entity || !body.bounds().overlaps(in_world)) continue;
        const std::optional<Transform> placement = placement_in(pose, body.pose());
        if (!placement) continue;
        const std::optional<Carrier> other = store.standing(entity);
        const bool is_bondable = other && other->body == id && can_bond(store, carrier) && can_bond(store, *other);
        neighbours.push_back({entity, body.shape, *placement, is_bondable ? other : std::nullopt,
                              is_bondable && store.are_one_structure(carrier.entity, entity)});
    }
    return neighbours;
}

std::vector<EdgeIndex> find_footings(BreakableStore& store, const Carrier& carrier) {
    const std::vector<Abutment> neighbours = neighbours_of(store, carrier);
    const std::vector<Foot> feet = anchored_feet_of(carrier);
    std::vector<std::optional<PartialFooting>> found;
    std::array<std::array<bool, 2>, 3> is_side_touched{};
    const auto is_touched = [&](const Foot& foot) -> bool& { return is_side_touched[foot.axis][foot.is_high ? 1 : 0]; };
    for (const Foot& foot : feet) {
        const FootContact contact(carrier.blueprint(), foot, neighbours);
        found.push_back(contact.footing());
        is_touched(foot) = is_touched(foot) || contact.touches();
    }
    for (std::size_t index = 0; index < feet.size(); ++index) {
        if (!is_touched(feet[index])) found[index].reset();
    }
    // All feet share a root's link, so one that holds is enough.
    if (carrier.blueprint().root_link() != kNoEdge && std::ranges::count(found, std::optional<PartialFooting>{}) > 0)
        return {};

    AnchorageState state = store.anchorages.state_of(carrier.entity);
    std::vector<EdgeIndex> bared;
    for (std::size_t index = 0; index < feet.size(); ++index) {
        if (set_footing(state, feet[index].edge, found[index])) bared.push_back(feet[index].edge);
    }
    store.anchorages.put(std::move(state));
    return bared;
}

Anchors sides_in_the_air(const BreakableStore& store, const Carrier& carrier) {
    const std::vector<Abutment> neighbours = neighbours_of(store, carrier);
    Anchors sides = carrier.anchors;
    const std::array<std::array<bool*, 2>, 3> by_axis{
        {{&sides.right, &sides.left}, {&sides.bottom, &sides.top}, {&sides.back, &sides.front}}};
    for (const Foot& foot : anchored_feet_of(carrier)) {
        if (foot.is_anchored(sides) && FootContact(carrier.blueprint(), foot, neighbours).touches())
            *by_axis[foot.axis][foot.is_high ? 1 : 0] = false;
    }
    return sides;
}

void release_footings(BreakableStore& store) {
    const Dynamics& dynamics = store.core.dynamics();
    for (const LostSupport& lost : std::exchange(store.changes.lost_supports, {})) {
        const Aabb bounds = lost.shape->bounds();
        const Length radius = length(bounds.size()) / 2 + kFootingReach;
        for (const BodyId id : dynamics.bodies_near(lost.pose.to_world(bounds.centre()), radius)) {
            const Body& body = dynamics.body(id);
            if (!body.is_static() || store.core.entity_of(id) == lost.entity) continue;
            const std::optional<Carrier> carrier = store.standing(store.core.entity_of(id));
            const std::optional<Transform> placement = placement_in(body.pose(), lost.pose);
            if (carrier && carrier->body == id && carrier->can_break() && placement)
                release_from(store, *carrier, {lost.entity, lost.shape, *placement});
        }
    }
}

}  // namespace crumple::sim
