#pragma once

#include <cstdint>
#include <string_view>

namespace crumple::sim {

/// The most lanes that the solver may use. It takes the widest that the processor has within this.
enum class Simd : std::uint8_t { kAuto, kUpTo8Lanes, kUpTo4Lanes, kScalar };

/// How the work is done. No choice here changes a result.
struct Execution {
    int threads = 1;
    Simd simd = Simd::kAuto;
};

/// The instruction set that this choice comes to on this machine, such as "AVX2".
std::string_view instruction_set(Simd simd);

}  // namespace crumple::sim
