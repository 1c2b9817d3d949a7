#pragma once

#include <string_view>

#include "client/viewer/link/channel.h"
#include "client/viewer/render/placement.h"

namespace crumple::viewer {

/// What a click on the world does.
struct Tool {
    enum class Kind : std::uint8_t { kFollow, kHit, kShoot, kBlast, kRepair };
    static constexpr std::array kNames = {"follow", "hit", "shoot", "blast", "repair"};

    Kind kind = Kind::kFollow;
    /// In m/s; N s; m; and N s for each m².
    float hit_speed = 20;
    float shot_impulse = 1500;
    float blast_radius = 4;
    float blast_impulse = 6000;
};

/// The multipliers of the command `tune_breaking`.
struct BreakingTuning {
    float strength = 1;
    float damage = 1;
    float vehicles = 1;
    float explosions = 1;
};

/// Turns what an admin does into the commands of the session's HTTP route. A refusal comes back as a message.
class Admin {
public:
    explicit Admin(Channel& channel) : channel_(channel) {}

    void send(const std::string& json) const { channel_.send(Message::Kind::kCommand, json); }
    void use(const Tool& tool, const Ray& ray, float distance, const Entity& target) const;
    void repair(const Entity& target) const;
    /// Everything that can break or dent.
    void repair_all(const View& view) const;
    /// Back on its wheels or feet, where it is.
    void set_upright(const Entity& target, const Body& body) const;
    void tune(const BreakingTuning& tuning) const;
    void show_contacts(bool shown) const;

private:
    Channel& channel_;
};

}  // namespace crumple::viewer
