#include "cli/stop_signal.h"

#include <atomic>
#include <csignal>

namespace crumple::cli {
namespace {

std::atomic<bool> requested = false;

}  // namespace

void catch_stop_signals() {
    for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
        // Under nohup SIGHUP starts out ignored, and must stay so.
        if (std::signal(number, [](int) { requested = true; }) == SIG_IGN && number == SIGHUP) {
            std::signal(number, SIG_IGN);
        }
    }
}

bool stop_requested() { return requested; }

}  // namespace crumple::cli
