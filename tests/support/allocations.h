#pragma once

#include <cstddef>

namespace crumple::testing {

/// How often this thread has called operator new. A program that uses it compiles allocations.cpp.
std::size_t allocations();

}  // namespace crumple::testing
