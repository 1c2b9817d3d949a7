#pragma once

#include "client/viewer/sound/signals.h"

namespace crumple::viewer {

/// A sound that dies away by itself, as a struck thing's modes and two bands of noise. Levels are amplitudes a few
/// metres away, where 1 is as much as a loudspeaker can give. Each `decay` is the seconds in which it falls by a factor
/// of e.
struct Patch {
    struct Mode {
        float hertz = 0;
        float decay = 0.01F;
        float level = 0;
    };
    struct Band {
        float hertz = 100;
        float decay = 0.01F;
        float level = 0;
        float attack = 0.001F;
        /// Its pitch falls to this share as it dies.
        float droop = 1;
    };
    /// Further strikes, as of pieces that fall or metal that folds.
    struct Rattle {
        float per_second = 0;
        float decay = 0.01F;
        /// Beside the first strike's 1.
        float strength = 0;
        /// From 0, at random, to 1, at even times, which is a creak.
        float evenness = 0;
    };

    std::array<Mode, 6> modes{};
    std::array<Band, 2> bands{};
    Rattle rattle;

    /// Louder by `gain`, and `pitch` times as high.
    Patch scaled(float gain, float pitch) const;
};

/// Plays a patch once.
class OneShot {
public:
    OneShot(const Patch& patch, std::uint32_t seed);

    void render(Block& block);
    /// About its greatest amplitude from now on.
    float level() const;

private:
    /// A mode is a point that circles the origin and falls towards it. A strike moves it along X and Y is heard, so
    /// no strike is a step.
    struct Ring {
        float x = 0;
        float y = 0;
        float turn_x = 0;
        float turn_y = 0;
    };

    void strike(float strength);
    void rattle();

    Patch patch_;
    WhiteNoise noise_;
    std::array<Ring, 6> rings_{};
    std::array<BandFilter, 2> filters_{};
    float age_ = 0;
    float next_strike_ = 0;
};

}  // namespace crumple::viewer
