#include "sim/characters/facet.h"

#include <algorithm>

namespace crumple::sim {
namespace {

// The least height over a plane of any point of the spine.
Length lowest_over(const Plane& plane, const Spine& spine) {
    return plane.height_of(spine.low) + spine.length * std::min(plane.normal.y, Ratio{});
}

Plane reversed(const Plane& plane) { return {-plane.normal, -plane.offset}; }

}  // namespace

Facet::Facet(const Triangle& triangle, const Transform& to_body) {
    const bool is_turned = to_body.basis.x != kAxisX || to_body.basis.y != kAxisY;
    const auto through = [&](const Offset& corner, const Direction& normal) {
        return Plane{is_turned ? unrotate(to_body.basis, normal) : normal, dot(corner - to_body.origin, normal)};
    };
    face_ = through(triangle.vertices[0], triangle.faces[0].normal);
    if (face_.normal.y < Ratio{}) face_ = reversed(face_);
    for (std::size_t side = 0; side < sides_.size(); ++side)
        sides_[side] = through(triangle.vertices[side], triangle.outwards[side]);
}

bool Facet::is_abreast(const Offset& point) const {
    return std::ranges::all_of(sides_, [&](const Plane& side) { return side.height_of(point) <= Length{}; });
}

// The triangle lies in its face and behind each side, and those planes are square to each other. So a point that is h
// from the face and d beyond a side is at least sqrt(h^2 + d^2) from it.
bool Facet::is_surely_clear(const Spine& spine, Length tolerance) const {
    const Length reach = spine.radius - tolerance;
    const Length off = std::max({lowest_over(face_, spine), lowest_over(reversed(face_), spine), Length{}});
    if (off >= reach) return true;
    Length beyond;
    for (const Plane& side : sides_) beyond = std::max(beyond, lowest_over(side, spine));
    return beyond >= reach || off.raw * off.raw + beyond.raw * beyond.raw >= reach.raw * reach.raw;
}

std::optional<Axis> Facet::gap(const Spine& spine, Length enough) const {
    const bool is_under = face_.height_of(spine.low) < Length{};
    const Plane face = is_under ? reversed(face_) : face_;
    const Offset end = is_under ? spine.low + Offset{{}, spine.length, {}} : spine.low;
    const Length off = std::max(face.height_of(end), Length{});
    const std::array beyond{sides_[0].height_of(end), sides_[1].height_of(end), sides_[2].height_of(end)};
    const auto side = static_cast<std::size_t>(std::ranges::max_element(beyond) - beyond.begin());
    if (beyond[side] <= Length{})
        return off > Length{} ? std::optional(Axis{off - spine.radius, face.normal}) : std::nullopt;

    // The plane through that side which faces the end. The whole triangle is behind it.
    const Direction& outward = sides_[side].normal;
    const Polar<Length> way = polar(Offset{off, beyond[side], {}});
    const Direction normal = face.normal * way.direction.x + outward * way.direction.y;
    const Length other_end = spine.length * (is_under ? -normal.y : normal.y);
    const Axis axis{way.length + std::min(other_end, Length{}) - spine.radius, normal};
    if (axis.distance > enough) return axis;

    // It is exact if this end is the nearer, and its nearest point on the side's line is on the triangle.
    const auto is_within = [&](std::size_t other) {
        return beyond[other] <= beyond[side] * dot(outward, sides_[other].normal);
    };
    const bool is_exact =
        off > 0.001_m && other_end >= Length{} && is_within((side + 1) % 3) && is_within((side + 2) % 3);
    return is_exact ? std::optional(axis) : std::nullopt;
}

}  // namespace crumple::sim
