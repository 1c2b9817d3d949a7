// Runs the executable as a user would.
#include <sstream>

#include <fmt/core.h>
#include <gmock/gmock.h>
#include <sys/wait.h>

#include "content/text/files.h"
#include "content/text/value.h"
#include "protocol/log/log_writer.h"
#include "server/replay/log_file.h"
#include "tests/content/support/scratch.h"

namespace crumple::cli {
namespace {

using content::Value;
using ::testing::HasSubstr;

constexpr std::string_view kScene = R"(
[[body]]
name = "ground"
motion = "static"
shape = { box = [100, 1, 100] }
position = [0, -0.5, 0]

[[body]]
name = "caisse \"é\""
shape = { box = [1, 1, 1] }
position = [0, 2, 0]
mass = 81.5

[[body]]
name = "doomed"
shape = { sphere = 0.5 }
position = [5, 0.5, 0]

[[command]]
tick = 3
raycast = { from = [5, 9, 0], to = [5, 0, 0] }

[[command]]
tick = 6
raycast = { from = [0, 50, 0], to = [0, 60, 0] }

[[command]]
tick = 4
remove = { target = "doomed" }
)";

const Value& at(const Value& object, std::string_view key) {
    const Value* found = object.find(key);
    if (found == nullptr) throw std::out_of_range(fmt::format("no key {}", key));
    return *found;
}

std::string text(const Value& object, std::string_view key) { return std::get<std::string>(at(object, key).data); }
double number(const Value& object, std::string_view key) { return at(object, key).number().value(); }
bool truth(const Value& object, std::string_view key) { return std::get<bool>(at(object, key).data); }
const Value::List& list(const Value& object, std::string_view key) {
    return std::get<Value::List>(at(object, key).data);
}

std::vector<Value> lines_of(const std::string& trace) {
    std::vector<Value> lines;
    std::istringstream stream(trace);
    for (std::string line; std::getline(stream, line);) lines.push_back(content::parse_json(line, "trace"));
    return lines;
}

struct Outcome {
    int code = 0;
    std::string out;
    std::string err;

    Value json() const { return content::parse_json(out, "output"); }
};

class Program : public ::testing::Test {
protected:
    Program() { scratch.write("scene.toml", kScene); }

    Outcome crumple(const std::string& arguments) const {
        const std::string command =
            fmt::format("cd '{}' && '{}' >.out 2>.err {}", scratch.folder().string(), CRUMPLE_PROGRAM, arguments);
        const int status = std::system(command.c_str());
        return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, read(".out"), read(".err")};
    }

    std::string read(const std::string& name) const { return content::read_file(scratch.folder() / name, 1 << 24); }

    /// 120 ticks in "a.crlog".
    Value record() const { return crumple("run scene.toml --ticks 120 --record a.crlog --json").json(); }

    content::Scratch scratch;
};

TEST_F(Program, HelpTeachesWithExamples) {
    EXPECT_THAT(crumple("--help").out, HasSubstr("Start here"));
    EXPECT_THAT(crumple("--version").out, HasSubstr("simulation revision"));
    for (const char* command : {"run", "replay verify", "replay info", "replay trace", "replay diff", "replay cut"}) {
        const Outcome help = crumple(fmt::format("{} --help", command));
        EXPECT_EQ(help.code, 0);
        EXPECT_THAT(help.out, HasSubstr(fmt::format("Examples:\n  crumple {} ", command)));
    }
}

TEST_F(Program, OptionsComeInAnyOrderAndEitherSpelling) {
    scratch.write("-odd.toml", kScene);
    EXPECT_EQ(number(crumple("run --json --ticks=3 -- -odd.toml").json(), "ticks"), 3);
    EXPECT_EQ(crumple("bake scene.toml -oa.crpack ./-odd.toml").code, 0);
    EXPECT_EQ(crumple("bake --output b.crpack scene.toml").code, 0);
    EXPECT_EQ(read("a.crpack"), read("b.crpack"));
    EXPECT_THAT(crumple("run --nonsense -h").out, HasSubstr("Usage: crumple run [OPTIONS] SCENE"));
}

TEST_F(Program, FractureBakesATypeAndAFailureLeavesItAlone) {
    scratch.write("wedge.obj", "v 0 0 0\nv 100 0 0\nv 0 100 0\nv 0 0 100\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n");
    const Value baked =
        crumple("fracture wedge.obj --pieces 8 --scale 0.01 --material wood -o w --glb w.glb --json").json();
    EXPECT_EQ(number(baked, "pieces"), 8);
    EXPECT_NEAR(number(baked, "mass"), 100, 0.1);
    EXPECT_TRUE(read("w.glb").starts_with("glTF"));
    const std::string before = read("w");
    for (const auto& [arguments, message] : {std::pair{"--pattern rings -o w", "pattern"},
                                             {"--scale 10 -o w", "wedge.obj: is 1000 m long"},
                                             {"-o wedge.obj", "is the model"}}) {
        const Outcome refused = crumple(fmt::format("fracture wedge.obj {}", arguments));
        EXPECT_EQ(refused.code, 2);
        EXPECT_THAT(refused.err, HasSubstr(message));
    }
    EXPECT_EQ(read("w"), before);
    scratch.write("scene.toml", "[[breakable]]\nname = 'wedge'\ntype = 'w'");
    EXPECT_EQ(crumple("check scene.toml").code, 0);
}

TEST_F(Program, AFlagCanBeGivenTrueOrFalse) {
    EXPECT_EQ(crumple("check scene.toml --json=true").out, crumple("check scene.toml --json").out);
    EXPECT_THAT(crumple("check scene.toml --json=false").out, HasSubstr("scene.toml is valid"));
}

TEST_F(Program, BadUsageAndBadInputExitWithTwoAndSayWhy) {
    for (const auto& [arguments, message] : std::initializer_list<std::pair<const char*, const char*>>{
             {"", "Usage"},
             {"replay", "verify"},
             {"rnu", "the nearest is run"},
             {"run scene.toml --tick 5", "the nearest is --ticks"},
             {"run scene.toml", "--ticks is required"},
             {"run --ticks 1", "SCENE is required"},
             {"run scene.toml --ticks", "is written --ticks N"},
             {"run scene.toml --ticks 1 --json=yes", "--json: expected true or false"},
             {"run scene.toml --ticks 1 --ticks 2", "--ticks is given twice"},
             {"run scene.toml other.toml --ticks 1", "unexpected argument \"other.toml\""},
             {"run scene.toml --ticks 1 -x", "unknown option \"-x\""},
             {"replay vrify", "the nearest is verify"},
             {"--verison", "the nearest is --version"},
             {"bots ftp://127.0.0.1 --count 1 --seconds 1", "is not a server's HTTP address"},
             {"bots http://127.0.0.1:65536 --count 1 --seconds 1", "is not a server's HTTP address"},
             {"bots 'http://127.0.0.1:1/a b' --count 1 --seconds 1", "is not a server's HTTP address"},
             {"run scene.toml --ticks=-1", "from 0 to"},
             {"run scene.toml --ticks 1.5", "a whole number"},
             {"run scene.toml --ticks 1 --threads 0", "from 1 to 64"},
             {"run scene.toml --ticks 1 --simd fast", "auto, scalar"},
             {"run scene.toml --ticks 1 --trace t --trace-every 0", "from 1 to"},
             {"run scene.toml --ticks 1 --trace - --json", "standard output"},
             {"run scene.toml --ticks 1 --trace ./scene.toml", "is the scene"},
             {"run scene.toml --ticks 1 --trace x --record ./x", "both"},
             {"run scene.toml --ticks 1 --record no/folder.crlog", "no/folder.crlog: cannot be created"},
             {"run missing.toml --ticks 1", "missing.toml"},
             {"replay info scene.toml", "scene.toml: is not a Crumple log"},
             {"replay verify missing.crlog", "missing.crlog: cannot be opened"},
             {"replay verify .", "has no *.crlog"},
             {"replay verify --junit a.crlog b.crlog", "would overwrite"}}) {
        const Outcome outcome = crumple(arguments);
        EXPECT_EQ(outcome.code, 2) << arguments;
        EXPECT_THAT(outcome.err, HasSubstr(message)) << arguments;
        EXPECT_EQ(outcome.out, "") << arguments;
    }
}

TEST_F(Program, TheStagesShareOutTheWholeTick) {
    EXPECT_EQ(crumple("run scene.toml --ticks 30").out.find("solve"), std::string::npos);
    const std::string output = crumple("run scene.toml --ticks 30 --stages").out;
    std::istringstream table(output.substr(output.find("share\n") + 6));
    std::string stages;
    double whole = 0;
    for (std::string stage, time, share; table >> stage >> time >> share;) {
        stages += stage + " ";
        whole += std::stod(share);
    }
    EXPECT_THAT(stages, HasSubstr("contacts prepare solve breaks integrate broadphase sleep damage"));
    EXPECT_NEAR(whole, 100, 0.6);
}

TEST_F(Program, AFailedRunLeavesEarlierOutputAlone) {
    scratch.write("out/trace.jsonl", "earlier");
    scratch.write("bad.toml", "[[body]]\n");
    EXPECT_EQ(crumple("run bad.toml --ticks 1 --trace out/trace.jsonl --record out/a.crlog").code, 2);
    EXPECT_EQ(crumple("run scene.toml --ticks 1 --trace out/trace.jsonl --record no/a.crlog").code, 2);
    EXPECT_EQ(crumple("run scene.toml --ticks 1 --trace out/trace.jsonl --record /dev/full").code, 1);
    EXPECT_EQ(crumple("run scene.toml --ticks 1 --trace /dev/full --record out/a.crlog").code, 1);
    EXPECT_EQ(read("out/trace.jsonl"), "earlier");
    EXPECT_EQ(std::distance(std::filesystem::directory_iterator(scratch.folder() / "out"), {}), 1);
    EXPECT_EQ(crumple("run scene.toml --ticks 1 --json >/dev/full").code, 1);
}

TEST_F(Program, ATraceHasTheFirstEveryNthAndLastTickWithNamedEvents) {
    const Value result = crumple("run scene.toml --ticks 25 --trace t.jsonl --trace-every 10 --json").json();
    const std::vector<Value> lines = lines_of(read("t.jsonl"));
    std::vector<double> ticks(lines.size());
    std::ranges::transform(lines, ticks.begin(), [](const Value& line) { return number(line, "tick"); });
    ASSERT_THAT(ticks, ::testing::ElementsAre(0, 10, 20, 25));
    EXPECT_EQ(text(lines.back(), "hash"), text(result, "hash"));
    EXPECT_THAT(text(result, "hash"), ::testing::MatchesRegex("[0-9a-f]{16}"));
    EXPECT_GE(number(result, "step_ms"), number(result, "max_step_ms"));
    EXPECT_EQ(crumple("run scene.toml --ticks 25 --trace - --trace-every 10").out, read("t.jsonl"));

    EXPECT_EQ(list(lines[0], "bodies").size(), 3U);
    ASSERT_EQ(list(lines[1], "bodies").size(), 2U);
    const Value& crate = list(lines[1], "bodies")[0];
    EXPECT_EQ(text(crate, "name"), "caisse \"é\"");
    EXPECT_EQ(text(crate, "motion"), "dynamic");
    EXPECT_EQ(number(crate, "mass"), 81.5);
    EXPECT_NEAR(list(crate, "velocity")[1].number().value(), -9.81 / 6, 1e-4);

    Value::List events = list(lines[1], "events");
    EXPECT_EQ(text(at(events.at(2), "remove"), "target"), "doomed");
    EXPECT_EQ(text(events[2], "sender"), "scene");
    EXPECT_EQ(std::erase_if(events, [](const Value& event) { return text(event, "type") == "command"; }), 3U);
    ASSERT_EQ(events.size(), 2U);
    EXPECT_EQ(number(events[0], "tick"), 4);
    EXPECT_EQ(text(events[0], "type"), "raycast");
    EXPECT_EQ(text(events[0], "hit"), "doomed");
    EXPECT_EQ(text(events[0], "surface"), "default");
    EXPECT_NE(at(events[1], "hit").as<std::monostate>(), nullptr);
    EXPECT_TRUE(list(lines[2], "events").empty());
}

TEST_F(Program, ALogVerifiesAndTracesAsItsRunDid) {
    const Value run = record();
    const Outcome verified = crumple("replay verify a.crlog --threads 3 --simd scalar --json");
    EXPECT_EQ(verified.code, 0);
    EXPECT_EQ(verified.err, "");
    EXPECT_TRUE(truth(verified.json(), "ok"));
    EXPECT_EQ(number(verified.json(), "ticks"), 120);
    EXPECT_EQ(text(verified.json(), "hash"), text(run, "hash"));

    const std::vector<Value> exact = lines_of(crumple("run scene.toml --ticks 120 --trace - --trace-every 7").out);
    const std::vector<Value> replayed = lines_of(crumple("replay trace a.crlog --trace-every 7").out);
    ASSERT_EQ(replayed.size(), exact.size());
    for (std::size_t i = 0; i < exact.size(); ++i) {
        const auto height = [](const Value& line) {
            return list(list(line, "bodies")[0], "position")[1].number().value();
        };
        EXPECT_EQ(text(replayed[i], "hash"), text(exact[i], "hash"));
        EXPECT_EQ(list(replayed[i], "events").size(), list(exact[i], "events").size());
        EXPECT_NEAR(height(replayed[i]), height(exact[i]), 0.0005);
    }
}

TEST_F(Program, ATraceTakesARangeAndSeveralNamesAndTypes) {
    record();
    const Outcome part =
        crumple("replay trace a.crlog --from 4 --to 6 --entity doomed --entity nobody --type raycast --type command");
    const std::vector<Value> lines = lines_of(part.out);
    ASSERT_EQ(lines.size(), 3U);
    EXPECT_EQ(list(lines[0], "bodies").size(), 1U);
    EXPECT_EQ(text(list(lines[0], "events").at(0), "type"), "raycast");
    EXPECT_EQ(text(list(lines[1], "events").at(0), "action"), "remove");
    EXPECT_THAT(part.err, HasSubstr("nothing is named \"nobody\""));
}

TEST_F(Program, CheckGivesEveryMistake) {
    scratch.write("bad.toml", "flag = [{ name = 'a', sise = 1 },\n{ name = 'b', size = 1 }]");
    const Outcome outcome = crumple("check bad.toml --json");
    EXPECT_EQ(outcome.code, 2);
    EXPECT_THAT(outcome.err, ::testing::AllOf(HasSubstr("bad.toml:1: flag.sise"), HasSubstr("bad.toml:2: flag.size")));
    EXPECT_EQ(list(outcome.json(), "errors").size(), 2U);
}

TEST_F(Program, ACutOffLogOpensAndSaysSoAndADamagedOneFails) {
    record();
    std::string bytes = read("a.crlog");
    scratch.write("cut.crlog", bytes.substr(0, bytes.size() - 5));
    bytes[bytes.size() / 2] ^= 4;
    scratch.write("damaged.crlog", bytes);
    for (const std::string command : {"verify", "info", "trace", "diff a.crlog"}) {
        const Outcome cut = crumple("replay " + command + " cut.crlog");
        EXPECT_EQ(cut.code, 0) << command;
        EXPECT_THAT(cut.err, HasSubstr("cut.crlog: is cut off"));
        const Outcome damaged = crumple("replay " + command + " damaged.crlog");
        EXPECT_EQ(damaged.code, command == "verify" ? 1 : 2) << command;
        EXPECT_THAT(damaged.err, ::testing::ContainsRegex("damaged.crlog: chunk [0-9]+ at byte [0-9]+ is damaged"));
    }
}

TEST_F(Program, AFolderGetsASummaryAReportAndTheWorstExitCode) {
    record();
    scratch.write("logs/good.crlog", read("a.crlog"));
    const protocol::Bytes other = protocol::LogWriter{}.begin(protocol::capture_world(sim::World(sim::Scene{})), 999);
    scratch.write("logs/inner/<other>.crlog", std::string(other.begin(), other.end()));
    const Outcome outcome = crumple("replay verify logs --threads 2 --junit report.xml");
    EXPECT_EQ(outcome.code, 3);
    EXPECT_THAT(outcome.out, HasSubstr("1 of 2 logs verified"));
    EXPECT_THAT(read("report.xml"), HasSubstr(R"(tests="2" failures="0" errors="0" skipped="1")"));
    EXPECT_THAT(read("report.xml"), HasSubstr("&#60;other&#62;"));

    scratch.write("logs/longer.crlog", read("a.crlog") + "x");
    const Outcome worse = crumple("replay verify logs --json");
    EXPECT_EQ(worse.code, 1);
    EXPECT_EQ(text(list(worse.json(), "logs")[2], "verdict"), "damaged");
}

TEST_F(Program, DiffAndCut) {
    record();
    scratch.write("moved.toml", content::replaced(std::string(kScene), "[0, 2, 0]", "[0, 2.001, 0]"));
    crumple("run moved.toml --ticks 120 --record b.crlog");
    const Outcome diff = crumple("replay diff a.crlog b.crlog --json");
    EXPECT_EQ(diff.code, 1);
    EXPECT_EQ(number(diff.json(), "tick"), 0);
    EXPECT_EQ(text(diff.json(), "entity"), "caisse \"é\"");
    EXPECT_THAT(text(diff.json(), "field"), HasSubstr("position"));

    EXPECT_EQ(crumple("replay cut a.crlog --from 30 --to 45 -o part.crlog").code, 0);
    EXPECT_EQ(number(crumple("replay verify part.crlog --json").json(), "ticks"), 15);
    EXPECT_EQ(crumple("replay diff a.crlog part.crlog").code, 0);
}

TEST_F(Program, TheKeptLogOfFormatOneStillOpens) {
    const std::string log = CRUMPLE_SOURCE_DIR "/tests/cli/data/format_1.crlog";
    const Value info = crumple("replay info --json '" + log + "'").json();
    EXPECT_EQ(number(info, "format"), 1);
    EXPECT_EQ(number(info, "ticks"), 60);

    const Outcome trace = crumple("replay trace --trace-every 60 '" + log + "'");
    const Value last = lines_of(trace.out).at(1);
    EXPECT_NEAR(list(list(last, "bodies")[0], "position")[1].number().value(), 20 - 9.81 / 2, 0.05);
    EXPECT_GT(number(list(list(last, "bodies")[1], "wheels")[0], "steer"), 5);
    for (const char* type : {"raycast", "dent", "break"}) {
        EXPECT_THAT(trace.out, HasSubstr(fmt::format(R"("type": "{}")", type)));
    }

    server::LogFile file(log, protocol::LogReader::Track::kSkip);
    while (file.reader.advance()) {
    }
    EXPECT_EQ(sim::World(file.reader.snapshot()).structure().bodies().size(), list(last, "bodies").size());

    const Outcome verified = crumple("replay verify '" + log + "'");
    EXPECT_EQ(verified.code, 3) << verified.err;
    EXPECT_THAT(verified.out + verified.err, HasSubstr("revision 1"));
}

// A golden log is always of this revision, so unlike the kept one it can show a change of bits.
TEST_F(Program, AGoldenLogVerifies) {
    const Outcome verified = crumple("replay verify '" CRUMPLE_SOURCE_DIR "/tests/determinism/golden/random_0.crlog'");
    EXPECT_EQ(verified.code, 0) << verified.out << verified.err
                                << "Raise kSimulationRevision, and record the golden logs again.";
}

}  // namespace
}  // namespace crumple::cli
