#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <span>

namespace crumple {

/// How cloth behaves. The defaults suit a flag.
struct ClothSettings {
    /// Kilograms for each square metre.
    float density = 0.12F;
    /// How far an edge gives, in metres for each newton; 0 is as stiff as the solver can make it. These mean the same
    /// at any step.
    float stretch_compliance = 0;
    float shear_compliance = 0.2F;
    float bend_compliance = 5;
    /// Motion falls by a factor of e in 1 / damping seconds.
    float damping = 0.5F;
    /// Air's drag coefficients across the surface and along it.
    float drag = 1.2F;
    float skin_drag = 0.12F;
    /// Steps in each sixtieth of a second, from 1 to 64. Air faster than 5 m/s takes more, up to five times as many.
    int substeps = 6;
    /// Scales each correction, from 1 to 1.7. More converges faster.
    float over_relaxation = 1.55F;
    /// In metres a second, relative to the cloth's frame.
    float max_speed = 100;
    /// How far it stays from what it lies on, in metres, and how it grips there.
    float thickness = 0.02F;
    float friction = 0.5F;
    /// Whether its folds keep out of each other.
    bool self_collision = false;
};

/// A rectangle whose corner is its frame's origin. It reaches along +X and hangs down -Y.
/// Particle `row * columns + column` is also the vertex of that index.
struct ClothGrid {
    enum class Pins : std::uint8_t { kNone, kFirstColumn, kFirstRow };

    float width = 1.5F;
    float height = 1;
    /// From 2 to 256 each.
    int columns = 16;
    int rows = 12;
    Pins pins = Pins::kFirstColumn;
};

/// Where the thing that holds the cloth stands in the world.
struct ClothFrame {
    std::array<double, 3> position = {0, 0, 0};
    /// x, y, z, w.
    std::array<float, 4> rotation = {0, 0, 0, 1};
};

/// In the world's axes.
struct ClothWeather {
    std::array<float, 3> gravity = {0, -9.81F, 0};
    std::array<float, 3> wind = {0, 0, 0};
    /// How much the wind varies, as a share of its speed, from 0 to 1.
    float gusts = 0.4F;
};

/// In the world's axes, relative to the position of the latest ClothFrame.
struct ClothVertex {
    std::array<float, 3> position;
    std::array<float, 3> normal;
    std::array<float, 2> uv;
};

/// Cloth for looks only: it never affects the simulation. One thread at a time may use it.
class Cloth {
public:
    /// Throws InputError, naming the value, for one outside its range.
    explicit Cloth(const ClothGrid& grid, const ClothFrame& frame = {}, const ClothSettings& settings = {});
    Cloth(Cloth&& other) noexcept;
    Cloth& operator=(Cloth&& other) noexcept;
    ~Cloth();

    /// Moves on by `seconds`, while the frame, and the pins with it, move to `frame`. It allocates nothing.
    /// After a teleport or a long frame, the cloth is carried along as it hangs. Any numbers are safe to pass.
    void update(float seconds, const ClothFrame& frame, const ClothWeather& weather = {});

    /// Holds a particle at this point of the frame. It gets there during the next update.
    /// Both throw InputError if there is no such particle.
    void pin(std::uint32_t particle, const std::array<float, 3>& point);
    void release(std::uint32_t particle);

    /// Both stay at the same address for the cloth's life.
    std::span<const ClothVertex> vertices() const;
    /// Three for each triangle, anticlockwise seen from the side that the normals face.
    std::span<const std::uint32_t> indices() const;

private:
    class Implementation;
    std::unique_ptr<Implementation> implementation_;
};

}  // namespace crumple
