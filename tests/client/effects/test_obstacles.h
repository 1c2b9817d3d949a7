// What the solvers' tests share.
#pragma once

#include <functional>
#include <utility>

#include "client/effects/common/colliders.h"
#include "client/effects/common/frame_builder.h"

namespace crumple::client {

inline constexpr float kFrame = 1.0F / 60;

/// Obstacles that a test describes in the world's frame.
class TestObstacles : public Obstacles {
public:
    using Describe = std::function<void(Colliders&, ColliderBody)>;

    explicit TestObstacles(Describe describe) : describe_(std::move(describe)) {}

    /// Its top is at this height.
    static Describe ground(float height = 0) {
        return [height](Colliders& all, const ColliderBody& world) {
            all.add_box(world, {glm::vec3{-50, height - 2, -50}, glm::vec3{50, height, 50}});
        };
    }

    const Colliders& within(const Place& origin, const Box& /*box*/) override {
        colliders_.clear();
        describe_(colliders_, {.position = offset_between(origin, {})});
        return colliders_;
    }

private:
    Describe describe_;
    Colliders colliders_;
};

/// Calls visit(a, b, c) with the corners, in the world, of each triangle of this material.
template <class Visit>
void for_each_triangle(const EffectsFrame& frame, EffectMaterial material, const Visit& visit) {
    for (const EffectMesh& mesh : frame.meshes) {
        for (std::uint32_t i = 0; mesh.material == material && i < mesh.index_count; i += 3) {
            const auto corner = [&](std::uint32_t k) {
                const EffectVertex& vertex =
                    frame.vertices[mesh.first_vertex + frame.indices[mesh.first_index + i + k]];
                return offset_between({}, mesh.origin) + to_glm(vertex.position);
            };
            visit(corner(0), corner(1), corner(2));
        }
    }
}

inline float drawn_area(const EffectsFrame& frame, EffectMaterial material) {
    float area = 0;
    for_each_triangle(frame, material,
                      [&](glm::vec3 a, glm::vec3 b, glm::vec3 c) { area += length(cross(b - a, c - a)) / 2; });
    return area;
}

inline Box drawn_bounds(const EffectsFrame& frame, EffectMaterial material) {
    Box bounds;
    for_each_triangle(frame, material, [&](glm::vec3 a, glm::vec3 b, glm::vec3 c) {
        for (const glm::vec3 corner : {a, b, c}) bounds.include(corner);
    });
    return bounds;
}

}  // namespace crumple::client
