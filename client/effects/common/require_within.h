#pragma once

#include <string_view>

namespace crumple::client {

/// Throws InputError unless the value is in the range. `what` begins the message, as in "a cloth's width".
void require_within(std::string_view what, double value, double least, double most);

}  // namespace crumple::client
