#pragma once

#include "content/scene/load_scene.h"
#include "sim/math/random.h"
#include "tests/content/support/scratch.h"
#include "tests/support/fake_game.h"

namespace crumple::testing {

inline const ClientOptions predicting{.simulate_cloth = false};

/// Crashes one sedan into the side of another at 10 to 22 m/s, again and again. Both are predicted over a 150 ms round
/// trip, and both drivers keep changing their steering, which the other cannot foresee.
/// Returns the corrections of both cars, in metres, for each frame of the second that follows each impact.
inline std::vector<float> side_impact_corrections(int crashes, std::uint64_t seed, double loss = 0) {
    using namespace std::chrono_literals;
    using namespace sim::literals;
    const content::Scratch scratch;
    const auto file = scratch.write("pair.toml", R"(
body = [{ name = "ground", motion = "static", shape = { box = [600, 1, 600] }, position = [0, -0.5, 0] }]
vehicle = [{ name = "rammer", type = "sedan" }, { name = "victim", type = "sedan", position = [9, 0, 0] }]
)");
    FakeGame game(content::load_scene(file.string()).scene, scratch.folder() / "pair.crlog", seed);
    for (int seat = 0; seat < 2; ++seat) {
        game.join({.delay = 75ms, .loss = loss}, {"default"}, predicting).driver.reset();
    }
    game.run(3);

    const sim::EntityId rammer = *game.world().find_entity("rammer");
    const sim::EntityId victim = *game.world().find_entity("victim");
    std::optional<sim::Tick> impact;
    game.on_tick = [&] {
        for (const sim::Event& event : game.world().events()) {
            const auto* contact = std::get_if<sim::ContactEvent>(&event.what);
            if (!impact && contact != nullptr && std::minmax(contact->a, contact->b) == std::minmax(rammer, victim)) {
                impact = event.tick;
            }
        }
    };
    // Each heads for the origin, from where it would get there in 1.5 s.
    const auto launch = [&](sim::EntityId car, const sim::Quat& heading, sim::Speed speed) {
        const sim::Velocity velocity = along(rotate(heading, sim::kAxisZ), speed);
        game.session().submit({sim::Repair{car}});
        game.session().submit({sim::Teleport{car, {sim::WorldPoint{} - to<sim::Length>(velocity * 1.5_s), heading}}});
        game.session().submit({sim::SetVelocity{car, velocity}});
    };
    sim::Random random{seed};
    std::vector<float> corrections;
    for (int crash = 0; crash < crashes; ++crash) {
        launch(rammer, sim::rotation_about(sim::kAxisY, sim::kPi / 2), random.between(10_mps, 22_mps));
        launch(victim, {}, random.between(0_mps, 6_mps));
        impact.reset();
        game.run(3, [&] {
            for (FakeGame::Player& player : game.players()) {
                if (random.below(6) == 0) {
                    const float steer = (static_cast<float>(random.below(201)) - 100) / (impact ? 100.0F : 1000.0F);
                    player.connection.set_input({.throttle = 0.3F, .steer = steer});
                }
                if (impact && game.world().tick() < *impact + 60) {
                    corrections.push_back(static_cast<float>(player.connection.statistics().correction_m));
                }
            }
        });
    }
    return corrections;
}

}  // namespace crumple::testing
