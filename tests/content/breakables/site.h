#pragma once

#include <string>
#include <vector>

#include <fmt/core.h>

#include "content/geometry/numbers.h"
#include "content/scene/commands.h"
#include "content/scene/load_scene.h"
#include "sim/world/event_filter.h"
#include "sim/world/snapshot.h"
#include "sim/world/world.h"
#include "tests/content/support/scratch.h"
#include "tests/support/checked_step.h"

namespace crumple::content {

inline std::string wall(std::string_view size = "6, 3, 0.3", int pieces = 60, int seed = 1,
                        std::string_view material = "brick", double height = 3, std::string_view anchor = "bottom") {
    return fmt::format(R"([[breakable]]
        name = "wall"
        shape = {{ box = [{}] }}
        position = [0, {}, 0]
        material = "{}"
        fracture = {{ pieces = {}, seed = {} }}
        anchor = "{}"
        )",
                       size, height / 2, material, pieces, seed, anchor);
}

/// Flying along +Z, a short way before the plane z = 0.
inline std::string ball(double mass, double radius, double speed, double x = 0, double y = 1.5) {
    return fmt::format(R"([[body]]
        name = "ball"
        shape = {{ sphere = {} }}
        mass = {}
        position = [{}, {}, {}]
        velocity = [0, 0, {}]
        )",
                       radius, mass, x, y, -0.3 - radius - speed / 50, speed);
}

/// A scene's text as a running world, on a ground.
class Site {
public:
    explicit Site(const std::string& text) : scene(load(text)), world(scene) {}

    static sim::Scene load(const std::string& text) {
        const std::string ground = R"(
            [[body]]
            name = "ground"
            motion = "static"
            shape = { box = [2000, 2, 2000] }
            position = [0, -1, 0]
            )";
        return load_scene(Scratch().write("scene.toml", text + ground).string()).scene;
    }

    sim::Command parse(const std::string& json) const {
        return parse_command(json, [this](std::string_view name) -> std::optional<sim::EntityRecord> {
            const std::optional<sim::EntityId> entity = world.find_entity(name);
            return entity ? std::optional(world.structure().entities().at(*entity)) : std::nullopt;
        });
    }

    void step(std::span<const sim::Command> commands = {}) {
        sim::checked_step(world, commands);
        events.insert(events.end(), world.events().begin(), world.events().end());
    }
    /// One step, with a command as HTTP would give it.
    void command(const std::string& json) { step(std::array{parse(json)}); }
    void run(double seconds) {
        for (int tick = 0; tick < seconds * scene.settings.tick_rate; ++tick) step();
    }
    /// Returns whether everything is asleep within the time.
    bool settles(double seconds) {
        for (int tick = 0; tick < seconds * scene.settings.tick_rate; ++tick) {
            step();
            if (world.statistics().awake_bodies == 0) return true;
        }
        return false;
    }

    std::vector<sim::BodyRecord> bodies(std::string_view entity) const {
        std::vector<sim::BodyRecord> found;
        for (const auto& [id, record] : world.structure().bodies()) {
            if (record.entity == world.find_entity(entity)) found.push_back(record);
        }
        return found;
    }
    const sim::BodyRecord* find(std::string_view name) const {
        for (const auto& [id, record] : world.structure().bodies()) {
            if (world.structure().name_of(record) == name) return &record;
        }
        return nullptr;
    }
    const sim::BodyRecord& body(std::string_view name) const {
        if (find(name) == nullptr) throw std::runtime_error(fmt::format("there is no body {}", name));
        return *find(name);
    }
    Vec3d position(const sim::BodyRecord& record) const { return to_double(world.motion(record.id).pose.position); }
    Vec3d position(std::string_view name) const { return position(body(name)); }
    Vec3d velocity(std::string_view name) const { return to_double(world.motion(body(name).id).velocity); }

    double mass(std::string_view entity, std::optional<sim::Motion> motion = std::nullopt) const {
        double sum = 0;
        for (const sim::BodyRecord& record : bodies(entity))
            sum += record.motion == motion.value_or(record.motion) ? to_double(record.mass) : 0;
        return sum;
    }
    double standing_share(std::string_view entity) const { return mass(entity, sim::Motion::kStatic) / mass(entity); }

    /// All so far.
    template <class Event>
    std::vector<Event> all() const {
        std::vector<Event> found;
        for (const sim::Event& event : events) {
            if (const auto* wanted = sim::event_as<Event>(event)) found.push_back(*wanted);
        }
        return found;
    }

    /// Whether a ray along Z through this point meets anything.
    bool blocks(double x, double y) {
        command(fmt::format(R"({{"raycast": {{"from": [{0}, {1}, -0.5], "to": [{0}, {1}, 0.5]}}}})", x, y));
        return all<sim::RaycastEvent>().back().hit != sim::EntityId::kNone;
    }

    sim::Scene scene;
    sim::World world;
    std::vector<sim::Event> events;
};

inline std::string explosion(Vec3d at, double inner, double outer, double impulse) {
    return fmt::format(
        R"({{"explode": {{"position": [{}, {}, {}], "inner_radius": {}, "outer_radius": {}, "impulse": {}}}}})", at.x,
        at.y, at.z, inner, outer, impulse);
}

}  // namespace crumple::content
