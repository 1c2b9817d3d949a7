#include "client/meshes/back_faces.h"

#include <algorithm>

namespace crumple::client {

void BackFaces::add(const Polygon& face) {
    constexpr float kSameWay = 0.999F;
    const glm::vec3 normal = face.normal();
    for (const Vertex& corner : face.corners) {
        // Keeping only those that differ bounds the list, however many faces meet here.
        std::vector<glm::vec3>& known = normals_[to_array(corner.position)];
        if (std::ranges::none_of(known, [&](const glm::vec3& other) { return dot(other, normal) > kSameWay; }))
            known.push_back(normal);
    }
}

bool BackFaces::cover(const Polygon& face) const {
    // The two sides of a warped quad may be cut along different diagonals.
    constexpr float kOpposite = -0.95F;
    const glm::vec3 normal = face.normal();
    return std::ranges::all_of(face.corners, [&](const Vertex& corner) {
        const auto known = normals_.find(to_array(corner.position));
        return known != normals_.end() && std::ranges::any_of(known->second, [&](const glm::vec3& other) {
                   return dot(other, normal) < kOpposite;
               });
    });
}

}  // namespace crumple::client
