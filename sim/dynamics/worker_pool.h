#pragma once

#include <cstddef>
#include <memory>

#include "sim/dynamics/execution.h"
#include "sim/dynamics/tick_stage.h"

namespace crumple::sim {

/// Shares out loops whose items do not depend on each other. The caller works too, and finishes alone if the other
/// threads get no processor.
class WorkerPool {
public:
    /// `threads` counts the caller.
    explicit WorkerPool(int threads, Supervisor* supervisor = nullptr);
    ~WorkerPool();

    int threads() const { return threads_; }
    void set_observer(StageObserver& observer) { observer_ = &observer; }

    /// Calls work(begin, end, thread) on ranges that cover 0 to count, and waits. Only more than `grain` items are
    /// shared.
    template <class Work>
    void for_ranges(std::size_t count, std::size_t grain, const Work& work) {
        if (count <= grain) return work(std::size_t{0}, count, 0);
        run({count, grain, &work, [](const void* context, std::size_t begin, std::size_t end, int thread) {
                 (*static_cast<const Work*>(context))(begin, end, thread);
             }});
    }

private:
    struct Job {
        std::size_t count;
        std::size_t grain;
        const void* context;
        void (*call)(const void* context, std::size_t begin, std::size_t end, int thread);
    };
    class ThreadGroup;

    void run(const Job& job);

    int threads_;
    StageObserver* observer_ = nullptr;
    std::unique_ptr<ThreadGroup> group_;
};

}  // namespace crumple::sim
