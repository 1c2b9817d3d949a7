// Winches, joints on what breaks and dents, hinged groups, and all of them through snapshots.
#include "tests/content/joints/rig.h"

namespace crumple::content {
namespace {

using sim::Motion;

constexpr const char* kGate = "[[breakable]]\nname = 'gate'\ntype = 'gate'\n";
constexpr const char* kCar = "[[vehicle]]\nname = 'car'\ntype = 'sedan'\n";

std::string crane(std::string_view winch, double mass = 500) {
    return body("load", "box = [1, 1, 1]", mass, {0, 0.5, 0}) +
           joint("rope", "load", fmt::format("position = [0, 10.5, 0]\nwinch = {{ {} }}", winch));
}

TEST(Winch, WindsWithinItsRangeAndChangesItsRecordOnlyAsItStartsAndStops) {
    Site site(crane("min = 4, max = 9, speed = 2"));
    sim::Structure copy;
    copy.apply(site.world.structure().whole());
    site.command(R"({"wind": {"target": "joint", "length": 0}})");
    int records = 0;
    for (int tick = 1; tick < 240; ++tick) {
        copy.apply(site.world.structure_changes());
        records += static_cast<int>(site.world.structure_changes().joints.size());
        const double shown = to_double(copy.joints().begin()->second.length.at(site.world.tick(), 60));
        ASSERT_NEAR(shown, std::max(4.0, 10 - tick / 30.0), 1e-4);
        if (tick < 180) {
            ASSERT_NEAR(gap_of(site, record_of(site)), shown, 0.005);
        }
        site.step();
    }
    EXPECT_EQ(records, 2);
    EXPECT_EQ(copy.checksum(), site.world.structure().checksum());
    EXPECT_FALSE(site.all<sim::WinchEvent>().at(0).stalled);

    EXPECT_TRUE(site.settles(3));
    site.command(R"({"wind": {"target": "joint", "length": 100, "speed": 0.01}})");
    site.run(2);
    site.command(R"({"wind": {"target": "joint", "speed": 0}})");
    EXPECT_TRUE(site.settles(1));
    EXPECT_NEAR(site.position("load").y, 6.48, 0.002);
}

TEST(Winch, StallsUnderTooGreatALoadOrAgainstAnObstacle) {
    const auto height_after = [](const std::string& scene, bool stalls) {
        Site site(scene);
        site.command(R"({"wind": {"target": "joint", "length": 6}})");
        EXPECT_TRUE(site.settles(8));
        EXPECT_EQ(site.all<sim::WinchEvent>().at(0).stalled, stalls);
        return site.position("load").y;
    };
    EXPECT_NEAR(height_after(crane("force = 5500"), false), 4.5, 0.01);
    EXPECT_LT(height_after(crane("force = 4500"), true), 0.6);
    const std::string roof =
        "[[body]]\nname = 'roof'\nmotion = 'static'\nshape.box = [4, 0.2, 4]\nposition = [0, 3.1, 0]\n";
    EXPECT_NEAR(height_after(crane("") + roof, true), 2.5, 0.06);
}

TEST(Attach, TiesACarThatThenDentsAndTows) {
    Site site(kCar + body("crate", "box = [1, 1, 1]", 100, {0, 0.5, -6}));
    site.command(R"({"attach": {"name": "joint", "body": "crate", "to": "car", "to_point": [0, 0.5, -2.2]}})");
    const double rope = to_double(record_of(site).length.start);
    EXPECT_NEAR(rope, 3.8, 0.01);
    site.command(R"({"impact": {"target": "car", "point": [0, 0.6, 2.2], "direction": [0, 0, -1], "speed": 12}})");
    site.command(R"({"drive": {"target": "car", "throttle": 1}})");
    site.run(3);
    EXPECT_TRUE(site.body("car").dents);
    EXPECT_GT(site.position("crate").z, 0);
    EXPECT_LT(gap_of(site, record_of(site)), rope + 0.005);

    site.command(R"({"remove": {"target": "crate"}})");
    EXPECT_EQ(site.all<sim::JointBreakEvent>().at(0).cause, "lost");
    EXPECT_TRUE(record_of(site).ends[1].loose);
    site.command(R"({"cut": {"target": "joint"}})");
    EXPECT_EQ(site.all<sim::RefusedEvent>().size(), 1U);
    site.command(R"({"remove": {"target": "joint"}})");
    EXPECT_TRUE(site.world.structure().joints().empty());
}

TEST(Attach, CanNameWhatIsSpawnedInItsOwnTick) {
    Site site(body("crate", "box = [1, 1, 1]", 1, {0, 0.5, 0}) + R"(
        [[command]]
        tick = 0
        attach = { name = "joint", body = "later", position = [5, 9, 0] }
        [[command]]
        tick = 0
        spawn = { name = "later", like = "crate", position = [5, 5, 0] }
        [[command]]
        tick = 0
        wind = { target = "joint", length = 3 })");
    site.step(
        std::array{site.scene.commands[0].command, site.scene.commands[1].command, site.scene.commands[2].command});
    site.run(1.2);
    EXPECT_NEAR(site.position("later").y, 6, 0.06);
}

TEST(Ends, OneGoesWithThePieceThatBreaksOff) {
    Site site(wall() + joint("rope", "wall", "position = [2, 6, 0]\nbody_point = [2, 1.45, 0]"));
    site.command(explosion({0, 1.5, -1}, 5, 8, 1500));
    site.run(3);
    const sim::BodyRecord& piece = site.world.structure().bodies().at(record_of(site).ends[1].body);
    EXPECT_EQ(piece.motion, Motion::kDynamic);
    EXPECT_GT(site.position(piece).y, 2);
    EXPECT_LT(gap_of(site, record_of(site)), 3.06);
    site.command(fmt::format(R"({{"delete": {{"target": "wall", "group": {}}}}})", piece.pieces->pieces.front()));
    site.command(R"({"repair": {"target": "wall"}})");
    EXPECT_EQ(site.all<sim::JointBreakEvent>().size(), 1U);
}

TEST(Ends, OneGoesWithACarsDoor) {
    Site site(kCar + joint("rope", "car", "position = [9, 1, 0.5]\nbody_point = [0.89, 0.65, 0.4]\nlength = 20"));
    for (int hit = 0; hit < 3; ++hit) {
        site.command(
            R"({"impact": {"target": "car", "point": [0.9, 0.65, 0.4], "direction": [-1, 0, 0], "speed": 15}})");
        site.run(0.3);
    }
    EXPECT_THAT(site.world.structure().bodies().at(record_of(site).ends[1].body).part, ::testing::HasSubstr("door"));
}

TEST(Ends, OneGoesFromACharacterToItsRagdoll) {
    Site site("[[character]]\nname = 'walker'\n" +
              joint("rope", "walker", "position = [0, 5, 0]\nbody_point = [0, 1.4, 0]"));
    site.command(R"({"ragdoll": {"target": "walker"}})");
    site.command(R"({"wind": {"target": "joint", "length": 2}})");
    site.run(2);
    const sim::BodyRecord& limb = site.world.structure().bodies().at(record_of(site).ends[1].body);
    EXPECT_EQ(limb.motion, Motion::kDynamic);
    EXPECT_NEAR(site.position(limb).y, 3, 0.3);
}

TEST(Ends, ARopePullsAPostDownForWhatItHeld) {
    const auto speed_after = [](double strength) {
        Site site(fmt::format("{}[[breakable]]\nname = 'post'\ntype = {{ shape.box = [0.2, 2, 0.2], position = [0, "
                              "1.1, 0], mass = 1, strength = {} }}\n",
                              kWeightless, strength) +
                  body("ball", "sphere = 0.3", 1000, {2, 1.1, 0}, "velocity = [5, 0, 0]") +
                  joint("rope", "ball", "to = 'post'\nto_point = [0, 1.1, 0]"));
        site.run(0.5);
        EXPECT_EQ(site.all<sim::RootBreakEvent>().size(), strength < 5000 ? 1U : 0U);
        return site.velocity("ball").x;
    };
    EXPECT_NEAR(speed_after(2000), 3, 0.05);
    EXPECT_NEAR(speed_after(6000), 0, 0.01);
}

TEST(Ends, AJointWaitsForAPartThatIsNotThereYet) {
    Site site(kGate + joint("rope", "gate", "body_part = 'leaf'\nposition = [0, 5, 0]"));
    EXPECT_TRUE(site.world.structure().joints().empty());
    site.command(R"({"break_off": {"target": "gate", "group": "leaf"}})");
    site.run(1);
    EXPECT_NEAR(site.position("gate/leaf").y, 0.75, 0.01);
}

TEST(HingedGroup, IsRigidUntilItsLatchBreaksThenSwingsWithinItsLimits) {
    Site weak(kGate + ball(5, 0.1, 3, 0.8, 0.9));
    weak.run(1);
    EXPECT_EQ(weak.bodies("gate").size(), 1U);

    Site site(kGate + ball(50, 0.2, 6, 0.6, 0.9));
    const double mass = site.mass("gate");
    site.run(3);
    EXPECT_EQ(site.all<sim::UnlatchEvent>().at(0).cause.kind, "object");
    EXPECT_TRUE(site.all<sim::BreakEvent>().empty());
    EXPECT_NEAR(degrees_about_y(site, "gate/leaf"), -110, 1);
    EXPECT_NEAR(length(site.position("gate/leaf") - Vec3d{-1.01, 0.75, 0}), 1.01, 0.003);
    EXPECT_NEAR(site.mass("gate"), mass, 0.01);
    EXPECT_EQ(site.world.motion(site.body("gate/leaf").id).asleep, true);
}

TEST(HingedGroup, LatchesAgainWhenItSwingsShut) {
    Site site(kGate + joint("rope", "gate", "body_point = [0.9, 1.2, 0]\nposition = [0, 9, 0]\nlength = 20"));
    for (std::size_t round = 1; round <= 2; ++round) {
        site.command(R"({"unlatch": {"target": "gate", "group": "leaf"}})");
        site.command(R"({"push": {"target": "gate", "part": "leaf", "impulse": [0, 0, 15]}})");
        EXPECT_TRUE(site.settles(10));
        EXPECT_LT(degrees_about_y(site, "gate/leaf"), -10);
        EXPECT_EQ(record_of(site).ends[1].body, site.body("gate/leaf").id);
        site.command(R"({"push": {"target": "gate", "part": "leaf", "impulse": [10, 0, -80]}})");
        site.run(2);
        EXPECT_EQ(site.all<sim::LatchEvent>().size(), round);
        EXPECT_EQ(site.bodies("gate").size(), 1U);
        EXPECT_EQ(record_of(site).ends[1].body, site.body("gate").id);
    }
    EXPECT_TRUE(site.blocks(0.5, 0.75));
}

TEST(HingedGroup, TearsOffUnderACarOrByCommandAndFollowsItsPost) {
    Site rammed(kGate + std::string(kCar) + "position = [0.2, 0, -4]\nvelocity = [0, 0, 30]\n");
    rammed.run(1);
    EXPECT_EQ(rammed.all<sim::BreakEvent>().at(0).group, 1);
    EXPECT_GT(rammed.position("gate/leaf").z, 5);
    EXPECT_GT(rammed.velocity("car").z, 25);

    Site site(kGate);
    site.command(R"({"unlatch": {"target": "gate"}})");
    site.command(R"({"break_off": {"target": "gate"}})");
    ASSERT_EQ(site.world.snapshot().joints.joints.size(), 1U);
    EXPECT_EQ(site.world.snapshot().joints.joints[0].ends[0].body, site.body("gate/post").id);
    site.command(R"({"break_off": {"target": "gate", "group": "leaf"}})");
    EXPECT_TRUE(site.world.snapshot().joints.joints.empty());
    site.command(R"({"repair": {"target": "gate"}})");
    site.command(R"({"break_off": {"target": "gate", "group": "leaf"}})");
    EXPECT_EQ(site.all<sim::UnlatchEvent>().size(), 1U);
}

TEST(HingedGroup, GoesAlongWhenItsInstanceIsTeleported) {
    Site site(kGate);
    site.command(R"({"unlatch": {"target": "gate"}})");
    site.command(R"({"teleport": {"target": "gate", "position": [50, 0, 0], "rotation": [0, 90, 0]}})");
    EXPECT_LT(length(site.position("gate/leaf") - Vec3d{50, 0.75, 0}), 0.003);
    EXPECT_TRUE(site.all<sim::BreakEvent>().empty());
}

TEST(HingedGroup, StaysWhenThePoolRetiresItsInstanceAndLeavesAFreeOneItsMainBody) {
    Site site(fmt::format("[world.breaking]\npool = 2\n{}anchor = 'none'\nposition = [20, 0, 0]\n", kGate) +
              wall("2, 3, 0.3", 6));
    site.command(R"({"unlatch": {"target": "gate"}})");
    EXPECT_TRUE(site.settles(15));
    site.command(R"({"break_off": {"target": "wall"}})");
    EXPECT_EQ(site.all<sim::RetireEvent>().at(0).entity, site.world.find_entity("gate"));
    EXPECT_NEAR(to_double(site.body("gate/leaf").mass), 30, 0.01);
    EXPECT_EQ(site.body("gate").motion, Motion::kDynamic);
}

std::string random_joint_command(sim::test::Dice& dice, int tick) {
    const auto one_of = [&](std::initializer_list<const char*> words) {
        return words.begin()[dice.random.below(static_cast<std::uint32_t>(words.size()))];
    };
    const auto [x, y, z] = dice.within(1);
    const char* gate = one_of({"gate", "loose gate"});
    const char* group = one_of({"post", "leaf"});
    switch (dice.random.below(12)) {
        case 0:
            return explosion({4 * x, 1 + y, z}, 0.2, 2, dice.scale(20, 2000));
        case 1:
            return fmt::format(R"({{"{}": {{"target": "{}", "group": "{}"}}}})",
                               one_of({"break_off", "delete", "restore"}), gate, group);
        case 2:
        case 3:
            return fmt::format(R"({{"unlatch": {{"target": "{}"}}}})", gate);
        case 4:
            return fmt::format(R"({{"repair": {{"target": "{}"}}}})", one_of({"wall", "gate", "loose gate"}));
        case 5:
            return fmt::format(R"({{"wind": {{"target": "joint", "length": {}, "speed": {}}}}})", 5 + 4 * x,
                               dice.scale(0.1, 9));
        case 6:
        case 7:
            return fmt::format(
                R"({{"attach": {{"name": "j{}", "type": "{}", "body": "{}", "to": "{}", "break_force": {}}}}})", tick,
                one_of({"rope", "rod", "hinge", "ball", "slider", "fixed"}), one_of({"ball", gate}),
                one_of({"wall", "ground"}), dice.scale(100, 1e6));
        case 8:
            return fmt::format(R"({{"teleport": {{"target": "ball", "position": [{}, 3, {}]}}}})", 9 * x, 9 * z);
        default:
            return fmt::format(R"({{"push": {{"target": "{}", "part": "leaf", "impulse": [0, 0, {}]}}}})", gate,
                               150 * z);
    }
}

std::string yard(std::uint64_t pool) {
    return fmt::format("[world.breaking]\npool = {}\n", pool) + wall("3, 2, 0.3", 10, 1, "brick", 2) + kGate +
           "position = [4, 0, 0]\n" +
           "[[breakable]]\nname = 'loose gate'\ntype = 'gate'\nanchor = 'none'\nposition = [-4, 0, 0]\n" +
           ball(300, 0.3, 6) + joint("rope", "ball", "position = [0, 8, 0]\nwinch = { force = 9000 }");
}

TEST(JointSnapshots, RestoreAtAnyTickOfRandomOperations) {
    std::size_t latches = 0;
    for (std::uint64_t seed = 0; seed < 8; ++seed) {
        sim::test::Dice dice{{seed}};
        Site site(yard(2 + seed % 2 * 9));
        const double mass = site.mass("gate");
        sim::World copy(site.world.snapshot());
        sim::Structure mirror;
        mirror.apply(site.world.structure().whole());
        for (int tick = 0; tick < 300; ++tick) {
            if (dice.random.below(8) == 0) copy = sim::World(site.world.snapshot());
            std::vector<sim::Command> commands;
            if (dice.random.below(5) == 0) commands.push_back(site.parse(random_joint_command(dice, tick)));
            site.step(commands);
            copy.step(commands);
            mirror.apply(site.world.structure_changes());
            ASSERT_EQ(copy.hash(), site.world.hash()) << "seed " << seed << ", tick " << tick;
            ASSERT_EQ(mirror.checksum(), site.world.structure().checksum());
            ASSERT_LT(site.mass("gate"), mass * 1.001);
        }
        latches += site.all<sim::LatchEvent>().size();
    }
    EXPECT_GT(latches, 0U);
}

TEST(JointSnapshots, AnImpossibleOneIsRefused) {
    Site site(yard(9));
    site.command(R"({"unlatch": {"target": "gate"}})");
    using Spoil = void (*)(sim::Snapshot&);
    for (const Spoil spoil : std::initializer_list<Spoil>{
             [](sim::Snapshot& s) { s.joints.joints[0].ends[1].body = sim::BodyId{999}; },
             [](sim::Snapshot& s) { s.joints.joints[0].ends[1].frame.w = {}; },
             [](sim::Snapshot& s) { s.joints.joints[0].owner = sim::JointOwner::kBreakable; },
             [](sim::Snapshot& s) { s.joints.joints[1].ends[1].part = 0; },
             [](sim::Snapshot& s) { s.joints.joints[1].rules.motor = sim::JointMotor{.pose = sim::Quat{}}; },
             [](sim::Snapshot& s) { s.joints.entities[0].joint = s.joints.joints[1].id; },
             [](sim::Snapshot& s) { s.joints.entities.clear(); }, [](sim::Snapshot& s) { s.joints.next_id = {}; },
             [](sim::Snapshot& s) { s.structure.joints.clear(); }}) {
        sim::Snapshot snapshot = site.world.snapshot();
        spoil(snapshot);
        EXPECT_NE(refusal_of([&] { return sim::World(snapshot).tick(); }), "accepted");
    }
}

// The sanitizers watch the arithmetic. Two bodies with nothing else on them must also keep their momentum.
TEST(JointSnapshots, AnySizeMassAndReachIsSafe) {
    sim::test::Dice dice{{7}};
    for (int trial = 0; trial < 140; ++trial) {
        const char* type = std::array{"fixed", "hinge", "ball", "slider", "rod", "spring", "rope"}[trial % 7];
        const double reach = dice.scale(0.01, 400);
        const auto some_body = [&](const char* name) {
            const auto [x, y, z] = dice.within(reach);
            const double size = dice.scale(0.03, 30);
            return body(name, fmt::format("box = [{}, {}, {}]", size, size * dice.scale(0.05, 1), size),
                        dice.scale(0.001, 1e9), {x, 900 + y, z},
                        fmt::format("group = 1\nvelocity = [{}, 0, 0]", dice.between(-3, 3)));
        };
        std::string scene = kWeightless + some_body("a");
        scene += some_body("b");
        Site site(scene + joint(type, "a", trial % 7 == 5 ? "to = 'b'\nstiffness = 1e9" : "to = 'b'"));
        const auto mean_velocity = [&] {
            return (site.velocity("a") * site.mass("a") + site.velocity("b") * site.mass("b")) /
                   (site.mass("a") + site.mass("b"));
        };
        const Vec3d before = mean_velocity();
        site.run(0.3);
        EXPECT_LT(length(mean_velocity() - before), 0.01) << scene << type;
        EXPECT_LT(length(site.velocity("a") - site.velocity("b")), 7) << scene << type;
    }
}

}  // namespace
}  // namespace crumple::content
