#include <gmock/gmock.h>

#include "sim/world/snapshot.h"
#include "tests/sim/vehicles/proving_ground.h"

namespace crumple::content {
namespace {

using namespace sim::literals;
using ::testing::AllOf;
using ::testing::Contains;
using testing::Field;
using testing::Gt;
using ::testing::IsEmpty;
using testing::Lt;

std::string sedan_with(std::string_view keys) { return vehicle(fmt::format("{{ based_on = 'sedan', {} }}", keys)); }
void hit_tail(ProvingGround& test, double speed) { test.impact({0, 0.6, -2.2}, {0, 0, 1}, speed); }
void hit_door(ProvingGround& test, double speed) { test.impact({0.9, 0.6, 0.45}, {-1, 0, 0}, speed); }

// How far the collision of the tail is from where it was built. It takes a step.
double tail_dent(ProvingGround& test) {
    const double z = test.position().z;
    return to_double(test.ray({0, 0.6, z - 5}, {0, 0.6, z}).point.z) - z + 2.25;
}

double mass_of_car(const ProvingGround& test) {
    double mass = 0;
    for (const auto& [id, record] : test.world.structure().bodies())
        mass += record.entity == test.entity("car") ? to_double(record.mass) : 0;
    return mass;
}

TEST(Dent, MovesARayAndRepairBringsItBack) {
    ProvingGround test(ground() + vehicle());
    hit_tail(test, 16);
    test.step();
    EXPECT_THAT(tail_dent(test), AllOf(Gt(0.1), Lt(0.9)));
    EXPECT_NEAR(tail_dent(test), test.dent_depth(), 0.03);
    EXPECT_THAT(test.seen<sim::ZoneEvent>(),
                ::testing::ElementsAre(AllOf(Field(&sim::ZoneEvent::zone, "rear"), Field(&sim::ZoneEvent::level, 2))));
    test.send(sim::Repair{test.entity("car")});
    EXPECT_NEAR(tail_dent(test), 0, 0.01);
    EXPECT_FALSE(test.record()->dents);
    EXPECT_EQ(test.world.structure().bodies().size(), 2U);
    EXPECT_NEAR(mass_of_car(test), 1400, 0.01);
    EXPECT_THAT(test.world.snapshot().dents, IsEmpty());
}

TEST(Dent, IsDeeperAfterAFasterCrashWhichDoesNotBounce) {
    for (const std::string& wall : {barrier(), barrier("", 0.05), barrier("restitution = 0.9")}) {
        double last = 0;
        for (const double speed : {5.0, 10.0, 20.0, 30.0}) {
            ProvingGround test(ground() + wall + vehicle("'sedan'", fmt::format("velocity = [0, 0, {}]", speed)));
            double rebound = 0;
            test.run(1.5, [&] { rebound = std::max(rebound, -test.velocity().z); });
            EXPECT_GT(test.dent_depth(), 1.25 * last + 0.03) << wall << speed;
            EXPECT_LT(rebound, 2.5) << wall << speed;
            EXPECT_EQ(test.seen<sim::DentEvent>().at(0).by, test.entity("barrier"));
            last = test.dent_depth();
        }
    }
}

TEST(Dent, LetsTheCarCloserToTheWall) {
    ProvingGround test(ground() + barrier() + vehicle("'sedan'", "velocity = [0, 0, 12]"));
    test.drive({.throttle = tuning(0.5)});
    test.run(4);
    // It stops where the shallowest part of the dent meets the wall.
    EXPECT_THAT(test.position().z + 2.25 - 3, AllOf(Gt(0.2), Lt(test.dent_depth() + 0.01)));
}

TEST(Dent, IsNotLeftByANudgeOrByPushing) {
    ProvingGround test(ground() + barrier() + vehicle("'sedan'", "position = [0, 0, 0.7]\nvelocity = [0, 0, 1.5]"));
    hit_tail(test, 1.5);
    test.drive({.throttle = tuning(1)});
    test.run(3);
    EXPECT_THAT(test.seen<sim::DentEvent>(), IsEmpty());
    EXPECT_FALSE(test.record()->dents);
}

TEST(Dent, BothCarsTakeAHeadOnCrashAndNeitherPassesThrough) {
    for (const double speed : {10.0, 30.0, 60.0}) {
        for (const double aside : {0.0, 0.3}) {
            ProvingGround test(
                ground() + vehicle("'sedan'", fmt::format("position = [0, 0, -5]\nvelocity = [0, 0, {}]", speed)) +
                vehicle(
                    "'sedan'",
                    fmt::format("position = [{}, 0, 5]\nrotation = [0, 180, 0]\nvelocity = [0, 0, {}]", aside, -speed),
                    "other"));
            test.run(1, [&] { ASSERT_LT(test.position().z + 1, test.position("other").z) << speed << " " << aside; });
            EXPECT_GT(std::min(test.dent_depth(), test.dent_depth("other")), 0.15);
            EXPECT_NEAR(test.dent_depth(), test.dent_depth("other"), 0.1);
        }
    }
}

TEST(Dent, HoldsABallInTheRoof) {
    ProvingGround test(ground() + vehicle() +
                       body("ball", "shape.sphere = 0.12\nmass = 2\nposition = [0.3, 1.7, 0.15]\nangular_damping = 1"));
    test.impact({0, 1.42, 0}, {0, -1, 0}, 5);
    EXPECT_LT(test.run_until([&] { return test.motion("ball").asleep; }, 20), 20);
    EXPECT_THAT(test.position("ball").y, AllOf(Gt(1.1), Lt(1.42)));
    EXPECT_NEAR(test.position("ball").x, 0, 0.1);
}

TEST(Dent, GrowsUnderACrusherAndAParkedLoad) {
    const std::string drum = body(
        "drum",
        "shape.box = [1, 1, 1]\nposition = [0, 0.5, 0]\nmass = 50\ndents = { strength = 5000, stiffness = 50000 }");
    ProvingGround crusher(
        ground() + drum +
        body("ram", "motion = 'kinematic'\nshape.box = [2, 1, 2]\nposition = [0, 1.5, 0]\nvelocity = [0, -0.1, 0]"));
    crusher.run(3);
    EXPECT_LT(length(crusher.position("drum") - Vec3d{0, 0.5, 0}), 0.3);
    EXPECT_GT(crusher.dent_depth("drum"), 0.13);
    for (const double mass : {300.0, 1'000.0, 1'500.0}) {
        ProvingGround parked(
            ground() + drum +
            body("load", fmt::format("shape.box = [1.2, 0.5, 1.2]\nposition = [0, 1.25, 0]\nmass = {}", mass)));
        parked.run(4);
        // A load that is let go all at once sinks about twice as far as one that is lowered.
        const double at_rest = std::max(0.0, (mass * 9.81 - 5'000) / 50'000);
        EXPECT_THAT(parked.dent_depth("drum"), AllOf(testing::Ge(0.8 * at_rest), testing::Le(2.6 * at_rest))) << mass;
    }
}

TEST(Dent, GrowsUnderATrucksWheels) {
    ProvingGround test(vehicle("'truck'") + body("roof",
                                                 "motion = 'static'\nshape.box = [4, 1, 8]\nposition = [0, -0.5, "
                                                 "0]\ndents = { strength = 8000, stiffness = 100000 }"));
    test.drive({.brake = tuning(1)});
    test.run(4);
    EXPECT_GT(test.dent_depth("roof"), 0.05);
    EXPECT_THAT(test.position().y, AllOf(Lt(-0.04), Gt(-0.3)));
}

TEST(Dent, IsDeeperNearerABlast) {
    double last = 0;
    for (const double distance : {4.5, 3.5, 2.0}) {
        ProvingGround test(ground() + vehicle());
        test.send(sim::Explode{from_double<sim::Coordinate>(Vec3d{distance, 0.6, 0}), from_double<sim::Length>(1),
                               from_double<sim::Length>(4), from_double<sim::ImpulsePerArea>(4'000)});
        test.step();
        EXPECT_EQ(test.dent_depth() > last + 0.05, distance < 4) << distance;
        last = test.dent_depth();
    }
}

TEST(Rebuild, WaitsForEnoughChangeAndTime) {
    ProvingGround test(ground() + vehicle());
    hit_tail(test, 2.8);
    test.run(1);
    EXPECT_NEAR(tail_dent(test), 0, 0.001);
    hit_tail(test, 3.2);
    test.step();
    const double first = tail_dent(test);
    EXPECT_NEAR(first, 0.025, 0.01);
    hit_tail(test, 6);
    test.run(0.2);
    hit_tail(test, 6);
    test.run(0.2);
    EXPECT_NEAR(tail_dent(test), first, 0.001);
    test.run(0.1);
    EXPECT_NEAR(tail_dent(test), test.dent_depth(), 0.02);
}

TEST(Rebuild, LandsAtOnceOnlyIfAskedTo) {
    for (const bool at_once : {false, true}) {
        ProvingGround test(ground() + sedan_with(fmt::format("dents.rebuild_at_once = {}", at_once)));
        hit_tail(test, 8);
        EXPECT_EQ(tail_dent(test) > 0.1, at_once);
        EXPECT_GT(tail_dent(test), 0.1);
    }
}

TEST(Rebuild, DisturbsNeitherASleeperNorWhatRestsOnIt) {
    ProvingGround alone(ground() + vehicle());
    alone.run(2);
    const sim::BodyMotion before = alone.motion();
    hit_tail(alone, 8);
    alone.run(0.2, [&] { EXPECT_EQ(alone.motion(), before); });
    EXPECT_EQ(to_double(alone.record()->mass), 1400);

    ProvingGround loaded(ground() + vehicle() +
                         body("case", "shape.box = [0.5, 0.2, 0.5]\nmass = 10\nposition = [0, 1.52, 0]"));
    loaded.run(2);
    const Vec3d place = loaded.position("case");
    hit_tail(loaded, 8);
    loaded.run(1, [&] { EXPECT_LT(length(loaded.position("case") - place), 0.005); });
}

TEST(Switches, OffWinsWhereverItIsSaid) {
    for (const std::string& toml :
         {"world.dents = false\n" + sedan_with("dents = true"), sedan_with("dents = false")}) {
        ProvingGround test(toml + ground());
        hit_tail(test, 20);
        test.run(0.1);
        EXPECT_FALSE(test.record()->dents);
    }
    for (const std::string& toml :
         {"world.dents.collision = false\n" + vehicle(), sedan_with("dents.collision = false")}) {
        ProvingGround test(toml + ground());
        hit_tail(test, 8);
        test.run(1);
        EXPECT_GT(test.dent_depth(), 0.1);
        EXPECT_NEAR(tail_dent(test), 0, 0.001);
    }
}

TEST(Parts, ADoorTearsOffWithoutFlyingAndLeavesItsGap) {
    for (const std::string_view settings :
         {"dents.hinges = true", "dents.part_collision = false", "dents.collision = false"}) {
        ProvingGround test(ground() + sedan_with(fmt::format("damage.wheel_depth = 0, {}", settings)));
        hit_door(test, 30);
        test.run(0.05);
        ASSERT_THAT(test.seen<sim::PartLostEvent>(), Contains(Field(&sim::PartLostEvent::part, "door_front_left")))
            << settings;
        EXPECT_THAT(test.seen<sim::WindowEvent>(), Contains(Field(&sim::WindowEvent::part, "window_left")));
        EXPECT_NEAR(mass_of_car(test), 1400, 0.01);
        test.run(1, [&] { ASSERT_LT(test.speed("car/door_front_left"), 4) << settings; });
        EXPECT_LT(test.speed(), 0.5);
    }
    ProvingGround test(
        ground() +
        sedan_with(
            "dents.parts.door_front_left = { unlatch_depth = 1, tear_depth = 0.005 }, dents.rebuild_interval = 60"));
    hit_door(test, 2.8);
    test.run(0.05);
    test.send(sim::Teleport{test.entity("car"), {from_double<sim::Coordinate>(Vec3d{0, 0, 20})}});
    EXPECT_NEAR(to_double(test.ray({5, 0.6, 20.45}, {0, 0.6, 20.45}).point.x), 0.8, 0.02);
}

// How far a part has turned from shut, in degrees.
double swing_of(const ProvingGround& test, std::string_view part) {
    const sim::Quat turn = inverse(test.motion().pose.rotation) * test.motion(part).pose.rotation;
    return 2 * std::acos(std::min(std::abs(to_double(turn.w)), 1.0)) * 180 / std::numbers::pi;
}

TEST(Parts, ADoorOpensSwingsWithinItsLimitsAndIsTornOffByAnotherHit) {
    constexpr std::string_view kDoor = "car/door_front_left";
    ProvingGround test(ground() + sedan_with("dents.parts.door_front_left.hinge.latch_speed = 0"));
    hit_door(test, 12);
    test.run(0.05);
    ASSERT_THAT(test.seen<sim::PartOpenedEvent>(), Contains(Field(&sim::PartOpenedEvent::part, "door_front_left")));
    test.send(sim::Teleport{test.entity("car"), {from_double<sim::Coordinate>(Vec3d{100, 0, 0})}});
    double widest = 0;
    for (const double throttle : {-1, 1, -1}) {
        test.drive({.throttle = tuning(throttle)});
        test.run(2, [&] {
            widest = std::max(widest, swing_of(test, kDoor));
            ASSERT_LT(length(test.position(kDoor) - test.position()), 1.8);
            ASSERT_GT(test.axis(sim::kAxisY, kDoor).y, 0.99);
        });
    }
    EXPECT_NEAR(widest, 70, 3);
    test.drive({.brake = tuning(1)});
    EXPECT_LT(test.run_until([&] { return test.motion().asleep; }, 10), 10);
    EXPECT_THAT(test.seen<sim::PartLostEvent>(), IsEmpty());
    test.impact(to_double(test.motion().pose.to_world({0.6_m, 0.6_m, 0.45_m})), -test.axis(sim::kAxisX), 30);
    test.run(0.05);
    EXPECT_THAT(test.seen<sim::PartLostEvent>(), Contains(Field(&sim::PartLostEvent::part, "door_front_left")));
}

TEST(Parts, ASlammedDoorLatchesAgainUnlessItIsTooBent) {
    const auto slam = [](double hit_speed) {
        ProvingGround test(ground() + vehicle());
        hit_door(test, hit_speed);
        test.drive({.throttle = tuning(-1)});
        test.run(2);
        EXPECT_NE(test.record("car/door_front_left"), nullptr);
        test.drive({.throttle = tuning(1)});
        test.run(1.5, [&] {
            const std::uint64_t hash = test.world.hash();
            test.world = sim::World(test.world.snapshot());
            ASSERT_EQ(test.world.hash(), hash);
        });
        return test;
    };
    ProvingGround test = slam(11);
    EXPECT_THAT(test.seen<sim::PartLatchedEvent>(), Contains(Field(&sim::PartLatchedEvent::part, "door_front_left")));
    EXPECT_EQ(test.record("car/door_front_left"), nullptr);
    EXPECT_NEAR(mass_of_car(test), 1400, 0.01);
    const sim::DentState dents = test.world.snapshot().dents.at(0);
    EXPECT_EQ(dents.built.cut_out, dents.unlatched) << "its gap is filled";
    test.impact(to_double(test.motion().pose.to_world({0.7_m, 0.6_m, 0.45_m})), -test.axis(sim::kAxisX), 8);
    test.run(0.05);
    EXPECT_NE(test.record("car/door_front_left"), nullptr);
    EXPECT_NE(slam(13).record("car/door_front_left"), nullptr);
}

TEST(Parts, AnOpenDoorIsTornOffByAPostAndStaysShutWithoutHinges) {
    ProvingGround test(ground() + vehicle() +
                       body("post", "motion = 'static'\nshape.box = [0.6, 2, 0.3]\nposition = [1.3, 1, -20]"));
    test.send(sim::VehicleCommand{sim::OpenPart{test.entity("car"), "door_front_left"}});
    test.drive({.throttle = tuning(-1)});
    test.run(5);
    EXPECT_THAT(test.seen<sim::PartLostEvent>(), Contains(Field(&sim::PartLostEvent::part, "door_front_left")));

    ProvingGround shut("world.dents.hinges = false\n" + ground() + vehicle());
    hit_door(shut, 12);
    shut.run(0.1);
    EXPECT_EQ(shut.world.structure().bodies().size(), 2U);
}

TEST(Damage, WeakensTheEngineBendsTheSteeringAndTakesWheels) {
    const auto after_hit = [](Vec3d point, Vec3d direction, double speed) {
        ProvingGround test(ground() + sedan_with("dents.parts = false, dents.bending = 0"));
        test.impact(point, direction, speed);
        test.drive({.throttle = tuning(1)});
        test.run(3);
        return test;
    };
    EXPECT_LT(after_hit({0, 0.6, 2.25}, {0, 0, -1}, 25).speed(), 0.85 * after_hit({}, {0, 0, 1}, 0).speed());
    EXPECT_LT(after_hit({0.9, 0.4, 1.35}, {-1, 0, 0}, 12).position().x, -0.2);
    ProvingGround lame = after_hit({0.9, 0.35, -1.35}, {-1, 0, 0}, 40);
    EXPECT_THAT(lame.seen<sim::PartLostEvent>(),
                ::testing::ElementsAre(Field(&sim::PartLostEvent::part, "wheel_2_left")));
    EXPECT_FALSE(lame.motion().wheels[2].contact);
    EXPECT_EQ(lame.record()->dents->lost_wheels, 1U << 2);
    lame.send(sim::Repair{lame.entity("car")});
    lame.run(1);
    EXPECT_TRUE(lame.motion().wheels[2].contact);
    EXPECT_EQ(lame.record("car/wheel_2_left"), nullptr);
}

TEST(CrashThreaded, GivesTheSameHashesOnAWorkerAndAfterARestoreAtAnyTick) {
    const std::string toml =
        pile_up(4, 30) + body("drum", "shape.capsule = [0.4, 0.6]\nmass = 300\nposition = [0, 0.7, 0]\ndents = true");
    ProvingGround straight(toml);
    ProvingGround threaded(toml, {.threads = 2, .simd = sim::Simd::kScalar});
    ProvingGround restored(toml);
    int builds_in_flight = 0;
    for (int tick = 0; tick < 90; ++tick) {
        const sim::Snapshot snapshot = restored.world.snapshot();
        for (const sim::DentState& dents : snapshot.dents) builds_in_flight += dents.building ? 1 : 0;
        restored.world = sim::World(snapshot);
        for (ProvingGround* test : {&straight, &threaded, &restored}) {
            if (tick == 75) test->send(sim::Repair{test->entity("car0")});
            test->step();
        }
        ASSERT_EQ(threaded.world.hash(), straight.world.hash()) << tick;
        ASSERT_EQ(restored.world.hash(), straight.world.hash()) << tick;
    }
    EXPECT_GT(builds_in_flight, 3);
    EXPECT_GT(straight.dent_depth("drum"), 0);
    EXPECT_THAT(straight.seen<sim::PartOpenedEvent>(), ::testing::Not(IsEmpty()));
    EXPECT_THAT(straight.seen<sim::PartLostEvent>(), ::testing::Not(IsEmpty()));
}

TEST(Snapshot, IsRefusedWithAnImpossibleVehicleOrDent) {
    ProvingGround test(ground() + vehicle());
    hit_door(test, 30);
    test.run(0.1);
    using Fault = void (*)(sim::Snapshot&);
    const std::vector<Fault> faults{
        [](sim::Snapshot& s) { s.vehicles[0].wheels.pop_back(); },
        [](sim::Snapshot& s) { s.vehicles[0].powertrain.gear = 9; },
        [](sim::Snapshot& s) { s.vehicles[0].wheels[0].bend.raw = INT64_MIN; },
        [](sim::Snapshot& s) { s.vehicles[0].body = s.loose_parts[0].body; },
        [](sim::Snapshot& s) { s.vehicles.clear(); },
        [](sim::Snapshot& s) { s.dents[0].lattice.offsets.pop_back(); },
        [](sim::Snapshot& s) { s.dents[0].lattice.offsets[7].x.raw = INT64_MAX; },
        [](sim::Snapshot& s) { s.dents[0].built.lattice.offsets[0].z = from_double<sim::Length>(1); },
        [](sim::Snapshot& s) { s.dents[0].built.lattice.grid.cells[0] = 0; },
        [](sim::Snapshot& s) { s.dents[0].built.cut_out = 1U << 31; },
        [](sim::Snapshot& s) { s.dents[0].levels.pop_back(); },
        [](sim::Snapshot& s) { s.dents[0].latched_at.resize(1); },
        [](sim::Snapshot& s) { s.dents[0].body = sim::BodyId::kNone; },
        [](sim::Snapshot& s) { s.loose_parts[0].hull.points.resize(3); },
        [](sim::Snapshot& s) { s.loose_parts.clear(); },
        [](sim::Snapshot& s) { s.hinges.emplace_back(); },
    };
    for (std::size_t index = 0; index < faults.size(); ++index) {
        sim::Snapshot snapshot = test.world.snapshot();
        faults[index](snapshot);
        EXPECT_THROW(sim::World{snapshot}, InputError) << index;
    }
}

}  // namespace
}  // namespace crumple::content
