#include "protocol/transport/link.h"

#include <gtest/gtest.h>

#include "crumple/error.h"
#include "protocol/transport/fake_path.h"
#include "protocol/transport/wire.h"

namespace crumple::protocol {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t kMessageLimit = 4 << 20;

/// Two links joined by a fake path each way.
struct Pair {
    Pair(const PathConditions& conditions, std::uint64_t seed) : down(conditions, seed), up(conditions, ~seed) {}

    void step(const Link::Frame& frame = {}) {
        now += 10ms;
        sender.update(now);
        receiver.update(now);
        sender.flush(now, frame, into(down));
        receiver.flush(now, {}, into(up));
        while (const auto datagram = down.receive(now)) {
            Link::Received received = receiver.receive(datagram->bytes, now);
            messages.insert(messages.end(), received.messages.begin(), received.messages.end());
            if (!received.frame.empty()) {
                frames.push_back(WireReader(received.frame).get<std::uint64_t>());
            }
            receiver.flush(now, {}, into(up));
        }
        while (const auto datagram = up.receive(now)) {
            sender.receive(datagram->bytes, now);
        }
    }

    /// Returns how long it took.
    Duration drain() {
        const Time start = now;
        while (sender.pending_message_bytes() > 0 && now - start < 120s) {
            step();
        }
        return now - start;
    }

    Link::SendPacket into(FakePath& path) {
        return [this, &path](ByteView packet) {
            EXPECT_LE(packet.size(), kMaxPayloadBytes);
            sent_bytes += &path == &down ? packet.size() : 0;
            path.send({.bytes = Bytes(packet.begin(), packet.end())}, now);
        };
    }

    Time now;
    FakePath down;
    FakePath up;
    Link sender{kMessageLimit, now};
    Link receiver{kMessageLimit, now};
    std::vector<Bytes> messages;
    std::vector<std::uint64_t> frames;
    std::size_t sent_bytes = 0;
};

Link::Frame numbered_frame(std::uint64_t number, std::size_t size = 8) {
    Link::Frame frame{.tag = number};
    put(frame.bytes, number);
    frame.bytes.resize(size);
    return frame;
}

TEST(Link, DeliversMessagesInOrderAndReportsOnlyFramesThatWereRead) {
    for (std::uint64_t seed = 0; seed < 40; ++seed) {
        SCOPED_TRACE(seed);
        std::mt19937_64 random(seed);
        Pair pair({40ms, 1ms * (seed % 5 * 20), static_cast<double>(seed % 4) / 10, 0.1}, seed);
        std::vector<Bytes> sent;
        for (std::uint64_t i = 1; i <= 100; ++i) {
            Bytes& message = sent.emplace_back(random() % (i % 40 == 0 ? 30'000 : 200));
            std::ranges::generate(message, [&] { return static_cast<std::uint8_t>(random()); });
            pair.sender.send_message(share(message));
            pair.step(numbered_frame(i, i % 9 == 0 ? Link::kMaxFrameBytes : 8));
        }
        pair.drain();
        for (int i = 0; i < 100; ++i) {
            pair.step();
        }
        EXPECT_TRUE(pair.messages == sent);
        EXPECT_EQ(std::ranges::adjacent_find(pair.frames, std::greater_equal{}), pair.frames.end());
        std::set<std::uint64_t> reported;
        for (const Link::FrameFate& fate : pair.sender.take_frame_fates()) {
            reported.insert(fate.tag);
            EXPECT_TRUE(!fate.delivered || std::ranges::binary_search(pair.frames, fate.tag));
        }
        EXPECT_EQ(reported.size(), 100U);
    }
}

TEST(Link, KeepsWorkingAfterItsNumbersWrap) {
    Pair pair({.delay = 10ms, .loss = 0.02}, 1);
    for (int i = 0; i < 70'000; ++i) {
        pair.sender.send_message(share({static_cast<std::uint8_t>(i)}));
        pair.step();
    }
    pair.drain();
    ASSERT_EQ(pair.messages.size(), 70'000U);
    EXPECT_EQ(pair.messages.back(), Bytes{69'999 % 256});
}

TEST(Link, MeasuresRoundTripAndLoss) {
    Pair pair({.delay = 70ms, .loss = 0.1}, 2);
    for (std::uint64_t i = 0; i < 1000; ++i) {
        pair.step(numbered_frame(i));
    }
    EXPECT_NEAR(in_seconds(pair.sender.round_trip()), 0.14, 0.015);
    EXPECT_NEAR(pair.sender.rate().loss(), 0.1, 0.08);
}

TEST(Link, FillsABottleneckWithoutFloodingIt) {
    for (const double width : {20'000.0, 200'000.0, 1'000'000.0}) {
        SCOPED_TRACE(width);
        const auto size = static_cast<std::size_t>(std::min(width * 20, 4e6));
        Pair pair({.delay = 50ms, .bytes_per_second = width}, 3);
        pair.sender.send_message(share(Bytes(size)));
        EXPECT_LT(in_seconds(pair.drain()), 1.6 * static_cast<double>(size) / width + 1);
        EXPECT_LT(pair.sent_bytes, size * 3 / 2);
    }
}

TEST(Link, SlowsToATrickleInAnOutageAndRecovers) {
    Pair pair({.delay = 50ms, .loss = 1}, 4);
    pair.sender.send_message(share(Bytes(300'000)));
    while (pair.now < Time(10s)) {
        pair.step();
    }
    EXPECT_EQ(pair.sender.rate().bytes_per_second(), SendRate::kMinRate);
    pair.down.set_conditions({.delay = 50ms});
    pair.up.set_conditions({.delay = 50ms});
    EXPECT_LT(pair.drain(), 5s);
}

TEST(Link, RefusesAnOversizedMessageAtItsFirstPacket) {
    Pair pair({}, 5);
    pair.sender.send_message(share(Bytes(kMessageLimit + 1)));
    EXPECT_THROW(pair.step(), InputError);
}

TEST(Link, ReadsOrRefusesAnyBytes) {
    std::mt19937_64 random(6);
    int refused = 0;
    for (int i = 0; i < 5000; ++i) {
        Link link(100, Time{});
        Bytes junk(random() % 30);
        std::ranges::generate(junk, [&] { return static_cast<std::uint8_t>(random() % 3 == 0 ? random() : 0); });
        try {
            EXPECT_LE(link.receive(junk, Time{}).frame.size(), junk.size());
        } catch (const InputError&) {
            ++refused;
        }
    }
    EXPECT_GT(refused, 1000);
    EXPECT_LT(refused, 5000);
}

}  // namespace
}  // namespace crumple::protocol
