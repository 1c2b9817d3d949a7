#pragma once

#include <cstdint>
#include <span>
#include <unordered_map>
#include <vector>

#include "client/meshes/change_log.h"
#include "crumple/client_types.h"
#include "crumple/view_types.h"

namespace crumple::client {

struct SceneBody;

/// Drawables in order of mesh, which are replaced an owner at a time. Where an owner keeps its meshes, nothing else is
/// touched.
class DrawList {
public:
    /// A body's id, or one of these.
    using Owner = std::uint64_t;
    static constexpr Owner kWater = Owner{1} << 32U;
    static constexpr Owner kCharacters = kWater + 1;

    /// In place of those that it had.
    void set(Owner owner, std::span<const Drawable> drawables);
    /// Removes those of every body.
    void clear_bodies();
    /// Puts a body's drawables where it is now.
    void place(const SceneBody& body, const Body& motion);
    /// Good until the next change.
    std::span<const Drawable> sorted();
    /// For a reader that never asks for that: drops the removed entries once they are most of the list.
    void tidy();

    /// The owners whose drawables have been set or placed.
    const ChangeLog<Owner>& log() const { return log_; }
    /// Appends those that have any drawable.
    void list_owners(std::vector<Owner>& owners) const;
    /// Where an owner's drawables are, in the order in which it set them. Good until the next change or sort.
    std::span<const std::size_t> places_of(Owner owner) const;
    const Drawable& at(std::size_t place) const { return drawables_[place]; }

private:
    struct Entry {
        Drawable drawable;
        /// Where its owner keeps its index. Null for one that has been removed.
        std::size_t* index = nullptr;
    };

    void remove(const std::vector<std::size_t>& indices);
    void append(const Entry& entry);

    std::unordered_map<Owner, std::vector<std::size_t>> indices_;
    /// The two columns of the entries. The first `sorted_count_` are in order.
    std::vector<Drawable> drawables_;
    std::vector<std::size_t*> back_references_;
    std::size_t sorted_count_ = 0;
    /// None before this one has been removed.
    std::size_t first_removed_ = 0;
    std::size_t removed_count_ = 0;
    ChangeLog<Owner> log_;
};

}  // namespace crumple::client
