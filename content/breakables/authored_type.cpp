#include "content/breakables/authored_type.h"

#include <algorithm>
#include <map>

#include "content/breakables/clip_animation.h"
#include "content/breakables/fractured_type.h"
#include "content/breakables/group_keys.h"
#include "content/breakables/node_groups.h"
#include "content/breakables/presets.h"
#include "content/breakables/type_draft.h"
#include "content/looks/look_builder.h"
#include "content/reading/shapes.h"
#include "sim/collision/mass.h"

namespace crumple::content {
namespace {

using PartKind = protocol::LookPart::Kind;

const Keys& child_keys() {
    static const Keys keys{"shape", "position", "rotation", "mass", "damaged_shape"};
    return keys;
}

sim::Transform read_frame(const Field& table) {
    sim::Transform frame{sim::basis_of(table["rotation"].rotation())};
    table["position"].read(frame.origin, ranges::kOffset);
    return frame;
}

Affine3d as_affine(const sim::Transform& frame) {
    return {to_double(frame.basis[0]), to_double(frame.basis[1]), to_double(frame.basis[2]), to_double(frame.origin)};
}

sim::Solid placed(const sim::ShapeDef& shape, const Field& table) {
    sim::Solid solid;
    std::visit(sim::Overloaded{[&](const sim::CompoundDef& compound) { solid.primitives = compound.children; },
                               [](const sim::MeshDef&) {}, [](const sim::HeightFieldDef&) {},
                               [&](const auto& convex) { solid.primitives.push_back({convex}); }},
               shape);
    for (sim::ChildDef& primitive : solid.primitives) {
        primitive.position = read_frame(table).apply(primitive.position);
        primitive.rotation = table["rotation"].rotation() * primitive.rotation;
    }
    return solid;
}

// The volume of groups' shapes over their length.
sim::Area cross_section(std::span<const sim::Group> groups, const sim::Aabb& packing) {
    sim::Volume volume;
    std::optional<sim::Aabb> bounds;
    for (const sim::Group& group : groups) {
        if (group.children.empty()) continue;
        const sim::Shape shape(sim::compound_of(group.children[0].shape, packing));
        volume += sim::volume_of(shape);
        bounds = bounds.value_or(shape.bounds()).merged(shape.bounds());
    }
    return bounds ? volume / largest_component(bounds->size()) : sim::Area{};
}

class TypeReader {
public:
    TypeReader(const Field& root, SceneBuilder& builder) : root_(root), builder_(builder) {}

    BakedType read(const Field& material) && {
        static const Keys keys = child_keys() + group_keys() + Keys{"name", "material", "child", "fracture"};
        root_.allow_keys(keys + Keys{"group", "cloth", "rope", "glass", "panes"});
        const std::vector<Field> tables = root_["group"].items();
        for (const Field& table : tables) table.allow_keys(keys + Keys{"parent", "nodes", "materials", "bonded"});
        std::optional<NodeGroups> nodes = read_nodes(tables);
        const NodeGroup rest{.mesh = nodes ? std::move(nodes->rest) : ModelMesh{}};
        read_group(root_, material ? material : root_["material"], nodes ? &rest : nullptr);
        for (std::size_t i = 0; i < tables.size(); ++i) {
            if (!nodes || !selector_of(tables[i])) {
                read_group(tables[i], tables[i]["material"], nullptr);
                continue;
            }
            for (const NodeGroup& node : nodes->of_table[i]) read_group(tables[i], tables[i]["material"], &node);
        }
        return root_.blame([&] { return std::move(draft_).finish(); });
    }

private:
    std::optional<NodeGroups> read_nodes(const std::vector<Field>& tables) {
        bool any = false;
        for (const Field& table : tables) {
            const Field selector = selector_of(table);
            if (!selector) continue;
            if (!root_["shape"] || !is_mesh(root_["shape"])) selector.fail("needs a root whose shape is a mesh");
            for (const char* key : {"name", "shape", "position", "rotation"}) {
                if (table[key]) table[key].fail("is not for a group that has `nodes` or `materials`");
            }
            any = true;
        }
        if (!any) return std::nullopt;
        model_ = read_mesh_model(root_["shape"], builder_);
        return divide_nodes(model_, tables);
    }

    // With `node`, the shape is that part of the root's.
    void read_group(const Field& table, const Field& material, const NodeGroup* node) {
        const std::size_t index = draft_.type().groups.size();
        if (index >= sim::limits::kGroups) table.fail("is past the limit of 8,192 groups");
        sim::Group group = place_in_tree(table, node);
        const std::vector<sim::Group>& earlier = draft_.type().groups;
        group.substance = material || index == 0 ? add_substance(material) : earlier[group.parent].substance;
        const sim::Substance substance = draft_.type().substances[group.substance];
        const Field& source = node != nullptr ? root_ : table;
        if (node != nullptr) model_.nodes = {{.name = node->name, .mesh = node->mesh}};

        std::optional<BakedType> pieces;
        if (const Field cuts = table["fracture"]) {
            for (const char* key : {"mass", "damaged_shape", "child"}) {
                if (table[key]) table[key].fail("is not for a group that has `fracture`");
            }
            if (node != nullptr && node->mesh.triangles.empty())
                cuts.fail("has nothing to cut: groups take every node");
            const Affine3d frame = as_affine(read_frame(source));
            pieces = node != nullptr ? fracture_model(model_, source["shape"], cuts.allow_keys(fracture_keys()),
                                                      substance, builder_, frame)
                                     : read_fractured_type(table, substance, builder_, frame);
        } else if (node != nullptr) {
            if (!node->mesh.triangles.empty())
                group.children.push_back(
                    read_child(table, add_model(model_, source["shape"], source, PartKind::kGroup)));
        } else if (table["shape"]) {
            group.children.push_back(read_child(table, read_shape(table["shape"], table, PartKind::kGroup)));
        }
        for (const Field& child : table["child"].items()) {
            child.allow_keys(child_keys());
            group.children.push_back(read_child(child, read_shape(child["shape"], child, PartKind::kGroup)));
        }
        if (index != 0 && !table["strength"]) {
            if (group.children.empty() && !pieces) table["strength"].fail("is needed for a group that has no shape");
            // That of a bond across it.
            group.strength = substance.resistance.toughness * table.blame([&] {
                return pieces ? cross_section(pieces->type.groups, pieces->type.bounds)
                              : cross_section({&group, 1}, {});
            });
        }
        if (!group.children.empty() || pieces) group.health = substance.health;
        read_group_keys(table, group);
        if (const Field animation = table["animation"]; animation["clip"]) {
            group.animation =
                read_clip_animation(animation, source["shape"], node != nullptr ? node->source : std::nullopt,
                                    as_affine(read_frame(source)), builder_);
        }
        bool is_bonded = index == 0 || !(table["strength"] || group.hinge || group.animation);
        if (const Field bonded = table["bonded"]) {
            const bool can_be = is_bonded;
            bonded.read(is_bonded);
            if (is_bonded && !can_be) bonded.fail("is not for a group that has `strength`, `hinge` or `animation`");
        }
        if (is_bonded) draft_.bond_where_touching(index);
        table.blame([&] { draft_.add(std::move(group), read_frame(source), pieces ? &*pieces : nullptr); });
        if (node != nullptr && !node->mesh.triangles.empty()) draft_.keep_apart(index);
    }

    sim::Group place_in_tree(const Field& table, const NodeGroup* node) {
        sim::Group group;
        if (const Field parent = table["parent"]) {
            const auto found = names_.find(parent.name());
            if (found == names_.end()) parent.fail("must name a group that comes before this one");
            group.parent = found->second;
        } else if (node != nullptr && node->parent) {
            group.parent = names_.at(*node->parent);
        }
        group.name = table["name"] ? table["name"].name() : node != nullptr ? node->name : "";
        const auto index = static_cast<sim::GroupIndex>(draft_.type().groups.size());
        if (!group.name.empty() && !names_.emplace(group.name, index).second) {
            if (table["name"]) table["name"].fail("is repeated");
            selector_of(table).fail("fits a node or material that has the name of an earlier group: " + group.name);
        }
        return group;
    }

    std::uint8_t add_substance(const Field& material) {
        std::vector<sim::Substance>& known = draft_.type().substances;
        const sim::Substance substance = read_substance(material, builder_);
        const std::size_t index = std::ranges::find(known, substance) - known.begin();
        if (index == sim::limits::kSubstances) material.fail("is past the limit of 256 presets in a type");
        if (index == known.size()) known.push_back(substance);
        return static_cast<std::uint8_t>(index);
    }

    sim::GroupChild read_child(const Field& table, sim::Solid shape) {
        sim::GroupChild child{std::move(shape)};
        if (const Field damaged = table["damaged_shape"])
            child.damaged_shape = read_shape(damaged, selector_of(table) ? root_ : table, PartKind::kDamagedGroup);
        table["mass"].read(child.mass, ranges::kMass);
        return child;
    }

    // Both are for the group that is added next, and `table` places the shape.
    sim::Solid read_shape(const Field& shape, const Field& table, PartKind kind) {
        if (is_mesh(shape)) return add_model(read_mesh_model(shape, builder_), shape, table, kind);
        return placed(read_solid(shape, builder_), table);
    }

    sim::Solid add_model(const Model& model, const Field& shape, const Field& table, PartKind kind) {
        LookBuilder look(model);
        for (const ModelNode& node : model.nodes) {
            ModelMesh mesh;
            mesh.append(node.mesh, as_affine(read_frame(table)));
            look.add({kind}, node.name, mesh);
        }
        append_look(draft_.look(), look.take(), draft_.type().groups.size());
        return placed(hulls_of(model.merged(), shape), table);
    }

    const Field& root_;
    SceneBuilder& builder_;
    TypeDraft draft_;
    std::map<std::string, sim::GroupIndex> names_;
    /// The materials of the root's mesh, with the triangles of the group that is being read.
    Model model_;
};

}  // namespace

BakedType read_authored_type(const Field& table, const Field& material, SceneBuilder& builder) {
    return TypeReader(table, builder).read(material);
}

}  // namespace crumple::content
