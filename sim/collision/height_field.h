#pragma once

#include <cstdint>
#include <vector>

#include "sim/collision/triangle.h"

namespace crumple::sim {

/// Terrain, in under three and a half bytes a cell: its triangles are made when they are asked for.
///
/// Cell (column, row) has triangles 2 (row * cell columns + column) and the next. Its diagonal runs from its corner at
/// +Z to its corner at +X, and both triangles face up.
class HeightField {
public:
    /// Throws InputError for a definition outside the limits.
    explicit HeightField(const HeightFieldDef& def);

    /// Of samples.
    std::uint32_t columns() const { return static_cast<std::uint32_t>(xs_.size()); }
    std::uint32_t rows() const { return static_cast<std::uint32_t>(zs_.size()); }
    Offset vertex(std::uint32_t column, std::uint32_t row) const {
        return {xs_[column], height_of(samples_[std::size_t{row} * columns() + column]), zs_[row]};
    }
    /// HeightFieldDef::kHole for a hole.
    PartIndex part_of_cell(std::uint32_t column, std::uint32_t row) const { return part(first_triangle(column, row)); }

    /// Of triangles, with those that the holes would have.
    std::uint32_t size() const { return 2 * (columns() - 1) * (rows() - 1); }
    Aabb bounds() const { return bounds_of_block(levels_.size() - 1, 0, 0); }
    std::array<Offset, 3> corners(std::uint32_t index) const;
    Plane plane(std::uint32_t index) const;
    Triangle triangle(std::uint32_t index) const;
    Rim rim(std::uint32_t index) const;
    PartIndex part(std::uint32_t index) const { return parts_.empty() ? PartIndex{} : PartIndex{parts_[index / 2]}; }

    /// Calls visit(index) for the triangles whose boxes may pass test(box), which may grow stricter on the way.
    template <class Test, class Visit>
    void search(Test&& test, Visit&& visit) const {
        search_block(levels_.size() - 1, 0, 0, test, visit);
    }
    /// No point of it that is over or under the region is higher. It may be far too high for a large region.
    Length top_within(const Aabb& region) const;
    /// Appends the triangles whose boxes overlap this one.
    void list_overlapping(const Aabb& region, std::vector<std::uint32_t>& found) const;

private:
    /// The blocks of the lowest level have this many cells a side, and those of each further level twice as many.
    static constexpr std::uint32_t kBlockCells = 4;

    struct SampleRange {
        std::uint16_t lowest = 0xffff;
        std::uint16_t highest = 0;
    };
    struct Level {
        std::uint32_t columns = 0;
        std::uint32_t rows = 0;
        std::vector<SampleRange> blocks;
    };

    Length height_of(std::uint16_t sample) const { return {shift_round(sample * height_step_, kStepBits)}; }
    std::uint32_t first_triangle(std::uint32_t column, std::uint32_t row) const {
        return 2 * (row * (columns() - 1) + column);
    }
    void build_levels();
    Aabb bounds_of_block(std::size_t level, std::uint32_t column, std::uint32_t row) const;
    Aabb bounds_of_cell(std::uint32_t column, std::uint32_t row) const;

    template <class Test, class Visit>
    void search_block(std::size_t level, std::uint32_t column, std::uint32_t row, Test& test, Visit& visit) const {
        if (!test(bounds_of_block(level, column, row))) return;
        const std::uint32_t split = level > 0 ? 2 : kBlockCells;
        const std::uint32_t end_column =
            std::min((column + 1) * split, level > 0 ? levels_[level - 1].columns : columns() - 1);
        const std::uint32_t end_row = std::min((row + 1) * split, level > 0 ? levels_[level - 1].rows : rows() - 1);
        for (std::uint32_t z = row * split; z < end_row; ++z) {
            for (std::uint32_t x = column * split; x < end_column; ++x) {
                if (level > 0) {
                    search_block(level - 1, x, z, test, visit);
                } else if (part_of_cell(x, z) != HeightFieldDef::kHole && test(bounds_of_cell(x, z))) {
                    visit(first_triangle(x, z));
                    visit(first_triangle(x, z) + 1);
                }
            }
        }
    }

    static constexpr int kStepBits = 16;

    std::vector<Length> xs_;
    std::vector<Length> zs_;
    /// The height of a sample of 1, in a Length's steps over 2^kStepBits.
    std::int64_t height_step_ = 0;
    std::vector<std::uint16_t> samples_;
    std::vector<std::uint8_t> parts_;
    /// The last has one block.
    std::vector<Level> levels_;
};

}  // namespace crumple::sim
