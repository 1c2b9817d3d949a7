// The kernels on one lane of plain integers, for any processor. Sums wrap exactly as vector instructions do.
#include <algorithm>
#include <cstring>

#include "sim/dynamics/joint_batch.h"

#define CRUMPLE_LANE_INLINE inline

namespace crumple::sim {
namespace scalar {
namespace {

constexpr std::size_t kWidth = 1;
constexpr std::string_view kName = "scalar";

struct Lanes {
    std::int32_t value;
};
using Mask = bool;
struct Sum {
    std::uint64_t value;
};

std::uint32_t bits(Lanes a) { return static_cast<std::uint32_t>(a.value); }
Lanes wrapped(std::uint64_t value) { return {static_cast<std::int32_t>(value)}; }

Lanes splat(std::int32_t value) { return {value}; }
Lanes operator+(Lanes a, Lanes b) { return wrapped(bits(a) + bits(b)); }
Lanes operator-(Lanes a, Lanes b) { return wrapped(bits(a) - bits(b)); }
Mask operator<(Lanes a, Lanes b) { return a.value < b.value; }
Lanes least(Lanes a, Lanes b) { return {std::min(a.value, b.value)}; }
Lanes most(Lanes a, Lanes b) { return {std::max(a.value, b.value)}; }
Lanes choose(Mask mask, Lanes yes, Lanes no) { return mask ? yes : no; }
bool any(Mask mask) { return mask; }

template <int Bits>
Lanes shift_up(Lanes a) {
    return wrapped(bits(a) << Bits);
}
template <int Bits>
Lanes shift_down(Lanes a) {
    return {a.value >> Bits};
}

Sum product(Lanes a, Lanes b) { return {static_cast<std::uint64_t>(std::int64_t{a.value} * b.value)}; }
Sum operator+(Sum a, Sum b) { return {a.value + b.value}; }
Sum operator-(Sum a, Sum b) { return {a.value - b.value}; }
template <int Bits>
Lanes rounded(Sum sum) {
    return wrapped((sum.value + (std::uint64_t{1} << (Bits - 1))) >> Bits);
}

Lanes load_lanes(const void* from) {
    Lanes result;
    std::memcpy(&result, from, sizeof(result));
    return result;
}
void store_lanes(Lanes value, void* into) { std::memcpy(into, &value, sizeof(value)); }

struct Quad {
    Lanes x, y, z, w;
};

template <class Address>
Quad gather(const Address& address) {
    Quad result;
    std::memcpy(&result, address(0), sizeof(result));
    return result;
}
template <class Address>
void scatter(const Quad& quad, const Address& address) {
    std::memcpy(address(0), &quad, sizeof(quad));
}

#include "sim/dynamics/kernels.inl.h"

}  // namespace
}  // namespace scalar

const Kernels& scalar_kernels() { return scalar::kKernels; }

}  // namespace crumple::sim
