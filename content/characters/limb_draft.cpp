#include "content/characters/limb_draft.h"

#include <fmt/core.h>

#include "content/geometry/numbers.h"
#include "content/text/text.h"
#include "crumple/error.h"

namespace crumple::content {
namespace {

sim::Quat shortest_turn(Vec3d from, Vec3d until) {
    const Vec3d start = normalised(from);
    Vec3d halfway = normalised(start + normalised(until));
    if (length(start + normalised(until)) < 1e-6)
        halfway = normalised(cross(start, std::abs(start.y) < 0.9 ? Vec3d{0, 1, 0} : Vec3d{0, 0, 1}));
    const auto axis = from_double<sim::Ratio>(cross(start, halfway));
    return sim::normalised({axis.x, axis.y, axis.z, from_double<sim::Ratio>(dot(start, halfway))});
}

sim::ChildDef limb_shape(const LimbDraft& draft) {
    const Vec3d line = draft.width > 0 ? Vec3d{draft.width, 0, 0} : draft.to - draft.from;
    sim::ChildDef child{.position = from_double<sim::Length>((draft.from + draft.to) / 2)};
    const auto radius = from_double<sim::Length>(draft.radius);
    // A capsule along the bone reaches a little past both joints, so that a bent limb has no gap.
    const double spine = length(line) - draft.radius * (draft.width > 0 ? 2 : 1.5);
    if (draft.shape) {
        child.convex = *draft.shape;
    } else if (spine < 0.01) {
        child.convex = sim::SphereDef{radius};
    } else {
        child.convex = sim::CapsuleDef{radius, from_double<sim::Length>(spine)};
        child.rotation = shortest_turn({0, 1, 0}, line);
    }
    return child;
}

void set_hinge(const LimbDraft& draft, const LimbDraft& parent, sim::Limb& limb) {
    const Vec3d straight = normalised(parent.to - parent.from);
    const Vec3d line = normalised(draft.to - draft.from);
    if (length(cross(straight, draft.guide)) < 0.05)
        throw InputError(fmt::format("the limb {} cannot bend along the line of its parent", in_quotes(limb.name)));
    const Vec3d axis = normalised(cross(straight, draft.guide));
    const sim::Angle bent = sim::arc_tangent(from_double<sim::Number>(dot(cross(straight, line), axis)),
                                             from_double<sim::Number>(dot(straight, line)));
    const auto about = [&](sim::Angle angle) { return sim::rotation_about(from_double<sim::Ratio>(axis), angle); };
    limb.frame = shortest_turn({1, 0, 0}, axis);
    limb.parent_frame = sim::normalised(about(-bent) * limb.frame);
    limb.standing = about(draft.standing.bend.value_or(bent) - bent);
    limb.crouching = draft.crouching.bend ? about(*draft.crouching.bend - bent) : limb.standing;
}

void set_ball(const LimbDraft& draft, sim::Limb& limb) {
    const Vec3d line = draft.to - draft.from;
    limb.frame = shortest_turn({1, 0, 0}, line);
    limb.parent_frame = sim::normalised(shortest_turn(line, draft.guide == Vec3d{} ? line : draft.guide) * limb.frame);
    limb.standing = shortest_turn(line, draft.standing.direction.value_or(line));
    limb.crouching = draft.crouching.direction ? shortest_turn(line, *draft.crouching.direction) : limb.standing;
}

}  // namespace

sim::RagdollType bake_ragdoll(const RagdollDraft& draft) {
    sim::RagdollType type{.material = draft.material,
                          .self_collision = draft.self_collision,
                          .clips = draft.clips,
                          .sockets = draft.sockets};
    for (const LimbDraft& each : draft.limbs) {
        sim::Limb& limb = type.limbs.emplace_back(each.limb);
        limb.joint = from_double<sim::Length>(each.from);
        limb.shape = limb_shape(each);
        if (limb.is_hinge) {
            set_hinge(each, draft.limbs[limb.parent], limb);
        } else {
            set_ball(each, limb);
        }
    }
    return type;
}

}  // namespace crumple::content
