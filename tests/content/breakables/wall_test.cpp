// Fractured structures under hits, blasts and their own weight.
#include <gtest/gtest.h>

#include "sim/breakables/blueprint.h"
#include "sim/breakables/breakable_type.h"
#include "tests/content/breakables/site.h"

namespace crumple::content {
namespace {

using sim::Motion;

void expect_tidy_rubble(Site& site, double mass, double farthest = 80) {
    EXPECT_TRUE(site.settles(20));
    EXPECT_NEAR(site.mass("wall"), mass, mass * 0.001);
    for (const sim::BodyRecord& body : site.bodies("wall")) {
        EXPECT_GT(site.position(body).y, 0) << body.part;
        EXPECT_LT(length(site.position(body)), farthest) << body.part;
    }
}

TEST(Wall, IsOneStaticBodyOfItsRealMass) {
    const Site site(wall());
    ASSERT_EQ(site.bodies("wall").size(), 1U);
    EXPECT_EQ(site.body("wall").motion, Motion::kStatic);
    EXPECT_NEAR(site.mass("wall"), 6 * 3 * 0.3 * 1800, 5);
    EXPECT_EQ(site.position("wall"), (Vec3d{0, 1.5, 0}));
}

TEST(Wall, ALightBallLeavesItWhole) {
    for (const int pieces : {10, 60, 400}) {
        for (const double x : {0.0, 1.3, 2.95}) {
            Site site(wall("6, 3, 0.3", pieces) + ball(1, 0.1, 4, x));
            site.run(0.5);
            EXPECT_EQ(site.bodies("wall").size(), 1U);
            EXPECT_LT(site.position("ball").z, -0.24);
            EXPECT_TRUE(site.world.snapshot().breakables.wrecks.empty());
        }
    }
}

TEST(Wall, AHeavyBallGoesThroughAndKeepsMuchOfItsSpeed) {
    for (const auto& [pieces, radius, speed] :
         {std::tuple(20, 0.5, 20), {60, 0.5, 20}, {60, 0.8, 10}, {60, 0.5, 80}, {200, 0.5, 20}}) {
        SCOPED_TRACE(::testing::Message() << pieces << " pieces, radius " << radius << ", " << speed << " m/s");
        Site site(wall("6, 3, 0.3", pieces, speed) + ball(4000, radius, speed));
        const double mass = site.mass("wall");
        site.run(3.0 / speed);
        EXPECT_GT(site.velocity("ball").z, (speed >= 20 ? 0.6 : 0.45) * speed);
        EXPECT_LT(site.velocity("ball").z, 0.95 * speed);
        EXPECT_GT(site.standing_share("wall"), 0.5);
        const sim::BreakEvent first = site.all<sim::BreakEvent>().at(0);
        EXPECT_EQ(first.cause, (sim::Cause{"object", *site.world.find_entity("ball")}));
        site.command(R"({"remove": {"target": "ball"}})");
        expect_tidy_rubble(site, mass, 1000);
    }
}

TEST(Wall, ABlockLikeACarSmashesThrough) {
    for (const int speed : {10, 15, 30}) {
        for (const int seed : {1, 2, 3, 4}) {
            SCOPED_TRACE(::testing::Message() << speed << " m/s, seed " << seed);
            Site site(wall("6, 2, 0.3", 50, seed, "brick", 2) + fmt::format(R"([[body]]
                name = "car"
                shape = {{ box = [1.8, 1.2, 4.5] }}
                mass = 1400
                friction = 0
                position = [0, 0.6, -3]
                velocity = [0, 0, {}])",
                                                                            speed));
            site.run(2);
            // Coasting at 10 m/s, it stops among its own weight of bricks with a third to a half of its length through.
            EXPECT_GT(site.position("car").z, speed > 10 ? 2 : -0.9);
            EXPECT_LT(site.position("car").y, 1.5);
            EXPECT_GT(site.standing_share("wall"), 0.25);
        }
    }
}

TEST(Wall, AStrikerPaysOnlyWhatTheBondsHold) {
    // One piece of 18 kg on a footing of 0.01 m^2, which holds 2,000 N s at this toughness.
    for (const double speed : {8, 16, 32}) {
        Site site("[world]\ngravity = [0, 0, 0]\n[preset.brick]\ntoughness = 2e5\n" +
                  wall("0.1, 1, 0.1", 1, 1, "brick", 3) + ball(1000, 0.2, speed));
        site.run(0.2);
        const double momentum = 1000 * site.velocity("ball").z + 18 * site.velocity("wall/1").z;
        EXPECT_NEAR(momentum, 1000 * speed - 2000, 40) << speed;
        EXPECT_EQ(site.all<sim::RootBreakEvent>().size(), 1U);
    }
}

TEST(Wall, ABlastOverAllOfItLeavesMostlySinglePieces) {
    for (const int pieces : {30, 100}) {
        Site site(wall("6, 3, 0.35", pieces));
        const double mass = site.mass("wall");
        site.command(explosion({0, 1.5, -1}, 5, 8, 5000));
        EXPECT_GT(site.bodies("wall").size(), pieces * 0.9);
        EXPECT_EQ(site.all<sim::BreakEvent>().at(0).cause.kind, "explosion");
        expect_tidy_rubble(site, mass);
    }
}

TEST(Wall, ASmallBlastAtOneEndLeavesMostStanding) {
    for (const double impulse : {2000, 5000, 20000}) {
        Site site(wall("16, 3, 0.3", 160));
        const double mass = site.mass("wall");
        site.command(explosion({-7, 1, -0.5}, 0.5, 1.5, impulse));
        expect_tidy_rubble(site, mass);
        EXPECT_GT(site.standing_share("wall"), 0.8) << impulse;
        EXPECT_LT(site.standing_share("wall"), 0.99) << impulse;
    }
}

TEST(Wall, APostBlownThroughLeavesNothingInTheAir) {
    for (const char* material : {"brick", "concrete", "wood"}) {
        for (const int pieces : {6, 30}) {
            Site site(wall("0.4, 5, 0.4", pieces, 1, material, 5));
            const double mass = site.mass("wall");
            site.command(explosion({0, 0.6, -0.3}, 0.5, 1, 20000));
            expect_tidy_rubble(site, mass);
            EXPECT_LT(site.standing_share("wall"), 0.2);
            for (const sim::BodyRecord& body : site.bodies("wall")) {
                if (body.motion == Motion::kDynamic) {
                    EXPECT_LT(site.position(body).y, 2.6) << material << pieces;
                }
            }
        }
    }
}

TEST(Wall, ABlastPushesAPieceByItsAreaUpToALimit) {
    // A slab of 180 kg for each square metre that faces the blast.
    for (const auto& [impulse, speed] : {std::pair(900, 5.0), {1800, 10.0}, {3600, 15.0}, {1'000'000, 20.0}}) {
        Site site(wall("1, 1, 0.1", 1, 1, "brick", 20, "none"));
        site.command(explosion({0, 10, -5}, 6, 7, impulse));
        EXPECT_NEAR(site.velocity("wall").z, speed, 0.01 * speed);
    }
}

TEST(Wall, FastChipsDoNotPassThroughAThinFloor) {
    Site site("[world.breaking]\nblast_speed = 500\n" + wall("2, 0.05, 2", 40, 1, "wood", 12, "none") + R"([[body]]
        name = "floor"
        motion = "static"
        shape = { box = [400, 0.02, 400] }
        position = [0, 5, 0])");
    site.command(explosion({0, 8, 0}, 4, 5, 8000));
    EXPECT_GT(site.bodies("wall").size(), 30U);
    site.run(0.4);
    for (const sim::BodyRecord& body : site.bodies("wall")) EXPECT_GT(site.position(body).y, 5) << body.part;
}

TEST(Wall, RepeatedHitsBreakWhatOneWouldNotButTapsNeverDo) {
    const auto hits_to_break = [](double speed) {
        Site site(wall());
        int hits = 0;
        for (; hits < 200 && site.bodies("wall").size() == 1; ++hits) {
            site.command(fmt::format(
                R"({{"impact": {{"target": "wall", "point": [0, 1.5, -1], "direction": [0, 0, 1], "speed": {}}}}})",
                speed));
        }
        return hits;
    };
    EXPECT_EQ(hits_to_break(20), 1);
    EXPECT_GT(hits_to_break(1.7), 1);
    EXPECT_LT(hits_to_break(1.7), 6);
    EXPECT_EQ(hits_to_break(1), 200);
}

TEST(Wall, PresetsRankAsPeopleExpect) {
    const auto survives = [](std::string_view material, std::string_view size, const std::string& striker) {
        Site site(wall(size, 40, 1, material) + striker);
        site.run(0.3);
        return site.all<sim::BreakEvent>().empty();
    };
    EXPECT_FALSE(survives("glass", "2, 3, 0.01", ball(1, 0.05, 8)));
    EXPECT_TRUE(survives("wood", "2, 3, 0.03", ball(1, 0.05, 8)));
    EXPECT_FALSE(survives("wood", "2, 3, 0.03", ball(80, 0.2, 8)));
    EXPECT_FALSE(survives("brick", "4, 3, 0.3", ball(80, 0.15, 10)));
    EXPECT_TRUE(survives("concrete", "4, 3, 0.3", ball(80, 0.15, 10)));
}

TEST(Wall, BearsAHeavyLoadAtAnyTickRate) {
    for (const int rate : {20, 60, 240}) {
        Site site(fmt::format("[world]\ntick_rate = {}\nsleep = false\n", rate) + wall() + R"([[body]]
            name = "load"
            shape = { box = [1, 1, 0.3] }
            mass = 4000
            position = [0, 3.5, 0])");
        site.run(2);
        EXPECT_TRUE(site.all<sim::BreakEvent>().empty()) << rate;
        EXPECT_NEAR(site.position("load").y, 3.5, 0.01);
    }
}

TEST(Wall, WithNoAnchorItStandsFreeAndBreaksWhenItFalls) {
    Site standing(wall("2, 3, 0.6", 30, 1, "brick", 3, "none"));
    EXPECT_TRUE(standing.settles(3));
    EXPECT_EQ(standing.bodies("wall").size(), 1U);
    EXPECT_EQ(standing.body("wall").motion, Motion::kDynamic);

    Site dropped(wall("2, 3, 0.6", 30, 1, "brick", 15, "none"));
    expect_tidy_rubble(dropped, dropped.mass("wall"));
    EXPECT_GT(dropped.bodies("wall").size(), 8U);
}

TEST(Wall, BreakingInFlightKeepsMomentum) {
    Site site("[world]\ngravity = [0, 0, 0]\n" + wall("3, 3, 0.3", 30, 1, "brick", 100, "none") +
              ball(500, 0.3, 30, 0.4, 50));
    site.run(0.5);
    double momentum = 500 * site.velocity("ball").z;
    for (const sim::BodyRecord& body : site.bodies("wall"))
        momentum += to_double(body.mass) * to_double(site.world.motion(body.id).velocity.z);
    EXPECT_GT(site.bodies("wall").size(), 3U);
    EXPECT_NEAR(momentum, 500 * 30, 75);
}

TEST(Wall, RepairAndRemoveTakeThePiecesToo) {
    for (const double reach : {1.5, 10.0}) {
        Site site(wall());
        const double mass = site.mass("wall");
        site.command(explosion({0, 1.5, -0.5}, 1, reach, 20000));
        site.run(0.5);
        EXPECT_FALSE(site.blocks(0, 1.5));
        site.command(R"({"repair": {"target": "wall"}})");
        ASSERT_EQ(site.bodies("wall").size(), 1U);
        EXPECT_EQ(site.mass("wall", Motion::kStatic), mass);
        EXPECT_TRUE(site.blocks(0, 1.5));
        site.command(explosion({0, 1.5, -0.5}, 1, reach, 20000));
        site.command(R"({"remove": {"target": "wall"}})");
        EXPECT_EQ(site.world.statistics().bodies, 1U);
        EXPECT_TRUE(site.world.snapshot().breakables.wrecks.empty());
    }
}

// Deletes pieces near the ground, on the side of the tower below `until_x`.
void undermine(Site& site, double until_x) {
    const auto& type = site.scene.assets.back().content.get<sim::BreakableType>();
    const sim::Blueprint blueprint(type);
    std::vector<sim::Command> commands;
    for (sim::GroupIndex group = 1; group < static_cast<sim::GroupIndex>(blueprint.size()); ++group) {
        const Vec3d centre = to_double(blueprint.node(group).moments.centre - type.bounds.low);
        if (centre.y < 1.2 && centre.x < until_x)
            commands.push_back(site.parse(fmt::format(R"({{"delete": {{"target": "wall", "group": {}}}}})", group)));
    }
    site.step(commands);
}

TEST(Load, ATowerWithMostOfItsBaseGoneTopples) {
    for (const int seed : {1, 2, 3}) {
        Site site("[preset.brick]\nstrength = 250e3\n" + wall("2, 9, 2", 120, seed, "brick", 9));
        undermine(site, 1.35);
        EXPECT_GT(site.standing_share("wall"), 0.9);
        site.run(5);
        EXPECT_EQ(site.all<sim::BreakEvent>().at(0).cause.kind, "load");
        EXPECT_LT(site.standing_share("wall"), 0.2);
        for (const sim::BodyRecord& body : site.bodies("wall")) {
            if (body.motion == Motion::kDynamic) {
                EXPECT_LT(site.position(body).y, 3.5) << seed;
            }
        }
    }
}

TEST(Load, AChippedTowerStands) {
    // The second is taller than this brick can bear.
    for (const auto& [size, height, pieces] : {std::tuple("2, 9, 2", 9, 120), {"2, 100, 2", 100, 1000}}) {
        Site site("[preset.brick]\nstrength = 250e3\n" + wall(size, pieces, 1, "brick", height));
        undermine(site, 0.4);
        site.run(2);
        EXPECT_EQ(site.standing_share("wall"), 1);
    }
}

TEST(Load, AnOverhangBreaksWhenBeamTheorySaysSo) {
    // A beam of depth h under its own weight has the stress 3 rho g L^2 / h at its root: 1 MPa at this length.
    const double length = std::sqrt(1e6 * 0.5 / (3 * 1800 * 9.81));
    for (const auto& [strength, holds] : {std::pair(1.5e6, true), {0.6e6, false}}) {
        Site site("[preset.brick]\nstrength = 1e9\n" +
                  wall(fmt::format("{}, 0.5, 0.3", length), 24, 1, "brick", 10, "right"));
        site.command(R"({"damage": {"target": "wall", "group": 1, "amount": 1}})");
        site.command(fmt::format(R"({{"tune_preset": {{"name": "brick", "strength": {}}}}})", strength));
        site.run(0.3);
        EXPECT_EQ(site.all<sim::BreakEvent>().empty(), holds);
    }
}

TEST(Wall, ALongOneFallsInPartsThatCanMove) {
    Site site(wall("150, 2, 0.5", 150, 1, "concrete", 2));
    site.command(R"({"break_off": {"target": "wall"}})");
    EXPECT_GE(site.bodies("wall").size(), 3U);
    EXPECT_EQ(sim::World(site.world.snapshot()).hash(), site.world.hash());
}

}  // namespace
}  // namespace crumple::content
