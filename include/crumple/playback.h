#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "crumple/client_types.h"
#include "crumple/error.h"
#include "crumple/view.h"

namespace crumple {

struct PlaybackOptions {
    /// As a client's.
    bool simulate_cloth = true;
};

/// Something to mark on a timeline.
struct TimelineEvent {
    static constexpr std::uint32_t kNoEntity = 0xffffffff;

    std::int64_t tick = 0;
    /// As a trace spells it, such as "break", "dent" or "detach".
    std::string_view type;
    /// kNoEntity for what befell none, such as a blast or a spectator's joining.
    std::uint32_t entity = 0;
    std::string entity_name;
    std::optional<std::array<double, 3>> position;
    /// It stands for this many of its type, entity and cause, within half a second.
    std::uint32_t count = 1;
    /// The name of the entity that caused it, or of the player who joined, left or sent a message. It may be empty.
    std::string by;
};

/// Someone who is in the session at the tick that is shown.
struct RecordedPlayer {
    std::string id;
    std::string name;
    /// Absent for a spectator.
    std::optional<std::uint32_t> seat;
    /// As they sent it, before the game's rules saw it.
    Input input;
};

/// Plays a session's log from its recorded motion. It never simulates, so it plays logs of any simulation revision.
/// It starts no thread, and one thread at a time may use it.
///
/// It keeps the file open, and any call that moves throws InputError if what it has already read there has changed.
class Playback {
public:
    static constexpr double kMinSpeed = 1.0 / 64;
    static constexpr double kMaxSpeed = 64;

    /// Reads the log through once, and stands at its first tick, not paused. Throws InputError, naming the file.
    explicit Playback(const std::string& file, const PlaybackOptions& options = {});
    Playback(Playback&& other) noexcept;
    Playback& operator=(Playback&& other) noexcept;
    ~Playback();

    /// What it returns is good until the next `update`, `seek` or `step`.
    const View& view() const;

    std::int64_t first_tick() const;
    std::int64_t last_tick() const;
    /// Why it ends early, if the log is cut off or damaged after its first tick. Otherwise empty.
    const std::string& warning() const;
    /// In order of tick: whatever befell an entity, but of contacts only those at 8 m/s or more; shots and blasts; and
    /// players' joins, leaves and messages.
    std::span<const TimelineEvent> events() const;
    /// In order of id.
    std::vector<RecordedPlayer> players() const;

    /// Moves on by this much real time, unless it is paused. It stops at the last tick.
    void update(double seconds);
    /// Shows this tick, which may have a fraction, or the nearer end. There are no hits for the ticks that it skips.
    void seek(double tick);
    /// Pauses, and moves by whole ticks, forwards or back.
    void step(std::int64_t ticks);

    bool paused() const;
    void set_paused(bool paused);
    /// Played seconds for each real one. It is held within its range.
    double speed() const;
    void set_speed(double speed);

private:
    struct Implementation;
    std::unique_ptr<Implementation> implementation_;
};

}  // namespace crumple
