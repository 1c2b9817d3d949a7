#include "content/reading/field.h"

#include <numbers>

#include <fmt/core.h>

#include "content/built_in/built_in.h"
#include "content/text/files.h"
#include "content/text/text.h"
#include "protocol/transport/crypto.h"

namespace crumple::content {
namespace {

constexpr Range kFiniteNumbers{-1e100, 1e100, ""};

void append_fingerprint(const Value& value, std::string& text) {
    if (const auto* table = value.as<Value::Table>()) {
        text += '{';
        for (const Value::Member& member : *table) append_fingerprint(member.value, text += member.key + '=');
    } else if (const auto* list = value.as<Value::List>()) {
        text += '[';
        for (const Value& item : *list) append_fingerprint(item, text);
    } else if (const auto* words = value.as<std::string>()) {
        // The same path in another file may lead elsewhere.
        if (value.file != 0) text += fmt::format("@{}:", value.file);
        text += fmt::format("{}\"{}", words->size(), *words);
    } else {
        text += value.describe();
    }
    text += ';';
}

std::string about_unknown_key(std::string_view key, const Keys& known) {
    const std::string_view nearest = nearest_word(key, known);
    if (is_near(key, nearest)) return fmt::format("unknown key; the nearest known key is \"{}\"", nearest);
    Keys sorted = known;
    std::ranges::sort(sorted);
    sorted.erase(std::unique(sorted.begin(), sorted.end()), sorted.end());
    return known.empty() ? "unknown key; this table takes none"
                         : "unknown key; the known keys are " + printable(joined(sorted, ", "));
}

}  // namespace

Keys operator+(const Keys& first, const Keys& second) {
    Keys both = first;
    both.insert(both.end(), second.begin(), second.end());
    return both;
}

Field::Field(const Document& document)
    : document_(&document),
      value_(&document.root),
      path_(document.root_key),
      line_(document.root.line),
      file_(document.root.file) {}

Field::Field(const Field& parent, const Value* value, std::string path)
    : document_(parent.document_),
      value_(value),
      path_(std::move(path)),
      line_(value != nullptr ? value->line : parent.line_),
      file_(value != nullptr ? value->file : parent.file_) {}

Field::Field(const Field& other) = default;
Field::Field(Field&& other) noexcept = default;
Field& Field::operator=(const Field& other) = default;
Field& Field::operator=(Field&& other) noexcept = default;
Field::~Field() = default;

std::string Field::message(std::string_view cause) const {
    return fmt::format("{}{}: {}{}{}", source(), line_ == 0 ? "" : fmt::format(":{}", line_), printable(path_),
                       path_.empty() ? "" : ": ", cause);
}

std::string Field::seen_from(const Field& other) const {
    if (line_ == 0) return source();
    return source() == other.source() ? fmt::format("line {}", line_) : fmt::format("{}:{}", source(), line_);
}

void Field::raise(std::string_view cause, KeyError::Basis basis) const {
    if (is_excused_) throw Mistakes::Known{};
    // A mistake in an item is one in the key that holds its list.
    std::string_view key = path_;
    while (key.ends_with(']') && key.find('[') != std::string_view::npos) key = key.substr(0, key.rfind('['));
    throw KeyError(message(cause), {source(), line_, std::string(key)}, basis);
}

void Field::fail(std::string_view cause) const {
    raise(cause, !*this || is<Value::Table>() ? KeyError::Basis::kTable : KeyError::Basis::kValues);
}

void Field::expected(std::string_view what) const {
    raise(*this ? fmt::format("must be {}, not {}", what, value_->describe())
                : fmt::format("is missing; it must be {}", what),
          KeyError::Basis::kAlone);
}

void Field::expected_number(std::string_view what) const {
    Mistakes* const mistakes = Mistakes::active();
    if (mistakes == nullptr || !mistakes->allows_stand_in()) expected(what);
    try {
        if (!is_excused_) expected(what);
    } catch (const KeyError& error) {
        mistakes->add(error);
    }
}

std::string Field::path_to(std::string_view key) const {
    return (path_.empty() ? std::string() : path_ + '.').append(key);
}

bool Field::is_set_aside(const Value::Member& member) const {
    const Mistakes* mistakes = Mistakes::active();
    return mistakes != nullptr && mistakes->has_set_aside() &&
           mistakes->is_set_aside({document_->source_of(member.value.file), member.value.line, path_to(member.key)});
}

const Value* Field::find(std::string_view key, bool& is_excused) const {
    is_excused = is_excused_;
    const Value* found = *this ? value_->find(key) : nullptr;
    if (!*this || !Mistakes::any()) return found;
    for (const Value::Member& member : *value_->as<Value::Table>()) {
        const bool is_meant = found != nullptr ? found == &member.value : is_near(member.key, key);
        if (!is_meant || !is_set_aside(member)) continue;
        Mistakes::active()->note_missed();
        is_excused = true;
        return nullptr;
    }
    return found;
}

template <class T>
const T& Field::as(std::string_view what) const {
    if (!is<T>()) expected(what);
    return *value_->as<T>();
}

Field Field::operator[](std::string_view key) const {
    if (*this && !is<Value::Table>()) expected("a table, such as { key = value }");
    bool is_excused = false;
    Field member(*this, find(key, is_excused), path_to(key));
    member.is_excused_ = is_excused;
    return member;
}

const Field& Field::allow_keys(const Keys& keys) const {
    if (!*this) return *this;
    if (!is<Value::Table>()) expected(fmt::format("a table, with keys such as {}", keys.empty() ? "" : keys.front()));
    for (const Value::Member& member : *value_->as<Value::Table>()) {
        const bool is_known = std::ranges::find(keys, member.key) != keys.end();
        // Only JSON gets this far with a key twice.
        if ((is_known && value_->find(member.key) == &member.value) || is_set_aside(member)) continue;
        Field(*this, &member.value, path_to(member.key))
            .raise(is_known ? "is given twice" : about_unknown_key(member.key, keys), KeyError::Basis::kAlone);
    }
    return *this;
}

const Field& Field::allow_keys(std::initializer_list<std::string_view> keys) const { return allow_keys(Keys(keys)); }

std::size_t Field::one_of(const Keys& keys) const {
    if (!is<Value::Table>()) expected(fmt::format("a table with one of {}", joined(keys, ", ")));
    std::optional<std::size_t> found;
    for (std::size_t i = 0; i < keys.size(); ++i) {
        if (bool is_excused = false; find(keys[i], is_excused) == nullptr) continue;
        if (found) (*this)[keys[i]].fail(fmt::format("cannot go with {}; give only one of them", keys[*found]));
        found = i;
    }
    if (found) return *found;
    const auto& members = *value_->as<Value::Table>();
    if (std::ranges::any_of(members, [&](const Value::Member& member) { return is_set_aside(member); }))
        throw Mistakes::Known{};
    fail(fmt::format("needs one of {}", joined(keys, ", ")));
}

std::vector<Field> Field::items() const {
    if (!*this) return {};
    const auto& list = as<Value::List>(
        is<Value::Table>() ? fmt::format("a list (write [[{}]] for each table)", printable(path_)) : "a list");
    std::vector<Field> fields;
    fields.reserve(list.size());
    for (const Value& item : list) {
        // A table's line tells it from the others better than a count would.
        const bool numbered = item.as<Value::Table>() == nullptr || item.line == 0;
        fields.push_back({*this, &item, numbered ? path_ + '[' + std::to_string(fields.size()) + ']' : path_});
    }
    return fields;
}

std::vector<Field> Field::items(std::size_t count, std::string_view form) const {
    if (as<Value::List>(form).size() != count) expected(form);
    return items();
}

std::vector<std::pair<std::string, Field>> Field::members() const {
    std::vector<std::pair<std::string, Field>> fields;
    if (!*this) return fields;
    for (const Value::Member& member : as<Value::Table>("a table")) {
        if (!is_set_aside(member)) fields.emplace_back(member.key, Field(*this, &member.value, path_to(member.key)));
    }
    return fields;
}

bool Field::boolean() const {
    if (document_->has_numbers_for_truth && is<std::int64_t>()) return integer(0, 1) == 1;
    return as<bool>("true or false");
}

std::int64_t Field::integer(std::int64_t min, std::int64_t max) const {
    const std::optional<std::int64_t> value = *this ? value_->integer() : std::nullopt;
    const IntegerRange range{min, max};
    if (value && range.contains(*value)) return *value;
    expected_number("a whole number " + range.describe());
    return min;
}

double Field::number(const Range& range) const {
    const std::optional<double> value = *this ? value_->number() : std::nullopt;
    if (value && range.contains(*value)) return *value;
    expected_number(range.max == kFiniteNumbers.max ? "a finite number" : "a number " + range.describe());
    return std::max(range.min, std::min(1.0, range.max));
}

const std::string& Field::text() const { return as<std::string>("text in quotes"); }

const std::string& Field::name() const {
    const std::string& value = text();
    if (value.empty()) fail("must not be empty");
    if (value.size() > sim::limits::kNameBytes)
        fail(fmt::format("is longer than the limit of {} bytes", sim::limits::kNameBytes));
    if (printable(value) != value) fail(fmt::format("{} has a control character", in_quotes(value)));
    return value;
}

std::string Field::word() const {
    if (is<bool>()) return boolean() ? "true" : "false";
    if (is<std::int64_t>()) return std::to_string(integer(INT64_MIN, INT64_MAX));
    if (is<double>()) return fmt::format("{}", number({-1e300, 1e300}));
    return text();
}

std::string Field::base64() const {
    const std::optional<protocol::Bytes> bytes = protocol::from_base64(text());
    if (!bytes) fail("must be Base64");
    return {bytes->begin(), bytes->end()};
}

std::size_t Field::choice(const Keys& words) const {
    const auto found = is<std::string>() ? std::ranges::find(words, text()) : words.end();
    if (found == words.end()) expected(fmt::format("one of \"{}\"", joined(words, "\", \"")));
    return static_cast<std::size_t>(found - words.begin());
}

std::filesystem::path Field::file() const {
    if (!document_->is_confined) return resolve_path(document_->folder_of(file_), name());
    const Keys extensions = {".toml", ".crtype", ".gltf", ".glb",  ".obj", ".png",
                             ".jpg",  ".jpeg",   ".webp", ".ktx2", ".r16", ".raw"};
    std::vector<std::filesystem::path> bases = document_->scene_folders;
    bases.push_back(document_->folder_of(file_));
    for (const std::filesystem::path& base : bases) {
        std::filesystem::path file = resolve_path(base, name());
        if (std::ranges::count(extensions, lower_case(file.extension().string())) != 0 && file_exists(file) &&
            is_inside(file, document_->scene_folders)) {
            return file;
        }
    }
    // The same words whatever the cause, so that they do not show which files exist.
    fail(in_quotes(name()) + " is not built in, nor a type, model or image in the folder of the server's scenes");
}

Document Field::open(std::string_view built_in_folder) const {
    const std::string& reference = name();
    if (document_->is_confined && !built_in_text(built_in_folder, reference)) {
        const std::string path = file().string();
        return blame([&] { return open_document(path, built_in_folder); });
    }
    return blame([&] { return open_document(reference, built_in_folder, document_->folder_of(file_)); });
}

Vec3d Field::vec3(const Range& range) const {
    const std::vector<Field> parts = items(3, "three numbers, [x, y, z]");
    return {parts[0].number(range), parts[1].number(range), parts[2].number(range)};
}

Vec3d Field::vec3_of_length(const Range& range) const {
    const Vec3d value = vec3(kFiniteNumbers);
    if (!range.contains(length(value)))
        fail(fmt::format("must have a size {}, not {:g}", range.describe(), length(value)));
    return value;
}

sim::Direction Field::direction() const {
    const Vec3d unit = normalised(vec3(kFiniteNumbers));
    if (unit == Vec3d{}) fail("is zero, which is not a direction");
    return from_double<sim::Ratio>(unit);
}

sim::Angle Field::angle(const Range& range) const {
    return from_double<sim::Angle>(number(range) / 180 * std::numbers::pi);
}

sim::Quat Field::rotation() const {
    if (!*this) return {};
    if (is<Value::List>() && value_->as<Value::List>()->size() == 4) {
        const std::vector<Field> parts = items();
        const auto part = [&](std::size_t i) { return parts[i].quantity<sim::Ratio>({-1, 1, ""}); };
        const sim::Quat given{part(0), part(1), part(2), part(3)};
        if (given == sim::Quat{{}, {}, {}, {}}) fail("is a quaternion of length zero");
        return sim::normalised(given);
    }
    const std::vector<Field> parts = items(3, "degrees about X, Y and Z, or a quaternion [x, y, z, w]");
    const sim::Vec3<sim::Angle> angles{parts[0].angle(ranges::kDegrees), parts[1].angle(ranges::kDegrees),
                                       parts[2].angle(ranges::kDegrees)};
    return angles == sim::Vec3<sim::Angle>{} ? sim::Quat{} : sim::rotation_from_euler(angles);
}

Document Field::copy() const {
    return {document_->source,
            document_->folder,
            *value_,
            path_,
            document_->scene_folders,
            document_->is_confined,
            document_->has_numbers_for_truth,
            document_->included};
}

std::string Field::fingerprint() const {
    std::string text;
    if (*this) append_fingerprint(*value_, text);
    if (*this && document_->is_confined) text += document_->folder.string();
    return text + '|';
}

}  // namespace crumple::content
