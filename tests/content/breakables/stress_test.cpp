// Stress in bonds, against beam theory, and what loads a structure.
#include <cmath>

#include <gtest/gtest.h>

#include "crumple/error.h"
#include "sim/breakables/section.h"
#include "sim/breakables/stress_analysis.h"
#include "tests/content/breakables/site.h"

namespace crumple::content {
namespace {

constexpr double kEarthGravity = 9.81;
// So light that only the load counts, and so tough that no contact breaks it on the spot.
constexpr std::string_view kTestPreset =
    "[preset.brick]\ndensity = 1\nstrength = 1e6\ncompression = 4\ntoughness = 1e8\n";

std::string member(Vec3d size, int pieces, int seed, std::string_view anchor, std::string_view material = "brick") {
    return fmt::format(
        "[[breakable]]\nname = 'member'\nshape.box = [{}, {}, {}]\nposition = [0, {}, 0]\nmaterial = '{}'\n"
        "fracture = {{ pieces = {}, seed = {} }}\nanchor = {}\n",
        size.x, size.y, size.z, 5 - size.y / 2, material, pieces, seed, anchor);
}

// On top of a member.
std::string weight(double mass, double x, double width = 0.3) {
    return fmt::format("[[body]]\nname = 'weight'\nshape.box = [{0}, 0.2, {0}]\nmass = {1}\nposition = [{2}, 5.1, 0]\n",
                       width, mass, x);
}

bool gives_way(const std::string& scene, double seconds = 1.5) {
    Site site(scene);
    for (int tick = 0; tick < seconds * site.scene.settings.tick_rate && site.all<sim::BreakEvent>().empty(); ++tick)
        site.step();
    return !site.all<sim::BreakEvent>().empty();
}

// A row of cubes of this side along X, the first of which is bonded to the ground.
sim::Framework row_of_cubes(int count, double side, double tip_load) {
    sim::Framework row;
    for (int index = 0; index < count; ++index) {
        const auto node = static_cast<std::uint32_t>(index);
        row.nodes.push_back({from_double<sim::Length>({(index + 0.5) * side, 0, 0})});
        row.bonds.push_back({index == 0 ? sim::Framework::kGround : node - 1, node,
                             sim::square_section(from_double<sim::Area>(side * side),
                                                 from_double<sim::Length>({index * side, 0, 0}), sim::kAxisX),
                             from_double<sim::Length>(index == 0 ? side / 2 : side)});
    }
    row.nodes.back().load.force.y = from_double<sim::Force>(-tip_load);
    return row;
}

sim::StressSolver solved(sim::Framework framework) {
    sim::StressSolver solver(std::move(framework));
    while (!solver.is_done()) solver.step();
    return solver;
}

TEST(StressSolver, ACantileverHasItsMomentAtEveryScale) {
    for (const int count : {1, 5, 40, 200}) {
        for (const auto& [side, load] : {std::pair(0.02, 0.01), {0.5, 1e3}, {1.0, 1e10}}) {
            SCOPED_TRACE(::testing::Message() << count << " cubes of " << side);
            const sim::StressSolver solver = solved(row_of_cubes(count, side, load));
            ASSERT_TRUE(solver.is_solved());
            for (int bond = 0; bond < count; ++bond) {
                const sim::Wrench wrench = solver.wrench_in(bond);
                EXPECT_NEAR(to_double(wrench.moment.z), -load * (count - bond - 0.5) * side,
                            0.02 * load * count * side);
            }
            const double root = 6 * load * (count - 0.5) / (side * side);
            const sim::BondStress stress = stress_in(solver.framework().bonds[0].section, solver.wrench_in(0));
            EXPECT_NEAR(to_double(stress.bending), root, 0.02 * root);
        }
    }
}

TEST(StressSolver, ABeamHeldAtBothEndsSharesItsMomentBetweenThemAndItsMiddle) {
    sim::Framework beam = row_of_cubes(41, 0.25, 0);
    beam.nodes[20].load.force.y = sim::Force::of(-1'000);
    sim::Framework::Bond end = beam.bonds[0];
    end.a = 40;
    end.b = sim::Framework::kGround;
    end.section.centre.x = from_double<sim::Length>(10.25);
    beam.bonds.push_back(end);
    const sim::StressSolver solver = solved(beam);
    for (const int bond : {0, 41}) EXPECT_NEAR(to_double(solver.wrench_in(bond).moment.z), -1000 * 10.25 / 8, 15);
}

TEST(Section, HasTheAreaAndSecondMomentsOfTheFaceThatTwoBoxesShare) {
    const auto box = [](Vec3d low, Vec3d high) {
        std::vector<sim::Offset> corners;
        corners.reserve(8);
        for (int i = 0; i < 8; ++i)
            corners.push_back(from_double<sim::Length>(
                {i % 2 == 0 ? low.x : high.x, i / 2 % 2 == 0 ? low.y : high.y, i < 4 ? low.z : high.z}));
        return std::array{sim::try_make_hull(corners)};
    };
    const auto below = box({0, 0, 0}, {4, 1, 1});
    // Touching, a little apart, and sunk in.
    for (const double level : {1.0, 1.003, 0.98}) {
        const auto section = sim::section_between(below, box({1, level, 0.5}, {3, 2, 2}), sim::kWidestJoint);
        ASSERT_TRUE(section.has_value());
        EXPECT_NEAR(to_double(section->area), 1, 0.02);
        EXPECT_NEAR(to_double(section->normal.y), 1, 0.01);
        EXPECT_NEAR(to_double(section->centre.x), 2, 0.01);
        EXPECT_NEAR(to_double(section->major_spread), 4.0 / 12, 0.01);
        EXPECT_NEAR(to_double(section->minor_spread), 0.25 / 12, 0.003);
    }
    EXPECT_FALSE(sim::section_between(below, box({1, 1.01, 0}, {3, 2, 1}), sim::kWidestJoint));
    EXPECT_FALSE(sim::section_between(below, box({0, 1, 1}, {4, 2, 2}), sim::kWidestJoint));
}

struct BeamCase {
    const char* name;
    Vec3d size;
    const char* anchor;
    double x;
    /// In newtons.
    double breaking_load;
};

TEST(Stress, BeamsFailWithinAQuarterOfBeamTheory) {
    // The strength times the section modulus b h^2 / 6.
    constexpr double kMoment = 1e6 * 0.4 * 0.5 * 0.5 / 6;
    for (const BeamCase& beam : {BeamCase{"cantilever", {4, 0.5, 0.4}, "'right'", 1.8, kMoment / 3.8},
                                 {"beam", {6, 0.5, 0.4}, "['left', 'right']", 0, 8 * kMoment / 6}}) {
        for (const int pieces : {24, 400}) {
            for (const double share : {0.75, 1.25}) {
                EXPECT_EQ(gives_way(std::string(kTestPreset) + member(beam.size, pieces, 1, beam.anchor) +
                                        weight(share * beam.breaking_load / kEarthGravity, beam.x),
                                    2),
                          share > 1)
                    << beam.name << " of " << pieces << " pieces, at " << share;
            }
        }
    }
}

TEST(Stress, AColumnIsCrushedWithinAQuarterOfItsAreaTimesItsStrength) {
    for (const int pieces : {24, 400}) {
        for (const double share : {0.75, 1.25}) {
            // A cap spreads the load, as the platen of a press does. It is built strong, so that it has no reserve.
            Site site(fmt::format(
                "[preset.brick]\ndensity = 1\nstrength = 1e8\ncompression = 4\n[[breakable]]\nname = 'column'\n"
                "[breakable.type]\nshape.box = [0.5, 3, 0.5]\nposition = [0, 1.5, 0]\nfracture.pieces = {}\n"
                "[[breakable.type.group]]\nshape.box = [0.5, 0.2, 0.5]\nposition = [0, 3.1, 0]\nmass = {}\n",
                pieces, share * 4e6 * 0.25 / kEarthGravity));
            site.command(R"({"damage": {"target": "column", "group": 1, "amount": 1}})");
            site.command(R"({"tune_preset": {"name": "brick", "strength": 1e6}})");
            while (site.world.tick() < 120 && site.standing_share("column") > 0.5) site.step();
            EXPECT_EQ(site.standing_share("column") > 0.5, share < 1) << pieces << " pieces, at " << share;
        }
    }
}

TEST(Stress, ASlabBreaksUnderWhatRestsOnItAndStrainsFirst) {
    const std::string slab = member({8, 0.3, 3}, 24, 1, "['left', 'right']", "concrete");
    EXPECT_FALSE(gives_way(slab + weight(5'000, 0, 1)));
    Site site(slab + weight(100'000, 0, 1));
    site.run(3);
    EXPECT_LT(site.position("weight").y, 2);
    EXPECT_GT(to_double(site.all<sim::StrainEvent>().at(0).load), 1);
}

TEST(Stress, ALoadThatItHasStoodDoesNotEndItsRestAndAGreaterOneDoes) {
    Site site(member({8, 0.3, 3}, 24, 1, "['left', 'right']", "concrete") + weight(4'000, 0, 1) +
              "[[body]]\nname = 'heavy'\nshape.box = [1, 0.2, 1]\nmass = 100000\nposition = [20, 0.1, 0]\n");
    const auto put = [&](std::string_view name, double x, double y) {
        site.command(fmt::format(R"({{"teleport": {{"target": "{}", "position": [{}, {}, 0]}}}})", name, x, y));
    };
    std::set<sim::Tick> rests;
    for (int turn = 0; turn < 12; ++turn) {
        turn % 2 == 0 ? put("weight", 0, 5.1) : put("weight", 10, 0.1);
        site.run(0.35);
        rests.insert(site.world.snapshot().breakables.loaded.at(0).rests_until);
    }
    EXPECT_LE(rests.size(), 6U);
    ASSERT_TRUE(site.all<sim::BreakEvent>().empty());
    put("heavy", 0, 5.1);
    site.run(0.2);
    EXPECT_FALSE(site.all<sim::StrainEvent>().empty());
}

TEST(Stress, WearCallsForACheckOnlyOnceItHasTakenATenthOfABond) {
    Site site(wall());
    const auto most_wear = [&] { return std::ranges::max(site.world.snapshot().breakables.wrecks.at(0).wear); };
    int shots = 0;
    do {
        ASSERT_TRUE(site.world.snapshot().breakables.loaded.empty() ||
                    site.world.snapshot().breakables.loaded[0].rests_until == 0);
        site.command(R"({"shot": {"from": [0, 1.5, -5], "to": [0, 1.5, 5], "impulse": 2}})");
        site.run(0.3);
    } while (++shots < 100 && most_wear() <= sim::kBroken / 10);
    EXPECT_GT(shots, 2);
    EXPECT_GT(site.world.snapshot().breakables.loaded.at(0).rests_until, 0);
}

TEST(Stress, ALoadThatSleepsStillCountsAndOneThatHasGoneDoesNot) {
    for (const bool is_removed : {false, true}) {
        Site site(std::string(kTestPreset) + member({4, 0.5, 0.4}, 24, 1, "'right'") + weight(200, 1.8));
        ASSERT_TRUE(site.settles(3));
        site.run(1.5);
        EXPECT_FALSE(site.world.snapshot().breakables.loaded.at(0).is_active);
        if (is_removed) site.command(R"({"remove": {"target": "weight"}})");
        site.run(2);
        site.command(R"({"tune_preset": {"name": "brick", "strength": 2e5}})");
        site.run(0.5);
        EXPECT_EQ(site.all<sim::BreakEvent>().empty(), is_removed);
    }
}

TEST(Stress, WheelsFeetAndTethersAreLoads) {
    const std::string deck = member({6, 0.1, 3}, 24, 1, "'right'");
    const std::array<std::pair<std::string, double>, 3> loads{{
        {"[[vehicle]]\nname = 'car'\ntype = 'sedan'\nposition = [0, 5, 0]\nrotation = [0, 90, 0]\n", 1'400},
        {"[[character]]\nname = 'person'\nposition = [0, 5, 0]\n", 80},
        {"[[body]]\nname = 'bob'\nshape.sphere = 0.2\nmass = 300\nposition = [0, 3, 0]\n"
         "[[joint]]\nname = 'pin'\ntype = 'ball'\nbody = 'bob'\nto = 'member'\nposition = [0, 4.9, 0]\n",
         300},
    }};
    for (const auto& [load, mass] : loads) {
        // The moment 3 m from the root, over the section modulus.
        const double stress = mass * kEarthGravity * 3 / (3 * 0.1 * 0.1 / 6);
        for (const double share : {0.5, 3.0}) {
            const std::string preset =
                fmt::format("[preset.brick]\ndensity = 1\ntoughness = 1e8\nstrength = {}\n", stress * share);
            EXPECT_EQ(gives_way(fmt::format("{}{}{}", preset, deck, load)), share < 1) << load;
        }
    }
}

TEST(Stress, WhatIsBuiltBeyondItsStrengthStandsUntouchedAndUnderALightLoad) {
    const std::string overhang = member({8, 0.3, 1}, 24, 1, "'right'");
    Site site(overhang);
    site.run(1);
    EXPECT_TRUE(site.world.snapshot().breakables.loaded.empty());
    EXPECT_FALSE(gives_way(overhang + weight(100, 3)));
    EXPECT_TRUE(gives_way(overhang + weight(8'000, 3)));
}

TEST(Stress, ADuctileBeamYieldsAndCarriesWhatBreaksABrittleOne) {
    // Held at both ends and loaded at a fifth of its span, it first yields at 7.8 M / L and collapses at 12.5 M / L.
    const double moment = 1e6 * 0.4 * 0.5 * 0.5 / 6;
    const auto beam = [&](double ductility, double share) {
        return fmt::format("{}ductility = {}\n", kTestPreset, ductility) +
               member({8, 0.5, 0.4}, 8, 1, "['left', 'right']") + weight(share * moment / 8 / kEarthGravity, 2.4);
    };
    Site ductile(beam(20, 10));
    ductile.run(2);
    EXPECT_TRUE(ductile.all<sim::BreakEvent>().empty());
    EXPECT_FALSE(ductile.world.snapshot().breakables.wrecks.at(0).stretches.empty());
    EXPECT_TRUE(gives_way(beam(1, 10)));
    EXPECT_TRUE(gives_way(beam(20, 20)));
}

TEST(Stress, ReinforcedConcreteAndSteelSagAndHangWherePlainConcreteFalls) {
    for (const std::string_view material : {"concrete", "reinforced_concrete", "steel"}) {
        SCOPED_TRACE(material);
        // Its ends have rho g L^2 / 2 h, which is 1.6 times the strength that it is given. Hinges form at 1.33.
        const double density = material == "steel" ? 7'850 : 2'450;
        Site site(member({6, 0.2, 1}, 12, 1, "['left', 'right']", material));
        site.command(R"({"damage": {"target": "member", "group": 0, "amount": 1}})");
        site.command(fmt::format(R"({{"tune_preset": {{"name": "{}", "strength": {}}}}})", material,
                                 density * kEarthGravity * 6 * 6 / (2 * 0.2) / 1.6));
        site.run(3);
        double lowest = 5;
        for (const sim::BodyRecord& body : site.bodies("member")) {
            if (body.motion == sim::Motion::kDynamic) lowest = std::min(lowest, site.position(body).y);
        }
        EXPECT_LT(lowest, 4.85);
        EXPECT_EQ(lowest > 2, material != "concrete") << lowest;
    }
}

TEST(Stress, WhatHangsByItsSteelFallsUnderMoreLoadAndGoesOnFromASnapshot) {
    Site site(member({6, 0.2, 1}, 12, 1, "['left', 'right']", "reinforced_concrete"));
    site.command(R"({"damage": {"target": "member", "group": 0, "amount": 1}})");
    site.command(R"({"tune_preset": {"name": "reinforced_concrete", "strength": 1.35e6}})");
    site.run(2);
    const auto bars_to_the_world = [&] {
        return std::ranges::count(site.world.snapshot().joints.joints, sim::BodyId::kNone,
                                  [](const sim::Joint& bar) { return bar.ends[0].body; });
    };
    const auto hanging_by = bars_to_the_world();
    ASSERT_GT(hanging_by, 0);
    sim::World copy(site.world.snapshot());
    const sim::Command blow = site.parse(explosion({0, 6, 0}, 3, 4, 30'000));
    for (int tick = 0; tick < 90; ++tick) {
        const std::span commands(&blow, tick == 10 ? 1 : 0);
        site.step(commands);
        copy.step(commands);
        ASSERT_EQ(copy.hash(), site.world.hash()) << tick;
    }
    EXPECT_LT(bars_to_the_world(), hanging_by);
    site.command(R"({"repair": {"target": "member"}})");
    EXPECT_TRUE(site.world.snapshot().joints.joints.empty());
}

TEST(Stress, ABlastThatBreaksNoBondByItselfIsALoad) {
    // Spread over a tenth of a second, 300 N s on each square metre bends the foot of this wall with 8 MPa.
    for (const auto& [impulse, holds] : {std::pair(10, true), {300, false}}) {
        Site site("[preset.brick]\ntoughness = 1e8\n" + wall("2, 3, 0.1", 12));
        site.command(explosion({0, 1.5, -1}, 4, 5, impulse));
        site.run(1);
        EXPECT_EQ(site.all<sim::BreakEvent>().empty(), holds) << impulse;
    }
}

TEST(Stress, ALooseChunkBreaksOverWhatItLiesOn) {
    for (const auto& [strength, holds] : {std::pair(2e7, true), {5e5, false}}) {
        // It balances on a ridge, with 3 rho g L^2 / h = 2.8 MPa over that.
        Site site(fmt::format("[preset.brick]\ntoughness = 1e8\nstrength = {}\n", strength) +
                  member({8, 0.3, 1}, 24, 1, "'right'") +
                  "[[body]]\nname = 'ridge'\nmotion = 'static'\nshape.box = [0.6, 1, 2]\nposition = [0, 4.17, 0]\n");
        site.command(R"({"break_off": {"target": "member"}})");
        site.run(1.5);
        EXPECT_EQ(site.bodies("member").size() == 1, holds);
    }
}

TEST(Stress, ASnapshotAtAnyTickOfACheckGoesOnTheSame) {
    Site site(member({8, 0.3, 3}, 300, 1, "['left', 'right']", "reinforced_concrete") + weight(150'000, 0, 2));
    std::vector<std::unique_ptr<sim::World>> copies;
    int in_mid_check = 0;
    for (int tick = 0; tick < 36; ++tick) {
        site.step();
        for (const auto& copy : copies) {
            copy->step();
            ASSERT_EQ(copy->hash(), site.world.hash()) << tick;
        }
        if (tick % 5 != 0) continue;
        const sim::Snapshot snapshot = site.world.snapshot();
        if (!snapshot.breakables.loaded.empty() && snapshot.breakables.loaded[0].check) ++in_mid_check;
        copies.push_back(std::make_unique<sim::World>(snapshot));
    }
    EXPECT_GT(in_mid_check, 1);
    EXPECT_FALSE(site.all<sim::StrainEvent>().empty());
}

TEST(Stress, ASnapshotWithImpossibleLoadsIsRefused) {
    Site site(member({4, 0.5, 0.4}, 24, 1, "'right'", "concrete") + weight(100, 1));
    site.run(0.5);
    using Change = void (*)(sim::LoadedBody&);
    for (const Change change :
         std::initializer_list<Change>{[](sim::LoadedBody& loaded) { loaded.body = sim::BodyId::kNone; },
                                       [](sim::LoadedBody& loaded) { loaded.bearings.back().group = 999; },
                                       [](sim::LoadedBody& loaded) { loaded.check.emplace(); },
                                       [](sim::LoadedBody& loaded) {
                                           loaded.is_active = true;
                                           loaded.check = sim::StressCheck{{{.body = loaded.body, .edges = {99'999}}}};
                                       }}) {
        sim::Snapshot snapshot = site.world.snapshot();
        change(snapshot.breakables.loaded.at(0));
        EXPECT_THROW(sim::World{snapshot}, InputError);
    }
}

}  // namespace
}  // namespace crumple::content
