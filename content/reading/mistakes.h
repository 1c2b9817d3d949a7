// Going on after a mistake, so that `crumple check` can report them all. Readers throw at their first mistake and know
// nothing of this: attempt() notes it, sets that key aside as if it were absent, and runs the reader again.
#pragma once

#include <cstdint>
#include <functional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "crumple/error.h"

namespace crumple::content {

struct KeyPlace {
    std::string source;
    std::uint32_t line = 0;
    /// Such as "body.shape.box".
    std::string path;

    friend auto operator<=>(const KeyPlace&, const KeyPlace&) = default;
};

/// What Field throws.
class KeyError : public InputError {
public:
    KeyError(const std::string& message, KeyPlace at, bool depends)
        : InputError(message), place(std::move(at)), depends_on_others(depends) {}

    KeyPlace place;
    /// It is about a table as a whole or a default, and so may only follow from a key that was set aside.
    bool depends_on_others;
};

/// While it lives, attempt() gathers its thread's mistakes here.
class Mistakes {
public:
    static constexpr std::size_t kMost = 100;

    /// Ends an attempt that has run into the effect of a mistake that is known.
    struct Known {};

    Mistakes();
    Mistakes(const Mistakes&) = delete;
    Mistakes& operator=(const Mistakes&) = delete;
    ~Mistakes();

    /// Null if this thread stops at its first mistake.
    static Mistakes* active();
    static bool any();
    /// Throws the first again, if there is any.
    static void stop_if_any();

    /// The entity or place so named could not be made.
    static void note_unmade(std::string_view name);
    /// Throws Known if that is why nothing has this name.
    static void excuse_name(std::string_view name);

    /// Each is kept once.
    void add(const InputError& error);
    /// In order of file and line.
    std::vector<std::string> messages() const;
    bool is_full() const { return found_.size() >= kMost; }

    bool has_set_aside() const { return !set_aside_.empty(); }
    bool is_set_aside(const KeyPlace& key) const { return set_aside_.contains(key); }
    /// The reader has asked for a key that was set aside, or misspelt.
    void note_missed() { has_missed_ = true; }

private:
    friend bool attempt(const std::function<void()>& read);

    Mistakes* outer_;
    std::vector<KeyError> found_;
    std::set<KeyPlace> set_aside_;
    std::set<std::string, std::less<>> unmade_;
    bool has_missed_ = false;
};

/// Runs `read`, perhaps several times, and says whether it came to its end. It lets an InputError out only if no
/// Mistakes is active, or that is full.
bool attempt(const std::function<void()>& read);

}  // namespace crumple::content
