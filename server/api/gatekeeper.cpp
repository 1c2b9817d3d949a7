#include "server/api/gatekeeper.h"

#include <set>

#include "content/text/text.h"

namespace crumple::server {
namespace {

/// 32 bytes in Base64 or hexadecimal, as varied as random ones are. Those have 30 different values on average.
bool is_random_key(std::string_view token) {
    const auto bytes =
        token.size() == 2 * sizeof(protocol::Key) ? protocol::from_hex(token) : protocol::from_base64(token);
    return bytes && bytes->size() == sizeof(protocol::Key) && std::set(bytes->begin(), bytes->end()).size() >= 18;
}

}  // namespace

Gatekeeper::Gatekeeper(std::string admin_token, double guest_rate)
    : admin_token_(std::move(admin_token)), is_guessable_(!is_random_key(admin_token_)), guests_(guest_rate) {}

Gatekeeper::Verdict Gatekeeper::identify(const HttpRequest& request, protocol::Time now) {
    constexpr std::string_view kScheme = "bearer ";
    const std::string_view header = request.authorization;
    if (content::lower_case(header.substr(0, kScheme.size())) != kScheme) return Verdict::kGuest;
    const bool is_right = !admin_token_.empty() && protocol::secrets_equal(header.substr(kScheme.size()), admin_token_);
    // A limit slows guessing only if it refuses the right token too. But that locks out an admin who shares the
    // guesser's address, as behind a proxy, so it is kept for tokens that guessing could ever find.
    if (is_right && !(is_guessable_ && guesses_.is_spent(request.peer, now))) return Verdict::kAdmin;
    if (guesses_.allows(request.peer, now)) return Verdict::kWrongToken;
    ++refusals_;
    return Verdict::kTooManyGuesses;
}

bool Gatekeeper::allows_guest(const HttpRequest& request, protocol::Time now) {
    const bool is_allowed = guests_.allows(request.peer, now);
    refusals_ += is_allowed ? 0 : 1;
    return is_allowed;
}

}  // namespace crumple::server
