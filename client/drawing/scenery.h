#pragma once

#include <deque>

#include "client/drawing/waters.h"
#include "client/puppets/troupe.h"

namespace crumple::client {

/// Makes a View's lists from what is shown, each when it is first asked for after a change.
class Scenery {
public:
    explicit Scenery(const ShownWorld& world) : world_(world), cast_(world), troupe_(world) {}

    /// A change to an entity, a body, the assets or the looks; and one to anything else.
    void on_structure_changed() { changed_ = ++now_; }
    void on_moved() { ++now_; }
    void on_assets_replaced();

    drawing::LookLibrary& looks() { return cast_.looks; }
    const drawing::Store& store() const { return cast_.store; }

    std::span<const Drawable> drawables();
    std::span<const Drawable> colliders();
    std::span<const VehicleView> vehicles();
    std::span<const CharacterView> characters();
    std::span<const DentLattice> lattices();
    std::span<const ZoneState> zones();
    std::span<const PaneState> panes();
    std::span<const BondLine> bonds();
    std::span<const WaterView> waters();
    std::span<const DataItem> data();

private:
    using Moment = std::uint64_t;

    template <class Items>
    struct Made {
        Items items;
        Moment at = 0;
    };

    std::map<sim::BodyId, drawing::Figure>& figures();
    /// Calls add(figure, items) for each figure, unless the list was made at `since` or later.
    template <class Item, class Add>
    std::span<const Item> gather(Made<std::vector<Item>>& list, Moment since, const Add& add);
    template <class Fill>
    std::span<const Drawable> place(Made<drawing::DrawList>& list, const Fill& fill);

    const ShownWorld& world_;
    Moment now_ = 1;
    Moment changed_ = 1;
    drawing::Cast cast_;
    Moment cast_at_ = 0;
    drawing::Troupe troupe_;
    Moment troupe_at_ = 0;
    Made<std::vector<Drawable>> with_characters_;
    drawing::Colliders outlines_;
    drawing::Waters waters_;

    Made<drawing::DrawList> drawables_;
    Made<drawing::DrawList> colliders_;
    Made<std::vector<VehicleView>> vehicles_;
    Made<std::vector<DentLattice>> lattices_;
    Made<std::vector<ZoneState>> zones_;
    Made<std::vector<PaneState>> panes_;
    Made<std::vector<BondLine>> bonds_;
    Made<std::vector<DataItem>> data_;
    /// What the lists above point into.
    std::deque<std::vector<WheelView>> wheels_;
    std::deque<std::vector<drawing::Float3>> pane_hits_;
};

}  // namespace crumple::client
