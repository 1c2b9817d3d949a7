#pragma once

#include <gmock/gmock.h>

#include "client/math/from_fixed.h"
#include "content/scene/load_scene.h"
#include "tests/content/support/scratch.h"
#include "tests/support/error_meter.h"
#include "tests/support/yard_scene.h"

namespace crumple::testing {

using namespace std::chrono_literals;
using protocol::PathConditions;
using protocol::Role;
using ::testing::HasSubstr;
using Player = FakeGame::Player;

inline const protocol::Ticket spectator{"default", Role::kSpectator};
inline const protocol::Ticket alice{"default", Role::kPlayer, "alice"};

inline sim::Scene scene_of(std::string_view text) {
    return content::load_scene(content::Scratch().write("scene.toml", text).string()).scene;
}

inline const sim::Scene& yard() {
    static const sim::Scene scene = scene_of(kYardScene);
    return scene;
}

inline const Body& shown_body(const Player& player, std::optional<std::uint32_t> entity) {
    const auto is_main = [&](const Body& body) { return body.entity == entity && body.part.empty(); };
    return *std::ranges::find_if(player.connection.view().bodies(), is_main);
}

inline const Body& own_car(const Player& player) { return shown_body(player, player.connection.seat()); }

inline double speed_of(const Body& body) { return std::hypot(body.velocity[0], body.velocity[2]); }

class Stream : public ::testing::Test {
protected:
    explicit Stream(const sim::Scene& scene = yard()) : game(scene, scratch.folder() / "game.crlog") {}

    std::uint32_t entity(std::string_view name) { return static_cast<std::uint32_t>(*game.world().find_entity(name)); }

    Player& join_by_hand(const PathConditions& path = {}, const protocol::Ticket& ticket = {"default"},
                         const ClientOptions& options = FakeGame::bot_options) {
        Player& player = game.join(path, ticket, options);
        player.driver.reset();
        return player;
    }

    /// The server's own figure, which a client that is cut off cannot show.
    double true_speed(const Body& body) {
        return protocol::real_length(game.world().motion(sim::BodyId{body.id}).velocity);
    }

    /// For a world that has come to rest.
    void expect_same_world(const Player& player) {
        const sim::Structure& truth = game.world().structure();
        const View& view = player.connection.view();
        EXPECT_TRUE(player.connection.structure().whole() == truth.whole());
        EXPECT_TRUE(player.connection.assets() == game.world().assets());
        EXPECT_EQ(view.entities().size(), truth.entities().size());
        ASSERT_EQ(view.bodies().size(), truth.bodies().size());
        for (const Body& body : view.bodies()) {
            const sim::BodyMotion motion = game.world().motion(sim::BodyId{body.id});
            EXPECT_LT(distance(body.position, protocol::real(motion.pose.position)), motion.asleep ? 0.001 : 0.03)
                << body.part;
            if (body.is_static) {
                EXPECT_EQ(body.rotation, client::floats(motion.pose.rotation));
            }
        }
    }

    content::Scratch scratch;
    FakeGame game;
};

}  // namespace crumple::testing
