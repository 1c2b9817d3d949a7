// Most bodies sleep and wake with everything that they touch. In a heap of a thousand pieces that would be never and
// always, so each piece of rubble sleeps as soon as it is still, and is then as fixed as the ground to those around it.
// It wakes before anything could move it: when what it touches moves or has gone, or a blow is on its way through the
// heap. Whatever else is awake keeps awake the rubble that it touches.
#pragma once

#include <vector>

#include "sim/dynamics/body_manager.h"

namespace crumple::sim {

class RubbleWaker {
public:
    explicit RubbleWaker(BodyManager& manager) : manager_(manager) {}

    /// Once the awake bodies' contacts are up to date. Returns whether it woke any.
    bool wake_disturbed();

private:
    /// Some bodies in a row, each of which has run into the next and goes on with it.
    struct Blow {
        const Body* front = nullptr;
        Mass mass;
        Velocity velocity;
        /// At which it counts as closing on whatever it touches.
        Speed least_speed;
    };

    void wake(Body& body);
    /// For one whose neighbour moves.
    void stir(Body& body);
    void pass_on(const Blow& blow);

    BodyManager& manager_;
    std::vector<std::uint32_t> awake_;
    std::vector<Blow> blows_;
    /// By slot: the fastest that a blow has left each body. The slots that are not 0 are in `struck_`.
    std::vector<Speed> speeds_;
    std::vector<std::uint32_t> struck_;
    bool has_woken_any_ = false;
};

}  // namespace crumple::sim
