#pragma once

#include <cstdint>
#include <iosfwd>
#include <map>
#include <optional>
#include <vector>

#include "protocol/log/chunks.h"
#include "protocol/log/motion_track.h"
#include "protocol/log/records.h"
#include "sim/world/world.h"

namespace crumple::protocol {

/// Goes through a log one tick at a time, holding only a chunk or two. It never simulates.
/// Any call may throw InputError, which is a DamagedLog if the fault is in a chunk.
class LogReader {
public:
    /// Following the state track takes most of the time, and most of that is motion, which kRecords leaves out.
    enum class Track : std::uint8_t { kFollow, kSkip, kRecords };

    /// A tick with a snapshot, to come back to.
    struct Bookmark {
        sim::Tick tick = 0;
        /// Without its content.
        Chunk chunk;
    };

    /// Stands at the log's first tick.
    LogReader(std::istream& stream, Track track);

    const LogHeader& header() const { return header_; }
    bool is_this_revision() const { return header_.revision == sim::kSimulationRevision; }

    /// Moves on one tick, or stays and gives false if that was the last.
    bool advance();
    /// Once advance() has given false: whether the end mark was missing.
    bool is_cut_off() const { return !ended_; }
    std::uint64_t bytes_read() const { return chunks_.bytes_read(); }

    sim::Tick tick() const { return tick_; }
    std::uint64_t hash() const { return hash_; }
    /// Those of the step that led to this tick.
    const std::vector<sim::Command>& commands();
    /// With any Track: what came before that step, and what all such records add up to.
    const GameRecord& game_record() const { return game_record_; }
    const GameState& game() const { return game_; }
    /// Whether this tick has a snapshot. The first always does.
    bool has_snapshot() const { return snapshot_.has_value(); }
    sim::Snapshot snapshot() const;
    /// At a tick that has a snapshot.
    Bookmark bookmark() const;
    /// Stands at that tick, and goes on with this Track. The stream must be able to seek.
    void go_to(const Bookmark& bookmark, Track track = Track::kFollow);
    /// From a tick that has a snapshot, goes to the last such at or before `tick`, and decodes none of the steps
    /// between. It stays if the stream cannot seek. looks() then lacks those that were passed over.
    void skip_towards(sim::Tick tick);

    /// With Track::kFollow: the world at this tick, and what the step to it did.
    const sim::Structure& structure() const { return structure_; }
    sim::BodyMotion motion(sim::BodyId body) const { return motion_.motion(body); }
    std::span<const sim::BodyId> moved_bodies() const { return motion_.moving(); }
    /// It decodes them at each call.
    std::vector<sim::Asset> assets() const;
    /// With any Track: those of the log's start, and of the types added in the chunks read so far.
    LookSet looks() const;
    /// Only the latter.
    LookSet added_looks() const;
    /// Those that came with this tick, if any did. A chunk's all come with its first.
    const LookSet* new_looks() const;
    const TrackStep& last_step() const { return last_step_; }

private:
    Chunk expect(ChunkKind kind);
    void read_header();
    void read_checkpoint(Chunk chunk);
    void read_ticks(Chunk chunk);
    void read_ahead();
    void read_end(const Chunk& chunk);

    ChunkReader chunks_;
    bool follows_track_;
    bool follows_motion_;
    LogHeader header_;
    Chunk assets_;
    std::vector<sim::Asset> added_assets_;
    /// By the first tick of their chunk.
    std::map<sim::Tick, LookSet> added_looks_;
    /// A tick's checkpoint comes after it, so the reader looks one chunk ahead. A fault there waits for its turn.
    std::optional<Chunk> ahead_;
    std::optional<DamagedLog> fault_ahead_;
    bool ended_ = false;

    sim::Tick tick_ = 0;
    std::uint64_t hash_ = 0;
    Chunk checkpoint_chunk_;
    std::optional<Bytes> snapshot_;

    Chunk ticks_chunk_;
    LogTicks ticks_;
    std::size_t steps_taken_ = 0;
    std::optional<CommandSteps> commands_;
    std::vector<GameRecord> game_records_;
    GameRecord game_record_;
    GameState game_;

    TrackSteps track_;
    RangeCoder motion_decoder_;
    sim::Structure structure_;
    MotionTrack motion_;
    TrackStep last_step_;
};

}  // namespace crumple::protocol
