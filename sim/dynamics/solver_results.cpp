#include <algorithm>

#include "sim/dynamics/manifold_geometry.h"
#include "sim/dynamics/solver.h"
#include "sim/math/prefetch.h"

namespace crumple::sim {
namespace {

void keep_outcome(const ContactOutcome& outcome, Manifold& manifold) {
    for (std::size_t point = 0; point < manifold.point_count; ++point) {
        manifold.points[point].separation = outcome.separations[point];
        manifold.points[point].impulse = outcome.impulses[point];
    }
    manifold.tangent_impulse = outcome.tangent_impulse;
    manifold.bitangent_impulse = outcome.bitangent_impulse;
    manifold.twist_impulse = outcome.twist_impulse;
}

}  // namespace

Impulse Solver::impulse_of(std::size_t contact) const {
    const auto total = round_.contacts.outcomes[contact].total_impulse;
    if (total.raw == 0) return {};
    const Manifold& manifold = *round_.contacts.entries[contact].manifold;
    return total / (manifold.inverse_mass_a + manifold.inverse_mass_b);
}

std::span<const SolvedContact> Solver::solved_contacts() {
    solved_.clear();
    for (const WatchedContact& watched : round_.contacts.watched) {
        const ContactEntry& contact = round_.contacts.entries[watched.contact];
        const Impulse impulse = impulse_of(watched.contact);
        const std::optional<Impulse>& cap = watched.rules.impulse_cap;
        // A cap can be too small to show in the solver's units. It has then given way if the bodies ran into each
        // other.
        const bool runs_in = wide(watched.info.separation) < watched.info.closing_speed * stage_.timing.tick() &&
                             watched.info.closing_speed > Speed{};
        const Impulse resolution = Speed{64} / (contact.manifold->inverse_mass_a + contact.manifold->inverse_mass_b);
        const bool capped = cap && (impulse > Impulse{} || runs_in) && impulse + resolution >= *cap * 0.998_number;
        if (capped) contact.pair->gives_way = true;
        if (capped || impulse > Impulse{}) solved_.push_back({watched.info, impulse, capped});
    }
    return solved_;
}

// Of one pair's contacts.
Hit Solver::describe_hit(std::size_t first, std::size_t end) const {
    const std::span<const ContactOutcome> outcomes = std::span(round_.contacts.outcomes).subspan(first, end - first);
    const auto hardest = std::ranges::max_element(outcomes, {}, &ContactOutcome::hit_speed);
    const ContactEntry& contact = round_.contacts.entries[first + (hardest - outcomes.begin())];
    const Body& a = stage_.bodies[contact.pair->a];
    const Body& b = stage_.bodies[contact.pair->b];
    // The manifold has the tick's last separations by now, and the bodies are still where they started.
    Manifold at_start = *contact.manifold;
    for (ManifoldPoint& point : at_start.points) point.separation = hardest->first_separation;
    const ContactInfo info = describe_contact(at_start, a, b);
    const Duration until_touch = std::clamp(info.separation / hardest->hit_speed, Duration{}, stage_.timing.tick());
    Hit hit{a.id,
            b.id,
            info.point_a + to<Length>(a.velocity * until_touch),
            info.normal,
            hardest->hit_speed,
            {},
            a.shape->material_of(info.part_a, a.traits.material).surface,
            b.shape->material_of(info.part_b, b.traits.material).surface};
    for (std::size_t index = first; index < end; ++index) hit.impulse += impulse_of(index);
    return hit;
}

void Solver::keep_contacts(std::vector<Hit>& hits) {
    constexpr std::size_t kContactsPerTask = 256;
    constexpr std::size_t kAhead = 8;
    const std::vector<ContactEntry>& contacts = round_.contacts.entries;
    const Speed least_speed = std::max(stage_.settings.hit_speed, 0.01_mps);
    is_hit_.resize(contacts.size());
    stage_.workers.for_ranges(contacts.size(), kContactsPerTask, [&](std::size_t begin, std::size_t end, int) {
        for (std::size_t index = begin; index < end; ++index) {
            if (index + kAhead < end)
                prefetch(contacts[index + kAhead].manifold, sizeof(Manifold) + kCacheLineBytes / 2);
            keep_outcome(round_.contacts.outcomes[index], *contacts[index].manifold);
            is_hit_[index] = round_.contacts.outcomes[index].hit_speed >= least_speed ? 1 : 0;
        }
    });

    hits.clear();
    for (std::size_t first = 0, end = 0; first < contacts.size(); first = end) {
        bool is_hit = false;
        for (; end < contacts.size() && contacts[end].pair == contacts[first].pair; ++end) is_hit |= is_hit_[end] != 0;
        if (is_hit == contacts[first].was_hit) continue;
        if (is_hit) hits.push_back(describe_hit(first, end));
        contacts[first].pair->was_hit = is_hit;
    }
}

}  // namespace crumple::sim
