#pragma once

#include <bit>
#include <cstdint>
#include <map>
#include <utility>
#include <vector>

#include "sim/math/assert.h"

namespace crumple::sim {

/// A std::map from ids, with a hash table beside it, for what is looked up at every contact. It is still walked in
/// order of id. The standard's own hash table will not do, since it has floats in it.
template <class Id, class Value>
class IdMap {
    using Ordered = std::map<Id, Value>;

public:
    IdMap() = default;
    IdMap(const IdMap&) = delete;
    IdMap& operator=(const IdMap&) = delete;

    auto begin() { return ordered_.begin(); }
    auto end() { return ordered_.end(); }
    auto begin() const { return ordered_.begin(); }
    auto end() const { return ordered_.end(); }
    std::size_t size() const { return ordered_.size(); }
    bool empty() const { return ordered_.empty(); }

    /// Null if it is not there. A value stays where it is until it is erased.
    Value* find(Id id) { return places_.empty() ? nullptr : places_[place_of(id)].value; }
    const Value* find(Id id) const { return places_.empty() ? nullptr : places_[place_of(id)].value; }
    bool contains(Id id) const { return find(id) != nullptr; }
    Value& at(Id id) { return contains(id) ? *find(id) : ordered_.at(id); }
    const Value& at(Id id) const { return contains(id) ? *find(id) : ordered_.at(id); }

    /// The value of this id, which is made from the arguments if there was none.
    template <class... Arguments>
    Value& open(Id id, Arguments&&... arguments) {
        if (Value* known = find(id)) return *known;
        Value& made = ordered_.try_emplace(id, std::forward<Arguments>(arguments)...).first->second;
        if (3 * ordered_.size() > 2 * places_.size()) {
            places_.assign(std::bit_ceil(2 * ordered_.size()), {});
            for (auto& [each, value] : ordered_) places_[place_of(each)] = {each, &value};
        }
        places_[place_of(id)] = {id, &made};
        return made;
    }

    void erase(Id id) {
        if (!contains(id)) return;
        std::size_t at = place_of(id);
        places_[at] = {};
        // A search ends at an empty place, so those that had passed over this one are entered again.
        for (at = next(at); places_[at].value != nullptr; at = next(at)) {
            const Place moved = std::exchange(places_[at], {});
            places_[place_of(moved.id)] = moved;
        }
        ordered_.erase(id);
    }

    void clear() {
        ordered_.clear();
        places_.clear();
    }

private:
    struct Place {
        Id id{};
        Value* value = nullptr;
    };

    std::size_t next(std::size_t at) const { return (at + 1) & (places_.size() - 1); }

    /// Where it is, or else where it would go.
    std::size_t place_of(Id id) const {
        CRUMPLE_ASSERT(std::has_single_bit(places_.size()));
        const std::uint64_t spread = (static_cast<std::uint64_t>(id) * 0x9e3779b97f4a7c15) >> 32;
        auto at = static_cast<std::size_t>((spread * places_.size()) >> 32);
        while (places_[at].value != nullptr && places_[at].id != id) at = next(at);
        return at;
    }

    Ordered ordered_;
    /// At least a third are empty.
    std::vector<Place> places_;
};

}  // namespace crumple::sim
