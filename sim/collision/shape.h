#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "sim/collision/box_tree.h"
#include "sim/collision/convex.h"
#include "sim/collision/mesh.h"

namespace crumple::sim {

struct ShapeChild {
    SharedConvex convex;
    PartIndex part = 0;
};

/// An immutable collision shape: convex children in one frame, or a triangle mesh. Any number of bodies share one.
class Shape {
public:
    /// Throws InputError, which says why, for a definition outside the limits.
    explicit Shape(const ShapeDef& def);
    /// For shapes made while the world runs. There is at least one child, and sharing one costs no copy.
    explicit Shape(std::vector<ShapeChild> children, std::vector<PartMaterial> materials = {});

    bool is_mesh() const { return children_.empty(); }
    std::span<const ShapeChild> children() const { return children_; }
    const Mesh& mesh() const { return mesh_; }
    const Aabb& bounds() const { return bounds_; }
    /// The child with the largest ball inside it. Not for a mesh.
    const ConvexView& core() const { return *core_; }
    std::span<const PartMaterial> materials() const { return materials_; }
    const Material& material_of(PartIndex part, const Material& otherwise) const;
    std::uint64_t hash() const { return hash_; }

    /// Calls visit(convex, part, index) for each child or triangle whose box passes test(box).
    template <class Test, class Visit>
    void for_each_piece(Test&& test, Visit&& visit) const {
        if (children_.size() == 1) {
            if (test(bounds_)) visit(*core_, children_.front().part, 0);
            return;
        }
        tree_.search(test, [&](std::uint32_t index) {
            if (is_mesh()) {
                const Triangle triangle = mesh_.triangle(index);
                visit(triangle.view(), mesh_.part(index), index);
            } else {
                visit(children_[index].convex->view(), children_[index].part, index);
            }
        });
    }

private:
    void build_index();

    Aabb bounds_;
    const ConvexView* core_ = nullptr;
    std::vector<ShapeChild> children_;
    std::vector<PartMaterial> materials_;
    BoxTree tree_;
    Mesh mesh_;
    std::uint64_t hash_ = 0;
};

using SharedShape = std::shared_ptr<const Shape>;

/// Throws InputError for friction or restitution outside the limits.
void validate(const Material& material);

}  // namespace crumple::sim
