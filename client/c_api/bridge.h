// What every function of the C API is made of.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstring>
#include <string_view>

#include "crumple/c_api.h"
#include "crumple/view.h"
#include "protocol/c_boundary.h"

namespace crumple::client::bridge {

using protocol::c_boundary::copy_in;
using protocol::c_boundary::guarded;
using protocol::c_boundary::write_exception;
using protocol::c_boundary::write_text;
using protocol::c_boundary::Zeroed;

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

/// Null for null.
inline const View* view_of(const crumple_view* view) { return reinterpret_cast<const View*>(view); }
inline const crumple_view* handle_of(const View& view) { return reinterpret_cast<const crumple_view*>(&view); }

/// All of a view's text is whole strings, so a 0 follows it.
inline const char* c_text(std::string_view text) { return text.empty() ? "" : text.data(); }

template <class Number, std::size_t Size>
void put(Number* into, const std::array<Number, Size>& values) {
    std::ranges::copy(values, into);
}

void fill_drawable(const Drawable& from, crumple_drawable& to);

}  // namespace crumple::client::bridge
