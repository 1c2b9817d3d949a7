#pragma once

#include <functional>
#include <tuple>

#include "client/drawing/outfit.h"

namespace crumple::client {
class ShownWorld;
}

namespace crumple::client::drawing {

/// A shown body, with all that is needed to draw it.
struct Figure {
    const sim::EntityRecord* entity = nullptr;
    const sim::BodyRecord* record = nullptr;
    sim::AssetId asset{};
    const Mould* mould = nullptr;

    /// What the body's name makes it, if it is not a breakable's.
    LookPart role;
    /// For a mould that dents. It points into `offsets`.
    DentLattice lattice;
    std::vector<Float3> offsets;
    std::vector<sim::Length> zone_depths;
    sim::HeapOptional<sim::DentRecord> dents;

    /// By the id of the mesh that each is a copy of, with the lattice's revision.
    std::map<std::uint32_t, std::pair<SharedMesh, std::uint32_t>> dented_meshes;
    /// Null when it is out of date.
    SharedMesh dented_collider;

    bool is_main() const { return role.kind == LookPart::Kind::kBody; }
    bool is_missing(std::size_t part) const { return dents && (dents->missing >> part & 1U) != 0; }
    bool has_wheel(std::size_t wheel) const { return !dents || (dents->lost_wheels >> wheel & 1U) == 0; }
    /// Calls visit(part) for each group, part and wheel that the body carries, and for the body itself. With
    /// `merge_groups`, an untouched breakable is just a body.
    void for_each_part(bool merge_groups, const std::function<void(const LookPart&)>& visit) const;
};

/// Follows the shown records, and builds what they refer to when that is first needed.
class Cast {
public:
    explicit Cast(const ShownWorld& world) : world_(world) {}

    /// Call it after any change to the records, and before figures(). It leaves out a body that cannot be drawn.
    void update();
    std::map<sim::BodyId, Figure>& figures() { return figures_; }
    Outfit& outfit_of(const Figure& figure);
    /// For when the assets are replaced.
    void clear();

    Store store;
    LookLibrary looks;

private:
    const Mould* mould_for(sim::AssetId asset, const sim::EntityKind& kind);
    void follow_dents(Figure& figure, const sim::DentProfile& profile);

    const ShownWorld& world_;
    std::map<sim::BodyId, Figure> figures_;
    std::uint32_t last_revision_ = 0;
    /// By the asset, the kind of entity and the hash of a plain body's dent profile. Null if it was refused.
    std::map<std::tuple<sim::AssetId, std::size_t, std::uint64_t>, std::unique_ptr<Mould>> moulds_;
    std::map<std::tuple<const Mould*, std::optional<protocol::Digest>, sim::SurfaceId, bool>, Outfit> outfits_;
};

}  // namespace crumple::client::drawing
