// Ties a cloth to its frame: what the cloth feels of the frame's motion, and what it is spared.
#include "crumple/cloth.h"

#include <algorithm>
#include <optional>
#include <vector>

#include "client/effects/cloth_solver.h"

namespace crumple {
namespace {

using client::Float4;

/// A longer frame is simulated as this long.
constexpr float kLongestFrame = 0.1F;
constexpr float kSlice = 1.0F / 60;
/// In metres a second. Nothing that is driven changes its velocity by more between two frames.
constexpr float kTeleportSpeed = 30;
/// The cosine of half of 45 degrees, the most that a frame turns between updates without it being a teleport.
constexpr float kTeleportTurn = 0.92F;
constexpr float kStrongestGravity = 2000;

float dot4(Float4 a, Float4 b) { return client::dot(a, b) + a[3] * b[3]; }

struct Frame {
    std::array<double, 3> position = {};
    Float4 rotation = {0, 0, 0, 1};

    /// What is not a usable number in `next` stays as it is here.
    Frame moved_to(const ClothFrame& next) const {
        Frame frame = *this;
        if (std::ranges::all_of(next.position, [](double v) { return std::abs(v) < 1e12; }))
            frame.position = next.position;
        const auto& [x, y, z, w] = next.rotation;
        const Float4 turn = {x, y, z, w};
        if (const float size = std::sqrt(dot4(turn, turn)); size > 1e-6F && size < 1e6F) frame.rotation = turn / size;
        return frame;
    }

    Float4 offset_to(const Frame& other) const {
        const auto along = [&](int axis) { return static_cast<float>(other.position[axis] - position[axis]); };
        return Float4{along(0), along(1), along(2), 0};
    }
};

}  // namespace

class Cloth::Implementation {
public:
    Implementation(const client::ClothMesh& mesh, const Frame& frame, const ClothSettings& settings)
        : solver(mesh, settings, frame.rotation),
          indices(mesh.indices),
          frame_(frame),
          shortest_frame_(0.75F * kSlice / static_cast<float>(settings.substeps)),
          wind_(frame.position[0] * 0.37 + frame.position[2] * 0.23) {
        for (const auto& uv : mesh.uvs) vertices.push_back({.uv = uv});
        fill_vertices();
    }

    void update(float seconds, const ClothFrame& wanted, const ClothWeather& weather) {
        if (seconds > 0) owed_seconds_ += seconds;
        const Frame next = frame_.moved_to(wanted);
        if (owed_seconds_ > kLongestFrame || is_teleport(next)) {
            solver.carry(frame_.rotation, next.rotation);
            frame_ = next;
            velocity_.reset();
            if (owed_seconds_ >= shortest_frame_) advance(std::min(owed_seconds_, kLongestFrame), weather);
        } else if (owed_seconds_ >= shortest_frame_) {
            const Float4 velocity = frame_.offset_to(next) / owed_seconds_;
            if (velocity_) solver.add_velocity(*velocity_ - velocity);
            frame_ = next;
            velocity_ = velocity;
            advance(owed_seconds_, weather);
        }
        fill_vertices();
    }

    client::ClothSolver solver;
    std::vector<std::uint32_t> indices;
    std::vector<ClothVertex> vertices;

private:
    bool is_teleport(const Frame& next) const {
        // With no velocity to go by, anything up to the simulation's speed limit could be steady motion.
        constexpr float kFastestSteady = 500;
        const Float4 surprise = frame_.offset_to(next) - velocity_.value_or(Float4{}) * owed_seconds_;
        const float allowed = (velocity_ ? kTeleportSpeed : kFastestSteady) * std::max(owed_seconds_, shortest_frame_);
        return client::length(surprise) > allowed || std::abs(dot4(frame_.rotation, next.rotation)) < kTeleportTurn;
    }

    void advance(float seconds, const ClothWeather& weather) {
        const client::ClothSolver::Surroundings surroundings{
            client::limited(client::to_float4(weather.gravity), kStrongestGravity), velocity_.value_or(Float4{}),
            frame_.rotation};
        const int slices = std::max(1, static_cast<int>(std::lround(seconds / kSlice)));
        const float slice = seconds / static_cast<float>(slices);
        for (int left = slices; left > 0; --left) {
            wind_.advance(slice, weather);
            solver.advance(slice, 1 / static_cast<float>(left), surroundings, wind_);
        }
        owed_seconds_ = 0;
    }

    void fill_vertices() {
        for (std::size_t i = 0; i < vertices.size(); ++i) {
            vertices[i].position = client::to_array(solver.positions()[i]);
            vertices[i].normal = client::to_array(solver.normal(i));
        }
    }

    Frame frame_;
    /// Of the frame. It is unknown after a teleport, and the next is then taken up without a jolt.
    std::optional<Float4> velocity_ = Float4{};
    /// Shorter frames add up, since a tiny step would turn the slightest correction into a great speed.
    float shortest_frame_;
    float owed_seconds_ = 0;
    client::Wind wind_;
};

Cloth::Cloth(const ClothGrid& grid, const ClothFrame& frame, const ClothSettings& settings)
    : implementation_(std::make_unique<Implementation>(client::make_cloth_mesh(grid, settings), Frame{}.moved_to(frame),
                                                       settings)) {}

Cloth::Cloth(Cloth&& other) noexcept = default;
Cloth& Cloth::operator=(Cloth&& other) noexcept = default;
Cloth::~Cloth() = default;

void Cloth::update(float seconds, const ClothFrame& frame, const ClothWeather& weather) {
    implementation_->update(seconds, frame, weather);
}

void Cloth::pin(std::uint32_t particle, const std::array<float, 3>& point) {
    implementation_->solver.pin(particle, client::to_float4(point));
}

void Cloth::release(std::uint32_t particle) { implementation_->solver.release(particle); }
std::span<const ClothVertex> Cloth::vertices() const { return implementation_->vertices; }
std::span<const std::uint32_t> Cloth::indices() const { return implementation_->indices; }

}  // namespace crumple
