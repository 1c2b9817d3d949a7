// What the tests of play share.
#pragma once

#include <gtest/gtest.h>

#include "sim/world/snapshot.h"
#include "tests/sim/characters/course.h"

namespace crumple::content {

inline std::string at(Vec3d place) { return fmt::format("position = [{}, {}, {}]\n", place.x, place.y, place.z); }

/// A floor at y = 0, as a box or as triangles.
inline std::string floor_of(bool is_mesh) {
    if (!is_mesh) return ground();
    static const Scratch scratch;
    static const std::string file =
        scratch.write("floor.obj", "v -200 0 -200\nv -200 0 200\nv 200 0 200\nv 200 0 -200\nf 1 2 3\nf 1 3 4\n")
            .string();
    return body("ground", fmt::format("motion = 'static'\nfriction = 1\nshape.mesh = '{}'", file));
}

class People : public Course {
public:
    using Course::Course;

    void tell(sim::CharacterCommand command) { send(std::move(command)); }
    /// Each takes a step. The first returns why the command was refused, or "".
    std::string attempt(sim::CharacterCommand command) {
        tell(std::move(command));
        step();
        for (const sim::Event& event : world.events()) {
            if (const auto* refused = std::get_if<sim::RefusedEvent>(&event.what)) return refused->reason;
        }
        return "";
    }
    void play(sim::PlayCharacter controls, std::string_view name = "walker") {
        controls.target = entity(name);
        EXPECT_EQ(attempt(controls), "");
    }
    void enter(std::string_view name = "walker") {
        EXPECT_EQ(attempt(sim::EnterVehicle{entity(name), entity("car")}), "");
    }

    template <class Kind>
    std::vector<Kind> heard() const {
        std::vector<Kind> found;
        for (const sim::Event& event : events) {
            const auto* own = std::get_if<sim::CharacterEvent>(&event.what);
            if (own != nullptr && std::holds_alternative<Kind>(*own)) found.push_back(std::get<Kind>(*own));
        }
        return found;
    }
    /// Of its first fall, or "".
    std::string felled_by() const {
        const auto falls = heard<sim::RagdollEvent>();
        return falls.empty() ? "" : falls.front().cause;
    }

    /// Runs on, with no commands, beside a world that is restored from this one.
    void run_beside_snapshot(double seconds) {
        sim::World restored(world.snapshot());
        run(seconds, [&] { restored.step({}); });
        EXPECT_EQ(restored.hash(), world.hash());
    }
};

}  // namespace crumple::content
