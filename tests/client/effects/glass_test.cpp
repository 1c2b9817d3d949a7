#include <algorithm>

#include <gtest/gtest.h>

#include "client/effects/debris/pane_set.h"
#include "tests/client/effects/test_obstacles.h"

namespace crumple::client {
namespace {

constexpr std::int64_t kMetre = kPaneUnitsPerMetre;
constexpr std::uint64_t kAllSides = 15;
constexpr CrackRules kTempered{.is_web = false, .shard_size = kMetre / 14, .hold = kMetre / 10};
constexpr CrackRules kReinforced{.shard_size = kMetre / 7, .is_reinforced = true};

/// Its sides are the bottom, the right, the top and the left.
Cell rectangle(std::int64_t width, std::int64_t height) {
    return {{{0, 0}, 0}, {{width, 0}, 1}, {{width, height}, 2}, {{0, height}, 3}};
}

/// Panes of 2 m by 1.5 m, with their lower edges 1 m above the ground.
struct Shop {
    Pane& add(std::uint32_t entity, const CrackRules& rules = {}) {
        Pane pane(entity, {rectangle(2 * kMetre, 3 * kMetre / 2)}, {rules}, entity);
        pane.mount.frame.position = {3.0 * entity, 1, 0};
        return pane_set.panes.emplace(PaneSet::Key{entity, 0}, PaneSet::Entry{pane}).first->second.pane;
    }
    EffectsFrame run(int frames = 1) {
        for (int i = 0; i < frames; ++i) {
            pane_set.update(kFrame, visibility, budgets, fragments);
            fragments.update(kFrame, glm::vec3{0, -9.81F, 0}, &ground);
        }
        builder.clear();
        pane_set.draw(builder);
        fragments.draw(builder);
        return builder.frame();
    }
    long patterns() const {
        return std::ranges::count_if(pane_set.panes,
                                     [](const auto& item) { return item.second.pane.pattern().has_value(); });
    }

    PaneSet pane_set;
    Fragments fragments;
    Visibility visibility;
    EffectsSettings budgets;
    TestObstacles ground{TestObstacles::ground()};
    FrameBuilder builder;
};

constexpr GlassHit kShot{{kMetre, kMetre * 3 / 4}, 10};

TEST(Glass, TheAreasOfShardsAddUpToThePanes) {
    sim::Random random{5};
    for (std::uint64_t seed = 0; seed < 150; ++seed) {
        const std::int64_t largest = seed % 10 == 0 ? sim::glass::kPaneReach - kMetre : 3 * kMetre;
        const auto any = [&](std::int64_t most) {
            return std::int64_t{random.below(static_cast<std::uint32_t>(most))};
        };
        Cell outline = rectangle(kMetre / 10 + any(largest), kMetre / 10 + any(largest));
        outline[2].point.x -= any(outline[1].point.x / 2);
        CrackPattern pattern(outline, std::array{CrackRules{}, kTempered, kReinforced}[seed % 3], seed);
        for (std::int64_t tick = any(8); tick < 8; ++tick) {
            pattern.add({{any(outline[1].point.x * 2), any(outline[2].point.y) - 50}, tick, any(4) == 0});
        }
        std::int64_t sum = 0;
        for (const CrackPattern::Shard& shard : pattern.shards()) sum += area_of(shard.cell);
        EXPECT_NEAR(static_cast<double>(sum) / static_cast<double>(area_of(outline)), 1, 1e-3) << seed;
        EXPECT_GT(pattern.shards().size(), 5U) << seed;
        EXPECT_LT(pattern.shards().size(), 600U) << seed;
    }
}

TEST(Glass, CracksDependOnTheTypeTheSizeAndTheHitAndOnNothingElse) {
    const auto shards = [](const CrackRules& rules, std::int64_t side, const GlassHit& hit) {
        CrackPattern pattern(rectangle(side, side), rules, 1);
        pattern.add(hit);
        return std::vector(pattern.shards().begin(), pattern.shards().end());
    };
    const GlassHit hit{{kMetre / 3, kMetre / 2}, 10};
    const auto usual = shards({}, kMetre, hit);
    EXPECT_GT(shards(kTempered, kMetre, hit).size(), 2 * usual.size());
    EXPECT_GT(shards({}, 3 * kMetre, hit).size(), usual.size());
    EXPECT_GT(shards({}, kMetre, {hit.point, 10, true}).size(), usual.size());
    EXPECT_NE(shards({}, kMetre, {hit.point, 11}), usual);

    // Every compiler and processor gives this number, or clients would see different cracks.
    sim::Hasher hasher;
    for (const CrackPattern::Shard& shard : usual) {
        for (const CellCorner& corner : shard.cell) hasher.add(corner.point.x, corner.point.y, shard.is_knocked_out);
    }
    EXPECT_EQ(hasher.result(), 6053609914265195288U);
}

TEST(Glass, LaterHitsKnockOutMoreAndNearDuplicatesAreSkipped) {
    Shop shop;
    Pane& pane = shop.add(0);
    PaneDamage damage{{kShot}, false, kAllSides};
    pane.set_damage(damage, true);
    const float cracked = drawn_area(shop.run(), EffectMaterial::kGlass);
    EXPECT_GT(cracked, 2.9F);
    EXPECT_GT(drawn_area(shop.run(), EffectMaterial::kCrack), 0);

    damage.hits.push_back({kShot.point + PanePoint{kMetre / 100, 0}, 11});
    pane.set_damage(damage, true);
    EXPECT_EQ(drawn_area(shop.run(), EffectMaterial::kGlass), cracked);

    damage.hits.push_back({{kMetre / 2, kMetre / 2}, 12});
    pane.set_damage(damage, true);
    const EffectsFrame frame = shop.run();
    EXPECT_LT(drawn_area(frame, EffectMaterial::kGlass), cracked - 0.001F);
    EXPECT_NEAR(drawn_area(frame, EffectMaterial::kGlass) + drawn_area(frame, EffectMaterial::kShard), 3, 0.003F);
}

TEST(Glass, TheFrameHoldsSomeShardsAndTheRestFallLieFlatAndFade) {
    Shop shop;
    Pane& pane = shop.add(0);
    pane.set_damage({{kShot}, true, kAllSides}, true);
    const float held = drawn_area(shop.run(), EffectMaterial::kGlass);
    EXPECT_GT(held, 0.1F);
    EXPECT_LT(held, 1.5F);
    EXPECT_NEAR(drawn_area(shop.run(), EffectMaterial::kShard), 3 - held, 0.003F);

    const Box lying = drawn_bounds(shop.run(180), EffectMaterial::kShard);
    EXPECT_GT(lying.low[1], 0);
    EXPECT_LT(lying.high[1], 0.02F);
    const int opacity = shop.run().vertices.back().colour[3];
    EXPECT_LT(shop.run(210).vertices.back().colour[3], opacity / 2);
    EXPECT_EQ(drawn_area(shop.run(60), EffectMaterial::kShard), 0);

    // Only the bottom of the frame is left.
    pane.set_damage({{kShot}, true, 1}, true);
    EXPECT_LT(drawn_bounds(shop.run(), EffectMaterial::kGlass).high[1], 1.31F);
    EXPECT_NEAR(drawn_area(shop.run(), EffectMaterial::kGlass) + drawn_area(shop.run(), EffectMaterial::kShard), held,
                0.003F);
}

TEST(Glass, ReinforcedGlassLosesAtMostEightShards) {
    Shop shop;
    Pane& pane = shop.add(0, kReinforced);
    PaneDamage damage{{}, true, kAllSides};
    for (int i = 1; i <= 8; ++i) {
        damage.hits.push_back({{i * kMetre / 5, kMetre / 2}, i, i % 2 == 0});
        pane.set_damage(damage, true);
        shop.run();
    }
    EXPECT_EQ(shop.fragments.size(), 8U);
    EXPECT_GT(drawn_area(shop.run(), EffectMaterial::kGlass), 2.85F);
}

TEST(Glass, BudgetsHoldAndRecycledPanesStillLookBroken) {
    Shop shop;
    shop.budgets.broken_panes = 10;
    shop.visibility = {Viewpoint{{0, 1, 5}}, 1};
    for (std::uint32_t entity = 0; entity < 14; ++entity) shop.add(entity).set_damage({{kShot}, true, kAllSides}, true);
    for (const long expected : {4, 8, 10, 10}) {
        shop.run();
        EXPECT_EQ(shop.patterns(), expected);
    }
    const auto pane = [&](std::uint32_t entity) -> const Pane& { return shop.pane_set.panes.at({entity, 0}).pane; };
    EXPECT_TRUE(pane(0).pattern());
    ASSERT_FALSE(pane(13).pattern());
    FrameBuilder alone;
    pane(13).draw(alone, 0);
    EXPECT_GT(drawn_area(alone.frame(), EffectMaterial::kGlass), 0.1F);
    EXPECT_LT(drawn_area(alone.frame(), EffectMaterial::kGlass), 1);

    // Seen from nearby it has its cracks again, and sheds nothing anew.
    const std::size_t fallen = shop.fragments.size();
    shop.visibility = {Viewpoint{{39, 1, 5}}, 1};
    shop.run(3);
    EXPECT_TRUE(pane(13).pattern());
    EXPECT_EQ(shop.patterns(), 10);
    EXPECT_EQ(shop.fragments.size(), fallen);
}

}  // namespace
}  // namespace crumple::client
