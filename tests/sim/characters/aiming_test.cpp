#include <set>

#include <gmock/gmock.h>

#include "tests/sim/characters/people.h"

namespace crumple::content {
namespace {

using namespace sim::literals;
using ::testing::EndsWith;

TEST(Aiming, ItFacesItsAimWhereverItWalks) {
    for (const double yaw : {-170, -90, 0, 45, 180, 400}) {
        People people(
            ground() + walker() +
            fmt::format("[[command]]\ntick = 0\nwalk = {{ target = 'walker', velocity = [2, 0, 0], aim = [{}, 30] }}",
                        yaw));
        people.run(0.2);
        people.run_beside_snapshot(0.3);
        EXPECT_NEAR(people.feet().x, 1, 0.05);
        EXPECT_NEAR(people.axis(sim::kAxisZ, "walker").x, std::sin(radians(yaw)), 1e-4) << yaw;
        EXPECT_NEAR(people.axis(sim::kAxisZ, "walker").z, std::cos(radians(yaw)), 1e-4) << yaw;
        EXPECT_NEAR(to_double(people.motion("walker").aim.value().pitch), radians(30), 1e-6);
        people.walk({2, 0, 0});
        people.run(0.5);
        EXPECT_NEAR(people.axis(sim::kAxisZ, "walker").x, 1, 1e-4) << "without one it faces where it walks";
    }
}

TEST(Aiming, RulesChangeTheSpeedOfAHeldStickAndTheJump) {
    People people(ground() + walker());
    people.run(0.1);
    const auto pace = [&] {
        people.run_beside_snapshot(0.1);
        return people.speed("walker");
    };
    people.play({.z = tuning(1)});
    EXPECT_NEAR(pace(), 5, 0.01);
    people.play({.z = tuning(1), .sprint = true});
    EXPECT_NEAR(pace(), 7.5, 0.01);
    people.tell(sim::TuneCharacter{.target = people.entity("walker"), .sprint_speed = 9_mps, .jump_height = 7_m});
    people.step();
    EXPECT_NEAR(pace(), 9, 0.01);
    people.tell(sim::TuneCharacter{people.entity("walker"), 2_mps});
    people.play({.z = tuning(1), .posture = sim::Posture::kCrouch, .sprint = true});
    EXPECT_NEAR(pace(), 1, 0.01);

    people.play({.jump = true});
    double highest = 0;
    people.run(3, [&] { highest = std::max(highest, people.feet().y); });
    EXPECT_NEAR(highest, 7, 0.02);
    EXPECT_EQ(people.felled_by(), "") << "its own jump never fells it";
    EXPECT_EQ(people.attempt(sim::TuneCharacter{people.entity("walker"), 51_mps}), "run_speed must be from 0 to 50");
}

TEST(Aiming, AHeldStickCountsAgainOnceItHasGotUp) {
    People people(ground() + walker("detail = 'low'"));
    people.play({.z = tuning(1)});
    people.attempt(sim::Ragdoll{people.entity("walker")});
    people.attempt(sim::GetUp{people.entity("walker")});
    people.run(1);
    EXPECT_NEAR(people.speed("walker"), 5, 0.01);
}

/// The highest that it stands in two seconds of walking at a ledge.
double mantled_height(const std::string& things, bool jumps, bool mantles = true) {
    People people(things + walker());
    people.run(0.1);
    people.tell(sim::Walk{people.entity("walker"), {.velocity = {{}, {}, 2_mps}, .jump = jumps, .mantle = mantles}});
    people.run(0.3);
    people.run_beside_snapshot(0.2);
    double highest = 0;
    people.run(1.3, [&] {
        if (people.shown().footing == sim::Footing::kGrounded) highest = std::max(highest, people.feet().y);
    });
    EXPECT_EQ(people.things_inside(), 0U);
    return highest;
}

TEST(Mantling, ItClimbsWhatIsWithinReachAndHasRoom) {
    const auto ledge = [](double height, double depth = 8) {
        return block("ledge", {8, height, depth}, {0, height / 2, 0.6 + depth / 2});
    };
    for (const double height : {0.4, 0.9, 1.5}) {
        for (const bool is_mesh : {false, true})
            EXPECT_NEAR(mantled_height(floor_of(is_mesh) + ledge(height), false), height, 0.01);
    }
    EXPECT_NEAR(mantled_height(ground() + ledge(1.2, 0.15), false), 1.2, 0.1) << "a fence";
    EXPECT_NEAR(mantled_height(ground() + ledge(1.55), false), 0, 0.01);
    EXPECT_NEAR(mantled_height(ground() + ledge(2.4), true), 2.4, 0.01);
    EXPECT_NEAR(mantled_height(ground() + ledge(2.6), true), 0, 0.01);
    EXPECT_NEAR(mantled_height(ground() + ledge(1.2), false, false), 0, 0.01) << "only when it is asked to";
    const auto lintel = [](double height) { return block("lintel", {8, 1, 8}, {0, height + 0.5, 4.6}); };
    EXPECT_NEAR(mantled_height(ground() + ledge(1) + lintel(2.4), false), 1, 0.01) << "crouching, into a window";
    EXPECT_NEAR(mantled_height(ground() + ledge(1) + lintel(1.9), false), 0, 0.01);
}

TEST(LimbRays, NameTheLimbOfOneThatStandsAtAnyHeading) {
    const std::vector<std::pair<Vec3d, std::string>> aims{{{0, 1.69, 0}, "head"},
                                                          {{0, 1.37, 0}, "chest"},
                                                          {{0, 0.98, 0}, "pelvis"},
                                                          {{0.1, 0.7, 0}, "left_thigh"},
                                                          {{-0.1, 0.3, 0}, "right_shin"},
                                                          {{0, 0.3, 0}, "shin"},
                                                          {{0.24, 1.3, 0}, "left_upper_arm"}};
    for (const double yaw : {0, 70, -130}) {
        People people(ground() + walker(fmt::format("rotation = [0, {}, 0]", yaw)));
        const Vec3d left = people.axis(sim::kAxisX, "walker");
        const Vec3d ahead = people.axis(sim::kAxisZ, "walker");
        const auto shoot = [&](Vec3d aim) {
            const Vec3d point = left * aim.x + Vec3d{0, aim.y, 0};
            return people.ray(point + ahead * 20, point - ahead * 20);
        };
        for (const auto& [aim, limb] : aims) {
            const sim::RaycastEvent hit = shoot(aim);
            EXPECT_EQ(hit.hit, people.entity("walker"));
            EXPECT_THAT(hit.limb, EndsWith(limb));
            EXPECT_NEAR(to_double(hit.distance), 19.9, 0.12);
        }
        EXPECT_EQ(shoot({0.17, 1.66, 0}).hit, sim::EntityId::kNone) << "inside the capsule, but beside the head";
    }
}

TEST(LimbRays, FollowThePostureAndTheFall) {
    People people(ground() + walker());
    const auto limbs_from_above = [&] {
        std::set<std::string> limbs;
        for (int step = -20; step < 30; ++step) {
            const double z = 0.06 * step;
            limbs.insert(people.ray({people.feet().x + 0.08, 3, z}, {people.feet().x + 0.08, -1, z}).limb);
        }
        return limbs;
    };
    people.walk({}, false, sim::Posture::kCrouch);
    people.run(0.1);
    EXPECT_EQ(people.ray({0, 1.5, 5}, {0, 1.5, -5}).hit, sim::EntityId::kNone);
    EXPECT_EQ(people.ray({0, 1.1, 5}, {0, 1.1, -5}).limb, "head");
    people.walk({}, false, sim::Posture::kProne);
    people.run(0.1);
    EXPECT_THAT(limbs_from_above(), ::testing::IsSupersetOf({"head", "chest", "left_shin"}));
    people.attempt(sim::Ragdoll{people.entity("walker")});
    people.run(0.5);
    const Vec3d head = people.position("walker/head");
    EXPECT_EQ(people.ray(head + Vec3d{0, 2, 0}, head).limb, "head");
}

TEST(LimbRays, ReachWhoeverSitsBehindAShatteredWindow) {
    People people(ground() + vehicle() + walker(at({2, 0, 0})) + walker(at({-2, 0, 0}), "friend"));
    people.enter();
    people.enter("friend");
    people.run(0.5);
    const Vec3d head = people.feet() + Vec3d{0, 0.89, -0.22};
    const auto shoot = [&](double side) {
        return people.ray(head + Vec3d{5 * side, 0, 0}, head - Vec3d{5 * side, 0, 0});
    };
    EXPECT_EQ(shoot(1).hit, people.entity("car"));
    for (const auto& [window, side, name] : {std::tuple{"window_left", 1, "walker"}, {"window_right", -1, "friend"}}) {
        people.send(sim::VehicleCommand{sim::RemovePart{people.entity("car"), window}});
        const sim::RaycastEvent hit = shoot(side);
        EXPECT_EQ(hit.hit, people.entity(name));
        EXPECT_EQ(hit.limb, "head");
    }
    EXPECT_EQ(people.ray({5, 0.6, head.z}, {-5, 0.6, head.z}).hit, people.entity("car")) << "the door still covers";
}

}  // namespace
}  // namespace crumple::content
