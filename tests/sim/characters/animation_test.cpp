// What animation does to the world: the start of a ragdoll, its motors, flinches and attached bodies.
#include <random>

#include <gmock/gmock.h>

#include "sim/world/snapshot.h"
#include "tests/content/support/stick_figure.h"
#include "tests/sim/characters/ragdoll_gauge.h"

namespace crumple::content {
namespace {

class Puppet : public RagdollGauge {
public:
    using RagdollGauge::RagdollGauge;

    sim::AnimationRecord animation() const {
        return record("walker")->animation ? *record("walker")->animation : sim::AnimationRecord{};
    }
    void animate(sim::Animate command) {
        command.target = entity("walker");
        send(sim::AnimationCommand{command});
    }
    void attach(const std::string& bone) {
        send(sim::AnimationCommand{sim::AttachToBone{entity("walker"), entity("torch"), bone}});
    }
    /// Takes a step.
    bool refuses() {
        step();
        return std::ranges::any_of(world.events(), [](const sim::Event& event) {
            return std::holds_alternative<sim::RefusedEvent>(event.what);
        });
    }
    void expect_to_restore() {
        sim::World restored(world.snapshot());
        run(0.2, [&] { restored.step(); });
        EXPECT_EQ(restored.hash(), world.hash());
    }
};

/// Its clip "raise" lifts its left arm by a radian in a second.
std::string waver(const Scratch& folder) {
    StickFigure figure;
    figure.clips = {{"raise", "LeftArm", 1}};
    return walker(fmt::format("model = {{ mesh = '{}', extra_clips = ['r*'] }}", figure.write(folder)));
}

TEST(Animated, ARunnerFallsInMidStrideWithItsMomentum) {
    double widest_stride = 0;
    double fastest_swing = 0;
    for (int ticks = 10; ticks < 50; ticks += 7) {
        Puppet course(ground() + walker());
        course.walk({0, 0, 5});
        course.run(ticks / 60.);
        course.send(sim::SetGravity{});
        course.fall();
        widest_stride = std::max(
            widest_stride, std::abs(course.position("walker/left_foot").z - course.position("walker/right_foot").z));
        fastest_swing = std::max(
            fastest_swing, std::abs(course.velocity("walker/left_shin").z - course.velocity("walker/right_shin").z));
        EXPECT_NEAR(course.mean_velocity().z, 5, 0.15);
    }
    EXPECT_GT(widest_stride, 0.6);
    EXPECT_GT(fastest_swing, 4);
}

TEST(Animated, AFallTakesOverAClipsPoseAndSpeed) {
    const Scratch folder;
    for (const double speed : {0.5, 1., 2.}) {
        Puppet course("world.gravity = [0, 0, 0]\n" + waver(folder));
        course.animate({.clip = "raise", .speed = tuning(speed)});
        course.run(0.7 / speed);
        course.fall();
        const Vec3d arm = course.axis(sim::kAxisX, "walker/left_upper_arm");
        EXPECT_NEAR(std::atan2(arm.y, arm.x), 0.7, 0.06);
        // Its joint's friction has had a tick to slow it.
        EXPECT_NEAR(to_double(course.motion("walker/left_upper_arm").angular_velocity.z), speed, 0.3);
    }
}

TEST(Animated, AClipDrivesTheMotorsAndLetsGoAtItsEnd) {
    const Scratch folder;
    for (const bool upper : {false, true}) {
        Puppet course("world.gravity = [0, 0, 0]\n" + waver(folder));
        course.animate({.clip = "raise", .upper = upper, .speed = tuning(0.5), .power = tuning(1)});
        course.run(0.2);
        course.fall();
        const auto motors = [&] {
            return std::ranges::count_if(course.world.snapshot().joints.joints,
                                         [](const sim::Joint& joint) { return joint.rules.motor.has_value(); });
        };
        course.run(1.2);
        EXPECT_EQ(motors(), upper ? 12 : 20);
        course.expect_to_restore();
        const sim::Quat turn =
            inverse(course.motion("walker/chest").pose.rotation) * course.motion("walker/left_upper_arm").pose.rotation;
        EXPECT_NEAR(2 * std::asin(to_double(turn.z)), 0.8, 0.1);
        course.run(0.7);
        EXPECT_EQ(motors(), 0);
        EXPECT_EQ(course.animation(), sim::AnimationRecord{});
    }
}

TEST(Animated, ALightHitMovesTheLimbThatItMeetsAndPasses) {
    for (const auto& [point, limb] : {std::pair{Vec3d{0.27, 1.05, 0.15}, "left_upper_arm"},
                                      {{0, 1.72, 0.2}, "head"},
                                      {{-0.1, 0.35, 0.3}, "right_thigh"}}) {
        Puppet course(ground() + walker());
        course.run(0.1);
        course.impact(point, {0, 0, -1}, 0.5, "walker");
        course.step();
        const auto& def =
            course.scene.entities[static_cast<std::size_t>(course.entity("walker"))].kind.get<sim::CharacterDef>();
        const auto& type = course.scene.assets[static_cast<std::size_t>(*def.ragdoll)].content.get<sim::RagdollType>();
        ASSERT_TRUE(course.animation().flinch) << limb;
        EXPECT_EQ(type.limbs[course.animation().flinch->limb].name, limb);
        // A head tips back about its neck, and what hangs swings back the other way round.
        EXPECT_EQ(course.animation().flinch->turn.x < sim::Angle{}, point.y > 1.6);
        course.expect_to_restore();
        course.run(1);
        EXPECT_FALSE(course.shown().down);
        EXPECT_EQ(course.animation(), sim::AnimationRecord{});
    }
}

TEST(Animated, AnAttachedBodyGoesWithItsBoneOnFootAndDownUntilItIsLetGo) {
    Puppet course(ground() + walker() + body("torch", "shape.sphere = 0.1\nposition = [3, 0.1, 0]"));
    course.attach("right_hand");
    course.walk({0, 0, 3});
    course.run(1, [&] { ASSERT_LT(length(course.position("torch") - course.feet() - Vec3d{-0.28, 1, 0}), 0.5); });
    EXPECT_NEAR(course.feet().z, 3, 0.06);
    course.expect_to_restore();
    course.fall();
    course.run(1, [&] { ASSERT_LT(length(course.position("torch") - course.position("walker/right_hand")), 0.1); });
    course.send(sim::CharacterCommand{sim::GetUp{course.entity("walker")}});
    course.run(0.5);
    sim::World twin(course.world.snapshot());
    course.send(sim::AnimationCommand{sim::DetachFromBone{course.entity("walker"), course.entity("torch")}});
    twin.step(std::array{sim::Command{sim::Remove{course.entity("walker")}}});
    course.run(1.5, [&] { twin.step(); });
    EXPECT_NEAR(course.position("torch").y, 0.1, 0.01);
    EXPECT_NEAR(to_double(twin.motion(course.record("torch")->id).pose.position.y), 0.1, 0.01);
}

TEST(Animated, AnyOrderOfCommandsLeavesAWorldThatRestoresAndABodyThatFallsWhenLetGo) {
    for (const unsigned seed : {1, 2, 3, 4}) {
        Puppet course(ground() + walker() + vehicle("'sedan'", "position = [4, 0, 0]") +
                      body("torch", "shape.sphere = 0.1\nmass = 1\nposition = [0, 0.1, 0.6]"));
        const sim::EntityId person = course.entity("walker");
        const sim::EntityId torch = course.entity("torch");
        const std::vector<sim::CommandAction> actions{
            {sim::AnimationCommand{sim::Animate{person, "run", false, true, false, tuning(10), tuning(1)}}},
            {sim::AnimationCommand{sim::Animate{person, "climb", true, false, true, tuning(0.5), tuning(0.3)}}},
            {sim::AnimationCommand{sim::Animate{person}}},
            {sim::AnimationCommand{sim::AttachToBone{person, torch, "left_toes"}}},
            {sim::AnimationCommand{sim::DetachFromBone{person, torch}}},
            {sim::CharacterCommand{sim::PickUp{person, torch}}},
            {sim::CharacterCommand{sim::Drop{person}}},
            {sim::CharacterCommand{sim::Ragdoll{person}}},
            {sim::CharacterCommand{sim::GetUp{person}}},
            {sim::CharacterCommand{sim::EnterVehicle{person, course.entity("car")}}},
            {sim::CharacterCommand{sim::LeaveVehicle{person}}},
            {sim::Impact{person, {}, sim::kAxisX, from_double<sim::Speed>(3)}},
            {sim::ChangeBody{torch, {.mass = from_double<sim::Mass>(2)}}},
            {sim::Teleport{person, {}}}};
        std::mt19937 random(seed);
        for (int round = 0; round < 60; ++round) {
            sim::World restored(course.world.snapshot());
            for (int tick = 0; tick < 3; ++tick) {
                const sim::Command command{actions[random() % actions.size()]};
                course.send(command.action);
                course.step();
                restored.step({&command, 1});
            }
            ASSERT_EQ(restored.hash(), course.world.hash()) << seed;
        }
        course.send(sim::Remove{person});
        course.send(sim::Teleport{torch, {from_double<sim::Coordinate>(Vec3d{-20, 0.3, 0})}});
        course.send(sim::SetVelocity{torch});
        course.run(0.5);
        EXPECT_NEAR(course.position("torch").y, 0.1, 0.01) << seed;
    }
}

TEST(Animated, WhatCannotBeIsRefusedAndChangesNothing) {
    Puppet course(ground() + walker() + walker("position = [2, 0, 0]", "other") + body("torch", "shape.sphere = 0.1"));
    for (const sim::Animate& command :
         {sim::Animate{.clip = "dance"}, {.clip = "run", .speed = {}}, {.clip = "run", .power = tuning(2)}}) {
        course.animate(command);
        EXPECT_TRUE(course.refuses());
    }
    course.attach("tail");
    EXPECT_TRUE(course.refuses());
    course.send(sim::AnimationCommand{sim::AttachToBone{course.entity("walker"), course.entity("ground"), "head"}});
    EXPECT_TRUE(course.refuses());
    course.send(sim::AnimationCommand{sim::AttachToBone{course.entity("other"), course.entity("torch"), "head"}});
    EXPECT_FALSE(course.refuses());
    course.attach("head");
    EXPECT_TRUE(course.refuses());
    EXPECT_EQ(course.animation(), sim::AnimationRecord{});
    course.send(sim::Remove{course.entity("torch")});
    course.run(0.05);
    EXPECT_FALSE(course.record("other")->animation);
}

}  // namespace
}  // namespace crumple::content
