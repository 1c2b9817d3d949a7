#include <algorithm>
#include <numbers>

#include <gtest/gtest.h>

#include "client/effects/soft_bodies/strand.h"
#include "tests/client/effects/test_obstacles.h"

namespace crumple::client {
namespace {

void swing(Strand& rope, float seconds, const Strand::Ends& ends, float length, Obstacles* obstacles = nullptr) {
    for (long i = std::lround(seconds / kFrame); i > 0; --i) rope.update(kFrame, ends, length, {{}, obstacles});
}

float length_along(const Strand& rope) {
    float sum = 0;
    for (std::size_t i = 1; i < rope.points().size(); ++i) sum += length(rope.points()[i] - rope.points()[i - 1]);
    return sum;
}

double lowest_point(const Strand& rope) {
    return rope.origin()[1] + std::ranges::min(rope.points(), {}, [](glm::vec3 point) { return point[1]; })[1];
}

TEST(Rope, HangsAsACatenary) {
    // y = a cosh(x / a), whose length is 2 a sinh(span / 2 a).
    for (const auto& [span, a] : {std::pair{10.0F, 5.0F}, {10.0F, 10.0F}, {2.0F, 0.6F}, {40.0F, 30.0F}}) {
        const float half = span / 2;
        const float rope_length = 2 * a * std::sinh(half / a);
        const float sag = a * (std::cosh(half / a) - 1);
        const Strand::Ends ends{Place{1000, 50, 0}, Place{1000.0 + span, 50, 0}};
        Strand rope({}, ends, rope_length);
        swing(rope, 10, ends, rope_length);
        for (const glm::vec3 point : rope.points()) {
            EXPECT_NEAR(point[1], a * (std::cosh((point[0] - half) / a) - 1) - sag, 0.02F * sag) << span << " " << a;
        }
    }
}

TEST(Rope, IsStraightWhenTautAndItsEndsNeverLag) {
    for (const float step : {1.0F / 30, 1.0F / 60, 1.0F / 2000}) {
        Strand::Ends ends{Place{0, 10, 0}, Place{0, 2, 0}};
        Strand rope({}, ends, 8);
        for (int i = 0; i < 120; ++i) {
            const double angle = 0.8 - 0.8 * std::cos(static_cast<double>(step) * i);
            ends.last = {8 * std::sin(angle), 10 - 8 * std::cos(angle), 0};
            rope.update(step, ends, 8, {});
            const glm::vec3 span = offset_between(*ends.first, *ends.last);
            ASSERT_LT(length(rope.points().front()), 1e-5F);
            ASSERT_LT(length(rope.points().back() - span), 1e-5F);
            for (const glm::vec3 point : rope.points())
                ASSERT_LT(length(cross(point, span)) / 8, 0.08F) << step << " " << i;
        }
    }
}

TEST(Rope, WindsInAndOut) {
    const Strand::Ends ends{Place{}};
    Strand rope({}, ends, 6);
    for (int i = 0; i <= 120; ++i) swing(rope, kFrame, ends, 6 - static_cast<float>(i) / 30);
    swing(rope, 1, ends, 2);
    EXPECT_NEAR(length_along(rope), 2, 0.02F);
    swing(rope, 4, ends, 9);
    EXPECT_NEAR(lowest_point(rope), -9, 0.1);
}

TEST(Rope, LiesOnTheGroundAndOverABeam) {
    TestObstacles obstacles([](Colliders& all, const ColliderBody& world) {
        TestObstacles::ground()(all, world);
        all.add_capsule(world, glm::vec3{2, 1, -3}, glm::vec3{2, 1, 3}, 0.3F);
    });
    const Strand::Ends ends{Place{0, 2, 0}, Place{8, 2, 0}};
    Strand rope({}, ends, 11);
    swing(rope, 5, ends, 11, &obstacles);
    EXPECT_NEAR(lowest_point(rope), 0.015, 0.005);
    EXPECT_NEAR(length_along(rope), 11, 0.1F);
    const glm::vec3 over = std::ranges::min(rope.points(), {}, [](glm::vec3 point) { return std::abs(point[0] - 2); });
    EXPECT_GT(over[1] + 2, 1.25F);
}

TEST(Rope, ACutLeavesTwoPartsThatStartWhereItWasAndThenHang) {
    const Strand::Ends ends{Place{0, 9, 0}, Place{6, 9, 0}};
    Strand whole({.damping = 2}, ends, 8);
    swing(whole, 1, ends, 8);
    Strand first(whole, 0, 0.25F, {ends.first});
    Strand last(whole, 0.25F, 1, {.last = ends.last});
    EXPECT_LT(
        length(offset_between(moved(first.origin(), first.points().back()), moved(last.origin(), last.points()[0]))),
        1e-4F);
    swing(first, 6, {ends.first}, 2);
    swing(last, 6, {.last = ends.last}, 6);
    EXPECT_NEAR(lowest_point(first), 7, 0.05);
    EXPECT_NEAR(lowest_point(last), 3, 0.1);

    TestObstacles ground(TestObstacles::ground());
    Strand dropped(first, 0, 1, {});
    swing(dropped, 5, {}, 2, &ground);
    EXPECT_NEAR(lowest_point(dropped), 0.015, 0.005);
}

TEST(Rope, StaysCalmAfterATeleportALongFrameOrAPause) {
    const Strand::Ends start{Place{0, 9, 0}, Place{6, 9, 0}};
    for (const Strand::Ends& ends :
         {Strand::Ends{Place{900, 9, 0}, Place{906, 9, 0}}, Strand::Ends{start.first, Place{-2, 9, 5}}}) {
        for (const float seconds : {0.0F, kFrame, 30.0F, -1.0F, NAN}) {
            Strand rope({}, start, 8);
            swing(rope, 0.5F, start, 8);
            rope.update(seconds, ends, 8, {});
            for (int i = 0; i < 20; ++i) {
                ASSERT_NEAR(length_along(rope), 8, 0.2F) << seconds;
                const glm::vec3 before = rope.points()[16];
                swing(rope, kFrame, ends, 8);
                ASSERT_LT(length(rope.points()[16] - before) / kFrame, 2) << seconds;
            }
        }
    }
}

TEST(Rope, EachLevelOfItsTubeIsClosedFacesOutwardsAndHasFewerTriangles) {
    const Strand::Ends ends{Place{}};
    Strand rope({.radius = 0.1F}, ends, 4);
    swing(rope, kFrame, ends, 4);
    std::size_t indices = 1'000'000;
    for (const auto& [level, sides] : {std::pair{0U, 8.0F}, {1U, 5.0F}, {2U, 3.0F}}) {
        FrameBuilder builder;
        builder.begin_mesh(EffectMaterial::kRope, 0, {});
        rope.draw(builder, level);
        float volume = 0;
        for_each_triangle(builder.frame(), EffectMaterial::kRope,
                          [&](glm::vec3 a, glm::vec3 b, glm::vec3 c) { volume += dot(a, cross(b, c)) / 6; });
        EXPECT_NEAR(volume, 4 * sides / 2 * 0.01F * std::sin(2 * std::numbers::pi_v<float> / sides), 0.002F);
        EXPECT_LT(builder.frame().indices.size(), indices);
        indices = builder.frame().indices.size();
    }
}

}  // namespace
}  // namespace crumple::client
