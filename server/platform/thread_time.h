#pragma once

#include <ctime>

namespace crumple::server {

/// The processor time that this thread has had. It leaves out waiting for a core.
inline double thread_seconds() {
    timespec time{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_nsec) * 1e-9;
}

}  // namespace crumple::server
