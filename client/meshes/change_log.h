#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

namespace crumple::client {

/// The keys of what has lately changed in a collection, for any number of readers. It takes memory only when the
/// collection grows.
template <class Key>
class ChangeLog {
public:
    /// `population` is how many items the collection has. A reader that is behind by more changes than that loses
    /// nothing by looking at them all, so older ones are forgotten.
    void note(Key key, std::size_t population) {
        const std::size_t kept = 2 * population + 64;
        if (keys_.capacity() < 2 * kept) keys_.reserve(4 * kept);
        if (keys_.size() == keys_.capacity()) {
            first_position_ += keys_.size() - kept;
            keys_.erase(keys_.begin(), keys_.end() - static_cast<std::ptrdiff_t>(kept));
        }
        keys_.push_back(key);
    }

    /// Sets `keys` to those since `position`, in order and each once, and moves that on. Returns false if some have
    /// been forgotten, or the reader is new, and so at 0.
    bool read(std::uint64_t& position, std::vector<Key>& keys) const {
        const bool is_known = position >= first_position_;
        keys.assign(is_known ? keys_.begin() + static_cast<std::ptrdiff_t>(position - first_position_) : keys_.end(),
                    keys_.end());
        std::sort(keys.begin(), keys.end());
        keys.erase(std::unique(keys.begin(), keys.end()), keys.end());
        position = first_position_ + keys_.size();
        return is_known;
    }

private:
    std::vector<Key> keys_;
    std::uint64_t first_position_ = 1;
};

}  // namespace crumple::client
