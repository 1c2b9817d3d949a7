// Meshes that change shape as a vehicle's wheels move: a burst tyre, and a track.
#pragma once

#include <cstdint>
#include <span>

#include "client/meshes/mesh_sections.h"

namespace crumple::sim {
struct VehicleType;
}

namespace crumple::client {

/// Squashes whichever part of a wheel at rest is at the bottom once it has rolled this far.
void flatten_tyre(std::span<RenderVertex> vertices, const sim::VehicleType& type, std::uint32_t wheel, float roll);

/// Removes from a tracked vehicle's body each connected piece that lies along one side's wheels. Returns those, with
/// vertices at every axle.
MeshSections take_tracks(MeshSections& sections, const sim::VehicleType& type);

/// `shifts` has how far each wheel's centre is from its place at rest.
void bend_tracks(std::span<RenderVertex> vertices, const sim::VehicleType& type, std::span<const glm::vec3> shifts);

}  // namespace crumple::client
