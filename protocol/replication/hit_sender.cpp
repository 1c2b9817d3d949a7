#include "protocol/replication/hit_sender.h"

#include <algorithm>

#include "protocol/replication/messages.h"
#include "protocol/replication/real_numbers.h"
#include "sim/core/world_core.h"
#include "sim/world/world.h"

namespace crumple::protocol {
namespace {

constexpr double kShareOfHits = 0.15;
/// How much of that full pressure takes away.
constexpr double kThriftOfHits = 0.8;
/// A crash may spend what this many quiet seconds saved, half of it in each frame.
constexpr double kSecondsOfHitsSaved = 0.5;
constexpr double kMostHitsInAFrame = 48;

}  // namespace

HitSender::Output HitSender::choose(const HitBoard& board, const Listener& listener, sim::Tick frame, double seconds,
                                    double pressure) {
    const double depth = kShareOfHits * bytes_per_second_ * kSecondsOfHitsSaved;
    const double earned = kShareOfHits * bytes_per_second_ * (1 - kThriftOfHits * pressure) * seconds;
    savings_ = std::clamp(savings_ + earned, -depth, depth);
    const double room = std::clamp(savings_ / 2 / bytes_per_hit_, 0.0, kMostHitsInAFrame);
    HeardHits heard = board.heard_by(listener, static_cast<std::size_t>(room));

    Output output;
    if (!heard.sure.empty()) output.message = enveloped(Envelope::kHits, encode_hit_message(heard.sure, frame));
    while (!heard.others.empty()) {
        output.in_frame = encode_hits(heard.others, frame);
        if (output.in_frame.size() <= kMaxFrameBytes) break;
        // With less room more is merged, and the least that can be sent is nothing.
        const std::size_t fewer = heard.others.size() * 3 / 4;
        heard.others = board.heard_by(listener, heard.sure.size() + fewer).others;
        heard.others.resize(std::min(heard.others.size(), fewer));
        output.in_frame.clear();
    }
    if (const std::size_t count = heard.sure.size() + heard.others.size(); count > 0) {
        const auto bytes = static_cast<double>(output.message.size() + output.in_frame.size() + 1);
        savings_ -= bytes;
        bytes_per_hit_ += (bytes / static_cast<double>(count) - bytes_per_hit_) / 4;
    }
    return output;
}

Listener listener_of(const sim::World& world, sim::EntityId seat, const std::optional<sim::WorldPoint>& viewpoint) {
    Listener listener{.own = {seat, sim::EntityId::kNone}};
    if (viewpoint) listener.position = real(*viewpoint);
    const sim::WorldCore& core = world.core();
    const sim::BodyRecord* own = seat == sim::EntityId::kNone ? nullptr : core.find_record(core.main_body(seat));
    if (own != nullptr && own->character) listener.own[1] = own->character->vehicle;
    return listener;
}

}  // namespace crumple::protocol
