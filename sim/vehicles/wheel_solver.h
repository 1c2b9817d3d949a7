#pragma once

#include <array>
#include <optional>

#include "sim/dynamics/dynamics.h"
#include "sim/vehicles/tyre.h"
#include "sim/vehicles/vehicle.h"

namespace crumple::sim {

/// What the rest of the vehicle does to a wheel throughout a tick.
struct WheelDrive {
    Torque torque;
    /// Beyond its own.
    Inertia inertia;
    Torque brake;
    /// The brake lets it turn enough to keep its best grip.
    bool anti_lock = false;
};

/// One wheel through one round of solving: its suspension, tyre and brake.
class WheelSolver {
public:
    using Rate = Wide<Speed::Dim>;

    /// Sweeps for the ground. `state` is already steered.
    WheelSolver(const VehicleBuild& build, std::size_t wheel, const WheelState& state, const Body& chassis,
                const Dynamics& dynamics, const SolverView& view);

    void set_drive(const WheelDrive& drive);
    /// Of the hub along the wheel's heading, at the start of the tick.
    Speed rolling_speed() const { return rolling_speed_; }
    Frequency spin() const { return state_.spin; }
    Inertia inertia() const { return inertia_; }
    void add_spin(AngularImpulse impulse) { state_.spin += impulse / inertia_; }
    /// The same as a speed and a mass at its rim, which the wheels of a track share.
    Rate tread_speed() const { return state_.spin * axle_->radius; }
    void set_tread_speed(Rate speed) { state_.spin = speed / axle_->radius; }
    Mass tread_mass() const { return tread_mass_; }
    void set_tread_mass(Mass mass);

    void warm_start(SolverView& view);
    /// How far the suspension is pressed up from rest, now.
    Length compression(const SolverView& view) const;
    /// The anti-roll bar works against any difference from the compression of the axle's other wheel.
    void solve_suspension(SolverView& view, Length own, Length other);
    void solve_tyre(SolverView& view);

    /// At the end of the tick.
    WheelState result() const;
    /// Where it met the ground, if it did.
    const std::optional<BodyHit>& hit() const { return hit_; }

private:
    /// Along the ground's normal, then forward, then sideways.
    using Rows = std::array<AxisRow, 3>;

    void make_rows(const Body& chassis, const Body& ground, const Basis& basis, const Offset& hub,
                   const SolverView& view);
    /// Of the wheel over the surface that it is on, along one of its rows.
    Speed speed_over_ground(const SolverView& view, std::size_t row) const;
    Impulse least_for_stop(const SolverView& view, Length compression) const;

    const Axle* axle_;
    const AxleBuild* rates_;
    WheelState state_;
    Tyre tyre_;
    Duration substep_;
    Duration tick_;
    std::optional<BodyHit> hit_;
    Rows rows_;
    /// For a light body under the wheel, which rows_ take as fixed, and the most that may be passed on to it.
    std::optional<Rows> light_rows_;
    Impulse light_limit_;
    /// Along each row: how the surface moves in this substep beyond what the row sees, and what each substep adds.
    std::array<Speed, 3> surface_speeds_{};
    std::array<Speed, 3> surface_steps_{};
    Length first_compression_;
    Length last_compression_;
    bool on_level_ground_ = false;
    Speed rolling_speed_;
    TyreGrip grip_;
    /// For a substep: the spring's push at rest and for each metre, the damper's for each m/s and at most, and the
    /// stop's at most.
    Impulse push_at_rest_;
    Wide<Dimension<1, 0, -1>> spring_;
    Mass damping_;
    Impulse most_damping_;
    Impulse most_stop_;
    /// The share of what the spring and damper ask for that is left once the damper has felt it.
    Number firmness_;
    /// The inverse of the radius.
    Wide<Dimension<0, -1, 0>> curvature_;

    Inertia inertia_;
    /// The wheel's inertia as a mass at its tread, and the inverse.
    Mass tread_mass_;
    InverseMass tread_response_;
    InverseMass forward_response_;
    InverseMass sideways_response_;
    Impulse drive_;
    /// The brake pushes the tread toward held_speed_, within these.
    Impulse least_brake_;
    Impulse most_brake_;
    Rate held_speed_;
};

}  // namespace crumple::sim
