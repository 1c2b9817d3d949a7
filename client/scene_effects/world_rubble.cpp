#include "client/scene_effects/world_rubble.h"

namespace crumple::client {
namespace {

Float4 scaled_steps(const std::array<std::int32_t, 3>& steps, double step) {
    return offset_between({}, {steps[0] * step, steps[1] * step, steps[2] * step});
}

void add_faces(Fragment& fragment, const sim::ConvexView& hull) {
    for (const sim::HullFace& face : hull.faces) {
        const Float4 normal = float4_of(face.normal);
        const Float4 u_axis = perpendicular(normal);
        const std::size_t first = fragment.corners.size();
        for (const sim::HullCorner& corner : hull.corners_of(face)) {
            const Float4 point = float4_of(hull.vertices[corner.vertex]);
            fragment.corners.push_back({point, normal, {dot(point, u_axis), dot(point, cross(normal, u_axis))}});
        }
        fragment.close_face(first);
    }
}

/// A sphere or a capsule that is this small passes for the octahedron in its box.
void add_octahedron(Fragment& fragment, const Box& bounds) {
    const Float4 half = (bounds.high - bounds.low) / 2;
    for (int face = 0; face < 8; ++face) {
        const auto sign = [face](int axis) { return (face >> axis & 1) != 0 ? -1.0F : 1.0F; };
        const bool is_mirrored = sign(0) * sign(1) * sign(2) < 0;
        const std::size_t first = fragment.corners.size();
        for (const int axis : {0, is_mirrored ? 2 : 1, is_mirrored ? 1 : 2}) {
            Float4 normal = {};
            normal[axis] = sign(axis);
            fragment.corners.push_back({bounds.centre() + normal * half, normal});
        }
        fragment.close_face(first);
    }
}

}  // namespace

void WorldRubble::clear() {
    fragments_.clear();
    dust_.clear();
}

void WorldRubble::add_debris(const protocol::Debris& debris, Stage& stage) {
    using protocol::Debris;
    constexpr std::size_t kMostCorners = 2'048;
    GroupSolids* groups = stage.groups_of(debris.entity);
    if (groups == nullptr || debris.groups.empty()) return;
    Fragment fragment{.entity = static_cast<std::uint32_t>(debris.entity),
                      .colour = groups->colour_of(debris.groups.back()),
                      .velocity = scaled_steps(debris.velocity, Debris::kSpeedStep),
                      .spin = scaled_steps(debris.spin, Debris::kSpeedStep)};
    if (fragment.colour[3] < 255) fragment.material = EffectMaterial::kShard;
    for (std::size_t axis = 0; axis < 3; ++axis)
        fragment.frame.position[axis] = debris.position[axis] * Debris::kPositionStep;
    std::array<float, 4> turn{};
    std::ranges::transform(debris.rotation, turn.begin(), [](std::int32_t steps) { return static_cast<float>(steps); });
    fragment.frame.rotation = unit_rotation(turn);

    Box bounds;
    for (const sim::GroupIndex group : debris.groups) {
        if (fragment.corners.size() > kMostCorners) break;
        bounds.include(groups->bounds_of(group));
        for (const sim::SharedConvex& convex : groups->convexes_of(group)) {
            add_faces(fragment, convex->view());
            if (!convex->view().is_hull()) add_octahedron(fragment, box_of(convex->bounds()));
        }
    }
    if (bounds.empty()) return;
    fragments_.add(fragment);
    raise_dust(fragment.frame.to_world(bounds.centre()), 2 * bounds.radius(), fragment.velocity, fragment.colour);
}

void WorldRubble::raise_dust(const StagedBody& body) {
    if (body.groups == nullptr || body.radius < 0 || body.is_static) return;
    raise_dust(body.centre, body.radius, Float4{}, body.groups->colour_of(body.pieces.back()));
}

void WorldRubble::raise_dust(const Place& place, float radius, Float4 velocity, Colour colour) {
    constexpr int kMostPuffsInAFrame = 64;
    const bool is_glass = colour[3] < 255;
    if (!is_glass && puffs_this_frame_++ < kMostPuffsInAFrame) dust_.raise(place, radius, velocity, colour);
}

void WorldRubble::update(const Moment& moment, std::span<const Hit> hits) {
    constexpr float kDustySpeed = 5;
    for (const Hit& hit : hits) {
        if (hit.kind != Hit::Kind::kContact || hit.speed < kDustySpeed) continue;
        raise_dust(hit.position, hit.speed / 30, Float4{}, {170, 160, 145, 255});
    }
    puffs_this_frame_ = 0;
    fragments_.update(moment.seconds, moment.gravity, &moment.stage);
    fragments_.draw(moment.builder);
    dust_.update(moment.seconds);
    dust_.draw(moment.builder);
}

}  // namespace crumple::client
