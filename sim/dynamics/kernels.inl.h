// The one source of the solver's inner loops. It is included inside a namespace that defines Lanes and its operations:
// once by kernels_scalar.cpp, and once for each instruction set by kernels_simd.cpp.

#define CRUMPLE_UNROLL _Pragma("GCC unroll 4")

#include "sim/dynamics/lane_math.inl.h"

// The fastest that an overlap is pushed out.
constexpr Speed kMaxPush = 3_mps;
// On each axis, between substeps. It is above the limit on the whole vector, and leaves room for sums.
constexpr Speed kMaxComponent = 512_mps;
static_assert(kMaxComponent >= limits::kSpeed);
static_assert(wide(kMaxComponent) / Frequency::of(limits::kMinTickRate) * 2 < wide(128_m),
              "two bodies' movements in a tick differ by a Displacement");
constexpr std::size_t kQuadBytes = 4 * sizeof(std::int32_t);

template <class Record>
struct BodyAddress {
    const Record* records;
    const std::int32_t* indices;
    std::size_t offset;

    CRUMPLE_LANE_INLINE const void* operator()(std::size_t lane) const {
        return reinterpret_cast<const std::byte*>(records + static_cast<std::uint32_t>(indices[lane])) + offset;
    }
};

// Bodies that cannot be pushed are shared between lanes and threads, so what is written for them is thrown away.
template <class Record>
struct Destination {
    Record* records;
    const std::int32_t* indices;
    std::uint32_t first_kept;
    Record* discard;
    std::size_t offset;

    CRUMPLE_LANE_INLINE void* operator()(std::size_t lane) const {
        const auto index = static_cast<std::uint32_t>(indices[lane]);
        return reinterpret_cast<std::byte*>(index < first_kept ? discard : records + index) + offset;
    }
};

struct ManifoldAddress {
    const Manifold* const* manifolds;
    std::size_t offset;

    CRUMPLE_LANE_INLINE const void* operator()(std::size_t lane) const {
        return reinterpret_cast<const std::byte*>(manifolds[lane]) + offset;
    }
};

// A Screw, or the two halves of an InverseInertiaMatrix, for each lane.
struct Screws {
    Lanes3 linear;
    Lanes3 angular;
};

template <class Record>
CRUMPLE_LANE_INLINE Screws gather_bodies(const Record* records, const std::int32_t* indices) {
    return {vector_of(gather(BodyAddress<Record>{records, indices, 0})),
            vector_of(gather(BodyAddress<Record>{records, indices, kQuadBytes}))};
}

// The changes of spin from several rows, added up before they are rounded.
struct SpinSums {
    Part part;
    Sum3 a;
    Sum3 b;

    CRUMPLE_LANE_INLINE SpinSums(Part lanes, const RowArrays& row, Lanes impulse)
        : part(lanes), a(product(part.load(row.spin_a), impulse)), b(product(part.load(row.spin_b), impulse)) {}

    CRUMPLE_LANE_INLINE void add(const RowArrays& row, Lanes impulse) {
        a = a + product(part.load(row.spin_a), impulse);
        b = b + product(part.load(row.spin_b), impulse);
    }
};

// Rows take no account of a body's locked axes. They then push too little, never too much, and later passes make it up.
[[gnu::noinline]] void hold_locks(const KernelContext& context, const ContactBatch& batch, Part part) {
    for (std::size_t lane = part.first; lane < part.first + kWidth; ++lane) {
        for (const std::int32_t body : {batch.body_a[lane], batch.body_b[lane]}) {
            if (context.locks[body].empty()) continue;
            context.velocities[body].linear = context.locks[body].taken_from(context.velocities[body].linear);
        }
    }
}

// The two bodies of each lane's contact: their velocities, or how far they have moved.
struct BodyPair {
    Part part;
    Screws a;
    Screws b;

    template <class Record>
    CRUMPLE_LANE_INLINE BodyPair(const Record* records, const ContactBatch& batch, Part lanes)
        : part(lanes),
          a(gather_bodies(records, &batch.body_a[lanes.first])),
          b(gather_bodies(records, &batch.body_b[lanes.first])) {}

    CRUMPLE_LANE_INLINE Lanes linear_along(const LaneArray3& direction) const {
        return rounded<kRatioBits>(inner(part.load(direction), b.linear - a.linear));
    }
    CRUMPLE_LANE_INLINE Lanes angular_along(const RowArrays& row) const {
        return rounded<kRatioBits>(inner(part.load(row.torque_b), b.angular) -
                                   inner(part.load(row.torque_a), a.angular));
    }
    CRUMPLE_LANE_INLINE void spin(const SpinSums& spins) {
        a.angular = a.angular - spins.a.rounded_to<kInverseInertiaBits>();
        b.angular = b.angular + spins.b.rounded_to<kInverseInertiaBits>();
    }
    CRUMPLE_LANE_INLINE void push(const ContactBatch& batch, const Lanes3& impulse) {
        // The shares add up to 1.
        const Lanes3 on_a = times(impulse, part.load(batch.share_a));
        a.linear = a.linear - on_a;
        b.linear = b.linear + (impulse - on_a);
    }
    CRUMPLE_LANE_INLINE void write(const KernelContext& context, const ContactBatch& batch) const {
        write_side(context, a, &batch.body_a[part.first]);
        write_side(context, b, &batch.body_b[part.first]);
        if (batch.has_locks) hold_locks(context, batch, part);
    }
    static CRUMPLE_LANE_INLINE void write_side(const KernelContext& context, const Screws& side,
                                               const std::int32_t* indices) {
        Screw<Speed> discard;
        scatter({side.linear.x, side.linear.y, side.linear.z, splat(0)},
                Destination<Screw<Speed>>{context.velocities, indices, context.first_dynamic, &discard, 0});
        scatter({side.angular.x, side.angular.y, side.angular.z, splat(0)},
                Destination<Screw<Speed>>{context.velocities, indices, context.first_dynamic, &discard, kQuadBytes});
    }
};

// clang-format off
#include "sim/dynamics/contact_setup.inl.h"
#include "sim/dynamics/contact_solve.inl.h"
#include "sim/dynamics/rotors.inl.h"
#include "sim/dynamics/joint_setup.inl.h"
#include "sim/dynamics/joint_solve.inl.h"
// clang-format on

// The pass reads the first `Bytes` of a batch.
template <void (&Pass)(const KernelContext&, ContactBatch&, Part), std::size_t Bytes = 0>
void for_each_part(const KernelContext& shared, std::span<ContactBatch> batches) {
    // A copy, which the compiler knows that no store can change.
    const KernelContext context = shared;
    for (ContactBatch& batch : batches) {
        if (context.prefetches && &batch != &batches.back()) prefetch(&batch + 1, Bytes);
        for (std::size_t first = 0; first < batch.lanes; first += kWidth) Pass(context, batch, {first});
    }
}

// The body passes treat the arrays as plain runs of integers, since every component gets the same sum.
constexpr std::size_t kVectorBytes = kWidth * sizeof(std::int32_t);

void integrate_velocities(const KernelContext& context, std::size_t begin, std::size_t end) {
    CRUMPLE_ASSERT((end - begin) * sizeof(Screw<Speed>) % kVectorBytes == 0);
    auto* velocities = reinterpret_cast<std::byte*>(context.velocities);
    const auto* kicks = reinterpret_cast<const std::byte*>(context.kicks);
    const auto* retained = reinterpret_cast<const std::byte*>(context.retained);
    for (std::size_t at = begin * sizeof(Screw<Speed>); at < end * sizeof(Screw<Speed>); at += kVectorBytes) {
        store_lanes(times(load_lanes(velocities + at) + load_lanes(kicks + at), load_lanes(retained + at)),
                    velocities + at);
    }
}

// A spin that was cut on each axis by itself would lean, and a plank's spin about its length would become a tumble.
[[gnu::noinline]] void hold_spins(const KernelContext& context, std::size_t begin, std::size_t end) {
    for (Screw<Speed>& velocity : std::span(context.velocities, end).subspan(begin)) {
        const Speed largest = largest_component(velocity.angular);
        if (largest > kMaxComponent) velocity.angular = velocity.angular * Ratio::of(kMaxComponent.raw, largest.raw);
    }
}

void integrate_positions(const KernelContext& context, std::size_t begin, std::size_t end) {
    CRUMPLE_ASSERT((end - begin) * sizeof(Screw<Speed>) % kVectorBytes == 0);
    constexpr int kBits = kRatioBits + Speed::kFractionBits - Displacement::kFractionBits;
    auto* velocities = reinterpret_cast<std::byte*>(context.velocities);
    auto* movements = reinterpret_cast<std::byte*>(context.movements);
    const Lanes seconds = splat(context.substep_seconds.raw);
    Lanes largest = splat(0);
    for (std::size_t at = begin * sizeof(Screw<Speed>); at < end * sizeof(Screw<Speed>); at += kVectorBytes)
        largest = most(largest, size_of(load_lanes(velocities + at)));
    if (any(splat(kMaxComponent.raw) < largest)) hold_spins(context, begin, end);
    for (std::size_t at = begin * sizeof(Screw<Speed>); at < end * sizeof(Screw<Speed>); at += kVectorBytes) {
        const Lanes velocity = within(load_lanes(velocities + at), splat(kMaxComponent.raw));
        store_lanes(velocity, velocities + at);
        store_lanes(load_lanes(movements + at) + times<kBits>(velocity, seconds), movements + at);
    }
}

constexpr Kernels kKernels{kName,
                           for_each_part<prepare>,
                           for_each_part<warm_start, offsetof(ContactBatch, approach)>,
                           for_each_part<solve<SolvePass::kBiased>, offsetof(ContactBatch, tangents)>,
                           for_each_part<solve<SolvePass::kRelax>, offsetof(ContactBatch, approach)>,
                           for_each_part<bounce>,
                           integrate_velocities,
                           integrate_positions,
                           &kJointKernels};
