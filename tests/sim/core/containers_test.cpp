#include <algorithm>
#include <map>
#include <set>
#include <string>

#include <gtest/gtest.h>

#include "sim/math/compact_set.h"
#include "sim/math/hash.h"
#include "sim/math/heap_optional.h"
#include "sim/math/heap_variant.h"
#include "sim/math/id_map.h"
#include "sim/math/random.h"
#include "sim/math/sorting.h"

namespace crumple::sim::test {
namespace {

TEST(IdMap, AgreesWithAStandardMapThroughRandomChanges) {
    Random random{1};
    for (const std::uint32_t ids : {3U, 40U, 2'000U}) {
        IdMap<std::uint32_t, int> indexed;
        std::map<std::uint32_t, int> plain;
        for (int change = 0; change < 10'000; ++change) {
            // Some differ only in their high bits, as the ids of one slot's bodies do.
            const std::uint32_t id = random.below(ids) << (change % 2 * 20);
            ASSERT_EQ(indexed.contains(id), plain.contains(id));
            if (random.below(5) < 2) {
                indexed.erase(id);
                plain.erase(id);
            } else {
                ASSERT_EQ(indexed.open(id, change), plain.try_emplace(id, change).first->second);
            }
        }
        EXPECT_TRUE(std::ranges::equal(indexed, plain));
        for (const auto& [id, value] : indexed) ASSERT_EQ(indexed.find(id), &value);
        indexed.clear();
        EXPECT_FALSE(indexed.contains(plain.begin()->first));
    }
}

TEST(CompactSet, AgreesWithAStandardSetThroughRandomChanges) {
    Random random{1};
    CompactSet<std::uint32_t> compact;
    std::set<std::uint32_t> plain;
    for (int change = 0; change < 20'000; ++change) {
        const std::uint32_t value = random.below(3'000);
        ASSERT_EQ(compact.find(value) != nullptr, plain.contains(value));
        const auto next = plain.lower_bound(value);
        ASSERT_EQ(compact.lower_bound(value) == compact.end(), next == plain.end());
        ASSERT_TRUE(next == plain.end() || *compact.lower_bound(value) == *next);
        // It fills and then nearly empties, so that runs both split and vanish.
        if (plain.erase(value) == 1) {
            compact.erase(value);
        } else if (change < 8'000) {
            plain.insert(value);
            compact.insert(value);
        }
    }
    std::vector<std::uint32_t> listed;
    for (const std::uint32_t value : compact) listed.push_back(value);
    ASSERT_FALSE(plain.empty());
    EXPECT_EQ(listed, std::vector(plain.begin(), plain.end()));
}

TEST(SortBy, AgreesWithAStandardStableSort) {
    Random random{2};
    std::vector<std::uint32_t> items(500);
    for (std::uint32_t& item : items) item = random.below(1'000);
    const auto last_digit = [](std::uint32_t item) { return item % 10; };
    std::vector<std::uint32_t> expected = items;
    std::ranges::stable_sort(expected, {}, last_digit);
    sort_by(items, last_digit);
    EXPECT_EQ(items, expected);
}

TEST(HeapVariant, CopiesComparesAndHashesAsAVariantDoes) {
    using Heap = HeapVariant<std::int32_t, std::string>;
    const Heap text(std::string("text"));
    Heap copy = text;
    EXPECT_TRUE(copy == text);
    EXPECT_EQ(hash_of(copy), hash_of(std::variant<std::int32_t, std::string>("text")));
    copy.get<std::string>() += "!";
    EXPECT_EQ(text.get<std::string>(), "text");
    EXPECT_FALSE(copy == text || Heap{} == text);
    EXPECT_EQ(text.get_if<std::int32_t>(), nullptr);
}

TEST(HeapOptional, CopiesComparesAndHashesAsAnOptionalDoes) {
    const HeapOptional<std::int32_t> five(5);
    HeapOptional<std::int32_t> copy = five;
    EXPECT_EQ(hash_of(copy), hash_of(std::optional(5)));
    ++*copy;
    EXPECT_EQ(*five, 5);
    copy.reset();
    EXPECT_FALSE(copy == five);
    EXPECT_EQ(hash_of(copy), hash_of(std::optional<std::int32_t>()));
}

}  // namespace
}  // namespace crumple::sim::test
