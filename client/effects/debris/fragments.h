#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "client/effects/common/colliders.h"
#include "client/effects/common/frame_builder.h"

namespace crumple::client {

/// A shard or a piece of debris as it comes loose.
struct Fragment {
    struct Corner {
        glm::vec3 position = {};
        glm::vec3 normal = {};
        std::array<float, 2> uv = {};
    };

    EffectMaterial material = EffectMaterial::kDebris;
    std::uint32_t entity = 0;
    Colour colour = {};
    /// Of its corners.
    Frame frame;
    std::vector<Corner> corners;
    /// Three for each triangle.
    std::vector<std::uint32_t> indices;
    glm::vec3 velocity = {};
    glm::vec3 spin = {};

    /// Adds a convex polygon of the corners from `first` on.
    void close_face(std::size_t first);
};

/// Small things that fall, bounce, lie down and fade. They push nothing, not even each other. Only `add` allocates.
class Fragments {
public:
    /// The oldest go to make room for any more.
    static constexpr std::size_t kMaxFragments = 4'096;
    static constexpr float kSecondsToLive = 7;

    void add(const Fragment& fragment);

    void update(float seconds, glm::vec3 gravity, Obstacles* obstacles);
    void draw(FrameBuilder& builder) const;

    std::size_t size() const;

private:
    struct Piece {
        /// Of the middle of its corners, relative to its burst's origin.
        glm::vec3 position;
        glm::quat rotation;
        glm::vec3 velocity;
        glm::vec3 spin;
        /// The normal of its largest triangle, which it comes to lie on.
        glm::vec3 flat_side;
        float radius;
        std::uint32_t first_corner;
        std::uint32_t corner_count;
        Colour colour;
        bool is_resting = false;
    };

    /// Those that came off one entity in one frame, which look for colliders together.
    struct Burst {
        EffectMaterial material;
        std::uint32_t entity;
        Place origin;
        float age = 0;
        std::vector<Piece> pieces;
        std::vector<Fragment::Corner> corners;
        std::vector<std::uint32_t> indices;
    };

    static void move(Burst& burst, float seconds, glm::vec3 gravity, Obstacles* obstacles);
    static void collide(Piece& piece, const Burst& burst, const Colliders::Shape& shape, float seconds);

    std::vector<Burst> bursts_;
};

}  // namespace crumple::client
