#include "sim/dynamics/broadphase.h"

#include <algorithm>

#include "sim/math/assert.h"
#include "sim/math/checks.h"

namespace crumple::sim {
namespace {

bool may_meet(const BodyTraits& a, const BodyTraits& b) {
    if (!a.filter.meets(b.filter) || (a.senses() && b.senses())) return false;
    if (a.senses() || b.senses()) return (a.senses() ? b : a).motion != Motion::kStatic;
    if (a.sensor || b.sensor) return false;
    return a.motion == Motion::kDynamic || b.motion == Motion::kDynamic;
}

bool is_fast(const Body& body) { return body.proxy_shift != GridShift{}; }
PathBox path_of(const Body& body) { return PathBox::within(body.proxy_box, body.proxy_shift); }

bool proxies_overlap(const Body& a, const Body& b) {
    return a.proxy_box.overlaps(b.proxy_box) && (!is_fast(a) || !is_fast(b) || path_of(a).overlaps(path_of(b)));
}

template <class Neighbours>
auto place_of(Neighbours& neighbours, std::uint32_t slot) {
    return std::ranges::lower_bound(neighbours, slot, {}, &Neighbour::slot);
}

const Neighbour* find_neighbour(const Body& body, std::uint32_t slot) {
    const auto found = place_of(body.neighbours, slot);
    return found != body.neighbours.end() && found->slot == slot ? &*found : nullptr;
}

}  // namespace

void Broadphase::insert_proxy(Body& body) {
    CRUMPLE_ASSERT(!body.is_static() || !is_fast(body));
    body.is_in_fast_tree = is_fast(body);
    body.proxy = is_fast(body)
                     ? fast_tree_.insert(path_of(body), slot_of(body.id))
                     : (body.is_static() ? static_tree_ : moving_tree_).insert(body.proxy_box, slot_of(body.id));
}

void Broadphase::erase_proxy(Body& body) {
    if (body.is_in_fast_tree) return fast_tree_.erase(body.proxy);
    (body.is_static() ? static_tree_ : moving_tree_).erase(body.proxy);
}

void Broadphase::place(Body& body) {
    if (body.proxy >= 0 && body.is_static()) remove(body);
    move_proxy(body);
    found_.clear();
    find_overlapping(body, found_);
    update_pairs(body, found_);
}

void Broadphase::move_proxy(Body& body) {
    CRUMPLE_ASSERT(bodies_.find(body.id) == &body);
    if (body.proxy >= 0) erase_proxy(body);
    insert_proxy(body);
}

void Broadphase::find_overlapping(const Body& body, std::vector<std::uint32_t>& slots) const {
    const std::size_t first = slots.size();
    const auto overlaps = [box = body.proxy_box](const GridBox& other) { return box.overlaps(other); };
    const auto note = [&](std::uint32_t slot) {
        if (slot != slot_of(body.id)) slots.push_back(slot);
    };
    if (!body.is_static()) static_tree_.search(overlaps, note);
    if (is_fast(body)) {
        moving_tree_.search(overlaps, note);
        fast_tree_.search([path = path_of(body)](const PathBox& other) { return path.overlaps(other); }, note);
    } else {
        search_moving(overlaps, note);
    }
    std::ranges::sort(std::span(slots).subspan(first));
}

void Broadphase::update_pairs(Body& body, std::span<const std::uint32_t> overlapping) {
    // Both lists are in order, so one walk finds what has gone and what has come.
    std::size_t at = 0;
    for (const std::uint32_t slot : overlapping) {
        while (at < body.neighbours.size() && body.neighbours[at].slot < slot) remove_pair(body.neighbours[at].pair);
        if (at == body.neighbours.size() || body.neighbours[at].slot != slot) {
            if (is_full() || !may_meet(body.traits, bodies_.at(slot).traits)) continue;
            add_pair(body, bodies_.at(slot));
        }
        if (!body.is_static()) ++at;
    }
    while (at < body.neighbours.size()) remove_pair(body.neighbours[at].pair);
}

void Broadphase::remove(Body& body) {
    CRUMPLE_ASSERT(body.proxy >= 0);
    for (const Neighbour& neighbour : neighbours_of(body)) remove_pair(neighbour.pair);
    CRUMPLE_ASSERT(body.neighbours.empty());
    erase_proxy(body);
    body.proxy = -1;
}

void Broadphase::part_from_solids(Body& body) {
    for (const Neighbour& neighbour : neighbours_of(body)) {
        if (!bodies_.at(neighbour.slot).traits.senses()) remove_pair(neighbour.pair);
    }
}

void Broadphase::restore(const std::vector<Pair>& pairs) {
    CRUMPLE_ASSERT(pairs_.empty());
    for (Body& body : bodies_.slots()) {
        if (body.id != BodyId::kNone) insert_proxy(body);
    }
    for (const Pair& pair : pairs) {
        const Body* a = bodies_.find(pair.a);
        const Body* b = bodies_.find(pair.b);
        if (a == nullptr || b == nullptr || slot_of(pair.a) >= slot_of(pair.b) || !may_meet(a->traits, b->traits) ||
            !proxies_overlap(*a, *b) || find_pair(*a, *b) != nullptr ||
            ((a->traits.sensor || b->traits.sensor) && !pair.manifolds.empty())) {
            refuse_input("a contact is between bodies that cannot meet");
        }
        add_pair(bodies_[pair.a], bodies_[pair.b]);
        copy_fields(pair, pairs_.back());
    }
}

std::vector<Pair> Broadphase::save() const {
    std::vector<Pair> pairs;
    for (const Body& body : bodies_.slots()) {
        for (const Neighbour& neighbour : body.neighbours) {
            if (neighbour.slot > slot_of(body.id) || bodies_.at(neighbour.slot).is_static())
                pairs.push_back(pairs_[neighbour.pair]);
        }
    }
    return pairs;
}

Pair* Broadphase::find_pair(const Body& first, const Body& second) {
    const Neighbour* found =
        first.is_static() ? find_neighbour(second, slot_of(first.id)) : find_neighbour(first, slot_of(second.id));
    return found == nullptr ? nullptr : &pairs_[found->pair];
}

std::vector<Neighbour> Broadphase::neighbours_of(const Body& body) const {
    if (!body.is_static()) return body.neighbours;
    std::vector<Neighbour> neighbours;
    const GridBox& reach = static_tree_.box_of(body.proxy);
    search_moving([&](const GridBox& box) { return box.overlaps(reach); },
                  [&](std::uint32_t slot) {
                      const Neighbour* found = find_neighbour(bodies_.at(slot), slot_of(body.id));
                      if (found != nullptr) neighbours.push_back({slot, found->pair});
                  });
    std::ranges::sort(neighbours, {}, &Neighbour::slot);
    return neighbours;
}

void Broadphase::report_overlap(const Pair& pair) {
    const bool a_senses = bodies_[pair.a].traits.senses();
    CRUMPLE_ASSERT(a_senses != bodies_[pair.b].traits.senses());
    sensor_changes_.push_back({a_senses ? pair.a : pair.b, a_senses ? pair.b : pair.a, pair.overlapping});
}

void Broadphase::add_pair(Body& first, Body& second) {
    CRUMPLE_ASSERT(&first != &second && may_meet(first.traits, second.traits));
    CRUMPLE_ASSERT(proxies_overlap(first, second));
    CRUMPLE_ASSERT(find_pair(first, second) == nullptr);
    if (free_pairs_.empty()) {
        if (supervisor_ != nullptr) supervisor_->allow_pairs(pairs_.size() + 1);
        free_pairs_.push_back(static_cast<std::uint32_t>(pairs_.size()));
        pairs_.emplace_back();
    }
    const std::uint32_t index = free_pairs_.back();
    free_pairs_.pop_back();
    const bool in_order = slot_of(first.id) < slot_of(second.id);
    Pair& pair = pairs_[index];
    pair.manifolds.clear();
    pair = {.a = in_order ? first.id : second.id,
            .b = in_order ? second.id : first.id,
            .manifolds = std::move(pair.manifolds)};
    const auto enter = [index](Body& body, std::uint32_t other) {
        if (!body.is_static()) body.neighbours.insert(place_of(body.neighbours, other), {other, index});
    };
    enter(first, slot_of(second.id));
    enter(second, slot_of(first.id));
}

void Broadphase::remove_pair(std::uint32_t index) {
    Pair& pair = pairs_[index];
    if (pair.overlapping) {
        pair.overlapping = false;
        report_overlap(pair);
    }
    const auto leave = [](Body& body, BodyId other) {
        CRUMPLE_ASSERT(body.is_static() || find_neighbour(body, slot_of(other)) != nullptr);
        if (!body.is_static()) body.neighbours.erase(place_of(body.neighbours, slot_of(other)));
    };
    leave(bodies_[pair.a], pair.b);
    leave(bodies_[pair.b], pair.a);
    free_pairs_.push_back(index);
}

void Broadphase::check_pair(const Body& body, const Neighbour& neighbour) const {
    const Pair& shared = pair(neighbour.pair);
    const Body& other = bodies_.at(neighbour.slot);
    CRUMPLE_INVARIANT(other.id != BodyId::kNone && slot_of(shared.a) < slot_of(shared.b) &&
                          std::minmax(shared.a, shared.b) == std::minmax(body.id, other.id),
                      "a body lists a pair that is not its own");
    const Neighbour* twin = find_neighbour(other, slot_of(body.id));
    CRUMPLE_INVARIANT(other.is_static() || (twin != nullptr && twin->pair == neighbour.pair),
                      "a pair is listed by only one of its bodies");
    CRUMPLE_INVARIANT(may_meet(body.traits, other.traits) && proxies_overlap(body, other),
                      "a pair's bodies cannot meet");
    CRUMPLE_INVARIANT(body.traits.sensor || other.traits.sensor ? shared.manifolds.empty() : !shared.overlapping,
                      "a pair is both a sensor's and a contact");
    for (const Manifold& manifold : shared.manifolds) {
        CRUMPLE_INVARIANT(
            manifold.point_count >= 1 && manifold.point_count <= kMaxContactPoints && is_nearly_unit(manifold.normal),
            "a manifold has no points or no normal");
    }
}

void Broadphase::check_invariants() const {
    CRUMPLE_INVARIANT(
        static_tree_.check_invariants() + moving_tree_.check_invariants() + fast_tree_.check_invariants() ==
            bodies_.count(),
        "the broadphase does not have one proxy for each body");
    std::size_t listed = 0;
    for (const Body& body : bodies_.slots()) {
        if (body.id == BodyId::kNone) continue;
        const auto holds = [&](const auto& tree, const auto& box) {
            return tree.is_leaf(body.proxy) && tree.item_of(body.proxy) == slot_of(body.id) &&
                   tree.box_of(body.proxy) == box;
        };
        CRUMPLE_INVARIANT(is_fast(body) ? holds(fast_tree_, path_of(body))
                                        : holds(body.is_static() ? static_tree_ : moving_tree_, body.proxy_box),
                          "a body's proxy is not its own");
        CRUMPLE_INVARIANT(body.proxy_box.contains(GridBox::around(body.bounds())), "a body is outside its proxy's box");
        CRUMPLE_INVARIANT(!body.is_static() || body.neighbours.empty(), "a static body lists its pairs");
        const Neighbour* last = nullptr;
        for (const Neighbour& neighbour : body.neighbours) {
            CRUMPLE_INVARIANT(last == nullptr || last->slot < neighbour.slot, "a body's pairs are out of order");
            last = &neighbour;
            check_pair(body, neighbour);
            listed += neighbour.slot > slot_of(body.id) || bodies_.at(neighbour.slot).is_static() ? 1 : 0;
        }
    }
    CRUMPLE_INVARIANT(listed == pairs_.size() - free_pairs_.size(), "a pair belongs to no body");
}

}  // namespace crumple::sim
