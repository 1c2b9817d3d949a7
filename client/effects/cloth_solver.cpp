#include "client/effects/cloth_solver.h"

#include <algorithm>
#include <limits>

#include <fmt/core.h>

#include "crumple/error.h"

namespace crumple::client {

ClothSolver::ClothSolver(const ClothMesh& mesh, const ClothSettings& settings, Float4 rotation)
    : settings_(settings),
      indices_(mesh.indices),
      free_inverse_mass_(static_cast<float>(mesh.points.size()) / (mesh.area * settings.density)),
      inverse_masses_(mesh.points.size() + 1, free_inverse_mass_),
      stretch_(mesh.stretch, static_cast<std::uint32_t>(mesh.points.size())),
      soft_(mesh.soft, static_cast<std::uint32_t>(mesh.points.size())) {
    const float size = std::sqrt(mesh.area);
    for (const Float4 point : mesh.points) {
        particles_.push_back({.rest = point});
        // Cloth that is exactly flat could never buckle.
        const float ripple = 0.002F * size * std::sin(9 * point[0] / size) * std::sin(7 * point[1] / size);
        positions_.push_back(rotated(point + Float4{0, 0, ripple, 0}, rotation));
    }
    positions_.push_back(Float4{});
    for (const std::uint32_t particle : mesh.pinned) pin(particle, mesh.points[particle]);
    update_normals();
}

void ClothSolver::set_inverse_mass(std::uint32_t particle, float inverse_mass) {
    if (particle >= particles_.size()) {
        throw InputError(fmt::format("a cloth of {} particles has no particle {}", particles_.size(), particle));
    }
    pins_changed_ = pins_changed_ || inverse_masses_[particle] != inverse_mass;
    inverse_masses_[particle] = inverse_mass;
}

void ClothSolver::pin(std::uint32_t particle, Float4 point) {
    constexpr float kFurthest = 100'000;
    set_inverse_mass(particle, 0);
    particles_[particle].pin = limited(point, kFurthest);
}

void ClothSolver::release(std::uint32_t particle) { set_inverse_mass(particle, free_inverse_mass_); }

void ClothSolver::adopt_pins() {
    pins_changed_ = false;
    stretch_.set_inverse_masses(inverse_masses_);
    soft_.set_inverse_masses(inverse_masses_);
    has_tethers_ = false;
    if (settings_.stretch_compliance > 0) return;
    for (Particle& particle : particles_) particle.tether_length = std::numeric_limits<float>::infinity();
    for (std::uint32_t pin = 0; pin < particles_.size(); ++pin) {
        if (!is_pinned(pin)) continue;
        has_tethers_ = true;
        for (Particle& particle : particles_) {
            const float distance = length(particle.rest - particles_[pin].rest);
            if (distance >= particle.tether_length) continue;
            particle.tether = pin;
            particle.tether_length = distance;
        }
    }
}

void ClothSolver::carry(Float4 from_rotation, Float4 to_rotation) {
    const auto turn = [&](Float4& v) { v = rotated(unrotated(v, from_rotation), to_rotation); };
    for (std::size_t i = 0; i < particles_.size(); ++i) {
        turn(positions_[i]);
        turn(particles_[i].velocity);
        turn(particles_[i].normal);
    }
}

void ClothSolver::add_velocity(Float4 change) {
    for (Particle& particle : particles_) particle.velocity += change;
}

void ClothSolver::advance(float seconds, float pin_share, const Surroundings& surroundings, const Wind& wind) {
    if (pins_changed_) adopt_pins();
    // Cloth whips at about the air's speed, and stretches by the square of how far it moves in a substep.
    constexpr float kGentleAir = 4;
    constexpr float kMostExtra = 5;
    const float extra = std::clamp(length(wind.mean() - surroundings.origin_velocity) / kGentleAir, 1.0F, kMostExtra);
    const float substeps = std::max(1.0F, std::round(seconds * 60 * static_cast<float>(settings_.substeps) * extra));
    const float substep = seconds / substeps;
    feel_air(substep, surroundings, wind);
    for (std::size_t i = 0; i < particles_.size(); ++i) {
        if (!is_pinned(i)) continue;
        particles_[i].flow =
            (rotated(particles_[i].pin, surroundings.rotation) - positions_[i]) * (pin_share / seconds);
    }
    const float damped_rate = std::exp(-settings_.damping * substep) / substep;
    for (int step = 0; step < static_cast<int>(substeps); ++step) {
        predict(substep, surroundings.gravity);
        if (has_tethers_) apply_tethers();
        stretch_.begin_step(positions_, substep, settings_.over_relaxation);
        soft_.begin_step(positions_, substep, 1);
        stretch_.finish_step(positions_, substep);
        for (std::size_t i = 0; i < particles_.size(); ++i) {
            particles_[i].velocity =
                limited((positions_[i] - particles_[i].previous) * damped_rate, settings_.max_speed);
        }
    }
    update_normals();
}

void ClothSolver::feel_air(float substep, const Surroundings& surroundings, const Wind& wind) {
    constexpr float kAirDensity = 1.2F;
    const float scale = 0.5F * kAirDensity / settings_.density * substep;
    for (std::size_t i = 0; i < particles_.size(); ++i) {
        Particle& particle = particles_[i];
        particle.flow = wind.at(positions_[i]) - surroundings.origin_velocity;
        const float rate = scale * length(particle.flow - particle.velocity);
        // Implicit, so that light cloth in a gale comes to the air's speed and never overshoots it.
        const auto share = [rate](float coefficient) { return rate * coefficient / (1 + rate * coefficient); };
        particle.skin_drag = share(settings_.skin_drag);
        particle.normal_drag = share(settings_.drag) - particle.skin_drag;
    }
}

void ClothSolver::predict(float substep, Float4 gravity) {
    for (std::size_t i = 0; i < particles_.size(); ++i) {
        Particle& particle = particles_[i];
        particle.previous = positions_[i];
        const Float4 air = particle.flow - particle.velocity;
        const Float4 drag =
            air * particle.skin_drag + particle.normal * (dot(air, particle.normal) * particle.normal_drag);
        positions_[i] += (is_pinned(i) ? particle.flow : particle.velocity + drag + gravity * substep) * substep;
    }
}

void ClothSolver::apply_tethers() {
    for (std::size_t i = 0; i < particles_.size(); ++i) {
        const Float4 anchor = positions_[particles_[i].tether];
        positions_[i] = anchor + limited(positions_[i] - anchor, particles_[i].tether_length);
    }
}

/// A particle's normal is the mean of its faces', weighted by their areas.
void ClothSolver::update_normals() {
    for (Particle& particle : particles_) particle.normal = Float4{};
    for (std::size_t i = 0; i < indices_.size(); i += 3) {
        const Float4 corner = positions_[indices_[i]];
        const Float4 face = cross(positions_[indices_[i + 1]] - corner, positions_[indices_[i + 2]] - corner);
        for (std::size_t k = i; k < i + 3; ++k) particles_[indices_[k]].normal += face;
    }
    for (Particle& particle : particles_) {
        const float size = length(particle.normal);
        particle.normal = size > 1e-18F ? particle.normal / size : Float4{0, 1, 0, 0};
    }
}

}  // namespace crumple::client
