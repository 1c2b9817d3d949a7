#pragma once

#include <deque>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "client/meshes/draw_list.h"
#include "crumple/changes.h"

namespace crumple::client {

/// Gives each drawable an id, and lists how a DrawList differs from when it last looked.
class InstanceChanges {
public:
    /// `drawn` is null for none. Unless `is_same_list`, it has not seen this one before.
    void update(const DrawList* drawn, bool is_same_list);
    std::span<const InstanceChange> changes() const { return changes_; }

private:
    struct Instance {
        std::uint32_t id = 0;
        /// Its name is the one below, which outlasts the scene.
        Drawable drawable;
        std::string name;
    };
    /// A drawable that has yet to be given an instance, and where its owner keeps that.
    struct Newcomer {
        const Drawable* drawable = nullptr;
        Instance** place = nullptr;
    };

    void follow(DrawList::Owner owner, const DrawList* drawn);
    void match();
    Instance& add(const Drawable& drawable);
    void compare(Instance& instance, const Drawable& drawable);
    static void assign(Instance& instance, const Drawable& drawable);

    std::deque<Instance> storage_;
    std::vector<Instance*> unused_;
    std::uint32_t last_id_ = 0;
    /// In the order of the owner's drawables.
    std::unordered_map<DrawList::Owner, std::vector<Instance*>> instances_;
    std::uint64_t position_ = 0;
    std::vector<InstanceChange> changes_;

    /// These are for one update, and are kept for their memory.
    std::vector<DrawList::Owner> owners_;
    std::vector<Instance*> released_;
    std::vector<Newcomer> newcomers_;
    std::vector<Instance*> removed_;
};

}  // namespace crumple::client
