#include <cmath>

#include "tests/games/support.h"

namespace crumple::testing {
namespace {

TEST(Town, HasItsBuildingsAndSeatsAndAStairCanBeClimbedFromTheStreet) {
    World world = World::load("town");
    std::int64_t pieces = 0;
    for (const std::string& entity : world.entities()) pieces += world.inspect(entity)->pieces;
    EXPECT_GE(pieces, 20'000);
    EXPECT_EQ(world.entities("building").size(), 30U);

    // The hotel faces +Z from (-22, -14.3), and its stair rises along +X by the back wall.
    world.teleport("crew1.2.a", {{-22, 0, -6}});
    for (const auto& [x, z] : {std::pair{-22.0, -15.0}, {-25.5, -15.0}, {-25.5, -17.6}, {-18.5, -17.6}}) {
        for (int tick = 0; tick < 240; ++tick) {
            const auto place = world.find("crew1.2.a")->pose.position;
            const double left = std::hypot(x - place[0], z - place[2]);
            if (left < 0.2) break;
            world.command(commands::Walk{.target = "crew1.2.a",
                                         .velocity = {4 * (x - place[0]) / left, 0, 4 * (z - place[2]) / left}});
            world.step();
        }
    }
    EXPECT_NEAR(world.find("crew1.2.a")->pose.position[1], 3, 0.05);
}

TEST(Town, ChargesAtTheMarksBringABuildingDownAcrossARestart) {
    Playtest test({.scene = "town"});
    const std::string ann = test.join({.player = "ann"});
    const std::string bob = test.join({.player = "bob"});
    EXPECT_EQ(test.game().seats().size(), 64U);
    test.step(125);
    const std::string building = test.game().data("condemned");
    ASSERT_NE(building, "");
    EXPECT_TRUE(test.own_data(ann).at("goal").ends_with(" 1"));
    EXPECT_TRUE(test.own_data(bob).contains("goal"));

    const double roof = test.game().find(building + ".roof")->pose.position[1];
    const auto middle = test.game().find(building + ".storey.1.floor")->pose.position;
    for (const std::string& mark : test.game().entities("mark")) {
        const auto place = test.game().find(mark)->pose.position;
        const double away = 1 + 1.2 / std::hypot(place[0] - middle[0], place[2] - middle[2]);
        test.game().teleport("crew1.1.a",
                             {{std::lerp(middle[0], place[0], away), 0, std::lerp(middle[2], place[2], away)}});
        for (const std::uint16_t buttons : {std::uint16_t{0}, std::uint16_t{2}}) {
            test.set_input(ann, {.buttons = buttons});
            test.step(3);
        }
    }
    EXPECT_THAT(test.game().entities("mark"), IsEmpty());
    EXPECT_THAT(test.take_messages(ann), ElementsAre(::testing::HasSubstr("Set a charge"), building + " is condemned",
                                                     "Stand clear of " + building));
    test.game().teleport("crew1.1.a", {{0, 0, -120}});
    test.restart();
    test.step(std::int64_t{9} * 60);
    const EntityDetails left = *test.game().inspect(building + ".roof");
    EXPECT_TRUE(left.standing < 0.5 || test.game().find(building + ".roof")->pose.position[1] < roof - 1);
    EXPECT_THAT(test.take_reports(), IsEmpty());
}

TEST(Town, ABuildingThatFallsBeforeItsChargesAreSetEndsItsRound) {
    Playtest test({.scene = "town"});
    test.step(65);
    ASSERT_THAT(test.game().entities("mark"), ::testing::Not(IsEmpty()));
    test.game().remove(test.game().data("condemned") + ".roof");
    test.step(65);
    EXPECT_THAT(test.game().entities("mark"), IsEmpty());
    EXPECT_EQ(test.game().data("score/buildings"), "1");
    EXPECT_THAT(test.take_reports(), IsEmpty());
}

}  // namespace
}  // namespace crumple::testing
