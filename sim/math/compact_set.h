#pragma once

#include <algorithm>
#include <functional>
#include <vector>

#include "sim/math/assert.h"

namespace crumple::sim {

/// An ordered set of small values, kept in short sorted runs. It takes little more room than the values themselves,
/// where a std::set takes 48 bytes for each. Any change ends the life of its iterators.
template <class T, class Less = std::less<>>
class CompactSet {
    using Run = std::vector<T>;

public:
    class Iterator {
    public:
        Iterator(const Run* run, std::size_t place) : run_(run), place_(place) {}

        const T& operator*() const {
            CRUMPLE_ASSERT(place_ < run_->size());
            return (*run_)[place_];
        }
        const T* operator->() const { return &**this; }
        Iterator& operator++() { return *this = ++place_ == run_->size() ? Iterator{run_ + 1, 0} : *this; }
        bool operator==(const Iterator&) const = default;

    private:
        const Run* run_;
        std::size_t place_;
    };

    Iterator begin() const { return {runs_.data(), 0}; }
    Iterator end() const { return {runs_.data() + runs_.size(), 0}; }

    template <class Key>
    Iterator lower_bound(const Key& key) const {
        const std::size_t run = run_for(key);
        return run == runs_.size() ? end() : Iterator{&runs_[run], place_in(runs_[run], key)};
    }

    /// Null if nothing in it is equal to the key.
    template <class Key>
    const T* find(const Key& key) const {
        const Iterator found = lower_bound(key);
        return found == end() || Less{}(key, *found) ? nullptr : &*found;
    }

    /// The value must not be in it yet.
    void insert(const T& value) {
        CRUMPLE_ASSERT(find(value) == nullptr);
        std::size_t index = run_for(value);
        if (index == runs_.size()) {
            // Values that come in order leave every run full.
            if (runs_.empty() || runs_.back().size() == kLongestRun) runs_.emplace_back();
            runs_.back().push_back(value);
            return;
        }
        if (runs_[index].size() == kLongestRun) {
            Run upper(runs_[index].begin() + kLongestRun / 2, runs_[index].end());
            runs_[index].resize(kLongestRun / 2);
            runs_[index].shrink_to_fit();
            runs_.insert(runs_.begin() + static_cast<std::ptrdiff_t>(index) + 1, std::move(upper));
            index = run_for(value);
        }
        Run& run = runs_[index];
        CRUMPLE_ASSERT(!run.empty() && run.size() < kLongestRun);
        run.insert(run.begin() + static_cast<std::ptrdiff_t>(place_in(run, value)), value);
    }

    /// The key must be in it.
    template <class Key>
    void erase(const Key& key) {
        CRUMPLE_ASSERT(find(key) != nullptr);
        const auto run = runs_.begin() + static_cast<std::ptrdiff_t>(run_for(key));
        run->erase(run->begin() + static_cast<std::ptrdiff_t>(place_in(*run, key)));
        if (run->empty()) runs_.erase(run);
    }

private:
    static constexpr std::size_t kLongestRun = 256;

    /// The first whose last value is not below the key.
    template <class Key>
    std::size_t run_for(const Key& key) const {
        return std::partition_point(runs_.begin(), runs_.end(),
                                    [&](const Run& run) { return Less{}(run.back(), key); }) -
               runs_.begin();
    }

    template <class Key>
    static std::size_t place_in(const Run& run, const Key& key) {
        return std::lower_bound(run.begin(), run.end(), key, Less{}) - run.begin();
    }

    /// None is empty.
    std::vector<Run> runs_;
};

}  // namespace crumple::sim
