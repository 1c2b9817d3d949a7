#include "sim/math/assert.h"

// The simulation's only I/O: the last words of a process.
#include <cstdio>
#include <cstdlib>
#include <string>

#include "sim/math/invariant_error.h"

namespace crumple::sim {

void fail_assertion(const char* file, int line, const char* condition) {
    std::fprintf(stderr, "%s:%d: assertion failed: %s\n", file, line, condition);
    std::abort();
}

void fail_invariant(const char* fault, const char* condition) {
    throw InvariantError(std::string(fault) + " (expected " + condition + ")");
}

}  // namespace crumple::sim
