#include "server/api/api.h"

#include "content/text/text.h"
#include "content/text/value.h"
#include "crumple/error.h"
#include "server/api/event_stream.h"
#include "server/api/metrics.h"
#include "server/api/session_json.h"
#include "server/api/web_page.h"
#include "server/match/match_commands.h"
#include "server/sessions/token_issuer.h"

namespace crumple::server {
namespace {

constexpr std::string_view kSessionPrefix = "/v1/sessions/";
constexpr std::string_view kTokenRoute = "/v1/sessions/{name}/tokens";
constexpr std::string_view kLobbyRoute = "/v1/lobby";
constexpr std::string_view kSocketRoute = "/v1/socket";
constexpr std::string_view kPagePrefix = "/play/";

/// An object of one field.
template <class Value>
HttpResponse json_response(int status, std::string_view key, const Value& value) {
    return {status, JsonWriter().begin_object().field(key, value).end_object().text() + "\n"};
}

HttpResponse session_response(int status, const SessionStatus& session) {
    JsonWriter json;
    return {status, describe(json, session).text() + "\n"};
}

void check_session_name(const std::string& name) {
    if (!protocol::is_session_name(name)) {
        throw InputError("a session's name is 1 to 64 letters, digits, - or _, and not " + content::in_quotes(name));
    }
}

/// Reads an object. `fields` holds the keys whose values are text, and `switches` those that are true or false, each
/// with its default.
void read_fields(const std::string& body, std::map<std::string, std::string>& fields,
                 const std::map<std::string, bool*>& switches = {}) {
    const content::Value json = content::parse_json(body.empty() ? "{}" : body, "the request");
    const auto* members = json.as<content::Value::Table>();
    if (members == nullptr) {
        throw InputError("the request must be a JSON object, not " + json.describe());
    }
    std::string known;
    for (const auto& [key, value] : fields) {
        known += (known.empty() ? "" : " and ") + key;
    }
    for (const auto& [key, value] : switches) {
        known += " and " + key;
    }
    for (const auto& [key, value] : *members) {
        if (switches.contains(key)) {
            if (value.as<bool>() == nullptr) throw InputError(key + " must be true or false, not " + value.describe());
            *switches.at(key) = *value.as<bool>();
            continue;
        }
        if (!fields.contains(key)) {
            throw InputError("unknown key " + content::in_quotes(key) + "; the keys are " + known);
        }
        if (value.as<std::string>() == nullptr) {
            throw InputError(key + " must be text, not " + value.describe());
        }
        fields[key] = *value.as<std::string>();
    }
}

HttpResponse wrong_method(const std::string& allowed) {
    HttpResponse refusal = error_response(405, "this route takes " + allowed);
    refusal.headers["Allow"] = allowed;
    return refusal;
}

/// It does not allow the header Authorization, so no page of another origin can send the admin token.
HttpResponse preflight_response(std::string_view path) {
    return {.status = 204,
            .headers = {{"Access-Control-Allow-Methods", path == kLobbyRoute ? "GET" : "POST"},
                        {"Access-Control-Allow-Headers", "Content-Type"},
                        {"Access-Control-Max-Age", "600"}}};
}

/// Takes a session's name out of a path, and leaves {name} in its place.
std::optional<std::string> extract_session(std::string& path) {
    if (!path.starts_with(kSessionPrefix)) {
        return std::nullopt;
    }
    std::string name =
        path.substr(kSessionPrefix.size(), path.find('/', kSessionPrefix.size()) - kSessionPrefix.size());
    path.replace(kSessionPrefix.size(), name.size(), "{name}");
    return name;
}

/// Only while an exception is being handled.
HttpResponse response_to_exception() {
    try {
        throw;
    } catch (const RequestError& error) {
        return error_response(error.status(), error.what());
    } catch (const InputError& error) {
        return error_response(400, error.what());
    } catch (const std::exception& error) {
        return error_response(500, error.what());
    }
}

/// Stands for a session's name where that must not be told. It is no valid name, and is the same after a restart.
std::string alias_of(const std::string& session, const protocol::Key& secret) {
    const std::string text = "session alias " + session;
    const protocol::Key hash = protocol::keyed_hash(protocol::Bytes(text.begin(), text.end()), secret);
    return "~" + protocol::to_base64(protocol::ByteView(hash).first(9));
}

}  // namespace

Api::Api(ApiSettings settings, protocol::NetcodeServerSettings netcode, SessionManager& manager, SocketServer& sockets)
    : settings_(std::move(settings)),
      netcode_(std::move(netcode)),
      manager_(manager),
      sockets_(sockets),
      gatekeeper_(settings_.admin_token, settings_.guest_rate) {}

HttpAdmission Api::admit(const HttpRequest& head) {
    if (head.path == "/" || head.path == "/play" || head.path.starts_with(kPagePrefix)) return route_to_page(head);
    std::string path = head.path;
    const std::optional<std::string> session = extract_session(path);
    HttpAdmission admission;
    try {
        admission = is_public(path) && head.method == "OPTIONS" ? HttpAdmission{.refusal = preflight_response(path)}
                                                                : route(head, path, session);
    } catch (const std::exception&) {
        admission.refusal = response_to_exception();
    }
    if (is_public(path)) {
        admission.headers = {{"Access-Control-Allow-Origin", "*"}, {"Access-Control-Expose-Headers", "Retry-After"}};
    }
    return admission;
}

bool Api::is_public(std::string_view path) const {
    return settings_.open && (path == kTokenRoute || path == kLobbyRoute);
}

HttpAdmission Api::route_to_page(const HttpRequest& head) const {
    if (head.method != "GET" && head.method != "HEAD") return {.refusal = wrong_method("GET")};
    if (!head.path.starts_with(kPagePrefix)) {
        // Relative, so that it also holds under a proxy's own name and prefix.
        return {.refusal = {302, "", "text/plain", {{"Location", "play/" + head.raw_query}}}};
    }
    return {.handler = [this](const HttpRequest& request) {
        return web_file(settings_.web_folder, request.path.substr(kPagePrefix.size()), request.accept_encoding);
    }};
}

std::span<const Api::Route> Api::routes() {
    static constexpr auto kRoutes = std::to_array<Route>({
        {"GET", "/healthz", &Api::health, true},
        {"GET", "/readyz", &Api::readiness, true},
        {"GET", "/metrics", &Api::metrics, true},
        {"GET", kLobbyRoute, &Api::show_lobby, true},
        {"GET", kSocketRoute, &Api::demand_upgrade, true},
        {"GET", "/v1/sessions", &Api::list_sessions},
        {"POST", "/v1/sessions", &Api::create_session},
        {"GET", "/v1/sessions/{name}", &Api::show_session},
        {"POST", kTokenRoute, &Api::create_token, true},
        {"POST", "/v1/sessions/{name}/commands", &Api::submit_command},
        {"GET", "/v1/sessions/{name}/state", &Api::show_state},
        {"GET", "/v1/sessions/{name}/events", &Api::follow_events},
        {"POST", "/v1/sessions/{name}/debug", &Api::set_debug},
        {"GET", "/v1/sessions/{name}/log", &Api::download_log},
        {"DELETE", "/v1/sessions/{name}", &Api::delete_session},
        {"POST", "/v1/drain", &Api::drain},
    });
    return kRoutes;
}

bool Api::authorize(const HttpRequest& head, std::string_view path) {
    // Probes pay no heed to a token, so that they neither confirm a guess nor fail for one.
    if (!path.starts_with("/v1") && !(settings_.open && path == "/metrics")) return false;
    const protocol::Time now = protocol::steady_now();
    const Gatekeeper::Verdict verdict = gatekeeper_.identify(head, now);
    if (verdict == Gatekeeper::Verdict::kTooManyGuesses) {
        throw RequestError(429, "this address has given too many wrong admin tokens");
    }
    if (verdict == Gatekeeper::Verdict::kAdmin) return true;
    if (path == "/metrics") {
        if (verdict == Gatekeeper::Verdict::kWrongToken) throw RequestError(401, "the admin token is wrong");
        return false;
    }
    if (!gatekeeper_.allows_guest(head, now)) {
        throw RequestError(429, "this address has made too many requests without the admin token");
    }
    if (!is_public(path) && path != kSocketRoute) {
        throw RequestError(401, "this needs the header \"Authorization: Bearer ADMIN_TOKEN\"");
    }
    return false;
}

HttpAdmission Api::route(const HttpRequest& head, const std::string& path, const std::optional<std::string>& session) {
    const bool is_admin = authorize(head, path);
    if (path == kSocketRoute && !head.websocket_key.empty()) {
        return sockets_.admit(head);
    }
    if (session) {
        check_session_name(*session);
    }
    std::string allowed;
    for (const Route& candidate : routes()) {
        if (candidate.path != path) {
            continue;
        }
        if (candidate.method == (head.method == "HEAD" ? "GET" : head.method)) {
            const auto handle = [this, handler = candidate.handler, session, is_admin](const HttpRequest& request) {
                try {
                    return (this->*handler)({request, session.value_or(""), is_admin});
                } catch (const std::exception&) {
                    return response_to_exception();
                }
            };
            return {.handler = handle,
                    .max_body_bytes = is_admin ? kMaxBodyBytes : kMaxGuestBodyBytes,
                    .is_privileged = is_admin && !candidate.is_prompt};
        }
        allowed += (allowed.empty() ? "" : ", ") + std::string(candidate.method);
    }
    if (allowed.empty()) {
        throw RequestError(404, "there is no route " + content::in_quotes(head.path));
    }
    return {.refusal = wrong_method(allowed)};
}

HttpResponse Api::health(const Call& /*call*/) {
    if (!manager_.status().is_ticking()) {
        throw RequestError(503, "no session's ticks are advancing");
    }
    return json_response(200, "status", "ok");
}

HttpResponse Api::readiness(const Call& /*call*/) {
    const ServerStatus status = manager_.status();
    if (status.draining) {
        throw RequestError(503, manager_.is_shutting_down() ? "the server is shutting down" : "the server is draining");
    }
    if (std::ranges::any_of(status.sessions, [](const SessionStatus& s) { return !s.log.error.empty(); })) {
        throw RequestError(503, "a session's log cannot be written");
    }
    return json_response(200, "status", "ready");
}

HttpResponse Api::metrics(const Call& call) {
    const SessionFactory& factory = manager_.factory();
    const ApiCounts counts{gatekeeper_.refusals(),
                           stream_counter_.use_count() - 1,
                           factory.keeps_sessions ? factory.store().count_set_aside() : 0,
                           netcode_.started,
                           settings_.started_after_crash,
                           sockets_.counts(),
                           sockets_.max_sockets()};
    ServerStatus status = manager_.status();
    // On an open server a name is all that it takes to join. Everybody knows "default".
    for (SessionStatus& session : status.sessions) {
        if (settings_.open && !call.is_admin && session.name != "default") {
            session.name = alias_of(session.name, netcode_.resume_secret);
        }
    }
    return {200, format_metrics(status, counts), "text/plain; version=0.0.4; charset=utf-8"};
}

HttpResponse Api::drain(const Call& /*call*/) {
    manager_.drain();
    return json_response(200, "sessions", manager_.status().sessions.size());
}

HttpResponse Api::show_lobby(const Call& /*call*/) {
    return {.body = describe_lobby(manager_.status().sessions) + "\n", .headers = {{"Cache-Control", "no-store"}}};
}

// NOLINTNEXTLINE(readability-convert-member-functions-to-static): a route's handler is a member
HttpResponse Api::demand_upgrade(const Call& /*call*/) {
    HttpResponse response = error_response(426, "this route only opens a WebSocket, of version 13");
    response.headers = {{"Upgrade", "websocket"}, {"Sec-WebSocket-Version", "13"}};
    return response;
}

HttpResponse Api::list_sessions(const Call& /*call*/) {
    JsonWriter json;
    json.begin_object().key("sessions").begin_array();
    for (const SessionStatus& session : manager_.status().sessions) {
        describe(json, session);
    }
    return {200, json.end_array().end_object().text() + "\n"};
}

HttpResponse Api::create_session(const Call& call) {
    std::map<std::string, std::string> fields = {{"name", ""}, {"scene", "derby"}};
    bool is_listed = false;
    read_fields(call.request.body, fields, {{"listed", &is_listed}});
    const std::string& name = fields.at("name");
    check_session_name(name);
    HttpResponse response = session_response(201, manager_.create(name, fields.at("scene"), is_listed));
    response.headers["Location"] = std::string(kSessionPrefix) + name;
    return response;
}

HttpResponse Api::show_session(const Call& call) { return session_response(200, manager_.status_of(call.session)); }

HttpResponse Api::delete_session(const Call& call) {
    return session_response(200, manager_.end(call.session, "the session has ended"));
}

HttpResponse Api::create_token(const Call& call) {
    std::map<std::string, std::string> fields = {{"role", "player"}, {"player", ""}, {"data", ""}};
    read_fields(call.request.body, fields);
    const std::string& role = fields.at("role");
    if (role != "player" && role != "spectator") {
        throw InputError("role must be \"player\" or \"spectator\", not " + content::in_quotes(role));
    }
    if (!fields.at("player").empty() && !call.is_admin) {
        throw RequestError(401,
                           "naming a player needs the admin token, because the name takes over that player's seat");
    }
    if (!fields.at("data").empty() && !call.is_admin) {
        throw RequestError(401, "giving data needs the admin token, because the game's rules trust it");
    }
    const auto data = fields.at("data").empty() ? protocol::Bytes{} : protocol::from_base64(fields.at("data"));
    if (!data) {
        throw InputError("data must be Base64");
    }
    const protocol::Ticket ticket{manager_.status_of(call.session).name,
                                  role == "player" ? protocol::Role::kPlayer : protocol::Role::kSpectator,
                                  fields.at("player")};
    HttpResponse response =
        json_response(200, "token", protocol::to_base64(issue_token(netcode_, ticket, unix_now(), *data)));
    response.headers["Cache-Control"] = "no-store";
    return response;
}

HttpResponse Api::submit_command(const Call& call) {
    LoadScene load;
    manager_.with_session(call.session, [&](Session& session) { load = session.match().load_scene(); });
    // Parsed here and not on the host's thread, which is only asked for the entities that the command names.
    const auto find = [&](std::string_view name) {
        std::optional<sim::EntityRecord> record;
        manager_.with_session(call.session,
                              [&](Session& session) { record = session.match().game_world().find_record(name); });
        return record;
    };
    content::Value body = content::parse_json(call.request.body, "command");
    if (const auto* list = body.as<content::Value::List>();
        list != nullptr && list->size() > Session::kMaxQueuedCommands) {
        throw InputError("a batch may have at most 1,024 commands");
    }
    const CommandBatch batch(
        {.source = "command", .root = std::move(body), .scene_folders = settings_.scene_folders, .is_confined = true},
        find, load);
    sim::Tick tick = 0;
    manager_.with_session(call.session, [&](Session& session) {
        tick = session.world().tick();
        if (!session.submit(batch)) {
            throw RequestError(429, "too many commands are waiting for the next tick");
        }
    });
    return json_response(200, "tick", tick);
}

HttpResponse Api::show_state(const Call& call) {
    std::vector<std::string> entities;
    for (auto [item, end] = call.request.query.equal_range("entity"); item != end; ++item) {
        entities.push_back(item->second);
    }
    HttpResponse response;
    manager_.with_session(call.session, [&](Session& session) { response.body = describe_state(session, entities); });
    response.body += '\n';
    return response;
}

HttpResponse Api::follow_events(const Call& call) {
    std::shared_ptr<const EventLog> log;
    manager_.with_session(call.session, [&](Session& session) { log = session.context()->events; });
    HttpResponse response = stream_events(call.request, std::move(log));
    response.stream = [counted = stream_counter_, next = std::move(response.stream)] { return next(); };
    if (stream_counter_.use_count() - 1 > kMaxEventStreams) {
        throw RequestError(429, "too many event streams are open");
    }
    return response;
}

HttpResponse Api::set_debug(const Call& call) {
    const content::Document document{"the request", {}, content::parse_json(call.request.body, "the request")};
    bool contacts = false;
    content::Field(document).allow_keys({"contacts"})["contacts"].read(contacts);
    manager_.with_session(call.session, [&](Session& session) { session.show_contacts(contacts); });
    return json_response(200, "contacts", contacts);
}

HttpResponse Api::download_log(const Call& call) {
    std::future<void> flushed;
    manager_.with_session(call.session, [&](Session& session) { flushed = session.flush_log(); });
    const bool is_written = flushed.wait_for(std::chrono::seconds(10)) == std::future_status::ready;
    std::vector<std::filesystem::path> files;
    manager_.with_session(call.session, [&](Session& session) { files = session.status().log.files; });
    if (!is_written || files.empty()) {
        throw RequestError(503, "the session's log is not being written");
    }
    return {.content_type = "application/octet-stream",
            .headers = {{"Content-Disposition", "attachment; filename=\"" + call.session + ".crlog\""}},
            .file = files.back(),
            .file_bytes = file_size(files.back())};
}

}  // namespace crumple::server
