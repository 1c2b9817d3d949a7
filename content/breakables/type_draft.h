#pragma once

#include <vector>

#include "content/breakables/type_looks.h"
#include "sim/breakables/breakable_type.h"

namespace crumple::content {

/// A type that is put together from groups and fractured shapes. Pieces are packed last, once their bounds are known.
class TypeDraft {
public:
    sim::BreakableType& type() { return baked_.type; }
    protocol::Look& look() { return baked_.look; }

    /// Adds a group. Given `pieces`, whose look is already in place, they follow it, moved by `frame`. A group whose
    /// parent was fractured hangs from the nearest of those pieces, so that it goes with that one.
    void add(sim::Group group, const sim::Transform& frame = {}, const BakedType* pieces = nullptr);

    /// The hulls of this group's first child, or of its pieces, will not overlap those of others so marked. A model's
    /// parts often do, and would burst apart when one came loose.
    void keep_apart(std::size_t group);

    /// This group, or its pieces, will be bonded to others so marked wherever they touch. Mark them in order.
    void bond_where_touching(std::size_t group) { bondable_.push_back(static_cast<sim::GroupIndex>(group)); }

    BakedType finish() &&;

private:
    struct LooseHull {
        std::size_t group = 0;
        std::vector<Vec3d> corners;
        bool keeps_apart = false;
    };
    struct LooseBond {
        std::size_t a = 0;
        std::size_t b = 0;
        double area = 0;
    };

    void add_pieces(const BakedType& pieces, const sim::Transform& frame);
    void trim_overlaps();
    sim::GroupIndex nearest_piece(sim::GroupIndex whole, const Bounds3d& place) const;

    BakedType baked_;
    std::vector<LooseHull> hulls_;
    std::vector<LooseBond> bonds_;
    /// For each group, the one that it is a piece of, or else itself.
    std::vector<sim::GroupIndex> wholes_;
    std::vector<sim::GroupIndex> bondable_;
};

}  // namespace crumple::content
