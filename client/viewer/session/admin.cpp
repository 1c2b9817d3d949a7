#include "client/viewer/session/admin.h"

#include <cmath>
#include <set>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

namespace crumple::viewer {
namespace {

std::string json_text(const std::string& text) {
    return nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

std::string json_point(const glm::dvec3& v) { return fmt::format("[{:.4f}, {:.4f}, {:.4f}]", v.x, v.y, v.z); }

}  // namespace

void Admin::use(const Tool& tool, const Ray& ray, float distance, const Entity& target) const {
    // What is drawn is only near what collides, so a shot and a blast start a little way off.
    constexpr float kStandOff = 0.4F;
    const std::string before = json_point(ray.at(distance - kStandOff));
    switch (tool.kind) {
        case Tool::Kind::kHit:
            send(fmt::format(R"({{"impact": {{"target": {}, "point": {}, "direction": {}, "speed": {:.2f}}}}})",
                             json_text(target.name), json_point(ray.at(distance)), json_point(ray.direction),
                             tool.hit_speed));
            break;
        case Tool::Kind::kShoot:
            send(fmt::format(R"({{"shot": {{"from": {}, "to": {}, "impulse": {:.1f}, "damage": 1, "radius": 0.3}}}})",
                             before, json_point(ray.at(distance + 2)), tool.shot_impulse));
            break;
        case Tool::Kind::kBlast:
            send(fmt::format(
                R"({{"explode": {{"position": {}, "inner_radius": {:.2f}, "outer_radius": {:.2f}, "impulse": {:.0f}}}}})",
                before, tool.blast_radius / 4, tool.blast_radius, tool.blast_impulse));
            break;
        case Tool::Kind::kRepair:
            repair(target);
            break;
        case Tool::Kind::kFollow:
            break;
    }
}

void Admin::repair(const Entity& target) const {
    send(fmt::format(R"({{"repair": {{"target": {}}}}})", json_text(target.name)));
}

void Admin::repair_all(const View& view) const {
    std::set<std::uint32_t> dentable;
    for (const DentLattice& lattice : view.lattices()) dentable.insert(lattice.entity);
    for (const Entity& entity : view.entities()) {
        if (entity.kind == Entity::Kind::kBreakable || entity.kind == Entity::Kind::kVehicle ||
            dentable.contains(entity.id)) {
            repair(entity);
        }
    }
}

void Admin::set_upright(const Entity& target, const Body& body) const {
    const glm::vec3 front = to_rotation(body.rotation) * kAhead;
    send(fmt::format(R"({{"teleport": {{"target": {}, "position": {}, "rotation": [0, {:.1f}, 0]}}}})",
                     json_text(target.name), json_point(to_glm(body.position) + glm::dvec3(0, 0.5, 0)),
                     glm::degrees(std::atan2(front.x, front.z))));
    send(fmt::format(R"({{"set_velocity": {{"target": {}}}}})", json_text(target.name)));
}

void Admin::tune(const BreakingTuning& tuning) const {
    send(fmt::format(
        R"({{"tune_breaking": {{"strength": {:.3f}, "damage": {:.3f}, "sources": {{"vehicle": {:.3f}, "explosion": {:.3f}}}}}}})",
        tuning.strength, tuning.damage, tuning.vehicles, tuning.explosions));
}

void Admin::show_contacts(bool shown) const {
    channel_.send(Message::Kind::kDebug, fmt::format(R"({{"contacts": {}}})", shown));
}

}  // namespace crumple::viewer
