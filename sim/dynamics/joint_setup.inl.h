// Works out the rows of joints as their bodies stand, once in each substep. Part of kernels.inl.h.

constexpr int kArmBits = JointArm::kFractionBits;
constexpr int kPushBits = 20;
constexpr int kReactionBits = 24;
constexpr int kRowMassBits = 26;
constexpr int kGapToSpeedBits = Tuning::kFractionBits + Displacement::kFractionBits - Speed::kFractionBits;

CRUMPLE_LANE_INLINE Lanes33 load_matrix(Part part, const LaneMatrix& matrix) {
    return symmetric(part.load(matrix[0]), part.load(matrix[1]));
}

CRUMPLE_LANE_INLINE Lanes33 load_matrix(Part part, const std::array<LaneArray3, 3>& matrix) {
    return {part.load(matrix[0]), part.load(matrix[1]), part.load(matrix[2])};
}

CRUMPLE_LANE_INLINE void store_matrix(Part part, const Lanes33& value, std::array<LaneArray3, 3>& matrix) {
    part.store(value.x, matrix[0]);
    part.store(value.y, matrix[1]);
    part.store(value.z, matrix[2]);
}

/// One end of each lane's joint, as it stands.
struct AimedEnd {
    Quad rotation;
    /// Displacement: from where its body's centre was as the tick began.
    Lanes3 place;
    Lanes3 swerve;
    /// The columns of W [r]: the spin that a unit impulse along each axis gives.
    Lanes33 spins;
    /// Its part of K.
    Lanes3 on;
    Lanes3 off;
};

CRUMPLE_LANE_INLINE Lanes3 difference_of(const Lanes3& first, Lanes first_factor, const Lanes3& second,
                                         Lanes second_factor) {
    return (product(first, first_factor) + product(second, negated(second_factor))).rounded_to<kArmBits>();
}

/// With t for half of the turn and c for the speed along the tangent, its series starts t x c - 2/3 t^2 c. The spin is
/// that of the last move. One that a warm start had just changed would feed back on itself.
CRUMPLE_LANE_INLINE Lanes3 swerve_of(const Lanes3& spin, const Lanes3& arm, Lanes half_turn) {
    constexpr int kCoarse = 8;
    const Lanes3 tangent = cross_products(spin, arm).rounded_to<kArmBits>();
    const Lanes3 coarse = within(times<Speed::kFractionBits + kCoarse>(spin, half_turn), splat(kOne >> (kCoarse + 2)));
    const Lanes3 turn{shift_up<kCoarse>(coarse.x), shift_up<kCoarse>(coarse.y), shift_up<kCoarse>(coarse.z)};
    const Lanes shortening = times(rounded<kRatioBits>(inner(turn, turn)), splat(-kOne / 3 * 2));
    return (cross_products(turn, tangent) + product(tangent, shortening)).rounded_to<kRatioBits>();
}

CRUMPLE_LANE_INLINE AimedEnd aim_end(const KernelContext& context, const RotorPose* poses, JointEndArrays& end,
                                     const std::int32_t* indices, Part part) {
    const Quad rotation = gather(BodyAddress<RotorPose>{poses, indices, offsetof(RotorPose, rotation)});
    const Lanes3 r = rotated(rotation, part.load(end.own_arm));
    part.store(r, end.arm);
    const Lanes3 moved = vector_of(gather(BodyAddress<Screw<Displacement>>{context.movements, indices, 0}));
    const Lanes3 spin = vector_of(gather(BodyAddress<Screw<Speed>>{context.velocities, indices, kQuadBytes}));
    const Response response(gather_bodies(poses, indices), part.load(end.share));
    part.store(response.diagonal, end.response[0]);
    part.store(response.off_diagonal, end.response[1]);
    const Lanes33 w = symmetric(response.diagonal, response.off_diagonal);
    const Lanes33 spins{difference_of(w.y, r.z, w.z, r.y), difference_of(w.z, r.x, w.x, r.z),
                        difference_of(w.x, r.y, w.y, r.x)};
    const Sum3 x = cross_products(spins.x, r), y = cross_products(spins.y, r), z = cross_products(spins.z, r);
    return {rotation, moved + times<kArmBits>(r, part.load(end.scale)), swerve_of(spin, r, part.load(end.half_turn)),
            spins,    Sum3{x.x, y.y, z.z}.rounded_to<kArmBits>(),       Sum3{y.z, z.x, x.y}.rounded_to<kArmBits>()};
}

/// The inverse of K, through its factors L D L^T. Every pivot is at least 1.
CRUMPLE_LANE_INLINE void store_inverse(Part part, const Lanes3& on, const Lanes3& off, LaneMatrix& inverse) {
    constexpr int kFactorBits = kReactionBits;
    constexpr int kBits = kInverseInertiaBits + kRatioBits - kFactorBits;
    const Lanes one = splat(InverseInertia::one().raw);
    const Lanes dx = reciprocal<3>(most(on.x, one));
    const Lanes yx = times<kBits>(off.z, dx);
    const Lanes zx = times<kBits>(off.y, dx);
    const Lanes dy = reciprocal<3>(most(on.y - times<kFactorBits>(yx, off.z), one));
    const Lanes rest = off.x - times<kFactorBits>(zx, off.z);
    const Lanes zy = times<kBits>(rest, dy);
    const Lanes zz = reciprocal<3>(most(on.z - rounded<kFactorBits>(product(zx, off.y) + product(zy, rest)), one));
    const Lanes yz = negated(times<kFactorBits>(zy, zz));
    const Lanes yy = dy - times<kFactorBits>(zy, yz);
    const Lanes xz = negated(rounded<kFactorBits>(product(yx, yz) + product(zx, zz)));
    const Lanes xy = negated(rounded<kFactorBits>(product(yx, yy) + product(zx, yz)));
    part.store({dx - rounded<kFactorBits>(product(yx, xy) + product(zx, xz)), yy, zz}, inverse[0]);
    part.store({yz, xz, xy}, inverse[1]);
}

/// The sine and cosine of half of an angle.
struct HalfAngle {
    Lanes sine;
    Lanes cosine;
};

CRUMPLE_LANE_INLINE HalfAngle load_angle(Part part, const HalfAngleArrays& arrays) {
    return {part.load(arrays.sine), part.load(arrays.cosine)};
}

/// The JointAngle by which one angle is past another, for one that is from -270 to 450 degrees past it. It is exact
/// near 0, which is all that a limit needs, and stays at its largest from half a turn on.
CRUMPLE_LANE_INLINE Lanes angle_past(const HalfAngle& angle, const HalfAngle& mark) {
    const Lanes sine = rounded<kRatioBits>(product(angle.sine, mark.cosine) - product(angle.cosine, mark.sine));
    const Lanes cosine = rounded<kRatioBits>(product(angle.cosine, mark.cosine) + product(angle.sine, mark.sine));
    return choose(cosine < splat(0), choose(sine < cosine, splat(-kOne), splat(kOne)), sine);
}

/// The rotation as a vector of JointAngles, the shorter way round.
CRUMPLE_LANE_INLINE Lanes3 vector_angle_of(const Quad& q) {
    return choose(q.w < splat(0), negated(vector_of(q)), vector_of(q));
}

/// Fills a batch's angular rows, in order.
struct JointRowMaker {
    JointBatch& batch;
    Part part;
    /// S.
    Lanes33 response;
    /// For each lock: its share of an angular impulse is the product with this.
    std::array<Lanes3, 3> shares;

    CRUMPLE_LANE_INLINE Lanes speed_of(Lanes angle) const {
        constexpr int kBits = JointAngle::kFractionBits + Tuning::kFractionBits - Speed::kFractionBits;
        return times<kBits>(within(angle, part.load(batch.widest_angle)), part.load(batch.lever_rate));
    }

    [[gnu::noinline]] void fill(std::size_t index, const Lanes3& axis, const Lanes& angle, const LaneArray& is_used) {
        constexpr int kSpare = kRatioBits - kPushBits;
        JointRowArrays& row = batch.rows[index];
        Lanes3 push{shift_down<kSpare>(axis.x), shift_down<kSpare>(axis.y), shift_down<kSpare>(axis.z)};
        Lanes3 change = response.dotted(axis);
        for (std::size_t lock = 0; lock < std::min(index, batch.locks()); ++lock) {
            const Lanes overlap = rounded<kRatioBits>(inner(shares[lock], axis));
            push = push - times<kPushBits>(part.load(batch.rows[lock].push), overlap);
            change = change - times<kPushBits>(part.load(batch.rows[lock].change), overlap);
        }
        const Lanes own = most(rounded<kRatioBits>(inner(axis, change)), splat(JointBatch::kLeastResponse.raw));
        const Mask exists = splat(0) < part.load(is_used);
        const Lanes mass = choose(exists, reciprocal<3, kRowMassBits>(own), splat(0));
        part.store(axis, row.axis);
        part.store(push, row.push);
        part.store(change, row.change);
        part.store(own, row.response);
        part.store(mass, row.mass);
        part.store(speed_of(angle), row.error);
        if (index >= batch.locks()) return part.store(choose(exists, part.load(row.impulse), splat(0)), row.impulse);
        shares[index] = times<kInverseInertiaBits + kRowMassBits - kPushBits>(change, mass);
        part.store(rounded<kPushBits>(inner(shares[index], part.load(batch.angular))), row.impulse);
    }

    CRUMPLE_LANE_INLINE void lock(std::size_t index, const Lanes3& axis, Lanes angle) {
        fill(index, axis, angle, batch.firmness);
    }
    CRUMPLE_LANE_INLINE void drive(std::size_t index, const Lanes3& axis, Lanes angle) {
        fill(index, axis, angle, batch.drive_bound);
    }
    CRUMPLE_LANE_INLINE void range(const Lanes3& axis, const HalfAngle& twist) {
        fill(JointBatch::kFirstLimit, axis, angle_past(twist, load_angle(part, batch.low)), batch.has_range);
        part.store(speed_of(angle_past(load_angle(part, batch.high), twist)),
                   batch.rows[JointBatch::kFirstLimit].gap_above);
    }

    /// A swing shrinks it as it does the twist's speed.
    CRUMPLE_LANE_INLINE HalfAngle twist_of(const Quad& turn) const {
        const HalfAngle mark = load_angle(part, batch.mark);
        const Mask is_opposite =
            rounded<kRatioBits>(product(turn.x, mark.sine) + product(turn.w, mark.cosine)) < splat(0);
        const HalfAngle twist{choose(is_opposite, negated(turn.x), turn.x),
                              choose(is_opposite, negated(turn.w), turn.w)};
        const Mask follows = splat(0) < part.load(batch.has_range);
        part.store(choose(follows, twist.sine, mark.sine), batch.mark.sine);
        part.store(choose(follows, twist.cosine, mark.cosine), batch.mark.cosine);
        return twist;
    }

    CRUMPLE_LANE_INLINE void weld(const Quad& first, const Quad& second) {
        const Lanes3 error = vector_angle_of(composed(second, inverted(first)));
        const Lanes one = splat(kOne), zero = splat(0);
        lock(0, {one, zero, zero}, error.x);
        lock(1, {zero, one, zero}, error.y);
        lock(2, {zero, zero, one}, error.z);
    }

    CRUMPLE_LANE_INLINE void hinge(const Quad& first, const Quad& second) {
        const Lanes33 axes = axes_of(first);
        const Quad turn = composed(inverted(first), second);
        // The second frame's axis, within the first, is (., 2 (x y + w z), 2 (x z - w y)).
        lock(0, axes.y, rounded<kRatioBits>(product(turn.w, turn.y) - product(turn.x, turn.z)));
        lock(1, axes.z, rounded<kRatioBits>(product(turn.x, turn.y) + product(turn.w, turn.z)));
        const HalfAngle twist = twist_of(turn);
        if (batch.has_drives) {
            const HalfAngle target{part.load(batch.pose[0]), part.load(batch.pose[3])};
            const Lanes past = angle_past(twist, target);
            const Mask is_below =
                rounded<kRatioBits>(product(twist.sine, target.cosine) - product(twist.cosine, target.sine)) < splat(0);
            drive(JointBatch::kHingeDrive, axes.x, choose(is_below, negated(size_of(past)), past));
        }
        if (batch.has_limits) range(axes.x, twist);
    }

    // The turn is a twist (x, 0, 0, w) / c and then a swing (c, 0, -q, p), where c is the length of (x, w). The twist
    // changes with the spin along (c, p, q), which is halfway between the two frames' axes.
    CRUMPLE_LANE_INLINE void ball(const Quad& first, const Quad& second) {
        const Quad turn = composed(inverted(first), second);
        if (batch.has_drives) {
            const Lanes33 axes = axes_of(second);
            const Lanes3 error = vector_angle_of(composed(inverted(load_quat(part, batch.pose)), turn));
            drive(0, axes.x, error.x);
            drive(1, axes.y, error.y);
            drive(2, axes.z, error.z);
        }
        if (!batch.has_limits) return;
        const PlaneDirection twist = direction_of(turn.x, turn.w);
        const Lanes c = rounded<kRatioBits>(product(turn.x, twist.u) + product(turn.w, twist.v));
        const Lanes p = rounded<kRatioBits>(product(twist.u, turn.y) + product(twist.v, turn.z));
        const Lanes q = rounded<kRatioBits>(product(twist.u, turn.z) - product(twist.v, turn.y));
        range(rotated(first, {c, p, q}), twist_of(turn));
        const PlaneDirection swing = direction_of(p, q);
        const HalfAngle angle{rounded<kRatioBits>(product(p, swing.u) + product(q, swing.v)), c};
        constexpr std::size_t kCone = JointBatch::kFirstLimit + 1;
        fill(kCone, rotated(first, {splat(0), negated(swing.v), swing.u}), splat(kOne), batch.has_cone);
        part.store(speed_of(angle_past(load_angle(part, batch.cone), angle)), batch.rows[kCone].gap_above);
    }
};

CRUMPLE_LANE_INLINE Lanes3 lever_sum(const Lanes3& of_a, Lanes lever_a, const Lanes3& of_b, Lanes lever_b) {
    return (product(of_a, lever_a) + product(of_b, lever_b)).rounded_to<kRatioBits>();
}

[[gnu::noinline]] void aim_rows(JointBatch& batch, Part part, const AimedEnd& a, const AimedEnd& b) {
    constexpr int kBits = kRatioBits + kInverseInertiaBits - kReactionBits;
    const Lanes lever_a = part.load(batch.ends[0].lever), lever_b = part.load(batch.ends[1].lever);
    const Lanes33 mixed{lever_sum(a.spins.x, lever_a, b.spins.x, lever_b),
                        lever_sum(a.spins.y, lever_a, b.spins.y, lever_b),
                        lever_sum(a.spins.z, lever_a, b.spins.z, lever_b)};
    store_matrix(part, mixed, batch.mixed);
    const Lanes33 rows = mixed.transposed();
    const Lanes33 mass = load_matrix(part, batch.mass);
    const Lanes33 reactions{negated(mass.dotted<kBits>(rows.x)), negated(mass.dotted<kBits>(rows.y)),
                            negated(mass.dotted<kBits>(rows.z))};
    store_matrix(part, reactions.transposed(), batch.reaction);

    const Lanes square_a = times(lever_a, lever_a), square_b = times(lever_b, lever_b);
    const Lanes3 on =
        lever_sum(part.load(batch.ends[0].response[0]), square_a, part.load(batch.ends[1].response[0]), square_b) +
        Sum3{inner(rows.x, reactions.x), inner(rows.y, reactions.y), inner(rows.z, reactions.z)}
            .rounded_to<kReactionBits>();
    const Lanes3 off =
        lever_sum(part.load(batch.ends[0].response[1]), square_a, part.load(batch.ends[1].response[1]), square_b) +
        Sum3{inner(rows.y, reactions.z), inner(rows.z, reactions.x), inner(rows.x, reactions.y)}
            .rounded_to<kReactionBits>();

    JointRowMaker maker{batch, part, symmetric(on, off)};
    const Quad first = composed(a.rotation, load_quat(part, batch.frames[0]));
    const Quad second = composed(b.rotation, load_quat(part, batch.frames[1]));
    if (batch.kind == JointBatch::Kind::kWeld) maker.weld(first, second);
    if (batch.kind == JointBatch::Kind::kHinge) maker.hinge(first, second);
    if (batch.kind == JointBatch::Kind::kBall) maker.ball(first, second);

    Sum3 sum = product(Lanes3{splat(0), splat(0), splat(0)}, splat(0));
    for (std::size_t row = 0; row < JointBatch::kRows; ++row) {
        if (batch.has_row(row))
            sum = sum + product(part.load(batch.rows[row].push), part.load(batch.rows[row].impulse));
    }
    const Lanes3 angular = sum.rounded_to<kPushBits>();
    part.store(angular, batch.angular);
    part.store(part.load(batch.linear) - reactions.transposed().dotted<kReactionBits>(angular), batch.point_impulse);
}

[[gnu::noinline]] void aim_joints(const KernelContext& context, const RotorPose* poses, JointBatch& batch, Part part) {
    const AimedEnd a = aim_end(context, poses, batch.ends[0], &batch.body_a[part.first], part);
    const AimedEnd b = aim_end(context, poses, batch.ends[1], &batch.body_b[part.first], part);
    const Lanes3 gap = within(part.load(batch.offset) + b.place - a.place, splat(context.widest_gap.raw));
    part.store(times<kGapToSpeedBits>(gap, splat(context.substep_rate.raw)), batch.error);
    part.store(b.swerve - a.swerve, batch.swerve);
    const Lanes one = splat(InverseInertia::one().raw);
    store_inverse(part, Lanes3{one, one, one} + a.on + b.on, a.off + b.off, batch.mass);
    if (batch.has_rows()) aim_rows(batch, part, AimedEnd(a), AimedEnd(b));
}
