#include "server/platform/stop_signal.h"

#include <atomic>
#include <csignal>

namespace crumple::server {
namespace {

std::atomic<bool> requested = false;
std::atomic<bool> drain_signalled = false;
std::atomic<bool> termination_signalled = false;
std::atomic<int> stop_signals = 0;

void request_stop(int number) {
    // A terminal that closes can send several of SIGHUP, which is nobody's impatience.
    if (number != SIGHUP) ++stop_signals;
    requested = true;
}

}  // namespace

void catch_stop_signals() {
    for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
        // Under nohup SIGHUP starts out ignored, and must stay so.
        if (std::signal(number, request_stop) == SIG_IGN && number == SIGHUP) {
            std::signal(number, SIG_IGN);
        }
    }
}

bool stop_requested() { return requested; }

bool stop_repeated() { return stop_signals > 1; }

void catch_drain_signal() {
    std::signal(SIGUSR1, [](int) { drain_signalled = true; });
}

bool drain_requested() { return drain_signalled || termination_signalled; }

void catch_termination_as_drain() {
    std::signal(SIGTERM, [](int) {
        ++stop_signals;
        if (termination_signalled.exchange(true)) requested = true;
    });
}

bool termination_requested() { return termination_signalled; }

}  // namespace crumple::server
