#include "sim/collision/shape.h"

#include <algorithm>
#include <string>

#include "crumple/error.h"
#include "sim/math/assert.h"
#include "sim/math/checks.h"
#include "sim/math/hash.h"
#include "sim/math/limits.h"
#include "sim/math/sorting.h"

namespace crumple::sim {
namespace {

std::vector<ShapeChild> make_children(const CompoundDef& compound) {
    if (compound.children.empty() || compound.children.size() > limits::kCompoundChildren) {
        refuse_input("a compound must have from 1 to 16,384 children");
    }
    std::vector<ShapeChild> children;
    for (const ChildDef& child : compound.children) {
        try {
            if (!is_unit(child.rotation)) refuse_input("its rotation is not a unit quaternion");
            children.push_back({make_convex(child.convex, {basis_of(child.rotation), child.position}), child.part});
        } catch (const InputError& error) {
            refuse_input("child " + std::to_string(children.size() + 1) + ": " + error.what());
        }
    }
    return children;
}

}  // namespace

Shape::Shape(const ShapeDef& def) {
    std::visit(Overloaded{
                   [this](const MeshDef& mesh) {
                       mesh_ = Mesh(mesh);
                       materials_ = mesh.materials;
                       hash_ = hash_of(mesh);
                   },
                   [this](const HeightFieldDef& field) {
                       height_field_ = std::make_shared<const HeightField>(field);
                       materials_ = field.materials;
                       hash_ = hash_of(field);
                   },
                   [this](const CompoundDef& compound) {
                       children_ = make_children(compound);
                       materials_ = compound.materials;
                   },
                   [this](const auto& convex) { children_.push_back({make_convex(convex)}); },
               },
               def);
    for (const PartMaterial& entry : materials_) validate(entry.material);
    build_index();
    require_shape_size(bounds_);
}

Shape::Shape(std::vector<ShapeChild> children, std::vector<PartMaterial> materials, PackedHulls blocks)
    : children_(std::move(children)), materials_(std::move(materials)), blocks_(std::move(blocks)) {
    blocks_.shrink_to_fit();
    build_index();
}

void Shape::find_core() {
    for (const ShapeChild& child : children_) {
        if (core_ == nullptr || child.convex->view().inner_radius > core_->inner_radius) core_ = &child.convex->view();
    }
    if (blocks_.size() == 0) return;
    std::uint32_t best = 0;
    for (std::uint32_t block = 1; block < blocks_.size(); ++block) {
        if (blocks_.inner_radius(block) > blocks_.inner_radius(best)) best = block;
    }
    if (core_ != nullptr && core_->inner_radius >= blocks_.inner_radius(best)) return;
    core_block_ = std::make_shared<const Convex>(PackedHulls::Unpacked(blocks_, best).view());
    core_ = &core_block_->view();
    if (!children_.empty() || blocks_.size() > 1) return;
    children_.push_back({core_block_, blocks_.part(best)});
    blocks_ = {};
}

void Shape::build_index() {
    sort_by(materials_, [](const PartMaterial& entry) { return entry.part; });
    if (height_field_) {
        piece_count_ = height_field_->size();
        bounds_ = height_field_->bounds();
        return;
    }
    find_core();
    piece_count_ = static_cast<std::uint32_t>(children_.size()) + blocks_.size() + mesh_.size();
    CRUMPLE_ASSERT(piece_count_ > 0 && is_mesh() == (mesh_.size() > 0));
    Hasher hasher;
    for (const ShapeChild& child : children_) hasher.add(child.convex->hash(), child.part);
    if (blocks_.size() != 0) hasher.add(blocks_.hash());
    hash_ = hasher.add(hash_, materials_).result();
    std::vector<Aabb> boxes;
    boxes.reserve(piece_count_);
    for (std::uint32_t index = 0; index < piece_count_; ++index) boxes.push_back(bounds_of_piece(index));
    bounds_ = boxes.front();
    for (const Aabb& box : boxes) bounds_ = bounds_.merged(box);
    if (!is_convex()) tree_ = BoxTree(boxes);
}

Aabb Shape::bounds_of_piece(std::uint32_t index) const {
    CRUMPLE_ASSERT(index < piece_count_);
    if (index < children_.size()) return children_[index].convex->bounds();
    return is_mesh() ? bounds_of(corners_of(index))
                     : blocks_.bounds(static_cast<std::uint32_t>(index - children_.size()));
}

void Shape::list_pieces(const Aabb& region, std::vector<std::uint32_t>& found) const {
    found.clear();
    if (is_convex()) {
        if (bounds_.overlaps(region)) found.push_back(0);
    } else if (height_field_) {
        height_field_->list_overlapping(region, found);
    } else {
        tree_.list_overlapping(region, found);
    }
}

const Material& Shape::material_of(PartIndex part, const Material& otherwise) const {
    const auto found = std::ranges::lower_bound(materials_, part, {}, &PartMaterial::part);
    return found != materials_.end() && found->part == part ? found->material : otherwise;
}

void validate(const Material& material) {
    require_within(material.friction, {}, limits::kFriction, "friction must be from 0 to 100");
    require_within(material.restitution, {}, Tuning::one(), "restitution must be from 0 to 1");
}

}  // namespace crumple::sim
