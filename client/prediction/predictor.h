#pragma once

#include "client/prediction/forecast.h"
#include "client/prediction/predicted_dents.h"
#include "client/prediction/predicted_pieces.h"
#include "client/prediction/shown_pose.h"
#include "client/prediction/smoother.h"

namespace crumple::client {

/// Shows the player's seat, the actors near it and what they hit where the Forecast has them, ahead of the rest of the
/// picture. Each body glides between the two, and over corrections.
class Predictor {
public:
    Predictor(const sim::WorldSettings& settings, sim::EntityId seat)
        : tick_rate_(settings.tick_rate), forecast_(settings, seat) {}

    Forecast& forecast() { return forecast_; }
    const PredictedPieces& pieces() const { return pieces_; }

    /// Moves on to a tick. Throws InputError for an asset that cannot be simulated.
    void update(double tick, const Forecast::InputAt& input_at, const sim::Structure& structure,
                const ShownScene& scene);
    /// Call it once after each update.
    void show(const BorrowBody& borrow, const sim::Structure& structure, ShownScene& scene);

    /// How far the last owner state moved the player's own body, in metres, before smoothing.
    double correction() const { return correction_; }
    bool is_predicting() const { return predicted_.contains(forecast_.own_body()); }
    double tick() const { return tick_; }

private:
    struct Followed {
        Smoother smoother;
        /// The forecast pose that was last shown, if it was one.
        std::optional<sim::Pose> predicted;
        std::vector<float> wheel_rolls;
        /// Where the server's picture has its pivot in this update, and where it is shown.
        sim::Pose sampled;
        sim::Pose shown;
        /// Where it was last shown by the forecast.
        std::optional<sim::WorldPoint> glide_start;
    };

    void show_bodies(const BorrowBody& borrow);
    /// Returns whether it must be followed further.
    bool show_body(sim::BodyId id, Followed& followed, Body& body);
    void show_part(sim::BodyId id, const Followed& carrier, Body& body);
    void show_motion(sim::BodyId id, const Forecast::Predicted& predicted, Followed& followed, Body& body) const;

    double tick_rate_;
    Forecast forecast_;
    double tick_ = 0;
    double seconds_passed_ = 0;
    double correction_ = 0;
    bool has_rewound_ = false;
    std::array<double, 3> up_{};
    Forecast::Bodies predicted_;
    /// For the same tick, from before this update's rewind.
    Forecast::Bodies superseded_;
    std::map<sim::BodyId, Followed> followed_;
    PredictedPieces pieces_;
    PredictedDents dents_;
};

}  // namespace crumple::client
