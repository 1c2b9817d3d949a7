#include <future>
#include <random>

#include "protocol/log/log_writer.h"
#include "server/recovery/restore_world.h"
#include "server/recovery/session_store.h"
#include "server/runtime/serve_config.h"
#include "tests/server/operating/mock_server.h"
#include "tests/server/operating/program.h"

namespace crumple::server {
namespace {

namespace fs = std::filesystem;

/// A stored session with two logs, each of 130 ticks, whose hash at every tick is known.
class StoredThreaded : public ::testing::Test {
protected:
    StoredThreaded() {
        const std::string script = "command = [{ tick = 200, set_data = { key = 'late', value = 'yes' } }]";
        const std::string ball = "body = [{ name = 'ball', shape.sphere = 1, position = [0, 500, 0] }]\n";
        auto session = factory.create("s", content::load_scene(scratch.write("s.toml", ball + script).string()));
        for (int run = 0; run < 2; ++run) {
            if (run == 1) session = resume();
            for (int i = 0; i < 130; ++i) {
                session->step({});
                hashes[session->world().tick()] = session->world().hash();
            }
            logs.push_back(session->close().log.files.at(0));
            session.reset();
        }
    }

    std::unique_ptr<Session> resume() {
        journal.clear();
        auto sessions = resume_all(factory, [&](Severity, const JournalLine& line) { journal += line.text; });
        return sessions.empty() ? nullptr : std::move(sessions[0]);
    }

    content::Scratch scratch;
    SessionFactory factory{.data_folder = scratch.folder(), .keeps_sessions = true};
    std::map<sim::Tick, std::uint64_t> hashes;
    std::vector<fs::path> logs;
    std::string journal;
};

TEST_F(StoredThreaded, ResumesFromALogThatIsCutAtEveryKindOfPlace) {
    const std::string whole = contents_of(logs[1]);
    std::set<std::size_t> cuts = {0, 3, whole.size()};
    std::istringstream stream(whole);
    protocol::ChunkReader chunks(stream);
    while (const auto chunk = chunks.next()) {
        // Between chunks, in a frame, after it, and one byte short of the whole.
        cuts.insert({chunk->offset, chunk->offset + 9, chunk->offset + 24, chunks.bytes_read() - 1});
    }
    std::set<sim::Tick> ticks;
    for (const std::size_t cut : cuts) {
        SCOPED_TRACE(cut);
        scratch.write(logs[1].filename(), whole.substr(0, cut));
        const std::unique_ptr<Session> session = resume();
        ASSERT_NE(session, nullptr) << journal;
        ticks.insert(session->world().tick());
        EXPECT_EQ(session->world().hash(), hashes.at(session->world().tick()));
        while (session->world().tick() < 260) session->step({});
        EXPECT_EQ(session->world().hash(), hashes.at(260)) << "the scene's command runs exactly once";
        const fs::path newest = session->close().log.files.at(0);
        expect_logs_to_verify(scratch.folder());
        fs::remove(newest);
    }
    EXPECT_THAT(ticks, ::testing::ElementsAre(130, 180, 230, 260));
}

TEST_F(StoredThreaded, DamageCostsOnlyWhatFollowsItAndOnlyASessionWithNoWholeLogIsSetAside) {
    std::string bytes = contents_of(logs[1]);
    bytes[bytes.size() - 60] ^= 1;
    scratch.write(logs[1].filename(), bytes);
    EXPECT_GE(resume()->world().tick(), 230);
    EXPECT_THAT(journal, HasSubstr("is damaged"));
    const fs::path zeroed = scratch.write(logs[0].stem().string() + ".3.crlog", std::string(4096, '\0'));
    EXPECT_GE(resume()->world().tick(), 230);
    EXPECT_THAT(journal, HasSubstr("without " + zeroed.filename().string()));
    EXPECT_EQ(contents_of(zeroed.string() + ".damaged").size(), 4096U);
    for (const fs::path& log : find_logs({scratch.folder()})) scratch.write(log.filename(), "not a log at all");
    EXPECT_EQ(resume(), nullptr);
    EXPECT_THAT(journal, HasSubstr("set aside"));
    EXPECT_EQ(find_logs({scratch.folder() / "set-aside"}).size(), 3U);
}

TEST_F(StoredThreaded, ResumesFromTheLogOfAnotherRevision) {
    Watchdog watchdog({}, SIZE_MAX);
    sim::World world = restore_world(system_disk(), logs[1], {}, {}, watchdog).world;
    protocol::LogWriter writer;
    protocol::Bytes bytes = writer.begin(protocol::capture_world(world), sim::kSimulationRevision + 1);
    const std::vector<sim::Command> commands = {{sim::SetData{"score", "9"}}};
    world.step(commands);
    std::vector steps = {protocol::capture_step(world, commands, world.assets().size())};
    steps[0].hash ^= 1;
    std::ranges::copy(writer.add_steps(steps), std::back_inserter(bytes));
    scratch.write(logs[1].filename(), std::string(bytes.begin(), bytes.end()));
    EXPECT_EQ(Game(resume()->match()).data("score"), "9");
    EXPECT_THAT(journal, HasSubstr("did not repeat"));
}

TEST_F(StoredThreaded, LogsAreHandedOnOnceAndRemovedOnlyWhenThatIsSafe) {
    const std::unique_ptr<Session> session = resume();
    const fs::path program =
        scratch.write("copy", "#!/bin/sh\ncd \"${1%/*}\" && test -e works && echo \"$1\" >> seen\n");
    permissions(program, fs::perms::owner_all);
    const auto sweep = [&](const LogPolicy& policy) {
        LogArchiver(scratch.folder(), policy, [&](Severity, const JournalLine& line) { journal += line.text; }).sweep();
        return find_logs({scratch.folder()}).size();
    };
    EXPECT_EQ(sweep({}), 3U);
    EXPECT_EQ(sweep({.program = program, .keep_megabytes = 1e-6}), 3U);
    EXPECT_THAT(journal, HasSubstr("exited with 1"));
    scratch.write("works", "");
    last_write_time(logs[0], fs::file_time_type::clock::now() - 49h);
    EXPECT_EQ(sweep({.program = program, .keep_days = 3}), 3U);
    EXPECT_EQ(sweep({.program = program, .keep_days = 2}), 2U);
    EXPECT_EQ(contents_of(scratch.folder() / "seen"), logs[0].string() + "\n" + logs[1].string() + "\n");
    session->close();
    EXPECT_EQ(sweep({.keep_megabytes = 1e-6}), 1U) << "the one to resume from stays";
    EXPECT_EQ(resume()->world().tick(), 260);
}

TEST_F(StoredThreaded, ALostNewestLogIsWarnedOfAndItsNameIsNotUsedAgain) {
    std::set<fs::path> used(logs.begin(), logs.end());
    fs::path newest = logs[1];
    for (const std::string_view loss : {"deleted", "emptied", "known only by its marker"}) {
        SCOPED_TRACE(loss);
        loss == "emptied" ? resize_file(newest, 0) : void(fs::remove(newest));
        if (loss.starts_with("known")) {
            fs::remove(scratch.folder() / "sessions/s.newest");
            scratch.write("handed-on/" + newest.stem().string(), "");
        }
        std::string warnings;
        const auto sessions = resume_all(factory, [&](Severity severity, const JournalLine& line) {
            if (severity == Severity::kWarning) warnings += line.text;
        });
        EXPECT_THAT(warnings, HasSubstr("at tick 130, but without " + newest.filename().string()));
        newest = sessions.at(0)->close().log.files.at(0);
        EXPECT_TRUE(used.insert(newest).second) << newest;
    }
    resume();
    EXPECT_THAT(journal, Not(HasSubstr("without")));
}

TEST_F(StoredThreaded, AMarkerSpeaksOnlyForTheBytesThatWereHandedOn) {
    const auto uploads_in_a_sweep = [&](const std::string& failure = "", double keep_megabytes = 0) {
        int count = 0;
        const auto upload = [&](const fs::path&, const IsCancelled&) {
            ++count;
            return failure;
        };
        LogArchiver(scratch.folder(), {.keep_megabytes = keep_megabytes, .upload = upload},
                    [](Severity, const JournalLine&) {})
            .sweep();
        return count;
    };
    const auto now = fs::file_time_type::clock::now();
    last_write_time(scratch.write("handed-on/" + logs[0].stem().string(), ""), now - 1h);
    scratch.write("handed-on/" + logs[1].stem().string(), "");
    EXPECT_EQ(uploads_in_a_sweep(), 1) << "an empty marker counts unless it is older than its log";
    last_write_time(logs[0], now - 2h);
    EXPECT_EQ(uploads_in_a_sweep(), 0);
    scratch.write(logs[0].filename(), std::string(file_size(logs[0]), 'x'));
    EXPECT_EQ(uploads_in_a_sweep("failed", 1e-6), 1);
    EXPECT_TRUE(exists(logs[0]));
}

TEST_F(StoredThreaded, ADamagedRecordIsSetAsideWithItsLogsAndCountsUntilItIsMovedBack) {
    const std::string record = contents_of(scratch.folder() / "sessions/s.session");
    scratch.write("sessions/s.session", "");
    LogArchiver(scratch.folder(), {.keep_megabytes = 1e-6}, [](Severity, const JournalLine&) {}).sweep();
    const fs::path earlier = scratch.write("s-20200101-000000-00000000.crlog", "of a match that is over");
    const fs::path others = scratch.write(new_log_name("s-2"), "of another session");
    EXPECT_EQ(resume(), nullptr);
    EXPECT_TRUE(exists(earlier) && exists(others));
    EXPECT_EQ(factory.store().count_set_aside(), 1U);

    const fs::path aside = files_in(scratch.folder() / "set-aside").at(0);
    ASSERT_EQ(find_logs({aside}).size(), 2U);
    fs::remove(aside / "s.session");
    scratch.write("sessions/s.session", record);
    fs::rename(aside / logs[0].filename(), logs[0]);
    EXPECT_EQ(factory.store().count_set_aside(), 0U);
    EXPECT_NE(resume()->close().log.files.at(0), logs[1]) << "the name of one that was left behind";
}

TEST_F(StoredThreaded, AUsersOwnLogsAreNeitherRemovedNorResumedFrom) {
    const std::string stem = logs[0].stem().string();
    const std::vector<std::string> names = {
        "crash.crlog",       "s-20240101.crlog", stem + " (copy).crlog",        stem + ".9 (copy).crlog",
        stem + ".cut.crlog", stem + ".09.crlog", "s-final-match-deadbeef.crlog"};
    for (const std::string& name : names) {
        last_write_time(scratch.write(name, contents_of(logs[0])), fs::file_time_type::clock::now() - 49h);
    }
    LogArchiver(scratch.folder(), {.keep_days = 1, .keep_megabytes = 1e-6}, [](Severity, const JournalLine&) {
    }).sweep();
    EXPECT_FALSE(exists(logs[0]));
    for (const std::string& name : names) EXPECT_TRUE(exists(scratch.folder() / name)) << name;
    EXPECT_EQ(resume()->world().tick(), 260);
}

TEST(KeptFolderThreaded, ASessionOfFormatOneResumesWithItsSeatsDataAndTimedCommands) {
    const content::Scratch scratch;
    fs::copy(CRUMPLE_SOURCE_DIR "/tests/server/operating/data/format_1", scratch.folder(), fs::copy_options::recursive);
    const SessionFactory factory{.data_folder = scratch.folder(), .keeps_sessions = true};
    const auto sessions = resume_all(factory);
    ASSERT_EQ(sessions.size(), 1U);
    Session& session = *sessions[0];
    EXPECT_EQ(session.world().tick(), 55);
    EXPECT_THAT(session.seats().entities(), ::testing::ElementsAre(session.world().find_entity("car").value()));
    EXPECT_EQ(Game(session.match()).data("early"), "kept");
    EXPECT_EQ(Game(session.match()).data("late"), "");
    while (session.world().tick() <= 200) session.step({});
    EXPECT_EQ(Game(session.match()).data("late"), "still due");
}

TEST(ServeConfig, AFlagWinsOverTheEnvironmentAndThatOverTheFile) {
    const content::Scratch scratch;
    std::map<std::string, std::string> environment = {
        {"CRUMPLE_SEAT_HOLD", "2"}, {"CRUMPLE_OPEN", "false"}, {"CRUMPLE_MAX_SESSIONS", "2"}};
    std::optional<ServeConfig> config;
    const auto read = [&](const std::string& file) {
        environment["CRUMPLE_CONFIG"] = scratch.write("etc/serve.toml", file);
        Options options;
        config.emplace().declare(options);
        std::ranges::find(options.all(), "--max-sessions N", &Option::usage)->set("3");
        const auto variable = [&](const char* name) {
            return environment.contains(name) ? environment[name].c_str() : nullptr;
        };
        return content::refusal_of([&] { config->complete(variable); });
    };
    scratch.write("etc/token", kAdminToken);
    ASSERT_EQ(read("\xef\xbb\xbfmax_sessions = 1\r\nseat_hold = 1\nopen = true\nclient_kbps = 50.5\nscene = 'derby'\n"
                   "data = 'd'\nadmin_token_file = 'token'"),
              "accepted");
    EXPECT_EQ(config->server.capacity.max_sessions, 3U);
    EXPECT_EQ(config->server.sessions.settings.seat_hold, 2s);
    EXPECT_EQ(config->server.sessions.settings.client_kbps, 50.5);
    EXPECT_FALSE(config->server.api.open);
    EXPECT_EQ(config->server.sessions.data_folder, scratch.folder() / "etc/d");
    EXPECT_EQ(config->scene + config->server.api.admin_token, std::string("derby") + kAdminToken);
    EXPECT_THAT(read("\nlistn = 'x'"), ::testing::AllOf(HasSubstr("serve.toml:2"), HasSubstr("listen")));
    EXPECT_THAT(read("\njournal_format = 'JSON'"), HasSubstr("serve.toml:2: journal_format: expected text or json"));
    EXPECT_THAT(read("scenes = 'gone'"), HasSubstr("serve.toml:1: scenes: "));
    EXPECT_THAT(read("threads = 0"), HasSubstr("serve.toml:1: threads: expected a whole number from 1"));
    EXPECT_EQ(read(contents_of(CRUMPLE_SOURCE_DIR "/deploy/crumple.toml")), "accepted");
    environment["CRUMPLE_OPEN"] = "perhaps";
    EXPECT_THAT(read(""), StartsWith("CRUMPLE_OPEN: expected true or false"));
}

using RestartThreaded = Program;

TEST_F(RestartThreaded, AfterKillsAtRandomMomentsAndAStopThePlayersHaveTheirSeatsAndScores) {
    scene += "rules.name = 'derby'";
    serve();
    Client first = admin.join();
    Client second = admin.join(R"({"player": "bob"})");
    const std::vector<Client*> both = {&first, &second};
    second.set_input({.throttle = 0.3F, .steer = 1});
    admin.command(R"({"set_data": {"key": "score/a", "value": "7"}})");
    ASSERT_TRUE(eventually([&] { return first.data("score/a") == "7" && !first.data("round/ends").empty(); }, both));
    const std::string round_ends = first.data("round/ends");
    std::mt19937 random(1);
    for (const int signal : {SIGKILL, SIGKILL, SIGTERM, SIGKILL}) {
        const std::int64_t until = admin.tick() + 70 + static_cast<std::int64_t>(random() % 50);
        ASSERT_TRUE(eventually([&] { return admin.tick() >= until; }, both));
        const std::int64_t stopped_at = admin.tick();
        const std::uint64_t resumes = first.statistics().resumes + second.statistics().resumes;
        EXPECT_EQ(process->stop(signal).exit_code, signal == SIGTERM ? 0 : -1);
        serve();
        const Value start =
            content::parse_json(content::replaced("[" + admin.events("?after=0", "start") + "0]", "\n", ","), "");
        EXPECT_EQ(text_at(start.as<Value::List>()->at(0), "type"), "gap");
        EXPECT_GE(*start.as<Value::List>()->at(1).find("tick")->integer(), stopped_at - (signal == SIGTERM ? 0 : 60));
        const auto are_back = [&] {
            return first.statistics().resumes + second.statistics().resumes >= resumes + 2 && is_playing(first) &&
                   is_playing(second);
        };
        ASSERT_TRUE(eventually(are_back, both)) << first.end_reason() << second.end_reason();
        EXPECT_TRUE(first.seat() == 0U && second.seat() == 1U);
        EXPECT_EQ(second.data("score/a") + " " + second.data("round/ends"), "7 " + round_ends);
    }
    process.reset();
    expect_logs_to_verify(data);
    EXPECT_EQ(first.statistics().structure_mismatches + second.statistics().structure_mismatches, 0U);
}

TEST_F(RestartThreaded, ABreakInTheLostTicksIsUndoneOnTheClient) {
    serve();
    Client client = admin.join();
    const std::size_t whole = client.bodies().size();
    const fs::path log = find_logs({data}).at(0);
    const std::uintmax_t before_the_break = file_size(log);
    admin.command(R"({"explode": {"position": [30, 1, -1], "outer_radius": 4, "impulse": 20000}})");
    ASSERT_TRUE(eventually([&] { return client.bodies().size() > whole; }, {&client}));
    process.reset();
    resize_file(log, before_the_break);
    serve();
    EXPECT_TRUE(eventually([&] { return is_playing(client) && client.bodies().size() == whole; }, {&client}));
}

TEST_F(RestartThreaded, TheFolderHasOneServerAndAnotherSceneOrNoResumeStartsAfresh) {
    serve();
    EXPECT_EQ(
        testing::Process({CRUMPLE_PROGRAM, "serve", "--data", data, "--listen", "127.0.0.1:0", "--http", "127.0.0.1:0"})
            .wait()
            .exit_code,
        2);
    const auto marks = [&] {
        return admin.call("GET", "/v1/sessions/default/state").find("mark") != std::string::npos;
    };
    admin.command(R"({"set_data": {"key": "mark", "value": "1"}})");
    ASSERT_TRUE(eventually(marks));
    const auto restart = [&](const std::vector<std::string>& flags) {
        EXPECT_EQ(process->stop(SIGTERM).exit_code, 0);
        serve(flags);
        return marks();
    };
    EXPECT_FALSE(restart({"--no-resume"}));
    EXPECT_TRUE(restart({}));
    scene += "# edited";
    EXPECT_FALSE(restart({"--token-lifetime", "5", "--log-program", "rm"}));
    admin.call("DELETE", "/v1/sessions/default");
    EXPECT_EQ(process->stop(SIGUSR1).exit_code, 0) << "a drained server exits";
    for (const fs::path& file : files_in(data)) EXPECT_NE(file.extension(), ".crlog");
}

TEST_F(RestartThreaded, AnEditToAnyFileOfTheSceneStartsItAfreshAndABlankSecretIsMadeAgain) {
    const std::string triangle = "mtllib paint.mtl\nv 0 0 0\nv 0 0 9\nv 9 0 0\nf 1 2 3\n";
    const std::string slab = "shape.box = [1, 1, 0.2]\nmaterial = 'brick'\nfracture.pieces = 3\n";
    scratch.write("art/floor.obj", triangle);
    scratch.write("slab.toml", slab);
    scene =
        "body = [{ name = 'floor', motion = 'static', shape.mesh = 'art/floor.obj' }]\nbreakable = [{ name = 'slab', "
        "type = 'slab.toml' }]";
    const auto keeps_mark = [&] {
        admin.command(R"({"set_data": {"key": "mark", "value": "1"}})");
        EXPECT_EQ(process->stop(SIGTERM).exit_code, 0);
        serve();
        return admin.call("GET", "/v1/sessions/default/state").find("mark") != std::string::npos;
    };
    serve();
    scratch.write("data/resume-secret", "");
    EXPECT_TRUE(keeps_mark());
    EXPECT_EQ(contents_of(data / "resume-secret").size(), 45U);
    for (const auto& [file, text] : {std::pair<std::string, std::string>("art/floor.obj", triangle + "f 3 2 1\n"),
                                     {"slab.toml", content::replaced(slab, "3", "4")},
                                     {"art/paint.mtl", "newmtl red\n"}}) {
        scratch.write(file, text);
        EXPECT_FALSE(keeps_mark()) << file;
        EXPECT_TRUE(keeps_mark()) << file;
    }

    process->stop(SIGTERM);
    const SessionStore store(data);
    SessionRecord record = store.read("default");
    record.sources.clear();
    store.write("default", record);
    scratch.write("slab.toml", slab);
    serve();
    EXPECT_THAT(admin.call("GET", "/v1/sessions/default/state"), HasSubstr("mark")) << "a record without digests";
}

TEST_F(RestartThreaded, AFullDiskShowsEverywhereAndPlayGoesOn) {
    // The shell's limit on a file's size, in blocks of 512 bytes, stands in for the disk.
    launcher = {"/bin/sh", "-c", "ulimit -f 200 && exec \"$@\" 2>&1", "sh"};
    serve({"--journal-format", "json"});
    Client client = admin.join();
    const auto fill = [&] {
        protocol::Bytes noise(30'000);
        protocol::fill_random(noise);
        admin.command(R"({"set_data": {"key": "noise", "value": ")" + protocol::to_base64(noise) + "\"}}");
        return admin.call("GET", "/readyz").starts_with("503");
    };
    ASSERT_TRUE(eventually(fill, {&client}));
    EXPECT_THAT(admin.call("GET", "/metrics"), HasSubstr("crumple_log_failed{session=\"default\"} 1"));
    const double failed_at = client.tick();
    EXPECT_TRUE(eventually([&] { return client.tick() > failed_at + 70; }, {&client}));
    const std::string journal = process->stop(SIGTERM).output;
    EXPECT_THAT(journal, HasSubstr(R"("level": "error", "event": "log_failed", "session": "default")"));
    EXPECT_THAT(journal, Not(HasSubstr("secret")));
    expect_logs_to_verify(data);
}

TEST_F(RestartThreaded, StalledStorageOrASlowProgramHoldsUpNoExit) {
    const fs::path slow = scratch.write("slow", "#!/bin/sh\nsleep 60\n");
    permissions(slow, fs::perms::owner_all);
    std::promise<void> recovery;
    const MockServer storage([recovered = recovery.get_future().share()](const HttpRequest&) {
        recovered.wait();
        return HttpResponse{503};
    });
    // The program inherits standard error, so waiting for the output's end shows that its children are gone too.
    launcher = {"/bin/sh", "-c", "AWS_ACCESS_KEY_ID=a AWS_SECRET_ACCESS_KEY=b exec \"$@\" 2>&1", "sh"};
    for (const bool uploads : {true, false}) {
        const auto time_to_exit = [&](const std::string& grace, bool signals_again) {
            serve({"--journal-format", "json", "--grace-period", grace, uploads ? "--log-upload" : "--log-program",
                   uploads ? storage.url() : slow.string()});
            process->signal(SIGTERM);
            if (signals_again) std::this_thread::sleep_for(500ms);
            const protocol::Time signalled = protocol::steady_now();
            const testing::Process::Result result =
                signals_again ? process->stop(uploads ? SIGINT : SIGTERM) : process->wait();
            EXPECT_EQ(result.exit_code, uploads ? 1 : 0);
            EXPECT_THAT(result.output, HasSubstr("logs_left"));
            return protocol::in_seconds(protocol::steady_now() - signalled);
        };
        // The limits allow for a busy machine.
        EXPECT_LT(time_to_exit("2", false), 4);
        EXPECT_LT(time_to_exit("100", true), 3);
        EXPECT_LT(time_to_exit("0", true), 3);
        EXPECT_LT(time_to_exit("0", false), 8);
    }
    recovery.set_value();
    EXPECT_FALSE(exists(data / "handed-on"));
}

TEST_F(RestartThreaded, TheExampleGameIsWonAcrossARestart) {
    program = {HILL_PROGRAM};
    scene = content::replaced(contents_of(CRUMPLE_SOURCE_DIR "/examples/hill/hill.toml"), "win = 20", "win = 3");
    serve();
    admin.command(R"({"teleport": {"target": "blue", "position": [0, 1.1, 0]}})");
    EXPECT_THAT(admin.events("?after=0", "score/blue"), HasSubstr("score/blue"));
    process->stop(SIGTERM);
    serve({"--max-sessions=2", "--open"});
    EXPECT_THAT(admin.events("?after=0", "round/winner"), HasSubstr(R"("key": "round/winner", "value": "blue")"));
    EXPECT_EQ(testing::Process({HILL_PROGRAM, "--listen"}).wait().exit_code, 2);
}

}  // namespace
}  // namespace crumple::server
