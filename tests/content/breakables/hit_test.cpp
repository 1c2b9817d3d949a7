// What strikes a breakable, how that is scaled, and who hears of it.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "sim/dynamics/tick_stage.h"
#include "tests/content/breakables/site.h"

namespace crumple::content {
namespace {

// A cube of 1 m whose link to the ground holds this impulse.
std::string block(double strength, std::string_view type_keys = "", std::string_view keys = "") {
    return fmt::format(R"([[breakable]]
        name = "block"
        type = "block"
        {}
        [types.block]
        shape = {{ box = [1, 1, 1] }}
        position = [0, 0.5, 0]
        mass = 50
        strength = {}
        {}
        )",
                       keys, strength, type_keys);
}

std::string sedan_at(double speed) {
    return fmt::format("[[vehicle]]\nname = 'car'\ntype = 'sedan'\nposition = [0, 0, -3]\nvelocity = [0, 0, {}]\n",
                       speed);
}

TEST(Sources, AVehiclesImpulseFollowsItsCurve) {
    const auto breaks_at = [](double speed, std::string_view curve) {
        Site site(fmt::format("[world.breaking]\nvehicle_curve = [{}]\n", curve) + block(1000) + sedan_at(speed));
        site.run(0.25);
        return !site.all<sim::RootBreakEvent>().empty();
    };
    EXPECT_TRUE(breaks_at(6, ""));
    EXPECT_FALSE(breaks_at(6, "[7, 0.01], [10, 1]"));
    EXPECT_TRUE(breaks_at(9.5, "[7, 0.01], [10, 1]"));
    EXPECT_FALSE(breaks_at(12, "[5, 0]"));
}

TEST(Rounds, InACrowdWhatBreaksOnTheFloorIsNotSolvedAgain) {
    struct RoundCounter : sim::StageObserver {
        void begin(sim::TickStage stage) override { rounds += stage == sim::TickStage::kSolve ? 1 : 0; }
        int rounds = 0;
    };
    const auto extra_rounds = [](int bystanders) {
        std::string text = R"([[breakable]]
            name = "slab"
            shape = { box = [2, 2, 0.3] }
            position = [0, 1.8, 0]
            rotation = [0, 0, 20]
            velocity = [0, -15, 0]
            material = "brick"
            fracture = { pieces = 12 }
            anchor = "none"
            )";
        for (int i = 0; i < bystanders; ++i)
            text += fmt::format("[[body]]\nname = 'b{0}'\nshape.sphere = 0.2\nposition = [{0}, 50, 20]\n", i);
        RoundCounter counter;
        Site site(text);
        site.world.set_observer(counter);
        site.run(0.2);
        EXPECT_GT(site.bodies("slab").size(), 3U);
        for (const sim::BodyRecord& piece : site.bodies("slab")) EXPECT_GT(site.position(piece).y, 0);
        return counter.rounds - site.world.tick();
    };
    EXPECT_GT(extra_rounds(0), 0);
    EXPECT_EQ(extra_rounds(401), 0);
}

TEST(Sources, AShotDentsACar) {
    Site site(sedan_at(0));
    site.command(R"({"shot": {"from": [0, 0.6, -9], "to": [0, 0.6, 0], "impulse": 8000}})");
    site.run(0.2);
    EXPECT_FALSE(site.all<sim::DentEvent>().empty());
    EXPECT_GT(site.velocity("car").z, 4);
}

TEST(Sources, AKinematicBodyBreaksWhatItMovesIntoButNotWhatItPasses) {
    const auto standing_after = [](std::string_view motion) {
        Site site(wall("6, 3, 0.3", 30) +
                  fmt::format("[[body]]\nname = 'ram'\nmotion = 'kinematic'\nshape.box = [0.6, 0.6, 1]\n{}\n", motion));
        site.run(1);
        return site.standing_share("wall");
    };
    EXPECT_THAT(standing_after("position = [0, 2.5, -1]\nvelocity = [0, 0, 2]"),
                ::testing::AllOf(testing::Gt(0.6), testing::Lt(0.98)));
    EXPECT_LT(standing_after("position = [0, 2.5, -1]\nvelocity = [0, 0, 200]"), 0.98);
    EXPECT_EQ(standing_after("position = [-2, 2.5, -0.65]\nvelocity = [4, 0, 0]"), 1);
}

TEST(GroupFlags, OneIsDamagedAsItBreaksOff) {
    for (const bool is_flagged : {false, true}) {
        Site site(block(
            100,
            fmt::format("damaged_shape.box = [0.2, 1, 1]\nflags = [{}]", is_flagged ? "'damaged_when_broken'" : ""),
            "position = [0, 0, 0.6]"));
        site.command(R"({"break_off": {"target": "block"}})");
        EXPECT_EQ(site.bodies("block").at(0).pieces->damaged.size(), is_flagged ? 1U : 0U);
        EXPECT_EQ(site.blocks(0.4, 0.5), !is_flagged);
    }
}

TEST(GroupFlags, OneNeverPushesAVehicleDown) {
    const auto lowest_roof = [](std::string_view flags) {
        Site site(replaced(block(1e9, fmt::format("flags = [{}]", flags), "anchor = 'none'\nposition = [0, 1.6, -3]"),
                           "mass = 50", "mass = 900") +
                  sedan_at(0));
        site.run(1);
        return site.position("car").y;
    };
    EXPECT_LT(lowest_roof(""), -0.03);
    EXPECT_NEAR(lowest_roof("'never_pushes_vehicles_down'"), 0, 0.005);
}

TEST(Groups, ATypeCanHave256OfThemWith256ChildrenInOne) {
    std::string text = block(1e6);
    for (int index = 0; index < 256; ++index) {
        text += fmt::format("[[types.block.child]]\nshape.box = [0.1, 0.1, 0.1]\nmass = 1\nposition = [{}, 1.05, 0]\n",
                            0.1 * index);
    }
    for (int index = 0; index < 256; ++index) {
        text += fmt::format("[[types.block.group]]\nshape.box = [0.1, 0.1, 0.1]\nmass = 2\nposition = [{}, 1.15, 0]\n",
                            0.1 * index);
    }
    Site site(text);
    site.command(R"({"break_off": {"target": "block", "group": 256}})");
    EXPECT_NEAR(site.mass("block", sim::Motion::kStatic), 50 + 256 + 255 * 2, 0.01);
    EXPECT_NEAR(site.position("block/256").x, 25.5, 0.01);
}

TEST(Events, SustainedContactsReportTheWeightOnAnInstanceThatAsks) {
    const std::string crate =
        "[[body]]\nname = 'crate'\nshape.box = [0.5, 0.5, 0.5]\nmass = 20\nposition = [0, 1.25, 0]\n";
    Site silent(block(1000) + crate);
    silent.run(0.3);
    EXPECT_TRUE(silent.all<sim::SustainedContactEvent>().empty());

    Site site(block(1000, "", "flags = 'sustained_contacts'") + crate);
    site.run(0.3);
    const std::vector<sim::SustainedContactEvent> contacts = site.all<sim::SustainedContactEvent>();
    ASSERT_EQ(contacts.size(), 18U);
    EXPECT_EQ(contacts.back().other, site.world.find_entity("crate"));
    EXPECT_NEAR(to_double(contacts.back().force), 20 * 9.81, 2);
}

TEST(Events, CallbacksGetWhatCanBeReadAfterTheTick) {
    Site site(wall("6, 3, 0.3", 20) + ball(4000, 0.5, 20));
    std::vector<sim::Event> heard;
    std::vector<sim::BreakEvent> breaks;
    site.world.listen([&](const sim::Event& event) { heard.push_back(event); });
    site.world.listen(sim::only<sim::BreakEvent>([&](const sim::BreakEvent& event) {
        breaks.push_back(event);
        EXPECT_TRUE(site.world.structure().bodies().contains(event.body));
    }));
    site.run(0.2);
    EXPECT_FALSE(breaks.empty());
    EXPECT_TRUE(heard == site.events);
    EXPECT_TRUE(breaks == site.all<sim::BreakEvent>());
}

TEST(Tuning, AnInstanceCanBeSpawnedBeforeOrAfterItsTypeIsAdded) {
    Site site("");
    site.command(R"({"spawn_breakable": {"name": "early", "type": "late", "position": [-3, 0, 0]}})");
    EXPECT_FALSE(site.blocks(-3, 0.7));
    site.command(R"({"add_type": {"name": "late", "type": "window"}})");
    site.command(R"({"spawn_breakable": {"name": "after", "type": "late", "position": [3, 0, 0], "anchor": "none"}})");
    EXPECT_TRUE(site.blocks(-3, 0.7));
    EXPECT_TRUE(site.blocks(3, 0.7));
    EXPECT_EQ(site.body("after").motion, sim::Motion::kDynamic);
    EXPECT_EQ(sim::World(site.world.snapshot()).hash(), site.world.hash());
}

}  // namespace
}  // namespace crumple::content
