// Cylinders and terrain from a scene's text, with every feature that meets them.
#include <gmock/gmock.h>

#include "sim/world/snapshot.h"
#include "tests/content/support/grid_files.h"
#include "tests/sim/characters/course.h"

namespace crumple::content {
namespace {

TEST(SceneCylinders, ServeWhereverAConvexShapeDoes) {
    ProvingGround test(ground() + R"(
        [[body]]
        name = "barrel"
        shape.cylinder = [0.3, 0.9]
        position = [0, 0.46, 0]
        dents = true
        [[body]]
        name = "dumbbell"
        shape.compound = [{ cylinder = [0.3, 0.1], position = [0.5, 0, 0], rotation = [0, 0, 90] },
                          { cylinder = [0.3, 0.1], position = [-0.5, 0, 0], rotation = [0, 0, 90] }]
        position = [5, 0.31, 0]
        [[breakable]]
        name = "column"
        shape.cylinder = [0.5, 3]
        position = [10, 1.5, 0]
        fracture.pieces = 8
        [[water]]
        name = "pool"
        size = [4, 3, 4]
        position = [20, 3, 0]
        [[body]]
        name = "raft"
        shape.cylinder = [1, 0.4]
        density = 500
        position = [20, 3, 0]
        [[command]]
        tick = 59
        sweep = { shape.cylinder = [0.2, 0.2], from = [-5, 0.5, 0], to = [0, 0.5, 0] }
        [[command]]
        tick = 59
        overlap = { shape.cylinder = [0.2, 0.2], position = [0.4, 0.5, 0.4] }
        )");
    test.run(1);
    int answers = 0;
    for (const sim::Event& event : test.world.events()) {
        if (const auto* sweep = std::get_if<sim::SweepEvent>(&event.what)) {
            answers += std::abs(to_double(sweep->distance) - 4.5) < 0.002 ? 1 : 0;
        }
        // Their boxes overlap.
        if (const auto* overlap = std::get_if<sim::OverlapEvent>(&event.what)) answers += overlap->hits.empty() ? 1 : 0;
    }
    EXPECT_EQ(answers, 2);
    EXPECT_NEAR(test.position("barrel").y, 0.45, 0.005);
    EXPECT_NEAR(test.position("dumbbell").y, 0.3, 0.005);
    EXPECT_NEAR(test.position("raft").y, 3, 0.02);
    EXPECT_NEAR(to_double(test.ray({13, 2, 3}, {10, 2, 0}).distance), std::hypot(3, 3) - 0.5, 0.006);
    test.impact({-0.3, 0.5, 0}, {1, 0, 0}, 15, "barrel");
    test.run(0.3);
    EXPECT_GT(test.dent_depth("barrel"), 0.02);
}

TEST(SceneTerrain, BearsWheelsFeetRaysAndBlastsAndSurvivesASnapshot) {
    const Scratch scratch;
    scratch.write("land.r16", r16_file(257, hill_share));
    scratch.write("map.png", label_file(256, 256, [](int x, int /*z*/) { return x < 100 ? 1 : 0; }));
    const auto on_land = [](int x, int z) {
        return fmt::format("position = [{}, {}, {}]", x, 6 * hill_share(x + 128, z + 128) + 0.4, z);
    };
    const std::string toml = body("land",
                                  "motion = 'static'\nfriction = 1\nshape = { heightfield = 'land.r16', size = [256, "
                                  "6, 256], labels = 'map.png', "
                                  "surfaces = [{ label = 1, surface = 'sand' }] }") +
                             vehicle("'sedan'", on_land(0, -60)) + walker(on_land(20, 0)) +
                             body("crate", "shape.box = [0.6, 0.6, 0.6]\nmass = 20\n" + on_land(-40, 0));
    Course test(load_scene(scratch.write("scene.toml", toml).string()).scene);
    test.run(0.7);
    const sim::RaycastEvent ray = test.ray({-50, 30, 7}, {-50, -30, 7});
    EXPECT_NEAR(to_double(ray.point.y), 6 * hill_share(78, 135), 0.001);
    EXPECT_EQ(test.world.settings().surfaces[static_cast<std::size_t>(ray.surface)], "sand");
    test.send(sim::Explode{from_double<sim::Coordinate>(test.position("crate") - Vec3d{1, 0.2, 0}),
                           from_double<sim::Length>(1.0), from_double<sim::Length>(5.0),
                           from_double<sim::ImpulsePerArea>(400.0)});
    test.drive({.throttle = tuning(1)});
    test.walk({1, 0, 4});
    test.run(0.1);
    EXPECT_GT(test.speed("crate"), 2);
    sim::World restored(test.world.snapshot());
    test.run(5, [&] {
        restored.step();
        ASSERT_EQ(restored.hash(), test.world.hash());
        ASSERT_EQ(test.shown().footing, sim::Footing::kGrounded);
    });
    EXPECT_GT(test.position().z, -30);
    EXPECT_EQ(test.dent_depth(), 0);
    EXPECT_GT(test.feet().z, 19);
}

}  // namespace
}  // namespace crumple::content
