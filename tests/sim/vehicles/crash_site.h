// Scenes and measures that the tests of crashes share.
#pragma once

#include <string>
#include <string_view>

#include "sim/world/snapshot.h"
#include "tests/sim/vehicles/proving_ground.h"

namespace crumple::content {

inline constexpr double kSedanNose = 2.25;

inline double from_kmh(double speed) { return speed / 3.6; }

inline std::string heading_for_wall(double kmh, std::string_view type = "'sedan'") {
    return vehicle(type, fmt::format("velocity = [0, 0, {}]", from_kmh(kmh)));
}

/// A pole of 254 mm beside the left doors, and a sedan that slides into it on ice.
inline std::string sliding_into_pole(double kmh) {
    return ground(0) + body("pole", "motion = 'static'\nshape.cylinder = [0.127, 3]\nposition = [1.3, 1.5, 0.1]") +
           vehicle("'sedan'", fmt::format("velocity = [{}, 0, 0]", from_kmh(kmh)));
}

/// How far a point of the car has moved, as clients are told.
inline Vec3d moved_at(const ProvingGround& test, Vec3d rest) {
    const sim::HeapOptional<sim::DentRecord>& dents = test.record()->dents;
    return dents ? to_double(lattice_of(*dents).offset_at(from_double<sim::Length>(rest))) : Vec3d{};
}

/// The names of the parts that events of one kind have told of, in order.
template <class Kind>
std::vector<std::string> parts_in(const ProvingGround& test) {
    std::vector<std::string> names;
    for (const Kind& event : test.seen<Kind>()) names.push_back(event.part);
    return names;
}

/// Steps a copy that is restored from its own snapshot before each step, beside the world itself.
inline bool survives_restoring(ProvingGround& test, double seconds) {
    ProvingGround copy(test.scene);
    copy.world = sim::World(test.world.snapshot());
    copy.queued = test.queued;
    bool is_same = true;
    test.run(seconds, [&] {
        copy.world = sim::World(copy.world.snapshot());
        copy.step();
        is_same = is_same && copy.world.hash() == test.world.hash();
    });
    return is_same;
}

}  // namespace crumple::content
