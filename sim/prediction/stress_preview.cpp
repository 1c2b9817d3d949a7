#include "sim/prediction/stress_preview.h"

#include <algorithm>
#include <utility>

#include "sim/world/systems.h"

namespace crumple::sim {
namespace {

// Whether groups have come back.
bool is_mended(const BodyRecord& before, const BodyRecord& now) {
    return before.pieces && (!now.pieces || !std::ranges::includes(before.pieces->pieces, now.pieces->pieces));
}

}  // namespace

struct StressPreview::Parts {
    explicit Parts(const WorldSettings& settings) : core(settings, {}), systems(core) {}

    WorldCore core;
    Systems systems;
};

StressPreview::StressPreview(const WorldSettings& settings) : parts_(std::make_unique<Parts>(settings)) {}
StressPreview::~StressPreview() = default;

bool StressPreview::follow(const std::vector<Asset>& assets, const Structure& whole, const LendShape& lend) {
    WorldCore& core = parts_->core;
    take_new_assets(core, parts_->systems, assets, lend);
    std::map<EntityId, const BodyRecord*> wanted;
    for (const auto& [id, record] : whole.bodies()) {
        const auto entity = whole.entities().find(record.entity);
        if (record.motion != Motion::kStatic || !record.part.empty() || entity == whole.entities().end()) continue;
        const EntityKind& kind = entity->second.def.kind;
        if (kind.holds<BodyDef>() || kind.holds<BreakableDef>()) wanted.emplace(record.entity, &record);
    }
    for (auto next = taken_.begin(); next != taken_.end();) {
        const auto& [entity, record] = *next++;
        const auto now = wanted.find(entity);
        if (now == wanted.end() || is_mended(record, *now->second)) drop(entity);
    }
    for (const auto& [entity, record] : wanted) {
        if (!taken_.try_emplace(entity).second) continue;
        changed_.insert(entity);
        succeeds([&, from = record] { core.spawn_as(as_imported(whole.entities().at(from->entity), *from)); });
    }
    // They are anchored whole, as they were built.
    parts_->systems.breakables.finish_loading();
    for (const auto& [entity, record] : wanted) {
        BodyRecord& taken = taken_.at(entity);
        if (taken.pieces == record->pieces) continue;
        taken = *record;
        note_change(entity);
        succeeds([&] { parts_->systems.breakables.import_records(taken.entity, {&taken, 1}); });
    }
    core.forget_changes();
    const bool has_changed = !changed_.empty();
    solve();
    return has_changed;
}

void StressPreview::drop(EntityId entity) {
    note_change(entity);
    if (parts_->core.find_entity(entity) != nullptr) parts_->core.remove_entity(entity);
    taken_.erase(entity);
}

void StressPreview::note_change(EntityId entity) {
    changed_.insert(entity);
    const Anchorage* anchorage = parts_->systems.breakables.store().anchorages.find(entity);
    if (anchorage == nullptr) return;
    for (const JunctionSide& side : anchorage->sides) changed_.insert(side.other().entity);
}

void StressPreview::solve() {
    const BreakableStore& store = parts_->systems.breakables.store();
    while (!changed_.empty()) {
        const EntityId first = changed_.extract(changed_.begin()).value();
        bonds_.erase(first);
        const std::optional<Carrier> carrier = store.standing(first);
        if (!carrier) continue;
        const StructureSurvey survey = survey_structure(store, *carrier);
        for (const EntityId entity : survey.entities) {
            changed_.erase(entity);
            bonds_.erase(entity);
        }
        for (const SurveyedBond& bond : survey.bonds) bonds_[bond.entity].push_back(bond);
    }
}

}  // namespace crumple::sim
