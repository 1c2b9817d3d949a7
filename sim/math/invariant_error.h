#pragma once

#include <stdexcept>

namespace crumple::sim {

/// A world contradicts itself. That is always a fault of the program, and never of its input.
class InvariantError : public std::logic_error {
public:
    using std::logic_error::logic_error;
};

}  // namespace crumple::sim
