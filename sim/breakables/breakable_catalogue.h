#pragma once

#include <memory>
#include <vector>

#include "sim/breakables/breakable_state.h"
#include "sim/breakables/support_graph.h"
#include "sim/math/hash.h"

namespace crumple::sim {

/// A type, with all that its instances in one world share.
class BreakableKind {
public:
    explicit BreakableKind(const BreakableType& type);

    Blueprint blueprint;
    /// For each substance, as tuned.
    std::vector<Resistance> resistances;
    /// What an untouched instance's main body carries: all but what is animated.
    PiecesRecord whole;
    SharedShape whole_shape;
    MassProperties whole_mass;
    /// The groups that have an animation.
    std::vector<GroupIndex> movers;

    /// Null at high detail.
    const Clusters* clusters(Detail detail) const;
    /// An untouched instance, before any tuning.
    SupportGraph as_built(const Anchors& anchors, const Anchorage* anchorage) const {
        return {.blueprint = blueprint,
                .groups = whole.pieces,
                .anchors = anchors,
                .resistances = built_resistances_,
                .anchorage = anchorage};
    }

private:
    std::vector<Resistance> built_resistances_;
    /// Built on first use.
    mutable std::array<std::unique_ptr<Clusters>, 2> clusters_;
};

/// A world's types, and the settings that commands have changed.
class BreakableCatalogue {
public:
    explicit BreakableCatalogue(const BreakSettings& settings);

    void add(AssetId id, const BreakableType& type);
    bool has_types() const { return !kinds_.empty(); }
    /// Null if the asset is not a breakable type.
    const BreakableKind* find(AssetId id) const;
    /// Nothing while the type that it awaits is not there.
    std::optional<AssetId> type_of(const BreakableDef& def) const;

    const BreakablesSetup& setup() const { return setup_; }
    std::uint64_t hash() const { return hash_; }
    void check_invariants() const;
    BreakableFlags flags_of(EntityId entity, const BreakableDef& def) const;
    /// What an impulse from something that moves at this velocity counts for.
    Tuning scale_of(Source source, const Velocity& velocity) const;
    /// The most breaks in a tick, or 0 for no cap.
    std::uint32_t cap() const;
    /// How far a group's animation has run by this tick.
    Tick animation_tick(EntityId entity, GroupIndex group, Tick now) const;

    /// These throw InputError, with nothing changed, for a value outside the limits.
    void restore(const BreakablesSetup& setup);
    void tune(const BreakTuning& tuning);
    void tune(const TunePreset& change);
    void tune(const ResetPreset& reset);
    void set_players(const std::vector<EntityId>& players);
    void require_new_name(const std::string& name) const;

    void name_type(const std::string& name, AssetId asset);
    void set_flags(const SetBreakableFlags& flags);
    /// It takes effect in the step that leads to `now`.
    void set_playing(EntityId entity, GroupIndex group, bool plays, Tick now);
    void set_cap(std::uint32_t cap);
    void forget(EntityId entity);

private:
    void retune_all();
    void retune(BreakableKind& kind) const;
    void rehash() { hash_ = hash_of(setup_); }

    std::vector<std::unique_ptr<BreakableKind>> kinds_;
    BreakablesSetup setup_;
    std::uint32_t world_cap_;
    std::uint64_t hash_ = 0;
};

}  // namespace crumple::sim
