#pragma once

#include <cstddef>
#include <ctime>
#include <fstream>

#include <malloc.h>
#include <unistd.h>

namespace crumple::testing {

/// The processor's time on this thread, so that other programs do not count.
inline double thread_milliseconds() {
    timespec now{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return static_cast<double>(now.tv_sec) * 1e3 + static_cast<double>(now.tv_nsec) / 1e6;
}

template <class Work>
double milliseconds(const Work& work) {
    const double start = thread_milliseconds();
    work();
    return thread_milliseconds() - start;
}

/// The data that the process really holds: not its code, nor room that a vector has reserved and never used.
inline std::size_t bytes_in_use() {
    malloc_trim(0);
    std::size_t size = 0;
    std::size_t resident = 0;
    std::size_t of_files = 0;
    std::ifstream("/proc/self/statm") >> size >> resident >> of_files;
    return (resident - of_files) * static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
}

}  // namespace crumple::testing
