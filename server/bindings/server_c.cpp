#include "crumple/server_c.h"

#include <deque>
#include <memory>
#include <mutex>
#include <optional>

#include "crumple/error.h"
#include "crumple/server.h"
#include "protocol/c_boundary.h"

struct crumple_local_server {  // NOLINT(readability-identifier-naming): C names it
    static constexpr std::size_t kMaxProblems = 256;

    void add_problem(const std::string& message) {
        const std::scoped_lock lock(mutex);
        if (problems.size() == kMaxProblems) problems.pop_front();
        problems.push_back(message);
    }

    std::mutex mutex;
    std::deque<std::string> problems;
    /// Last, since its threads report problems until it has ended.
    std::optional<crumple::LocalServer> server;
};

namespace crumple::server {
namespace {

namespace c_boundary = protocol::c_boundary;

void set_if_given(std::string& option, const char* given) {
    if (given != nullptr && *given != 0) option = given;
}

LocalServerOptions options_from_c(const crumple_local_server_options& given) {
    LocalServerOptions options;
    set_if_given(options.scene, given.scene);
    set_if_given(options.listen, given.listen);
    set_if_given(options.public_address, given.public_address);
    set_if_given(options.scene_folder, given.scene_folder);
    set_if_given(options.log, given.log);
    return options;
}

TokenOptions options_from_c(const crumple_token_options& given) {
    TokenOptions options{.spectator = given.spectator != 0};
    set_if_given(options.player, given.player);
    if (given.data != nullptr) options.data.assign(given.data, given.data + given.data_size);
    return options;
}

}  // namespace

extern "C" {

crumple_local_server* crumple_local_server_create(const crumple_local_server_options* options, size_t options_size,
                                                  char* error, size_t error_size) {
    c_boundary::write_text("", error, error_size);
    try {
        auto made = std::make_unique<crumple_local_server>();
        LocalServerOptions wanted = options_from_c(c_boundary::copy_in(options, options_size));
        wanted.on_problem = [own = made.get()](const std::string& message) { own->add_problem(message); };
        made->server.emplace(wanted);
        return made.release();
    } catch (...) {
        c_boundary::write_exception(error, error_size);
        return nullptr;
    }
}

void crumple_local_server_destroy(crumple_local_server* server) { delete server; }

int32_t crumple_local_server_token(const crumple_local_server* server, const crumple_token_options* options,
                                   size_t options_size, uint8_t* token, size_t token_size, char* error,
                                   size_t error_size) {
    c_boundary::write_text("", error, error_size);
    try {
        if (server == nullptr) throw InputError("the server is null");
        const std::vector<std::uint8_t> made =
            server->server->token(options_from_c(c_boundary::copy_in(options, options_size)));
        if (token == nullptr || token_size < made.size())
            throw InputError("a token needs room for " + std::to_string(made.size()) + " bytes");
        std::ranges::copy(made, token);
        return 1;
    } catch (...) {
        c_boundary::write_exception(error, error_size);
        return 0;
    }
}

int32_t crumple_local_server_is_running(const crumple_local_server* server) {
    return c_boundary::guarded(0, [&] { return server != nullptr && server->server->is_running() ? 1 : 0; });
}

int32_t crumple_local_server_take_problem(crumple_local_server* server, char* text, size_t text_size) {
    c_boundary::write_text("", text, text_size);
    if (server == nullptr) return 0;
    const std::scoped_lock lock(server->mutex);
    if (server->problems.empty()) return 0;
    c_boundary::write_text(server->problems.front(), text, text_size);
    server->problems.pop_front();
    return 1;
}

}  // extern "C"

}  // namespace crumple::server
