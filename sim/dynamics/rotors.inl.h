// Quaternions on lanes, and the turning of jointed bodies. Part of kernels.inl.h.

CRUMPLE_LANE_INLINE Quad load_quat(Part part, const LaneArray4& arrays) {
    return {part.load(arrays[0]), part.load(arrays[1]), part.load(arrays[2]), part.load(arrays[3])};
}

CRUMPLE_LANE_INLINE Lanes3 negated(const Lanes3& v) { return {negated(v.x), negated(v.y), negated(v.z)}; }
CRUMPLE_LANE_INLINE Quad inverted(const Quad& q) { return {negated(q.x), negated(q.y), negated(q.z), q.w}; }

/// Rotates by b, then by a.
CRUMPLE_LANE_INLINE Quad composed(const Quad& a, const Quad& b) {
    return {rounded<kRatioBits>(product(a.w, b.x) + product(a.x, b.w) + product(a.y, b.z) - product(a.z, b.y)),
            rounded<kRatioBits>(product(a.w, b.y) - product(a.x, b.z) + product(a.y, b.w) + product(a.z, b.x)),
            rounded<kRatioBits>(product(a.w, b.z) + product(a.x, b.y) - product(a.y, b.x) + product(a.z, b.w)),
            rounded<kRatioBits>(product(a.w, b.w) - inner(vector_of(a), vector_of(b)))};
}

/// v + 2 (w t + q x t), with t = q x v. The second term may wrap, and the sum then wraps back.
CRUMPLE_LANE_INLINE Lanes3 rotated(const Quad& q, const Lanes3& v) {
    const Lanes3 t = crossed(vector_of(q), v);
    return v + (product(t, q.w) + cross_products(vector_of(q), t)).rounded_to<kRatioBits - 1>();
}

/// Three vectors: the rows of a matrix, or its columns.
struct Lanes33 {
    Lanes3 x, y, z;

    CRUMPLE_LANE_INLINE Lanes33 transposed() const { return {{x.x, y.x, z.x}, {x.y, y.y, z.y}, {x.z, y.z, z.z}}; }
    /// The product of each with a vector.
    template <int Bits = kRatioBits>
    CRUMPLE_LANE_INLINE Lanes3 dotted(const Lanes3& v) const {
        return Sum3{inner(x, v), inner(y, v), inner(z, v)}.rounded_to<Bits>();
    }
};

CRUMPLE_LANE_INLINE Lanes33 symmetric(const Lanes3& on, const Lanes3& off) {
    return {{on.x, off.z, off.y}, {off.z, on.y, off.x}, {off.y, off.x, on.z}};
}

/// The images of the three axes.
CRUMPLE_LANE_INLINE Lanes33 axes_of(const Quad& q) {
    constexpr int kBits = kRatioBits - 1;
    const Sum xx = product(q.x, q.x), yy = product(q.y, q.y), zz = product(q.z, q.z);
    const Sum xy = product(q.x, q.y), xz = product(q.x, q.z), yz = product(q.y, q.z);
    const Sum wx = product(q.w, q.x), wy = product(q.w, q.y), wz = product(q.w, q.z);
    const Lanes one = splat(kOne);
    return {{one - rounded<kBits>(yy + zz), rounded<kBits>(xy + wz), rounded<kBits>(xz - wy)},
            {rounded<kBits>(xy - wz), one - rounded<kBits>(xx + zz), rounded<kBits>(yz + wx)},
            {rounded<kBits>(xz + wy), rounded<kBits>(yz - wx), one - rounded<kBits>(xx + yy)}};
}

/// A spin times a Ratio for each m/s, held within a bound. It is first compared at 8 bits coarser, where it fits.
CRUMPLE_LANE_INLINE Lanes angle_of(Lanes spin, Lanes per_speed, Ratio bound) {
    const Sum whole = product(spin, per_speed);
    const Lanes coarse = rounded<Speed::kFractionBits + 8>(whole);
    const Lanes limit = splat(bound.raw >> 8);
    return choose(size_of(coarse) < limit, rounded<Speed::kFractionBits>(whole), shift_up<8>(within(coarse, limit)));
}

CRUMPLE_LANE_INLINE Lanes3 angle_of(const Lanes3& spin, Lanes per_speed, Ratio bound) {
    return {angle_of(spin.x, per_speed, bound), angle_of(spin.y, per_speed, bound), angle_of(spin.z, per_speed, bound)};
}

constexpr Ratio kMostQuarterTurn = 0.8_ratio;

/// From the series of the sine and cosine of a quarter of the angle, which are then doubled.
CRUMPLE_LANE_INLINE Quad rotation_of(const Lanes3& quarter) {
    const Lanes square = rounded<kRatioBits>(inner(quarter, quarter));
    const Lanes one = splat(kOne);
    const Lanes sine_share = one - times(square, splat(kOne / 6) - times(square, splat(kOne / 120)));
    const Lanes cosine =
        one - times(square, splat(kOne / 2) - times(square, splat(kOne / 24) - times(square, splat(kOne / 720))));
    const Lanes3 vector = times<kRatioBits - 1>(quarter, times(sine_share, cosine));
    return {vector.x, vector.y, vector.z, times<kRatioBits - 1>(cosine, cosine) - one};
}

/// One step of Newton's method, for a length that is near 1.
CRUMPLE_LANE_INLINE Quad renormalised(const Quad& q) {
    const Lanes scale =
        splat(kOne / 2 * 3) - rounded<kRatioBits + 1>(inner(vector_of(q), vector_of(q)) + product(q.w, q.w));
    return {times(q.x, scale), times(q.y, scale), times(q.z, scale), times(q.w, scale)};
}

/// The change of spin in half a substep, by Euler's equations. Past half a radian in a substep a body precesses more
/// slowly than it should, which keeps the iteration below convergent.
CRUMPLE_LANE_INLINE Lanes3 half_precession(const RotorBatch& batch, Part part, const Lanes3& spin) {
    const Lanes3 quarter = angle_of(spin, part.load(batch.quarter_turn), kMostQuarterTurn);
    const Lanes3 held = times(quarter, fit_within(largest_of(quarter), splat(0), splat(kOne / 8)));
    const Lanes3 imbalance = part.load(batch.imbalance);
    return {times<kRatioBits - 1>(times(imbalance.x, held.y), spin.z),
            times<kRatioBits - 1>(times(imbalance.y, held.z), spin.x),
            times<kRatioBits - 1>(times(imbalance.z, held.x), spin.y)};
}

CRUMPLE_LANE_INLINE Lanes3 spin_of(const KernelContext& context, const RotorBatch& batch, Part part) {
    return vector_of(gather(BodyAddress<Screw<Speed>>{context.velocities, &batch.body[part.first], kQuadBytes}));
}

CRUMPLE_LANE_INLINE void set_spin(const KernelContext& context, const RotorBatch& batch, Part part,
                                  const Lanes3& spin) {
    Screw<Speed> discard;
    scatter({spin.x, spin.y, spin.z, splat(0)}, Destination<Screw<Speed>>{context.velocities, &batch.body[part.first],
                                                                          context.first_dynamic, &discard, kQuadBytes});
}

CRUMPLE_LANE_INLINE void write_pose(RotorPose* poses, const RotorBatch& batch, Part part, const Quad& rotation,
                                    const Lanes33& axes) {
    const Lanes3 own = part.load(batch.inverse_inertia);
    const Lanes33 rows = axes.transposed();
    const Lanes33 weighted = Lanes33{times(axes.x, own.x), times(axes.y, own.y), times(axes.z, own.z)}.transposed();
    const Lanes3 on =
        Sum3{inner(weighted.x, rows.x), inner(weighted.y, rows.y), inner(weighted.z, rows.z)}.rounded_to<kRatioBits>();
    const Lanes3 off =
        Sum3{inner(weighted.y, rows.z), inner(weighted.z, rows.x), inner(weighted.x, rows.y)}.rounded_to<kRatioBits>();
    RotorPose discard;
    const std::int32_t* indices = &batch.body[part.first];
    scatter({on.x, on.y, on.z, splat(0)}, Destination<RotorPose>{poses, indices, 1, &discard, 0});
    scatter({off.x, off.y, off.z, splat(0)}, Destination<RotorPose>{poses, indices, 1, &discard, kQuadBytes});
    scatter(rotation, Destination<RotorPose>{poses, indices, 1, &discard, offsetof(RotorPose, rotation)});
}

CRUMPLE_LANE_INLINE void place_rotors(const KernelContext& /*context*/, RotorPose* poses, RotorBatch& batch,
                                      Part part) {
    const Quad rotation = load_quat(part, batch.rotation);
    write_pose(poses, batch, part, rotation, axes_of(rotation));
}

// Joints must see the spin that a body has halfway through its move, or they would take its precession for an error,
// and take energy away with it.
CRUMPLE_LANE_INLINE void lead_rotors(const KernelContext& context, RotorPose* /*poses*/, RotorBatch& batch, Part part) {
    if (!batch.has_imbalance) return;
    const Lanes33 axes = axes_of(load_quat(part, batch.rotation));
    const Lanes3 spin = spin_of(context, batch, part);
    const Lanes3 lead = half_precession(batch, part, axes.dotted(spin));
    part.store(lead, batch.lead);
    set_spin(context, batch, part, spin + axes.transposed().dotted(lead));
}

// Precession is by the implicit midpoint rule, which keeps the energy. The lead was its first guess. Stopping after two
// more leaves an error of the fourth order that takes energy away, where one more would leave one that adds it.
CRUMPLE_LANE_INLINE void turn_rotors(const KernelContext& context, RotorPose* poses, RotorBatch& batch, Part part) {
    const Lanes3 spin = spin_of(context, batch, part);
    const Quad turn = rotation_of(angle_of(spin, part.load(batch.quarter_turn), kMostQuarterTurn));
    const Quad rotation = renormalised(composed(turn, load_quat(part, batch.rotation)));
    part.store(rotation.x, batch.rotation[0]);
    part.store(rotation.y, batch.rotation[1]);
    part.store(rotation.z, batch.rotation[2]);
    part.store(rotation.w, batch.rotation[3]);
    const Lanes33 axes = axes_of(rotation);
    write_pose(poses, batch, part, rotation, axes);
    if (!batch.has_imbalance) return;

    // A turn about the spin leaves the spin's parts along the body's axes as they were.
    const Lanes3 own = axes.dotted(spin);
    const Lanes3 lead = part.load(batch.lead);
    const Lanes3 half = half_precession(batch, part, own - lead + half_precession(batch, part, own));
    set_spin(context, batch, part, spin + axes.transposed().dotted(half + half - lead));
}
