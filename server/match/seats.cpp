#include "server/match/seats.h"

#include <algorithm>
#include <charconv>
#include <utility>

#include "server/world/respawning.h"
#include "sim/core/world_core.h"

namespace crumple::server {
namespace {

constexpr protocol::Duration kLeastHoldAfterRestart = std::chrono::seconds(15);
constexpr std::string_view kSeatKey = "seat/";
constexpr std::string_view kNamedHolder = "player:";

std::string seat_key(sim::EntityId entity) {
    return std::string(kSeatKey) + std::to_string(static_cast<std::uint32_t>(entity));
}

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

bool Seats::owns_key(std::string_view key) { return key.starts_with(kSeatKey); }

Seats::Seats(const std::vector<sim::EntityId>& scene_ids, const SceneEntities& scene, const sim::World& world,
             protocol::Duration hold)
    : hold_(hold) {
    for (const sim::EntityId id : scene_ids) {
        const std::string name = scene.find(id) != nullptr ? scene.find(id)->def.name : "";
        seats_.push_back({.entity = world.find_entity(name).value_or(id),
                          .scene_id = id,
                          .name = name,
                          .is_of_scene = !name.empty()});
    }
    for (const auto& [key, item] : world.structure().data()) {
        std::uint32_t id = 0;
        const char* end = key.data() + key.size();
        if (!key.starts_with(kSeatKey) || std::from_chars(key.data() + kSeatKey.size(), end, id).ec != std::errc{}) {
            continue;
        }
        Seat& seat = seat_of(sim::EntityId{id});
        seat.player = item.value.starts_with(kNamedHolder) ? item.value.substr(kNamedHolder.size()) : "";
        seat.awaited = seat.controls_unknown = true;
        seat.held_until = protocol::Time::max();
        seat.issued_holder = item.value;
        issued_players_.push_back(seat.entity);
    }
    follow(world);
}

void Seats::await(std::vector<Holder> holders) {
    const auto keep_those_that = [&](const auto& suits) {
        std::erase_if(holders, [&](const Holder& holder) {
            const auto seat =
                std::ranges::find_if(seats_, [&](const Seat& s) { return !s.awaited && suits(s, holder); });
            if (seat == seats_.end()) return false;
            seat->awaited = true;
            seat->claim = holder.claim;
            seat->player = holder.player;
            seat->held_until = holder.held_until;
            seat->promised_until = holder.promised_until;
            return true;
        });
    };
    keep_those_that([](const Seat& seat, const Holder& holder) { return seat.name == holder.seat; });
    keep_those_that([](const Seat& seat, const Holder& holder) { return seat.scene_id == holder.claim; });
    keep_those_that([](const Seat&, const Holder&) { return true; });
}

std::vector<Seats::Holder> Seats::holders(protocol::Time now) const {
    std::vector<Holder> all;
    for (const Seat& seat : seats_) {
        if (seat.occupied) all.push_back({seat.scene_id, seat.name, seat.player});
    }
    // Last, in case the next scene has too few seats.
    for (const Seat& seat : seats_) {
        if (seat.occupied || seat.holder_at(now).empty()) continue;
        all.push_back({seat.claim, seat.name, seat.player, seat.held_until, seat.promised_until});
    }
    return all;
}

std::optional<sim::EntityId> Seats::take(const std::string& player, sim::EntityId claimed, protocol::Time now) {
    const auto is_free = [&](const Seat& s) { return s.holder_at(now).empty(); };
    const auto awaits_a_guest = [](const Seat& s) { return s.awaited && s.player.empty(); };
    const std::array<std::function<bool(const Seat&)>, 5> choices = {
        [&](const Seat& s) { return !player.empty() && s.player == player && !is_free(s); },
        [&](const Seat& s) { return s.claim == claimed && awaits_a_guest(s); },
        [&](const Seat& s) { return s.scene_id == claimed && is_free(s); }, is_free,
        // The guest may have left in the ticks that the restart lost, so nobody is turned away for their sake.
        [&](const Seat& s) {
            return awaits_a_guest(s) && (now >= s.promised_until || claimed != sim::EntityId::kNone);
        }};
    for (const auto& suits : choices) {
        for (Seat& seat : seats_) {
            if (seat.exists && suits(seat)) {
                occupy(seat, player);
                return seat.entity;
            }
        }
    }
    return std::nullopt;
}

bool Seats::give(const std::string& player, sim::EntityId entity, const std::string& name) {
    Seat& seat = seat_of(entity);
    if (seat.occupied) {
        return false;
    }
    occupy(seat, player);
    seat.name = name;
    return true;
}

void Seats::occupy(Seat& seat, const std::string& player) {
    seat.player = player;
    seat.occupied = seat.controls_unknown = true;
    seat.awaited = false;
    seat.claim = seat.scene_id;
}

void Seats::release(sim::EntityId seat) {
    seat_of(seat).player.clear();
    leave(seat, {});
}

std::size_t Seats::count_free(protocol::Time now) const {
    return std::ranges::count_if(seats_, [&](const Seat& seat) { return seat.exists && seat.holder_at(now).empty(); });
}

std::vector<sim::EntityId> Seats::entities() const {
    std::vector<sim::EntityId> all;
    for (const Seat& seat : seats_) {
        if (seat.exists || seat.occupied) {
            all.push_back(seat.entity);
        }
    }
    return all;
}

sim::EntityId Seats::scene_id_of(sim::EntityId seat) const {
    const auto found = std::ranges::find(seats_, seat, &Seat::entity);
    return found == seats_.end() ? seat : found->scene_id;
}

std::vector<std::pair<sim::EntityId, sim::EntityId>> Seats::follow(const sim::World& world) {
    std::vector<std::pair<sim::EntityId, sim::EntityId>> moved;
    for (Seat& seat : seats_) {
        seat.exists = world.core().find_entity(seat.entity) != nullptr;
        if (seat.exists && seat.name.empty()) {
            seat.name = world.core().find_entity(seat.entity)->name;
        }
        const auto again = seat.exists || seat.name.empty() ? std::nullopt : world.find_entity(seat.name);
        if (again && std::ranges::count(seats_, *again, &Seat::entity) == 0) {
            moved.emplace_back(std::exchange(seat.entity, *again), *again);
            seat.exists = seat.controls_unknown = true;
            seat.scene_id = seat.is_of_scene ? seat.scene_id : *again;
        }
    }
    return moved;
}

void Seats::leave(sim::EntityId seat, protocol::Time now) {
    Seat& left = seat_of(seat);
    left.occupied = false;
    left.held_until = left.player.empty() ? protocol::Time::min() : now + hold_;
    left.input = {};
    left.sender = "server";
}

void Seats::set_input(sim::EntityId seat, const std::string& player_id, const protocol::PlayerInput& input,
                      sim::Tick seen_tick) {
    Seat& own = seat_of(seat);
    if (!own.sender.ends_with(player_id)) {
        own.sender = "player:" + player_id;
    }
    own.input = input;
    own.seen_tick = seen_tick;
}

bool Seats::issue_commands(GameWorld& game, protocol::Time now) {
    const sim::World& world = game.world();
    std::vector<sim::EntityId> players;
    bool has_changed = false;
    std::erase_if(seats_, [&](const Seat& seat) {
        return !seat.exists && !seat.occupied && seat.issued_holder.empty() && !seat.is_of_scene;
    });
    for (Seat& seat : seats_) {
        if (seat.awaited) {
            // The hold starts with the first tick, and is long enough for a client to find the server again.
            seat.held_until = std::min(seat.held_until, now + std::max(hold_, kLeastHoldAfterRestart));
            seat.promised_until = std::min(seat.promised_until, now + kLeastHoldAfterRestart);
        }
        has_changed = seat.issue_holder(now, game) || has_changed;
        const sim::EntityDef* def = world.core().find_entity(seat.entity);
        if (def == nullptr || game.find_id(def->name) != seat.entity) {
            continue;
        }
        if (seat.occupied) {
            players.push_back(seat.entity);
        }
        seat.issue_input(def->kind, game);
        if (!seat.issued_holder.empty() && is_leaving_bounds(world, seat.entity)) {
            game.submit({sim::Teleport{seat.entity, clear_start(world, seat.entity, entities(), game.queue())}},
                        {"server"});
            game.submit({sim::SetVelocity{seat.entity}}, {"server"});
        }
    }
    if (players != issued_players_) {
        game.submit({sim::SetPlayers{players}}, {"server"});
        issued_players_ = std::move(players);
    }
    return has_changed;
}

bool Seats::Seat::issue_holder(protocol::Time now, GameWorld& game) {
    if (const sim::EntityId old = std::exchange(issued_entity, entity); old != entity && !issued_holder.empty()) {
        game.submit({sim::SetData{seat_key(old), ""}}, {"server"});
        issued_holder.clear();
    }
    std::string holder = holder_at(now);
    if (holder == issued_holder) {
        return false;
    }
    game.submit({sim::SetData{seat_key(entity), holder}}, {"server"});
    issued_holder = std::move(holder);
    return true;
}

void Seats::Seat::issue_input(const sim::EntityKind& kind, GameWorld& game) {
    if (input == issued_input && !controls_unknown) {
        return;
    }
    auto command = command_for(entity, kind, input);
    if (command && (controls_unknown || command != command_for(entity, kind, issued_input))) {
        game.submit(std::move(*command), {sender});
    }
    if (sim::GameInput spare = game_input_of(entity, input); spare != game_input_of(entity, issued_input)) {
        spare.seen_tick = seen_tick;
        game.submit({spare}, {sender});
    }
    issued_input = input;
    controls_unknown = false;
}

std::string Seats::Seat::holder_at(protocol::Time now) const {
    if (!occupied && now >= held_until) {
        return {};
    }
    return player.empty() ? "guest" : std::string(kNamedHolder) + player;
}

Seats::Seat& Seats::seat_of(sim::EntityId entity) {
    const auto found = std::ranges::find(seats_, entity, &Seat::entity);
    return found != seats_.end() ? *found : seats_.emplace_back(Seat{.entity = entity});
}

}  // namespace crumple::server
