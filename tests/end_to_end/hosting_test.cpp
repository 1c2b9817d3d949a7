// The real program, in several processes, over real sockets.
#include <chrono>
#include <thread>

#include <gmock/gmock.h>

#include "content/text/value.h"
#include "crumple/client.h"
#include "protocol/transport/crypto.h"
#include "tests/content/support/scratch.h"
#include "tests/support/process.h"
#include "tests/support/yard_scene.h"

namespace crumple::testing {
namespace {

using ::testing::HasSubstr;
using Arguments = std::vector<std::string>;

Process::Result crumple(Arguments arguments) {
    arguments.insert(arguments.begin(), CRUMPLE_PROGRAM);
    return Process(arguments).wait();
}

content::Value json_of(const Process::Result& result) { return content::parse_json(result.output, "the output"); }

double number(const content::Value& json, std::string_view key) {
    const content::Value* value = json.find(key);
    return value != nullptr ? value->number().value_or(-1) : -1;
}

class EndToEnd : public ::testing::Test {
protected:
    /// Returns once it is ready.
    void serve(std::string_view scene, const Arguments& extra = {"--open"}) {
        Arguments arguments = {CRUMPLE_PROGRAM, "serve",       scratch.write("my scene.toml", scene),
                               "--listen",      "127.0.0.1:0", "--http",
                               "127.0.0.1:0",   "--data",      data};
        arguments.insert(arguments.end(), extra.begin(), extra.end());
        const std::string line = server.emplace(arguments).read_line();
        ASSERT_THAT(line, HasSubstr("http://"));
        url = line.substr(line.find("http://"));
        url.pop_back();
        udp_port = std::to_string(std::stoi(line.substr(line.find("127.0.0.1:") + 10)));
    }

    Process::Result bots(Arguments arguments) const {
        arguments.insert(arguments.begin(), {"bots", url, "--json"});
        return crumple(arguments);
    }

    std::string only_log() const {
        std::vector<std::string> logs;
        for (const auto& entry : std::filesystem::directory_iterator(data)) {
            if (entry.path().extension() == ".crlog") {
                logs.push_back(entry.path());
            }
        }
        EXPECT_EQ(logs.size(), 1U);
        return logs.at(0);
    }

    void play_and_verify(int count, int stop_signal) {
        const Process::Result played = bots({"--count", std::to_string(count), "--seconds", "4", "--latency", "60",
                                             "--jitter", "20", "--loss", "3", "--predict"});
        ASSERT_EQ(played.exit_code, 0) << played.output;
        const content::Value report = json_of(played);
        EXPECT_EQ(number(report, "connected"), count);
        EXPECT_EQ(number(report, "structure_mismatches"), 0);
        EXPECT_EQ(number(report, "seat_changes"), 0);
        EXPECT_GT(number(*report.find("down_kbps"), "mean"), 1);
        EXPECT_GT(number(*report.find("join_ms"), "max"), 3 * 60) << "a join takes three round trips";
        ASSERT_EQ(server->stop(stop_signal).exit_code, 0);

        const Process::Result threaded = crumple({"replay", "verify", only_log(), "--threads", "3", "--json"});
        const Process::Result scalar = crumple({"replay", "verify", only_log(), "--simd", "scalar", "--json"});
        ASSERT_EQ(threaded.exit_code + scalar.exit_code, 0);
        EXPECT_GT(number(json_of(scalar), "ticks"), 0);
        EXPECT_THAT(scalar.output, HasSubstr("\"cut_off\": false"));
        EXPECT_THAT(threaded.output, HasSubstr(*json_of(scalar).find("hash")->as<std::string>()));
    }

    content::Scratch scratch;
    std::string data = scratch.folder() / "new data";
    std::optional<Process> server;
    std::string url;
    std::string udp_port;
};

TEST_F(EndToEnd, AServedSceneIsPlayedAndItsLogVerifiesAnotherWay) {
    serve(kYardScene);
    play_and_verify(3, SIGTERM);
}

TEST_F(EndToEnd, SoIsOneWithCarsOnAnImportedLevel) {
    const std::string level = CRUMPLE_SOURCE_DIR "/../shared/models/levels/kenney_track_corner/track-corner.glb";
    if (!std::filesystem::exists(level)) {
        GTEST_SKIP() << "the shared models are not here";
    }
    serve(content::replaced(R"(
        body = [{ name = "track", motion = "static", shape = { mesh = 'LEVEL', scale = 4 } }]
        vehicle = [{ name = "a", type = "sedan", position = [-3, 1, 0] }, { name = "b", type = "sedan", position = [3, 1, 0] }]
    )",
                            "LEVEL", level));
    play_and_verify(2, SIGINT);
}

TEST_F(EndToEnd, TheExampleIssuersTokenAdmitsANamedPlayer) {
    const std::string key = scratch.write("key", std::string(32, 'k'));
    serve(kYardScene, {"--key-file", key, "--token-lifetime", "600", "--protocol-id", "7"});
    const std::string issuer = CRUMPLE_SOURCE_DIR "/examples/issue_token.py";
    const Process::Result issued =
        Process({issuer, key, "127.0.0.1", udp_port, "--player", "alice", "--lifetime", "600", "--protocol-id", "7"})
            .wait();
    Client client(protocol::from_base64(issued.output).value());
    const auto holder = [&] { return client.data("seat/" + std::to_string(client.seat().value_or(0))); };
    while (client.status() != ClientStatus::kEnded && holder().empty()) {
        std::this_thread::sleep_for(std::chrono::milliseconds(5));
        client.update();
    }
    EXPECT_EQ(holder(), "player:alice") << client.end_reason();
}

TEST_F(EndToEnd, BotsThatCannotJoinExitWithOne) {
    serve(kYardScene, {});
    const Arguments brief = {"--count", "4", "--seconds", "2"};
    const Process::Result unauthorised = bots(brief);
    EXPECT_EQ(unauthorised.exit_code, 1);
    EXPECT_EQ(number(json_of(unauthorised), "connected"), 0);

    const Process::Result too_many =
        bots({"--count", "4", "--seconds", "2", "--admin-token-file", data + "/admin-token"});
    EXPECT_EQ(too_many.exit_code, 1);
    EXPECT_EQ(number(json_of(too_many), "connected"), 3);
    url = "not a url";
    EXPECT_EQ(bots(brief).exit_code, 2);
}

TEST_F(EndToEnd, ABadSceneOrAddressStopsTheServerBeforeItWritesAnything) {
    EXPECT_EQ(crumple({"serve", scratch.write("bad.toml", "[[body]]"), "--data", data}).exit_code, 2);
    EXPECT_EQ(crumple({"serve", "derby", "--listen", "7777", "--data", data}).exit_code, 2);
    EXPECT_FALSE(std::filesystem::exists(data));
}

TEST_F(EndToEnd, TheDemoFillsTheDerbyAndKeepsAVerifiedLog) {
    const std::string log = scratch.folder() / "demo.crlog";
    const Process::Result demo = crumple({"demo", "--headless", "--seconds", "5", "--record", log});
    EXPECT_EQ(demo.exit_code, 0);
    EXPECT_THAT(demo.output, ::testing::AllOf(HasSubstr("16 of 16"), HasSubstr("kbit/s"), HasSubstr("verified")));
    EXPECT_EQ(crumple({"replay", "info", log}).exit_code, 0);
}

}  // namespace
}  // namespace crumple::testing
