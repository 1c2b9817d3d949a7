// A world that is shown as it runs, with no network between.
#pragma once

#include "client/view/floats.h"
#include "client/view/shown_world.h"
#include "sim/world/scene.h"
#include "sim/world/world.h"

namespace crumple::testing {

class LocalShow {
public:
    explicit LocalShow(const sim::Scene& scene) : commands_(scene.commands), world_(scene) {
        shown_.set_assets(world_.assets());
        rejoin();
    }

    /// As a client that has just joined, or a playback after a seek.
    void rejoin() {
        shown_.restart(world_.settings(), true);
        put(world_.structure().whole());
        show();
    }

    /// With the scene's own commands for this tick.
    void step(std::vector<sim::Command> commands = {}) {
        for (const sim::TimedCommand& timed : commands_) {
            if (timed.tick == world_.tick()) commands.push_back(timed.command);
        }
        world_.step(commands);
        shown_.add_debris(protocol::debris_of(world_.events()));
        put(world_.structure_changes());
        for (const sim::BodyId id : world_.moved_bodies()) place(id);
    }

    void show() { shown_.show(static_cast<double>(world_.tick())); }

    const EffectsFrame& run(int ticks = 0) {
        for (int i = 0; i < ticks; ++i) {
            step();
            show();
        }
        return effects_.latest();
    }

    const sim::World& world() const { return world_; }
    const View& view() const { return shown_.view(); }
    Effects& effects() { return effects_; }

private:
    void put(const sim::StructureDelta& delta) {
        for (const sim::EntityRecord& record : delta.entities) shown_.put(record);
        for (const sim::BodyRecord& record : delta.bodies) {
            shown_.put(record);
            place(record.id);
        }
        for (const sim::JointRecord& record : delta.joints) shown_.put(record);
        for (const sim::BodyId id : delta.removed_bodies) shown_.erase(id);
        for (const sim::EntityId id : delta.removed_entities) shown_.erase(id);
    }

    void place(sim::BodyId id) {
        if (!world_.structure().bodies().contains(id)) return;
        const sim::Pose pose = world_.motion(id).pose;
        shown_.body(id).position = protocol::real(pose.position);
        shown_.body(id).rotation = client::floats(pose.rotation);
    }

    std::vector<sim::TimedCommand> commands_;
    sim::World world_;
    client::ShownWorld shown_;
    Effects effects_ = shown_.view().effects();
};

}  // namespace crumple::testing
