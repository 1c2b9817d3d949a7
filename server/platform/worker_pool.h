#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace crumple::server {

/// Starts a thread whenever a job finds none free, so no job waits behind a slow one until the limit is reached.
class WorkerPool {
public:
    explicit WorkerPool(std::size_t max_threads) : max_threads_(max_threads) {}
    WorkerPool(const WorkerPool&) = delete;
    WorkerPool& operator=(const WorkerPool&) = delete;
    /// Finishes every job.
    ~WorkerPool();

    /// The job must not throw.
    void run(std::function<void()> job);
    /// Jobs that are running or waiting.
    std::size_t unfinished() const;

private:
    void work();

    std::size_t max_threads_;
    mutable std::mutex mutex_;
    std::condition_variable changed_;
    std::deque<std::function<void()>> jobs_;
    std::size_t unfinished_ = 0;
    bool stopping_ = false;
    std::vector<std::thread> threads_;
};

}  // namespace crumple::server
