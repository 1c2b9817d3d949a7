#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "content/models/model.h"

namespace crumple::content {

/// Cuts a polygon of n corners, convex or not, into n - 2 triangles that keep its winding.
std::vector<std::array<std::uint32_t, 3>> triangulate(std::span<const Vec3d> corners);

/// Gives a normal to each vertex whose normal is zero: smooth where its faces meet gently, and split at sharp edges.
void fill_missing_normals(ModelMesh& mesh);

}  // namespace crumple::content
