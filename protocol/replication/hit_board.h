#pragma once

#include <array>
#include <optional>
#include <span>
#include <vector>

#include "protocol/replication/hit_finder.h"

namespace crumple::protocol {

struct Listener {
    /// Without one, it is everywhere at once.
    std::optional<std::array<double, 3>> position;
    /// Its seat, and the vehicle that that is in.
    std::array<sim::EntityId, 2> own{sim::EntityId::kNone, sim::EntityId::kNone};
};

/// What one listener hears of a frame.
struct HeardHits {
    /// These matter, and must arrive.
    std::vector<Hit> sure;
    std::vector<Hit> others;
};

/// The hits of one frame, sorted once for all clients.
///
/// Like hits in one cube of 32 m are the leaves of a binary tree, in which each node stands for all that is below it.
/// A listener starts with the roots that it can hear, and splits whichever is loudest to it until its room is used. So
/// it hears what is near in detail and the rest in sum, at a cost that does not grow with the number of hits.
class HitBoard {
public:
    /// Call it after every step. A frame ends with the step that `ends_frame`.
    void observe(const sim::World& world, bool ends_frame);
    /// In place of that, for a whole frame. `is_actor` says whether an entity can be a listener's own.
    void arrange(std::vector<Hit> hits, const std::function<bool(sim::EntityId)>& is_actor);

    /// Of the frame that has just ended. There are at most `room`, unless more kinds and places than that matter.
    HeardHits heard_by(const Listener& listener, std::size_t room) const;

private:
    struct Key {
        /// The same for hits that may be merged.
        std::uint64_t likeness = 0;
        /// Its cell of 2 m within its cube, in Morton order.
        std::uint32_t cell = 0;
        std::uint32_t hit = 0;

        auto operator<=>(const Key&) const = default;
    };
    struct Node {
        std::uint32_t loudest = 0;
        std::uint32_t count = 1;
        /// Both are 0 for a leaf.
        std::array<std::uint32_t, 2> children{};
        bool is_one_cell = true;
        float loudest_energy = 0;
        float energy = 0;
        float impulse = 0;
        float amount = 0;
        std::array<double, 3> low{};
        std::array<double, 3> high{};
    };
    struct Choice;

    std::uint32_t build(std::span<const Key> keys);
    std::optional<Choice> judge(std::uint32_t index, const Listener& listener) const;
    Hit merged(const Node& node) const;

    HitFinder finder_;
    std::vector<Hit> gathered_;
    std::vector<Hit> hits_;
    std::vector<Node> nodes_;
    std::vector<std::uint32_t> roots_;
};

}  // namespace crumple::protocol
