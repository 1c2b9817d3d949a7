#pragma once

#include <map>

#include "client/prediction/forecast.h"

namespace crumple::client {

/// Shows the dents of predicted bodies as the Forecast has them, until the server's picture has caught up. A new dent
/// shows at once, and a correction by degrees.
class PredictedDents {
public:
    /// Once in each frame, while the forecast still has that frame's hits.
    void show(const Forecast& forecast, const Forecast::Bodies& predicted, double seconds, ShownScene& scene);

private:
    struct Dented {
        /// Only its lattice counts.
        sim::DentRecord shown;
        /// The forecast has a new dent, which is not eased in.
        bool is_fresh = false;
        double seconds_to_wait = 0;
    };

    void note_hit(const Forecast::ForeseenHit& foreseen, const ShownScene& scene);

    std::map<sim::BodyId, Dented> bodies_;
};

}  // namespace crumple::client
