#pragma once

#include <string_view>
#include <vector>

#include "protocol/transport/wire.h"

namespace crumple::fuzz {

using protocol::Bytes;
using protocol::ByteView;

/// One reader of bytes from outside. Its input comes in behind any checksum, compression or encryption, which a
/// mutation could never get through.
struct Target {
    std::string_view name;
    /// Returns whether it got to the end. It may throw InputError, and nothing else.
    bool (*run)(ByteView input);
    std::vector<Bytes> (*seeds)();
};

std::vector<Target> file_targets();
std::vector<Target> model_targets();
std::vector<Target> network_targets();

/// An input that stands for several datagrams or chunks is a row of these.
struct Record {
    std::uint8_t kind = 0;
    ByteView bytes;
};

template <class Kind>
void put_record(Bytes& input, Kind kind, ByteView bytes) {
    protocol::put(input, static_cast<std::uint8_t>(kind));
    protocol::put(input, static_cast<std::uint32_t>(bytes.size()), 3);
    protocol::put(input, bytes);
}

inline std::vector<Record> records_of(ByteView input) {
    constexpr std::size_t kMostRecords = 400;
    std::vector<Record> records;
    for (protocol::WireReader in(input); !in.rest().empty() && records.size() < kMostRecords;) {
        const auto kind = in.get<std::uint8_t>();
        const std::size_t size = in.get<std::uint32_t>(3);
        records.push_back({kind, in.take(std::min(size, in.rest().size()))});
    }
    return records;
}

/// Small, so that a mutation often lands on something that matters.
inline constexpr std::string_view kSeedScene = R"(
body = [
  { name = "ground", motion = "static", shape.box = [60, 1, 60], position = [0, -0.5, 0] },
  { name = "ball", shape.sphere = 0.4, position = [3, 0.5, 8], velocity = [0, 0, 20], mass = 900 },
  { name = "drum", shape.cylinder = [0.5, 1], position = [-3, 0.6, 0], dents = true },
]
vehicle = [{ name = "car", type = "sedan" }]
character = [{ name = "person", position = [6, 0, 0], detail = "low" }]
breakable = [
  { name = "wall", shape.box = [2, 1, 0.2], position = [3, 0.5, 9], fracture.pieces = 4 },
  { name = "window", type = "window", position = [-8, 0, 0] },
]
joint = [{ name = "rope", type = "rope", body = "drum", position = [-3, 3, 0] }]
water = [{ name = "pond", size = [4, 1, 4], position = [-3, 0.5, 0] }]
flag = [{ name = "flag", position = [9, 3, 0], resolution = [3, 3] }]
command = [
  { tick = 1, impact = { target = "drum", point = [-3, 0.6, -1], direction = [0, 0, 1], speed = 15 } },
  { tick = 2, damage = { target = "window", group = "pane", amount = 100 } },
  { tick = 3, ragdoll = { target = "person" } },
  { tick = 4, set_data = { key = "score", value = "1" } },
]
)";

}  // namespace crumple::fuzz
