#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

// A point in an entity's frame is where it would be on the entity's shapes: undented, unbroken and with its wheels at
// rest. Every mesh is in that frame.

namespace crumple {

struct RenderVertex {
    std::array<float, 3> position{};
    /// Of unit length.
    std::array<float, 3> normal{};
    /// (0, 0) is the image's top left corner. On a mesh made from a collision shape, it is metres along the face.
    std::array<float, 2> uv{};
    /// Linear red, green, blue and alpha, which multiply the material's.
    std::array<float, 4> colour{1, 1, 1, 1};
};

/// What a crash has done to the bodywork at a vertex. Each is from 0 to 1.
struct VertexDamage {
    /// How crumpled it is, for blending in a normal map of wrinkles, or dirt.
    float crease = 0;
    /// The share of its paint that is gone.
    float scrape = 0;
};

/// Meshes, materials and images have ids from 1, which a view never reuses. Only a mesh ever changes.
struct RenderMesh {
    std::uint32_t id = 0;
    /// From 1. It rises whenever the vertices change, as a dent makes them. The indices and both counts never change.
    std::uint32_t revision = 0;
    std::uint32_t material = 0;
    /// The source's name for the node that it came from, if it came from a model.
    std::string_view node;
    std::span<const RenderVertex> vertices;
    /// Three for each triangle, anticlockwise from outside.
    std::span<const std::uint32_t> indices;
    /// Only for a collider: two for each line of its outline.
    std::span<const std::uint32_t> edges;
    /// The corners of a box around the vertices.
    std::array<float, 3> low{};
    std::array<float, 3> high{};
    /// One for each vertex of a dented mesh. Empty for any other.
    std::span<const VertexDamage> damage;
};

struct RenderMaterial {
    /// What a texture shows beyond its edges.
    enum class Wrap : std::uint8_t { kRepeat, kClamp, kMirror };

    std::uint32_t id = 0;
    /// The source's name for it. Where there is no look, it is a surface's name, such as "brick" or "asphalt", or on a
    /// vehicle one of "paint", "glass", "trim", "lining", "tyre", "metal", "headlight" and "tail_light".
    /// What lies on a cracked window or a broken lamp is "crack".
    std::string_view name;
    /// Linear red, green, blue and alpha.
    std::array<float, 4> colour{1, 1, 1, 1};
    /// The texture that multiplies the colour, or 0.
    std::uint32_t image = 0;
    /// From 0, a mirror, to 1.
    float roughness = 0.8F;
    bool transparent = false;
    bool double_sided = false;
    /// It is for faces that a break has uncovered.
    bool interior = false;
    /// Draw nothing where the alpha of colour, image and vertex together is below this. Unless the material is
    /// `transparent`, the rest is opaque.
    float alpha_cutoff = 0;
    Wrap wrap_u = Wrap::kRepeat;
    Wrap wrap_v = Wrap::kRepeat;
};

/// An sRGB image file, not decoded.
struct RenderImage {
    std::uint32_t id = 0;
    /// Such as "image/png", "image/jpeg" or "image/webp".
    std::string_view media_type;
    std::span<const std::uint8_t> bytes;
};

/// One mesh at one place. A point `p` of the mesh is at `position + rotation * p` in the world.
struct Drawable {
    enum class Kind : std::uint8_t {
        /// A plain body, a level's node, what never comes off a vehicle, or all of an untouched breakable.
        kBody,
        /// A breakable's group: a piece.
        kGroup,
        /// A door, bumper, window or the like, on its body or off it.
        kPart,
        kWheel,
        /// Only among colliders: the blocks that follow a body's dents, and a sensor.
        kDentedBlocks,
        kSensor,
        /// Its surface, whose revision rises each frame if it has waves.
        kWater,
    };
    /// The `body` of water.
    static constexpr std::uint32_t kNoBody = 0xffffffff;

    std::uint32_t mesh = 0;
    std::uint32_t material = 0;
    std::uint32_t entity = 0;
    std::uint32_t body = 0;
    Kind kind = Kind::kBody;
    /// Of the group, part or wheel. A group's name may be empty.
    std::uint32_t index = 0;
    std::string_view name;
    /// A group that has taken damage, a cracked pane or window, a broken lamp, or a wheel whose tyre has burst.
    bool damaged = false;
    /// Linear red, green and blue, which multiply the material's.
    std::array<float, 3> tint{1, 1, 1};
    std::array<double, 3> position{};
    /// x, y, z, w.
    std::array<float, 4> rotation{0, 0, 0, 1};
};

/// How a body is dented, in its entity's frame.
struct DentLattice {
    std::uint32_t entity = 0;
    std::uint32_t body = 0;
    /// It rises whenever the offsets change.
    std::uint32_t revision = 0;
    std::array<float, 3> origin{};
    std::array<float, 3> cell_size{1, 1, 1};
    std::array<std::uint32_t, 3> cells{1, 1, 1};
    /// How far each node has moved, with X running fastest, then Y. Empty while there is no dent.
    std::span<const std::array<float, 3>> offsets;
    /// It picks the creases, and is the same on every client.
    std::uint32_t seed = 0;
};

/// Moves the vertices' positions and turns their normals, as collision follows the lattice. A lattice whose numbers
/// do not fit together changes nothing.
void deform(const DentLattice& lattice, std::span<RenderVertex> vertices);

/// In place of deform(): dents the vertices and folds them where the metal is crushed, as the view does to its own
/// meshes. Normals turn with the triangles that `indices` lists. `damage` gets one for each vertex, and may be empty.
/// A lattice with over 32 cells along an axis, which no view has, changes nothing.
void crease(const DentLattice& lattice, std::span<RenderVertex> vertices, std::span<const std::uint32_t> indices,
            std::span<VertexDamage> damage = {});

/// A region of a dentable body whose damage the server reports.
struct ZoneState {
    std::uint32_t entity = 0;
    std::uint32_t body = 0;
    std::string_view name;
    /// In the entity's frame.
    std::array<float, 3> low{};
    std::array<float, 3> high{};
    /// Of its deepest dent.
    float depth = 0;
    /// From 0 up to `levels`.
    std::uint32_t level = 0;
    std::uint32_t levels = 0;
};

/// Two neighbouring groups of one body. How worn their bond is, only the server knows.
struct BondLine {
    std::uint32_t entity = 0;
    std::uint32_t body = 0;
    std::array<std::uint32_t, 2> groups{};
    /// The middle of each, in the world.
    std::array<std::array<double, 3>, 2> ends{};
    /// Square metres.
    float area = 0;
};

/// A bond of an anchored structure, and how near to failing the structure's own weight brings it.
struct StressLine {
    enum class Mode : std::uint8_t { kTension, kCompression, kShear };

    /// Of the two pieces. For a footing, both are the piece that stands on it.
    std::array<std::uint32_t, 2> entities{};
    std::array<std::uint32_t, 2> groups{};
    /// The middle of each piece, in the world. A footing's second end is its own middle.
    std::array<std::array<double, 3>, 2> ends{};
    /// Its stress over its strength when new, in the mode that is nearest to failing.
    float load = 0;
    Mode mode = Mode::kTension;
};

/// A glass group of a breakable, or a window or lamp of a dentable body.
struct PaneState {
    enum class State : std::uint8_t { kIntact, kCracked, kOpen };

    std::uint32_t entity = 0;
    std::uint32_t body = 0;
    /// kGroup or kPart, as its drawables have.
    Drawable::Kind kind = Drawable::Kind::kGroup;
    std::uint32_t index = 0;
    std::string_view name;
    State state = State::kIntact;
    /// In the entity's frame: a box around it, and where it was hit.
    std::array<float, 3> low{};
    std::array<float, 3> high{};
    std::span<const std::array<float, 3>> hits;
};

/// Triangles to blend over a window's or a lamp's mesh, once that has been dented: a web of cracks if its state is
/// kCracked, and a dark hole if it is kOpen. They have three vertices each, whose colours are all that they need.
std::vector<RenderVertex> craze(const PaneState& pane, std::span<const RenderVertex> vertices,
                                std::span<const std::uint32_t> indices);

struct WheelView {
    std::uint32_t entity = 0;
    /// Front left, front right, then the next axle.
    std::uint32_t index = 0;
    /// Of its centre, in the world. It rolls about its X.
    std::array<double, 3> position{};
    std::array<float, 4> rotation{0, 0, 0, 1};
    float radius = 0;
    float width = 0;
    /// Once it is not, the pose is its empty hub's, and the wheel is a body of its own.
    bool attached = true;
    bool contact = false;
    /// How fast the tread slides over still ground, forward and to the left. Both are 0 without contact.
    float slip = 0;
    float side_slip = 0;
    /// As in Wheel.
    float steer = 0;
    float roll = 0;
    float drop = 0;
    float spin = 0;
    /// Its tyre is flat, so on the ground its centre is a fifth of its radius lower.
    bool burst = false;
};

struct VehicleView {
    std::uint32_t entity = 0;
    /// The chassis.
    std::uint32_t body = 0;
    /// Forward.
    float speed = 0;
    /// The gear is -1 for reverse. Unless `engine_is_exact`, both are worked out from the wheels' spin.
    float engine_rpm = 0;
    std::int32_t gear = 0;
    bool engine_is_exact = false;
    /// The mean of its zones' depths, each as a share of its last level's: from 0 to 1.
    float damage = 0;
    std::span<const WheelView> wheels;
    /// By damage or a command. `engine_rpm` is then 0.
    bool engine_stopped = false;
};

/// At a level offset `p` from its water's position, and `t` seconds after tick 0, it lifts the surface by
/// `height / 2 * sin(2 pi * (dot(p, direction) / length - t / period))`.
struct WaterWave {
    float height = 0;
    float length = 0;
    float period = 0;
    /// In the world's axes.
    std::array<float, 3> direction{};
};

struct WaterView {
    std::uint32_t entity = 0;
    /// Of the middle of its surface.
    std::array<double, 3> position{};
    std::array<float, 4> rotation{0, 0, 0, 1};
    /// Y is the depth.
    std::array<float, 3> size{};
    std::array<float, 3> current{};
    /// sRGB red, green and blue.
    std::array<std::uint8_t, 3> colour{};
    std::span<const WaterWave> waves;
};

/// An item of the world's key-value data.
struct DataItem {
    std::string_view key;
    std::string_view value;
};

}  // namespace crumple
