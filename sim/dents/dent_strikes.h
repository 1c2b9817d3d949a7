// Contacts with dentable bodies: how far they may sink in, and the dents that they leave.
#pragma once

#include <array>
#include <vector>

#include "sim/core/ids.h"
#include "sim/dents/dentable.h"
#include "sim/dynamics/dynamics.h"

namespace crumple::sim {

/// What one step has done to one body.
struct DentTally {
    /// Of the deepest press: how far, where the place began, and by whom.
    Length depth;
    Offset rest;
    EntityId by = EntityId::kNone;
    bool overloaded = false;
    bool crashed = false;
    /// It is so deep in another body that its collision must follow before the next step.
    bool has_sunk = false;

    bool empty() const { return depth == Length{} && !overloaded && !crashed; }
    /// Dents the body and notes it. Returns whether anything moved.
    bool press(Dentable& dents, const Press& push, EntityId source);
    void note(Length moved, const Offset& place, EntityId source);
};

/// The contacts that pushed between two bodies in a step.
struct Strike {
    std::array<BodyId, 2> bodies;
    /// At the start of the step.
    std::array<Pose, 2> poses;
    std::vector<SolvedContact> contacts;
};

/// All null for a body that does not dent.
struct StruckSide {
    Dentable* dents = nullptr;
    DentTally* tally = nullptr;
    EntityId by = EntityId::kNone;
};

/// Lets the bodies sink into each other as far as their metal is about to yield, or has yielded since it was built.
void allow_crush(const Dynamics& dynamics, const ContactInfo& contact, const std::array<const Dentable*, 2>& sides,
                 ContactRules& rules);

/// After the bodies have moved. If that has ended a crash, the metal springs back and pushes them apart.
void take_strike(Dynamics& dynamics, const Strike& strike, const std::array<StruckSide, 2>& sides);

/// How far a steady load presses in one tick.
Length pressed_depth(const DentResistance& resistance, Force load, const Timing& timing);

/// The next value of DentState::pressed_ticks.
std::int32_t count_press(std::int32_t ticks, bool is_overloaded, const Timing& timing);

}  // namespace crumple::sim
