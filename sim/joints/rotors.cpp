#include "sim/joints/rotors.h"

#include "sim/dynamics/worker_pool.h"
#include "sim/math/prefetch.h"

namespace crumple::sim {
namespace {

constexpr std::size_t kRotorBatchesPerTask = 16;

}  // namespace

void Rotors::prepare(const JointPlan& plan, const SolverView& view) {
    const std::size_t count = plan.rotors().back() + 1;
    poses_.resize(count);
    starts_.resize(count);
    pulls_.assign(count, {});
    for (std::size_t place = 0; place < plan.joints().size(); ++place) {
        constexpr std::size_t kAhead = 16;
        if (place + kAhead < plan.joints().size()) prefetch(&plan.joints()[place + kAhead].joint->impulses);
        const PlannedJoint& joint = plan.joints()[place];
        const Impulse pull = largest_component(joint.joint->impulses.linear);
        for (const PlannedEnd& end : joint.ends) pulls_[end.body] += pull;
    }
    batches_.resize((plan.rotors().size() + kBatchLanes - 1) / kBatchLanes);
    view.tools().workers.for_ranges(batches_.size(), kRotorBatchesPerTask,
                                    [&](std::size_t begin, std::size_t end, int) {
                                        for (std::size_t index = begin; index < end; ++index)
                                            fill_batch(index, plan, view);
                                    });
    run(view.tools().kernels.joints->place_rotors, view);
}

void Rotors::fill_batch(std::size_t index, const JointPlan& plan, const SolverView& view) {
    const std::span<const std::uint32_t> rest = plan.rotors().subspan(index * kBatchLanes);
    const Duration substep = view.timing().substep();
    RotorBatch& batch = batches_[index] = {};
    for (const std::uint32_t rotor : rest.first(std::min(rest.size(), kBatchLanes))) {
        const Body& body = *view.bodies().bodies[rotor];
        const PlannedBody& planned = plan.body(rotor);
        Start& start = starts_[rotor];
        start = {body.centre, body.rotation * body.mass.axes, body.build.inverse_inertia};
        // A group that has all of a body's joints steadies it in each substep.
        if (!planned.is_in_one_group) {
            start.inverse_inertia =
                steadied_inverse_inertia(body, planned, view.bodies().inverse_masses[rotor], pulls_[rotor], substep);
        }
        const std::size_t lane = batch.lanes++;
        batch.body[lane] = static_cast<std::int32_t>(rotor);
        batch.quarter_turn[lane] = to<Ratio>((substep / 1_s).times_power_of_two(-2 - body.build.scale)).raw;
        set_lane(batch.rotation, lane, start.rotation);
        set_lane(batch.inverse_inertia, lane, start.inverse_inertia);
        set_lane(batch.imbalance, lane, body.build.imbalance);
        batch.has_imbalance = batch.has_imbalance || body.build.imbalance != Vec3<Ratio>{};
    }
}

void Rotors::run(JointKernels::RotorPass* pass, const SolverView& view) {
    view.tools().workers.for_ranges(
        batches_.size(), kRotorBatchesPerTask, [&](std::size_t begin, std::size_t end, int) {
            pass(view.tools().context, poses_.data(), std::span(batches_).subspan(begin, end - begin));
        });
}

void Rotors::finish(const SolverView& view) const {
    SolverBodies& bodies = view.bodies();
    for (const RotorBatch& batch : batches_) {
        for (const std::int32_t body : std::span(batch.body).first(batch.lanes)) {
            if (static_cast<std::uint32_t>(body) >= bodies.first_dynamic)
                bodies.rotations[body] = poses_[body].rotation * inverse(bodies.bodies[body]->mass.axes);
        }
    }
}

Quat Rotors::first_turn(const PlannedJoint& joint) const {
    const auto& [first, second] = joint.ends;
    return inverse(first_rotation(first.body) * first.frame) * (first_rotation(second.body) * second.frame);
}

}  // namespace crumple::sim
