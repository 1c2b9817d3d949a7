#include "protocol/log/log_writer.h"

#include <utility>

#include "protocol/codec/flat.h"
#include "protocol/transport/wire.h"
#include "sim/core/world_core.h"

namespace crumple::protocol {

CapturedStep capture_step(const sim::World& world, std::span<const sim::Command> commands, std::size_t old_assets) {
    CapturedStep step{.tick = world.tick(),
                      .commands = {commands.begin(), commands.end()},
                      .track = {world.structure_changes(), world.events()},
                      .hash_parts = world.core().hash_parts()};
    step.hash = step.hash_parts.hash_at(step.tick);
    step.track.added_assets.assign(world.assets().begin() + static_cast<std::ptrdiff_t>(old_assets),
                                   world.assets().end());
    step.moved.reserve(world.moved_bodies().size());
    for (const sim::BodyId id : world.moved_bodies()) step.moved.push_back({id, world.motion(id)});
    return step;
}

CapturedWorld capture_world(const sim::World& world) {
    CapturedWorld captured{world.tick(), world.hash(), world.snapshot(), world.structure().whole()};
    for (const sim::BodyRecord& body : captured.structure.bodies) {
        captured.bodies.push_back({body.id, world.motion(body.id)});
    }
    return captured;
}

Bytes LogWriter::begin(CapturedWorld world, std::uint32_t revision) {
    Bytes out;
    chunks_.append(out, ChunkKind::kHeader,
                   encode(LogHeader{kLogFormat, revision, kTrackVersion, world.snapshot.settings}));
    LogAssets shared{std::move(world.snapshot.assets), world.looks ? *world.looks : LookSet{}};
    chunks_.append(out, ChunkKind::kAssets, encode(shared));
    shared_assets_ = std::ssize(shared.assets);
    world.snapshot.assets = std::move(shared.assets);
    put(out, add_checkpoint(std::move(world)));
    return out;
}

Bytes LogWriter::add_steps(std::vector<CapturedStep> steps, const IdleTicks& idle) {
    LogTicks ticks{.first_tick = steps.front().tick - idle.count, .idle = idle};
    CommandSteps commands;
    TrackSteps track;
    std::vector<GameRecord> game;
    RangeCoder encoder;
    for (CapturedStep& step : steps) {
        motion_.forget(step.track.changes.removed_bodies);
        motion_.write(encoder, step.moved);
        ticks.hashes.push_back(step.hash);
        ticks.added_looks.merge(step.added_looks);
        commands.steps.push_back(std::move(step.commands));
        track.steps.push_back(std::move(step.track));
        game.push_back(std::move(step.game));
    }
    ticks.game = GameSteps::pack(std::move(game));
    track.motion = encoder.finish();
    ticks.commands = encode(commands, Vtables::kOwn);
    ticks.track = encode(track, Vtables::kOwn);
    Bytes out;
    chunks_.append(out, ChunkKind::kTicks, encode(ticks, Vtables::kOwn));
    return out;
}

Bytes LogWriter::add_checkpoint(CapturedWorld world) {
    std::vector<sim::Asset> assets = std::exchange(world.snapshot.assets, {});
    assets.erase(assets.begin(), assets.begin() + shared_assets_);
    RangeCoder encoder;
    motion_ = {};
    motion_.write(encoder, world.bodies);
    Bytes out;
    chunks_.append(
        out, ChunkKind::kCheckpoint,
        encode(LogCheckpoint{world.tick, world.hash, encode(world.snapshot, Vtables::kOwn), std::move(world.structure),
                             encoder.finish(), std::move(assets), std::move(world.game)},
               Vtables::kOwn));
    return out;
}

Bytes LogWriter::end() {
    Bytes out;
    chunks_.append(out, ChunkKind::kEnd, {});
    return out;
}

}  // namespace crumple::protocol

CRUMPLE_DEFINE_TYPE(crumple::protocol::LogHeader);
CRUMPLE_DEFINE_TYPE(crumple::protocol::LogAssets);
CRUMPLE_DEFINE_TYPE(crumple::protocol::LogCheckpoint);
CRUMPLE_DEFINE_TYPE(crumple::protocol::LogTicks);
CRUMPLE_DEFINE_TYPE(crumple::protocol::CommandSteps);
CRUMPLE_DEFINE_TYPE(crumple::protocol::TrackSteps);
