#pragma once

#include <atomic>
#include <string>

#include "protocol/transport/rate_limiter.h"
#include "server/http/exchange.h"

namespace crumple::server {

/// Tells admins from guests, and limits how fast guests ask and guess. One thread at a time may ask it.
class Gatekeeper {
public:
    static constexpr double kGuessesPerSecond = 5;

    enum class Verdict : std::uint8_t { kAdmin, kGuest, kWrongToken, kTooManyGuesses };

    Gatekeeper(std::string admin_token, double guest_rate);

    Verdict identify(const HttpRequest& request, protocol::Time now);
    /// Counts a guest's request against its network's rate.
    bool allows_guest(const HttpRequest& request, protocol::Time now);
    /// Any thread may read it.
    std::uint64_t refusals() const { return refusals_; }

private:
    std::string admin_token_;
    bool is_guessable_;
    protocol::RateLimiter guesses_{kGuessesPerSecond};
    protocol::RateLimiter guests_;
    std::atomic<std::uint64_t> refusals_ = 0;
};

}  // namespace crumple::server
