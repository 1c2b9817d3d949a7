#pragma once

#include <span>
#include <vector>

#include "sim/breakables/stress_numbers.h"

namespace crumple::sim::stress {

/// The upper level of the stress solver: it gathers nodes into rigid clusters, and solves for those directly, by a
/// Cholesky factor in skyline form. That carries a load across the whole structure in one iteration.
class CoarseSolver {
public:
    /// The last of the nodes is the ground.
    CoarseSolver(std::span<const Triple> places, std::span<const BondSpring> springs);

    /// Whether springs lead from the node to the ground. Any other is left out.
    bool holds(std::size_t node) const { return cluster_of_[node] != cluster_count(); }

    /// Both return their work, in multiplications. Call the first once, and then the second until is_factored().
    std::size_t assemble(std::span<const BondSpring> springs);
    std::size_t factor_some();
    bool is_factored() const { return factored_ == rows_.size(); }

    /// Adds how the clusters would move under these loads. Returns its work.
    std::size_t add_motion(std::span<const SixVector> loads, std::span<SixVector> motions);

private:
    struct Row {
        /// The column of its first entry, and where that is stored. The last is on the diagonal.
        std::size_t first = 0;
        std::size_t start = 0;
        /// The row and its column are multiplied by 2^shift, which brings the diagonal near 1.
        int shift = 0;
        Word inverse_pivot;
    };

    std::size_t cluster_count() const { return rows_.size() / 6; }
    std::size_t place_of(std::size_t row, std::size_t column) const {
        return rows_[row].start + column - rows_[row].first;
    }
    void add_block(std::size_t cluster, std::size_t other, std::size_t freedom, const SixVector& load);

    std::vector<std::uint32_t> cluster_of_;
    /// From its cluster to each node.
    std::vector<Triple> arms_;
    std::vector<Row> rows_;
    /// The lower triangle of the clusters' stiffness, until it is factored.
    std::vector<Word> matrix_;
    std::vector<std::int32_t> factor_;
    std::size_t factored_ = 0;
    std::vector<Word> unknowns_;
};

}  // namespace crumple::sim::stress
