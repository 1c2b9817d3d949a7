#include <filesystem>

#include <gtest/gtest.h>

#include "protocol/codec/flat.h"
#include "sim/world/snapshot.h"
#include "tests/conformance/conformance.h"
#include "tests/support/checked_step.h"
#include "tests/support/random_scene.h"
#include "tests/support/scripted_world.h"

namespace crumple::testing {
namespace {

TEST(Golden, TheBitsChangeOnlyWithTheRevision) {
    int logs = 0;
    for (const auto& entry : std::filesystem::directory_iterator(CRUMPLE_GOLDEN_DIR)) {
        ++logs;
        EXPECT_EQ(first_difference(entry.path(), {}), "")
            << entry.path()
            << "\nIf that is meant, raise kSimulationRevision and run ./dev determinism --record-golden";
    }
    EXPECT_GT(logs, 1);
}

/// The second world takes another path through the code, and is replaced by its own snapshot twice.
void expect_same_bits(std::uint64_t seed, const sim::Execution& other) {
    SCOPED_TRACE("conformance scene " + std::to_string(seed));
    const sim::Scene scene = load_random_scene(seed);
    sim::World first(scene);
    sim::World second(scene, other);
    while (first.tick() < kRandomSceneTicks) {
        const std::vector<sim::Command> commands = commands_at(scene, first.tick());
        for (sim::World* world : {&first, &second}) sim::checked_step(*world, commands);
        ASSERT_EQ(first.hash(), second.hash()) << "at tick " << first.tick();
        if (first.tick() % 40 == static_cast<sim::Tick>(seed % 40))
            second = sim::World(protocol::decode<sim::Snapshot>(protocol::encode(second.snapshot())), other);
    }
    EXPECT_TRUE(first.snapshot() == second.snapshot());
}

/// 0, unless --gtest_shuffle asks for other scenes.
std::uint64_t first_seed() {
    return GTEST_FLAG_GET(shuffle) ? 1'000 * std::uint64_t(::testing::UnitTest::GetInstance()->random_seed()) : 0;
}

class RandomScene : public ::testing::TestWithParam<int> {};

TEST_P(RandomScene, GivesTheSameBitsWithoutSimdAndAfterSnapshots) {
    expect_same_bits(first_seed() + GetParam(), {1, sim::Simd::kScalar});
}

INSTANTIATE_TEST_SUITE_P(Seeds, RandomScene, ::testing::Range(0, 16));

TEST(ThreadedRandomScene, GivesTheSameBits) {
    for (const int seed : {16, 17}) expect_same_bits(first_seed() + seed, {3, sim::Simd::kUpTo4Lanes});
}

}  // namespace
}  // namespace crumple::testing
