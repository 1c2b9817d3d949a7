#include <cstdio>

#include <fmt/core.h>

#include "crumple/server.h"
#include "server/runtime/serve.h"

namespace crumple {
namespace {

constexpr const char* kLocalSession = "default";

server::ServerSettings local_settings(const LocalServerOptions& options) {
    server::ServerSettings settings{.udp = server::resolve_address(options.listen)};
    if (!options.public_address.empty()) settings.public_addresses = {server::resolve_address(options.public_address)};
    settings.sessions.settings.rule_book = options.rules;
    settings.sessions.settings.memory_bytes = server::kAloneInProcess;
    settings.sessions.scene_folder = options.scene_folder;
    settings.journal = [report = options.on_problem](server::Severity severity, const server::JournalLine& line) {
        if (report && severity != server::Severity::kInfo) report(line.text);
    };
    return settings;
}

}  // namespace

int serve(int argc, const char* const* argv, const RuleBook& rules) {
    try {
        server::ServeConfig config;
        server::Options options;
        config.declare(options);
        config.server.sessions.settings.rule_book = rules;
        if (options.parse({argv, static_cast<std::size_t>(argc)}) == server::Options::Request::kHelp) {
            std::puts(options.help(argv[0]).c_str());
            return 0;
        }
        return server::serve_until_stopped(config) ? 0 : 1;
    } catch (const std::exception& error) {
        std::fputs(fmt::format("error: {}\n", error.what()).c_str(), stderr);
        return dynamic_cast<const InputError*>(&error) != nullptr ? 2 : 1;
    }
}

struct LocalServer::Implementation : server::Server {
    using Server::Server;
};

LocalServer::LocalServer(const LocalServerOptions& options)
    : implementation_(std::make_unique<Implementation>(local_settings(options))) {
    implementation_->start_session(kLocalSession, content::load_scene(options.scene),
                                   options.log.empty() ? server::kNoLog : options.log);
    implementation_->open();
}

LocalServer::LocalServer(LocalServer&& other) noexcept = default;
LocalServer& LocalServer::operator=(LocalServer&& other) noexcept = default;
LocalServer::~LocalServer() = default;

std::vector<std::uint8_t> LocalServer::token(const TokenOptions& options) const {
    const protocol::Role role = options.spectator ? protocol::Role::kSpectator : protocol::Role::kPlayer;
    return implementation_->issue_token({kLocalSession, role, options.player},
                                        protocol::Bytes(options.data.begin(), options.data.end()));
}

bool LocalServer::is_running() const { return !implementation_->manager().status().sessions.empty(); }

}  // namespace crumple
