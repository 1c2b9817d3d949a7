#include "client/effects/exchange.h"

#include <utility>

#include "client/effects/common/require_within.h"

namespace crumple {
namespace client {

FrameBuilder& EffectsExchange::begin_frame() {
    buffers_[writing_].builder.clear(last_);
    return buffers_[writing_].builder;
}

void EffectsExchange::finish_frame(double tick) {
    Buffer& buffer = buffers_[writing_];
    buffer.frame = buffer.builder.frame();
    buffer.frame.number = ++frames_;
    buffer.frame.tick = tick;
    last_ = &buffer.builder;
    writing_ = spare_.exchange(writing_ | kFresh, std::memory_order_acq_rel) & ~kFresh;
}

const EffectsFrame& EffectsExchange::latest() {
    if ((spare_.load(std::memory_order_relaxed) & kFresh) != 0) {
        reading_ = spare_.exchange(reading_, std::memory_order_acq_rel) & ~kFresh;
    }
    return buffers_[reading_].frame;
}

EffectsExchange::Options EffectsExchange::options() const {
    const std::scoped_lock lock(options_mutex_);
    return options_;
}

void EffectsExchange::set_viewpoint(const std::optional<Viewpoint>& viewpoint) {
    const std::scoped_lock lock(options_mutex_);
    options_.viewpoint = viewpoint;
}

void EffectsExchange::set_settings(const EffectsSettings& settings) {
    require_within("the effects' detail", settings.detail, 0.01, 100);
    require_within("the effects' breaks_per_frame", settings.breaks_per_frame, 1, 1000);
    require_within("the effects' broken_panes", settings.broken_panes, 10, 1000);
    const std::scoped_lock lock(options_mutex_);
    options_.settings = settings;
}

}  // namespace client

Effects::Effects(std::shared_ptr<client::EffectsExchange> exchange) : exchange_(std::move(exchange)) {}

const EffectsFrame& Effects::latest() { return exchange_->latest(); }
void Effects::set_viewpoint(const std::optional<Viewpoint>& viewpoint) { exchange_->set_viewpoint(viewpoint); }
void Effects::set_settings(const EffectsSettings& settings) { exchange_->set_settings(settings); }

}  // namespace crumple
