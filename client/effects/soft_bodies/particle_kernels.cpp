#include "client/effects/soft_bodies/particle_kernels.h"

#include <cstring>
#include <utility>

#if defined(__x86_64__)
#include <immintrin.h>
#endif

namespace crumple::client {
namespace {

namespace four_lanes {

#define CRUMPLE_KERNEL

constexpr std::uint32_t kWidth = kLanes;
using Floats = Lanes;

inline Floats load_runs(const float* from, const std::uint32_t* firsts) { return load4(from + firsts[0]); }
inline void store_runs(float* to, const std::uint32_t* firsts, const Floats& v) { store4(to + firsts[0], v); }

#include "client/effects/soft_bodies/particle_kernels.inl.h"
#undef CRUMPLE_KERNEL

}  // namespace four_lanes

#if defined(__x86_64__)
namespace eight_lanes {

#define CRUMPLE_KERNEL __attribute__((target("avx2")))

constexpr std::uint32_t kWidth = 2 * kLanes;
using Floats = float __attribute__((vector_size(32)));

CRUMPLE_KERNEL inline Floats square_roots(const Floats& v) { return _mm256_sqrt_ps(v); }
CRUMPLE_KERNEL inline Floats load_runs(const float* from, const std::uint32_t* firsts) {
    return _mm256_loadu2_m128(from + firsts[1], from + firsts[0]);
}
CRUMPLE_KERNEL inline void store_runs(float* to, const std::uint32_t* firsts, const Floats& v) {
    _mm256_storeu2_m128(to + firsts[1], to + firsts[0], v);
}

#include "client/effects/soft_bodies/particle_kernels.inl.h"
#undef CRUMPLE_KERNEL

}  // namespace eight_lanes
#endif

}  // namespace

std::span<const ParticleKernels> ParticleKernels::supported() {
#if defined(__x86_64__)
    static constexpr std::array kBoth{four_lanes::kKernels, eight_lanes::kKernels};
    if (__builtin_cpu_supports("avx2")) return kBoth;
#endif
    return {&four_lanes::kKernels, 1};
}

}  // namespace crumple::client
