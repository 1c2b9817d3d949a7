#include <cstdio>

#include <fmt/core.h>

#include "content/text/text.h"
#include "crumple/server.h"
#include "server/runtime/serve.h"

namespace crumple {
namespace {

constexpr const char* kLocalSession = "default";

void print_help(const char* program, const server::Options& options) {
    fmt::print("Usage: {} [SCENE] [OPTIONS]\n\n", program);
    for (const server::Option& option : options.all()) {
        fmt::print("  {:<28} {}{}\n", option.usage, option.help,
                   option.default_text.empty() ? "" : " (default " + option.default_text + ")");
    }
    fmt::print("\n{}", options.footer());
}

/// Takes "--name value", "--name=value", flags and one scene.
void read_flags(std::span<const char* const> words, const server::Options& options) {
    bool has_scene = false;
    for (auto next = words.begin(); next != words.end();) {
        const std::string word = *next++;
        const bool is_scene = !word.starts_with('-') && !std::exchange(has_scene, true);
        const std::string name = is_scene ? "SCENE" : word.substr(0, word.find('='));
        const auto option = std::ranges::find(options.all(), name, [](const server::Option& known) {
            return known.usage.substr(0, known.usage.find(' '));
        });
        if (option == options.all().end()) throw InputError("unexpected argument " + content::in_quotes(word));
        try {
            const bool is_joined = name.size() < word.size();
            if (is_scene || (option->usage == name && !is_joined)) {
                option->set(word);
            } else if (option->usage == name || (!is_joined && next == words.end())) {
                throw InputError("is written " + option->usage);
            } else {
                option->set(is_joined ? word.substr(name.size() + 1) : *next++);
            }
        } catch (const InputError& error) {
            throw InputError(name + ": " + error.what());
        }
    }
}

server::ServerSettings local_settings(const LocalServerOptions& options) {
    server::ServerSettings settings{.udp = server::resolve_address(options.listen)};
    if (!options.public_address.empty()) settings.public_addresses = {server::resolve_address(options.public_address)};
    settings.sessions.settings.rule_book = options.rules;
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
        const auto words = std::span(argv, static_cast<std::size_t>(argc)).subspan(argc > 0 ? 1 : 0);
        if (std::ranges::any_of(words, [](std::string_view word) { return word == "--help" || word == "-h"; })) {
            print_help(argv[0], options);
            return 0;
        }
        read_flags(words, options);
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

bool LocalServer::is_running() const { return !implementation_->overseer().status().sessions.empty(); }

}  // namespace crumple
