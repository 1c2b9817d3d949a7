// State tracks are stored in this code, so a change to a bit of its output needs a new track version.
#pragma once

#include <array>
#include <cstddef>

#include "protocol/bytes.h"

namespace crumple::protocol {

/// Learns how often a flag is false: quickly at first, then steadily.
class FlagModel {
public:
    static constexpr unsigned kCertain = 4096;

    /// The first guess weighs as much as `weight` observations.
    constexpr explicit FlagModel(unsigned chance_of_false = kCertain / 2, unsigned weight = 1)
        : chance_(static_cast<std::uint16_t>(chance_of_false)), weight_(static_cast<std::uint16_t>(weight)) {}

    /// Never so near to 0 or `kCertain` that a short input could decode to an endless output.
    unsigned chance_of_false() const;
    void learn(bool value);

private:
    std::uint16_t chance_;
    std::uint16_t weight_;
};

/// Learns how many bits the magnitudes of some signed numbers have.
struct NumberModel {
    /// Expects nothing in particular.
    NumberModel() = default;
    /// Expects magnitudes of about this many bits, which matters in a packet too short to learn from.
    explicit NumberModel(int typical_bits);

    FlagModel nonzero;
    /// A binary tree over lengths of 1 to 15 bits and "longer", with its root at index 1.
    std::array<FlagModel, 16> length;
};

/// A binary adaptive range coder that works in either direction, so that one function can describe a format.
/// Each call takes the value to write, and returns the value written or read. When decoding, the argument is ignored.
class RangeCoder {
public:
    /// An encoder.
    RangeCoder() = default;
    /// A decoder. Any bytes decode to something, until it throws InputError for running out of them.
    explicit RangeCoder(ByteView input);

    bool flag(FlagModel& model, bool value);
    std::int64_t number(NumberModel& model, std::int64_t value);
    /// The lowest `count` bits, uncompressed.
    std::uint64_t bits(int count, std::uint64_t value);

    bool is_decoding() const { return decoding_; }
    /// Ends encoding.
    Bytes finish();

private:
    bool split(std::uint32_t bound, bool value);
    void widen();
    void carry();
    std::uint8_t next_byte();

    bool decoding_ = false;
    std::uint32_t range_ = 0xffffffff;
    std::uint64_t low_ = 0;
    Bytes output_;
    std::uint32_t code_ = 0;
    ByteView input_;
    std::size_t read_ = 0;
};

}  // namespace crumple::protocol
