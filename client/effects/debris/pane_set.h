#pragma once

#include <cstdint>
#include <map>
#include <utility>

#include "client/effects/common/visibility.h"
#include "client/effects/debris/pane.h"

namespace crumple::client {

/// All damaged panes, within the budgets for breaks in a frame and for panes with patterns.
class PaneSet {
public:
    /// An entity, and the pane's place in it.
    using Key = std::pair<std::uint32_t, std::uint32_t>;

    struct Entry {
        Pane pane;
        float seconds_since_break = 1000;
        /// As of the last update. One that is far sheds no shards, gets no pattern and shows no cracks.
        float distance = 0;
        bool is_far = false;
    };

    void update(float seconds, const Visibility& visibility, const EffectsSettings& budgets, Fragments& fragments);
    void draw(FrameBuilder& builder) const;

    /// The owner adds and removes them, and sets their damage and mounts.
    std::map<Key, Entry> panes;
};

}  // namespace crumple::client
