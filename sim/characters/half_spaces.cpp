#include "sim/characters/half_spaces.h"

namespace crumple::sim {
namespace {

constexpr Length kOnBoundary = 0.00001_m;

// Moves the point along a line until it is on the boundary. False if the two are all but parallel.
bool move_onto(const HalfSpace& space, const Direction& line, Offset& point) {
    const Ratio rate = dot(line, space.normal);
    if (abs(rate) < 0.005_ratio) return false;
    point += along(line, to<Length>(std::clamp(space.shortfall(point) / rate, wide(-100_m), wide(100_m))));
    return true;
}

}  // namespace

// If the answer for the earlier ones is outside the next, the new answer is on that one's boundary.
std::optional<Offset> nearest_inside(std::span<const HalfSpace> spaces, const Offset& target) {
    Offset point = target;
    const auto is_outside = [&](const HalfSpace& space) { return space.shortfall(point) > kOnBoundary; };
    for (std::size_t first = 0; first < spaces.size(); ++first) {
        const HalfSpace& plane = spaces[first];
        if (!is_outside(plane)) continue;
        const Offset on_plane = target + along(plane.normal, plane.shortfall(target));
        point = on_plane;
        for (std::size_t second = 0; second < first; ++second) {
            if (!is_outside(spaces[second])) continue;
            const Direction crease = direction_of(cross(plane.normal, spaces[second].normal));
            point = on_plane;
            if (!move_onto(spaces[second], cross(crease, plane.normal), point)) return std::nullopt;
            for (const HalfSpace& third : spaces.first(second)) {
                if (is_outside(third) && !move_onto(third, crease, point)) return std::nullopt;
            }
        }
    }
    return point;
}

}  // namespace crumple::sim
