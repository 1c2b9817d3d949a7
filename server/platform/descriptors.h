#pragma once

#include <algorithm>
#include <cstddef>

#include <sys/resource.h>

namespace crumple::server {

/// How many files and sockets the process may have open.
inline std::size_t descriptor_limit() {
    rlimit limit{};
    getrlimit(RLIMIT_NOFILE, &limit);
    return limit.rlim_cur;
}

/// As far as the system allows. It never lowers it.
inline void raise_descriptor_limit(std::size_t wanted) {
    rlimit limit{};
    if (getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
    limit.rlim_cur = std::clamp<rlim_t>(wanted, limit.rlim_cur, limit.rlim_max);
    setrlimit(RLIMIT_NOFILE, &limit);
}

}  // namespace crumple::server
