// Scenes of plain bodies, written with doubles.
#pragma once

#include <string>
#include <vector>

#include "sim/collision/mass.h"
#include "sim/world/world.h"
#include "tests/sim/support/real.h"
#include "tests/support/checked_step.h"

namespace crumple::sim::test {

inline BoxDef box(Real3 size) { return {exact<Length>(size)}; }
inline BoxDef cube(double side) { return box({side, side, side}); }
inline SphereDef ball(double radius) { return {exact<Length>(radius)}; }
inline CapsuleDef capsule(double radius, double length) { return {exact<Length>(radius), exact<Length>(length)}; }
inline CylinderDef cylinder(double radius, double length) { return {exact<Length>(radius), exact<Length>(length)}; }

inline HullDef rock(Dice& dice, double radius, int points = 12) {
    HullDef hull;
    for (int i = 0; i < points; ++i) hull.points.push_back(exact<Length>(dice.direction() * radius));
    return hull;
}

/// A square of `cells` by `cells` pairs of triangles at the given heights, centred on the origin.
template <class Height>
MeshDef grid(double size, std::uint32_t cells, Height height) {
    MeshDef mesh;
    for (std::uint32_t row = 0; row <= cells; ++row) {
        for (std::uint32_t column = 0; column <= cells; ++column) {
            const double x = size * column / cells - size / 2, z = size * row / cells - size / 2;
            mesh.vertices.push_back(exact<Length>({x, height(x, z), z}));
            const std::uint32_t at = row * (cells + 1) + column;
            if (row == cells || column == cells) continue;
            mesh.indices.insert(mesh.indices.end(),
                                {at, at + cells + 1, at + 1, at + 1, at + cells + 1, at + cells + 2});
        }
    }
    return mesh;
}

inline MeshDef flat_grid(double size, std::uint32_t cells) {
    return grid(size, cells, [](double, double) { return 0.0; });
}

struct BodyOptions {
    Real3 position;
    Quat rotation;
    Real3 velocity;
    Real3 spin;
    Motion motion = Motion::kDynamic;
    /// 0 takes it from the density.
    double mass = 0;
    double density = 1000;
    double friction = 0.6;
    double restitution = 0;
};

struct SceneMaker {
    Scene scene;

    EntityId add(const ShapeDef& shape, const BodyOptions& options) {
        BodyDef body{AssetId(scene.assets.size()),
                     {options.motion, {exact<Tuning>(options.friction), exact<Tuning>(options.restitution)}}};
        if (options.motion == Motion::kDynamic) {
            body.mass = options.mass > 0 ? exact<Mass>(options.mass)
                                         : exact<Density>(options.density) * volume_of(Shape(shape));
        }
        scene.assets.push_back({shape});
        const Placement placement{{exact<Coordinate>(options.position), options.rotation},
                                  exact<Speed>(options.velocity),
                                  exact<AngularSpeed>(options.spin)};
        scene.entities.push_back({"body" + std::to_string(scene.entities.size()), placement, body});
        return EntityId(scene.entities.size() - 1);
    }

    EntityId add_static(const ShapeDef& shape, BodyOptions options = {}) {
        options.motion = Motion::kStatic;
        return add(shape, options);
    }

    /// Its top is at a height of 0.
    EntityId add_ground(double friction = 0.6) {
        return add_static(box({4000, 2, 4000}), {.position = {0, -1, 0}, .friction = friction});
    }

    BodyTraits& traits(EntityId entity) {
        return scene.entities[static_cast<std::size_t>(entity)].kind.get<BodyDef>().traits;
    }
    void set_gravity(Real3 gravity) { scene.settings.gravity = exact<Acceleration>(gravity); }
};

struct RealMotion {
    Real3 position;
    Quat rotation;
    Real3 velocity;
    Real3 spin;
    bool asleep;
};

/// Of the entity's first body.
inline RealMotion motion_of(const World& world, EntityId entity) {
    for (const auto& [id, body] : world.structure().bodies()) {
        if (body.entity != entity) continue;
        const BodyMotion motion = world.motion(id);
        return {real(motion.pose.position), motion.pose.rotation, real(motion.velocity), real(motion.angular_velocity),
                motion.asleep};
    }
    throw std::out_of_range("the entity has no body");
}

/// Returns the events on the way.
inline std::vector<Event> run(World& world, int ticks, const std::vector<Command>& first_commands = {}) {
    std::vector<Event> events;
    for (int tick = 0; tick < ticks; ++tick) {
        checked_step(world, tick == 0 ? first_commands : std::vector<Command>{});
        events.insert(events.end(), world.events().begin(), world.events().end());
    }
    return events;
}

template <class Kind>
std::vector<Kind> only(const std::vector<Event>& events) {
    std::vector<Kind> found;
    for (const Event& event : events) {
        if (const auto* kind = std::get_if<Kind>(&event.what)) found.push_back(*kind);
    }
    return found;
}

}  // namespace crumple::sim::test
