#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "protocol/transport/connect_token.h"

namespace crumple::protocol {

/// The netcode protocol id, unless a server is given another: "CRUMPLE1" as it appears on the wire. It stays the same
/// from one protocol version to the next, because netcode drops a wrong id in silence and a player should be told.
inline constexpr std::uint64_t kDefaultProtocolId = 0x31454c504d555243;

enum class Role : std::uint8_t { kPlayer = 1, kSpectator = 2 };

/// What a token's user data entitles its holder to.
struct Ticket {
    static constexpr std::size_t kMaxSessionBytes = 64;
    static constexpr std::size_t kMaxPlayerBytes = 62;
    /// The end of the user data, which is the game's own.
    static constexpr std::size_t kSpareBytes = 128;

    std::string session;
    Role role = Role::kPlayer;
    /// Who may take the seat back with another token. Empty for a guest.
    std::string player;

    bool operator==(const Ticket&) const = default;
};

/// 1 to 64 ASCII letters, digits, - or _, which makes it safe in paths, URLs, labels and logs.
bool is_session_name(std::string_view name);

/// Throws InputError for a name that does not fit.
UserData write_ticket(const Ticket& ticket);
std::optional<Ticket> read_ticket(const UserData& data);

/// Tells one run of a session from another. A session that is restored after a restart keeps its id and has another
/// epoch, on which its clients drop what they knew and join again. Epochs have no order.
struct Lineage {
    std::uint64_t id = random_id();
    std::uint32_t epoch = 0;
};

/// Names a client's place in a session, through all of its connections.
enum class MemberId : std::uint64_t {};

/// The user data of a token that resumes. Only the server reads and writes it.
struct Claim {
    Ticket ticket;
    Lineage lineage;
    MemberId member{};
    /// The id that its entity had in the scene.
    std::optional<std::uint32_t> seat;
};

UserData write_claim(const Claim& claim);
std::optional<Claim> read_claim(UserData data);

}  // namespace crumple::protocol
