#include "protocol/replication/ticket.h"

#include <algorithm>
#include <utility>

#include "crumple/error.h"
#include "protocol/transport/wire.h"

namespace crumple::protocol {
namespace {

// Text is padded with zeros. The second half of the user data is left to the game.
constexpr std::uint8_t kLayout = 1;
constexpr std::uint8_t kClaimLayout = 255;
constexpr std::size_t kSessionAt = 2;
constexpr std::size_t kPlayerAt = kSessionAt + Ticket::kMaxSessionBytes;
constexpr std::size_t kClaimAt = kPlayerAt + Ticket::kMaxPlayerBytes;

std::string text_at(const UserData& data, std::size_t place, std::size_t size) {
    const ByteView field = ByteView(data).subspan(place, size);
    return {field.begin(), std::ranges::find(field, 0)};
}

}  // namespace

bool is_session_name(std::string_view name) {
    constexpr std::string_view kAllowed = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_";
    return !name.empty() && name.size() <= Ticket::kMaxSessionBytes &&
           name.find_first_not_of(kAllowed) == std::string_view::npos;
}

UserData write_ticket(const Ticket& ticket) {
    if (!is_session_name(ticket.session)) {
        throw InputError("a session's name is 1 to 64 letters, digits, - or _");
    }
    if (ticket.player.size() > Ticket::kMaxPlayerBytes || ticket.player.find('\0') != std::string::npos) {
        throw InputError("a player's name has at most 62 bytes, none of them zero");
    }
    UserData data{kLayout, static_cast<std::uint8_t>(ticket.role)};
    std::ranges::copy(ticket.session, data.begin() + kSessionAt);
    std::ranges::copy(ticket.player, data.begin() + kPlayerAt);
    return data;
}

std::optional<Ticket> read_ticket(const UserData& data) {
    Ticket ticket{text_at(data, kSessionAt, Ticket::kMaxSessionBytes), static_cast<Role>(data[1]),
                  text_at(data, kPlayerAt, Ticket::kMaxPlayerBytes)};
    const bool known_role = ticket.role == Role::kPlayer || ticket.role == Role::kSpectator;
    if (data[0] != kLayout || !known_role || !is_session_name(ticket.session)) {
        return std::nullopt;
    }
    return ticket;
}

UserData write_claim(const Claim& claim) {
    Bytes rest;
    put(rest, claim.lineage.id);
    put(rest, claim.lineage.epoch);
    put(rest, static_cast<std::uint64_t>(claim.member));
    put(rest, claim.seat ? *claim.seat + 1 : 0);
    UserData data = write_ticket(claim.ticket);
    data[0] = kClaimLayout;
    std::ranges::copy(rest, data.begin() + kClaimAt);
    return data;
}

std::optional<Claim> read_claim(UserData data) {
    const bool is_claim = std::exchange(data[0], kLayout) == kClaimLayout;
    const auto ticket = read_ticket(data);
    if (!is_claim || !ticket) {
        return std::nullopt;
    }
    WireReader in(ByteView(data).subspan(kClaimAt));
    Claim claim{*ticket, {in.get<std::uint64_t>(), in.get<std::uint32_t>()}, MemberId{in.get<std::uint64_t>()}};
    if (const auto seat = in.get<std::uint32_t>(); seat > 0) {
        claim.seat = seat - 1;
    }
    return claim;
}

}  // namespace crumple::protocol
