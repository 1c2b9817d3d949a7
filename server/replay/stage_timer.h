#pragma once

#include <array>
#include <chrono>
#include <optional>

#include "sim/dynamics/tick_stage.h"

namespace crumple::server {

/// Indexed as sim::kTickStageNames is.
using StageSeconds = std::array<double, sim::kTickStageNames.size()>;

/// Adds up where the time of ticks goes.
class StageTimer final : public sim::StageObserver {
public:
    void begin(sim::TickStage stage) override { move_on_to(stage); }
    void end_step() override { move_on_to(std::nullopt); }

    const StageSeconds& seconds() const { return seconds_; }

private:
    void move_on_to(std::optional<sim::TickStage> next) {
        const auto now = std::chrono::steady_clock::now();
        if (stage_) seconds_[static_cast<std::size_t>(*stage_)] += std::chrono::duration<double>(now - since_).count();
        stage_ = next;
        since_ = now;
    }

    std::optional<sim::TickStage> stage_;
    std::chrono::steady_clock::time_point since_;
    StageSeconds seconds_{};
};

}  // namespace crumple::server
