#include <cctype>
#include <cmath>
#include <cstring>
#include <sstream>

#include <gmock/gmock.h>

#include "protocol/codec/compression.h"
#include "protocol/codec/flat.h"
#include "protocol/codec/quantise.h"
#include "protocol/codec/range_coder.h"
#include "protocol/codec/reflected.h"
#include "protocol/codec/schema.h"
#include "protocol/schemas/published.h"
#include "protocol/transport/wire.h"
#include "sim/math/random.h"
#include "sim/world/scene.h"
#include "sim/world/snapshot.h"
#include "tests/content/support/scratch.h"

namespace crumple::protocol {
namespace {

using content::refusal_of;
using content::Scratch;
using ::testing::HasSubstr;
using namespace sim::literals;

struct Leaf {
    std::int16_t small = -3;
    std::string label = "leaf";
    CRUMPLE_FIELDS(Leaf, small, label)
};

struct Everything {
    bool flag = true;
    std::uint64_t big = 0;
    sim::Motion motion = sim::Motion::kDynamic;
    sim::Tuning friction = 0.5_tuning;
    sim::Mass mass;
    sim::WorldPoint point;
    sim::Vec3<sim::Inertia> inertia;
    sim::Quat rotation;
    Leaf leaf{7, "unusual"};
    std::vector<std::string> names = {"one"};
    std::vector<std::vector<sim::Offset>> rows;
    std::array<std::uint8_t, 3> colour = {1, 2, 3};
    std::array<Leaf, 2> pair;
    std::optional<std::int32_t> count = 4;
    std::vector<std::optional<Leaf>> gaps;
    std::vector<std::variant<std::monostate, Leaf, std::uint8_t, std::variant<Leaf, std::string>>> choices;
    CRUMPLE_FIELDS(Everything, flag, big, motion, friction, mass, point, inertia, rotation, leaf, names, rows, colour,
                   pair, count, gaps, choices)
};

struct Tree {
    std::vector<Tree> children;
    CRUMPLE_FIELDS(Tree, children)
};

template <class T>
struct Holder {
    T value{};
    CRUMPLE_FIELDS(Holder, value)
};

/// Gives any described value random contents, with a fair share of defaults and zeros.
void randomise(const Type& type, void* value, sim::Random& random) {
    auto* bytes = static_cast<std::byte*>(value);
    if (type.kind == Kind::kText) {
        *static_cast<std::string*>(value) = std::string(random.below(6), static_cast<char>('a' + random.below(26)));
    } else if (type.kind == Kind::kWide) {
        const auto number = sim::Number::scaled(static_cast<std::int32_t>(random.next()), random.below(80) - 60LL);
        std::memcpy(value, &number, sizeof number);
    } else if (type.kind == Kind::kTable) {
        for (const Member& field : type.members) {
            if (random.below(4) != 0) randomise(field.type(), field.in(value), random);
        }
        if (type.migrate != nullptr) type.migrate(value);
    } else if (type.kind == Kind::kChoice) {
        const std::size_t index = random.below(static_cast<std::uint32_t>(type.members.size()) + type.may_be_empty);
        if (void* chosen = type.prepare(value, index)) randomise(type.members[index].type(), chosen, random);
    } else if (type.element != nullptr) {
        const std::size_t count = type.fixed_count.value_or(random.below(4));
        if (type.kind == Kind::kList) bytes = static_cast<std::byte*>(type.prepare(value, count));
        for (std::size_t i = 0; i < count; ++i) randomise(type.element(), bytes + i * type.element().size, random);
    } else {
        do {
            for (std::size_t i = 0; i < type.size; ++i) bytes[i] = std::byte(random.next() >> random.below(64) >> 8);
        } while (Reflected(type, value).bits() > type.last);
    }
}

template <class T>
T random_value(std::uint64_t seed) {
    sim::Random random{seed};
    T value;
    randomise(type_of<T>(), &value, random);
    return value;
}

template <class T>
void expect_round_trips() {
    for (std::uint64_t seed = 0; seed < 200; ++seed) {
        const T value = random_value<T>(seed);
        const T decoded = decode<T>(encode(value));
        ASSERT_TRUE(decoded == value) << "seed " << seed;
        ASSERT_FALSE(first_difference(reflect(decoded), reflect(value)));
    }
}

TEST(Flat, RandomValuesComeBackEqual) {
    expect_round_trips<Everything>();
    expect_round_trips<sim::Scene>();
    expect_round_trips<sim::Snapshot>();
}

TEST(Flat, CommandsStoredAmongTheBreakablesOnesComeBackAsTheWorldsOwn) {
    const auto comes_back = []<class Moved>(const Moved& moved) {
        const sim::Command stored{sim::BreakableCommand{sim::Relocated<Moved>{moved}}};
        return decode<sim::Command>(encode(stored)) == sim::Command{moved};
    };
    for (std::uint64_t seed = 0; seed < 20; ++seed) {
        EXPECT_TRUE(comes_back(random_value<sim::Shot>(seed)));
        EXPECT_TRUE(comes_back(random_value<sim::Shove>(seed)));
        EXPECT_TRUE(comes_back(random_value<sim::SetPlayers>(seed)));
    }
}

TEST(Flat, DefaultsTakeNoSpaceAndBytesAreLittleEndian) {
    EXPECT_EQ(encode(Everything{}), (Bytes{8, 0, 0, 0, 4, 0, 4, 0, 4, 0, 0, 0}));
    EXPECT_EQ(encode(Holder<std::uint32_t>{0x01020304}),
              (Bytes{12, 0, 0, 0, 0, 0, 6, 0, 8, 0, 4, 0, 6, 0, 0, 0, 4, 3, 2, 1}));
}

TEST(Flat, ValuesThatDifferFromAnUnusualDefaultSurvive) {
    const Everything value{.flag = false, .leaf = {}, .names = {}, .count = std::nullopt};
    EXPECT_TRUE(decode<Everything>(encode(value)) == value);
}

TEST(Flat, AppendedFieldsAreSkippedByOldReadersAndDefaultedByNewOnes) {
    EXPECT_EQ(decode<Holder<std::int16_t>>(encode(Leaf{9, "new"})).value, 9);
    EXPECT_TRUE(decode<Leaf>(encode(Holder<std::int16_t>{9})) == (Leaf{9, "leaf"}));
}

TEST(Flat, NamesTheFieldThatItCannotRead) {
    const Bytes newer = encode(Holder<std::variant<Leaf, Tree>>{Tree{}});
    EXPECT_THAT(refusal_of([&] { decode<Holder<std::variant<Leaf>>>(newer); }),
                HasSubstr("Holder.value: alternative 1 is unknown"));
    EXPECT_THAT(refusal_of([] { decode<Holder<sim::Motion>>(encode(Holder<std::uint8_t>{3})); }),
                HasSubstr("Holder.value: value 3 is unknown"));
    EXPECT_THAT(refusal_of([] { decode<Holder<bool>>(encode(Holder<std::uint8_t>{2})); }), HasSubstr("value 2"));
    EXPECT_THAT(refusal_of([] { decode<Holder<std::array<std::uint8_t, 3>>>(encode(Holder<Bytes>{{1, 2, 3, 4}})); }),
                HasSubstr("has 4 elements, not 3"));
    EXPECT_THAT(refusal_of([] { decode<Leaf>({}); }), HasSubstr("malformed"));
}

TEST(Flat, ReadsFromAnyAddress) {
    const auto value = random_value<Everything>(1);
    Bytes packet = {0xff};
    put(packet, encode(value));
    EXPECT_TRUE(decode<Everything>(ByteView(packet).subspan(1)) == value);
}

TEST(Flat, DamagedBytesDecodeOrAreRefused) {
    sim::Random random{5};
    int refused = 0;
    for (std::uint64_t seed = 0; seed < 40; ++seed) {
        const Bytes whole = encode(random_value<Everything>(seed));
        for (std::size_t i = 0; i < whole.size(); ++i) {
            Bytes damaged = whole;
            damaged[i] = static_cast<std::uint8_t>(random.next());
            if (i % 8 == 0) damaged.resize(i);
            refused += refusal_of([&] { decode<Everything>(damaged); }) != "accepted" ? 1 : 0;
        }
    }
    EXPECT_GT(refused, 1000);
}

TEST(Flat, RefusesDeepNesting) {
    Tree tree;
    for (std::size_t depth = 1; depth < kMaxTableDepth; ++depth) tree = Tree{{tree}};
    EXPECT_TRUE(decode<Tree>(encode(tree)) == tree);
    EXPECT_THROW(decode<Tree>(encode(Tree{{tree}})), InputError);
}

/// Points every element of the list of offsets that has `count` of them at the first one's target.
Bytes with_shared_elements(Bytes bytes, std::uint32_t count) {
    const auto word = [&](std::size_t place) {
        return WireReader(ByteView(bytes).subspan(place)).get<std::uint32_t>();
    };
    std::size_t list = 0;
    while (word(list) != count) list += 4;
    for (std::uint32_t i = 1; i < count; ++i) {
        Bytes offset;
        put(offset, word(list + 4) - 4 * i);
        std::ranges::copy(offset, &bytes[list + 4 + 4 * i]);
    }
    return bytes;
}

TEST(Flat, RefusesSharedOffsetsThatMultiplyTheData) {
    Holder<std::vector<std::string>> texts{std::vector<std::string>(3000)};
    texts.value[0].resize(100'000);
    EXPECT_THAT(refusal_of([&] { decode<decltype(texts)>(with_shared_elements(encode(texts), 3000)); }),
                HasSubstr("too much memory"));
    Tree tree{std::vector<Tree>(3000)};
    tree.children[0].children.resize(100);
    EXPECT_THROW(decode<Tree>(with_shared_elements(encode(tree), 3000)), InputError);
}

TEST(Reflected, FindsTheFirstDifference) {
    Everything first{.gaps = {Leaf{}, Leaf{}}};
    Everything second = first;
    const auto describe = [&] {
        const Difference difference = first_difference(reflect(first), reflect(second)).value();
        return difference.path + " " + difference.first + " " + difference.second;
    };
    second.gaps.emplace_back(Leaf{1, "a\n"});
    EXPECT_EQ(describe(), R"(gaps[2] nothing Leaf{small: 1, label: "a\x0a"})");
    second.gaps[1]->small = 5;
    EXPECT_EQ(describe(), "gaps[1].small -3 5");
    second.point.y = sim::Coordinate::of(-5, 4);
    EXPECT_EQ(describe(), "point [0, 0, 0] [0, -1.25, 0]");
}

std::string file_text(const std::filesystem::path& file) {
    return (std::ostringstream{} << std::ifstream(file, std::ios::binary).rdbuf()).str();
}

/// The numbers, truths and texts that a buffer holds for `value`, in order, as flatc prints them.
void list_leaves(const Reflected& value, std::vector<std::string>& out) {
    const Type& type = value.type();
    if (type.kind == Kind::kWide) {
        out.push_back(std::to_string(value.wide().mantissa()));
        out.push_back(std::to_string(value.wide().exponent()));
    } else if (type.fraction_bits > 0) {
        out.push_back(std::to_string(static_cast<std::int64_t>(value.bits())));
    } else if (type.kind == Kind::kChoice) {
        if (value.chosen()) list_leaves(*value.chosen(), out);
    } else if (type.kind == Kind::kTable || type.element != nullptr) {
        for (std::size_t i = 0; i < value.size(); ++i) {
            const bool is_default = type.kind == Kind::kTable && value[i] == Reflected(type, type.defaults)[i];
            const bool schema_has_default = value[i].kind() <= Kind::kInteger;
            if (!is_default || schema_has_default) list_leaves(value[i], out);
        }
    } else {
        out.push_back(to_text(value));
    }
}

std::vector<std::string> leaves_of_json(std::string json) {
    std::ranges::replace(json, ',', ' ');
    std::vector<std::string> leaves;
    std::istringstream words(json);
    for (std::string word; words >> word;) {
        if (!word.ends_with(':') && word.find_first_of("{}[]") == std::string::npos && word != "null") {
            leaves.push_back(word);
        }
    }
    return leaves;
}

template <class T>
void expect_flatc_agrees(const std::string& schema) {
    const Scratch scratch;
    scratch.write("schema.fbs", schema);
    constexpr int kBuffers = 20;
    for (int seed = 0; seed < kBuffers; ++seed) {
        const Bytes bytes = encode(random_value<T>(seed));
        scratch.write(std::to_string(seed) + ".bin", std::string(bytes.begin(), bytes.end()));
    }
    const std::string command = "cd '" + scratch.folder().string() +
                                "' && " CRUMPLE_FLATC " --json --defaults-json --raw-binary --root-type crumple.fb." +
                                std::string(T::kTypeName) + " schema.fbs -- *.bin";
    ASSERT_EQ(std::system(command.c_str()), 0) << schema;
    for (int seed = 0; seed < kBuffers; ++seed) {
        const T value = random_value<T>(seed);
        std::vector<std::string> expected;
        list_leaves(reflect(value), expected);
        ASSERT_EQ(leaves_of_json(file_text(scratch.folder() / (std::to_string(seed) + ".json"))), expected);
    }
}

TEST(Schema, FlatcReadsOurBuffersToTheSameValues) {
    expect_flatc_agrees<Everything>(print_schema(std::array<TypeLink, 1>{type_of<Everything>}));
    expect_flatc_agrees<sim::Scene>(published_schema());
    expect_flatc_agrees<sim::Snapshot>(published_schema());
}

TEST(Schema, ThePublishedFileIsCurrent) {
    EXPECT_TRUE(file_text(CRUMPLE_SOURCE_DIR "/protocol/schemas/crumple.fbs") == published_schema())
        << "Run: build/release/bin/crumple schema > protocol/schemas/crumple.fbs";
}

TEST(Compression, ComesBackEqualWithinItsLimit) {
    for (const std::size_t size : {0, 1, 1000, 3'000'000}) {
        const Bytes bytes(size, 7);
        EXPECT_EQ(decompress(compress(bytes), size), bytes);
    }
    Bytes frame = compress(Bytes(1000, 7));
    EXPECT_THAT(refusal_of([&] { decompress(frame, 999); }), HasSubstr("over the limit of 999"));
    EXPECT_THROW(decompress(ByteView(frame).first(frame.size() - 1), 1000), InputError);
    EXPECT_THROW(decompress({}, 1000), InputError);
    frame.push_back(0);
    EXPECT_THROW(decompress(frame, 1000), InputError);
}

TEST(RangeCoder, NumbersOfEverySizeComeBackAndTheCodeNeverChanges) {
    sim::Random random{1};
    std::vector<std::int64_t> numbers = {0, std::numeric_limits<std::int64_t>::min()};
    for (int i = 0; i < 5000; ++i) {
        const auto bits = static_cast<std::int64_t>(random.next());
        numbers.push_back(bits >> random.below(64));
    }
    RangeCoder encoder;
    NumberModel model;
    for (const std::int64_t number : numbers) encoder.number(model, number);
    const Bytes code = encoder.finish();
    EXPECT_EQ(sim::hash_of(code), 14583714112620501967U);

    RangeCoder decoder(code);
    model = {};
    for (const std::int64_t number : numbers) ASSERT_EQ(decoder.number(model, 0), number);
    EXPECT_THROW(while (true) decoder.number(model, 0), InputError);
}

TEST(RangeCoder, ComesCloseToTheEntropy) {
    for (const std::uint32_t one_in : {2, 5, 20}) {
        constexpr int kFlags = 50'000;
        sim::Random random{one_in};
        RangeCoder encoder;
        FlagModel model;
        for (int i = 0; i < kFlags; ++i) encoder.flag(model, random.below(one_in) == 0);
        const double p = 1.0 / one_in;
        const double entropy = -kFlags * (p * std::log2(p) + (1 - p) * std::log2(1 - p)) / 8;
        EXPECT_NEAR(static_cast<double>(encoder.finish().size()), entropy, 0.07 * entropy);
    }
}

TEST(Quantise, StaysWithinHalfAStep) {
    sim::Random random{2};
    const auto anywhere = [&] { return random.between(-sim::limits::kCoordinate, sim::limits::kCoordinate); };
    const auto part = [&] { return random.fraction() - sim::Ratio::one() / 2; };
    for (int i = 0; i < 2000; ++i) {
        const sim::Pose pose{{anywhere(), anywhere(), anywhere()}, sim::normalised({part(), part(), part(), part()})};
        const sim::Pose back = dequantise(quantise(pose, {10, 13}), {10, 13});
        ASSERT_LE(largest_component(back.position - pose.position), sim::Coordinate::of(1, 2048));
        const sim::Quat error = back.rotation * inverse(pose.rotation);
        ASSERT_LE(length(sim::Direction{error.x, error.y, error.z}), sim::Ratio::of(1, 8192));
    }
    constexpr std::int64_t kHuge = std::numeric_limits<std::int64_t>::max();
    EXPECT_TRUE(is_unit(dequantise({{kHuge, -kHuge, 0}, {kHuge, kHuge, -kHuge, kHuge}}, {}).rotation));
}

}  // namespace
}  // namespace crumple::protocol
