#include "content/models/gltf_reader.h"

#include <fmt/core.h>

#include "content/models/gltf_accessor.h"
#include "content/models/gltf_clips.h"
#include "content/models/gltf_primitive.h"
#include "content/text/text.h"

namespace crumple::content {
namespace {

constexpr auto kReadExtensions = std::to_array<std::string_view>(
    {"KHR_draco_mesh_compression", "KHR_mesh_quantization", "EXT_meshopt_compression", "EXT_mesh_gpu_instancing",
     "KHR_texture_transform", "KHR_texture_basisu", "EXT_texture_webp", "KHR_materials_pbrSpecularGlossiness",
     "KHR_materials_transmission"});
/// Extensions are named after their subject, and these subjects leave the triangles alone.
constexpr std::array<std::string_view, 14> kHarmlessSubjects{
    "material",  "texture", "image", "light", "technique", "shader",        "blend",
    "animation", "camera",  "audio", "xmp",   "physics",   "interactivity", "_node_"};

void check_required_extensions(const GltfValue& required, ModelBuilder& builder) {
    for (std::size_t i = 0; i < required.size(); ++i) {
        const std::string_view name = required.item(i).text();
        const auto is_about = [&](std::string_view subject) { return name.find(subject) != std::string_view::npos; };
        if (std::ranges::count(kReadExtensions, name) != 0) continue;
        if (std::ranges::none_of(kHarmlessSubjects, is_about)) {
            required.fail(
                fmt::format("the extension {} is not supported; export the model without it", in_quotes(name)));
        }
        builder.warn(fmt::format("the extension {} is ignored", in_quotes(name)));
    }
}

std::vector<double> morph_weights(const GltfValue& listed) {
    std::vector<double> weights(listed.size());
    for (std::size_t i = 0; i < weights.size(); ++i) weights[i] = listed.item(i).number_or(0);
    return weights;
}

Vec3d read_vec3(const GltfValue& json, double fallback) {
    const auto [x, y, z] = json.numbers_or<3>({fallback, fallback, fallback});
    return {x, y, z};
}

Affine3d local_transform(const GltfValue& node) {
    if (const GltfValue matrix = node["matrix"]) {
        const std::array<double, 16> m = matrix.numbers_or<16>({});
        return {{m[0], m[1], m[2]}, {m[4], m[5], m[6]}, {m[8], m[9], m[10]}, {m[12], m[13], m[14]}};
    }
    const std::array<double, 4> rotation = node["rotation"].numbers_or<4>({0, 0, 0, 1});
    if (rotation == std::array<double, 4>{}) node["rotation"].fail("is a quaternion of length zero");
    return Affine3d::compose(read_vec3(node["translation"], 0), rotation, read_vec3(node["scale"], 1));
}

class GltfReader {
public:
    GltfReader(GltfFile& file, ModelBuilder& builder)
        : file_(file), builder_(builder), materials_(file, builder), nodes_(file["nodes"]) {}

    void read(const ModelOptions& options) {
        check_required_extensions(file_["extensionsRequired"], builder_);
        link_nodes();
        place_nodes();
        std::vector<std::optional<std::uint32_t>> added(tree_.size());
        for (const std::size_t index : depth_first(roots_of(options.scene))) {
            const std::optional<std::size_t> parent = tree_[index].parent;
            added[index] = add_node(index, parent ? added[*parent] : std::nullopt);
        }
        for (ModelNode& node : builder_.model().nodes) {
            for (ModelVertex& vertex : node.mesh.vertices) {
                for (BoneWeight& pull : vertex.bones) {
                    if (pull.weight > 0)
                        pull = added[pull.node] ? BoneWeight{*added[pull.node], pull.weight} : BoneWeight{};
                }
            }
        }
        if (options.with_clips) read_gltf_clips(file_, [&](std::size_t node) { return added[node]; }, builder_);
        // A file may be a library of meshes that no node uses.
        for (std::size_t i = 0; tree_.empty() && i < file_["meshes"].size(); ++i) {
            const GltfValue json = file_["meshes"].item(i);
            ModelNode node{.name = std::string(json["name"].text())};
            add_instance(read_mesh(json, {.weights = morph_weights(json["weights"])}), {}, node);
            builder_.add_node(std::move(node));
        }
    }

private:
    struct TreeNode {
        std::optional<std::size_t> parent;
        std::vector<std::size_t> children;
        /// Set once a path from a root has reached it.
        std::optional<Affine3d> frame;
    };

    void link_nodes() {
        tree_.resize(nodes_.size());
        for (std::size_t index = 0; index < tree_.size(); ++index) {
            const GltfValue children = nodes_.item(index)["children"];
            for (std::size_t i = 0; i < children.size(); ++i) {
                const std::size_t child = children.item(i).index_into(nodes_);
                if (tree_[child].parent)
                    children.item(i).fail(fmt::format("node {} has two parents, or is in a cycle", child));
                tree_[child].parent = index;
                tree_[index].children.push_back(child);
            }
        }
    }

    std::vector<std::size_t> parentless_nodes() const {
        std::vector<std::size_t> roots;
        for (std::size_t index = 0; index < tree_.size(); ++index) {
            if (!tree_[index].parent) roots.push_back(index);
        }
        return roots;
    }

    /// Each node under `roots` once, parents first. There is no recursion, so a tree may be of any depth.
    std::vector<std::size_t> depth_first(const std::vector<std::size_t>& roots) const {
        std::vector<std::size_t> order;
        std::vector<bool> seen(tree_.size());
        for (std::vector<std::size_t> pending(roots.rbegin(), roots.rend()); !pending.empty();) {
            const std::size_t index = pending.back();
            pending.pop_back();
            if (seen[index]) continue;
            seen[index] = true;
            order.push_back(index);
            pending.insert(pending.end(), tree_[index].children.rbegin(), tree_[index].children.rend());
        }
        return order;
    }

    /// Places the nodes of every scene, since a skin's joints may be in any.
    void place_nodes() {
        for (const std::size_t index : depth_first(parentless_nodes())) {
            TreeNode& node = tree_[index];
            node.frame = (node.parent ? *tree_[*node.parent].frame : Affine3d{}) * local_transform(nodes_.item(index));
        }
        for (std::size_t index = 0; index < tree_.size(); ++index) {
            if (!tree_[index].frame) nodes_.item(index).fail("is in or under a cycle of nodes");
        }
    }

    GltfValue find_scene(std::string_view name) const {
        const GltfValue scenes = file_["scenes"];
        if (name.empty()) return file_["scene"] ? scenes.item(file_["scene"]) : scenes.item(0);
        std::vector<std::string_view> names;
        for (std::size_t i = 0; i < scenes.size(); ++i) {
            names.push_back(scenes.item(i)["name"].text());
            if (names.back() == name) return scenes.item(i);
        }
        scenes.fail(
            fmt::format("none is named {}; the nearest is {}", in_quotes(name), in_quotes(nearest_word(name, names))));
    }

    std::vector<std::size_t> roots_of(std::string_view scene_name) const {
        const GltfValue scene = find_scene(scene_name);
        if (!scene) return parentless_nodes();
        const GltfValue listed = scene["nodes"];
        std::vector<std::size_t> roots(listed.size());
        for (std::size_t i = 0; i < roots.size(); ++i) roots[i] = listed.item(i).index_into(nodes_);
        return roots;
    }

    std::uint32_t add_node(std::size_t index, std::optional<std::uint32_t> parent) {
        const GltfValue json = nodes_.item(index);
        ModelNode node{.name = std::string(json["name"].text()), .parent = parent, .frame = *tree_[index].frame};
        if (const Value* extras = json["extras"].value(); extras != nullptr && extras->find("crumple") != nullptr)
            node.marks = std::make_shared<const Value>(*extras);
        if (const GltfValue reference = json["mesh"]) {
            const GltfValue mesh = file_["meshes"].item(reference);
            if (node.name.empty()) node.name = mesh["name"].text();
            const std::vector<double> weights = morph_weights((json["weights"] ? json : mesh)["weights"]);
            if (json["skin"] && mesh["primitives"].item(0)["attributes"]["JOINTS_0"]) {
                // The joints place a skinned mesh; its own node does not.
                add_instance(read_mesh(mesh, {read_joints(file_["skins"].item(json["skin"])), weights}), {}, node);
            } else {
                const auto [entry, is_new] = meshes_.try_emplace({reference.count(), weights});
                if (is_new) entry->second = read_mesh(mesh, {.weights = weights});
                add_instances(entry->second, json["extensions"]["EXT_mesh_gpu_instancing"]["attributes"], node);
            }
        }
        return builder_.add_node(std::move(node));
    }

    std::vector<GltfJoint> read_joints(const GltfValue& skin) {
        const GltfValue listed = skin["joints"];
        const std::optional<GltfAccessor> unbind = optional_accessor(skin["inverseBindMatrices"], 16);
        std::vector<GltfJoint> joints;
        for (std::size_t i = 0; i < listed.size(); ++i) {
            const std::size_t node = listed.item(i).index_into(nodes_);
            const Affine3d from_mesh =
                unbind ? Affine3d{unbind->vec3(i), unbind->vec3(i, 4), unbind->vec3(i, 8), unbind->vec3(i, 12)}
                       : Affine3d{};
            joints.push_back({static_cast<std::uint32_t>(node), *tree_[node].frame * from_mesh});
        }
        return joints;
    }

    ModelMesh read_mesh(const GltfValue& json, const GltfPose& pose) {
        const GltfValue primitives = json["primitives"];
        ModelMesh mesh;
        for (std::size_t i = 0; i < primitives.size(); ++i) {
            mesh.append(read_gltf_primitive(file_, primitives.item(i), pose, materials_, builder_));
            builder_.check_room_for(mesh.triangles.size());
        }
        return mesh;
    }

    std::optional<GltfAccessor> optional_accessor(const GltfValue& reference, std::size_t min_width) {
        return reference ? std::optional(GltfAccessor(file_, reference, min_width)) : std::nullopt;
    }

    /// Adds the mesh once, or once for each of the instancing extension's transforms.
    void add_instances(const ModelMesh& mesh, const GltfValue& attributes, ModelNode& node) {
        const std::optional<GltfAccessor> moves = optional_accessor(attributes["TRANSLATION"], 3);
        const std::optional<GltfAccessor> turns = optional_accessor(attributes["ROTATION"], 4);
        const std::optional<GltfAccessor> scales = optional_accessor(attributes["SCALE"], 3);
        const std::size_t count = moves ? moves->size() : turns ? turns->size() : scales ? scales->size() : 1;
        if (mesh.triangles.empty()) return;
        builder_.check_room_for(count);
        for (std::size_t i = 0; i < count; ++i) {
            std::array<double, 4> turn{0, 0, 0, 1};
            if (turns) turn = {turns->at(i, 0), turns->at(i, 1), turns->at(i, 2), turns->at(i, 3)};
            const Affine3d local =
                Affine3d::compose(moves ? moves->vec3(i) : Vec3d{}, turn, scales ? scales->vec3(i) : Vec3d{1, 1, 1});
            add_instance(mesh, node.frame * local, node);
        }
    }

    void add_instance(const ModelMesh& mesh, const Affine3d& transform, ModelNode& node) {
        builder_.count_triangles(mesh.triangles.size());
        node.mesh.append(mesh, transform);
    }

    GltfFile& file_;
    ModelBuilder& builder_;
    GltfMaterials materials_;
    GltfValue nodes_;
    std::vector<TreeNode> tree_;
    /// By index and morph weights.
    std::map<std::pair<std::size_t, std::vector<double>>, ModelMesh> meshes_;
};

}  // namespace

void read_gltf(const std::string& bytes, const ModelOptions& options, ModelBuilder& builder) {
    GltfFile file(bytes, builder);
    GltfReader(file, builder).read(options);
}

}  // namespace crumple::content
