#include "server/world/respawning.h"

#include <algorithm>

#include "sim/core/world_core.h"

namespace crumple::server {
namespace {

constexpr sim::QueryFilter kEveryLayer{{.layers = 0xffffffff, .mask = 0xffffffff}};

/// Tries places for one entity's main body, by the box around it.
class Clearance {
public:
    Clearance(const sim::World& world, sim::EntityId entity, std::span<const sim::Command> earlier)
        : core_(world.core()),
          entity_(entity),
          body_(core_.dynamics().body(core_.main_body(entity))),
          earlier_(earlier) {}

    sim::Offset size() const { return body_.shape->bounds().size(); }

    bool is_clear(const sim::Pose& pose) const {
        const auto is_sent_there = [&](const sim::Command& command) {
            const auto* teleport = std::get_if<sim::Teleport>(&command.action);
            const sim::Body* other = teleport ? core_.dynamics().find(core_.main_body(teleport->target)) : nullptr;
            return other != nullptr && other != &body_ &&
                   world_box(*other, teleport->pose).overlaps(world_box(body_, pose));
        };
        const auto is_in_the_way = [&](const sim::Body& other) {
            // It pushes small debris aside.
            const bool is_debris = !core_.record_of(other.id).part.empty() && other.mass.mass * 20 < body_.mass.mass;
            return !other.is_static() && !is_debris;
        };
        return std::ranges::none_of(earlier_, is_sent_there) && !meets(pose, is_in_the_way);
    }

    /// For a place that the scene's author did not choose.
    bool is_open_ground(const sim::Pose& pose) const {
        const sim::Length reach = size().y + sim::Length::of(1, 2);
        const auto ground = core_.dynamics().cast_ray(centre_at(pose), -sim::kAxisY, reach, kEveryLayer);
        return ground && !meets(pose, [](const sim::Body&) { return true; });
    }

private:
    static sim::Aabb world_box(const sim::Body& body, const sim::Pose& pose) {
        return body.shape->bounds().transformed({basis_of(pose.rotation), sim::to<sim::Length>(pose.position)});
    }

    sim::WorldPoint centre_at(const sim::Pose& pose) const { return pose.to_world(body_.shape->bounds().centre()); }

    template <class Test>
    bool meets(const sim::Pose& pose, const Test& counts) const {
        // With room to either side, and short of whatever it stands on.
        const sim::Offset wanted{size().x + size().x / 4, size().y - size().y / 8, size().z + size().z / 4};
        constexpr sim::Length kLeast = sim::Length::of(1, 10);
        constexpr sim::Length kMost = sim::limits::kMaxMovingSize;
        const sim::BoxDef box{lowest(highest(wanted, {kLeast, kLeast, kLeast}), {kMost, kMost, kMost})};
        const std::vector<sim::BodyId> found =
            core_.dynamics().overlapping(*sim::make_convex(box), {centre_at(pose), pose.rotation}, kEveryLayer);
        return std::ranges::any_of(found, [&](sim::BodyId other) {
            return core_.entity_of(other) != entity_ && counts(core_.dynamics().body(other));
        });
    }

    const sim::WorldCore& core_;
    sim::EntityId entity_;
    const sim::Body& body_;
    std::span<const sim::Command> earlier_;
};

}  // namespace

sim::Pose clear_start(const sim::World& world, sim::EntityId entity, std::span<const sim::EntityId> seats,
                      std::span<const sim::Command> earlier) {
    constexpr int kMostStoreys = 32;
    const sim::EntityDef& def = *world.core().find_entity(entity);
    const sim::Pose& own = def.placement.pose;
    const Clearance clearance(world, entity, earlier);
    if (clearance.is_clear(own)) return own;
    for (const sim::EntityId seat : seats) {
        const sim::EntityDef* other = world.core().find_entity(seat);
        if (other != nullptr && other->kind == def.kind && clearance.is_clear(other->placement.pose)) {
            return other->placement.pose;
        }
    }
    const sim::Offset size = clearance.size();
    const sim::Length none{};
    for (const int steps : {3, -3, 6, -6}) {
        for (const sim::Offset& shift :
             {sim::Offset{size.x * steps / 2, none, none}, {none, none, size.z * steps / 2}}) {
            const sim::Pose beside{own.to_world(shift), own.rotation};
            if (clearance.is_clear(beside) && clearance.is_open_ground(beside)) return beside;
        }
    }
    sim::Pose above = own;
    for (int storey = 0; storey < kMostStoreys && !clearance.is_clear(above); ++storey) {
        above.position = above.position + sim::Offset{none, size.y, none};
    }
    return above;
}

}  // namespace crumple::server
