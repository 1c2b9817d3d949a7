#include <algorithm>
#include <charconv>

#include "content/text/value.h"
#include "crumple/rules.h"
#include "protocol/transport/crypto.h"
#include "server/platform/json_writer.h"

namespace crumple {
namespace {

const content::Value* member_or_item(const content::Value& value, std::string_view key) {
    const auto* list = value.as<content::Value::List>();
    if (list == nullptr) return value.find(key);
    std::size_t index = list->size();
    std::from_chars(key.data(), key.data() + key.size(), index);
    return index < list->size() ? &(*list)[index] : nullptr;
}

}  // namespace

const content::Value* GameEvent::find(std::string_view key) const {
    // Most events are passed over for their type, and are never parsed.
    if (!parsed_) parsed_ = std::make_shared<content::Value>(content::parse_json(json_, "the event"));
    const content::Value* value = parsed_.get();
    while (value != nullptr && !key.empty()) {
        const std::string_view part = key.substr(0, key.find('.'));
        value = member_or_item(*value, part);
        key.remove_prefix(std::min(key.size(), part.size() + 1));
    }
    return value;
}

std::string GameEvent::text(std::string_view key) const {
    if (const content::Value* value = find(key)) return std::string(value->text());
    const content::Value* coded = find(std::string(key).append(server::JsonWriter::kBase64Suffix));
    if (coded == nullptr) return {};
    const protocol::Bytes bytes = protocol::from_base64(coded->text()).value_or(protocol::Bytes{});
    return {bytes.begin(), bytes.end()};
}

double GameEvent::number(std::string_view key) const {
    const content::Value* value = find(key);
    if (value == nullptr) return 0;
    return value->as<bool>() != nullptr && *value->as<bool>() ? 1 : value->number().value_or(0);
}

std::array<double, 3> GameEvent::vector(std::string_view key) const {
    const std::string path(key);
    return {number(path + ".0"), number(path + ".1"), number(path + ".2")};
}

}  // namespace crumple
