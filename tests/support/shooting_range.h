// How often the server agrees with a shooter's screen, for a test and a benchmark.
#pragma once

#include <random>

#include <fmt/core.h>

#include "sim/core/world_core.h"
#include "tests/support/fake_game.h"
#include "tests/support/scripted_world.h"

namespace crumple::testing {

/// A player shoots at six characters from 8 to 28 m away, who run, strafe, turn, jump and crouch. Shots are spread
/// evenly over all of each figure, up to the very edges of its limbs.
class ShootingRange {
public:
    struct Score {
        /// Of those that hit on the shooter's screen.
        int shots = 0;
        int same_limb = 0;
        int same_person = 0;
    };

    ShootingRange(const std::filesystem::path& log, const protocol::PathConditions& each_way, std::uint32_t seed)
        : game_(load_text(scene()).scene, log, seed),
          shooter_(game_.join(each_way, {"default"}, {.simulate_cloth = false})),
          random_(seed) {
        shooter_.driver.reset();
        game_.on_tick = [this] { serve(); };
        game_.run(2);
    }

    Score shoot(double seconds) {
        game_.run(seconds, [this] {
            if (volley_.empty()) fire();
        });
        return score_;
    }

private:
    static constexpr int kTargets = 6;
    static constexpr std::size_t kVolley = 24;

    struct Shot {
        sim::Raycast ray;
        RayHit seen;
    };

    static std::string scene() {
        std::string toml =
            "[[body]]\nname = 'ground'\nmotion = 'static'\nshape.box = [200, 1, 200]\nposition = [0, -0.5, 0]\n"
            "[[character]]\nname = 'shooter'\n";
        for (int index = 0; index < kTargets; ++index)
            toml +=
                fmt::format("[[character]]\nname = 't{}'\nseat = false\nposition = [0, 0, {}]\n", index, 8 + 4 * index);
        return toml;
    }

    double between(double low, double high) {
        return low + (high - low) * static_cast<double>(random_() % 65'536) / 65'536;
    }
    sim::EntityId target(int index) { return *game_.world().find_entity(fmt::format("t{}", index)); }

    void fire() {
        const View& view = shooter_.connection.view();
        const std::array own{*shooter_.connection.seat()};
        const std::array eye{0.0, 1.6, 0.0};
        for (int tries = 0; volley_.size() < kVolley && tries < 1'000; ++tries) {
            const auto entity = static_cast<std::uint32_t>(target(tries % kTargets));
            const std::array feet = std::ranges::find(view.bodies(), entity, &Body::entity)->position;
            const std::array mark{feet[0] + between(-0.5, 0.5), feet[1] + between(0, 1.9),
                                  feet[2] + between(-0.5, 0.5)};
            const std::array end{mark[0] * 2, mark[1] * 2 - eye[1], mark[2] * 2};
            const std::optional<RayHit> seen = view.cast_ray({.from = eye, .to = end, .ignore = own});
            if (!seen || seen->limb.empty()) continue;
            volley_.push_back({{.from = protocol::fixed_vector<sim::Coordinate>(eye),
                                .to = protocol::fixed_vector<sim::Coordinate>(end),
                                .id = static_cast<sim::QueryId>(volley_.size())},
                               *seen});
        }
        shooter_.connection.set_input({.buttons = ++trigger_});
    }

    /// A game's rules would cast the rays on seeing the trigger. This has none, so it casts them in every tick, and
    /// keeps the answers of the one that the trigger came in.
    void serve() {
        const std::vector<sim::Event>& events = game_.world().events();
        const auto is_trigger = [](const sim::Event& event) {
            return std::holds_alternative<sim::GameInput>(event.what);
        };
        if (std::ranges::any_of(events, is_trigger)) {
            for (const sim::Event& event : events) {
                if (const auto* answer = std::get_if<sim::RaycastEvent>(&event.what)) count(*answer);
            }
            volley_.clear();
        }
        for (const Shot& shot : volley_)
            game_.session().submit({shot.ray}, {}, server::PlayerView{sim::EntityId{*shooter_.connection.seat()}});
        for (int index = 0; index < kTargets; ++index) {
            if (random_() % 45 == 0) redirect(index);
        }
    }

    void count(const sim::RaycastEvent& answer) {
        const RayHit& seen = volley_.at(answer.id).seen;
        const bool is_same_person = answer.hit == sim::EntityId{seen.entity};
        ++score_.shots;
        score_.same_person += is_same_person ? 1 : 0;
        score_.same_limb += is_same_person && answer.limb == seen.limb ? 1 : 0;
    }

    void redirect(int index) {
        const sim::World& world = game_.world();
        const std::array place = protocol::real(world.motion(world.core().main_body(target(index))).pose.position);
        const double toward = std::atan2(between(-6, 6) - place[0], 8 + 4 * index + between(-1, 1) - place[2]);
        const bool crouches = random_() % 5 == 0;
        const double speed = crouches ? 2.5 : random_() % 4 == 0 ? 7.5 : 5;
        sim::Intent intent{
            protocol::fixed_vector<sim::Speed>(std::array{speed * std::sin(toward), 0.0, speed * std::cos(toward)}),
            random_() % 8 == 0, crouches ? sim::Posture::kCrouch : sim::Posture::kStand};
        if (index % 2 == 0)
            intent.aim = {protocol::fixed<sim::Angle>(between(2, 4)), protocol::fixed<sim::Angle>(between(-0.3, 0.3))};
        game_.session().submit({sim::CharacterCommand{sim::Walk{target(index), intent}}});
    }

    FakeGame game_;
    FakeGame::Player& shooter_;
    std::mt19937 random_;
    std::vector<Shot> volley_;
    std::uint16_t trigger_ = 0;
    Score score_;
};

}  // namespace crumple::testing
