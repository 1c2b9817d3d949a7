#include "client/effects/soft_bodies/detailed_cloth.h"

#include <algorithm>
#include <utility>

namespace crumple::client {

DetailedCloth::DetailedCloth(std::shared_ptr<const ClothModel> model, const Frame& frame)
    : model_(std::move(model)),
      points_(model_->drawn.points.size()),
      normals_(points_.size()),
      point_lags_(points_.size()),
      normal_lags_(points_.size()) {
    std::size_t most = 0;
    for (const ClothModel::Level& level : model_->levels) {
        solvers_.emplace_back(level.mesh, model_->settings, frame);
        most = std::max(most, level.mesh.graph.points.size());
    }
    new_points_.resize(most);
    new_velocities_.resize(most);
    for (const auto& uv : model_->drawn.uvs) vertices_.push_back({.uv = uv});
    fill_vertices();
}

void DetailedCloth::set_pins(std::span<const std::optional<glm::vec3>> shifts) {
    for (std::size_t i = 0; i < solvers_.size(); ++i) {
        const ClothModel::Level& level = model_->levels[i];
        for (std::size_t pin = 0; pin < level.pin_sources.size(); ++pin) {
            const std::uint32_t particle = level.mesh.pinned[pin];
            if (const std::optional<glm::vec3>& shift = shifts[level.pin_sources[pin]]) {
                solvers_[i].pin(particle, level.mesh.graph.points[particle] + *shift);
            } else {
                solvers_[i].release(particle);
            }
        }
    }
}

void DetailedCloth::lay_out(const Frame& frame) {
    solvers_[level_].lay_out(frame);
    blend_ = 0;
    fill_vertices();
}

void DetailedCloth::update(float seconds, const Frame& frame, const Surroundings& surroundings, std::size_t level) {
    constexpr float kBlendSeconds = 0.5F;
    level = std::min(level, solvers_.size() - 1);
    if (level != level_ && blend_ == 0 && seconds > 0) switch_to(level > level_ ? level_ + 1 : level_ - 1);
    if (seconds > 0) blend_ = std::max(0.0F, blend_ - seconds / kBlendSeconds);
    solvers_[level_].update(seconds, frame, surroundings);
    fill_vertices();
}

void DetailedCloth::sleep(const Frame& frame) {
    const Frame& last = solvers_[level_].particles().frame();

    if (frame.position == last.position && frame.rotation == last.rotation) return;
    solvers_[level_].carry(frame);
    fill_vertices();
}

void DetailedCloth::switch_to(std::size_t level) {
    const ClothSolver& old = solvers_[level_];
    const ParticleSolver& particles = old.particles();
    const ClothModel::Level& next = model_->levels[level];
    const std::vector<Binding>& bindings = level > level_ ? next.on_finer : next.on_coarser;
    for (std::size_t i = 0; i < bindings.size(); ++i) {
        new_points_[i] = bindings[i].position(particles.points(), particles.normals());
        new_velocities_[i] = bindings[i].mix([&](std::uint32_t corner) { return particles.velocity(corner); });
    }
    solvers_[level].succeed(old, new_points_, new_velocities_);
    level_ = level;

    drive_points();
    const glm::quat rotation = particles.frame().rotation;
    for (std::size_t i = 0; i < vertices_.size(); ++i) {
        point_lags_[i] = conjugate(rotation) * (to_glm(vertices_[i].position) - points_[i]);
        normal_lags_[i] = conjugate(rotation) * (to_glm(vertices_[i].normal) - normals_[i]);
    }
    blend_ = 1;
}

void DetailedCloth::drive_points() {
    const ParticleSolver& particles = solvers_[level_].particles();
    const std::vector<Binding>& bindings = model_->levels[level_].drawn;
    if (bindings.empty()) {
        std::ranges::copy(particles.points(), points_.begin());
        std::ranges::copy(particles.normals(), normals_.begin());
        return;
    }
    for (std::size_t i = 0; i < bindings.size(); ++i) {
        points_[i] = bindings[i].position(particles.points(), particles.normals());
        normals_[i] = bindings[i].normal(particles.normals());
    }
    if (!model_->has_own_normals) return;
    sum_face_normals(points_, model_->drawn.indices, normals_);
    for (glm::vec3& normal : normals_) normal = direction_of(normal);
}

void DetailedCloth::fill_vertices() {
    revision_.move();
    const ParticleSolver& particles = solvers_[level_].particles();
    const bool is_direct = blend_ == 0 && model_->levels[level_].drawn.empty();
    if (!is_direct) drive_points();
    const glm::quat rotation = particles.frame().rotation;
    for (std::size_t i = 0; blend_ > 0 && i < points_.size(); ++i) {
        points_[i] += rotation * point_lags_[i] * blend_;
        normals_[i] = direction_of(normals_[i] + rotation * normal_lags_[i] * blend_);
    }
    const glm::vec3* point = is_direct ? particles.points().data() : points_.data();
    const glm::vec3* normal = is_direct ? particles.normals().data() : normals_.data();
    for (ClothVertex& vertex : vertices_) {
        vertex.position = to_array(*point++);
        vertex.normal = to_array(*normal++);
    }
}

void DetailedCloth::draw(FrameBuilder& builder, Colour colour) const {
    const std::vector<std::uint32_t>& indices = model_->drawn.indices;
    const FrameBuilder::Room room = builder.add(vertices_.size(), indices.size());
    for (std::size_t i = 0; i < vertices_.size(); ++i) {
        room.vertices[i] = {vertices_[i].position, vertices_[i].normal, vertices_[i].uv, colour};
    }
    room.copy_indices(indices);
}

}  // namespace crumple::client
