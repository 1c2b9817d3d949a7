#include "sim/joints/bounded_system.h"

#include <algorithm>

#include "sim/math/assert.h"

namespace crumple::sim {
namespace {

Fine sum_of_products(const Fine* a, const Fine* b, std::size_t count) {
    Fine::Products sum{};
    for (std::size_t index = 0; index < count; ++index) sum = sum + Fine::product(a[index], b[index]);
    return Fine::of_products(sum);
}

}  // namespace

void BoundedSystem::clear() {
    rows_.clear();
    matrix_.clear();
    unknowns_.clear();
}

std::span<Fine> BoundedSystem::add_row(std::size_t first) {
    CRUMPLE_ASSERT(first <= rows_.size());
    const std::size_t offset = matrix_.size();
    matrix_.resize(offset + rows_.size() - first);
    rows_.push_back({static_cast<std::uint32_t>(first), static_cast<std::uint32_t>(offset)});
    unknowns_.emplace_back();
    return std::span(matrix_).subspan(offset);
}

bool BoundedSystem::has_factor() const {
    for (std::size_t row = 0; row < rows_.size(); ++row) {
        if (unknowns_[row].is_free != (rows_[row].inverse_root != Fine{})) return false;
    }
    return true;
}

void BoundedSystem::factor() {
    factor_.resize(matrix_.size());
    for (std::size_t index = 0; index < rows_.size(); ++index) {
        Row& row = rows_[index];
        row.inverse_root = {};
        if (!unknowns_[index].is_free) continue;
        Fine* own = factor_.data() + row.offset;
        for (std::size_t column = row.first; column < index; ++column) {
            const Row& other = rows_[column];
            Fine& entry = own[column - row.first] = {};
            if (other.inverse_root == Fine{}) continue;
            const std::size_t from = std::max(row.first, other.first);
            const Fine shared = sum_of_products(own + (from - row.first),
                                                factor_.data() + other.offset + (from - other.first), column - from);
            entry = std::clamp((matrix_[row.offset + column - row.first] - shared) * other.inverse_root, -Fine::one(),
                               Fine::one());
        }
        const Fine pivot = Fine::one() - sum_of_products(own, own, index - row.first);
        row.inverse_root =
            Fine::of(inverse_square_root(std::max(pivot, Fine::one().shifted(kLeastPivotPower)).number()));
    }
}

void BoundedSystem::find_slopes() {
    slopes_.resize(rows_.size());
    for (std::size_t index = 0; index < rows_.size(); ++index)
        slopes_[index] = unknowns_[index].residual + unknowns_[index].value;
    if (std::ranges::all_of(unknowns_, [](const Unknown& unknown) { return unknown.value == Fine{}; })) return;
    for (std::size_t index = 0; index < rows_.size(); ++index) {
        const Row& row = rows_[index];
        const Fine value = unknowns_[index].value;
        Fine::Products sum{};
        for (std::size_t column = row.first; column < index; ++column) {
            const Fine entry = matrix_[row.offset + column - row.first];
            sum = sum + Fine::product(entry, unknowns_[column].value);
            if (value != Fine{}) slopes_[column] = slopes_[column] + entry * value;
        }
        slopes_[index] = slopes_[index] + Fine::of_products(sum);
    }
}

void BoundedSystem::solve_free_rows() {
    if (!has_factor()) factor();
    for (Unknown& unknown : unknowns_) {
        if (unknown.is_free) unknown.value = {};
    }
    find_slopes();
    for (std::size_t index = 0; index < rows_.size(); ++index) {
        const Row& row = rows_[index];
        const std::size_t count = unknowns_[index].is_free ? index - row.first : 0;
        const Fine known = sum_of_products(factor_.data() + row.offset, slopes_.data() + row.first, count);
        slopes_[index] = (slopes_[index] - known) * row.inverse_root;
    }
    for (std::size_t index = rows_.size(); index-- > 0;) {
        if (!unknowns_[index].is_free) continue;
        const Row& row = rows_[index];
        const Fine value = slopes_[index] * row.inverse_root;
        unknowns_[index].value = -value;
        for (std::size_t column = row.first; column < index; ++column)
            slopes_[column] = slopes_[column] - factor_[row.offset + column - row.first] * value;
    }
}

bool BoundedSystem::hold_strays() {
    bool any = false;
    for (Unknown& unknown : unknowns_) {
        if (unknown.value >= unknown.low && unknown.value <= unknown.high) continue;
        unknown.value = std::clamp(unknown.value, unknown.low, unknown.high);
        unknown.is_free = false;
        any = true;
    }
    return any;
}

bool BoundedSystem::release_pulled() {
    const auto is_held = [](const Unknown& unknown) { return !unknown.is_free && unknown.low < unknown.high; };
    if (std::ranges::none_of(unknowns_, is_held)) return false;
    find_slopes();
    bool any = false;
    for (std::size_t index = 0; index < rows_.size(); ++index) {
        Unknown& unknown = unknowns_[index];
        if (is_held(unknown) && (unknown.value == unknown.low ? slopes_[index] < Fine{} : slopes_[index] > Fine{}))
            any = unknown.is_free = true;
    }
    return any;
}

// Block principal pivoting. It can go round in circles, so the later rounds only hold rows, and the last holds all that
// have a bound. Whatever is free at the end has been solved exactly, given the rest.
void BoundedSystem::solve() {
    constexpr int kReleasingRounds = 5;
    constexpr int kMostRounds = 10;
    for (Unknown& unknown : unknowns_) {
        CRUMPLE_ASSERT(unknown.low <= Fine{} && unknown.high >= Fine{});
        unknown.value = {};
        unknown.is_free = unknown.low < Fine{} && unknown.high > Fine{};
    }
    release_pulled();
    for (int round = 0; round < kMostRounds; ++round) {
        solve_free_rows();
        if (!hold_strays() && (round >= kReleasingRounds || !release_pulled())) return;
    }
    for (Unknown& unknown : unknowns_)
        unknown.is_free = unknown.is_free && unknown.low == -Fine::largest() && unknown.high == Fine::largest();
    solve_free_rows();
}

}  // namespace crumple::sim
