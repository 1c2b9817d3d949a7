// The passes over the rows. Part of kernels.inl.h.

#include "sim/dynamics/normal_rows.inl.h"

CRUMPLE_LANE_INLINE Sum3 in_tangent_plane(const ContactBatch& batch, Part part, Lanes along_u, Lanes along_v) {
    return product(part.load(batch.tangents[0]), along_u) + product(part.load(batch.tangents[1]), along_v);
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
        bodies.spin({part, batch.twisting, twist - old_twist});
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
    SpinSums spins(part, batch.sliding[0], u - old_u);
    spins.add(batch.sliding[1], v - old_v);
    bodies.spin(spins);
    bodies.push(batch, in_tangent_plane(batch, part, u - old_u, v - old_v).rounded_to<kRatioBits>());
}

CRUMPLE_LANE_INLINE Lanes point_impulse(const ContactBatch& batch, Part part, std::size_t index) {
    const Lanes impulse = part.load(batch.points[index].row.impulse);
    return batch.has_rules ? capped_sum(impulse, part.load(batch.stop_impulse[index])) : impulse;
}

CRUMPLE_LANE_INLINE void warm_start(const KernelContext& context, ContactBatch& batch, Part part) {
    const Lanes u = part.load(batch.sliding[0].impulse);
    const Lanes v = part.load(batch.sliding[1].impulse);
    SpinSums spins(part, batch.sliding[0], u);
    spins.add(batch.sliding[1], v);
    if (batch.points_in_use > 1) spins.add(batch.twisting, part.load(batch.twisting.impulse));
    Lanes pushed = splat(0);
    for (std::size_t index = 0; index < batch.points_in_use; ++index) {
        const Lanes impulse = point_impulse(batch, part, index);
        spins.add(batch.points[index].row, impulse);
        pushed = pushed + impulse;
    }
    Couple bodies(context.velocities, batch, part);
    bodies.spin(spins);
    bodies.push(
        batch,
        (product(part.load(batch.normal), pushed) + in_tangent_plane(batch, part, u, v)).rounded_to<kRatioBits>());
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

// The points' rows under the crush force, then a second set that ends the crush at its depth, all within the cap.
template <SolvePass Pass>
Lanes solve_with_rules(const KernelContext& context, ContactBatch& batch, Couple& bodies) {
    const Part part = bodies.part;
    const Lanes budget = part.load(batch.budget);
    const Lanes depth = part.load(batch.crush_depth);
    const Mask crushes = splat(0) < depth;
    NormalRows<kMaxContactPoints> rows(batch, bodies);
    for (std::size_t index = 0; index < kMaxContactPoints; ++index) {
        // What has been crushed does not spring back.
        const Lanes separation = part.load(batch.points[index].separation);
        rows.aim<Pass>(context, index, choose(crushes, most(separation, splat(0)), separation));
    }
    rows.solve();
    const Lanes load = rows.limit(least(budget, part.load(batch.crush_impulse)));
    rows.apply_and_store();
    if (!any(crushes)) return load;

    NormalRows<kMaxContactPoints> stops(batch, bodies);
    for (std::size_t index = 0; index < kMaxContactPoints; ++index) {
        stops.start_from(index, part.load(batch.stop_impulse[index]), crushes);
        stops.aim<Pass>(context, index, part.load(batch.points[index].separation) + depth);
    }
    stops.solve();
    const Lanes stop_load = stops.limit(most(budget - load, splat(0)));
    stops.apply();
    for (std::size_t index = 0; index < kMaxContactPoints; ++index)
        part.store(stops.rows[index].impulse, batch.stop_impulse[index]);
    return capped_sum(load, stop_load);
}

// Returns the sum of the points' impulses.
template <SolvePass Pass, std::size_t Points>
CRUMPLE_LANE_INLINE Lanes solve_points(const KernelContext& context, ContactBatch& batch, Couple& bodies) {
    if (batch.has_rules) {
        // On a copy, so that the usual case can keep the velocities in registers.
        Couple ruled = bodies;
        const Lanes load = solve_with_rules<Pass>(context, batch, ruled);
        bodies = ruled;
        return load;
    }
    NormalRows<Points> rows(batch, bodies);
    CRUMPLE_UNROLL
    for (std::size_t index = 0; index < Points; ++index)
        rows.template aim<Pass>(context, index, bodies.part.load(batch.points[index].separation));
    rows.solve();
    rows.apply_and_store();
    return rows.sum();
}

template <SolvePass Pass>
CRUMPLE_LANE_INLINE void solve(const KernelContext& context, ContactBatch& batch, Part part) {
    if constexpr (Pass == SolvePass::kRelax) update_separations(context, batch, part);
    Couple bodies(context.velocities, batch, part);
    const Lanes load = batch.points_in_use == 1 ? solve_points<Pass, 1>(context, batch, bodies)
                                                : solve_points<Pass, kMaxContactPoints>(context, batch, bodies);
    // Friction acts on true speeds only. In the biased pass, its impulse from the last substep stands in.
    if constexpr (Pass == SolvePass::kRelax) solve_friction(batch, bodies, load);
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
    Couple bodies(context.velocities, batch, part);
    NormalRows<kMaxContactPoints> rows(batch, bodies);
    for (std::size_t index = 0; index < kMaxContactPoints; ++index) {
        const Lanes rebound = part.load(batch.rebound[index]);
        rows.start_from(index, splat(0), splat(0) < rebound);
        rows.rows[index].error = rows.rows[index].error - rebound;
    }
    rows.solve();
    rows.apply();
    bodies.write(context, batch);
    for (std::size_t index = 0; index < kMaxContactPoints; ++index) {
        PointArrays& point = batch.points[index];
        const Lanes impulse = rows.rows[index].impulse;
        part.store(capped_sum(part.load(point.total), impulse), point.total);
        // It is leaving, so there is nothing to start the next tick with.
        part.store(choose(splat(0) < impulse, splat(0), part.load(point.row.impulse)), point.row.impulse);
    }
}
