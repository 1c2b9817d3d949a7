// The motion in version 1 of the state track. Old logs must stay readable, so a change to what it writes is a new
// version with a coder of its own.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <span>
#include <vector>

#include "protocol/codec/quantise.h"
#include "protocol/codec/range_coder.h"
#include "sim/core/structure.h"

namespace crumple::protocol {

inline constexpr PosePrecision kTrackPrecision{.position_bits = 10, .rotation_bits = 12};

struct MovedBody {
    sim::BodyId id = sim::BodyId::kNone;
    sim::BodyMotion motion;
};

/// What a state track gives back for this motion: a rounded pose, wheels and aim, and no velocities.
sim::BodyMotion as_tracked(const sim::BodyMotion& motion);

/// Codes each tick's motion against the ticks before it. The writer and the reader each keep one, in the same state.
class MotionTrack {
public:
    /// The bodies that are left out stay where they were.
    void write(RangeCoder& encoder, std::span<const MovedBody> moved);
    /// Throws InputError if it moves a body that `structure` does not have.
    void read(RangeCoder& decoder, const sim::Structure& structure);
    /// Before each tick's motion, on both sides.
    void forget(std::span<const sim::BodyId> removed);

    sim::BodyMotion motion(sim::BodyId body) const;
    std::span<const sim::BodyId> moving() const { return moving_; }

private:
    /// One number of a body's motion.
    struct Channel {
        std::int64_t value = 0;
        std::int64_t step = 0;
        /// A fading sum of the lengths of recent prediction errors, which chooses the next one's model.
        int surprise = 0;
    };
    static constexpr std::size_t kRoles = 7;
    static constexpr std::size_t kSurprises = 24;

    void code_body(RangeCoder& coder, std::vector<Channel>& channels, std::span<const std::int64_t> values);

    std::map<sim::BodyId, std::vector<Channel>> bodies_;
    /// Those that moved in the last tick, in order. A tick names only the ones that start or stop.
    std::vector<sim::BodyId> moving_;
    NumberModel toggle_count_;
    NumberModel toggle_gap_;
    NumberModel wheel_count_change_;
    NumberModel first_value_;
    std::array<std::array<NumberModel, kSurprises>, kRoles> errors_;
};

}  // namespace crumple::protocol
