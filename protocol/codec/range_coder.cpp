#include "protocol/codec/range_coder.h"

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <numeric>

#include "crumple/error.h"

namespace crumple::protocol {
namespace {

constexpr unsigned kLeastChance = 24;
constexpr unsigned kMaxWeight = 40;
constexpr unsigned kPriorWeight = 8;
constexpr int kTreeLevels = 4;
constexpr int kLongLength = 1 << kTreeLevels;
constexpr int kLongLengthBits = 6;
constexpr std::uint32_t kLeastRange = 1U << 24U;
/// The encoder leaves off up to this many zeros at the end, and the decoder supplies them.
constexpr std::size_t kRegisterBytes = 4;

FlagModel prior(unsigned false_weight, unsigned true_weight) {
    return FlagModel(FlagModel::kCertain * false_weight / (false_weight + true_weight), kPriorWeight);
}

}  // namespace

unsigned FlagModel::chance_of_false() const {
    return std::clamp<unsigned>(chance_, kLeastChance, kCertain - kLeastChance);
}

void FlagModel::learn(bool value) {
    if (weight_ < kMaxWeight) {
        ++weight_;
    }
    // Without a branch, here and in split(): the better the model, the less the value can be foreseen.
    const unsigned mask = 0U - static_cast<unsigned>(value);
    const unsigned step = ((chance_ & mask) | ((kCertain - chance_) & ~mask)) / weight_;
    chance_ = static_cast<std::uint16_t>(chance_ + ((step ^ mask) - mask));
}

NumberModel::NumberModel(int typical_bits) {
    std::array<unsigned, kLongLength + 1> weights{};
    for (int bits = 0; bits <= kLongLength; ++bits) {
        weights[bits] = 2 + (1024U >> std::abs(bits - typical_bits));
    }
    const auto sum = [&](int first, int count) {
        return std::accumulate(&weights[first], &weights[first] + count, 0U);
    };
    nonzero = prior(weights[0], sum(1, kLongLength));
    for (int level = 0; level < kTreeLevels; ++level) {
        const int half = kLongLength >> (level + 1);
        for (int i = 0; i < 1 << level; ++i) {
            length[(1 << level) + i] = prior(sum(1 + 2 * i * half, half), sum(1 + (2 * i + 1) * half, half));
        }
    }
}

RangeCoder::RangeCoder(ByteView input) : decoding_(true), input_(input) {
    for (std::size_t i = 0; i < kRegisterBytes; ++i) {
        code_ = code_ << 8U | next_byte();
    }
}

inline bool RangeCoder::split(std::uint32_t bound, bool value) {
    if (decoding_) value = code_ >= bound;
    const std::uint32_t mask = 0U - static_cast<std::uint32_t>(value);
    if (decoding_) {
        code_ -= bound & mask;
    } else {
        low_ += bound & mask;
    }
    range_ = ((range_ - bound) & mask) | (bound & ~mask);
    if (range_ < kLeastRange) widen();
    return value;
}

bool RangeCoder::flag(FlagModel& model, bool value) {
    value = split(range_ / FlagModel::kCertain * model.chance_of_false(), value);
    model.learn(value);
    return value;
}

std::int64_t RangeCoder::number(NumberModel& model, std::int64_t value) {
    if (!flag(model.nonzero, value != 0)) {
        return 0;
    }
    const auto magnitude = value < 0 ? 0 - static_cast<std::uint64_t>(value) : static_cast<std::uint64_t>(value);
    const int full_length = static_cast<int>(std::bit_width(magnitude | 1U));
    const int leaf = std::min(full_length, kLongLength) - 1;
    int node = 1;
    for (int level = kTreeLevels - 1; level >= 0; --level) {
        node = 2 * node + (flag(model.length[node], (leaf >> level & 1) != 0) ? 1 : 0);
    }
    int length = node - kLongLength + 1;
    if (length == kLongLength) {
        length = 1 + static_cast<int>(bits(kLongLengthBits, full_length - 1));
    }
    const std::uint64_t coded = std::uint64_t{1} << (length - 1) | bits(length - 1, magnitude);
    return static_cast<std::int64_t>(bits(1, value < 0 ? 1 : 0) != 0 ? 0 - coded : coded);
}

std::uint64_t RangeCoder::bits(int count, std::uint64_t value) {
    std::uint64_t coded = 0;
    for (int bit = count - 1; bit >= 0; --bit) {
        coded = coded << 1U | (split(range_ / 2, (value >> bit & 1U) != 0) ? 1U : 0U);
    }
    return coded;
}

Bytes RangeCoder::finish() {
    // The range is wide enough to hold a number whose last three bytes are zero.
    carry();
    low_ += kLeastRange - 1;
    carry();
    output_.push_back(static_cast<std::uint8_t>(low_ >> 24U));
    return std::move(output_);
}

void RangeCoder::widen() {
    carry();
    for (; range_ < kLeastRange; range_ <<= 8U) {
        if (decoding_) {
            code_ = code_ << 8U | next_byte();
        } else {
            output_.push_back(static_cast<std::uint8_t>(low_ >> 24U));
            low_ = (low_ % kLeastRange) << 8U;
        }
    }
}

void RangeCoder::carry() {
    if (low_ >> 32U == 0) {
        return;
    }
    low_ = static_cast<std::uint32_t>(low_);
    for (auto byte = output_.rbegin(); byte != output_.rend() && ++*byte == 0; ++byte) {
    }
}

std::uint8_t RangeCoder::next_byte() {
    if (read_ >= input_.size() + kRegisterBytes) {
        throw InputError("range-coded data is cut short");
    }
    return ++read_ <= input_.size() ? input_[read_ - 1] : 0;
}

}  // namespace crumple::protocol
