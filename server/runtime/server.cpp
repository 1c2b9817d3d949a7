#include "server/runtime/server.h"

#include <thread>

#include "server/sessions/token_issuer.h"

namespace crumple::server {
namespace {

using namespace std::chrono_literals;

/// Long enough for a farewell to be acknowledged.
constexpr protocol::Duration kMaxLinger = 500ms;
/// Most sessions resume within this, and so have their figures for the first request. The others are not waited for.
constexpr protocol::Duration kMaxWaitForResuming = 300ms;
constexpr const char* kDefaultSession = "default";

/// A socket bound to every interface has no address that a token could name, so loopback stands in.
protocol::Address reachable(protocol::Address bound, const Journal& journal) {
    if (bound.octets != protocol::Address{}.octets) {
        return bound;
    }
    if (bound.family == protocol::Address::Family::kIpv4) {
        bound.octets = {127, 0, 0, 1};
    } else {
        bound.octets.back() = 1;
    }
    journal(Severity::kWarning, {"loopback_tokens", "tokens name " + to_string(bound) +
                                                        ", which only this machine can reach; set --public-address"});
    return bound;
}

protocol::NetcodeServerSettings netcode_settings(const ServerSettings& settings, const protocol::Address& bound) {
    protocol::NetcodeServerSettings netcode{.protocol_id = settings.protocol_id,
                                            .private_key = settings.key.value_or(protocol::random_key()),
                                            .public_addresses = settings.public_addresses,
                                            .token_lifetime_seconds = settings.token_lifetime_seconds,
                                            // An earlier server may have had this key within this very second.
                                            .started = unix_now() + (settings.key ? 1 : 0),
                                            .resume_secret = settings.resume_secret};
    if (netcode.public_addresses.empty()) {
        netcode.public_addresses.push_back(reachable(bound, settings.journal));
    }
    for (protocol::Address& address : netcode.public_addresses) {
        address.port = address.port == 0 ? bound.port : address.port;
    }
    return netcode;
}

}  // namespace

Server::Server(ServerSettings settings, const std::shared_ptr<const DefaultScene>& default_scene)
    : settings_(std::move(settings)),
      sockets_(settings_.sockets),
      loop_(settings_.udp),
      netcode_(netcode_settings(settings_, loop_.address())),
      manager_(settings_.capacity, settings_.token_lifetime_seconds, settings_.sessions,
               std::bind_front(&UdpLoop::with_host, &loop_), settings_.journal),
      api_(settings_.api, netcode_, manager_, sockets_) {
    if (settings_.http) {
        http_.emplace(*settings_.http, settings_.trusted_proxies);
    }
    const std::vector<std::shared_ptr<SessionContext>> stored = manager_.factory().find_stored();
    const auto stored_default = std::ranges::find(stored, kDefaultSession, &SessionContext::name);
    if (stored_default != stored.end()) {
        (*stored_default)->default_scene = default_scene;
    }
    // It is made before any other is at work, so that its failure has none to wait for.
    std::unique_ptr<Session> fresh;
    if (default_scene && stored_default == stored.end()) {
        fresh = manager_.factory().create(kDefaultSession, default_scene->loaded, {}, default_scene->origin,
                                          {settings_.sessions.default_scene_name});
    }
    const auto succeed = [factory = manager_.factory(), journal = settings_.journal](Succession succession) {
        return factory.succeed(std::move(succession), journal);
    };
    loop_.start(sockets_, netcode_, settings_.journal, succeed, stored);
    if (fresh) {
        loop_.with_host([&](Host& host) { host.add(std::move(fresh)); });
    }
}

Server::~Server() { shut_down(); }

SessionStatus Server::start_session(const std::string& name, const content::LoadedScene& scene,
                                    const std::filesystem::path& log) {
    std::unique_ptr<Session> session = manager_.factory().create(name, scene, log);
    SessionStatus status = session->status();
    loop_.with_host([&](Host& host) { host.add(std::move(session)); });
    return status;
}

void Server::open() {
    // So that an outside issuer's token works from the moment that the server says it is ready.
    const auto early = std::chrono::seconds(netcode_.started) - std::chrono::system_clock::now().time_since_epoch();
    std::this_thread::sleep_for(std::min<std::chrono::nanoseconds>(early, 1s));
    disk_watch_.emplace(1s, [this] { manager_.watch_disk(); });
    const protocol::Time deadline = protocol::steady_now() + kMaxWaitForResuming;
    while (std::ranges::any_of(manager_.status().sessions, &SessionStatus::is_resuming) &&
           protocol::steady_now() < deadline) {
        std::this_thread::sleep_for(5ms);
    }
    if (http_) {
        sockets_.start([this] { loop_.notice_socket_datagrams(); });
        http_->start(std::bind_front(&Api::admit, &api_));
    }
    housekeeping_.emplace(250ms, [this] { manager_.end_empty_sessions(); });
}

std::vector<SessionStatus> Server::shut_down() {
    housekeeping_.reset();
    std::vector<SessionStatus> sessions = manager_.shut_down();
    const protocol::Time deadline = protocol::steady_now() + kMaxLinger;
    for (std::size_t unfinished = 1; unfinished > 0 && protocol::steady_now() < deadline;) {
        std::this_thread::sleep_for(10ms);
        const ServerStatus status = manager_.status();
        unfinished = status.connections + status.stuck_threads;
    }
    sockets_.stop();
    return sessions;
}

protocol::Bytes Server::issue_token(const protocol::Ticket& ticket, protocol::ByteView spare) const {
    return server::issue_token(netcode_, ticket, unix_now(), spare);
}

}  // namespace crumple::server
