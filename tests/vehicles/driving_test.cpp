#include <gmock/gmock.h>

#include "tests/vehicles/proving_ground.h"

namespace crumple::content {
namespace {

using testing::AllOf;
using testing::Gt;
using testing::Lt;

constexpr double kHundredKmh = 100 / 3.6;

auto between(double low, double high) { return AllOf(Gt(low), Lt(high)); }

TEST(Sedan, ReachesAHundredInAStraightLineAtAnyTickRate) {
    for (const int tick_rate : {20, 60, 144}) {
        ProvingGround test(fmt::format("world.tick_rate = {}\n", tick_rate) + ground() + vehicle());
        test.drive({.throttle = tuning(1)});
        EXPECT_THAT(test.run_until([&] { return test.speed() >= kHundredKmh; }, 20), between(6, 12)) << tick_rate;
        EXPECT_NEAR(test.position().x, 0, 0.05);
    }
}

}  // namespace
}  // namespace crumple::content
