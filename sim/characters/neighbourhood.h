#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "sim/characters/facet.h"
#include "sim/collision/separation.h"
#include "sim/dynamics/dynamics.h"

namespace crumple::sim {

/// One convex piece or triangle near a character.
struct Obstacle {
    const Body* body = nullptr;
    /// From the neighbourhood's frame to the body's.
    Transform to_body;
    std::uint32_t piece = 0;
    /// An overlap that the character is already in, which counts as touching so that it can move meanwhile.
    Length allowed_depth;
    /// The last answer of gap(), since a move asks about one place several times.
    std::optional<Offset> asked;
    Axis answer;
    /// For a triangle.
    std::optional<Facet> facet;
};

/// What a character could touch in one tick, gathered once. Places are those of its feet, in the world's axes and
/// relative to where they were at the gathering.
///
/// A fine mesh can have thousands of triangles there, of which few matter. None of those is an obstacle until reveal()
/// finds that it is the nearest to the figure at some place.
class Neighbourhood {
public:
    /// A gap under this counts as a touch.
    static constexpr Length kTouchingGap = 0.005_m;

    /// Where a body's origin counts as being, or nothing to leave it out.
    using Locate = std::function<std::optional<WorldPoint>(const Body&)>;

    void gather(const Dynamics& dynamics, const Body& own, const WorldPoint& origin, const Aabb& region,
                const Locate& locate);
    /// An upright capsule or a ball, which must outlive its use.
    void set_figure(const Convex& figure);
    Length radius() const { return figure_->view().radius; }

    bool has_fine_mesh() const { return !fine_meshes_.empty(); }
    std::vector<Obstacle>& obstacles() { return obstacles_; }
    /// Adds each fine mesh's nearest triangle, if that touches the figure here and no obstacle from the mesh is as
    /// near. Returns whether it added any. References to obstacles do not last past it.
    bool reveal(const Offset& feet);
    /// Sets each obstacle's allowed depth to its depth at this place, if that is over `tolerance`. All of a fine mesh
    /// has that of its deepest triangle.
    void allow_depths(const Offset& feet, Length tolerance);
    /// From the obstacle to the figure, with its allowed depth added. Unless they touch, it may be too small.
    Axis gap(Obstacle& obstacle, const Offset& feet);
    /// True only if the figure is at most `tolerance` into the obstacle. For a triangle it costs far less than gap().
    bool is_surely_clear(Obstacle& obstacle, const Offset& feet, Length tolerance);
    /// The face of the obstacle that a figure here would rest on, if it is no steeper than this and the touch would be
    /// inside its rim.
    std::optional<Plane> face_under(const Obstacle& obstacle, const Offset& feet, Ratio least_upness) const;
    /// How far the figure is above the place where it would touch a plane that faces up.
    Length height_over(const Plane& plane, const Offset& feet) const;
    /// Where the obstacle's surface is nearest. Beside the straight part of the figure, that is at its lower end.
    Offset touching_point(const Offset& feet, const Axis& gap) const;
    /// Straight down, at all of the obstacle's body.
    static std::optional<ShapeHit> look_down(const Obstacle& obstacle, const Offset& from, Length length);
    /// Whether the point is inside a piece of this body, or of one that cannot be pushed aside.
    bool is_buried(const Offset& point, const Body& body) const;
    /// Whether look_down() meets any of the bodies.
    bool is_over_anything(const Offset& from, Length length) const;

private:
    void add_obstacle(const Body& body, const Transform& to_body, std::uint32_t piece, Length allowed_depth);
    Spine spine_at(const Offset& feet) const { return {feet + Offset{{}, radius(), {}}, spine_length_, radius()}; }
    bool is_far_aside(const Obstacle& obstacle, const Offset& feet) const;
    Axis search_gap(const Obstacle& obstacle, const Offset& feet) const;
    /// The least of the gaps of the mesh's obstacles and `most`, with no depth allowed.
    Length least_gap(const Obstacle& mesh, const Offset& feet, Length most);

    /// For each, what its triangles have in common. `asked` is the last place that was searched.
    std::vector<Obstacle> fine_meshes_;
    std::vector<BodyId> near_;
    std::vector<Obstacle> obstacles_;
    std::vector<std::uint32_t> pieces_;
    const Convex* figure_ = nullptr;
    Length spine_length_;
};

}  // namespace crumple::sim
