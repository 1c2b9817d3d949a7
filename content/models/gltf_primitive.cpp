#include "content/models/gltf_primitive.h"

#include <unordered_map>

#include <fmt/core.h>

#include "content/models/draco_mesh.h"
#include "content/models/gltf_accessor.h"

namespace crumple::content {
namespace {

constexpr std::size_t kMaxMorphs = 256;

enum Mode : std::size_t { kTriangles = 4, kStrip = 5, kFan = 6 };

/// Which of the primitive's corners make its triangle number `n`.
std::array<std::size_t, 3> corners_of_triangle(std::size_t mode, std::size_t n) {
    if (mode == kStrip) return {n, n + 1 + n % 2, n + 2 - n % 2};
    if (mode == kFan) return {n + 1, n + 2, 0};
    return {3 * n, 3 * n + 1, 3 * n + 2};
}

float finite_or_zero(double value) {
    return std::abs(value) <= std::numeric_limits<float>::max() ? static_cast<float>(value) : 0.0F;
}

class PrimitiveReader {
public:
    PrimitiveReader(GltfFile& file, const GltfValue& json, const GltfPose& pose, const GltfLook& look,
                    ModelBuilder& builder)
        : file_(file),
          json_(json),
          joints_(pose.joints),
          look_(look),
          builder_(builder),
          compression_(json["extensions"]["KHR_draco_mesh_compression"]) {
        if (compression_) draco_ = decode_draco(file, compression_);
        positions_ = attribute("POSITION", 3);
        normals_ = look_attribute("NORMAL", 3);
        uvs_ = look_attribute(fmt::format("TEXCOORD_{}", look.uv_set), 2);
        colours_ = look_attribute("COLOR_0", 3);
        if (look.is_textured && !json["attributes"][fmt::format("TEXCOORD_{}", look.uv_set)])
            builder.warn(
                fmt::format("{} has no TEXCOORD_{}, so it shows one point of its texture", json.path(), look.uv_set));
        read_morphs(pose.weights);
        for (std::size_t set = 0; !joints_.empty(); ++set) {
            std::optional<GltfAccessor> indices = attribute(fmt::format("JOINTS_{}", set), 4);
            std::optional<GltfAccessor> weights = attribute(fmt::format("WEIGHTS_{}", set), 4);
            if (!indices || !weights) break;
            influences_.push_back({std::move(*indices), std::move(*weights)});
        }
    }

    ModelMesh read(std::size_t mode) {
        std::optional<GltfAccessor> indices;
        if (!compression_ && json_["indices"]) indices.emplace(file_, json_["indices"], 1);
        const std::size_t corners = compression_ ? draco_.indices.size()
                                    : indices    ? indices->size()
                                                 : positions_->size();
        if (compression_) mode = kTriangles;
        const std::size_t count = mode == kTriangles ? corners / 3 : std::max<std::size_t>(corners, 2) - 2;
        builder_.check_room_for(count);

        for (std::size_t n = 0; n < count; ++n) {
            ModelTriangle triangle{.material = look_.material};
            std::ranges::transform(corners_of_triangle(mode, n), triangle.vertices.begin(), [&](std::size_t corner) {
                if (indices) return vertex_for(indices->index(corner, 0, positions_->size(), "vertices"));
                return vertex_for(compression_ ? draco_.indices[corner] : corner);
            });
            if (mirrored_[triangle.vertices[0]]) std::swap(triangle.vertices[1], triangle.vertices[2]);
            mesh_.triangles.push_back(triangle);
        }
        return std::move(mesh_);
    }

private:
    struct Influences {
        GltfAccessor joints;
        GltfAccessor weights;
    };

    struct Morph {
        GltfAccessor change;
        double weight = 0;
    };

    void read_morphs(std::span<const double> weights) {
        const GltfValue targets = json_["targets"];
        for (std::size_t i = 0; i < std::min(weights.size(), targets.size()); ++i) {
            if (weights[i] == 0) continue;
            const auto add = [&](std::string_view name, std::vector<Morph>& morphs) {
                if (const GltfValue reference = targets.item(i)[name])
                    morphs.push_back({GltfAccessor(file_, reference, 3), weights[i]});
                if (morphs.size() > kMaxMorphs)
                    targets.fail(fmt::format("more than the limit of {} have a weight", kMaxMorphs));
            };
            add("POSITION", position_morphs_);
            add("NORMAL", normal_morphs_);
        }
    }

    static Vec3d morphed(const GltfAccessor& base, const std::vector<Morph>& morphs, std::size_t element) {
        Vec3d value = base.vec3(element);
        for (const Morph& morph : morphs) value = value + morph.change.vec3(element) * morph.weight;
        return value;
    }

    std::optional<GltfAccessor> attribute(std::string_view name, std::size_t min_width) {
        const GltfValue reference = json_["attributes"][name];
        if (!reference) return std::nullopt;
        const GltfValue id = compression_["attributes"][name];
        if (!id) return GltfAccessor(file_, reference, min_width);
        const auto decoded = draco_.attributes.find(id.count());
        if (decoded == draco_.attributes.end()) id.fail("is not an attribute of the Draco data");
        return GltfAccessor(file_, reference, min_width, decoded->second.values, decoded->second.width);
    }

    std::optional<GltfAccessor> look_attribute(std::string_view name, std::size_t min_width) {
        std::optional<GltfAccessor> accessor = attribute(name, min_width);
        if (accessor && accessor->size() < positions_->size()) {
            builder_.warn(fmt::format("{} left out: {} has fewer of them than vertices", name, json_.path()));
            accessor.reset();
        }
        return accessor;
    }

    /// The weighted mean of the joints that move a vertex. It notes the strongest in `bones`.
    Affine3d skin_of(std::size_t element, std::array<BoneWeight, 4>& bones) const {
        Affine3d sum{{}, {}, {}, {}};
        double total = 0;
        for (const Influences& set : influences_) {
            for (std::size_t i = 0; i < 4; ++i) {
                const double weight = set.weights.at(element, i);
                if (weight == 0) continue;
                const auto& [node, joint] = joints_[set.joints.index(element, i, joints_.size(), "joints")];
                BoneWeight pull{node, finite_or_zero(weight)};
                for (BoneWeight& kept : bones) {
                    if (pull.weight > kept.weight) std::swap(pull, kept);
                }
                sum = {sum.x + joint.x * weight, sum.y + joint.y * weight, sum.z + joint.z * weight,
                       sum.origin + joint.origin * weight};
                total += weight;
            }
        }
        return total == 0 ? joints_.front().transform
                          : Affine3d{sum.x / total, sum.y / total, sum.z / total, sum.origin / total};
    }

    std::uint32_t vertex_for(std::size_t element) {
        const auto [entry, is_new] =
            vertex_of_element_.try_emplace(element, static_cast<std::uint32_t>(mesh_.vertices.size()));
        if (is_new) add_vertex(element);
        return entry->second;
    }

    void add_vertex(std::size_t element) {
        ModelVertex vertex{.position = morphed(*positions_, position_morphs_, element)};
        if (!is_finite(vertex.position)) positions_->fail(fmt::format("position {} is NaN or infinite", element));
        if (normals_) vertex.normal = normalised(morphed(*normals_, normal_morphs_, element));
        if (uvs_) {
            const Vec3d uv = look_.uv_transform.point({uvs_->at(element, 0), uvs_->at(element, 1), 0});
            vertex.uv = {finite_or_zero(uv.x), finite_or_zero(uv.y)};
        }
        for (std::size_t i = 0; colours_ && i < std::min(colours_->width(), vertex.colour.size()); ++i) {
            vertex.colour[i] = finite_or_zero(colours_->at(element, i));
        }
        const Affine3d skin = joints_.empty() ? Affine3d{} : skin_of(element, vertex.bones);
        vertex.position = skin.point(vertex.position);
        vertex.normal = skin.normal(vertex.normal);
        mesh_.vertices.push_back(vertex);
        mirrored_.push_back(skin.mirrors());
    }

    GltfFile& file_;
    const GltfValue& json_;
    std::span<const GltfJoint> joints_;
    GltfLook look_;
    ModelBuilder& builder_;
    GltfValue compression_;
    DracoMesh draco_;
    std::optional<GltfAccessor> positions_;
    std::optional<GltfAccessor> normals_;
    std::optional<GltfAccessor> uvs_;
    std::optional<GltfAccessor> colours_;
    std::vector<Influences> influences_;
    std::vector<Morph> position_morphs_;
    std::vector<Morph> normal_morphs_;
    ModelMesh mesh_;
    std::vector<bool> mirrored_;
    std::unordered_map<std::size_t, std::uint32_t> vertex_of_element_;
};

}  // namespace

ModelMesh read_gltf_primitive(GltfFile& file, const GltfValue& primitive, const GltfPose& pose,
                              GltfMaterials& materials, ModelBuilder& builder) {
    const std::size_t mode = primitive["mode"].count_or(kTriangles);
    if (mode > kFan) primitive["mode"].fail(fmt::format("{} is not one of glTF's primitive modes", mode));
    if (mode < kTriangles) {
        builder.leave_out(mode == 0 ? "points" : "lines");
        return {};
    }
    if (!primitive["attributes"]["POSITION"]) {
        builder.warn(fmt::format("{} is left out: it has no POSITION", primitive.path()));
        return {};
    }
    return PrimitiveReader(file, primitive, pose, materials.look_of(primitive["material"]), builder).read(mode);
}

}  // namespace crumple::content
