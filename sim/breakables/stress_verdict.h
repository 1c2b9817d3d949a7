// What gives way under the loads that a check has found.
#pragma once

#include "sim/breakables/stress_analysis.h"

namespace crumple::sim {

/// No bond that is loaded to less than this share matters to a verdict or to a reserve.
inline constexpr Number kNotableLoad = 0.75_number;

struct Verdict {
    /// The most loaded bond, with its wear and reserve counted.
    std::optional<BondLoad> worst;
    std::vector<EdgeIndex> broken;
    /// All of the instance's, with those that have now yielded further.
    std::vector<EdgeFactor> stretches;
    bool has_yielded = false;
};

/// Only the worst of the overloaded bonds fail at once, and the cracks that run on from them. The rest may be relieved
/// by that, which the next check tells. So a structure parts along lines, and not into single pieces.
Verdict verdict_on(const SupportGraph& graph, std::vector<BondLoad> loads, std::span<const EdgeFactor> reserves,
                   std::span<const EdgeFactor> stretches);

/// From the loads on a structure as it was built: what makes each bond strong enough to stand, and to stand a chip.
std::vector<EdgeFactor> reserves_for(const Blueprint& blueprint, std::span<const BondLoad> loads);

}  // namespace crumple::sim
