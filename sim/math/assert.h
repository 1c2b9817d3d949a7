#pragma once

// A wrong integer is as deterministic as a right one, so no hash shows it. These checks do. They are for faults of the
// program: input is refused with an InputError (checks.h) before it can reach one.

/// Aborts unless the condition holds. Without CRUMPLE_ASSERTIONS the condition is compiled but never evaluated, so it
/// must have no effect.
#ifdef CRUMPLE_ASSERTIONS
#define CRUMPLE_ASSERT(...) \
    ((__VA_ARGS__) ? static_cast<void>(0) : ::crumple::sim::fail_assertion(__FILE__, __LINE__, #__VA_ARGS__))
#else
#define CRUMPLE_ASSERT(...) static_cast<void>(false && (__VA_ARGS__))
#endif

/// For the check_invariants() functions, in every build. Throws InvariantError unless the condition holds.
#define CRUMPLE_INVARIANT(condition, fault) \
    ((condition) ? static_cast<void>(0) : ::crumple::sim::fail_invariant(fault, #condition))

namespace crumple::sim {

#ifdef CRUMPLE_ASSERTIONS
inline constexpr bool kHasAssertions = true;
#else
inline constexpr bool kHasAssertions = false;
#endif

[[noreturn, gnu::cold]] void fail_assertion(const char* file, int line, const char* condition);
[[noreturn, gnu::cold]] void fail_invariant(const char* fault, const char* condition);

}  // namespace crumple::sim
