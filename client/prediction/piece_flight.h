#pragma once

#include <array>

#include "client/prediction/smoother.h"
#include "sim/dynamics/body_def.h"

namespace crumple::client {

/// A pose and its rates.
struct Course {
    sim::Pose pose;
    std::array<float, 3> velocity{};
    std::array<float, 3> spin{};

    /// In a straight line. The time may be negative.
    Course after(double seconds) const;
    /// Without any motion against `up`, for where nothing is known of the ground.
    Course level(const std::array<double, 3>& up) const;
    /// The same motion, for another point of the body.
    Course shifted(const sim::Offset& local) const { return {{pose.to_world(local), pose.rotation}, velocity, spin}; }
};

/// Where one predicted piece is shown. It follows one course after another, and glides over every jump between them.
class PieceFlight {
public:
    enum class Guide : std::uint8_t {
        /// Nothing yet: it has only just come off.
        kNone,
        kForecast,
        /// The server has moved it to a body that is not shown yet, so it keeps going as it was.
        kCoasting,
        /// The body that carries it in the server's picture, which is at rest or moves.
        kFixedBody,
        kLooseBody,
    };

    /// All poses are of the piece's centre.
    explicit PieceFlight(const Course& start) : path_(start), shown_(start.pose) {}

    /// `has_jumped` says that the course does not go on from the last one, though its guide may be the same. `up` is a
    /// unit vector, or zero.
    void follow(Guide guide, const Course& course, bool has_jumped, double seconds, const std::array<double, 3>& up);
    void coast(double seconds, const std::array<double, 3>& up);
    /// For a part of it, whose centre is this far from its own.
    PieceFlight part_at(const sim::Offset& local) const;

    Guide guide() const { return guide_; }
    Course shown() const { return {shown_, path_.velocity, path_.spin}; }
    /// Whether it is shown so near to a pose that no eye could tell.
    bool is_at(const sim::Pose& pose) const;

private:
    Guide guide_ = Guide::kNone;
    Course path_;
    Smoother smoother_;
    sim::Pose shown_;
    /// Where it began its glide to the server's picture.
    sim::WorldPoint glide_start_;
    /// Whether `shown_` is the path with the smoother's offset, and nothing else.
    bool is_on_spring_ = false;
};

}  // namespace crumple::client
