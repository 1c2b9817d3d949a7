// What a log holds of the game above its world, and the parts of a trace that answer a player's report.
#include <set>
#include <sstream>

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "content/scene/load_scene.h"
#include "content/scene/tables.h"
#include "content/text/files.h"
#include "content/text/value.h"
#include "crumple/playback.h"
#include "server/recovery/restore_world.h"
#include "server/replay/command_json.h"
#include "server/replay/cut.h"
#include "server/replay/diff.h"
#include "server/replay/recorder.h"
#include "server/replay/trace_log.h"
#include "server/replay/verify.h"
#include "tests/content/support/scratch.h"

namespace crumple::server {
namespace {

class GameLogThreaded : public ::testing::Test {
protected:
    using Note = protocol::PlayerNote::Kind;
    using Lines = std::vector<std::string>;
    static constexpr sim::Tick kLast = 200;
    static constexpr sim::EntityId kBall{0};
    static constexpr sim::EntityId kCrate{1};

    /// With a snapshot every 60 ticks.
    GameLogThreaded() {
        RecorderOptions options = RecorderOptions::offline(log);
        options.snapshot_seconds = 1;
        sim::World world(scene);
        Recorder recorder(world, options, {}, protocol::PrivateData{{"code", "secret 1"}, {"spent", "secret 2"}});
        while (world.tick() < kLast) {
            protocol::GameRecord game;
            const std::vector<sim::Command> commands = play(world.tick(), game);
            world.step(commands);
            recorder.record(world, commands, 0, game);
        }
        recorder.close(world);
    }

    static sim::WorldPoint above_crate(int height) { return {sim::Coordinate::of(5), sim::Coordinate::of(height), {}}; }

    static std::vector<sim::Command> play(sim::Tick tick, protocol::GameRecord& game) {
        if (tick == 4) game.players = {{Note::kJoin, "a1", "ann", "ball", "secret 3"}, {Note::kJoin, "b2", "bob"}};
        if (tick == 9) game.inputs = {{"a1", kBall, {.throttle = 127, .buttons = 5}, 7}};
        if (tick == 69) game.private_data = {{"code", "secret 4"}, {"spent", ""}};
        if (tick == 149) game.players = {{Note::kLeave, "b2", "bob"}};
        if (tick == 129) {
            game.players = {{Note::kMessage, "a1", "ann", "ball", "secret 5"},
                            {Note::kSent, "b2", "", "", "secret 6"},
                            {Note::kSent, "", "", "", "\xff hello"}};
            game.senders = {"player:a1", "rules"};
            return {{sim::Shot{.from = above_crate(9), .to = above_crate(0), .by = kBall}},
                    {sim::SetData{"score", "1"}}};
        }
        if (tick != 9) return {};
        game.senders = {"player:a1"};
        return {{protocol::game_input_of(kBall, game.inputs[0].input)}};
    }

    Lines trace(const TraceOptions& options, const std::filesystem::path& file = {}) const {
        OutputFile output = OutputFile::create(scratch.folder() / "trace");
        trace_log(file.empty() ? log : file, options, output);
        std::istringstream stream(content::read_file(output.path(), 1 << 24));
        Lines lines;
        for (std::string line; std::getline(stream, line);) lines.push_back(line);
        return lines;
    }

    /// Each as JSON with its keys in order.
    Lines events(TraceChoice choice, const std::filesystem::path& file = {}) const {
        choice.has_bodies = false;
        Lines all;
        for (const std::string& line : trace({.choice = choice}, file)) {
            const content::Value parsed = content::parse_json(line, "trace");
            for (const content::Value& event : *parsed.find("events")->as<content::Value::List>())
                all.push_back(to_json(event));
        }
        return all;
    }

    content::Scratch scratch;
    std::filesystem::path log = scratch.folder() / "game.crlog";
    sim::Scene scene = content::load_scene(scratch
                                               .write("scene.toml", R"(body = [
        { name = "ball", shape.sphere = 0.5, position = [0, 5, 0], restitution = 0.9 },
        { name = "crate", shape.box = [1, 1, 1], position = [5, 0.5, 0] },
        { name = "ground", motion = "static", shape.box = [99, 1, 99], position = [0, -0.5, 0] }])")
                                               .string())
                           .scene;
};

TEST_F(GameLogThreaded, TheTraceSaysWhoDidWhat) {
    using ::testing::AllOf;
    using ::testing::ElementsAre;
    using ::testing::HasSubstr;
    EXPECT_THAT(
        events({.types = {"join", "leave"}}),
        ElementsAre(R"({"name":"ann","player":"a1","seat":"ball","tick":5,"token_data":"secret 3","type":"join"})",
                    HasSubstr(R"("name":"bob","player":"b2","seat":null)"), HasSubstr(R"("tick":150,"type":"leave")")));
    EXPECT_THAT(
        events({.types = {"input"}}),
        ElementsAre(AllOf(HasSubstr(R"("buttons":5)"), HasSubstr(R"("entity":"ball")"), HasSubstr(R"("name":"ann")"),
                          HasSubstr(R"("seen_tick":7)"), HasSubstr(R"("throttle":1,)"))));
    EXPECT_THAT(
        events({.types = {"message"}}),
        ElementsAre(AllOf(HasSubstr(R"("data":"secret 5")"), HasSubstr(R"("sender":"player:a1")")),
                    HasSubstr(R"("name":"bob","player":"b2","seat":null,"sender":"rules")"), HasSubstr("data_base64")));
    EXPECT_THAT(
        events({.types = {"data"}}),
        ElementsAre(HasSubstr(R"("key":"code","private":true)"), HasSubstr(R"("value":"")"),
                    R"({"key":"score","private":false,"sender":"rules","tick":130,"type":"data","value":"1"})"));
    EXPECT_THAT(events({{"ba*"}, {"command"}}),
                ElementsAre(HasSubstr("game_input"),
                            AllOf(HasSubstr(R"("action":"shot","index":0,"name":"ann")"), HasSubstr(R"("by":"ball")"),
                                  HasSubstr(R"("from":[5,9,0])"), HasSubstr(R"("source":"weapon")"))));
    EXPECT_THAT(events({{"crate"}, {"shot", "join", "data", "command"}}), ElementsAre(HasSubstr(R"("hit":"crate")")));
    EXPECT_THAT(content::refusal_of([&] { events({.types = {"shoot"}}); }), HasSubstr("the types are"));
}

TEST_F(GameLogThreaded, ARangeIsThoseLinesOfTheWholeAndReadsNothingBeforeItsSnapshot) {
    const Lines whole = trace({});
    const Lines exact = trace({.is_exact = true});
    EXPECT_THAT(exact.at(30), ::testing::HasSubstr(R"("velocity": [0, -4.90)"));
    for (const sim::Tick from : {0, 1, 59, 60, 61, 121, 130, 199, 200}) {
        const sim::Tick until = std::min(from + 12, kLast);
        EXPECT_EQ(trace({.from = from, .until = from + 12}), Lines(whole.begin() + from, whole.begin() + until + 1))
            << from;
        EXPECT_EQ(trace({.from = from, .until = until, .is_exact = true}),
                  Lines(exact.begin() + from, exact.begin() + until + 1));
    }
    EXPECT_EQ(trace({.every = 50, .from = 70, .until = 160}).size(), 4U);
    EXPECT_THAT(content::refusal_of([&] { trace({.from = 201}); }), ::testing::HasSubstr("ends at tick 200"));

    std::string bytes = content::read_file(log, 1 << 24);
    std::istringstream stream(bytes);
    protocol::ChunkReader chunks(stream);
    bytes[chunks.find_all(protocol::ChunkKind::kTicks).at(1).offset + 30] ^= 1;
    const std::filesystem::path damaged = scratch.write("damaged.crlog", bytes);
    EXPECT_THROW(trace({}, damaged), InputError);
    EXPECT_EQ(trace({.from = 130}, damaged), Lines(whole.begin() + 130, whole.end()));
    EXPECT_EQ(trace({.until = 20}, damaged).size(), 21U);
}

TEST_F(GameLogThreaded, ACutHasNoSecretUnlessAskedAndStillVerifies) {
    const std::filesystem::path copy = scratch.folder() / "cut.crlog";
    const auto secrets_in_copy = [&] {
        std::istringstream stream(content::read_file(copy, 1 << 24));
        protocol::ChunkReader chunks(stream);
        std::string digits;
        while (const std::optional<protocol::Chunk> chunk = chunks.next()) {
            const protocol::Bytes content = chunk->content();
            const std::string text(content.begin(), content.end());
            for (std::size_t at = 0; (at = text.find("secret ", at)) != std::string::npos; ++at) digits += text[at + 7];
        }
        return std::set(digits.begin(), digits.end());
    };
    cut_log(log, copy, {});
    EXPECT_TRUE(secrets_in_copy().empty());
    EXPECT_EQ(verify_log(copy).last_tick, kLast);
    EXPECT_FALSE(diff_logs(log, copy).divergence);
    EXPECT_EQ(events({.types = {"message"}}, copy).size(), 1U);
    cut_log(log, copy, {.from = 100, .keeps_secrets = true});
    EXPECT_THAT(secrets_in_copy(), ::testing::ElementsAre('4', '5', '6'));
    EXPECT_EQ(events({{"ball"}, {"command"}}, copy).at(0), events({{"ball"}, {"command"}}).at(1));
}

TEST_F(GameLogThreaded, PrivateDataComesBackAsOfTheTickThatALogEndsAt) {
    const std::string bytes = content::read_file(log, 1 << 24);
    std::set<bool> seen;
    for (std::size_t size = bytes.size(); size > bytes.size() / 4; size -= bytes.size() / 16) {
        Watchdog watchdog({}, std::size_t{1} << 30);
        const RestoredWorld restored = restore_world(
            system_disk(), scratch.write(fmt::format("{}.crlog", size), bytes.substr(0, size)), {}, {}, watchdog);
        const bool has_changed = restored.world.tick() >= 70;
        seen.insert(has_changed);
        const protocol::PrivateData before{{"code", "secret 1"}, {"spent", "secret 2"}};
        EXPECT_EQ(restored.private_data, (has_changed ? protocol::PrivateData{{"code", "secret 4"}} : before));
    }
    EXPECT_EQ(seen.size(), 2U);
}

TEST_F(GameLogThreaded, AShortcutBoundsTheTicksToRepeatAndIsBelievedOnlyOfItsOwnLog) {
    const std::filesystem::path busy = scratch.folder() / "busy.crlog";
    const std::filesystem::path shortcut = scratch.folder() / "busy.shortcut";
    const auto restore = [](const std::filesystem::path& file, const std::filesystem::path& aid) {
        Watchdog watchdog({}, std::size_t{1} << 30);
        return restore_world(system_disk(), file, {.shortcut_file = aid}, {}, watchdog);
    };
    sim::World world(scene);
    Recorder recorder(world, {.file = busy, .shortcut_file = shortcut});
    while (world.tick() < 100) {
        protocol::GameRecord game;
        const std::vector<sim::Command> commands = play(world.tick(), game);
        world.step(commands);
        recorder.record(world, commands, 0.125, game);
        recorder.flush().wait();
        const RestoredWorld restored = restore(busy, shortcut);
        ASSERT_EQ(restored.world.hash(), world.hash());
        ASSERT_EQ(restored.private_data.contains("code"), world.tick() >= 70);
        ASSERT_GE(restored.repeated_ticks, 1);
        ASSERT_LE(restored.repeated_ticks, 17);
    }

    sim::World other(sim::Scene{});
    const std::filesystem::path other_log = scratch.folder() / "other.crlog";
    Recorder other_recorder(other, RecorderOptions::offline(other_log));
    while (other.tick() < 100) other.step(), other_recorder.record(other, {});
    other_recorder.flush().wait();
    EXPECT_EQ(restore(other_log, shortcut).world.hash(), other.hash());

    const std::string bytes = content::read_file(shortcut, 1 << 24);
    for (const std::string& broken : {bytes.substr(0, bytes.size() / 2), std::string(bytes.size(), '\0')}) {
        const RestoredWorld restored = restore(busy, scratch.write("broken.shortcut", broken));
        EXPECT_EQ(restored.world.hash(), world.hash());
        EXPECT_EQ(restored.repeated_ticks, 100);
    }
}

TEST_F(GameLogThreaded, ARecordInAnIdleStretchIsKeptAndEachNewFileStartsWithTheGame) {
    sim::World world(sim::Scene{});
    Recorder recorder(world, {.file = scratch.folder() / "idle.crlog", .roll_bytes = 1});
    Recorder unrolled(world, {.file = scratch.folder() / "one.crlog"});
    for (int i = 0; i < 3000; ++i) {
        world.step();
        protocol::GameRecord game;
        if (i % 300 == 299) game.private_data = {{"n", std::string(2000, 'x') + std::to_string(world.tick())}};
        recorder.record(world, {}, 0, game);
        unrolled.record(world, {}, 0, game);
        if (i % 100 == 0) recorder.wait();
    }
    recorder.close(world);
    EXPECT_GT(recorder.status().files.size(), 1U);
    unrolled.close(world);
    EXPECT_LT(unrolled.status().bytes_written, 20'000U);
    for (const std::filesystem::path& file : recorder.status().files) {
        LogFile opened(file, protocol::LogReader::Track::kSkip);
        do {
            const sim::Tick set_at = opened.reader.tick() / 300 * 300;
            const protocol::PrivateData& data = opened.reader.game().private_data;
            ASSERT_EQ(data.empty() ? "0" : data.at("n").substr(2000), std::to_string(set_at));
        } while (opened.reader.advance());
    }
}

TEST_F(GameLogThreaded, PlaybackHasThePlayersAndTheirInputWhereverItSeeks) {
    Playback playback(log.string());
    for (const int tick : {160, 3, 100, 9, 8}) {
        playback.seek(tick);
        const std::vector<RecordedPlayer> players = playback.players();
        ASSERT_EQ(players.size(), tick < 4 ? 0U : tick < 149 ? 2U : 1U) << tick;
        if (players.empty()) continue;
        EXPECT_EQ(players[0].seat, static_cast<std::uint32_t>(kBall));
        EXPECT_EQ(players[0].input.throttle, tick < 9 ? 0 : 1);
    }
    const auto shot = std::ranges::find(playback.events(), "shot", &TimelineEvent::type);
    ASSERT_NE(shot, playback.events().end());
    EXPECT_EQ(shot->entity, static_cast<std::uint32_t>(kCrate));
    EXPECT_EQ(shot->by, "ball");
}

TEST_F(GameLogThreaded, DiffSeesEventsThatLeaveTheHashAlone) {
    const sim::Command down{sim::Raycast{above_crate(9), above_crate(0)}};
    const sim::Command up{sim::Raycast{above_crate(9), above_crate(20)}};
    const auto record = [&](const char* name, const std::vector<sim::Command>& commands) {
        sim::World world(scene);
        Recorder recorder(world, RecorderOptions::offline(scratch.folder() / name));
        world.step(commands);
        recorder.record(world, commands);
        recorder.close(world);
        return scratch.folder() / name;
    };
    const LogDiff diff = diff_logs(record("a.crlog", {down, up}), record("b.crlog", {up, down}));
    EXPECT_THAT(diff.divergence.value().mismatch.field, ::testing::StartsWith("events[0]"));
}

TEST(CommandJson, EveryKindOfCommandIsNamedAsASceneDoes) {
    std::set<std::string> names;
    const std::function<void(sim::Command&, const protocol::Type&, void*)> walk =
        [&](sim::Command& command, const protocol::Type& type, void* value) {
            if (type.kind != protocol::Kind::kChoice) return void(names.insert(action_name(command)));
            for (std::size_t i = 0; i < type.members.size(); ++i)
                walk(command, type.members[i].type(), type.prepare(value, i));
        };
    sim::Command command;
    walk(command, protocol::type_of<sim::Command>().members[0].type(), &command.action);
    for (const content::ActionTable& action : content::action_tables()) names.erase(std::string(action.name));
    // Only a server sends these.
    EXPECT_THAT(names, ::testing::ElementsAre("game_input", "play_character", "reset_preset"));
}

}  // namespace
}  // namespace crumple::server
