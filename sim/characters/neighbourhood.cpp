#include "sim/characters/neighbourhood.h"

#include <algorithm>
#include <array>
#include <utility>

#include "sim/math/assert.h"

namespace crumple::sim {
namespace {

// A mesh with more than this in a neighbourhood is fine: to search it costs less than to ask each of them.
constexpr std::size_t kMostListedTriangles = 48;
// A triangle must be nearer than another by this to count as nearer. It is over the rounding of a mesh's boxes, so that
// a search passes by all that lies in one plane with its best.
constexpr Length kNearerBy = 0.000008_m;

// Past this, any plane that parts the figure from an obstacle will do. Only what it touches needs the nearest points.
constexpr Length kExactWithin = Neighbourhood::kTouchingGap * 2;

std::int64_t raw_dot(const Offset& a, const Offset& b) {
    return a.x.raw * b.x.raw + a.y.raw * b.y.raw + a.z.raw * b.z.raw;
}

bool are_within(const Aabb& a, const Aabb& b, Length distance) {
    const auto apart_on = [&](Length Offset::* axis) {
        return std::max(std::max(a.low.*axis - b.high.*axis, b.low.*axis - a.high.*axis), Length{});
    };
    const Offset apart{apart_on(&Offset::x), apart_on(&Offset::y), apart_on(&Offset::z)};
    return apart.x < distance && apart.y < distance && apart.z < distance &&
           raw_dot(apart, apart) < distance.raw * distance.raw;
}

// Branch and bound for the triangle that is nearest to a figure's axis. Each bound only rules out triangles.
class NearestTriangle {
public:
    NearestTriangle(const Shape& shape, const ConvexView& figure, const Transform& placement, Length gap)
        : shape_(shape),
          figure_(figure),
          placement_(placement),
          axis_(core_segment(figure, placement)),
          ends_{axis_.from, axis_.at(axis_.length)},
          distance_(figure.radius + gap) {}

    std::optional<std::uint32_t> find() {
        const Aabb around_axis = bounds_of(ends_);
        const Aabb upright_axis = bounds_of(figure_.vertices);
        const Transform to_figure = inverse(placement_);
        // The box around an axis that is not along one of the mesh's own is a poor bound.
        const bool is_tilted = largest_component(axis_.direction) < 0.99999_ratio;
        shape_.search_pieces(
            [&](const Aabb& box) {
                return are_within(box, around_axis, distance_) &&
                       (!is_tilted || are_within(box.transformed(to_figure), upright_axis, distance_));
            },
            [this](std::uint32_t index) {
                if (consider(index) && leaps_left_-- > 0) leap_from(index);
            });
        return nearest_;
    }

private:
    // Returns whether it is the nearest of those that have been measured, even if not near enough to count.
    bool consider(std::uint32_t index) {
        const std::array<Offset, 3> corners = shape_.corners_of(index);
        if (is_behind_least(corners) || is_far_aside(corners)) return false;
        const Axis gap = find_axis(shape_.triangle(index).view(), figure_, placement_, figure_.radius);
        if (least_ && gap.distance >= least_->distance) return false;
        least_ = gap;
        axis_height_ = std::min(dot(ends_[0], gap.normal), dot(ends_[1], gap.normal));
        if (figure_.radius + gap.distance < distance_) {
            distance_ = figure_.radius + gap.distance - kNearerBy;
            nearest_ = index;
        }
        return true;
    }

    // Where the surface is flat, the nearest triangle is where this one's plane is nearest. To try that at once spares
    // the search from creeping up on it.
    void leap_from(std::uint32_t index) {
        const Plane plane = shape_.plane_of(index);
        const Offset& end = abs(plane.height_of(ends_[0])) <= abs(plane.height_of(ends_[1])) ? ends_[0] : ends_[1];
        const Offset place = end - along(plane.normal, plane.height_of(end));
        const Aabb region = Aabb{place, place}.inflated(0.001_m);
        shape_.search_pieces([&](const Aabb& box) { return box.overlaps(region); },
                             [this](std::uint32_t other) { consider(other); });
    }

    // This rules out the rest of a flat wall, which is equally near all the way up the figure.
    bool is_behind_least(const std::array<Offset, 3>& corners) const {
        if (!least_) return false;
        const auto height = [&](std::size_t corner) { return dot(corners[corner], least_->normal); };
        return axis_height_ - std::max(height(0), std::max(height(1), height(2))) >= distance_;
    }

    // Let p be the axis's nearest point to a corner c, and m = p - c. The whole axis lies beyond the plane through p
    // that faces along m, so no point v of the triangle is nearer to it than (p - v).m / |m|, which is least at a
    // corner.
    bool is_far_aside(const std::array<Offset, 3>& corners) const {
        // The products of a larger one would not fit.
        if (largest_component(corners[1] - corners[0]) + largest_component(corners[2] - corners[0]) > 8_m) return false;
        if (distance_ <= Length{}) return true;
        const Offset p = axis_.nearest_to(corners[0]);
        const Offset m = p - corners[0];
        const std::int64_t square = raw_dot(m, m);
        const std::int64_t least = std::min({square, raw_dot(p - corners[1], m), raw_dot(p - corners[2], m)});
        const std::int64_t longest_m = std::min(least / distance_.raw, (64_m).raw);
        return longest_m > 0 && longest_m * longest_m >= square;
    }

    const Shape& shape_;
    const ConvexView& figure_;
    Transform placement_;
    Segment axis_;
    std::array<Offset, 2> ends_;
    /// From the axis: a triangle counts only if it is nearer.
    Length distance_;
    std::optional<std::uint32_t> nearest_;
    /// The least gap that has been measured, and how far the axis is along its normal.
    std::optional<Axis> least_;
    Length axis_height_;
    int leaps_left_ = 3;
};

}  // namespace

void Neighbourhood::gather(const Dynamics& dynamics, const Body& own, const WorldPoint& origin, const Aabb& region,
                           const Locate& locate) {
    obstacles_.clear();
    fine_meshes_.clear();
    const QueryFilter filter{own.traits.filter, own.id};
    dynamics.list_bodies_near(origin + region.centre(), largest_component(region.size()) / 2, filter, near_);
    for (const BodyId id : near_) {
        const Body& body = dynamics.body(id);
        const std::optional<WorldPoint> place = locate(body);
        if (!place) continue;
        const Offset shift = offset_between(*place, origin);
        const bool is_turned = body.rotation != Quat{};
        const Transform to_body =
            is_turned ? Transform{inverse(body.basis), unrotate(body.basis, shift)} : Transform{.origin = shift};
        const Aabb local = is_turned ? region.transformed(to_body) : region.moved(shift);
        pieces_.clear();
        const auto is_fine = [&] { return pieces_.size() > kMostListedTriangles && body.shape->is_mesh(); };
        body.shape->search_pieces([&](const Aabb& box) { return box.overlaps(local) && !is_fine(); },
                                  [&](std::uint32_t index) { pieces_.push_back(index); });
        if (is_fine()) {
            fine_meshes_.push_back({&body, to_body});
        } else {
            for (const std::uint32_t piece : pieces_) add_obstacle(body, to_body, piece, {});
        }
    }
}

void Neighbourhood::add_obstacle(const Body& body, const Transform& to_body, std::uint32_t piece,
                                 Length allowed_depth) {
    obstacles_.push_back({&body, to_body, piece, allowed_depth});
    if (body.shape->is_mesh()) obstacles_.back().facet.emplace(body.shape->triangle(piece), to_body);
}

void Neighbourhood::set_figure(const Convex& figure) {
    CRUMPLE_ASSERT(!figure.view().is_hull() && figure.view().radius > Length{});
    figure_ = &figure;
    spine_length_ = abs(figure.view().vertices.back().y - figure.view().vertices.front().y);
    for (Obstacle& obstacle : obstacles_) obstacle.asked.reset();
    for (Obstacle& mesh : fine_meshes_) mesh.asked.reset();
}

bool Neighbourhood::reveal(const Offset& feet) {
    const std::size_t count = obstacles_.size();
    for (Obstacle& mesh : fine_meshes_) {
        if (std::exchange(mesh.asked, feet) == feet) continue;
        NearestTriangle search(*mesh.body->shape, figure_->view(), {mesh.to_body.basis, mesh.to_body.apply(feet)},
                               least_gap(mesh, feet, kTouchingGap) - kNearerBy);
        if (const auto nearest = search.find()) add_obstacle(*mesh.body, mesh.to_body, *nearest, mesh.allowed_depth);
    }
    return obstacles_.size() > count;
}

Length Neighbourhood::least_gap(const Obstacle& mesh, const Offset& feet, Length most) {
    for (Obstacle& obstacle : obstacles_) {
        if (obstacle.body == mesh.body) most = std::min(most, gap(obstacle, feet).distance - obstacle.allowed_depth);
    }
    return most;
}

void Neighbourhood::allow_depths(const Offset& feet, Length tolerance) {
    const auto depth_of = [tolerance](Length gap) { return -gap > tolerance ? -gap : Length{}; };
    reveal(feet);
    for (Obstacle& obstacle : obstacles_)
        obstacle.allowed_depth = depth_of(gap(obstacle, feet).distance - obstacle.allowed_depth);
    for (Obstacle& mesh : fine_meshes_) {
        mesh.allowed_depth = depth_of(least_gap(mesh, feet, {}));
        for (Obstacle& obstacle : obstacles_) {
            if (obstacle.body == mesh.body) obstacle.allowed_depth = mesh.allowed_depth;
        }
    }
}

Axis Neighbourhood::gap(Obstacle& obstacle, const Offset& feet) {
    CRUMPLE_ASSERT(figure_ != nullptr);
    if (obstacle.asked != feet) {
        if (obstacle.asked && !obstacle.facet) {
            const Length clear = obstacle.answer.distance + dot(feet - *obstacle.asked, obstacle.answer.normal);
            if (clear > kExactWithin && obstacle.answer.distance > Length{})
                return {clear + obstacle.allowed_depth, obstacle.answer.normal};
        }
        const std::optional<Axis> quick =
            obstacle.facet ? obstacle.facet->gap(spine_at(feet), kTouchingGap) : std::nullopt;
        obstacle.answer = quick ? *quick : search_gap(obstacle, feet);
        obstacle.asked = feet;
    }
    return {obstacle.answer.distance + obstacle.allowed_depth, obstacle.answer.normal};
}

Axis Neighbourhood::search_gap(const Obstacle& obstacle, const Offset& feet) const {
    const Transform placement{obstacle.to_body.basis, obstacle.to_body.apply(feet)};
    Axis local;
    obstacle.body->shape->visit_piece(obstacle.piece, [&](const ConvexView& piece, PartIndex, std::uint32_t) {
        local = find_axis(piece, figure_->view(), placement, piece.faces.size() == 2 ? radius() : kExactWithin);
        // A figure that stands through a triangle belongs on the side of its middle, however short another way is.
        if (piece.faces.size() == 2 && local.distance <= -radius()) {
            const Offset middle = placement.apply(figure_->view().centre);
            const HullFace& face = piece.faces[piece.faces[0].height_of(middle) < Length{} ? 1 : 0];
            local = {face.height_of(placement.origin) - figure_->view().extent(unrotate(placement.basis, -face.normal)),
                     face.normal};
        }
    });
    return {local.distance, unrotate(placement.basis, local.normal)};
}

bool Neighbourhood::is_surely_clear(Obstacle& obstacle, const Offset& feet, Length tolerance) {
    if (obstacle.facet ? obstacle.facet->is_surely_clear(spine_at(feet), tolerance) : is_far_aside(obstacle, feet))
        return true;
    return gap(obstacle, feet).distance >= -tolerance;
}

// For an upright body: whether the figure's circle misses its box, seen from above.
bool Neighbourhood::is_far_aside(const Obstacle& obstacle, const Offset& feet) const {
    if (obstacle.to_body.basis.y != kAxisY) return false;
    const Aabb& bounds = obstacle.body->shape->bounds();
    Offset centre = obstacle.to_body.apply(feet);
    centre.y = bounds.low.y;
    return !are_within(bounds, {centre, centre}, radius());
}

Length Neighbourhood::height_over(const Plane& plane, const Offset& feet) const {
    const Length gap = plane.height_of(spine_at(feet).low) - radius();
    return plane.normal.y == Ratio::one() ? gap : to<Length>(gap / plane.normal.y);
}

std::optional<Plane> Neighbourhood::face_under(const Obstacle& obstacle, const Offset& feet, Ratio least_upness) const {
    const auto touch_on = [&](const Plane& plane) {
        return spine_at(feet).low - Offset{{}, height_over(plane, feet), {}} - along(plane.normal, radius());
    };
    if (obstacle.facet) {
        const Plane& face = obstacle.facet->face();
        return face.normal.y >= least_upness && obstacle.facet->is_abreast(touch_on(face)) ? std::optional(face)
                                                                                           : std::nullopt;
    }
    std::optional<Plane> found;
    const Transform& to_body = obstacle.to_body;
    obstacle.body->shape->visit_piece(obstacle.piece, [&](const ConvexView& piece, PartIndex, std::uint32_t) {
        if (piece.is_cylinder() || piece.radius > Length{}) return;
        for (const HullFace& face : piece.faces) {
            if (found || dot(face.normal, to_body.basis.y) < least_upness) continue;
            const Plane plane{unrotate(to_body.basis, face.normal), -face.height_of(to_body.origin)};
            if (piece.is_over(face, to_body.apply(touch_on(plane)), {})) found = plane;
        }
    });
    return found;
}

Offset Neighbourhood::touching_point(const Offset& feet, const Axis& gap) const {
    const Length centre = gap.normal.y < -0.01_ratio ? figure_->bounds().high.y - radius() : radius();
    return feet + Offset{{}, centre, {}} - along(gap.normal, radius() + gap.distance);
}

std::optional<ShapeHit> Neighbourhood::look_down(const Obstacle& obstacle, const Offset& from, Length length) {
    const Transform& to_body = obstacle.to_body;
    std::optional<ShapeHit> hit = cast_ray(*obstacle.body->shape, {to_body.apply(from), -to_body.basis.y, length});
    if (hit) {
        hit->point = to_body.unapply(hit->point);
        hit->normal = unrotate(to_body.basis, hit->normal);
    }
    return hit;
}

bool Neighbourhood::is_buried(const Offset& point, const Body& body) const {
    return std::ranges::any_of(obstacles_, [&](const Obstacle& obstacle) {
        if (obstacle.body->shape->is_mesh() || (obstacle.body != &body && obstacle.body->is_dynamic())) return false;
        const Offset local = obstacle.to_body.apply(point);
        bool is_inside = false;
        obstacle.body->shape->visit_piece(obstacle.piece, [&](const ConvexView& piece, PartIndex, std::uint32_t) {
            is_inside = piece.is_hull() && std::ranges::all_of(piece.faces, [&](const HullFace& face) {
                            return face.height_of(local) < Length{};
                        });
        });
        return is_inside;
    });
}

bool Neighbourhood::is_over_anything(const Offset& from, Length length) const {
    const Body* seen = nullptr;
    const auto is_under = [&](const Obstacle& obstacle) {
        return std::exchange(seen, obstacle.body) != obstacle.body && look_down(obstacle, from, length);
    };
    return std::ranges::any_of(obstacles_, is_under) || std::ranges::any_of(fine_meshes_, is_under);
}

}  // namespace crumple::sim
