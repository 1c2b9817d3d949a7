#include "crumple/playback.h"

#include <cmath>
#include <map>
#include <random>

#include <gmock/gmock.h>

#include "content/scene/load_scene.h"
#include "protocol/log/log_writer.h"
#include "protocol/replication/real_numbers.h"
#include "tests/content/support/scratch.h"
#include "tests/support/yard_scene.h"

namespace crumple {
namespace {

using ::testing::HasSubstr;

constexpr sim::Tick kTicks = 160;
constexpr sim::Tick kTicksInChunk = 20;
constexpr sim::Tick kTicksBetweenSnapshots = 60;
/// The state track's step.
constexpr double kMillimetre = 1.0 / 1024;

using Places = std::map<std::uint32_t, std::array<double, 3>>;

/// The yard's log, marked as of a revision that does not exist, and where every body really was at each tick.
struct Recording {
    Recording() {
        const content::Scratch scratch;
        const sim::Scene scene = content::load_scene(scratch.write("yard.toml", testing::kYardScene).string()).scene;
        sim::World world(scene);
        protocol::LogWriter writer;
        const auto add = [this](const protocol::Bytes& chunks) { bytes.append(chunks.begin(), chunks.end()); };
        add(writer.begin(protocol::capture_world(world), sim::kSimulationRevision + 1000));
        note(world);
        std::vector<protocol::CapturedStep> steps;
        while (world.tick() < kTicks) {
            std::vector<sim::Command> commands;
            for (const sim::TimedCommand& timed : scene.commands) {
                if (timed.tick == world.tick()) commands.push_back(timed.command);
            }
            if (world.tick() == 30) commands.push_back({sim::SetData{"score", "7"}});
            world.step(commands);
            note(world);
            steps.push_back(protocol::capture_step(world, commands, scene.assets.size()));
            if (world.tick() % kTicksInChunk == 0) add(writer.add_steps(std::exchange(steps, {})));
            if (world.tick() % kTicksBetweenSnapshots == 0) add(writer.add_checkpoint(protocol::capture_world(world)));
        }
        add(writer.end());
    }

    void note(const sim::World& world) {
        Places& now = places.emplace_back();
        for (const auto& [id, record] : world.structure().bodies()) {
            now[static_cast<std::uint32_t>(id)] = protocol::real(world.motion(id).pose.position);
        }
    }

    std::string bytes;
    std::vector<Places> places;
};

class LogPlayback : public ::testing::Test {
protected:
    static const Recording& recording() {
        static const Recording once;
        return once;
    }

    Playback open(std::string_view bytes) const { return Playback(scratch.write("yard.crlog", bytes)); }

    const Body& body_named(std::string_view name) const {
        const std::span<const Entity> entities = view.entities();
        const std::uint32_t entity = std::ranges::find(entities, name, &Entity::name)->id;
        return *std::ranges::find(view.bodies(), entity, &Body::entity);
    }

    void expect_true_places(sim::Tick tick) const {
        ASSERT_EQ(view.tick(), static_cast<double>(tick));
        const Places& places = recording().places[tick];
        ASSERT_EQ(view.bodies().size(), places.size()) << tick;
        for (const Body& body : view.bodies()) {
            for (int axis = 0; axis < 3; ++axis) {
                ASSERT_NEAR(body.position[axis], places.at(body.id)[axis], kMillimetre) << tick << " " << body.part;
            }
        }
    }

    content::Scratch scratch;
    Playback playback = open(recording().bytes);
    const View& view = playback.view();
};

TEST_F(LogPlayback, ALogOfAnotherRevisionShowsEveryBodyWhereItWas) {
    EXPECT_EQ(playback.last_tick(), kTicks);
    EXPECT_EQ(playback.warning(), "");
    ASSERT_GT(recording().places.back().size(), recording().places.front().size());
    for (sim::Tick tick = 0; tick <= kTicks; ++tick, playback.step(1)) expect_true_places(tick);
    EXPECT_EQ(view.tick(), kTicks);
}

TEST_F(LogPlayback, SeekingAnywhereShowsWhatPlayingThereDoes) {
    std::mt19937 random(6);
    for (int i = 0; i < 25; ++i) {
        const auto tick = static_cast<sim::Tick>(random() % (kTicks + 1));
        playback.seek(static_cast<double>(tick));
        expect_true_places(tick);
        EXPECT_EQ(view.data("score"), tick > 30 ? "7" : "");
        playback.step(1);
        expect_true_places(std::min(tick + 1, kTicks));
    }
    playback.seek(kTicksBetweenSnapshots);
    playback.step(-1);
    expect_true_places(kTicksBetweenSnapshots - 1);
}

TEST_F(LogPlayback, BetweenTicksAFallingBodyHasThePlaceAndVelocityOfFreeFall) {
    playback.seek(24.5);
    const double seconds = 24.5 / 60;
    const Body& crate = body_named("crate");
    EXPECT_NEAR(crate.position[1], 4 - 9.81 * seconds * seconds / 2, 0.015);
    EXPECT_NEAR(crate.velocity[1], -9.81 * seconds, 0.1);
    EXPECT_FALSE(crate.at_rest);
    EXPECT_EQ(body_named("ground").velocity, (std::array<float, 3>{}));
}

TEST_F(LogPlayback, TimeFollowsPauseAndSpeedAndStaysWithinTheLog) {
    playback.set_speed(0.5);
    playback.update(0.25);
    EXPECT_DOUBLE_EQ(view.tick(), 7.5);
    playback.step(1);
    playback.update(1);
    EXPECT_TRUE(playback.paused());
    EXPECT_EQ(view.tick(), 8);

    playback.set_paused(false);
    playback.set_speed(NAN);
    playback.update(NAN);
    playback.update(-1);
    playback.seek(NAN);
    EXPECT_EQ(view.tick(), 8);
    playback.set_speed(INFINITY);
    EXPECT_EQ(playback.speed(), Playback::kMaxSpeed);
    playback.update(INFINITY);
    EXPECT_EQ(view.tick(), kTicks);
    playback.step(std::numeric_limits<std::int64_t>::min());
    EXPECT_EQ(view.tick(), 0);
}

TEST_F(LogPlayback, TheTimelineAndTheHitsHaveTheBlastAndTheDent) {
    const auto first = [this](std::string_view type) {
        const auto found = std::ranges::find(playback.events(), type, &TimelineEvent::type);
        return found == playback.events().end() ? TimelineEvent{} : *found;
    };
    EXPECT_TRUE(std::ranges::is_sorted(playback.events(), {}, &TimelineEvent::tick));
    EXPECT_EQ(first("break").tick, 91);
    EXPECT_EQ(first("break").entity_name, "wall");
    EXPECT_GT(first("break").count, 1U);
    EXPECT_EQ(first("dent").entity_name, "car 3");
    EXPECT_NEAR(first("dent").position.value()[0], 6, 0.2);

    playback.seek(89);
    playback.step(3);
    EXPECT_THAT(std::vector(view.hits().begin(), view.hits().end()),
                ::testing::Contains(::testing::Field(&Hit::kind, Hit::Kind::kBreak)));
    playback.update(1);
    EXPECT_TRUE(view.hits().empty());
}

TEST_F(LogPlayback, ACutOffOrDamagedLogPlaysUpToTheFault) {
    std::string damaged = recording().bytes;
    damaged[damaged.size() - 100] ^= 1;
    for (const auto& [bytes, warning] :
         {std::pair{damaged, "is damaged"}, {recording().bytes.substr(0, damaged.size() - 100), "cut off"}}) {
        Playback shortened = open(bytes);
        EXPECT_THAT(shortened.warning(), HasSubstr(warning));
        shortened.seek(kTicks);
        EXPECT_EQ(shortened.view().tick(), kTicks - kTicksInChunk);
        shortened.seek(1);
        EXPECT_EQ(shortened.view().bodies().size(), recording().places[1].size());
    }
}

TEST_F(LogPlayback, WhatIsNoLogIsRefusedByName) {
    EXPECT_THAT(content::refusal_of([&] { open("[world]\nseed = 1"); }), HasSubstr("yard.crlog: is not a Crumple log"));
    EXPECT_THAT(content::refusal_of([&] { playback.seek(kTicks); }), HasSubstr("yard.crlog: "));
    EXPECT_THAT(content::refusal_of([&] { return Playback(scratch.folder()); }), HasSubstr("is not a file"));
    EXPECT_THAT(content::refusal_of([&] { return Playback(scratch.folder() / "none"); }),
                HasSubstr("cannot be opened"));
}

}  // namespace
}  // namespace crumple
