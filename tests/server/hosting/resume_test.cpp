#include "tests/server/hosting/stream_fixture.h"
#include "tests/support/side_impact.h"

namespace crumple::testing {
namespace {

class Resume : public Stream {
protected:
    Resume() {
        player.connection.set_input({.throttle = -0.3F, .steer = 0.5F});
        game.run(2);
        seat = player.connection.seat();
    }

    /// Within 5 s the stream flows and input is obeyed. The picture may cut to the present once, and never rushes.
    void expect_recovery() {
        int cuts = 0;
        double shown = player.connection.tick();
        game.run(5, [&] { cuts += player.connection.tick() - std::exchange(shown, player.connection.tick()) > 1.2; });
        EXPECT_LE(cuts, 1);
        ASSERT_EQ(player.connection.status(), ClientStatus::kPlaying) << player.connection.end_reason();
        EXPECT_EQ(player.connection.seat(), seat);
        EXPECT_NEAR(shown, static_cast<double>(game.world().tick()), 12);
        EXPECT_GT(true_speed(own_car(player)), 1);
        const LinkStatistics link = player.connection.statistics();
        EXPECT_TRUE(!link.resuming && link.structure_mismatches == 0 && own_car(player).predicted);
        EXPECT_LT(link.correction_m, 0.05);
        EXPECT_EQ(game.host().connection_count(), 1U);
    }

    const PathConditions path{.delay = 50ms};
    Player& player = join_by_hand(path, {"default"}, predicting);
    std::optional<std::uint32_t> seat;
};

TEST_F(Resume, FromAnotherAddress) {
    game.change_address(player);
    expect_recovery();
    EXPECT_EQ(player.connection.statistics().resumes, 1U);
    EXPECT_EQ(game.session().status().totals.resumes, 1U);
}

TEST_F(Resume, AShortOutageNeedsNoNewConnection) {
    player.set_path({.loss = 1});
    game.run(10);
    EXPECT_TRUE(player.connection.statistics().resuming);
    player.set_path(path);
    expect_recovery();
    EXPECT_EQ(player.connection.statistics().resumes, 0U);
}

TEST_F(Resume, AfterTheConnectionHasTimedOutAndNobodyTookTheSeat) {
    player.set_path({.loss = 1});
    game.run(25);
    EXPECT_EQ(game.session().status().players, 0U);
    Player& other = join_by_hand();
    game.run(0.5);
    EXPECT_NE(other.connection.seat(), seat);
    other.connection.leave();
    player.set_path(path);
    expect_recovery();
    EXPECT_EQ(game.session().status().players, 1U);
}

TEST_F(Resume, AStallCostsNoJumpOfTheOwnCar) {
    game.stall_server(500ms);
    auto place = own_car(player).position;
    game.run(3, [&] {
        const double step = distance(std::exchange(place, own_car(player).position), own_car(player).position);
        EXPECT_LT(step * 60, 1.3 * speed_of(own_car(player)) + 0.3);
    });
    expect_recovery();
}

TEST_F(Resume, NotOnceTheHoldHasRunOut) {
    player.set_path({.loss = 1});
    game.run(61);
    EXPECT_EQ(player.connection.end_reason(), "the server stopped answering");
    const Player& next = join_by_hand();
    game.run(0.5);
    EXPECT_EQ(next.connection.seat(), seat);
}

TEST_F(Resume, IntoALaterEpochWithTheSameSeat) {
    const Player& second = join_by_hand(path);
    game.run(1);
    const auto second_seat = second.connection.seat();
    player.set_path({.loss = 1});
    game.start_server(yard(), scratch.folder() / "again.crlog", {}, {game.session().lineage().id, 1});
    game.run(3);
    EXPECT_EQ(second.connection.status(), ClientStatus::kPlaying);
    EXPECT_EQ(second.connection.seat(), second_seat) << "and not the first free one";
    EXPECT_NEAR(second.connection.tick(), static_cast<double>(game.world().tick()), 12);
    game.players().back().connection.leave();
    player.set_path(path);
    expect_recovery();
}

TEST_F(Resume, NotIntoAnotherSessionOfTheSameName) {
    game.start_server(yard(), scratch.folder() / "again.crlog", {});
    game.run(2);
    EXPECT_THAT(player.connection.end_reason(), HasSubstr("no longer has a place"));
}

TEST_F(Stream, APlayerWhoWasReplacedCannotResumeIntoTheSeat) {
    Player& first = join_by_hand({}, alice);
    game.run(1);
    first.set_path({.loss = 1});
    const Player& second = join_by_hand({}, alice);
    game.run(3);
    first.set_path({});
    game.run(1);
    EXPECT_EQ(first.connection.status(), ClientStatus::kEnded);
    EXPECT_EQ(second.connection.status(), ClientStatus::kPlaying);
}

}  // namespace
}  // namespace crumple::testing
