#include "cli/token_fetcher.h"

#include <httplib.h>

#include "content/text/text.h"
#include "content/text/value.h"
#include "crumple/error.h"
#include "protocol/replication/ticket.h"

namespace crumple::cli {
namespace {

constexpr time_t kTimeoutSeconds = 10;
constexpr std::size_t kMaxUrlBytes = 2048;

struct Url {
    std::string origin;
    /// Without a slash at its end.
    std::string prefix;
};

Url parse_url(const std::string& url) {
    const std::regex pattern(R"((https?://)?([\w.-]+|\[[0-9a-fA-F:]+\])(?::(\d{1,5}))?((?:/[\w.~%-]+)*)/?)");
    std::smatch parts;
    if (url.size() > kMaxUrlBytes || !std::regex_match(url, parts, pattern) ||
        (parts[3].matched && std::stoi(parts[3]) > 65535)) {
        throw InputError(content::in_quotes(url) + " is not a server's HTTP address, such as http://127.0.0.1:8080");
    }
    return {url.substr(0, parts.position(4)), parts[4]};
}

/// Empty unless the body is a JSON object with text under that key.
std::string text_field(const std::string& body, std::string_view key) {
    try {
        const content::Value json = content::parse_json(body, "the answer");
        const content::Value* field = json.find(key);
        return field != nullptr && field->as<std::string>() != nullptr ? *field->as<std::string>() : "";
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
    httplib::Client client(origin);
    client.set_connection_timeout(kTimeoutSeconds);
    client.set_read_timeout(kTimeoutSeconds);
    client.set_tcp_nodelay(true);
    client.set_bearer_token_auth(admin_token);
    const httplib::Result result =
        client.Post(prefix + "/v1/sessions/" + session + "/" + route, body, "application/json");
    if (!result) {
        throw ServerRefused("no answer from " + url + "; is `crumple serve` running there, with that as its --http?");
    }
    if (result->status == 401) {
        throw ServerRefused(url + " wants its admin token: give --admin-token-file, or start the server with --open");
    }
    if (result->status >= 300) {
        throw ServerRefused(url + " answered " + std::to_string(result->status) + ": " +
                            content::printable(text_field(result->body, "error")));
    }
    return result->body;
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
