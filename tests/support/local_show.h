// A world that is shown as it runs, with no network between.
#pragma once

#include <optional>
#include <vector>

#include "client/math/from_fixed.h"
#include "client/scene/shown_scene.h"
#include "client/view/presentation.h"
#include "protocol/replication/debris.h"
#include "sim/world/scene.h"
#include "sim/world/world.h"

namespace crumple::testing {

class LocalShow {
public:
    explicit LocalShow(const sim::Scene& scene, const protocol::LookSet& looks = {}) { change_scene(scene, looks); }

    /// As a client does at a welcome.
    void change_scene(const sim::Scene& scene, const protocol::LookSet& looks) {
        commands_ = scene.commands;
        world_.emplace(scene);
        presentation_.begin_scene(world_->settings(), world_->assets()).add_looks(looks);
        rejoin();
    }

    /// As a client that has just joined, or a playback after a seek.
    void rejoin() {
        presentation_.scene().clear_records();
        put(world_->structure().whole());
        show();
    }

    /// With the scene's own commands for this tick.
    void step(std::vector<sim::Command> commands = {}) {
        for (const sim::TimedCommand& timed : commands_) {
            if (timed.tick == world_->tick()) commands.push_back(timed.command);
        }
        world_->step(commands);
        presentation_.add_debris(protocol::debris_of(world_->events()));
        put(world_->structure_changes());
        for (const sim::BodyId id : world_->moved_bodies()) place(id);
    }

    void show() {
        presentation_.scene().hits().clear();
        presentation_.show(static_cast<double>(world_->tick()));
    }

    const EffectsFrame& run(int ticks = 0) {
        for (int i = 0; i < ticks; ++i) {
            step();
            show();
        }
        return effects_.latest();
    }

    const sim::World& world() const { return *world_; }
    const View& view() const { return presentation_.view(); }
    Effects& effects() { return effects_; }

private:
    void put(const sim::StructureDelta& delta) {
        for (const sim::EntityRecord& record : delta.entities) presentation_.scene().put(record);
        for (const sim::BodyRecord& record : delta.bodies) {
            presentation_.scene().put(record);
            place(record.id);
        }
        for (const sim::JointRecord& record : delta.joints) presentation_.scene().put(record);
        for (const sim::BodyId id : delta.removed_bodies) presentation_.scene().erase(id);
        for (const sim::EntityId id : delta.removed_entities) presentation_.scene().erase(id);
    }

    void place(sim::BodyId id) {
        if (!world_->structure().bodies().contains(id)) return;
        const sim::Pose pose = world_->motion(id).pose;
        presentation_.scene().move(id).position = protocol::real(pose.position);
        presentation_.scene().move(id).rotation = client::floats(pose.rotation);
    }

    std::vector<sim::TimedCommand> commands_;
    std::optional<sim::World> world_;
    client::Presentation presentation_{true};

    Effects effects_ = presentation_.view().effects();
};

}  // namespace crumple::testing
