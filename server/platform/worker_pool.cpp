#include "server/platform/worker_pool.h"

#include <system_error>

namespace crumple::server {

WorkerPool::~WorkerPool() {
    {
        const std::lock_guard lock(mutex_);
        stopping_ = true;
    }
    changed_.notify_all();
    for (std::thread& thread : threads_) thread.join();
}

void WorkerPool::run(std::function<void()> job) {
    {
        const std::lock_guard lock(mutex_);
        jobs_.push_back(std::move(job));
        try {
            if (++unfinished_ > threads_.size() && threads_.size() < max_threads_)
                threads_.emplace_back([this] { work(); });
        } catch (const std::system_error&) {
            // The system allows no more threads, so the job waits for one of those that there are.
            if (threads_.empty()) {
                jobs_.pop_back();
                --unfinished_;
                throw;
            }
        }
    }
    changed_.notify_one();
}

std::size_t WorkerPool::unfinished() const {
    const std::lock_guard lock(mutex_);
    return unfinished_;
}

void WorkerPool::work() {
    std::unique_lock lock(mutex_);
    while (true) {
        changed_.wait(lock, [this] { return stopping_ || !jobs_.empty(); });
        if (jobs_.empty()) return;
        std::function<void()> job = std::move(jobs_.front());
        jobs_.pop_front();
        lock.unlock();
        job();
        job = nullptr;
        lock.lock();
        --unfinished_;
    }
}

}  // namespace crumple::server
