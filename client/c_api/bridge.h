// What every function of the C API is made of.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstring>
#include <exception>
#include <string_view>

#include "crumple/c_api.h"
#include "crumple/view.h"

namespace crumple::client::bridge {

/// What `action` returns, or `fallback` if it throws.
template <class Result, class Action>
Result guarded(Result fallback, const Action& action) noexcept {
    try {
        return action();
    } catch (...) {
        return fallback;
    }
}

/// A struct with every byte 0, its padding too, since a later release may put a field there.
template <class Struct>
struct Zeroed {
    Zeroed() { std::memset(&value, 0, sizeof value); }
    Struct value;
};

/// Calls fill(item, struct), and writes as much of the struct as the caller knows. Returns whether it wrote it.
template <class Struct, class Item, class Fill>
std::int32_t copy_one(const Item* item, const Fill& fill, Struct* out, std::size_t size) {
    if (item == nullptr || out == nullptr) return 0;
    Zeroed<Struct> made;
    fill(*item, made.value);
    std::memset(static_cast<void*>(out), 0, size);
    std::memcpy(static_cast<void*>(out), &made.value, std::min(size, sizeof(Struct)));
    return 1;
}

/// The same for up to `capacity` items, which go after the `first` that have been written. Returns how many there are.
template <class Struct, class Items, class Fill>
std::size_t copy_out(const Items& items, const Fill& fill, Struct* out, std::size_t capacity, std::size_t item_size,
                     std::size_t first = 0) {
    auto item = items.begin();
    for (std::size_t i = first; out != nullptr && i < capacity && item != items.end(); ++i, ++item) {
        copy_one(&*item, fill, reinterpret_cast<Struct*>(reinterpret_cast<std::byte*>(out) + i * item_size), item_size);
    }
    return items.size();
}

/// The caller's struct, with 0 in the fields that it does not know. All are 0 for null.
template <class Struct>
Struct copy_in(const Struct* given, std::size_t size) {
    Zeroed<Struct> made;
    if (given != nullptr) std::memcpy(&made.value, given, std::min(size, sizeof(Struct)));
    return made.value;
}

/// Null for null.
inline const View* view_of(const crumple_view* view) { return reinterpret_cast<const View*>(view); }
inline const crumple_view* handle_of(const View& view) { return reinterpret_cast<const crumple_view*>(&view); }

/// All of a view's text is whole strings, so a 0 follows it.
inline const char* c_text(std::string_view text) { return text.empty() ? "" : text.data(); }

template <class Number, std::size_t Size>
void put(Number* into, const std::array<Number, Size>& values) {
    std::ranges::copy(values, into);
}

/// Cut to fit, and ended with a 0.
inline void write_text(std::string_view text, char* out, std::size_t size) {
    if (out == nullptr || size == 0) return;
    std::size_t length = std::min(text.size(), size - 1);
    // Not in the middle of a character.
    while (length > 0 && length < text.size() && (static_cast<unsigned char>(text[length]) & 0xc0U) == 0x80) --length;
    *std::copy_n(text.begin(), length, out) = 0;
}

/// For use in a `catch`.
inline void write_exception(char* out, std::size_t size) noexcept {
    try {
        throw;
    } catch (const std::exception& error) {
        write_text(error.what(), out, size);
    } catch (...) {
        write_text("an unknown error", out, size);
    }
}

void fill_drawable(const Drawable& from, crumple_drawable& to);

}  // namespace crumple::client::bridge
