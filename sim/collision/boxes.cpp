#include "sim/collision/boxes.h"

#include <algorithm>

#include "sim/math/assert.h"

namespace crumple::sim {
namespace {

// An axis must be better by this much to win over one of A's faces, so that a contact does not flicker between two.
constexpr Length kFacePreference = 0.0001_m;

Direction absolute(const Direction& d) { return {abs(d.x), abs(d.y), abs(d.z)}; }

// Both boxes in the frame of A's.
struct BoxPair {
    const Offset& half_a;
    const Offset& half_b;
    Basis axes_b;
    Offset centre_b;
};

struct CrossedEdges {
    Length distance;
    int axis_a = -1;
    int axis_b = 0;
};

// With R[j][i] for B's axis j along A's axis i, the axis e_i x b_j has the components -R[j][v] and R[j][u] along A's
// other two axes u and v, and those of R[l][i] and R[k][i] along B's. Its length is the root of 1 - R[j][i]^2, which is
// taken only for an axis that may win.
CrossedEdges best_edges(const BoxPair& pair, Length to_beat) {
    constexpr int kSpare = 2;
    constexpr std::int64_t kLeastSquare = std::int64_t{1} << (2 * Ratio::kFractionBits - 16);
    const auto product = [](Length length, Ratio ratio) { return length.raw * (ratio.raw >> kSpare); };
    const auto row_of = [](const Direction& d) { return std::array{d.x, d.y, d.z}; };
    const auto listed = [](const Offset& v) { return std::array{v.x, v.y, v.z}; };
    const std::array r{row_of(pair.axes_b.x), row_of(pair.axes_b.y), row_of(pair.axes_b.z)};
    const std::array t = listed(pair.centre_b), a = listed(pair.half_a), b = listed(pair.half_b);
    CrossedEdges best{to_beat};
    for (int i = 0, u = 1, v = 2; i < 3; u = v, v = i++) {
        for (int j = 0, k = 1, l = 2; j < 3; k = l, l = j++) {
            const std::int64_t gap = std::abs(product(t[v], r[j][u]) - product(t[u], r[j][v])) -
                                     product(a[u], abs(r[j][v])) - product(a[v], abs(r[j][u])) -
                                     product(b[k], abs(r[l][i])) - product(b[l], abs(r[k][i]));
            if (gap >> (Ratio::kFractionBits - kSpare) <= std::min(best.distance, Length{}).raw) continue;
            const std::int64_t square =
                std::int64_t{r[j][u].raw} * r[j][u].raw + std::int64_t{r[j][v].raw} * r[j][v].raw;
            // Edges that are this near to parallel have no axis of their own: a face covers it.
            if (square < kLeastSquare) continue;
            const InverseRoot inverse = inverse_root(static_cast<std::uint64_t>(square));
            const Length distance{multiply_shift(gap, inverse.mantissa, inverse.shift - kSpare)};
            if (distance > best.distance) best = {distance, i, j};
        }
    }
    return best;
}

// The edge along one axis that reaches furthest in a direction, all in the box's own frame.
Segment leading_edge(const Offset& half, int axis, const Direction& direction) {
    Offset from;
    for (int other = 0; other < 3; ++other)
        from[other] = other != axis && direction[other] > Ratio{} ? half[other] : -half[other];
    return {from, Basis{}[axis], half[axis] * 2};
}

}  // namespace

std::unique_ptr<const BoxForm> find_box_form(const ConvexView& hull) {
    if (hull.vertices.size() != 8 || hull.faces.size() != 6) return nullptr;
    const Direction& x = hull.faces[0].normal;
    const auto side =
        std::ranges::min_element(hull.faces, {}, [&](const HullFace& face) { return abs(dot(face.normal, x)); });
    BoxForm box{{x, side->normal, cross(x, side->normal)}};
    if (abs(dot(x, side->normal)) > 0.000001_ratio) return nullptr;
    for (int axis = 0; axis < 3; ++axis) {
        for (const int is_opposite : {0, 1}) {
            const Direction outward = is_opposite != 0 ? -box.axes[axis] : box.axes[axis];
            const auto face =
                std::ranges::max_element(hull.faces, {}, [&](const HullFace& own) { return dot(own.normal, outward); });
            box.faces[2 * axis + is_opposite] = static_cast<std::uint8_t>(face - hull.faces.begin());
            box.half_size[axis] = -face->height_of(hull.centre);
        }
    }
    const auto is_corner = [&](const Offset& vertex) {
        const Offset local = unrotate(box.axes, vertex - hull.centre);
        return largest_component(Offset{abs(local.x), abs(local.y), abs(local.z)} - box.half_size) <= Length{8};
    };
    box.is_aligned = box.axes.x == kAxisX && box.axes.y == kAxisY;
    return std::ranges::all_of(hull.vertices, is_corner) ? std::make_unique<const BoxForm>(box) : nullptr;
}

Separation separate_boxes(const ConvexView& a, const ConvexView& b, const Transform& b_in_a, Length reach) {
    CRUMPLE_ASSERT(a.box != nullptr && b.box != nullptr);
    BoxPair pair{a.box->half_size, b.box->half_size, b.box->is_aligned ? b_in_a.basis : b_in_a.basis * b.box->axes,
                 (b.centre == Offset{} ? b_in_a.origin : b_in_a.apply(b.centre)) - a.centre};
    if (!a.box->is_aligned) {
        pair.axes_b = inverse(a.box->axes) * pair.axes_b;
        pair.centre_b = unrotate(a.box->axes, pair.centre_b);
    }
    const Basis sizes{absolute(pair.axes_b.x), absolute(pair.axes_b.y), absolute(pair.axes_b.z)};
    const auto best_axis = [](const Offset& centre, const Offset& extent) {
        const Offset gaps = Offset{abs(centre.x), abs(centre.y), abs(centre.z)} - extent;
        const int axis = gaps.x >= gaps.y && gaps.x >= gaps.z ? 0 : gaps.y >= gaps.z ? 1 : 2;
        return std::pair{gaps[axis], 2 * axis + (centre[axis] < Length{} ? 1 : 0)};
    };

    const auto [gap_a, side_a] = best_axis(pair.centre_b, pair.half_a + rotate(sizes, pair.half_b));
    const auto [gap_b, side_b] =
        best_axis(-unrotate(pair.axes_b, pair.centre_b), pair.half_b + unrotate(sizes, pair.half_a));
    Separation result;
    result.face_is_of_b = gap_b > gap_a + kFacePreference;
    result.face = result.face_is_of_b ? b.box->faces[side_b] : a.box->faces[side_a];
    result.distance = result.face_is_of_b ? gap_b : gap_a;
    result.normal =
        result.face_is_of_b ? -rotate(b_in_a.basis, b.faces[result.face].normal) : a.faces[result.face].normal;
    if (result.distance > reach) return result;

    const CrossedEdges edges =
        best_edges(pair, result.distance + (result.distance > Length{} ? Length{8} : kFacePreference));
    if (edges.axis_a < 0) return result;
    Direction normal = direction_of(cross(Basis{}[edges.axis_a], pair.axes_b[edges.axis_b]));
    if (dot(pair.centre_b, normal) < Length{}) normal = -normal;
    result.kind = Separation::Kind::kEdges;
    result.distance = edges.distance;
    result.normal = a.box->is_aligned ? normal : rotate(a.box->axes, normal);
    if (result.distance > reach) return result;
    const Segment of_b = leading_edge(pair.half_b, edges.axis_b, -unrotate(pair.axes_b, normal));
    const Offset point =
        nearest_point(leading_edge(pair.half_a, edges.axis_a, normal),
                      {pair.centre_b + rotate(pair.axes_b, of_b.from), pair.axes_b[edges.axis_b], of_b.length});
    result.point_a = a.centre + (a.box->is_aligned ? point : rotate(a.box->axes, point));
    return result;
}

}  // namespace crumple::sim
