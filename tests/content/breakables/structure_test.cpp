// Structures of several entities.
#include <gtest/gtest.h>

#include "crumple/error.h"
#include "sim/prediction/stress_preview.h"
#include "tests/content/breakables/house.h"
#include "tests/content/breakables/site.h"

namespace crumple::content {
namespace {

// Of all the breakables' mass.
double share_that_stands(const Site& site) {
    double all = 0;
    double standing = 0;
    for (const auto& [id, body] : site.world.structure().bodies()) {
        if (!site.world.structure().entities().at(body.entity).def.kind.holds<sim::BreakableDef>()) continue;
        all += to_double(body.mass);
        standing += body.motion == sim::Motion::kStatic ? to_double(body.mass) : 0;
    }
    return standing / all;
}

void remove_entities(Site& site, std::initializer_list<std::string_view> names) {
    for (const std::string_view name : names) site.command(fmt::format(R"({{"remove": {{"target": "{}"}}}})", name));
}

std::string block(std::string_view name, Vec3d size, Vec3d place, std::string_view keys = "", int pieces = 6) {
    return fmt::format(
        "[[breakable]]\nname = '{}'\nshape.box = [{}, {}, {}]\nposition = [{}, {}, {}]\nfracture.pieces = {}\n{}\n",
        name, size.x, size.y, size.z, place.x, place.y, place.z, pieces, keys);
}

// A beam of 6 m on two posts.
std::string portal(std::string_view beam_keys = "") {
    return block("left", {0.4, 3, 0.4}, {2.8, 1.5, 0}) + block("right", {0.4, 3, 0.4}, {-2.8, 1.5, 0}) +
           block("beam", {6, 0.4, 0.4}, {0, 3.2, 0}, beam_keys);
}

double junction_area(const Site& site) {
    double area = 0;
    for (const sim::Junction& junction : site.world.snapshot().breakables.junctions)
        area += junction.wear != sim::kBroken ? to_double(junction.ends[0].section.area) : 0;
    return area;
}

TEST(Structure, EntitiesThatTouchAreBondedOverTheirRealAreaUnlessOneOptsOutOrIsLoose) {
    EXPECT_NEAR(junction_area(Site(portal())), 2 * 0.4 * 0.4, 0.02);
    EXPECT_NEAR(junction_area(Site(portal("material = 'steel'\nrotation = [180, 0, 0]"))), 2 * 0.4 * 0.4, 0.02);
    EXPECT_EQ(junction_area(Site(portal("bonded = false"))), 0);
    EXPECT_EQ(junction_area(Site(portal("anchor = 'none'"))), 0);
}

TEST(Structure, ABeamBreaksWhenOneOfItsPostsGoes) {
    Site site(portal());
    site.run(0.5);
    EXPECT_TRUE(site.world.snapshot().breakables.loaded.empty());
    remove_entities(site, {"left"});
    site.run(1);
    EXPECT_LT(site.standing_share("beam"), 0.5);
}

TEST(Structure, AHutFallsWhereverAChargeTakesOneOfItsTwoWalls) {
    for (int place = 0; place < 8; ++place) {
        Site site(block("west", {0.3, 3, 4}, {-2.85, 1.5, 0}, "", 12) +
                  block("east", {0.3, 3, 4}, {2.85, 1.5, 0}, "", 12) +
                  block("roof", {6, 0.25, 4}, {0, 3.125, 0}, "material = 'concrete'", 12));
        site.command(explosion({3.1, 1.5 + 0.1 * place, 0.1 * place - 0.3}, 2.2, 2.4, 7'000));
        while (site.world.tick() < 90 && site.standing_share("roof") > 0.5) site.step();
        EXPECT_LE(site.standing_share("roof"), 0.5) << place;
    }
}

TEST(Structure, WhatComesLooseUnderAMeshIsRemovedAndWhatFallsBesideItIsNot) {
    const Scratch scratch;
    const std::string land =
        fmt::format("[[body]]\nname = 'land'\nmotion = 'static'\nshape.mesh = '{}'\n",
                    scratch.write("land.obj", "v -9 0 -9\nv -9 0 9\nv 9 0 9\nv 9 0 -9\nf 1 2 3 4\n").string());
    for (const double x : {0, 20}) {
        Site site(land + block("wall", {3, 1, 0.3}, {x, -1, 0}));
        remove_entities(site, {"ground"});
        site.command(R"({"break_off": {"target": "wall"}})");
        site.command(explosion({x, -1, -0.5}, 3, 4, 500));
        site.run(2.5);
        EXPECT_EQ(site.mass("wall", sim::Motion::kDynamic) == 0, x == 0);
    }
}

TEST(Structure, ALoadOnOneEntityBreaksTheOneThatCarriesIt) {
    for (const auto& [mass, holds] : {std::pair(1'000, true), {300'000, false}}) {
        // Each post is crushed by 6 MPa on 0.16 m^2, which is 98 t.
        Site site(portal("material = 'steel'") +
                  fmt::format("[[body]]\nname = 'load'\nshape.box = [5, 0.2, 0.4]\nmass = {}\nposition = [0, 3.5, 0]\n",
                              mass));
        site.run(1.5);
        EXPECT_EQ(site.standing_share("left") + site.standing_share("right") == 2, holds);
    }
}

TEST(Structure, AHouseOfEntitiesHasAMarginAndStandsWithoutAShortWall) {
    Site site(house_of_entities(2, 16));
    for (const sim::AnchorageState& anchorage : site.world.snapshot().breakables.anchorages)
        EXPECT_TRUE(anchorage.reserves.empty());
    remove_entities(site, {"east0"});
    site.run(2);
    EXPECT_GT(share_that_stands(site), 0.99);
}

TEST(Structure, AVanMakesAHoleInAHouseOfEntitiesAndNoMore) {
    Site site(house_of_entities(2, 16) +
              "[[vehicle]]\nname = 'van'\ntype = { based_on = 'sedan', mass = 2800 }\nposition = [0.5, 0, -8]\n"
              "velocity = [0, 0, 22]\n");
    site.run(3);
    EXPECT_LT(share_that_stands(site), 0.995);
    EXPECT_GT(share_that_stands(site), 0.9);
}

TEST(Structure, AHouseOfEntitiesOnAMeshFallsWithoutThreeWallsAndGoesOnFromSnapshots) {
    const Scratch scratch;
    Site site(
        house_of_entities(2, 10) +
        fmt::format("[[body]]\nname = 'land'\nmotion = 'static'\nshape.mesh = '{}'\n",
                    scratch.write("land.obj", "v -40 0 -40\nv -40 0 40\nv 40 0 40\nv 40 0 -40\nf 1 2 3 4\n").string()));
    remove_entities(site, {"ground"});
    site.run(0.3);
    ASSERT_EQ(share_that_stands(site), 1);
    remove_entities(site, {"east0", "west0", "north0"});
    std::optional<sim::World> copy;
    for (int tick = 0; tick < 150; ++tick) {
        if (tick % 9 == 0) copy.emplace(site.world.snapshot());
        site.step();
        copy->step();
        ASSERT_EQ(copy->hash(), site.world.hash()) << tick;
    }
    EXPECT_LT(share_that_stands(site), 0.35);
}

TEST(Structure, AFrameOfSteelEntitiesKeepsTogetherAsItFallsAndOneOfBrickDoesNot) {
    for (const std::string_view material : {"steel", "brick"}) {
        const std::string keys = fmt::format("material = '{}'", material);
        // An arm on a post, which stands on a plinth of 1 m.
        Site site(block("plinth", {3, 1, 3}, {0, 0.5, 0}) + block("post", {2, 2, 2}, {0, 2, 0}, keys, 1) +
                  block("arm", {0.6, 0.3, 0.3}, {1.3, 2.8, 0}, keys + "\nanchor = 'right'", 1));
        remove_entities(site, {"plinth"});
        site.run(2);
        EXPECT_EQ(share_that_stands(site), 0);
        EXPECT_EQ(site.position(site.bodies("arm").back()).y > 1.5, material == "steel");
    }
}

TEST(Structure, BarsInWhatFallsKeepItsMomentumAddNoEnergyAndLetItSleep) {
    for (const double side : {0.2, 0.4, 0.8}) {
        SCOPED_TRACE(side);
        const std::string_view steel = "material = 'steel'";
        Site site(block("plinth", {3, 10, 3}, {0, 5, 0}) + block("post", {2, 2, 2}, {0, 11, 0}, steel, 1) +
                  block("arm", {2 * side, side, side}, {1 + side, 11.4, 0}, "material = 'steel'\nanchor = 'right'", 1));
        remove_entities(site, {"plinth"});
        site.run(0.1);
        const auto loose = [&](std::string_view name) { return site.bodies(name).back(); };
        const auto velocity = [&](std::string_view name) {
            return to_double(site.world.motion(loose(name).id).velocity);
        };
        const auto momentum = [&] {
            return velocity("post").z * to_double(loose("post").mass) +
                   velocity("arm").z * to_double(loose("arm").mass);
        };
        const Vec3d arm = site.position(loose("arm"));
        site.command(explosion({arm.x + side, arm.y, arm.z - side - 0.5}, 3, 4, 20'000 * side));
        const double pushed = momentum();
        const double fastest = std::abs(pushed) / to_double(loose("arm").mass);
        ASSERT_GT(pushed, 0);
        sim::World copy(site.world.snapshot());
        for (int tick = 0; tick < 45; ++tick) {
            site.step();
            copy.step();
            ASSERT_EQ(copy.hash(), site.world.hash()) << tick;
            ASSERT_NEAR(momentum(), pushed, 0.02 * pushed) << tick;
            ASSERT_LT(std::abs(velocity("arm").z), fastest) << tick;
        }
        EXPECT_FALSE(site.world.snapshot().joints.joints.empty());
        EXPECT_LT(length(site.position(loose("arm")) - site.position(loose("post"))), 2 + 2 * side);
        EXPECT_TRUE(site.settles(15));
    }
}

TEST(Structure, APaneAndALampPostGoWithTheWallThatTheyStandOn) {
    Site site(block("wall", {4, 1, 0.5}, {0, 0.5, 0}) +
              "[[pane]]\nname = 'pane'\nsize = [1, 1]\nposition = [1, 1.5, 0]\n"
              "[[breakable]]\nname = 'lamp'\ntype = 'lamp_post'\nposition = [-1, 1, 0]\n");
    site.run(0.3);
    ASSERT_TRUE(site.blocks(1, 1.5));
    remove_entities(site, {"wall"});
    site.step();
    EXPECT_FALSE(site.blocks(1, 1.5));
    EXPECT_EQ(site.standing_share("lamp"), 0);
}

TEST(Structure, AnAnchoredSideHoldsOnlyWhereItTouches) {
    // A slab that rests on a pier by its last half metre, or on one under all of it.
    for (const double pier : {0.5, 6.0}) {
        Site site(
            block("slab", {6, 0.2, 1}, {0, 2.1, 0}, "material = 'concrete'", 12) +
            fmt::format("[[body]]\nname = 'pier'\nmotion = 'static'\nshape.box = [{}, 2, 1]\nposition = [{}, 1, 0]\n"
                        "[[body]]\nname = 'load'\nshape.box = [0.5, 0.2, 0.5]\nmass = 5000\nposition = [2.5, 2.3, 0]\n",
                        pier, pier / 2 - 3));
        site.run(1);
        EXPECT_EQ(site.standing_share("slab") == 1, pier == 6);
    }
}

TEST(Structure, WhatIsRepairedOrMovedIsBondedWhereItThenStands) {
    Site site(portal("material = 'steel'"));
    const double whole = junction_area(site);
    site.command(R"({"break_off": {"target": "left"}})");
    EXPECT_NEAR(junction_area(site), whole / 2, 0.01);
    site.command(R"({"repair": {"target": "left"}})");
    EXPECT_NEAR(junction_area(site), whole, 0.01);
    site.command(R"({"teleport": {"target": "left", "position": [20, 1.5, 0]}})");
    EXPECT_NEAR(junction_area(site), whole / 2, 0.01);
    site.command(R"({"teleport": {"target": "right", "position": [-20, 1.5, 0]}})");
    EXPECT_EQ(site.standing_share("beam"), 0);
    EXPECT_EQ(site.standing_share("left"), 1);
}

TEST(Structure, ASnapshotWithImpossibleJunctionsIsRefused) {
    const Site site(portal());
    using Change = void (*)(sim::BreakablesState&);
    for (const Change change : std::initializer_list<Change>{
             [](sim::BreakablesState& state) { state.junctions.at(0).ends[0].group = 999; },
             [](sim::BreakablesState& state) { state.junctions.at(0).ends[1].entity = sim::EntityId::kNone; },
             [](sim::BreakablesState& state) { state.junctions.at(0).ends[0].section.area = {}; },
             [](sim::BreakablesState& state) { state.anchorages.at(0).reserves = {sim::Tuning{}}; }}) {
        sim::Snapshot snapshot = site.world.snapshot();
        change(snapshot.breakables);
        EXPECT_THROW(sim::World{snapshot}, InputError);
    }
}

TEST(StressPreview, GivesFromRecordsAloneTheStressThatWeightCauses) {
    Site site(portal("material = 'steel'"));
    sim::StressPreview preview(site.scene.settings);
    const auto worst = [&] {
        sim::Number most;
        for (const auto& [entity, bonds] : preview.bonds()) {
            for (const sim::SurveyedBond& bond : bonds) most = std::max(most, bond.load);
        }
        return to_double(most);
    };
    ASSERT_TRUE(preview.follow(site.scene.assets, site.world.structure()));
    EXPECT_LT(worst(), 0.5);
    EXPECT_FALSE(preview.follow(site.scene.assets, site.world.structure()));
    remove_entities(site, {"left"});
    ASSERT_TRUE(preview.follow(site.scene.assets, site.world.structure()));
    // The other post takes the beam's weight at 2.8 m from its axis, less what its own weight presses shut.
    const double weight = 7'850 * 6 * 0.4 * 0.4 * 9.81;
    const double pull = weight * 2.8 / (0.4 * 0.4 * 0.4 / 6) - weight / 0.16;
    EXPECT_NEAR(worst(), pull / 1.5e6, 0.35 * pull / 1.5e6);
}

}  // namespace
}  // namespace crumple::content
