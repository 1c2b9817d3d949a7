#include "protocol/transport/fake_path.h"

#include <algorithm>

namespace crumple::protocol {

void FakePath::send(Datagram datagram, Time now) {
    Time departure = now;
    if (conditions_.bytes_per_second > 0) {
        if (bottleneck_free_ - now > conditions_.max_queue) {
            return;
        }
        const auto size = static_cast<double>(datagram.bytes.size() + datagram.to.header_bytes());
        bottleneck_free_ = std::max(bottleneck_free_, now) + from_seconds(size / conditions_.bytes_per_second);
        departure = bottleneck_free_;
    }
    if (uniform() < conditions_.loss) {
        return;
    }
    if (uniform() < conditions_.duplication) {
        schedule(datagram, departure);
    }
    schedule(std::move(datagram), departure);
}

std::optional<Datagram> FakePath::receive(Time now) {
    if (under_way_.empty() || under_way_.begin()->first > now) {
        return std::nullopt;
    }
    return std::move(under_way_.extract(under_way_.begin()).mapped());
}

// The standard distributions differ between libraries, and a seed should mean the same everywhere.
double FakePath::uniform() { return static_cast<double>(random_() >> 11U) * 0x1p-53; }

void FakePath::schedule(Datagram datagram, Time departure) {
    const Duration jitter = from_seconds(in_seconds(conditions_.jitter) * uniform());
    under_way_.emplace(departure + conditions_.delay + jitter, std::move(datagram));
}

}  // namespace crumple::protocol
