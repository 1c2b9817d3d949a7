// A dedicated server for king of the hill: a car that is alone on the hill scores, and the first to enough wins.
//
//     hill_server examples/hill/hill.toml --open
#include <cmath>

#include <crumple/server.h>

namespace {

using crumple::Game;

constexpr int kHornButton = 1;

class KingOfTheHill : public crumple::Rules {
public:
    explicit KingOfTheHill(crumple::RuleSettings& settings)
        : seconds_to_win_(std::llround(settings.number("seconds_to_win", 20, 1, 3600))) {}

    void on_join(Game& game, const crumple::Player& player, std::string_view /*token_data*/) override {
        game.send(player.id, "Hold the hill for " + std::to_string(seconds_to_win_) + " seconds.");
    }

    void on_message(Game& game, const crumple::Player& player, std::string_view message) override {
        if (message == "stuck") game.reset(player.seat);
    }

    // Who is on the hill goes into the game's data, and not into a member, so that a restart does not lose it.
    void on_event(Game& game, const crumple::GameEvent& event) override {
        if (event.type() == "sensor" && event.text("sensor") == "hill" && event.text("body") == event.text("entity")) {
            game.set_data("on_hill/" + event.text("entity"), event.number("entered") != 0 ? "yes" : "");
        } else if (event.type() == "input" && (std::lround(event.number("buttons")) & kHornButton) != 0) {
            game.broadcast(event.text("entity") + " sounds the horn.");
        }
    }

    void on_tick(Game& game) override {
        if (game.tick() % game.tick_rate() != 0) return;
        std::vector<std::string> on_hill = game.seats();
        std::erase_if(on_hill, [&](const std::string& car) { return game.data("on_hill/" + car).empty(); });
        if (on_hill.size() != 1) return;
        const std::string& king = on_hill.front();
        game.set_integer("score/" + king, game.integer("score/" + king) + 1);
        if (game.integer("score/" + king) >= seconds_to_win_) end_round(game, king);
    }

private:
    static void end_round(Game& game, const std::string& winner) {
        game.set_data("round/winner", winner);
        game.broadcast(winner + " is king of the hill.");
        if (game.is_draining()) return game.end("the server is closing");
        for (const std::string& car : game.seats()) {
            game.set_data("score/" + car, "");
            game.reset(car);
        }
    }

    std::int64_t seconds_to_win_;
};

}  // namespace

int main(int argc, char** argv) {
    const auto make_hill = [](crumple::RuleSettings& settings) { return std::make_unique<KingOfTheHill>(settings); };
    return crumple::serve(argc, argv, {{"hill", make_hill}});
}
