// A game that hosts its own session: it drives a car for two seconds, and says how fast that got.
//
//     solo_example [SCENE]
#include <chrono>
#include <cmath>
#include <iostream>
#include <thread>

#include <crumple/client.h>
#include <crumple/server.h>

namespace {

constexpr double kSecondsToDrive = 2;
constexpr auto kFrame = std::chrono::milliseconds(16);

/// Returns false if the connection has ended.
bool next_frame(crumple::Client& client) {
    std::this_thread::sleep_for(kFrame);
    client.update();
    return client.status() != crumple::ClientStatus::kEnded;
}

bool drive(crumple::Client& client) {
    while (client.status() != crumple::ClientStatus::kPlaying) {
        if (!next_frame(client)) return false;
    }
    client.set_input({.throttle = 1});
    const double last_tick = client.tick() + kSecondsToDrive * client.view().tick_rate();
    while (client.tick() < last_tick) {
        if (!next_frame(client)) return false;
    }
    return true;
}

int play(const std::string& scene) {
    const crumple::LocalServer server({.scene = scene});
    crumple::Client client(server.token({.player = "me"}));
    if (!drive(client)) {
        std::cerr << client.end_reason() << '\n';
        return 1;
    }
    for (const crumple::VehicleView& car : client.view().vehicles()) {
        if (car.entity == client.seat()) std::cout << std::lround(car.speed * 3.6) << " km/h\n";
    }
    return 0;
}

}  // namespace

int main(int argc, char** argv) {
    try {
        return play(argc > 1 ? argv[1] : "derby");
    } catch (const std::exception& error) {
        std::cerr << error.what() << '\n';
        return 2;
    }
}
