#include "server/http/api.h"

#include "content/scene/commands.h"
#include "content/text/text.h"
#include "content/text/value.h"
#include "crumple/error.h"
#include "server/http/metrics.h"
#include "server/replay/json_writer.h"
#include "server/sessions/token_issuer.h"

namespace crumple::server {
namespace {

constexpr std::string_view kSessionPrefix = "/v1/sessions/";

/// A refusal with another status than InputError's 400.
class HttpError : public std::runtime_error {
public:
    HttpError(int status, const std::string& message) : std::runtime_error(message), status_(status) {}
    int status() const { return status_; }

private:
    int status_;
};

/// An object of one field.
template <class Value>
HttpResponse json_response(int status, std::string_view key, const Value& value) {
    return {status, JsonWriter().begin_object().field(key, value).end_object().text() + "\n"};
}

JsonWriter& describe(JsonWriter& json, const SessionStatus& session) {
    json.begin_object().field("name", session.name).field("tick", session.tick).field("tick_rate", session.tick_rate);
    json.field("players", session.players).field("seats", session.seats).field("spectators", session.spectators);
    json.field("bodies", session.world.bodies).field("awake_bodies", session.world.awake_bodies);
    json.field("breaks", session.totals.breaks).field("dents", session.totals.dents);
    json.field("log", session.log.files.back().filename().string()).key("log_error");
    return (session.log.error.empty() ? json.null() : json.value(session.log.error)).end_object();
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

HttpError no_such_session(const std::string& name) { return {404, "there is no session named " + name}; }

/// Reads an object whose values are all text. `fields` holds its keys and their defaults.
std::map<std::string, std::string> read_fields(const std::string& body, std::map<std::string, std::string> fields) {
    const content::Value json = content::parse_json(body.empty() ? "{}" : body, "the request");
    const auto* members = json.as<content::Value::Table>();
    if (members == nullptr) {
        throw InputError("the request must be a JSON object, not " + json.describe());
    }
    std::string known;
    for (const auto& [key, value] : fields) {
        known += (known.empty() ? "" : " and ") + key;
    }
    for (const auto& [key, value] : *members) {
        if (!fields.contains(key)) {
            throw InputError("unknown key " + content::in_quotes(key) + "; the keys are " + known);
        }
        if (value.as<std::string>() == nullptr) {
            throw InputError(key + " must be text, not " + value.describe());
        }
        fields[key] = *value.as<std::string>();
    }
    return fields;
}

/// Takes a session's name out of a path, and leaves * in its place.
std::optional<std::string> extract_session(std::string& path) {
    if (!path.starts_with(kSessionPrefix)) {
        return std::nullopt;
    }
    std::string name =
        path.substr(kSessionPrefix.size(), path.find('/', kSessionPrefix.size()) - kSessionPrefix.size());
    path.replace(kSessionPrefix.size(), name.size(), "*");
    return name;
}

}  // namespace

HttpResponse error_response(int status, const std::string& message) {
    HttpResponse response = json_response(status, "error", message);
    if (status == 401) {
        response.headers["WWW-Authenticate"] = "Bearer";
    }
    return response;
}

Api::Api(ApiSettings settings, protocol::NetcodeServerSettings netcode, SessionFactory factory, WithHost with_host)
    : settings_(std::move(settings)),
      netcode_(std::move(netcode)),
      factory_(std::move(factory)),
      with_host_(std::move(with_host)) {}

HttpResponse Api::handle(const HttpRequest& request) {
    try {
        return route(request);
    } catch (const HttpError& error) {
        return error_response(error.status(), error.what());
    } catch (const InputError& error) {
        return error_response(400, error.what());
    } catch (const std::exception& error) {
        return error_response(500, error.what());
    }
}

std::vector<SessionStatus> Api::shut_down() {
    shutting_down_ = true;
    const std::scoped_lock lock(lifecycle_);
    std::vector<SessionStatus> sessions = status().sessions;
    for (SessionStatus& session : sessions) {
        session = end_session(session.name, "the server is shutting down").value_or(session);
    }
    return sessions;
}

HttpResponse Api::route(const HttpRequest& request) {
    struct Route {
        std::string_view method;
        std::string_view path;
        HttpResponse (Api::*handler)(const Call&);
    };
    static constexpr std::string_view kTokens = "/v1/sessions/*/tokens";
    static constexpr auto kRoutes = std::to_array<Route>({
        {"GET", "/healthz", &Api::health},
        {"GET", "/readyz", &Api::readiness},
        {"GET", "/metrics", &Api::metrics},
        {"GET", "/v1/sessions", &Api::list_sessions},
        {"POST", "/v1/sessions", &Api::create_session},
        {"GET", "/v1/sessions/*", &Api::show_session},
        {"DELETE", "/v1/sessions/*", &Api::delete_session},
        {"POST", kTokens, &Api::create_token},
        {"POST", "/v1/sessions/*/commands", &Api::submit_command},
        {"POST", "/v1/sessions/*/debug", &Api::set_debug},
        {"GET", "/v1/sessions/*/log", &Api::download_log},
    });

    std::string path = request.path;
    const std::optional<std::string> session = extract_session(path);
    const Call call{session.value_or(""), request.body, is_admin(request)};
    if (path.starts_with("/v1") && !call.is_admin && !(settings_.open && path == kTokens)) {
        throw HttpError(401, "this needs the header \"Authorization: Bearer ADMIN_TOKEN\"");
    }
    if (session) {
        check_session_name(*session);
    }
    std::string allowed;
    for (const Route& candidate : kRoutes) {
        if (candidate.path != path) {
            continue;
        }
        if (candidate.method == (request.method == "HEAD" ? "GET" : request.method)) {
            return (this->*candidate.handler)(call);
        }
        allowed += (allowed.empty() ? "" : ", ") + std::string(candidate.method);
    }
    if (allowed.empty()) {
        throw HttpError(404, "there is no route " + content::in_quotes(request.path));
    }
    HttpResponse response = error_response(405, "this route takes " + allowed);
    response.headers["Allow"] = allowed;
    return response;
}

bool Api::is_admin(const HttpRequest& request) const {
    constexpr std::string_view kScheme = "bearer ";
    const std::string_view header = request.authorization;
    return !settings_.admin_token.empty() && content::lower_case(header.substr(0, kScheme.size())) == kScheme &&
           protocol::secrets_equal(header.substr(kScheme.size()), settings_.admin_token);
}

HostStatus Api::status() const {
    HostStatus status;
    with_host_([&](Host& host) { status = host.status(); });
    return status;
}

void Api::with_session(const Call& call, const std::function<void(Session&)>& job) const {
    with_host_([&](Host& host) {
        Session* session = host.find(call.session);
        if (session == nullptr) {
            throw no_such_session(call.session);
        }
        job(*session);
    });
}

std::optional<SessionStatus> Api::end_session(const std::string& name, const std::string& reason) {
    std::unique_ptr<Session> session;
    with_host_([&](Host& host) { session = host.remove(name, reason); });
    return session ? std::optional(session->close()) : std::nullopt;
}

HttpResponse Api::health(const Call& /*call*/) {
    // It answers only if the thread that runs the ticks does.
    with_host_([](Host&) {});
    return json_response(200, "status", "ok");
}

HttpResponse Api::readiness(const Call& /*call*/) {
    if (shutting_down_) {
        throw HttpError(503, "the server is shutting down");
    }
    if (std::ranges::any_of(status().sessions, [](const SessionStatus& s) { return !s.log.error.empty(); })) {
        throw HttpError(503, "a session's log cannot be written");
    }
    return json_response(200, "status", "ready");
}

HttpResponse Api::metrics(const Call& /*call*/) {
    return {200, format_metrics(status()), "text/plain; version=0.0.4; charset=utf-8"};
}

HttpResponse Api::list_sessions(const Call& /*call*/) {
    JsonWriter json;
    json.begin_object().key("sessions").begin_array();
    for (const SessionStatus& session : status().sessions) {
        describe(json, session);
    }
    return {200, json.end_array().end_object().text() + "\n"};
}

HttpResponse Api::create_session(const Call& call) {
    const auto fields = read_fields(call.body, {{"name", ""}, {"scene", "derby"}});
    const std::string& name = fields.at("name");
    check_session_name(name);

    const std::scoped_lock lock(lifecycle_);
    with_host_([&](Host& host) {
        if (host.find(name) != nullptr) {
            throw HttpError(409, "there is already a session named " + name);
        }
        if (shutting_down_ || host.session_count() >= settings_.max_sessions) {
            throw HttpError(503, "the server has no room for another session");
        }
    });
    const content::LoadedScene scene = factory_.load_named_scene(fields.at("scene"));
    std::unique_ptr<Session> session;
    try {
        session = factory_.create(name, scene);
    } catch (const InputError& error) {
        // The request was sound, so this is the server's fault: most likely its data folder.
        throw HttpError(500, error.what());
    }
    HttpResponse response = session_response(201, session->status());
    response.headers["Location"] = std::string(kSessionPrefix) + name;
    with_host_([&](Host& host) { host.add(std::move(session)); });
    return response;
}

HttpResponse Api::show_session(const Call& call) {
    SessionStatus shown;
    with_session(call, [&](Session& session) { shown = session.status(); });
    return session_response(200, shown);
}

HttpResponse Api::delete_session(const Call& call) {
    const std::scoped_lock lock(lifecycle_);
    const std::optional<SessionStatus> ended = end_session(call.session, "the session has ended");
    if (!ended) {
        throw no_such_session(call.session);
    }
    return session_response(200, *ended);
}

HttpResponse Api::create_token(const Call& call) {
    const auto fields = read_fields(call.body, {{"role", "player"}, {"player", ""}});
    const std::string& role = fields.at("role");
    if (role != "player" && role != "spectator") {
        throw InputError("role must be \"player\" or \"spectator\", not " + content::in_quotes(role));
    }
    if (!fields.at("player").empty() && !call.is_admin) {
        throw HttpError(401, "naming a player needs the admin token, because the name takes over that player's seat");
    }
    with_session(call, [](Session&) {});
    const protocol::Ticket ticket{call.session, role == "player" ? protocol::Role::kPlayer : protocol::Role::kSpectator,
                                  fields.at("player")};
    HttpResponse response = json_response(200, "token", protocol::to_base64(issue_token(netcode_, ticket, unix_now())));
    response.headers["Cache-Control"] = "no-store";
    return response;
}

HttpResponse Api::submit_command(const Call& call) {
    with_session(call, [](Session&) {});
    // Parsed here and not on the host's thread, which is only asked for the entities that the command names.
    const auto find = [&](std::string_view name) {
        std::optional<sim::EntityRecord> record;
        with_session(call, [&](Session& session) {
            if (const auto entity = session.world().find_entity(name)) {
                record = session.world().structure().entities().at(*entity);
            }
        });
        return record;
    };
    protocol::LookSet looks;
    content::LiveCommand live = content::parse_live_command(call.body, find, &looks);
    std::optional<PlayerView> view;
    if (live.seen_by) {
        view = {*live.seen_by, live.seen_tick};
    }
    sim::Tick tick = 0;
    with_session(call, [&](Session& session) {
        tick = session.world().tick();
        if (!session.submit(std::move(live.command), looks, view)) {
            throw HttpError(429, "too many commands are waiting for the next tick");
        }
    });
    return json_response(200, "tick", tick);
}

HttpResponse Api::set_debug(const Call& call) {
    const content::Document document{"the request", {}, content::parse_json(call.body, "the request")};
    bool contacts = false;
    content::Field(document).allow_keys({"contacts"})["contacts"].read(contacts);
    with_session(call, [&](Session& session) { session.show_contacts(contacts); });
    return json_response(200, "contacts", contacts);
}

HttpResponse Api::download_log(const Call& call) {
    HttpResponse response{.content_type = "application/octet-stream"};
    std::future<void> flushed;
    with_session(call, [&](Session& session) { flushed = session.flush_log(); });
    flushed.wait();
    with_session(call, [&](Session& session) { response.file = session.status().log.files.back(); });
    response.file_bytes = file_size(response.file);
    response.headers["Content-Disposition"] = "attachment; filename=\"" + call.session + ".crlog\"";
    return response;
}

}  // namespace crumple::server
