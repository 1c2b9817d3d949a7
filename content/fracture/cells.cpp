#include "content/fracture/cells.h"

#include <algorithm>
#include <cmath>

namespace crumple::content {
namespace {

// Blocks about twice as long as they are high, with each course shifted by half a block against the one below.
class RunningBond {
public:
    RunningBond(const Bounds3d& bounds, int course_axis, double height) : bounds_(bounds), course_axis_(course_axis) {
        for (int axis = 0; axis < 3; ++axis) {
            const double wanted = axis == course_axis ? height : 2 * height;
            counts_[axis] = static_cast<int>(std::clamp(std::round(bounds.size()[axis] / wanted), 1.0, kMostInARow));
        }
    }

    // Counts the half blocks at the ends of every other course as whole ones.
    double block_count() const {
        const auto blocks_in = [this](int course) {
            return static_cast<double>(count_in(course, (course_axis_ + 1) % 3)) *
                   count_in(course, (course_axis_ + 2) % 3);
        };
        const int shifted = counts_[course_axis_] / 2;
        return blocks_in(0) * (counts_[course_axis_] - shifted) + blocks_in(1) * shifted;
    }

    // The outermost reach to the sides of `room`.
    std::vector<Polyhedron> blocks(const Bounds3d& room) const {
        const int first = (course_axis_ + 1) % 3;
        const int second = (course_axis_ + 2) % 3;
        std::vector<Polyhedron> found;
        for (int course = 0; course < counts_[course_axis_]; ++course) {
            for (int u = 0; u < count_in(course, first); ++u) {
                for (int v = 0; v < count_in(course, second); ++v) {
                    std::array<int, 3> place{};
                    place[course_axis_] = course;
                    place[first] = u;
                    place[second] = v;
                    const auto corner = [&](int step) {
                        const auto on = [&](int axis) { return joint(course, axis, place[axis] + step, room); };
                        return Vec3d{on(0), on(1), on(2)};
                    };
                    found.push_back(Polyhedron::box({corner(0), corner(1)}));
                }
            }
        }
        return found;
    }

private:
    static constexpr double kMostInARow = 100'000;

    bool is_shifted(int course, int axis) const { return axis != course_axis_ && course % 2 == 1 && counts_[axis] > 1; }
    int count_in(int course, int axis) const { return counts_[axis] + (is_shifted(course, axis) ? 1 : 0); }

    double joint(int course, int axis, int index, const Bounds3d& room) const {
        if (index == 0) return room.min[axis];
        if (index == count_in(course, axis)) return room.max[axis];
        return bounds_.min[axis] +
               bounds_.size()[axis] * (index - (is_shifted(course, axis) ? 0.5 : 0)) / counts_[axis];
    }

    Bounds3d bounds_;
    int course_axis_;
    std::array<int, 3> counts_{};
};

// The smallest blocks of which the solid has at most about `pieces`.
RunningBond fit_bond(const Filling& solid, int pieces) {
    const Vec3d size = solid.bounds.size();
    const std::array<int, 3> axes = axes_by_size(size);
    // Courses are level, but in a floor they run along it.
    const int course_axis = axes[0] == 1 && size[axes[1]] > 4 * size.y ? axes[1] : 1;
    // Of a hollow shape's blocks, the share that has anything in it is at least the share of its box that is solid. It
    // is more if its walls are thinner than a block, which the root allows for. Any excess joins a neighbour.
    const double filled = std::clamp(solid.volume() / (size.x * size.y * size.z), 0.01, 1.0);
    const double most = pieces / std::sqrt(filled);
    double height = largest_component(size);
    constexpr double kStep = 0.98;
    while (RunningBond(solid.bounds, course_axis, height * kStep).block_count() <= most + 0.01) height *= kStep;
    return {solid.bounds, course_axis, height};
}

}  // namespace

std::vector<Polyhedron> cells_of(const Filling& solid, const FractureOptions& options, const Bounds3d& room) {
    if (options.pattern == Pattern::kBrick) return fit_bond(solid, options.pieces).blocks(room);
    return scatter_sites(solid, options).cells(room);
}

}  // namespace crumple::content
