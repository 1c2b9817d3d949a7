// Solves the points of a manifold together. Part of kernels.inl.h.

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
    Couple& bodies;
    std::array<Row, Points> rows;

    CRUMPLE_LANE_INLINE NormalRows(ContactBatch& contacts, Couple& velocities) : batch(contacts), bodies(velocities) {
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

    /// The impulse that suits one point, given the others'.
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
            error = error + rounded<kAgilityBits>(others);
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
