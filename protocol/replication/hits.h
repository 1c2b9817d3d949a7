#pragma once

#include <array>
#include <optional>
#include <string>

#include "protocol/codec/range_coder.h"
#include "sim/core/event.h"

namespace crumple::protocol {

/// Something worth a sound or sparks. Hits ride in motion frames, since a late one is of no use.
struct Hit {
    enum class Kind : std::uint8_t { kContact, kBreak, kDent, kEffect };
    static constexpr double kPointStep = 1.0 / 16;  ///< m
    static constexpr double kSpeedStep = 0.5;       ///< m/s

    Kind kind = Kind::kContact;
    /// Before its frame's tick.
    std::uint8_t ticks_ago = 0;
    std::array<std::int32_t, 3> point{};
    /// A break or a dent names only what suffered it, and has no speed or surfaces.
    std::array<sim::EntityId, 2> entities{sim::EntityId::kNone, sim::EntityId::kNone};
    std::uint16_t speed = 0;
    std::array<sim::SurfaceId, 2> surfaces{};
    /// For kEffect, its name.
    std::string effect;

    CRUMPLE_FIELDS(Hit, kind, ticks_ago, point, entities, speed, surfaces, effect)
};
constexpr Hit::Kind last_value(Hit::Kind) { return Hit::Kind::kEffect; }

/// The hits since the last frame.
class HitList {
public:
    void clear() { heard_.clear(); }
    /// Keeps the event if it is notable.
    void add(const sim::Event& event);
    /// The few that are loudest to a listener, who may be everywhere at once.
    std::vector<Hit> loudest(const std::optional<sim::WorldPoint>& listener, sim::Tick frame) const;

private:
    struct Heard {
        Hit hit;
        sim::Tick tick = 0;
        sim::WorldPoint point{};
        double loudness = 0;
    };

    std::vector<Heard> heard_;
};

/// Writes or reads them, as the coder does.
void code_hits(RangeCoder& coder, std::vector<Hit>& hits);

}  // namespace crumple::protocol
