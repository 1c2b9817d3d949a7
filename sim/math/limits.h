// The ranges that the simulation's arithmetic is built for. Content outside them is refused; speeds saturate.
#pragma once

#include <cstddef>

#include "sim/math/units.h"

namespace crumple::sim::limits {

/// On each axis, either way. A scene can stand 100 km out and still have room around it.
inline constexpr Coordinate kCoordinate = Coordinate::of(131'072);
inline constexpr Mass kMinMass = 0.001_kg;
inline constexpr Mass kMaxMass = 1'000'000'000_kg;
/// A moving body's size along its longest axis.
inline constexpr Length kMinMovingSize = 0.02_m;
inline constexpr Length kMaxMovingSize = 64_m;
/// How far a moving body's shape may reach from its origin on each axis.
inline constexpr Length kMaxMovingReach = 256_m;
/// A static body's size on each axis, and how far any shape may reach from its origin on each axis.
inline constexpr Length kMaxStaticSize = 4'096_m;
/// A convex shape that is thinner than this in some direction counts as flat.
inline constexpr Length kMinThickness = 0.001_m;
inline constexpr Speed kSpeed = 500_mps;
inline constexpr AngularSpeed kAngularSpeed = 1'000_radps;
/// On each axis.
inline constexpr Acceleration kGravity = 1'000_mps2;
inline constexpr Tuning kFriction = 100_tuning;
/// Per second.
inline constexpr Tuning kDamping = 1'000_tuning;
inline constexpr int kMinTickRate = 10;
inline constexpr int kMaxTickRate = 1'000;
inline constexpr int kMaxThreads = 64;
inline constexpr std::size_t kBodies = 1'000'000;
/// Of bodies that are near each other.
inline constexpr std::size_t kPairs = 8'000'000;
/// A hull is built from up to kHullPoints points, and keeps the kHullVertices of them that add most to it.
inline constexpr std::size_t kHullPoints = 1'000'000;
inline constexpr std::size_t kHullVertices = 128;
inline constexpr std::size_t kCompoundChildren = 16'384;
inline constexpr std::size_t kMeshTriangles = 4'000'000;
/// On each side of a height field.
inline constexpr std::size_t kHeightSamples = 4'097;
inline constexpr std::size_t kNameBytes = 1'024;

}  // namespace crumple::sim::limits
