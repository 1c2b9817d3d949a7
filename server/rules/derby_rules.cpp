#include "server/rules/derby_rules.h"

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

namespace crumple::server {
namespace {

constexpr double kPointsForAMetreOfDent = 100;
constexpr double kSecondsOverturned = 3;
/// A car's length, and a little more.
constexpr double kRespawnClearance = 5;
constexpr int kChecksPerSecond = 4;

std::int64_t tick_after(const Game& game, double seconds) {
    return game.tick() + std::max<std::int64_t>(std::llround(seconds * game.tick_rate()), 1);
}

bool is_due(const Game& game, const std::string& key) {
    return game.integer(key) != 0 && game.tick() >= game.integer(key);
}

bool is_overturned(const EntityPose& pose) {
    const auto [x, y, z, w] = pose.rotation;
    const double upward_part_of_roof = 1 - 2 * (x * x + z * z);
    return upward_part_of_roof < 0.3;
}

std::vector<std::string> driven_cars(const Game& game) {
    std::vector<std::string> cars;
    for (const Player& player : game.players()) {
        if (!player.seat.empty()) cars.push_back(player.seat);
    }
    return cars;
}

bool is_in_play(const Game& game, const std::string& car) {
    return game.data("wrecked/" + car).empty() && std::ranges::count(driven_cars(game), car) != 0;
}

void award(Game& game, const std::string& car, std::int64_t points) {
    if (points > 0 && is_in_play(game, car)) game.set_integer("score/" + car, game.integer("score/" + car) + points);
}

/// The car's own place on the grid if no other car is there, or else any such place that is not among `taken`.
std::optional<EntityPose> clear_start(const Game& game, const std::string& car, std::vector<EntityPose> taken) {
    std::vector<EntityPose> starts;
    for (const std::string& seat : game.seats()) {
        const std::optional<EntityState> state = game.find(seat);
        if (!state) continue;
        starts.insert(seat == car ? starts.begin() : starts.end(), state->origin);
        if (seat != car) taken.push_back(state->pose);
    }
    for (const EntityPose& start : starts) {
        const auto is_near = [&](const EntityPose& other) {
            return std::hypot(other.position[0] - start.position[0], other.position[2] - start.position[2]) <
                   kRespawnClearance;
        };
        if (std::ranges::none_of(taken, is_near)) return start;
    }
    return std::nullopt;
}

class DerbyRules : public Rules {
public:
    explicit DerbyRules(RuleSettings& settings)
        : round_seconds_(settings.number("round_seconds", 300, 1, 86'400)),
          respawn_seconds_(settings.number("respawn_seconds", 3, 0, 3600)),
          wreck_level_(settings.number("wreck_level", 3, 1, 16)),
          wreck_points_(std::llround(settings.number("wreck_points", 100, 0, 1e6))) {}

    void on_join(Game& game, const Player& player, std::string_view /*token_data*/) override {
        const std::string driver = player.name.empty() ? player.id : player.name;
        if (player.seat.empty() || game.data("driver/" + player.seat) == driver) return;
        game.set_data("driver/" + player.seat, driver);
        game.set_integer("score/" + player.seat, 0);
    }

    void on_event(Game& game, const GameEvent& event) override {
        if (event.type() != "dent" && event.type() != "zone") return;
        const std::string car = event.text("entity");
        const std::string by = event.text("by");
        if (by == car || !game.data("wrecked/" + car).empty() || std::ranges::count(game.seats(), car) == 0) return;
        if (event.type() == "dent") {
            award(game, by, std::llround(event.number("depth") * kPointsForAMetreOfDent));
        } else if (event.number("level") >= wreck_level_ && is_in_play(game, car) && doomed_.insert(car).second) {
            award(game, by, wreck_points_);
        }
    }

    void on_tick(Game& game) override {
        for (const std::string& car : std::exchange(doomed_, {})) wreck(game, car);
        if (game.tick() % std::max(game.tick_rate() / kChecksPerSecond, 1) != 0) return;
        const std::vector<std::string> cars = driven_cars(game);
        if (is_due(game, "round/ends")) return end_round(game);
        if (!cars.empty() && game.integer("round/ends") == 0) {
            game.set_integer("round", game.integer("round") + 1);
            game.set_integer("round/ends", tick_after(game, round_seconds_));
        }
        for (const std::string& car : cars) watch_for_overturning(game, car);
        respawn_wrecks(game);
    }

private:
    void wreck(Game& game, const std::string& car) const {
        game.set_integer("wrecked/" + car, tick_after(game, respawn_seconds_));
    }

    void watch_for_overturning(Game& game, const std::string& car) const {
        const std::string key = "overturned/" + car;
        const std::optional<EntityState> state = game.find(car);
        if (!state || !is_overturned(state->pose) || !game.data("wrecked/" + car).empty()) {
            game.set_data(key, "");
        } else if (is_due(game, key)) {
            wreck(game, car);
        } else if (game.data(key).empty()) {
            game.set_integer(key, tick_after(game, kSecondsOverturned));
        }
    }

    static void respawn_wrecks(Game& game) {
        std::vector<EntityPose> taken;
        for (const std::string& car : game.seats()) {
            const auto start = is_due(game, "wrecked/" + car) ? clear_start(game, car, taken) : std::nullopt;
            if (!start) continue;
            game.repair(car);
            game.teleport(car, *start);
            game.set_data("wrecked/" + car, "");
            taken.push_back(*start);
        }
    }

    static void end_round(Game& game) {
        std::string winner;
        std::int64_t best = 0;
        for (const std::string& car : game.seats()) {
            if (const std::int64_t score = game.integer("score/" + car); score > best) {
                best = score;
                winner = car;
            }
            if (!game.data("score/" + car).empty()) game.set_integer("score/" + car, 0);
            game.set_data("wrecked/" + car, "");
        }
        game.set_data("round/winner", winner);
        game.set_data("round/ends", "");
        if (game.is_draining()) return game.end("the round is over, and the server is closing");
        for (const std::string& entity : game.entities()) game.reset(entity);
    }

    double round_seconds_;
    double respawn_seconds_;
    double wreck_level_;
    std::int64_t wreck_points_;
    /// Wrecked once all of a tick's events are in, so that two cars which wreck each other both score.
    std::set<std::string> doomed_;
};

}  // namespace

std::unique_ptr<Rules> make_derby_rules(RuleSettings& settings) { return std::make_unique<DerbyRules>(settings); }

}  // namespace crumple::server
