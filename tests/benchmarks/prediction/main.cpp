// What a client's frame costs while its car drives up to a building of 1,000 pieces and through it, 150 ms away.
#include <algorithm>
#include <filesystem>
#include <numeric>

#include <fmt/format.h>

#include "tests/benchmarks/meters.h"
#include "tests/support/fake_game.h"
#include "tests/support/scripted_world.h"

namespace crumple::testing {
namespace {

constexpr std::string_view kGroundAndCar = R"(
body = [{ name = "ground", motion = "static", shape.box = [200, 1, 200], position = [0, -0.5, 0] }]
vehicle = [{ name = "car", type = "truck", position = [0, 0, -45], velocity = [0, 0, 20] }]
)";

std::string walls(int columns, int rows) {
    std::string text(kGroundAndCar);
    for (int wall = 0; wall < columns * rows; ++wall) {
        const int column = wall % columns - columns / 2;
        const int row = wall / columns;
        text += fmt::format(
            "[[breakable]]\nname = 'wall {}'\nshape.box = [{}, {}, 0.3]\nposition = [{}, {}, 0]\nmaterial = 'brick'\n"
            "fracture.pieces = {}\n",
            wall, 30.0 / columns, 12.0 / rows, 30.0 / columns * column, 12.0 / rows * (row + 0.5),
            1'000 / (columns * rows));
    }
    return text;
}

void measure(std::string_view name, const sim::Scene& scene, bool predicts) {
    const std::filesystem::path log =
        std::filesystem::temp_directory_path() / fmt::format("crumple-prediction-{}.crlog", getpid());
    std::vector<double> frames;
    std::uint64_t breaks = 0;
    {
        FakeGame game(scene, log);
        auto& player = game.join({.delay = std::chrono::milliseconds(75)}, {"default"}, {.predict = predicts});
        player.driver.reset();
        const View& view = player.connection.view();
        game.run(1.5, [&] { view.drawables(); });
        double start = 0;
        game.on_step = [&] { start = thread_milliseconds(); };
        game.run(2, [&] {
            view.drawables();
            frames.push_back(thread_milliseconds() - start);
        });
        breaks = game.session().status().totals.breaks;
    }
    std::filesystem::remove(log);
    fmt::print("| {} | {} | {} | {:.2f} | {:.2f} |\n", name, predicts ? "Yes" : "No", breaks,
               std::reduce(frames.begin(), frames.end()) / static_cast<double>(frames.size()),
               std::ranges::max(frames));
}

}  // namespace
}  // namespace crumple::testing

int main() {
    using namespace crumple::testing;
    fmt::print("| Building | Predicts | Breaks | Mean frame, ms | Worst |\n|---|---|---|---|---|\n");
    for (const auto& [name, text] :
         {std::pair{"One breakable", walls(1, 1)}, std::pair{"20 bonded ones", walls(5, 4)}}) {
        const crumple::sim::Scene scene = load_text(text).scene;
        for (const bool predicts : {false, true}) measure(name, scene, predicts);
    }
}
