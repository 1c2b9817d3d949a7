#include "client/connection/hit_queue.h"

#include <utility>

namespace crumple::client {
namespace {

/// An older hit would be heard well after it was seen.
constexpr double kMaxHitAgeSeconds = 0.25;
/// Many losses in a row take less than this. What a longer outage held back is history.
constexpr double kMaxSureHitAgeSeconds = 5;
/// Far more than an honest server can have on their way.
constexpr std::size_t kMostWaitingHits = 16'384;

}  // namespace

void HitQueue::add(std::vector<protocol::Hit> hits, bool sure) {
    for (protocol::Hit& hit : hits) {
        if (waiting_.size() < kMostWaitingHits) waiting_.push_back({std::move(hit), sure});
    }
}

std::vector<protocol::Hit> HitQueue::take(double tick, int tick_rate) {
    std::vector<protocol::Hit> due;
    std::erase_if(waiting_, [&](const Waiting& waiting) {
        const double age = (tick - static_cast<double>(waiting.hit.tick)) / tick_rate;
        if (age >= 0 && age < (waiting.sure ? kMaxSureHitAgeSeconds : kMaxHitAgeSeconds)) due.push_back(waiting.hit);
        return age >= 0;
    });
    return due;
}

}  // namespace crumple::client
