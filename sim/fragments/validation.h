// Types arrive in files and over the network, so nothing in them is trusted. Each function throws InputError.
#pragma once

#include "crumple/error.h"
#include "sim/fragments/breakable_type.h"

namespace crumple::sim {

/// Checks all but the shapes, which are checked as Blueprint builds them.
void validate(const BreakableType& type);

void validate(const Resistance& resistance);

/// Throws InputError with `cause` unless the value is from `low` to `high`.
template <class T>
void require_within(T value, T low, T high, const char* cause) {
    if (value < low || value > high) throw InputError(cause);
}

}  // namespace crumple::sim
