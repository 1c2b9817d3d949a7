#include "content/scene/level.h"

#include <algorithm>
#include <cmath>
#include <map>

#include <fmt/core.h>

#include "content/looks/look_builder.h"
#include "content/reading/common_keys.h"
#include "content/reading/mistakes.h"
#include "content/reading/prefab.h"
#include "content/reading/shapes.h"
#include "content/scene/marks.h"
#include "content/scene/picks.h"
#include "content/text/text.h"
#include "sim/collision/convex.h"

namespace crumple::content {
namespace {

/// Copies one triangle's vertices into another list, each only once.
template <class Vertex, class Convert>
std::array<std::uint32_t, 3> copy_corners(const ModelTriangle& triangle, std::vector<Vertex>& into,
                                          std::map<std::uint32_t, std::uint32_t>& copied, const Convert& convert) {
    std::array<std::uint32_t, 3> corners = triangle.vertices;
    for (std::uint32_t& corner : corners) {
        const auto [entry, is_new] = copied.try_emplace(corner, static_cast<std::uint32_t>(into.size()));
        if (is_new) into.push_back(convert(corner));
        corner = entry->second;
    }
    return corners;
}

/// The triangles of a node that the pick with this index takes, or that none does.
ModelMesh taken_from(const Model& model, std::size_t node, const std::vector<Pick>& picks,
                     std::optional<std::size_t> pick) {
    const ModelMesh& mesh = model.nodes[node].mesh;
    ModelMesh taken;
    std::map<std::uint32_t, std::uint32_t> copied;
    for (const ModelTriangle& triangle : mesh.triangles) {
        if (first_pick(picks, node, triangle.material) != pick) continue;
        taken.triangles.push_back(
            {copy_corners(triangle, taken.vertices, copied, [&](std::uint32_t i) { return mesh.vertices[i]; }),
             triangle.material});
    }
    return taken;
}

/// For each of a pick's top nodes, what it takes from there: nothing, for a node that only marks a place.
std::map<std::uint32_t, Model> cut_out(const Model& model, const std::vector<Pick>& picks, std::size_t pick) {
    std::map<std::uint32_t, Model> pieces;
    for (std::uint32_t node = 0; node < model.nodes.size(); ++node) {
        const std::optional<std::uint32_t> top = picks[pick].top_nodes[node];
        if (!top) continue;
        if (top == node && first_pick(picks, node, std::nullopt) == pick) pieces.try_emplace(node);
        ModelMesh mesh = taken_from(model, node, picks, pick);
        if (mesh.triangles.empty()) continue;
        pieces[*top].nodes.push_back(
            {.name = model.nodes[node].name, .frame = model.nodes[node].frame, .mesh = std::move(mesh)});
    }
    return pieces;
}

/// For each marked node that no pick takes whole, what is left of it and of the nodes under it.
std::map<std::uint32_t, Model> cut_out_marked(const Model& model, const std::vector<Pick>& picks, const Marks& marks) {
    std::map<std::uint32_t, Model> pieces;
    for (std::uint32_t node = 0; node < model.nodes.size(); ++node) {
        const std::optional<std::uint32_t> owner = marks.owners[node];
        if (!owner || first_pick(picks, *owner, std::nullopt)) continue;
        Model& piece = pieces[*owner];
        ModelMesh mesh = taken_from(model, node, picks, std::nullopt);
        if (!mesh.triangles.empty())
            piece.nodes.push_back(
                {.name = model.nodes[node].name, .frame = model.nodes[node].frame, .mesh = std::move(mesh)});
    }
    return pieces;
}

/// Gives `piece` the materials of `whole`, with only the images that it uses.
void copy_looks(const Model& whole, Model& piece) {
    piece.materials = whole.materials;
    for (ModelMaterial& material : piece.materials) material.image.reset();
    for (const ModelTriangle& triangle : piece.merged().triangles) {
        const std::optional<std::uint32_t> wanted = whole.materials[triangle.material].image;
        std::optional<std::uint32_t>& image = piece.materials[triangle.material].image;
        if (!wanted || image) continue;
        image = static_cast<std::uint32_t>(piece.images.size());
        piece.images.push_back(whole.images[*wanted]);
    }
}

/// The turn about Y that takes +Z to where the frame's own Z points.
sim::Quat heading_of(const Affine3d& frame) {
    const Vec3d forward = normalised({frame.z.x, 0, frame.z.z});
    const Vec3d halfway = normalised(forward + Vec3d{0, 0, 1});
    if (halfway == Vec3d{}) return {.y = sim::Ratio::one(), .w = {}};
    return {.y = from_double<sim::Ratio>(halfway.x), .w = from_double<sim::Ratio>(halfway.z)};
}

/// The turn that takes +Z along the frame's own Z, and +Y toward its own Y.
sim::Quat rotation_of(const Affine3d& frame) {
    const Vec3d z = normalised(frame.z);
    const Vec3d x = normalised(cross(frame.y, z));
    const Vec3d y = cross(z, x);
    if (x == Vec3d{}) return heading_of(frame);
    // Row n is the quaternion times four times its own nth part, so the one with the largest such part loses least.
    const std::array<std::array<double, 4>, 4> rows{{{1 + x.x - y.y - z.z, x.y + y.x, x.z + z.x, y.z - z.y},
                                                     {x.y + y.x, 1 - x.x + y.y - z.z, y.z + z.y, z.x - x.z},
                                                     {x.z + z.x, y.z + z.y, 1 - x.x - y.y + z.z, x.y - y.x},
                                                     {y.z - z.y, z.x - x.z, x.y - y.x, 1 + x.x + y.y + z.z}}};
    std::size_t best = 0;
    for (std::size_t n = 1; n < rows.size(); ++n) best = rows[n][n] > rows[best][best] ? n : best;
    const auto part = [&](std::size_t n) {
        return from_double<sim::Ratio>(rows[best][n] / (2 * std::sqrt(rows[best][best])));
    };
    return {part(0), part(1), part(2), part(3)};
}

/// Makes the table of each entity of a level's picks or marks.
class EntityMaker {
public:
    EntityMaker(const Field& body, const Model& model, SceneBuilder& builder)
        : body_(body), model_(model), builder_(builder), level_pose_(read_placement(body).pose) {}

    PickedEntity make(const Pick& pick, const ModelNode& top, Model piece) {
        const Bounds3d bounds = piece.bounds();
        const Vec3d place =
            bounds.empty() ? top.frame.origin : Vec3d{bounds.centre().x, bounds.min.y, bounds.centre().z};
        const auto offset = from_double<sim::Length>(place);
        pick.table.blame([&] { sim::require_near_origin(offset); });

        const std::string name = unique_name(top.name);
        PickedEntity entity{pick.kind, table_of(pick), {level_pose_.to_world(offset), level_pose_.rotation}};
        Value& table = entity.document.root;
        table.set("name", {name});
        if (!takes_shape(entity)) {
            entity.pose.rotation = sim::normalised(level_pose_.rotation * heading_of(top.frame));
            return entity;
        }
        if (bounds.empty())
            pick.table.fail(fmt::format("the node {} has no triangles to make a shape of", in_quotes(top.name)));
        piece.transform({.origin = -place});
        give_shape(table, std::move(piece), pick.effect == Pick::Effect::kSensor);
        return entity;
    }

    PickedEntity make(const Mark& mark, const ModelNode& top, Model piece) {
        PickedEntity entity{mark.kind, mark.document};
        Value& table = entity.document.root;
        const auto set_default = [&](const char* key, Value value) {
            if (table.find(key) == nullptr) table.set(key, std::move(value));
        };
        set_default("name", {unique_name(top.name)});
        if (mark.effect == Mark::Effect::kSensor) {
            set_default("motion", {"static"});
            set_default("sensor", {true});
        }
        // A joint is at its node only if it says that it has a position.
        if (mark.kind != nullptr && mark.kind->name == "joint" && table.find("to_point") == nullptr)
            set_default("position", {Value::List(3, {0.0})});
        if (!takes_shape(entity)) {
            entity.pose = pose_in_level(top.frame.origin, rotation_of(top.frame), entity);
            return entity;
        }
        if (piece.nodes.empty()) Field(entity.document).fail("has no triangles to make a shape of; give it a `shape`");
        // It keeps its heading, so that bricks run along a wall, and stays upright, so that its bottom is below.
        const sim::Quat heading = heading_of(top.frame);
        const Affine3d turn = Affine3d::compose({}, {0, to_double(heading.y), 0, to_double(heading.w)}, {1, 1, 1});
        piece.transform(inverted(turn));
        const Bounds3d bounds = piece.bounds();
        const Vec3d base{bounds.centre().x, bounds.min.y, bounds.centre().z};
        piece.transform({.origin = -base});
        entity.pose = pose_in_level(turn.point(base), heading, entity);
        give_shape(table, std::move(piece), mark.effect == Mark::Effect::kSensor);
        return entity;
    }

private:
    static bool takes_shape(const PickedEntity& entity) {
        const Value& table = entity.document.root;
        return entity.kind != nullptr && std::ranges::count(entity.kind->keys, "shape") != 0 &&
               table.find("shape") == nullptr && table.find("type") == nullptr;
    }

    sim::Pose pose_in_level(Vec3d place, const sim::Quat& rotation, const PickedEntity& entity) const {
        Field(entity.document).blame([&] { sim::require_near_origin(from_double<sim::Length>(place)); });
        return pose_within(level_pose_, {from_double<sim::Coordinate>(place), sim::normalised(rotation)});
    }

    void give_shape(Value& table, Model piece, bool is_convex) {
        copy_looks(model_, piece);
        Value shape{Value::Table{}, table.line, table.file};
        shape.set("mesh", {builder_.add_picked_model(table.find("name")->text(), std::move(piece))});
        if (is_convex) shape.set("hulls", {std::int64_t{1}});
        table.set("shape", std::move(shape));
    }

    static Document table_of(const Pick& pick) {
        if (pick.effect == Pick::Effect::kEntity) {
            Keys keys = pick.kind->keys + Keys{"colour", "tags"};
            std::erase(keys, "picks");
            return pick.table[pick.kind->name].allow_keys(keys).copy();
        }
        Document sensor = pick.table.copy();
        sensor.root.data = Value::Table{};
        sensor.root.set("motion", {"static"});
        sensor.root.set("sensor", {true});
        return sensor;
    }

    std::string unique_name(const std::string& node_name) {
        const int uses = ++uses_[node_name];
        const std::string name = fmt::format("{}/{}", body_["name"].text(), printable(node_name));
        return uses == 1 && !node_name.empty() ? name : fmt::format("{}#{}", name, uses);
    }

    const Field& body_;
    const Model& model_;
    SceneBuilder& builder_;
    sim::Pose level_pose_;
    std::map<std::string, int> uses_;
};

/// Adds the materials of the marked surfaces, each once, and gives the part of each such node. `first` is the first
/// that is free.
std::map<std::uint32_t, sim::PartIndex> add_marked_surfaces(const Field& body, const Marks& marks, std::size_t first,
                                                            sim::MeshDef& def, SceneBuilder& builder) {
    constexpr std::size_t kMaxMarkedSurfaces = 256;
    std::map<std::uint32_t, sim::PartIndex> parts;
    std::vector<sim::Material> materials;
    for (const auto& [node, mark] : marks.marks) {
        if (mark.effect != Mark::Effect::kSurface) continue;
        const Field table(mark.document);
        sim::Material material = read_material(body, builder);
        attempt([&] { material = read_material(table, builder, material); });
        const auto index = static_cast<std::size_t>(std::ranges::find(materials, material) - materials.begin());
        if (index == kMaxMarkedSurfaces)
            table.fail(fmt::format("is past the limit of {} different surfaces", kMaxMarkedSurfaces));
        parts[node] = static_cast<sim::PartIndex>(first + index);
        if (index == materials.size()) def.materials.push_back({parts[node], materials.emplace_back(material)});
    }
    return parts;
}

bool is_marked_level(const Field& body, SceneBuilder& builder) {
    const Field shape = body["shape"];
    const Field motion = body["motion"];
    if (!motion || motion.text() == "dynamic" || !shape["mesh"] || shape["hulls"] || shape["node"]) return false;
    return std::ranges::any_of(builder.model(shape["mesh"], read_model_options(shape)).nodes,
                               [](const ModelNode& node) { return node.marks != nullptr; });
}

}  // namespace

sim::MeshDef read_level_mesh(const Field& body, SceneBuilder& builder) {
    const Model model = read_mesh_model(body["shape"], builder);
    const std::vector<Pick> picks = read_picks(body["picks"], model);
    // Part 0 has the body's own material, and part n + 1 that of pick n.
    sim::MeshDef def;
    for (std::size_t i = 0; i < picks.size(); ++i) {
        if (picks[i].effect != Pick::Effect::kSurface) continue;
        def.materials.push_back(
            {static_cast<sim::PartIndex>(i + 1), read_material(picks[i].table, builder, read_material(body, builder))});
    }
    const Marks marks = read_marks(body["shape"]["mesh"], model, builder);
    const auto marked_parts = add_marked_surfaces(body, marks, picks.size() + 1, def, builder);
    LookBuilder look(model);
    Bounds3d bounds;
    for (std::size_t node = 0; node < model.nodes.size(); ++node) {
        const ModelMesh& mesh = model.nodes[node].mesh;
        ModelMesh kept{mesh.vertices};
        const auto convert = [&](std::uint32_t i) { return from_double<sim::Length>(mesh.vertices[i].position); };
        std::map<std::uint32_t, std::uint32_t> copied;
        const std::optional<std::uint32_t> owner = marks.owners[node];
        const bool stays = !owner || marked_parts.contains(*owner);
        const std::size_t part = owner && stays ? marked_parts.at(*owner) : 0;
        for (const ModelTriangle& triangle : mesh.triangles) {
            const std::optional<std::size_t> pick = first_pick(picks, node, triangle.material);
            if (pick ? picks[*pick].effect != Pick::Effect::kSurface : !stays) continue;
            kept.triangles.push_back(triangle);
            for (const Vec3d corner : mesh.corners(triangle)) bounds.add(corner);
            for (const std::uint32_t corner : copy_corners(triangle, def.vertices, copied, convert))
                def.indices.push_back(corner);
            if (!def.materials.empty()) def.parts.push_back(static_cast<sim::PartIndex>(pick ? *pick + 1 : part));
        }
        look.add({}, model.nodes[node].name, kept);
    }
    check_model_size(bounds, body["shape"]);
    builder.looks().give(look.take());
    if (def.indices.empty() && picks.empty())
        body["shape"]["mesh"].fail(
            "has no triangles left for the level, since every node is marked; leave the ground without a mark");
    if (def.indices.empty()) body["picks"].fail("leave no triangles in the level");
    return def;
}

std::vector<PickedEntity> read_picked_entities(const Field& body, SceneBuilder& builder) {
    if (!body["picks"]) return {};
    if (!is_mesh(body["shape"])) body["picks"].fail("are only for a shape that is a mesh");
    const Model model = read_mesh_model(body["shape"], builder);
    const std::vector<Pick> picks = read_picks(body["picks"], model);
    EntityMaker maker(body, model, builder);
    std::vector<PickedEntity> entities;
    for (std::size_t i = 0; i < picks.size(); ++i) {
        if (picks[i].kind == nullptr) continue;
        std::map<std::uint32_t, Model> pieces = cut_out(model, picks, i);
        if (pieces.empty()) builder.warn(picks[i].table, "makes nothing, because earlier picks take all that it names");
        for (auto& [top, piece] : pieces) entities.push_back(maker.make(picks[i], model.nodes[top], std::move(piece)));
    }
    return entities;
}

std::vector<PickedEntity> read_marked_entities(const Field& body, SceneBuilder& builder) {
    if (!is_marked_level(body, builder)) return {};
    const Model model = read_mesh_model(body["shape"], builder);
    const Marks marks = read_marks(body["shape"]["mesh"], model, builder);
    EntityMaker maker(body, model, builder);
    std::vector<PickedEntity> entities;
    for (auto& cut : cut_out_marked(model, read_picks(body["picks"], model), marks)) {
        const Mark& mark = marks.marks.at(cut.first);
        for (const std::string& warning : mark.ignored) builder.warn(body["shape"]["mesh"], warning);
        if (mark.effect == Mark::Effect::kSkip || mark.effect == Mark::Effect::kSurface) continue;
        attempt([&] { entities.push_back(maker.make(mark, model.nodes[cut.first], std::move(cut.second))); });
    }
    return entities;
}

}  // namespace crumple::content
