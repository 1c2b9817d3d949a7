#include "content/breakables/authored_type.h"

#include <algorithm>
#include <map>

#include "content/breakables/fractured_type.h"
#include "content/breakables/group_keys.h"
#include "content/breakables/presets.h"
#include "content/fracture/packing.h"
#include "content/scene/shapes.h"
#include "sim/collision/mass.h"

namespace crumple::content {
namespace {

const Keys& child_keys() {
    static const Keys keys{"shape", "position", "rotation", "mass", "damaged_shape"};
    return keys;
}

sim::Transform read_frame(const Field& table) {
    sim::Transform frame{sim::basis_of(table["rotation"].rotation())};
    table["position"].read(frame.origin, ranges::kOffset);
    return frame;
}

sim::Solid read_placed_solid(const Field& shape, const Field& table, SceneBuilder& builder) {
    sim::Solid solid;
    std::visit(
        sim::Overloaded{[&](const sim::CompoundDef& compound) { solid.primitives = compound.children; },
                        [](const sim::MeshDef&) {}, [&](const auto& convex) { solid.primitives.push_back({convex}); }},
        read_solid(shape, builder));
    for (sim::ChildDef& primitive : solid.primitives) {
        primitive.position = read_frame(table).apply(primitive.position);
        primitive.rotation = table["rotation"].rotation() * primitive.rotation;
    }
    return solid;
}

class TypeReader {
public:
    explicit TypeReader(SceneBuilder& builder) : builder_(builder) {}

    sim::BreakableType read(const Field& table, const Field& material) {
        static const Keys keys = child_keys() + group_keys() + Keys{"name", "material", "child", "fracture"};
        read_group(table.allow_keys(keys + Keys{"group", "cloth", "rope", "glass", "panes"}),
                   material ? material : table["material"]);
        for (const Field& group : table["group"].items()) {
            if (type_.groups.size() == sim::limits::kGroups) group.fail("is past the limit of 8,192 groups");
            read_group(group.allow_keys(keys + Keys{"parent"}), group["material"]);
        }
        for (std::size_t i = 0; i < grafts_.size(); ++i) {
            const sim::Aabb bounds = grafts_[i].pieces.bounds.transformed(grafts_[i].frame);
            type_.bounds = i == 0 ? bounds : type_.bounds.merged(bounds);
        }
        for (const Graft& graft : grafts_) add_pieces(graft);
        return std::move(type_);
    }

private:
    /// A fractured shape whose root becomes a group of the type.
    struct Graft {
        sim::GroupIndex root;
        sim::BreakableType pieces;
        sim::Transform frame;
    };

    void read_group(const Field& table, const Field& material) {
        const auto index = static_cast<sim::GroupIndex>(type_.groups.size());
        sim::Group group;
        if (const Field parent = table["parent"]) {
            const auto found = names_.find(parent.name());
            if (found == names_.end()) parent.fail("must name a group that comes before this one");
            group.parent = found->second;
        }
        if (const Field name = table["name"]) {
            group.name = name.name();
            if (!names_.emplace(group.name, index).second) name.fail("is repeated");
        }
        group.substance = material || index == 0 ? add_substance(material) : type_.groups[group.parent].substance;

        if (table["fracture"]) {
            for (const char* key : {"mass", "damaged_shape", "child"}) {
                if (table[key]) table[key].fail("is not for a group that has `fracture`");
            }
            grafts_.push_back(
                {index, read_fractured_type(table, type_.substances[group.substance], builder_), read_frame(table)});
        } else if (table["shape"]) {
            group.children.push_back(read_child(table));
        }
        for (const Field& child : table["child"].items())
            group.children.push_back(read_child(child.allow_keys(child_keys())));
        if (index != 0 && !table["strength"]) group.strength = natural_strength(table, group);
        read_group_keys(table, group);
        type_.groups.push_back(std::move(group));
    }

    std::uint8_t add_substance(const Field& material) {
        const sim::Substance substance = read_substance(material, builder_);
        const std::size_t index = std::ranges::find(type_.substances, substance) - type_.substances.begin();
        if (index == sim::limits::kSubstances) material.fail("is past the limit of 256 presets in a type");
        if (index == type_.substances.size()) type_.substances.push_back(substance);
        return static_cast<std::uint8_t>(index);
    }

    sim::GroupChild read_child(const Field& table) {
        sim::GroupChild child{read_placed_solid(table["shape"], table, builder_)};
        if (const Field damaged = table["damaged_shape"])
            child.damaged_shape = read_placed_solid(damaged, table, builder_);
        table["mass"].read(child.mass, ranges::kMass);
        return child;
    }

    // That of a bond across the group's first shape.
    sim::Impulse natural_strength(const Field& table, const sim::Group& group) const {
        if (group.children.empty()) table["strength"].fail("is needed for a group that is fractured or has no shape");
        const sim::Shape shape = table.blame([&] { return sim::Shape(sim::compound_of(group.children[0].shape, {})); });
        return type_.substances[group.substance].resistance.toughness * sim::volume_of(shape) /
               largest_component(shape.bounds().size());
    }

    void add_pieces(const Graft& graft) {
        const std::size_t shift = type_.groups.size() - 1;
        const auto place_of = [&](sim::GroupIndex index) {
            return static_cast<sim::GroupIndex>(index == 0 ? graft.root : index + shift);
        };
        for (sim::Group group : std::span(graft.pieces.groups).subspan(1)) {
            group.parent = place_of(group.parent);
            group.substance = type_.groups[graft.root].substance;
            group.health = type_.groups[graft.root].health;
            group.flags = type_.groups[graft.root].flags;
            for (sim::GroupChild& child : group.children) child.shape.hulls = repacked(child.shape.hulls, graft);
            type_.groups.push_back(std::move(group));
        }
        for (const sim::Bond& bond : graft.pieces.bonds) {
            type_.bonds.push_back(pack_bond(place_of(bond.a), place_of(bond.b),
                                            to_double(area_of(bond, graft.pieces.bounds)), type_.bounds));
        }
    }

    std::vector<sim::PackedHull> repacked(const std::vector<sim::PackedHull>& hulls, const Graft& graft) const {
        std::vector<sim::PackedHull> result;
        for (const sim::PackedHull& hull : hulls) {
            std::vector<Vec3d> points;
            for (const sim::Offset& point : unpack(hull, graft.pieces.bounds))
                points.push_back(to_double(graft.frame.apply(point)));
            if (std::optional<sim::PackedHull> packed = pack_hull(points, type_.bounds))
                result.push_back(std::move(*packed));
        }
        return result;
    }

    SceneBuilder& builder_;
    sim::BreakableType type_;
    std::map<std::string, sim::GroupIndex> names_;
    std::vector<Graft> grafts_;
};

}  // namespace

sim::BreakableType read_authored_type(const Field& table, const Field& material, SceneBuilder& builder) {
    return TypeReader(builder).read(table, material);
}

}  // namespace crumple::content
