// api/model.toml against what it describes.
#include <set>

#include "content/built_in/built_in.h"
#include "content/scene/tables.h"
#include "server/bindings/from_value.h"
#include "server/replay/named_json.h"
#include "server/scripting/lua_game.h"
#include "tests/games/support.h"

namespace crumple::testing {
namespace {

using KeysByName = std::map<std::string, std::set<std::string>>;

template <class Struct>
std::set<std::string> keys_of() {
    std::set<std::string> keys;
    const Struct value{};
    server::list_fields(value, [&](const char* key, const auto&, server::FieldForm) { keys.insert(key); });
    return keys;
}

TEST(Model, HasEveryActionWithTheKeysThatItsReaderTakes) {
    KeysByName modelled;
#define ADD_COMMAND(Type, name) modelled[#name] = keys_of<commands::Type>();
    CRUMPLE_FOR_EACH_COMMAND(ADD_COMMAND)
    modelled.erase("place");
    for (const content::ActionTable& table : content::action_tables()) {
        EXPECT_EQ(modelled[std::string(table.name)], std::set<std::string>(table.keys.begin(), table.keys.end()))
            << table.name;
        modelled.erase(std::string(table.name));
    }
    EXPECT_THAT(modelled, IsEmpty());
}

template <class Event>
void add_simulated(const Event& event, KeysByName& all) {
    std::set<std::string>& keys = all[std::string(Event::kEventType)];
    keys.insert("tick");
    sim::for_each_field(event, [&](std::string_view name, const auto&) { keys.emplace(name); });
}

template <class... Events>
void add_all_simulated(const std::variant<Events...>& /*any*/, KeysByName& all) {
    const auto add = [&]<class Event>(const Event& event) {
        if constexpr (requires { Event::kEventType; }) {
            add_simulated(event, all);
        } else {
            add_all_simulated(event, all);
        }
    };
    (add(Events{}), ...);
}

TEST(Model, HasEveryEventWithItsFields) {
    KeysByName simulated{{"data", {"tick", "key", "value"}}, {"refused", {"action", "sender"}}};
    add_all_simulated(sim::EventContent{}, simulated);
    KeysByName modelled;
#define ADD_EVENT(Type, name) modelled[#name] = keys_of<events::Type>();
    CRUMPLE_FOR_EACH_EVENT(ADD_EVENT)
    EXPECT_EQ(modelled, simulated);
}

TEST(Model, ItsTablesHaveOnlyKeysThatScenesDo) {
    const KeysByName modelled{{"body", keys_of<tables::Body>()},
                              {"breakable", keys_of<tables::Breakable>()},
                              {"joint", keys_of<tables::Joint>()},
                              {"vehicle", keys_of<tables::Vehicle>()},
                              {"character", keys_of<tables::Character>()}};
    for (const auto& [name, keys] : modelled) {
        const content::Keys own = std::ranges::find(content::entity_tables(), name, &content::EntityTable::name)->keys;
        for (const std::string& key : keys)
            EXPECT_THAT(content::operator+(own, {"name", "position", "rotation", "colour", "tags"}), Contains(key));
    }
}

TEST(Model, AnnotatesEachMethodOfAScriptsGameAndNoOther) {
    const std::string_view annotations = content::built_in_text("api", "types").value();
    constexpr std::string_view kStart = "function Game:";
    std::vector<std::string_view> names;
    for (std::size_t at = 0; (at = annotations.find(kStart, at)) != std::string_view::npos;) {
        at += kStart.size();
        names.push_back(annotations.substr(at, annotations.find('(', at) - at));
    }
    EXPECT_THAT(names, ::testing::UnorderedElementsAreArray(server::names_of_game_methods()));
}

}  // namespace
}  // namespace crumple::testing
