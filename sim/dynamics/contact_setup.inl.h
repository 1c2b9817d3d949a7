// Turns manifolds into rows, once for each round. Part of kernels.inl.h.

// One body's inverse inertia, times its share of the pair's inverse mass.
struct Response {
    Lanes3 diagonal;
    Lanes3 off_diagonal;

    CRUMPLE_LANE_INLINE Response(const Screws& inverse_inertia, Lanes share)
        : diagonal(times(inverse_inertia.linear, share)), off_diagonal(times(inverse_inertia.angular, share)) {}

    CRUMPLE_LANE_INLINE Lanes3 to(const Lanes3& torque) const {
        return {rounded<kRatioBits>(inner({diagonal.x, off_diagonal.z, off_diagonal.y}, torque)),
                rounded<kRatioBits>(inner({off_diagonal.z, diagonal.y, off_diagonal.x}, torque)),
                rounded<kRatioBits>(inner({off_diagonal.y, off_diagonal.x, diagonal.z}, torque))};
    }
};

struct RowMaker {
    Part part;
    Response a;
    Response b;

    /// Returns the angular part of the row's inverse mass, as an InverseInertia.
    CRUMPLE_LANE_INLINE Lanes fill(RowArrays& row, const Lanes3& torque_a, const Lanes3& torque_b,
                                   Lanes impulse) const {
        const Lanes3 spin_a = a.to(torque_a);
        const Lanes3 spin_b = b.to(torque_b);
        part.store(torque_a, row.torque_a);
        part.store(torque_b, row.torque_b);
        part.store(spin_a, row.spin_a);
        part.store(spin_b, row.spin_b);
        part.store(within(impulse, splat(ContactBatch::kUnlimited)), row.impulse);
        return most(rounded<kRatioBits>(inner(torque_a, spin_a) + inner(torque_b, spin_b)), splat(0));
    }
};

CRUMPLE_LANE_INLINE Lanes angular_coupling(Part part, const RowArrays& first, const RowArrays& second) {
    return rounded<kRatioBits>(inner(part.load(first.torque_a), part.load(second.spin_a)) +
                               inner(part.load(first.torque_b), part.load(second.spin_b)));
}

CRUMPLE_LANE_INLINE Quad gather_field(const ContactBatch& batch, Part part, std::size_t offset) {
    return gather(ManifoldAddress{&batch.manifolds[part.first], offset});
}

CRUMPLE_LANE_INLINE void prepare_friction(ContactBatch& batch, const RowMaker& maker, const Lanes3& normal,
                                          const Quad& impulses) {
    const Part part = maker.part;
    const Quad tangent = gather_field(batch, part, offsetof(Manifold, tangent));
    const Quad middle_a = gather_field(batch, part, offsetof(Manifold, middle_a));
    const Quad middle_b = gather_field(batch, part, offsetof(Manifold, middle_b));
    const Lanes3 u = vector_of(tangent);
    const Lanes3 v = crossed(normal, u);
    part.store(u, batch.tangents[0]);
    part.store(v, batch.tangents[1]);
    const Lanes along_u =
        maker.fill(batch.sliding[0], crossed(vector_of(middle_a), u), crossed(vector_of(middle_b), u), impulses.x);
    const Lanes along_v =
        maker.fill(batch.sliding[1], crossed(vector_of(middle_a), v), crossed(vector_of(middle_b), v), impulses.y);
    const Lanes coupling = angular_coupling(part, batch.sliding[0], batch.sliding[1]);
    // One mass for both directions, so that friction comes to point exactly against the sliding. By Gershgorin's
    // theorem,
    // the larger diagonal term plus the coupling bounds the 2 by 2 matrix's eigenvalues, so no step overshoots.
    static_assert(std::int64_t{InverseInertia::one().raw} + ContactBatch::kUnlimited + (1 << 29) < std::int64_t{1}
                                                                                                       << 31);
    const Lanes linear = splat(InverseInertia::one().raw);
    const Lanes angular =
        least(most(along_u, along_v), splat(ContactBatch::kUnlimited)) + least(size_of(coupling), splat(1 << 29));
    part.store(reciprocal(linear + angular), batch.sliding_mass);
    const Lanes twisting = maker.fill(batch.twisting, times(normal, middle_a.w), times(normal, middle_b.w), tangent.w);
    part.store(reciprocal(most(linear, twisting)), batch.twisting_mass);
}

CRUMPLE_LANE_INLINE Lanes fill_rolling_row(const ContactBatch& batch, const RowMaker& maker, RowArrays& row,
                                           const LaneArray3& axis) {
    const Part part = maker.part;
    return maker.fill(row, times(part.load(axis), part.load(batch.radius_a)),
                      times(part.load(axis), part.load(batch.radius_b)), part.load(row.impulse));
}

[[gnu::noinline]] void prepare_rolling(ContactBatch& batch, const RowMaker& maker) {
    const Part part = maker.part;
    const Lanes about_u = fill_rolling_row(batch, maker, batch.rolling[0], batch.tangents[0]);
    const Lanes about_v = fill_rolling_row(batch, maker, batch.rolling[1], batch.tangents[1]);
    const Lanes about_normal = fill_rolling_row(batch, maker, batch.rolling[2], batch.normal);
    // One mass for both tangents, as for sliding.
    const Lanes coupling = size_of(angular_coupling(part, batch.rolling[0], batch.rolling[1]));
    const Lanes one = splat(InverseInertia::one().raw);
    const Lanes both = least(most(about_u, about_v), splat(ContactBatch::kUnlimited)) + least(coupling, splat(1 << 29));
    part.store(reciprocal(most(one, both)), batch.rolling_masses[0]);
    part.store(reciprocal(most(one, about_normal)), batch.rolling_masses[1]);
}

CRUMPLE_LANE_INLINE void prepare(const KernelContext& context, ContactBatch& batch, Part part) {
    const Quad normal_and_friction = gather_field(batch, part, offsetof(Manifold, normal));
    const Quad impulses_and_shares = gather_field(batch, part, offsetof(Manifold, tangent_impulse));
    const Lanes3 normal = vector_of(normal_and_friction);
    part.store(normal, batch.normal);
    part.store(normal_and_friction.w, batch.friction);
    part.store(impulses_and_shares.z, batch.share_a);
    const RowMaker maker{part,
                         {gather_bodies(context.inverse_inertias, &batch.body_a[part.first]), impulses_and_shares.z},
                         {gather_bodies(context.inverse_inertias, &batch.body_b[part.first]), impulses_and_shares.w}};
    prepare_friction(batch, maker, normal, impulses_and_shares);
    if (batch.has_rolling) prepare_rolling(batch, RowMaker(maker));

    const BodyPair velocities(context.velocities, batch, part);
    const Lanes linear_speed = velocities.linear_along(batch.normal);
    for (std::size_t index = 0; index < batch.points_in_use; ++index) {
        PointArrays& point = batch.points[index];
        const std::size_t offset = offsetof(Manifold, points) + index * sizeof(ManifoldPoint);
        const Quad on_a = gather_field(batch, part, offset + offsetof(ManifoldPoint, arm_a));
        const Quad on_b = gather_field(batch, part, offset + offsetof(ManifoldPoint, arm_b));
        const Lanes angular =
            maker.fill(point.row, crossed(vector_of(on_a), normal), crossed(vector_of(on_b), normal), on_b.w);
        const Mask is_used = on_a.w < splat(ManifoldPoint::kUnused.raw);
        const Lanes separation = choose(is_used, on_a.w, splat(0));
        part.store(choose(is_used, reciprocal(splat(InverseInertia::one().raw) + angular), splat(0)), point.mass);
        part.store(separation, point.first_separation);
        part.store(separation, point.separation);
        part.store(splat(0), point.total);
        part.store(negated(linear_speed + velocities.angular_along(point.row)), batch.approach[index]);
        for (std::size_t other = 0; other < index; ++other) {
            const Lanes coupling =
                splat(InverseInertia::one().raw) + angular_coupling(part, point.row, batch.points[other].row);
            part.store(coupling, batch.couplings[coupling_index(index, other)]);
        }
        if (batch.has_rules) part.store(splat(0), batch.stop_impulse[index]);
    }
}
