#include "client/prediction/predicted_dents.h"

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "client/scene/shown_scene.h"

namespace crumple::client {
namespace {

/// Each change of a lattice has its meshes made again, which costs more than all the rest of prediction. So after the
/// first, one comes only this often.
constexpr double kSecondsBetweenDents = 0.06;
/// A correction moves by a share of what is left, and by at least this many steps, of about 4 mm on a car. A forecast
/// that wavers by less is not followed.
constexpr int kDentEasingDivisor = 4;
constexpr int kLeastDentEasing = 4;

/// In steps, at the node where they differ most.
int gap_between_lattices(const sim::DentRecord& a, const sim::DentRecord& b) {
    const auto at = [](const sim::DentRecord& record, std::size_t i) {
        return i < record.offsets.size() ? record.offsets[i] : 0;
    };
    int gap = 0;
    for (std::size_t i = 0; i < std::max(a.offsets.size(), b.offsets.size()); ++i)
        gap = std::max(gap, std::abs(at(a, i) - at(b, i)));
    return gap;
}

void ease_lattice(sim::DentRecord& shown, const sim::DentRecord& target) {
    if (!target.offsets.empty() && (shown.offsets.size() != target.offsets.size() || shown.step != target.step)) {
        shown = {std::vector<std::int8_t>(target.offsets.size()), target.grid, target.step};
    }
    for (std::size_t i = 0; i < shown.offsets.size(); ++i) {
        const int gap = (target.offsets.empty() ? 0 : target.offsets[i]) - shown.offsets[i];
        const int move = std::min(std::abs(gap), std::max(std::abs(gap) / kDentEasingDivisor, kLeastDentEasing));
        shown.offsets[i] = static_cast<std::int8_t>(shown.offsets[i] + (gap < 0 ? -move : move));
    }
}

}  // namespace

void PredictedDents::note_hit(const Forecast::ForeseenHit& foreseen, const ShownScene& scene) {
    if (foreseen.hit.kind != Hit::Kind::kDent) return;
    for (const sim::BodyId id : scene.bodies_of(foreseen.hit.entities[0])) {
        const sim::BodyRecord& record = *scene.unamended(id);
        if (!record.part.empty()) continue;
        const auto [entry, is_new] = bodies_.try_emplace(id);
        if (is_new && record.dents) entry->second.shown = *record.dents;
        entry->second.is_fresh |= foreseen.is_first;
    }
}

void PredictedDents::show(const Forecast& forecast, const Forecast::Bodies& predicted, double seconds,
                          ShownScene& scene) {
    for (const Forecast::ForeseenHit& foreseen : forecast.hits()) note_hit(foreseen, scene);
    for (auto entry = bodies_.begin(); entry != bodies_.end();) {
        auto& [id, dented] = *entry;
        const sim::BodyRecord* sent = scene.unamended(id);
        const sim::DentRecord servers = sent != nullptr && sent->dents ? *sent->dents : sim::DentRecord{};
        const sim::DentRecord* foreseen = predicted.contains(id) ? forecast.dents_of(id) : nullptr;
        const sim::DentRecord& target = foreseen != nullptr ? *foreseen : servers;

        const bool is_settled = gap_between_lattices(target, servers) == 0;
        dented.seconds_to_wait -= seconds;
        if (dented.seconds_to_wait <= 0 &&
            (is_settled || dented.is_fresh || gap_between_lattices(dented.shown, target) > kLeastDentEasing)) {
            if (std::exchange(dented.is_fresh, false) && !is_settled) {
                dented.shown = target;
            } else {
                ease_lattice(dented.shown, target);
            }
            dented.seconds_to_wait = kSecondsBetweenDents;
        }
        if (sent == nullptr || (is_settled && gap_between_lattices(dented.shown, servers) == 0)) {
            scene.restore(id);
            entry = bodies_.erase(entry);
            continue;
        }
        // What has come off or broken is for the server to say.
        sim::DentRecord dents = servers;
        dents.offsets = dented.shown.offsets;
        dents.grid = dented.shown.grid;
        dents.step = dented.shown.step;
        sim::BodyRecord record = *sent;
        record.dents = std::move(dents);
        scene.amend(record);
        ++entry;
    }
}

}  // namespace crumple::client
