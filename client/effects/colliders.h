#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "client/effects/dent_field.h"
#include "client/effects/frame.h"

namespace crumple::client {

/// The body that a collider is part of, as it stands at the end of the frame. Places are relative to the effect.
struct ColliderBody {
    Float4 position = {};
    Float4 rotation = kNoRotation;
    /// Of `position`, in the world.
    Float4 velocity = {};
    Float4 spin = {};
    /// Null if it has none.
    const DentField* dents = nullptr;

    Float4 velocity_at(Float4 point) const { return velocity + cross(spin, point - position); }
};

struct Nearest {
    /// Out of the surface.
    Float4 normal = kUp;
    /// Negative inside.
    float distance = 0;
};

/// Convex shapes near one effect, which they push and which never pushes back. It never allocates once it is made:
/// what does not fit is left out.
class Colliders {
public:
    static constexpr std::size_t kMaxShapes = 256;
    static constexpr std::size_t kMaxPlanes = 4096;

    struct Shape {
        enum class Kind : std::uint8_t { kCapsule, kHull, kTriangle };

        Kind kind = Kind::kCapsule;
        ColliderBody body;
        Box bounds;
        /// A capsule's ends or a triangle's corners.
        std::array<Float4, 3> points = {};
        float radius = 0;
        std::span<const Float4> planes;
    };

    Colliders();
    Colliders(const Colliders&) = delete;
    Colliders& operator=(const Colliders&) = delete;

    void clear();
    bool is_full() const { return shapes_.size() == kMaxShapes; }

    // Shapes are given in their body's frame.

    /// A sphere has both ends in one place.
    void add_capsule(const ColliderBody& body, Float4 from, Float4 to, float radius);
    /// A plane is its outward normal, and in the fourth lane its distance from the origin.
    void add_hull(const ColliderBody& body, std::span<const Float4> planes, const Box& bounds);
    void add_box(const ColliderBody& body, const Box& box);
    void add_triangle(const ColliderBody& body, const std::array<Float4, 3>& corners);

    std::span<const Shape> shapes() const { return shapes_; }

private:
    void add(Shape shape, const Box& bounds);

    std::vector<Shape> shapes_;
    std::vector<Float4> planes_;
};

/// Off a hull's edges and corners, it is the face's plane that the point is furthest outside.
Nearest nearest_surface(const Colliders::Shape& shape, Float4 point);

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
