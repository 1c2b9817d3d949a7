#include "content/reading/settings.h"

#include <charconv>

namespace crumple::content {

void read_settings(const Field& table, const Keys& other_keys, std::initializer_list<Setting> settings) {
    Keys keys;
    for (const Setting& setting : settings) keys.push_back(setting.key());
    table.allow_keys(keys + other_keys);
    for (const Setting& setting : settings) setting.read_from(table);
}

void fail_at_setting(const Field& table, const sim::SettingError& error) {
    Field field = table;
    std::string_view rest = error.setting();
    while (!rest.empty() && field) {
        const std::string_view key = rest.substr(0, rest.find('.'));
        if (field.is<Value::Table>()) {
            field = field[key];
        } else {
            std::size_t number = 0;
            std::from_chars(key.data(), key.data() + key.size(), number);
            if (!field.is<Value::List>() || number == 0 || number > field.items().size()) break;
            field = field.items()[number - 1];
        }
        rest.remove_prefix(std::min(key.size() + 1, rest.size()));
    }
    field.fail(rest.empty() ? std::string(error.cause()) : std::string(rest) + " " + std::string(error.cause()));
}

}  // namespace crumple::content
