#include "sim/collision/contact.h"

#include <algorithm>

#include "sim/collision/cylinder.h"
#include "sim/math/assert.h"
#include "sim/math/limits.h"

namespace crumple::sim {
namespace {

// Each side of one face can add a corner to the other. Rounding can make a sliver cross a side more often, and such
// corners are not missed.
using Polygon = InlineVector<Offset, 2 * limits::kHullVertices>;

constexpr Length kSamePoint = 0.0005_m;

// Keeps what is behind the plane. Two points are a segment, not a loop. If all of it is, returns false and does
// nothing.
bool clip(const Polygon& polygon, const Direction& outward, Length offset, Polygon& kept) {
    CRUMPLE_ASSERT(!polygon.empty() && &polygon != &kept);
    // The slack keeps corners that lie on the side, as those of stacked boxes do.
    const Length limit = offset + Length{8};
    std::array<std::int64_t, 2 * limits::kHullVertices> heights;
    std::int64_t highest = 0;
    for (std::size_t index = 0; index < polygon.size(); ++index) {
        heights[index] = (dot(polygon[index], outward) - limit).raw;
        highest = std::max(highest, heights[index]);
    }
    if (highest == 0) return false;
    kept.clear();
    for (std::size_t index = 0, previous = polygon.size() > 2 ? polygon.size() - 1 : 0; index < polygon.size();
         previous = index++) {
        if ((heights[index] > 0) != (heights[previous] > 0)) {
            // Two bits short, since two points can be 2^34 steps apart.
            const Ratio fraction{
                static_cast<std::int32_t>(heights[previous] * (1 << 28) / (heights[previous] - heights[index]) * 4)};
            CRUMPLE_ASSERT(fraction >= Ratio{} && fraction <= Ratio::one());
            kept.push_back_or_drop(polygon[previous] + (polygon[index] - polygon[previous]) * fraction);
        }
        if (heights[index] <= 0) kept.push_back_or_drop(polygon[index]);
    }
    return true;
}

const HullFace& lowest_face(const ConvexView& hull, const Direction& up) {
    if (hull.box != nullptr) {
        const Direction local = hull.box->is_aligned ? up : unrotate(hull.box->axes, up);
        const int axis = abs(local.x) >= std::max(abs(local.y), abs(local.z)) ? 0
                         : abs(local.y) >= abs(local.z)                       ? 1
                                                                              : 2;
        return hull.faces[hull.box->faces[2 * axis + (local[axis] > Ratio{} ? 1 : 0)]];
    }
    const Offset& deepest = *std::ranges::min_element(hull.vertices, {}, [&](const Offset& v) { return dot(v, up); });
    const HullFace* best = nullptr;
    std::pair<bool, Ratio> best_rank;
    for (const HullFace& face : hull.faces) {
        const Ratio alignment = -dot(face.normal, up);
        if (best != nullptr && best_rank.first && alignment <= best_rank.second) continue;
        const std::pair rank{face.height_of(deepest) >= -kSamePoint, alignment};
        if (best != nullptr && rank <= best_rank) continue;
        best = &face;
        best_rank = rank;
    }
    CRUMPLE_ASSERT(best != nullptr);
    return *best;
}

// B's core, or else the face at B's lowest vertex that looks most directly down.
Polygon incident_feature(const ConvexView& b, const Transform& b_in_a, const Direction& up) {
    Polygon polygon;
    if (!b.is_hull()) {
        for (const Offset& vertex : b.vertices) polygon.push_back(b_in_a.apply(vertex));
        return polygon;
    }
    const Direction local_up = unrotate(b_in_a.basis, up);
    if (b.is_cylinder()) {
        for (const Offset& point : lowest_points(b, local_up)) polygon.push_back(b_in_a.apply(point));
        return polygon;
    }
    for (const HullCorner& corner : b.corners_of(lowest_face(b, local_up)))
        polygon.push_back(b_in_a.apply(b.vertices[corner.vertex]));
    return polygon;
}

Length deepest_separation(const Contact& contact) {
    CRUMPLE_ASSERT(!contact.points.empty());
    return std::ranges::min(contact.points, {}, &ContactPoint::separation).separation;
}

// The same contact with the roles of A and B exchanged.
Contact reversed(Contact contact, const Transform& into_new_frame) {
    for (ContactPoint& point : contact.points) {
        point.on_a = into_new_frame.apply(point.on_a + along(contact.normal, point.separation));
    }
    contact.normal = -rotate(into_new_frame.basis, contact.normal);
    contact.feature = exchanged(contact.feature);
    return contact;
}

// A capsule that lies along an edge or another capsule needs a point at each end of their overlap, or it rocks.
void add_parallel_points(const Segment& edge, const Segment& core, Length radius_a, Length radius_b, Length margin,
                         Contact& contact) {
    if (abs(dot(edge.direction, core.direction)) < 0.995_ratio || abs(dot(edge.direction, contact.normal)) > 0.1_ratio)
        return;
    for (const Offset& end : {core.from, core.at(core.length)}) {
        const Offset on_edge = edge.nearest_to(end);
        const Offset on_a = on_edge + along(contact.normal, radius_a);
        const Offset between = core.nearest_to(on_edge) - on_edge;
        const Length separation = length(between) - radius_a - radius_b;
        const bool is_new = largest_component(on_a - contact.points[0].on_a) > radius_b / 4;
        if (is_new && separation <= margin && dot(between, contact.normal) > Length{})
            contact.points.push_back({on_a, separation});
    }
}

// For a cylinder that touches with its side, which is its capsule's.
Contact make_side_contact(const ConvexView& a, const ConvexView& b, const Transform& b_in_a, Length margin) {
    const auto in_order = [margin](const ConvexView& first, const ConvexView& second, const Transform& placement) {
        return make_contact(first, second, placement, separate_polytopes(first, second, placement, kMaxOffset), margin);
    };
    return a.is_hull() || !b.is_hull() ? in_order(a, b, b_in_a) : reversed(in_order(b, a, inverse(b_in_a)), b_in_a);
}

}  // namespace

Contact make_face_contact(const ConvexView& a, const HullFace& face, const ConvexView& b, const Transform& b_in_a,
                          Length margin, const Offset& travel) {
    CRUMPLE_ASSERT(a.is_hull() && face.corner_count >= 3);
    Contact contact{face.normal, Contact::Feature::kFaceOfA};
    Polygon first = incident_feature(b, b_in_a, face.normal);
    Polygon second;
    Polygon* polygon = &first;
    Polygon* spare = &second;
    for (std::size_t corner = 0; corner < face.corner_count; ++corner) {
        const Direction outward = a.outward(face, corner);
        const Length side = dot(a.vertices[a.corners_of(face)[corner].vertex], outward);
        if (!clip(*polygon, outward, side + std::max(-dot(travel, outward), Length{}), *spare)) continue;
        if (spare->empty()) return contact;
        std::swap(polygon, spare);
    }
    InlineVector<ContactPoint, 2 * limits::kHullVertices> near;
    for (const Offset& point : *polygon) {
        const Length height = face.height_of(point);
        if (height - b.radius <= margin) near.push_back({point - along(face.normal, height), height - b.radius});
    }
    for (const std::size_t index : choose_points(near, face.normal)) contact.points.push_back(near[index]);
    return contact;
}

Contact make_contact(const ConvexView& a, const ConvexView& b, const Transform& b_in_a, const Separation& separation,
                     Length margin) {
    if (separation.side_of_a || separation.side_of_b)
        return make_side_contact(separation.side_of_a ? *a.capsule : a, separation.side_of_b ? *b.capsule : b, b_in_a,
                                 margin);
    if (a.is_hull() && separation.face != Separation::kNoFace) {
        CRUMPLE_ASSERT(separation.face < (separation.face_is_of_b ? b : a).faces.size());
        // A face gives several points where edges give one, so it is taken whenever it tells nearly the same depth.
        const Direction face_normal = separation.face_is_of_b ? -rotate(b_in_a.basis, b.faces[separation.face].normal)
                                                              : a.faces[separation.face].normal;
        const bool is_face = separation.kind == Separation::Kind::kFace;
        if (dot(face_normal, separation.normal) > (b.is_hull()       ? 0.95_ratio
                                                   : b.edges.empty() ? 0.9999999_ratio
                                                                     : 0.998_ratio)) {
            const Contact contact =
                separation.face_is_of_b
                    ? reversed(make_face_contact(b, b.faces[separation.face], a, inverse(b_in_a), margin), b_in_a)
                    : make_face_contact(a, a.faces[separation.face], b, b_in_a, margin);
            if (is_face) return contact;
            if (!contact.points.empty() && abs(deepest_separation(contact) - separation.distance) <= kSamePoint)
                return contact;
        }
    }
    Contact contact{separation.normal};
    if (separation.distance > margin) return contact;
    contact.points.push_back({separation.point_a + along(separation.normal, a.radius), separation.distance});
    if (!b.is_hull() && !b.edges.empty() && separation.edge_a != Separation::kNoEdge) {
        add_parallel_points(segment_of(a, separation.edge_a), core_segment(b, b_in_a), a.radius, b.radius, margin,
                            contact);
    }
    return contact;
}

InlineVector<std::size_t, kMaxContactPoints> choose_points(std::span<const ContactPoint> points,
                                                           const Direction& normal) {
    InlineVector<std::size_t, kMaxContactPoints> chosen;
    if (points.empty()) return chosen;
    const auto deepest = std::ranges::min_element(points, {}, &ContactPoint::separation);
    chosen.push_back(deepest - points.begin());

    if (points.size() <= kMaxContactPoints) {
        for (std::size_t i = 0; i < points.size(); ++i) {
            const auto is_same = [&](std::size_t other) {
                return largest_component(points[i].on_a - points[other].on_a) <= kSamePoint;
            };
            if (std::ranges::none_of(chosen, is_same)) chosen.push_back(i);
        }
        return chosen;
    }

    // A point that already touches is worth more than one that is further out but only near.
    const Length touching = std::max(deepest->separation, Length{}) + 0.002_m;
    const auto choose = [&](auto reach_of) {
        Length best_score;
        std::size_t best = 0;
        for (std::size_t i = 0; i < points.size(); ++i) {
            const Length reach = reach_of(points[i].on_a);
            const Length score = points[i].separation <= touching ? reach * 4 : reach;
            if (reach <= kSamePoint || score <= best_score) continue;
            best_score = score;
            best = i;
        }
        if (best_score > Length{}) chosen.push_back(best);
        return best_score > Length{};
    };
    const Offset origin = deepest->on_a;
    if (!choose([&](const Offset& point) { return length_bound(cross(point - origin, normal)); })) return chosen;
    const Direction sideways = direction_of(cross(points[chosen[1]].on_a - origin, normal));
    choose([&](const Offset& point) { return dot(point - origin, sideways); });
    choose([&](const Offset& point) { return -dot(point - origin, sideways); });
    if (chosen.size() < kMaxContactPoints && points.size() > chosen.size()) {
        choose([&](const Offset& point) {
            Length nearest = kMaxOffset;
            for (const std::size_t index : chosen)
                nearest = std::min(nearest, largest_component(point - points[index].on_a));
            return nearest;
        });
    }
    return chosen;
}

}  // namespace crumple::sim
