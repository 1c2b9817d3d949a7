#include "sim/math/trigonometry.h"

#include "sim/math/assert.h"

namespace crumple::sim {
namespace {

// Series are summed with spare bits, and rounded once.
constexpr int kBits = 40;
using Fine = Fixed<Dimensionless, std::int64_t, kBits>;
constexpr Fine kQuarterTurn{1727108826179};

// 1 - x^2/(n(n+1)) * (1 - x^2/((n+2)(n+3)) * ...): cos(x) for n = 1, and sin(x)/x for n = 2.
Fine alternating_series(Fine square, int first) {
    CRUMPLE_ASSERT(square >= Fine{} && square < Fine::one());
    Fine sum = Fine::one();
    for (int n = first + 10; n >= first; n -= 2) sum = Fine::one() - square * sum / (n * (n + 1));
    return sum;
}

// For a tangent within +-tan(pi/8).
Fine arc_tangent_series(Fine tangent) {
    CRUMPLE_ASSERT(abs(tangent) < Fine::of(42, 100));
    const Fine square = tangent * tangent;
    Fine sum;
    for (int n = 25; n >= 1; n -= 2) sum = Fine::one() / n - square * sum;
    return tangent * sum;
}

}  // namespace

SineCosine sine_cosine(Angle angle) {
    // Whole turns go first, with all of pi's bits, so that a large angle keeps its accuracy.
    constexpr std::int64_t kTurnWith60Bits = 7244019458077122842;
    const std::int64_t turns = angle.raw / (kPi.raw * 2);
    const Fine within_turn = to<Fine>(Angle{angle.raw - multiply_shift(turns, kTurnWith60Bits, 30)});
    const std::int64_t quarters = divide_round(within_turn.raw, kQuarterTurn.raw);
    const Fine rest{within_turn.raw - quarters * kQuarterTurn.raw};
    const Ratio sine = to<Ratio>(rest * alternating_series(rest * rest, 2));
    const Ratio cosine = to<Ratio>(alternating_series(rest * rest, 1));
    switch (quarters & 3) {
        case 0:
            return {sine, cosine};
        case 1:
            return {cosine, -sine};
        case 2:
            return {-sine, -cosine};
        default:
            return {-cosine, sine};
    }
}

Angle arc_tangent(Number y, Number x) {
    const Number low = std::min(abs(x), abs(y));
    const Number high = std::max(abs(x), abs(y));
    Fine angle = low > high * 0.4142_number
                     ? kQuarterTurn / 2 + arc_tangent_series(to<Fine>((low - high) / (low + high)))
                     : arc_tangent_series(to<Fine>(low / high));
    if (abs(y) > abs(x)) angle = kQuarterTurn - angle;
    if (x < Number{}) angle = kQuarterTurn * 2 - angle;
    return to<Angle>(y < Number{} ? -angle : angle);
}

}  // namespace crumple::sim
