#include "sim/dynamics/worker_pool.h"

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <mutex>
#include <thread>
#include <vector>

#include "sim/math/assert.h"

namespace crumple::sim {
namespace {

// A tick has hundreds of short loops, so a thread polls between them; it sleeps only between ticks.
constexpr int kPollsBeforeYield = 2'000;
constexpr int kPollsBeforeSleep = kPollsBeforeYield + 2'000;

void pause(int polls) {
    if (polls > kPollsBeforeYield) std::this_thread::yield();
}

}  // namespace

class WorkerPool::ThreadGroup {
public:
    ThreadGroup(int threads, Supervisor* supervisor) : shares_(threads), supervisor_(supervisor) {
        for (int thread = 1; supervisor == nullptr && thread < threads; ++thread)
            workers_.emplace_back([this, thread] { serve(thread); });
    }

    ~ThreadGroup() {
        stopping_ = true;
        announce();
        for (std::thread& worker : workers_) worker.join();
        for (const Share& share : shares_) {
            while (share.is_lent) std::this_thread::yield();
        }
    }

    void run(const Job& job) {
        CRUMPLE_ASSERT(job.grain > 0 && unfinished_ == 0);
        const std::size_t ranges = (job.count + job.grain - 1) / job.grain;
        const std::size_t present = supervisor_ != nullptr ? borrow_threads(ranges) : shares_.size();
        if (present == 1) return job.call(job.context, 0, job.count, 0);
        job_ = job;
        unfinished_.store(ranges, std::memory_order_relaxed);
        for (std::size_t thread = 0; thread < present; ++thread) {
            Share& share = shares_[thread];
            share.end = ranges * (thread + 1) / present;
            share.unclaimed.store(share.end - ranges * thread / present, std::memory_order_release);
        }
        announce();
        help(0);
        for (int polls = 0; unfinished_.load(std::memory_order_acquire) != 0;
             polls = std::min(polls + 1, kPollsBeforeSleep)) {
            pause(polls);
        }
    }

private:
    // Each thread starts with the same part of every loop, which is still in its cache, and then takes from the others.
    struct alignas(64) Share {
        std::atomic<std::size_t> unclaimed = 0;
        std::size_t end = 0;
        /// A borrowed thread has this number.
        std::atomic<bool> is_lent = false;
    };

    // Returns how many shares to cut the loop into. Whoever is there takes on those of any who are not.
    std::size_t borrow_threads(std::size_t ranges) {
        std::size_t thread = 1;
        for (; thread < std::min(shares_.size(), ranges); ++thread) {
            if (shares_[thread].is_lent) continue;
            shares_[thread].is_lent = true;
            if (supervisor_->lend_thread([this, thread] { visit(static_cast<int>(thread)); })) continue;
            shares_[thread].is_lent = false;
            break;
        }
        return thread;
    }

    // A borrowed thread goes back at the point where one of its own would sleep.
    void visit(int thread) {
        while (!stopping_ && !supervisor_->wants_threads_back()) {
            const std::size_t seen = announcements_;
            help(thread);
            for (int polls = 0; announcements_ == seen && polls < kPollsBeforeSleep; ++polls) pause(polls);
            if (announcements_ == seen) break;
        }
        shares_[thread].is_lent = false;
    }

    void announce() {
        ++announcements_;
        if (sleepers_ == 0) return;
        const std::lock_guard lock(mutex_);
        wake_.notify_all();
    }

    void help(int thread) {
        std::size_t done = 0;
        for (std::size_t offset = 0; offset < shares_.size(); ++offset) {
            Share& share = shares_[(thread + offset) % shares_.size()];
            std::size_t unclaimed = share.unclaimed.load(std::memory_order_relaxed);
            while (unclaimed > 0) {
                // The job is read only once a range is claimed, and cannot be replaced until that range is done.
                if (!share.unclaimed.compare_exchange_weak(unclaimed, unclaimed - 1, std::memory_order_acquire))
                    continue;
                const std::size_t begin = (share.end - unclaimed--) * job_.grain;
                CRUMPLE_ASSERT(begin < job_.count);
                job_.call(job_.context, begin, std::min(begin + job_.grain, job_.count), thread);
                ++done;
            }
        }
        if (done > 0) unfinished_.fetch_sub(done, std::memory_order_release);
    }

    void serve(int thread) {
        for (std::size_t seen = 0; !stopping_;) {
            for (int polls = 0; announcements_ == seen && polls < kPollsBeforeSleep; ++polls) pause(polls);
            if (announcements_ == seen) {
                std::unique_lock lock(mutex_);
                ++sleepers_;
                wake_.wait(lock, [&] { return announcements_ != seen; });
                --sleepers_;
            }
            seen = announcements_;
            help(thread);
        }
    }

    Job job_{};
    std::vector<Share> shares_;
    Supervisor* supervisor_;
    alignas(64) std::atomic<std::size_t> unfinished_ = 0;
    alignas(64) std::atomic<std::size_t> announcements_ = 0;
    std::atomic<int> sleepers_ = 0;
    std::atomic<bool> stopping_ = false;
    std::mutex mutex_;
    std::condition_variable wake_;
    std::vector<std::thread> workers_;
};

WorkerPool::WorkerPool(int threads, Supervisor* supervisor)
    : threads_(threads), group_(threads > 1 ? std::make_unique<ThreadGroup>(threads, supervisor) : nullptr) {}

WorkerPool::~WorkerPool() = default;

void WorkerPool::run(const Job& job) {
    if (observer_ != nullptr) observer_->begin_shared_work();
    group_ ? group_->run(job) : job.call(job.context, 0, job.count, 0);
    if (observer_ != nullptr) observer_->end_shared_work();
}

}  // namespace crumple::sim
