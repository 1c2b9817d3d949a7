#include "server/platform/spare_cores.h"

#include <algorithm>
#include <system_error>

#include "server/platform/thread_time.h"
#include "server/platform/usable_cores.h"

namespace crumple::server {

SpareCores& SpareCores::of_process() {
    // Never destroyed, since a session that is stuck may outlive main().
    static SpareCores& cores = *new SpareCores(std::max(static_cast<int>(usable_cores()), 1));
    return cores;
}

bool SpareCores::lend(const std::function<void()>& work) {
    if (busy_ >= cores_ || Clock::now() < resting_until_.load()) return false;
    if (++busy_ <= cores_) {
        try {
            threads_.run([this, work] { run(work); });
            return true;
        } catch (const std::system_error&) {
            resting_until_ = Clock::time_point::max();
        }
    }
    --busy_;
    return false;
}

// A tick waits for a helper that has lost its core to another program, and is then slower than it would be alone.
void SpareCores::run(const std::function<void()>& work) {
    using namespace std::chrono_literals;
    const Clock::time_point start = Clock::now();
    const double start_of_work = thread_seconds();
    work();
    const std::chrono::duration<double> worked(thread_seconds() - start_of_work);
    if (Clock::now() - start - worked > worked / 4 + 1ms) resting_until_ = Clock::now() + 250ms;
    --busy_;
}

}  // namespace crumple::server
