#include "sim/dynamics/cells.h"

#include <utility>

#include "sim/math/assert.h"

namespace crumple::sim {
namespace {

// In bodies and manifolds. Their batches fill about half of a 1 MB cache; smaller cells leave more lanes empty.
constexpr std::uint32_t kCellWeight = 1'000;
// An island past this is better shared among the threads, a colour at a time.
constexpr std::uint32_t kHeaviestIsland = 2 * kCellWeight;

}  // namespace

std::uint32_t Cells::root_of(std::uint32_t member) {
    CRUMPLE_ASSERT(member < members_.size());
    while (members_[member].parent != member)
        member = members_[member].parent = members_[members_[member].parent].parent;
    return member;
}

void Cells::find_islands(BodyManager& manager, std::span<const TouchingPair> pairs) {
    for (const TouchingPair& pair : pairs) {
        const BodySweep& a = manager.bodies.sweep_of(pair.slot_a);
        const BodySweep& b = manager.bodies.sweep_of(pair.slot_b);
        CRUMPLE_ASSERT(a.is_free() || b.is_free());
        const std::uint32_t first = root_of((a.is_free() ? a : b).solver_index);
        const std::uint32_t second = root_of((b.is_free() ? b : a).solver_index);
        // The root is the island's first member.
        Member& root = members_[std::min(first, second)];
        Member& other = members_[std::max(first, second)];
        root.weight += static_cast<std::uint32_t>(pair.manifolds.size()) + (first == second ? 0 : other.weight);
        other.parent = root.parent;
    }
}

void Cells::plan_cells() {
    std::uint32_t room = 0;
    for (std::uint32_t index = 0; index < members_.size(); ++index) {
        Member& member = members_[index];
        if (member.parent != index) {
            CRUMPLE_ASSERT(member.parent < index);
            member.cell = members_[member.parent].cell;
        } else if (member.weight <= kHeaviestIsland) {
            if (room == 0) {
                plans_.emplace_back();
                room = kCellWeight;
            }
            room -= std::min(room, member.weight);
            member.cell = static_cast<std::uint32_t>(plans_.size() - 1);
        }
    }
}

void Cells::list_bodies(BodyManager& manager, std::span<const TouchingPair> pairs, SolverBodies& bodies) {
    bodies.bodies.assign(1, nullptr);
    slots_.clear();
    members_.clear();
    for (const std::uint32_t slot : manager.bodies.awake_slots()) {
        BodySweep& sweep = manager.bodies.sweep_of(slot);
        // A dynamic body has its member's index until the cells are known.
        sweep.solver_index = sweep.is_dynamic ? static_cast<std::uint32_t>(members_.size()) : bodies.size();
        if (sweep.is_dynamic) {
            slots_.push_back(slot);
            members_.push_back({sweep.solver_index});
        } else {
            bodies.bodies.push_back(&manager.bodies.at(slot));
        }
    }
    bodies.first_dynamic = bodies.size();

    plans_.assign(1, {.is_common = true});
    if (pairs.size() + members_.size() > kHeaviestIsland) {
        find_islands(manager, pairs);
        plan_cells();
    }
    for (const Member& member : members_) ++plans_[member.cell].bodies.end;
    std::uint32_t next = bodies.first_dynamic;
    for (Plan& plan : plans_) {
        const std::uint32_t begin = std::exchange(next, next + plan.bodies.end);
        plan.bodies = {begin, begin};
    }
    bodies.bodies.resize(next);
    cell_of_.assign(next, 0);
    for (std::size_t member = 0; member < members_.size(); ++member) {
        const std::uint32_t index = plans_[members_[member].cell].bodies.end++;
        CRUMPLE_ASSERT(index >= bodies.first_dynamic && index < next);
        manager.bodies.sweep_of(slots_[member]).solver_index = index;
        bodies.bodies[index] = &manager.bodies.at(slots_[member]);
        cell_of_[index] = members_[member].cell;
    }
    plans_.front().bodies.begin = 0;
}

void Cells::deal_contacts(std::span<const ContactEntry> contacts, const SolverBodies& bodies) {
    const auto plan_of = [this](const ContactEntry& contact) -> Plan& {
        return plans_[cell_of_[std::max(contact.a, contact.b)]];
    };
    for (const std::uint32_t index : bodies.claimed) plans_[cell_of_[index]].is_common = true;
    for (const ContactEntry& contact : contacts) {
        const std::uint32_t low = std::min(contact.a, contact.b);
        // Cells go to different threads, so no contact may join two.
        CRUMPLE_ASSERT(low < bodies.first_dynamic || cell_of_[contact.a] == cell_of_[contact.b]);
        ++plan_of(contact).contacts;
        if (low != 0 && low < bodies.first_dynamic) plan_of(contact).is_common = true;
    }

    contacts_.resize(contacts.size());
    common_bodies_.clear();
    independent_.clear();
    std::uint32_t next = 0;
    for (Plan& plan : plans_) {
        if (!plan.is_common) continue;
        common_bodies_.push_back(plan.bodies);
        next += std::exchange(plan.contacts, next);
    }
    common_ = {common_bodies_, std::span(contacts_).first(next)};
    for (Plan& plan : plans_) {
        if (plan.is_common) continue;
        independent_.push_back({{&plan.bodies, 1}, std::span(contacts_).subspan(next, plan.contacts)});
        next += std::exchange(plan.contacts, next);
    }
    CRUMPLE_ASSERT(next == contacts.size());
    for (std::uint32_t index = 0; index < contacts.size(); ++index)
        contacts_[plan_of(contacts[index]).contacts++] = index;
}

}  // namespace crumple::sim
