#pragma once

#include <cstdint>
#include <span>
#include <unordered_map>
#include <vector>

namespace crumple::client {

/// Items with an `id`, kept contiguous for a game to read in bulk, and found by id in constant time.
template <class Item>
class IdList {
public:
    std::span<const Item> items() const { return items_; }

    const Item* find(std::uint32_t id) const {
        const auto found = places_.find(id);
        return found == places_.end() ? nullptr : &items_[found->second];
    }

    Item& find_or_add(std::uint32_t id) {
        const auto [place, added] = places_.try_emplace(id, items_.size());
        if (added) {
            items_.emplace_back().id = id;
        }
        return items_[place->second];
    }

    void erase(std::uint32_t id) {
        if (const auto node = places_.extract(id)) {
            if (node.mapped() + 1 < items_.size()) {
                places_[items_.back().id] = node.mapped();
                items_[node.mapped()] = std::move(items_.back());
            }
            items_.pop_back();
        }
    }

private:
    std::vector<Item> items_;
    std::unordered_map<std::uint32_t, std::size_t> places_;
};

}  // namespace crumple::client
