#include "sim/core/body_changes.h"

#include "sim/dynamics/validation.h"
#include "sim/math/checks.h"

namespace crumple::sim {

void validate(const BodyChanges& changes) {
    if (changes.mass) validate_mass(*changes.mass);
    const VehicleTuning tuning = changes.tuning.value_or(VehicleTuning{});
    for (const Tuning share : {tuning.power, tuning.grip, tuning.brakes, tuning.steering, tuning.drag}) {
        require_within(share, {}, VehicleTuning::kMost, "a vehicle's tuning must be from 0 to 10");
    }
}

}  // namespace crumple::sim
