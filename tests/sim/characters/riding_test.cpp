#include <gmock/gmock.h>

#include "sim/collision/shape_query.h"
#include "sim/vehicles/vehicle_type.h"
#include "tests/sim/characters/people.h"

namespace crumple::content {
namespace {

using namespace sim::literals;
using ::testing::ElementsAre;

std::string riders(int count) {
    std::string toml = walker(at({2, 0, 0}));
    for (int index = 1; index < count; ++index) toml += walker(at({2, 0, 1.0 * index}), fmt::format("rider{}", index));
    return toml;
}

std::string bag(double mass = 20, Vec3d place = {0, 0.15, 0.8}) {
    return body("bag", fmt::format("shape.box = [0.4, 0.3, 0.2]\nmass = {}\n{}", mass, at(place)));
}

std::string zone(Vec3d place) {
    return body("zone", "motion = 'static'\nsensor = true\nshape.box = [10, 4, 6]\n" + at(place));
}

/// Whether each of its sensor events was an entry.
std::vector<bool> visits_of(const People& people, std::string_view name) {
    std::vector<bool> visits;
    for (const sim::Event& event : people.events) {
        const auto* visit = std::get_if<sim::SensorEvent>(&event.what);
        if (visit != nullptr && visit->entity == people.entity(name)) visits.push_back(visit->entered);
    }
    return visits;
}

TEST(Places, ASedanSeatsFourOfWhomOneDrives) {
    People people(ground() + vehicle() + riders(5));
    for (const char* name : {"walker", "rider1", "rider2", "rider3"}) people.enter(name);
    EXPECT_EQ(people.attempt(sim::EnterVehicle{people.entity("rider4"), people.entity("car")}),
              "the vehicle has no free place");
    EXPECT_EQ(people.record("rider3")->character->place, 3);
    people.play({.controls = {.throttle = tuning(1)}}, "rider1");
    people.run_beside_snapshot(0.5);
    EXPECT_LT(people.speed(), 0.1);

    EXPECT_EQ(people.attempt(sim::ChangePlace{people.entity("rider1"), 0}), "that place is taken");
    EXPECT_EQ(people.attempt(sim::ChangePlace{people.entity("rider1"), 4}), "the vehicle has no such place");
    people.play({.use = true});
    people.play({.controls = {.throttle = tuning(1)}, .next_place = true}, "rider1");
    EXPECT_EQ(people.heard<sim::PlaceEvent>().at(0).place, 0);
    people.run_beside_snapshot(1);
    EXPECT_GT(people.speed(), 1.5);
    people.attempt(sim::LeaveVehicle{people.entity("rider3")});
    EXPECT_LT(people.position("rider3").x, -1.2) << "on its own side";
    const double speed = people.speed();
    people.run(0.5);
    EXPECT_GT(people.speed(), speed) << "a passenger leaves the handbrake alone";
}

TEST(Places, AWalkerOnlyRidesInACarThatIsAPlayersSeat) {
    People people(ground() + vehicle() + riders(1));
    people.send(sim::SetPlayers{{people.entity("car"), people.entity("walker")}});
    people.step();
    People restored(people.scene);
    restored.world = sim::World(people.world.snapshot());
    for (People* each : {&people, &restored}) {
        EXPECT_EQ(each->attempt(sim::EnterVehicle{each->entity("walker"), each->entity("car"), 0}),
                  "that place is taken");
        each->play({.use = true, .controls = {.throttle = tuning(1)}});
        EXPECT_EQ(each->shown().place, 1);
        each->run(0.5);
        EXPECT_LT(each->speed(), 0.1);
    }
}

TEST(Places, EveryHeadIsInsideItsVehicle) {
    const char* const own_type =
        "{ based_on = 'sedan', shape.hull = [[1, 0.3, 2], [-1, 0.3, 2], [1, 0.3, -2], [-1, 0.3, -2], "
        "[0.9, 1.6, 1], [-0.9, 1.6, 1], [0.9, 1.6, -1], [-0.9, 1.6, -1]], dents = false, damage.engine_zone = '' }";
    for (const char* type :
         {"'sedan'", "'hatchback'", "'van'", "'sports_car'", "'truck'", "'tank'", "'plane'", "'boat'", own_type}) {
        const sim::Scene scene = load_text(vehicle(type)).scene;
        const auto& own = scene.assets[static_cast<std::size_t>(scene.entities[0].kind.get<sim::VehicleDef>().type)]
                              .content.get<sim::VehicleType>();
        EXPECT_GE(own.places.size(), 2U) << type;
        for (const sim::Offset& place : own.places) {
            const sim::Offset head = place + sim::Offset{{}, 0.89_m, -0.22_m};
            const auto holds_it = [&](const sim::ShapeChild& child) {
                return nearest_surface(sim::Shape(std::vector{child}), head).distance < -0.1_m;
            };
            EXPECT_TRUE(std::ranges::any_of(sim::Shape(own.shape).children(), holds_it)) << type;
        }
    }
}

TEST(Places, PassengersAndTheirLoadsTripEachSensorOnce) {
    People people(floor_of(true) + vehicle() + riders(2) + bag(20, {2, 0.15, -0.8}) + zone({0, 2, 0}));
    people.run(0.1);
    people.play({.grab = true});
    people.enter("rider1");
    people.enter();
    people.drive({.throttle = tuning(1)});
    people.step();
    people.run_beside_snapshot(3);
    for (const char* name : {"car", "walker", "rider1", "bag"})
        EXPECT_THAT(visits_of(people, name), ElementsAre(true, false)) << name;
    EXPECT_LT(length(people.position("bag") - people.feet()), 0.7);
    EXPECT_TRUE(people.seen<sim::DentEvent>().empty());
}

TEST(Loads, ABagOnAJointRidesAlongAndARopeBreaks) {
    for (const std::string kind : {"fixed", "rope"}) {
        People people(ground() + vehicle("'sedan'", at({2, 0, 6})) + walker() + bag(20, {0, 1.1, 0.5}) +
                      fmt::format("[[joint]]\nname = 'hold'\ntype = '{}'\nbody = 'bag'\nto = 'walker'\n", kind));
        people.run(0.2);
        people.enter();
        people.run_beside_snapshot(1);
        EXPECT_LT(length(people.position() - Vec3d{2, 0, 6}), 0.02);
        EXPECT_TRUE(people.seen<sim::WindowEvent>().empty());
        EXPECT_EQ(people.shown().load != sim::BodyId::kNone, kind == "fixed");
        EXPECT_EQ(length(people.position("bag") - people.feet()) < 0.7, kind == "fixed");
    }
}

TEST(Loads, AThrowFliesAsItIsAimedWithTheEnergyOfAnArm) {
    for (const double mass : {1, 10, 40}) {
        People people(ground() + walker() + bag(mass));
        people.run(0.1);
        const sim::Aim aim{sim::kPi / 2, sim::kPi / 6};
        people.play({.z = tuning(0.4), .aim = aim, .grab = true});
        people.run_beside_snapshot(0.5);
        EXPECT_NEAR(length(people.position("bag") - people.feet() - Vec3d{0.25, 1.08, 0}), 0, 0.01);
        people.play({.z = tuning(0.4), .aim = aim, .toss = true});
        const double speed = 10 * std::sqrt(std::min(1.0, 10 / mass));
        EXPECT_NEAR(to_double(people.heard<sim::CarryEvent>().at(1).speed), speed, 0.01);
        EXPECT_NEAR(length(people.velocity("bag") - Vec3d{speed * std::cos(radians(30)), speed / 2 - kGravity / 60, 2}),
                    0, 0.02);
        people.run(2);
        EXPECT_NEAR(people.position("bag").y, 0.15, 0.06);
    }
}

TEST(Loads, NoneIsTakenOrLeftThroughAWall) {
    const std::string wall = block("wall", {20, 3, 0.05}, {0, 1.5, 0.5});
    People behind(ground() + wall + walker() + bag());
    EXPECT_EQ(behind.attempt(sim::PickUp{behind.entity("walker")}), "nothing that it can carry is within reach");

    People people(ground() + wall + walker() + bag(20, {0.8, 0.15, 0}));
    EXPECT_EQ(people.attempt(sim::PickUp{people.entity("walker")}), "");
    people.walk({0, 0, 3});
    people.run(0.5);
    EXPECT_LT(people.position("bag").z + 0.1, 0.48);
    people.attempt(sim::Toss{people.entity("walker")});
    people.run(1);
    EXPECT_LT(people.position("bag").z, 0.4);
}

TEST(Loads, OnlyWhatIsLightAndFreeIsCarried) {
    People heavy(ground() + walker() + bag(41));
    EXPECT_EQ(heavy.attempt(sim::PickUp{heavy.entity("walker"), heavy.entity("bag")}),
              "the load is over the character's carry_mass");
    EXPECT_EQ(heavy.attempt(sim::PickUp{heavy.entity("walker"), heavy.entity("ground")}),
              "only a plain dynamic body can be carried");
    EXPECT_EQ(heavy.attempt(sim::Drop{heavy.entity("walker")}), "the character carries nothing");
    People two(ground() + riders(2) + bag());
    two.attempt(sim::PickUp{two.entity("walker"), two.entity("bag")});
    EXPECT_EQ(two.attempt(sim::PickUp{two.entity("rider1"), two.entity("bag")}), "someone carries that");
}

TEST(Loads, ALoadIsSolidAgainHoweverItLeavesTheArms) {
    using Parting = std::function<sim::CommandAction(People&)>;
    const std::vector<Parting> partings{
        [](People& people) { return sim::CharacterCommand{sim::Ragdoll{people.entity("walker")}}; },
        [](People& people) { return sim::Remove{people.entity("walker")}; },
        [](People& people) { return sim::Teleport{people.entity("bag"), {sim::WorldPoint{} + sim::Offset{9_m, 1_m}}}; },
        [](People& people) {
            people.enter();
            return sim::CharacterCommand{sim::Drop{people.entity("walker")}};
        }};
    for (const Parting& parting : partings) {
        People people(ground() + vehicle("'sedan'", at({5, 0, 0})) + walker("detail = 'low'") + bag());
        people.play({.grab = true});
        people.send(parting(people));
        people.step();
        people.run_beside_snapshot(1);
        EXPECT_FALSE(people.heard<sim::CarryEvent>().at(1).held);
        EXPECT_NEAR(people.position("bag").y, 0.3, 0.21);
        EXPECT_LT(people.speed(), 0.02);
    }
    People people(ground() + walker() + bag());
    people.play({.grab = true});
    people.send(sim::Remove{people.entity("bag")});
    people.step();
    EXPECT_EQ(people.shown().load, sim::BodyId::kNone);
}

}  // namespace
}  // namespace crumple::content
