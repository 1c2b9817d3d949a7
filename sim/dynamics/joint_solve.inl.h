// The passes over joints. Part of kernels.inl.h.

// A larger error is corrected no faster than this one, at about 30 m/s.
constexpr Displacement kMostJointError = to<Displacement>(0.4_m);

// The two bodies of each lane's joint.
struct JointedPair {
    JointBatch& batch;
    Part part;
    Screws a;
    Screws b;

    CRUMPLE_LANE_INLINE JointedPair(const KernelContext& context, JointBatch& joints, Part lanes)
        : batch(joints),
          part(lanes),
          a(gather_bodies(context.velocities, &joints.body_a[lanes.first])),
          b(gather_bodies(context.velocities, &joints.body_b[lanes.first])) {}

    CRUMPLE_LANE_INLINE Lanes3 linear_speed() const {
        const Sum3 turning = cross_products(b.angular, part.load(batch.ends[1].arm)) +
                             cross_products(part.load(batch.ends[0].arm), a.angular);
        return b.linear - a.linear + turning.rounded_to<kArmBits>();
    }
    CRUMPLE_LANE_INLINE Lanes3 angular_speed() const {
        return lever_sum(a.angular, negated(part.load(batch.ends[0].lever)), b.angular, part.load(batch.ends[1].lever));
    }

    template <bool HasRows>
    CRUMPLE_LANE_INLINE Lanes3 spin_from(const JointEndArrays& end, const Lanes3& linear, const Lanes3& angular) const {
        Lanes3 torque = cross_products(part.load(end.arm), linear).rounded_to<kArmBits>();
        if constexpr (HasRows) torque = torque + times(angular, part.load(end.lever));
        return load_matrix(part, end.response).dotted<kInverseInertiaBits>(torque);
    }
    template <bool HasRows>
    CRUMPLE_LANE_INLINE void apply(const KernelContext& context, const Lanes3& linear, const Lanes3& angular) const {
        // The shares add up to 1.
        const Lanes3 on_a = times(linear, part.load(batch.ends[0].share));
        BodyPair::write_side(context, {a.linear - on_a, a.angular - spin_from<HasRows>(batch.ends[0], linear, angular)},
                             &batch.body_a[part.first]);
        BodyPair::write_side(context,
                             {b.linear + linear - on_a, b.angular + spin_from<HasRows>(batch.ends[1], linear, angular)},
                             &batch.body_b[part.first]);
    }
};

// Solves the angular rows in turn. Each finds its whole impulse from the speed that there would be without any of it.
template <SolvePass Pass>
struct JointRowSolver {
    JointBatch& batch;
    Part part;
    Lanes most_error;
    Lanes3 speed;

    CRUMPLE_LANE_INLINE Lanes impulse_for(const JointRowArrays& row, Lanes change) const {
        constexpr Speed kMostChange = 120_mps;
        const Lanes mass = part.load(row.mass);
        // Only a mass over 1 can take the product out of range.
        const Lanes held = choose(mass < splat(1 << kRowMassBits), change, within(change, splat(kMostChange.raw)));
        return within(times<kRowMassBits>(held, mass), splat(JointBatch::kMostImpulse.raw));
    }
    /// What a load stretches comes on top of the largest error, or there would be a load that it could not hold.
    CRUMPLE_LANE_INLINE Lanes softened(const JointRowArrays& row, Lanes free_speed, Lanes error) const {
        if constexpr (Pass == SolvePass::kRelax) return free_speed;
        return rounded<kRatioBits>(
            product(free_speed, part.load(batch.firmness)) +
            product(within(error, most_error + size_of(part.load(row.impulse))), part.load(batch.gain)));
    }
    CRUMPLE_LANE_INLINE Lanes against_limit(const JointRowArrays& row, Lanes opening_speed, Lanes gap) const {
        return most(negated(choose(splat(0) < gap, opening_speed + gap, softened(row, opening_speed, gap))), splat(0));
    }

    CRUMPLE_LANE_INLINE Lanes wanted_by(std::size_t index, Lanes free_speed) const {
        const JointRowArrays& row = batch.rows[index];
        const Lanes error = part.load(row.error);
        if (index < batch.locks()) return impulse_for(row, negated(softened(row, free_speed, error)));
        if (index >= JointBatch::kFirstLimit) {
            const Lanes up = against_limit(row, free_speed, error);
            const Lanes down = against_limit(row, negated(free_speed), part.load(row.gap_above));
            return impulse_for(row, choose(splat(0) < up, up, negated(down)));
        }
        const Lanes change =
            rounded<kRatioBits>(product(part.load(batch.drive_speed) - free_speed, part.load(batch.drive_firmness)) -
                                product(error, part.load(batch.drive_gain)));
        const Lanes impulse = within(impulse_for(row, change), part.load(batch.drive_bound));
        // A spring acts once in a substep.
        if constexpr (Pass == SolvePass::kBiased) return impulse;
        return choose(splat(0) < part.load(batch.is_servo), part.load(row.impulse), impulse);
    }

    /// Returns the angular impulse that they add.
    CRUMPLE_LANE_INLINE Lanes3 solve(Mask is_enabled) {
        Sum3 sum = product(speed, splat(0));
        for (std::size_t index = 0; index < JointBatch::kRows; ++index) {
            if (!batch.has_row(index)) continue;
            JointRowArrays& row = batch.rows[index];
            const Lanes before = part.load(row.impulse);
            const Lanes free_speed = rounded<kRatioBits>(inner(part.load(row.axis), speed)) -
                                     times<kInverseInertiaBits>(part.load(row.response), before);
            const Lanes wanted = choose(is_enabled, wanted_by(index, free_speed), before);
            part.store(wanted, row.impulse);
            sum = sum + product(part.load(row.push), wanted - before);
            speed = speed + times<kInverseInertiaBits>(part.load(row.change), wanted - before);
        }
        return sum.rounded_to<kPushBits>();
    }
};

template <SolvePass Pass, bool HasRows>
[[gnu::noinline]] void solve_joints_with(const KernelContext& context, JointBatch& batch, Part part) {
    const Mask is_enabled = splat(0) < part.load(batch.is_enabled);
    const JointedPair bodies(context, batch, part);
    const Lanes3 before = part.load(batch.linear);
    const Lanes3 of_point = HasRows ? part.load(batch.point_impulse) : before;
    const Lanes3 zero{splat(0), splat(0), splat(0)};
    const Lanes most_error = times<kGapToSpeedBits>(splat(kMostJointError.raw), splat(context.substep_rate.raw));
    Lanes3 speed = bodies.linear_speed();
    Lanes3 kept = of_point;
    if constexpr (Pass == SolvePass::kBiased) {
        const Lanes firmness = part.load(batch.firmness);
        const Lanes3 error = within(part.load(batch.error), most_error + largest_of(of_point));
        speed = (product(speed + part.load(batch.swerve), firmness) + product(error, part.load(batch.gain)))
                    .rounded_to<kRatioBits>();
        kept = times(of_point, firmness);
    }
    const Lanes most_impulse = splat(JointBatch::kMostImpulse.raw);
    const Lanes3 wanted = within(kept - load_matrix(part, batch.mass).dotted(speed), most_impulse);
    Lanes3 linear = choose(is_enabled, wanted - of_point, zero);
    Lanes3 angular = zero;
    if constexpr (HasRows) {
        part.store(of_point + linear, batch.point_impulse);
        const Lanes3 spin = load_matrix(part, batch.mixed).transposed().dotted<kInverseInertiaBits>(linear);
        angular = JointRowSolver<Pass>{batch, part, most_error, bodies.angular_speed() + spin}.solve(is_enabled);
        linear = linear + load_matrix(part, batch.reaction).dotted<kReactionBits>(angular);
        part.store(part.load(batch.angular) + angular, batch.angular);
    }
    part.store(before + linear, batch.linear);
    part.store(HasRows ? most(largest_of(linear), largest_of(angular)) : largest_of(linear), batch.change);
    bodies.apply<HasRows>(context, linear, angular);
}

template <SolvePass Pass>
CRUMPLE_LANE_INLINE void solve_joints(const KernelContext& context, RotorPose* /*poses*/, JointBatch& batch,
                                      Part part) {
    if (!any(splat(0) < part.load(batch.is_enabled))) return part.store(splat(0), batch.change);
    batch.has_rows() ? solve_joints_with<Pass, true>(context, batch, part)
                     : solve_joints_with<Pass, false>(context, batch, part);
}

CRUMPLE_LANE_INLINE void aim_and_relax_joints(const KernelContext& context, RotorPose* poses, JointBatch& batch,
                                              Part part) {
    aim_joints(context, poses, batch, part);
    solve_joints<SolvePass::kRelax>(context, poses, batch, part);
}

CRUMPLE_LANE_INLINE Lanes3 as_spent(const Lanes3& impulse) {
    return times(impulse, splat(kOne >> JointBatch::kSpentShift));
}

// Each warm start counts the substep before as spent, and the first has none before it.
CRUMPLE_LANE_INLINE void prepare_joints(const KernelContext& context, RotorPose* poses, JointBatch& batch, Part part) {
    aim_joints(context, poses, batch, part);
    part.store(negated(as_spent(part.load(batch.linear))), batch.linear_spent);
    if (batch.has_rows()) part.store(negated(as_spent(part.load(batch.angular))), batch.angular_spent);
}

CRUMPLE_LANE_INLINE void warm_start_joints(const KernelContext& context, RotorPose* /*poses*/, JointBatch& batch,
                                           Part part) {
    const JointedPair bodies(context, batch, part);
    const Lanes3 linear = part.load(batch.linear);
    part.store(part.load(batch.linear_spent) + as_spent(linear), batch.linear_spent);
    if (!batch.has_rows()) return bodies.apply<false>(context, linear, linear);
    const Lanes3 angular = part.load(batch.angular);
    part.store(part.load(batch.angular_spent) + as_spent(angular), batch.angular_spent);
    bodies.apply<true>(context, linear, angular);
}

CRUMPLE_LANE_INLINE void give_way(const KernelContext& context, RotorPose* /*poses*/, JointBatch& batch, Part part) {
    const Lanes share = negated(part.load(batch.returned));
    JointedPair(context, batch, part)
        .apply<true>(context, times(part.load(batch.linear), share), times(part.load(batch.angular), share));
}

template <class Batch, void (&Pass)(const KernelContext&, RotorPose*, Batch&, Part)>
void for_each_jointed_part(const KernelContext& shared, RotorPose* poses, std::span<Batch> batches) {
    const KernelContext context = shared;
    for (Batch& batch : batches) {
        for (std::size_t first = 0; first < batch.lanes; first += kWidth) Pass(context, poses, batch, {first});
    }
}

constexpr JointKernels kJointKernels{for_each_jointed_part<RotorBatch, place_rotors>,
                                     for_each_jointed_part<RotorBatch, lead_rotors>,
                                     for_each_jointed_part<RotorBatch, turn_rotors>,
                                     for_each_jointed_part<JointBatch, prepare_joints>,
                                     for_each_jointed_part<JointBatch, warm_start_joints>,
                                     for_each_jointed_part<JointBatch, solve_joints<SolvePass::kBiased>>,
                                     for_each_jointed_part<JointBatch, aim_and_relax_joints>,
                                     for_each_jointed_part<JointBatch, solve_joints<SolvePass::kRelax>>,
                                     for_each_jointed_part<JointBatch, give_way>};
