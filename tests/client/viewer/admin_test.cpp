#include "client/viewer/session/admin.h"

#include <gtest/gtest.h>
#include <sys/socket.h>

#include "content/scene/commands.h"
#include "content/scene/load_scene.h"
#include "protocol/replication/real_numbers.h"
#include "sim/world/world.h"
#include "tests/content/support/scratch.h"
#include "tests/support/yard_scene.h"

namespace crumple::viewer {
namespace {

std::array<int, 2> socket_pair() {
    std::array<int, 2> ends{};
    if (socketpair(AF_UNIX, SOCK_SEQPACKET, 0, ends.data()) != 0) throw std::runtime_error("cannot make sockets");
    return ends;
}

class AdminActions : public ::testing::Test {
protected:
    /// Steps the world with what the admin has sent, as the HTTP route reads it. Gives how many bodies it then has.
    std::size_t apply() {
        std::vector<sim::Command> commands;
        while (const std::optional<Message> message = host_end.receive()) {
            commands.push_back(content::parse_command(message->text, [this](std::string_view name) {
                return std::optional(world.structure().entities().at(world.find_entity(name).value()));
            }));
        }
        EXPECT_FALSE(commands.empty());
        world.step(commands);
        for (const sim::Event& event : world.events()) {
            if (const auto* refused = std::get_if<sim::RefusedEvent>(&event.what)) ADD_FAILURE() << refused->reason;
        }
        return world.structure().bodies().size();
    }

    std::size_t click_the_wall(Tool::Kind kind) {
        admin.use({kind}, {{0, 1.5, 0}, kAhead}, 13.85F, {.name = "the \"wall\\"});
        return apply();
    }

    content::Scratch scratch;
    std::string text = content::replaced(std::string(crumple::testing::kYardScene), "\"wall\"", "'the \"wall\\'");
    sim::World world{content::load_scene(scratch.write("yard.toml", text).string()).scene};
    std::array<int, 2> ends = socket_pair();
    Channel viewer_end{ends[0]};
    Channel host_end{ends[1]};
    Admin admin{viewer_end};
};

TEST_F(AdminActions, EachToolBreaksAWallUnlessItIsTunedStrongAndRepairMendsIt) {
    const std::size_t whole = world.structure().bodies().size();
    for (const Tool::Kind kind : {Tool::Kind::kHit, Tool::Kind::kShoot, Tool::Kind::kBlast}) {
        EXPECT_GT(click_the_wall(kind), whole) << Tool::kNames[static_cast<int>(kind)];
        EXPECT_EQ(click_the_wall(Tool::Kind::kRepair), whole);
    }
    admin.tune({.strength = 20, .explosions = 0.05F});
    apply();
    EXPECT_EQ(click_the_wall(Tool::Kind::kBlast), whole);
}

TEST_F(AdminActions, ACarOnItsRoofIsSetUprightAndKeepsItsHeading) {
    // Half a turn about the diagonal between +X and +Z: upside down, and facing +X.
    admin.set_upright({.name = "car 1"}, {.position = {40, 1, 0}, .rotation = {0.7071F, 0, 0.7071F, 0}});
    apply();
    const auto& bodies = world.structure().bodies();
    const auto chassis = std::ranges::find(bodies, world.find_entity("car 1").value(),
                                           [](const auto& entry) { return entry.second.entity; });
    const sim::Quat rotation = world.motion(chassis->first).pose.rotation;
    EXPECT_NEAR(protocol::real(rotation.y) * protocol::real(rotation.w), 0.5, 0.001);
}

}  // namespace
}  // namespace crumple::viewer
