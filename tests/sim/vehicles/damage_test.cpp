#include <fstream>

#include <gmock/gmock.h>

#include "sim/prediction/partial_world.h"
#include "tests/sim/vehicles/crash_site.h"
#include "tests/sim/vehicles/model_cars.h"

namespace crumple::content {
namespace {

using namespace sim::literals;
using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::IsEmpty;
using ::testing::UnorderedElementsAre;

std::string command_at(int tick, std::string_view action) {
    return fmt::format("[[command]]\ntick = {}\n{}\n", tick, action);
}

std::string on_part(std::string_view action, std::string_view part, int tick = 0) {
    return command_at(tick, fmt::format("{} = {{ target = 'car', part = '{}' }}", action, part));
}

template <class Kind>
std::vector<Kind> all_of_kind(const ProvingGround& test) {
    std::vector<Kind> found;
    for (const sim::Event& event : test.events) {
        if (const auto* own = std::get_if<Kind>(&event.what)) found.push_back(*own);
    }
    return found;
}

void shoot_car(ProvingGround& test, Vec3d from, Vec3d until, double damage) {
    test.send(sim::Shot{.from = from_double<sim::Coordinate>(from),
                        .to = from_double<sim::Coordinate>(until),
                        .damage = tuning(damage)});
    test.step();
}

double distance_reversed(ProvingGround& test) {
    const Vec3d start = test.position();
    test.drive({.throttle = tuning(-1)});
    test.run(2);
    return length(test.position() - start);
}

TEST(Wreck, AWallAt160KmhKillsTheEngineUntilARepairAndOneAt56DoesNot) {
    for (const double kmh : {56, 160}) {
        // Its wheels stay on, so that only the engine can hold it back.
        ProvingGround test(ground() + barrier() +
                           heading_for_wall(kmh, "{ based_on = 'sedan', damage.wheel_depth = 0 }"));
        test.drive({.brake = tuning(1)});
        test.run(2);
        const bool dies = kmh > 100;
        EXPECT_EQ(test.seen<sim::EngineStoppedEvent>().size(), dies ? 1U : 0U);
        EXPECT_EQ(test.record()->dents->engine_stopped, dies);
        EXPECT_EQ(distance_reversed(test) < 0.3, dies);
        test.send(sim::Teleport{test.entity("car"), {from_double<sim::Coordinate>(Vec3d{0, 0, -20})}});
        test.send(sim::Repair{test.entity("car")});
        test.step();
        EXPECT_GT(distance_reversed(test), 3);
    }
    ProvingGround plain(ground() + barrier() + heading_for_wall(160));
    plain.run(0.5);
    EXPECT_EQ(plain.seen<sim::EngineStoppedEvent>().size(), 1U);
}

TEST(Wreck, AnOffsetHitAt130KmhTakesOffTheWheelOnThatSide) {
    // 40% of the width, against a block and against its like.
    const std::string block = body("block", "motion = 'static'\nshape.box = [2, 2, 2]\nposition = [1.18, 1, 4]");
    const std::string oncoming = vehicle(
        "'sedan'",
        fmt::format("position = [1.08, 0, 6]\nrotation = [0, 180, 0]\nvelocity = [0, 0, {}]", -from_kmh(130)), "other");
    for (const std::string& obstacle : {block, oncoming}) {
        ProvingGround test(ground() + heading_for_wall(130) + obstacle);
        EXPECT_TRUE(survives_restoring(test, 0.6)) << obstacle;
        EXPECT_EQ(test.record()->dents->lost_wheels, 1U) << obstacle;
        EXPECT_LT(test.speed("car/wheel_1_left"), from_kmh(130)) << obstacle;
    }
    ProvingGround mild(ground() + heading_for_wall(64) + block);
    mild.run(0.6);
    EXPECT_EQ(mild.record()->dents->lost_wheels, 0U);
}

TEST(Wreck, AWheelMovesWithItsMountThenBurstsThenJams) {
    ProvingGround test(ground() + vehicle("{ based_on = 'sedan', dents.parts = false }"));
    const Vec3d hub{0.775, 0.32, -1.35};
    while (test.seen<sim::WheelJammedEvent>().empty() && test.world.tick() < 600) {
        test.impact({0.7, 0.4, -2.25}, {0, 0, 1}, 9);
        test.run(0.4);
    }
    EXPECT_THAT(parts_in<sim::WheelJammedEvent>(test), ElementsAre("wheel_2_left"));
    EXPECT_THAT(parts_in<sim::TyreBurstEvent>(test), Contains("wheel_2_left"));
    const Vec3d shift = to_double(test.world.snapshot().vehicles[0].wheels[2].shift);
    EXPECT_GT(shift.z, 0.4);
    // A client puts it there by the record alone.
    EXPECT_NEAR(shift.z, moved_at(test, hub).z, 0.01);
    EXPECT_NEAR(shift.x, moved_at(test, hub).x, 0.01);
    const Vec3d tread =
        to_double(test.motion().pose.to_world(from_double<sim::Length>(Vec3d{hub.x + shift.x, 0.14, hub.z + shift.z})));
    EXPECT_NEAR(to_double(test.ray(tread + Vec3d{1, 0, 0}, tread).distance), 1 - 0.11, 0.03);
    const sim::Angle roll = test.motion().wheels[2].roll;
    test.drive({.throttle = tuning(1)});
    test.run(2);
    EXPECT_GT(test.speed(), 1);
    EXPECT_EQ(test.motion().wheels[2].roll, roll);
}

TEST(Wreck, ABentCarCrabsWhenItIsHeldStraight) {
    ProvingGround test(ground() + vehicle("{ based_on = 'sedan', dents.parts = false }"));
    test.impact({0.9, 0.5, 0}, {-1, 0, 0}, 14);
    double steer = 0;
    test.run(6, [&] {
        steer += 0.05 * to_double(test.motion().angular_velocity.y);
        test.drive({.throttle = tuning(test.speed() < 6 ? 0.5 : 0), .steer = tuning(steer)});
    });
    ASSERT_NEAR(to_double(test.motion().angular_velocity.y), 0, 0.01);
    // It goes where its rear wheels point.
    const double crab = std::asin(-dot(normalised(test.velocity()), test.axis(sim::kAxisX)));
    EXPECT_GT(std::abs(crab), 0.04);
    EXPECT_NEAR(crab, to_double(test.motion().wheels[2].steer + test.motion().wheels[3].steer) / 2, 0.01);
}

TEST(Wreck, IsPredictedAsItDrives) {
    ProvingGround test(ground() + vehicle("{ based_on = 'sedan', dents.parts = false }") +
                       on_part("burst_tyre", "wheel_1_right"));
    test.impact({0.9, 0.5, 0}, {-1, 0, 0}, 14);
    test.drive({.throttle = tuning(0.6)});
    test.run(2);
    const sim::BodyId car = test.record()->id;
    // As the player's own car, and as another's, of which only the records are known.
    for (const bool is_own : {true, false}) {
        sim::PartialWorld partial(test.world.settings());
        partial.take_assets(test.world.assets());
        partial.follow(test.world.structure().whole());
        const sim::BodyMotion now = test.motion();
        std::vector<sim::ImportedBody> bodies{{test.record("ground")->id, {test.motion("ground").pose}},
                                              {car, {now.pose, now.velocity, now.angular_velocity}}};
        if (is_own) bodies[1].actor = actor_state_of(test.world, car);
        partial.rewind(test.world.tick(), test.world.structure(), bodies);
        test.run(0.3, [&] { partial.step({}); });
        const sim::BodyMotion foreseen = partial.motion(car).value();
        EXPECT_LT(length(to_double(foreseen.pose.position) - test.position()), is_own ? 0.005 : 0.4);
        for (std::size_t wheel = 0; wheel < 4; ++wheel) {
            EXPECT_NEAR(to_double(foreseen.wheels[wheel].steer), to_double(test.motion().wheels[wheel].steer), 0.02);
            EXPECT_NEAR(to_double(foreseen.wheels[wheel].drop), to_double(test.motion().wheels[wheel].drop), 0.02);
        }
    }
}

TEST(Tyre, BurstsByCommandOrShotAndThenStandsLowerAndDrags) {
    const auto coasted = [](ProvingGround& test) {
        test.send(sim::SetVelocity{test.entity("car"), {{}, {}, 10_mps}});
        test.run(3);
        return test.speed();
    };
    ProvingGround whole(ground() + vehicle());
    ProvingGround flat(ground() + vehicle() + on_part("burst_tyre", "wheel_1_left", 100) +
                       on_part("burst_tyre", "wheel_1_right", 100) + on_part("burst_tyre", "wheel_2_left", 100));
    flat.run(2);
    shoot_car(flat, {-5, 0.4, -1.35}, {0, 0.4, -1.35}, 10);
    flat.run(2);
    EXPECT_THAT(parts_in<sim::TyreBurstEvent>(flat),
                ElementsAre("wheel_1_left", "wheel_1_right", "wheel_2_left", "wheel_2_right"));
    EXPECT_EQ(flat.record()->dents->burst_tyres, 15U);
    EXPECT_NEAR(flat.position().y, -0.32 * to_double(sim::kFlatTyreSink), 0.005);
    // A tenth of its weight more holds it back.
    EXPECT_NEAR(coasted(whole) - coasted(flat), 0.1 * kGravity * 3, 0.4);
    flat.send(sim::Repair{flat.entity("car")});
    flat.run(2);
    EXPECT_FALSE(flat.record()->dents);
    EXPECT_NEAR(flat.position().y, 0, 0.005);
}

TEST(PartCommands, OpenRemoveAndStopUntilARepair) {
    for (const std::string_view settings : {"dents.collision = true", "dents.collision = false"}) {
        ProvingGround test(ground() + vehicle(fmt::format("{{ based_on = 'sedan', {} }}", settings)) +
                           on_part("open_part", "door_front_left") + on_part("open_part", "door_rear_right") +
                           on_part("remove_part", "door_rear_right", 10) + on_part("remove_part", "bumper_rear", 10) +
                           on_part("remove_part", "windscreen") + on_part("remove_part", "wheel_2_left", 20) +
                           command_at(0, "stop_engine = { target = 'car' }"));
        test.drive({.throttle = tuning(1)});
        EXPECT_TRUE(survives_restoring(test, 1));
        EXPECT_THAT(all_of_kind<sim::RefusedEvent>(test), IsEmpty());
        EXPECT_THAT(parts_in<sim::PartOpenedEvent>(test), UnorderedElementsAre("door_front_left", "door_rear_right"));
        EXPECT_THAT(parts_in<sim::PartLostEvent>(test), ElementsAre("door_rear_right", "bumper_rear", "wheel_2_left"));
        EXPECT_THAT(parts_in<sim::WindowEvent>(test), ElementsAre("windscreen"));
        EXPECT_EQ(test.seen<sim::EngineStoppedEvent>().size(), 1U);
        EXPECT_LT(std::abs(test.velocity().z), 0.3);
        EXPECT_EQ(test.world.snapshot().joints.joints.size(), 1U);
        test.send(sim::Repair{test.entity("car")});
        test.run(1);
        EXPECT_FALSE(test.record()->dents);
        EXPECT_EQ(test.world.structure().bodies().size(), 2U);
        EXPECT_THAT(test.world.snapshot().joints.joints, IsEmpty());
        EXPECT_GT(test.velocity().z, 1);
    }
}

TEST(PartCommands, AreRefusedWithTheCauseAndChangeNothing) {
    ProvingGround test(ground() + vehicle() + vehicle("'tank'", "position = [20, 0, 0]", "tank") +
                       on_part("open_part", "sunroof") + on_part("open_part", "bumper_front") +
                       on_part("burst_tyre", "wheel_3_left") +
                       command_at(0, "remove_part = { target = 'ground', part = 'lid' }") +
                       command_at(0, "burst_tyre = { target = 'tank', part = 'wheel_1_left' }"));
    test.step();
    std::vector<std::string> reasons;
    for (const sim::RefusedEvent& event : all_of_kind<sim::RefusedEvent>(test)) reasons.push_back(event.reason);
    using ::testing::HasSubstr;
    EXPECT_THAT(reasons, UnorderedElementsAre(HasSubstr("no part of"), HasSubstr("hinge"), HasSubstr("no wheel"),
                                              HasSubstr("does not dent"), HasSubstr("tracks")));
    EXPECT_THAT(test.world.snapshot().dents, IsEmpty());
}

/// Takes a step, in which exactly this must be refused.
std::string reason_against(ProvingGround& test, sim::VehicleCommand command) {
    test.events.clear();
    test.send(std::move(command));
    test.step();
    return all_of_kind<sim::RefusedEvent>(test).at(0).reason;
}

TEST(PartCommands, ARefusalGivesTheNameAndTheChoices) {
    using ::testing::AllOf, ::testing::EndsWith, ::testing::HasSubstr, ::testing::Not;
    std::string many;
    for (int part = 0; part < 32; ++part)
        many += fmt::format("dents.parts.{:p>64} = {{ min = [0, 0, 0], max = [1, 1, 1] }}\n", part);
    ProvingGround test(ground() + vehicle() + body("safe", "shape.box = [2, 2, 2]\nposition = [9, 1, 0]\n" + many));
    const sim::EntityId car = test.entity("car");
    EXPECT_THAT(reason_against(test, sim::OpenPart{car, "door"}),
                AllOf(HasSubstr("'door'"), HasSubstr("door_front_left"), Not(HasSubstr("bumper"))));
    EXPECT_THAT(reason_against(test, sim::OpenPart{car, "wheel_1_left"}), HasSubstr("'wheel_1_left' has no hinge"));
    EXPECT_THAT(reason_against(test, sim::RemovePart{car, "do\nor"}),
                AllOf(HasSubstr("'do?or'"), HasSubstr("bumper_front"), EndsWith("wheel_2_right")));
    EXPECT_EQ(reason_against(test, sim::BurstTyre{car, "spare"}),
              "the target has no wheel of the name 'spare'; choose from wheel_1_left, wheel_1_right, wheel_2_left, "
              "wheel_2_right");
    const std::string longest = reason_against(test, sim::RemovePart{test.entity("safe"), std::string(5'000, 'x')});
    EXPECT_THAT(longest, AllOf(HasSubstr("xx...'"), EndsWith(" and 23 more")));
    EXPECT_LT(longest.size(), 800U);

    test.send(sim::Remove{car});
    for (const sim::VehicleCommand& command :
         std::vector<sim::VehicleCommand>{sim::OpenPart{car, "bonnet"}, sim::RemovePart{car, "bonnet"},
                                          sim::BurstTyre{car, "wheel_1_left"}, sim::StopEngine{car}, sim::Drive{car}})
        EXPECT_EQ(reason_against(test, command), "the target does not exist");
}

TEST(PartCommands, TheManualNamesEveryPartOfTheBuiltInTypes) {
    std::ifstream file(CRUMPLE_SOURCE_DIR "/docs/guides/vehicles.md");
    std::string manual;
    std::getline(file, manual, '\0');
    for (const char* type : {"sedan", "hatchback", "sports_car", "van", "truck", "tank", "boat", "plane"}) {
        const sim::VehicleType loaded = type_in(load_text(vehicle(fmt::format("'{}'", type))).scene);
        for (const sim::BodyPart& part : loaded.dents.parts)
            EXPECT_NE(manual.find("`" + part.name + "`"), std::string::npos) << type << ": " << part.name;
    }
}

TEST(CarGlass, CracksThenShattersFromShotsAndRaysThenPassThrough) {
    ProvingGround test(ground() + vehicle() +
                       body("target", "motion = 'static'\nshape.box = [0.1, 3, 3]\nposition = [-3, 1.5, 0]"));
    const Vec3d from{5, 1.15, 0.1};
    const Vec3d until{-5, 1.15, 0.1};
    const auto stop = [&] { return to_double(test.ray(from, until).point.x); };
    shoot_car(test, from, until, 40);
    EXPECT_THAT(parts_in<sim::WindowCrackedEvent>(test), ElementsAre("window_left"));
    EXPECT_NE(test.record()->dents->cracked, 0U);
    EXPECT_EQ(test.record()->dents->missing, 0U);
    EXPECT_NEAR(stop(), 0.79, 0.02);
    test.world = sim::World(test.world.snapshot());
    shoot_car(test, from, until, 40);
    EXPECT_THAT(parts_in<sim::WindowEvent>(test), ElementsAre("window_left"));
    EXPECT_EQ(test.record()->dents->missing, test.record()->dents->cracked);
    EXPECT_NEAR(stop(), -0.79, 0.02);
    EXPECT_NEAR(to_double(test.ray({2, 1.15, 0.1}, {0, 1.15, 0.1}).distance), 2, 1e-4) << "the cabin is hollow";
    EXPECT_NEAR(to_double(test.ray({5, 0.8, 0.1}, {-5, 0.8, 0.1}).point.x), 0.9, 0.01) << "the door is not";
    // As a server lands a shot that it has judged in the past: from just before the surface.
    shoot_car(test, {-0.78, 1.15, 0.1}, {-0.81, 1.15, 0.1}, 50);
    EXPECT_THAT(parts_in<sim::WindowEvent>(test), ElementsAre("window_left", "window_right"));
    EXPECT_EQ(test.ray(from, until).hit, test.entity("target"));
    test.send(sim::Repair{test.entity("car")});
    EXPECT_NEAR(stop(), 0.79, 0.02);
}

TEST(CarGlass, CracksThenShattersAsADentGrowsAndALampBreaksAtOnce) {
    ProvingGround test(ground() + vehicle());
    while (test.seen<sim::WindowEvent>().empty() && test.world.tick() < 600) {
        test.impact({0, 1.42, 0.45}, {0, -1, 0}, 2.65);
        test.run(0.1);
    }
    EXPECT_THAT(parts_in<sim::WindowEvent>(test), ElementsAre("windscreen"));
    EXPECT_THAT(parts_in<sim::WindowCrackedEvent>(test), Contains("windscreen"));

    ProvingGround lamps(ground() + barrier() + heading_for_wall(20));
    shoot_car(lamps, {0.65, 0.7, -5}, {0.65, 0.7, 0}, 1);
    lamps.run(0.5);
    EXPECT_THAT(parts_in<sim::WindowEvent>(lamps), ElementsAre("tail_lamp_left", "headlamp_left", "headlamp_right"));
    EXPECT_EQ(lamps.world.structure().bodies().size(), 3U);
}

TEST(Parts, ARopeOnADoorFollowsItOpenAndSurvivesItsSlammingAndARepair) {
    ProvingGround test(ground() + vehicle() +
                       "[[joint]]\nname = 'rope'\ntype = 'rope'\nbody = 'car'\nbody_point = [0.88, 0.6, 0.2]\n"
                       "position = [0, 10, 0]\nlength = 150\n" +
                       on_part("open_part", "door_front_left"));
    const auto tied_to = [&] { return test.world.structure().joints().at(test.entity("rope")).ends[1].body; };
    test.drive({.throttle = tuning(-1)});
    test.run(2);
    EXPECT_EQ(tied_to(), test.record("car/door_front_left")->id);
    test.drive({.throttle = tuning(1)});
    test.run(1.5);
    EXPECT_THAT(parts_in<sim::PartLatchedEvent>(test), ElementsAre("door_front_left"));
    EXPECT_EQ(tied_to(), test.record()->id);
    test.send(sim::VehicleCommand{sim::OpenPart{test.entity("car"), "door_front_left"}});
    test.run(0.1);
    EXPECT_NE(tied_to(), test.record()->id);
    test.send(sim::Repair{test.entity("car")});
    test.step();
    EXPECT_EQ(tied_to(), test.record()->id);
    EXPECT_THAT(all_of_kind<sim::JointEvent>(test), IsEmpty());
}

TEST(Parts, AHingeThatWasStoredWithoutAJointGetsOne) {
    ProvingGround test(ground() + vehicle() + on_part("open_part", "door_front_left"));
    test.run(0.2);
    sim::Snapshot snapshot = test.world.snapshot();
    const sim::Joint joint = snapshot.joints.joints.at(0);
    snapshot.joints.joints.clear();
    snapshot.hinges = {{joint.ends[1].body, joint.ends[0].body, {joint.ends[0].point, -sim::kAxisY}}};
    test.world = sim::World(snapshot);
    EXPECT_EQ(test.world.snapshot().joints.joints.at(0).ends, joint.ends);
    test.drive({.throttle = tuning(-1)});
    test.run(2);
    EXPECT_LT(length(test.position("car/door_front_left") - test.position()), 1.8);
}

}  // namespace
}  // namespace crumple::content
