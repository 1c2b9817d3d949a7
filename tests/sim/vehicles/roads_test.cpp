// Cars on roads that are built as levels are, and cars that start inside each other.
#include <gtest/gtest.h>

#include "tests/sim/support/tracks.h"
#include "tests/sim/vehicles/proving_ground.h"

namespace crumple::content {
namespace {

using sim::test::Masonry;
using sim::test::Real3;

// A car that scrapes loses next to nothing to friction here, so whatever slows it is a seam.
constexpr double kSlippery = 0.02;

struct Passage {
    double speed = 0;
    double dent = 0;
};

// A sedan meets a track that begins at z = 0.
Passage drive_onto(const std::string& car, const std::function<void(sim::test::SceneMaker&)>& build, double seconds) {
    sim::test::SceneMaker maker{load_text(car).scene};
    build(maker);
    ProvingGround test(maker.scene);
    test.run(seconds);
    return {test.speed(), test.dent_depth()};
}

TEST(Roads, ARampOfManyPiecesIsTakenAsARampOfOne) {
    for (const double slope : {6.0, 10.0, 17.0}) {
        for (const double speed : {20.0, 30.0, 40.0}) {
            const std::string car =
                ground() + vehicle("'sedan'", fmt::format("position = [0, 0, -5]\nvelocity = [0, 0, {}]", speed));
            const auto take = [&](int pieces, Masonry masonry) {
                return drive_onto(
                    car,
                    [&](sim::test::SceneMaker& maker) {
                        add_track(maker, sim::test::bent_line(pieces, 30.0 / pieces, 0, slope), 12, masonry, 1);
                    },
                    0.6);
            };
            const Passage whole = take(1, Masonry::kSeparateHulls);
            EXPECT_GT(whole.speed, 0.6 * speed);
            for (const Masonry masonry : sim::test::kEveryMasonry) {
                for (const int pieces : {15, 43}) {
                    SCOPED_TRACE(::testing::Message() << slope << " degrees at " << speed << " m/s, masonry "
                                                      << static_cast<int>(masonry) << ", " << pieces);
                    const Passage pieced = take(pieces, masonry);
                    EXPECT_NEAR(pieced.speed, whole.speed, 0.05 * speed);
                    EXPECT_LT(pieced.dent, whole.dent + 0.1);
                }
            }
        }
    }
}

TEST(Roads, ALoopIsDrivenRoundHoweverItIsBuilt) {
    for (const double speed : {30.0, 42.0}) {
        std::optional<double> on_welded_mesh;
        for (const Masonry masonry : sim::test::kEveryMasonry) {
            sim::test::SceneMaker maker{
                load_text(ground() +
                          vehicle("'sedan'", fmt::format("position = [0, 0, -4]\nvelocity = [0, 0, {}]", speed)))
                    .scene};
            // Half of one, with a radius of 14 m.
            const std::vector<Real3> line = sim::test::bent_line(46, 0.98, 4);
            add_track(maker, line, 8, masonry, kSlippery);
            ProvingGround test(maker.scene);
            SCOPED_TRACE(::testing::Message() << speed << " m/s, masonry " << static_cast<int>(masonry));
            double last_speed = speed;
            const double seconds = test.run_until(
                [&] {
                    const double now = test.speed();
                    EXPECT_LT(last_speed - now, 1.5);
                    last_speed = now;
                    return test.position().y > line.back().y - 1.5;
                },
                3);
            EXPECT_LT(seconds, 3);
            on_welded_mesh = on_welded_mesh.value_or(test.speed());
            EXPECT_NEAR(test.speed(), *on_welded_mesh, 0.03 * speed);
        }
    }
}

TEST(Roads, AHardLandingKeepsItsSpeedOverSeams) {
    for (const double fall : {6.0, 14.0}) {
        for (const double pitch : {-10.0, 0.0, 15.0}) {
            const std::string car = vehicle(
                "'sedan'",
                fmt::format("position = [0, 1, 4]\nrotation = [{}, 0, 0]\nvelocity = [0, {}, 30]", pitch, -fall));
            const auto land = [&](int pieces, Masonry masonry) {
                return drive_onto(
                    car,
                    [&](sim::test::SceneMaker& maker) {
                        add_track(maker, sim::test::bent_line(pieces, 40.0 / pieces, 0), 12, masonry, kSlippery);
                    },
                    0.7);
            };
            const Passage whole = land(1, Masonry::kSeparateHulls);
            for (const Masonry masonry : sim::test::kEveryMasonry) {
                SCOPED_TRACE(::testing::Message()
                             << fall << " m/s at " << pitch << " degrees, masonry " << static_cast<int>(masonry));
                const Passage pieced = land(31, masonry);
                EXPECT_NEAR(pieced.speed, whole.speed, 2);
                EXPECT_LT(pieced.dent, whole.dent + 0.1);
            }
        }
    }
}

TEST(Roads, NoSeamStopsACarOnARandomRampCurveOrLanding) {
    for (std::uint64_t seed = 0; seed < 60; ++seed) {
        sim::Random random{seed};
        const auto between = [&](double low, double high) { return low + (high - low) * random.below(1'000) / 1'000; };
        const double speed = between(12, 50), stretch = between(0.4, 3), yaw = between(-6, 6);
        const bool is_landing = seed % 4 == 0;
        const double slope = seed % 4 == 1 ? between(0, 14) : 0;
        const double bend = seed % 4 >= 2 ? 57.3 * stretch / between(10, 60) : 0;
        const auto pieces = static_cast<int>(std::min(40 / stretch, 85 / std::max(bend, 0.01)));
        sim::test::SceneMaker maker{
            load_text((is_landing ? "" : ground(kSlippery)) +
                      vehicle(seed % 3 == 0 ? "'truck'" : "'sedan'",
                              fmt::format("position = [0, {}, {}]\nrotation = [{}, {}, 0]\nvelocity = [{}, {}, {}]",
                                          is_landing ? 1 : 0, is_landing ? 2 : -5, is_landing ? between(-12, 15) : 0,
                                          yaw, speed * yaw / 57.3, is_landing ? -between(0, 14) : 0, speed)))
                .scene};
        add_track(maker, sim::test::bent_line(pieces, stretch, bend, slope), 20, sim::test::kEveryMasonry[seed % 5],
                  kSlippery);
        ProvingGround test(maker.scene);
        const auto onward = [&] { return is_landing ? test.velocity().z : test.speed(); };
        double last = onward();
        test.run(std::min(0.8 * pieces * stretch / speed, 1.5),
                 [&] { ASSERT_LT(std::exchange(last, onward()) - onward(), 2.5) << "seed " << seed; });
    }
}

TEST(Roads, ABallRollsOverAnUnbrokenBreakableWithoutAHop) {
    for (const double speed : {3.0, 12.0, 30.0}) {
        for (const int pieces : {12, 60, 200}) {
            ProvingGround test(
                fmt::format("[[breakable]]\nname = 'floor'\nshape.box = [4, 0.5, 40]\nposition = [0, -0.25, "
                            "0]\nmaterial = 'concrete'\nfracture.pieces = {}\n",
                            pieces) +
                body("ball", fmt::format("shape.sphere = 0.11\nposition = [0.1, 0.11, -15]\nmass = 0.45\nvelocity = "
                                         "[0, 0, {}]\nangular_velocity = [{}, 0, 0]\nrestitution = 0.6",
                                         speed, speed / 0.11)));
            test.run(1.1, [&] { ASSERT_NEAR(test.position("ball").y, 0.11, 0.003) << speed << " m/s, " << pieces; });
            EXPECT_NEAR(test.speed("ball"), speed, 0.01 * speed);
        }
    }
}

TEST(Roads, CarsInsideEachOtherEaseApartUndented) {
    for (const int cars : {2, 4}) {
        for (const double heading : {0.0, 30.0, 90.0, 180.0}) {
            for (const double offset : {0.0, 0.7}) {
                std::string toml = ground();
                for (int car = 0; car < cars; ++car)
                    toml += vehicle(
                        "'sedan'",
                        fmt::format("position = [{}, 0, 0]\nrotation = [0, {}, 0]", offset * car, heading * car),
                        fmt::format("car{}", car));
                ProvingGround test(toml);
                SCOPED_TRACE(::testing::Message() << cars << " cars, " << heading << " degrees, " << offset << " m");
                test.run(5, [&] { ASSERT_LT(test.speed("car0"), 1); });
                EXPECT_TRUE(test.seen<sim::DentEvent>().empty());
                EXPECT_GT(length(test.position("car0") - test.position("car1")), 1.6);
                EXPECT_LT(test.position("car1").y, 0.1);
                EXPECT_EQ(test.world.statistics().awake_bodies, 0);
            }
        }
    }
}

TEST(Roads, ACarInsideATruckOrATankComesOutBesideIt) {
    for (const char* type : {"'truck'", "'tank'"}) {
        for (const double heading : {0.0, 30.0, 90.0}) {
            ProvingGround test(ground() + vehicle() +
                               vehicle(type, fmt::format("rotation = [0, {}, 0]", heading), "big"));
            test.run(4);
            EXPECT_TRUE(test.seen<sim::DentEvent>().empty()) << type << heading;
            EXPECT_NEAR(test.position().y, 0, 0.05) << type << heading;
            EXPECT_NEAR(test.position("big").y, 0, 0.05) << type << heading;
        }
    }
}

TEST(Roads, ABarrelRollsOverAnUnbrokenBreakableWithoutAHop) {
    for (const double speed : {3.0, 8.0, 30.0}) {
        for (const int pieces : {12, 80, 200}) {
            ProvingGround test(
                fmt::format("[[breakable]]\nname = 'floor'\nshape.box = [6, 0.5, 60]\nposition = [0, -0.25, "
                            "0]\nmaterial = 'concrete'\nfracture.pieces = {}\n",
                            pieces) +
                body("barrel",
                     fmt::format(
                         "shape.cylinder = [0.3, 0.9]\nposition = [0.3, 0.3, -25]\nmass = 50\nrotation = [0, 0, 90]\n"
                         "velocity = [0, 0, {}]\nangular_velocity = [{}, 0, 0]",
                         speed, speed / 0.3)));
            test.run(1.5, [&] { ASSERT_NEAR(test.position("barrel").y, 0.3, 0.003) << speed << " m/s, " << pieces; });
            EXPECT_NEAR(test.speed("barrel"), speed, 0.01 * speed);
        }
    }
}

}  // namespace
}  // namespace crumple::content
