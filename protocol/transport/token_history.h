#pragma once

#include <map>

#include "protocol/transport/connect_token.h"

namespace crumple::protocol {

/// The tokens that a server has seen. A token carries its connection's keys and each connection counts its nonces
/// from zero, so a token that connected twice would reuse nonces. Hence no entry leaves before its token expires.
class TokenHistory {
public:
    using Id = std::array<std::uint8_t, kMacBytes>;
    enum class Verdict { kAdmitted, kOtherAddress, kSpent, kFull };

    static Id id_of(const ConnectionRequest& request);

    explicit TokenHistory(std::size_t capacity) : capacity_(capacity) {}

    /// Ties a token to the first address that presents it.
    Verdict present(const Id& token, const Address& from, UnixSeconds expires);
    void spend(const Id& token);
    void forget_expired(UnixSeconds now);

private:
    struct Entry {
        Address first_address;
        UnixSeconds expires = 0;
        bool spent = false;
    };

    std::size_t capacity_;
    std::map<Id, Entry> entries_;
};

}  // namespace crumple::protocol
