#include "sim/breakables/validation.h"

#include <set>
#include <string_view>

#include "sim/collision/shape.h"
#include "sim/math/checks.h"
#include "sim/math/limits.h"
#include "sim/math/trigonometry.h"

namespace crumple::sim {
namespace {

constexpr Impulse kMostStrength = Impulse::of(1'000'000'000'000);

void validate(const Substance& substance) {
    if (substance.name.size() > limits::kNameBytes) refuse_input("a preset's name is too long");
    require_within(substance.density, Density::of(1, 1'024), Density::of(1'000'000'000), "density is out of range");
    require_within(substance.health, {}, limits::kHealth, "health must be from 0 to 30,000");
    sim::validate(substance.material);
    sim::validate(substance.resistance);
}

std::size_t count_shapes(const Solid& solid) {
    for (const PackedHull& hull : solid.hulls) {
        if (hull.coordinates.size() % 3 != 0) refuse_input("a hull's coordinates must come in threes");
    }
    return solid.hulls.size() + solid.primitives.size();
}

void validate(const GroupHinge& hinge) {
    if (!Aabb{}.inflated(limits::kBreakableReach).contains({hinge.pivot, hinge.pivot})) {
        refuse_input("a hinge's pivot must be within 128 m");
    }
    require_within(length(hinge.axis), 0.9999_ratio, 1.0001_ratio, "a hinge's axis must be of unit length");
    require_within(hinge.low, -kPi, {}, "a hinge's lower limit must be from -180 to 0 degrees");
    require_within(hinge.high, {}, kPi, "a hinge's upper limit must be from 0 to 180 degrees");
    require_within(hinge.latch, Impulse::of(1, 1'024), kMostStrength, "a latch must hold from 0.001 to 1e12");
    require_within(hinge.friction.value_or(Torque{}), {}, Torque::of(1'000'000'000'000),
                   "a hinge's friction must be from 0 to 1e12");
}

void validate(const GroupAnimation& animation) {
    constexpr Aabb kReach = Aabb{}.inflated(limits::kBreakableReach);
    const std::vector<Keyframe>& frames = animation.keyframes;
    require_within<std::size_t>(frames.size(), 2, limits::kKeyframes,
                                "an animation must have from 2 to 4,096 keyframes");
    for (std::size_t i = 0; i < frames.size(); ++i) {
        require_within(frames[i].time, i == 0 ? Duration{} : frames[i - 1].time + 0.0005_s,
                       i == 0 ? Duration{} : 86'400_s,
                       "keyframes must start at 0, be at least 1 ms apart and end within a day");
        if (!kReach.contains({frames[i].shift, frames[i].shift}) ||
            !kReach.contains({animation.pivot, animation.pivot})) {
            refuse_input("an animation's pivot and shifts must be within 128 m");
        }
        for (int axis = 0; axis < 3; ++axis) {
            require_within(frames[i].turn[axis], kPi * -201, kPi * 201, "a keyframe may turn at most 100 times");
        }
    }
}

// Returns the most shapes that it can have at once.
std::size_t validate(const Group& group, const BreakableType& type) {
    if (group.name.size() > limits::kNameBytes) refuse_input("a group's name is too long");
    if (group.substance >= type.substances.size()) refuse_input("a group's preset is not in its type");
    require_within(group.strength, {}, kMostStrength, "a group's strength must be from 0 to 1e12");
    require_within(group.pass_up, {}, Tuning::one(), "pass_up must be from 0 to 1");
    require_within(group.pass_down, {}, Tuning::one(), "pass_down must be from 0 to 1");
    require_within(group.cohesion, 0.01_tuning, 100_tuning, "cohesion must be from 0.01 to 100");
    require_within(group.health, {}, limits::kHealth, "health must be from 0 to 30,000");
    if (!group.sources.empty() && group.sources.size() != BreakTuning::kSources)
        refuse_input("a group must have a scale for every source, or for none");
    for (const Tuning scale : group.sources)
        require_within(scale, {}, 30_tuning, "a group's scale for a source must be from 0 to 30");
    require_within(group.least_force, {}, Force::of(1'000'000'000'000), "least_force must be from 0 to 1e12");
    if (const std::optional<GroupEffects>& named = group.effects) {
        const std::size_t longest =
            std::max({named->on_collision.size(), named->on_break.size(), named->on_death.size()});
        if (longest > GroupEffects::kMaxNameBytes) refuse_input("an effect's name may have at most 32 bytes");
    }
    if (group.animation) validate(*group.animation);
    const bool is_linked = group.strength > Impulse{} && &group != type.groups.data();
    if (group.animation && !is_linked) refuse_input("an animated group needs a parent and a strength");
    if (group.hinge) validate(*group.hinge);
    if (group.hinge && (!is_linked || group.animation)) {
        refuse_input("a hinged group needs a parent and a strength, and cannot be animated");
    }
    std::size_t shapes = 0;
    for (const GroupChild& child : group.children) {
        require_within(child.mass, {}, limits::kMaxMass, "a child's mass must be from 0 to 1,000,000 t");
        require_within(child.fill, Tuning{1}, 100_tuning, "fill must be over 0 and at most 100");
        shapes += std::max(count_shapes(child.shape), child.damaged_shape ? count_shapes(*child.damaged_shape) : 0);
    }
    return shapes;
}

void validate_tree(const BreakableType& type) {
    std::vector<std::size_t> depths;
    std::set<std::string_view> names;
    std::size_t shapes = 0;
    for (const Group& group : type.groups) {
        if (group.parent >= std::max<std::size_t>(depths.size(), 1)) refuse_input("a group must come after its parent");
        depths.push_back(depths.empty() ? 1 : depths[group.parent] + 1);
        if (depths.back() > limits::kGroupDepth) refuse_input("groups may nest at most 256 deep");
        if (!group.name.empty() && group.name.find_first_not_of("0123456789") == std::string::npos) {
            refuse_input("a group's name must not be a number, which names a group by its index");
        }
        if (!group.name.empty() && !names.insert(group.name).second) refuse_input("two groups have the same name");
        shapes += validate(group, type);
    }
    if (shapes > limits::kCompoundChildren) refuse_input("a type may have at most 16,384 convex shapes");
}

}  // namespace

void validate(const Resistance& resistance) {
    require_within(resistance.toughness, ImpulsePerArea::of(1, 1'024), ImpulsePerArea::of(1'000'000'000),
                   "toughness must be from 0.001 to 1e9");
    require_within(resistance.strength, Pressure::of(1), Pressure::of(1'000'000'000'000),
                   "strength must be from 1 to 1e12");
    require_within(resistance.compression, Tuning::one(), 1'000_tuning, "compression must be from 1 to 1,000");
    require_within(resistance.wear_threshold, {}, Tuning::one(), "wear_threshold must be from 0 to 1");
    require_within(resistance.crack_radius, {}, 100_m, "crack_radius must be from 0 to 100");
    require_within(resistance.ductility, Tuning::one(), 1'000_tuning, "ductility must be from 1 to 1,000");
}

void validate(const BreakableType& type) {
    require_near_origin(type.bounds.low);
    require_near_origin(type.bounds.high);
    if (lowest(type.bounds.low, type.bounds.high) != type.bounds.low) refuse_input("a type's bounds are inside out");
    require_within<std::size_t>(type.groups.size(), 1, limits::kGroups, "a type must have from 1 to 8,192 groups");
    if (type.bonds.size() > limits::kBonds) refuse_input("a type may have at most 131,072 bonds");
    if (type.substances.size() > limits::kSubstances) refuse_input("a type may have at most 256 presets");
    for (const Substance& substance : type.substances) validate(substance);
    validate_tree(type);
    const auto is_solid = [&](GroupIndex index) {
        return index < type.groups.size() && !type.groups[index].children.empty();
    };
    for (const Bond& bond : type.bonds) {
        if (bond.a == bond.b || !is_solid(bond.a) || !is_solid(bond.b) || area_of(bond, type.bounds) == Area{}) {
            refuse_input("a bond must have an area, and join two groups that have shapes");
        }
    }
}

}  // namespace crumple::sim
