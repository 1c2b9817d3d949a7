#include <gmock/gmock.h>

#include "sim/world/snapshot.h"
#include "tests/sim/characters/ragdoll_gauge.h"

namespace crumple::content {
namespace {

TEST(Ragdoll, HasItsBodiesAndMassAtEachDetailAndFallsAsleep) {
    for (const auto& [detail, count] : {std::pair{"high", 21U}, {"medium", 16U}, {"low", 12U}}) {
        for (const sim::Posture posture : {sim::Posture::kStand, sim::Posture::kCrouch, sim::Posture::kProne}) {
            SCOPED_TRACE(fmt::format("{} {}", detail, static_cast<int>(posture)));
            RagdollGauge course(ground() + walker(fmt::format("detail = '{}'", detail)));
            course.walk({}, false, posture);
            course.run(0.1);
            course.fall();
            ASSERT_EQ(course.limbs().size(), count);
            EXPECT_NEAR(course.mass(), 80, 0.01);
            EXPECT_NEAR(course.position("walker/head").y + 0.1, to_double(sim::CharacterType{}.figure(posture).height),
                        0.35);
            EXPECT_LT(course.time_to_sleep(), 8);
            EXPECT_LT(course.position("walker/head").y, 0.6);
            EXPECT_LT(course.widest_gap, 0.01);
            EXPECT_LT(course.worst_excess_degrees, 6);
        }
    }
}

TEST(Ragdoll, TakesOverTheVelocityIgnoresWalkingAndGetsUp) {
    RagdollGauge course(ground() + walker());
    course.walk({0, 0, 5});
    course.run(0.5);
    course.fall();
    EXPECT_NEAR(course.velocity("walker/chest").z, 5, 0.1);
    course.walk({5, 0, 0});
    EXPECT_LT(course.time_to_sleep(), 8);
    const Vec3d pelvis = course.position("walker/pelvis");
    course.send(sim::CharacterCommand{sim::GetUp{course.entity("walker")}});
    course.run(0.5);
    EXPECT_TRUE(course.limbs().empty());
    EXPECT_TRUE(course.world.snapshot().joints.joints.empty());
    EXPECT_EQ(course.shown(), (sim::CharacterRecord{sim::Posture::kStand, sim::Footing::kGrounded}));
    EXPECT_LT(length(course.feet() - Vec3d{pelvis.x, 0, pelvis.z}), 0.01);
}

TEST(Ragdoll, HoldsTogetherWhenACarHitsIt) {
    for (const double speed : {10., 30.}) {
        for (const double heading : {0., 90., 200.}) {
            SCOPED_TRACE(fmt::format("{} m/s, facing {}", speed, heading));
            RagdollGauge course(ground() + vehicle("'sedan'", fmt::format("velocity = [0, 0, {}]", speed)) +
                                walker(fmt::format("position = [0.2, 0, 6]\nrotation = [0, {}, 0]", heading)));
            ASSERT_LT(course.run_until([&] { return course.shown().down; }, 1), 1);
            course.run(0.2, [&] { course.measure(); });
            EXPECT_GT(course.speed(), speed * 0.85);
            EXPECT_GT(course.velocity("walker/pelvis").z, speed * 0.4);
            course.drive({.brake = tuning(1)});
            EXPECT_LT(course.time_to_sleep(), 12);
            EXPECT_LT(course.widest_gap, speed < 20 ? 0.01 : 0.02);
            EXPECT_LT(course.worst_excess_degrees, 6);
            EXPECT_LT(course.fastest, speed * 2.5);
        }
    }
}

TEST(Ragdoll, FallsToABlastButNotToAPuff) {
    for (const double impulse : {100., 2000.}) {
        RagdollGauge course(
            ground() + walker() +
            fmt::format("[[command]]\ntick = 5\nexplode = {{ position = [0, 0.5, -1], inner_radius = 2, "
                        "outer_radius = 4, impulse = {} }}\n",
                        impulse));
        course.run(1);
        EXPECT_EQ(course.shown().down, impulse > 1000);
        EXPECT_EQ(course.feet().z > 3, impulse > 1000);
    }
}

TEST(Ragdoll, SettlesCalmlyFromInsideAWallOrWedgedInAGap) {
    const std::string gap =
        block("a", {1, 4, 4}, {0.7, 2, 0}, {0, 0, -4}) + block("b", {1, 4, 4}, {-0.7, 2, 0}, {0, 0, 4});
    for (const std::string& trap :
         {block("wall", {1, 4, 4}, {0.5, 2, 0}), block("wall", {4, 4, 0.3}, {0, 2, 0.15}), gap}) {
        RagdollGauge course(ground() + trap + walker());
        course.fall();
        EXPECT_LT(course.time_to_sleep(), 8) << trap;
        EXPECT_LT(length(course.feet()), 2) << trap;
        EXPECT_LT(course.fastest, 8) << trap;
    }
}

TEST(Ragdoll, IsNotFlungOutFromUnderWhatCrushesIt) {
    for (const double mass : {300., 2'000., 20'000.}) {
        RagdollGauge course(
            ground() + walker() +
            body("slab", fmt::format("shape.box = [3, 0.4, 3]\nmass = {}\nposition = [0, 2.2, 0]", mass)));
        course.fall();
        course.run(2, [&] { course.measure(); });
        EXPECT_LT(length(course.feet()), 3) << mass;
        EXPECT_LT(course.fastest, 20) << mass;
        EXPECT_LT(course.widest_gap, 0.15) << mass;
    }
}

TEST(Ragdoll, NoLimbPassesThroughAThinWall) {
    int turn = 0;
    for (const double impulse : {2'000., 10'000., 40'000.}) {
        for (const double gap : {0.33, 1.1, 3.}) {
            SCOPED_TRACE(fmt::format("{} N s, from {} m", impulse, gap));
            RagdollGauge course(
                ground() + block("wall", {0.05, 400, 400}, {-5.025, 0, 0}) +
                walker(fmt::format("position = [{}, 0, 0]\nrotation = [0, {}, 0]", gap - 5, turn += 37)) +
                fmt::format(
                    "[[command]]\ntick = 1\nexplode = {{ position = [0, 1, 0], outer_radius = 20, impulse = {} }}\n",
                    impulse));
            course.run(0.6, [&] { ASSERT_GT(course.least_x(), -5); });
            ASSERT_TRUE(course.shown().down);
            course.run(0.1, [&] { course.measure(); });
            EXPECT_LT(course.widest_gap, 0.01);
        }
    }
}

TEST(Ragdoll, StaysInsideAMeshThatHasNoThickness) {
    const Scratch folder;
    const auto room = folder.write("room.obj",
                                   "v -3 0 -3\nv 3 0 -3\nv 3 0 3\nv -3 0 3\nv -3 3 -3\nv 3 3 -3\nv 3 3 3\nv -3 3 3\n"
                                   "f 4 3 2 1\nf 5 6 7 8\nf 1 2 6 5\nf 2 3 7 6\nf 3 4 8 7\nf 4 1 5 8\n");
    for (const Vec3d velocity : {Vec3d{-30, 0, 0}, {-25, 10, -25}, {-5, -40, 0}, {-60, -20, 10}}) {
        RagdollGauge course(body("room", fmt::format("motion = 'static'\nshape.mesh = '{}'", room.string())) +
                            walker("position = [0, 0.5, 0]"));
        course.fall();
        course.send(sim::SetVelocity{course.entity("walker"), from_double<sim::Speed>(velocity)});
        course.run(1, [&] {
            for (const sim::BodyRecord* limb : course.limbs()) {
                const Vec3d place = to_double(course.world.motion(limb->id).pose.position);
                ASSERT_LT(largest_component({place.x, place.y * 2 - 3, place.z}), 3) << limb->part;
            }
        });
    }
}

TEST(Ragdoll, BeginsOnItsOwnSideOfAWallThatItsPoseReachesThrough) {
    for (const sim::Posture posture : {sim::Posture::kStand, sim::Posture::kCrouch, sim::Posture::kProne}) {
        for (const double degrees : {-90., -40., 90.}) {
            SCOPED_TRACE(fmt::format("posture {}, facing {}", static_cast<int>(posture), degrees));
            RagdollGauge course(ground() + block("wall", {0.05, 4, 40}, {-0.345, 0, 0}) + walker());
            course.aim(degrees, {0, 0, 3}, posture);
            course.run(0.2);
            course.fall();
            course.run(0.3, [&] { ASSERT_GT(course.least_x(), -0.32); });
        }
    }
}

TEST(Ragdoll, HasTheDetailOfItsDistanceFromPlayersAndKeepsItsMomentum) {
    RagdollGauge course("world.gravity = [0, 0, 0]\n" + walker("velocity = [0, 2, 0]") +
                        walker("position = [0, 0, 100]", "player"));
    course.send(sim::SetPlayers{{course.entity("player")}});
    course.fall();
    EXPECT_EQ(course.limbs().size(), 12U);
    const Vec3d velocity = course.mean_velocity();
    // It loses detail later than it gains it.
    for (const auto& [distance, limbs] :
         {std::pair{45., 16U}, {10., 21U}, {33., 21U}, {40., 16U}, {90., 12U}, {5., 21U}}) {
        course.send(sim::Teleport{course.entity("player"),
                                  {from_double<sim::Coordinate>(course.feet() + Vec3d{0, 0, distance})}});
        course.run(0.5);
        course.measure();
        EXPECT_EQ(course.limbs().size(), limbs) << distance;
        EXPECT_NEAR(course.mass(), 80, 0.01);
        EXPECT_LT(length(course.mean_velocity() - velocity), 0.01);
        sim::World restored(course.world.snapshot());
        course.run(0.05, [&] { restored.step(); });
        ASSERT_EQ(restored.hash(), course.world.hash());
    }
    EXPECT_LT(course.widest_gap, 0.01);
}

TEST(Ragdoll, HoldsTogetherOnARopeThatJerksIt) {
    RagdollGauge course(walker() +
                        "[[joint]]\nname = 'rope'\ntype = 'rope'\nbody = 'walker'\nbody_point = [0.3, 0.8, 0]\n"
                        "position = [0, 2, 0]\nlength = 4\n");
    course.fall();
    course.run(2, [&] { course.measure(); });
    EXPECT_GT(course.feet().y, -4);
    EXPECT_LT(course.widest_gap, 0.01);
    EXPECT_LT(course.worst_excess_degrees, 6);
}

TEST(Ragdoll, PoweredLimbsHoldTheirPoseWhileTheRestHangsFromATether) {
    RagdollGauge course(
        walker() +
        "[[joint]]\nname = 'rope'\ntype = 'rope'\nbody = 'walker'\nbody_point = [0, 1.7, 0]\nposition = [0, 4, 0]\n"
        "[[command]]\ntick = 0\nragdoll = { target = 'walker' }\n"
        "[[command]]\ntick = 1\nragdoll.target = 'walker'\nragdoll.limbs.left_upper_arm = { rotation = [-85, 0, 0], "
        "power = 1 }\n"
        "ragdoll.limbs.left_forearm.power = 1\nragdoll.limbs.left_collar.power = 1\n");
    course.run(3);
    EXPECT_NEAR(course.position("walker/head").y, 1.69, 0.05);
    EXPECT_GT(course.position("walker/left_hand").z - course.position("walker/chest").z, 0.4);
    EXPECT_LT(course.position("walker/right_hand").y, 0.9);
}

TEST(Ragdoll, RestoresAtAnyTickAndLeavesNothingWhenRemoved) {
    RagdollGauge course(ground() + vehicle("'sedan'", "velocity = [0, 0, 15]") + walker("position = [0, 0, 4]"));
    for (int round = 0; round < 8; ++round) {
        sim::World restored(course.world.snapshot());
        course.run(0.1, [&] { restored.step(); });
        ASSERT_EQ(restored.hash(), course.world.hash());
    }
    ASSERT_TRUE(course.shown().down);
    course.send(sim::Remove{course.entity("walker")});
    course.step();
    EXPECT_THAT(course.world.snapshot().joints.joints,
                ::testing::Each(testing::Field(&sim::Joint::owner, testing::Ne(sim::JointOwner::kRagdoll))));
}

}  // namespace
}  // namespace crumple::content
