#include "tests/support/allocations.h"

#include <cstdlib>
#include <new>

namespace {
thread_local std::size_t allocation_count = 0;
}

std::size_t crumple::testing::allocations() { return allocation_count; }

// Not inlined, or g++ takes the calls to malloc and free for mismatches.
[[gnu::noinline]] void* operator new(std::size_t size, const std::nothrow_t& /*tag*/) noexcept {
    ++allocation_count;
    return std::malloc(size);
}
[[gnu::noinline]] void* operator new(std::size_t size) { return operator new(size, std::nothrow); }
[[gnu::noinline]] void operator delete(void* memory) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete(void* memory, std::size_t /*size*/) noexcept { std::free(memory); }
