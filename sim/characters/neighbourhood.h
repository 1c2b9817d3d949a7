#pragma once

#include <functional>
#include <optional>
#include <vector>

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
};

/// What a character could touch in one tick, gathered once. Places are those of its feet, in the world's axes and
/// relative to where they were at the gathering.
class Neighbourhood {
public:
    /// Where a body's origin counts as being, or nothing to leave it out.
    using Locate = std::function<std::optional<WorldPoint>(const Body&)>;

    void gather(const Dynamics& dynamics, const Body& own, const WorldPoint& origin, const Aabb& region,
                const Locate& locate);
    /// An upright capsule or a ball, which must outlive its use.
    void set_figure(const Convex& figure);
    Length radius() const { return figure_->view().radius; }

    std::vector<Obstacle>& obstacles() { return obstacles_; }
    /// From the obstacle to the figure, with its allowed depth added.
    Axis gap(Obstacle& obstacle, const Offset& feet);
    /// Where the obstacle's surface is nearest. Beside the straight part of the figure, that is at its lower end.
    Offset touching_point(const Offset& feet, const Axis& gap) const;
    /// Straight down, at all of the obstacle's body.
    static std::optional<ShapeHit> look_down(const Obstacle& obstacle, const Offset& from, Length length);

private:
    std::vector<BodyId> near_;
    std::vector<Obstacle> obstacles_;
    const Convex* figure_ = nullptr;
};

}  // namespace crumple::sim
