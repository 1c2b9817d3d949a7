// Checks on settings and states that come from files.
#pragma once

#include <string>
#include <string_view>

#include "crumple/error.h"
#include "sim/math/trigonometry.h"
#include "sim/math/vec3.h"

namespace crumple::sim {

/// Keeps the setting apart from the cause, so that the reader of a file can add the line.
class SettingError : public InputError {
public:
    SettingError(std::string_view key, std::string_view why)
        : InputError(std::string(key) + " " + std::string(why)), key_size_(key.size()) {}

    /// Such as "axle.2.tyre.friction", with lists counted from 1.
    std::string_view setting() const { return {what(), key_size_}; }
    std::string_view cause() const { return what() + key_size_ + 1; }

private:
    std::size_t key_size_;
};

/// Runs the checks of a table's settings, and puts the table's key before theirs.
template <class Check>
void check_under(const std::string& key, const Check& check) {
    try {
        check();
    } catch (const SettingError& error) {
        throw SettingError(key + "." + std::string(error.setting()), error.cause());
    }
}

/// A limit written once, as text, for both the test and the message.
struct Bound {
    consteval Bound(const char* decimal)
        : text(decimal), value(*decimal == '-' ? -from_decimal<Number>(decimal + 1) : from_decimal<Number>(decimal)) {}

    const char* text;
    Number value;
};

inline void require(bool holds, std::string_view message) {
    if (!holds) throw InputError(std::string(message));
}

inline void require(bool holds, std::string_view key, std::string_view cause) {
    if (!holds) throw SettingError(key, cause);
}

/// The bounds are in SI units.
template <Quantity T>
void require_within(std::string_view key, T value, Bound low, Bound high) {
    const Number plain = Number::scaled(wide(value).mantissa(), wide(value).exponent());
    // A limit that was typed exactly may have been rounded to either side of itself.
    const auto slack = [](Bound bound) { return abs(bound.value) / 1'000; };
    if (plain >= low.value - slack(low) && plain <= high.value + slack(high)) return;
    throw SettingError(key, std::string("must be from ") + low.text + " to " + high.text);
}

template <class T>
void require_within(std::string_view key, const Vec3<T>& vector, Bound low, Bound high) {
    for (int axis = 0; axis < 3; ++axis) require_within(key, vector[axis], low, high);
}

inline void require_count(std::string_view key, std::size_t count, std::size_t least, std::size_t most) {
    if (count >= least && count <= most) return;
    throw SettingError(key, "must have from " + std::to_string(least) + " to " + std::to_string(most) + " entries");
}

}  // namespace crumple::sim
