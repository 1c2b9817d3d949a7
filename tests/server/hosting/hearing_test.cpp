#include "client/c_api/bridge.h"
#include "crumple/c_api.h"
#include "crumple/playback.h"
#include "tests/server/hosting/stream_fixture.h"
#include "tests/support/scripted_world.h"

namespace crumple::testing {
namespace {

/// A car that is about to hit a wall, and something of every other kind around it.
const sim::Scene& noisy_scene() {
    static const sim::Scene scene = scene_of(R"(
body = [{ name = "ground", motion = "static", shape.box = [900, 1, 900], position = [0, -0.5, 0] }]
vehicle = [{ name = "car", type = "sedan", position = [0, 0, -36], velocity = [0, 0, 18] }]
character = [{ name = "walker", position = [12, 14, 0], seat = false }, { name = "victim", position = [-15, 0, 0], seat = false }]
breakable = [
  { name = "wall", shape.box = [6, 2, 0.2], position = [0, 1, 4], material = "brick", fracture.pieces = 24 },
  { name = "post", shape.box = [0.4, 1, 0.4], position = [-16, 0.5, 1], material = "brick", fracture.pieces = 2 },
]
pane = [{ name = "pane", size = [2, 2], position = [8, 1, 5], strength = 1e4, health = 100 }]
command = [
  { tick = 100, shot = { from = [8.2, 1.3, -5], to = [8.2, 1.3, 9], damage = 1, by = "walker" } },
  { tick = 110, shot = { from = [8.5, 1, -5], to = [8.5, 1, 9], damage = 500 } },
  { tick = 120, explode = { position = [-16, 0.5, 0], inner_radius = 2, outer_radius = 4, impulse = 20000, by = "walker" } },
  { tick = 130, explode = { position = [400, 1, 0], inner_radius = 1, outer_radius = 2, impulse = 100 } },
]
)");
    return scene;
}

constexpr sim::Tick kNoisyTicks = 200;

/// All that a playback of it reports.
const std::vector<Hit>& recorded_hits() {
    static const std::vector<Hit> all = [] {
        const protocol::Bytes log = record_log(noisy_scene(), kNoisyTicks);
        const content::Scratch scratch;
        Playback playback(scratch.write("noisy.crlog", std::string(log.begin(), log.end())).string(),
                          {.simulate_cloth = false});
        playback.step(kNoisyTicks);
        return std::vector(playback.view().hits().begin(), playback.view().hits().end());
    }();
    return all;
}

Hit first_recorded(Hit::Kind kind) {
    const auto found = std::ranges::find(recorded_hits(), kind, &Hit::kind);
    EXPECT_NE(found, recorded_hits().end()) << static_cast<int>(kind);
    return found != recorded_hits().end() ? *found : Hit{};
}

class Hearing : public Stream {
protected:
    Hearing() : Stream(noisy_scene()) {}
};

TEST_F(Hearing, EachKindHasItsDetails) {
    const Hit broken = *std::ranges::find_if(
        recorded_hits(), [&](const Hit& hit) { return hit.kind == Hit::Kind::kBreak && hit.entity == entity("wall"); });
    EXPECT_EQ(broken.cause.kind, "vehicle");
    EXPECT_EQ(broken.cause.by, entity("car"));
    EXPECT_EQ(broken.surfaces[0], "brick");
    EXPECT_TRUE(broken.group.has_value());
    EXPECT_GT(broken.impulse, 100);
    EXPECT_GT(broken.amount, 10);
    EXPECT_LT(broken.normal[2], -0.7);

    const Hit dent = first_recorded(Hit::Kind::kDent);
    EXPECT_EQ(dent.cause.by, entity("wall"));
    EXPECT_EQ(dent.surfaces[1], "brick");
    EXPECT_GT(dent.normal[2], 0.7);

    const Hit shot = first_recorded(Hit::Kind::kShot);
    EXPECT_LT(distance(shot.from, {8.2, 1.3, -5}) + distance(shot.position, {8.2, 1.3, 5}), 0.05);
    EXPECT_EQ(shot.entity, entity("pane"));
    EXPECT_EQ(shot.cause.by, entity("walker"));
    EXPECT_LT(distance(first_recorded(Hit::Kind::kCrack).position, shot.position), 0.05);
    EXPECT_LT(distance(first_recorded(Hit::Kind::kShatter).position, {8.5, 1, 5}), 0.05);
    EXPECT_EQ(first_recorded(Hit::Kind::kExplosion).amount, 4);
    EXPECT_EQ(first_recorded(Hit::Kind::kCollapse).cause.kind, "explosion");
    EXPECT_NE(first_recorded(Hit::Kind::kKnockDown).cause.kind, "");
    EXPECT_GT(first_recorded(Hit::Kind::kLanding).speed, 10);
}

TEST_F(Hearing, CHasTheSameHits) {
    const View& view = game.join({}, spectator).connection.view();
    std::set<int> kinds;
    game.run(2.5, [&] {
        std::vector<crumple_hit> twins(view.hits().size());
        ASSERT_EQ(crumple_view_hits(client::bridge::handle_of(view), twins.data(), twins.size(), sizeof(crumple_hit)),
                  twins.size());
        for (std::size_t i = 0; i < twins.size(); ++i) {
            const Hit& hit = view.hits()[i];
            const crumple_hit& twin = twins[i];
            kinds.insert(twin.kind);
            EXPECT_EQ(std::tuple(twin.cause, twin.by, twin.part, twin.impulse, twin.amount, twin.count, twin.group),
                      std::tuple(hit.cause.kind, hit.cause.by, hit.part, hit.impulse, hit.amount, hit.count,
                                 hit.group ? *hit.group : -1));
            EXPECT_TRUE(std::ranges::equal(twin.from, hit.from) && std::ranges::equal(twin.normal, hit.normal));
        }
    });
    EXPECT_THAT(kinds, ::testing::IsSupersetOf<int>(
                           {CRUMPLE_HIT_SHOT, CRUMPLE_HIT_SHATTER, CRUMPLE_HIT_COLLAPSE, CRUMPLE_HIT_KNOCK_DOWN}));
}

TEST_F(Hearing, WhatMattersComesOnceThroughLossAndAResyncAsInTheLog) {
    std::vector<Player*> listeners{&join_by_hand({.delay = 75ms, .loss = 0.1})};
    for (int more = 0; more < 4; ++more) {
        listeners.push_back(&game.join({.delay = 40ms, .jitter = 30ms, .loss = 0.1, .duplication = 0.1}, spectator));
    }
    using Tally = std::map<std::pair<Hit::Kind, std::uint32_t>, std::uint32_t>;
    const auto note = [&](Tally& tally, const Hit& hit, bool is_driver) {
        using enum Hit::Kind;
        const bool is_own = is_driver && (hit.entity == entity("car") || hit.cause.by == entity("car"));
        if (hit.tick < 95 || hit.tick > kNoisyTicks || hit.kind == kContact || hit.kind == kLanding ||
            hit.kind == kStrain)
            return;
        if (is_own || (hit.kind != kBreak && hit.kind != kDent)) tally[{hit.kind, hit.entity}] += hit.count;
    };
    std::vector<Tally> heard(listeners.size());
    game.run(4.5, [&] {
        if (game.world().tick() == 98) {
            const_cast<sim::Structure&>(listeners[1]->connection.structure()).apply({.data = {{"stray", "record"}}});
        }
        for (std::size_t i = 0; i < listeners.size(); ++i) {
            for (const Hit& hit : listeners[i]->connection.view().hits()) note(heard[i], hit, i == 0);
        }
    });
    EXPECT_EQ(listeners[1]->connection.statistics().structure_mismatches, 1U);
    for (std::size_t i = 0; i < listeners.size(); ++i) {
        Tally expected;
        for (const Hit& hit : recorded_hits()) note(expected, hit, i == 0);
        EXPECT_GE(expected.size(), 6U);
        EXPECT_EQ(heard[i], expected) << i;
    }
}

}  // namespace
}  // namespace crumple::testing
