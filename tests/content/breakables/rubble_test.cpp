// Rubble that sleeps piece by piece, and structures that rest between checks of their stress.
#include <gmock/gmock.h>

#include "sim/breakables/breakable_state.h"
#include "tests/content/breakables/site.h"

namespace crumple::content {
namespace {

std::string block(int index, Vec3d at, std::string_view more = "") {
    return fmt::format(
        "[[body]]\nname = 'block{}'\nshape.box = [0.5, 0.5, 0.5]\nmass = 100\nposition = [{}, {}, {}]\n{}\n", index,
        at.x, at.y, at.z, more);
}

/// Its blocks count as rubble.
Site with_rubble(const std::string& text) {
    Site site(text);
    for (sim::EntityDef& entity : site.scene.entities) {
        if (!entity.name.starts_with("block")) continue;
        sim::BodyDef def = entity.kind.get<sim::BodyDef>();
        def.traits.rubble = true;
        entity.kind = def;
    }
    site.world = sim::World(site.scene);
    return site;
}

bool sleeps(const Site& site, std::string_view name) { return site.world.motion(site.body(name).id).asleep; }

TEST(Rubble, SleepsThoughTheFarEndOfItsHeapIsKeptAwake) {
    std::string text =
        "[[body]]\nname = 'drum'\nmotion = 'kinematic'\nshape.cylinder = [0.15, 0.4]\nfriction = 0\n"
        "position = [0, 0.7, 0]\nangular_velocity = [0, 1, 0]\n";
    for (int index = 0; index < 20; ++index) text += block(index, {0.5 * index, 0.25, 0});
    Site site = with_rubble(text);
    site.run(2);
    EXPECT_FALSE(sleeps(site, "block0"));
    for (int tick = 0; tick < 90; ++tick) {
        site.step();
        ASSERT_TRUE(sleeps(site, "block19")) << tick;
    }
    EXPECT_EQ(site.body("block19").motion, sim::Motion::kDynamic);
}

TEST(Rubble, ABlowGoesThroughASleepingRowAndKeepsItsMomentum) {
    for (const int count : {1, 4, 12}) {
        for (const double speed : {3.0, 20.0}) {
            std::string text =
                "[[body]]\nname = 'ram'\nshape.box = [0.5, 0.5, 0.5]\nmass = 1000\nfriction = 0\nposition = [-1, 0.25, "
                "0]\n";
            for (int index = 0; index < count; ++index) text += block(index, {0.5 * index, 0.25, 0}, "friction = 0");
            Site site = with_rubble(text);
            ASSERT_TRUE(site.settles(2));
            site.command(fmt::format(R"({{"set_velocity": {{"target": "ram", "velocity": [{}, 0, 0]}}}})", speed));
            site.run(0.5);
            double momentum = 1000 * site.velocity("ram").x;
            for (int index = 0; index < count; ++index)
                momentum += 100 * site.velocity(fmt::format("block{}", index)).x;
            EXPECT_NEAR(momentum, 1000 * speed, 10 * speed) << count << " at " << speed;
            EXPECT_GT(site.velocity(fmt::format("block{}", count - 1)).x, speed / 3);
        }
    }
}

TEST(Rubble, NoneIsLeftHangingHoweverSlowlyItsSupportGoes) {
    for (const double speed : {0.02, 0.2, 2.0}) {
        std::string text =
            "[[body]]\nname = 'lift'\nmotion = 'kinematic'\nshape.box = [2, 0.2, 2]\nposition = [0, 19.9, 0]\n";
        for (int index = 0; index < 4; ++index) text += block(index, {0, 20.25 + 0.5 * index, 0});
        Site site = with_rubble(text);
        ASSERT_TRUE(site.settles(2));
        site.command(fmt::format(R"({{"set_velocity": {{"target": "lift", "velocity": [0, {}, 0]}}}})", -speed));
        site.run(8);
        EXPECT_NEAR(site.position("block3").y - site.position("lift").y, 1.85, 0.08) << speed;
    }
}

TEST(Rubble, AStackFallsWhenItsLowestPieceIsRemovedAndASnapshotAgrees) {
    std::string text;
    for (int index = 0; index < 5; ++index) text += block(index, {0, 0.25 + 0.5 * index, 0});
    Site site = with_rubble(text);
    ASSERT_TRUE(site.settles(2));
    site.command(R"({"remove": {"target": "block0"}})");
    site.step();
    sim::World copy(site.world.snapshot());
    for (int tick = 0; tick < 120; ++tick) {
        site.step();
        copy.step({});
        ASSERT_EQ(copy.hash(), site.world.hash()) << tick;
    }
    EXPECT_NEAR(site.position("block4").y, 1.75, 0.01);
    EXPECT_TRUE(site.settles(2));
}

// The roof is within reach of the pane, which hangs from the wall, which is bonded to the roof.
TEST(Footings, NoPartOfAStructureIsGroundToAnother) {
    Site site(R"(
        [[body]]
        name = "plinth"
        motion = "static"
        shape.box = [6, 4, 2]
        position = [0, 2, 0]
        [[breakable]]
        name = "wall"
        position = [0, 4, 0]
        type = { material = "concrete", fracture.pieces = 6, shape.compound = [
          { box = [4, 1, 0.4], position = [0, 0.5, 0] },
          { box = [0.5, 1, 0.4], position = [-1.75, 1.5, 0] },
          { box = [0.5, 1, 0.4], position = [1.75, 1.5, 0] },
        ], group = [
          { name = "pane", material = "glass", shape.box = [3, 1, 0.02], position = [0, 1.5, 0], strength = 30, flags = ["glass"] },
        ] }
        [[breakable]]
        name = "roof"
        material = "concrete"
        shape.box = [4, 0.2, 0.6]
        position = [0, 6.1, 0]
        fracture.pieces = 4
        )");
    site.command(R"({"remove": {"target": "plinth"}})");
    site.run(0.2);
    EXPECT_EQ(site.standing_share("wall") + site.standing_share("roof"), 0);
}

TEST(StressRest, ShotsAtACalmWallWaitButALostFootingDoesNot) {
    Site site(wall("6, 3, 0.3", 60));
    const auto shoot = [&](int number) {
        site.command(
            fmt::format(R"({{"shot": {{"from": [{0}, 2, -3], "to": [{0}, 2, 3], "impulse": 8}}}})", number * 0.1 - 2));
    };
    const auto state = [&] { return site.world.snapshot().breakables.loaded.at(0); };
    // Enough to take a tenth of a bond.
    for (int count = 0; count < 5; ++count) shoot(0);
    site.run(0.3);
    const sim::Tick rests_until = state().rests_until;
    ASSERT_GE(rests_until, site.world.tick() + 45);
    for (int number = 1; number < 30; ++number) shoot(number);
    EXPECT_EQ(state().rests_until, rests_until);
    EXPECT_EQ(state().due, rests_until);
    site.command(explosion({2, 0.3, -0.3}, 0.8, 1, 3000));
    site.run(0.2);
    EXPECT_NE(state().rests_until, rests_until);
}

}  // namespace
}  // namespace crumple::content
