// What one picture shows. Places are relative to the eye.
#pragma once

#include <cstdint>
#include <vector>

#include "client/viewer/render/gpu_mesh.h"
#include "client/viewer/render/vectors.h"
#include "crumple/view_types.h"

namespace crumple::viewer {

/// Detail that the shader adds to a plain colour. grain.glsl has the same numbers.
enum class Grain : std::uint8_t { kNone, kStone, kBrick, kWood, kAsphalt, kSoil, kWater };

struct Shading {
    /// Linear, then opacity.
    glm::vec4 colour{1};
    float roughness = 0.8F;
    float metalness = 0;
    Grain grain = Grain::kNone;
    /// What is less opaque than this is not drawn.
    float cutoff = 0;
    bool blended = false;
    bool double_sided = true;
    bool is_broken_face = false;
    const Texture* texture = nullptr;
    /// Along U and V.
    std::array<GLint, 2> wrap{GL_REPEAT, GL_REPEAT};
};

struct Surface {
    Triangles triangles;
    Shading shading;
    glm::mat4 transform{1};
    /// A ball that holds it: the centre, then the radius.
    glm::vec4 bounds{0};
    std::uint32_t body = Drawable::kNoBody;
    /// The radius by which it is judged too small to draw. For a piece, that is its whole body's.
    float extent = bounds.w;
    /// Of its mesh in full detail.
    std::uint32_t full_triangles = triangles.index_count / 3;
};

struct Puff {
    glm::vec3 centre{0};
    float radius = 0;
    /// Linear, then opacity.
    glm::vec4 colour{1};
    /// Where its billows are in the noise.
    glm::vec2 pattern{0};
};

/// Red, green and blue in sRGB, then opacity.
using LineColour = std::array<std::uint8_t, 4>;

struct LineEnd {
    glm::vec3 position{0};
    LineColour colour{};
};

struct DrawList {
    std::vector<Surface> surfaces;
    std::vector<Puff> puffs;
    /// Two for each line.
    std::vector<LineEnd> lines;
    /// Moves clouds and ripples.
    double seconds = 0;
    /// In pixels: how far a level of detail may stray, and how wide a thing may be and be left out. With 0, all is
    /// drawn in full, in sight or not.
    float tolerance = 0.5F;

    void add_line(const glm::vec3& from, const glm::vec3& to, const LineColour& colour) {
        lines.insert(lines.end(), {{from, colour}, {to, colour}});
    }

    void clear() {
        surfaces.clear();
        puffs.clear();
        lines.clear();
    }
};

}  // namespace crumple::viewer
