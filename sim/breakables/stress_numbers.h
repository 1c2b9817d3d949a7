// The arithmetic of the stress solver. A slender structure moves a billion times as far as one of its bonds stretches,
// so the solver needs all of 64 bits, on a scale that it chooses for each problem.
#pragma once

#include <array>
#include <cstdint>

#include "sim/math/units.h"

namespace crumple::sim::stress {

/// Sums wrap around. A problem too ill-conditioned for the range then fails to converge, in the same way everywhere.
struct Word {
    std::int64_t raw = 0;

    friend constexpr Word operator+(Word a, Word b) {
        return {Int128::wrapped(Int128::bits(a.raw) + Int128::bits(b.raw))};
    }
    friend constexpr Word operator-(Word a, Word b) {
        return {Int128::wrapped(Int128::bits(a.raw) - Int128::bits(b.raw))};
    }
};

/// The fraction bits of a coefficient: an arm, a stiffness or the inverse of one.
inline constexpr int kCoefficientBits = 32;

/// a * b / 2^bits, rounded down, for bits in 1..63.
constexpr Word product(Word a, Word b, int bits = kCoefficientBits) {
    const Int128 exact = multiply_exactly(a.raw, b.raw);
    return {Int128::wrapped((Int128::bits(exact.high) << (64 - bits)) | (exact.low >> bits))};
}

/// value * 2^bits, for bits of either sign.
constexpr Word shifted(Word value, int bits) {
    return {bits >= 0 ? Int128::wrapped(Int128::bits(value.raw) << std::min(bits, 63))
                      : value.raw >> std::min(-bits, 63)};
}

constexpr Word word_of(Number value) { return {to<Fixed<Dimensionless, std::int64_t, 0>>(value).raw}; }
constexpr Word coefficient_of(Number value) { return word_of(value.times_power_of_two(kCoefficientBits)); }
constexpr Number number_of(Word value) { return Number::scaled(value.raw, 0); }

struct Triple {
    Word x, y, z;

    friend constexpr Triple operator+(const Triple& a, const Triple& b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
    friend constexpr Triple operator-(const Triple& a, const Triple& b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
    friend constexpr Triple operator*(const Triple& a, Word b) {
        return {product(a.x, b), product(a.y, b), product(a.z, b)};
    }
};

constexpr Triple cross(const Triple& a, const Triple& b) {
    return {product(a.y, b.z) - product(a.z, b.y), product(a.z, b.x) - product(a.x, b.z),
            product(a.x, b.y) - product(a.y, b.x)};
}

struct Symmetric {
    Word xx, yy, zz, xy, xz, yz;

    friend constexpr Symmetric operator+(const Symmetric& a, const Symmetric& b) {
        return {a.xx + b.xx, a.yy + b.yy, a.zz + b.zz, a.xy + b.xy, a.xz + b.xz, a.yz + b.yz};
    }
    friend constexpr Triple operator*(const Symmetric& m, const Triple& v) {
        return {product(m.xx, v.x) + product(m.xy, v.y) + product(m.xz, v.z),
                product(m.xy, v.x) + product(m.yy, v.y) + product(m.yz, v.z),
                product(m.xz, v.x) + product(m.yz, v.y) + product(m.zz, v.z)};
    }
};

/// A shift and a turn, or a force and a moment, at some point.
struct SixVector {
    Triple linear;
    Triple angular;

    friend constexpr SixVector operator+(const SixVector& a, const SixVector& b) {
        return {a.linear + b.linear, a.angular + b.angular};
    }
    friend constexpr SixVector operator-(const SixVector& a, const SixVector& b) {
        return {a.linear - b.linear, a.angular - b.angular};
    }
    constexpr std::array<Word, 6> words() const {
        return {linear.x, linear.y, linear.z, angular.x, angular.y, angular.z};
    }
    static constexpr SixVector of(const Word* w) { return {{w[0], w[1], w[2]}, {w[3], w[4], w[5]}}; }
};

/// The same motion, at the end of an arm.
constexpr SixVector motion_at(const SixVector& motion, const Triple& arm) {
    return {motion.linear + cross(motion.angular, arm), motion.angular};
}

/// What a load at the end of an arm comes to at its start: the transpose of motion_at().
constexpr SixVector load_from(const SixVector& load, const Triple& arm) {
    return {load.linear, load.angular + cross(arm, load.linear)};
}

/// A bond between two nodes. It is as stiff in shear as in tension, as in a solid whose Poisson's ratio is 0.
struct BondSpring {
    std::uint32_t a = 0;
    std::uint32_t b = 0;
    /// From each node to the bond.
    Triple arm_a;
    Triple arm_b;
    Word stiffness;
    Symmetric turning_stiffness;

    /// What it puts on `a`, at the bond, when its ends move so.
    constexpr SixVector load(const SixVector& motion_a, const SixVector& motion_b) const {
        const SixVector gap = motion_at(motion_b, arm_b) - motion_at(motion_a, arm_a);
        return {gap.linear * stiffness, turning_stiffness * gap.angular};
    }
};

}  // namespace crumple::sim::stress
