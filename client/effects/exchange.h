#pragma once

#include <array>
#include <atomic>
#include <mutex>
#include <optional>

#include "client/effects/common/frame_builder.h"
#include "crumple/effects.h"

namespace crumple::client {

/// All that the thread that computes effects shares with the one that draws them. Each has a buffer to itself, and
/// swaps it for a third.
class EffectsExchange {
public:
    struct Options {
        std::optional<Viewpoint> viewpoint;
        EffectsSettings settings;
    };

    /// An empty frame to fill. It keeps the memory that it had.
    FrameBuilder& begin_frame();
    void finish_frame(double tick);
    Options options() const;

    const EffectsFrame& latest();
    void set_viewpoint(const std::optional<Viewpoint>& viewpoint);
    void set_settings(const EffectsSettings& settings);

private:
    struct Buffer {
        FrameBuilder builder;
        EffectsFrame frame;
    };
    /// Marks the spare buffer as newer than the reader's.
    static constexpr unsigned kFresh = 4;

    std::array<Buffer, 3> buffers_;
    unsigned writing_ = 0;
    unsigned reading_ = 1;
    std::atomic<unsigned> spare_ = 2;
    std::uint64_t frames_ = 0;
    /// The newest finished frame, which both threads may read.
    const FrameBuilder* last_ = nullptr;

    mutable std::mutex options_mutex_;
    Options options_;
};

}  // namespace crumple::client
