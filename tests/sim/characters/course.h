#pragma once

#include "tests/sim/vehicles/proving_ground.h"

namespace crumple::content {

inline double radians(double degrees) { return degrees * std::numbers::pi / 180; }

inline std::string walker(std::string_view more = "", std::string_view name = "walker") {
    return fmt::format("[[character]]\nname = '{}'\n{}\n", name, more);
}

inline std::string block(std::string_view name, Vec3d size, Vec3d place, Vec3d degrees = {}) {
    const auto list = [](Vec3d v) { return fmt::format("[{}, {}, {}]", v.x, v.y, v.z); };
    return body(name, fmt::format("motion = 'static'\nshape.box = {}\nposition = {}\nrotation = {}", list(size),
                                  list(place), list(degrees)));
}

/// A slope that rises along +Z from the ground at `foot`.
inline std::string ramp(double degrees, double foot) {
    const double angle = radians(degrees);
    return block("ramp", {20, 2, 100}, {0, -std::cos(angle), foot + std::sin(angle)}, {-degrees, 0, 0});
}

/// A scene with a character named "walker".
class Course : public ProvingGround {
public:
    using ProvingGround::ProvingGround;

    void walk(Vec3d velocity, bool jump = false, sim::Posture posture = sim::Posture::kStand) {
        send(sim::CharacterCommand{sim::Walk{entity("walker"), {from_double<sim::Speed>(velocity), jump, posture}}});
    }

    Vec3d feet() const { return position("walker"); }
    sim::CharacterRecord shown() const { return *record("walker")->character; }

    /// How many other things reach into a walker of the default size. Takes a step.
    std::size_t things_inside() {
        const sim::Figure figure = sim::CharacterType{}.figure(shown().posture);
        const sim::CapsuleDef solid{figure.radius - from_double<sim::Length>(0.012),
                                    std::max(figure.height - figure.radius * 2, from_double<sim::Length>(0.002))};
        send(sim::Overlap{solid, {motion("walker").pose.position + sim::Offset{{}, figure.height / 2, {}}}});
        step();
        for (const sim::Event& event : world.events()) {
            if (const auto* found = std::get_if<sim::OverlapEvent>(&event.what)) return found->hits.size() - 1;
        }
        throw std::runtime_error("the overlap had no answer");
    }
};

}  // namespace crumple::content
