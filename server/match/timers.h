#pragma once

#include <optional>

#include "server/match/private_store.h"

namespace crumple::server {

/// Named timers. All of their state is in the store, so it is logged, restored and undone with that.
class Timers {
public:
    explicit Timers(PrivateStore& store) : store_(store) {}

    /// A period of 0 is for one that does not repeat.
    void set(const std::string& name, sim::Tick due, sim::Tick period);
    void cancel(const std::string& name);
    std::optional<sim::Tick> due_tick(const std::string& name) const;

    /// In order of name. Call fire() for each, since the call before may have cancelled it.
    std::vector<std::string> due_by(sim::Tick now);
    /// Removes it or sets it again. Returns false if it is not due.
    bool fire(const std::string& name, sim::Tick now);

private:
    PrivateStore& store_;
    /// None is due sooner.
    sim::Tick next_look_ = 0;
};

}  // namespace crumple::server
