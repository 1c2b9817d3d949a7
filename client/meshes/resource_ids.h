#pragma once

#include <cstdint>

namespace crumple::client {

/// The last ids that were given out. They go on from scene to scene, since a game keeps copies on the GPU by them.
struct ResourceIds {
    std::uint32_t mesh = 0;
    std::uint32_t material = 0;
    std::uint32_t image = 0;
};

}  // namespace crumple::client
