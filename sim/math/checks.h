// Checks on whatever comes from files, commands and the network. Each throws InputError.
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
    SettingError(std::string_view key, std::string_view why);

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

[[noreturn]] void refuse_input(std::string_view cause);

inline void require(bool holds, std::string_view cause) {
    if (!holds) refuse_input(cause);
}

template <class T>
void require_within(T value, T low, T high, std::string_view cause) {
    require(value >= low && value <= high, cause);
}

// The rest throw a SettingError, for the setting with this key.

void require(bool holds, std::string_view key, std::string_view cause);
void require_count(std::string_view key, std::size_t count, std::size_t least, std::size_t most);
void require_number_within(std::string_view key, Number value, const Bound& low, const Bound& high);

/// The bounds are in SI units.
template <Quantity T>
void require_within(std::string_view key, T value, Bound low, Bound high) {
    require_number_within(key, Number::scaled(wide(value).mantissa(), wide(value).exponent()), low, high);
}

template <class T>
void require_within(std::string_view key, const Vec3<T>& vector, Bound low, Bound high) {
    for (int axis = 0; axis < 3; ++axis) require_within(key, vector[axis], low, high);
}

}  // namespace crumple::sim
