// A game in C that hosts its own session, and joins it.
#include <thread>

#include <gmock/gmock.h>

#include "crumple/c_api.h"
#include "crumple/server_c.h"
#include "tests/client/drawing/local_scene.h"

namespace crumple::client {
namespace {

TEST(CHostingThreaded, RunsAScenesScriptAndReportsItsProblems) {
    const content::Scratch scratch;
    scratch.write("game.lua", R"(
        function on_join(game, player) game:set_player_data(player, "name", player.name) end
        function on_message(game, player, message)
          if message == "end" then game:finish("over") else error("no such message") end
        end)");
    const std::string scene = scratch.write(
        "game.toml", "rules.script = 'game.lua'\nvehicle = [{ name = 'car', type = 'sedan' }]" + std::string(kFloor));
    const crumple_local_server_options options{.scene = scene.c_str(), .listen = ""};
    std::array<char, 256> text{};
    const std::unique_ptr<crumple_local_server, decltype(&crumple_local_server_destroy)> server(
        crumple_local_server_create(&options, sizeof options, text.data(), text.size()), crumple_local_server_destroy);
    ASSERT_NE(server, nullptr) << text.data();

    std::array<std::uint8_t, CRUMPLE_TOKEN_BYTES> token{};
    const crumple_token_options ann{.player = "ann"};
    EXPECT_EQ(crumple_local_server_token(server.get(), &ann, sizeof ann, token.data(), 100, text.data(), text.size()),
              0);
    EXPECT_STREQ(text.data(), "a token needs room for 2048 bytes");
    ASSERT_EQ(crumple_local_server_token(server.get(), &ann, sizeof ann, token.data(), token.size(), nullptr, 0), 1);
    const std::unique_ptr<crumple_client, decltype(&crumple_client_destroy)> client(
        crumple_client_create(token.data(), token.size(), nullptr, 0, nullptr, 0), crumple_client_destroy);
    const auto play_until = [&](const auto& is_done) {
        for (int frame = 0; frame < 3'000; ++frame) {
            crumple_client_update(client.get());
            if (is_done()) return true;
            std::this_thread::sleep_for(std::chrono::milliseconds(10));
        }
        return false;
    };
    const auto say = [&](std::string_view words) {
        return crumple_client_send_message(client.get(), reinterpret_cast<const uint8_t*>(words.data()), words.size());
    };

    crumple_data_item item{};
    ASSERT_TRUE(play_until([&] {
        return crumple_client_status(client.get()) == CRUMPLE_STATUS_PLAYING &&
               crumple_client_all_own_data(client.get(), &item, 1, sizeof item) == 1;
    }));
    EXPECT_EQ(std::string(item.key) + "=" + std::string(item.value, item.value_size), "name=ann");

    ASSERT_EQ(say("hello"), 1);
    EXPECT_TRUE(play_until([&] {
        return crumple_local_server_take_problem(server.get(), text.data(), text.size()) == 1 &&
               std::string_view(text.data()).find("no such message") != std::string_view::npos;
    }));
    EXPECT_EQ(crumple_local_server_is_running(server.get()), 1);
    ASSERT_EQ(say("end"), 1);
    EXPECT_TRUE(play_until([&] { return crumple_local_server_is_running(server.get()) == 0; }));
}

TEST(CHosting, FailsWithAMessageAndTakesNull) {
    std::array<char, 256> text{};
    const crumple_local_server_options options{.scene = "missing.toml"};
    EXPECT_EQ(crumple_local_server_create(&options, sizeof options, text.data(), text.size()), nullptr);
    EXPECT_THAT(text.data(), ::testing::HasSubstr("missing.toml"));
    EXPECT_EQ(crumple_local_server_token(nullptr, nullptr, 0, nullptr, 0, nullptr, 0), 0);
    EXPECT_EQ(crumple_local_server_is_running(nullptr), 0);
    EXPECT_EQ(crumple_local_server_take_problem(nullptr, text.data(), text.size()), 0);
    EXPECT_STREQ(text.data(), "");
    crumple_local_server_destroy(nullptr);
}

}  // namespace
}  // namespace crumple::client
