#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "content/text/text.h"
#include "content/text/value.h"
#include "crumple/error.h"

namespace crumple::content {
namespace {

/// Receives nlohmann's parse events.
class TreeBuilder {
public:
    explicit TreeBuilder(std::string_view source) : source_(source) {}

    Value take() { return std::move(root_); }

    bool null() { return add({}); }
    bool boolean(bool value) { return add({value}); }
    bool number_integer(std::int64_t value) { return add({value}); }
    bool number_unsigned(std::uint64_t value) {
        return value > INT64_MAX ? add({static_cast<double>(value)}) : add({static_cast<std::int64_t>(value)});
    }
    bool number_float(double value, const std::string& /*text*/) { return add({value}); }
    bool string(std::string& value) { return add({std::move(value)}); }
    bool binary(nlohmann::json::binary_t& /*bytes*/) { return null(); }
    bool start_object(std::size_t /*size*/) { return open({Value::Table{}}); }
    bool start_array(std::size_t /*size*/) { return open({Value::List{}}); }
    bool end_object() { return close(); }
    bool end_array() { return close(); }
    bool key(std::string& name) {
        std::get<Value::Table>(open_.back().data).push_back({std::move(name), {}});
        return true;
    }
    bool parse_error(std::size_t /*position*/, const std::string& token, const std::exception& error) {
        constexpr std::size_t kLongestCause = 200;
        std::string_view cause = error.what();
        // Drops the library's "[json.exception...] " prefix.
        cause.remove_prefix(cause.find(' ') + 1);
        const bool ended = cause.find("end of input;") != std::string_view::npos ||
                           cause.find("missing closing") != std::string_view::npos;
        const bool is_nan = token.ends_with('N') || token.ends_with("na");
        fail(fmt::format("is not valid JSON{}: {}",
                         ended    ? " (truncated?)"
                         : is_nan ? " (a NaN?)"
                                  : "",
                         printable(cause.substr(0, kLongestCause))));
    }

private:
    [[noreturn]] void fail(std::string_view cause) const { throw InputError(fmt::format("{} {}", source_, cause)); }

    bool add(Value value) {
        if (open_.empty()) {
            root_ = std::move(value);
        } else if (auto* list = std::get_if<Value::List>(&open_.back().data)) {
            list->push_back(std::move(value));
        } else {
            std::get<Value::Table>(open_.back().data).back().value = std::move(value);
        }
        return true;
    }
    bool open(Value container) {
        if (open_.size() == kMaxNesting) fail(fmt::format("nests deeper than the limit of {} levels", kMaxNesting));
        open_.push_back(std::move(container));
        return true;
    }
    bool close() {
        Value container = std::move(open_.back());
        open_.pop_back();
        return add(std::move(container));
    }

    std::string_view source_;
    std::vector<Value> open_;
    Value root_;
};

nlohmann::json to_library(const Value& value) {
    if (const auto* flag = value.as<bool>()) return *flag;
    if (const auto* whole = value.as<std::int64_t>()) return *whole;
    if (const auto* real = value.as<double>()) return *real;
    if (const auto* text = value.as<std::string>()) return *text;
    if (const auto* list = value.as<Value::List>()) {
        nlohmann::json::array_t items;
        items.reserve(list->size());
        for (const Value& item : *list) items.push_back(to_library(item));
        return items;
    }
    if (const auto* table = value.as<Value::Table>()) {
        nlohmann::json::object_t members;
        for (const Value::Member& member : *table) members[member.key] = to_library(member.value);
        return members;
    }
    return nullptr;
}

}  // namespace

Value parse_json(std::string_view text, std::string_view source) {
    TreeBuilder builder(source);
    nlohmann::json::sax_parse(text, &builder);
    return builder.take();
}

std::string to_json(const Value& value, int indent) {
    return to_library(value).dump(indent, ' ', false, nlohmann::json::error_handler_t::replace);
}

}  // namespace crumple::content
