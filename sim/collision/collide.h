#pragma once

#include <span>
#include <vector>

#include "sim/collision/shape_pair.h"

namespace crumple::sim {

/// Finds where shapes touch, or will within the tick. It keeps only room to work in.
class Collider {
public:
    /// Every pair has the same B, in the same place. Their A's are taken as one surface, with no seam between them.
    /// Two meshes never touch.
    void collide(std::span<const ShapePair> pairs);

    /// One for each two pieces. Some may have no points.
    std::span<ContactPatch> patches_of(std::size_t pair) {
        return std::span(patches_).subspan(results_[pair].first_patch, results_[pair].patch_count);
    }
    /// A distance that the two are known to be apart, or 0.
    Length gap_of(std::size_t pair) const { return results_[pair].gap; }

private:
    struct Result {
        std::size_t first_patch = 0;
        std::size_t patch_count = 0;
        Length gap;
    };
    class Search;

    Length find_straight(const ShapePair& pair);
    void find_in_stretches(const ShapePair& pair, int stretches);

    std::vector<ContactPatch> patches_;
    std::vector<Result> results_;
    std::vector<std::uint32_t> pieces_a_;
    std::vector<std::uint32_t> pieces_b_;
    std::vector<ContactPatch*> order_;
};

/// Gives the solver one patch for each normal between two parts, at the start of the same memory.
std::span<ContactPatch> merge_patches(std::span<ContactPatch> patches);

/// The merged patches of one pair.
std::vector<ContactPatch> collide(const ShapePair& pair);

}  // namespace crumple::sim
