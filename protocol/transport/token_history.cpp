#include "protocol/transport/token_history.h"

#include <algorithm>

namespace crumple::protocol {

TokenHistory::Id TokenHistory::id_of(const ConnectionRequest& request) {
    Id mac{};
    std::ranges::copy(ByteView(request.sealed_token).last(kMacBytes), mac.begin());
    return mac;
}

TokenHistory::Verdict TokenHistory::present(const Id& token, const Address& from, UnixSeconds expires) {
    if (const auto known = entries_.find(token); known != entries_.end()) {
        if (known->second.spent) {
            return Verdict::kSpent;
        }
        return known->second.first_address == from ? Verdict::kAdmitted : Verdict::kOtherAddress;
    }
    if (entries_.size() >= capacity_) {
        return Verdict::kFull;
    }
    entries_.emplace(token, Entry{from, expires});
    return Verdict::kAdmitted;
}

void TokenHistory::spend(const Id& token) {
    if (const auto known = entries_.find(token); known != entries_.end()) {
        known->second.spent = true;
    }
}

void TokenHistory::forget_expired(UnixSeconds now) {
    std::erase_if(entries_, [now](const auto& entry) { return entry.second.expires <= now; });
}

}  // namespace crumple::protocol
