#include "client/effects/soft_bodies/cloth_solver.h"

#include <utility>

#include <fmt/core.h>

#include "crumple/error.h"

namespace crumple::client {

ClothSolver::ClothSolver(const ClothMesh& mesh, const ClothSettings& settings, const Frame& frame)
    : particles_(mesh.graph, settings, frame),
      radii_(mesh.radii),
      paths_(mesh.flat_scale > 0 ? std::vector<Edge>{} : mesh.graph.stretch),
      laid_out_(mesh.graph.points.size()),
      flat_scale_(mesh.flat_scale),
      is_elastic_(settings.stretch_compliance > 0) {
    for (const glm::vec3 point : mesh.graph.points) holds_.push_back({point, point});
    for (const std::uint32_t particle : mesh.pinned) set_pinned(particle, true);
    lay_out(frame);
}

void ClothSolver::set_pinned(std::uint32_t particle, bool pinned) {
    if (particle >= holds_.size()) {
        throw InputError(fmt::format("a cloth of {} particles has no particle {}", holds_.size(), particle));
    }
    if (particles_.is_pinned(particle) == pinned) return;
    particles_.set_pinned(particle, pinned);
    pins_changed_ = true;
}

void ClothSolver::pin(std::uint32_t particle, glm::vec3 point) {
    constexpr float kFurthest = 100'000;
    set_pinned(particle, true);
    holds_[particle].point = limited(point, kFurthest);
    points_moved_ = true;
}

void ClothSolver::release(std::uint32_t particle) { set_pinned(particle, false); }

void ClothSolver::pose(std::span<const glm::vec3> points) {
    for (std::size_t i = 0; i < std::min(points.size(), holds_.size()); ++i) holds_[i].point = points[i];
    points_moved_ = true;
}

void ClothSolver::lay_out(const Frame& frame) {
    Box bounds;
    for (const Hold& hold : holds_) bounds.include(hold.rest);
    const float size = bounds.radius();
    for (std::size_t i = 0; i < holds_.size(); ++i) {
        // Cloth that is exactly flat could never buckle.
        const glm::vec3 rest = holds_[i].rest;
        const float ripple = 0.002F * size * std::sin(9 * rest[0] / size) * std::sin(7 * rest[1] / size);
        laid_out_[i] = frame.rotation * (holds_[i].point + glm::vec3{0, 0, ripple});
    }
    particles_.carry(frame);
    particles_.place(laid_out_, {});
    is_untied_ = true;
}

void ClothSolver::succeed(const ClothSolver& other, std::span<const glm::vec3> points,
                          std::span<const glm::vec3> velocities) {
    particles_.succeed(other.particles_);
    particles_.place(points, velocities);
    is_untied_ = true;
}

void ClothSolver::find_tethers() {
    const auto shorten = [](Hold& hold, std::uint32_t pin, float distance) {
        if (distance >= hold.tether_length) return false;
        hold.tether = pin;
        hold.tether_length = distance;
        return true;
    };
    for (std::uint32_t i = 0; i < holds_.size(); ++i) {
        holds_[i].tether = i;
        holds_[i].tether_length = particles_.is_pinned(i) ? 0 : DistanceLimits::kLoose;
    }
    if (is_elastic_) return;
    for (std::uint32_t pin = 0; flat_scale_ > 0 && pin < holds_.size(); ++pin) {
        if (!particles_.is_pinned(pin)) continue;
        for (Hold& hold : holds_) shorten(hold, pin, flat_scale_ * length(hold.rest - holds_[pin].rest));
    }
    for (bool changed = true; std::exchange(changed, false);) {
        for (const Edge& edge : paths_) {
            Hold& a = holds_[edge.a];
            Hold& b = holds_[edge.b];
            if (shorten(a, b.tether, b.tether_length + edge.length)) changed = true;
            if (shorten(b, a.tether, a.tether_length + edge.length)) changed = true;
        }
    }
}

void ClothSolver::tie() {
    using Limit = ParticleSolver::Limit;
    for (std::uint32_t i = 0; i < holds_.size(); ++i) {
        const Hold& hold = holds_[i];
        particles_.tie(Limit::kTether, i, particles_.points()[hold.tether], hold.tether_length);
        if (radii_.empty()) continue;
        particles_.tie(Limit::kSecond, i, particles_.frame().rotation * hold.point, radii_[i]);
    }
}

void ClothSolver::update(float seconds, const Frame& frame, const Surroundings& surroundings) {
    using Limit = ParticleSolver::Limit;
    if (std::exchange(pins_changed_, false)) {
        find_tethers();
        is_untied_ = true;
    }
    if (std::exchange(is_untied_, false)) {
        tie();
        points_moved_ = true;
    }
    if (std::exchange(points_moved_, false)) {
        for (std::uint32_t i = 0; i < holds_.size(); ++i) {
            particles_.lead(Limit::kTether, i, holds_[holds_[i].tether].point);
            if (!radii_.empty()) particles_.lead(Limit::kSecond, i, holds_[i].point);
        }
    }
    particles_.update(seconds, frame, surroundings);
}

}  // namespace crumple::client
