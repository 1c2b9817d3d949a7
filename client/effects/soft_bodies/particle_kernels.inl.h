// particle_kernels.cpp includes this once for each width, in a namespace that has `Floats`, a register of kWidth
// floats, and `load_runs` and `store_runs`. CRUMPLE_KERNEL names the instructions that a function may use.
// NOLINTBEGIN(misc-definitions-in-headers)

struct Points {
    Floats x;
    Floats y;
    Floats z;
};

CRUMPLE_KERNEL inline Floats load(const float* from) {
    Floats v;
    std::memcpy(&v, from, sizeof v);
    return v;
}
CRUMPLE_KERNEL inline void store(float* to, const Floats& v) { std::memcpy(to, &v, sizeof v); }
CRUMPLE_KERNEL inline Points load(const VectorView& from, std::uint32_t slot) {
    return {load(from.x + slot), load(from.y + slot), load(from.z + slot)};
}
CRUMPLE_KERNEL inline void store(const VectorView& to, std::uint32_t slot, const Points& v) {
    store(to.x + slot, v.x);
    store(to.y + slot, v.y);
    store(to.z + slot, v.z);
}
CRUMPLE_KERNEL inline Points plus(const Points& a, const Points& b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
CRUMPLE_KERNEL inline Points minus(const Points& a, const Points& b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
CRUMPLE_KERNEL inline Points times(const Points& a, const Floats& by) { return {a.x * by, a.y * by, a.z * by}; }
CRUMPLE_KERNEL inline Floats inner(const Points& a, const Points& b) { return a.x * b.x + a.y * b.y + a.z * b.z; }

/// Moves the ends of a batch's edges from `lane` on.
template <bool kIsFirstPass>
CRUMPLE_KERNEL inline void pull_edges(const EdgePass& pass, EdgeBatch& batch, std::uint32_t lane, Points& a,
                                      Points& b) {
    // (d^2 - l^2) / (d^2 + l^2) is the strain to first order. It needs no root, and stays within 1 at any distance.
    constexpr float kBothPinned = 1e-6F;
    const Points apart = minus(b, a);
    const Floats squared = inner(apart, apart);
    const Floats length_squared = load(&batch.length_squared[lane]);
    const Floats inverse_mass_a = load(&batch.inverse_mass_a[lane]);
    const Floats inverse_mass_b = load(&batch.inverse_mass_b[lane]);
    const Floats sum = squared + length_squared;
    const Floats softness = load(&batch.compliance[lane]) * pass.inverse_seconds_squared;
    const Floats resistance = sum * (inverse_mass_a + inverse_mass_b + softness + kBothPinned);
    const Floats pull = (kIsFirstPass ? pass.relaxation * (squared - length_squared)
                                      : squared - length_squared - softness * load(&batch.pull[lane]) * sum) /
                        resistance;
    if constexpr (kIsFirstPass) store(&batch.pull[lane], pull);
    a = plus(a, times(apart, pull * inverse_mass_a));
    b = minus(b, times(apart, pull * inverse_mass_b));
}

CRUMPLE_KERNEL inline Points load_end(const VectorView& from, const std::uint32_t* firsts) {
    return {load_runs(from.x, firsts), load_runs(from.y, firsts), load_runs(from.z, firsts)};
}
CRUMPLE_KERNEL inline void store_end(const VectorView& to, const std::uint32_t* firsts, const Points& v) {
    store_runs(to.x, firsts, v.x);
    store_runs(to.y, firsts, v.y);
    store_runs(to.z, firsts, v.z);
}

template <std::size_t... kLane>
CRUMPLE_KERNEL inline Points gather(const VectorView& from, const std::uint32_t* slots, std::index_sequence<kLane...>) {
    return {Floats{from.x[slots[kLane]]...}, Floats{from.y[slots[kLane]]...}, Floats{from.z[slots[kLane]]...}};
}
CRUMPLE_KERNEL inline void scatter(const VectorView& to, const std::uint32_t* slots, const Points& v) {
#pragma GCC unroll 8
    for (std::uint32_t lane = 0; lane < kWidth; ++lane) {
        const std::uint32_t slot = slots[lane];
        to.x[slot] = v.x[lane];
        to.y[slot] = v.y[lane];
        to.z[slot] = v.z[lane];
    }
}

// These two work on copies of what they are given, which no store can be thought to change.
template <bool kIsFirstPass>
CRUMPLE_KERNEL void solve_edges(const EdgePass& given) {
    const EdgePass pass = given;
    EdgeBatch* batch = pass.batches;
    for (const RunEnds ends : pass.runs) {
#pragma GCC unroll 2
        for (std::uint32_t lane = 0; lane < EdgeBatch::kEdges; lane += kWidth) {
            Points a = load_end(pass.positions, &ends.a[lane / kLanes]);
            Points b = load_end(pass.positions, &ends.b[lane / kLanes]);
            pull_edges<kIsFirstPass>(pass, *batch, lane, a, b);
            store_end(pass.positions, &ends.a[lane / kLanes], a);
            store_end(pass.positions, &ends.b[lane / kLanes], b);
        }
        ++batch;
    }
    for (const EdgeEnds& ends : pass.scattered) {
        for (std::uint32_t lane = 0; lane < EdgeBatch::kEdges; lane += kWidth) {
            Points a = gather(pass.positions, &ends.a[lane], std::make_index_sequence<kWidth>{});
            Points b = gather(pass.positions, &ends.b[lane], std::make_index_sequence<kWidth>{});
            pull_edges<kIsFirstPass>(pass, *batch, lane, a, b);
            scatter(pass.positions, &ends.a[lane], a);
            scatter(pass.positions, &ends.b[lane], b);
        }
        ++batch;
    }
}

template <bool kIsFirstSubstep>
CRUMPLE_KERNEL void predict(const ParticleStep& given) {
    const ParticleStep step = given;
    const Floats one = Floats{} + 1;
    const Points fall{one * step.fall[0], one * step.fall[1], one * step.fall[2]};
    for (std::uint32_t slot = 0; slot < step.slots; slot += kWidth) {
        const Points start = load(step.positions, slot);
        const Points velocity = kIsFirstSubstep ? load(step.velocities, slot)
                                                : times(minus(start, load(step.previous, slot)), one * step.rate);
        const Points relative = minus(load(step.air, slot), velocity);
        const Points normal = load(step.facing, slot);
        const Points drag = plus(times(relative, load(step.skin_drag + slot)),
                                 times(normal, inner(relative, normal) * load(step.normal_drag + slot)));
        store(step.previous, slot, start);
        store(step.positions, slot, plus(start, times(plus(plus(velocity, drag), fall), one * step.seconds)));
    }
    for (const DistanceLimits::View limit : step.limits) {
        for (std::uint32_t slot = 0; slot < step.slots; slot += kWidth) {
            const Points anchor = plus(load(limit.anchors, slot), load(limit.steps, slot));
            const Points position = load(step.positions, slot);
            const Points away = minus(position, anchor);
            const Floats share = load(limit.lengths + slot) / square_roots(inner(away, away) + 1e-20F);
            store(limit.anchors, slot, anchor);
            store(step.positions, slot, minus(position, times(away, 1 - (one < share ? one : share))));
        }
    }
}

constexpr ParticleKernels kKernels{solve_edges<true>, solve_edges<false>, predict<true>, predict<false>};

// NOLINTEND(misc-definitions-in-headers)
