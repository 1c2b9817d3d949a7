#pragma once

#include "client/drawing/draw_list.h"

namespace crumple::client::drawing {

/// The shown water, and a mesh for the surface of each.
class Waters {
public:
    /// After a change to the entities.
    void update(const sim::Structure& structure);
    std::span<const WaterView> views() const { return views_; }

    void list(Store& store, DrawList& list);
    /// Moves the meshes that `list` made.
    void ripple(double seconds);

private:
    struct Water {
        sim::EntityRecord record;
        std::vector<WaterWave> waves;
        SharedMesh mesh;
    };

    std::map<sim::EntityId, Water> waters_;
    /// In the same order.
    std::vector<WaterView> views_;
};

}  // namespace crumple::client::drawing
