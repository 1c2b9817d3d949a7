#include "server/match/timers.h"

#include <algorithm>
#include <charconv>

namespace crumple::server {
namespace {

/// It is stored as "DUE PERIOD".
struct Timer {
    explicit Timer(const std::string& text) {
        const char* end = text.data() + text.size();
        const char* space = std::from_chars(text.data(), end, due).ptr;
        if (space != end) std::from_chars(space + 1, end, period);
    }

    sim::Tick due = 0;
    sim::Tick period = 0;
};

std::string timer_key(const std::string& name) { return std::string(PrivateStore::kTimers) + name; }

}  // namespace

void Timers::set(const std::string& name, sim::Tick due, sim::Tick period) {
    store_.set(timer_key(name), std::to_string(due) + " " + std::to_string(period));
    next_look_ = std::min(next_look_, due);
}

void Timers::cancel(const std::string& name) { store_.set(timer_key(name), ""); }

std::optional<sim::Tick> Timers::due_tick(const std::string& name) const {
    const std::string& text = store_.get(timer_key(name));
    return text.empty() ? std::nullopt : std::optional(Timer(text).due);
}

std::vector<std::string> Timers::due_by(sim::Tick now) {
    std::vector<std::string> due;
    if (now < next_look_) return due;
    next_look_ = INT64_MAX;
    for (const auto& [name, text] : store_.under(PrivateStore::kTimers)) {
        next_look_ = std::min(next_look_, Timer(text).due);
        if (Timer(text).due <= now) due.push_back(name);
    }
    return due;
}

bool Timers::fire(const std::string& name, sim::Tick now) {
    if (due_tick(name).value_or(INT64_MAX) > now) return false;
    const sim::Tick period = std::min<sim::Tick>(Timer(store_.get(timer_key(name))).period, INT64_MAX - now);
    period > 0 ? set(name, now + period, period) : cancel(name);
    return true;
}

}  // namespace crumple::server
