// The number types against 128-bit and floating-point references, up to the edges of their ranges.
#include <gtest/gtest.h>

#include "sim/math/limits.h"
#include "sim/math/trigonometry.h"
#include "sim/math/tuning.h"
#include "tests/sim/support/real.h"

namespace crumple::sim::test {
namespace {

constexpr std::int64_t kLargest = std::numeric_limits<std::int64_t>::max();

// Of every length in bits, with the extremes first.
std::vector<std::int64_t> awkward_integers() {
    std::vector<std::int64_t> values{0, 1, -1, kLargest, -kLargest, -kLargest - 1, 0xffffffff, -0x100000000};
    Random random{1};
    for (int i = 0; i < 256; ++i) values.push_back(static_cast<std::int64_t>(random.next()) >> i % 64);
    return values;
}

TEST(Integers, ProductsAreExactWithAndWithoutABuiltInWideType) {
    const std::vector<std::int64_t> values = awkward_integers();
    for (const std::int64_t a : values) {
        for (const std::int64_t b : values) {
            const __int128_t product = static_cast<__int128_t>(a) * b;
            const Int128 expected{static_cast<std::int64_t>(product >> 64), static_cast<std::uint64_t>(product)};
            ASSERT_TRUE(multiply_by_halves(a, b) == expected) << a << " * " << b;
            for (const int bits : {1, 30, 63}) {
                const __int128_t rounded = (product + (__int128_t{1} << (bits - 1))) >> bits;
                if (rounded != static_cast<std::int64_t>(rounded)) continue;
                ASSERT_EQ(multiply_shift(a, b, bits), static_cast<std::int64_t>(rounded)) << a << " * " << b;
            }
        }
    }
}

TEST(Integers, RootsAreExactOrWithinTheirStatedError) {
    std::vector<std::uint64_t> values{~std::uint64_t{0}};
    for (const std::int64_t value : awkward_integers()) {
        const std::uint64_t root = static_cast<std::uint32_t>(value);
        values.insert(values.end(),
                      {static_cast<std::uint64_t>(value), magnitude(value), root * root, root * root - 1});
    }
    for (const std::uint64_t value : values) {
        const __uint128_t root = floor_root(value);
        ASSERT_TRUE(root * root <= value && (root + 1) * (root + 1) > value) << value;
        if (value == 0) continue;
        const InverseRoot inverse = inverse_root(value);
        ASSERT_NEAR(std::ldexp(inverse.mantissa, -inverse.shift) * std::sqrt(value), 1, 2e-9) << value;
    }
}

TEST(FixedNumbers, SaturateInsteadOfWrapping) {
    constexpr Speed kFastest{std::numeric_limits<std::int32_t>::max()};
    EXPECT_EQ(2000_mps + 2000_mps, kFastest);
    EXPECT_EQ(-2000_mps - 2000_mps, -kFastest);
    EXPECT_EQ(2000_mps * 1.9_ratio, kFastest);
    EXPECT_EQ(-Speed{std::numeric_limits<std::int32_t>::min()}, kFastest);
    EXPECT_EQ(to<Speed>(1_m / Duration{}), kFastest);
    EXPECT_EQ(to<Displacement>(-200_m).raw, -kFastest.raw);
}

template <class A, class B>
concept Addable = requires(A a, B b) { a + b; };

TEST(FixedNumbers, KeepScalesAndDimensionsApart) {
    EXPECT_TRUE((Addable<Length, Length>));
    EXPECT_FALSE((Addable<Length, Coordinate>));
    EXPECT_FALSE((Addable<Speed, Acceleration>));
    EXPECT_FALSE((Addable<Mass, Force>));
    EXPECT_TRUE((std::is_same_v<decltype(1_kg * 1_mps / 1_s), Force>));
    EXPECT_EQ((0.35_m).raw, std::llround(0.35 * (1 << 20)));
}

TEST(WideNumbers, KeepThirtyBitsAtAnyMagnitude) {
    Dice dice{{2}};
    for (int trial = 0; trial < 20'000; ++trial) {
        const Number a = exact<Number>(dice.scale(1e-40, 1e40) * (trial % 2 == 0 ? 1 : -1));
        const Number b = exact<Number>(real(a) * dice.scale(1e-12, 1e12) * (trial % 3 == 0 ? 1 : -1));
        ASSERT_NEAR(real(a * b) / (real(a) * real(b)), 1, 1e-9);
        ASSERT_NEAR(real(a / b) / (real(a) / real(b)), 1, 2e-9);
        ASSERT_NEAR(real(a + b), real(a) + real(b), 1e-9 * std::abs(real(a) + real(b)));
        ASSERT_NEAR(real(square_root(abs(a))) / std::sqrt(std::abs(real(a))), 1, 2e-9);
        ASSERT_EQ(a < b, real(a) < real(b));
    }
    EXPECT_EQ(Number::largest() * Number::largest(), Number::largest());
    EXPECT_EQ(Number::scaled(1, -kLargest), Number{});
    EXPECT_EQ(Number{} / Number{}, Number{});
}

TEST(WideNumbers, AProductIsRoundedAsAnyOtherValueIsUpToTheLimits) {
    Random random{3};
    const auto any = [&] {
        const std::int64_t one = std::int64_t{1} << 29;
        const std::array<std::int64_t, 5> mantissas{0, one, one + 1, 2 * one - 1, one + random.below(1U << 29)};
        const std::int64_t size = mantissas[random.below(5)];
        return Number::scaled(random.below(2) == 0 ? size : -size, std::int64_t{random.below(2'001)} - 1'000);
    };
    for (int trial = 0; trial < 50'000; ++trial) {
        const Number a = any();
        const Number b = any();
        ASSERT_EQ(a * b, Number::scaled(std::int64_t{a.mantissa()} * b.mantissa(), a.exponent() + b.exponent()));
    }
}

TEST(Trigonometry, IsWithinItsStatedError) {
    Dice dice{{3}};
    for (int trial = 0; trial < 20'000; ++trial) {
        const Angle angle = exact<Angle>(dice.between(-1, 1) * dice.scale(1e-3, 6e6));
        ASSERT_NEAR(real(sine_cosine(angle).sine), std::sin(real(angle)), 3e-9) << real(angle);
        ASSERT_NEAR(real(sine_cosine(angle).cosine), std::cos(real(angle)), 3e-9) << real(angle);
        const auto point = exact<Number>(dice.within(dice.scale(1e-9, 1e9)));
        ASSERT_NEAR(real(arc_tangent(point.y, point.x)), std::atan2(real(point.y), real(point.x)), 1e-8);
    }
    EXPECT_EQ(arc_tangent({}, {}), Angle{});
}

TEST(Vectors, LengthsAndRotationsHoldFromAMicrometreToTheLargestOffset) {
    Dice dice{{4}};
    for (int trial = 0; trial < 20'000; ++trial) {
        const Offset offset =
            exact<Length>(dice.direction() * (trial < 100 ? real(kMaxOffset) : dice.scale(3e-6, 8e3)));
        const Real3 expected = real(offset);
        const double tolerance = 1e-6 + 2e-8 * expected.norm();
        ASSERT_NEAR(real(length(offset)), expected.norm(), tolerance);
        ASSERT_LT((real(direction_of(offset)) - expected.unit()).norm(), 5e-9);
        const Quat rotation = dice.rotation();
        ASSERT_LT((real(rotate(rotation, offset)) - rotated(rotation, expected)).norm(), tolerance);
    }
}

TEST(Rotations, EulerAnglesTurnAboutXThenYThenZ) {
    EXPECT_LT((rotated(turned({90, 90, 0}), {0, 1, 0}) - Real3{1, 0, 0}).norm(), 1e-8);
    EXPECT_LT((rotated(turned({0, 90, 90}), {0, 0, 1}) - Real3{0, 1, 0}).norm(), 1e-8);
    EXPECT_EQ(normalised({{}, {}, {}, {}}), Quat{});
    EXPECT_TRUE(is_unit(normalised({-1.99_ratio, 1.99_ratio, 1.99_ratio, 1.99_ratio})));
}

TEST(Tunings, MeanAndInterpolate) {
    EXPECT_NEAR(real(geometric_mean(0.01_tuning, 0.04_tuning)), 0.02, 1e-4);
    EXPECT_NEAR(real(geometric_mean(limits::kFriction, 25_tuning)), 50, 1e-3);
    EXPECT_EQ(interpolate(2_tuning, 6_tuning, 0.25_tuning), 3_tuning);
}

}  // namespace
}  // namespace crumple::sim::test
