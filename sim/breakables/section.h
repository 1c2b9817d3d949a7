// The shape of the face over which two solids are joined.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "sim/breakables/breakable_state.h"
#include "sim/collision/convex.h"

namespace crumple::sim {

/// Solids that are no further apart than this count as touching.
inline constexpr Length kWidestJoint = 0.005_m;

/// A flat, convex face. Its corners run anticlockwise, seen from outside.
using Outline = std::vector<Offset>;

Section square_section(Area area, const Offset& centre, const Direction& normal);
/// The same section, in the outer frame.
Section transformed(const Section& section, const Transform& transform);
/// For one that comes from a snapshot.
bool is_possible(const Section& section);

/// Where the first solid's surface lies in the second, or within `gap` of it, in the first one's frame. Solids that
/// meet only along an edge have none, nor has a first solid that is round.
std::optional<Section> section_between(std::span<const SharedConvex> first, std::span<const SharedConvex> second,
                                       Length gap, const Transform& second_in_first = {});

/// The faces that look `outward`, and lie wholly beyond `level` in that direction.
std::vector<Outline> faces_beyond(std::span<const SharedConvex> solid, const Direction& outward, Length level);

/// The part of a face that would be in a hull, if it moved by up to `reach` either way along `outward`.
Outline part_on(Outline face, const Direction& outward, Length reach, const ConvexView& hull,
                const Transform& hull_in_frame);

/// All of the faces as one section. Nothing if they have no area.
std::optional<Section> section_of(std::span<const Outline> faces);

}  // namespace crumple::sim
