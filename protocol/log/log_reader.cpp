#include "protocol/log/log_reader.h"

#include <utility>

#include <fmt/core.h>

#include "protocol/codec/flat.h"
#include "sim/world/snapshot.h"

namespace crumple::protocol {
namespace {

/// Far beyond any session, and far from overflow.
constexpr sim::Tick kMaxFirstTick = sim::Tick{1} << 52;

/// Runs `action`, and blames the chunk for whatever it refuses.
template <class Action>
auto within(const Chunk& chunk, const Action& action) {
    try {
        return action();
    } catch (const InputError& error) {
        throw chunk.damage(error.what());
    }
}

void require(bool holds, const char* otherwise) {
    if (!holds) throw InputError(otherwise);
}

std::optional<sim::Tick> tick_of_next_checkpoint(ChunkReader& chunks) {
    try {
        const std::optional<Chunk> chunk = chunks.next();
        return chunk ? std::optional(decode<LogCheckpoint>(chunk->content()).tick) : std::nullopt;
    } catch (const InputError&) {
        return std::nullopt;
    }
}

}  // namespace

LogReader::LogReader(std::istream& stream, Track track)
    : chunks_(stream), follows_track_(track != Track::kSkip), follows_motion_(track == Track::kFollow) {
    read_header();
    assets_ = expect(ChunkKind::kAssets);
    read_checkpoint(expect(ChunkKind::kCheckpoint));
    read_ahead();
}

Chunk LogReader::expect(ChunkKind kind) {
    std::optional<Chunk> chunk = chunks_.next();
    if (!chunk) throw InputError(fmt::format("is cut off at byte {}, before its first tick", chunks_.bytes_read()));
    if (chunk->kind != kind) throw chunk->damage("it is of the wrong kind");
    return std::move(*chunk);
}

void LogReader::read_header() {
    const Chunk chunk = expect(ChunkKind::kHeader);
    header_ = within(chunk, [&] { return decode<LogHeader>(chunk.content()); });
    const auto require_version = [](const char* what, std::uint32_t found, std::uint32_t known) {
        if (found == known) return;
        throw InputError(fmt::format("has {} {}, and this version of Crumple reads only {}", what, found, known));
    };
    require_version("format", header_.format, kLogFormat);
    if (follows_track_) require_version("state track version", header_.track_version, kTrackVersion);
    const int rate = header_.settings.tick_rate;
    if (rate < sim::limits::kMinTickRate || rate > sim::limits::kMaxTickRate) {
        throw chunk.damage("its tick rate is out of range");
    }
}

void LogReader::read_checkpoint(Chunk chunk) {
    within(chunk, [&] {
        auto checkpoint = decode<LogCheckpoint>(chunk.content());
        const bool is_first = checkpoint_chunk_.number == 0;
        require(is_first ? checkpoint.tick >= 0 && checkpoint.tick <= kMaxFirstTick
                         : checkpoint.tick == tick_ && checkpoint.hash == hash_,
                "its tick does not fit the log");
        tick_ = checkpoint.tick;
        hash_ = checkpoint.hash;
        snapshot_ = std::move(checkpoint.snapshot);
        added_assets_ = std::move(checkpoint.added_assets);
        game_ = {};
        game_.apply(checkpoint.game);
        if (!follows_track_) return;
        structure_ = {};
        structure_.apply(checkpoint.structure);
        RangeCoder decoder(checkpoint.motion);
        motion_ = {};
        motion_.read(decoder, structure_);
    });
    checkpoint_chunk_ = std::move(chunk);
}

void LogReader::read_ticks(Chunk chunk) {
    within(chunk, [&] {
        require(chunk.kind == ChunkKind::kTicks, "it is of the wrong kind");
        ticks_ = decode<LogTicks>(chunk.content());
        require(ticks_.first_tick == tick_ + 1 && !ticks_.hashes.empty() && ticks_.hashes.size() <= kMaxTicksInChunk &&
                    ticks_.idle.count <= kMaxIdleTicksInChunk,
                "its ticks do not fit the log");
        if (!ticks_.added_looks.empty()) added_looks_[ticks_.first_tick] = std::move(ticks_.added_looks);
        game_records_ = std::move(ticks_.game).unpack(ticks_.hashes.size());
        if (!follows_track_) return;
        track_ = decode<TrackSteps>(ticks_.track);
        require(track_.steps.size() == ticks_.hashes.size(), "its state track is of the wrong length");
        motion_decoder_ = RangeCoder(track_.motion);
    });
    ticks_chunk_ = std::move(chunk);
    steps_taken_ = 0;
    commands_.reset();
}

void LogReader::read_ahead() {
    try {
        ahead_ = chunks_.next();
    } catch (const DamagedLog& fault) {
        ahead_.reset();
        fault_ahead_ = fault;
    }
}

void LogReader::read_end(const Chunk& chunk) {
    const std::uint64_t size = chunks_.bytes_read();
    read_ahead();
    if (chunks_.bytes_read() != size) throw chunk.damage("it is the end mark, but more follows");
    ended_ = true;
}

bool LogReader::advance() {
    if (steps_taken_ == ticks_.hashes.size()) {
        if (fault_ahead_) throw DamagedLog(*fault_ahead_);
        if (!ahead_) return false;
        Chunk chunk = *std::exchange(ahead_, std::nullopt);
        if (chunk.kind == ChunkKind::kEnd) {
            read_end(chunk);
            return false;
        }
        read_ticks(std::move(chunk));
    }
    ++tick_;
    snapshot_.reset();
    if (tick_ < ticks_.first_tick + ticks_.idle.count) {
        hash_ = ticks_.idle.hash_parts.hash_at(tick_);
        last_step_ = {};
        game_record_ = {};
        return true;
    }
    const std::size_t step = steps_taken_++;
    hash_ = ticks_.hashes[step];
    game_record_ = std::move(game_records_[step]);
    game_.apply(game_record_);
    if (follows_track_) {
        last_step_ = std::move(track_.steps[step]);
        added_assets_.insert(added_assets_.end(), last_step_.added_assets.begin(), last_step_.added_assets.end());
        structure_.apply(last_step_.changes);
        motion_.forget(last_step_.changes.removed_bodies);
        if (follows_motion_) within(ticks_chunk_, [&] { motion_.read(motion_decoder_, structure_); });
    }
    if (steps_taken_ == ticks_.hashes.size()) {
        read_ahead();
        if (ahead_ && ahead_->kind == ChunkKind::kCheckpoint) {
            read_checkpoint(*std::exchange(ahead_, std::nullopt));
            read_ahead();
        }
    }
    return true;
}

LogReader::Bookmark LogReader::bookmark() const {
    return {tick_,
            {.number = checkpoint_chunk_.number, .offset = checkpoint_chunk_.offset, .chain = checkpoint_chunk_.chain}};
}

void LogReader::go_to(const Bookmark& bookmark, Track track) {
    chunks_.go_to(bookmark.chunk);
    follows_track_ = track != Track::kSkip;
    follows_motion_ = track == Track::kFollow;
    fault_ahead_.reset();
    ended_ = false;
    checkpoint_chunk_ = {};
    ticks_ = {};
    steps_taken_ = 0;
    last_step_ = {};
    game_record_ = {};
    read_checkpoint(expect(ChunkKind::kCheckpoint));
    read_ahead();
}

void LogReader::skip_towards(sim::Tick tick) {
    if (tick <= tick_ || !chunks_.can_seek()) return;
    const Bookmark here = bookmark();
    chunks_.go_to(here.chunk);
    const std::vector<Chunk> places = chunks_.find_all(ChunkKind::kCheckpoint);
    Chunk best = here.chunk;
    // By halves. One that cannot be read counts as too late, so the steps before it are still given, and then its
    // fault.
    for (std::size_t low = 0, high = places.size(); low < high;) {
        const std::size_t middle = low + (high - low) / 2;
        chunks_.go_to(places[middle]);
        if (tick_of_next_checkpoint(chunks_).value_or(tick + 1) <= tick) {
            best = places[middle];
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    go_to({.chunk = best}, !follows_track_ ? Track::kSkip : follows_motion_ ? Track::kFollow : Track::kRecords);
}

const std::vector<sim::Command>& LogReader::commands() {
    static const std::vector<sim::Command> none;
    if (steps_taken_ == 0) return none;
    if (!commands_) {
        commands_ = within(ticks_chunk_, [&] {
            auto decoded = decode<CommandSteps>(ticks_.commands);
            require(decoded.steps.size() == ticks_.hashes.size(), "its commands are of the wrong length");
            return decoded;
        });
    }
    return commands_->steps[steps_taken_ - 1];
}

std::vector<sim::Asset> LogReader::assets() const {
    std::vector<sim::Asset> all = within(assets_, [&] { return decode<LogAssets>(assets_.content()); }).assets;
    all.insert(all.end(), added_assets_.begin(), added_assets_.end());
    return all;
}

LookSet LogReader::looks() const {
    LookSet all = within(assets_, [&] { return decode<LogAssets>(assets_.content()); }).looks;
    all.merge(added_looks());
    return all;
}

LookSet LogReader::added_looks() const {
    LookSet all;
    for (const auto& [tick, added] : added_looks_) all.merge(added);
    return all;
}

const LookSet* LogReader::new_looks() const {
    const auto found = added_looks_.find(tick_);
    return found != added_looks_.end() ? &found->second : nullptr;
}

sim::Snapshot LogReader::snapshot() const {
    auto snapshot = within(checkpoint_chunk_, [&] { return decode<sim::Snapshot>(snapshot_.value()); });
    snapshot.assets = assets();
    return snapshot;
}

}  // namespace crumple::protocol
