#include "server/replay/verify.h"
#include "tests/server/hosting/stream_fixture.h"

namespace crumple::testing {
namespace {

class Pavement : public Stream {
protected:
    Pavement() : Stream(scene()) {}

    static const sim::Scene& scene() {
        static const sim::Scene street = scene_of(R"(
body = [{ name = "ground", motion = "static", shape = { box = [600, 1, 600] }, position = [0, -0.5, 0] }]
character = [{ name = "walker" }]
vehicle = [{ name = "car", type = "sedan", position = [4, 0, 0], seat = false }]
command = [{ tick = 600, ragdoll = { target = "walker" } }]
)");
        return street;
    }

    Player& arrive() {
        Player& player = join_by_hand({.delay = 75ms}, {"default"}, {});
        game.run(2);
        return player;
    }

    static CharacterView person(Player& player) { return player.connection.view().characters().front(); }

    static double height_of(Player& player, std::string_view bone) {
        return std::ranges::find(person(player).bones, bone, &BonePose::name)->position[1];
    }
};

TEST_F(Pavement, ThePlayerWalksAtOnceAndIsAnimated) {
    Player& player = arrive();
    const double standing = height_of(player, "head");
    EXPECT_NEAR(standing, 1.58, 0.05);
    player.connection.set_input({.walk = {0, 1}});
    game.run(0.07);
    EXPECT_GT(own_car(player).position[2], 0.1);
    EXPECT_EQ(true_speed(own_car(player)), 0);
    double highest_foot = 0;
    game.run(1.5, [&] {
        highest_foot = std::max(highest_foot, height_of(player, "left_foot"));
        ASSERT_LT(player.connection.statistics().correction_m, 0.1);
    });
    EXPECT_NEAR(person(player).speed, 5, 0.05);
    EXPECT_GT(highest_foot, 0.25);
    player.connection.set_input({.posture = Posture::kCrouch});
    game.run(1);
    EXPECT_EQ(person(player).posture, Posture::kCrouch);
    EXPECT_LT(height_of(player, "head"), standing - 0.35);
}

TEST_F(Pavement, ThePlayerGetsInDrivesWithPredictionAndGetsOut) {
    Player& player = arrive();
    const auto hold = [&](const Input& input, double seconds) {
        player.connection.set_input(input);
        game.run(seconds);
    };
    hold({.walk = {1, 0}}, 1);
    hold({.use = true}, 0.5);
    EXPECT_EQ(person(player).vehicle, entity("car"));
    hold({.throttle = 1}, 2);
    EXPECT_GT(speed_of(shown_body(player, entity("car"))), 4);
    EXPECT_TRUE(shown_body(player, entity("car")).predicted);
    hold({.use = true}, 1);
    EXPECT_EQ(person(player).vehicle, std::nullopt);
}

TEST_F(Pavement, ALateJoinerSeesTheRagdollsBonesAndTheLogVerifies) {
    Player& player = arrive();
    game.run(14);
    Player& late = join_by_hand({}, spectator);
    game.run(1);
    expect_same_world(late);
    ASSERT_TRUE(person(late).down);
    const auto limb = std::ranges::find(late.connection.view().bodies(), "head", &Body::part);
    EXPECT_NEAR(height_of(late, "head"), limb->position[1], 0.13);
    EXPECT_EQ(person(late).ragdoll_blend, 1);

    player.connection.set_input({.jump = true});
    game.run(1.5, [&] { person(late); });
    EXPECT_EQ(person(late).ragdoll_blend, 0);
    EXPECT_NEAR(height_of(late, "head"), 1.58, 0.05);
    game.session().close();
    EXPECT_TRUE(server::verify_log(scratch.folder() / "game.crlog").ok());
}

class Harbour : public Stream {
protected:
    Harbour()
        : Stream(scene_of(R"(
body = [{ name = "quay", motion = "static", shape.box = [100, 1, 2000], position = [0, -0.5, 0], friction = 1 }]
water = [{ name = "sea", size = [400, 10, 2000], position = [260, -1, 0], waves = [{ height = 0.3 }] }]
vehicle = [
  { name = "boat", type = "boat", position = [200, -1, 0] },
  { name = "plane", type = "plane", position = [-20, 0, 0] },
  { name = "tank", type = "tank", position = [20, 0, 0] },
]
command = [{ tick = 30, impact = { target = "plane", point = [-20, 1, -3], direction = [0, 0, 1], speed = 12 } }]
)")) {}
};

TEST_F(Harbour, ALateJoinerSeesATankABoatAndAPlaneUnderWayAndTheLogVerifies) {
    for (int seat = 0; seat < 3; ++seat) join_by_hand().connection.set_input({.throttle = 1});
    game.run(4);
    Player& late = join_by_hand({}, spectator);
    game.run(1);
    EXPECT_TRUE(late.connection.structure().whole() == game.world().structure().whole());
    for (const char* name : {"boat", "plane", "tank"}) {
        const Body& shown = shown_body(late, entity(name));
        const double speed = true_speed(shown);
        EXPECT_GT(speed, 2) << name;
        EXPECT_NEAR(speed_of(shown), speed, 1) << name;
        const auto truth = protocol::real(game.world().motion(sim::BodyId{shown.id}).pose.position);
        EXPECT_LT(distance(shown.position, truth), 0.2 * speed) << name << " is shown up to 0.2 s in the past";
    }
    game.session().close();
    EXPECT_TRUE(server::verify_log(scratch.folder() / "game.crlog").ok());
}

}  // namespace
}  // namespace crumple::testing
