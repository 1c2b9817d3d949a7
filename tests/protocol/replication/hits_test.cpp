#include <cmath>
#include <numeric>
#include <set>

#include <gtest/gtest.h>

#include "crumple/error.h"
#include "protocol/replication/hit_sender.h"
#include "sim/math/random.h"

namespace crumple::protocol {
namespace {

constexpr sim::EntityId kOwnCar{7};

double spread(sim::Random& random, double half) { return (random.below(20'001) / 10'000.0 - 1) * half; }

/// Rubble of two surfaces, around a point.
std::vector<Hit> rubble_at(sim::Random& random, double x, std::size_t count) {
    std::vector<Hit> hits(count);
    for (Hit& hit : hits) {
        hit = {.tick = 100,
               .point = {x + spread(random, 15), 5 + spread(random, 5), spread(random, 15)},
               .entities = {sim::EntityId{20 + random.below(4)}, sim::EntityId{20}},
               .surfaces = {static_cast<sim::SurfaceId>(random.below(2)), sim::SurfaceId{1}},
               .speed = static_cast<float>(6 + spread(random, 4)),
               .impulse = 100,
               .normal = {0, 1, 0}};
    }
    return hits;
}

HitBoard board_of(std::vector<Hit> hits) {
    HitBoard board;
    board.arrange(std::move(hits), [](sim::EntityId entity) { return entity == kOwnCar; });
    return board;
}

std::uint32_t count_of(const std::vector<Hit>& hits) {
    return std::accumulate(hits.begin(), hits.end(), 0U,
                           [](std::uint32_t sum, const Hit& hit) { return sum + hit.count; });
}

TEST(Hits, ComeThroughTheCoderToTheStatedPrecision) {
    sim::Random random;
    std::vector<Hit> hits(200);
    for (Hit& hit : hits) {
        const std::array normal{spread(random, 1), spread(random, 1), spread(random, 1)};
        const auto unit = [&](int axis) {
            return static_cast<float>(normal[axis] / std::hypot(normal[0], normal[1], normal[2]));
        };
        hit = {.kind = static_cast<Hit::Kind>(random.below(static_cast<std::uint32_t>(Hit::kLastKind) + 1)),
               .tick = 1'000'000 - random.below(4),
               .point = {spread(random, 1e6), spread(random, 50), spread(random, 1e6)},
               .entities = {sim::EntityId{random.below(9) - 1}, sim::EntityId{random.below(99'999)}},
               .surfaces = {std::nullopt, static_cast<sim::SurfaceId>(random.below(65'536))},
               .cause = static_cast<std::uint8_t>(random.below(Hit::kCauses.size())),
               .group = random.below(2) == 0 ? std::nullopt : std::optional<sim::GroupIndex>(random.below(8'192)),
               .name = std::string(random.below(3), '\xe9'),
               .speed = static_cast<float>(random.below(3)),
               .impulse = static_cast<float>(std::exp(10 + spread(random, 15))),
               .normal = {unit(0), unit(1), unit(2)},
               .from = {1, 2, 3},
               .count = 1 + random.below(1'000)};
    }
    const std::vector<Hit> read = decode_hit_message(encode_hit_message(hits, 1'000'000));
    ASSERT_EQ(read.size(), hits.size());
    for (std::size_t i = 0; i < hits.size(); ++i) {
        const auto exact = [](const Hit& hit) {
            return std::tie(hit.kind, hit.tick, hit.entities, hit.surfaces, hit.cause, hit.group, hit.name, hit.count);
        };
        EXPECT_TRUE(exact(read[i]) == exact(hits[i])) << i;
        for (int axis = 0; axis < 3; ++axis) EXPECT_NEAR(read[i].point[axis], hits[i].point[axis], 1.0 / 32);
        EXPECT_NEAR(read[i].impulse, hits[i].impulse, 0.05 * hits[i].impulse);
        EXPECT_EQ(read[i].speed, hits[i].speed);
        EXPECT_GT(std::inner_product(read[i].normal.begin(), read[i].normal.end(), hits[i].normal.begin(), 0.0), 0.985);
        EXPECT_EQ(read[i].from[2], hits[i].kind == Hit::Kind::kShot ? 3 : 0);
    }
}

TEST(Hits, AnyBytesAreReadOrRefused) {
    sim::Random random;
    const Bytes sound = encode_hit_message(rubble_at(random, 0, 8), 100);
    int refused = 0;
    for (int trial = 0; trial < 500; ++trial) {
        Bytes damaged = sound;
        damaged[random.below(static_cast<std::uint32_t>(damaged.size()))] =
            static_cast<std::uint8_t>(random.below(256));
        try {
            for (const Hit& hit : decode_hit_message(damaged)) {
                EXPECT_TRUE(std::isfinite(shown_hit(hit, {}).impulse + hit.normal[0] + hit.point[0]));
            }
        } catch (const InputError&) {
            ++refused;
        }
    }
    EXPECT_GT(refused, 100);
}

TEST(Hits, AreMergedToFitAndNoneIsLost) {
    sim::Random random;
    std::vector<Hit> hits = rubble_at(random, 0, 500);
    for (const Hit& far : rubble_at(random, 48, 500)) hits.push_back(far);
    const HitBoard board = board_of(hits);
    for (const std::size_t room : {12U, 30U, 100U}) {
        const std::vector<Hit> heard = board.heard_by({.position = {{0, 1, 0}}}, room).others;
        EXPECT_EQ(heard.size(), room);
        EXPECT_EQ(count_of(heard), 1'000U);
        for (const Hit& hit : heard) EXPECT_FLOAT_EQ(hit.impulse, 100.0F * static_cast<float>(hit.count));
        const auto near = std::ranges::count_if(heard, [](const Hit& hit) { return hit.point[0] < 20; });
        EXPECT_GT(near, std::ssize(heard) / 2) << "the detail goes to what is near";
    }
}

TEST(Hits, EarshotFollowsLoudnessAndWhatMattersNeedsNoRoom) {
    const auto at = [](Hit::Kind kind, double x, float amount, sim::EntityId by = sim::EntityId::kNone) {
        return Hit{
            .kind = kind, .point = {x, 0, 0}, .entities = {sim::EntityId{3}, by}, .amount = amount, .from = {x, 0, 9}};
    };
    using enum Hit::Kind;
    const HitBoard board =
        board_of({at(kExplosion, 450, 5), at(kExplosion, 450, 5), at(kCollapse, 400, 1e5), at(kCollapse, 410, 50),
                  at(kShatter, 50, 0), at(kShatter, 200, 0), at(kShot, 10, 0), at(kShot, 200, 0), at(kBreak, 5, 10),
                  at(kBreak, 6, 10, kOwnCar), at(kBreak, 200, 5e4)});
    const Listener listener{.position = {{0, 0, 0}}, .own = {sim::EntityId{1}, kOwnCar}};
    const auto places = [](const std::vector<Hit>& hits) {
        std::multiset<double> all;
        for (const Hit& hit : hits) all.insert(hit.point[0]);
        return all;
    };
    EXPECT_EQ(places(board.heard_by(listener, 0).sure), (std::multiset<double>{6, 10, 50, 200, 400, 450, 450}));
    EXPECT_TRUE(board.heard_by(listener, 0).others.empty());
    EXPECT_EQ(places(board.heard_by(listener, 20).others), (std::multiset<double>{5, 200}));
}

TEST(Hits, KeepToTheirShareOfTheBudget) {
    sim::Random random;
    const HitBoard board = board_of(rubble_at(random, 0, 300));
    for (const auto& [pressure, share] : {std::pair{0.0, 0.15}, std::pair{1.0, 0.03}}) {
        HitSender sender(15'000);
        std::size_t bytes = 0;
        for (int frame = 0; frame < 200; ++frame) {
            const HitSender::Output output = sender.choose(board, {}, 100, 0.05, pressure);
            EXPECT_LE(output.in_frame.size(), HitSender::kMaxFrameBytes);
            bytes += output.in_frame.size();
        }
        EXPECT_NEAR(static_cast<double>(bytes) / (10 * 15'000), share, share / 10);
    }
}

}  // namespace
}  // namespace crumple::protocol
