#include "content/reading/shapes.h"

#include <fmt/core.h>

#include "content/decompose/decompose.h"
#include "content/fracture/mesh_solid.h"
#include "content/looks/look_builder.h"
#include "content/text/text.h"
#include "sim/collision/convex.h"

namespace crumple::content {
namespace {

constexpr int kDefaultHulls = 32;
constexpr int kMaxHulls = 256;
constexpr Range kRadius{ranges::kSize.min, ranges::kSize.max / 2, "m"};

const Keys& convex_keys() {
    static const Keys keys{"box", "sphere", "capsule", "cylinder", "hull"};
    return keys;
}

const Keys& mesh_shape_keys() {
    static const Keys keys{"scale", "up", "forward", "scene", "node", "hulls"};
    return keys;
}

sim::HullDef read_hull(const Field& points) {
    sim::HullDef hull;
    for (const Field& point : points.items()) hull.points.push_back(point.vector<sim::Length>(ranges::kOffset));
    return hull;
}

/// The table's other keys are the caller's to check.
sim::ConvexDef read_convex_key(const Field& table) {
    const std::string_view kind = convex_keys()[table.one_of(convex_keys())];
    const Field value = table[kind];
    sim::ConvexDef convex;
    if (kind == "box") {
        convex = sim::BoxDef{value.vector<sim::Length>(ranges::kSize)};
    } else if (kind == "sphere") {
        convex = sim::SphereDef{value.quantity<sim::Length>(kRadius)};
    } else if (kind == "capsule") {
        const std::vector<Field> sizes = value.items(2, "[radius, length between the centres of its ends]");
        convex =
            sim::CapsuleDef{sizes[0].quantity<sim::Length>(kRadius), sizes[1].quantity<sim::Length>(ranges::kDistance)};
    } else if (kind == "cylinder") {
        const std::vector<Field> sizes = value.items(2, "[radius, length]");
        convex =
            sim::CylinderDef{sizes[0].quantity<sim::Length>(kRadius), sizes[1].quantity<sim::Length>(ranges::kSize)};
    } else {
        convex = read_hull(value);
    }
    value.blame([&] { sim::make_convex(convex); });
    return convex;
}

sim::CompoundDef read_compound(const Field& list) {
    static const Keys keys = convex_keys() + Keys{"position", "rotation"};
    sim::CompoundDef compound;
    for (const Field& table : list.items()) {
        sim::ChildDef child{.convex = read_convex_key(table.allow_keys(keys)),
                            .rotation = table["rotation"].rotation()};
        table["position"].read(child.position, ranges::kOffset);
        compound.children.push_back(std::move(child));
    }
    return compound;
}

Vec3d read_axis(const Field& axis) {
    const std::optional<Vec3d> direction = parse_axis(axis.text());
    if (!direction) axis.fail(R"(must be one of "x", "y", "z", "-x", "-y", "-z")");
    return *direction;
}

/// The first node so named and those under it, moved so that its pivot is the origin.
Model cut_out_node(const Model& whole, const Field& name) {
    const auto top = std::ranges::find(whole.nodes, name.text(), &ModelNode::name);
    if (top == whole.nodes.end()) {
        const Keys names = names_of(whole.nodes);
        name.fail(fmt::format("the model has no node {}; the nearest is {}", in_quotes(name.text()),
                              in_quotes(nearest_word(name.text(), names))));
    }
    Model part{.materials = whole.materials, .images = whole.images};
    std::vector<std::optional<std::uint32_t>> new_index(whole.nodes.size());
    for (auto node = top; node != whole.nodes.end(); ++node) {
        const std::optional<std::uint32_t> parent = node->parent ? new_index[*node->parent] : std::nullopt;
        if (node != top && !parent) continue;
        new_index[node - whole.nodes.begin()] = static_cast<std::uint32_t>(part.nodes.size());
        part.nodes.push_back({node->name, parent, node->frame, node->mesh});
    }
    if (part.triangle_count() == 0) name.fail("that node has no triangles");
    part.transform({.origin = -top->frame.origin});
    return part;
}

std::vector<bool> match_names(const Field& patterns, const Keys& names, std::string_view what) {
    std::vector<bool> matched(names.size(), !patterns);
    for (const Field& pattern : patterns.is<Value::List>() || !patterns ? patterns.items() : std::vector{patterns}) {
        const std::string& text = pattern.name();
        bool any = false;
        for (std::size_t i = 0; i < names.size(); ++i) {
            if (matches_pattern(text, names[i])) matched[i] = any = true;
        }
        if (!any)
            pattern.fail(fmt::format("no {} fits {}; the nearest is {}", what, in_quotes(text),
                                     in_quotes(nearest_word(text, names))));
    }
    return matched;
}

// It is 0 for a mesh whose triangles cross too often to tell.
double enclosed_volume(const ModelMesh& mesh) {
    try {
        return MeshSolid(mesh, std::nullopt).filling().volume();
    } catch (const InputError&) {
        return 0;
    }
}

}  // namespace

sim::ConvexDef read_convex(const Field& shape) { return read_convex_key(shape.allow_keys(convex_keys())); }

Keys shape_keys() { return convex_keys() + Keys{"compound", "mesh", "heightfield"} + mesh_shape_keys(); }

bool is_mesh(const Field& shape) {
    static const Keys kinds = convex_keys() + Keys{"compound", "mesh"};
    static const Keys keys = shape_keys();
    if (const Field field = shape["heightfield"]) field.fail("is only for a [[body]] without picks");
    if (kinds[shape.allow_keys(keys).one_of(kinds)] == "mesh") return true;
    for (const std::string_view key : mesh_shape_keys()) {
        if (shape[key]) shape[key].fail("is only for a mesh");
    }
    return false;
}

sim::ShapeDef read_solid(const Field& shape, SceneBuilder& builder) {
    if (is_mesh(shape)) return hulls_of(read_mesh_model(shape, builder).merged(), shape);
    if (const Field children = shape["compound"]) return read_compound(children);
    return std::visit([](auto convex) { return sim::ShapeDef(std::move(convex)); }, read_convex_key(shape));
}

int read_hull_count(const Field& hulls) {
    return hulls ? static_cast<int>(hulls.integer(1, kMaxHulls)) : kDefaultHulls;
}

sim::CompoundDef hulls_of(const ModelMesh& mesh, const Field& shape) {
    const int max_hulls = read_hull_count(shape["hulls"]);
    check_model_size(mesh.bounds(), shape);
    sim::CompoundDef compound;
    for (sim::HullDef& hull : shape["mesh"].blame([&] { return decompose(mesh, max_hulls); })) {
        compound.children.push_back({.convex = std::move(hull)});
    }
    return compound;
}

double volume_of_mesh(const Field& shape, double hull_volume, SceneBuilder& builder) {
    return builder.mesh_volume(shape, [&] {
        const ModelMesh mesh = read_mesh_model(shape, builder).merged();
        // Slices only come near the volume, so where the hulls fit, theirs is the better figure.
        constexpr double kSliceError = 0.005;
        const double volume = enclosed_volume(mesh);
        if (volume > (1 - kSliceError) * hull_volume) return hull_volume;
        if (volume > 0) return volume;
        builder.warn(shape["mesh"],
                     "its volume cannot be measured, so it weighs what its hulls do; give the body a mass");
        return hull_volume;
    });
}

void check_model_size(const Bounds3d& bounds, const Field& shape) {
    if (bounds.empty()) return;
    const Vec3d size = bounds.size();
    const double reach = std::max(largest_component(bounds.min), largest_component(bounds.max));
    if (std::max(largest_component(size), reach) <= ranges::kSize.max) return;
    shape["mesh"].fail(
        fmt::format("{} is {:g} x {:g} x {:g} m and reaches {:g} m from its origin, but the limit for each is {:g} m; "
                    "if its units are not metres, give a scale, such as scale = 0.01 for centimetres",
                    in_quotes(shape["mesh"].text()), size.x, size.y, size.z, reach, ranges::kSize.max));
}

void give_look_of(const Field& shape, SceneBuilder& builder) {
    builder.looks().give(is_mesh(shape) ? std::optional(look_of(read_mesh_model(shape, builder))) : std::nullopt);
}

Model read_mesh_model(const Field& shape, SceneBuilder& builder) {
    const Model& whole = builder.model(shape["mesh"], read_model_options(shape));
    const Field node = shape["node"];
    return node ? cut_out_node(whole, node) : whole;
}

std::vector<bool> match_nodes(const Field& patterns, const Model& model) {
    return match_names(patterns, names_of(model.nodes), "node");
}

std::vector<bool> match_materials(const Field& patterns, const Model& model) {
    return match_names(patterns, names_of(model.materials), "material");
}

ModelOptions read_model_options(const Field& table) {
    ModelOptions options;
    table["scale"].read(options.scale, ranges::kScale);
    if (const Field up = table["up"]) options.up = read_axis(up);
    if (const Field forward = table["forward"]) options.forward = read_axis(forward);
    if (const Field scene = table["scene"]) options.scene = scene.name();
    return options;
}

}  // namespace crumple::content
