#include <set>

#include <gmock/gmock.h>

#include "tests/sim/vehicles/model_cars.h"
#include "tests/sim/vehicles/proving_ground.h"

namespace crumple::content {
namespace {

using ::testing::AllOf;
using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::IsSupersetOf;
using ::testing::Not;

/// A saloon of 4.5 x 1.8 x 1.42 m in one piece. Its windscreen runs from z = 1 to 0.3. `facing` is 1 or -1.
std::string obj_saloon_body(double facing = 1, std::string_view glass = "paint") {
    constexpr std::array<std::array<double, 2>, 8> kProfile{
        {{0.22, 2.25}, {0.8, 2.25}, {0.92, 1}, {1.42, 0.3}, {1.42, -1.1}, {0.92, -1.5}, {0.92, -2.25}, {0.22, -2.25}}};
    std::string text = "o shell\nusemtl paint\n";
    for (const double x : {0.9, -0.9}) {
        for (const auto& [y, z] : kProfile) text += fmt::format("v {} {} {}\n", x * facing, y, z * facing);
    }
    text += "f -9 -10 -11 -12 -13 -14 -15 -16\nf -8 -7 -6 -5 -4 -3 -2 -1\n";
    for (int at = 0; at < 8; ++at) {
        text += fmt::format("usemtl {}\nf {} {} {} {}\n", at == 2 || at == 4 ? glass : "paint", at - 16,
                            (at + 1) % 8 - 16, (at + 1) % 8 - 8, at - 8);
    }
    return text;
}

/// Front left, front right, rear left and rear right. An empty name leaves that wheel out.
std::string obj_wheels(const std::array<std::string_view, 4>& names, double facing = 1) {
    std::string text;
    for (std::size_t at = 0; at < names.size(); ++at) {
        const Vec3d hub{(at % 2 == 0 ? 0.8 : -0.8) * facing, 0.32, (at < 2 ? 1.35 : -1.35) * facing};
        if (!names[at].empty()) text += obj_prism(names[at], hub, {0.11, 0.32, 0.32}, 12);
    }
    return text;
}

std::string obj_saloon() { return obj_saloon_body() + obj_wheels({"wheel_fl", "wheel_fr", "wheel_rl", "wheel_rr"}); }

class ModelCar : public ::testing::Test {
protected:
    std::string car(const std::string& obj, double length = 4.5, std::string_view type = "'sedan'") const {
        return with_model(folder.write("car.obj", obj), fmt::format("length = {}", length)) +
               fmt::format("type = {}\n", type);
    }
    LoadedScene saloon_with(std::string_view keys, double length = 4.5) const {
        return load_text(car(obj_saloon(), length, fmt::format("{{ based_on = 'sedan', {} }}", keys)));
    }

    static std::vector<std::string> part_names(const LoadedScene& loaded) {
        std::vector<std::string> names;
        for (const sim::BodyPart& part : type_in(loaded.scene).dents.parts) names.push_back(part.name);
        return names;
    }
    static sim::BodyPart part(const LoadedScene& loaded, std::string_view name) {
        for (const sim::BodyPart& each : type_in(loaded.scene).dents.parts) {
            if (each.name == name) return each;
        }
        throw std::runtime_error(fmt::format("no part is named {}", name));
    }

    struct Losses {
        /// Parts that opened or came off, but not wheels.
        std::set<std::string> loose;
        std::set<std::string> shattered;
    };

    /// Against a wall, by default at 100 km/h.
    static Losses losses(const std::string& car, double length, double speed = 27.8) {
        ProvingGround test(ground() + barrier() + car +
                           fmt::format("velocity = [0, 0, {}]\nposition = [0, 0, {}]\n", speed, 2.8 - 0.56 * length));
        test.run(0.7);
        Losses found;
        for (const auto& event : test.seen<sim::PartOpenedEvent>()) found.loose.insert(event.part);
        for (const auto& event : test.seen<sim::PartLostEvent>()) {
            if (!event.part.starts_with("wheel_")) found.loose.insert(event.part);
        }
        for (const auto& event : test.seen<sim::WindowEvent>()) found.shattered.insert(event.part);
        return found;
    }

    static void expect_wreck(const std::string& car, double length) {
        const Losses fast = losses(car, length);
        EXPECT_THAT(fast.loose, IsSupersetOf({"bumper_front", "bonnet", "grille"})) << car;
        EXPECT_THAT(fast.shattered, IsSupersetOf({"headlamp_left", "headlamp_right"})) << car;
        EXPECT_THAT(losses(car, length, 4).loose, IsEmpty()) << car;
    }

    Scratch folder;
};

TEST_F(ModelCar, OneWithNoNamesHasEveryPartCutFromItsShapeAtAnySize) {
    for (const double length : {0.5, 4.5, 11.0}) {
        SCOPED_TRACE(length);
        const double unit = length / 4.5;
        const LoadedScene loaded = load_text(car(obj_saloon(), length));
        EXPECT_THAT(loaded.warnings, IsEmpty());
        const std::vector<std::pair<std::string, Vec3d>> points{{"bonnet", {0, 0.86, 1.6}},
                                                                {"boot_lid", {0, 0.92, -1.9}},
                                                                {"bumper_front", {0.5, 0.35, 2.25}},
                                                                {"bumper_rear", {0, 0.35, -2.25}},
                                                                {"door_left", {0.9, 0.6, 0.5}},
                                                                {"door_rear_right", {-0.9, 0.6, -0.5}},
                                                                {"windscreen", {0, 1.17, 0.65}},
                                                                {"window_rear", {0, 1.17, -1.3}},
                                                                {"window_left", {0.9, 1.17, -0.3}},
                                                                {"headlamp_left", {0.7, 0.66, 2.25}},
                                                                {"tail_lamp_right", {-0.7, 0.7, -2.25}},
                                                                {"grille", {0, 0.6, 2.25}},
                                                                {"", {0, 1.42, -0.4}}};
        for (const auto& [name, point] : points) {
            std::string holders;
            const auto place = from_double<sim::Length>(point * unit);
            for (const sim::BodyPart& each : type_in(loaded.scene).dents.parts)
                holders += each.box.contains({place, place}) ? each.name : "";
            EXPECT_EQ(holders, name);
        }
        EXPECT_EQ(part(loaded, "headlamp_right").kind, sim::PartKind::kLamp);
        EXPECT_NEAR(to_double(part(loaded, "bonnet").hinge.position.z) / unit, 1.05, 0.1);
    }
}

TEST_F(ModelCar, MaterialsAndNodesNameItsParts) {
    const std::string lamps = obj_prism("a", {0.7, 0.7, 2.25}, {0.1, 0.05, 0.02}, 4) +
                              obj_prism("a", {-0.7, 0.7, 2.25}, {0.1, 0.05, 0.02}, 4);
    const LoadedScene loaded =
        load_text(car(obj_saloon_body(1, "Glass") + obj_wheels({"a", "b", "c", "d"}) + "usemtl HeadLights\n" + lamps +
                      "usemtl light_grey\n" + obj_prism("Bumper", {0, 0.35, -2.25}, {0.9, 0.1, 0.05}, 4) +
                      obj_prism("door_handle", {0.9, 0.8, 0}, {0.02, 0.02, 0.06}, 4)));
    EXPECT_THAT(loaded.notes,
                ElementsAre(AllOf(HasSubstr("parts: Bumper, headlamp_left, headlamp_right, window_rear, windscreen;"),
                                  HasSubstr("front found by name"))));
    EXPECT_THAT(part_names(loaded),
                AllOf(IsSupersetOf({"door_left", "bumper_front", "tail_lamp_left"}), Not(Contains("bumper_rear"))));
}

TEST_F(ModelCar, LampsThatStandAsFarOutAsTheBumperAreNotPartOfIt) {
    std::string obj = obj_saloon() + obj_prism("a", {0, 0.33, 2.3}, {0.9, 0.11, 0.05}, 4);
    for (const double x : {0.6, -0.6}) obj += obj_prism("b", {x, 0.56, 2.3}, {0.2, 0.11, 0.05}, 4);
    const LoadedScene loaded = load_text(car(obj, 4.6));
    EXPECT_NEAR(to_double(part(loaded, "headlamp_left").box.low.y), 0.45, 0.01);
    EXPECT_NEAR(to_double(part(loaded, "bumper_front").box.high.y), 0.43, 0.02);
}

TEST_F(ModelCar, OneWithOnlyAWindscreenHasItsOtherWindowsCut) {
    const LoadedScene loaded =
        load_text(car(obj_saloon() + obj_prism("Windshield", {0, 1.17, 0.9}, {0.8, 0.24, 0.02}, 4)));
    EXPECT_THAT(part_names(loaded), AllOf(IsSupersetOf({"Windshield", "window_left", "window_right", "window_rear"}),
                                          Not(Contains("windscreen"))));
}

TEST_F(ModelCar, EachShedsPartsAgainstAWall) {
    for (const double length : {2.5, 4.5, 9.0}) expect_wreck(car(obj_saloon(), length), length);
    for (const char* type : {"'hatchback'", "'van'", "'sports_car'"}) expect_wreck(vehicle(type), 5);
}

TEST_F(ModelCar, EachSharedOneHasEveryKindOfPartAndShedsSomeAgainstAWall) {
    const std::filesystem::path models = CRUMPLE_SOURCE_DIR "/../shared/models/vehicles";
    if (!exists(models)) GTEST_SKIP() << "no models beside the project";
    for (const auto& entry : std::filesystem::recursive_directory_iterator(models)) {
        if (entry.path().extension() != ".glb" && entry.path().extension() != ".gltf") continue;
        SCOPED_TRACE(entry.path().filename());
        const std::string toml = with_model(entry.path(), "length = 4.5");
        const std::vector<std::string> names = part_names(load_text(toml));
        EXPECT_THAT(names,
                    IsSupersetOf({"bonnet", "bumper_front", "bumper_rear", "windscreen", "window_left", "window_right",
                                  "headlamp_left", "headlamp_right", "tail_lamp_left", "tail_lamp_right"}));
        EXPECT_THAT(names, Contains(HasSubstr("door")).Times(::testing::Ge(2)));
        expect_wreck(toml, 4.5);
    }
}

TEST_F(ModelCar, SharedCasesOfWheelsAndPartsComeOutRight) {
    const std::filesystem::path cases = CRUMPLE_SOURCE_DIR "/../shared/cases";
    if (!exists(cases)) GTEST_SKIP() << "no cases beside the project";
    const auto loaded = [&](const char* name) { return load_scene((cases / name).string()); };
    EXPECT_THAT(loaded("models/one_wheel_unnamed.toml").notes,
                ElementsAre(::testing::ContainsRegex("4 wheels .*track 1.60;.*track 1.60.*moved by .0.0000")));
    EXPECT_THAT(loaded("models/wheelless_body.toml").warnings, Contains(HasSubstr("four are assumed")));
    EXPECT_EQ(part_names(loaded("models/two_sided_car.toml")), part_names(loaded("models/two_sided_car_control.toml")));

    ProvingGround test(loaded("crashes/model_ignores_dents_parts.toml").scene);
    test.run(0.6);
    EXPECT_THAT(test.seen<sim::PartLostEvent>(), Contains(::testing::Field(&sim::PartLostEvent::part, "my_bumper")));
}

TEST_F(ModelCar, MassGoesWithVolumeAndPaceAndBrakingStay) {
    const auto pace = [&](double length) {
        ProvingGround test(ground() + car(obj_saloon(), length));
        const double volume = std::pow(length / 4.5, 3);
        EXPECT_NEAR(to_double(test.record()->mass) / volume, 1400, 40) << length;
        test.drive({.throttle = tuning(1)});
        const double up = test.run_until([&] { return test.speed() > 12; }, 8);
        test.drive({.brake = tuning(1)});
        return std::pair(up, test.run_until([&] { return test.speed() < 1; }, 8));
    };
    const auto [up, down] = pace(4.5);
    for (const double length : {1.5, 3.0, 10.0}) {
        const auto [own_up, own_down] = pace(length);
        EXPECT_NEAR(own_up, up, 0.2 * up) << length;
        EXPECT_NEAR(own_down, down, 0.2 * down) << length;
    }
    for (const double length : {0.2, 60.0}) EXPECT_NO_THROW(load_text(car(obj_saloon(), length))) << length;
}

TEST_F(ModelCar, WhatItsTypeGivesIsKept) {
    const sim::VehicleType sedan = type_in(load_text(vehicle()).scene);
    const sim::VehicleType same = type_in(saloon_with("mass = 1400", 9).scene);
    EXPECT_EQ(same.mass, sedan.mass);
    EXPECT_EQ(same.engine, sedan.engine);

    const LoadedScene loaded = saloon_with(
        "engine.torque = [[800, 90], [7000, 90]], centre_of_mass = [0, 0.3, 0.4], damage.wheel_depth = 0.25, "
        "dents = { strength = 5000, max_depth = 0.5, zones.front.max = [1, 1, 3], parts = { bonnet.tear_depth = 0.125, "
        "boot_lid = false } }",
        9);
    const sim::VehicleType type = type_in(loaded.scene);
    EXPECT_THAT(loaded.warnings, IsEmpty());
    EXPECT_NEAR(to_double(type.mass), 8 * 1400, 300);
    EXPECT_EQ(to_double(type.engine.torque[0].newton_metres), 90);
    EXPECT_NEAR(to_double(type.centre_of_mass.z), 0.4, 1e-5);
    EXPECT_EQ(to_double(type.damage.wheel_depth), 0.25);
    EXPECT_EQ(to_double(type.dents.strength), 5000);
    EXPECT_EQ(to_double(type.dents.max_depth), 0.5);
    EXPECT_EQ(to_double(type.dents.zones.at(0).box.high.z), 3);
    EXPECT_EQ(to_double(part(loaded, "bonnet").tear_depth), 0.125);
    EXPECT_THAT(part_names(loaded), Not(Contains("boot_lid")));
    EXPECT_THAT(part_names(saloon_with("dents.parts = false")), IsEmpty());
}

TEST_F(ModelCar, APartOfOnesOwnTakesThePlaceOfGuessesAndComesOff) {
    const std::string keys = "dents.parts.mine = { min = [-1.2, 0, 1.8], max = [1.2, 0.55, 2.4], tear_depth = 0.15 }";
    EXPECT_THAT(part_names(saloon_with(keys)),
                AllOf(Contains("mine"), Contains("bonnet"), Not(Contains("bumper_front"))));
    EXPECT_THAT(losses(car(obj_saloon(), 4.5, "{ based_on = 'sedan', " + keys + " }"), 4.5).loose, Contains("mine"));
    EXPECT_THAT(refusal_of([&] { saloon_with("dents.parts.bonnet.hinge.limit = 400"); }),
                HasSubstr(":4: vehicle.type.dents.parts.bonnet.hinge.limit: must be"));
}

TEST_F(ModelCar, WheelsThatAreTooLargeAreBlamedOnTheLength) {
    std::string obj = obj_prism("body", {0, 1.2, 0}, {0.9, 0.6, 2}, 4);
    for (const double x : {-1.0, 1.0}) {
        for (const double z : {-1.2, 1.2})
            obj += obj_prism(fmt::format("wheel_{}_{}", x, z), {x, 0.8, z}, {0.1, 0.8, 0.8}, 12);
    }
    const Scratch scratch;
    EXPECT_THAT(refusal_of([&] { load_text(with_model(scratch.write("monster.obj", obj), "length = 60")); }),
                HasSubstr("model.length: at 60 m long the model's wheels are too large: their radius must be"));
}

TEST_F(ModelCar, NoKeyIsDroppedInSilence) {
    const std::vector<std::pair<std::string, std::string>> cases{
        {"dents.parts.door_front_left.mass = 3", "door_front_left: is left out, since the model has no such part"},
        {"dents.rigid = [1]", "rigid: is left out"},
        {"axle = [{ radius = 0.4 }, {}]", "radius: is left out"},
        {"axle = [{}, {}, { position = -2 }]", "has 3 entries, but the model has 2 axles"},
        {"shape.box = [2, 1, 4]", "shape: is replaced by the model"}};
    for (const auto& [keys, warning] : cases) EXPECT_THAT(saloon_with(keys).warnings, ElementsAre(HasSubstr(warning)));
}

TEST_F(ModelCar, AWheelWithAnOddNameOrNoneLeavesItOnItsWheels) {
    for (std::size_t odd = 0; odd < 4; ++odd) {
        for (const std::string_view name : {"Cylinder.001", ""}) {
            std::array<std::string_view, 4> names{"wheel_fl", "wheel_fr", "wheel_rl", "wheel_rr"};
            names[odd] = name;
            EXPECT_THAT(
                load_text(car(obj_saloon_body() + obj_wheels(names))).notes,
                ElementsAre(AllOf(HasSubstr("(z 1.35, radius 0.32, track 1.60; z -1.35, radius 0.32, track 1.60)"),
                                  HasSubstr(name.empty() ? "by name (" : "by name and shape"),
                                  HasSubstr("moved by [0.0000,"))));
        }
    }
}

TEST_F(ModelCar, SeatsAreNotWheelsAndAssumedWheelsCanBePlaced) {
    std::string shell = obj_prism("body", {0, 0.5, 0}, {0.85, 0.5, 2.25}, 4);
    for (const double z : {0.4, -0.4}) shell += obj_prism("seat", {0.3, 0.35, z}, {0.15, 0.35, 0.35}, 12);
    EXPECT_THAT(load_text(car(shell)).warnings, ElementsAre(HasSubstr("four are assumed")));
    const LoadedScene placed =
        load_text(car(shell, 4.5, "{ based_on = 'sedan', axle = [{ position = 1.5, radius = 0.375 }, {}] }"));
    EXPECT_EQ(to_double(type_in(placed.scene).axles[0].position), 1.5);
    EXPECT_EQ(to_double(type_in(placed.scene).axles[0].radius), 0.375);
}

TEST_F(ModelCar, ItsFrontIsFoundOrSaidToBeAGuess) {
    const auto turned = [&](double facing, const std::array<std::string_view, 4>& wheels) {
        return load_text(car(obj_saloon_body(facing) + obj_wheels(wheels, facing)));
    };
    for (const auto& wheels : {std::array<std::string_view, 4>{"FL_Wheel", "FR_Wheel", "RL_Wheel", "RR_Wheel"},
                               {"tyre", "tyre", "BackTyre", "BackTyre"}}) {
        const LoadedScene named = turned(-1, wheels);
        EXPECT_THAT(named.notes, ElementsAre(HasSubstr("turned -180")));
        EXPECT_THAT(named.warnings, IsEmpty());
    }
    const LoadedScene forward = turned(1, {"a", "b", "c", "d"});
    EXPECT_THAT(forward.notes, ElementsAre(AllOf(HasSubstr("turned 0"), HasSubstr("front guessed from its shape"))));
    const LoadedScene backward = turned(-1, {"a", "b", "c", "d"});
    EXPECT_THAT(backward.notes, ElementsAre(HasSubstr("turned -180")));
    EXPECT_THAT(backward.warnings, ElementsAre(HasSubstr(R"(give forward = "-z" if that is right, or "z")")));
    EXPECT_THAT(load_text(car(obj_van("c", "d"))).warnings, ElementsAre(HasSubstr("its front is a guess")));
    EXPECT_THAT(load_text(with_model(folder.write("van.obj", obj_van("c", "d")), "forward = 'z'")).warnings, IsEmpty());
}

TEST(BuiltInCars, HaveThePaceOfTheirKindsAndStayUprightInASwerve) {
    struct Kind {
        const char* type;
        double least_seconds;
        double most_seconds;
        double most_metres;
    };
    for (const Kind& kind : {Kind{"'hatchback'", 8.5, 12, 44}, {"'van'", 11, 16, 50}, {"'sports_car'", 3.5, 5.5, 37}}) {
        SCOPED_TRACE(kind.type);
        ProvingGround test(ground() + vehicle(kind.type));
        test.drive({.throttle = tuning(1)});
        EXPECT_THAT(test.run_until([&] { return test.speed() > 27.8; }, 20),
                    AllOf(::testing::Gt(kind.least_seconds), ::testing::Lt(kind.most_seconds)));
        const double start = test.position().z;
        test.drive({.brake = tuning(1)});
        test.run_until([&] { return test.speed() < 0.1; }, 6);
        EXPECT_LT(test.position().z - start, kind.most_metres);
        EXPECT_NEAR(test.position().x, 0, 0.5);

        ProvingGround swerve(ground() + vehicle(kind.type, "velocity = [0, 0, 25]"));
        for (const double steer : {1.0, -1.0, 0.0}) {
            swerve.drive({.throttle = tuning(0.3), .steer = tuning(steer)});
            swerve.run(1.2, [&] { ASSERT_GT(swerve.axis(sim::kAxisY).y, 0.98); });
        }
        EXPECT_GT(dot(swerve.axis(sim::kAxisZ), normalised(swerve.velocity())), 0.98) << "it has not spun";
    }
}

}  // namespace
}  // namespace crumple::content
