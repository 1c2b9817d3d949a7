// Gives a flat face inner points that can be lifted out of its plane, while its rim stays as it is.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "client/meshes/polygons.h"
#include "sim/math/random.h"

namespace crumple::client {

struct Relief {
    /// The polygons' own corners come first, and then the inner points.
    std::vector<glm::vec3> points;
    /// For each inner point, how far it is from the rim.
    std::vector<float> margins;
    std::vector<std::array<std::uint32_t, 3>> triangles;
};

/// A Delaunay triangulation of polygons in one plane, with up to `count` points scattered in it about `spacing` apart.
/// An edge that only one polygon has is part of the rim, and is never split.
Relief relief_of(const Polygons& flat, const glm::vec3& normal, int count, float spacing, sim::Random& random);

}  // namespace crumple::client
