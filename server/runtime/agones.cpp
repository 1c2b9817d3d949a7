#include "server/runtime/agones.h"

#include <algorithm>
#include <charconv>
#include <utility>

#include <fmt/core.h>

#include "server/http/http_client.h"
#include "server/runtime/udp_loop.h"

namespace crumple::server {
namespace {

using content::Value;
using JsonPath = std::initializer_list<std::string_view>;

constexpr const char* kCounterRoute = "/v1beta1/counters/sessions";

const Value* value_in(const Value& root, JsonPath path) {
    const Value* value = &root;
    for (const std::string_view key : path) value = value != nullptr ? value->find(key) : nullptr;
    return value;
}

std::string text_in(const Value& root, JsonPath path) {
    const Value* value = value_in(root, path);
    if (value == nullptr) return {};
    if (const auto number = value->integer()) return std::to_string(*number);
    return std::string(value->text());
}

/// A 64-bit integer is a string in Agones's JSON.
std::int64_t number_in(const Value& root, JsonPath path) {
    const std::string text = text_in(root, path);
    std::int64_t number = 0;
    std::from_chars(text.data(), text.data() + text.size(), number);
    return number;
}

Value::List list_in(const Value& root, JsonPath path) {
    const Value* value = value_in(root, path);
    return value != nullptr && value->as<Value::List>() != nullptr ? *value->as<Value::List>() : Value::List{};
}

/// The port named "game", or else the first.
std::string game_port(const Value& server) {
    const Value::List ports = list_in(server, {"status", "ports"});
    const auto named = std::ranges::find(ports, "game", [](const Value& port) { return text_in(port, {"name"}); });
    return ports.empty() ? "" : text_in(named != ports.end() ? *named : ports.front(), {"port"});
}

/// Best first. Agones's own choice is a name if the node has one, and inside a cloud that resolves to a private
/// address.
std::vector<std::string> node_hosts(const Value& server) {
    std::vector<std::string> hosts;
    const auto add = [&](std::string_view type) {
        for (const bool ipv6 : {false, true}) {
            for (const Value& entry : list_in(server, {"status", "addresses"})) {
                const std::string host = text_in(entry, {"address"});
                if (text_in(entry, {"type"}) == type && (host.find(':') != std::string::npos) == ipv6)
                    hosts.push_back(host);
            }
        }
    };
    add("ExternalIP");
    hosts.push_back(text_in(server, {"status", "address"}));
    add("InternalIP");
    return hosts;
}

}  // namespace

std::optional<protocol::Address> AgonesSidecar::public_address() {
    const std::optional<Value> server = call("GET", "/gameserver", "");
    if (!server || game_port(*server).empty()) return std::nullopt;
    for (const std::string& host : node_hosts(*server)) {
        if (host.empty()) continue;
        try {
            return resolve_address((host.find(':') == std::string::npos ? host : "[" + host + "]") + ":" +
                                   game_port(*server));
        } catch (const InputError& error) {
            if (failing_.insert(host).second) journal_(Severity::kWarning, {"agones_failed", error.what()});
        }
    }
    return std::nullopt;
}

void AgonesSidecar::report(const ServerStatus& status, protocol::Time now) {
    if (status.is_ticking()) call("POST", "/health");
    const std::optional<Value> server = call("GET", "/gameserver", "");
    if (!server) return;
    const std::string state = text_in(*server, {"status", "state"});
    const bool is_allocated = state == "Allocated";
    observe(text_in(*server, {"object_meta", "annotations", "agones.dev/last-allocated"}), status, now);

    // The session of `serve SCENE` waits for an allocation, so it needs protecting only once it has players.
    const bool has_match = std::ranges::any_of(
        status.sessions, [](const SessionStatus& session) { return session.name != "default" || session.players > 0; });
    if (has_match && (!is_allocated || release_ == Release::kRequested) && call("POST", "/allocate")) {
        release_ = Release::kNone;
    }
    const bool is_unused = is_allocated && sessions_.empty() && !is_awaiting_session_ && !status.draining;
    if (!is_allocated || (release_ == Release::kClosing && !is_unused)) release_ = Release::kNone;

    const Value* counter = value_in(*server, {"status", "counters", "sessions"});
    const std::optional<std::int64_t> places = counter != nullptr ? update_counter(status, now) : 0;
    if (is_unused && places == 0) {
        // This is the object as the cluster has stored it. An allocation that came first would show in it too.
        const bool is_closed =
            counter == nullptr || (release_ != Release::kNone && number_in(*counter, {"capacity"}) == 0);
        if (release_ == Release::kNone) release_ = Release::kClosing;
        if (release_ == Release::kClosing && is_closed && call("POST", "/ready")) release_ = Release::kRequested;
    } else if (release_ == Release::kClosing) {
        release_ = Release::kNone;
    }
    const bool is_new = !is_allocated && state != "Ready" && state != "RequestReady" && state != "Reserved";
    if (is_new && !has_match && !status.draining && !has_said_ready_)
        has_said_ready_ = call("POST", "/ready").has_value();
}

void AgonesSidecar::observe(const std::string& allocation, const ServerStatus& status, protocol::Time now) {
    if (std::exchange(allocation_, allocation) != allocation) {
        reserved_until_ = now + kReservationTime;
        is_awaiting_session_ = true;
    }
    std::set<std::string> gone = std::exchange(sessions_, {});
    for (const SessionStatus& session : status.sessions) {
        sessions_.insert(session.name);
        if (gone.erase(session.name) == 0) is_awaiting_session_ = false;
    }
    ended_ += std::ssize(gone);
    if (now >= reserved_until_) is_awaiting_session_ = false;
}

std::optional<std::int64_t> AgonesSidecar::update_counter(const ServerStatus& status, protocol::Time now) {
    // Unlike the GameServer, this includes the changes that the sidecar has yet to store.
    const std::optional<Value> counter = call("GET", kCounterRoute, "");
    if (!counter) return std::nullopt;
    const std::int64_t count = number_in(*counter, {"count"});
    const std::int64_t capacity = number_in(*counter, {"capacity"});
    const std::int64_t sessions = std::ssize(sessions_);
    std::int64_t wanted = now < reserved_until_ ? std::max(count - ended_, sessions) : sessions;
    // Lowering the capacity cuts the count down to it, and with that any allocation that came at the same moment.
    if (is_awaiting_session_ && capacity <= sessions) wanted = std::max(wanted, sessions + 1);
    // A session can be seen a moment before its allocation is, so a shortfall has to last.
    if (!std::exchange(was_undercounted_, wanted > count) && !is_awaiting_session_) wanted = std::min(wanted, count);
    // A server without headroom shows as full, so that no allocation picks it.
    const bool is_open = status.refusal().empty() && release_ == Release::kNone;
    const std::int64_t room = std::max(wanted, is_open ? static_cast<std::int64_t>(status.capacity.max_sessions) : 0);

    const auto patch = [this](const char* key, std::int64_t value) {
        return call("PATCH", kCounterRoute, fmt::format(R"({{"{}": "{}"}})", key, value)).has_value();
    };
    if (room > capacity && !patch("capacity", room)) return std::nullopt;
    if (wanted != count && !patch("countDiff", wanted - count)) return std::nullopt;
    ended_ = 0;
    if (room < capacity && !patch("capacity", room)) return std::nullopt;
    return wanted;
}

void AgonesSidecar::shut_down() { call("POST", "/shutdown"); }

std::optional<Value> AgonesSidecar::call(const std::string& method, const std::string& path, const std::string& body) {
    const HttpAnswer answer = call_http({.origin = fmt::format("http://127.0.0.1:{}", port_),
                                         .method = method,
                                         .path = path,
                                         .body = body,
                                         .timeout_seconds = 2});
    std::string cause = answer.status != 0 ? "status " + std::to_string(answer.status) : "no answer";
    try {
        if (answer.status == 200) {
            Value json = content::parse_json(answer.body.empty() ? "{}" : answer.body, "the answer");
            failing_.erase(method + path);
            return json;
        }
    } catch (const InputError&) {
        cause = "something other than JSON";
    }
    if (failing_.insert(method + path).second) {
        journal_(Severity::kWarning,
                 {"agones_failed", fmt::format("the Agones sidecar gave {} to {} {}", cause, method, path)});
    }
    return std::nullopt;
}

}  // namespace crumple::server
