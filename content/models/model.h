#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "content/geometry/vec3d.h"
#include "content/text/value.h"

namespace crumple::content {

struct BoneWeight {
    /// An index into Model::nodes.
    std::uint32_t node = 0;
    float weight = 0;
};

struct ModelVertex {
    Vec3d position;
    /// Of unit length. Worked out from the faces where the file gives none.
    Vec3d normal;
    /// As in glTF, (0, 0) is the texture's top left corner.
    std::array<float, 2> uv{};
    /// Linear RGBA, which multiplies the material's colour.
    std::array<float, 4> colour{1, 1, 1, 1};
    /// Of a skinned mesh, the strongest first.
    std::array<BoneWeight, 4> bones{};
};

struct ModelTriangle {
    /// Anticlockwise from outside, under a mirrored node too.
    std::array<std::uint32_t, 3> vertices{};
    /// Always an index into Model::materials.
    std::uint32_t material = 0;
};

/// Triangles as the file has them: not welded, not always closed, and some may have no area. Every vertex is used.
struct ModelMesh {
    std::vector<ModelVertex> vertices;
    std::vector<ModelTriangle> triangles;

    Bounds3d bounds() const;
    std::array<Vec3d, 3> corners(const ModelTriangle& triangle) const {
        const auto [a, b, c] = triangle.vertices;
        return {vertices[a].position, vertices[b].position, vertices[c].position};
    }
    /// Adds a copy of `other`, moved by `transform`.
    void append(const ModelMesh& other, const Affine3d& transform = {});
};

struct ModelNode {
    /// UTF-8. May be empty, and may repeat.
    std::string name;
    /// An earlier index into Model::nodes.
    std::optional<std::uint32_t> parent;
    /// The node's own axes and pivot in the model's space.
    Affine3d frame;
    /// Already in the model's space. Empty for a node that only groups others or marks a place.
    ModelMesh mesh;
    /// Its custom properties, if one of them is named "crumple". Otherwise null.
    std::shared_ptr<const Value> marks;
};

/// An image file, not decoded.
struct ModelImage {
    std::string media_type;
    std::string bytes;
};

/// What a texture shows beyond its edges.
enum class TextureWrap : std::uint8_t { kRepeat, kClamp, kMirror };

struct ModelMaterial {
    std::string name;
    /// Linear RGBA.
    std::array<float, 4> colour{1, 1, 1, 1};
    /// The colour texture, as an index into Model::images.
    std::optional<std::uint32_t> image;
    bool transparent = false;
    bool double_sided = false;
    /// What is less opaque than this is not drawn.
    float alpha_cutoff = 0;
    TextureWrap wrap_u = TextureWrap::kRepeat;
    TextureWrap wrap_v = TextureWrap::kRepeat;
};

struct ModelTrack {
    std::uint32_t node = 0;
    /// How the node has moved from its rest, in the model's space, if its parent has not.
    std::vector<Affine3d> frames;
};

/// An animation. It has a track or more, all of one length.
struct ModelClip {
    static constexpr int kFrameRate = 30;

    std::string name;
    std::vector<ModelTrack> tracks;
};

/// What a glTF, GLB or OBJ file shows, with every transform applied.
struct Model {
    std::vector<ModelNode> nodes;
    std::vector<ModelMaterial> materials;
    std::vector<ModelImage> images;
    /// Only if they were asked for.
    std::vector<ModelClip> clips;
    /// Faults that cost only looks, such as a missing texture. Each names the file.
    std::vector<std::string> warnings;

    std::size_t triangle_count() const;
    Bounds3d bounds() const;
    /// The triangles of all nodes as one mesh.
    ModelMesh merged() const;
    /// Moves every node, vertex and clip.
    void transform(const Affine3d& by);
};

}  // namespace crumple::content
