// crumple-viewer, which `crumple play`, `crumple replay view` and `crumple demo` start.
#include <csignal>
#include <cstdio>

#include "client/viewer/ui/play.h"
#include "client/viewer/ui/screenshot.h"

namespace crumple::viewer {
namespace {

void run(std::span<char*> arguments) {
    ViewSettings settings;
    for (const char* argument : arguments) settings.set(argument);
    if (settings.title.empty()) {
        throw InputError("this program is started by `crumple play` and `crumple replay view`");
    }
    // A bad log is reported with or without a display, and a seat is taken only once there is one.
    Session session(settings);
    const Window window(settings);
    session.join();
    settings.screenshot.empty() ? play(session, window) : take_screenshot(session);
}

int report(const std::exception& error, int exit_code) {
    std::fprintf(stderr, "error: %s\n", error.what());
    return exit_code;
}

}  // namespace
}  // namespace crumple::viewer

int main(int count, char** words) {
    using namespace crumple::viewer;
    // Ctrl-C reaches `crumple` too, which then closes the channel, so that the viewer leaves its session properly.
    std::signal(SIGINT, SIG_IGN);
    try {
        run(std::span(words, count).subspan(1));
        return 0;
    } catch (const crumple::InputError& error) {
        return report(error, 2);
    } catch (const NoGraphics& error) {
        return report(error, kNoGraphicsExitCode);
    } catch (const std::exception& error) {
        return report(error, 1);
    }
}
