#include "content/fracture/trim.h"

#include <algorithm>

#include "content/fracture/packing.h"
#include "content/geometry/numbers.h"
#include "sim/collision/separation.h"

namespace crumple::content {
namespace {

// Of what is left between the two, in metres.
constexpr double kClearance = 0.004;

// The hull of `points`, short of where `other` starts along `towards`.
SimplifiedHull stopped_before(const std::vector<Vec3d>& points, const std::vector<Vec3d>& other, Vec3d towards) {
    const Vec3d nearest = std::ranges::min(other, {}, [&](Vec3d point) { return dot(point, towards); });
    const Plane plane{towards, dot(nearest, towards) - kClearance};
    std::vector<Vec3d> kept;
    for (const Vec3d from : points) {
        const double start = plane.height_of(from);
        if (start > 0) continue;
        kept.push_back(from);
        for (const Vec3d until : points) {
            const double end = plane.height_of(until);
            if (end > 0) kept.push_back(from + (until - from) * (start / (start - end)));
        }
    }
    return simplified_hull(std::move(kept));
}

}  // namespace

void trim_overlap(const std::array<TrimmedHull, 2>& hulls) {
    const std::vector<Vec3d>& first = hulls[0].corners;
    const std::vector<Vec3d>& second = hulls[1].corners;
    const sim::SharedConvex a = sim::try_make_hull(offsets_of(first));
    const sim::SharedConvex b = sim::try_make_hull(offsets_of(second));
    if (!a || !b) return;
    const sim::Axis axis = sim::find_separation(a->view(), b->view(), {}, from_double<sim::Length>(kClearance));
    if (to_double(axis.distance) > kClearance / 2) return;
    const Vec3d towards = normalised(to_double(axis.normal));
    const std::array whole{simplified_hull(first).volume, simplified_hull(second).volume};
    const std::array left{stopped_before(first, second, towards), stopped_before(second, first, -towards)};
    const int loser = whole[0] - left[0].volume <= whole[1] - left[1].volume ? 0 : 1;
    for (const int side : {loser, 1 - loser}) {
        const bool is_buried = left[side].volume <= whole[side] / 8;
        if (is_buried && !hulls[side].is_spare) continue;
        hulls[side].corners = is_buried ? std::vector<Vec3d>{} : left[side].corners;
        return;
    }
}

}  // namespace crumple::content
