#include "client/effects/common/require_within.h"

#include <fmt/core.h>

#include "crumple/error.h"

namespace crumple::client {

void require_within(std::string_view what, double value, double least, double most) {
    // Compared as floats, so that a float that was given as a limit is within it.
    const auto rounded = [](double number) { return static_cast<float>(number); };
    if (rounded(value) >= rounded(least) && rounded(value) <= rounded(most)) return;
    throw InputError(fmt::format("{} must be from {:g} to {:g}, not {:g}", what, least, most, value));
}

}  // namespace crumple::client
