#pragma once

#include <chrono>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>

namespace crumple::server {

/// Runs a job on a thread of its own: at once, then after each pause, until it is destroyed. The job must not throw.
class PeriodicTask {
public:
    PeriodicTask(std::chrono::milliseconds pause, std::function<void()> job)
        : thread_([pause, job = std::move(job)](const std::stop_token& stop) {
              std::mutex mutex;
              std::unique_lock lock(mutex);
              std::condition_variable_any never;
              while (!stop.stop_requested()) {
                  job();
                  never.wait_for(lock, stop, pause, [] { return false; });
              }
          }) {}

private:
    std::jthread thread_;
};

}  // namespace crumple::server
