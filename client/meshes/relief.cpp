#include "client/meshes/relief.h"

#include <algorithm>
#include <limits>
#include <unordered_map>
#include <utility>

#include "client/math/from_fixed.h"

namespace crumple::client {
namespace {

class ReliefBuilder {
public:
    ReliefBuilder(const Polygons& flat, const glm::vec3& normal) : normal_(normal) {
        std::vector<std::uint32_t> ring;
        for (const Polygon& polygon : flat) {
            ring.clear();
            for (const Vertex& corner : polygon.corners) ring.push_back(weld(corner.position));
            for (std::size_t i = 2; i < ring.size(); ++i) {
                if (ring[0] == ring[i - 1] || ring[0] == ring[i] || ring[i - 1] == ring[i]) continue;
                set(relief_.triangles.size(), {ring[0], ring[i - 1], ring[i]});
            }
        }
        for (const Triangle& triangle : relief_.triangles) {
            area_ += area_of(triangle);
            for (std::size_t i = 0; i < 3; ++i) {
                const Edge edge{triangle[i], triangle[(i + 1) % 3]};
                if (!owners_.contains(key_of({edge.second, edge.first}))) rim_.push_back(edge);
            }
        }
    }

    void scatter(int count, float spacing, sim::Random& random) {
        const auto first = std::ssize(relief_.points);
        for (int dart = 0; dart < 4 * count && std::ssize(relief_.margins) < count && area_ > 0; ++dart) {
            std::size_t index = 0;
            float left = area_ * float_of(random.fraction());
            while (index + 1 < relief_.triangles.size() && (left -= area_of(relief_.triangles[index])) > 0) ++index;
            const auto [a, b, c] = relief_.triangles[index];
            glm::vec2 share{float_of(random.fraction()), float_of(random.fraction())};
            if (share.x + share.y > 1) share = 1.0F - share;
            const glm::vec3 point = at(a) + (at(b) - at(a)) * share.x + (at(c) - at(a)) * share.y;

            const auto crowds = [&](const glm::vec3& other) { return distance(other, point) < 0.55F * spacing; };
            const float margin = margin_of(point);
            if (margin < 0.15F * spacing || std::any_of(relief_.points.begin() + first, relief_.points.end(), crowds)) {
                continue;
            }
            const auto added = static_cast<std::uint32_t>(relief_.points.size());
            relief_.points.push_back(point);
            relief_.margins.push_back(margin);
            set(index, {a, b, added});
            set(relief_.triangles.size(), {b, c, added});
            set(relief_.triangles.size(), {c, a, added});
        }
    }

    /// Lawson's flips. They are counted, since rounding could make a few of them undo each other for ever.
    Relief finish() && {
        std::vector<Edge> doubtful;
        for (const Triangle& triangle : relief_.triangles) {
            for (std::size_t i = 0; i < 3; ++i) {
                if (triangle[i] < triangle[(i + 1) % 3]) doubtful.emplace_back(triangle[i], triangle[(i + 1) % 3]);
            }
        }
        for (std::size_t flips = 32 * relief_.triangles.size(); flips > 0 && !doubtful.empty();) {
            const auto [a, b] = doubtful.back();
            doubtful.pop_back();
            const auto left = owners_.find(key_of({a, b}));
            const auto right = owners_.find(key_of({b, a}));
            if (left == owners_.end() || right == owners_.end()) continue;
            const std::array indices{left->second, right->second};
            const std::uint32_t c = third_corner(indices[0], a, b);
            const std::uint32_t d = third_corner(indices[1], a, b);
            if (c == d || owners_.contains(key_of({c, d})) || !should_flip(at(a), at(b), at(c), at(d))) continue;
            owners_.erase(left);
            owners_.erase(right);
            set(indices[0], {a, d, c});
            set(indices[1], {b, c, d});
            doubtful.insert(doubtful.end(), {{a, d}, {d, b}, {b, c}, {c, a}});
            --flips;
        }
        return std::move(relief_);
    }

private:
    using Triangle = std::array<std::uint32_t, 3>;
    using Edge = std::pair<std::uint32_t, std::uint32_t>;

    static std::uint64_t key_of(const Edge& edge) { return std::uint64_t{edge.first} << 32U | edge.second; }
    const glm::vec3& at(std::uint32_t point) const { return relief_.points[point]; }

    std::uint32_t weld(const glm::vec3& point) {
        constexpr float kSame = 2e-5F;
        const auto is_same = [&](const glm::vec3& other) { return dot(other - point, other - point) < kSame * kSame; };
        const auto index = std::ranges::find_if(relief_.points, is_same) - relief_.points.begin();
        if (index == std::ssize(relief_.points)) relief_.points.push_back(point);
        return static_cast<std::uint32_t>(index);
    }

    void set(std::size_t index, const Triangle& triangle) {
        if (index == relief_.triangles.size()) relief_.triangles.emplace_back();
        relief_.triangles[index] = triangle;
        for (std::size_t i = 0; i < 3; ++i) owners_[key_of({triangle[i], triangle[(i + 1) % 3]})] = index;
    }

    std::uint32_t third_corner(std::size_t index, std::uint32_t a, std::uint32_t b) const {
        const Triangle& triangle = relief_.triangles[index];
        return *std::ranges::find_if(triangle, [&](std::uint32_t corner) { return corner != a && corner != b; });
    }

    float area_of(const Triangle& triangle) const {
        return dot(cross(at(triangle[1]) - at(triangle[0]), at(triangle[2]) - at(triangle[0])), normal_) / 2;
    }

    float margin_of(const glm::vec3& point) const {
        float least = std::numeric_limits<float>::max();
        for (const auto& [from, until] : rim_) {
            const glm::vec3 along = at(until) - at(from);
            const float share = std::clamp(dot(point - at(from), along) / dot(along, along), 0.0F, 1.0F);
            least = std::min(least, distance(point, at(from) + along * share));
        }
        return least;
    }

    /// Whether the angles at c and d, which face the edge from a to b, add up to more than half a turn: then the sine
    /// of their sum, sin C cos D + cos C sin D, is negative.
    bool should_flip(const glm::vec3& a, const glm::vec3& b, const glm::vec3& c, const glm::vec3& d) const {
        const float first = dot(cross(a - c, b - c), normal_) * dot(b - d, a - d);
        const float second = dot(a - c, b - c) * dot(cross(b - d, a - d), normal_);
        return first + second < -1e-3F * (std::abs(first) + std::abs(second));
    }

    glm::vec3 normal_;
    Relief relief_;
    float area_ = 0;
    std::vector<Edge> rim_;
    /// The triangle on the left of each edge.
    std::unordered_map<std::uint64_t, std::size_t> owners_;
};

}  // namespace

Relief relief_of(const Polygons& flat, const glm::vec3& normal, int count, float spacing, sim::Random& random) {
    ReliefBuilder builder(flat, normal);
    builder.scatter(count, spacing, random);
    return std::move(builder).finish();
}

}  // namespace crumple::client
