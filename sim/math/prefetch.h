#pragma once

#include <cstddef>

namespace crumple::sim {

inline constexpr std::size_t kCacheLineBytes = 64;

/// Starts to bring memory into the cache. It changes no result, and any address is safe.
inline void prefetch(const void* start, std::size_t bytes = 1) {
    for (std::size_t at = 0; at < bytes; at += kCacheLineBytes)
        __builtin_prefetch(static_cast<const char*>(start) + at);
}

}  // namespace crumple::sim
