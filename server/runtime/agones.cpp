#include "server/runtime/agones.h"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "content/text/value.h"
#include "server/http/http_client.h"
#include "server/runtime/udp_loop.h"

namespace crumple::server {
namespace {

/// An allocation adds to the counter before its session is made. If none is, this takes the place back.
constexpr protocol::Duration kCounterRefresh = std::chrono::seconds(60);

std::string text_in(const content::Value& object, std::string_view key) {
    const content::Value* value = object.find(key);
    if (value == nullptr) return {};
    if (const auto number = value->integer()) return std::to_string(*number);
    return std::string(value->text());
}

/// The port named "game", or else the first.
std::string game_port(const content::Value& status) {
    const content::Value* ports = status.find("ports");
    const auto* list = ports != nullptr ? ports->as<content::Value::List>() : nullptr;
    if (list == nullptr || list->empty()) return {};
    const auto named =
        std::ranges::find(*list, "game", [](const content::Value& port) { return text_in(port, "name"); });
    return text_in(named != list->end() ? *named : list->front(), "port");
}

}  // namespace

std::optional<protocol::Address> AgonesSidecar::public_address() {
    const std::optional<std::string> answer = call("GET", "/gameserver", "");
    if (!answer) return std::nullopt;
    const content::Value server = content::parse_json(*answer, "the Agones sidecar's answer");
    const content::Value* status = server.find("status");
    const std::string host = status != nullptr ? text_in(*status, "address") : "";
    if (host.empty() || game_port(*status).empty()) return std::nullopt;
    return resolve_address((host.find(':') == std::string::npos ? host : "[" + host + "]") + ":" + game_port(*status));
}

void AgonesSidecar::report(const ServerStatus& status) {
    if (status.is_ticking()) call("POST", "/health");
    const std::size_t count = status.sessions.size();
    if (protocol::steady_now() - counter_sent_ > kCounterRefresh) sent_count_.reset();
    // A server without headroom shows as full, so that no allocation picks it.
    set_counter("capacity", status.refusal().empty() ? status.capacity.max_sessions : count, sent_capacity_);
    set_counter("count", count, sent_count_);
    // Agones never scales down or updates an allocated server, so one whose last session has ended is ready again.
    if (std::exchange(has_sessions_, count > 0) && count == 0) said_ready_ = false;
    if (!said_ready_ && !status.draining) said_ready_ = call("POST", "/ready").has_value();
}

void AgonesSidecar::set_counter(const char* key, std::size_t value, std::optional<std::size_t>& sent) {
    // A 64-bit integer is a string in Agones's JSON.
    if (sent != value && call("PATCH", "/v1beta1/counters/sessions", fmt::format(R"({{"{}": "{}"}})", key, value))) {
        sent = value;
        counter_sent_ = protocol::steady_now();
    }
}

void AgonesSidecar::shut_down() { call("POST", "/shutdown"); }

std::optional<std::string> AgonesSidecar::call(const std::string& method, const std::string& path,
                                               const std::string& body) {
    const HttpAnswer result = call_http({.origin = fmt::format("http://127.0.0.1:{}", port_),
                                         .method = method,
                                         .path = path,
                                         .body = body,
                                         .timeout_seconds = 2});
    if (result.status == 200) {
        failing_.erase(path);
        return result.body;
    }
    if (failing_.insert(path).second) {
        const std::string cause = result.status != 0 ? "status " + std::to_string(result.status) : "no answer";
        journal_(Severity::kWarning,
                 {"agones_failed", fmt::format("the Agones sidecar gave {} to {} {}", cause, method, path)});
    }
    return std::nullopt;
}

}  // namespace crumple::server
