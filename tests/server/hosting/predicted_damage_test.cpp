// What a player sees and hears of their own crash into a wall, 150 ms from the server.
#include <fmt/format.h>

#include "client/math/vectors.h"
#include "client/scene/archetype.h"
#include "client/scene/shown_scene.h"
#include "sim/breakables/breakable_state.h"
#include "tests/server/hosting/stream_fixture.h"
#include "tests/support/side_impact.h"

namespace crumple::testing {
namespace {

using namespace sim::literals;

struct CrashSite {
    std::string more;
    std::string floor = "shape.box = [200, 1, 200], position = [0, -0.5, 0]";
    std::string wall =
        "breakable = [{ name = 'wall', shape.box = [6, 2, 0.25], position = [0, 1, 0], material = 'brick', "
        "fracture.pieces = 30 }]";
};

/// A car that rolls into a wall after two seconds, and a tally of each frame that its driver is shown.
class WatchedCrash {
public:
    explicit WatchedCrash(const CrashSite& site = {}, const PathConditions& path = {.delay = 75ms},
                          std::uint64_t seed = 1)
        : scene(load(site)),
          game(scene, scratch.folder() / "game.crlog", seed),
          player(game.join(path, {"default"}, predicting)),
          view(player.connection.view()),
          wall(static_cast<std::uint32_t>(*game.world().find_entity("wall"))) {
        player.driver.reset();
        game.on_tick = [this] {
            for (const sim::Event& event : game.world().events()) {
                const auto* broken = std::get_if<sim::BreakEvent>(std::get_if<sim::BreakableEvent>(&event.what));
                if (broken != nullptr) servers_breaks.insert(broken->group);
            }
        };
    }

    void run(double seconds) {
        game.run(seconds, [this] {
            ++frame;
            if (view.bodies().size() >= 2) look();
        });
    }

    void run_until_a_piece_moves() {
        while (!first_moved && frame < 300) run(1.0 / 60);
        ASSERT_TRUE(first_moved.has_value());
    }

    /// Once all is still, the picture is the server's, with nothing of the prediction in it.
    void expect_to_settle() {
        player.connection.set_input({.brake = 1, .handbrake = true});
        const sim::Structure& truth = game.world().structure();
        const auto is_still = [&](const Body& body) {
            return body.entity == wall ? body.at_rest && !body.predicted : speed_of(body) < 0.05;
        };
        run(1.5);
        for (int waits = 0; waits < 8 && !std::ranges::all_of(view.bodies(), is_still); ++waits) run(0.5);
        EXPECT_EQ(player.connection.scene().structure().checksum(), truth.checksum());
        ASSERT_EQ(view.bodies().size(), truth.bodies().size());
        for (const Body& body : view.bodies()) {
            EXPECT_LT(distance(body.position, protocol::real(game.world().motion(sim::BodyId{body.id}).pose.position)),
                      0.1);
        }
    }

    content::Scratch scratch;
    sim::Scene scene;
    FakeGame game;
    Player& player;
    const View& view;
    std::uint32_t wall;

    int frame = 0;
    std::optional<int> first_slowed;
    std::optional<int> first_moved;
    std::optional<int> first_dented;
    std::optional<int> first_heard;
    /// Of any piece's centre between two frames, and of any node of the car's lattice toward its undented place.
    double greatest_jump = 0;
    double greatest_undenting = 0;
    /// Of the predicted pieces' centres.
    double lowest = 0;
    std::size_t fewest_drawn = SIZE_MAX;
    std::size_t most_drawn = 0;
    std::multiset<sim::GroupIndex> servers_breaks;
    std::vector<Hit> hits;
    std::map<std::uint32_t, std::array<double, 3>> places;

private:
    sim::Scene load(const CrashSite& site) const {
        scratch.write("floor.obj", "v -99 0 -99\nv -99 0 99\nv 99 0 99\nv 99 0 -99\nf 1 2 3\nf 1 3 4\n");
        const std::string text = fmt::format(
            "body = [{{ name = 'ground', motion = 'static', {} }}]\n"
            "vehicle = [{{ name = 'car', type = 'sedan', position = [0, 0, -38], velocity = [0, 0, 18] }}]\n{}\n{}",
            site.floor, site.wall, site.more);
        return content::load_scene(scratch.write("scene.toml", text).string()).scene;
    }

    void look() {
        const double speed = speed_of(own_car(player));
        if (!first_slowed && own_car(player).position[2] > -8 && speed < speed_ - 0.25) first_slowed = frame;
        speed_ = speed;
        for (const Hit& hit : view.hits()) {
            hits.push_back(hit);
            if (!first_heard && (hit.kind == Hit::Kind::kBreak || hit.kind == Hit::Kind::kShatter)) first_heard = frame;
        }
        double depth = 0;
        for (const DentLattice& lattice : view.lattices()) {
            for (const std::array<float, 3>& offset : lattice.offsets)
                depth = std::max<double>(depth, std::hypot(offset[0], offset[1], offset[2]));
        }
        if (!first_dented && depth > 0.005) first_dented = frame;
        greatest_undenting = std::max(greatest_undenting, std::exchange(depth_, depth) - depth);
        look_at_pieces();
    }

    void look_at_pieces() {
        std::map<std::uint32_t, std::array<double, 3>> now;
        for (const Body& body : view.bodies()) {
            if (body.entity != wall) continue;
            const client::SceneBody& row = *player.connection.scene().find(sim::BodyId{body.id});
            for (const sim::GroupIndex group : row.groups) {
                const client::Box bounds = client::solid_bounds(*row.archetype->blueprint, group);
                if (bounds.empty()) continue;
                const std::array place = client::frame_of(body).to_world(bounds.centre());
                EXPECT_TRUE(now.try_emplace(group, place).second)
                    << "piece " << group << " is twice in frame " << frame;
                if (body.predicted) lowest = std::min(lowest, place[1]);
            }
        }
        for (const auto& [group, place] : now) {
            const double jump = places.contains(group) ? distance(place, places.at(group)) : 0;
            if (!first_moved && jump > 0.005) first_moved = frame;
            greatest_jump = std::max(greatest_jump, jump);
        }
        fewest_drawn = std::min(fewest_drawn, now.size());
        most_drawn = std::max(most_drawn, now.size());
        places = std::move(now);
    }

    double speed_ = 0;
    double depth_ = 0;
};

/// The car's own 18 m/s, in a frame.
constexpr double kGreatestPieceJump = 0.3;

void expect_smooth_and_whole(const WatchedCrash& crash) {
    EXPECT_LT(crash.greatest_jump, kGreatestPieceJump);
    EXPECT_LT(crash.greatest_undenting, 0.06);
    EXPECT_EQ(crash.fewest_drawn, crash.most_drawn);
}

void expect_to_break_at_once(WatchedCrash& crash) {
    crash.run_until_a_piece_moves();
    // By then every piece is the server's, and a jump would be the stream's own, after a lost sample.
    crash.run(1.5);
    expect_smooth_and_whole(crash);
    crash.expect_to_settle();
    ASSERT_TRUE(crash.first_slowed && crash.first_moved && crash.first_dented && crash.first_heard);
    EXPECT_LE(*crash.first_moved, *crash.first_slowed);
    EXPECT_LE(*crash.first_dented, *crash.first_slowed + 1);
    EXPECT_EQ(crash.first_heard, crash.first_moved);
    EXPECT_EQ(crash.player.connection.statistics().structure_mismatches, 0U);

    std::multiset<sim::GroupIndex> heard;
    std::size_t count = 0;
    for (const Hit& hit : crash.hits) {
        if (hit.kind != Hit::Kind::kBreak) continue;
        count += hit.count;
        if (hit.count == 1) heard.insert(hit.group.value());
    }
    for (const sim::GroupIndex group : heard) {
        EXPECT_LE(heard.count(group), std::max<std::size_t>(crash.servers_breaks.count(group), 1)) << group;
    }
    EXPECT_LE(count, crash.servers_breaks.size() * 3 / 2);
    EXPECT_GE(count, crash.servers_breaks.size() * 2 / 3);
}

TEST(PredictedDamage, BricksMoveAndTheCarDentsInTheFrameInWhichItSlows) {
    WatchedCrash crash;
    crash.run_until_a_piece_moves();
    std::map<std::uint32_t, std::set<std::uint32_t>> drawn_in;
    for (const Drawable& drawable : crash.view.drawables()) {
        if (drawable.entity == crash.wall) drawn_in[drawable.index].insert(drawable.body);
    }
    EXPECT_EQ(drawn_in.size(), 30U);
    EXPECT_TRUE(std::ranges::all_of(drawn_in, [](const auto& piece) { return piece.second.size() == 1; }));
    EXPECT_TRUE(std::ranges::any_of(
        drawn_in, [&](const auto& piece) { return crash.view.find_body(*piece.second.begin())->predicted; }));
    EXPECT_TRUE(crash.servers_breaks.empty());
    expect_to_break_at_once(crash);
}

TEST(PredictedDamage, NoPieceSinksThroughAMeshFloor) {
    WatchedCrash crash({.floor = "shape.mesh = 'floor.obj'"});
    expect_to_break_at_once(crash);
    expect_smooth_and_whole(crash);
    EXPECT_GT(crash.lowest, -0.05);
}

TEST(PredictedDamage, HoldsThroughLossAndJitter) {
    for (const std::uint64_t seed : {1, 2}) {
        SCOPED_TRACE(seed);
        WatchedCrash crash({}, {.delay = 65ms, .jitter = 20ms, .loss = 0.1}, seed);
        expect_to_break_at_once(crash);
    }
}

// Clients are not told of a change of flags.
TEST(PredictedDamage, PiecesGlideBackIntoAWallThatHeld) {
    WatchedCrash crash;
    crash.run(1.5);
    const auto built = crash.places;
    crash.run_until_a_piece_moves();
    // The server's car has yet to reach it.
    crash.game.session().submit(
        {sim::BreakableCommand{sim::SetBreakableFlags{sim::EntityId{crash.wall}, {.no_breaking = true}}}});
    crash.expect_to_settle();
    expect_smooth_and_whole(crash);
    EXPECT_TRUE(crash.servers_breaks.empty());
    EXPECT_EQ(crash.places, built);
}

TEST(PredictedDamage, PiecesChangeCourseIfABlastGotThereFirst) {
    WatchedCrash crash;
    crash.run_until_a_piece_moves();
    crash.game.session().submit({sim::Explode{protocol::fixed_vector<sim::Coordinate>(std::array{0.5, 1.2, -0.4}), 1_m,
                                              2.5_m, sim::ImpulsePerArea::of(3'000)}});
    crash.expect_to_settle();
    expect_smooth_and_whole(crash);
    EXPECT_GT(crash.servers_breaks.size(), 15U);
}

TEST(PredictedDamage, ADentEasesOutAndPiecesReturnIfTheCrashNeverHappens) {
    WatchedCrash crash;
    crash.run_until_a_piece_moves();
    crash.game.session().submit({sim::SetVelocity{*crash.game.world().find_entity("car")}});
    crash.expect_to_settle();
    expect_smooth_and_whole(crash);
    EXPECT_TRUE(crash.first_dented.has_value());
    EXPECT_TRUE(crash.servers_breaks.empty());
}

TEST(PredictedDamage, OutlastsARepairARemovalAResyncAndAChangeOfScene) {
    enum class Upset { kRepair, kRemoval, kResync, kChange };
    for (const Upset upset : {Upset::kRepair, Upset::kRemoval, Upset::kResync, Upset::kChange}) {
        SCOPED_TRACE(static_cast<int>(upset));
        WatchedCrash crash;
        crash.run_until_a_piece_moves();
        if (upset == Upset::kResync)
            const_cast<sim::Structure&>(crash.player.connection.structure()).apply({.data = {{"stray", "record"}}});
        crash.run(0.5);
        if (upset == Upset::kRepair) crash.game.session().submit({sim::Repair{sim::EntityId{crash.wall}}});
        if (upset == Upset::kRemoval) crash.game.session().submit({sim::Remove{sim::EntityId{crash.wall}}});
        if (upset == Upset::kChange) {
            crash.game.start_server(crash.scene, crash.scratch.folder() / "next.crlog", {},
                                    {crash.game.session().lineage().id, 1});
            crash.run(2);
        }
        crash.expect_to_settle();
        EXPECT_EQ(crash.player.connection.statistics().structure_mismatches, upset == Upset::kResync ? 1U : 0U);
        EXPECT_EQ(crash.fewest_drawn, upset == Upset::kRemoval ? 0 : crash.most_drawn);
    }
}

TEST(PredictedDamage, AJoinerBreaksWhatABlastHasLeftOfAWall) {
    WatchedCrash crash({.more = "command = [{ tick = 0, explode = { position = [2.6, 1.8, -0.3], inner_radius = 0.5, "
                                "outer_radius = 1, impulse = 5000 } }]"});
    crash.run(1.5);
    ASSERT_GT(crash.servers_breaks.size(), 0U);
    crash.greatest_jump = 0;
    crash.first_heard.reset();
    crash.run(1.5);
    EXPECT_LE(crash.first_heard.value(), crash.first_slowed.value());
    crash.expect_to_settle();
    expect_smooth_and_whole(crash);
}

TEST(PredictedDamage, DebrisFliesAtOnceAndIsThenLeftToTheEffects) {
    WatchedCrash crash({.more = "world.debris_size = 2"});
    crash.run(3);
    crash.expect_to_settle();
    EXPECT_LE(crash.first_moved.value(), crash.first_slowed.value());
    EXPECT_LT(crash.greatest_jump, kGreatestPieceJump);
    EXPECT_GT(crash.lowest, -0.05);
    EXPECT_LT(crash.fewest_drawn, crash.most_drawn);
}

TEST(PredictedDamage, APaneShattersOnceAsTheCarReachesIt) {
    WatchedCrash crash({.wall = "pane = [{ name = 'wall', size = [4, 2], position = [0, 1, 0] }]"});
    while (!crash.first_heard && crash.frame < 300) crash.run(1.0 / 60);
    EXPECT_NEAR(own_car(crash.player).position[2], -2.3, 0.5);
    crash.game.run(1, [&] {
        EXPECT_EQ(std::ranges::count(crash.view.panes(), crash.wall, &PaneState::entity), 1);
        for (const PaneState& pane : crash.view.panes())
            EXPECT_TRUE(pane.entity != crash.wall || pane.state == PaneState::State::kOpen);
        for (const Hit& hit : crash.view.hits())
            EXPECT_FALSE(hit.entity == crash.wall && hit.kind == Hit::Kind::kShatter);
    });
    crash.expect_to_settle();
}

}  // namespace
}  // namespace crumple::testing
