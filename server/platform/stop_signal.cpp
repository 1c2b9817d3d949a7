#include "server/platform/stop_signal.h"

#include <atomic>
#include <csignal>

namespace crumple::server {
namespace {

std::atomic<bool> requested = false;
std::atomic<bool> drain_signalled = false;
std::atomic<bool> termination_signalled = false;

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

void catch_drain_signal() {
    std::signal(SIGUSR1, [](int) { drain_signalled = true; });
}

bool drain_requested() { return drain_signalled || termination_signalled; }

void catch_termination_as_drain() {
    std::signal(SIGTERM, [](int) {
        if (termination_signalled.exchange(true)) requested = true;
    });
}

bool termination_requested() { return termination_signalled; }

}  // namespace crumple::server
