#include "server/sessions/break_governor.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

namespace crumple::server {
namespace {

using namespace std::chrono_literals;
using ::testing::ElementsAre;
using ::testing::IsEmpty;

TEST(BreakGovernor, LowersTheCapWhileBreaksMakeItLateAndThenLiftsIt) {
    BreakGovernor governor(60);
    std::uint32_t cap = 0;
    std::uint64_t breaks = 0;
    const auto changes_in = [&](int ticks, protocol::Duration lateness, std::uint64_t breaks_in_each) {
        std::vector<std::uint32_t> changes;
        for (int tick = 0; tick < ticks; ++tick) {
            breaks += breaks_in_each;
            if (const auto next = governor.next_cap(cap, lateness, breaks)) changes.push_back(cap = *next);
        }
        return changes;
    };
    EXPECT_THAT(changes_in(120, 80ms, 0), IsEmpty());
    EXPECT_THAT(changes_in(120, 5ms, 100), IsEmpty());
    EXPECT_THAT(changes_in(120, 80ms, 100), ElementsAre(64, 32, 16, 8, 4));
    EXPECT_THAT(changes_in(20, 0ms, 4), IsEmpty());
    EXPECT_THAT(changes_in(180, 0ms, 4), ElementsAre(8, 16, 32, 64, 0));
}

}  // namespace
}  // namespace crumple::server
