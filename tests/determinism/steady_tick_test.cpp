#include <gtest/gtest.h>

#include "tests/support/allocations.h"
#include "tests/support/scripted_world.h"

namespace crumple::testing {
namespace {

// It changes no structure: nothing breaks, dents, comes or goes.
TEST(SteadyTick, AllocatesNothing) {
    const sim::Scene scene = load_text(R"(
world.sleep = false
body = [
  { name = "ground", motion = "static", shape.box = [400, 2, 400], position = [0, -1, 0] },
  { name = "lower", shape.box = [1, 1, 1], position = [0, 0.5, 0] },
  { name = "upper", shape.hull = [[-1, 0, -1], [1, 0, -1], [0, 0, 1], [0, 1, 0]], position = [0, 1, 0] },
  { name = "ball", shape.sphere = 0.5, position = [-9, 0.5, 0], velocity = [0, 0, 2] },
  { name = "bob", shape.sphere = 0.2, position = [5, 3, 0] },
  { name = "raft", shape.box = [2, 1, 2], position = [-30, 5, 0], density = 400 },
]
joint = [{ name = "rod", type = "rod", body = "bob", position = [6, 5, 0] }]
water = [{ name = "pool", size = [9, 4, 9], position = [-30, 5, 0], waves = [{ height = 0.2 }] }]
breakable = [{ name = "wall", shape.box = [3, 2, 0.3], position = [0, 1, 9] }]
vehicle = [{ name = "car", type = "sedan", position = [40, 0, 0] }]
character = [{ name = "walker", position = [-50, 0, 0] }, { name = "fallen", position = [0, 0, -9] }]
command = [
  { tick = 0, drive = { target = "car", throttle = 0.3, steer = 0.4 } },
  { tick = 0, walk = { target = "walker", velocity = [0, 0, 1] } },
  { tick = 0, ragdoll = { target = "fallen" } },
]
)")
                                 .scene;
    sim::World world(scene);
    while (world.tick() < 400) world.step(commands_at(scene, world.tick()));
    // Each builds its tables of types on first use.
    static_cast<void>(world.hash());
    world.check_invariants();
    const std::size_t before = allocations();
    for (int tick = 0; tick < 100; ++tick) {
        world.step();
        static_cast<void>(world.hash());
        world.check_invariants();
    }
    EXPECT_EQ(allocations(), before);
    EXPECT_GT(world.statistics().awake_bodies, 20U);
}

}  // namespace
}  // namespace crumple::testing
