#include <gmock/gmock.h>

#include "sim/vehicles/vehicle_type.h"
#include "tests/sim/vehicles/model_cars.h"
#include "tests/sim/vehicles/proving_ground.h"

namespace crumple::content {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

std::string refusal(const std::string& toml) {
    return refusal_of([&] { load_text(toml); });
}

TEST(VehicleFile, ACopyOfABuiltInOneIsTheSameType) {
    for (const std::string_view name : {"sedan", "hatchback", "van", "sports_car", "truck", "tank", "boat", "plane"}) {
        EXPECT_EQ(
            type_in(load_text(vehicle(fmt::format("'{}/content/built_in/vehicles/{}.toml'", CRUMPLE_SOURCE_DIR, name)))
                        .scene),
            type_in(load_text(vehicle(fmt::format("'{}'", name))).scene));
    }
}

TEST(VehicleFile, AMistakeIsNamedByFileLineAndKey) {
    const std::vector<std::pair<std::string, std::string>> mistakes{
        {"mass = -1", "mine.toml:2: mass: must be from 0.1 to 1000000"},
        {"[[axle]]\n[[axle]]\ntyre.peak_angle = 80", "mine.toml:4: axle.tyre.peak_angle: must be from 1 to 45"},
        {"[[axle]]", "axle: must have from 2 to 16 entries"},
        {"engine.torque = [[900, 100], [800, 100]]", "engine.torque[1]: must be at a higher speed"},
        {"engine.torque = [[900, 100], [2000, 100]]", "clutch: engaged_rpm must be within"},
        {"centre_of_mass = [0, 0.5, 2]", "centre_of_mass: must leave some weight on every axle"},
        {"gearbox.ratio = [1]", "the nearest known key is \"ratios\""},
        {"dents.parts.bonnet.hinge.limit = 400", "dents.parts.bonnet.hinge.limit: must be from 1 to 170"},
        {"dents.zones.fresh.levels = [1]", "dents.zones.fresh.max: must be above min"},
        {"axle = []", "axle: must have from 2 to 16 entries"},
        {"[[axle]]\nraised = 0.2\n[[axle]]", "axle: must have two that are not raised"},
        {"[[foil]]\nmirrored = true\n[[foil]]\nstall = 80", "mine.toml:5: foil.stall: must be from 1 to 45"},
        {"[[propeller]]\nmedium = 'sea'", "propeller.medium"},
        {"tracks.steering_speed = -1", "mine.toml:2: tracks.steering_speed: must be from 0 to 100"},
        {"dents.zones = false", "engine_zone must name a zone"},
    };
    for (const auto& [keys, message] : mistakes) {
        const Scratch folder;
        EXPECT_THAT(
            refusal(vehicle(fmt::format("'{}'", folder.write("mine.toml", "based_on = 'sedan'\n" + keys).string()))),
            HasSubstr(message));
    }
    const Scratch folder;
    EXPECT_THAT(refusal(vehicle(fmt::format("'{}'", folder.write("loop.toml", "based_on = 'loop.toml'").string()))),
                HasSubstr("based on itself"));
    EXPECT_THAT(refusal(body("crate", "shape.box = [1, 1, 1]\ndents.radius = 0")),
                HasSubstr(":4: body.dents.radius: must be from"));
}

TEST(DentableBody, IsWarnedOfIfNoShapeCanFollow) {
    const Scratch folder;
    const std::string mesh = fmt::format("motion = 'static'\ndents = true\nshape.mesh = '{}'",
                                         folder.write("van.obj", obj_van("c", "d")).string());
    for (const std::string& keys : {mesh, std::string("shape.compound = [{ box = [1, 1, 1] }]\ndents.rigid = [1]")}) {
        EXPECT_THAT(load_text(body("thing", keys)).warnings, ElementsAre(HasSubstr("can follow its dents")));
        EXPECT_THAT(load_text("world.dents.collision = false\n" + body("thing", keys)).warnings, ElementsAre());
    }
    EXPECT_THAT(load_text(body("thing", mesh + "\nshape.hulls = 2")).warnings, ElementsAre());
}

TEST(VehicleModel, HasItsWheelsAndDoorsFoundByShapeOrByName) {
    const Scratch folder;
    const std::filesystem::path unnamed = folder.write("unnamed.obj", obj_van("c", "d"));
    const LoadedScene guessed = load_text(with_model(unnamed, "length = 6"));
    EXPECT_THAT(
        guessed.notes,
        ElementsAre(HasSubstr(
            "4 wheels found by shape (z 1.80, radius 0.45, track 2.40; z -1.80, radius 0.45, track 2.40); parts: b;")));
    EXPECT_THAT(load_text(with_model(unnamed, "wheels = ['C', 'd*'], doors = []")).notes,
                ElementsAre(::testing::AllOf(HasSubstr("by name"), HasSubstr("parts: none"),
                                             ::testing::Not(HasSubstr("door")))));
    EXPECT_THAT(refusal(with_model(unnamed, "wheels = 'tyre'")), HasSubstr("no node is named like"));
    EXPECT_THAT(
        load_text(with_model(folder.write("back.obj", obj_van("wheel_rear", "wheel_front")), "length = 4")).notes,
        ElementsAre(HasSubstr("turned -180")));
    const std::string lamp = obj_prism("Headlights", {0, 0.8, -2}, {0.7, 0.1, 0.05}, 4);
    EXPECT_THAT(load_text(with_model(folder.write("lit.obj", obj_van("c", "d") + lamp), "length = 4")).notes,
                ElementsAre(HasSubstr("turned -180")));
    EXPECT_THAT(
        load_text(with_model(folder.write("slab.obj", obj_prism("a", {}, {1, 0.6, 2}, 4)), "length = 4")).warnings,
        ElementsAre(HasSubstr("four are assumed")));
}

TEST(VehicleModel, MakesAStableVehicleOfATrikeAndTheBodyOfACraft) {
    const Scratch folder;
    const std::string hull = obj_prism("a", {0, 0.7, 0}, {0.8, 0.4, 2}, 4);
    std::string trike = hull + obj_prism("wheel", {0, 0.3, 1.5}, {0.1, 0.3, 0.3}, 12);
    for (const double x : {0.8, -0.8}) trike += obj_prism("wheel", {x, 0.3, -1.3}, {0.1, 0.3, 0.3}, 12);
    const std::string plane =
        obj_prism("a", {0, 1, 0}, {0.5, 1, 3.5}, 4) + obj_prism("b", {0, 1.5, 0.7}, {5, 0.1, 0.8}, 4);
    const auto distance = [&](std::string_view type, const std::string& obj, double length,
                              const std::string& setting) {
        ProvingGround test(setting + with_model(folder.write("craft.obj", obj), fmt::format("length = {}", length)) +
                           fmt::format("type = '{}'\n", type));
        test.drive({.throttle = tuning(1), .steer = tuning(0.1)});
        test.run(5, [&] { ASSERT_GT(test.axis(sim::kAxisY).y, 0.95) << type; });
        return test.position().z;
    };
    EXPECT_GT(distance("sedan", trike, 3, ground()), 20);
    EXPECT_GT(distance("tank", hull, 7, ground()), 15);
    EXPECT_GT(distance("boat", hull, 6, sea()), 15);
    EXPECT_GT(distance("plane", plane, 7, ground()), 30);
}

TEST(VehicleModel, EachSharedOneDrivesTurnsAndDents) {
    const std::filesystem::path folder = CRUMPLE_SOURCE_DIR "/../shared/models/vehicles";
    if (!exists(folder)) GTEST_SKIP() << "no models beside the project";
    for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
        if (entry.path().extension() != ".glb" && entry.path().extension() != ".gltf") continue;
        SCOPED_TRACE(entry.path().filename());
        // Without hinges, since the ray at its tail would meet the boot lid that the blow opens.
        ProvingGround test(ground() + with_model(entry.path(), "length = 4.5") +
                           "type = { based_on = 'sedan', dents.hinges = false }\n");
        EXPECT_EQ(test.motion().wheels.size(), 4U);
        EXPECT_LT(test.run_until([&] { return test.motion().asleep; }, 3), 3);
        EXPECT_NEAR(test.position().y, 0, 0.005);
        const auto tail = [&] { return to_double(test.ray({0, 0.8, -6}, {0, 0.8, 0}).point.z); };
        const double before = tail();
        test.impact({0, 0.8, before}, {0, 0, 1}, 12);
        test.step();
        EXPECT_GT(tail(), before + 0.15);
        test.drive({.throttle = tuning(1)});
        test.run(4);
        EXPECT_GT(test.position().z, 22);
        test.drive({.throttle = tuning(0.5), .steer = tuning(1)});
        test.run(3, [&] { ASSERT_GT(test.axis(sim::kAxisY).y, 0.95); });
        EXPECT_LT(test.position().x, -5);
    }
}

}  // namespace
}  // namespace crumple::content
