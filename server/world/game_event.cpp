#include <algorithm>
#include <charconv>

#include "server/bindings/from_value.h"
#include "server/world/event_source.h"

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

GameEvent::GameEvent(std::string type, std::string json) : type_(std::move(type)), json_(std::move(json)) {}

GameEvent::GameEvent(std::string_view type, std::shared_ptr<const server::EventSource> source, std::size_t index)
    : type_(type), source_(std::move(source)), index_(index) {}

const std::string& GameEvent::json() const {
    if (json_.empty() && source_) json_ = source_->json(index_);
    return json_;
}

const content::Value& GameEvent::value() const {
    if (!value_) {
        value_ = std::make_shared<content::Value>(source_ ? source_->value(index_)
                                                          : content::parse_json(json_, "the event"));
    }
    return *value_;
}

const content::Value* GameEvent::find(std::string_view key) const {
    const content::Value* value = &this->value();
    while (value != nullptr && !key.empty()) {
        const std::string_view part = key.substr(0, key.find('.'));
        value = member_or_item(*value, part);
        key.remove_prefix(std::min(key.size(), part.size() + 1));
    }
    return value;
}

std::string GameEvent::text(std::string_view key) const {
    const content::Value* found = find(key);
    return std::string(found != nullptr ? found->text() : server::member_of(value(), key).text());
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
