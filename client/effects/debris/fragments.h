#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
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
    float mass = 0;
    /// Of a breakable's debris.
    std::optional<std::uint16_t> group;
    /// It must outlast the fragment.
    std::string_view surface = "glass";

    /// Adds a convex polygon of the corners from `first` on.
    void close_face(std::size_t first);
};

/// A fragment bounces off something.
struct FragmentContact {
    Place place;
    /// Out of what it has met.
    glm::vec3 normal;
    float speed;
    float impulse;
    std::uint32_t entity;
    std::optional<std::uint16_t> group;
    std::string_view surface;
    /// As in ColliderBody.
    std::uint32_t other_body;
    std::uint16_t other_part;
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
    /// Of the last update: for each burst, the hardest contact that any of its fragments has had.
    struct Contacts {
        FragmentContact hardest;
        std::uint32_t count = 0;
        /// Of them all.
        float impulse = 0;
    };
    std::span<const Contacts> contacts() const { return contacts_; }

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
        float mass;
        std::optional<std::uint16_t> group;
        std::string_view surface;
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

    void move(Burst& burst, float seconds, glm::vec3 gravity, Obstacles* obstacles);
    static void collide(Piece& piece, const Burst& burst, const Colliders::Shape& shape, float seconds,
                        Contacts& contacts);

    std::vector<Burst> bursts_;
    std::vector<Contacts> contacts_;
};

}  // namespace crumple::client
