#include <csignal>
#include <limits>
#include <sstream>
#include <thread>

#include <gmock/gmock.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include "content/scene/load_scene.h"
#include "content/text/files.h"
#include "protocol/codec/flat.h"
#include "protocol/log/log_writer.h"
#include "protocol/transport/wire.h"
#include "server/platform/json_writer.h"
#include "server/replay/cut.h"
#include "server/replay/diff.h"
#include "server/replay/offline.h"
#include "server/replay/recorder.h"
#include "server/replay/trace_log.h"
#include "server/replay/verify.h"
#include "tests/content/support/scratch.h"
#include "tests/sim/support/scene_maker.h"

namespace crumple::server {
namespace {

namespace fs = std::filesystem;
using content::refusal_of;
using protocol::Bytes;
using protocol::CapturedStep;
using protocol::LogReader;
using sim::EntityId;
using ::testing::HasSubstr;

/// "body0" is the ground, and the others are boxes that tumble onto it.
sim::Scene tumbling(int boxes) {
    sim::test::SceneMaker maker;
    maker.add_ground();
    for (int i = 0; i < boxes; ++i) {
        maker.add(sim::test::cube(0.5), {.position = {0.3 * i, 0.6 + i, 0}, .velocity = {1, 0, 0}, .spin = {1, 2, 3}});
    }
    return maker.scene;
}

sim::Command nudge(int entity, sim::Speed speed) { return {sim::SetVelocity{EntityId(entity), {{}, speed, {}}}}; }

/// Keeps the boxes busy, and changes the structure.
std::vector<sim::Command> commands_at(sim::Tick tick) {
    if (tick == 70) return {{sim::Remove{EntityId{2}}}, {sim::SetData{"score", "1"}}};
    if (tick % 40 == 5) return {nudge(1, sim::Speed::of(4))};
    return {};
}

void play(sim::World& world, Recorder& recorder, int ticks) {
    for (int i = 0; i < ticks; ++i) {
        const std::vector<sim::Command> commands = commands_at(world.tick());
        world.step(commands);
        recorder.record(world, commands);
    }
}

struct Forgery {
    std::uint32_t revision = sim::kSimulationRevision;
    /// Is given to the world at tick 4, and left out of the log: a simulation that behaves differently.
    std::vector<sim::Command> unlogged;
    std::function<void(CapturedStep&)> alter_step;
    std::function<void(protocol::CapturedWorld&)> alter_checkpoint;
};

/// The pieces of a log of 12 ticks: its beginning, three chunks of steps, a checkpoint and the end mark.
std::vector<std::string> small_log(const Forgery& forgery = {}) {
    sim::World world(tumbling(1));
    protocol::LogWriter writer;
    std::vector<std::string> pieces;
    const auto add = [&](const Bytes& bytes) { pieces.emplace_back(bytes.begin(), bytes.end()); };
    add(writer.begin(protocol::capture_world(world), forgery.revision));
    for (int chunk = 0; chunk < 3; ++chunk) {
        std::vector<CapturedStep> steps;
        for (int i = 0; i < 4; ++i) {
            world.step(world.tick() == 4 ? forgery.unlogged : std::vector<sim::Command>{});
            steps.push_back(protocol::capture_step(world, {}, world.assets().size()));
            if (forgery.alter_step) forgery.alter_step(steps.back());
        }
        add(writer.add_steps(steps));
    }
    protocol::CapturedWorld last = protocol::capture_world(world);
    if (forgery.alter_checkpoint) forgery.alter_checkpoint(last);
    add(writer.add_checkpoint(last));
    add(writer.end());
    return pieces;
}

std::string concatenated(const std::vector<std::string>& pieces) {
    std::string whole;
    for (const std::string& piece : pieces) whole += piece;
    return whole;
}

class Log : public ::testing::Test {
protected:
    fs::path path(const std::string& name) const { return scratch.folder() / name; }
    Verification verify(const std::string& bytes) const {
        // Some file systems wait for the disk when a file is overwritten.
        fs::remove(path("given.crlog"));
        return verify_log(scratch.write("given.crlog", bytes));
    }

    fs::path record(const std::string& name, const sim::Scene& scene, sim::Tick ticks) const {
        run_scene(scene, {.ticks = ticks, .log = path(name)});
        return path(name);
    }

    content::Scratch scratch;
};

class LogThreaded : public Log {};

TEST_F(Log, NoFlippedBitVerifiesOrPassesForACutOffOrAnotherRevision) {
    for (const std::uint32_t revision : {sim::kSimulationRevision, sim::kSimulationRevision + 1}) {
        const std::string whole = concatenated(small_log({.revision = revision}));
        ASSERT_EQ(verify(whole).verdict,
                  revision == sim::kSimulationRevision ? Verdict::kVerified : Verdict::kOtherRevision);
        for (std::size_t i = 0; i < whole.size(); ++i) {
            std::string flipped = whole;
            flipped[i] = static_cast<char>(flipped[i] ^ (1 << (i + revision) % 8));
            const Verification result = verify(flipped);
            ASSERT_EQ(result.verdict, i < 8 ? Verdict::kUnreadable : Verdict::kDamaged) << "byte " << i;
            ASSERT_THAT(result.problem, HasSubstr("at byte"));
        }
    }
}

TEST_F(Log, CutAtAnyByteItOpensUpToItsLastWholeChunk) {
    const std::vector<std::string> pieces = small_log();
    std::string kept;
    for (std::size_t piece = 0; piece < pieces.size(); ++piece) {
        for (const char byte : pieces[piece]) {
            const Verification result = verify(kept);
            ASSERT_EQ(result.verdict, piece == 0 ? Verdict::kUnreadable : Verdict::kVerified) << kept.size();
            ASSERT_EQ(result.cut_off, piece > 0);
            ASSERT_EQ(result.last_tick, 4 * (std::clamp<sim::Tick>(piece, 1, 4) - 1));
            kept += byte;
        }
    }
    EXPECT_FALSE(verify(kept).cut_off);
}

TEST_F(Log, DroppedSwappedRepeatedAndTrailingChunksAreDamage) {
    const std::vector<std::string> p = small_log();
    for (const std::string& bytes :
         {concatenated({p[0], p[1], p[3], p[4], p[5]}), concatenated({p[0], p[2], p[1], p[3], p[4], p[5]}),
          concatenated({p[0], p[1], p[1]}), concatenated({p[0], p[1], p[5]}), concatenated(p) + '\0',
          concatenated(p) + concatenated(p)}) {
        EXPECT_EQ(verify(bytes).verdict, Verdict::kDamaged);
    }
}

TEST_F(Log, AnAlteredSimulationIsNamedByTickEntityAndField) {
    const Verification gross = verify(concatenated(small_log({.unlogged = {nudge(1, sim::Speed::of(9))}})));
    ASSERT_EQ(gross.verdict, Verdict::kDiverged);
    EXPECT_THAT(gross.problem, HasSubstr("at tick 5: pose.position of \"body1\""));
    EXPECT_EQ(gross.last_tick, 4);

    // The least possible change is too small for the state track, and shows in the next snapshot.
    sim::World world(tumbling(1));
    sim::test::run(world, 4);
    const sim::BodyMotion motion = world.motion(world.moved_bodies().front());
    sim::SetVelocity slight{EntityId{1}, motion.velocity, motion.angular_velocity};
    slight.velocity.z.raw += 1;
    const Divergence subtle = verify(concatenated(small_log({.unlogged = {{slight}}}))).divergence.value();
    EXPECT_EQ(subtle.tick, 5);
    EXPECT_EQ(subtle.mismatch.tick, 12);
    EXPECT_EQ(subtle.mismatch.entity, "body1");
    EXPECT_FALSE(subtle.mismatch.rounded);
}

TEST_F(Log, HashesSnapshotsAndTheTrackAreAllCompared) {
    const auto problem = [&](const Forgery& forgery) { return verify(concatenated(small_log(forgery))).problem; };
    EXPECT_THAT(problem({.alter_step = [](CapturedStep& step) { step.hash ^= step.tick == 7 ? 1 : 0; }}),
                HasSubstr("at tick 7: hash"));
    EXPECT_THAT(problem({.alter_step = [](CapturedStep& step) { step.moved[0].motion.asleep = step.tick == 3; }}),
                HasSubstr("at tick 3: asleep of \"body1\""));
    EXPECT_THAT(problem({.alter_step = [](CapturedStep& step) { step.track.events.emplace_back(); }}),
                HasSubstr("at tick 1: events[0]"));
    EXPECT_THAT(problem({.alter_checkpoint = [](protocol::CapturedWorld& world) { ++world.snapshot.random.state; }}),
                HasSubstr("at tick 12: snapshot.random.state"));
}

TEST_F(Log, AnotherRevisionStillGivesInfoAndTheSameTrace) {
    const auto trace_of = [&](const fs::path& log) {
        OutputFile output = OutputFile::create(path("trace"));
        trace_log(log, {}, output);
        return content::read_file(path("trace"), 1 << 20);
    };
    const fs::path other = scratch.write("other.crlog", concatenated(small_log({.revision = 999})));
    const fs::path ours = scratch.write("ours.crlog", concatenated(small_log()));
    EXPECT_EQ(read_log_info(other).header.revision, 999U);
    EXPECT_EQ(read_log_info(other).last_tick, 12);
    EXPECT_EQ(trace_of(other), trace_of(ours));
    EXPECT_FALSE(diff_logs(other, ours).divergence);
}

TEST_F(Log, ForgedContentWithRightChecksumsIsReadOrRefused) {
    std::istringstream original(concatenated(small_log()));
    protocol::ChunkReader reader(original);
    std::vector<std::pair<protocol::ChunkKind, Bytes>> chunks;
    while (const auto chunk = reader.next()) chunks.emplace_back(chunk->kind, chunk->content());

    sim::Random random{7};
    int refused = 0;
    for (int round = 0; round < 1500; ++round) {
        auto forged = chunks;
        Bytes& victim = forged[random.below(static_cast<std::uint32_t>(forged.size() - 1))].second;
        victim[random.below(static_cast<std::uint32_t>(victim.size()))] = static_cast<std::uint8_t>(random.next());
        protocol::ChunkWriter writer;
        Bytes bytes;
        for (const auto& [kind, content] : forged) writer.append(bytes, kind, content);
        refused += verify({bytes.begin(), bytes.end()}).ok() ? 0 : 1;
        OutputFile nowhere = OutputFile::create("/dev/null");
        refusal_of([&] { trace_log(path("given.crlog"), {4}, nowhere); });
    }
    EXPECT_GT(refused, 750);
}

TEST(MotionTrack, FollowsBodiesAndWheelsThatComeAndGo) {
    sim::test::Dice dice{{4}};
    sim::Random random{4};
    sim::Structure structure;
    protocol::MotionTrack writer;
    protocol::MotionTrack reader;
    for (int tick = 0; tick < 200; ++tick) {
        const auto id = [&] { return sim::BodyId{random.below(6) + (random.below(3) << 30)}; };
        const sim::StructureDelta changes{.bodies = {{id()}, {id()}}, .removed_bodies = {id()}};
        structure.apply(changes);
        std::vector<protocol::MovedBody> moved;
        for (const auto& [body, record] : structure.bodies()) {
            if (random.below(3) == 0) continue;
            sim::BodyMotion motion{.pose = {sim::test::exact<sim::Coordinate>(dice.direction() * 1e5)},
                                   .asleep = tick % 7 == 0};
            motion.wheels.resize(random.below(3),
                                 {sim::Angle::of(tick - 99, 200), sim::Angle::of(tick % 44, 7), {}, true});
            moved.push_back({body, motion});
        }
        protocol::RangeCoder encoder;
        writer.forget(changes.removed_bodies);
        writer.write(encoder, moved);
        const Bytes code = encoder.finish();
        protocol::RangeCoder decoder(code);
        reader.forget(changes.removed_bodies);
        reader.read(decoder, structure);
        for (const auto& [body, motion] : moved) {
            const sim::BodyMotion read = reader.motion(body);
            ASSERT_TRUE(read == protocol::as_tracked(motion));
            ASSERT_EQ(read.wheels.size(), motion.wheels.size());
            if (read.wheels.empty()) continue;
            ASSERT_LE(abs(read.wheels[0].steer - motion.wheels[0].steer), sim::Angle::of(1, 2048));
            ASSERT_LE(abs(read.wheels[0].roll - motion.wheels[0].roll), sim::Angle::of(1, 80));
        }
    }
}

TEST_F(LogThreaded, TheTrackHasEveryBodyToHalfAMillimetreAcrossCheckpoints) {
    sim::World world(tumbling(5));
    Recorder recorder(world, {.file = path("a.crlog"), .wait_for_disk = true, .snapshot_seconds = 2});
    play(world, recorder, 400);
    recorder.close(world);
    EXPECT_EQ(read_log_info(path("a.crlog")).snapshots, 5U);
    EXPECT_EQ(verify_log(path("a.crlog"), {2, sim::Simd::kScalar}).hash, world.hash());

    LogFile log(path("a.crlog"), LogReader::Track::kFollow);
    for (sim::World again(tumbling(5)); log.reader.advance();) {
        again.step(commands_at(again.tick()));
        ASSERT_EQ(log.reader.structure().checksum(), again.structure().checksum());
        for (const auto& [id, body] : again.structure().bodies()) {
            const sim::BodyMotion read = log.reader.motion(id);
            ASSERT_LE(largest_component(read.pose.position - again.motion(id).pose.position),
                      sim::Coordinate::of(1, 2048));
            ASSERT_EQ(read.asleep, again.motion(id).asleep);
        }
    }
}

TEST_F(LogThreaded, AnAssetThatIsAddedLiveIsInTheTrackAndInLaterSnapshots) {
    const fs::path scene = scratch.write("scene.toml", R"(
        [[command]]
        tick = 3
        add_type = { name = "slab", shape = { box = [1, 1, 0.2] }, material = "brick", fracture = { pieces = 3 } })");
    const fs::path file = record("a.crlog", content::load_scene(scene.string()).scene, 10);
    EXPECT_EQ(verify_log(file).problem, "");
    LogFile log(file, LogReader::Track::kFollow);
    while (log.reader.advance()) EXPECT_EQ(log.reader.assets().size(), log.reader.tick() > 3 ? 1U : 0U);
}

TEST_F(LogThreaded, TheLogSoFarVerifiesAndIsNeverSixtyTicksBehind) {
    sim::World world(tumbling(2));
    Recorder recorder(world, {.file = path("a.crlog")});
    play(world, recorder, 119);
    while (recorder.status().queued_ticks > 0) std::this_thread::yield();
    EXPECT_GE(verify_log(path("a.crlog")).last_tick, 60);
    recorder.flush().wait();
    const Verification result = verify_log(path("a.crlog"));
    EXPECT_TRUE(result.ok() && result.cut_off);
    EXPECT_EQ(result.last_tick, 119);
}

TEST_F(LogThreaded, SnapshotsComeAsOftenAsTheStepsAreCostlyAndTakeNoRoomInTheLog) {
    sim::World world(tumbling(2));
    Recorder recorder(world, {.file = path("a.crlog"), .shortcut_file = path("a.shortcut")});
    while (world.tick() < 100) {
        world.step();
        recorder.record(world, {}, 0.125);
    }
    recorder.flush().wait();
    EXPECT_EQ(read_log_info(path("a.crlog")).snapshots, 1U);
    EXPECT_EQ(read_log_info(path("a.shortcut")).first_tick, 100 / 16 * 16);
}

TEST_F(LogThreaded, IdleTicksTakeNoRoomAndReadAsAnyOthers) {
    const auto record_to = [&](const RecorderOptions& options) {
        sim::World world(tumbling(2));
        Recorder recorder(world, options);
        while (world.tick() < 4000) {
            const auto commands =
                world.tick() % 1500 == 0 ? std::vector{nudge(1, sim::Speed::of(1))} : std::vector<sim::Command>{};
            world.step(commands);
            recorder.record(world, commands);
        }
        recorder.close(world);
        OutputFile trace = OutputFile::create(path("trace"));
        trace_log(options.file, {7}, trace);
        return content::read_file(path("trace"), 1 << 24);
    };
    EXPECT_TRUE(record_to({.file = path("live.crlog")}) == record_to(RecorderOptions::offline(path("whole.crlog"))));
    EXPECT_LT(file_size(path("live.crlog")) * 2, file_size(path("whole.crlog")));
    EXPECT_EQ(verify_log(path("live.crlog")).last_tick, 4000);
    EXPECT_FALSE(diff_logs(path("live.crlog"), path("whole.crlog")).divergence);
    cut_log(path("live.crlog"), path("cut.crlog"), {1400, 1600});
    EXPECT_TRUE(verify_log(path("cut.crlog")).ok());
}

TEST_F(LogThreaded, ZerosToTheEndAreACutAndAnyOthersDamage) {
    const std::string whole = content::read_file(record("a.crlog", tumbling(3), 200), 1 << 20);
    for (std::size_t from = whole.size() / 1024 * 512; from + 1024 < whole.size(); from += 512) {
        std::string bytes = whole;
        const Verification cut =
            verify_log(scratch.write("b.crlog", bytes.replace(from, whole.size(), whole.size() - from, '\0')));
        EXPECT_TRUE(cut.ok() && cut.cut_off) << from << cut.problem;
        bytes.back() = 1;
        EXPECT_EQ(verify_log(scratch.write("b.crlog", bytes)).verdict, Verdict::kDamaged) << from;
    }
}

TEST_F(LogThreaded, RollsIntoFilesThatVerifyAloneAndReplaceNothing) {
    scratch.write("a.2.crlog", "someone else's");
    sim::World world(tumbling(3));
    Recorder recorder(world, {.file = path("a.crlog"), .roll_bytes = 5000});
    for (int i = 0; i < 20; ++i) {
        play(world, recorder, 30);
        recorder.flush().wait();
    }
    recorder.close(world);
    const std::vector<fs::path> files = recorder.status().files;
    ASSERT_GE(files.size(), 3U);
    EXPECT_EQ(files[1], path("a.3.crlog"));
    sim::Tick reached = 0;
    for (const Verification& result : verify_logs(files, {.threads = 3})) {
        EXPECT_TRUE(result.ok() && !result.cut_off) << result.problem;
        EXPECT_EQ(result.first_tick, std::exchange(reached, result.last_tick));
    }
    EXPECT_EQ(reached, 600);
    EXPECT_EQ(content::read_file(path("a.2.crlog"), 100), "someone else's");
}

/// Makes this process's files stop growing at a size, as on a full disk.
class FileSizeLimit {
public:
    explicit FileSizeLimit(rlim_t bytes) {
        std::signal(SIGXFSZ, SIG_IGN);
        getrlimit(RLIMIT_FSIZE, &before_);
        const rlimit limit{bytes, before_.rlim_max};
        setrlimit(RLIMIT_FSIZE, &limit);
    }
    ~FileSizeLimit() { setrlimit(RLIMIT_FSIZE, &before_); }

private:
    rlimit before_{};
};

TEST_F(LogThreaded, AFullDiskIsReportedAndANewFileFollowsWhenItClears) {
    sim::World world(tumbling(3));
    Recorder recorder(world, {.file = path("a.crlog")});
    const auto play_seconds = [&](int seconds) {
        for (int i = 0; i < seconds; ++i) {
            play(world, recorder, 60);
            recorder.flush().wait();
        }
    };
    play_seconds(1);
    {
        const FileSizeLimit full(100);
        play_seconds(15);
    }
    EXPECT_THAT(recorder.status().error, HasSubstr("cannot be written"));
    play_seconds(7);
    recorder.close(world);

    const RecorderStatus status = recorder.status();
    EXPECT_EQ(status.error, "");
    ASSERT_EQ(find_logs({scratch.folder()}).size(), 2U);
    const std::vector<Verification> results = verify_logs(status.files, {});
    EXPECT_TRUE(results[0].ok() && results[0].cut_off && results[1].ok());
    EXPECT_EQ(results[0].ticks() + static_cast<sim::Tick>(status.lost_ticks) + results[1].ticks(), world.tick());
}

TEST_F(LogThreaded, AStalledDiskLeavesAGapAndNeverBlocksTheTick) {
    ASSERT_EQ(mkfifo(path("a.crlog").c_str(), 0600), 0);
    std::promise<void> resume;
    std::jthread slow_disk([&, resumed = resume.get_future()] {
        std::ifstream pipe(path("a.crlog"), std::ios::binary);
        resumed.wait();
        std::ofstream(path("copy"), std::ios::binary) << pipe.rdbuf();
    });
    sim::World world(tumbling(1));
    Recorder recorder(world, {.file = path("a.crlog"), .replace = true, .queue_bytes = 200'000});
    sim::Random random{1};
    for (int tick = 0; tick < 400; ++tick) {
        std::string noise(4000, ' ');
        for (char& c : noise) c = static_cast<char>(random.next());
        const std::vector<sim::Command> commands = {{sim::SetData{"noise", noise}}};
        world.step(commands);
        recorder.record(world, commands);
    }
    const RecorderStatus stalled = recorder.status();
    resume.set_value();
    recorder.close(world);
    slow_disk.join();
    EXPECT_THAT(stalled.error, HasSubstr("too slow"));
    EXPECT_LT(stalled.queued_ticks, 50U);
    EXPECT_TRUE(verify_log(path("copy")).ok());
    EXPECT_EQ(verify_log(recorder.status().files.back()).hash, world.hash());
}

TEST_F(LogThreaded, DiffNamesTheFirstTickEntityAndFieldExactly) {
    sim::Scene scene = tumbling(3);
    scene.commands = {{90, nudge(2, sim::Speed::of(3))}};
    const fs::path first = record("first.crlog", scene, 120);
    EXPECT_FALSE(diff_logs(first, record("longer.crlog", scene, 150)).divergence);

    scene.commands = {{90, nudge(2, sim::Speed::of(3001, 1000))}};
    const Divergence found = diff_logs(first, record("second.crlog", scene, 120)).divergence.value();
    EXPECT_THAT(describe(found, "in A", "in B"), HasSubstr("at tick 91: pose.position of \"body"));
    EXPECT_FALSE(found.mismatch.rounded);

    scene.commands = {{10, {sim::Remove{EntityId{3}}}}};
    EXPECT_EQ(describe(diff_logs(first, record("third.crlog", scene, 20)).divergence.value(), "in A", "in B"),
              "at tick 11: exists of \"body3\" is true in A and false in B");
}

TEST_F(Log, DiffFallsBackOnTheTracksOfALogThatDoesNotReplay) {
    const fs::path altered =
        scratch.write("b.crlog", concatenated(small_log({.unlogged = {nudge(1, sim::Speed::of(9))}})));
    const Divergence found = diff_logs(scratch.write("a.crlog", concatenated(small_log())), altered).divergence.value();
    EXPECT_EQ(found.tick, 5);
    EXPECT_EQ(found.mismatch.entity, "body1");
    EXPECT_TRUE(found.mismatch.rounded);
}

TEST_F(LogThreaded, ACutVerifiesAloneAndAFailedOneLeavesNothing) {
    sim::World world(tumbling(3));
    Recorder recorder(world, {.file = path("a.crlog"), .snapshot_seconds = 1});
    play(world, recorder, 200);
    recorder.close(world);
    for (const auto& [from, until] : {std::pair{0, 10}, {60, 60}, {65, 200}}) {
        cut_log(path("a.crlog"), path("cut.crlog"), {from, until});
        const Verification result = verify_log(path("cut.crlog"));
        EXPECT_TRUE(result.ok() && result.first_tick == from && result.last_tick == until) << result.problem;
        EXPECT_FALSE(diff_logs(path("a.crlog"), path("cut.crlog")).divergence);
    }
    EXPECT_THAT(refusal_of([&] { cut_log(path("a.crlog"), path("cut.crlog"), {150, 201}); }),
                HasSubstr("ends at tick 200"));
    EXPECT_EQ(read_log_info(path("cut.crlog")).first_tick, 65);
    EXPECT_EQ(std::distance(fs::directory_iterator(scratch.folder()), {}), 2);
}

TEST(Json, NumbersAndTextAreValidWhateverTheyHold) {
    JsonWriter json;
    json.begin_array().value(0.0).value(-1e-9).value(-0.05).value(100.0).value(0.9999999).value(1.5e-7, 9).value(1e40);
    json.value(std::numeric_limits<double>::infinity())
        .value(true)
        .value(-3)
        .value("a\"\\\n\xe9")
        .value("é")
        .end_array();
    EXPECT_EQ(json.text(), R"([0, 0, -0.05, 100, 1, 0.00000015, 1e+40, null, true, -3, "a\"\\\n�", "é"])");
}

}  // namespace
}  // namespace crumple::server
