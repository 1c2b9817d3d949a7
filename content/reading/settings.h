// Reading settings whose limits the simulation knows. It checks them once all are read, and its refusal is traced back
// to the key.
#pragma once

#include "content/reading/field.h"
#include "sim/math/checks.h"

namespace crumple::content {

inline constexpr Range kAnyNumber{-1e15, 1e15, ""};

/// Each leaves the value as it is if the key is absent.
template <sim::Quantity T>
void read_setting(const Field& field, T& value) {
    field.read(value, kAnyNumber);
}
inline void read_setting(const Field& field, sim::Angle& value) {
    if (field) value = field.angle(ranges::kDegrees);
}
inline void read_setting(const Field& field, sim::Length& value) { field.read(value, ranges::kOffset); }
inline void read_setting(const Field& field, sim::Offset& value) { field.read(value, ranges::kOffset); }
inline void read_setting(const Field& field, bool& value) { field.read(value); }
template <class T>
void read_setting(const Field& field, std::vector<T>& values) {
    if (!field) return;
    values.clear();
    for (const Field& item : field.items()) read_setting(item, values.emplace_back());
}

/// A key, and the variable that it is read into.
class Setting {
public:
    template <class T>
    Setting(std::string_view key, T& value) : key_(key), value_(&value), read_(read_into<T>) {}

    std::string_view key() const { return key_; }
    void read_from(const Field& table) const { read_(table[key_], value_); }

private:
    template <class T>
    static void read_into(const Field& field, void* value) {
        read_setting(field, *static_cast<T*>(value));
    }

    std::string_view key_;
    void* value_;
    void (*read_)(const Field& field, void* value);
};

/// Reads these settings of a table, and refuses any key but theirs and `other_keys`.
void read_settings(const Field& table, const Keys& other_keys, std::initializer_list<Setting> settings);

/// Fails at the key under `table` that the error names, or at as much of that key as the table has.
[[noreturn]] void fail_at_setting(const Field& table, const sim::SettingError& error);

/// Runs a check of settings that were read from `table`.
template <class Check>
void check_settings(const Field& table, const Check& check) {
    try {
        check();
    } catch (const sim::SettingError& error) {
        fail_at_setting(table, error);
    } catch (const InputError& error) {
        table.fail(error.what());
    }
}

}  // namespace crumple::content
