#include "sim/characters/ragdoll_room.h"

namespace crumple::sim {

RagdollRoom::RagdollRoom(const Dynamics& dynamics, const RagdollBuild& build, const CharacterDef& def,
                         const WorldPoint& inside)
    : build_(build), inside_(inside) {
    for (const BodyId id : dynamics.bodies_near(inside, def.type.height, {def.filter})) {
        const Body& body = dynamics.body(id);
        const bool is_person = body.traits.source == Source::kCharacter || body.traits.source == Source::kRagdoll;
        if (!is_person && (!body.is_dynamic() || body.mass.mass > def.type.mass)) walls_.push_back(&body);
    }
    // One that has been put in a wall comes out on one side, and not on both.
    for (const Body* wall : walls_) {
        const BodyHit surface = dynamics.nearest_surface(wall->id, inside_);
        if (surface.distance < 0.01_m && surface.distance > -def.type.height / 3)
            inside_ = inside_ + along(surface.normal, 0.02_m - surface.distance);
    }
}

std::optional<Offset> RagdollRoom::way_back(const WorldPoint& from, const WorldPoint& until, Length radius) const {
    const Polar<Length> path = polar(offset_between(from, until));
    if (path.length == Length{}) return std::nullopt;
    for (const Body* wall : walls_) {
        const Offset start = offset_between(wall->origin, from);
        if (component_sum(start) > kMaxOffset) continue;
        const Direction direction = unrotate(wall->basis, path.direction);
        const std::optional<ShapeHit> hit =
            cast_ray(*wall->shape, {unrotate(wall->basis, start), direction, path.length});
        if (!hit || hit->distance == Length{}) continue;
        const Length depth = (path.length - hit->distance) * abs(dot(direction, hit->normal));
        return along(rotate(wall->basis, hit->normal), depth + std::max(radius, 0.005_m));
    }
    return std::nullopt;
}

// The rays follow the skeleton outward, so the first that is stopped comes from the right side.
std::optional<Offset> RagdollRoom::find_way_out(std::span<const Pose> poses) const {
    std::vector<WorldPoint> centres;
    for (const RagdollBuild::Part& part : build_.parts()) {
        const Pose& pose = poses[centres.size()];
        const WorldPoint centre = pose.to_world(part.mass.centre);
        const WorldPoint from = centres.empty() ? inside_ : centres[part.parent];
        if (const auto way = way_back(from, centre, part.shape->core().radius)) return way;
        for (const ShapeChild& child : part.shape->children()) {
            const ConvexView& convex = child.convex->view();
            for (const Offset& vertex : convex.vertices) {
                if (const auto way = way_back(centre, pose.to_world(vertex), convex.radius)) return way;
            }
        }
        centres.push_back(centre);
    }
    return std::nullopt;
}

bool RagdollRoom::make_way(std::span<Pose> poses) const {
    constexpr int kMostMoves = 12;
    for (int move = 0; move < kMostMoves; ++move) {
        const std::optional<Offset> way = find_way_out(poses);
        if (!way) return true;
        for (Pose& pose : poses) pose.position = pose.position + *way;
    }
    return false;
}

}  // namespace crumple::sim
