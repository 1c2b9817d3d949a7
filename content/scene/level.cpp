#include "content/scene/level.h"

#include <map>

#include <fmt/core.h>

#include "content/looks/look_builder.h"
#include "content/reading/common_keys.h"
#include "content/reading/shapes.h"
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

/// The triangles of a node that the pick with this index takes.
ModelMesh taken_from(const Model& model, std::size_t node, const std::vector<Pick>& picks, std::size_t pick) {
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

/// Makes the table of each entity of a level's picks.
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
        const bool takes_shape = std::ranges::count(pick.kind->keys, "shape") != 0 && table.find("shape") == nullptr &&
                                 table.find("type") == nullptr;
        if (!takes_shape) {
            entity.pose.rotation = sim::normalised(level_pose_.rotation * heading_of(top.frame));
            return entity;
        }
        if (bounds.empty())
            pick.table.fail(fmt::format("the node {} has no triangles to make a shape of", in_quotes(top.name)));
        copy_looks(model_, piece);
        piece.transform({.origin = -place});
        Value shape{Value::Table{}, table.line};
        shape.set("mesh", {builder_.add_picked_model(name, std::move(piece))});
        if (pick.effect == Pick::Effect::kSensor) shape.set("hulls", {std::int64_t{1}});
        table.set("shape", std::move(shape));
        return entity;
    }

private:
    static Document table_of(const Pick& pick) {
        if (pick.effect == Pick::Effect::kEntity) {
            Keys keys = pick.kind->keys + Keys{"colour"};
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
    LookBuilder look(model);
    Bounds3d bounds;
    for (std::size_t node = 0; node < model.nodes.size(); ++node) {
        const ModelMesh& mesh = model.nodes[node].mesh;
        ModelMesh kept{mesh.vertices};
        const auto convert = [&](std::uint32_t i) { return from_double<sim::Length>(mesh.vertices[i].position); };
        std::map<std::uint32_t, std::uint32_t> copied;
        for (const ModelTriangle& triangle : mesh.triangles) {
            const std::optional<std::size_t> pick = first_pick(picks, node, triangle.material);
            if (pick && picks[*pick].effect != Pick::Effect::kSurface) continue;
            kept.triangles.push_back(triangle);
            for (const Vec3d corner : mesh.corners(triangle)) bounds.add(corner);
            for (const std::uint32_t corner : copy_corners(triangle, def.vertices, copied, convert))
                def.indices.push_back(corner);
            if (!def.materials.empty()) def.parts.push_back(static_cast<sim::PartIndex>(pick ? *pick + 1 : 0));
        }
        look.add({}, model.nodes[node].name, kept);
    }
    check_model_size(bounds, body["shape"]);
    builder.looks().give(look.take());
    if (def.indices.empty()) body["picks"].fail("leave no triangles in the level");
    return def;
}

std::vector<PickedEntity> read_picked_entities(const Field& body, SceneBuilder& builder) {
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

}  // namespace crumple::content
