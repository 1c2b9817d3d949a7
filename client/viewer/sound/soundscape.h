#pragma once

#include <optional>
#include <unordered_map>

#include "client/viewer/sound/mixer.h"
#include "crumple/view.h"

namespace crumple::viewer {

/// Works out from a view what there is to hear.
class Soundscape {
public:
    /// Call it after each update, with the seconds by which the view should have moved on. If it has gone anywhere
    /// else, or stands still, what was playing is cut off. So it is with no view, as in a pause.
    const SoundFrame& listen(const View* view, const Lens& lens, double seconds);

private:
    /// What is known of a vehicle from earlier frames.
    struct Tracked {
        float speed = 0;
        float distance = 0;
        float acceleration = 0;
        float receding = 0;
        bool is_on_loose_ground = false;
        double felt_ground_at = 0;
        double heard_at = 0;
    };

    void cut();
    void list_vehicles(const View& view, double now, float seconds);

    SoundFrame frame_;
    /// In the view's own seconds.
    std::optional<double> last_time_;
    double seconds_still_ = 0;
    std::unordered_map<std::uint32_t, Tracked> tracked_;
};

}  // namespace crumple::viewer
