#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "client/math/vectors.h"
#include "crumple/view_types.h"

namespace crumple::client {

/// Along each axis, the lattice of folds has this many cells in each of the dent lattice's.
inline constexpr std::uint32_t kFoldsInCell = 2;

/// The functions below are only for a lattice of which this is true.
bool fits_together(const DentLattice& lattice);
/// Counted in cells from the origin, and held inside the lattice. A NaN becomes 0.
glm::vec3 place_in(const DentLattice& lattice, const glm::vec3& point);
glm::vec3 trilinear_offset(const DentLattice& lattice, const glm::vec3& place);
/// What the dent makes of each axis: the columns of I + d(offset)/d(point).
std::array<glm::vec3, 3> tangents_at(const DentLattice& lattice, const glm::vec3& place);
glm::vec3 dented_normal(const DentLattice& lattice, const glm::vec3& place, const glm::vec3& normal);

/// A body's dent lattice in floats, in the frame of its undented shape. crumple::deform() reads it in the same way.
struct DentField {
    std::array<float, 3> origin{};
    std::array<float, 3> cell_size{1, 1, 1};
    std::array<std::uint32_t, 3> cells{1, 1, 1};
    /// One for each node, with X running fastest; none if there are no dents.
    std::vector<std::array<float, 3>> offsets;
    /// The longest of them.
    float depth = 0;

    bool is_dented() const { return !offsets.empty(); }
    /// It points into `offsets`.
    DentLattice lattice() const {
        return {.origin = origin, .cell_size = cell_size, .cells = cells, .offsets = offsets};
    }
    /// How far the point that began at `rest` has moved.
    glm::vec3 offset_at(const glm::vec3& rest) const;
    /// Roughly where the point that is now here began.
    glm::vec3 rest_of(const glm::vec3& point) const { return point - offset_at(point - offset_at(point)); }
};

}  // namespace crumple::client
