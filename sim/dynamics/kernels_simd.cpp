// The kernels on Highway's vectors. Highway includes this file again for each instruction set.
#include "sim/dynamics/joint_batch.h"

// The kernels need a width that is known when they are compiled, and SSSE3 has no signed 32-bit product.
#define HWY_DISABLED_TARGETS (HWY_SSSE3 | HWY_AVX3_DL | HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128 | HWY_RVV)
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sim/dynamics/kernels_simd.cpp"
// clang-format off
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
// clang-format on

#define CRUMPLE_LANE_INLINE HWY_INLINE

#if HWY_TARGET & (HWY_AVX3 | HWY_AVX2 | HWY_SSE4 | HWY_NEON | HWY_WASM)
HWY_BEFORE_NAMESPACE();
namespace crumple::sim::HWY_NAMESPACE {  // NOLINT(readability-identifier-naming)
namespace {

namespace hn = hwy::HWY_NAMESPACE;

using Tag = hn::ScalableTag<std::int32_t>;
using WideTag = hn::Repartition<std::int64_t, Tag>;
using UnsignedWideTag = hn::Repartition<std::uint64_t, Tag>;
using Lanes = hn::Vec<Tag>;
using Mask = hn::Mask<Tag>;

constexpr std::size_t kWidth = hn::MaxLanes(Tag{});
constexpr std::string_view kName = HWY_TARGET == HWY_AVX3   ? "AVX-512"
                                   : HWY_TARGET == HWY_AVX2 ? "AVX2"
                                   : HWY_TARGET == HWY_SSE4 ? "SSE4"
                                   : HWY_TARGET == HWY_NEON ? "NEON"
                                                            : "SIMD128";

HWY_INLINE Lanes splat(std::int32_t value) { return hn::Set(Tag{}, value); }
HWY_INLINE Lanes least(Lanes a, Lanes b) { return hn::Min(a, b); }
HWY_INLINE Lanes most(Lanes a, Lanes b) { return hn::Max(a, b); }
HWY_INLINE Lanes choose(Mask mask, Lanes yes, Lanes no) { return hn::IfThenElse(mask, yes, no); }
HWY_INLINE bool any(Mask mask) { return !hn::AllFalse(Tag{}, mask); }

template <int Bits>
HWY_INLINE Lanes shift_up(Lanes a) {
    return hn::ShiftLeft<Bits>(a);
}
template <int Bits>
HWY_INLINE Lanes shift_down(Lanes a) {
    return hn::ShiftRight<Bits>(a);
}

// 64-bit sums of products. The processor multiplies only the even lanes, so the odd ones have a vector of their own.
struct Sum {
    hn::Vec<WideTag> even;
    hn::Vec<WideTag> odd;
};

#if HWY_TARGET == HWY_WASM
// Highway 1.0.3's MulEven drops the signs here.
HWY_INLINE Sum product(Lanes a, Lanes b) {
    const v128_t left = wasm_i32x4_shuffle(a.raw, a.raw, 0, 2, 1, 3);
    const v128_t right = wasm_i32x4_shuffle(b.raw, b.raw, 0, 2, 1, 3);
    return {{wasm_i64x2_extmul_low_i32x4(left, right)}, {wasm_i64x2_extmul_high_i32x4(left, right)}};
}
#else
HWY_INLINE Lanes odd_lanes(Lanes a) { return hn::Shuffle2301(a); }
HWY_INLINE Sum product(Lanes a, Lanes b) { return {hn::MulEven(a, b), hn::MulEven(odd_lanes(a), odd_lanes(b))}; }
#endif
HWY_INLINE Sum operator+(Sum a, Sum b) { return {a.even + b.even, a.odd + b.odd}; }
HWY_INLINE Sum operator-(Sum a, Sum b) { return {a.even - b.even, a.odd - b.odd}; }

template <int Bits>
HWY_INLINE Lanes rounded(Sum sum) {
    const auto half = hn::Set(WideTag{}, std::int64_t{1} << (Bits - 1));
    const auto even = hn::ShiftRight<Bits>(hn::BitCast(UnsignedWideTag{}, sum.even + half));
    const auto odd = hn::ShiftLeft<32 - Bits>(sum.odd + half);
    return hn::OddEven(hn::BitCast(Tag{}, odd), hn::BitCast(Tag{}, even));
}

HWY_INLINE Lanes load_lanes(const void* from) { return hn::LoadU(Tag{}, static_cast<const std::int32_t*>(from)); }
HWY_INLINE void store_lanes(Lanes value, void* into) { hn::StoreU(value, Tag{}, static_cast<std::int32_t*>(into)); }

// Four integers in a row from each lane's own address. Loading and transposing them beats a gather instruction.
struct Quad {
    Lanes x, y, z, w;
};

HWY_INLINE Quad transposed(const Quad& rows) {
    const auto xy_low = hn::BitCast(WideTag{}, hn::InterleaveLower(Tag{}, rows.x, rows.y));
    const auto zw_low = hn::BitCast(WideTag{}, hn::InterleaveLower(Tag{}, rows.z, rows.w));
    const auto xy_high = hn::BitCast(WideTag{}, hn::InterleaveUpper(Tag{}, rows.x, rows.y));
    const auto zw_high = hn::BitCast(WideTag{}, hn::InterleaveUpper(Tag{}, rows.z, rows.w));
    return {hn::BitCast(Tag{}, hn::InterleaveLower(WideTag{}, xy_low, zw_low)),
            hn::BitCast(Tag{}, hn::InterleaveUpper(WideTag{}, xy_low, zw_low)),
            hn::BitCast(Tag{}, hn::InterleaveLower(WideTag{}, xy_high, zw_high)),
            hn::BitCast(Tag{}, hn::InterleaveUpper(WideTag{}, xy_high, zw_high))};
}

// One 128-bit block from every fourth lane's address.
template <class D, class Address>
HWY_INLINE hn::Vec<D> load_blocks(D tag, const Address& address, std::size_t lane) {
    if constexpr (hn::MaxLanes(D{}) == 4) {
        return hn::LoadU(tag, static_cast<const std::int32_t*>(address(lane)));
    } else {
        const hn::Half<D> half;
        return hn::Combine(tag, load_blocks(half, address, lane + hn::MaxLanes(half)),
                           load_blocks(half, address, lane));
    }
}

template <class D, class Address>
HWY_INLINE void store_blocks(D tag, hn::Vec<D> blocks, const Address& address, std::size_t lane) {
    if constexpr (hn::MaxLanes(D{}) == 4) {
        hn::StoreU(blocks, tag, static_cast<std::int32_t*>(address(lane)));
    } else {
        const hn::Half<D> half;
        store_blocks(half, hn::LowerHalf(half, blocks), address, lane);
        store_blocks(half, hn::UpperHalf(half, blocks), address, lane + hn::MaxLanes(half));
    }
}

template <class Address>
HWY_INLINE Quad gather(const Address& address) {
    return transposed({load_blocks(Tag{}, address, 0), load_blocks(Tag{}, address, 1), load_blocks(Tag{}, address, 2),
                       load_blocks(Tag{}, address, 3)});
}

template <class Address>
HWY_INLINE void scatter(const Quad& quad, const Address& address) {
    const Quad rows = transposed(quad);
    store_blocks(Tag{}, rows.x, address, 0);
    store_blocks(Tag{}, rows.y, address, 1);
    store_blocks(Tag{}, rows.z, address, 2);
    store_blocks(Tag{}, rows.w, address, 3);
}

#include "sim/dynamics/kernels.inl.h"

}  // namespace
}  // namespace crumple::sim::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif

#if HWY_ONCE
namespace crumple::sim {

const Kernels& choose_kernels(Simd simd) {
    struct Candidate {
        std::int64_t target;
        Simd needs;
        const Kernels* kernels;
    };
    const std::array<Candidate, 5> widest_first{{{HWY_AVX3, Simd::kAuto, HWY_CHOOSE_AVX3(kKernels)},
                                                 {HWY_AVX2, Simd::kUpTo8Lanes, HWY_CHOOSE_AVX2(kKernels)},
                                                 {HWY_SSE4, Simd::kUpTo4Lanes, HWY_CHOOSE_SSE4(kKernels)},
                                                 {HWY_NEON, Simd::kUpTo4Lanes, HWY_CHOOSE_NEON(kKernels)},
                                                 {HWY_WASM, Simd::kUpTo4Lanes, HWY_CHOOSE_WASM(kKernels)}}};
    // Highway's own lookup writes to its global state, so it runs once.
    static const std::int64_t supported = hwy::SupportedTargets();
    for (const Candidate& candidate : widest_first) {
        if (candidate.kernels != nullptr && simd <= candidate.needs && (supported & candidate.target) != 0)
            return *candidate.kernels;
    }
    return scalar_kernels();
}

std::string_view instruction_set(Simd simd) { return choose_kernels(simd).name; }

}  // namespace crumple::sim
#endif
