#pragma once

#include <algorithm>
#include <map>
#include <optional>
#include <utility>

#include "protocol/transport/connect_token.h"

namespace crumple::protocol {

/// The tokens that a server has seen. A token carries its connection's keys and each connection counts its nonces
/// from zero, so a token that connected twice would reuse nonces.
///
/// Entries leave only to make room, those that expire first, and not by the clock, which may be set back. Every token
/// that expires as early as one that has left is refused. So a flood shortens tokens' lives, and refuses no fresh one.
class TokenHistory {
public:
    /// The token's expiry and its MAC.
    using Id = std::pair<UnixSeconds, std::array<std::uint8_t, kMacBytes>>;
    enum class Verdict { kAdmitted, kOtherAddress, kSpent, kFull };

    static Id id_of(const ConnectionRequest& request);

    explicit TokenHistory(std::size_t capacity) : capacity_(capacity) {}

    /// Ties a token to the first address that presents it.
    Verdict present(const Id& token, const Address& from);
    void spend(const Id& token);
    std::optional<Address> address_of(const Id& token) const;
    /// For a token that has an address, and a holder who has shown the keys.
    void move(const Id& token, const Address& to) { entries_.at(token).address = to; }
    /// For a clock that has been set back: tokens that expire after this are no longer refused unseen.
    void lower_floor(UnixSeconds now) { floor_ = std::min(floor_, now); }

private:
    struct Entry {
        Address address;
        bool spent = false;
    };

    std::size_t capacity_;
    std::map<Id, Entry> entries_;
    /// The latest expiry among the entries that have left.
    UnixSeconds floor_ = 0;
};

}  // namespace crumple::protocol
