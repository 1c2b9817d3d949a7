#include "client/effects/particles/self_contacts.h"

#include <algorithm>

namespace crumple::client {

// The middle of a square cell is 0.71 of a side from its corners.
SelfContacts::SelfContacts(std::span<const Float4> rest, float spacing)
    : rest_(rest.begin(), rest.end()), distance_(0.9F * spacing), order_(rest.size()) {
    constexpr std::size_t kPairsEach = 24;
    pairs_.reserve(kPairsEach * rest.size());
}

void SelfContacts::find(std::span<const Float4> points, const Box& bounds, const Slots& slots) {
    const Float4 size = bounds.high - bounds.low;
    const int axis = size[0] > std::max(size[1], size[2]) ? 0 : size[1] > size[2] ? 1 : 2;
    for (std::uint32_t i = 0; i < order_.size(); ++i) order_[i] = {points[i][axis], i};
    std::ranges::sort(order_);

    const float reach = 2 * distance_;
    const auto are_within = [reach](Float4 a, Float4 b) { return dot(a - b, a - b) < reach * reach; };
    pairs_.clear();
    for (std::size_t i = 0; i < order_.size(); ++i) {
        const auto [place, a] = order_[i];
        for (std::size_t k = i + 1; k < order_.size() && order_[k].first - place < reach; ++k) {
            const std::uint32_t b = order_[k].second;
            // Neighbours are left to their edges.
            if (!are_within(points[a], points[b]) || are_within(rest_[a], rest_[b])) continue;
            if (pairs_.size() == pairs_.capacity()) return;
            pairs_.emplace_back(slots.of(a), slots.of(b));
        }
    }
}

void SelfContacts::solve(VectorView positions, std::span<const float> inverse_masses) const {
    for (const auto& [a, b] : pairs_) {
        const Float4 apart = positions.get(b) - positions.get(a);
        const float squared = dot(apart, apart);
        const float both = inverse_masses[a] + inverse_masses[b];
        if (squared >= distance_ * distance_ || both == 0) continue;
        // Half of the overlap, since a particle often has several partners on one side.
        const Float4 push = direction_of(apart) * (0.5F * (distance_ - std::sqrt(squared)) / both);
        positions.set(a, positions.get(a) - push * inverse_masses[a]);
        positions.set(b, positions.get(b) + push * inverse_masses[b]);
    }
}

}  // namespace crumple::client
