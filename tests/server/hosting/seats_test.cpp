// Who has which seat after a change of scene.
#include "server/match/seats.h"

#include <gtest/gtest.h>

#include "tests/support/scripted_world.h"

namespace crumple::server {
namespace {

using namespace std::chrono_literals;

/// A scene of these cars, after some crates that shift their ids.
struct Lot {
    Lot(int crates, const std::vector<std::string>& cars) : Lot(scene_of(crates, cars)) {}
    explicit Lot(const sim::Scene& scene)
        : game(sim::World(scene), plan_of(scene), {}), seats(scene.seats, game.scene_entities(), game.world(), 60s) {}

    static sim::Scene scene_of(int crates, const std::vector<std::string>& cars) {
        std::string text;
        int x = 0;
        while (x < crates) text += "[[body]]\nname = 'a" + std::to_string(++x) + "'\nshape.sphere = 1\n";
        for (const std::string& car : cars)
            text += "[[vehicle]]\nname = '" + car + "'\ntype = 'sedan'\nposition = [" + std::to_string(5 * ++x) +
                    ", 0, 0]\n";
        return testing::load_text(text).scene;
    }

    std::string take(sim::EntityId claim, protocol::Time now = {}) {
        const std::optional<sim::EntityId> seat = seats.take("", claim, now);
        return seat ? seats.name_of(*seat) : "none";
    }

    GameWorld game;
    Seats seats;
};

constexpr sim::EntityId kNewcomer = sim::EntityId::kNone;

TEST(Seats, EachPlayerHasOneKeptInTheNextSceneByNameIfItCanBe) {
    Lot first(0, {"blue", "red"});
    ASSERT_EQ(first.take(kNewcomer), "blue");
    ASSERT_EQ(first.take(kNewcomer), "red");
    for (int crates = 0; crates < 4; ++crates) {
        for (const std::string other : {"blue", "white"}) {
            Lot next(crates, {other, "red"});
            next.seats.await(first.seats.holders({}));
            EXPECT_EQ(next.take(kNewcomer), "none");
            EXPECT_EQ(next.take(sim::EntityId{1}), "red") << crates;
            EXPECT_EQ(next.take(sim::EntityId{0}), other) << crates;
        }
    }
}

TEST(Seats, TheWaitForOneWhoNeverComesEndsHoweverOftenTheSceneChanges) {
    Lot first(0, {"red"});
    first.take(kNewcomer);
    std::vector<Seats::Holder> holders = first.seats.holders({});
    for (protocol::Time now; now < protocol::Time() + 90s; now += 10s) {
        Lot next(1, {"red"});
        next.seats.await(holders);
        next.seats.issue_commands(next.game, now);
        EXPECT_EQ(next.seats.count_free(now), now < protocol::Time() + 60s ? 0U : 1U);
        holders = next.seats.holders(now);
        EXPECT_EQ(next.take(kNewcomer, now), now < protocol::Time() + 15s ? "none" : "red");
    }
}

}  // namespace
}  // namespace crumple::server
