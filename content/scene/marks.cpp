#include "content/scene/marks.h"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "content/reading/mistakes.h"
#include "content/scene/entities.h"
#include "content/scene/tables.h"
#include "content/text/files.h"
#include "content/text/text.h"

namespace crumple::content {
namespace {

void forget_lines(Value& value) {
    value.line = 0;
    if (auto* list = std::get_if<Value::List>(&value.data)) {
        for (Value& item : *list) forget_lines(item);
    } else if (auto* table = std::get_if<Value::Table>(&value.data)) {
        for (Value::Member& member : *table) forget_lines(member.value);
    }
}

Value words_between_commas(std::string_view text) {
    Value::List words;
    while (!text.empty()) {
        std::string_view word = text.substr(0, text.find(','));
        text.remove_prefix(std::min(word.size() + 1, text.size()));
        word.remove_prefix(std::min(word.find_first_not_of(' '), word.size()));
        if (!word.empty()) words.push_back({std::string(word.substr(0, word.find_last_not_of(' ') + 1))});
    }
    return {std::move(words)};
}

/// An editor's fields hold numbers and text, so whatever else a key needs is typed as text.
Value property_value(const Field& property, const Value::Member& member) {
    const std::string_view text = member.value.text();
    if (text == "true" || text == "false") return {text == "true"};
    if (!text.starts_with('[') && !text.starts_with('{'))
        return member.key == "tags" && property.is<std::string>() ? words_between_commas(text) : member.value;
    Value value = *property.blame([&] { return parse_toml(fmt::format("value = {}", text), "as TOML"); }).find("value");
    forget_lines(value);
    return value;
}

/// For a key such as "fracture.pieces".
void set_dotted(Value& table, std::string_view key, Value value, const Field& property) {
    if (static_cast<std::size_t>(std::ranges::count(key, '.')) >= kMaxNesting) property.fail("has too many dots");
    Value* inner = &table;
    while (true) {
        const std::size_t dot = key.find('.');
        auto* members = std::get_if<Value::Table>(&inner->data);
        const bool is_there = members == nullptr || inner->find(key.substr(0, dot)) != nullptr;
        if (members == nullptr || (is_there && dot == std::string_view::npos))
            property.fail("is given by another property too");
        if (dot == std::string_view::npos) return inner->set(std::string(key), std::move(value));
        if (!is_there) inner->set(std::string(key.substr(0, dot)), {Value::Table{}});
        inner = &std::ranges::find(*members, key.substr(0, dot), &Value::Member::key)->value;
        key.remove_prefix(dot + 1);
    }
}

/// The node itself says where it is.
Keys keys_of_mark(const Mark& mark) {
    if (mark.effect == Mark::Effect::kSkip) return {};
    if (mark.effect == Mark::Effect::kSurface) return {"surface", "friction", "restitution"};
    Keys keys = mark.kind != nullptr ? keys_of(*mark.kind) : place_keys();
    std::erase_if(keys, [](std::string_view key) { return key == "position" || key == "rotation" || key == "picks"; });
    return keys;
}

/// `properties` has them as the file does.
Mark read_mark(const Document& properties) {
    const Field given(properties);
    const Keys effects{"surface", "skip", "sensor", "place"};
    const Keys words = effects + names_of(entity_tables());
    const std::size_t word = given["crumple"].choice(words);
    Mark mark{.effect = static_cast<Mark::Effect>(std::min(word, effects.size())), .document = properties};
    if (mark.effect == Mark::Effect::kSensor || mark.effect == Mark::Effect::kEntity) {
        mark.kind = &*std::ranges::find(entity_tables(), mark.effect == Mark::Effect::kSensor ? "body" : words[word],
                                        &EntityTable::name);
    }
    const Keys keys = keys_of_mark(mark);
    Value& table = mark.document.root = {Value::Table{}};
    for (const Value::Member& member : *properties.root.as<Value::Table>()) {
        const Field property = given[member.key];
        const std::string_view key = std::string_view(member.key).substr(0, member.key.find('.'));
        if (key == "crumple" || !property) continue;
        if (is_near(key, nearest_word(key, keys))) {
            set_dotted(table, member.key, property_value(property, member), property);
        } else {
            mark.ignored.push_back(
                property.message(fmt::format("is ignored, since it is not a key of a {}", words[word])));
        }
    }
    Field(mark.document).allow_keys(keys);
    return mark;
}

}  // namespace

Marks read_marks(const Field& file, const Model& model, const SceneBuilder& builder) {
    Marks found;
    found.owners.resize(model.nodes.size());
    for (std::uint32_t index = 0; index < model.nodes.size(); ++index) {
        const ModelNode& node = model.nodes[index];
        if (node.parent) found.owners[index] = found.owners[*node.parent];
        if (!node.marks) continue;
        found.owners[index] = index;
        const std::filesystem::path path = file.file();
        // As with its textures, a model may name only files in its own folder or its scene's.
        Document properties{.source = fmt::format("{}: node {}", printable(path.string()), in_quotes(node.name)),
                            .folder = path.parent_path(),
                            .root = *node.marks,
                            .scene_folders = {folder_of(path)},
                            .is_confined = true,
                            .has_numbers_for_truth = true};
        std::ranges::copy(builder.scene_folders(), std::back_inserter(properties.scene_folders));
        Mark& mark = found.marks[index];
        attempt([&] { mark = read_mark(properties); });
    }
    return found;
}

}  // namespace crumple::content
