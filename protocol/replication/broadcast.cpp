#include "protocol/replication/broadcast.h"

#include "protocol/replication/messages.h"
#include "sim/breakables/breakable_state.h"

namespace crumple::protocol {

Broadcast::Broadcast(const sim::World& world, const LookSet& looks)
    : world_(world), assets_(world, looks), structure_(world.structure()), motion_(world) {
    if (world.tick() > 0) {
        read_tuning();
    }
}

void Broadcast::read_tuning() {
    const sim::BreakablesSetup& setup = world_.breakables_setup();
    retuning_ = share(write_message(ServerMessage{Retuning{setup.tuning, setup.presets, setup.flags}}));
}

void Broadcast::observe_tuning(std::span<const sim::Command> commands) {
    const auto tunes = [](const sim::Command& command) {
        const auto* own = std::get_if<sim::BreakableCommand>(&command.action);
        return own != nullptr &&
               (std::holds_alternative<sim::TuneBreaking>(*own) || std::holds_alternative<sim::TunePreset>(*own) ||
                std::holds_alternative<sim::ResetPreset>(*own) || std::holds_alternative<sim::SetBreakableFlags>(*own));
    };
    if (std::ranges::any_of(commands, tunes)) {
        read_tuning();
    }
}

void Broadcast::observe(const sim::World& world) {
    motion_.observe(world);
    hits_.observe(world, motion_.is_frame_tick());
    assets_.observe(world);
    contacts_.reset();
    if (shows_contacts_ && world.tick() % (world.settings().tick_rate / 10) == 0) {
        contacts_ = contact_points_of(world);
    }
    whole_structure_.clear();
    change_.reset();
    if (const sim::StructureDelta& delta = world.structure_changes(); !delta.empty()) {
        const Bytes change = changes_.encode(
            {world.tick(), delta, short_checksum(world.structure()), debris_of(world.events())}, structure_);
        change_ = share(enveloped(Envelope::kStructureChange, change));
        structure_.apply(delta);
    }
}

const Bytes& Broadcast::whole_structure() {
    changes_.start_afresh();
    if (whole_structure_.empty()) {
        whole_structure_ = ChangeCoder().encode({motion_.tick(), structure_.whole(), short_checksum(structure_)}, {});
    }
    return whole_structure_;
}

sim::BodyId Broadcast::main_body_of(sim::EntityId entity) const {
    for (const auto& [id, record] : structure_.bodies()) {
        if (record.entity == entity && record.part.empty()) {
            return id;
        }
    }
    return sim::BodyId::kNone;
}

}  // namespace crumple::protocol
