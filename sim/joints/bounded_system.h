#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "sim/joints/fine.h"

namespace crumple::sim {

/// Finds the x, between bounds, for which each part of A x + r is 0 or else pushes x against its bound.
///
/// A is positive definite, with 1 all along its diagonal. So no entry of it, or of its Cholesky factor, is above 1 in
/// size, and fixed point suits them. Each row is stored from its first entry that is not 0: the factor has none before.
class BoundedSystem {
public:
    /// What A may not fall below along any direction. The caller adds it to the diagonal.
    static constexpr int kLeastPivotPower = -24;

    struct Unknown {
        Fine residual;
        /// 0 is between these.
        Fine low;
        Fine high;
        Fine value;
        /// It is between its bounds, rather than at one.
        bool is_free = false;
    };

    void clear();
    /// Adds a row, whose entries from the column `first` up to the diagonal are then to be filled in.
    std::span<Fine> add_row(std::size_t first);

    std::span<Unknown> unknowns() { return unknowns_; }
    /// From the unknowns' residuals and bounds, finds their values.
    void solve();
    /// Factors the rows that are marked as free.
    void factor();
    /// What was left of a free row's diagonal once the free rows before it were held still.
    Number pivot(std::size_t row) const {
        return 1_number / (rows_[row].inverse_root.number() * rows_[row].inverse_root.number());
    }

private:
    struct Row {
        std::uint32_t first = 0;
        std::uint32_t offset = 0;
        /// Of its pivot. 0 for a row that the factor leaves out.
        Fine inverse_root;
    };

    bool has_factor() const;
    void solve_free_rows();
    void find_slopes();
    bool hold_strays();
    bool release_pulled();

    std::vector<Row> rows_;
    std::vector<Fine> matrix_;
    std::vector<Fine> factor_;
    std::vector<Unknown> unknowns_;
    /// A x + r.
    std::vector<Fine> slopes_;
};

}  // namespace crumple::sim
