// Vectors, reciprocals and limits on lanes. Part of kernels.inl.h.

constexpr int kRatioBits = Ratio::kFractionBits;
constexpr int kInverseInertiaBits = InverseInertia::kFractionBits;
constexpr std::int32_t kOne = Ratio::one().raw;

template <int Bits = kRatioBits>
CRUMPLE_LANE_INLINE Lanes times(Lanes a, Lanes b) {
    return rounded<Bits>(product(a, b));
}

CRUMPLE_LANE_INLINE Lanes negated(Lanes a) { return splat(0) - a; }
CRUMPLE_LANE_INLINE Lanes size_of(Lanes a) { return most(a, negated(a)); }
CRUMPLE_LANE_INLINE Lanes within(Lanes a, Lanes limit) { return most(least(a, limit), negated(limit)); }
/// For two impulses that are not negative.
CRUMPLE_LANE_INLINE Lanes capped_sum(Lanes a, Lanes b) { return least(a + b, splat(ContactBatch::kUnlimited)); }

struct Lanes3 {
    Lanes x, y, z;
};

CRUMPLE_LANE_INLINE Lanes3 operator+(const Lanes3& a, const Lanes3& b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
CRUMPLE_LANE_INLINE Lanes3 operator-(const Lanes3& a, const Lanes3& b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
CRUMPLE_LANE_INLINE Lanes3 vector_of(const Quad& quad) { return {quad.x, quad.y, quad.z}; }

template <int Bits = kRatioBits>
CRUMPLE_LANE_INLINE Lanes3 times(const Lanes3& v, Lanes factor) {
    return {times<Bits>(v.x, factor), times<Bits>(v.y, factor), times<Bits>(v.z, factor)};
}

struct Sum3 {
    Sum x, y, z;

    template <int Bits>
    CRUMPLE_LANE_INLINE Lanes3 rounded_to() const {
        return {rounded<Bits>(x), rounded<Bits>(y), rounded<Bits>(z)};
    }
};

CRUMPLE_LANE_INLINE Sum3 operator+(const Sum3& a, const Sum3& b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
CRUMPLE_LANE_INLINE Sum3 product(const Lanes3& v, Lanes factor) {
    return {product(v.x, factor), product(v.y, factor), product(v.z, factor)};
}

CRUMPLE_LANE_INLINE Sum inner(const Lanes3& a, const Lanes3& b) {
    return product(a.x, b.x) + product(a.y, b.y) + product(a.z, b.z);
}

CRUMPLE_LANE_INLINE Sum3 cross_products(const Lanes3& a, const Lanes3& b) {
    return {product(a.y, b.z) - product(a.z, b.y), product(a.z, b.x) - product(a.x, b.z),
            product(a.x, b.y) - product(a.y, b.x)};
}

CRUMPLE_LANE_INLINE Lanes3 crossed(const Lanes3& a, const Lanes3& b) {
    return cross_products(a, b).rounded_to<kRatioBits>();
}

CRUMPLE_LANE_INLINE Lanes largest_of(const Lanes3& v) { return most(most(size_of(v.x), size_of(v.y)), size_of(v.z)); }

CRUMPLE_LANE_INLINE Lanes3 within(const Lanes3& v, Lanes limit) {
    return {within(v.x, limit), within(v.y, limit), within(v.z, limit)};
}

CRUMPLE_LANE_INLINE Lanes3 choose(Mask mask, const Lanes3& yes, const Lanes3& no) {
    return {choose(mask, yes.x, no.x), choose(mask, yes.y, no.y), choose(mask, yes.z, no.z)};
}

/// The lanes of a batch that one vector covers.
struct Part {
    std::size_t first;

    CRUMPLE_LANE_INLINE Lanes load(const LaneArray& array) const { return load_lanes(&array[first]); }
    CRUMPLE_LANE_INLINE Lanes3 load(const LaneArray3& arrays) const {
        return {load(arrays[0]), load(arrays[1]), load(arrays[2])};
    }
    CRUMPLE_LANE_INLINE void store(Lanes value, LaneArray& array) const { store_lanes(value, &array[first]); }
    CRUMPLE_LANE_INLINE void store(const Lanes3& value, LaneArray3& arrays) const {
        store(value.x, arrays[0]);
        store(value.y, arrays[1]);
        store(value.z, arrays[2]);
    }
};

/// Where `largest` has room below 2^30, shifts it and the others up together.
template <int Bits, class... Others>
CRUMPLE_LANE_INLINE void shift_up_if_small(Lanes& largest, Others&... others) {
    const Mask has_room = largest < splat(1 << (30 - Bits));
    largest = choose(has_room, shift_up<Bits>(largest), largest);
    ((others = choose(has_room, shift_up<Bits>(others), others)), ...);
    if constexpr (Bits > 1) shift_up_if_small<Bits / 2>(largest, others...);
}

/// 1 / value, for an InverseInertia that leaves the result at most 2^30 in raw size: at least 1, for a Ratio. With two
/// steps it errs low by 2 parts in 100,000 at most. With three it is exact, and the value must be under 2^30 too.
template <int NewtonSteps = 2, int Bits = kRatioBits>
CRUMPLE_LANE_INLINE Lanes reciprocal(Lanes value) {
    Lanes divisor = NewtonSteps > 2 ? value : shift_down<1>(value);
    Lanes numerator = splat(InverseInertia::one().raw >> (kRatioBits - Bits + (NewtonSteps > 2 ? 0 : 1)));
    shift_up_if_small<(Bits < kRatioBits ? 16 : 8)>(divisor, numerator);
    // The divisor is now a Ratio from 1/2 to 1, and the estimate is half its reciprocal.
    // The best line for 1 / d there is 48/17 - 32/17 d, within 1/17. Newton's step x (2 - d x) squares the error and
    // errs low, so two steps leave 17^-4. Halving keeps the estimate within a Ratio.
    Lanes estimate = splat(Ratio::of(24, 17).raw) - times(divisor, splat(Ratio::of(16, 17).raw));
    for (int newton_step = 0; newton_step < NewtonSteps; ++newton_step) {
        estimate = times<kRatioBits - 1>(estimate, splat(kOne) - times(divisor, estimate));
    }
    return times<kRatioBits - 1>(estimate, numerator);
}

/// For a vector of Ratios whose larger part is from 1/2 to 1 in size.
CRUMPLE_LANE_INLINE Lanes half_inverse_length(Lanes u, Lanes v) {
    // Half the squared length is from 1/8 to 1, and the estimate is half the reciprocal of the length.
    // Each first guess is for one octave of the square q, and within 19%. Newton's step for y = 1 / sqrt(q) is
    // y += y (1 - q y^2) / 2, which takes an error e to about -1.5 e^2: 6%, 0.5%, then 4 parts in 100,000.
    const Lanes half_square = rounded<kRatioBits + 1>(product(u, u) + product(v, v));
    Lanes estimate = choose(half_square < splat(kOne / 2), splat((0.59_ratio).raw), splat((0.42_ratio).raw));
    estimate = choose(half_square < splat(kOne / 4), splat((0.84_ratio).raw), estimate);
    for (int newton_step = 0; newton_step < 3; ++newton_step) {
        const Lanes error = splat(kOne / 2) - times<kRatioBits - 2>(half_square, times(estimate, estimate));
        estimate = estimate + times(estimate, error);
    }
    return estimate;
}

struct PlaneDirection {
    Lanes u, v;
};

/// Of a vector of Ratios. The zero vector has a zero direction.
CRUMPLE_LANE_INLINE PlaneDirection direction_of(Lanes u, Lanes v) {
    Lanes larger = most(size_of(u), size_of(v));
    shift_up_if_small<16>(larger, u, v);
    const Lanes estimate = half_inverse_length(u, v);
    return {times<kRatioBits - 1>(u, estimate), times<kRatioBits - 1>(v, estimate)};
}

/// The Ratio, at most 1, that brings the vector (u, v) within the limit. All three are at most kUnlimited in size.
CRUMPLE_LANE_INLINE Lanes fit_within(Lanes u, Lanes v, Lanes limit) {
    u = size_of(u);
    v = size_of(v);
    const Mask may_exceed = limit < u + v;
    if (!any(may_exceed)) return splat(kOne);
    Lanes larger = most(u, v);
    Lanes smaller = least(u, v);
    shift_up_if_small<16>(larger, smaller, limit);
    const Lanes estimate = half_inverse_length(larger, smaller);
    return choose(may_exceed, least(times<kRatioBits - 1>(limit, estimate), splat(kOne)), splat(kOne));
}
