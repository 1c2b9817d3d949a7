#pragma once

#include <filesystem>
#include <string_view>
#include <vector>

#include "protocol/transport/wire.h"
#include "sim/math/hash.h"
#include "sim/math/units.h"

namespace crumple::server {

/// How far a world has come through idle ticks that its log does not have yet. It is a few bytes that are written over
/// and over, so an idle session loses no ticks to a crash, and yet takes no more of the disk.
struct IdleClock {
    /// It is there twice, so that a write which fails half-way leaves the old one or the new one whole.
    static constexpr int kCopies = 2;
    static constexpr std::size_t kBytes = std::size_t{16} * kCopies;

    sim::Tick tick = 0;
    /// So that it is believed of no other log or world, and not if it is torn.
    std::uint64_t check = 0;

    static IdleClock of(const std::filesystem::path& log, sim::Tick tick, std::uint64_t world_hash) {
        return {tick, sim::hash_of(log.filename().string(), world_hash)};
    }

    static std::vector<IdleClock> read(std::string_view text) {
        protocol::WireReader in({reinterpret_cast<const std::uint8_t*>(text.data()), text.size()});
        std::vector<IdleClock> copies(kCopies);
        for (IdleClock& copy : copies)
            copy = {static_cast<sim::Tick>(in.get<std::uint64_t>()), in.get<std::uint64_t>()};
        return copies;
    }

    protocol::Bytes bytes() const {
        protocol::Bytes out;
        for (int copy = 0; copy < kCopies; ++copy) {
            protocol::put(out, static_cast<std::uint64_t>(tick));
            protocol::put(out, check);
        }
        return out;
    }
};

}  // namespace crumple::server
