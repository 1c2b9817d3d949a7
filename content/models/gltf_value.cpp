#include "content/models/gltf_value.h"

#include <fmt/core.h>

#include "content/text/range.h"
#include "crumple/error.h"

namespace crumple::content {

GltfValue::GltfValue(const Value* value, std::string path)
    : value_(value != nullptr && value->as<std::monostate>() == nullptr ? value : nullptr), path_(std::move(path)) {}

GltfValue::GltfValue(const GltfValue& other) = default;
GltfValue::GltfValue(GltfValue&& other) noexcept = default;
GltfValue& GltfValue::operator=(const GltfValue& other) = default;
GltfValue& GltfValue::operator=(GltfValue&& other) noexcept = default;
GltfValue::~GltfValue() = default;

void GltfValue::fail(std::string_view cause) const { throw InputError(fmt::format("{}: {}", path_, cause)); }

void GltfValue::expected(std::string_view what) const {
    fail(*this ? fmt::format("expected {}, not {}", what, value_->describe()) : "is missing");
}

GltfValue GltfValue::operator[](std::string_view key) const {
    return {*this ? value_->find(key) : nullptr, fmt::format("{}{}{}", path_, path_.empty() ? "" : ".", key)};
}

std::size_t GltfValue::size() const {
    if (!*this) return 0;
    const auto* list = value_->as<Value::List>();
    if (list == nullptr) expected("a list");
    return list->size();
}

GltfValue GltfValue::item(std::size_t index) const {
    return {index < size() ? &(*value_->as<Value::List>())[index] : nullptr, fmt::format("{}[{}]", path_, index)};
}

GltfValue GltfValue::item(const GltfValue& reference) const { return item(reference.index_into(*this)); }

std::size_t GltfValue::index_into(const GltfValue& list) const {
    const std::size_t index = count();
    if (index >= list.size())
        fail(fmt::format("index {} is out of range: there are {} {}", index, list.size(), list.path_));
    return index;
}

std::size_t GltfValue::count() const {
    const std::int64_t number = *this ? value_->integer().value_or(-1) : -1;
    constexpr IntegerRange kCounts{0, INT32_MAX};
    if (!kCounts.contains(number)) expected("a whole number " + kCounts.describe());
    return static_cast<std::size_t>(number);
}

double GltfValue::number_or(double fallback) const {
    if (!*this) return fallback;
    if (!value_->number()) expected("a number");
    return *value_->number();
}

bool GltfValue::is_true() const { return *this && value_->as<bool>() != nullptr && *value_->as<bool>(); }

std::string_view GltfValue::text() const { return *this ? value_->text() : std::string_view(); }

void GltfValue::read_numbers(std::span<double> numbers) const {
    if (size() != numbers.size()) expected(fmt::format("{} numbers", numbers.size()));
    for (std::size_t i = 0; i < numbers.size(); ++i) {
        const GltfValue number = item(i);
        if (!number) number.fail("is null, which is how JSON writes a NaN");
        numbers[i] = number.number_or(0);
    }
}

}  // namespace crumple::content
