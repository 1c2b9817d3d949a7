#include "server/rules/derby_rules.h"

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

namespace crumple::server {
namespace {

constexpr double kPointsForAMetreOfDent = 100;
constexpr double kSecondsOverturned = 3;
constexpr std::size_t kMaxKeyBytes = 1024;
constexpr int kChecksPerSecond = 4;

/// "KIND/CAR". A name may be as long as a key, so one that does not fit ends in the FNV-1a hash of the whole.
std::string car_key(const std::string& kind, const std::string& car) {
    std::string key = kind + "/" + car;
    if (key.size() <= kMaxKeyBytes) return key;
    std::uint64_t hash = 0xcbf29ce484222325;
    for (const char byte : car) hash = (hash ^ static_cast<unsigned char>(byte)) * 0x100000001b3;
    const std::string tail = "#" + std::to_string(hash);
    std::size_t size = kMaxKeyBytes - tail.size();
    // Not within a character.
    while ((static_cast<unsigned char>(key[size]) & 0xc0U) == 0x80U) --size;
    return key.substr(0, size) + tail;
}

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
    return game.data(car_key("wrecked", car)).empty() && std::ranges::count(driven_cars(game), car) != 0;
}

void award(Game& game, const std::string& car, std::int64_t points) {
    if (points > 0 && is_in_play(game, car))
        game.set_integer(car_key("score", car), game.integer(car_key("score", car)) + points);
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
        if (player.seat.empty() || game.data(car_key("driver", player.seat)) == driver) return;
        game.set_data(car_key("driver", player.seat), driver);
        game.set_integer(car_key("score", player.seat), 0);
    }

    void on_event(Game& game, const GameEvent& event) override {
        if (event.type() != "dent" && event.type() != "zone") return;
        const std::string car = event.text("entity");
        const std::string by = event.text("by");
        if (by == car || !game.data(car_key("wrecked", car)).empty() || std::ranges::count(game.seats(), car) == 0)
            return;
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
        game.set_integer(car_key("wrecked", car), tick_after(game, respawn_seconds_));
    }

    void watch_for_overturning(Game& game, const std::string& car) const {
        const std::string key = car_key("overturned", car);
        const std::optional<EntityState> state = game.find(car);
        if (!state || !is_overturned(state->pose) || !game.data(car_key("wrecked", car)).empty()) {
            game.set_data(key, "");
        } else if (is_due(game, key)) {
            wreck(game, car);
        } else if (game.data(key).empty()) {
            game.set_integer(key, tick_after(game, kSecondsOverturned));
        }
    }

    static void respawn_wrecks(Game& game) {
        for (const std::string& car : game.seats()) {
            if (is_due(game, car_key("wrecked", car)) && game.respawn(car)) game.set_data(car_key("wrecked", car), "");
        }
    }

    static void end_round(Game& game) {
        std::string winner;
        std::int64_t best = 0;
        for (const std::string& car : game.seats()) {
            if (const std::int64_t score = game.integer(car_key("score", car)); score > best) {
                best = score;
                winner = car;
            }
            if (!game.data(car_key("score", car)).empty()) game.set_integer(car_key("score", car), 0);
            game.set_data(car_key("wrecked", car), "");
        }
        game.set_data("round/winner", winner);
        game.set_data("round/ends", "");
        if (game.is_draining()) return game.end("the round is over, and the server is closing");
        game.reset_all();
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
