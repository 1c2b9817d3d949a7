#include <numeric>

#include <gtest/gtest.h>

#include "crumple/error.h"
#include "protocol/replication/byte_budget.h"
#include "protocol/replication/contact_points.h"
#include "protocol/replication/frame_extras.h"
#include "protocol/replication/input_stream.h"
#include "protocol/replication/motion_decoder.h"
#include "protocol/replication/motion_encoder.h"
#include "protocol/replication/real_numbers.h"
#include "protocol/replication/sample_coder.h"
#include "protocol/replication/structure_change.h"
#include "protocol/replication/ticket.h"
#include "protocol/transport/link.h"
#include "sim/core/world_core.h"
#include "sim/math/random.h"
#include "tests/support/scripted_world.h"

namespace crumple::protocol {
namespace {

using namespace sim::literals;

template <class T>
sim::Vec3<T> random_vector(sim::Random& random, T limit) {
    return {random.between(-limit, limit), random.between(-limit, limit), random.between(-limit, limit)};
}

sim::Quat random_rotation(sim::Random& random) { return sim::rotation_by(random_vector(random, 3_rad)); }

double angle_between(const sim::Quat& a, const sim::Quat& b) {
    const sim::Quat q = a * inverse(b);
    return 2 * std::asin(std::min(1.0, real_length(sim::Direction{q.x, q.y, q.z})));
}

Bytes random_bytes(sim::Random& random, std::size_t size) {
    Bytes bytes(size);
    std::ranges::generate(bytes, [&] { return static_cast<std::uint8_t>(random.next()); });
    return bytes;
}

sim::StructureDelta random_delta(sim::Random& random) {
    sim::StructureDelta delta;
    for (std::uint32_t id = random.below(5); id < 12; id += 1 + random.below(5)) {
        const std::array<sim::EntityKind, 3> kinds = {sim::FlagDef{}, sim::VehicleDef{},
                                                      sim::BodyDef{.mass = random.between(1_kg, 9000_kg)}};
        const sim::Pose pose{random_vector(random, sim::limits::kCoordinate), random_rotation(random)};
        delta.entities.push_back(
            {sim::EntityId{id}, {"é" + std::to_string(random.next()), {pose}, kinds[random.below(3)]}});

        sim::BodyRecord body{.id = sim::BodyId{id}, .entity = sim::EntityId{id}, .pivot = random_vector(random, 9_m)};
        if (random.below(2) == 0) {
            body.pieces.emplace();
        }
        delta.bodies.push_back(body);
        delta.data.push_back({std::to_string(id), std::string(random.below(3), '\xff')});
    }
    delta.removed_bodies = {sim::BodyId{random.below(12)}};
    delta.removed_entities = {sim::EntityId{random.below(12)}, sim::EntityId::kNone};
    return delta;
}

TEST(StructureChange, ArrivesExactlyWhateverCameBefore) {
    sim::Random random;
    sim::Structure structure;
    ChangeCoder sender;
    ChangeCoder receiver;
    for (sim::Tick tick = 0; tick < 300; ++tick) {
        const StructureChange change{tick * tick, random_delta(random), static_cast<std::uint32_t>(random.next())};
        const StructureChange decoded = receiver.decode(sender.encode(change, structure), structure);
        ASSERT_TRUE(decoded.delta == change.delta) << tick;
        EXPECT_EQ(decoded.tick, change.tick);
        EXPECT_EQ(decoded.checksum, change.checksum);
        structure.apply(change.delta);
        if (tick % 50 == 49) sender.start_afresh();
        if (tick % 100 == 99) receiver = {};
    }
}

TEST(StructureChange, APieceThatHasBrokenOffAnotherWallCostsLittle) {
    sim::Random random;
    sim::StructureDelta wall;
    for (std::uint16_t piece = 0; piece < 50; ++piece) {
        wall.bodies.push_back({.id = sim::BodyId{piece},
                               .part = std::to_string(piece),
                               .mass = random.between(1_kg, 900_kg),
                               .pivot = random_vector(random, 4_m)});
        wall.bodies.back().pieces.emplace().pieces = {piece};
    }
    sim::Structure structure;
    ChangeCoder sender;
    const std::size_t first = sender.encode({1, wall}, structure).size();
    structure.apply(wall);
    for (sim::BodyRecord& body : wall.bodies) {
        body.id = sim::BodyId{slot_of(body.id) + 50};
        body.entity = sim::EntityId{1};
    }
    sender.start_afresh();
    const Bytes second = sender.encode({2, wall}, structure);
    EXPECT_LT(second.size(), first / 8);
    EXPECT_TRUE(ChangeCoder().decode(second, structure).delta == wall) << "for one that has only just joined";
    EXPECT_THROW(ChangeCoder().decode(second, {}), InputError);
}

TEST(StructureChange, CostsOnlyWhatDiffers) {
    sim::Random random;
    const Bytes noise = random_bytes(random, 2000);
    sim::StructureDelta delta{.data = {{"key", {noise.begin(), noise.end()}}}};
    sim::Structure structure;
    structure.apply(delta);
    ++delta.data[0].value[1000];
    EXPECT_LT(ChangeCoder().encode({1, delta}, structure).size(), 60U);
}

TEST(Decoders, ReadOrRefuseAnyBytes) {
    sim::Random random;
    int refused = 0;
    for (int i = 0; i < 2000; ++i) {
        Bytes damaged = ChangeCoder().encode({1, random_delta(random)}, {});
        damaged[random.below(static_cast<std::uint32_t>(damaged.size()))] ^= 1;
        Bytes frame = random_bytes(random, 2 + random.below(200));
        frame[0] = 0;
        const std::array<std::function<void()>, 5> readers = {
            [&] { ChangeCoder().decode(damaged, {}); }, [&] { MotionDecoder(MotionRules({}), 0).decode(frame); },
            [&] { InputBuffer(60).receive(ByteView(frame).first(frame.size() / 5), 0); },
            [&] { decode_contacts(frame); },
            [&] {
                Bytes extras{7, 0, 0, 0, 0, static_cast<std::uint8_t>(frame.size()), 0};
                put(extras, ByteView(frame).subspan(1));
                put(extras, std::uint8_t{0});
                WireReader in(extras);
                read_extras(in);
            }};
        try {
            readers[i % readers.size()]();
        } catch (const InputError&) {
            ++refused;
        }
    }
    EXPECT_GT(refused, 500);
}

TEST(MotionRules, FollowsABallisticArcAndASteadySpin) {
    sim::Random random;
    const MotionRules rules({});
    for (int i = 0; i < 200; ++i) {
        const MotionSample start{.gait = Gait::kFalling,
                                 .pose = {{}, random_rotation(random)},
                                 .velocity = random_vector(random, 50_mps),
                                 .spin = random_vector(random, 5_radps)};
        const sim::Tick ticks = random.below(60);
        const double seconds = static_cast<double>(ticks) / 60;
        const sim::Pose pose = rules.pose_after(start, rules.elapsed(ticks));
        EXPECT_NEAR(real(pose.position.x), real(start.velocity.x) * seconds, 1e-3);
        EXPECT_NEAR(real(pose.position.y), real(start.velocity.y) * seconds - 9.81 / 2 * seconds * seconds, 2e-3);
        const double turn = real_length(start.spin) * seconds;
        const sim::Quat spun = rotation_about(direction_of(start.spin), sim::Angle{std::llround(turn * 0x1p30)});
        EXPECT_LT(angle_between(pose.rotation, spun * start.pose.rotation), 0.005 * turn + 1e-5);
    }
}

TEST(MotionRules, ASlideStopsWhereFrictionWouldStopIt) {
    const MotionRules rules({});
    const MotionSample start{.gait = Gait::kSliding, .velocity = {4_mps, {}, {}}};
    EXPECT_NEAR(real(rules.velocity_after(start, rules.elapsed(30)).x), 2, 0.01);
    EXPECT_NEAR(real(rules.pose_after(start, rules.elapsed(30)).position.x), 1.5, 0.01);
    EXPECT_NEAR(real(rules.pose_after(start, rules.elapsed(100)).position.x), 2, 0.01);
    EXPECT_TRUE(rules.velocity_after(start, rules.elapsed(100)) == sim::Velocity{});
}

TEST(SampleCoder, BothEndsAgreeWithinHalfAStepOverTheWholeRange) {
    sim::Random random;
    const MotionRules rules({});
    MotionSample baseline;
    SampleModels written;
    SampleModels read;
    const SampleCoder::FindBaseline find = [&](std::uint32_t, sim::Tick tick) -> const MotionSample& {
        EXPECT_EQ(tick, baseline.tick);
        return baseline;
    };
    for (int i = 0; i < 3000; ++i) {
        const auto gait = static_cast<Gait>(random.below(SampleModels::kGaits));
        const auto level = static_cast<std::uint8_t>(gait == Gait::kResting ? 0 : random.below(6));
        const int scale = 1 << random.below(20);
        const MotionSample exact{
            sim::BodyId{0xabcfffff},
            gait,
            level,
            level,
            baseline.tick + 2 + 2 * random.below(100),
            {random_vector(random, sim::limits::kCoordinate / scale), random_rotation(random)},
            random_vector(random, sim::limits::kSpeed / scale),
            random_vector(random, sim::limits::kAngularSpeed / scale),
            std::vector(random.below(5), WheelSample{static_cast<std::int16_t>(random.next()), -9, 4, true})};
        RangeCoder writer;
        const MotionSample sent = SampleCoder(writer, written, rules, exact.tick)
                                      .sample(exact, i % 50 == 0 ? std::nullopt : std::optional(baseline.tick), find);
        const Bytes bytes = writer.finish();
        RangeCoder reader(bytes);
        ASSERT_TRUE(SampleCoder(reader, read, rules, exact.tick).sample({}, std::nullopt, find) == sent) << i;

        const double half_step = std::ldexp(0.87, level);
        EXPECT_LT(real_length(sent.pose.position - exact.pose.position), half_step / 1024);
        EXPECT_LT(angle_between(sent.pose.rotation, exact.pose.rotation), half_step / 2048 + 1e-6);
        EXPECT_TRUE(!has_velocity(gait) || real_length(sent.velocity - exact.velocity) < half_step / 64);
        EXPECT_TRUE(sent.wheels == exact.wheels && sent.body == exact.body && is_unit(sent.pose.rotation));
        baseline = sent;
    }
}

TEST(MotionEncoder, ABodyThatLingersIsWithinItsToleranceInEveryFrameHoweverItIsNudged) {
    sim::World world(testing::load_text(R"(
world.sleep = false
body = [{ name = "ground", motion = "static", shape.box = [99, 1, 99], position = [0, -0.5, 0] },
        { name = "crate", shape.box = [1, 1, 1], position = [0, 0.5, 0] }]
)")
                         .scene);
    const sim::EntityId crate = *world.find_entity("crate");
    MotionBoard board(world);
    MotionEncoder encoder;
    MotionDecoder decoder(board.rules(), 0);
    MotionSample known = decoder.decode(encoder.encode_keyframe(board, sim::BodyId::kNone))
                             .samples.at(slot_of(world.core().main_body(crate)));
    sim::Random random;
    int samples = 0;
    for (int tick = 0; tick < 1'200; ++tick) {
        sim::Pose pose = world.motion(known.body).pose;
        pose.position = pose.position + sim::Offset{random.between(-0.01_m, 0.03_m), {}, {}};
        const sim::Command nudge{sim::Teleport{crate, {pose}}};
        world.step({&nudge, random.below(20) == 0 ? 1U : 0U});
        board.observe(world);
        if (!board.is_frame_tick()) continue;
        encoder.survey(board, 0);
        for (const MotionSample& sample : decoder.decode(encoder.encode_frame(board, 1'000)).samples) {
            samples += sample.body == known.body ? 1 : 0;
            if (sample.body == known.body) known = sample;
        }
        encoder.on_delivered(board.tick() - 6);
        const sim::Pose shown = board.rules().pose_after(known, board.rules().elapsed(board.tick() - known.tick));
        ASSERT_LT(real_length(shown.position - world.motion(known.body).pose.position), 0.0201) << tick;
    }
    EXPECT_GT(samples, 10);
    EXPECT_LT(samples, 60);
}

TEST(MotionEncoder, ARemoteNewBodyDoesNotWaitBehindNearOnesThatHaveStrayed) {
    constexpr int kNearBodies = 40;
    std::string text = "world.gravity = [0, 0, 0]\n";
    for (int index = 0; index < kNearBodies; ++index) {
        text += "[[body]]\nname = 'near" + std::to_string(index) + "'\nshape.box = [0.2, 0.2, 0.2]\nposition = [" +
                std::to_string(index * 0.5) + ", 0, 0]\n";
    }
    sim::World world(testing::load_text(text).scene);
    MotionBoard board(world);
    MotionEncoder encoder;
    MotionDecoder decoder(board.rules(), 0);
    encoder.set_viewpoint({});
    ASSERT_EQ(decoder.decode(encoder.encode_keyframe(board, sim::BodyId::kNone)).samples.size(), kNearBodies);

    std::vector<sim::Command> commands;
    for (const auto& [id, record] : world.structure().entities()) {
        sim::Pose pose = record.def.placement.pose;
        pose.position = pose.position + sim::Offset{{}, 0.3_m, {}};
        commands.push_back({sim::Teleport{id, {pose}}});
    }
    sim::EntityDef remote = world.structure().entities().begin()->second.def;
    remote.name = "remote";
    remote.placement.pose.position = remote.placement.pose.position + sim::Offset{{}, {}, 200_m};
    commands.push_back({sim::Spawn{remote}});
    do {
        world.step(std::exchange(commands, {}));
        board.observe(world);
    } while (!board.is_frame_tick());

    encoder.survey(board, 0);
    const std::vector<MotionSample> samples = decoder.decode(encoder.encode_frame(board, 80)).samples;
    EXPECT_LT(samples.size(), kNearBodies);
    const sim::BodyId body = world.core().main_body(*world.find_entity("remote"));
    EXPECT_EQ(std::ranges::count(samples, body, &MotionSample::body), 1);
}

TEST(Input, ALateTapSurvivesTheLossOfItsOwnFramesAndIsAppliedOnce) {
    InputSender sender;
    InputBuffer buffer(60);
    for (sim::Tick tick = 10; tick < 160'000; tick += 4) {
        sender.set(tick - 5, {.handbrake = true});
        sender.set(tick - 4, {});
        buffer.receive(sender.encode({.input = tick - 1}), tick);
        buffer.receive(sender.encode({.input = tick}), tick);
        sender.on_delivered(sender.newest());
        int ticks_held = 0;
        for (int step = 0; step < 4; ++step) {
            ticks_held += buffer.next(tick + step).handbrake ? 1 : 0;
        }
        ASSERT_EQ(ticks_held, 1) << tick;
    }
}

TEST(Input, WaitsForItsTickButNotForEver) {
    InputSender sender;
    InputBuffer buffer(60);
    const PlayerInput full{-127, 5, 6, 7, -1, true, true, 0x8001, {-32767, 0, 1, 32767}};
    sender.set(103, full);
    buffer.receive(sender.encode({.input = 103}), 100);
    EXPECT_TRUE(buffer.next(102) == PlayerInput{});
    EXPECT_TRUE(buffer.next(103) == full);
    sender.set(9000, {.throttle = 2});
    buffer.receive(sender.encode({.input = 9000}), 104);
    EXPECT_TRUE(buffer.next(118) == full);
    EXPECT_EQ(buffer.next(119).throttle, 2);
}

TEST(Input, IsClampedAndCannotQueueUp) {
    const auto command = command_for({}, sim::VehicleDef{}, {-128, 127, -50});
    const sim::Controls controls = std::get<sim::Drive>(std::get<sim::VehicleCommand>(command->action)).controls;
    EXPECT_TRUE(controls.throttle == -1_tuning && controls.steer == 1_tuning && controls.brake == 0_tuning);
    EXPECT_TRUE(game_input_of({}, {.axes = {-32768}}).axes[0] == -1_tuning);

    InputSender sender;
    InputBuffer buffer(60);
    for (std::uint16_t buttons = 1; buttons <= 100; ++buttons) {
        sender.set(0, {.buttons = buttons});
        buffer.receive(sender.encode({}), 0);
    }
    EXPECT_EQ(buffer.next(0).buttons, 101 - InputBuffer::kMaxOverdue);
}

TEST(Input, TheLeadGrowsWithJitterUntilNearlyEveryFrameIsInTime) {
    for (const std::uint32_t jitter : {1U, 4U, 10U}) {
        sim::Random random;
        InputBuffer buffer(60);
        int late = 0;
        for (sim::Tick local = 0; local < 2000; ++local) {
            const sim::Tick arrival = local + 500 + random.below(jitter);
            const auto stamp = local + static_cast<sim::Tick>(buffer.lead().value_or(0) / kClockSteps);
            late += stamp < arrival ? 1 : 0;
            buffer.receive(InputSender().encode({static_cast<double>(local), stamp}), arrival);
        }
        EXPECT_LT(late, 140) << jitter;
        EXPECT_LE(*buffer.lead() / kClockSteps, 500 + jitter);
    }
}

TEST(ByteBudget, HoldsAGreedySenderToItsRateOverFifteenSecondsAndTwiceThatInOne) {
    ByteBudget budget(10'000);
    std::vector<double> frames(15 * 30);
    EXPECT_EQ(budget.pressure(), 0);
    for (double& bytes : frames) {
        bytes = budget.available();
        budget.spend(bytes);
        budget.earn(1.0 / 30);
    }
    EXPECT_NEAR(std::accumulate(frames.begin(), frames.begin() + 30, 0.0), 19'000, 1'000);
    EXPECT_NEAR(std::accumulate(frames.begin(), frames.end(), 0.0), 147'000, 3'000);
    EXPECT_EQ(budget.pressure(), 1);
    EXPECT_GT(budget.overload(), 0.9);
}

TEST(ByteBudget, LeavesRoomForMotionInTheFrameOfABlastsStructure) {
    ByteBudget budget(15'500);
    budget.spend(5'000);
    EXPECT_GT(budget.available(), Link::kMaxFrameBytes);
    EXPECT_EQ(budget.pressure(), 1);
}

TEST(Ticket, HoldsTheLongestNamesAndRefusesTheRest) {
    const Ticket longest{std::string(64, 's'), Role::kSpectator, std::string(62, 'p')};
    EXPECT_TRUE(read_ticket(write_ticket(longest)) == longest);
    EXPECT_FALSE(read_ticket({}));
    EXPECT_THROW(write_ticket({"a", Role::kPlayer, std::string(63, 'p')}), InputError);
    for (const std::string& name : std::vector<std::string>{"", "..", "a b", "é", "a\n", std::string(65, 's')}) {
        EXPECT_THROW(write_ticket({name}), InputError) << name;
    }
}

}  // namespace
}  // namespace crumple::protocol
