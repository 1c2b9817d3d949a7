#include "sim/breakables/breakable_catalogue.h"

#include <algorithm>

#include "sim/breakables/assemble.h"
#include "sim/breakables/validation.h"
#include "sim/core/command.h"
#include "sim/math/assert.h"
#include "sim/math/checks.h"
#include "sim/math/limits.h"

namespace crumple::sim {
namespace {

void tune_resistance(Resistance& resistance, const TunePreset& change) {
    resistance = {change.toughness.value_or(resistance.toughness),
                  change.strength.value_or(resistance.strength),
                  change.compression.value_or(resistance.compression),
                  change.wear_threshold.value_or(resistance.wear_threshold),
                  change.crack_radius.value_or(resistance.crack_radius),
                  resistance.ductility};
}

std::pair<EntityId, GroupIndex> key_of(const AnimationClock& clock) { return {clock.entity, clock.group}; }

void require_room_for(const std::string& name, std::size_t count) {
    if (name.empty() || name.size() > limits::kNameBytes) refuse_input("a name must have from 1 to 1,024 bytes");
    if (count >= BreakablesSetup::kMaxNames) refuse_input("a world keeps at most 4,096 such names");
}

}  // namespace

BreakableKind::BreakableKind(const BreakableType& type) : blueprint(type) {
    for (const GroupIndex group : blueprint.subtree(0)) {
        if (blueprint.mover_of(group) == 0) whole.pieces.push_back(group);
        if (blueprint.group(group).animation) movers.push_back(group);
    }
    for (const Substance& substance : type.substances) built_resistances_.push_back(substance.resistance);
    whole_shape = assemble(blueprint, whole.pieces, {});
    whole_mass = properties_of(blueprint.moments_of(whole.pieces));
}

const Clusters* BreakableKind::clusters(Detail detail) const {
    if (detail == Detail::kHigh) return nullptr;
    std::unique_ptr<Clusters>& built = clusters_[detail == Detail::kLow ? 1 : 0];
    if (!built) built = std::make_unique<Clusters>(blueprint, detail);
    return built.get();
}

BreakableCatalogue::BreakableCatalogue(const BreakSettings& settings) : world_cap_(settings.cap) {
    require_within(settings.rounds, 0, BreakSettings::kMaxRounds, "rounds of breaking must be from 0 to 16");
    require_within(settings.pool, 2U, BreakSettings::kMaxPool, "the pool must have from 2 to 1,000,000 entries");
    require_within(settings.medium_distance, {}, settings.low_distance, "medium detail must begin nearer than low");
    require_within(settings.low_distance, {}, 1'000'000_m, "low detail must begin within 1,000 km");
    require_within(settings.blast_speed, 0.5_mps, limits::kSpeed, "blast_speed must be from 0.5 to 500");
    require_within(settings.rubble, {}, Tuning::one(), "rubble must be from 0 to 1");
    tune(settings.tuning);
}

void BreakableCatalogue::add(AssetId id, const BreakableType& type) {
    auto kind = std::make_unique<BreakableKind>(type);
    retune(*kind);
    kinds_.resize(static_cast<std::size_t>(id));
    kinds_.push_back(std::move(kind));
}

const BreakableKind* BreakableCatalogue::find(AssetId id) const {
    const auto index = static_cast<std::size_t>(id);
    return index < kinds_.size() ? kinds_[index].get() : nullptr;
}

std::optional<AssetId> BreakableCatalogue::type_of(const BreakableDef& def) const {
    if (def.awaits.empty()) return def.type;
    const auto found = std::ranges::find(setup_.types, def.awaits, &NamedType::name);
    return found != setup_.types.end() ? std::optional(found->asset) : std::nullopt;
}

BreakableFlags BreakableCatalogue::flags_of(EntityId entity, const BreakableDef& def) const {
    const auto found = std::ranges::lower_bound(setup_.flags, entity, {}, &SetBreakableFlags::target);
    return found != setup_.flags.end() && found->target == entity ? found->flags : def.flags;
}

Tuning BreakableCatalogue::scale_of(Source source, const Velocity& velocity) const {
    CRUMPLE_ASSERT(source <= last_value(source));
    const Tuning scale = setup_.tuning.sources[static_cast<std::size_t>(source)];
    const std::vector<ImpulseAtSpeed>& curve = setup_.tuning.vehicle_curve;
    if (source != Source::kVehicle || curve.empty()) return scale;
    const Speed speed = length(velocity);
    const auto next = std::ranges::upper_bound(curve, speed, {}, &ImpulseAtSpeed::speed);
    if (next == curve.begin()) return scale * next->scale;
    const ImpulseAtSpeed& last = next[-1];
    if (next == curve.end()) return scale * last.scale;
    return scale *
           (last.scale + (next->scale - last.scale) * to<Ratio>((speed - last.speed) / (next->speed - last.speed)));
}

void BreakableCatalogue::restore(const BreakablesSetup& setup) {
    tune(setup.tuning);
    set_players(setup.players);
    for (const TunePreset& preset : setup.presets) tune(preset);
    for (const auto& [name, asset] : setup.types) {
        require_new_name(name);
        if (find(asset) == nullptr) refuse_input("a named type is not a breakable type");
        name_type(name, asset);
    }
    if (std::ranges::adjacent_find(setup.flags, std::greater_equal{}, &SetBreakableFlags::target) !=
        setup.flags.end()) {
        refuse_input("the breakables' flags are out of order");
    }
    setup_.flags = setup.flags;
    setup_.cap = setup.cap;
    const auto is_possible = [](const AnimationClock& clock) {
        return clock.missed >= 0 && clock.missed <= clock.stopped.value_or(clock.missed);
    };
    require(std::ranges::all_of(setup.clocks, is_possible) &&
                std::ranges::adjacent_find(setup.clocks, std::greater_equal{}, key_of) == setup.clocks.end(),
            "the clocks of animated groups are impossible");
    setup_.clocks = setup.clocks;
    rehash();
}

void BreakableCatalogue::tune(const BreakTuning& tuning) {
    constexpr Tuning kMost = 1'000_tuning;
    require_within(tuning.strength, 0.001_tuning, kMost, "the strength multiplier must be from 0.001 to 1,000");
    require_within(tuning.damage, {}, kMost, "the damage multiplier must be from 0 to 1,000");
    for (const Tuning scale : tuning.sources)
        require_within(scale, {}, kMost, "a source's scale must be from 0 to 1,000");
    if (tuning.vehicle_curve.size() > BreakTuning::kMaxCurvePoints) refuse_input("a curve may have at most 64 points");
    Speed least;
    for (const auto& [speed, scale] : tuning.vehicle_curve) {
        require_within(speed, least, limits::kSpeed, "a curve's speeds must rise, from 0 to 500 m/s");
        require_within(scale, {}, kMost, "a curve's scales must be from 0 to 1,000");
        least = speed + Speed{1};
    }
    setup_.tuning = tuning;
    rehash();
}

void BreakableCatalogue::tune(const ResetPreset& reset) {
    std::erase_if(setup_.presets, [&](const TunePreset& preset) { return preset.name == reset.name; });
    retune_all();
}

void BreakableCatalogue::tune(const TunePreset& change) {
    Resistance trial;
    tune_resistance(trial, change);
    validate(trial);
    auto known = std::ranges::find(setup_.presets, change.name, &TunePreset::name);
    if (known == setup_.presets.end()) {
        require_room_for(change.name, setup_.presets.size());
        known = setup_.presets.insert(known, change);
    }
    const auto keep = [](auto& value, const auto& changed) {
        if (changed) value = changed;
    };
    keep(known->toughness, change.toughness);
    keep(known->strength, change.strength);
    keep(known->compression, change.compression);
    keep(known->wear_threshold, change.wear_threshold);
    keep(known->crack_radius, change.crack_radius);
    retune_all();
}

void BreakableCatalogue::retune_all() {
    for (const std::unique_ptr<BreakableKind>& kind : kinds_) {
        if (kind) retune(*kind);
    }
    rehash();
}

void BreakableCatalogue::retune(BreakableKind& kind) const {
    kind.resistances.clear();
    for (const Substance& substance : kind.blueprint.type().substances) {
        kind.resistances.push_back(substance.resistance);
        const auto change = std::ranges::find(setup_.presets, substance.name, &TunePreset::name);
        if (change != setup_.presets.end()) tune_resistance(kind.resistances.back(), *change);
    }
}

void BreakableCatalogue::set_players(const std::vector<EntityId>& players) {
    if (players.size() > SetPlayers::kMaxPlayers) refuse_input("there may be at most 1,024 players");
    setup_.players = players;
    rehash();
}

void BreakableCatalogue::require_new_name(const std::string& name) const {
    require_room_for(name, setup_.types.size());
    if (type_of({.awaits = name})) refuse_input("a type already has that name");
}

void BreakableCatalogue::name_type(const std::string& name, AssetId asset) {
    CRUMPLE_ASSERT(find(asset) != nullptr);
    setup_.types.push_back({name, asset});
    rehash();
}

void BreakableCatalogue::set_flags(const SetBreakableFlags& flags) {
    std::erase_if(setup_.flags, [&](const SetBreakableFlags& set) { return set.target == flags.target; });
    setup_.flags.insert(std::ranges::lower_bound(setup_.flags, flags.target, {}, &SetBreakableFlags::target), flags);
    rehash();
}

std::uint32_t BreakableCatalogue::cap() const {
    return world_cap_ == 0 || setup_.cap == 0 ? std::max(world_cap_, setup_.cap) : std::min(world_cap_, setup_.cap);
}

void BreakableCatalogue::set_cap(std::uint32_t cap) {
    setup_.cap = cap;
    rehash();
}

Tick BreakableCatalogue::animation_tick(EntityId entity, GroupIndex group, Tick now) const {
    const auto clock = std::ranges::lower_bound(setup_.clocks, std::pair{entity, group}, {}, key_of);
    if (clock == setup_.clocks.end() || key_of(*clock) != std::pair{entity, group}) return now;
    return std::max<Tick>(0, std::min(clock->stopped.value_or(now), now) - clock->missed);
}

void BreakableCatalogue::set_playing(EntityId entity, GroupIndex group, bool plays, Tick now) {
    const Tick last = now - 1;
    const Tick played = animation_tick(entity, group, last);
    auto clock = std::ranges::lower_bound(setup_.clocks, std::pair{entity, group}, {}, key_of);
    if (clock == setup_.clocks.end() || key_of(*clock) != std::pair{entity, group})
        clock = setup_.clocks.insert(clock, {entity, group});
    clock->missed = last - played;
    clock->stopped = plays ? std::nullopt : std::optional(last);
    rehash();
}

void BreakableCatalogue::forget(EntityId entity) {
    const std::size_t erased =
        std::erase_if(setup_.flags, [entity](const SetBreakableFlags& set) { return set.target == entity; }) +
        std::erase_if(setup_.clocks, [entity](const AnimationClock& clock) { return clock.entity == entity; });
    if (erased > 0) rehash();
}

void BreakableCatalogue::check_invariants() const {
    CRUMPLE_INVARIANT(hash_ == hash_of(setup_), "the hash of the breakables' setup is out of date");
}

}  // namespace crumple::sim
