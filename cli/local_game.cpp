#include "cli/local_game.h"

#include "cli/printing.h"

namespace crumple::cli {
namespace {

constexpr protocol::Address kLoopback{.octets = {127, 0, 0, 1}};

void print_if_worrying(server::Severity severity, const server::JournalLine& line) {
    if (severity != server::Severity::kInfo) print_warning(line.text);
    if (line.event == "script_output") print_note(line.text);
}

}  // namespace

LocalGame::LocalGame(const content::LoadedScene& scene, const std::filesystem::path& log,
                     const std::filesystem::path& scene_folder)
    : address_{.admin_token = protocol::to_base64(protocol::random_key())},
      server_({.udp = kLoopback,
               .http = kLoopback,
               .api = {address_.admin_token},
               .sessions = {.settings = {.memory_bytes = server::kAloneInProcess}, .scene_folder = scene_folder},
               .journal = print_if_worrying}) {
    seats_ = static_cast<int>(server_.start_session(address_.session, scene, log).seats);
    server_.open();
    address_.url = "http://" + to_string(server_.http_address());
}

std::vector<protocol::Bytes> LocalGame::player_tokens(int count) const {
    std::vector<protocol::Bytes> tokens(count);
    std::ranges::generate(tokens, [this] { return server_.issue_token({address_.session}); });
    return tokens;
}

void LocalGame::start_bots(int count) {
    if (bots_ > 0 || count <= 0) return;
    bots_ = count;
    fleet_ = std::async(std::launch::async, [this, tokens = player_tokens(count)] {
        return client::run_bots(tokens, {}, std::numeric_limits<double>::infinity(),
                                [this](double) { return !stopping_; });
    });
}

bool LocalGame::reload_rules(const content::RulesChoice& rules) {
    bool has_them = false;
    try {
        server_.manager().with_session(address_.session, [&](server::Session& session) {
            has_them = session.status().rules == rules.label();
            if (has_them) session.reload_rules(rules);
        });
    } catch (const server::RequestError&) {
        return false;
    }
    return has_them;
}

LocalGame::Ending LocalGame::end() {
    stopping_ = true;
    const client::FleetReport fleet = fleet_.valid() ? fleet_.get() : client::FleetReport{};
    const std::vector<server::SessionStatus> sessions = server_.shut_down();
    if (sessions.empty()) throw std::runtime_error("the session failed");
    return {bots_, fleet, sessions.front()};
}

}  // namespace crumple::cli
