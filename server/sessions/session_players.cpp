// What rules and the admin do to a session's clients.
#include <fmt/core.h>

#include "server/sessions/session.h"

namespace crumple::server {
namespace {

std::string player_id_of(protocol::MemberId member) {
    return fmt::format("{:016x}", static_cast<std::uint64_t>(member));
}

}  // namespace

Player Session::player_of(const Members::value_type& entry) const {
    const auto& entities = world_.structure().entities();
    const auto seat = entities.find(entry.second.feed.seat());
    return {player_id_of(entry.first), entry.second.ticket.player, seat == entities.end() ? "" : seat->second.def.name};
}

Session::Members::value_type* Session::find_player(std::string_view id) {
    const auto found =
        std::ranges::find_if(members_, [&](const auto& entry) { return player_id_of(entry.first) == id; });
    return found == members_.end() || found->second.feed.is_dismissed() ? nullptr : &*found;
}

std::vector<Player> Session::players() const {
    std::vector<Player> all;
    for (const auto& entry : members_) {
        if (!entry.second.feed.is_dismissed()) {
            all.push_back(player_of(entry));
        }
    }
    return all;
}

bool Session::assign_seat(std::string_view player, sim::EntityId seat) {
    Members::value_type* entry = find_player(player);
    if (entry == nullptr || entry->second.feed.seat() == seat) {
        return entry != nullptr;
    }
    Member& member = entry->second;
    if (seat != sim::EntityId::kNone && !seats_.give(member.ticket.player, seat)) {
        return false;
    }
    if (member.is_seated()) {
        seats_.release(member.feed.seat());
    }
    member.feed.set_seat(seat);
    member.ticket.role = member.is_seated() ? protocol::Role::kPlayer : protocol::Role::kSpectator;
    member.needs_credential = true;
    referee_.note_seat(player_of(*entry));
    return true;
}

bool Session::kick(std::string_view player, const std::string& reason) {
    Members::value_type* entry = find_player(player);
    if (entry != nullptr) {
        entry->second.feed.dismiss(reason, now_);
    }
    return entry != nullptr;
}

bool Session::send(const std::optional<std::string_view>& player, std::string_view message) {
    if (message.size() > protocol::GameMessage::kMaxFromServer) {
        throw InputError(fmt::format("a message has at most {} bytes", protocol::GameMessage::kMaxFromServer));
    }
    const Members::value_type* only = player ? find_player(*player) : nullptr;
    if (player && only == nullptr) {
        return false;
    }
    const protocol::SharedBytes bytes = protocol::share(
        write_message(protocol::ServerMessage{protocol::GameMessage{{message.begin(), message.end()}}}));
    for (auto& [id, member] : members_) {
        if (only == nullptr || only->first == id) {
            member.feed.send_game_message(bytes, now_);
        }
    }
    return true;
}

void Session::end(const std::string& reason) {
    has_ended_ = true;
    dismiss_all(reason, now_);
}

}  // namespace crumple::server
