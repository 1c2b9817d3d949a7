// A glass group as a flat pane. The world collides with its shards and clients draw them, so both find them here.
#pragma once

#include <optional>

#include "sim/breakables/crack_pattern.h"
#include "sim/collision/convex.h"
#include "sim/core/breakable_data.h"

namespace crumple::sim::glass {

struct FlatPane {
    static constexpr std::size_t kMaxSides = 64;

    /// Corner n begins side n.
    Cell outline;
    Offset origin;
    Basis axes;
    Length thickness;

    /// The point must be near.
    PanePoint flatten(const Offset& point) const;
    GlassHit hit_of(const PaneHit& hit) const;
};

std::vector<Offset> corners_of_face(const ConvexView& convex, const HullFace& face);

/// Replaces `best` with this outline, if it is larger and can be a pane. Returns whether it did.
bool keep_larger(std::optional<FlatPane>& best, std::span<const Offset> outline, const Direction& normal);

/// The largest face of a glass group, moved to the middle of its thickness. Nothing if it has no flat face.
std::optional<FlatPane> pane_of_group(std::span<const SharedConvex> convexes);

/// Whether a group in this box is thin enough to crack as a pane. A lamp is not: it only bursts, when it opens.
bool is_thin(const FlatPane& pane, const Aabb& bounds);

CrackRules rules_of(const PaneGlass& glass);
std::uint64_t seed_of(std::uint32_t entity, std::uint32_t pane);

/// A hull for each shard that the hits have left in a pane that is not open.
std::vector<SharedConvex> remaining_shards(const FlatPane& pane, const CrackRules& rules, std::uint64_t seed,
                                           std::span<const PaneHit> hits);

}  // namespace crumple::sim::glass
