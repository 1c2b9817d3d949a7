#include <random>

#include <gmock/gmock.h>

#include "tests/sim/characters/ragdoll_gauge.h"

namespace crumple::content {
namespace {

std::filesystem::path sample_models() { return std::filesystem::path(CRUMPLE_SOURCE_DIR) / "../shared/models"; }

TEST(SkinnedCharacter, SampleModelsFallAsRagdolls) {
    if (!exists(sample_models())) GTEST_SKIP() << "the sample models are not there";
    for (const auto& [file, limbs] :
         {std::pair{"kaykit_knight/Knight.glb", 18U}, {"rigged_figure/RiggedFigure.glb", 19U}}) {
        RagdollGauge course(ground() +
                            walker(fmt::format("model = '{}'", (sample_models() / "characters" / file).string())));
        course.step();
        course.fall();
        EXPECT_EQ(course.limbs().size(), limbs) << file;
        EXPECT_GT(course.position("walker/head").y, 1.2) << file;
        EXPECT_GT(course.position("walker/left_hand").x, 0.1) << file;
        EXPECT_LT(course.position("walker/right_shin").x, 0) << file;
        EXPECT_LT(course.time_to_sleep(), 8) << file;
        EXPECT_LT(course.widest_gap, 0.02) << file;
    }
}

TEST(Character, WandersThroughSampleLevelsWithoutFallingInOrStickingFast) {
    if (!exists(sample_models())) GTEST_SKIP() << "the sample models are not there";
    for (const auto& file : std::filesystem::recursive_directory_iterator(sample_models() / "levels")) {
        if (file.path().extension() != ".glb" && file.path().extension() != ".gltf") continue;
        SCOPED_TRACE(file.path().string());
        Course course(body("level", fmt::format("motion = 'static'\nshape.mesh = '{}'", file.path().string())) +
                      walker("position = [0, 500, 0]"));
        std::mt19937 random(1);
        const auto spread = [&](double most) { return most * (static_cast<double>(random() % 2'001) / 1'000 - 1); };
        const auto has_floor = [&] {
            return course.ray(course.feet() + Vec3d{0, 0.005, 0}, course.feet() - Vec3d{0, 900, 0}).hit ==
                   course.entity("level");
        };
        int turns = 0;
        int moves = 0;
        for (int tries = 0; tries < 4000 && turns < 150; ++tries) {
            const Vec3d above{spread(20), 400, spread(20)};
            const sim::RaycastEvent floor = course.ray(above, above - Vec3d{0, 900, 0});
            if (floor.hit != course.entity("level")) continue;
            course.send(
                sim::Teleport{course.entity("walker"), {floor.point + from_double<sim::Length>(Vec3d{0, 2, 0})}});
            course.send(sim::SetVelocity{course.entity("walker")});
            course.run(1);
            // It goes on until it has walked off the level's edge.
            for (int turn = 0; turn < 30 && has_floor() && course.things_inside() == 0; ++turn, ++turns) {
                course.walk({spread(5), 0, spread(5)}, random() % 4 == 0);
                const Vec3d start = course.feet();
                const Vec3d waist{0, 0.9, 0};
                for (int tick = 0; tick < 30; ++tick) {
                    const Vec3d before = course.feet();
                    course.step();
                    const Vec3d after = course.feet();
                    course.send(sim::Raycast{from_double<sim::Coordinate>(before + waist),
                                             from_double<sim::Coordinate>(after + waist)});
                    ASSERT_EQ(course.things_inside(), 0);
                    ASSERT_EQ(
                        std::get<sim::RaycastEvent>(course.world.events().front().what).hit == course.entity("level"),
                        false);
                }
                moves += length(course.feet() - start) > 0.1 ? 1 : 0;
            }
        }
        EXPECT_GE(turns, 150);
        EXPECT_GT(moves, turns * 0.85);
    }
}

}  // namespace
}  // namespace crumple::content
