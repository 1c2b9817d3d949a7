// How a body dents, and what can come off it. All places are in the frame of the undented shape.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "sim/collision/shape_def.h"
#include "sim/math/aabb.h"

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
    /// Shatters, and leaves the collision as it was.
    kWindow,
};
constexpr PartKind last_value(PartKind) { return PartKind::kWindow; }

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

    CRUMPLE_FIELDS(BodyPart, name, kind, box, mass, unlatch_depth, tear_depth, hinge)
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

    bool is_rigid(PartIndex label) const { return std::ranges::find(rigid, label) != rigid.end(); }

    CRUMPLE_FIELDS(DentProfile, switches, cells, threshold, strength, stiffness, radius, max_depth, tolerance,
                   max_blocks, rebuild_change, rebuild_interval, rebuild_at_once, rigid, zones, parts)
};

/// Throws InputError, which names the setting, unless the profile suits a shape with these bounds.
void validate(const DentProfile& profile, const Aabb& bounds);

}  // namespace crumple::sim
