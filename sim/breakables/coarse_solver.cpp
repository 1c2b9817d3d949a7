#include "sim/breakables/coarse_solver.h"

#include <algorithm>
#include <bit>
#include <numeric>

namespace crumple::sim::stress {
namespace {

constexpr std::uint32_t kNoCluster = 0xffffffff;
// The fraction bits of the matrix as assembled, and of its factor. Scaled, the matrix has twice as many as the factor.
constexpr int kMatrixBits = 36;
constexpr int kFactorBits = 29;
// Added to each pivot, and its least value, so that rounding never makes the factor indefinite.
constexpr std::int64_t kLeastPivot = std::int64_t{1} << (2 * kFactorBits - 27);
constexpr std::size_t kFactorWork = 100'000;
// A node with many neighbours can leave each a cluster of its own. Any beyond this many join the last.
constexpr std::uint32_t kMostClusters = 256;

// entry * value / 2^kFactorBits, rounded down. It is the high word of a product, which takes one instruction.
Word times_entry(std::int32_t entry, Word value) {
    return {multiply_exactly(shifted({entry}, 32).raw, shifted(value, 32 - kFactorBits).raw).high};
}

// Each node's neighbours, end to end.
class Neighbours {
public:
    Neighbours(std::size_t nodes, std::span<const BondSpring> springs) : starts_(nodes + 1), all_(2 * springs.size()) {
        for (const BondSpring& spring : springs) {
            ++starts_[spring.a];
            ++starts_[spring.b];
        }
        std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
        for (const BondSpring& spring : springs) {
            all_[--starts_[spring.a]] = spring.b;
            all_[--starts_[spring.b]] = spring.a;
        }
    }

    std::span<const std::uint32_t> of(std::uint32_t node) const {
        return std::span(all_).subspan(starts_[node], starts_[node + 1] - starts_[node]);
    }

private:
    std::vector<std::uint32_t> starts_;
    std::vector<std::uint32_t> all_;
};

// The nodes that reach the ground, breadth first from one of them and never through the ground. Clusters that are made
// in this order have their neighbours near them in it, which keeps the skyline low.
std::vector<std::uint32_t> in_sweeping_order(const Neighbours& neighbours, std::uint32_t ground) {
    std::vector<std::uint32_t> order;
    std::vector<bool> reached(ground + 1);
    reached[ground] = true;
    const auto reach = [&](std::uint32_t node) {
        if (!reached[node]) order.push_back(node);
        reached[node] = true;
    };
    std::size_t next = 0;
    for (const std::uint32_t start : neighbours.of(ground)) {
        for (reach(start); next < order.size(); ++next) std::ranges::for_each(neighbours.of(order[next]), reach);
    }
    return order;
}

// Larger clusters make each iteration cheaper, and need more of them.
std::size_t cluster_size_for(std::size_t nodes) {
    return nodes <= 16 ? 1 : std::max<std::size_t>(floor_root(nodes) / 3 + 1, nodes / 160);
}

}  // namespace

CoarseSolver::CoarseSolver(std::span<const Triple> places, std::span<const BondSpring> springs)
    : cluster_of_(places.size(), kNoCluster), arms_(places.size()) {
    const auto ground = static_cast<std::uint32_t>(places.size() - 1);
    const Neighbours neighbours(places.size(), springs);
    const std::vector<std::uint32_t> order = in_sweeping_order(neighbours, ground);
    const std::size_t size = cluster_size_for(order.size());
    std::vector<Triple> centres;
    std::vector<std::uint32_t> members;
    for (const std::uint32_t seed : order) {
        if (cluster_of_[seed] != kNoCluster) continue;
        const auto fresh = static_cast<std::uint32_t>(centres.size());
        std::uint32_t beside = kNoCluster;
        members = {seed};
        cluster_of_[seed] = fresh;
        for (std::size_t at = 0; at < members.size(); ++at) {
            for (const std::uint32_t other : neighbours.of(members[at])) {
                if (cluster_of_[other] < fresh) beside = cluster_of_[other];
                if (other == ground || cluster_of_[other] != kNoCluster || members.size() == size) continue;
                cluster_of_[other] = fresh;
                members.push_back(other);
            }
        }
        // What is left between clusters joins one of them.
        std::uint32_t cluster = members.size() * 3 <= size && beside != kNoCluster ? beside : fresh;
        cluster = std::min(cluster, kMostClusters - 1);
        if (cluster == fresh) centres.push_back(places[members[members.size() / 2]]);
        for (const std::uint32_t member : members) {
            cluster_of_[member] = cluster;
            arms_[member] = places[member] - centres[cluster];
        }
    }
    std::ranges::replace(cluster_of_, kNoCluster, static_cast<std::uint32_t>(centres.size()));
    rows_.resize(6 * centres.size());
    unknowns_.resize(rows_.size());
}

// Adds the load on one cluster from a unit motion of another, as far as it lies in the lower triangle.
void CoarseSolver::add_block(std::size_t cluster, std::size_t other, std::size_t freedom, const SixVector& load) {
    if (cluster == cluster_count() || cluster < other) return;
    const std::array<Word, 6> words = load.words();
    for (std::size_t row = cluster == other ? freedom : 0; row < 6; ++row) {
        Word& entry = matrix_[place_of(6 * cluster + row, 6 * other + freedom)];
        entry = entry + words[row];
    }
}

std::size_t CoarseSolver::assemble(std::span<const BondSpring> springs) {
    std::vector<std::uint32_t> lowest(cluster_count() + 1);
    std::iota(lowest.begin(), lowest.end(), 0U);
    for (const BondSpring& spring : springs) {
        const auto [low, high] = std::minmax(cluster_of_[spring.a], cluster_of_[spring.b]);
        lowest[high] = std::min(lowest[high], low);
    }
    std::size_t entries = 0;
    for (std::size_t row = 0; row < rows_.size(); ++row) {
        rows_[row] = {.first = std::size_t{6} * lowest[row / 6], .start = entries};
        entries += row + 1 - rows_[row].first;
    }
    matrix_.resize(entries);
    factor_.resize(entries);

    std::size_t work = 2 * entries;
    for (const BondSpring& spring : springs) {
        const std::array<std::size_t, 2> ends{cluster_of_[spring.a], cluster_of_[spring.b]};
        if (ends[0] == ends[1]) continue;
        const std::array arms{spring.arm_a + arms_[spring.a], spring.arm_b + arms_[spring.b]};
        for (std::size_t end = 0; end < 2; ++end) {
            for (std::size_t freedom = 0; freedom < 6 && ends[end] != cluster_count(); ++freedom) {
                std::array<Word, 6> unit{};
                unit[freedom] = {std::int64_t{1} << kMatrixBits};
                const SixVector gap = motion_at(SixVector::of(unit.data()), arms[end]);
                const SixVector load{gap.linear * spring.stiffness, spring.turning_stiffness * gap.angular};
                add_block(ends[end], ends[end], freedom, load_from(load, arms[end]));
                add_block(ends[1 - end], ends[end], freedom, SixVector{} - load_from(load, arms[1 - end]));
            }
        }
        work += 500;
    }
    for (std::size_t row = 0; row < rows_.size(); ++row) {
        const int bits = 64 - std::countl_zero(magnitude(matrix_[place_of(row, row)].raw));
        rows_[row].shift = (2 * kFactorBits - bits) >> 1;
    }
    return work;
}

std::size_t CoarseSolver::factor_some() {
    constexpr std::int64_t kOne = std::int64_t{1} << kFactorBits;
    std::size_t work = 0;
    for (; !is_factored() && work < kFactorWork; ++factored_) {
        Row& row = rows_[factored_];
        for (std::size_t column = row.first; column <= factored_; ++column) {
            const std::size_t from = std::max(row.first, rows_[column].first);
            const std::int32_t* own = &factor_[place_of(factored_, from)];
            const std::int32_t* other = &factor_[place_of(column, from)];
            Word sum;
            for (std::size_t i = 0; i < column - from; ++i) sum = sum + Word{std::int64_t{own[i]} * other[i]};
            work += (column - from) / 2 + 8;
            const std::size_t place = place_of(factored_, column);
            const Word rest = shifted(matrix_[place], row.shift + rows_[column].shift) - sum;
            if (column < factored_) {
                const Word entry = product(rest, rows_[column].inverse_pivot, kFactorBits + kCoefficientBits);
                factor_[place] = static_cast<std::int32_t>(std::clamp(entry.raw, -kOne, kOne));
            } else {
                const std::int64_t square = std::clamp<std::int64_t>(rest.raw, 0, kOne * kOne) + kLeastPivot;
                row.inverse_pivot = {(kOne << kCoefficientBits) / floor_root(static_cast<std::uint64_t>(square))};
            }
        }
    }
    if (is_factored()) matrix_ = std::vector<Word>();
    return work;
}

// With S the scaling of the rows, the inverse of the matrix is S L^-T L^-1 S.
std::size_t CoarseSolver::add_motion(std::span<const SixVector> loads, std::span<SixVector> motions) {
    constexpr int kUnitShift = (2 * kFactorBits - kMatrixBits) / 2;
    std::ranges::fill(unknowns_, Word{});
    for (std::size_t node = 0; node < loads.size(); ++node) {
        if (!holds(node)) continue;
        Word* sum = &unknowns_[std::size_t{6} * cluster_of_[node]];
        std::ranges::copy((SixVector::of(sum) + load_from(loads[node], arms_[node])).words(), sum);
    }
    for (std::size_t index = 0; index < rows_.size(); ++index) {
        const Row& row = rows_[index];
        const std::int32_t* entries = &factor_[row.start];
        const Word* known = &unknowns_[row.first];
        Word rest = shifted(unknowns_[index], row.shift - kUnitShift);
        for (std::size_t i = 0; i < index - row.first; ++i) rest = rest - times_entry(entries[i], known[i]);
        unknowns_[index] = product(rest, row.inverse_pivot);
    }
    for (std::size_t index = rows_.size(); index-- > 0;) {
        const Row& row = rows_[index];
        const std::int32_t* entries = &factor_[row.start];
        Word* rest = &unknowns_[row.first];
        const Word value = product(unknowns_[index], row.inverse_pivot);
        const std::size_t count = index - row.first;
        for (std::size_t i = 0; i < count; ++i) rest[i] = rest[i] - times_entry(entries[i], value);
        unknowns_[index] = shifted(value, row.shift - kUnitShift);
    }
    for (std::size_t node = 0; node < loads.size(); ++node) {
        if (!holds(node)) continue;
        const SixVector motion = SixVector::of(&unknowns_[std::size_t{6} * cluster_of_[node]]);
        motions[node] = motions[node] + motion_at(motion, arms_[node]);
    }
    return 2 * factor_.size() + 20 * loads.size();
}

}  // namespace crumple::sim::stress
