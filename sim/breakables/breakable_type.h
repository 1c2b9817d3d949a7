// A breakable type as baked data: what scenes and type files hold, and what logs and joins carry. It has no looks,
// which refer to it by group index. Blueprint builds the form that the simulation uses.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "sim/collision/shape_def.h"
#include "sim/core/breakable_data.h"
#include "sim/math/aabb.h"
#include "sim/math/trigonometry.h"

namespace crumple::sim {

namespace limits {
inline constexpr std::size_t kGroups = 8'192;
inline constexpr std::size_t kGroupDepth = 256;
inline constexpr std::size_t kBonds = 131'072;
inline constexpr std::size_t kKeyframes = 4'096;
inline constexpr std::size_t kSubstances = 256;
/// From its origin on each axis, so that any part of it can move.
inline constexpr Length kBreakableReach = 128_m;
}  // namespace limits

/// How a substance stands up to hits and loads. Commands can change it while the world runs.
struct Resistance {
    /// The impulse that a square metre of bond holds. A blast of this much breaks the bond too.
    ImpulsePerArea toughness = ImpulsePerArea::of(1'000);
    /// The lasting pull or bending that a bond carries.
    Pressure strength = Pressure::of(500'000);
    /// A bond that is pressed holds this many times as much as one that is pulled or sheared.
    Tuning compression = 8_tuning;
    /// A hit under this share of what a bond holds does not wear it.
    Tuning wear_threshold = 0.25_tuning;
    /// How far cracks run from a hit that breaks something.
    Length crack_radius;
    /// How many times as far as at its strength a bond stretches under a load before it parts. At 1 it is brittle.
    Tuning ductility = Tuning::one();

    CRUMPLE_FIELDS(Resistance, toughness, strength, compression, wear_threshold, crack_radius, ductility)
};

/// What a group is made of. Scenes call it a preset.
struct Substance {
    std::string name;
    Density density = Density::of(1'000);
    Material material;
    Resistance resistance;
    /// What a group of it is given as its type is baked, unless it has its own.
    Tuning health;

    CRUMPLE_FIELDS(Substance, name, density, material, resistance, health)
};

/// A convex hull's corners as x, y, z, x, ... Each runs from 0 to kSteps across the type's `bounds`. Neighbours repeat
/// each other's numbers exactly, which leaves no gap between them and compresses well.
struct PackedHull {
    static constexpr int kSteps = 65'534;
    std::vector<std::uint16_t> coordinates;

    CRUMPLE_FIELDS(PackedHull, coordinates)
};

/// Convex shapes in the type's frame.
struct Solid {
    std::vector<PackedHull> hulls;
    /// Their `part` is not used.
    std::vector<ChildDef> primitives;

    CRUMPLE_FIELDS(Solid, hulls, primitives)
};

struct GroupChild {
    Solid shape;
    /// Takes the place of `shape` once the group is damaged. The mass stays as it was.
    std::optional<Solid> damaged_shape;
    /// At 0, it is the shape's volume times `fill` times the substance's density.
    Mass mass;
    /// The matter in each unit of the shape's volume: under 1 for a hull around something hollow.
    Tuning fill = Tuning::one();

    CRUMPLE_FIELDS(GroupChild, shape, damaged_shape, mass, fill)
};

struct GroupFlags {
    bool disappears_when_dead = false;
    /// A pane: it cracks when damaged, and opens when it dies or breaks off.
    bool glass = false;
    bool damaged_when_broken = false;
    /// Vehicles count as infinitely heavy against it.
    bool does_not_affect_vehicles = false;
    bool never_pushes_vehicles_down = false;
    /// Only clients read this.
    bool carries_cloth = false;

    CRUMPLE_FIELDS(GroupFlags, disappears_when_dead, glass, damaged_when_broken, does_not_affect_vehicles,
                   never_pushes_vehicles_down, carries_cloth)
    CRUMPLE_UNHASHED(carries_cloth)
};

/// The names that a group gives in an EffectEvent. An empty one gives no event.
struct GroupEffects {
    /// Each is sent with its hit, which must leave room in a packet.
    static constexpr std::size_t kMaxNameBytes = 32;

    std::string on_collision;
    std::string on_break;
    std::string on_death;

    CRUMPLE_FIELDS(GroupEffects, on_collision, on_break, on_death)
};

/// Lets a group swing, with all below it, once its latch has broken. The group's strength is then the hinge's.
struct GroupHinge {
    /// In the type's frame.
    Offset pivot;
    Direction axis = kAxisY;
    /// It is shut at 0, which is between them.
    Angle low;
    Angle high = kPi / 2;
    /// The impulse that the latch holds.
    Impulse latch = Impulse::of(100);
    /// Whether it latches again when it swings shut.
    bool relatches = true;
    /// If this is absent, it is enough to bring a door to rest, and too little to hold a lid up.
    std::optional<Torque> friction;
    /// Whether it collides with the body that it hangs on.
    bool collides = false;

    CRUMPLE_FIELDS(GroupHinge, pivot, axis, low, high, latch, relatches, friction, collides)
};

struct Keyframe {
    Duration time;
    Offset shift;
    /// About X, then Y, then Z. Each changes evenly between keyframes, so it can pass a whole turn.
    Vec3<Angle> turn;

    CRUMPLE_FIELDS(Keyframe, time, shift, turn)
};

/// Moves a group of an anchored instance, with all below it, until its link breaks. It repeats from the world's start.
struct GroupAnimation {
    /// In the type's frame.
    Offset pivot;
    /// Two or more, in order of time, from 0.
    std::vector<Keyframe> keyframes;

    CRUMPLE_FIELDS(GroupAnimation, pivot, keyframes)
};

/// The smallest thing that breaks off. A fractured piece is a group with one child. A group without children only
/// gathers others, as a chunk does its pieces.
///
/// Two things hold groups together: a group's link to its parent, and bonds between neighbours.
struct Group {
    /// Unique in its type, or empty. Either way, its index names it too.
    std::string name;
    /// An earlier group. The root, which is the first, has none.
    GroupIndex parent = 0;
    std::vector<GroupChild> children;
    std::uint8_t substance = 0;
    /// The impulse that its link to its parent holds; at 0 it has no link. The root's link takes the place of the bonds
    /// that would anchor the instance.
    Impulse strength;
    /// The share of an impulse on this group that its parent's link feels, and that the links of the groups below do.
    Tuning pass_up = Tuning::one();
    Tuning pass_down;
    /// Scales the bonds that lie wholly within it, so that a chunk comes off whole before it breaks again.
    Tuning cohesion = Tuning::one();
    /// The damage that kills it; half of that damages it. At 0 it takes none.
    Tuning health;
    GroupFlags flags;
    /// It needs a link to a parent.
    std::optional<GroupAnimation> animation;
    /// It needs a link to a parent too, and excludes an animation.
    std::optional<GroupHinge> hinge;
    /// What an impulse or damage from each Source counts for against it. Empty if all count in full.
    std::vector<Tuning> sources;
    /// A hit or blast that gives it less than this in one tick takes no health.
    Force least_force;
    std::optional<GroupEffects> effects;

    Tuning scale_of(Source source) const {
        return sources.empty() ? Tuning::one() : sources[static_cast<std::size_t>(source)];
    }

    CRUMPLE_FIELDS(Group, name, parent, children, substance, strength, pass_up, pass_down, cohesion, health, flags,
                   animation, hinge, sources, least_force, effects)
};

/// A face that two groups with children share.
struct Bond {
    GroupIndex a = 0;
    GroupIndex b = 0;
    /// The side of a square of its area, from 1 up to PackedHull::kSteps for the longest side of the type's `bounds`.
    std::uint16_t width = 0;

    CRUMPLE_FIELDS(Bond, a, b, width)
};

struct BreakableType {
    /// What packed numbers are measured against.
    Aabb bounds;
    std::vector<Substance> substances;
    std::vector<Group> groups;
    std::vector<Bond> bonds;

    CRUMPLE_FIELDS(BreakableType, bounds, substances, groups, bonds)
};

/// The corners in the type's frame.
std::vector<Offset> unpack(const PackedHull& hull, const Aabb& bounds);

Area area_of(const Bond& bond, const Aabb& bounds);

/// The same shapes, unpacked.
CompoundDef compound_of(const Solid& solid, const Aabb& bounds);

}  // namespace crumple::sim
