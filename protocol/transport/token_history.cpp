#include "protocol/transport/token_history.h"

#include <algorithm>

namespace crumple::protocol {

TokenHistory::Id TokenHistory::id_of(const ConnectionRequest& request) {
    Id id{request.expires, {}};
    std::ranges::copy(ByteView(request.sealed_token).last(kMacBytes), id.second.begin());
    return id;
}

TokenHistory::Verdict TokenHistory::present(const Id& token, const Address& from) {
    if (const auto known = entries_.find(token); known != entries_.end()) {
        if (known->second.spent) {
            return Verdict::kSpent;
        }
        return known->second.address == from ? Verdict::kAdmitted : Verdict::kOtherAddress;
    }
    if (token.first > floor_ && entries_.size() >= capacity_) {
        floor_ = std::max(floor_, entries_.begin()->first.first);
        entries_.erase(entries_.begin());
    }
    if (token.first <= floor_) {
        return Verdict::kFull;
    }
    entries_.emplace(token, Entry{from});
    return Verdict::kAdmitted;
}

std::optional<Address> TokenHistory::address_of(const Id& token) const {
    const auto known = entries_.find(token);
    return known == entries_.end() ? std::nullopt : std::optional(known->second.address);
}

void TokenHistory::spend(const Id& token) {
    if (const auto known = entries_.find(token); known != entries_.end()) {
        known->second.spent = true;
    }
}

}  // namespace crumple::protocol
