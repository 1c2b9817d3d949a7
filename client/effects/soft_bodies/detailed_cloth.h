#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "client/effects/common/frame_builder.h"
#include "client/effects/soft_bodies/cloth_model.h"
#include "client/effects/soft_bodies/cloth_solver.h"

namespace crumple::client {

/// A cloth that is simulated at one of several levels of detail, and always drawn as the same mesh.
/// Only the constructor allocates.
class DetailedCloth {
public:
    DetailedCloth(std::shared_ptr<const ClothModel> model, const Frame& frame);

    /// For each pin of the model's first level: how far it is from its place at rest, or nothing to let it go.
    void set_pins(std::span<const std::optional<glm::vec3>> shifts);
    /// Starts again from its shape at rest.
    void lay_out(const Frame& frame);

    /// Goes one step towards `level`, or to the coarsest that it has, and then moves on by `seconds`.
    void update(float seconds, const Frame& frame, const Surroundings& surroundings, std::size_t level);
    /// Goes with its frame as it hangs.
    void sleep(const Frame& frame);
    /// Adds its triangles to the latest mesh, whose origin is the frame's position.
    void draw(FrameBuilder& builder, Colour colour) const;

    const ClothModel& model() const { return *model_; }
    const Revision& revision() const { return revision_; }
    std::size_t level() const { return level_; }
    /// Relative to the frame's position, like the vertices, which never move in memory.
    const Box& bounds() const { return solvers_[level_].particles().bounds(); }
    std::span<const ClothVertex> vertices() const { return vertices_; }

private:
    void switch_to(std::size_t level);
    /// Where the particles put the drawn points.
    void drive_points();
    void fill_vertices();

    std::shared_ptr<const ClothModel> model_;
    std::vector<ClothSolver> solvers_;
    std::size_t level_ = 0;
    Revision revision_;

    // For each drawn point.
    std::vector<ClothVertex> vertices_;
    std::vector<glm::vec3> points_;
    std::vector<glm::vec3> normals_;
    /// How far a switch would have moved and turned it, in the frame. `blend_` of that is still held back.
    std::vector<glm::vec3> point_lags_;
    std::vector<glm::vec3> normal_lags_;
    float blend_ = 0;

    /// For a switch: the new level's particles.
    std::vector<glm::vec3> new_points_;
    std::vector<glm::vec3> new_velocities_;
};

}  // namespace crumple::client
