#include "server/sessions/session.h"

#include <iterator>
#include <utility>

namespace crumple::server {
namespace {

using protocol::Address;
using protocol::Time;

bool is_seated(const Session::Member& member) { return member.feed.seat() != sim::EntityId::kNone; }

template <class Kind, class Group>
bool is_event(const sim::Event& event) {
    const auto* group = std::get_if<Group>(&event.what);
    return group != nullptr && std::holds_alternative<Kind>(*group);
}

}  // namespace

Session::Session(std::string name, const sim::Scene& scene, const RecorderOptions& log, const SessionSettings& settings,
                 const protocol::LookSet& looks)
    : name_(std::move(name)),
      settings_(settings),
      world_(scene, settings.execution),
      broadcast_(world_, looks),
      recorder_(world_, log, looks),
      seats_(scene, settings.seat_hold),
      script_(scene.commands) {}

void Session::admit(const Address& address, const protocol::Ticket& ticket, protocol::Link::SendPacket send, Time now) {
    std::optional<sim::EntityId> seat;
    std::string refusal;
    if (ticket.role == protocol::Role::kPlayer) {
        for (auto& [other, member] : members_) {
            if (is_seated(member) && !ticket.player.empty() && member.player == ticket.player) {
                member.feed.dismiss("this player has connected from somewhere else", now);
            }
        }
        retire_dismissed(now);
        seat = seats_.take(ticket.player, world_.structure(), now);
        refusal = seat ? "" : "the session has no free seat, of " + std::to_string(seats_.count());
    } else if (spectators() >= settings_.max_spectators) {
        refusal = "the session has no room for another spectator";
    }
    protocol::Feed feed(seat.value_or(sim::EntityId::kNone), settings_.client_kbps * 1000 / 8, std::move(send), now);
    if (!refusal.empty()) {
        feed.dismiss(refusal, now);
    }
    (refusal.empty() ? members_ : dismissed_).insert_or_assign(address, Member{std::move(feed), ticket.player});
}

void Session::receive(const Address& address, protocol::ByteView packet, Time now) {
    if (const auto member = members_.find(address); member != members_.end()) {
        member->second.feed.receive(packet, now);
    }
}

void Session::drop(const Address& address, Time now) {
    if (const auto node = members_.extract(address)) {
        vacate(node.mapped(), now);
    }
}

void Session::dismiss_all(const std::string& reason, Time now) {
    for (auto& [address, member] : members_) {
        member.feed.dismiss(reason, now);
    }
    retire_dismissed(now);
}

Session::Members Session::take_dismissed() { return std::exchange(dismissed_, {}); }

bool Session::submit(sim::Command command, const protocol::LookSet& looks) {
    if (submitted_.size() >= kMaxQueuedCommands) {
        return false;
    }
    submitted_.push_back(std::move(command));
    if (!looks.empty()) {
        broadcast_.assets().add_looks(looks);
        recorder_.add_looks(looks);
    }
    return true;
}

void Session::step(Time now) {
    // The real clock is read only to report on the tick, and decides nothing.
    const Time started = protocol::steady_now();
    const std::vector<sim::Command> commands = gather_commands(now);
    world_.step(commands);
    recorder_.record(world_, commands);
    count_events();

    const Time stepped = protocol::steady_now();
    broadcast_.observe(world_);
    for (auto& [address, member] : members_) {
        member.feed.on_step(broadcast_, now);
        totals_.structure_mismatches += member.feed.take_mismatches();
    }
    retire_dismissed(now);

    const Time finished = protocol::steady_now();
    const double seconds = protocol::in_seconds(finished - started);
    totals_.tick_times.add(seconds);
    totals_.replication_seconds += protocol::in_seconds(finished - stepped);
    totals_.overruns += seconds * world_.settings().tick_rate > 1 ? 1 : 0;
}

SessionStatus Session::close() {
    recorder_.close(world_);
    return status();
}

SessionStatus Session::status() const {
    SessionStatus status{.name = name_,
                         .tick = world_.tick(),
                         .tick_rate = world_.settings().tick_rate,
                         .seats = seats_.count(),
                         .players = members_.size() - spectators(),
                         .spectators = spectators(),
                         .world = world_.statistics(),
                         .totals = totals_,
                         .log = recorder_.status()};
    for (const auto& [address, member] : members_) {
        const protocol::Link& link = member.feed.link();
        status.round_trip_seconds = std::max(status.round_trip_seconds, protocol::in_seconds(link.round_trip()));
        status.loss = std::max(status.loss, link.rate().loss());
    }
    return status;
}

std::vector<sim::Command> Session::gather_commands(Time now) {
    std::vector<sim::Command> commands;
    for (; script_done_ < script_.size() && script_[script_done_].tick <= world_.tick(); ++script_done_) {
        commands.push_back(std::move(script_[script_done_].command));
    }
    std::ranges::move(std::exchange(submitted_, {}), std::back_inserter(commands));
    for (auto& [address, member] : members_) {
        if (is_seated(member)) {
            seats_.set_input(member.feed.seat(), member.feed.next_input(now));
        }
    }
    seats_.issue_commands(world_.structure(), now, commands);
    return commands;
}

void Session::count_events() {
    totals_.breaks += std::ranges::count_if(world_.events(), is_event<sim::BreakEvent, sim::BreakableEvent>);
    totals_.breakables_retired +=
        std::ranges::count_if(world_.events(), is_event<sim::RetireEvent, sim::BreakableEvent>);
    totals_.dents += std::ranges::count_if(world_.events(), is_event<sim::DentEvent, sim::VehicleEvent>);
}

void Session::retire_dismissed(Time now) {
    for (auto member = members_.begin(); member != members_.end();) {
        const auto current = member++;
        if (current->second.feed.is_dismissed()) {
            vacate(current->second, now);
            dismissed_.insert(members_.extract(current));
        }
    }
}

void Session::vacate(const Member& member, Time now) {
    if (is_seated(member)) {
        seats_.leave(member.feed.seat(), now);
    }
}

std::size_t Session::spectators() const {
    return std::ranges::count_if(members_, [](const auto& entry) { return !is_seated(entry.second); });
}

}  // namespace crumple::server
