// The passes over the rows. Part of kernels.inl.h.

using PointImpulses = std::array<LaneArray*, kMaxContactPoints>;

// The normal rows of one pass. They share their linear half, so that is kept as one number and applied once.
struct NormalRows {
    ContactBatch& batch;
    Couple& bodies;
    Lanes linear_speed;
    Lanes pushed;

    CRUMPLE_LANE_INLINE NormalRows(ContactBatch& contacts, Couple& velocities)
        : batch(contacts),
          bodies(velocities),
          linear_speed(velocities.linear_along(contacts.normal)),
          pushed(splat(0)) {}

    CRUMPLE_LANE_INLINE Lanes speed(const PointArrays& point) const {
        return linear_speed + pushed + bodies.angular_along(point.row);
    }

    /// Changes a stored impulse to a new value, which may not pull.
    CRUMPLE_LANE_INLINE Lanes set(const PointArrays& point, LaneArray& stored, Lanes wanted) {
        const Lanes impulse = least(most(wanted, splat(0)), splat(ContactBatch::kUnlimited));
        const Lanes change = impulse - bodies.part.load(stored);
        bodies.part.store(impulse, stored);
        bodies.spin(point.row, change);
        pushed = pushed + change;
        return impulse;
    }

    /// A point that is apart may close its gap and no more. One that overlaps is a stiff, damped spring.
    template <SolvePass Pass>
    CRUMPLE_LANE_INLINE Lanes solve(const KernelContext& context, const PointArrays& point, Lanes mass,
                                    Lanes separation, LaneArray& stored) {
        constexpr int kBits = Tuning::kFractionBits + Displacement::kFractionBits - Speed::kFractionBits;
        const Lanes gap = within(separation, splat(context.widest_gap.raw));
        const Mask overlaps = gap < splat(0);
        const Lanes impulse = bodies.part.load(stored);
        if constexpr (Pass == SolvePass::kBiased) {
            const ContactSoftness& softness =
                batch.is_against_immobile ? context.against_immobile : context.between_dynamic;
            const Lanes rate = choose(overlaps, splat(softness.bias_rate.raw), splat(context.substep_rate.raw));
            const Lanes bias = most(times<kBits>(gap, rate), splat(-kMaxPush.raw));
            // What a spring keeps of the old impulse and takes of the correction is the same factor.
            const Lanes rigid = impulse - times(speed(point) + bias, mass);
            return set(point, stored, times(rigid, choose(overlaps, splat(softness.firmness.raw), splat(kOne))));
        } else {
            const Lanes bias = choose(overlaps, splat(0), times<kBits>(gap, splat(context.substep_rate.raw)));
            return set(point, stored, impulse - times(speed(point) + bias, mass));
        }
    }

    /// Scales the points' impulses alike, so that a limit does not move the centre of the push. Returns their new sum.
    CRUMPLE_LANE_INLINE Lanes limit(const PointImpulses& stored, Lanes sum, Lanes most_allowed) {
        const Lanes scale = fit_within(sum, splat(0), most_allowed);
        if (!any(scale < splat(kOne))) return sum;
        Lanes limited = splat(0);
        for (std::size_t index = 0; index < batch.points_in_use; ++index) {
            limited = capped_sum(
                limited, set(batch.points[index], *stored[index], times(bodies.part.load(*stored[index]), scale)));
        }
        return limited;
    }

    /// Applies the crush force, the crush depth and the impulse cap. Returns the new sum of the impulses.
    template <SolvePass Pass>
    CRUMPLE_LANE_INLINE Lanes apply_rules(const KernelContext& context, Lanes sum) {
        const Part part = bodies.part;
        PointImpulses crushing{}, stopping{};
        for (std::size_t index = 0; index < batch.points_in_use; ++index) {
            crushing[index] = &batch.points[index].row.impulse;
            stopping[index] = &batch.stop_impulse[index];
        }
        const Lanes budget = part.load(batch.budget);
        const Lanes depth = part.load(batch.crush_depth);
        sum = limit(crushing, sum, least(budget, part.load(batch.crush_impulse)));
        if (!any(splat(0) < depth)) return sum;
        Lanes stop_sum = splat(0);
        for (std::size_t index = 0; index < batch.points_in_use; ++index) {
            const PointArrays& point = batch.points[index];
            const Lanes mass = choose(splat(0) < depth, part.load(point.mass), splat(0));
            stop_sum = capped_sum(
                stop_sum, solve<Pass>(context, point, mass, part.load(point.separation) + depth, *stopping[index]));
        }
        return capped_sum(sum, limit(stopping, stop_sum, most(budget - sum, splat(0))));
    }

    CRUMPLE_LANE_INLINE void finish() const { bodies.push(batch, times(bodies.part.load(batch.normal), pushed)); }
};

CRUMPLE_LANE_INLINE Lanes3 in_tangent_plane(const ContactBatch& batch, Part part, Lanes along_u, Lanes along_v) {
    const Lanes3 u = part.load(batch.tangents[0]);
    const Lanes3 v = part.load(batch.tangents[1]);
    return {rounded<kRatioBits>(product(u.x, along_u) + product(v.x, along_v)),
            rounded<kRatioBits>(product(u.y, along_u) + product(v.y, along_v)),
            rounded<kRatioBits>(product(u.z, along_u) + product(v.z, along_v))};
}

CRUMPLE_LANE_INLINE void solve_friction(ContactBatch& batch, Couple& bodies, Lanes load) {
    const Part part = bodies.part;
    const Lanes unlimited = splat(ContactBatch::kUnlimited);
    const Sum grip = product(load, part.load(batch.friction));
    const Mask fits = rounded<Tuning::kFractionBits + 8>(grip) < shift_down<8>(unlimited);
    const Lanes limit = choose(fits, rounded<Tuning::kFractionBits>(grip), unlimited);

    if (batch.points_in_use > 1) {
        const Lanes old_twist = part.load(batch.twisting.impulse);
        const Lanes twist =
            within(old_twist - times(bodies.angular_along(batch.twisting), part.load(batch.twisting_mass)), limit);
        part.store(twist, batch.twisting.impulse);
        bodies.spin(batch.twisting, twist - old_twist);
    }

    const Lanes mass = part.load(batch.sliding_mass);
    const Lanes old_u = part.load(batch.sliding[0].impulse);
    const Lanes old_v = part.load(batch.sliding[1].impulse);
    Lanes u =
        within(old_u - times(bodies.linear_along(batch.tangents[0]) + bodies.angular_along(batch.sliding[0]), mass),
               unlimited);
    Lanes v =
        within(old_v - times(bodies.linear_along(batch.tangents[1]) + bodies.angular_along(batch.sliding[1]), mass),
               unlimited);
    const Lanes scale = fit_within(u, v, limit);
    u = times(u, scale);
    v = times(v, scale);
    part.store(u, batch.sliding[0].impulse);
    part.store(v, batch.sliding[1].impulse);
    bodies.spin(batch.sliding[0], u - old_u);
    bodies.spin(batch.sliding[1], v - old_v);
    bodies.push(batch, in_tangent_plane(batch, part, u - old_u, v - old_v));
}

CRUMPLE_LANE_INLINE Lanes point_impulse(const ContactBatch& batch, Part part, std::size_t index) {
    const Lanes impulse = part.load(batch.points[index].row.impulse);
    return batch.has_rules ? capped_sum(impulse, part.load(batch.stop_impulse[index])) : impulse;
}

CRUMPLE_LANE_INLINE void warm_start(const KernelContext& context, ContactBatch& batch, Part part) {
    Couple bodies(context.velocities, batch, part);
    Lanes pushed = splat(0);
    for (std::size_t index = 0; index < batch.points_in_use; ++index) {
        const Lanes impulse = point_impulse(batch, part, index);
        bodies.spin(batch.points[index].row, impulse);
        pushed = pushed + impulse;
    }
    const Lanes u = part.load(batch.sliding[0].impulse);
    const Lanes v = part.load(batch.sliding[1].impulse);
    bodies.spin(batch.sliding[0], u);
    bodies.spin(batch.sliding[1], v);
    if (batch.points_in_use > 1) bodies.spin(batch.twisting, part.load(batch.twisting.impulse));
    bodies.push(batch, times(part.load(batch.normal), pushed) + in_tangent_plane(batch, part, u, v));
    bodies.write(context, batch);
}

// To first order in the turn, which is exact for a ball and close enough for one tick of anything else.
CRUMPLE_LANE_INLINE void update_separations(const KernelContext& context, ContactBatch& batch, Part part) {
    const Couple movements(context.movements, batch, part);
    const Lanes linear = movements.linear_along(batch.normal);
    for (PointArrays& point : std::span(batch.points).first(batch.points_in_use)) {
        part.store(part.load(point.first_separation) + linear + movements.angular_along(point.row), point.separation);
    }
}

template <SolvePass Pass>
CRUMPLE_LANE_INLINE void solve(const KernelContext& context, ContactBatch& batch, Part part) {
    if constexpr (Pass == SolvePass::kRelax) update_separations(context, batch, part);
    Couple bodies(context.velocities, batch, part);
    NormalRows rows(batch, bodies);
    Lanes load = splat(0);
    for (PointArrays& point : std::span(batch.points).first(batch.points_in_use)) {
        Lanes separation = part.load(point.separation);
        // What has been crushed does not spring back.
        if (batch.has_rules)
            separation = choose(splat(0) < part.load(batch.crush_depth), most(separation, splat(0)), separation);
        load = capped_sum(load, rows.solve<Pass>(context, point, part.load(point.mass), separation, point.row.impulse));
    }
    if (batch.has_rules) load = rows.apply_rules<Pass>(context, load);
    rows.finish();
    solve_friction(batch, bodies, load);
    bodies.write(context, batch);

    if constexpr (Pass == SolvePass::kRelax) {
        for (std::size_t index = 0; index < batch.points_in_use; ++index) {
            LaneArray& total = batch.points[index].total;
            part.store(capped_sum(part.load(total), point_impulse(batch, part, index)), total);
        }
        if (!batch.has_rules) return;
        const Lanes budget = part.load(batch.budget);
        part.store(choose(budget < splat(ContactBatch::kUnlimited), most(budget - load, splat(0)), budget),
                   batch.budget);
    }
}

// After the substeps, each point that was stopped gets its rebound speed.
CRUMPLE_LANE_INLINE void bounce(const KernelContext& context, ContactBatch& batch, Part part) {
    if (!batch.has_restitution) return;
    constexpr int kIterations = 6;
    Couple bodies(context.velocities, batch, part);
    NormalRows rows(batch, bodies);
    std::array<LaneArray, kMaxContactPoints> impulses{};
    for (int iteration = 0; iteration < kIterations; ++iteration) {
        for (std::size_t index = 0; index < batch.points_in_use; ++index) {
            const PointArrays& point = batch.points[index];
            const Lanes rebound = part.load(batch.rebound[index]);
            const Lanes mass = choose(splat(0) < rebound, part.load(point.mass), splat(0));
            rows.set(point, impulses[index], part.load(impulses[index]) + times(rebound - rows.speed(point), mass));
        }
    }
    rows.finish();
    bodies.write(context, batch);
    for (std::size_t index = 0; index < batch.points_in_use; ++index) {
        PointArrays& point = batch.points[index];
        const Lanes impulse = part.load(impulses[index]);
        part.store(capped_sum(part.load(point.total), impulse), point.total);
        // It is leaving, so there is nothing to start the next tick with.
        part.store(choose(splat(0) < impulse, splat(0), part.load(point.row.impulse)), point.row.impulse);
    }
}
