#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

#include "protocol/codec/type.h"

namespace crumple::protocol {

/// A read-only view of any described value. Each accessor is for the kinds that its comment names.
class Reflected {
public:
    Reflected(const Type& type, const void* data) : type_(&type), data_(static_cast<const std::byte*>(data)) {}

    const Type& type() const { return *type_; }
    Kind kind() const { return type_->kind; }

    /// The value, if it is a T.
    template <class T>
    const T* as() const {
        return type_ == &type_of<T>() ? reinterpret_cast<const T*>(data_) : nullptr;
    }

    /// Bool and integer: the raw bits, extended by their sign.
    std::uint64_t bits() const { return load_bits(*type_, data_); }
    /// Wide.
    sim::Number wide() const;
    /// Integer and wide: in SI units.
    double number() const;
    /// Text.
    const std::string& text() const { return *reinterpret_cast<const std::string*>(data_); }

    /// Tuple, list and table: their elements or fields.
    std::size_t size() const;
    Reflected operator[](std::size_t index) const;
    /// List: where its elements lie, side by side.
    const void* elements() const { return type_->contents(data_).data; }

    /// Choice: which alternative it holds, and that value, unless it is empty.
    std::size_t index() const { return type_->contents(data_).number; }
    std::optional<Reflected> chosen() const;

    /// For values of one type.
    bool operator==(const Reflected& other) const { return equal(*type_, data_, other.data_); }

private:
    const Type* type_;
    const std::byte* data_;
};

template <class T>
Reflected reflect(const T& value) {
    return {type_of<T>(), &value};
}

/// The value on one line, in SI units, with enough digits to tell it from any other. Long lists are cut short.
std::string to_text(const Reflected& value);

struct Difference {
    /// Such as "bodies[3].pose.position".
    std::string path;
    std::string first;
    std::string second;
};

/// The first place at which two values of one type differ.
std::optional<Difference> first_difference(const Reflected& first, const Reflected& second);

}  // namespace crumple::protocol
