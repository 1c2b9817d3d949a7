#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "sim/math/fields.h"
#include "sim/math/vec3.h"

namespace crumple::sim {

/// At a level offset p from the water's position, and at t seconds since tick 0, it lifts the surface by
/// height / 2 * sin(2 pi * (dot(p, direction) / length - t / period)).
struct Wave {
    /// From trough to crest.
    Length height;
    /// From crest to crest.
    Length length = 10_m;
    /// Level, and in the world's frame.
    Direction direction = kAxisZ;
    Duration period = 2.5_s;

    CRUMPLE_FIELDS(Wave, height, length, direction, period)
};

/// A box of water. It has no body. The entity's position is the middle of its surface, and it can be turned about Y.
struct WaterDef {
    static constexpr std::size_t kMaxWaves = 8;
    static constexpr std::size_t kMaxInWorld = 256;

    /// Y is the depth.
    Offset size;
    Density density = Density::of(1'000);
    /// The coefficient of the drag that grows with the square of speed.
    Tuning drag = Tuning::one();
    /// Per second, of the displaced water's mass: the drag that brings slow things to rest.
    Tuning damping = 0.5_tuning;
    /// In the world's frame.
    Velocity current;
    std::vector<Wave> waves;
    /// Red, green and blue, for clients.
    std::array<std::uint8_t, 3> colour = {40, 100, 140};

    CRUMPLE_FIELDS(WaterDef, size, density, drag, damping, current, waves, colour)
    CRUMPLE_UNHASHED(colour)
};

/// How a body differs in water from the solid that its shape is.
struct Seaworthiness {
    /// The share of its volume that keeps water out.
    Tuning buoyancy = Tuning::one();
    /// Scales the water's drag along each of its axes.
    Vec3<Tuning> drag = {Tuning::one(), Tuning::one(), Tuning::one()};

    CRUMPLE_FIELDS(Seaworthiness, buoyancy, drag)
};

}  // namespace crumple::sim
