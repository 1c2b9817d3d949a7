// Where the things of a View are, and what a ray meets.
#pragma once

#include <functional>
#include <optional>
#include <string_view>

#include "client/viewer/render/vectors.h"
#include "crumple/view.h"

namespace crumple::viewer {

/// From a drawable's mesh to the world's axes, relative to `origin`.
glm::mat4 transform_of(const Drawable& drawable, const glm::dvec3& origin);
/// The same, from the frame of the body's entity.
glm::mat4 transform_of(const Body& body, const glm::dvec3& origin);
/// A ball around the mesh: its centre, then its radius.
glm::vec4 ball_of(const RenderMesh& mesh, const glm::mat4& transform);

/// Its main body, or else any. Null if it has none.
const Body* body_of(const View& view, std::uint32_t entity);
const Entity* entity_named(const View& view, std::string_view name);
/// A box around all that a body shows, in its entity's frame.
std::pair<glm::vec3, glm::vec3> box_of(const View& view, const Body& body);

struct Ray {
    glm::dvec3 from{0};
    /// Of length 1.
    glm::vec3 direction = kAhead;

    glm::dvec3 at(float distance) const { return from + glm::dvec3(direction * distance); }
};

struct RayHit {
    float distance = 0;
    std::uint32_t entity = 0;
    std::uint32_t material = 0;
};

/// The nearest drawn triangle within reach, of the drawables that `counts` accepts.
std::optional<RayHit> cast_ray(const View& view, const Ray& ray, float reach,
                               const std::function<bool(const Drawable&)>& counts);

}  // namespace crumple::viewer
