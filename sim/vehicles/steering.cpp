#include "sim/vehicles/steering.h"

#include <algorithm>

#include "sim/math/assert.h"
#include "sim/math/trigonometry.h"

namespace crumple::sim {
namespace {

// The vehicle turns about a point abreast of its unsteered axles, or of its origin if every axle steers.
Length pivot_of(const VehicleType& type) {
    Length sum;
    int count = 0;
    for (const Axle& axle : type.axles) {
        if (axle.steering != Tuning{}) continue;
        sum += axle.position;
        ++count;
    }
    return sum / std::max(count, 1);
}

}  // namespace

Angle steer_angle(const VehicleType& type, std::size_t wheel, Tuning turn, Speed forward_speed) {
    const Axle& axle = type.axle_of(wheel);
    Angle middle = type.steering.lock * turn * axle.steering;
    if (middle == Angle{}) return {};
    middle = to<Angle>(middle * steering_share(type.steering, forward_speed));
    const Length arm = axle.position - pivot_of(type);
    if (arm == Length{}) return middle;
    const auto [sine, cosine] = sine_cosine(middle);
    const Number further_out = type.hub_of(wheel).x * type.steering.ackermann / arm;
    return arc_tangent(sine, std::max(wide(cosine) + further_out * sine, 0.1_number));
}

Number steering_share(const Steering& steering, Speed forward_speed) {
    if (steering.halved_at == Speed{}) return 1_number;
    const Number pace = forward_speed / steering.halved_at;
    return 1_number / (1_number + pace * pace);
}

Tuning turn_toward(const Steering& steering, Tuning turn, Tuning wanted, Duration step) {
    CRUMPLE_ASSERT(abs(wanted) <= Tuning::one());
    const Tuning most = to<Tuning>(step / steering.time);
    return turn + std::clamp(wanted - turn, -most, most);
}

}  // namespace crumple::sim
