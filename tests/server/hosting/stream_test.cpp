#include "server/replay/verify.h"
#include "sim/math/random.h"
#include "tests/server/hosting/stream_fixture.h"
#include "tests/support/side_impact.h"

namespace crumple::testing {
namespace {

TEST_F(Stream, InputDrivesTheOwnCarAndNoOther) {
    Player& driver = join_by_hand({.delay = 50ms});
    const Player& idler = join_by_hand({.delay = 50ms});
    driver.connection.set_input({.throttle = -1e9, .steer = std::nanf("")});
    game.run(1.4);
    ASSERT_EQ(driver.connection.status(), ClientStatus::kPlaying);
    EXPECT_NE(driver.connection.seat(), idler.connection.seat());
    EXPECT_LT(own_car(driver).velocity[2], -0.5);
    EXPECT_NEAR(own_car(driver).velocity[0], 0, 0.1);
    EXPECT_EQ(own_car(driver).wheels.size(), 4U);
    EXPECT_LT(speed_of(own_car(idler)), 0.1);
    EXPECT_NEAR(driver.connection.statistics().round_trip_ms, 110, 20);
}

TEST_F(Stream, WhatIsShownStaysCloseToWhatHappened) {
    ErrorMeter meter(game);
    const Player& player = game.join({.delay = 50ms});
    game.join();
    game.run(1);
    game.run(7, [&] { meter.measure(player.connection); });
    EXPECT_GT(game.session().status().totals.breaks, 0U);
    EXPECT_LT(percentile(meter.moving, 0.99), 0.05);
}

TEST_F(Stream, FinalPosesArriveThroughLossAndThenCostNothing) {
    const Player& watcher = game.join({.delay = 40ms, .jitter = 60ms, .loss = 0.3, .duplication = 0.1}, spectator);
    game.run(12);
    const Player& latecomer = game.join({.delay = 75ms}, spectator);
    game.run(2);
    expect_same_world(watcher);
    expect_same_world(latecomer);
    EXPECT_LT(latecomer.connection.statistics().join_ms, 1000);

    const std::uint64_t before = latecomer.connection.statistics().bytes_received;
    game.run(1);
    EXPECT_LT(latecomer.connection.statistics().bytes_received - before, 1000U);
}

TEST_F(Stream, ABreakAndItsPiecesAppearTogether) {
    const Player& watcher = game.join({.delay = 30ms, .loss = 0.1}, spectator);
    std::set<std::size_t> true_counts{0};
    game.on_tick = [&] { true_counts.insert(game.world().structure().bodies().size()); };
    game.run(3, [&] { EXPECT_TRUE(true_counts.contains(watcher.connection.view().bodies().size())); });
    EXPECT_GT(true_counts.size(), 2U);
}

TEST_F(Stream, NearbyHitsAreReportedAsTheirTickIsShown) {
    const Player& player = join_by_hand({.delay = 50ms});
    const View& view = player.connection.view();
    std::set<std::pair<Hit::Kind, std::string>> heard;
    game.run(3, [&] {
        for (const Hit& hit : view.hits()) {
            EXPECT_NEAR(player.connection.tick() - static_cast<double>(hit.tick), 0.6, 0.6);
            EXPECT_LT(distance(hit.position, {}), 30) << "the far crate is out of earshot";
            EXPECT_TRUE(hit.kind != Hit::Kind::kContact || (hit.speed >= 2 && !hit.surfaces[1].empty()));
            if (hit.kind != Hit::Kind::kExplosion) heard.emplace(hit.kind, view.find_entity(hit.entity)->name);
        }
    });
    EXPECT_THAT(heard,
                ::testing::IsSupersetOf({std::pair{Hit::Kind::kBreak, "wall"}, std::pair{Hit::Kind::kDent, "car 3"}}));
    EXPECT_EQ(heard.begin()->first, Hit::Kind::kContact);
}

TEST_F(Stream, AClientThatDisagreesCountsItAndFetchesTheStateAgain) {
    const Player& watcher = game.join({.delay = 20ms}, spectator);
    game.run(1);
    const_cast<sim::Structure&>(watcher.connection.structure()).apply({.data = {{"stray", "record"}}});
    game.run(11);
    EXPECT_EQ(watcher.connection.statistics().structure_mismatches, 1U);
    EXPECT_EQ(game.session().status().totals.structure_mismatches, 1U);
    expect_same_world(watcher);
}

TEST_F(Stream, AnOutageLeavesTheCarCoastingAndIsSurvived) {
    Player& player = join_by_hand({.delay = 50ms});
    player.connection.set_input({.throttle = -1});
    game.run(1.5);
    const auto seat = player.connection.seat();
    player.set_path({.loss = 1});
    game.run(1);
    const double coasting = true_speed(own_car(player));
    EXPECT_GT(coasting, 1);
    game.run(1);
    EXPECT_LT(true_speed(own_car(player)), coasting);
    game.run(8);

    player.set_path({.delay = 50ms});
    game.run(2);
    EXPECT_EQ(player.connection.seat(), seat);
    EXPECT_NEAR(player.connection.tick(), static_cast<double>(game.world().tick()), 12);
    EXPECT_EQ(player.connection.structure().checksum(), game.world().structure().checksum());
    EXPECT_GT(speed_of(own_car(player)), coasting);
}

TEST_F(Stream, AStalledServerCatchesUpOnlyALittleAndClientsNeverRush) {
    const Player& player = game.join({.delay = 30ms});
    game.run(2);
    game.stall_server(500ms);
    double shown = player.connection.tick();
    game.run(5, [&] {
        const double step = player.connection.tick() - std::exchange(shown, player.connection.tick());
        EXPECT_TRUE(step >= 0 && step < 1.2) << step;
    });
    EXPECT_NEAR(game.host().status().sessions[0].seconds_lost, 0.4, 0.02);
    EXPECT_NEAR(static_cast<double>(game.world().tick()), (7 - 0.4) * 60, 2);
    EXPECT_NEAR(static_cast<double>(game.world().tick()) - shown, 7, 3);
}

TEST_F(Stream, ANamedPlayerTakesTheSeatBackAndAGuestsIsFreedAtOnce) {
    Player& first = join_by_hand({}, alice);
    game.run(0.5);
    Player& guest = join_by_hand();
    join_by_hand();
    Player& second = join_by_hand({}, alice);
    game.run(0.5);
    EXPECT_THAT(first.connection.end_reason(), HasSubstr("somewhere else"));
    EXPECT_EQ(second.connection.seat(), first.connection.seat());
    EXPECT_EQ(guest.connection.view().data("seat/" + std::to_string(*first.connection.seat())), "player:alice");

    second.connection.leave();
    guest.connection.leave();
    const Player& lucky = join_by_hand();
    game.run(0.5);
    const Player& unlucky = join_by_hand();
    game.run(0.5);
    EXPECT_EQ(lucky.connection.seat(), guest.connection.seat());
    EXPECT_THAT(unlucky.connection.end_reason(), HasSubstr("no free seat"));

    game.run(60);
    const Player& patient = join_by_hand();
    game.run(0.5);
    EXPECT_EQ(patient.connection.seat(), first.connection.seat());
}

TEST_F(Stream, ClientsAreToldWhyTheyCannotStay) {
    const Player& lost = game.join({.loss = 0.2}, {"elsewhere"});
    const Player& player = game.join();
    game.run(2);
    EXPECT_EQ(lost.connection.end_reason(), "there is no session named elsewhere");
    game.host().remove("default", "closing time");
    game.run(0.5);
    EXPECT_EQ(player.connection.end_reason(), "closing time");
    EXPECT_EQ(game.host().connection_count(), 0U);
}

TEST(Feed, TellsAClientThatItRefusesOfItsVersionBeforeAnythingElse) {
    const auto farewell_after = [](std::optional<std::uint32_t> version) {
        protocol::Time now;
        protocol::Link client(protocol::kMaxServerMessageBytes, now);
        std::string reason;
        const auto to_client = [&](protocol::ByteView packet) {
            for (const protocol::Bytes& bytes : client.receive(packet, now).messages) {
                const auto message =
                    read_server_message(protocol::Envelope{bytes[0]}, protocol::ByteView(bytes).subspan(1));
                reason += std::get<protocol::Farewell>(message.content).reason;
            }
        };
        protocol::Feed feed({}, to_client, now);
        feed.refuse("no free seat", now);
        EXPECT_FALSE(feed.finish(now += 300ms));
        if (version)
            client.send_message(protocol::share(write_message(protocol::ClientMessage{protocol::Hello{*version}})));
        for (; !feed.finish(now); now += 50ms) {
            client.update(now);
            client.flush(now, {}, [&](protocol::ByteView packet) { feed.receive(packet, now); });
        }
        return reason;
    };
    EXPECT_THAT(farewell_after(protocol::kProtocolVersion - 1),
                ::testing::StartsWith("the server speaks protocol version"));
    EXPECT_EQ(farewell_after(protocol::kProtocolVersion), "no free seat");
    EXPECT_EQ(farewell_after(std::nullopt), "no free seat");
}

TEST_F(Stream, TheReasonOutlivesAnOutage) {
    Player& player = game.join();
    game.run(1);
    player.set_path({.loss = 1});
    game.host().remove("default", "closing time");
    game.run(10);
    player.set_path({});
    game.run(5);
    EXPECT_EQ(player.connection.end_reason(), "closing time");
}

TEST(Feed, DismissesAClientThatIsFourMebibytesBehindTheRules) {
    protocol::Feed feed({}, [](protocol::ByteView) {}, {});
    const auto message = protocol::share(protocol::Bytes(protocol::GameMessage::kMaxFromServer));
    for (int sent = 0; sent < 64; ++sent) feed.send_game_message(message, {});
    EXPECT_FALSE(feed.is_dismissed());
    for (int sent = 0; sent < 2; ++sent) feed.send_game_message(message, {});
    EXPECT_THAT(feed.dismissal(), HasSubstr("too far behind"));
}

TEST(Feed, DismissesAClientOfAnotherVersionOrOneThatSendsJunk) {
    const auto dismissal_after = [](const protocol::Bytes& message) {
        protocol::Feed feed({}, [](protocol::ByteView) {}, {});
        protocol::Link client(1024, {});
        client.send_message(protocol::share(message));
        client.flush({}, {}, [&](protocol::ByteView packet) { feed.receive(packet, {}); });
        return feed.dismissal();
    };
    EXPECT_EQ(dismissal_after(write_message(protocol::ClientMessage{protocol::Hello{protocol::kProtocolVersion, 999}})),
              "");
    EXPECT_THAT(dismissal_after(write_message(protocol::ClientMessage{protocol::Hello{999, 1}})),
                HasSubstr("speaks version 999"));
    EXPECT_THAT(dismissal_after({1, 2, 3}), HasSubstr("could not read"));
    EXPECT_THAT(dismissal_after(protocol::Bytes(1025)), HasSubstr("over the limit"));
}

TEST_F(Stream, ASlowClientIsGivenThePresentInPlaceOfABacklog) {
    const Player& slow = game.join({.delay = 20ms, .bytes_per_second = 200'000}, spectator);
    game.run(1);
    sim::Random random;
    for (int i = 0; i < 80; ++i) {
        std::string noise(60'000, ' ');
        std::ranges::generate(noise, [&] { return static_cast<char>(random.next()); });
        game.session().submit({sim::SetData{"noise", noise}});
        game.run(1.0 / 60);
    }
    game.run(14);
    expect_same_world(slow);
    EXPECT_LT(slow.connection.statistics().bytes_received, 2'500'000U);
    EXPECT_EQ(slow.connection.statistics().structure_mismatches, 0U);
}

TEST(AreaOfInterest, FollowsASpectatorsViewpointAndStillDeliversFinalPoses) {
    const content::Scratch scratch;
    FakeGame game(yard(), scratch.folder() / "game.crlog", 1, {.interest_radius = 100});
    Player& near = game.join({}, spectator);
    Player& far = game.join({}, spectator);
    near.connection.set_viewpoint({250, 2, 10});
    far.connection.set_viewpoint({0, 2, 0});
    game.run(6);
    const sim::EntityId crate = *game.world().find_entity("far crate");
    const auto place_for = [&](const Player& one) {
        return shown_body(one, static_cast<std::uint32_t>(crate)).position;
    };
    game.session().submit({sim::SetVelocity{crate, {sim::Speed::of(15), {}, {}}}});
    double widest_gap = 0;
    game.run(8, [&] { widest_gap = std::max(widest_gap, distance(place_for(near), place_for(far))); });
    EXPECT_GT(widest_gap, 5) << "more than any tolerance, so it was not being followed";
    const sim::BodyId body{shown_body(far, static_cast<std::uint32_t>(crate)).id};
    EXPECT_LT(distance(place_for(far), protocol::real(game.world().motion(body).pose.position)), 0.001);
    EXPECT_LT(distance(place_for(far), place_for(near)), 0.002);
}

TEST_F(Stream, ContactsComeOnlyWhileTheyAreTurnedOnAndCarryTheLoad) {
    const Player& watcher = game.join({}, spectator);
    game.run(6);
    EXPECT_TRUE(watcher.connection.contacts().empty());
    EXPECT_GT(watcher.connection.statistics().server_tick_ms, 0);
    game.session().show_contacts(true);
    game.session().submit({sim::SetVelocity{*game.world().find_entity("far crate")}});
    game.run(0.3);
    double load = 0;
    for (const Contact& contact : watcher.connection.contacts()) {
        if (contact.position[0] > 200) {
            load += contact.force;
            EXPECT_NEAR(contact.position[1], 0, 0.02);
            EXPECT_NEAR(std::abs(contact.normal[1]), 1, 0.01);
        }
    }
    EXPECT_NEAR(load, 9810, 500);
    game.session().show_contacts(false);
    game.run(0.2);
    EXPECT_TRUE(watcher.connection.contacts().empty());
}

TEST_F(Stream, FlagsWaveOnTheClientWithoutABody) {
    const Player& watcher = game.join({}, spectator, {});
    game.run(1);
    ASSERT_EQ(watcher.connection.view().flags().size(), 1U);
    const auto tip = watcher.connection.view().flags()[0].vertices.back().position;
    game.run(0.5);
    const Flag& flag = watcher.connection.view().flags()[0];
    EXPECT_EQ(watcher.connection.view().find_entity(flag.entity)->name, "flag");
    EXPECT_LT(distance(flag.origin, {10, 5, 10}), 1e-6);
    EXPECT_EQ(flag.vertices.front().position, (std::array<float, 3>{}));
    EXPECT_NE(flag.vertices.back().position, tip);
}

/// Each seed is a game of joins, leaves, outages and changes of address on a bad network.
/// --gtest_shuffle --gtest_repeat=N tries N times as many others.
TEST(StreamUnderChaos, EndsWithNoMismatchAndALogThatVerifies) {
    const content::Scratch scratch;
    const std::uint64_t first_seed =
        GTEST_FLAG_GET(shuffle) ? ::testing::UnitTest::GetInstance()->random_seed() * 100 : 0;
    for (std::uint64_t seed = first_seed; seed < first_seed + 24; ++seed) {
        SCOPED_TRACE(seed);
        sim::Random random{seed};
        const auto bad_path = [&] {
            return PathConditions{1ms * random.below(120), 1ms * random.below(80), random.below(31) / 100.0,
                                  random.below(20) / 100.0};
        };
        const std::filesystem::path log = scratch.folder() / (std::to_string(seed) + ".crlog");
        FakeGame game(yard(), log, seed);
        for (int turn = 0; turn < 12; ++turn) {
            if (turn < 2 || random.below(3) == 0) {
                game.join(bad_path(),
                          turn == 0              ? alice
                          : random.below(2) == 0 ? spectator
                                                 : protocol::Ticket{"default"},
                          turn == 1 ? predicting : FakeGame::bot_options);
            } else if (Player& player =
                           *std::next(game.players().begin(),
                                      1 + random.below(static_cast<std::uint32_t>(game.players().size() - 1)));
                       random.below(4) == 0) {
                player.connection.leave();
            } else if (random.below(3) == 0) {
                game.change_address(player);
            } else {
                player.set_path(random.below(2) == 0 ? PathConditions{.loss = 1} : bad_path());
            }
            game.run(0.5);
        }
        std::ranges::for_each(game.players(), [](Player& player) { player.set_path({}); });
        std::set<std::uint64_t> recent;
        game.run(4.5);
        game.on_tick = [&] { recent.insert(game.world().structure().checksum()); };
        game.run(0.5);

        EXPECT_EQ(game.players().front().connection.status(), ClientStatus::kPlaying);
        for (const Player& player : game.players()) {
            const client::Connection& client = player.connection;
            EXPECT_EQ(client.statistics().structure_mismatches, 0U);
            EXPECT_THAT(client.end_reason(), ::testing::AnyOf("", "this client left", HasSubstr("no free seat"),
                                                              HasSubstr("closed"), HasSubstr("no longer has a place")));
            EXPECT_TRUE(client.status() == ClientStatus::kEnded || recent.contains(client.structure().checksum()));
        }
        EXPECT_LE(game.largest_datagram(), protocol::kMaxDatagramBytes);
        const sim::Tick ticks = game.session().close().tick;
        const server::Verification verified = server::verify_log(log);
        EXPECT_TRUE(verified.ok() && !verified.cut_off && verified.ticks() == ticks) << verified.problem;
    }
}

}  // namespace
}  // namespace crumple::testing
