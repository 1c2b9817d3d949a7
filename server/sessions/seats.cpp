#include "server/sessions/seats.h"

#include <algorithm>

#include "sim/world/world_core.h"

namespace crumple::server {
namespace {

bool is_leaving_bounds(const sim::World& world, sim::EntityId entity) {
    const sim::Dynamics& dynamics = world.core().dynamics();
    const sim::Body* body = dynamics.find(world.core().main_body(entity));
    if (body == nullptr || body->asleep) {
        return false;
    }
    const sim::WorldPoint soon = body->centre + dynamics.timing().travel(body->velocity) * 3;
    return highest(soon, world.settings().bounds_low) != lowest(soon, world.settings().bounds_high);
}

}  // namespace

Seats::Seats(const sim::Scene& scene, protocol::Duration hold) : hold_(hold) {
    for (const sim::EntityId entity : scene.seats) {
        seats_.push_back({.entity = entity});
    }
    for (std::size_t i = 0; scene.seats.empty() && i < scene.entities.size(); ++i) {
        if (std::holds_alternative<sim::VehicleDef>(scene.entities[i].kind)) {
            seats_.push_back({.entity = static_cast<sim::EntityId>(i)});
        }
    }
}

std::optional<sim::EntityId> Seats::take(const std::string& player, sim::EntityId preferred,
                                         const sim::Structure& structure, protocol::Time now) {
    const auto exists = [&](const Seat& seat) { return structure.entities().contains(seat.entity); };
    const auto is_free = [&](const Seat& seat) { return seat.holder_at(now).empty(); };
    auto seat = std::ranges::find_if(
        seats_, [&](const Seat& s) { return !player.empty() && s.player == player && !is_free(s) && exists(s); });
    if (seat == seats_.end()) {
        seat = std::ranges::find_if(seats_,
                                    [&](const Seat& s) { return s.entity == preferred && is_free(s) && exists(s); });
    }
    if (seat == seats_.end()) {
        seat = std::ranges::find_if(seats_, [&](const Seat& s) { return is_free(s) && exists(s); });
    }
    if (seat == seats_.end()) {
        return std::nullopt;
    }
    seat->player = player;
    seat->occupied = true;
    seat->controls_unknown = true;
    return seat->entity;
}

void Seats::leave(sim::EntityId seat, protocol::Time now) {
    Seat& left = seat_of(seat);
    left.occupied = false;
    left.held_until = left.player.empty() ? protocol::Time::min() : now + hold_;
    left.input = {};
}

void Seats::set_input(sim::EntityId seat, const protocol::PlayerInput& input, sim::Tick seen_tick) {
    seat_of(seat).input = input;
    seat_of(seat).seen_tick = seen_tick;
}

void Seats::issue_commands(const sim::World& world, protocol::Time now, std::vector<sim::Command>& commands) {
    std::vector<sim::EntityId> players;
    for (Seat& seat : seats_) {
        if (std::string holder = seat.holder_at(now); holder != seat.issued_holder) {
            const std::string key = "seat/" + std::to_string(static_cast<std::uint32_t>(seat.entity));
            commands.push_back({sim::SetData{key, holder}});
            seat.issued_holder = std::move(holder);
        }
        const sim::EntityDef* def = world.core().find_entity(seat.entity);
        if (def == nullptr) {
            continue;
        }
        if (seat.occupied) {
            players.push_back(seat.entity);
        }
        seat.issue_input(def->kind, commands);
        if (!seat.issued_holder.empty() && is_leaving_bounds(world, seat.entity)) {
            commands.push_back({sim::Teleport{seat.entity, def->placement.pose}});
            commands.push_back({sim::SetVelocity{seat.entity}});
        }
    }
    if (players != issued_players_) {
        commands.push_back({sim::BreakableCommand{sim::SetPlayers{players}}});
        issued_players_ = std::move(players);
    }
}

void Seats::Seat::issue_input(const sim::EntityKind& kind, std::vector<sim::Command>& commands) {
    if (input == issued_input && !controls_unknown) {
        return;
    }
    auto command = command_for(entity, kind, input);
    if (command && (controls_unknown || command != command_for(entity, kind, issued_input))) {
        commands.push_back(std::move(*command));
    }
    if (sim::GameInput spare = game_input_of(entity, input); spare != game_input_of(entity, issued_input)) {
        spare.seen_tick = seen_tick;
        commands.push_back({spare});
    }
    issued_input = input;
    controls_unknown = false;
}

std::string Seats::Seat::holder_at(protocol::Time now) const {
    if (!occupied && now >= held_until) {
        return {};
    }
    return player.empty() ? "guest" : "player:" + player;
}

Seats::Seat& Seats::seat_of(sim::EntityId entity) { return *std::ranges::find(seats_, entity, &Seat::entity); }

}  // namespace crumple::server
