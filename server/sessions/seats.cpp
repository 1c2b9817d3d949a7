#include "server/sessions/seats.h"

#include <algorithm>

namespace crumple::server {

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

std::optional<sim::EntityId> Seats::take(const std::string& player, const sim::Structure& structure,
                                         protocol::Time now) {
    const auto exists = [&](const Seat& seat) { return structure.entities().contains(seat.entity); };
    const auto is_free = [&](const Seat& seat) { return seat.holder_at(now).empty(); };
    auto seat = std::ranges::find_if(
        seats_, [&](const Seat& s) { return !player.empty() && s.player == player && !is_free(s) && exists(s); });
    if (seat == seats_.end()) {
        seat = std::ranges::find_if(seats_, [&](const Seat& s) { return is_free(s) && exists(s); });
    }
    if (seat == seats_.end()) {
        return std::nullopt;
    }
    seat->player = player;
    seat->occupied = true;
    seat->issued_input.reset();
    return seat->entity;
}

void Seats::leave(sim::EntityId seat, protocol::Time now) {
    Seat& left = seat_of(seat);
    left.occupied = false;
    left.held_until = left.player.empty() ? protocol::Time::min() : now + hold_;
    left.input = {};
}

void Seats::set_input(sim::EntityId seat, const protocol::PlayerInput& input) { seat_of(seat).input = input; }

void Seats::issue_commands(const sim::Structure& structure, protocol::Time now, std::vector<sim::Command>& commands) {
    std::vector<sim::EntityId> players;
    for (Seat& seat : seats_) {
        if (seat.occupied && structure.entities().contains(seat.entity)) {
            players.push_back(seat.entity);
        }
        if (std::string holder = seat.holder_at(now); holder != seat.issued_holder) {
            const std::string key = "seat/" + std::to_string(static_cast<std::uint32_t>(seat.entity));
            commands.push_back({sim::SetData{key, holder}});
            seat.issued_holder = std::move(holder);
        }
        if (seat.input != seat.issued_input && structure.entities().contains(seat.entity)) {
            commands.push_back({sim::VehicleCommand{sim::Drive{seat.entity, controls_of(seat.input)}}});
            seat.issued_input = seat.input;
        }
    }
    if (players != issued_players_) {
        commands.push_back({sim::BreakableCommand{sim::SetPlayers{players}}});
        issued_players_ = std::move(players);
    }
}

std::string Seats::Seat::holder_at(protocol::Time now) const {
    if (!occupied && now >= held_until) {
        return {};
    }
    return player.empty() ? "guest" : "player:" + player;
}

Seats::Seat& Seats::seat_of(sim::EntityId entity) { return *std::ranges::find(seats_, entity, &Seat::entity); }

}  // namespace crumple::server
