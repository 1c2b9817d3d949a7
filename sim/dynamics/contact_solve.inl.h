// The passes over the rows. Part of kernels.inl.h.

// Solving each point once, in turn, leaves a box that lands flat with a spin. So the points are iterated until they
// agree. That needs only their couplings: the bodies' velocities are read once before, and changed once after.
template <std::size_t Points>
struct NormalRows {
    static constexpr int kMostIterations = 12;
    // A lane stops on its own figures alone, so the width of the vector cannot change its result.
    static constexpr Speed kSettled = 0.002_mps;
    static constexpr Displacement kArrived = to<Displacement>(0.001_m);

    struct Row {
        /// How much faster than it should the point moves apart, with the first impulse applied.
        Lanes error;
        Lanes mass;
        Lanes firmness;
        Lanes first_impulse;
        Lanes impulse;
    };

    ContactBatch& batch;
    BodyPair& bodies;
    std::array<Row, Points> rows;

    CRUMPLE_LANE_INLINE NormalRows(ContactBatch& contacts, BodyPair& velocities) : batch(contacts), bodies(velocities) {
        const Lanes linear = bodies.linear_along(batch.normal);
        CRUMPLE_UNROLL
        for (std::size_t index = 0; index < Points; ++index) {
            const PointArrays& point = batch.points[index];
            const Lanes impulse = bodies.part.load(point.row.impulse);
            rows[index] = {linear + bodies.angular_along(point.row), bodies.part.load(point.mass), splat(kOne), impulse,
                           impulse};
        }
    }

    /// For a set of rows other than the points' own, which only some lanes have.
    CRUMPLE_LANE_INLINE void start_from(std::size_t index, Lanes impulse, Mask is_used) {
        Row& row = rows[index];
        row.first_impulse = row.impulse = impulse;
        row.mass = choose(is_used, row.mass, splat(0));
    }

    /// A point that is apart may close its gap and no more. One that overlaps is a stiff, damped spring.
    template <SolvePass Pass>
    CRUMPLE_LANE_INLINE void aim(const KernelContext& context, std::size_t index, Lanes separation) {
        constexpr int kBits = Tuning::kFractionBits + Displacement::kFractionBits - Speed::kFractionBits;
        Row& row = rows[index];
        const Lanes gap = within(separation, splat(context.widest_gap.raw));
        if constexpr (Pass == SolvePass::kBiased) {
            const ContactSoftness& softness =
                batch.is_against_immobile ? context.against_immobile : context.between_dynamic;
            const Mask overlaps = gap < splat(0);
            const Lanes rate = choose(overlaps, splat(softness.bias_rate.raw), splat(context.substep_rate.raw));
            row.error = row.error + most(times<kBits>(gap, rate), splat(-kMaxPush.raw));
            row.firmness = choose(overlaps, splat(softness.firmness.raw), splat(kOne));
        } else {
            // Slowing a point that has not arrived is for the next substep, or a bounce would start in mid-air.
            const Lanes room = choose(gap < splat(kArrived.raw), most(gap, splat(0)), splat(context.widest_gap.raw));
            row.error = row.error + times<kBits>(room, splat(context.substep_rate.raw));
        }
    }

    CRUMPLE_LANE_INLINE Lanes change(std::size_t index) const {
        return rows[index].impulse - rows[index].first_impulse;
    }

    /// The impulse that suits one point, given the others': a step of projected Gauss-Seidel. Their changes add
    /// k_ij dp_j to its speed, and p = max(0, (p_0 - error / k_ii) firmness).
    CRUMPLE_LANE_INLINE Lanes best_impulse(std::size_t index) const {
        const Row& row = rows[index];
        Lanes error = row.error;
        if constexpr (Points > 1) {
            Sum others = product(splat(0), splat(0));
            CRUMPLE_UNROLL
            for (std::size_t other = 0; other < Points; ++other) {
                if (other != index)
                    others = others +
                             product(bodies.part.load(batch.couplings[coupling_index(index, other)]), change(other));
            }
            error = error + rounded<kInverseInertiaBits>(others);
        }
        const Lanes impulse = times(row.first_impulse - times(error, row.mass), row.firmness);
        return least(most(impulse, splat(0)), splat(ContactBatch::kUnlimited));
    }

    CRUMPLE_LANE_INLINE void solve() {
        Mask is_unsettled = splat(0) < splat(1);
        for (int iteration = 0; iteration < kMostIterations && any(is_unsettled); ++iteration) {
            Lanes largest_step = splat(0);
            CRUMPLE_UNROLL
            for (std::size_t index = 0; index < Points; ++index) {
                const Lanes impulse = choose(is_unsettled, best_impulse(index), rows[index].impulse);
                largest_step = most(largest_step, size_of(impulse - rows[index].impulse));
                rows[index].impulse = impulse;
            }
            if constexpr (Points == 1) return;
            is_unsettled = splat(kSettled.raw) < largest_step;
        }
    }

    CRUMPLE_LANE_INLINE Lanes sum() const {
        Lanes total = rows[0].impulse;
        CRUMPLE_UNROLL
        for (std::size_t index = 1; index < Points; ++index) total = capped_sum(total, rows[index].impulse);
        return total;
    }

    /// Scales the impulses alike, so that a limit does not move the centre of the push. Returns their new sum.
    CRUMPLE_LANE_INLINE Lanes limit(Lanes most_allowed) {
        const Lanes scale = fit_within(sum(), splat(0), most_allowed);
        for (Row& row : rows) row.impulse = times(row.impulse, scale);
        return sum();
    }

    CRUMPLE_LANE_INLINE void apply() const {
        SpinSums spins(bodies.part, batch.points[0].row, change(0));
        Lanes pushed = change(0);
        CRUMPLE_UNROLL
        for (std::size_t index = 1; index < Points; ++index) {
            spins.add(batch.points[index].row, change(index));
            pushed = pushed + change(index);
        }
        bodies.spin(spins);
        bodies.push(batch, times(bodies.part.load(batch.normal), pushed));
    }

    CRUMPLE_LANE_INLINE void apply_and_store() const {
        apply();
        CRUMPLE_UNROLL
        for (std::size_t index = 0; index < Points; ++index)
            bodies.part.store(rows[index].impulse, batch.points[index].row.impulse);
    }
};

CRUMPLE_LANE_INLINE Sum3 in_tangent_plane(const ContactBatch& batch, Part part, Lanes along_u, Lanes along_v) {
    return product(part.load(batch.tangents[0]), along_u) + product(part.load(batch.tangents[1]), along_v);
}

// Once in each substep.
CRUMPLE_LANE_INLINE Lanes sliding_speed(ContactBatch& batch, const BodyPair& bodies, std::size_t tangent) {
    const Lanes speed = bodies.linear_along(batch.tangents[tangent]) + bodies.angular_along(batch.sliding[tangent]);
    if (!batch.has_slip) return speed;
    const Lanes slip = bodies.part.load(batch.slip[tangent]);
    bodies.part.store(slip + bodies.part.load(batch.slip_step[tangent]), batch.slip[tangent]);
    return speed - slip;
}

CRUMPLE_LANE_INLINE Lanes impulse_to_stop(const BodyPair& bodies, const RowArrays& row, const LaneArray& mass) {
    return within(bodies.part.load(row.impulse) - times(bodies.angular_along(row), bodies.part.load(mass)),
                  splat(ContactBatch::kUnlimited));
}

CRUMPLE_LANE_INLINE void set_angular_impulse(BodyPair& bodies, RowArrays& row, Lanes impulse) {
    bodies.spin({bodies.part, row, impulse - bodies.part.load(row.impulse)});
    bodies.part.store(impulse, row.impulse);
}

// Its torque is at most the resistance, times the load, times the radius. It also stops a ball that spins on the spot.
CRUMPLE_LANE_INLINE void solve_rolling(ContactBatch& batch, BodyPair& bodies, Lanes load) {
    const Lanes limit = times<Tuning::kFractionBits>(load, bodies.part.load(batch.rolling_resistance));
    const Lanes u = impulse_to_stop(bodies, batch.rolling[0], batch.rolling_masses[0]);
    const Lanes v = impulse_to_stop(bodies, batch.rolling[1], batch.rolling_masses[0]);
    const Lanes scale = fit_within(u, v, limit);
    set_angular_impulse(bodies, batch.rolling[0], times(u, scale));
    set_angular_impulse(bodies, batch.rolling[1], times(v, scale));
    set_angular_impulse(bodies, batch.rolling[2],
                        within(impulse_to_stop(bodies, batch.rolling[2], batch.rolling_masses[1]), limit));
}

CRUMPLE_LANE_INLINE void solve_friction(ContactBatch& batch, BodyPair& bodies, Lanes load) {
    const Part part = bodies.part;
    const Lanes unlimited = splat(ContactBatch::kUnlimited);
    // The load times the friction can be 100 times too large for a Speed, so it is first compared at 8 bits coarser.
    static_assert(limits::kFriction <= Tuning::of(1 << 8));
    const Sum grip = product(load, part.load(batch.friction));
    const Mask fits = rounded<Tuning::kFractionBits + 8>(grip) < shift_down<8>(unlimited);
    const Lanes limit = choose(fits, rounded<Tuning::kFractionBits>(grip), unlimited);

    if (batch.has_rolling) solve_rolling(batch, bodies, load);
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
    Lanes u = within(old_u - times(sliding_speed(batch, bodies, 0), mass), unlimited);
    Lanes v = within(old_v - times(sliding_speed(batch, bodies, 1), mass), unlimited);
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
    if (batch.has_rolling) {
        for (const RowArrays& row : batch.rolling) spins.add(row, part.load(row.impulse));
    }
    Lanes pushed = splat(0);
    for (std::size_t index = 0; index < batch.points_in_use; ++index) {
        const Lanes impulse = point_impulse(batch, part, index);
        spins.add(batch.points[index].row, impulse);
        pushed = pushed + impulse;
    }
    BodyPair bodies(context.velocities, batch, part);
    bodies.spin(spins);
    bodies.push(
        batch,
        (product(part.load(batch.normal), pushed) + in_tangent_plane(batch, part, u, v)).rounded_to<kRatioBits>());
    bodies.write(context, batch);
}

// To first order in the turn, which is exact for a ball and close enough for one tick of anything else.
CRUMPLE_LANE_INLINE void update_separations(const KernelContext& context, ContactBatch& batch, Part part) {
    const BodyPair movements(context.movements, batch, part);
    const Lanes linear = movements.linear_along(batch.normal);
    for (PointArrays& point : std::span(batch.points).first(batch.points_in_use)) {
        part.store(part.load(point.first_separation) + linear + movements.angular_along(point.row), point.separation);
    }
}

// The points' rows under the crush force, then a second set that ends the crush at its depth, all within the cap.
template <SolvePass Pass>
Lanes solve_with_rules(const KernelContext& context, ContactBatch& batch, BodyPair& bodies) {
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
CRUMPLE_LANE_INLINE Lanes solve_points(const KernelContext& context, ContactBatch& batch, BodyPair& bodies) {
    if (batch.has_rules) {
        // On a copy, so that the usual case can keep the velocities in registers.
        BodyPair ruled = bodies;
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
    BodyPair bodies(context.velocities, batch, part);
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
    BodyPair bodies(context.velocities, batch, part);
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
