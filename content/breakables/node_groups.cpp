#include "content/breakables/node_groups.h"

#include <map>

#include <fmt/core.h>

#include "content/reading/shapes.h"
#include "content/text/text.h"

namespace crumple::content {
namespace {

std::vector<std::optional<std::size_t>> tables_of_nodes(const Model& model, const std::vector<Field>& tables) {
    std::vector<std::optional<std::size_t>> table_of(model.nodes.size());
    for (std::size_t table = 0; table < tables.size(); ++table) {
        if (!tables[table]["nodes"]) continue;
        const std::vector<bool> fits = match_nodes(tables[table]["nodes"], model);
        for (std::size_t node = 0; node < fits.size(); ++node) {
            if (fits[node] && !table_of[node] && !model.nodes[node].name.empty()) table_of[node] = table;
        }
    }
    return table_of;
}

std::string unique_name(const std::string& wanted, const char* prefix, std::map<std::string, int>& uses) {
    std::string name = printable(wanted);
    // A number would name a group by its index.
    if (name.find_first_not_of("0123456789") == std::string::npos) name.insert(0, prefix);
    if (const int count = ++uses[name]; count > 1) name += fmt::format("#{}", count);
    return name;
}

// Moves the triangles of one material out of a mesh.
ModelMesh take_material(ModelMesh& mesh, std::uint32_t material) {
    std::array<ModelMesh, 2> halves;
    std::array<std::map<std::uint32_t, std::uint32_t>, 2> places;
    for (ModelTriangle triangle : mesh.triangles) {
        const std::size_t side = triangle.material == material ? 1 : 0;
        ModelMesh& half = halves[side];
        for (std::uint32_t& vertex : triangle.vertices) {
            const auto [place, is_new] =
                places[side].try_emplace(vertex, static_cast<std::uint32_t>(half.vertices.size()));
            if (is_new) half.vertices.push_back(mesh.vertices[vertex]);
            vertex = place->second;
        }
        half.triangles.push_back(triangle);
    }
    mesh = std::move(halves[0]);
    return std::move(halves[1]);
}

}  // namespace

Field selector_of(const Field& table) {
    if (table["nodes"] && table["materials"]) table["materials"].fail("is not for a group that has `nodes`");
    return table["nodes"] ? table["nodes"] : table["materials"];
}

NodeGroups divide_nodes(const Model& model, const std::vector<Field>& tables) {
    const std::vector<std::optional<std::size_t>> table_of = tables_of_nodes(model, tables);
    NodeGroups result{.of_table = std::vector<std::vector<NodeGroup>>(tables.size())};
    std::vector<std::optional<std::size_t>> owner_of(model.nodes.size());
    std::map<std::size_t, ModelMesh> meshes;
    for (std::size_t node = 0; node < model.nodes.size(); ++node) {
        const ModelNode& source = model.nodes[node];
        if (source.parent) owner_of[node] = owner_of[*source.parent];
        if (table_of[node]) owner_of[node] = node;
        if (!source.mesh.triangles.empty())
            (owner_of[node] ? meshes[*owner_of[node]] : result.rest).append(source.mesh);
    }

    std::map<std::string, int> uses;
    std::map<std::size_t, std::string> names;
    for (auto& [node, mesh] : meshes) {
        const std::string name = unique_name(model.nodes[node].name, "node ", uses);
        std::optional<std::uint32_t> above = model.nodes[node].parent;
        while (above && !(names.contains(*above) && table_of[*above] <= table_of[node]))
            above = model.nodes[*above].parent;
        names[node] = name;
        result.of_table[table_of[node].value()].push_back(
            {name, above ? std::optional(names[*above]) : std::nullopt, std::move(mesh), model.nodes[node].name});
    }
    for (std::size_t table = 0; table < tables.size(); ++table) {
        if (const Field patterns = tables[table]["materials"]) {
            const std::vector<bool> fits = match_materials(patterns, model);
            for (std::uint32_t material = 0; material < fits.size(); ++material) {
                ModelMesh mesh = fits[material] ? take_material(result.rest, material) : ModelMesh{};
                if (mesh.triangles.empty()) continue;
                result.of_table[table].push_back(
                    {.name = unique_name(model.materials[material].name, "material ", uses), .mesh = std::move(mesh)});
            }
            if (result.of_table[table].empty())
                patterns.fail("fits no material that has triangles which other groups leave");
        }
        if (tables[table]["nodes"] && result.of_table[table].empty()) {
            tables[table]["nodes"].fail("fits no node that has triangles which other groups leave");
        }
    }
    return result;
}

}  // namespace crumple::content
