// Files that a release wrote, which every later one opens whole.
#include <sstream>

#include "content/geometry/numbers.h"
#include "content/text/value.h"
#include "protocol/assets/asset_pack.h"
#include "protocol/assets/type_file.h"
#include "protocol/codec/flat.h"
#include "server/replay/trace_log.h"
#include "sim/world/snapshot.h"
#include "tests/server/operating/support.h"

namespace crumple::server {
namespace {

std::filesystem::path released_file(const char* name) {
    return std::filesystem::path(CRUMPLE_SOURCE_DIR "/tests/data/released/7677651") / name;
}

protocol::Bytes released_bytes(const char* name) {
    const std::string bytes = contents_of(released_file(name));
    return {bytes.begin(), bytes.end()};
}

/// Whether `now` is `then`, but for further keys and for events of the types that have been added since.
bool only_adds_to(const content::Value& now, const content::Value& then) {
    using content::Value;
    if (const auto* members = then.as<Value::Table>()) {
        return std::ranges::all_of(*members, [&](const Value::Member& member) {
            return now.find(member.key) != nullptr && only_adds_to(*now.find(member.key), member.value);
        });
    }
    if (then.as<Value::List>() == nullptr || now.as<Value::List>() == nullptr) return to_json(now) == to_json(then);
    Value::List items = *now.as<Value::List>();
    std::erase_if(items, [](const Value& item) {
        const Value* type = item.find("type");
        return type != nullptr && (type->text() == "command" || type->text() == "data");
    });
    return std::ranges::equal(items, *then.as<Value::List>(), only_adds_to);
}

TEST(Released, TheLogGivesTheTraceThatItGaveThen) {
    const LogInfo info = read_log_info(released_file("yard.crlog"));
    EXPECT_EQ(info.header.format, 1U);
    EXPECT_EQ(info.header.revision, 3U);
    EXPECT_EQ(info.last_tick, 150);
    EXPECT_FALSE(info.cut_off);

    const content::Scratch scratch;
    OutputFile trace = OutputFile::create(scratch.folder() / "trace");
    trace_log(released_file("yard.crlog"), {150}, trace);
    std::istringstream now(contents_of(trace.path()));
    std::istringstream then(contents_of(released_file("yard.jsonl")));
    for (std::string old_line, line; std::getline(then, old_line);) {
        ASSERT_TRUE(std::getline(now, line));
        EXPECT_TRUE(only_adds_to(content::parse_json(line, "now"), content::parse_json(old_line, "then"))) << line;
    }
    EXPECT_EQ(now.peek(), EOF);
}

TEST(Released, TheBakedTypeIsTheOneThatTheLogHolds) {
    const protocol::TypeFile baked = protocol::read_type_file(released_bytes("gateway.crtype"));
    const LogFile log(released_file("yard.crlog"), protocol::LogReader::Track::kSkip);
    const sim::World logged(log.reader.snapshot());
    const sim::EntityDef& gateway = logged.structure().entities().at(logged.find_entity("gateway").value()).def;
    const auto asset = static_cast<std::size_t>(gateway.kind.get_if<sim::BreakableDef>()->type);
    const auto& type = *logged.assets().at(asset).content.get_if<sim::BreakableType>();
    EXPECT_GT(baked.type.bonds.size(), 10U);
    EXPECT_TRUE(baked.type.groups == type.groups);
    EXPECT_TRUE(baked.type.bonds == type.bonds);
    EXPECT_THAT(log.reader.looks().blobs,
                ::testing::Contains(::testing::Field(&protocol::Blob::digest, protocol::LookSet{}.add(baked.look))));

    const sim::World fresh(content::load_scene(released_file("yard.toml").string()).scene);
    double kilograms = 0;
    for (const auto& [id, body] : fresh.structure().bodies()) {
        if (body.entity == fresh.find_entity("gateway")) kilograms += content::to_double(body.mass);
    }
    EXPECT_NEAR(kilograms, 17'952.706, 0.001);
}

TEST(Released, ThePackHasTheAssetsAndLooksThatTheLogHolds) {
    const protocol::AssetPack pack = protocol::read_pack(released_bytes("yard.crpack"));
    const LogFile log(released_file("yard.crlog"), protocol::LogReader::Track::kSkip);
    const sim::World logged(log.reader.snapshot());
    const std::vector<sim::Asset>& assets = logged.assets();
    const std::vector<protocol::Blob> looks = log.reader.looks().blobs;
    ASSERT_EQ(pack.blobs.size(), 10U);
    ASSERT_EQ(assets.size() + looks.size(), 10U);
    for (std::size_t i = 0; i < assets.size(); ++i) {
        EXPECT_TRUE(protocol::decode<sim::Asset>(content_of(pack.blobs[i])) == assets[i]) << i;
    }
    for (std::size_t i = 0; i < looks.size(); ++i) {
        EXPECT_EQ(content_of(pack.blobs[assets.size() + i]), content_of(looks[i])) << i;
    }
}

TEST(ReleasedThreaded, TheSessionResumesAtItsTickWithItsData) {
    const content::Scratch scratch;
    std::filesystem::copy(released_file("data"), scratch.folder(), std::filesystem::copy_options::recursive);
    const SessionFactory factory{.data_folder = scratch.folder(), .keeps_sessions = true};
    const auto sessions = resume_all(factory);
    ASSERT_EQ(sessions.size(), 1U);
    Session& session = *sessions[0];
    EXPECT_EQ(session.name(), "default");
    EXPECT_EQ(session.world().tick(), 119);
    EXPECT_EQ(Game(session.match()).data("score"), "7");
    EXPECT_THAT(Game(session.match()).seats(), ::testing::ElementsAre("car", "parked", "walker"));

    // It goes on in a log of this build's own.
    while (session.world().tick() < 130) session.step({});
    const Verification result = verify_log(session.close().log.files.back());
    EXPECT_TRUE(result.ok()) << result.problem;
    EXPECT_EQ(result.ticks(), 11);
}

}  // namespace
}  // namespace crumple::server
