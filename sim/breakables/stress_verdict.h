// What gives way under the loads that a check has found.
#pragma once

#include "sim/breakables/stress_analysis.h"

namespace crumple::sim {

/// No bond that is loaded to less than this share matters to a verdict or to a reserve.
inline constexpr Number kNotableLoad = 0.75_number;

/// Wear moves no load, so up to a tenth of a bond's strength it calls for no check. Otherwise a few rifles would have a
/// whole town checked without end.
constexpr bool is_notable(Wear wear) { return wear > kBroken / 10; }

struct Verdict {
    /// The most loaded bond, with its wear and reserve counted.
    std::optional<BondLoad> worst;
    std::vector<EdgeIndex> broken;
    /// The new stretch of each bond that has yielded, or has torn after it did.
    std::vector<EdgeFactor> stretches;
};

/// Leaves out the bonds that have gone while the check ran, and gives the rest the benefit of their reserves.
std::vector<BondLoad> loads_that_count(const SupportGraph& graph, std::vector<BondLoad> loads);

/// Only the worst of the overloaded bonds fail at once, and the cracks that run on from them. The rest may be relieved
/// by that, which the next check tells. So a structure parts along lines, and not into single pieces.
/// `worst` is the greatest load that counts in the whole structure. It is of a bond as new, since one that is badly
/// worn is overloaded by little, and so sets no standard for the rest.
Verdict verdict_on(const SupportGraph& graph, std::vector<BondLoad> loads, Number worst,
                   std::span<const EdgeFactor> stretches);

/// For a bond that is loaded so as it was built: what makes it strong enough to stand, and to stand a chip.
Tuning reserve_for(Number load);

}  // namespace crumple::sim
