#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>

// Cloth, glass, rope, debris and dust, ready to draw. They are for looks only, and never affect the simulation.

namespace crumple {

namespace client {
class EffectsExchange;
}

/// In the world's axes, relative to its mesh's origin.
struct EffectVertex {
    std::array<float, 3> position;
    std::array<float, 3> normal;
    /// From 0 to 1 across cloth and panes. On a rope, u goes once around and v counts circumferences along it.
    std::array<float, 2> uv;
    /// Red, green and blue in sRGB, then opacity, which falls as something fades away.
    std::array<std::uint8_t, 4> colour;
};

enum class EffectMaterial : std::uint8_t {
    /// Opaque. Draw both sides.
    kCloth,
    /// What is left in a damaged pane's frame. Blend it, and draw both sides.
    kGlass,
    /// Thin bright strips just off the glass. Blend them, and draw both sides.
    kCrack,
    /// Glass that is falling or lying. Blend it, and draw both sides.
    kShard,
    /// An opaque tube.
    kRope,
    /// Solid pieces, which are opaque until they fade.
    kDebris,
};

/// A run of a frame's triangles, anticlockwise seen from the side that their normals face.
struct EffectMesh {
    EffectMaterial material = EffectMaterial::kCloth;
    /// What it belongs to, or came from.
    std::uint32_t entity = 0;
    std::array<double, 3> origin{};
    std::uint32_t first_vertex = 0;
    std::uint32_t vertex_count = 0;
    /// Its indices count from `first_vertex`.
    std::uint32_t first_index = 0;
    std::uint32_t index_count = 0;
};

/// A soft ball of dust, which grows and fades from frame to frame.
struct DustPuff {
    std::array<double, 3> position{};
    float radius = 0;
    /// In seconds.
    float age = 0;
    /// As a vertex's.
    std::array<std::uint8_t, 4> colour{};
};

/// A breakable's glass group that its body still carries, but which is cracked and so is among the meshes.
/// Leave it out when you draw the body.
struct CrackedPane {
    std::uint32_t entity = 0;
    std::uint32_t body = 0;
    std::uint32_t group = 0;
};

/// All the effects of one moment.
struct EffectsFrame {
    /// It rises with each frame. 0 is the empty frame before the first.
    std::uint64_t number = 0;
    /// The server's tick that it shows.
    double tick = 0;
    std::span<const EffectMesh> meshes;
    std::span<const EffectVertex> vertices;
    std::span<const std::uint32_t> indices;
    std::span<const DustPuff> dust;
    std::span<const CrackedPane> cracked_panes;
};

/// Where effects are seen from. Far ones have less detail, as far terrain has, and those out of sight sleep.
struct Viewpoint {
    std::array<double, 3> position{};
    /// Of any length. With none, it sees all around.
    std::array<float, 3> forward{};
    /// The angle between opposite corners of the picture, in radians.
    float field_of_view = 2;
};

struct EffectsSettings {
    /// Multiplies the distances at which detail drops. From 0.01 to 100.
    float detail = 1;
    /// How many hits on glass are worked out in a frame; the rest wait. From 1 to 1,000.
    std::uint32_t breaks_per_frame = 4;
    /// How many panes keep all their cracks. The least important of any more look broken in a simpler way.
    /// From 10 to 1,000.
    std::uint32_t broken_panes = 32;
};

/// The way to a client's or a playback's effects. Copies lead to the same ones, and may outlive the client.
///
/// The client's `update` computes a frame while another thread reads the one before, and neither waits for the other.
class Effects {
public:
    explicit Effects(std::shared_ptr<client::EffectsExchange> exchange);

    /// The newest finished frame, which stays as it is until the next call. One thread at a time may call this.
    const EffectsFrame& latest();

    /// Any thread may call these two. With no viewpoint, all effects are awake and in full detail.
    void set_viewpoint(const std::optional<Viewpoint>& viewpoint);
    /// Throws InputError, naming the value, for one outside its range.
    void set_settings(const EffectsSettings& settings);

private:
    std::shared_ptr<client::EffectsExchange> exchange_;
};

}  // namespace crumple
