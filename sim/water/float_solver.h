#pragma once

#include <array>

#include "sim/water/damper_row.h"
#include "sim/water/immersion.h"
#include "sim/water/water_volume.h"

namespace crumple::sim {

/// One body in water through one round of solving: its buoyancy and its drag.
class FloatSolver {
public:
    /// `water` is that around the body's centre of mass. Nothing comes of a body that it does not reach.
    static std::optional<FloatSolver> make(const Body& body, const Seaworthiness& hull, const LocalWater& water,
                                           const Vec3<Acceleration>& gravity, const SolverView& view);

    void warm_start(SolverView& view) const;
    void solve(SolverView& view, SolvePass pass);

    BodyId body() const { return body_; }
    /// Whether it floats on waves, which will move it however still it is now.
    bool rides_waves() const { return rides_waves_; }

private:
    struct Wet;

    FloatSolver(const Wet& wet, const SolverView& view);
    void add_drag(const Wet& wet, Damping at_surface, const SolverView& view);

    BodyId body_;
    SolverIndex index_;
    AxisRow lift_row_;
    Impulse lift_;
    /// Along the body's axes, about them, and upward at the surface.
    std::array<DamperRow, 7> dampers_;
    bool can_rest_ = false;
    bool rides_waves_ = false;
};

}  // namespace crumple::sim
