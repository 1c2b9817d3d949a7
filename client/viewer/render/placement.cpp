#include "client/viewer/render/placement.h"

#include <algorithm>
#include <limits>

#define GLM_ENABLE_EXPERIMENTAL
#include <glm/gtx/intersect.hpp>

namespace crumple::viewer {

glm::mat4 transform_of(const Drawable& drawable, const glm::dvec3& origin) {
    return placed(glm::vec3(to_glm(drawable.position) - origin), to_rotation(drawable.rotation));
}

glm::mat4 transform_of(const Body& body, const glm::dvec3& origin) {
    const glm::quat rotation = to_rotation(body.rotation);
    return placed(glm::vec3(to_glm(body.position) - origin) - rotation * to_glm(body.pivot), rotation);
}

glm::vec4 ball_of(const RenderMesh& mesh, const glm::mat4& transform) {
    const glm::vec3 half = (to_glm(mesh.high) - to_glm(mesh.low)) / 2.0F;
    return {transformed(transform, to_glm(mesh.low) + half), length(half)};
}

const Body* body_of(const View& view, std::uint32_t entity) {
    const Body* found = nullptr;
    for (const Body& body : view.bodies()) {
        if (body.entity != entity) continue;
        if (body.part.empty()) return &body;
        if (found == nullptr || body.id < found->id) found = &body;
    }
    return found;
}

const Entity* entity_named(const View& view, std::string_view name) {
    const std::span<const Entity> entities = view.entities();
    const auto found = std::ranges::find(entities, name, &Entity::name);
    return found == entities.end() ? nullptr : &*found;
}

std::pair<glm::vec3, glm::vec3> box_of(const View& view, const Body& body) {
    glm::vec3 low(std::numeric_limits<float>::max());
    glm::vec3 high = -low;
    for (const Drawable& drawable : view.drawables()) {
        if (const RenderMesh* mesh = drawable.body == body.id ? view.find_mesh(drawable.mesh) : nullptr) {
            low = min(low, to_glm(mesh->low));
            high = max(high, to_glm(mesh->high));
        }
    }
    return low.x <= high.x ? std::pair(low, high) : std::pair(to_glm(body.pivot), to_glm(body.pivot));
}

std::optional<RayHit> cast_ray(const View& view, const Ray& ray, float reach,
                               const std::function<bool(const Drawable&)>& counts) {
    std::optional<RayHit> nearest;
    for (const Drawable& drawable : view.drawables()) {
        const RenderMesh* mesh = counts(drawable) ? view.find_mesh(drawable.mesh) : nullptr;
        if (mesh == nullptr) continue;
        const glm::mat4 transform = transform_of(drawable, ray.from);
        const glm::vec4 ball = ball_of(*mesh, transform);
        const glm::vec3 centre(ball);
        if (distance(centre, ray.direction * std::clamp(dot(centre, ray.direction), 0.0F, reach)) > ball.w) continue;

        const glm::mat3 to_mesh = transpose(glm::mat3(transform));
        const glm::vec3 from = to_mesh * -glm::vec3(transform[3]);
        const glm::vec3 direction = to_mesh * ray.direction;
        const auto corner = [mesh](std::size_t i) { return to_glm(mesh->vertices[mesh->indices[i]].position); };
        for (std::size_t i = 0; i + 2 < mesh->indices.size(); i += 3) {
            glm::vec2 weights;
            float along = 0;
            if (glm::intersectRayTriangle(from, direction, corner(i), corner(i + 1), corner(i + 2), weights, along) &&
                along > 0 && along < reach) {
                reach = along;
                nearest = {along, drawable.entity, drawable.material};
            }
        }
    }
    return nearest;
}

}  // namespace crumple::viewer
