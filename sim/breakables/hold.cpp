#include "sim/breakables/hold.h"

#include <algorithm>

#include "sim/math/assert.h"
#include "sim/math/inline_vector.h"

namespace crumple::sim {
namespace {

constexpr std::size_t kLargestPatch = 16;
// The pieces on the way take up a push before it reaches a patch's border: past this many, half is left.
constexpr int kGentleGrowth = 3;

// What an edge holds when the group at its end `pushed` is pushed.
Impulse hold_of(const SupportGraph& graph, EdgeIndex index, GroupIndex pushed, const Push& push) {
    const Edge& edge = graph.edge(index);
    Impulse hold = graph.full_strength(index) * graph.soundness(index);
    if (!edge.has_area()) return hold;
    const Resistance& resistance = graph.resistance_of_edge(index);
    if (push.lasting > Duration{}) {
        hold = hold * std::max(Number::of(1), resistance.strength * push.lasting / resistance.toughness);
    }
    const Ratio pressing = dot(push.direction, edge.normal) * (pushed == edge.a ? 1 : -1);
    if (pressing <= Ratio{}) return hold;
    return hold * (Tuning::one() + (resistance.compression - Tuning::one()) * (pressing * pressing));
}

// The push that puts `hold` on the edges around a part of this mass.
Impulse push_for(Impulse hold, Mass part, const Push& push) {
    if (push.free_mass == Mass{}) return hold;
    const Mass rest = push.free_mass - part;
    return rest * 100'000 > push.free_mass ? hold * (push.free_mass / rest) : Impulse::largest();
}

// Groups around the pushed one. It grows across its strongest border, so that it finds a neck if one is near.
class Patch {
public:
    Patch(const SupportGraph& graph, const Push& push) : graph_(graph), push_(push) {
        borders_.reserve(4 * kLargestPatch);
        add(push.group);
    }

    // Only a patch that some bond holds counts here: a link alone feels the share that the tree passes to it.
    void offer(Hold& weakest) const {
        if (std::ranges::none_of(borders_, [&](const Border& border) { return graph_.edge(border.edge).has_area(); }))
            return;
        Impulse sum;
        for (const Border& border : borders_) sum += border.hold;
        const Impulse impulse = push_for(sum * (kGentleGrowth + steps_) / kGentleGrowth, mass_, push_);
        if (impulse >= weakest.impulse || sum >= kUnbreakable / 65'536) return;
        weakest.impulse = impulse;
        weakest.edges.clear();
        for (const Border& border : borders_) weakest.edges.push_back(border.edge);
    }

    bool grow() {
        const Border* strongest = nullptr;
        for (const Border& border : borders_) {
            if (border.beyond != kWorld && (strongest == nullptr || border.hold > strongest->hold)) strongest = &border;
        }
        if (strongest == nullptr || members_.size() == kLargestPatch) return false;
        if (strongest->hold < kUnbreakable / 2) ++steps_;
        add(strongest->beyond);
        return true;
    }

private:
    struct Border {
        EdgeIndex edge;
        GroupIndex beyond;
        Impulse hold;
    };

    void add(GroupIndex group) {
        members_.push_back(group);
        mass_ += graph_.blueprint.node(group).moments.mass;
        std::erase_if(borders_, [group](const Border& border) { return border.beyond == group; });
        for (const EdgeIndex edge : graph_.edges_of(group)) {
            const GroupIndex beyond = graph_.edge(edge).other(group);
            if (!graph_.holds(edge) || std::ranges::find(members_, beyond) != members_.end()) continue;
            borders_.push_back({edge, beyond, hold_of(graph_, edge, group, push_)});
        }
    }

    const SupportGraph& graph_;
    const Push& push_;
    InlineVector<GroupIndex, kLargestPatch> members_;
    std::vector<Border> borders_;
    Mass mass_;
    int steps_ = 0;
};

// Offers each link that feels a share of the push, with the bonds that hold the same groups.
class TreeWalk {
public:
    TreeWalk(const SupportGraph& graph, const Push& push, Hold& weakest)
        : graph_(graph), push_(push), weakest_(weakest) {}

    void up() {
        Tuning share = Tuning::one();
        for (GroupIndex at = push_.group; share > Tuning{}; at = blueprint().group(at).parent) {
            offer(at, share);
            if (at == 0 || !is_attached(at)) break;
            share = share * blueprint().group(at).pass_up;
        }
    }

    void down(GroupIndex from, Tuning share) {
        share = share * blueprint().group(from).pass_down;
        if (share == Tuning{}) return;
        for (const GroupIndex below : blueprint().node(from).subgroups) {
            if (blueprint().node(below).link == kNoEdge || !is_attached(below)) continue;
            offer(below, share);
            down(below, share);
        }
    }

private:
    const Blueprint& blueprint() const { return graph_.blueprint; }
    bool is_attached(GroupIndex group) const {
        const EdgeIndex link = blueprint().node(group).link;
        return link == kNoEdge || (graph_.carries(group) && graph_.holds(link));
    }

    void offer(GroupIndex group, Tuning share) {
        CRUMPLE_ASSERT(share > Tuning{} && share <= Tuning::one());
        const EdgeIndex link = blueprint().node(group).link;
        if (link == kNoEdge || !is_attached(group)) return;
        if (hold_of(graph_, link, group, push_) / share >= weakest_.impulse) return;
        std::vector<GroupIndex> held = blueprint().subtree(group);
        std::erase_if(held, [this](GroupIndex below) { return !graph_.carries(below); });
        Hold hold{{}, edges_around(graph_, held)};
        for (const EdgeIndex edge : hold.edges)
            hold.impulse += graph_.full_strength(edge) * graph_.soundness(edge) / share;
        if (hold.impulse < weakest_.impulse) weakest_ = std::move(hold);
    }

    const SupportGraph& graph_;
    const Push& push_;
    Hold& weakest_;
};

}  // namespace

Hold weakest_hold(const SupportGraph& graph, const Push& push) {
    CRUMPLE_ASSERT(push.group < graph.blueprint.size() && push.free_mass >= Mass{});
    Hold weakest;
    Patch patch(graph, push);
    do {
        patch.offer(weakest);
    } while (patch.grow());
    TreeWalk walk(graph, push, weakest);
    walk.up();
    walk.down(push.group, Tuning::one());
    return weakest;
}

std::vector<EdgeDamage> wear_from(const SupportGraph& graph, const Hold& hold, Impulse hit) {
    std::vector<EdgeDamage> damage;
    for (const EdgeIndex edge : hold.edges) {
        const Number share = hit / hold.impulse * graph.soundness(edge);
        if (share >= wide(graph.resistance_of_edge(edge).wear_threshold)) damage.push_back({edge, share});
    }
    return damage;
}

}  // namespace crumple::sim
