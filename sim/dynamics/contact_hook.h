#pragma once

#include <optional>
#include <span>

#include "sim/dynamics/body_def.h"

namespace crumple::sim {

/// A manifold between two parts, at the start of the tick. It may be a little apart, or further if closing fast.
struct ContactInfo {
    BodyId a = BodyId::kNone;
    BodyId b = BodyId::kNone;
    PartIndex part_a = 0;
    PartIndex part_b = 0;
    /// The middle of where they meet, on the surface of each as it stands now.
    WorldPoint point_a;
    WorldPoint point_b;
    /// From a to b.
    Direction normal;
    /// Of the deepest point.
    Length separation;
    /// At the middle.
    Speed closing_speed;
};

/// How one manifold departs from a rigid contact in this tick.
struct ContactRules {
    /// The most that it pushes along the normal in the whole tick: a bond that gives way.
    std::optional<Impulse> impulse_cap;
    /// The bodies may sink this far into each other against crush_force, and are not pushed back out: metal that
    /// yields. Whatever overlap is left is pushed out once no rule allows it.
    Length crush_depth;
    Force crush_force;
    /// From 0 to 1. At 0 that body is immovable for this manifold; with no movable side, the manifold is skipped.
    Tuning inverse_mass_scale_a = Tuning::one();
    Tuning inverse_mass_scale_b = Tuning::one();

    void skip() { inverse_mass_scale_a = inverse_mass_scale_b = {}; }
};

struct SolvedContact : ContactInfo {
    /// Along the normal, over the whole tick. It pushes b forwards and a back.
    Impulse impulse;
    /// The impulse cap was used up.
    bool capped = false;
};

/// Sees the contacts of watched bodies, on the stepping thread and in a fixed order.
class ContactHook {
public:
    static constexpr int kMostRounds = 32;

    virtual ~ContactHook() = default;

    /// Before each round of solving. It must not change the Dynamics.
    virtual void adjust(const ContactInfo& contact, ContactRules& rules) = 0;

    /// After each round, from round 0, with the manifolds that pushed. Nothing has moved yet: bodies still read as at
    /// the start of the tick. To split a body, change the Dynamics freely and return true: the round's result is
    /// dropped, contacts are found again, and the tick is solved again. Return false, with nothing changed, to keep the
    /// result.
    virtual bool after_solve(std::span<const SolvedContact> contacts, int round) = 0;
};

}  // namespace crumple::sim
