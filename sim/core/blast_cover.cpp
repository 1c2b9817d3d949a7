#include "sim/core/blast_cover.h"

#include <algorithm>

#include "sim/collision/beam.h"
#include "sim/collision/shape_query.h"
#include "sim/core/world_core.h"

namespace crumple::sim {
namespace {

// A body that the blast's full impulse would give this speed is thrown, and the blast goes on past it.
constexpr Speed kThrownSpeed = 2_mps;
// A blast this near to a surface lies on it.
constexpr Length kOnSurface = 0.02_m;
// How far off such a surface it looks from, so that it sees along it.
constexpr Length kEyeHeight = 0.05_m;
// Any further behind a mesh, or inside a solid, and it is not brought out.
constexpr Length kDeepestInMesh = 0.15_m;
constexpr Length kDeepestInSolid = 0.4_m;

Axis axis_to_point(const ConvexView& convex, const Offset& point, Length reach) {
    return find_separation(convex, {.vertices = {&point, 1}}, {}, reach);
}

// Calls visit(axis, index) for each piece that is within `reach` of a point in the shape's frame.
template <class Visit>
void for_each_piece_near(const Shape& shape, const Offset& point, Length reach, const Visit& visit) {
    const Aabb region = Aabb{point, point}.inflated(reach);
    if (!shape.bounds().overlaps(region)) return;
    shape.for_each_piece([&](const Aabb& box) { return box.overlaps(region); },
                         [&](const ConvexView& piece, PartIndex, std::uint32_t index) {
                             const Axis axis = axis_to_point(piece, point, reach * 2);
                             if (axis.distance < reach) visit(axis, index);
                         });
}

// To the faces of a cube, then its edges, then its corners.
std::vector<Direction> ways_out_of_a_cube() {
    std::vector<Direction> ways;
    for (int axes = 1; axes <= 3; ++axes) {
        for (int code = 0; code < 27; ++code) {
            const int x = code % 3 - 1, y = code / 3 % 3 - 1, z = code / 9 - 1;
            if (x * x + y * y + z * z == axes) ways.push_back(direction_of(Offset{1_m * x, 1_m * y, 1_m * z}));
        }
    }
    return ways;
}

}  // namespace

Area box_shadow(const Aabb& box, const Direction& direction) {
    const auto size = wide(box.size());
    return size.y * size.z * abs(direction.x) + size.z * size.x * abs(direction.y) + size.x * size.y * abs(direction.z);
}

// In wide numbers, since the origin of a level can be kilometres away.
Offset BlastCover::Shelter::local(const WorldPoint& point) const {
    const auto arm = wide(offset_between(origin, point));
    return {to<Length>(dot(arm, basis[0])), to<Length>(dot(arm, basis[1])), to<Length>(dot(arm, basis[2]))};
}

BlastCover::BlastCover(const WorldCore& core, const Explode& blast)
    : position_(blast.position), reach_(blast.outer_radius), eye_(blast.position) {
    const Aabb region = Aabb{}.inflated(reach_ + 1_m);
    const Offset middle = to<Length>(position_);
    std::vector<Aabb> boxes;
    for (const BodyId id : core.dynamics().bodies_near(position_, reach_)) {
        const Body& body = core.dynamics().body(id);
        const BodyRecord& record = core.record_of(id);
        const bool is_breakable = core.find_entity(record.entity)->kind.holds<BreakableDef>();
        if (body.traits.source == Source::kCharacter || body.traits.source == Source::kRagdoll) continue;
        if (body.is_dynamic()) {
            if (is_breakable && !record.part.empty()) continue;
            const Direction away = unrotate(body.basis, direction_of(offset_between(position_, body.centre)));
            if (blast.impulse * box_shadow(body.shape->bounds(), away) >= body.mass.mass * kThrownSpeed) continue;
        }
        shelters_.push_back({id, body.shape, body.basis, body.origin, is_breakable});
        const Aabb bounds = body.bounds();
        const auto clamped = [&](const Offset& corner) {
            return lowest(highest(corner - middle, region.low), region.high);
        };
        boxes.push_back({clamped(bounds.low), clamped(bounds.high)});
    }
    if (boxes.empty()) return;
    tree_ = BoxTree(boxes);
    leave_meshes();
    leave_solids();
}

// A triangle has two sides, so its front is taken for the outside. A blast that is clearly behind one is only inside
// something if that is the ground, or if the mesh closes behind it. Otherwise it is at the back of a thin wall.
void BlastCover::leave_meshes() {
    for (const Shelter& shelter : shelters_) {
        const Shape& mesh = *shelter.shape;
        if (!mesh.is_mesh()) continue;
        // Once for each surface that meets in a corner.
        for (int pass = 0; pass < 3; ++pass) {
            const Offset point = shelter.local(eye_);
            std::optional<std::pair<Length, std::uint32_t>> nearest;
            for_each_piece_near(mesh, point, kDeepestInMesh, [&](const Axis& axis, std::uint32_t index) {
                const std::pair found{abs(axis.distance), index};
                if (mesh.plane_of(index).height_of(point) < kOnSurface)
                    nearest = std::min(nearest.value_or(found), found);
            });
            if (!nearest) break;
            const Plane plane = mesh.plane_of(nearest->second);
            const Length height = plane.height_of(point);
            const Direction outward = rotate(shelter.basis, plane.normal);
            if (nearest->first >= kOnSurface) {
                const bool is_behind = nearest->first + height < kOnSurface / 4;
                const bool is_inside = outward.y > 0.5_ratio || blocks(shelter, eye_, {kDeepestInSolid * 5, -outward});
                if (!is_behind || !is_inside) break;
            }
            eye_ = eye_ + along(outward, kEyeHeight - height);
        }
    }
}

std::optional<Offset> BlastCover::solids_at(const WorldPoint& point) const {
    std::optional<Offset> outward;
    const Offset place = offset_between(position_, point);
    tree_.search([&](const Aabb& box) { return box.inflated(kOnSurface).contains({place, place}); },
                 [&](std::uint32_t index) {
                     const Shelter& shelter = shelters_[index];
                     if (shelter.shape->is_mesh()) return;
                     for_each_piece_near(*shelter.shape, shelter.local(point), kOnSurface, [&](const Axis& axis, auto) {
                         outward = outward.value_or(Offset{}) + along(rotate(shelter.basis, axis.normal), 1_m);
                     });
                 });
    return outward;
}

// The nearest face can be one between two pieces of a wall, or lie against the ground, so other ways are tried too.
void BlastCover::leave_solids() {
    const std::optional<Offset> outward = solids_at(eye_);
    if (!outward) return;
    std::vector<Direction> ways = ways_out_of_a_cube();
    if (*outward != Offset{}) ways.insert(ways.begin(), direction_of(*outward));
    for (Length step = kEyeHeight; step <= kDeepestInSolid + kEyeHeight; step += kEyeHeight / 2) {
        for (const Direction& way : ways) {
            const WorldPoint place = eye_ + along(way, step);
            const auto is_crossed = [&](const Shelter& shelter) {
                return shelter.shape->is_mesh() && blocks(shelter, eye_, {step, way});
            };
            if (solids_at(place) || std::ranges::any_of(shelters_, is_crossed)) continue;
            eye_ = place;
            return;
        }
    }
    is_buried_ = true;
}

bool BlastCover::blocks(const Shelter& shelter, const WorldPoint& from, const Polar<Length>& path) {
    const Beam beam(shelter.local(from), unrotate(shelter.basis, path.direction), path.length);
    const Aabb bounds = shelter.shape->bounds().inflated(kOnSurface);
    if (!beam.touches(bounds)) return false;
    const Length skipped = beam.distance_to(bounds);
    const Segment ray{beam.from() + along(beam.direction(), skipped), beam.direction(), path.length - skipped};
    return cast_ray(*shelter.shape, ray).has_value();
}

bool BlastCover::is_in_sight(const WorldPoint& point, BodyId ignored, Length grace) const {
    if (is_buried_) return false;
    const Polar<Length> path = polar(offset_between(eye_, point));
    const Beam beam(offset_between(position_, eye_), path.direction, path.length);
    bool is_blocked = false;
    tree_.search([&](const Aabb& box) { return !is_blocked && beam.touches(box); },
                 [&](std::uint32_t index) {
                     const Shelter& shelter = shelters_[index];
                     const Length length = path.length - (shelter.is_breakable ? grace : Length{});
                     if (shelter.body == ignored || length <= Length{}) return;
                     is_blocked = is_blocked || blocks(shelter, eye_, {length, path.direction});
                 });
    return !is_blocked;
}

bool BlastCover::sees(const Body& body, const Offset& point) const {
    return is_in_sight(body.pose().to_world(point), body.id, {});
}

// The samples lie well inside the piece, so that none is behind what it leans on.
Number BlastCover::exposure(const Body& body, const ConvexView& convex) const {
    constexpr std::uint32_t kManyPieces = 16;
    constexpr std::size_t kMostCorners = 8;
    constexpr Ratio kInset = 0.75_ratio;
    if (shelters_.empty()) return 1_number;
    int samples = 0;
    int seen = 0;
    const auto sample = [&](const Offset& point) {
        ++samples;
        seen += sees(body, point) ? 1 : 0;
    };
    sample(convex.centre);
    if (body.shape->piece_count() > kManyPieces) return Number::of(seen);
    const std::size_t corners = std::min(convex.vertices.size(), kMostCorners);
    for (std::size_t corner = 0; corner < corners; ++corner) {
        const Offset& vertex = convex.vertices[corner * convex.vertices.size() / corners];
        if (convex.is_hull()) sample(convex.centre + (vertex - convex.centre) * kInset);
        for (int side = 0; side < 6 && !convex.is_hull(); ++side)
            sample(vertex + along(Basis{}[side / 2], convex.radius * kInset) * (side % 2 * 2 - 1));
    }
    return Number::of(seen, samples);
}

bool BlastCover::reaches_piece(const Body& body, const ConvexView& convex) const {
    if (shelters_.empty()) return true;
    const Pose pose = body.pose();
    if (axis_to_point(convex, pose.to_local(position_), reach_).distance <= Length{}) return true;
    const Offset eye = pose.to_local(eye_);
    const Axis nearest = axis_to_point(convex, eye, reach_ + 1_m);
    // The nearest point is often on an edge that the piece shares, where a grazing ray may meet the neighbour first.
    const Length grace = std::max(kOnSurface, nearest.distance / 50);
    return is_in_sight(pose.to_world(eye - along(nearest.normal, nearest.distance - 0.001_m)), BodyId::kNone, grace) ||
           is_in_sight(pose.to_world(convex.centre), BodyId::kNone, convex.inner_radius + grace);
}

}  // namespace crumple::sim
