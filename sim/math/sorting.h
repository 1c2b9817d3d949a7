#pragma once

#include <cstdint>
#include <utility>
#include <vector>

namespace crumple::sim {

/// The places from 0 up to `count`, in the order that is_less(context, a, b) gives. Equal ones stay in their own.
std::vector<std::uint32_t> stable_order(std::size_t count, const void* context,
                                        bool (*is_less)(const void* context, std::uint32_t a, std::uint32_t b));

/// A stable sort by key_of(item), for code outside the hot loops. All uses share one copy of the algorithm, where each
/// std::stable_sort compiles a large one of its own.
template <class T, class KeyOf>
void sort_by(std::vector<T>& items, const KeyOf& key_of) {
    if (items.size() < 2) return;
    const auto is_less = [&](std::uint32_t a, std::uint32_t b) { return key_of(items[a]) < key_of(items[b]); };
    const auto call = [](const void* context, std::uint32_t a, std::uint32_t b) {
        return (*static_cast<decltype(&is_less)>(context))(a, b);
    };
    std::vector<T> sorted(items.size());
    std::size_t next = 0;
    for (const std::uint32_t place : stable_order(items.size(), &is_less, call))
        sorted[next++] = std::move(items[place]);
    items = std::move(sorted);
}

}  // namespace crumple::sim
