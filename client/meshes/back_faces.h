#pragma once

#include <array>
#include <map>
#include <vector>

#include "client/meshes/polygons.h"

namespace crumple::client {

/// Finds faces that a model has twice, back to back, which is how a file with no such setting makes them two-sided.
class BackFaces {
public:
    void add(const Polygon& face);
    /// Whether a face that was added lies against the back of this one, however the two were cut into triangles.
    bool cover(const Polygon& face) const;

private:
    /// Of the faces that have a corner at each place.
    std::map<std::array<float, 3>, std::vector<glm::vec3>> normals_;
};

}  // namespace crumple::client
