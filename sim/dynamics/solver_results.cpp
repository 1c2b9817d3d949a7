#include <algorithm>

#include "sim/dynamics/manifold_geometry.h"
#include "sim/dynamics/solver.h"

namespace crumple::sim {

Impulse Solver::impulse_of(const ContactEntry& contact) const {
    const ContactBatch& batch = batches_[contact.place / kBatchLanes];
    Fixed<Speed::Dim, std::int64_t, Speed::kFractionBits> total;
    for (std::size_t point = 0; point < batch.points_in_use; ++point)
        total.raw += batch.points[point].total[contact.place % kBatchLanes];
    if (total.raw == 0) return {};
    return total / (contact.manifold->inverse_mass_a + contact.manifold->inverse_mass_b);
}

std::span<const SolvedContact> Solver::solved_contacts() {
    solved_.clear();
    for (const Watched& watched : watched_) {
        const ContactEntry& contact = contacts_[watched.contact];
        const Impulse impulse = impulse_of(contact);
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

void Solver::keep_batch(std::size_t index) {
    const ContactBatch& batch = batches_[index];
    for (std::size_t lane = 0; lane < batch.lanes; ++lane) {
        const std::uint32_t contact = colouring_.lanes_of(index)[lane];
        Manifold& manifold = *contacts_[contact].manifold;
        Speed hit_speed;
        for (std::size_t point = 0; point < manifold.point_count; ++point) {
            const PointArrays& arrays = batch.points[point];
            manifold.points[point].separation = {std::min(arrays.separation[lane], ManifoldPoint::kUnused.raw - 1)};
            manifold.points[point].impulse = {arrays.row.impulse[lane] +
                                              (batch.has_rules ? batch.stop_impulse[point][lane] : 0)};
            if (arrays.total[lane] > 0) hit_speed = std::max(hit_speed, Speed{batch.approach[point][lane]});
        }
        manifold.tangent_impulse = {batch.sliding[0].impulse[lane]};
        manifold.bitangent_impulse = {batch.sliding[1].impulse[lane]};
        manifold.twist_impulse = {batch.twisting.impulse[lane]};
        hit_speeds_[contact] = hit_speed;
    }
}

Hit Solver::describe_hit(std::span<const ContactEntry> of_one_pair) const {
    const auto speed_of = [this](const ContactEntry& contact) { return hit_speeds_[&contact - contacts_.data()]; };
    const ContactEntry& hardest = *std::ranges::max_element(of_one_pair, {}, speed_of);
    const Body& a = stage_.bodies[hardest.pair->a];
    const Body& b = stage_.bodies[hardest.pair->b];
    // The manifold has the tick's last separations by now, and the bodies are still where they started.
    Manifold at_start = *hardest.manifold;
    const ContactBatch& batch = batches_[hardest.place / kBatchLanes];
    for (std::size_t point = 0; point < at_start.point_count; ++point) {
        at_start.points[point].separation = {batch.points[point].first_separation[hardest.place % kBatchLanes]};
    }
    const ContactInfo info = describe_contact(at_start, a, b);
    const Duration until_touch = std::clamp(info.separation / speed_of(hardest), Duration{}, stage_.timing.tick());
    Hit hit{a.id,
            b.id,
            info.point_a + to<Length>(a.velocity * until_touch),
            info.normal,
            speed_of(hardest),
            {},
            a.shape->material_of(info.part_a, a.traits.material).surface,
            b.shape->material_of(info.part_b, b.traits.material).surface};
    for (const ContactEntry& contact : of_one_pair) hit.impulse += impulse_of(contact);
    return hit;
}

void Solver::keep_contacts(std::vector<Hit>& hits) {
    constexpr std::size_t kResultBatchesPerTask = 8;
    hit_speeds_.resize(contacts_.size());
    stage_.workers.for_ranges(colouring_.batch_count(), kResultBatchesPerTask,
                              [this](std::size_t begin, std::size_t end, int) {
                                  for (std::size_t index = begin; index < end; ++index) keep_batch(index);
                              });

    hits.clear();
    const Speed least_speed = std::max(stage_.settings.hit_speed, 0.01_mps);
    for (std::size_t first = 0, end = 0; first < contacts_.size(); first = end) {
        Pair& pair = *contacts_[first].pair;
        bool is_hit = false;
        for (; end < contacts_.size() && contacts_[end].pair == &pair; ++end)
            is_hit = is_hit || hit_speeds_[end] >= least_speed;
        if (is_hit && !pair.was_hit) hits.push_back(describe_hit(std::span(contacts_).subspan(first, end - first)));
        pair.was_hit = is_hit;
    }
}

}  // namespace crumple::sim
