// The web of cracks in a window, and the hole in a lamp. docs/guides/wrecks.md gives the formulas.
#include <algorithm>
#include <cmath>
#include <numbers>
#include <vector>

#include "client/math/hashed_floats.h"
#include "client/meshes/polygons.h"

namespace crumple {
namespace client {
namespace {

constexpr std::uint32_t kSpokes = 14;
constexpr std::uint32_t kRings = 7;
constexpr float kCrackWidth = 0.005F;
/// Off the glass, so that the two do not fight for a pixel.
constexpr float kCrackLift = 0.002F;

/// A web that is laid out flat, and projected along one axis onto a mesh.
class CrackWeb {
public:
    CrackWeb(const PaneState& pane, Polygons glass)
        : pane_(pane), is_hole_(pane.state == PaneState::State::kOpen), glass_(std::move(glass)) {
        Box bounds;
        glm::vec3 shadow{};
        for (const Polygon& triangle : glass_) {
            bounds.include(boxes_.emplace_back(triangle.bounds()));
            shadow += abs(triangle.area());
        }
        axis_ = shadow.x >= std::max(shadow.y, shadow.z) ? 0 : shadow.y >= shadow.z ? 1 : 2;
        glm::vec3 half = bounds.size() / 2.0F;
        half[axis_] = 0;
        centre_ = bounds.centre() + (is_hole_ ? glm::vec3{} : half * glm::vec3(random_at(kRings, 0)) / 2.0F);
        reach_ = is_hole_ ? half * 0.8F : glm::vec3(std::max({half.x, half.y, half.z}));
    }

    std::vector<RenderVertex> draw() && {
        constexpr glm::vec4 kHole{0.004F, 0.004F, 0.004F, 1};
        constexpr glm::vec4 kFrost{1, 1, 1, 0.4F};
        const std::uint32_t filled = is_hole_ ? 5 : 2;
        for (std::uint32_t spoke = 0; spoke < kSpokes; ++spoke) {
            project({centre_, knot(filled, spoke), knot(filled, spoke + 1)}, is_hole_ ? kHole : kFrost, kCrackLift);
        }
        for (std::uint32_t ring = is_hole_ ? filled : 0; ring + 1 < kRings; ++ring) {
            for (std::uint32_t spoke = 0; spoke < kSpokes; ++spoke) {
                crack(knot(ring, spoke), knot(ring + 1, spoke));
                crack(knot(ring, spoke), knot(ring, spoke + 1));
            }
        }
        std::vector<RenderVertex> triangles;
        triangles.reserve(drawn_.indices.size());
        for (const std::uint32_t index : drawn_.indices) triangles.push_back(drawn_.vertices[index]);
        return triangles;
    }

private:
    glm::vec4 random_at(std::uint32_t ring, std::uint32_t spoke) const {
        return hashed_floats(pane_.entity, ring, spoke, pane_.index % 1'024, 0);
    }

    glm::vec3 knot(std::uint32_t ring, std::uint32_t spoke) const {
        spoke %= kSpokes;
        const glm::vec4 random = random_at(ring, spoke);
        const float angle = 2 * std::numbers::pi_v<float> * (static_cast<float>(spoke) + 0.3F * random.x) / kSpokes;
        glm::vec3 way{};
        way[(axis_ + 1) % 3] = std::cos(angle);
        way[(axis_ + 2) % 3] = std::sin(angle);
        return centre_ + reach_ * way * (static_cast<float>(1U << ring) / 32 * (1 + 0.3F * random.y));
    }

    void crack(const glm::vec3& from, const glm::vec3& until) {
        const glm::vec3 left = direction_of(cross(normal(), until - from), {}) * (kCrackWidth / 2);
        project({from - left, until - left, until + left, from + left}, {1, 1, 1, 0.8F}, 1.5F * kCrackLift);
    }

    glm::vec3 normal() const {
        glm::vec3 unit{};
        unit[axis_] = 1;
        return unit;
    }

    void project(std::initializer_list<glm::vec3> corners, const glm::vec4& colour, float lift) {
        Polygon outline;
        for (const glm::vec3& corner : corners) outline.corners.push_back({corner});
        if (!(dot(outline.area(), normal()) > 0)) return;
        Box shadow = outline.bounds();
        shadow.low[axis_] = Box{}.high.x;
        shadow.high[axis_] = Box{}.low.x;
        Polygons near;
        for (std::size_t i = 0; i < glass_.size(); ++i) {
            if (boxes_[i].overlaps(shadow)) near.push_back(glass_[i]);
        }
        for (Polygon& polygon : take_inside(near, prism_of(outline, normal()))) {
            for (Vertex& corner : polygon.corners) {
                corner.position += corner.normal * lift;
                corner.colour = colour;
            }
            drawn_.add(polygon);
        }
    }

    const PaneState& pane_;
    bool is_hole_;
    Polygons glass_;
    std::vector<Box> boxes_;
    int axis_ = 0;
    glm::vec3 centre_{};
    glm::vec3 reach_{};
    Geometry drawn_;
};

}  // namespace
}  // namespace client

std::vector<RenderVertex> craze(const PaneState& pane, std::span<const RenderVertex> vertices,
                                std::span<const std::uint32_t> indices) {
    indices = indices.first(indices.size() / 3 * 3);
    if (pane.state == PaneState::State::kIntact || indices.empty() || std::ranges::max(indices) >= vertices.size()) {
        return {};
    }
    const client::Geometry glass{{vertices.begin(), vertices.end()}, {indices.begin(), indices.end()}};
    return client::CrackWeb(pane, glass.triangles(0, {})).draw();
}

}  // namespace crumple
