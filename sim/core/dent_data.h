// What dents add to settings, entities, events and structure.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "sim/collision/shape_def.h"
#include "sim/core/ids.h"
#include "sim/dynamics/body_def.h"
#include "sim/math/aabb.h"
#include "sim/math/assert.h"
#include "sim/math/reflection.h"

namespace crumple::sim {

/// A profile has these, and so has the world. Each is on only where both say so.
struct DentSwitches {
    bool dents = true;
    /// Collision follows the dents.
    bool collision = true;
    /// An unlatched part swings. Without this it stays shut until it tears off.
    bool hinges = true;
    /// A part collides as a dented hull. It needs `collision` and `hinges`.
    bool part_collision = true;

    DentSwitches within(const DentSwitches& world) const;

    CRUMPLE_FIELDS(DentSwitches, dents, collision, hinges, part_collision)
};

/// A region whose damage is reported, and which may be softer or harder than the rest.
struct DamageZone {
    std::string name;
    Aabb box;
    /// The depths, rising, at which it reaches level 1, 2 and so on.
    std::vector<Length> levels;
    /// Scales the profile's strength and stiffness. Where zones overlap, theirs multiply.
    Tuning hardness = Tuning::one();

    CRUMPLE_FIELDS(DamageZone, name, box, levels, hardness)
};

enum class PartKind : std::uint8_t {
    /// Unlatches and swings, then tears off.
    kHinged,
    /// Holds until it tears off.
    kBolted,
    /// Cracks, then shatters. Rays then pass through it, but bodies do not.
    kWindow,
    /// Shatters without cracking first, and leaves the collision as it was.
    kLamp,
};
constexpr PartKind last_value(PartKind) { return PartKind::kLamp; }
/// Such a part never becomes a body, and is never cut out of the collision.
constexpr bool shatters(PartKind kind) { return kind == PartKind::kWindow || kind == PartKind::kLamp; }

struct PartHinge {
    Offset position;
    /// The part opens anticlockwise about it.
    Direction axis = kAxisY;
    Angle limit = 1.2_rad;
    /// The force on the hinge that tears the part off.
    Force strength = 20'000_newtons;
    /// False makes the part collide undented.
    bool dented_collision = true;
    /// Swung shut this fast, it latches again, unless it is bent half way to tearing off. 0 never does.
    AngularSpeed latch_speed = 3_radps;

    CRUMPLE_FIELDS(PartHinge, position, axis, limit, strength, dented_collision, latch_speed)
};

/// Whatever of the body's shape is inside a box.
struct BodyPart {
    std::string name;
    PartKind kind = PartKind::kBolted;
    Aabb box;
    Mass mass = 15_kg;
    /// The depths of dent, anywhere in the box, that open it and that tear it off or shatter it.
    Length unlatch_depth = 0.12_m;
    Length tear_depth = 0.35_m;
    PartHinge hinge;
    /// The damage from shots that shatters a window. Any less cracks it.
    Tuning health = 50_tuning;

    CRUMPLE_FIELDS(BodyPart, name, kind, box, mass, unlatch_depth, tear_depth, hinge, health)
};

/// Bit n stands for a profile's part n.
using PartSet = std::uint32_t;

/// The root of mass over stiffness for a car, which stands in for whichever of the two a body is not given.
inline constexpr Duration kCrashTime = Duration::of(1, 35);

struct DentProfile {
    static constexpr int kMaxCells = 16;
    static constexpr int kMaxBlocks = 1'024;

    DentSwitches switches;
    /// Of the lattice, along each side of the shape's box.
    std::array<std::uint8_t, 3> cells = {4, 4, 4};
    /// A slower hit dents only by pressing.
    Speed threshold = 2.5_mps;
    /// The force at which undented metal yields, and how much more each metre of depth takes.
    Force strength = 60'000_newtons;
    Wide<Dimension<1, 0, -2>> stiffness = 1'000'000_newtons / 1_m;
    /// How far a dent spreads sideways from what made it.
    Length radius = 0.6_m;
    Length max_depth = 0.5_m;

    /// A bend smaller than this is not cut.
    Length tolerance = 0.015_m;
    std::uint16_t max_blocks = 96;
    /// Collision is rebuilt once the lattice has moved this far, and this long has passed since the last build.
    Length rebuild_change = 0.02_m;
    Duration rebuild_interval = 0.5_s;
    /// A build lands in the step that asks for it, and not before the next one.
    bool rebuild_at_once = false;
    /// The shape's children with these labels keep their form.
    std::vector<PartIndex> rigid;

    std::vector<DamageZone> zones;
    std::vector<BodyPart> parts;

    /// How far crushed metal folds outward: at 1, as far as a sheet that cannot shorten would.
    Tuning buckling;
    /// How far the whole body bows, for each metre of a deep dent in its side.
    Tuning bending;
    /// The share of a crash's speed that the metal gives back.
    Tuning rebound;

    bool is_rigid(PartIndex label) const { return std::ranges::find(rigid, label) != rigid.end(); }

    CRUMPLE_FIELDS(DentProfile, switches, cells, threshold, strength, stiffness, radius, max_depth, tolerance,
                   max_blocks, rebuild_change, rebuild_interval, rebuild_at_once, rigid, zones, parts, buckling,
                   bending, rebound)
};

/// Throws InputError, which names the setting, unless the profile suits a shape with these bounds.
void validate(const DentProfile& profile, const Aabb& bounds);

/// A node or a cell, counted along each axis from the lattice's low corner.
using GridIndex = std::array<int, 3>;

/// Equal cells that cover a box.
struct LatticeGrid {
    Offset origin;
    Offset cell_size;
    std::array<std::uint8_t, 3> cells = {1, 1, 1};

    static LatticeGrid covering(const Aabb& bounds, const std::array<std::uint8_t, 3>& cells);

    Length plane(int axis, int index) const { return origin[axis] + cell_size[axis] * index; }
    Offset position(const GridIndex& node) const { return {plane(0, node[0]), plane(1, node[1]), plane(2, node[2])}; }
    GridIndex last_node() const { return {cells[0], cells[1], cells[2]}; }
    Aabb bounds() const { return {origin, position(last_node())}; }
    /// The cell that holds this coordinate, or the nearest one.
    int cell_at(int axis, Length coordinate) const;

    /// X runs fastest, then Y.
    std::size_t number(const GridIndex& node) const {
        CRUMPLE_ASSERT(node[0] >= 0 && node[1] >= 0 && node[2] >= 0);
        CRUMPLE_ASSERT(node[0] <= cells[0] && node[1] <= cells[1] && node[2] <= cells[2]);
        return (node[2] * (cells[1] + 1) + node[1]) * (cells[0] + 1) + node[0];
    }
    std::size_t node_count() const { return number(last_node()) + 1; }

    CRUMPLE_FIELDS(LatticeGrid, origin, cell_size, cells)
};

/// What a client knows of a body's dents: enough to deform a mesh in the frame of the undented shape.
struct DentRecord {
    /// In `step`s: X of every node, then Y, then Z. Empty if no node has moved.
    std::vector<std::int8_t> offsets;
    LatticeGrid grid;
    Length step;
    /// The parts that are bodies of their own now, and the windows and lamps that have shattered.
    PartSet missing = 0;
    /// Of a vehicle: bit n is set once wheel n has come off.
    std::uint32_t lost_wheels = 0;
    /// The windows that have cracked. One that has since shattered is in `missing` too.
    PartSet cracked = 0;
    /// Of a vehicle: bit n is set once wheel n's tyre has burst.
    std::uint32_t burst_tyres = 0;
    bool engine_stopped = false;

    CRUMPLE_FIELDS(DentRecord, offsets, grid, step, missing, lost_wheels, cracked, burst_tyres, engine_stopped)
};

/// Unlatches a hinged part.
struct OpenPart {
    EntityId target = EntityId::kNone;
    std::string part;

    CRUMPLE_FIELDS(OpenPart, target, part)
};

/// Tears off a part or a wheel, or shatters a window or a lamp.
struct RemovePart {
    EntityId target = EntityId::kNone;
    std::string part;

    CRUMPLE_FIELDS(RemovePart, target, part)
};

struct DentEvent {
    static constexpr std::string_view kEventType = "dent";
    EntityId entity = EntityId::kNone;
    WorldPoint point;
    /// Added since the entity's last DentEvent.
    Length depth;
    /// What made it, or whom the command named.
    EntityId by = EntityId::kNone;

    CRUMPLE_FIELDS(DentEvent, entity, point, depth, by)
};

/// A damage zone has reached a higher level.
struct ZoneEvent {
    static constexpr std::string_view kEventType = "zone";
    EntityId entity = EntityId::kNone;
    std::string zone;
    std::uint32_t level = 0;
    WorldPoint point;
    /// Of the zone's deepest dent.
    Length depth;
    EntityId by = EntityId::kNone;

    CRUMPLE_FIELDS(ZoneEvent, entity, zone, level, point, depth, by)
};

/// A part has come open, and swings on its hinge as this body.
struct PartOpenedEvent {
    static constexpr std::string_view kEventType = "open";
    EntityId entity = EntityId::kNone;
    std::string part;
    BodyId body = BodyId::kNone;

    CRUMPLE_FIELDS(PartOpenedEvent, entity, part, body)
};

/// A part or a wheel has come off.
struct PartLostEvent {
    static constexpr std::string_view kEventType = "detach";
    EntityId entity = EntityId::kNone;
    std::string part;
    BodyId body = BodyId::kNone;

    CRUMPLE_FIELDS(PartLostEvent, entity, part, body)
};

/// A window or a lamp has shattered.
struct WindowEvent {
    static constexpr std::string_view kEventType = "shatter";
    EntityId entity = EntityId::kNone;
    std::string part;
    WorldPoint point;

    CRUMPLE_FIELDS(WindowEvent, entity, part, point)
};

/// An open part has swung shut, and its body is gone.
struct PartLatchedEvent {
    static constexpr std::string_view kEventType = "latch";
    EntityId entity = EntityId::kNone;
    std::string part;

    CRUMPLE_FIELDS(PartLatchedEvent, entity, part)
};

struct WindowCrackedEvent {
    static constexpr std::string_view kEventType = "crack";
    EntityId entity = EntityId::kNone;
    std::string part;
    WorldPoint point;

    CRUMPLE_FIELDS(WindowCrackedEvent, entity, part, point)
};

}  // namespace crumple::sim

CRUMPLE_DECLARE_TYPE(crumple::sim::DentProfile);
