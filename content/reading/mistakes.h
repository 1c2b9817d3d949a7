// Going on after a mistake, so that `crumple check` can report them all. Readers throw at their first mistake and know
// nothing of this: attempt() notes it, sets that key aside as if it were absent, and runs the reader again.
// For a wrong number, Field notes it and gives the reader another in its place.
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
    /// What else it could have come from.
    enum class Basis : std::uint8_t {
        /// Nothing: the key is unknown, or its value is of the wrong type or range.
        kAlone,
        /// A number that stood in for a wrong one.
        kValues,
        /// That, or a key that was set aside: it is about a table as a whole, or a default.
        kTable,
    };

    KeyError(const std::string& message, KeyPlace at, Basis rests_on = Basis::kAlone)
        : InputError(message), place(std::move(at)), basis(rests_on) {}

    KeyPlace place;
    Basis basis;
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
    static std::size_t count();
    static bool any() { return count() != 0; }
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
    /// Whether the reader may go on with a number in place of a wrong one. If so, it is taken to.
    bool allows_stand_in() { return has_stand_in_ = open_attempts_ > 0; }

private:
    enum class Outcome : std::uint8_t { kDone, kFailed, kTryAgain };

    friend bool attempt(const std::function<void()>& read);
    Outcome try_once(const std::function<void()>& read);

    Mistakes* outer_;
    std::vector<KeyError> found_;
    std::set<KeyPlace> set_aside_;
    std::set<std::string, std::less<>> unmade_;
    int open_attempts_ = 0;
    bool has_missed_ = false;
    bool has_stand_in_ = false;
};

/// Runs `read`, perhaps several times, and says whether it came to its end. It lets an InputError out only if no
/// Mistakes is active, or that is full.
bool attempt(const std::function<void()>& read);

}  // namespace crumple::content
