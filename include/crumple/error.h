#pragma once

#include <stdexcept>

namespace crumple {

/// A file, message or argument that cannot be used. The text names the place and the cause, and is fit to show a user.
class InputError : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

}  // namespace crumple
