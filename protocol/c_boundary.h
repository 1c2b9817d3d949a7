// What the client's and the server's C functions share: no exception gets out, and structs may be of any release.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <exception>
#include <string_view>

namespace crumple::protocol::c_boundary {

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

/// The caller's struct, with 0 in the fields that it does not know. All are 0 for null.
template <class Struct>
Struct copy_in(const Struct* given, std::size_t size) {
    Zeroed<Struct> made;
    if (given != nullptr) std::memcpy(&made.value, given, std::min(size, sizeof(Struct)));
    return made.value;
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

}  // namespace crumple::protocol::c_boundary
