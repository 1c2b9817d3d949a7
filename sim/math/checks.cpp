#include "sim/math/checks.h"

namespace crumple::sim {

SettingError::SettingError(std::string_view key, std::string_view why)
    : InputError(std::string(key) + " " + std::string(why)), key_size_(key.size()) {}

void refuse_input(std::string_view cause) { throw InputError(std::string(cause)); }

void require(bool holds, std::string_view key, std::string_view cause) {
    if (!holds) throw SettingError(key, cause);
}

void require_count(std::string_view key, std::size_t count, std::size_t least, std::size_t most) {
    if (count >= least && count <= most) return;
    throw SettingError(key, "must have from " + std::to_string(least) + " to " + std::to_string(most) + " entries");
}

void require_number_within(std::string_view key, Number value, const Bound& low, const Bound& high) {
    // A limit that was typed exactly may have been rounded to either side of itself.
    const auto slack = [](const Bound& bound) { return abs(bound.value) / 1'000; };
    if (value >= low.value - slack(low) && value <= high.value + slack(high)) return;
    throw SettingError(key, std::string("must be from ") + low.text + " to " + high.text);
}

}  // namespace crumple::sim
