// What breakables add to settings, entities, commands, events and structure.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "sim/collision/shape_def.h"
#include "sim/core/ids.h"
#include "sim/dynamics/body_def.h"
#include "sim/math/heap_variant.h"

namespace crumple::sim {
struct BreakableType;
}
CRUMPLE_DECLARE_BOXED(crumple::sim::BreakableType);

namespace crumple::sim {

/// A group's place in its type. It is also the part that contacts and queries report for the group's shapes.
using GroupIndex = PartIndex;

namespace limits {
inline constexpr Tuning kHealth = 30'000_tuning;
}  // namespace limits

/// The sides, in its own frame, by which an instance is fixed to what they touch, or else to the world.
struct Anchors {
    /// -Y and +Y.
    bool bottom = false;
    bool top = false;
    /// -X and +X.
    bool right = false;
    bool left = false;
    /// -Z and +Z.
    bool back = false;
    bool front = false;

    bool on(int axis, bool high) const {
        return axis == 0 ? (high ? left : right) : axis == 1 ? (high ? top : bottom) : (high ? front : back);
    }
    bool any() const { return *this != Anchors{}; }

    CRUMPLE_FIELDS(Anchors, bottom, top, right, left, back, front)
};

/// A point of the curve that scales a vehicle's impulse by its speed.
struct ImpulseAtSpeed {
    Speed speed;
    Tuning scale = Tuning::one();

    CRUMPLE_FIELDS(ImpulseAtSpeed, speed, scale)
};

/// Multipliers for every breakable in a world.
struct BreakTuning {
    static constexpr std::size_t kMaxCurvePoints = 64;
    static constexpr std::size_t kSources = static_cast<std::size_t>(last_value(Source{})) + 1;

    Tuning strength = Tuning::one();
    Tuning damage = Tuning::one();
    /// What an impulse from each Source counts for.
    std::array<Tuning, kSources> sources = {Tuning::one(), Tuning::one(), Tuning::one(),
                                            Tuning::one(), Tuning::one(), Tuning::one()};
    /// In order of speed, and level beyond its ends. With no points the scale is 1.
    std::vector<ImpulseAtSpeed> vehicle_curve;

    CRUMPLE_FIELDS(BreakTuning, strength, damage, sources, vehicle_curve)
};

struct BreakSettings {
    static constexpr int kMaxRounds = 16;
    static constexpr std::uint32_t kMaxPool = 1'000'000;

    /// As the world starts.
    BreakTuning tuning;
    /// How often a tick may be solved again because something broke.
    std::int32_t rounds = 8;
    /// How many instances can be disturbed at once.
    std::uint32_t pool = 1'024;
    /// From the nearest player, at which detail drops to medium and to low.
    Length medium_distance = 100_m;
    Length low_distance = 250_m;
    /// What a blast adds to a piece's speed is exact up to half of this, and never reaches it.
    Speed blast_speed = 20_mps;
    /// What an instance's own loose pieces count for against the part of it that stands.
    Tuning rubble = 0.2_tuning;
    /// How many parts may come off in one tick. The rest wait their turn. 0 is no cap.
    std::uint32_t cap = 0;

    CRUMPLE_FIELDS(BreakSettings, tuning, rounds, pool, medium_distance, low_distance, blast_speed, rubble, cap)
};

struct BreakableFlags {
    /// It stays where it is, static and untouched, even with no anchor.
    bool no_activation = false;
    bool no_breaking = false;
    bool no_damage = false;
    /// It belongs to a player, so the pool never retires it.
    bool owned = false;
    /// It reports what rests or scrapes on it, in every tick.
    bool sustained_contacts = false;

    CRUMPLE_FIELDS(BreakableFlags, no_activation, no_breaking, no_damage, owned, sustained_contacts)
};

/// How an instance's glass cracks. It is the part of a glass type that decides where the holes are.
struct PaneGlass {
    /// The name of a group. If it is empty, it is for all that have no other.
    std::string pane;
    /// Rings and spokes, or else small blocks.
    bool is_web = true;
    Length shard_size = 0.3_m;
    Length hold = 0.3_m;
    bool is_reinforced = false;

    CRUMPLE_FIELDS(PaneGlass, pane, is_web, shard_size, hold, is_reinforced)
};

struct BreakableDef {
    /// A BreakableType, unless `awaits` names one.
    AssetId type{};
    /// With none, it is a dynamic body from the start.
    Anchors anchors = {.bottom = true};
    BreakableFlags flags;
    /// The name that an AddBreakableType gives its type. It collides with nothing until then.
    std::string awaits;
    std::vector<PaneGlass> glass;
    /// Whether it is bonded to the other anchored breakables that it touches.
    bool bonded = true;

    CRUMPLE_FIELDS(BreakableDef, type, anchors, flags, awaits, glass, bonded)
};

/// Acts on a group and all below it.
struct GroupOperation {
    enum class Action : std::uint8_t { kBreakOff, kDelete, kDamage, kRestore, kUnlatch, kStart, kStop };

    Action action = Action::kBreakOff;
    EntityId target = EntityId::kNone;
    /// A name or an index. Empty for the root.
    std::string group;
    /// For kDamage.
    Tuning amount;

    CRUMPLE_FIELDS(GroupOperation, action, target, group, amount)
};
constexpr GroupOperation::Action last_value(GroupOperation::Action) { return GroupOperation::Action::kStop; }

struct SetBreakableFlags {
    EntityId target = EntityId::kNone;
    BreakableFlags flags;

    CRUMPLE_FIELDS(SetBreakableFlags, target, flags)
};

struct TuneBreaking {
    BreakTuning tuning;

    CRUMPLE_FIELDS(TuneBreaking, tuning)
};

/// A second cap beside BreakSettings::cap, for a server that is running late. The lower one counts. 0 lifts it.
struct CapBreaks {
    std::uint32_t cap = 0;

    CRUMPLE_FIELDS(CapBreaks, cap)
};

/// Changes every substance of this name, in every type. What is absent stays as it is.
struct TunePreset {
    std::string name;
    std::optional<ImpulsePerArea> toughness;
    std::optional<Pressure> strength;
    std::optional<Tuning> compression;
    std::optional<Tuning> wear_threshold;
    std::optional<Length> crack_radius;

    CRUMPLE_FIELDS(TunePreset, name, toughness, strength, compression, wear_threshold, crack_radius)
};

/// Undoes every TunePreset of this name.
struct ResetPreset {
    std::string name;

    CRUMPLE_FIELDS(ResetPreset, name)
};

struct AddBreakableType {
    std::string name;
    Boxed<BreakableType> type;
    /// The name of each SurfaceId in the type. One that the world does not have becomes its first.
    std::vector<std::string> surfaces;

    CRUMPLE_FIELDS(AddBreakableType, name, type, surfaces)
};

/// Why something broke or was damaged.
struct Cause {
    /// The name of a Source, or "load", "joint" or "command".
    std::string kind;
    EntityId by = EntityId::kNone;

    CRUMPLE_FIELDS(Cause, kind, by)
};

/// Groups have come off as a body of their own.
struct BreakEvent {
    static constexpr std::string_view kEventType = "break";
    EntityId entity = EntityId::kNone;
    /// Their centre of mass.
    WorldPoint point;
    /// None for a pane that has opened, and for what is too small to be a body.
    BodyId body = BodyId::kNone;
    /// The first of them.
    GroupIndex group = 0;
    Cause cause;

    CRUMPLE_FIELDS(BreakEvent, entity, point, body, group, cause)
};

/// Nothing of an instance is anchored any more.
struct RootBreakEvent {
    static constexpr std::string_view kEventType = "root_break";
    EntityId entity = EntityId::kNone;
    Cause cause;

    CRUMPLE_FIELDS(RootBreakEvent, entity, cause)
};

struct DamageEvent {
    static constexpr std::string_view kEventType = "damage";
    EntityId entity = EntityId::kNone;
    GroupIndex group = 0;
    Tuning amount;
    /// What is left.
    Tuning health;
    Cause cause;

    CRUMPLE_FIELDS(DamageEvent, entity, group, amount, health, cause)
};

struct DeathEvent {
    static constexpr std::string_view kEventType = "death";
    EntityId entity = EntityId::kNone;
    GroupIndex group = 0;
    Cause cause;

    CRUMPLE_FIELDS(DeathEvent, entity, group, cause)
};

struct SustainedContactEvent {
    static constexpr std::string_view kEventType = "sustained_contact";
    EntityId entity = EntityId::kNone;
    GroupIndex group = 0;
    EntityId other = EntityId::kNone;
    WorldPoint point;
    Force force;

    CRUMPLE_FIELDS(SustainedContactEvent, entity, group, other, point, force)
};

/// Small pieces have left the simulation, for clients to animate.
struct DebrisEvent {
    static constexpr std::string_view kEventType = "debris";
    EntityId entity = EntityId::kNone;
    std::vector<GroupIndex> groups;
    Placement placement;
    Mass mass;

    CRUMPLE_FIELDS(DebrisEvent, entity, groups, placement, mass)
};

/// The pool has taken back an instance's heavy state, and its loose pieces are gone.
struct RetireEvent {
    static constexpr std::string_view kEventType = "retire";
    EntityId entity = EntityId::kNone;

    CRUMPLE_FIELDS(RetireEvent, entity)
};

/// A hinged group has begun to swing, as a body of its own.
struct UnlatchEvent {
    static constexpr std::string_view kEventType = "unlatch";
    EntityId entity = EntityId::kNone;
    GroupIndex group = 0;
    BodyId body = BodyId::kNone;
    Cause cause;

    CRUMPLE_FIELDS(UnlatchEvent, entity, group, body, cause)
};

/// A hinged group has swung shut, and is one body with its parent again.
struct LatchEvent {
    static constexpr std::string_view kEventType = "latch";
    EntityId entity = EntityId::kNone;
    GroupIndex group = 0;

    CRUMPLE_FIELDS(LatchEvent, entity, group)
};

/// A check has found a bond near its strength, or beyond it.
struct StrainEvent {
    static constexpr std::string_view kEventType = "strain";
    EntityId entity = EntityId::kNone;
    /// At one end of the most loaded bond.
    GroupIndex group = 0;
    WorldPoint point;
    /// Its stress over its strength. Above 1 it has yielded or cracked.
    Tuning load;

    CRUMPLE_FIELDS(StrainEvent, entity, group, point, load)
};

/// Something has happened to a group that names an effect for it, such as a sound or particles.
struct EffectEvent {
    static constexpr std::string_view kEventType = "effect";
    EntityId entity = EntityId::kNone;
    GroupIndex group = 0;
    std::string name;
    WorldPoint point;

    CRUMPLE_FIELDS(EffectEvent, entity, group, name, point)
};

using BreakableEvent = std::variant<BreakEvent, RootBreakEvent, DamageEvent, DeathEvent, SustainedContactEvent,
                                    DebrisEvent, RetireEvent, UnlatchEvent, LatchEvent, StrainEvent, EffectEvent>;

struct PaneHit {
    /// In the type's frame.
    Offset point;
    /// It seeds the cracks, so that every client draws the same ones.
    Tick tick = 0;
    bool blast = false;

    CRUMPLE_FIELDS(PaneHit, point, tick, blast)
};

/// A glass group that is cracked or open. An intact one has no record.
struct PaneRecord {
    static constexpr std::size_t kMaxHits = 8;
    GroupIndex group = 0;
    /// An open pane is not among the body's pieces.
    bool open = false;
    /// The first, since later cracks build on theirs and a late joiner must get the same.
    std::vector<PaneHit> hits;

    CRUMPLE_FIELDS(PaneRecord, group, open, hits)
};

/// What a client knows of a body that is made of a breakable's groups. An untouched breakable that is one body has no
/// such record: it carries them all.
struct PiecesRecord {
    /// The groups that it carries, in order. With none, the body collides with nothing: it only keeps its entity alive.
    std::vector<GroupIndex> pieces;
    /// Those that have their damaged shape and look, in order.
    std::vector<GroupIndex> damaged;
    /// In order of group.
    std::vector<PaneRecord> panes;
    /// For an instance that awaited its type. It follows from that name, and the id counts assets that are only drawn.
    std::optional<AssetId> type;
    /// Those that have broken off and wait for a body of their own, in order. They collide only in a dynamic body.
    std::vector<GroupIndex> waiting;
    /// It is loose and has left its socket, so it collides at its full size.
    bool is_clear = false;

    CRUMPLE_FIELDS(PiecesRecord, pieces, damaged, panes, type, waiting, is_clear)
    CRUMPLE_UNHASHED(type)
};

}  // namespace crumple::sim
