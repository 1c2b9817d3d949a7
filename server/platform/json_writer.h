#pragma once

#include <concepts>
#include <string>
#include <string_view>

namespace crumple::server {

/// Writes JSON on one line as it goes, with no tree in between, so that a trace of many bodies is cheap.
///
///     JsonWriter json;
///     json.begin_object().field("ticks", 60).key("size").begin_array().value(1.5).end_array().end_object();
class JsonWriter {
public:
    static constexpr std::string_view kBase64Suffix = "_base64";

    JsonWriter& begin_object() { return open('{'); }
    JsonWriter& end_object() { return close('}'); }
    JsonWriter& begin_array() { return open('['); }
    JsonWriter& end_array() { return close(']'); }
    JsonWriter& key(std::string_view name);

    JsonWriter& null() { return literal("null"); }
    /// What is not UTF-8 becomes U+FFFD, so bytes that must arrive whole go through bytes_field().
    JsonWriter& value(std::string_view text);
    /// With up to this many decimals, from 0 to 9. JSON has no infinity or NaN, so they are null.
    JsonWriter& value(double number, int decimals = 6);
    template <std::integral T>
    JsonWriter& value(T number) {
        if constexpr (std::same_as<T, bool>) {
            return literal(number ? "true" : "false");
        } else {
            return literal(std::to_string(number));
        }
    }
    /// Text that is JSON already.
    JsonWriter& literal(std::string_view json);

    template <class T>
    JsonWriter& field(std::string_view name, const T& content) {
        return key(name).value(content);
    }

    /// As text if they are UTF-8, and otherwise in Base64, under the name with kBase64Suffix added.
    JsonWriter& bytes_field(std::string_view name, std::string_view bytes);
    JsonWriter& base64_field(std::string_view name, std::string_view bytes);

    const std::string& text() const { return text_; }
    void clear();

private:
    JsonWriter& open(char bracket);
    JsonWriter& close(char bracket);

    std::string text_;
    bool needs_comma_ = false;
};

}  // namespace crumple::server
