#pragma once

#include <array>
#include <bit>
#include <span>

#include "sim/math/limits.h"
#include "sim/math/vec3.h"

namespace crumple::sim {

/// A hull's vertices in 16 bits each, for ruling things out. Compilers turn its loop into products of eight lanes at a
/// time, with instructions that every processor has.
class CoarsePoints {
public:
    CoarsePoints(std::span<const Offset> points, const Offset& centre)
        : centre_(centre), count_((points.size() + kLanes - 1) / kLanes * kLanes) {
        std::uint64_t bits = 0;
        for (const Offset& point : points) bits |= magnitude(largest_component(point - centre).raw);
        shift_ = std::max(64 - std::countl_zero(bits) - kCoordinateBits, 0);
        for (std::size_t index = 0; index < count_; ++index) {
            const Offset point = points[std::min(index, points.size() - 1)] - centre;
            xs_[index] = static_cast<std::int16_t>(point.x.raw >> shift_);
            ys_[index] = static_cast<std::int16_t>(point.y.raw >> shift_);
            zs_[index] = static_cast<std::int16_t>(point.z.raw >> shift_);
        }
    }

    /// Never more than the least of the points' dot products, and less by at most a thousandth of their reach.
    Length lowest_along(const Direction& direction) const {
        // A direction keeps 14 bits of fraction, and a product its upper 16 bits, so a step of the sum is four of a
        // coordinate. Cutting the coordinates and the direction short can raise the sum by less than 2 steps.
        const auto cut = [](Ratio ratio) { return static_cast<std::int16_t>(ratio.raw >> 16); };
        const auto high = [](std::int16_t a, std::int16_t b) { return static_cast<std::int16_t>((a * b) >> 16); };
        const std::int16_t x = cut(direction.x), y = cut(direction.y), z = cut(direction.z);
        std::int16_t least = std::numeric_limits<std::int16_t>::max();
        for (std::size_t index = 0; index < count_ / kLanes * kLanes; ++index)
            least = std::min(
                least, static_cast<std::int16_t>(high(xs_[index], x) + high(ys_[index], y) + high(zs_[index], z)));
        return dot(centre_, direction) + Length{(std::int64_t{least} - 2) * (std::int64_t{4} << shift_)};
    }

private:
    static constexpr std::size_t kLanes = 8;
    static constexpr int kCoordinateBits = 15;

    Offset centre_;
    std::size_t count_;
    int shift_;
    alignas(16) std::array<std::int16_t, limits::kHullVertices> xs_, ys_, zs_;
};

}  // namespace crumple::sim
