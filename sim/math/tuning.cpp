#include "sim/math/tuning.h"

#include <libfixmath/fix16.h>

#include "sim/math/assert.h"

namespace crumple::sim {

Tuning geometric_mean(Tuning a, Tuning b) {
    CRUMPLE_ASSERT(a >= Tuning{} && b >= Tuning{});
    // Roots first: the product of two small values would lose most of its bits.
    return a == b ? a : Tuning::from_raw(fix16_smul(fix16_sqrt(a.raw), fix16_sqrt(b.raw)));
}

Tuning interpolate(Tuning from, Tuning until, Tuning fraction) {
    return Tuning::from_raw(fix16_sadd(from.raw, fix16_smul(fix16_ssub(until.raw, from.raw), fraction.raw)));
}

}  // namespace crumple::sim
