#include "cli/session_requests.h"

#include <algorithm>
#include <charconv>
#include <csignal>

#include "content/text/text.h"
#include "content/text/value.h"
#include "crumple/error.h"
#include "protocol/replication/ticket.h"
#include "server/http/http_client.h"

namespace crumple::cli {
namespace {

constexpr std::size_t kMaxUrlBytes = 2048;
constexpr std::string_view kHostLetters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.-";

struct Url {
    std::string origin;
    /// Without a slash at its end.
    std::string prefix;
};

bool has_only(std::string_view text, std::string_view allowed, std::string_view also = {}) {
    return std::all_of(text.begin(), text.end(), [&](char letter) {
        return allowed.find(letter) != std::string_view::npos || also.find(letter) != std::string_view::npos;
    });
}

/// HOST or HOST:PORT, where an IPv6 host is in brackets.
bool is_authority(std::string_view text) {
    const std::size_t colon = text.find(':', text.starts_with('[') ? text.find(']') : 0);
    const std::string_view host = text.substr(0, colon);
    if (colon != std::string_view::npos) {
        std::uint16_t port = 0;
        const char* end = text.data() + text.size();
        const auto [stop, error] = std::from_chars(text.data() + colon + 1, end, port);
        if (error != std::errc{} || stop != end) return false;
    }
    const bool is_ipv6 = host.size() > 2 && host.starts_with('[') && host.ends_with(']');
    return is_ipv6 ? has_only(host.substr(1, host.size() - 2), "0123456789abcdefABCDEF:")
                   : !host.empty() && has_only(host, kHostLetters);
}

Url parse_url(const std::string& url) {
    const std::size_t host = url.starts_with("http://") || url.starts_with("https://") ? url.find("//") + 2 : 0;
    const std::size_t path = std::min(url.find('/', host), url.size());
    std::string prefix = url.substr(path);
    if (url.size() > kMaxUrlBytes || !is_authority(std::string_view(url).substr(host, path - host)) ||
        !has_only(prefix, kHostLetters, "/~%") || prefix.find("//") != std::string::npos) {
        throw InputError(content::in_quotes(url) + " is not a server's HTTP address, such as http://127.0.0.1:8080");
    }
    if (prefix.ends_with('/')) prefix.pop_back();
    return {url.substr(0, path), prefix};
}

/// Empty unless the body is a JSON object with text under that key.
std::string text_field(const std::string& body, std::string_view key) {
    try {
        const content::Value json = content::parse_json(body, "the answer");
        const content::Value* field = json.find(key);
        return field != nullptr ? std::string(field->text()) : "";
    } catch (const InputError&) {
        return "";
    }
}

}  // namespace

std::string post_to_session(const SessionAddress& address, const std::string& route, const std::string& body) {
    const auto& [url, session, admin_token] = address;
    const auto [origin, prefix] = parse_url(url);
    if (!protocol::is_session_name(session)) {
        throw InputError("a session's name is 1 to 64 letters, digits, - or _, and not " + content::in_quotes(session));
    }
    std::signal(SIGPIPE, SIG_IGN);
    const server::HttpAnswer result =
        server::call_http({origin, "POST", prefix + "/v1/sessions/" + session + "/" + route, body, admin_token});
    if (result.status == 0) {
        throw ServerRefused("no answer from " + url + "; is `crumple serve` running there, with that as its --http?");
    }
    if (result.status == 401) {
        throw ServerRefused(url + " wants its admin token: give --admin-token-file, or start the server with --open");
    }
    if (result.status >= 300) {
        throw ServerRefused(url + " answered " + std::to_string(result.status) + ": " +
                            content::printable(text_field(result.body, "error")));
    }
    return result.body;
}

protocol::Bytes fetch_token(const SessionAddress& address, protocol::Role role) {
    const char* request = role == protocol::Role::kPlayer ? R"({"role": "player"})" : R"({"role": "spectator"})";
    auto token = protocol::from_base64(text_field(post_to_session(address, "tokens", request), "token"));
    if (!token || !protocol::read_token(*token)) {
        throw ServerRefused(address.url + " answered without a connect token");
    }
    return std::move(*token);
}

}  // namespace crumple::cli
