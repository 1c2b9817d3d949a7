#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string_view>

namespace crumple::sim {

/// The most lanes that the solver may use. It takes the widest that the processor has within this.
enum class Simd : std::uint8_t { kAuto, kUpTo8Lanes, kUpTo4Lanes, kScalar };

/// A host's view of what a world takes of the machine. It can stop a world, but cannot change what the world does.
class Supervisor {
public:
    virtual ~Supervisor() = default;

    /// A world that has a supervisor starts no thread, but asks for these as it works. Runs `work` on another thread,
    /// or returns false if there is none to spare. It is asked often, so a refusal must be quick.
    virtual bool lend_thread(const std::function<void()>& work) = 0;
    /// Any thread may ask. What has been lent then ends after its present loop.
    virtual bool wants_threads_back() const = 0;
    /// Before the broadphase grows to hold this many pairs. If it throws, the world may only be destroyed.
    /// It must not throw InputError, which a command would take for its own refusal.
    virtual void allow_pairs(std::size_t pairs) = 0;
};

/// How the work is done. No choice here changes a result.
struct Execution {
    /// With a supervisor, the most.
    int threads = 1;
    Simd simd = Simd::kAuto;
    /// Null, or it outlives the world.
    Supervisor* supervisor = nullptr;

    bool may_start_threads() const { return threads > 1 && supervisor == nullptr; }
};

/// The instruction set that this choice comes to on this machine, such as "AVX2".
std::string_view instruction_set(Simd simd);

}  // namespace crumple::sim
