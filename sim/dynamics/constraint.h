// Constraints other than contacts, such as joints, suspension and tyres, solved inside the solver's substeps.
#pragma once

#include <span>

#include "sim/dynamics/solver_bodies.h"
#include "sim/math/assert.h"

namespace crumple::sim {

class BodyStore;
class WorkerPool;
struct KernelContext;
struct Kernels;

/// For a constraint that works in batches, as contacts do.
struct BatchTools {
    const Kernels& kernels;
    const KernelContext& context;
    WorkerPool& workers;
};

/// The solver's bodies during a round, for a SubstepConstraint.
class SolverView {
public:
    SolverView(SolverBodies& bodies, const BodyStore& store, const Timing& timing, const BatchTools& tools)
        : bodies_(bodies), store_(store), timing_(timing), tools_(tools) {}

    const Timing& timing() const { return timing_; }
    const BatchTools& tools() const { return tools_; }
    /// For a constraint that does its own arithmetic.
    SolverBodies& bodies() const { return bodies_; }
    /// As at the start of the tick, or null. A round may have removed a body that an earlier one saw.
    const Body* find(BodyId id) const;
    /// Only in prepare(). A constraint may use no body but those that it has asked for here.
    SolverIndex index_of(BodyId id) const;
    /// Of the centre of mass, since the start of the tick.
    Vec3<Displacement> translation(SolverIndex index) const;
    /// Since the start of the tick, as a vector for rotation_by().
    Vec3<Angle> turn(SolverIndex index) const;
    /// Those that are awake and dynamic, in order of index.
    std::span<Body* const> dynamic_bodies() const { return std::span(bodies_.bodies).subspan(bodies_.first_dynamic); }
    void set_support(SolverIndex index, Support support) {
        CRUMPLE_ASSERT(static_cast<std::uint32_t>(index) < bodies_.supports.size());
        bodies_.supports[static_cast<std::uint32_t>(index)] = support;
    }

private:
    friend class AxisRow;

    SolverBodies& bodies_;
    const BodyStore& store_;
    const Timing& timing_;
    BatchTools tools_;
};

/// One direction in which two bodies can be pushed apart. A positive impulse pushes b along it and a against it.
class AxisRow {
public:
    AxisRow() = default;

    /// Along the axis, at an arm from each body's centre of mass.
    AxisRow(const SolverView& view, SolverIndex a, const Offset& arm_a, SolverIndex b, const Offset& arm_b,
            const Direction& axis);

    /// The same, for bodies that are taken to turn otherwise than they do for contacts.
    struct End {
        SolverIndex index;
        Offset arm;
        const InverseInertiaMatrix& inverse_inertia;
    };
    AxisRow(const SolverView& view, const End& a, const End& b, const Direction& axis);

    /// About the axis. Its speeds, distances and impulses are those at the end of a lever of lever() metres.
    static AxisRow about(const SolverView& view, SolverIndex a, SolverIndex b, const Direction& axis);

    Length lever() const { return lever_; }
    /// The impulse that changes speed() by 1 m/s. 0 if neither body can move.
    Mass mass() const { return mass_; }
    /// How much an impulse along `other`, a row between the same two bodies, changes this row's speed.
    InverseMass coupling(const AxisRow& other) const;
    /// Of b relative to a, now.
    Speed speed(const SolverView& view) const;
    /// How far b has moved relative to a since the start of the tick.
    Displacement moved(const SolverView& view) const;
    void apply(SolverView& view, Impulse impulse) const;

private:
    struct Side {
        std::uint32_t index = 0;
        /// The arm crossed with the axis, at the body's scale.
        Vec3<Ratio> torque;
        Vec3<InverseInertia> spin;
        InverseMass inverse_mass;
    };

    static Side make_side(const SolverView& view, SolverIndex index, const Vec3<Ratio>& torque);
    static Side make_side(const SolverView& view, const End& end, const Direction& axis);
    template <class T>
    T project(const std::vector<Screw<T>>& values) const;

    Direction axis_;
    Side a_;
    Side b_;
    Mass mass_;
    Length lever_;
};

/// A spring and damper in the form that a velocity solver uses: Erin Catto's soft constraint.
///
/// Take a stiffness k and a damping c on a mass m, with an error x and a speed v. Implicit Euler over a substep h,
/// which is stable at any stiffness, gives the impulse P = -h (k (x + h v') + c v'), where v' = v + P / m.
/// With f = h (c + h k),
///
///     P = -m f / (m + f) (v + x k / (c + h k))
///
/// So bias_rate = k / (c + h k) and mass_scale = f / (m + f). A solver sees a speed that the impulse so far, P0, is
/// already in. Taking that out leaves a further -P0 m / (m + f), which is impulse_scale.
///
/// For an angular frequency w and a damping ratio z, k = m w^2 and c = 2 z m w, so the mass drops out:
/// f / m = h w (2 z + h w), and h bias_rate = h w / (2 z + h w), which is under 1.
struct Softness {
    /// The speed asked for, for each metre of error.
    Frequency bias_rate;
    Number mass_scale = 1_number;
    Number impulse_scale;

    static Softness of_frequency(Frequency hertz, Number damping_ratio, Duration substep);
    /// Of a real spring, in N/m and N s/m, on a row of this mass.
    static Softness of_spring(Wide<Dimension<1, 0, -2>> stiffness, Wide<Dimension<1, 0, -1>> damping, Mass mass,
                              Duration substep);

    /// What to add to the impulse so far in this substep, to bring the error and its speed to zero.
    Impulse correction(Mass mass, Wide<Dimension<0, 1, -1>> speed, Wide<Metres> error, Impulse so_far) const {
        return -(mass * mass_scale * (speed + error * bias_rate) + so_far * impulse_scale);
    }
};

enum class SolvePass : std::uint8_t {
    /// Before bodies move: the place to correct errors of position.
    kBiased,
    /// After they have moved: takes out the speed that those corrections added.
    kRelax,
};

/// Runs on the stepping thread, before the contacts of each pass. Each substep is: gravity, warm_start(),
/// solve(kBiased), bodies move, after_move(), solve(kRelax). So the impulse of a substep is what warm_start() applies
/// plus both passes.
class SubstepConstraint {
public:
    virtual ~SubstepConstraint() = default;

    /// Once for each round. A round can be dropped, so work on copies here, and keep the results only in commit().
    virtual void prepare(const SolverView& view) = 0;
    virtual void warm_start(SolverView& view) = 0;
    virtual void solve(SolverView& view, SolvePass pass) = 0;
    /// After the contacts of the biased pass: solves again what they have upset. Returns whether it has changed any
    /// body, and marks those in `disturbed`, by solver index. Their contacts are then solved again, and so on.
    virtual bool settle(SolverView& /*view*/, std::span<std::uint8_t> /*disturbed*/) { return false; }
    /// Bodies still have the velocities that they moved at. Only one constraint may change them here.
    virtual void after_move(SolverView& /*view*/) {}
    /// Once for each tick, after the round that counts. It must not change the Dynamics.
    virtual void commit() = 0;
};

}  // namespace crumple::sim
