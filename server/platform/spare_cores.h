#pragma once

#include <atomic>
#include <chrono>
#include <functional>

#include "server/platform/worker_pool.h"

namespace crumple::server {

/// The one pool of threads that sessions borrow from. It lends only cores that no tick is using, and asks for them back
/// when one starts, so a session is never held up by another's helpers.
class SpareCores {
public:
    /// A tick takes a core for as long as this lives, whether or not one is free.
    class Claim {
    public:
        explicit Claim(SpareCores& cores) : cores_(cores) { ++cores_.busy_; }
        Claim(const Claim&) = delete;
        Claim& operator=(const Claim&) = delete;
        ~Claim() { --cores_.busy_; }

    private:
        SpareCores& cores_;
    };

    /// Has the usable cores.
    static SpareCores& of_process();

    explicit SpareCores(int cores) : cores_(cores), threads_(static_cast<std::size_t>(cores)) {}

    int cores() const { return cores_; }
    /// Returns false, and does nothing, if no core is spare. The work must not throw.
    bool lend(const std::function<void()>& work);
    bool is_overcommitted() const { return busy_ > cores_; }

private:
    using Clock = std::chrono::steady_clock;

    void run(const std::function<void()>& work);

    const int cores_;
    std::atomic<int> busy_ = 0;
    std::atomic<Clock::time_point> resting_until_{};
    WorkerPool threads_;
};

}  // namespace crumple::server
