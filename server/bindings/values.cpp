#include "protocol/transport/crypto.h"
#include "server/bindings/from_value.h"
#include "server/platform/json_writer.h"

namespace crumple::server {
namespace {

using content::Value;

/// A list of more than three zeros, such as a hull's points, is given on purpose.
bool is_zero(const Value& value) {
    if (const auto* list = value.as<Value::List>()) {
        return list->size() <= 3 && std::ranges::all_of(*list, [](const Value& item) { return item.number() == 0; });
    }
    if (const bool* flag = value.as<bool>()) return !*flag;
    return value.as<std::string>() != nullptr ? value.text().empty() : value.number() == 0;
}

Value by_name(const Value& list) {
    Value table{Value::Table{}};
    for (Value item : std::get<Value::List>(list.data)) {
        const std::string name(member_of(item, "name").text());
        std::erase_if(std::get<Value::Table>(item.data),
                      [](const Value::Member& member) { return member.key == "name"; });
        table.set(name, std::move(item));
    }
    return table;
}

}  // namespace

void add_field(Value& table, const char* key, Value value, FieldForm form, Zeros zeros) {
    const bool has_default = form == FieldForm::kUnlessZero || form == FieldForm::kJson || form == FieldForm::kByName;
    if (value.as<std::monostate>() != nullptr || (has_default && zeros == Zeros::kLeaveOut && is_zero(value))) return;
    if (form == FieldForm::kJson) value = content::parse_json(value.text(), key);
    table.set(key, form == FieldForm::kByName ? by_name(value) : std::move(value));
}

Value member_of(const Value& table, std::string_view key, FieldForm form) {
    if (const Value* member = table.find(key)) return form == FieldForm::kJson ? Value{to_json(*member)} : *member;
    const Value* coded = table.find(std::string(key).append(JsonWriter::kBase64Suffix));
    if (coded == nullptr) return {};
    const protocol::Bytes bytes = protocol::from_base64(coded->text()).value_or(protocol::Bytes{});
    return {std::string(bytes.begin(), bytes.end())};
}

Command command_of(std::string_view action, Value keys) {
    Value command{Value::Table{}};
    command.set(std::string(action), std::move(keys));
    return Command(std::move(command));
}

}  // namespace crumple::server
