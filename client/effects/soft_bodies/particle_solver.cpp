#include "client/effects/soft_bodies/particle_solver.h"

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <numbers>

namespace crumple::client {
namespace {

/// Air and colliders are looked at this often, in seconds.
constexpr float kSlice = 1.0F / 60;

glm::vec3 vec3_in(Lanes row) { return {row[0], row[1], row[2]}; }

/// Each row has x, y and z in its first three lanes. It is stored whole, which is quickest, and the next then
/// overwrites its fourth. So `to` has room for one more than there are rows.
void pack_rows(std::span<const Lanes> rows, std::vector<glm::vec3>& to) {
    auto* bytes = reinterpret_cast<std::byte*>(to.data());
    for (const Lanes row : rows) {
        std::memcpy(bytes, &row, sizeof row);
        bytes += sizeof(glm::vec3);
    }
}

}  // namespace

void sum_face_normals(std::span<const glm::vec3> points, std::span<const std::uint32_t> indices,
                      std::span<glm::vec3> normals) {
    std::ranges::fill(normals, glm::vec3{});
    for (std::size_t i = 0; i < indices.size(); i += 3) {
        const std::uint32_t a = indices[i];
        const std::uint32_t b = indices[i + 1];
        const std::uint32_t c = indices[i + 2];
        const glm::vec3 face = cross(points[b] - points[a], points[c] - points[a]);
        normals[a] += face;
        normals[b] += face;
        normals[c] += face;
    }
}

ParticleSolver::ParticleSolver(const ParticleGraph& graph, const ClothSettings& settings, const Frame& frame,
                               const ParticleKernels& kernels)
    : kernels_(&kernels),
      settings_(settings),
      slots_(graph.points.size()),
      edges_(graph.stretch),
      indices_(graph.indices),
      free_inverse_mass_(static_cast<float>(graph.points.size()) / (graph.area * settings.density)),
      follower_(frame, 0.75F * kSlice / static_cast<float>(settings.substeps)),
      wind_(frame.position[0] * 0.37 + frame.position[2] * 0.23),
      skin_drag_(slots_.size()),
      normal_drag_(slots_.size()),
      inverse_masses_(slots_.size()),
      stretch_(graph.stretch, slots_, kernels),
      soft_(graph.soft, slots_, kernels),
      points_(slots_.particles + 1),
      normals_(slots_.particles + 1),
      point_rows_(slots_.spare()),
      normal_rows_(slots_.spare()) {
    for (const Edge& edge : edges_) spacing_ = std::max(spacing_, edge.length);
    if (settings.self_collision) self_contacts_.emplace(graph.points, spacing_);
    for (std::uint32_t particle = 0; particle < slots_.particles; ++particle) {
        set_pinned(particle, false);
        positions_.view().set(slots_.of(particle), frame.rotation * graph.points[particle]);
    }
    update_points();
}

void ParticleSolver::set_pinned(std::uint32_t particle, bool pinned) {
    inverse_masses_[slots_.of(particle)] = pinned ? 0 : free_inverse_mass_;
    masses_changed_ = true;
}

DistanceLimits& ParticleSolver::limits(Limit limit) {
    if (limit == Limit::kTether) return tethers_;
    has_second_limits_ = true;
    return second_limits_;
}

void ParticleSolver::tie(Limit limit, std::uint32_t particle, glm::vec3 anchor, float length) {
    const std::uint32_t slot = slots_.of(particle);
    limits(limit).anchors.view().set(slot, anchor);
    limits(limit).lengths[slot] = length;
}

void ParticleSolver::lead(Limit limit, std::uint32_t particle, glm::vec3 target) {
    limits(limit).targets.view().set(slots_.of(particle), target);
}

void ParticleSolver::set_spacing(float spacing) {
    spacing_ = spacing;
    for (Edge& edge : edges_) edge.length = spacing;
    stretch_.set_lengths(spacing);
    soft_.set_lengths(2 * spacing);
}

void ParticleSolver::place(std::span<const glm::vec3> points, std::span<const glm::vec3> velocities) {
    for (std::uint32_t particle = 0; particle < slots_.particles; ++particle) {
        positions_.view().set(slots_.of(particle), points[particle]);
        velocities_.view().set(slots_.of(particle), velocities.empty() ? glm::vec3{} : velocities[particle]);
    }
    contacts_.clear();
    update_points();
}

void ParticleSolver::succeed(const ParticleSolver& other) {
    follower_ = other.follower_;
    wind_ = other.wind_;
}

void ParticleSolver::turn(glm::quat rotation) {
    const LaneRotation by(unit_rotation(rotation));
    for (Vectors* vectors : {&positions_, &velocities_, &tethers_.anchors, &second_limits_.anchors}) vectors->turn(by);
    update_points();
}

void ParticleSolver::update(float seconds, const Frame& frame, const Surroundings& surroundings) {
    const FrameFollower::Stride stride = follower_.follow(seconds, frame);
    if (stride.carried) turn(*stride.carried);
    if (stride.seconds == 0) return;
    const VectorView velocities = velocities_.view();
    for (std::uint32_t slot = 0, end = slots_.spare(); slot < end; slot += kLanes) {
        velocities.store(slot, velocities.load(slot) + LaneVector::all(stride.jolt));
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
    const glm::vec3 gravity = limited(to_glm(surroundings.weather.gravity), kStrongestGravity);
    const int slices = std::max(1, static_cast<int>(std::lround(seconds / kSlice)));
    const float slice = seconds / static_cast<float>(slices);
    for (int left = slices; left > 0; --left) {
        wind_.advance(slice, surroundings.weather);
        advance_slice(slice, left, gravity, colliders);
    }
}

void ParticleSolver::advance_slice(float seconds, int slices_left, glm::vec3 gravity, const Colliders* colliders) {
    // Cloth whips at about the air's speed, and stretches by the square of how far it moves in a substep.
    constexpr float kGentleAir = 5;
    constexpr float kSpeedForEachExtra = 3;
    const float most_extra = indices_.empty() ? 1 : 5;
    const float excess = length(wind_.mean() - follower_.velocity()) - kGentleAir;
    const float extra = std::clamp(1 + excess / kSpeedForEachExtra, 1.0F, most_extra);
    const float substeps = std::max(1.0F, std::round(seconds * 60 * static_cast<float>(settings_.substeps) * extra));
    const float substep = seconds / substeps;

    feel_air(substep);
    const LaneRotation to_world(frame().rotation);
    const float share = 1 / (substeps * static_cast<float>(slices_left));
    tethers_.aim(to_world, share);
    if (has_second_limits_) second_limits_.aim(to_world, share);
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
    const std::array limits{second_limits_.view(), tethers_.view()};
    // It may take in the spare slots, whose tethers hold them at the origin.
    const ParticleStep particles{.slots = slots_.size() / 8 * 8,
                                 .positions = positions,
                                 .previous = previous_.view(),
                                 .velocities = velocities_.view(),
                                 .facing = facing_.view(),
                                 .air = air_.view(),
                                 .skin_drag = skin_drag_.data(),
                                 .normal_drag = normal_drag_.data(),
                                 .limits = std::span(limits).last(has_second_limits_ ? 2 : 1),
                                 .fall = to_array(gravity * substep),
                                 .seconds = substep,
                                 .rate = damped_rate};
    for (int step = 0; step < static_cast<int>(substeps); ++step) {
        (step == 0 ? kernels_->predict_first : kernels_->predict_next)(particles);
        stretch_.begin_step(positions, substep, settings_.over_relaxation);
        // Soft edges need only every second substep. Their force then stands for two, as if in a longer one.
        const bool is_last = step + 1 == static_cast<int>(substeps);
        if (step % 2 == 0) soft_.begin_step(positions, is_last ? substep : substep * std::numbers::sqrt2_v<float>, 1);
        if (self_contacts_) self_contacts_->solve(positions, inverse_masses_);
        stretch_.finish_step(positions, substep);
        contacts_.solve(positions, previous_.view(), substep, settings_.friction);
    }
    update_velocities(damped_rate);
    update_points();
}

void ParticleSolver::feel_air(float substep) {
    constexpr float kAirDensity = 1.2F;
    const float scale = 0.5F * kAirDensity / settings_.density * substep;
    const LaneVector frame_velocity = LaneVector::all(follower_.velocity());
    const VectorView positions = positions_.view();
    const VectorView velocities = velocities_.view();
    const VectorView air = air_.view();
    for (std::uint32_t slot = 0; slot < slots_.spare(); slot += kLanes) {
        const LaneVector flow = wind_.at(positions.load(slot)) - frame_velocity;
        const LaneVector relative = flow - velocities.load(slot);
        const Lanes rate = scale * square_roots(dots(relative, relative));
        // Implicit, so that light cloth in a gale comes to the air's speed and never overshoots it.
        const auto share = [rate](float coefficient) { return rate * coefficient / (1 + rate * coefficient); };
        const Lanes skin = share(settings_.skin_drag);
        air.store(slot, flow);
        store4(&skin_drag_[slot], skin);
        store4(&normal_drag_[slot], share(settings_.drag) - skin);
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
    Lanes squared_speeds = {};
    for (std::uint32_t block = 0; block < slots_.blocks; ++block) {
        const LaneVector position = positions.load(block * kLanes);
        const std::array<Lanes, kLanes> four = transposed({position.x, position.y, position.z, Lanes{}});
#pragma GCC unroll 4
        for (std::uint32_t lane = 0; lane < kLanes; ++lane) point_rows_[lane * slots_.blocks + block] = four[lane];

        LaneVector velocity = velocities.load(block * kLanes);
        velocity = velocity * limiting_factors(velocity, splat(settings_.max_speed));
        velocities.store(block * kLanes, velocity);
        squared_speeds = highest(squared_speeds, dots(velocity, velocity));
    }
    top_speed_ = std::sqrt(std::max({squared_speeds[0], squared_speeds[1], squared_speeds[2], squared_speeds[3]}));

    const std::span<const Lanes> rows = std::span(point_rows_).first(slots_.particles);
    Lanes low = rows[0];
    Lanes high = low;
    for (const Lanes row : rows) {
        low = lowest(low, row);
        high = highest(high, row);
    }
    bounds_ = {vec3_in(low), vec3_in(high)};
    pack_rows(rows, points_);
    if (!indices_.empty()) update_normals();
}

// As sum_face_normals does, but with a whole point in each register, which takes a third of the instructions.
void ParticleSolver::update_normals() {
    const auto next_axes = [](Lanes row) { return __builtin_shufflevector(row, row, 1, 2, 0, 3); };
    const Lanes* points = point_rows_.data();
    Lanes* sums = normal_rows_.data();
    std::fill(normal_rows_.begin(), normal_rows_.end(), Lanes{});
    const std::span<const std::uint32_t> indices = indices_;
    for (std::size_t i = 0; i < indices.size(); i += 3) {
        const std::uint32_t a = indices[i];
        const std::uint32_t b = indices[i + 1];
        const std::uint32_t c = indices[i + 2];
        const Lanes first = points[b] - points[a];
        const Lanes second = points[c] - points[a];
        const Lanes face = next_axes(first * next_axes(second) - next_axes(first) * second);
        sums[a] += face;
        sums[b] += face;
        sums[c] += face;
    }
    const VectorView facing = facing_.view();

    for (std::uint32_t block = 0, blocks = slots_.blocks; block < blocks; ++block) {
        const auto [x, y, z, unused] =
            transposed({sums[block], sums[blocks + block], sums[2 * blocks + block], sums[3 * blocks + block]});
        // Where the faces cancel out, it points up.
        const LaneVector sum{x, x * x + y * y + z * z > 1e-30F ? y : splat(1), z};
        const LaneVector unit = sum * (1 / square_roots(dots(sum, sum)));
        facing.store(block * kLanes, unit);
        const std::array<Lanes, kLanes> rows = transposed({unit.x, unit.y, unit.z, Lanes{}});
#pragma GCC unroll 4
        for (std::uint32_t lane = 0; lane < kLanes; ++lane) sums[lane * blocks + block] = rows[lane];
    }
    pack_rows(std::span(normal_rows_).first(slots_.particles), normals_);
}

}  // namespace crumple::client
