#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "sim/collision/box_tree.h"
#include "sim/collision/convex.h"
#include "sim/collision/height_field.h"
#include "sim/collision/mesh.h"
#include "sim/collision/packed_hulls.h"
#include "sim/math/assert.h"
#include "sim/math/prefetch.h"

namespace crumple::sim {

struct ShapeChild {
    SharedConvex convex;
    PartIndex part = 0;
};

/// An immutable collision shape: convex pieces in one frame, or triangles. Any number of bodies share one.
///
/// Its convex pieces are its children, which shapes can share, and then its blocks. Only a dented body has blocks.
class Shape {
public:
    /// Throws InputError, which says why, for a definition outside the limits.
    explicit Shape(const ShapeDef& def);
    /// For shapes made while the world runs. There is at least one piece, and sharing a child costs no copy.
    explicit Shape(std::vector<ShapeChild> children, std::vector<PartMaterial> materials = {}, PackedHulls blocks = {});

    /// Whether it is made of triangles, as a height field is too.
    bool is_mesh() const { return core_ == nullptr; }
    /// Whether it is one convex piece, which is then its only child.
    bool is_convex() const { return piece_count_ == 1 && !is_mesh(); }
    /// Of children, blocks or triangles.
    std::uint32_t piece_count() const { return piece_count_; }
    std::span<const ShapeChild> children() const { return children_; }
    /// Null for any other shape.
    const HeightField* height_field() const { return height_field_.get(); }
    const Aabb& bounds() const { return bounds_; }
    /// The piece with the largest ball inside it. Not for a mesh.
    const ConvexView& core() const {
        CRUMPLE_ASSERT(!is_mesh());
        return *core_;
    }
    /// For one that is about to collide: the first, and some time later the second.
    void prefetch_core() const {
        if (core_ == nullptr) return;
        prefetch(children_.data());
        prefetch(core_, sizeof(ConvexView));
    }
    void prefetch_features() const {
        if (core_ == nullptr) return;
        prefetch(core_->vertices.data(), std::min<std::size_t>(core_->vertices.size_bytes(), 8 * kCacheLineBytes));
        prefetch(core_->faces.data(), std::min<std::size_t>(core_->faces.size_bytes(), 8 * kCacheLineBytes));
        prefetch(core_->edges.data());
        prefetch(core_->corners.data());
    }

    std::span<const PartMaterial> materials() const { return materials_; }
    const Material& material_of(PartIndex part, const Material& otherwise) const;
    std::uint64_t hash() const { return hash_; }

    Aabb bounds_of_piece(std::uint32_t index) const;

    /// These five are for a mesh.
    Triangle triangle(std::uint32_t index) const {
        return height_field_ ? height_field_->triangle(index) : mesh_.triangle(index);
    }
    std::array<Offset, 3> corners_of(std::uint32_t index) const {
        return height_field_ ? height_field_->corners(index) : mesh_.corners(index);
    }
    Plane plane_of(std::uint32_t index) const {
        return height_field_ ? height_field_->plane(index) : mesh_.plane(index);
    }
    Rim rim_of(std::uint32_t index) const { return height_field_ ? height_field_->rim(index) : mesh_.rim(index); }
    PartIndex part_of_triangle(std::uint32_t index) const {
        return height_field_ ? height_field_->part(index) : mesh_.part(index);
    }

    /// A level is far larger than the cache, and fetching these together costs little more than fetching one.
    void prefetch_triangles(std::span<const std::uint32_t> indices) const {
        if (height_field_) return;
        for (const std::uint32_t index : indices) mesh_.prefetch_triangle(index);
        for (const std::uint32_t index : indices) mesh_.prefetch_corners(index);
    }

    /// Calls visit(convex, part, index) for one piece. The convex lasts only for the call.
    template <class Visit>
    void visit_piece(std::uint32_t index, Visit&& visit) const {
        CRUMPLE_ASSERT(index < piece_count_);
        if (index < children_.size()) {
            visit(children_[index].convex->view(), children_[index].part, index);
        } else if (is_mesh()) {
            visit(triangle(index).view(), part_of_triangle(index), index);
        } else {
            const auto block = static_cast<std::uint32_t>(index - children_.size());
            const PackedHulls::Unpacked hull(blocks_, block);
            visit(hull.view(), blocks_.part(block), index);
        }
    }
    /// For every piece, in order. Not for a height field, which has far too many.
    template <class Visit>
    void for_each_piece(Visit&& visit) const {
        CRUMPLE_ASSERT(!height_field_);
        for (std::uint32_t index = 0; index < piece_count_; ++index) visit_piece(index, visit);
    }
    /// For each piece whose box passes test(box).
    template <class Test, class Visit>
    void for_each_piece(Test&& test, Visit&& visit) const {
        search_pieces(test, [&](std::uint32_t index) { visit_piece(index, visit); });
    }
    /// The same, but it calls visit(index) and makes no piece.
    template <class Test, class Visit>
    void search_pieces(Test&& test, Visit&& visit) const {
        if (is_convex()) {
            if (test(bounds_)) visit(0U);
        } else if (height_field_) {
            height_field_->search(test, visit);
        } else {
            tree_.search(test, visit);
        }
    }
    /// Replaces `found` with the pieces whose boxes overlap the region.
    void list_pieces(const Aabb& region, std::vector<std::uint32_t>& found) const;

private:
    void find_core();
    void build_index();

    Aabb bounds_;
    const ConvexView* core_ = nullptr;
    std::uint32_t piece_count_ = 0;
    std::vector<ShapeChild> children_;
    std::vector<PartMaterial> materials_;
    BoxTree tree_;
    Mesh mesh_;
    std::shared_ptr<const HeightField> height_field_;
    PackedHulls blocks_;
    /// A copy of the core, if that is a block.
    SharedConvex core_block_;
    std::uint64_t hash_ = 0;
};

using SharedShape = std::shared_ptr<const Shape>;

/// Throws InputError for friction or restitution outside the limits.
void validate(const Material& material);

}  // namespace crumple::sim
