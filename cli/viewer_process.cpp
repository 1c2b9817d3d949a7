#include "cli/viewer_process.h"

#include <algorithm>
#include <filesystem>
#include <thread>
#include <utility>

#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/printing.h"
#include "server/platform/stop_signal.h"

namespace crumple::cli {
namespace {

constexpr auto kViewerPollPeriod = std::chrono::milliseconds(10);
/// What the dynamic loader exits with when a library is missing.
constexpr int kMissingLibraryExitCode = 127;

std::filesystem::path viewer_program() {
    std::error_code ignored;
    return std::filesystem::read_symlink("/proc/self/exe", ignored).replace_filename("crumple-viewer");
}

}  // namespace

void ViewerArguments::declare(Options& options) {
    for (const auto& [usage, help] : viewer::view_options()) {
        const std::string name(usage.substr(2, usage.find(' ') - 2));
        options.add({std::string(usage), std::string(help),
                     [this, name](const std::string& value) { set(std::string(name).append("=").append(value)); }});
    }
}

void ViewerArguments::set(const std::string& assignment) {
    settings_.set(assignment);
    words_.push_back(assignment);
}

bool ViewerProcess::is_installed() { return access(viewer_program().c_str(), X_OK) == 0; }

void ViewerProcess::require_installed() {
    if (is_installed()) return;
    throw std::runtime_error("the viewer is not at " + viewer_program().string() +
                             "; `./dev build` makes it, unless CRUMPLE_BUILD_VIEWER is off");
}

ViewerProcess::ViewerProcess(const ViewerArguments& arguments) {
    require_installed();
    server::catch_stop_signals();
    std::vector<std::string> words = arguments.words();
    words.insert(words.begin(), viewer_program().string());
    std::vector<char*> pointers(words.size() + 1);
    std::ranges::transform(words, pointers.begin(), [](std::string& word) { return word.data(); });

    std::array<int, 2> ends{};
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data()) != 0) {
        throw std::system_error(errno, std::generic_category(), "cannot start the viewer");
    }
    channel_.emplace(ends[0]);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], viewer::kChannelDescriptor);
    // It must not hold on to a server's sockets and log.
    posix_spawn_file_actions_addclosefrom_np(&actions, viewer::kChannelDescriptor + 1);
    const int failure = posix_spawn(&id_, pointers[0], &actions, nullptr, pointers.data(), environ);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    if (failure != 0) throw std::system_error(failure, std::generic_category(), "cannot start " + words[0]);
}

ExitCode ViewerProcess::run_until_closed(const std::function<void(const viewer::Message&)>& handle,
                                         const std::function<bool()>& keep_going) {
    while (!channel_->is_closed() && !server::stop_requested() && (!keep_going || keep_going())) {
        if (const std::optional<viewer::Message> message = channel_->receive(); message && handle) {
            handle(*message);
        } else {
            std::this_thread::sleep_for(kViewerPollPeriod);
        }
    }
    finish();
    if (WIFSIGNALED(status_)) {
        if (server::stop_requested()) return ExitCode::kSuccess;
        print_error("the viewer was ended by signal " + std::to_string(WTERMSIG(status_)));
        return ExitCode::kCheckFailed;
    }
    if (WEXITSTATUS(status_) == kMissingLibraryExitCode) {
        print_error("the viewer lacks a library; on Debian: apt-get install libsdl2-2.0-0 libepoxy0 libstb0 libwebp7");
    }
    const auto code = static_cast<ExitCode>(WEXITSTATUS(status_));
    return code == ExitCode::kSuccess || code == ExitCode::kBadInput ? code : ExitCode::kCheckFailed;
}

bool ViewerProcess::lacked_graphics() const {
    return WIFEXITED(status_) &&
           (WEXITSTATUS(status_) == viewer::kNoGraphicsExitCode || WEXITSTATUS(status_) == kMissingLibraryExitCode);
}

void ViewerProcess::finish() {
    channel_->close();
    while (id_ != 0 && waitpid(id_, &status_, 0) < 0 && errno == EINTR) {
    }
    id_ = 0;
}

void relay_request(const viewer::Message& request, const SessionAddress& session, viewer::Channel& channel) {
    using Kind = viewer::Message::Kind;
    try {
        if (request.kind == Kind::kJoin || request.kind == Kind::kWatch) {
            const bool plays = request.kind == Kind::kJoin;
            send_token(fetch_token(session, plays ? protocol::Role::kPlayer : protocol::Role::kSpectator), channel);
        } else if (request.kind == Kind::kCommand || request.kind == Kind::kDebug) {
            post_to_session(session, request.kind == Kind::kCommand ? "commands" : "debug", request.text);
        }
    } catch (const ServerRefused& refusal) {
        channel.send(Kind::kProblem, refusal.what());
    }
}

void send_token(const protocol::Bytes& token, viewer::Channel& channel) {
    channel.send(viewer::Message::Kind::kToken, {token.begin(), token.end()});
}

}  // namespace crumple::cli
