#include "sim/dents/dent_record.h"

#include <algorithm>

namespace crumple::sim {
namespace {

constexpr int kMostSteps = 127;

bool is_usable(const DentRecord& record) {
    constexpr Aabb kReach = Aabb{}.inflated(512_m);
    constexpr Aabb kCellSizes{{Length{1}, Length{1}, Length{1}}, {65_m, 65_m, 65_m}};
    const LatticeGrid& grid = record.grid;
    return std::ranges::min(grid.cells) > 0 && kReach.contains({grid.origin, grid.origin}) &&
           kCellSizes.contains({grid.cell_size, grid.cell_size}) && record.step > Length{} && record.step <= 1_m &&
           record.offsets.size() == 3 * grid.node_count();
}

}  // namespace

Lattice lattice_of(const DentRecord& record) {
    if (!is_usable(record)) return {};
    const LatticeGrid& grid = record.grid;
    const std::size_t count = grid.node_count();
    Lattice result{grid, std::vector<Offset>(count)};
    for (std::size_t index = 0; index < record.offsets.size(); ++index) {
        result.offsets[index % count][static_cast<int>(index / count)] = record.step * record.offsets[index];
    }
    return result;
}

DentRecord record_dents(const Lattice& lattice, const DentProfile& profile) {
    const Length deepest = std::min(profile.max_depth, largest_component(lattice.grid.bounds().size()));
    DentRecord record{.grid = lattice.grid, .step = deepest / kMostSteps + Length{1}};
    for (int axis = 0; axis < 3; ++axis) {
        for (const Offset& offset : lattice.offsets) {
            record.offsets.push_back(saturate<std::int8_t>(divide_round(offset[axis].raw, record.step.raw)));
        }
    }
    return record;
}

DentRecord record_dents(const DentState& state, const DentProfile& profile) {
    DentRecord record = record_dents(state.lattice, profile);
    record.missing = state.released;
    record.lost_wheels = state.lost_wheels;
    record.cracked = state.cracked;
    record.burst_tyres = state.burst_tyres;
    record.engine_stopped = state.engine_stopped;
    return record;
}

}  // namespace crumple::sim
