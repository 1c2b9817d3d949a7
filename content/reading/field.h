#pragma once

#include <concepts>
#include <cstdint>
#include <filesystem>
#include <initializer_list>
#include <limits>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "content/geometry/numbers.h"
#include "content/reading/document.h"
#include "content/reading/mistakes.h"
#include "crumple/error.h"
#include "sim/math/rotation.h"

namespace crumple::content {

using Keys = std::vector<std::string_view>;

Keys operator+(const Keys& first, const Keys& second);

template <class Named>
Keys names_of(const std::vector<Named>& things) {
    Keys names;
    for (const Named& thing : things) names.emplace_back(thing.name);
    return names;
}

/// A key of a document, which may be absent. A getter throws InputError, as "FILE:LINE: KEY: cause", if the key is
/// absent, of another type or out of range. The read() forms leave their argument at its default if the key is absent.
///
///     table.allow_keys({"radius", "speed"});
///     wheel.radius = table["radius"].quantity<sim::Length>(ranges::kSize);
///     table["speed"].read(wheel.speed, ranges::kSpeed);
class Field {
public:
    /// The whole of a document, which must outlive every Field of it.
    explicit Field(const Document& document);
    // Out of line, since readers have hundreds of these as temporaries, and each inlined destructor is slow to compile.
    Field(const Field& other);
    Field(Field&& other) noexcept;
    Field& operator=(const Field& other);
    Field& operator=(Field&& other) noexcept;
    ~Field();

    explicit operator bool() const { return value_ != nullptr; }
    template <class T>
    bool is() const {
        return value_ != nullptr && value_->as<T>() != nullptr;
    }
    std::uint32_t line() const { return line_; }
    const std::string& source() const { return document_->source_of(file_); }
    /// For a message about `other`: "line LINE" in the same file, and otherwise "FILE:LINE".
    std::string seen_from(const Field& other) const;
    /// "FILE:LINE: KEY: " and `cause`.
    std::string message(std::string_view cause) const;
    [[noreturn]] void fail(std::string_view cause) const;
    /// The same, for a cause that no mistake in another key can have led to.
    [[noreturn]] void refuse(std::string_view cause) const { raise(cause, KeyError::Basis::kAlone); }
    /// Runs `action`, and puts this key's place before the message of any InputError from it.
    template <class Action>
    auto blame(const Action& action) const {
        try {
            return action();
        } catch (const InputError& error) {
            fail(error.what());
        }
    }

    /// A key of this table. Every key of an absent table is absent.
    Field operator[](std::string_view key) const;
    /// Refuses any other key, naming the nearest of these, or all if none is near. Call it first, so that a misspelt
    /// key is not called missing.
    const Field& allow_keys(const Keys& keys) const;
    const Field& allow_keys(std::initializer_list<std::string_view> keys) const;
    /// The index of the only one of `keys` that this table has.
    std::size_t one_of(const Keys& keys) const;
    /// The items of a list, or the keys and values of a table in order of key. Both are empty if this is absent.
    std::vector<Field> items() const;
    std::vector<std::pair<std::string, Field>> members() const;
    /// The items of a list that must have `count` of them. `form` shows it, as in "[x, y, z]".
    std::vector<Field> items(std::size_t count, std::string_view form) const;

    bool boolean() const;
    std::int64_t integer(std::int64_t min, std::int64_t max) const;
    double number(const Range& range) const;
    const std::string& text() const;
    /// Text that is not empty, has no control characters and is within the limit for names.
    const std::string& name() const;
    /// A number, truth value or text, as it would be typed after a flag.
    std::string word() const;
    /// The bytes that the text gives in Base64.
    std::string base64() const;
    /// The index of the one of `words` that the text is.
    std::size_t choice(const Keys& words) const;
    /// The text as a path from the document's folder.
    std::filesystem::path file() const;
    /// The built-in or other document that the text names. See open_document().
    Document open(std::string_view built_in_folder) const;

    /// Each component is within the range.
    Vec3d vec3(const Range& range) const;
    /// The vector's length is within the range.
    Vec3d vec3_of_length(const Range& range) const;
    /// A vector of any length but zero, made unit.
    sim::Direction direction() const;
    /// In degrees.
    sim::Angle angle(const Range& range) const;
    /// Degrees about X, then Y, then Z, or a quaternion [x, y, z, w]. No rotation if this is absent.
    sim::Quat rotation() const;

    template <sim::Quantity T>
    T quantity(const Range& range) const {
        return from_double<T>(number(range));
    }
    template <sim::Quantity T>
    sim::Vec3<T> vector(const Range& range) const {
        return from_double<T>(vec3(range));
    }

    void read(bool& value) const {
        if (*this) value = boolean();
    }
    void read(double& value, const Range& range) const {
        if (*this) value = number(range);
    }
    template <std::integral T>
    void read(T& value, std::int64_t min, std::int64_t max) const {
        if (*this) value = static_cast<T>(integer(min, max));
    }
    template <sim::Quantity T>
    void read(T& value, const Range& range) const {
        if (*this) value = quantity<T>(range);
    }
    template <sim::Quantity T>
    void read(sim::Vec3<T>& value, const Range& range) const {
        if (*this) value = vector<T>(range);
    }
    /// `words` are in the order of the enum's values.
    template <class Enum>
        requires std::is_enum_v<Enum>
    void read(Enum& value, const Keys& words) const {
        if (*this) value = static_cast<Enum>(choice(words));
    }

    /// This key, which must be present, as a document of its own. Messages about the copy still name this place.
    Document copy() const;

    /// Equal for two fields of a scene that say the same, however they spell it. For SceneBuilder::asset_for().
    std::string fingerprint() const;

private:
    Field(const Field& parent, const Value* value, std::string path);
    [[noreturn]] void expected(std::string_view what) const;
    /// As expected(), unless the reader may go on with a number in place of this one.
    void expected_number(std::string_view what) const;
    [[noreturn]] void raise(std::string_view cause, KeyError::Basis basis) const;
    /// The member so named, unless it has been set aside as a mistake. `is_excused` says whether it, or a misspelling
    /// of it, has.
    const Value* find(std::string_view key, bool& is_excused) const;
    bool is_set_aside(const Value::Member& member) const;
    std::string path_to(std::string_view key) const;
    template <class T>
    const T& as(std::string_view what) const;

    const Document* document_;
    const Value* value_;
    std::string path_;
    /// Those of its table, for an absent key.
    std::uint32_t line_;
    std::uint32_t file_;
    /// It is absent because of a mistake that is known.
    bool is_excused_ = false;
};

}  // namespace crumple::content
