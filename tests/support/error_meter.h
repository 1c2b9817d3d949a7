#pragma once

#include <deque>
#include <unordered_map>

#include "tests/support/fake_game.h"

namespace crumple::testing {

inline double distance(const std::array<double, 3>& a, const std::array<double, 3>& b) {
    return std::hypot(a[0] - b[0], a[1] - b[1], a[2] - b[2]);
}

inline double percentile(std::vector<float> values, double share) {
    if (values.empty()) {
        return std::nan("");
    }
    const auto place = values.begin() + std::lround(share * static_cast<double>(values.size() - 1));
    std::ranges::nth_element(values, place);
    return *place;
}

/// The most that any client received in any span of this many seconds, given each one's running total at every frame.
inline double worst_kbps(const std::vector<std::vector<std::uint64_t>>& totals, std::size_t seconds) {
    constexpr std::size_t kFramesPerSecond = 60;
    const std::size_t span = seconds * kFramesPerSecond;
    std::uint64_t worst = 0;
    for (const std::vector<std::uint64_t>& total : totals) {
        for (std::size_t end = span; end < total.size(); ++end) {
            worst = std::max(worst, total[end] - total[end - span]);
        }
    }
    return static_cast<double>(worst) * 8 / 1000 / static_cast<double>(seconds);
}

/// Compares what clients show with where the server had each body at the tick that they show.
class ErrorMeter {
public:
    static constexpr double kNear = 30;

    explicit ErrorMeter(FakeGame& game) {
        game.on_tick = [this, &game] { remember(game.world()); };
    }

    void measure(const client::Connection& client) {
        const double place = client.tick() - static_cast<double>(newest_tick_ + 1 - std::ssize(history_));
        if (client.status() != ClientStatus::kPlaying || place < 0 ||
            place + 1 >= static_cast<double>(history_.size())) {
            return;
        }
        const Places& before = history_[static_cast<std::size_t>(place)];
        const Places& after = history_[static_cast<std::size_t>(place) + 1];
        const auto bodies = client.view().bodies();
        const auto own =
            std::ranges::find_if(bodies, [&](const Body& b) { return b.entity == client.seat() && b.part.empty(); });
        for (const Body& body : bodies) {
            const auto from = before.find(body.id);
            const auto to = after.find(body.id);
            // A predicted body is shown at a later tick on purpose.
            if (body.predicted || from == before.end() || to == after.end() || from->second.pivot != to->second.pivot) {
                continue;
            }
            std::array<double, 3> truth{};
            for (int axis = 0; axis < 3; ++axis) {
                truth[axis] =
                    std::lerp(from->second.position[axis], to->second.position[axis], place - std::floor(place));
            }
            if (to->second.moving && (own == bodies.end() || distance(own->position, truth) < kNear)) {
                moving.push_back(static_cast<float>(distance(body.position, truth)));
            } else if (!to->second.moving && !body.is_static) {
                resting.push_back(static_cast<float>(distance(body.position, truth)));
            }
        }
    }

    /// In metres, one for each body in each frame.
    std::vector<float> moving;
    std::vector<float> resting;

private:
    struct Place {
        std::array<double, 3> position;
        sim::Offset pivot;
        bool moving;
    };
    using Places = std::unordered_map<std::uint32_t, Place>;

    void remember(const sim::World& world) {
        Places& places = history_.emplace_back();
        for (const auto& [id, record] : world.structure().bodies()) {
            const sim::BodyMotion motion = world.motion(id);
            const bool moves = !motion.asleep && record.motion != sim::Motion::kStatic;
            places[static_cast<std::uint32_t>(id)] = {protocol::real(motion.pose.position), record.pivot, moves};
        }
        newest_tick_ = world.tick();
        if (history_.size() > 60) {
            history_.pop_front();
        }
    }

    std::deque<Places> history_;
    sim::Tick newest_tick_ = 0;
};

}  // namespace crumple::testing
