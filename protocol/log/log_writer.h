// Writing a log takes two stages. Capturing copies what is needed from the world, and is quick. LogWriter does the
// coding and compression, and can be on another thread.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "protocol/log/chunks.h"
#include "protocol/log/motion_track.h"
#include "protocol/log/records.h"
#include "sim/world/snapshot.h"
#include "sim/world/world.h"

namespace crumple::protocol {

struct CapturedStep {
    sim::Tick tick = 0;
    std::uint64_t hash = 0;
    std::vector<sim::Command> commands;
    TrackStep track;
    std::vector<MovedBody> moved;
    LookSet added_looks;
    GameRecord game;
    /// What `hash` was made of.
    sim::HashParts hash_parts;
};

struct CapturedWorld {
    sim::Tick tick = 0;
    std::uint64_t hash = 0;
    sim::Snapshot snapshot;
    sim::StructureDelta structure;
    std::vector<MovedBody> bodies;
    /// For the start of a log. Null for none.
    std::shared_ptr<const LookSet> looks;
    /// GameState::whole().
    GameRecord game;
};

/// Just after the step that was given these commands, before which the world had `old_assets` assets.
CapturedStep capture_step(const sim::World& world, std::span<const sim::Command> commands, std::size_t old_assets);
CapturedWorld capture_world(const sim::World& world);

/// Makes one log. Each call gives the next bytes of it, which are whole chunks.
class LogWriter {
public:
    /// Comes first: the header, the assets and a checkpoint.
    Bytes begin(CapturedWorld world, std::uint32_t revision = sim::kSimulationRevision);
    /// From 1 to kMaxTicksInChunk steps, which follow those before them and then the idle ones.
    Bytes add_steps(std::vector<CapturedStep> steps, const IdleTicks& idle = {});
    /// At the tick of the last step.
    Bytes add_checkpoint(CapturedWorld world);
    Bytes end();

private:
    ChunkWriter chunks_;
    MotionTrack motion_;
    std::ptrdiff_t shared_assets_ = 0;
};

}  // namespace crumple::protocol
