// How metal yields: what it takes to deepen a dent, and how the lattice moves when it does.
#pragma once

#include <span>

#include "sim/core/dent_data.h"
#include "sim/dents/lattice.h"

namespace crumple::sim {

/// The state of the metal at one place, against a push in one direction.
struct DentResistance {
    /// At which it yields now.
    Force force;
    decltype(DentProfile::stiffness) stiffness;
    /// How much deeper it can go.
    Length room;

    Length depth_absorbing(Energy energy) const;
    Length depth_bearing(Force load) const;
};

/// `rest` is where the place began, and `direction` leads into the body.
DentResistance resistance_at(const DentProfile& profile, const Lattice& lattice, const Offset& rest,
                             const Direction& direction);

struct Press {
    /// Where the pressed surface began: a point, or the box around a contact patch.
    Aabb area;
    /// Into the body.
    Direction direction;
    Length depth;
};

/// Pushes the area in, and its surroundings less. Metal that is packed solid pushes on what is next to it. Nodes stay
/// in the grid's box and within the profile's depth, and cells stay sound, so the middle of the area may move less than
/// was asked. Returns how far it moved.
Length press(Lattice& lattice, const DentProfile& profile, const Press& push);

/// A point of the surface that is inside another body: where it began, and how far it has to go to be out.
struct Intrusion {
    Offset rest;
    Length depth;
};

/// Of the six directions along the grid's axes.
Direction nearest_axis(const Direction& direction);

/// Pushes each point back until it has gone its depth along `normal`, within the same limits. Nodes move along the
/// nearest axis, since at a slant they would jam against the side of the box.
void flatten(Lattice& lattice, const DentProfile& profile, std::span<const Intrusion> intrusions,
             const Direction& normal);

}  // namespace crumple::sim
