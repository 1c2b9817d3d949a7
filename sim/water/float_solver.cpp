#include "sim/water/float_solver.h"

#include "sim/math/assert.h"

namespace crumple::sim {
namespace {

/// A bobbing body loses energy to the waves that it makes: this share of critical damping.
constexpr Ratio kBobbingDamping = 0.3_ratio;
/// A floating body may sleep only while it gains less speed than this, so never at the top of a slow bob.
constexpr Acceleration kSteady = 0.01_mps2;

}  // namespace

struct FloatSolver::Wet {
    const Body& body;
    const Seaworthiness& hull;
    const LocalWater& water;
    Immersion under;
    /// From the centre of mass to the centre of buoyancy.
    Offset arm;
    /// Against gravity.
    Polar<Acceleration> up;

    Mass displaced() const { return water.def->density * under.volume * hull.buoyancy; }
};

std::optional<FloatSolver> FloatSolver::make(const Body& body, const Seaworthiness& hull, const LocalWater& water,
                                             const Vec3<Acceleration>& gravity, const SolverView& view) {
    const Direction normal = unrotate(body.basis, water.up);
    const Length depth = std::min(water.depth * water.up.y, body.build.radius * 2);
    const Immersion under = immerse(*body.shape, normal, dot(body.mass.centre, normal) + depth);
    if (under.volume == Volume{}) return std::nullopt;
    const Offset arm = rotate(body.basis, under.centre - body.mass.centre);
    return FloatSolver({body, hull, water, under, arm, polar(-gravity)}, view);
}

FloatSolver::FloatSolver(const Wet& wet, const SolverView& view)
    : body_(wet.body.id),
      index_(view.index_of(body_)),
      lift_row_(row_through_fluid(view, index_, wet.arm, wet.up.direction)),
      lift_(wet.displaced() * wet.up.length * view.timing().substep()) {
    CRUMPLE_ASSERT(index_ != SolverIndex::kImmobile && wet.under.volume > Volume{});
    const WaterDef& water = *wet.water.def;
    const bool is_at_surface = wet.under.waterplane > Area{};
    can_rest_ = is_at_surface && water.waves.empty() && water.current == Velocity{};
    rides_waves_ = is_at_surface && !water.waves.empty() && wet.displaced() * 2 > wet.body.mass.mass;

    // Buoyancy is measured once a tick. The second term stands for how it changes meanwhile, which keeps even a thin
    // sheet of foam from overshooting.
    const auto stiffness = water.density * wet.hull.buoyancy * wet.under.waterplane * wet.up.length;
    const Damping at_surface =
        square_root(stiffness * wet.displaced()) * kBobbingDamping * 2 + stiffness * view.timing().tick();
    dampers_.back() = DamperRow(view, lift_row_, at_surface, dot(wet.water.flow, wet.up.direction));
    add_drag(wet, at_surface, view);
}

void FloatSolver::add_drag(const Wet& wet, Damping at_surface, const SolverView& view) {
    const Body& body = wet.body;
    const WaterDef& water = *wet.water.def;
    const Mass wet_mass = water.density * wet.under.volume;
    const Offset size = highest(wet.under.bounds.size(), Aabb{}.inflated(limits::kMinThickness).high);
    const Speed speed = length(body.velocity + cross(body.angular_velocity, wet.arm) - wet.water.flow);
    const Force unbalanced = abs(wet.displaced() - body.mass.mass) * wet.up.length;
    const auto gain = unbalanced * view.timing().tick() / body.mass.mass;

    // Across each axis the body shows the water an area of about its wet volume over its wet length.
    std::array<Damping, 3> along_axis;
    std::array<Wide<Dimension<1, -1, 0>>, 3> per_speed;
    for (int axis = 0; axis < 3; ++axis) {
        per_speed[axis] = wet_mass / size[axis] * water.drag * wet.hull.drag[axis] / 2;
        // A light body can reach its terminal speed within the tick.
        const auto pace = std::max(wide(speed), std::min(gain, square_root(unbalanced / per_speed[axis])));
        along_axis[axis] = wet_mass * water.damping * wet.hull.drag[axis] / 1_s + per_speed[axis] * pace;
        dampers_[axis] = DamperRow(view, row_through_fluid(view, index_, wet.arm, body.basis[axis]), along_axis[axis],
                                   dot(wet.water.flow, body.basis[axis]));
    }

    // The same drag, spread over the wet box, resists turning.
    for (int axis = 0; axis < 3; ++axis) {
        const AngularSpeed spin = abs(dot(body.angular_velocity, body.basis[axis]));
        auto turning = wet.displaced() * wet.up.length * length(wet.arm) * view.timing().tick();
        for (const int step : {1, 2}) {
            const int pushed = (axis + step) % 3;
            const Length reach = size[3 - axis - pushed];
            const Ratio upright = dot(body.basis[pushed], wet.up.direction);
            const Damping spread =
                along_axis[pushed] + per_speed[pushed] * spin * reach * 3 / 8 + at_surface * upright * upright;
            turning += spread * reach * reach / 12;
        }
        const AxisRow row = AxisRow::about(view, SolverIndex::kImmobile, index_, body.basis[axis]);
        dampers_[3 + axis] = DamperRow(view, row, turning / row.lever() / row.lever());
    }
}

void FloatSolver::warm_start(SolverView& view) const {
    lift_row_.apply(view, lift_);
    for (const DamperRow& damper : dampers_) damper.warm_start(view);
}

void FloatSolver::solve(SolverView& view, SolvePass pass) {
    if (pass == SolvePass::kBiased) {
        for (DamperRow& damper : dampers_) damper.solve(view);
        return;
    }
    const Speed steady = to<Speed>(kSteady * view.timing().tick());
    const auto is_steady = [&](const DamperRow& damper) { return abs(damper.speed_gained(view)) <= steady; };
    view.set_support(index_,
                     can_rest_ && std::ranges::all_of(dampers_, is_steady) ? Support::kAfloat : Support::kCarried);
}

}  // namespace crumple::sim
