#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <span>
#include <vector>

#include "client/math/vectors.h"
#include "client/scene/scene_changes.h"
#include "crumple/client_types.h"
#include "crumple/view_types.h"

namespace crumple::client {

class ShownScene;

/// In the entity's frame.
struct WheelPlace {
    /// Its centre at rest, and now.
    glm::vec3 hub{};
    glm::vec3 centre{};
    glm::quat rotation = kNoRotation;
};

/// The body is a chassis, and has this wheel.
WheelPlace place_of_wheel(const SceneBody& body, const Body& motion, std::uint32_t wheel);

/// A View's lists of what bodies have, each in order of body. When one is asked for, only the items of the bodies that
/// have changed are made again.
class BodyLists {
public:
    explicit BodyLists(ShownScene& scene);
    BodyLists(const BodyLists&) = delete;
    BodyLists& operator=(const BodyLists&) = delete;
    ~BodyLists();

    std::span<const VehicleView> vehicles();
    std::span<const DentLattice> lattices();
    std::span<const ZoneState> zones();
    std::span<const PaneState> panes();
    std::span<const PaneState> lamps();
    std::span<const BondLine> bonds();

private:
    template <class Item>
    struct List {
        SceneChanges changes;
        std::vector<Item> items;
        /// One body's, as they are made.
        std::vector<Item> own;
    };
    enum class Follows : std::uint8_t { kRecords, kMotion };

    /// Calls add(body, items) for each changed body that has an archetype.
    template <class Item, class Add>
    std::span<const Item> update(List<Item>& list, Follows follows, const Add& add);

    ShownScene& scene_;
    List<VehicleView> vehicles_;
    List<DentLattice> lattices_;
    List<ZoneState> zones_;
    List<PaneState> panes_;
    List<PaneState> lamps_;
    List<BondLine> bonds_;
    /// What the items point into.
    std::map<sim::BodyId, std::vector<WheelView>> wheels_;
    std::map<sim::BodyId, std::vector<std::array<float, 3>>> pane_hits_;
};

}  // namespace crumple::client
