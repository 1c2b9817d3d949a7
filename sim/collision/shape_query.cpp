#include "sim/collision/shape_query.h"

#include "sim/collision/beam.h"
#include "sim/collision/contact.h"
#include "sim/math/assert.h"

namespace crumple::sim {
namespace {

constexpr Length kTouching = 0.00002_m;

ConvexView point_view(const Offset& point) { return {.vertices = {&point, 1}, .centre = point}; }

std::optional<ShapeHit> ray_against_hull(const ConvexView& hull, const Segment& ray) {
    CRUMPLE_ASSERT(hull.is_hull());
    const HullFace* entered = nullptr;
    Wide<Metres> entry;
    Wide<Metres> exit = ray.length;
    for (const HullFace& face : hull.faces) {
        const Length height = face.height_of(ray.from);
        const Ratio rate = -dot(ray.direction, face.normal);
        if (rate <= Ratio{} && height > Length{}) return std::nullopt;
        if (rate < Ratio{}) exit = std::min(exit, (height - kTouching) / rate);
        if (rate <= Ratio{} || height < Length{}) continue;
        if (entered == nullptr || height / rate > entry) {
            entry = height / rate;
            entered = &face;
        }
    }
    if (entered == nullptr || entry > exit) return std::nullopt;
    const Offset point = ray.at(to<Length>(entry));
    // A triangle has no faces on its sides. The slack leaves no crack between neighbours.
    if (hull.faces.size() == 2 && !hull.is_over(*entered, point, kTouching)) return std::nullopt;
    return ShapeHit{to<Length>(entry), point, entered->normal};
}

// Steps up to each separating plane in turn, so it never steps past the surface.
std::optional<ShapeHit> advance(const ConvexView& fixed, const ConvexView& moving, const Transform& start,
                                const Segment& path, StartingOverlap starting_overlap, AxisHint& hint) {
    constexpr int kMostSteps = 32;
    ShapeHit hit;
    for (int step = 0; step < kMostSteps; ++step) {
        const Transform placement{start.basis, start.origin + along(path.direction, hit.distance)};
        // Hulls have few planes, so the first that parts them will do.
        const Axis axis = takes_hints(fixed, moving) ? find_separation(fixed, moving, placement, kTouching, hint)
                                                     : find_axis(fixed, moving, placement, kMaxOffset);
        const Ratio rate = -dot(path.direction, axis.normal);
        if (axis.distance <= kTouching) {
            if (step > 0) {
                // On the surface itself, a point has no direction to it but that of its last step.
                if (moving.inner_radius + fixed.radius > Length{} || fixed.is_cylinder()) hit.normal = axis.normal;
                return hit;
            }
            const bool counts = starting_overlap == StartingOverlap::kHit ||
                                (starting_overlap == StartingOverlap::kHitIfClosing && rate > 0.001_ratio);
            return counts ? std::optional(ShapeHit{.normal = axis.normal}) : std::nullopt;
        }
        if (axis.distance > (path.length - hit.distance) * rate) return std::nullopt;
        CRUMPLE_ASSERT(rate != Ratio{});
        hit.distance += to<Length>(axis.distance / rate);
        hit.normal = axis.normal;
    }
    return hit;
}

// The middle of where two shapes touch, on the surface of the first.
Offset touching_point(const ConvexView& fixed, const ConvexView& moving, const Transform& placement,
                      const Direction& normal, AxisHint hint) {
    const bool in_order = fixed.is_hull() || !moving.is_hull();
    const ConvexView& a = in_order ? fixed : moving;
    const ConvexView& b = in_order ? moving : fixed;
    const Transform b_in_a = in_order ? placement : inverse(placement);
    const Separation separation = takes_hints(fixed, moving) ? find_separation(a, b, b_in_a, kMaxOffset, hint)
                                                             : find_separation(a, b, b_in_a, kMaxOffset);
    const Contact contact = make_contact(a, b, b_in_a, separation, separation.distance + 0.001_m);
    if (contact.points.empty()) {
        const Direction local = unrotate(placement.basis, normal);
        const Offset lowest = std::ranges::min(moving.vertices, {}, [&](const Offset& v) { return dot(v, local); });
        return placement.apply(lowest) - along(normal, moving.radius);
    }
    Offset sum;
    for (const ContactPoint& point : contact.points) {
        sum += in_order ? point.on_a : placement.apply(point.on_a + along(contact.normal, point.separation));
    }
    return sum / static_cast<int>(contact.points.size());
}

// The first hit along the beam, which grows shorter with each one found. What moves starts with its underside at the
// height of `bottom`.
template <class Cast>
std::optional<ShapeHit> first_hit(const Shape& shape, Beam beam, Length bottom, Cast cast) {
    std::optional<ShapeHit> first;
    const auto visit = [&](const ConvexView& piece, PartIndex part, std::uint32_t index) {
        const std::optional<ShapeHit> hit = cast(piece, index, Segment{beam.from(), beam.direction(), beam.length()});
        if (!hit || (first && hit->distance >= first->distance)) return;
        first = hit;
        first->part = part;
        beam.set_length(hit->distance);
    };
    // A wheel or a foot is over a few cells of terrain, which are quicker to list than to search for.
    constexpr Length kShortBeam = 4_m;
    if (shape.height_field() != nullptr && largest_component(beam.bounds().size()) < kShortBeam) {
        std::vector<std::uint32_t> near;
        shape.list_pieces(beam.bounds(), near);
        for (const std::uint32_t index : near) {
            // On level ground, the first hit leaves every other triangle out of reach.
            const Length lowest = bottom + std::min(beam.length() * beam.direction().y, Length{});
            if (!first || bounds_of(shape.corners_of(index)).high.y > lowest + kTouching)
                shape.visit_piece(index, visit);
        }
    } else {
        shape.for_each_piece([&](const Aabb& box) { return beam.touches(box); }, visit);
    }
    return first;
}

}  // namespace

std::optional<ShapeHit> cast_ray(const Shape& shape, const Segment& ray) {
    return first_hit(shape, {ray.from, ray.direction, ray.length}, ray.from.y,
                     [](const ConvexView& piece, std::uint32_t, const Segment& path) {
                         if (piece.is_hull() && !piece.is_cylinder()) return ray_against_hull(piece, path);
                         AxisHint unused;
                         std::optional<ShapeHit> hit =
                             advance(piece, point_view(path.from), {}, path, StartingOverlap::kIgnore, unused);
                         if (hit) hit->point = path.at(hit->distance);
                         return hit;
                     });
}

std::optional<ShapeHit> sweep(const Shape& shape, const ConvexSweep& path) {
    const Aabb box = path.convex.bounds().transformed(path.start);
    const ConvexView& moving = path.convex.view();
    const Length bottom = path.start.origin.y - moving.extent(unrotate(path.start.basis, -kAxisY));
    return first_hit(
        shape, {box.centre(), path.direction, path.length, box.size() / 2}, bottom,
        [&](const ConvexView& piece, std::uint32_t index, const Segment& rest) {
            AxisHint hint;
            std::optional<ShapeHit> hit = advance(piece, moving, path.start, rest, path.starting_overlap, hint);
            // A later triangle of one plane is met just where the first was.
            if (!hit || (rest.length < path.length && hit->distance >= rest.length)) return std::optional<ShapeHit>();
            const Transform end{path.start.basis, path.start.origin + along(rest.direction, hit->distance)};
            hit->point = touching_point(piece, moving, end, hit->normal, hint);
            if (!shape.is_mesh() || abs(dot(hit->normal, piece.faces[0].normal)) > 0.999999_ratio ||
                shape.triangle(index).rim_faces(shape.rim_of(index), hit->normal))
                return hit;
            // It has met a seam, which is only the face.
            hit->normal = piece.faces[piece.faces[0].height_of(end.apply(moving.centre)) >= Length{} ? 0 : 1].normal;
            const bool counts_at_once = hit->distance == Length{} && path.starting_overlap == StartingOverlap::kHit;
            return counts_at_once || dot(rest.direction, hit->normal) < -0.001_ratio ? hit : std::nullopt;
        });
}

bool overlaps(const Shape& shape, const Convex& convex, const Transform& placement) {
    const Aabb reach = convex.bounds().transformed(placement);
    bool found = false;
    shape.for_each_piece([&](const Aabb& box) { return !found && box.overlaps(reach); },
                         [&](const ConvexView& piece, PartIndex, std::uint32_t) {
                             found = find_axis(piece, convex.view(), placement, {}).distance <= Length{};
                         });
    return found;
}

// Where two pieces are as near, the earlier one counts, whatever the order of the search.
ShapeHit nearest_surface(const Shape& shape, const Offset& point) {
    constexpr std::uint32_t kNoPiece = 0xffffffff;
    ShapeHit nearest;
    std::uint32_t nearest_piece = kNoPiece;
    // The search goes in a fixed order, so without a limit it could go through most of a level before it came near.
    for (Length reach = shape.is_convex() ? kMaxOffset * 4 : 0.25_m; nearest_piece == kNoPiece; reach = reach * 8) {
        nearest.distance = std::min(reach, kMaxOffset * 4);
        shape.for_each_piece(
            [&](const Aabb& box) { return box.inflated(abs(nearest.distance)).contains({point, point}); },
            [&](const ConvexView& piece, PartIndex part, std::uint32_t index) {
                const Axis axis = find_separation(piece, point_view(point), {}, kMaxOffset);
                if (std::pair{abs(axis.distance), index} >= std::pair{abs(nearest.distance), nearest_piece}) return;
                nearest = {axis.distance, point - along(axis.normal, axis.distance), axis.normal, part};
                nearest_piece = index;
            });
        if (reach >= kMaxOffset * 4) break;
    }
    return nearest;
}

}  // namespace crumple::sim
