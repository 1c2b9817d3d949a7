#pragma once

#include <functional>
#include <numbers>
#include <string>
#include <vector>

#include <fmt/core.h>

#include "content/geometry/numbers.h"
#include "content/scene/load_scene.h"
#include "sim/dents/dent_record.h"
#include "sim/math/trigonometry.h"
#include "sim/world/world.h"
#include "tests/content/support/scratch.h"
#include "tests/support/checked_step.h"

namespace crumple::content {

inline constexpr double kGravity = 9.81;

inline std::string ground(double friction = 1) {
    return fmt::format(
        "[[body]]\nname = 'ground'\nmotion = 'static'\nshape = {{ box = [4000, 1, 4000] }}\nposition = [0, -0.5, "
        "0]\nfriction = {}\n",
        friction);
}

/// Its surface is at y = 0.
inline std::string sea(std::string_view more = "") {
    return fmt::format("[[water]]\nname = 'sea'\nsize = [4000, 400, 4000]\n{}\n", more);
}

inline std::string ticking_at(int rate) { return fmt::format("world.tick_rate = {}\n", rate); }

/// `type` and `more` are TOML.
inline std::string vehicle(std::string_view type = "'sedan'", std::string_view more = "",
                           std::string_view name = "car") {
    return fmt::format("[[vehicle]]\nname = '{}'\ntype = {}\n{}\n", name, type, more);
}

inline std::string body(std::string_view name, std::string_view keys) {
    return fmt::format("[[body]]\nname = '{}'\n{}\n", name, keys);
}

/// A wall across the way, whose near side is at z = 3.
inline std::string barrier(std::string_view more = "", double thickness = 1) {
    return body("barrier", fmt::format("motion = 'static'\nshape.box = [20, 3, {}]\nposition = [0, 1.5, {}]\n{}",
                                       thickness, 3 + thickness / 2, more));
}

/// Sedans on a circle, each driving at its centre.
inline std::string pile_up(int cars, double speed) {
    std::string toml = ground();
    for (int car = 0; car < cars; ++car) {
        const double angle = 2 * std::numbers::pi * car / cars;
        const double distance = 12 + car % 3 * 2;
        const std::string name = fmt::format("car{}", car);
        toml += vehicle("'sedan'",
                        fmt::format("position = [{}, 0, {}]\nrotation = [0, {}, 0]\nvelocity = [{}, 0, {}]",
                                    -distance * std::sin(angle), -distance * std::cos(angle), 360.0 * car / cars,
                                    speed * std::sin(angle), speed * std::cos(angle)),
                        name);
        toml += fmt::format("[[command]]\ntick = 0\ndrive = {{ target = '{}', throttle = 1 }}\n", name);
    }
    return toml;
}

inline LoadedScene load_text(const std::string& toml) {
    return load_scene(Scratch().write("scene.toml", toml).string());
}

inline sim::Tuning tuning(double value) { return from_double<sim::Tuning>(value); }

/// A scene that a test steps, commands and measures in plain numbers.
class ProvingGround {
public:
    explicit ProvingGround(const std::string& toml, const sim::Execution& execution = {})
        : scene(load_text(toml).scene), world(scene, execution) {}
    explicit ProvingGround(sim::Scene loaded) : scene(std::move(loaded)), world(scene) {}

    /// Queues a command for the next step.
    void send(sim::CommandAction action) { queued.push_back({std::move(action)}); }
    void drive(const sim::Controls& controls, std::string_view name = "car") {
        send(sim::VehicleCommand{sim::Drive{entity(name), controls}});
    }
    void impact(Vec3d point, Vec3d direction, double speed, std::string_view name = "car") {
        send(sim::Impact{entity(name), from_double<sim::Coordinate>(point),
                         from_double<sim::Ratio>(normalised(direction)), from_double<sim::Speed>(speed)});
    }

    /// Off for a benchmark, which times the step alone.
    bool checks_each_step = true;

    void step() {
        for (const sim::TimedCommand& timed : scene.commands) {
            if (timed.tick == world.tick()) queued.push_back(timed.command);
        }
        checks_each_step ? sim::checked_step(world, queued) : world.step(queued);
        queued.clear();
        events.insert(events.end(), world.events().begin(), world.events().end());
    }
    void run(double seconds, const std::function<void()>& after_each = [] {}) {
        for (long left = std::lround(seconds * scene.settings.tick_rate); left > 0; --left) {
            step();
            after_each();
        }
    }
    /// The seconds until it holds, or `most`.
    double run_until(const std::function<bool()>& holds, double most) {
        int ticks = 0;
        for (; ticks < most * scene.settings.tick_rate && !holds(); ++ticks) step();
        return 1.0 * ticks / scene.settings.tick_rate;
    }
    /// Takes a step.
    sim::RaycastEvent ray(Vec3d from, Vec3d until) {
        send(sim::Raycast{from_double<sim::Coordinate>(from), from_double<sim::Coordinate>(until)});
        step();
        return std::get<sim::RaycastEvent>(std::ranges::find_if(world.events(), [](const sim::Event& event) {
                                               return std::holds_alternative<sim::RaycastEvent>(event.what);
                                           })->what);
    }

    sim::EntityId entity(std::string_view name) const { return world.find_entity(name).value(); }
    /// Null if no body has this name, such as "car" or "car/bonnet".
    const sim::BodyRecord* record(std::string_view name = "car") const {
        for (const auto& [id, each] : world.structure().bodies()) {
            if (world.structure().name_of(each) == name) return &each;
        }
        return nullptr;
    }
    sim::BodyMotion motion(std::string_view name = "car") const {
        if (record(name) == nullptr) throw std::runtime_error(fmt::format("no body is named {}", name));
        return world.motion(record(name)->id);
    }
    Vec3d position(std::string_view name = "car") const { return to_double(motion(name).pose.position); }
    Vec3d velocity(std::string_view name = "car") const { return to_double(motion(name).velocity); }
    double speed(std::string_view name = "car") const { return length(velocity(name)); }
    /// A direction of the body's, in the world.
    Vec3d axis(const sim::Direction& local, std::string_view name = "car") const {
        return to_double(rotate(motion(name).pose.rotation, local));
    }
    /// The deepest dent that clients have been told of.
    double dent_depth(std::string_view name = "car") const {
        const sim::HeapOptional<sim::DentRecord>& dents = record(name)->dents;
        return dents ? to_double(lattice_of(*dents).distance_from({})) : 0;
    }

    template <class Kind>
    std::vector<Kind> seen() const {
        std::vector<Kind> found;
        for (const sim::Event& event : events) {
            const auto* own = std::get_if<sim::VehicleEvent>(&event.what);
            if (own != nullptr && std::holds_alternative<Kind>(*own)) found.push_back(std::get<Kind>(*own));
        }
        return found;
    }

    sim::Scene scene;
    sim::World world;
    std::vector<sim::Command> queued;
    std::vector<sim::Event> events;
};

}  // namespace crumple::content
