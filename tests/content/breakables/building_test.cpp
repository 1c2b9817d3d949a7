// Buildings of several parts, with the built-in presets.
#include <gtest/gtest.h>

#include "crumple/error.h"
#include "sim/breakables/blueprint.h"
#include "tests/content/breakables/house.h"
#include "tests/content/breakables/site.h"

namespace crumple::content {
namespace {

void delete_groups(Site& site, std::string_view target, std::initializer_list<std::string_view> groups) {
    for (const std::string_view group : groups)
        site.command(fmt::format(R"({{"delete": {{"target": "{}", "group": "{}"}}}})", target, group));
}

// A wooden box of 0.4 x 0.5 m, half over the edge of a concrete one.
std::string two_boxes(std::string_view keys, double gap = 0) {
    return fmt::format(
        "[[breakable]]\nname = 'pair'\n[breakable.type]\nmaterial = 'concrete'\nshape.box = [2, 1, 2]\n"
        "position = [0, 0.5, 0]\n[[breakable.type.group]]\nmaterial = 'wood'\nshape.box = [0.4, 1, 0.5]\n"
        "position = [1, {}, 0]\n{}\n",
        1.5 + gap, keys);
}

sim::BreakableType type_in(const std::string& text) {
    return Site::load(text).assets.back().content.get<sim::BreakableType>();
}

TEST(Bonding, GroupsThatTouchAreBondedOverTheAreaThatTheyShareInPlaceOfTheirLink) {
    const sim::BreakableType type = type_in(two_boxes(""));
    ASSERT_EQ(type.bonds.size(), 1U);
    EXPECT_NEAR(to_double(area_of(type.bonds[0], type.bounds)), 0.2 * 0.5, 0.005);
    EXPECT_EQ(type.groups[1].strength, sim::Impulse{});
}

TEST(Bonding, AGroupThatIsApartOrSaysOtherwiseKeepsOnlyItsLink) {
    for (const std::string& text :
         {two_boxes("", 0.02), two_boxes("bonded = false"), two_boxes("strength = 50"),
          two_boxes("hinge.pivot = [1, 1, 0]"), two_boxes("animation.keyframes = [{ time = 0 }, { time = 1 }]")}) {
        const sim::BreakableType type = type_in(text);
        EXPECT_TRUE(type.bonds.empty()) << text;
        EXPECT_GT(type.groups[1].strength, sim::Impulse{});
    }
    EXPECT_THROW(type_in(two_boxes("bonded = true\nstrength = 50")), InputError);
}

TEST(Building, AHouseWithFloorsOfEightMetresHasAMargin) {
    // It needs no reserve, so no bond has over three quarters of what it can carry.
    Site site(house(2, 16));
    site.step(std::array{sim::Command{sim::SetGravity{from_double<sim::Acceleration>({0, -9.82, 0})}}});
    site.run(1);
    EXPECT_EQ(site.world.snapshot().breakables.loaded.size(), 1U);
    for (const sim::AnchorageState& anchorage : site.world.snapshot().breakables.anchorages)
        EXPECT_TRUE(anchorage.reserves.empty());
    EXPECT_TRUE(site.all<sim::StrainEvent>().empty());
}

TEST(Building, AVanMakesAHoleAndNoMore) {
    Site site(house(2, 16) +
              "[[vehicle]]\nname = 'van'\ntype = { based_on = 'sedan', mass = 2800 }\nposition = [0.5, 0, -8]\n"
              "velocity = [0, 0, 22]\n");
    site.run(3);
    EXPECT_GT(site.position("van").z, -5);
    EXPECT_LT(site.standing_share("house"), 0.995);
    EXPECT_GT(site.standing_share("house"), 0.9);
}

TEST(Building, AHouseThatLosesAShortWallStands) {
    Site site(house(2, 16));
    delete_groups(site, "house", {"east0"});
    site.run(3);
    EXPECT_GT(site.standing_share("house"), 0.99);
}

TEST(Building, AHouseThatLosesThreeWallsFallsInSections) {
    Site site(house(2, 16));
    delete_groups(site, "house", {"east0", "west0", "north0"});
    const auto share_of_single_pieces = [&] {
        double mass = 0;
        for (const sim::BodyRecord& body : site.bodies("house"))
            mass += body.motion == sim::Motion::kDynamic && body.pieces->pieces.size() == 1 ? to_double(body.mass) : 0;
        return mass / site.mass("house");
    };
    while (site.world.tick() < 120 && site.standing_share("house") > 0.35) site.step();
    EXPECT_LT(site.standing_share("house"), 0.35);
    EXPECT_LT(share_of_single_pieces(), 0.1);
    const std::size_t sections = site.bodies("house").size();
    site.run(3);
    EXPECT_GT(site.bodies("house").size(), sections + 10);
    for (const sim::BodyRecord& body : site.bodies("house")) EXPECT_LT(site.position(body).y, 5) << body.part;
}

TEST(Building, ARoofStandsOnThreeLegsOfFourButNotOnOne) {
    std::string text = "[types.shed]\nmaterial = 'concrete'\nshape.box = [7, 0.2, 7]\n";
    for (int leg = 0; leg < 4; ++leg) {
        text +=
            fmt::format("[[types.shed.group]]\nname = 'leg{}'\nshape.box = [0.5, 3, 0.5]\nposition = [{}, 1.6, {}]\n",
                        leg, leg % 2 * 6 - 3, leg / 2 * 6 - 3);
    }
    Site site(text + "[[types.shed.group]]\nshape.box = [7, 0.25, 7]\nposition = [0, 3.225, 0]\n" +
              "[[breakable]]\nname = 'shed'\ntype = 'shed'\n");
    delete_groups(site, "shed", {"leg0"});
    site.run(1);
    EXPECT_EQ(site.standing_share("shed"), 1);
    delete_groups(site, "shed", {"leg1", "leg2"});
    site.run(1);
    EXPECT_LT(site.standing_share("shed"), 0.5);
}

// Anchored walls, each 3 m above the last.
std::string stacked_walls(int count, double height = 3) {
    std::string text;
    for (int index = 0; index < count; ++index) {
        text += fmt::format("[[breakable]]\nname = 'wall{}'\nshape.box = [4, {}, 0.3]\nposition = [0, {}, 0]\n", index,
                            height, 1.5 + 3 * index);
    }
    return text;
}

TEST(Footing, GoesWithWhatItTouchesAndSoDoesAllAboveIt) {
    for (const char* command : {R"({"remove": {"target": "wall0"}})", R"({"break_off": {"target": "wall0"}})",
                                R"({"remove": {"target": "ground"}})"}) {
        Site site(stacked_walls(3));
        site.command(command);
        EXPECT_EQ(site.standing_share("wall1"), 0) << command;
        EXPECT_EQ(site.standing_share("wall2"), 0) << command;
    }
}

TEST(Footing, HoldsWhileItsSupportIsThereOrIfItNeverHadOne) {
    Site holed(stacked_walls(2));
    holed.command(explosion({0, 1, -0.3}, 0.3, 0.6, 5000));
    holed.run(0.5);
    EXPECT_LT(holed.standing_share("wall0"), 1);
    EXPECT_EQ(holed.standing_share("wall1"), 1);

    Site apart(stacked_walls(2, 2.9));
    apart.command(R"({"remove": {"target": "wall0"}})");
    EXPECT_EQ(apart.standing_share("wall1"), 1);
}

TEST(Building, AStackOfUnanchoredPartsStands) {
    std::string text;
    for (int storey = 0; storey < 3; ++storey) {
        for (const double x : {-5.85, 5.85}) {
            text += fmt::format(
                "[[breakable]]\nname = 'wall{}{}'\nshape.box = [0.3, 3, 12]\nposition = [{}, {}, 0]\n"
                "anchor = '{}'\n",
                storey, x < 0 ? "a" : "b", x, 1.5 + 3.25 * storey, storey == 0 ? "bottom" : "none");
        }
        text += fmt::format(
            "[[breakable]]\nname = 'slab{}'\nshape.box = [12, 0.25, 12]\nposition = [0, {}, 0]\n"
            "anchor = 'none'\nmaterial = 'concrete'\n",
            storey, 3.125 + 3.25 * storey);
    }
    Site site(text);
    site.run(3);
    EXPECT_TRUE(site.all<sim::BreakEvent>().empty());
    EXPECT_NEAR(site.position("slab2").y, 9.625, 0.05);
}

}  // namespace
}  // namespace crumple::content
