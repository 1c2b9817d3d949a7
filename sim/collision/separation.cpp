#include "sim/collision/separation.h"

#include <array>
#include <optional>

#include "sim/collision/boxes.h"
#include "sim/collision/cylinder.h"
#include "sim/math/assert.h"
#include "sim/math/inline_vector.h"
#include "sim/math/limits.h"

namespace crumple::sim {
namespace {

// Edges that are nearer to parallel than this have no axis of their own: a face covers it.
constexpr Ratio kParallel = 0.0005_ratio;

// How far from where it should be a hinted feature may have slid, even where the hulls touch.
constexpr Length kHintSlack = 0.0001_m;
// How much deeper than the least overlap an axis may be, and still be taken without a search for a better one.
constexpr Length kFaceSlack = 0.001_m;

using Vertices = InlineVector<Offset, limits::kHullVertices>;

Vertices placed(std::span<const Offset> vertices, const Transform& placement) {
    Vertices result;
    for (const Offset& vertex : vertices) result.push_back(placement.apply(vertex));
    return result;
}

template <class Feature>
std::uint16_t count_of(std::span<const Feature> features) {
    return static_cast<std::uint16_t>(features.size());
}

Segment segment_along(const ConvexView& convex, std::size_t edge, const Direction& direction) {
    CRUMPLE_ASSERT(edge < convex.edges.size());
    const Offset& from = convex.vertices[convex.edges[edge].from];
    return {from, direction, std::max(dot(convex.vertices[convex.edges[edge].until] - from, direction), Length{})};
}

struct Lowest {
    Length height;
    const Offset* point;
};

// Where among its values a search has found the least is too hard to predict for a branch. So each value carries its
// place in its low bits, and ties go to the first.
constexpr int kPlaceBits = 8;
constexpr std::int64_t with_place(Length value, std::size_t place) {
    CRUMPLE_ASSERT(place < 1U << kPlaceBits && shift_fits(value.raw, kPlaceBits));
    return value.raw * (1 << kPlaceBits) + static_cast<std::int64_t>(place);
}
constexpr Length value_in(std::int64_t key) { return {key >> kPlaceBits}; }
constexpr std::uint16_t place_in(std::int64_t key) { return static_cast<std::uint16_t>(key & ((1 << kPlaceBits) - 1)); }
static_assert(2 * limits::kHullVertices <= 1 << kPlaceBits);

Lowest lowest_along(std::span<const Offset> points, const Direction& direction) {
    CRUMPLE_ASSERT(!points.empty());
    std::int64_t least = std::numeric_limits<std::int64_t>::max();
    for (std::size_t place = 0; place < points.size(); ++place)
        least = std::min(least, with_place(dot(points[place], direction), place));
    return {value_in(least), &points[place_in(least)]};
}

struct FaceGap {
    Length distance;
    std::uint16_t face = 0;
    const Offset* lowest = nullptr;
};

FaceGap highest_face(const ConvexView& hull, const Offset& point) {
    CRUMPLE_ASSERT(hull.is_hull());
    std::int64_t least = std::numeric_limits<std::int64_t>::max();
    for (std::size_t place = 0; place < hull.faces.size(); ++place)
        least = std::min(least, with_place(-hull.faces[place].height_of(point), place));
    return {-value_in(least), place_in(least)};
}

// The face that has all of the points furthest above it.
FaceGap best_face(const ConvexView& hull, std::span<const Offset> points, const Offset& centre, Length reach) {
    FaceGap best = highest_face(hull, centre);
    Lowest deepest = lowest_along(points, hull.faces[best.face].normal);
    best.distance = deepest.height - hull.faces[best.face].offset;
    const std::uint16_t first_tried = best.face;
    for (std::uint16_t index = 0; index < count_of(hull.faces) && best.distance <= reach; ++index) {
        // One point that is no higher rules a face out, and the deepest so far nearly always is such a point.
        const HullFace& face = hull.faces[index];
        if (index == first_tried || face.height_of(*deepest.point) <= best.distance) continue;
        const Lowest lowest = lowest_along(points, face.normal);
        if (lowest.height - face.offset <= best.distance) continue;
        best = {lowest.height - face.offset, index};
        deepest = lowest;
    }
    best.lowest = deepest.point;
    return best;
}

bool is_over_face(const ConvexView& hull, const HullFace& face, const Offset& point) {
    return hull.is_over(face, point, Length{2});
}

// Whether the lowest point alone shows that no other axis can do much better than this face.
bool settles_it(const ConvexView& hull, const FaceGap& gap) {
    // A triangle has no faces on its sides to show that a point is beside it.
    if (gap.distance >= Length{} || hull.faces.size() == 2)
        return gap.distance >= -kFaceSlack && is_over_face(hull, hull.faces[gap.face], *gap.lowest);
    return highest_face(hull, *gap.lowest).distance <= std::min(gap.distance + kFaceSlack, Length{16});
}

bool points_along(const Direction& a, const Direction& b) {
    return std::int64_t{a.x.raw} * b.x.raw + std::int64_t{a.y.raw} * b.y.raw + std::int64_t{a.z.raw} * b.z.raw >= 0;
}

// Whether the edge is the part of its hull that reaches furthest along the axis or against it: 1, -1 or 0.
int support_sign(const EdgeAxes& edge, const Direction& axis) {
    const bool left = points_along(edge.into_left, axis);
    return left != points_along(edge.into_right, axis) ? 0 : left ? -1 : 1;
}

// Two edges can be the nearest features only if each comes within the present distance of the other hull.
std::array<bool, limits::kHullVertices> near_face(std::span<const Offset> points, const HullFace& face, Length limit) {
    CRUMPLE_ASSERT(points.size() <= limits::kHullVertices);
    std::array<bool, limits::kHullVertices> near;
    for (std::size_t i = 0; i < points.size(); ++i) near[i] = face.height_of(points[i]) <= limit;
    return near;
}

struct HullPair {
    const ConvexView& a;
    const ConvexView& b;
    const Transform& b_in_a;
    std::span<const Offset> a_points_in_b;
    std::span<const Offset> b_points_in_a;
};

void try_edge_pairs(const HullPair& pair, const HullFace& face_a, const HullFace& face_b, Separation& result) {
    const Length limit = abs(result.distance) + std::max(result.distance, Length{}) + 0.001_m;
    const auto near_a = near_face(pair.a_points_in_b, face_b, limit);
    const auto near_b = near_face(pair.b_points_in_a, face_a, limit);
    struct Candidate {
        /// The normals of its faces.
        Direction left;
        Direction right;
        EdgeAxes axes;
        std::uint16_t index;
    };
    InlineVector<Candidate, 3 * limits::kHullVertices> candidates;
    for (std::uint16_t index = 0; index < count_of(pair.a.edges); ++index) {
        const HullEdge& edge = pair.a.edges[index];
        if (!near_a[edge.from] && !near_a[edge.until]) continue;
        const EdgeAxes axes = pair.a.axes_of(index);
        candidates.push_back(
            {cross(axes.direction, axes.into_left), cross(axes.into_right, axes.direction), axes, index});
    }

    Separation best = result;
    for (std::uint16_t index_b = 0; index_b < count_of(pair.b.edges); ++index_b) {
        const HullEdge& local = pair.b.edges[index_b];
        if (!near_b[local.from] && !near_b[local.until]) continue;
        const EdgeAxes axes_b = pair.b.axes_of(index_b);
        const Direction direction_b = rotate(pair.b_in_a.basis, axes_b.direction);
        for (const Candidate& candidate : candidates) {
            // The edges' common normal lies between an edge's faces only if the other edge passes between their
            // normals.
            if (points_along(candidate.left, direction_b) == points_along(candidate.right, direction_b)) continue;
            const std::uint16_t index_a = candidate.index;
            const HullEdge& edge_a = pair.a.edges[index_a];
            const Direction axis = cross(candidate.axes.direction, direction_b);
            const int sign = support_sign(candidate.axes, axis);
            if (sign * support_sign(axes_b, unrotate(pair.b_in_a.basis, axis)) >= 0 ||
                largest_component(axis) < kParallel)
                continue;
            const Direction normal = direction_of(sign > 0 ? axis : -axis);
            const Length distance = dot(pair.b_points_in_a[local.from] - pair.a.vertices[edge_a.from], normal);
            if (distance <= best.distance) continue;
            static_cast<Axis&>(best) = {distance, normal};
            best.edge_a = index_a;
            best.edge_b = index_b;
        }
    }
    if (best.edge_a == Separation::kNoEdge) return;

    // Merged faces are not perfectly flat, so the edges alone could promise a gap that is not there.
    best.distance =
        lowest_along(pair.b_points_in_a, best.normal).height + lowest_along(pair.a.vertices, -best.normal).height;
    if (best.distance <= result.distance) return;
    const HullEdge& edge_b = pair.b.edges[best.edge_b];
    const Segment local = segment_of(pair.b, best.edge_b);
    best.point_a =
        nearest_point(segment_of(pair.a, best.edge_a),
                      {pair.b_points_in_a[edge_b.from], rotate(pair.b_in_a.basis, local.direction), local.length});
    best.kind = Separation::Kind::kEdges;
    result = best;
}

Separation separate_hulls(const ConvexView& a, const ConvexView& b, const Transform& b_in_a, Length reach) {
    CRUMPLE_ASSERT(a.is_hull() && b.is_hull());
    const Vertices b_points = placed(b.vertices, b_in_a);
    const FaceGap gap_a = best_face(a, b_points, b_in_a.apply(b.centre), reach);
    Separation result{{gap_a.distance, a.faces[gap_a.face].normal}};
    result.face = gap_a.face;
    if (result.distance > reach) return result;

    const Transform a_in_b = inverse(b_in_a);
    const Vertices a_points = placed(a.vertices, a_in_b);
    const FaceGap gap_b = best_face(b, a_points, a_in_b.apply(a.centre), reach);
    // Of two faces that lie against each other, A's always wins, so that the contact does not flicker between them.
    constexpr Length kPreference = 0.0001_m;
    if (gap_b.distance > gap_a.distance + kPreference) {
        result = {{gap_b.distance, -rotate(b_in_a.basis, b.faces[gap_b.face].normal)}};
        result.face_is_of_b = true;
        result.face = gap_b.face;
    }
    if (result.distance <= reach && !settles_it(result.face_is_of_b ? b : a, result.face_is_of_b ? gap_b : gap_a)) {
        try_edge_pairs({a, b, b_in_a, a_points, b_points}, a.faces[gap_a.face], b.faces[gap_b.face], result);
    }
    return result;
}

// The gap over a face, if that is past `reach` or no other axis can do much better.
std::optional<Length> settled_gap(const ConvexView& hull, std::size_t index, const ConvexView& other,
                                  const Transform& other_in_hull, Length reach) {
    if (index >= hull.faces.size()) return std::nullopt;
    const HullFace& face = hull.faces[index];
    const Offset lowest =
        other_in_hull.apply(*lowest_along(other.vertices, unrotate(other_in_hull.basis, face.normal)).point);
    const Length gap = face.height_of(lowest);
    const bool serves = gap > reach || (gap >= Length{} ? hull.is_over(face, lowest, gap / 2 + kHintSlack)
                                                        : settles_it(hull, {gap, 0, &lowest}));
    return serves ? std::optional(gap) : std::nullopt;
}

// Of the four faces at two edges, the one that lies most nearly along their common normal.
void choose_face_beside_edges(const ConvexView& a, const ConvexView& b, const Basis& b_in_a, Separation& result) {
    CRUMPLE_ASSERT(result.edge_a < a.edges.size() && result.edge_b < b.edges.size());
    Ratio best = -Ratio::one();
    const auto consider = [&](const ConvexView& hull, const HullEdge& edge, const Direction& outward, bool is_of_b) {
        for (const std::uint8_t face : {edge.left, edge.right}) {
            const Ratio alignment = dot(hull.faces[face].normal, outward);
            if (alignment <= best) continue;
            best = alignment;
            result.face = face;
            result.face_is_of_b = is_of_b;
        }
    };
    consider(a, a.edges[result.edge_a], result.normal, false);
    consider(b, b.edges[result.edge_b], -unrotate(b_in_a, result.normal), true);
}

// For a core that may be inside the hull, where nearest points say nothing.
void try_edge_axes(const ConvexView& hull, const Segment& core, Separation& result) {
    for (std::uint16_t index = 0; index < count_of(hull.edges); ++index) {
        const EdgeAxes edge = hull.axes_of(index);
        const Direction axis = cross(edge.direction, core.direction);
        const int sign = support_sign(edge, axis);
        if (sign == 0 || largest_component(axis) < kParallel) continue;
        const Direction normal = direction_of(sign > 0 ? axis : -axis);
        const Length distance = dot(core.from - hull.vertices[hull.edges[index].from], normal);
        if (distance <= result.distance) continue;
        static_cast<Axis&>(result) = {distance, normal};
        result.kind = Separation::Kind::kPoints;
        result.edge_a = index;
        result.point_a = nearest_point(segment_of(hull, index), core);
    }
}

// For a core that is outside the hull.
Separation nearest_features(const ConvexView& hull, const Segment& core, std::span<const Offset> ends,
                            Separation result) {
    const Separation plane = result;
    result.distance = kMaxOffset * 4;
    for (const Offset& end : ends) {
        const FaceGap gap = highest_face(hull, end);
        const HullFace& face = hull.faces[gap.face];
        if (gap.distance >= result.distance || !is_over_face(hull, face, end)) continue;
        result = {{gap.distance, face.normal}};
        result.face = gap.face;
        if (gap.distance <= plane.distance) return result;
    }
    std::array<bool, 2 * limits::kHullVertices> is_seen;
    for (std::size_t index = 0; index < hull.faces.size(); ++index) {
        const HullFace& face = hull.faces[index];
        is_seen[index] = std::max(face.height_of(ends.front()), face.height_of(ends.back())) >= -kFaceSlack;
    }
    for (std::uint16_t index = 0; index < count_of(hull.edges); ++index) {
        // The nearest point is seen from the core, so it is on a face that some of the core is above.
        if (!is_seen[hull.edges[index].left] && !is_seen[hull.edges[index].right]) continue;
        const Offset on_edge = nearest_point(segment_of(hull, index), core);
        const Offset between = core.nearest_to(on_edge) - on_edge;
        if (largest_component(between) >= result.distance) continue;
        const Polar<Length> gap = polar(between);
        if (gap.length >= result.distance) continue;
        static_cast<Axis&>(result) = {gap.length, gap.direction};
        result.kind = Separation::Kind::kPoints;
        result.edge_a = index;
        result.point_a = on_edge;
    }
    // Across a few micrometres, rounding decides the direction between two points.
    return result.kind == Separation::Kind::kPoints && result.distance < 0.0001_m ? plane : result;
}

Separation separate_hull_and_core(const ConvexView& hull, const Segment& core, Length reach) {
    const std::array both_ends{core.from, core.at(core.length)};
    const auto ends = std::span(both_ends).first(core.length == Length{} ? 1 : 2);
    const FaceGap gap = best_face(hull, ends, core.at(core.length / 2), reach);
    Separation result{{gap.distance, hull.faces[gap.face].normal}};
    result.face = gap.face;
    if (gap.distance > reach) return result;
    if (gap.distance <= Length{} && ends.size() == 2) try_edge_axes(hull, core, result);
    // A core in a triangle's own plane can be far outside it, with nothing above either face.
    const bool is_flat = hull.faces.size() == 2;
    const bool is_outside = result.distance > Length{} || (is_flat && result.distance == Length{});
    return is_outside ? nearest_features(hull, core, ends, result) : result;
}

Separation separate_cores(const Segment& a, const Segment& b) {
    Separation result;
    result.kind = Separation::Kind::kPoints;
    result.point_a = nearest_point(a, b);
    if (a.length > Length{}) result.edge_a = 0;
    const Polar<Length> gap = polar(b.nearest_to(result.point_a) - result.point_a);
    result.distance = gap.length;
    const Direction across = cross(a.direction, b.direction);
    if (gap.length > Length{4}) {
        result.normal = gap.direction;
    } else if (largest_component(across) >= kParallel) {
        result.normal = direction_of(across);
    } else if (a.length + b.length > Length{}) {
        result.normal = perpendicular(a.length > Length{} ? a.direction : b.direction);
    }
    return result;
}

}  // namespace

Segment segment_of(const ConvexView& convex, std::size_t edge) {
    return segment_along(convex, edge, convex.axes_of(edge).direction);
}

Segment core_segment(const ConvexView& convex, const Transform& placement) {
    CRUMPLE_ASSERT(!convex.is_hull());
    if (convex.edges.empty()) return {placement.apply(convex.vertices.front())};
    const Segment local = segment_of(convex, 0);
    return {placement.apply(local.from), rotate(placement.basis, local.direction), local.length};
}

Offset nearest_point(const Segment& a, const Segment& b) {
    CRUMPLE_ASSERT(a.length >= Length{} && b.length >= Length{});
    if (b.length == Length{} || a.length == Length{}) return a.nearest_to(b.from);
    const Direction across = cross(a.direction, b.direction);
    Length on_a;
    if (largest_component(across) >= kParallel) {
        const Polar<Ratio> sine = polar(across);
        const Length height = dot(b.from - a.from, cross(b.direction, sine.direction));
        on_a = std::clamp(to<Length>(height / sine.length), Length{}, a.length);
    } else {
        // The distance between nearly parallel segments is least at one end of their overlap.
        const auto gap_at = [&](Length distance) {
            const Offset on_b = b.nearest_to(a.at(distance));
            return length(on_b - a.nearest_to(on_b));
        };
        if (gap_at(a.length) < gap_at({})) on_a = a.length;
    }
    return a.nearest_to(b.nearest_to(a.at(on_a)));
}

std::optional<Separation> separation_of_edges(const ConvexView& a, const ConvexView& b, const Transform& b_in_a,
                                              Length reach, std::size_t edge_a, std::size_t edge_b) {
    if (edge_a >= a.edges.size() || edge_b >= b.edges.size()) return std::nullopt;
    const EdgeAxes axes_a = a.axes_of(edge_a);
    const EdgeAxes axes_b = b.axes_of(edge_b);
    const Direction direction_b = rotate(b_in_a.basis, axes_b.direction);
    const Direction axis = cross(axes_a.direction, direction_b);
    const int sign = support_sign(axes_a, axis);
    if (sign * support_sign(axes_b, unrotate(b_in_a.basis, axis)) >= 0 || largest_component(axis) < kParallel)
        return std::nullopt;

    const Segment on_a = segment_along(a, edge_a, axes_a.direction);
    const Segment local = segment_along(b, edge_b, axes_b.direction);
    const Segment on_b{b_in_a.apply(local.from), direction_b, local.length};
    const Direction normal = direction_of(sign > 0 ? axis : -axis);
    Separation result{{dot(on_b.from - on_a.from, normal), normal}, Separation::Kind::kEdges};
    result.edge_a = static_cast<std::uint16_t>(edge_a);
    result.edge_b = static_cast<std::uint16_t>(edge_b);
    if (result.distance > reach) return result;
    result.point_a = nearest_point(on_a, on_b);
    const Offset point_b = on_b.nearest_to(result.point_a);
    const Offset aside = point_b - result.point_a - along(normal, result.distance);
    if (largest_component(aside) > std::max(result.distance, Length{}) / 2 + kHintSlack) return std::nullopt;
    choose_face_beside_edges(a, b, b_in_a.basis, result);
    return result;
}

std::optional<Separation> follow_hint(const ConvexView& a, const ConvexView& b, const Transform& b_in_a, Length reach,
                                      const AxisHint& hint) {
    if (hint.kind == AxisHint::Kind::kNone) return std::nullopt;
    if (hint.kind == AxisHint::Kind::kEdges) {
        const std::optional<Separation> crossing = separation_of_edges(a, b, b_in_a, reach, hint.first, hint.second);
        // In an overlap, the way out that is best nearby may be far from the best of all.
        return crossing && crossing->distance >= -kFaceSlack ? crossing : std::nullopt;
    }
    const bool is_of_b = hint.kind == AxisHint::Kind::kFaceOfB;
    const std::optional<Length> gap =
        is_of_b ? settled_gap(b, hint.first, a, inverse(b_in_a), reach) : settled_gap(a, hint.first, b, b_in_a, reach);
    if (!gap) return std::nullopt;
    const Direction normal = is_of_b ? -rotate(b_in_a.basis, b.faces[hint.first].normal) : a.faces[hint.first].normal;
    return Separation{{*gap, normal}, Separation::Kind::kFace, is_of_b, hint.first};
}

Separation find_separation(const ConvexView& a, const ConvexView& b, const Transform& b_in_a, Length reach) {
    return a.is_cylinder() || b.is_cylinder() ? separate_cylinder(a, b, b_in_a, reach)
                                              : separate_polytopes(a, b, b_in_a, reach);
}

Separation separate_polytopes(const ConvexView& a, const ConvexView& b, const Transform& b_in_a, Length reach) {
    if (a.box != nullptr && b.box != nullptr) return separate_boxes(a, b, b_in_a, reach);
    if (b.is_hull()) return separate_hulls(a, b, b_in_a, reach);
    const Segment core = core_segment(b, b_in_a);
    Separation result =
        a.is_hull() ? separate_hull_and_core(a, core, reach + b.radius) : separate_cores(core_segment(a, {}), core);
    result.distance -= a.radius + b.radius;
    return result;
}

Separation find_separation(const ConvexView& a, const ConvexView& b, const Transform& b_in_a, Length reach,
                           AxisHint& hint) {
    if (const std::optional<Separation> hinted = follow_hint(a, b, b_in_a, reach, hint)) return *hinted;
    const Separation found = separate_hulls(a, b, b_in_a, reach);
    if (found.kind == Separation::Kind::kEdges) {
        hint = {AxisHint::Kind::kEdges, found.edge_a, found.edge_b};
    } else {
        hint = {found.face_is_of_b ? AxisHint::Kind::kFaceOfB : AxisHint::Kind::kFaceOfA, found.face};
    }
    return found;
}

Axis find_axis(const ConvexView& a, const ConvexView& b, const Transform& b_in_a, Length reach) {
    if (a.is_hull() || !b.is_hull()) return find_separation(a, b, b_in_a, reach);
    const Axis reversed = find_separation(b, a, inverse(b_in_a), reach);
    return {reversed.distance, -rotate(b_in_a.basis, reversed.normal)};
}

}  // namespace crumple::sim
