#include "crumple/playback.h"
#include "server/replay/verify.h"
#include "server/world/past_poses.h"
#include "sim/world/snapshot.h"
#include "tests/content/support/grid_files.h"
#include "tests/server/hosting/stream_fixture.h"

namespace crumple::testing {
namespace {

TEST(HostedTerrain, ReachesALateJoinerWhoPredictsOnItAndIsInTheLog) {
    const content::Scratch scratch;
    scratch.write("land.r16", content::r16_file(513, content::hill_share));
    const sim::Scene scene = content::load_scene(scratch
                                                     .write("scene.toml", R"(
        body = [{ name = "land", motion = "static", shape = { heightfield = "land.r16", size = [512, 4, 512] } }]
        vehicle = [{ name = "car", type = "sedan", position = [-200, 4, -200] }])")
                                                     .string())
                                 .scene;
    const std::filesystem::path log = scratch.folder() / "game.crlog";
    {
        FakeGame game(scene, log);
        game.run(1);
        Player& player = game.join({.delay = 40ms}, {"default"}, {});
        player.driver.reset();
        game.run(3);
        ASSERT_EQ(player.connection.status(), ClientStatus::kPlaying);
        EXPECT_TRUE(player.connection.assets() == game.world().assets());
        player.connection.set_input({.throttle = 1});
        game.run(2, [&] { ASSERT_LT(player.connection.statistics().correction_m, 0.1); });
        EXPECT_TRUE(own_car(player).predicted);
        EXPECT_GT(speed_of(own_car(player)), 3);
        // With no viewpoint, the detail is at the seat.
        const View& view = player.connection.view();
        const auto is_fine_and_near = [&](const Drawable& drawable) {
            const RenderMesh& mesh = *view.find_mesh(drawable.mesh);
            return mesh.high[0] - mesh.low[0] == 32 && mesh.low[0] == -224;
        };
        EXPECT_TRUE(std::ranges::any_of(view.drawables(), is_fine_and_near));
        EXPECT_LT(view.drawables().size(), 128U);
    }
    EXPECT_TRUE(server::verify_log(log).ok());
    EXPECT_GT(Playback(log.string()).view().drawables().size(), 255U);
}

TEST(PastRays, MeetATyreWhereThePlayerSawIt) {
    sim::World world(scene_of(R"(
        body = [{ name = "ground", motion = "static", shape.box = [600, 1, 600], position = [0, -0.5, 0] }]
        vehicle = [{ name = "car", type = "sedan", velocity = [0, 0, 20] }])"));
    server::PastPoses past(world);
    for (int tick = 0; tick < 20; ++tick) {
        world.step();
        past.observe(world);
    }
    // Under the chassis, through where the front left wheel began.
    const sim::WorldPoint from = protocol::fixed_vector<sim::Coordinate>(std::array{5.0, 0.1, 1.35});
    const sim::WorldPoint until = protocol::fixed_vector<sim::Coordinate>(std::array{0.0, 0.1, 1.35});
    const auto answer = [&](const sim::Command& command, double tick) {
        sim::World copy(world.snapshot());
        copy.step(std::array{past.judge(world, command, tick, sim::EntityId::kNone)});
        return std::get<sim::RaycastEvent>(copy.events().front().what);
    };
    for (const sim::Command& command :
         {sim::Command{sim::Raycast{from, until}}, sim::Command{sim::Shot{from, until}}}) {
        EXPECT_EQ(answer(command, 0).hit, world.find_entity("car"));
        EXPECT_NEAR(protocol::real(answer(command, 0).point.x), 0.885, 0.005);
        EXPECT_EQ(answer(command, 20).hit, sim::EntityId::kNone);
    }
}

}  // namespace
}  // namespace crumple::testing
