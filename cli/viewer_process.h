#pragma once

#include <functional>
#include <optional>

#include <sys/types.h>

#include "cli/command.h"
#include "cli/session_requests.h"
#include "client/viewer/link/channel.h"
#include "client/viewer/link/view_settings.h"

namespace crumple::cli {

/// What the viewer is started with.
class ViewerArguments {
public:
    /// The options that `play` and `replay view` share.
    void declare(Options& options);
    /// Takes "NAME=VALUE". Throws InputError.
    void set(const std::string& assignment);

    const viewer::ViewSettings& settings() const { return settings_; }
    const std::vector<std::string>& words() const { return words_; }

private:
    viewer::ViewSettings settings_;
    std::vector<std::string> words_;
};

/// A running crumple-viewer.
class ViewerProcess {
public:
    /// Whether it stands beside this program.
    static bool is_installed();
    /// Throws std::runtime_error, saying what to do, if it does not.
    static void require_installed();

    explicit ViewerProcess(const ViewerArguments& arguments);
    ViewerProcess(const ViewerProcess&) = delete;
    ViewerProcess& operator=(const ViewerProcess&) = delete;
    ~ViewerProcess() { finish(); }

    viewer::Channel& channel() { return *channel_; }

    /// Passes on its messages until it ends, a signal asks to stop, or `keep_going`, which is asked often, says no.
    /// Then it has the viewer close, and gives the exit code that follows. The viewer prints its own errors.
    ExitCode run_until_closed(const std::function<void(const viewer::Message&)>& handle = {},
                              const std::function<bool()>& keep_going = {});
    /// Afterwards: whether it ended for want of a display or OpenGL.
    bool lacked_graphics() const;

private:
    void finish();

    std::optional<viewer::Channel> channel_;
    pid_t id_ = 0;
    /// As waitpid gives it.
    int status_ = 0;
};

/// Takes a viewer's request for a token or a command to the session's HTTP routes, and sends back the token or the
/// refusal. It ignores other messages.
void relay_request(const viewer::Message& request, const SessionAddress& session, viewer::Channel& channel);

void send_token(const protocol::Bytes& token, viewer::Channel& channel);

}  // namespace crumple::cli
