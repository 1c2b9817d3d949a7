#pragma once

#include <vector>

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
        const auto tick = static_cast<sim::Tick>(std::floor(client.tick()));
        if (client.status() != ClientStatus::kPlaying || tick < oldest_tick_ || tick >= newest_tick_) {
            return;
        }
        const double share = client.tick() - static_cast<double>(tick);
        const auto bodies = client.view().bodies();
        const auto own =
            std::ranges::find_if(bodies, [&](const Body& b) { return b.entity == client.seat() && b.part.empty(); });
        for (const Body& body : bodies) {
            const Place* from = place_at(sim::BodyId{body.id}, tick);
            const Place* to = place_at(sim::BodyId{body.id}, tick + 1);
            // A predicted body is shown at a later tick on purpose.
            if (body.predicted || from == nullptr || to == nullptr || from->pivot != to->pivot) {
                continue;
            }
            std::array<double, 3> truth{};
            for (int axis = 0; axis < 3; ++axis) {
                truth[axis] = std::lerp(from->position[axis], to->position[axis], share);
            }
            if (to->moving && (own == bodies.end() || distance(own->position, truth) < kNear)) {
                moving.push_back(static_cast<float>(distance(body.position, truth)));
            } else if (!to->moving && !body.is_static) {
                resting.push_back(static_cast<float>(distance(body.position, truth)));
            }
        }
    }

    /// In metres, one for each body in each frame.
    std::vector<float> moving;
    std::vector<float> resting;

private:
    static constexpr sim::Tick kTicksKept = 60;

    /// It holds until the next of its slot. One that is free has no body.
    struct Place {
        sim::Tick since;
        sim::BodyId body;
        std::array<double, 3> position;
        sim::Offset pivot;
        bool moving;
    };

    const Place* place_at(sim::BodyId body, sim::Tick tick) const {
        if (slot_of(body) >= places_.size()) return nullptr;
        const std::vector<Place>& places = places_[slot_of(body)];
        const auto next = std::ranges::upper_bound(places, tick, {}, &Place::since);
        return next != places.begin() && next[-1].body == body ? &next[-1] : nullptr;
    }

    void note(sim::BodyId body, const Place& place) {
        places_.resize(std::max<std::size_t>(places_.size(), slot_of(body) + 1));
        std::vector<Place>& places = places_[slot_of(body)];
        if (places.size() >= 2 * kTicksKept) {
            const auto next = std::ranges::upper_bound(places, oldest_tick_, {}, &Place::since);
            if (next != places.begin()) places.erase(places.begin(), next - 1);
        }
        places.push_back(place);
    }

    /// It reads only what has changed, or it would empty the cache of the server that it runs between the ticks of.
    void remember(const sim::World& world) {
        const auto read = [&](sim::BodyId id) {
            const auto record = world.structure().bodies().find(id);
            if (record == world.structure().bodies().end()) return;
            const sim::BodyMotion motion = world.motion(id);
            const bool moves = !motion.asleep && record->second.motion != sim::Motion::kStatic;
            note(id, {world.tick(), id, protocol::real(motion.pose.position), record->second.pivot, moves});
        };
        if (std::exchange(newest_tick_, world.tick()) != world.tick() - 1 || places_.empty()) {
            places_.clear();
            oldest_tick_ = world.tick();
            for (const auto& [id, record] : world.structure().bodies()) read(id);
            return;
        }
        oldest_tick_ = std::max(oldest_tick_, world.tick() + 1 - kTicksKept);
        for (const sim::BodyId id : world.structure_changes().removed_bodies)
            note(id, {world.tick(), sim::BodyId::kNone});
        for (const sim::BodyRecord& record : world.structure_changes().bodies) read(record.id);
        std::ranges::for_each(world.moved_bodies(), read);
    }

    /// By slot, and then in order of tick.
    std::vector<std::vector<Place>> places_;
    sim::Tick oldest_tick_ = 0;
    sim::Tick newest_tick_ = 0;
};

}  // namespace crumple::testing
