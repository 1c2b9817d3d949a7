#include "server/replay/verify.h"
#include "sim/breakables/breakable_state.h"
#include "sim/breakables/breakable_type.h"
#include "tests/server/hosting/stream_fixture.h"
#include "tests/support/side_impact.h"

namespace crumple::testing {
namespace {

using namespace sim::literals;

/// Three lanes: towards a block, a brick wall and a crate.
class Lanes : public Stream {
protected:
    Lanes() : Stream(scene()) {}

    static const sim::Scene& scene() {
        static const sim::Scene lanes = scene_of(R"(
world.bounds = { min = [-500, -10, -500], max = [500, 100, 500] }
body = [
  { name = "ground", motion = "static", shape = { box = [600, 1, 600] }, position = [0, -0.5, 0] },
  { name = "block", motion = "static", shape = { box = [6, 3, 2] }, position = [0, 1.5, 25] },
  { name = "crate", shape = { box = [1, 1, 1] }, density = 50, position = [40, 0.5, 25] },
]
vehicle = [
  { name = "car 1", type = "sedan" },
  { name = "car 2", type = "sedan", position = [20, 0, 0] },
  { name = "car 3", type = "sedan", position = [40, 0, 0] },
]
breakable = [
  { name = "wall", shape = { box = [6, 2, 0.2] }, position = [20, 1, 25], material = "brick", fracture = { pieces = 24 } },
]
)");
        return lanes;
    }

    /// A predicting player, 150 ms away, in the lane with this number.
    Player& sit_in(int lane, const PathConditions& path = {.delay = 75ms}) {
        for (int taken = 1; taken < lane; ++taken) {
            join_by_hand();
            game.run(0.1);
        }
        Player& player = join_by_hand(path, {"default"}, predicting);
        game.run(3);
        return player;
    }

    /// The server's tick at which the player is first shown a car that is slowing, less the tick at which it began to.
    double shown_lateness_of_crash(Player& player) {
        player.connection.set_input({.throttle = 1});
        std::array<double, 2> fastest{};
        std::array<std::optional<sim::Tick>, 2> slowed;
        game.run(5, [&] {
            const std::array speeds{speed_of(own_car(player)), true_speed(own_car(player))};
            for (std::size_t i = 0; i < speeds.size(); ++i) {
                fastest[i] = std::max(fastest[i], speeds[i]);
                if (!slowed[i] && fastest[i] > 8 && speeds[i] < fastest[i] - 0.3) {
                    slowed[i] = game.world().tick();
                }
            }
            worst_correction = std::max(worst_correction, player.connection.statistics().correction_m);
        });
        return static_cast<double>(slowed[0].value() - slowed[1].value());
    }

    double worst_correction = 0;
};

TEST_F(Lanes, TheOwnCarAnswersBeforeTheServerHasHeard) {
    Player& player = sit_in(1);
    const Player& bot = join_by_hand({.delay = 75ms});
    player.connection.set_input({.throttle = 0.5F, .steer = 1});
    game.run(4.0 / 60);
    EXPECT_GT(own_car(player).wheels[0].steer, 0.02);
    EXPECT_TRUE(game.world().motion(sim::BodyId{own_car(player).id}).asleep);
    game.run(3, [&] { EXPECT_LT(player.connection.statistics().correction_m, 0.02); });
    EXPECT_GT(speed_of(own_car(player)), 3);
    EXPECT_EQ(own_car(player).engine.value().gear, 1);
    EXPECT_NEAR(player.connection.statistics().prediction_ms, 270, 50);
    EXPECT_FALSE(own_car(bot).predicted);
}

TEST_F(Lanes, InputIsAppliedAtThePredictedTickDespiteJitterAndLoss) {
    Player& player = sit_in(1, {.delay = 50ms, .jitter = 50ms, .loss = 0.1});
    std::vector<float> corrections;
    game.run(8, [&] {
        player.connection.set_input({.throttle = -1, .steer = std::sin(static_cast<float>(game.world().tick()) / 20)});
        corrections.push_back(static_cast<float>(player.connection.statistics().correction_m));
    });
    EXPECT_LT(percentile(corrections, 0.95), 0.03);
}

TEST_F(Lanes, ABlockStopsTheCarBeforeTheServerSaysSo) {
    EXPECT_LT(shown_lateness_of_crash(sit_in(1)), -3);
    EXPECT_LT(worst_correction, 0.25);
}

TEST_F(Lanes, AWallGivesWayAndSlowsIt) {
    EXPECT_LT(shown_lateness_of_crash(sit_in(2)), -3);
    EXPECT_GT(game.session().status().totals.breaks, 0U);
    EXPECT_LT(worst_correction, 0.5);
}

TEST_F(Lanes, ALateSessionCapsBreaksByCommandAndLiftsTheCapAgain) {
    game.session().submit({sim::Explode{{}, 500_m, 600_m, sim::ImpulsePerArea::of(3'000)}});
    game.run(0.1);
    ASSERT_GT(game.session().status().totals.breaks, 0U);
    game.session().step(game.now(), 80ms);
    EXPECT_EQ(game.world().breakables_setup().cap, server::BreakGovernor::kHighest);
    game.run(1);
    EXPECT_EQ(game.world().breakables_setup().cap, 0U);
}

TEST_F(Lanes, AGroupsNamedEffectReachesAClient) {
    const Player& player = sit_in(2);
    const sim::Group post{.children = {{.shape = {.primitives = {{sim::BoxDef{{1_m, 1_m, 1_m}}}}}}},
                          .effects = sim::GroupEffects{.on_collision = "clang"}};
    const sim::BreakableType type{.substances = {sim::Substance{}}, .groups = {post}};
    game.session().submit({sim::BreakableCommand{sim::AddBreakableType{"post", type}}});
    game.session().submit({sim::Spawn{{"post",
                                       {{sim::to<sim::Coordinate>(sim::Offset{20_m, 2_m, 10_m})}},
                                       sim::BreakableDef{.anchors = {}, .awaits = "post"}}}});
    std::set<std::string> heard;
    game.run(1.5, [&] {
        for (const Hit& hit : player.connection.view().hits()) {
            if (hit.kind == Hit::Kind::kEffect) heard.insert(hit.effect);
        }
    });
    EXPECT_EQ(heard, std::set<std::string>{"clang"});
}

TEST_F(Lanes, TuningReachesPlayersAndLateJoinersAndIsPredictedWith) {
    Player& player = sit_in(2);
    const sim::TuneBreaking unbreakable{{.strength = 1'000_tuning}};
    game.session().submit({sim::BreakableCommand{unbreakable}});
    game.run(0.5);
    const Player& late = join_by_hand({}, spectator);
    EXPECT_LT(shown_lateness_of_crash(player), -3);
    EXPECT_EQ(game.session().status().totals.breaks, 0U);
    EXPECT_LT(worst_correction, 0.5);
    EXPECT_TRUE(player.connection.retuning().value().breaking == unbreakable.tuning);
    EXPECT_TRUE(late.connection.retuning() == player.connection.retuning());
}

TEST_F(Lanes, FlagsReachPlayersAndLateJoinersAndArePredictedWith) {
    Player& player = sit_in(2);
    const sim::SetBreakableFlags unbreakable{*game.world().find_entity("wall"), {.no_breaking = true}};
    game.session().submit({sim::BreakableCommand{unbreakable}});
    game.run(0.5);
    const Player& late = join_by_hand({}, spectator);
    EXPECT_LT(shown_lateness_of_crash(player), -3);
    EXPECT_EQ(game.session().status().totals.breaks, 0U);
    EXPECT_LT(worst_correction, 0.25);
    EXPECT_TRUE(late.connection.retuning().value().flags == std::vector{unbreakable});
}

TEST_F(Lanes, ACrateFliesFromTheBumperAndEndsWhereTheServerHasIt) {
    Player& player = sit_in(3);
    player.connection.set_input({.throttle = 1});
    game.run(4.5,
             [&] { EXPECT_GT(distance(shown_body(player, entity("crate")).position, own_car(player).position), 2); });
    EXPECT_GT(shown_body(player, entity("crate")).position[2], 28);
    player.connection.set_input({.brake = 1});
    game.run(10);
    EXPECT_FALSE(shown_body(player, entity("crate")).predicted);
    for (const Body& body : player.connection.view().bodies()) {
        const sim::Pose truth = game.world().motion(sim::BodyId{body.id}).pose;
        EXPECT_LT(distance(body.position, protocol::real(truth.position)), body.predicted ? 0.01 : 0.002);
    }
}

TEST_F(Lanes, ACorrectionIsSpreadOverManyFrames) {
    Player& player = sit_in(1);
    game.session().submit({sim::Teleport{sim::EntityId{entity("car 1")}, {sim::WorldPoint{} + sim::Offset{1_m}}}});
    double x = own_car(player).position[0];
    game.run(1.2, [&] {
        const double before = std::exchange(x, own_car(player).position[0]);
        EXPECT_NEAR(x, before, 0.1);
    });
    EXPECT_NEAR(x, 1, 0.01);
}

TEST(Prediction, ServesEveryKindOfSeatAndWhatItTows) {
    const content::Scratch scratch;
    FakeGame game(scene_of(R"(
body = [
  { name = "ground", motion = "static", shape = { box = [600, 1, 600] }, position = [0, -0.5, 0] },
  { name = "sledge", shape = { box = [1, 0.5, 1] }, mass = 400, position = [90, 0.25, -6] },
]
water = [{ name = "lake", position = [1000, 0, 0], size = [400, 20, 400] }]
joint = [{ name = "tow", type = "rope", body = "sledge", to = "tug" }]
vehicle = [
  { name = "boat", type = "boat", position = [1000, 0, 0] },
  { name = "plane", type = "plane", position = [0, 200, 0], velocity = [0, 0, 50] },
  { name = "tank", type = "tank", position = [50, 0, 0] },
  { name = "tug", type = "sedan", position = [90, 0, 0] },
]
)"),
                  scratch.folder() / "game.crlog");
    for (int seat = 0; seat < 4; ++seat) {
        Player& player = game.join({.delay = 75ms}, {"default"}, predicting);
        player.driver.reset();
        player.connection.set_input({.throttle = 0.8F, .steer = 0.2F, .pitch = 0.2F});
    }
    game.run(2.5);
    std::map<std::uint32_t, std::vector<float>> corrections;
    game.run(2, [&] {
        for (const Player& player : game.players()) {
            corrections[*player.connection.seat()].push_back(
                static_cast<float>(player.connection.statistics().correction_m));
        }
    });
    for (const Player& player : game.players()) {
        SCOPED_TRACE(player.connection.view().find_entity(*player.connection.seat())->name);
        EXPECT_TRUE(own_car(player).predicted);
        EXPECT_GT(speed_of(own_car(player)), 1);
        EXPECT_LT(percentile(corrections[*player.connection.seat()], 0.9), 0.02);
    }
}

TEST(Prediction, CorrectsLittleInASideImpact) {
    const std::vector<float> corrections = side_impact_corrections(4, 1);
    EXPECT_GE(corrections.size(), 3 * 2 * 59U);
    EXPECT_LT(percentile(corrections, 0.95), 0.25);
}

TEST(Prediction, IsLeftOutForAClientOfAnotherRevision) {
    for (const std::uint32_t revision : {sim::kSimulationRevision, sim::kSimulationRevision + 1}) {
        sim::World world(yard());
        protocol::Broadcast broadcast(world);
        protocol::Link client(1 << 20, {});
        protocol::Time now;
        int frames = 0;
        int owner_states = 0;
        protocol::Feed feed(
            {*world.find_entity("car 1")},
            [&](protocol::ByteView packet) {
                if (protocol::WireReader in(client.receive(packet, now).frame); !in.rest().empty()) {
                    ++frames;
                    owner_states += read_extras(in).owner ? 1 : 0;
                }
            },
            now);
        const auto send = [&](const protocol::ClientMessage& message) {
            client.send_message(protocol::share(write_message(message)));
        };
        send({protocol::Hello{protocol::kProtocolVersion, revision, true}});
        for (; world.tick() < 30; now += 17ms) {
            send({protocol::StateReceived{world.tick()}});
            client.update(now);
            client.flush(now, {}, [&](protocol::ByteView packet) { feed.receive(packet, now); });
            world.step();
            broadcast.observe(world);
            feed.on_step(broadcast, now);
        }
        EXPECT_GT(frames, 3);
        EXPECT_EQ(owner_states > 0, revision == sim::kSimulationRevision);
    }
}

template <class Kind>
void collect(FakeGame& game, std::vector<std::pair<sim::Tick, Kind>>& found) {
    game.on_tick = [&] {
        for (const sim::Event& event : game.world().events()) {
            if (const auto* wanted = std::get_if<Kind>(&event.what)) {
                found.emplace_back(event.tick, *wanted);
            }
        }
    };
}

TEST_F(Lanes, SpareControlsAreLoggedWithTheirTickAndWhatThePlayerSaw) {
    Player& player = sit_in(1);
    std::vector<std::pair<sim::Tick, sim::GameInput>> inputs;
    collect(game, inputs);
    player.connection.set_input({.buttons = 0x8001, .axes = {0.5F, -7}});
    game.run(1.0 / 60);
    const double seen = player.connection.tick();
    const double meant_for = seen + player.connection.statistics().prediction_ms * 0.06;
    player.connection.set_input({});
    game.run(1);
    ASSERT_EQ(inputs.size(), 2U);
    const auto& [tick, pressed] = inputs[0];
    EXPECT_EQ(tick, static_cast<sim::Tick>(meant_for) + 1);
    EXPECT_EQ(inputs[1].first, tick + 1);
    EXPECT_TRUE(pressed.entity == sim::EntityId{entity("car 1")} && pressed.buttons == 0x8001);
    EXPECT_NEAR(protocol::real(pressed.axes[0]), 0.5, 1e-4);
    EXPECT_EQ(protocol::real(pressed.axes[1]), -1);
    EXPECT_NEAR(static_cast<double>(pressed.seen_tick), seen, 1.5);
    game.session().close();
    EXPECT_TRUE(server::verify_log(scratch.folder() / "game.crlog").ok());
}

TEST_F(Lanes, ARayMeetsWhatThePlayerSawWithinTheLimitAndReplays) {
    const Player& player = sit_in(1);
    const sim::EntityId crate{entity("crate")};
    const server::PlayerView view{sim::EntityId{entity("car 1")}};
    std::vector<std::pair<sim::Tick, sim::RaycastEvent>> answers;
    collect(game, answers);
    game.session().submit({sim::SetVelocity{crate, {{}, 30_mps, {}}}});
    game.run(1);
    const auto across = [](double height) {
        return sim::Raycast{protocol::fixed_vector<sim::Coordinate>(std::array{30.0, height, 25.0}),
                            protocol::fixed_vector<sim::Coordinate>(std::array{50.0, height, 25.0})};
    };
    // The picture is of a round trip before the input that this tick applies was decided.
    const double height = shown_body(player, entity("crate")).position[1];
    game.run(player.connection.statistics().prediction_ms / 1000 -
             (static_cast<double>(game.world().tick()) - player.connection.tick()) / 60);
    const auto now = static_cast<double>(game.world().tick());
    const sim::Raycast aimed = across(height);
    game.session().submit({aimed});
    game.session().submit({aimed}, {}, view);
    game.session().submit({across(0.5)}, {}, server::PlayerView{view.seat, now - 100});
    game.session().submit({sim::Shot{aimed.from, aimed.to, {}, sim::Impulse::of(100)}}, {}, view);
    game.run(2.0 / 60);

    ASSERT_EQ(answers.size(), 4U);
    EXPECT_EQ(answers[0].second.hit, sim::EntityId::kNone) << "it has moved on";
    EXPECT_EQ(answers[1].second.hit, crate);
    EXPECT_NEAR(protocol::real(answers[1].second.distance), 9.5, 0.01);
    EXPECT_EQ(answers[2].second.hit, sim::EntityId::kNone) << "it lay there too long ago";
    EXPECT_EQ(answers[3].second.hit, crate);
    const sim::BodyId body = answers[3].second.body;
    EXPECT_NEAR(protocol::real(game.world().motion(body).velocity.x), 2, 0.05);
    game.session().close();
    EXPECT_TRUE(server::verify_log(scratch.folder() / "game.crlog").ok());
}

TEST_F(Lanes, AHeldSeatThatFallsOffTheWorldReturnsToItsSpawnPoint) {
    const Player& player = sit_in(2);
    game.session().submit({sim::Teleport{sim::EntityId{entity("car 2")}, {sim::WorldPoint{} + sim::Offset{400_m}}}});
    game.run(3);
    EXPECT_LT(distance(own_car(player).position, {20, 0, 0}), 0.1);
}

}  // namespace
}  // namespace crumple::testing
