#include <gmock/gmock.h>

#include "sim/math/random.h"
#include "sim/water/immersion.h"
#include "sim/world/snapshot.h"
#include "tests/sim/vehicles/proving_ground.h"

namespace crumple::content {
namespace {

using namespace sim::literals;

// A body that tests call "car", so that they need not name it.
std::string flotsam(std::string_view shape, double density, std::string_view more = "") {
    return body("car", fmt::format("shape = {{ {} }}\ndensity = {}\n{}", shape, density, more));
}

bool falls_asleep(ProvingGround& test, double seconds) {
    return test.run_until([&] { return test.motion().asleep; }, seconds) < seconds;
}

TEST(Immersion, IsThatOfTheClosedFormsForACornerAndACap) {
    const sim::Shape cube(sim::BoxDef{{2_m, 2_m, 2_m}});
    const sim::Shape ball(sim::SphereDef{1_m});
    sim::Random random{1};
    for (int trial = 0; trial < 50; ++trial) {
        const sim::Direction up = direction_of(
            sim::Offset{random.between(0.5_m, 1_m), random.between(0.5_m, 1_m), random.between(0.5_m, 1_m)});
        const double depth = to_double(random.between(0.05_m, 0.6_m));
        const Vec3d n = to_double(up);
        const sim::Immersion corner = immerse(cube, up, from_double<sim::Length>(depth - n.x - n.y - n.z));
        const double volume = depth * depth * depth / (6 * n.x * n.y * n.z);
        EXPECT_NEAR(to_double(corner.volume) / volume, 1, 0.001);
        EXPECT_NEAR(to_double(corner.waterplane) / (3 * volume / depth), 1, 0.001);
        EXPECT_NEAR(to_double(corner.centre.x), depth / n.x / 4 - 1, 0.001);

        const double h = 3 * depth;
        const sim::Immersion cap = immerse(ball, up, from_double<sim::Length>(h - 1));
        EXPECT_NEAR(to_double(cap.volume), std::numbers::pi * h * h * (3 - h) / 3, 0.0001);
        EXPECT_NEAR(to_double(dot(cap.centre, up)), -0.75 * (2 - h) * (2 - h) / (3 - h), 0.0001);
    }
    EXPECT_NEAR(to_double(immerse(cube, sim::kAxisY, 5_m).volume), 8, 0.0001);
    EXPECT_EQ(immerse(cube, sim::kAxisY, -1_m).volume, sim::Volume{});
}

TEST(Water, FloatsASlabOfAnySizeAtTheDraughtOfItsDensityAndLetsItSleep) {
    for (const double thickness : {0.02, 0.5, 8.0}) {
        for (const double share : {0.03, 0.25, 0.5, 0.9}) {
            for (const int rate : {10, 60}) {
                SCOPED_TRACE(fmt::format("{} m, {} of the density, {} Hz", thickness, share, rate));
                ProvingGround test(ticking_at(rate) + sea("density = 1200") +
                                   flotsam(fmt::format("box = [{0}, {1}, {0}]", 5 * thickness, thickness), 1200 * share,
                                           fmt::format("position = [0, {}, 0]\nrotation = [5, 0, 8]", thickness)));
                EXPECT_TRUE(falls_asleep(test, 40));
                EXPECT_NEAR(test.position().y / thickness, 0.5 - share, 0.005);
                EXPECT_GT(std::abs(test.axis(sim::kAxisY).y), 0.9999);
            }
        }
    }
}

TEST(Water, FloatsAnyShapeOfHalfItsDensityHalfUnderFromAnyAngle) {
    for (const std::string_view shape :
         {"box = [1, 1, 1]", "box = [2, 0.6, 1]", "sphere = 0.5", "capsule = [0.3, 1.5]"}) {
        for (const int angle : {0, 20, 65}) {
            ProvingGround test(
                sea() + flotsam(shape, 500, fmt::format("position = [0, 2, 0]\nrotation = [{0}, 10, {0}]", angle)));
            falls_asleep(test, 12);
            EXPECT_NEAR(test.position().y, 0, 0.005) << shape << " at " << angle;
        }
    }
}

TEST(Water, LetsABoxBobWithThePeriodOfItsDraught) {
    for (const double draught : {0.5, 2.0, 6.0}) {
        ProvingGround test("world.sleep = false\n" + sea("drag = 0\ndamping = 0") +
                           flotsam(fmt::format("box = [40, {}, 40]", 2 * draught), 500, "position = [0, 0.05, 0]"));
        test.run_until([&] { return test.position().y < 0; }, 9);
        const double half = test.run_until([&] { return test.position().y > 0; }, 9);
        // With 0.3 of critical damping.
        EXPECT_NEAR(half / (std::numbers::pi * std::sqrt(draught / kGravity / (1 - 0.3 * 0.3))), 1, 0.05);
    }
}

TEST(Water, HoldsWhatSinksOrRisesToItsTerminalSpeed) {
    for (const double density : {100.0, 1500.0, 8000.0}) {
        for (const double drag : {0.5, 2.0}) {
            ProvingGround test(sea(fmt::format("drag = {}\ndamping = 0", drag)) +
                               flotsam("box = [0.4, 0.4, 0.4]", density, "position = [0, -200, 0]"));
            test.run(5);
            const double expected = std::sqrt(2 * std::abs(density - 1000) * kGravity * 0.4 / (1000 * drag));
            EXPECT_NEAR(test.velocity().y, density > 1000 ? -expected : expected, 0.01 * expected);
        }
    }
}

TEST(Water, BearsARaftWithItsLoadButNotACarAndOnlyWithinItsBox) {
    ProvingGround raft(sea() + flotsam("box = [4, 0.5, 4]", 300) +
                       body("load", "shape.box = [1, 1, 1]\nmass = 1600\nposition = [0, 0.75, 0]"));
    EXPECT_TRUE(falls_asleep(raft, 15));
    EXPECT_NEAR(raft.position().y, 0, 0.005);

    ProvingGround car(ground() + sea("position = [0, 5, 0]") + vehicle("'sedan'", "position = [0, 5, 0]"));
    EXPECT_TRUE(falls_asleep(car, 30));
    EXPECT_LT(car.position().y, 0.2);

    const auto floats_at = [](std::string_view place) {
        ProvingGround test("[[water]]\nname = 'canal'\nsize = [4, 3, 40]\nrotation = [0, 90, 0]\n" +
                           flotsam("sphere = 0.5", 500, fmt::format("position = {}", place)));
        test.run(2);
        return test.position().y > -0.5;
    };
    EXPECT_TRUE(floats_at("[19, -2, 0]"));
    EXPECT_FALSE(floats_at("[0, 0, 3]"));
    EXPECT_FALSE(floats_at("[0, -4, 0]"));
}

TEST(Water, CarriesACorkOnItsWavesAndWithItsCurrent) {
    ProvingGround test(sea("waves = [{ height = 1, length = 40, direction = [1, 0, 0] }]\ncurrent = [0, 0, 0.8]") +
                       flotsam("box = [0.6, 0.2, 0.6]", 500));
    const double period = std::sqrt(2 * std::numbers::pi * 40 / kGravity);
    test.run(6);
    test.run(period, [&] {
        const double time = static_cast<double>(test.world.tick()) / 60;
        ASSERT_NEAR(test.position().y, 0.5 * std::sin(2 * std::numbers::pi * (test.position().x / 40 - time / period)),
                    0.04);
        ASSERT_FALSE(test.motion().asleep);
    });
    EXPECT_NEAR(test.velocity().z, 0.8, 0.03);
}

TEST(Water, WakesWhatIsInItWhenItComesOrGoes) {
    ProvingGround test(ground() + sea("position = [0, 3, 0]") +
                       flotsam("box = [2, 0.5, 2]", 500, "position = [0, 3, 0]"));
    sim::EntityDef flood = test.scene.entities.at(static_cast<std::size_t>(test.entity("sea")));
    ASSERT_TRUE(falls_asleep(test, 3));
    test.send(sim::Remove{test.entity("sea")});
    test.run(3);
    EXPECT_NEAR(test.position().y, 0.25, 0.01);
    ASSERT_TRUE(test.motion().asleep);
    test.send(sim::Spawn{flood});
    test.run(8);
    EXPECT_NEAR(test.position().y, 3, 0.01);
}

TEST(Water, IsRefusedByKeyInAFileACommandOrASnapshot) {
    const std::vector<std::pair<std::string, std::string>> mistakes{
        {"rotation = [10, 0, 0]", "water.rotation: must be about Y"},
        {"density = 0", ":4: water.density: must be from 1 to 100000"},
        {"waves = [{ height = 5, length = 10 }]", "height: must be at most a quarter"},
        {"waves = [{ height = 1, direction = [0, 1, 1] }]", "direction: must be level"},
        {"wave = 1", "the nearest known key is \"waves\""},
    };
    for (const auto& mistake : mistakes) {
        EXPECT_THAT(refusal_of([&] { load_text(sea(mistake.first)); }), ::testing::HasSubstr(mistake.second));
    }
    ProvingGround test(sea("waves = [{ height = 1 }]"));
    sim::Snapshot snapshot = test.world.snapshot();
    sim::EntityDef& def = snapshot.structure.entities.at(0).def;
    def.kind.get<sim::WaterDef>().waves.at(0).length = {};
    def.name = "another";
    EXPECT_THROW(sim::World{snapshot}, InputError);
    test.send(sim::Spawn{def});
    test.step();
    EXPECT_TRUE(std::holds_alternative<sim::RefusedEvent>(test.events.at(0).what));
}

}  // namespace
}  // namespace crumple::content
