#include "client/prediction/predicted_dents.h"

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "client/scene/shown_scene.h"

namespace crumple::client {
namespace {

/// Each change of a lattice has its meshes made again, so a correction moves only this often, by this share of what is
/// left.
constexpr double kDentEasingSeconds = 0.045;
constexpr int kDentEasingDivisor = 4;

bool is_flat(const sim::DentRecord& record) {
    return std::ranges::all_of(record.offsets, [](std::int8_t offset) { return offset == 0; });
}

bool have_one_lattice(const sim::DentRecord& a, const sim::DentRecord& b) {
    return a.offsets == b.offsets || (is_flat(a) && is_flat(b));
}

void ease_lattice(sim::DentRecord& shown, const sim::DentRecord& target) {
    if (!target.offsets.empty() && (shown.offsets.size() != target.offsets.size() || shown.step != target.step)) {
        shown = {std::vector<std::int8_t>(target.offsets.size()), target.grid, target.step};
    }
    for (std::size_t i = 0; i < shown.offsets.size(); ++i) {
        const int gap = (target.offsets.empty() ? 0 : target.offsets[i]) - shown.offsets[i];
        const int move = (std::abs(gap) + kDentEasingDivisor - 1) / kDentEasingDivisor;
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

        dented.seconds_unchanged += seconds;
        if (std::exchange(dented.is_fresh, false)) {
            dented.shown = target;
            dented.seconds_unchanged = 0;
        } else if (dented.seconds_unchanged >= kDentEasingSeconds) {
            ease_lattice(dented.shown, target);
            dented.seconds_unchanged = 0;
        }
        if (sent == nullptr || (have_one_lattice(dented.shown, servers) && have_one_lattice(target, servers))) {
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
