#include "client/prediction/hit_ledger.h"

#include <algorithm>
#include <cstdlib>

namespace crumple::client {
namespace {

/// A forecast may be wrong by this much about when two things meet, and by this much about when a piece gives way.
constexpr double kSecondsOfOneTouch = 0.15;
constexpr double kSecondsOfOneBreak = 1;
/// A server's hit may be this late.
constexpr int kSecondsHitsAreRemembered = 6;
constexpr std::size_t kMostHitsRemembered = 1'024;

/// But for their groups.
bool are_like_hits(const protocol::Hit& a, const protocol::Hit& b, int tick_rate) {
    const bool is_break = a.kind == Hit::Kind::kBreak || a.kind == Hit::Kind::kShatter;
    if (a.kind != b.kind || a.name != b.name ||
        static_cast<double>(std::abs(a.tick - b.tick)) >
            (is_break ? kSecondsOfOneBreak : kSecondsOfOneTouch) * tick_rate) {
        return false;
    }
    // Which of two bodies comes first in a contact depends on the world.
    return a.kind == Hit::Kind::kContact ? std::ranges::is_permutation(a.entities, b.entities)
                                         : a.entities[0] == b.entities[0];
}

}  // namespace

bool HitLedger::add_foreseen(const protocol::Hit& hit, sim::Tick since, int tick_rate) {
    std::erase_if(entries_, [&](const Entry& entry) {
        return hit.tick - entry.hit.tick > kSecondsHitsAreRemembered * tick_rate;
    });
    const auto is_same = [&](const Entry& entry) {
        return entry.since != since && entry.hit.group == hit.group && are_like_hits(entry.hit, hit, tick_rate);
    };
    if (entries_.size() == kMostHitsRemembered || std::ranges::any_of(entries_, is_same)) return false;
    entries_.push_back({hit, since});
    return true;
}

bool HitLedger::subtract_from(protocol::Hit& hit, int tick_rate) {
    const std::uint32_t count = hit.count;
    for (Entry& entry : entries_) {
        if (!are_like_hits(entry.hit, hit, tick_rate)) continue;
        // A crash is many contacts and dents, and never quite those that were foreseen.
        if (!hit.group) return false;
        // A merged hit names only one of its groups.
        if (!entry.is_confirmed && (count > 1 || entry.hit.group == hit.group)) {
            entry.is_confirmed = true;
            if (--hit.count == 0) return false;
        }
    }
    const float share = static_cast<float>(hit.count) / static_cast<float>(count);
    hit.impulse *= share;
    if (hit.kind == Hit::Kind::kBreak) hit.amount *= share;
    return true;
}

}  // namespace crumple::client
