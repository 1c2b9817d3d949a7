#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "client/math/dent_field.h"
#include "client/math/vectors.h"

namespace crumple::client {

/// The body that a collider is part of, as it stands at the end of the frame. Places are relative to the effect.
struct ColliderBody {
    glm::vec3 position = {};
    glm::quat rotation = kNoRotation;
    /// Of `position`, in the world.
    glm::vec3 velocity = {};
    glm::vec3 spin = {};
    /// Null if it has none.
    const DentField* dents = nullptr;
    /// It is a limb of the character that the effect is on.
    bool is_own = false;
    /// What it is in the scene: a body, and a group or other part of that.
    std::uint32_t id = 0;
    std::uint16_t part = 0;

    glm::vec3 velocity_at(glm::vec3 point) const { return velocity + cross(spin, point - position); }
};

/// The points p with dot(normal, p) = offset. Only a whole one is ever stored, so it has no defaults to pay for.
struct Plane {
    glm::vec3 normal;
    float offset;
};

struct Nearest {
    /// Out of the surface.
    glm::vec3 normal = kUp;
    /// Negative inside.
    float distance = 0;
};

/// Terrain. It is one collider, however fine it is, and is asked only about the place below a point.
class Ground {
public:
    virtual ~Ground() = default;

    /// In its body's frame. Nothing over a hole, or beside it.
    virtual std::optional<Plane> plane_under(glm::vec3 point) const = 0;
};

/// Shapes near one effect, which they push and which never pushes back. It never allocates once it is made:
/// what does not fit is left out.
class Colliders {
public:
    static constexpr std::size_t kMaxShapes = 256;
    static constexpr std::size_t kMaxPlanes = 4096;

    struct Shape {
        enum class Kind : std::uint8_t { kCapsule, kHull, kTriangle, kGround };

        Kind kind = Kind::kCapsule;
        ColliderBody body;
        Box bounds;
        /// A capsule's ends or a triangle's corners.
        std::array<glm::vec3, 3> points = {};
        float radius = 0;
        std::span<const Plane> planes;
        const Ground* ground = nullptr;
    };

    Colliders();
    Colliders(const Colliders&) = delete;
    Colliders& operator=(const Colliders&) = delete;

    void clear();
    bool is_full() const { return shapes_.size() == kMaxShapes; }

    // Shapes are given in their body's frame.

    /// A sphere has both ends in one place.
    void add_capsule(const ColliderBody& body, glm::vec3 from, glm::vec3 to, float radius);
    /// The normals point out.
    void add_hull(const ColliderBody& body, std::span<const Plane> planes, const Box& bounds);
    void add_box(const ColliderBody& body, const Box& box);
    void add_triangle(const ColliderBody& body, const std::array<glm::vec3, 3>& corners);
    /// It must last until the next clear().
    void add_ground(const ColliderBody& body, const Ground& ground, const Box& bounds);

    std::span<const Shape> shapes() const { return shapes_; }

private:
    void add(Shape shape, const Box& bounds);

    std::vector<Shape> shapes_;
    std::vector<Plane> planes_;
};

/// Off a hull's edges and corners, it is the face's plane that the point is furthest outside.
Nearest nearest_surface(const Colliders::Shape& shape, glm::vec3 point);

/// Whatever effects collide with.
class Obstacles {
public:
    Obstacles() = default;
    Obstacles(const Obstacles&) = delete;
    Obstacles& operator=(const Obstacles&) = delete;
    virtual ~Obstacles() = default;

    /// Those that reach into a box around `origin`, relative to it. They are good until the next call.
    virtual const Colliders& within(const Place& origin, const Box& box) = 0;
};

}  // namespace crumple::client
