#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace crumple::sim {

/// The parts of a tick, in order. A break repeats those from kContacts to kBreaks.
/// A World's step is those from kCommands to kDamage, and the others are its host's.
enum class TickStage : std::uint8_t {
    kRules,
    kCommands,
    kContacts,
    kPrepare,
    kSolve,
    kBreaks,
    kIntegrate,
    kBroadphase,
    kSleep,
    kDamage,
    kLog,
    kStreams,
};

inline constexpr auto kTickStageNames =
    std::to_array<std::string_view>({"rules", "commands", "contacts", "prepare", "solve", "breaks", "integrate",
                                     "broadphase", "sleep", "damage", "log", "streams"});

/// Is told how far a step has come, so that it can time it: the simulation reads no clock itself.
/// Every call is on the stepping thread.
class StageObserver {
public:
    virtual ~StageObserver() = default;

    /// The stage before it, if any, has ended.
    virtual void begin(TickStage /*stage*/) {}
    virtual void end_step() {}
    /// Around each loop that is long enough for threads to share, however many there are.
    virtual void begin_shared_work() {}
    virtual void end_shared_work() {}
};

}  // namespace crumple::sim
