#include "client/effects/particles/particle_solver.h"

#include <algorithm>
#include <numbers>

namespace crumple::client {
namespace {

/// Air and colliders are looked at this often, in seconds.
constexpr float kSlice = 1.0F / 60;

}  // namespace

void sum_face_normals(std::span<const Float4> points, std::span<const std::uint32_t> indices,
                      std::span<Float4> normals) {
    std::ranges::fill(normals, Float4{});
    for (std::size_t i = 0; i < indices.size(); i += 3) {
        const std::uint32_t a = indices[i];
        const std::uint32_t b = indices[i + 1];
        const std::uint32_t c = indices[i + 2];
        const Float4 face = cross(points[b] - points[a], points[c] - points[a]);
        normals[a] += face;
        normals[b] += face;
        normals[c] += face;
    }
}

ParticleSolver::ParticleSolver(const ParticleGraph& graph, const ClothSettings& settings, const Frame& frame)
    : settings_(settings),
      slots_(graph.points.size()),
      edges_(graph.stretch),
      indices_(graph.indices),
      free_inverse_mass_(static_cast<float>(graph.points.size()) / (graph.area * settings.density)),
      follower_(frame, 0.75F * kSlice / static_cast<float>(settings.substeps)),
      wind_(frame.position[0] * 0.37 + frame.position[2] * 0.23),
      skin_drag_(slots_.size()),
      normal_drag_(slots_.size()),
      inverse_masses_(slots_.size()),
      stretch_(graph.stretch, slots_),
      soft_(graph.soft, slots_),
      points_(slots_.spare()),
      normals_(slots_.spare()) {
    for (const Edge& edge : edges_) spacing_ = std::max(spacing_, edge.length);
    if (settings.self_collision) self_contacts_.emplace(graph.points, spacing_);
    for (std::uint32_t particle = 0; particle < slots_.particles; ++particle) {
        set_pinned(particle, false);
        positions_.view().set(slots_.of(particle), rotated(graph.points[particle], frame.rotation));
    }
    update_points();
}

void ParticleSolver::set_pinned(std::uint32_t particle, bool pinned) {
    inverse_masses_[slots_.of(particle)] = pinned ? 0 : free_inverse_mass_;
    masses_changed_ = true;
}

Leashes& ParticleSolver::leashes(Leash leash) {
    if (leash == Leash::kTether) return tethers_;
    has_second_leashes_ = true;
    return second_leashes_;
}

void ParticleSolver::tie(Leash leash, std::uint32_t particle, Float4 anchor, float length) {
    const std::uint32_t slot = slots_.of(particle);
    leashes(leash).anchors.view().set(slot, anchor);
    leashes(leash).lengths[slot] = length;
}

void ParticleSolver::lead(Leash leash, std::uint32_t particle, Float4 target) {
    leashes(leash).targets.view().set(slots_.of(particle), target);
}

void ParticleSolver::set_spacing(float spacing) {
    spacing_ = spacing;
    for (Edge& edge : edges_) edge.length = spacing;
    stretch_.set_lengths(spacing);
    soft_.set_lengths(2 * spacing);
}

void ParticleSolver::place(std::span<const Float4> points, std::span<const Float4> velocities) {
    for (std::uint32_t particle = 0; particle < slots_.particles; ++particle) {
        positions_.view().set(slots_.of(particle), points[particle]);
        velocities_.view().set(slots_.of(particle), velocities.empty() ? Float4{} : velocities[particle]);
    }
    contacts_.clear();
    update_points();
}

void ParticleSolver::succeed(const ParticleSolver& other) {
    follower_ = other.follower_;
    wind_ = other.wind_;
}

void ParticleSolver::turn(Float4 rotation) {
    const Turn by(rotation / std::sqrt(dot4(rotation, rotation)));
    for (Vectors* vectors : {&positions_, &velocities_, &tethers_.anchors, &second_leashes_.anchors}) vectors->turn(by);
    update_points();
}

void ParticleSolver::update(float seconds, const Frame& frame, const Surroundings& surroundings) {
    const FrameFollower::Stride stride = follower_.follow(seconds, frame);
    if (stride.carried) turn(*stride.carried);
    if (stride.seconds == 0) return;
    const VectorView velocities = velocities_.view();
    for (std::uint32_t slot = 0, end = slots_.spare(); slot < end; slot += kLanes) {
        velocities.store(slot, velocities.load(slot) + Triple::all(stride.jolt));
    }
    // In a jump, it is not known how colliders have moved against the frame.
    advance(stride.seconds, {surroundings.weather, stride.carried ? nullptr : surroundings.obstacles});
}

void ParticleSolver::advance(float seconds, const Surroundings& surroundings) {
    if (masses_changed_) {
        stretch_.set_inverse_masses(inverse_masses_);
        soft_.set_inverse_masses(inverse_masses_);
        masses_changed_ = false;
    }
    const Colliders* colliders = nullptr;
    if (surroundings.obstacles != nullptr) {
        const float reach = settings_.thickness + spacing_ + (top_speed_ + length(follower_.velocity())) * seconds;
        colliders = &surroundings.obstacles->within(frame().position, bounds_.inflated(reach));
    }
    constexpr float kStrongestGravity = 2000;
    const Float4 gravity = limited(to_float4(surroundings.weather.gravity), kStrongestGravity);
    const int slices = std::max(1, static_cast<int>(std::lround(seconds / kSlice)));
    const float slice = seconds / static_cast<float>(slices);
    for (int left = slices; left > 0; --left) {
        wind_.advance(slice, surroundings.weather);
        advance_slice(slice, left, gravity, colliders);
    }
}

void ParticleSolver::advance_slice(float seconds, int slices_left, Float4 gravity, const Colliders* colliders) {
    // Cloth whips at about the air's speed, and stretches by the square of how far it moves in a substep.
    constexpr float kGentleAir = 5;
    constexpr float kSpeedForEachExtra = 3;
    const float most_extra = indices_.empty() ? 1 : 5;
    const float excess = length(wind_.mean() - follower_.velocity()) - kGentleAir;
    const float extra = std::clamp(1 + excess / kSpeedForEachExtra, 1.0F, most_extra);
    const float substeps = std::max(1.0F, std::round(seconds * 60 * static_cast<float>(settings_.substeps) * extra));
    const float substep = seconds / substeps;

    feel_air(substep);
    const Turn to_world(frame().rotation);
    const float share = 1 / (substeps * static_cast<float>(slices_left));
    tethers_.aim(to_world, share);
    if (has_second_leashes_) second_leashes_.aim(to_world, share);
    if (self_contacts_) self_contacts_->find(points(), bounds_, slots_);
    if (colliders == nullptr) {
        contacts_.clear();
    } else {
        contacts_.find(*colliders, {points(), edges_, spacing_, velocities_.view(), inverse_masses_, tethers_.lengths,
                                    follower_.velocity(), seconds, seconds * static_cast<float>(slices_left),
                                    settings_.thickness, indices_.empty(), bounds_, top_speed_});
    }

    const VectorView positions = positions_.view();
    const float damped_rate = std::exp(-settings_.damping * substep) / substep;
    for (int step = 0; step < static_cast<int>(substeps); ++step) {
        predict(substep, gravity);
        if (has_second_leashes_) second_leashes_.solve(positions);
        tethers_.solve(positions);
        stretch_.begin_step(positions, substep, settings_.over_relaxation);
        // Soft edges need only every second substep. Their force then stands for two, as if in a longer one.
        const bool is_last = step + 1 == static_cast<int>(substeps);
        if (step % 2 == 0) soft_.begin_step(positions, is_last ? substep : substep * std::numbers::sqrt2_v<float>, 1);
        if (self_contacts_) self_contacts_->solve(positions, inverse_masses_);
        stretch_.finish_step(positions, substep);
        contacts_.solve(positions, previous_.view(), substep, settings_.friction);
        update_velocities(damped_rate);
    }
    update_points();
}

void ParticleSolver::feel_air(float substep) {
    constexpr float kAirDensity = 1.2F;
    const float scale = 0.5F * kAirDensity / settings_.density * substep;
    const Triple frame_velocity = Triple::all(follower_.velocity());
    const VectorView positions = positions_.view();
    const VectorView velocities = velocities_.view();
    const VectorView air = air_.view();
    for (std::uint32_t slot = 0; slot < slots_.spare(); slot += kLanes) {
        const Triple flow = wind_.at(positions.load(slot)) - frame_velocity;
        const Triple relative = flow - velocities.load(slot);
        const Float4 rate = scale * square_roots(dots(relative, relative));
        // Implicit, so that light cloth in a gale comes to the air's speed and never overshoots it.
        const auto share = [rate](float coefficient) { return rate * coefficient / (1 + rate * coefficient); };
        const Float4 skin = share(settings_.skin_drag);
        air.store(slot, flow);
        store4(&skin_drag_[slot], skin);
        store4(&normal_drag_[slot], share(settings_.drag) - skin);
    }
}

void ParticleSolver::predict(float substep, Float4 gravity) {
    const Triple fall = Triple::all(gravity * substep);
    const VectorView positions = positions_.view();
    const VectorView previous = previous_.view();
    const VectorView velocities = velocities_.view();
    const VectorView facing = facing_.view();
    const VectorView air = air_.view();
    const float* skin_drag = skin_drag_.data();
    const float* normal_drag = normal_drag_.data();
    for (std::uint32_t slot = 0, end = slots_.spare(); slot < end; slot += kLanes) {
        const Triple velocity = velocities.load(slot);
        const Triple relative = air.load(slot) - velocity;
        const Triple normal = facing.load(slot);
        const Triple drag =
            relative * load4(skin_drag + slot) + normal * (dots(relative, normal) * load4(normal_drag + slot));
        const Triple position = positions.load(slot);
        previous.store(slot, position);
        positions.store(slot, position + (velocity + drag + fall) * substep);
    }
}

void ParticleSolver::update_velocities(float rate) {
    const VectorView positions = positions_.view();
    const VectorView previous = previous_.view();
    const VectorView velocities = velocities_.view();
    for (std::uint32_t slot = 0, end = slots_.spare(); slot < end; slot += kLanes) {
        velocities.store(slot, (positions.load(slot) - previous.load(slot)) * rate);
    }
}

void ParticleSolver::update_points() {
    const VectorView positions = positions_.view();
    const VectorView velocities = velocities_.view();
    Float4 squared_speeds = {};
    for (std::uint32_t block = 0; block < slots_.blocks; ++block) {
        const Triple position = positions.load(block * kLanes);
        const std::array<Float4, kLanes> rows = transposed({position.x, position.y, position.z, Float4{}});
        for (std::uint32_t lane = 0; lane < kLanes; ++lane) points_[lane * slots_.blocks + block] = rows[lane];
        Triple velocity = velocities.load(block * kLanes);
        velocity = velocity * limiting_factors(velocity, splat(settings_.max_speed));
        velocities.store(block * kLanes, velocity);
        squared_speeds = highest(squared_speeds, dots(velocity, velocity));
    }
    top_speed_ = std::sqrt(std::max({squared_speeds[0], squared_speeds[1], squared_speeds[2], squared_speeds[3]}));
    Box box;
    for (const Float4 point : points()) box.include(point);
    bounds_ = box;
    if (!indices_.empty()) update_normals();
}

void ParticleSolver::update_normals() {
    sum_face_normals(points_, indices_, normals_);
    const VectorView facing = facing_.view();
    for (std::uint32_t block = 0; block < slots_.blocks; ++block) {
        const auto normal = [&](std::uint32_t lane) -> Float4& { return normals_[lane * slots_.blocks + block]; };
        const auto [x, y, z, unused] = transposed({normal(0), normal(1), normal(2), normal(3)});
        // Where the faces cancel out, it points up.
        const Triple sum{x, x * x + y * y + z * z > 1e-30F ? y : splat(1), z};
        const Triple unit = sum * (1 / square_roots(dots(sum, sum)));
        facing.store(block * kLanes, unit);
        const std::array<Float4, kLanes> rows = transposed({unit.x, unit.y, unit.z, Float4{}});
        for (std::uint32_t lane = 0; lane < kLanes; ++lane) normal(lane) = rows[lane];
    }
}

}  // namespace crumple::client
