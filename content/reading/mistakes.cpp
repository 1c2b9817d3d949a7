#include "content/reading/mistakes.h"

#include <algorithm>
#include <map>
#include <tuple>
#include <utility>

namespace crumple::content {
namespace {

thread_local Mistakes* active_mistakes = nullptr;

}  // namespace

Mistakes::Mistakes() : outer_(std::exchange(active_mistakes, this)) {}
Mistakes::~Mistakes() { active_mistakes = outer_; }

Mistakes* Mistakes::active() { return active_mistakes; }
std::size_t Mistakes::count() { return active_mistakes != nullptr ? active_mistakes->found_.size() : 0; }

void Mistakes::stop_if_any() {
    if (any()) throw KeyError(active_mistakes->found_.front());
}

void Mistakes::note_unmade(std::string_view name) {
    if (active_mistakes != nullptr) active_mistakes->unmade_.emplace(name);
}

void Mistakes::excuse_name(std::string_view name) {
    if (!any()) return;
    // What a place or a level makes is named after it.
    for (std::size_t end = name.size(); end != std::string_view::npos; end = name.find_last_of("./")) {
        name = name.substr(0, end);
        if (active_mistakes->unmade_.contains(name)) throw Known{};
    }
}

void Mistakes::add(const InputError& error) {
    const std::string_view text = error.what();
    if (is_full() || std::ranges::any_of(found_, [&](const KeyError& known) { return known.what() == text; })) return;
    const auto* keyed = dynamic_cast<const KeyError*>(&error);
    found_.push_back(keyed != nullptr ? *keyed : KeyError(error.what(), {}));
}

std::vector<std::string> Mistakes::messages() const {
    std::multimap<std::pair<std::string_view, std::uint32_t>, const char*> sorted;
    for (const KeyError& error : found_) sorted.insert({{error.place.source, error.place.line}, error.what()});
    std::vector<std::string> texts;
    texts.reserve(sorted.size());
    for (const auto& [place, text] : sorted) texts.emplace_back(text);
    return texts;
}

Mistakes::Outcome Mistakes::try_once(const std::function<void()>& read) {
    using Basis = KeyError::Basis;
    has_missed_ = has_stand_in_ = false;
    try {
        read();
        return Outcome::kDone;
    } catch (const KeyError& error) {
        if ((error.basis != Basis::kAlone && has_stand_in_) || (error.basis == Basis::kTable && has_missed_))
            return Outcome::kFailed;
        add(error);
        return error.basis != Basis::kTable && set_aside_.insert(error.place).second ? Outcome::kTryAgain
                                                                                     : Outcome::kFailed;
    } catch (const InputError& error) {
        if (!has_stand_in_) add(error);
        return Outcome::kFailed;
    } catch (const Known&) {
        return Outcome::kFailed;
    }
}

bool attempt(const std::function<void()>& read) {
    using Outcome = Mistakes::Outcome;
    Mistakes* const mistakes = active_mistakes;
    if (mistakes == nullptr) {
        read();
        return true;
    }
    const std::pair outer(mistakes->has_missed_, mistakes->has_stand_in_);
    Outcome outcome = Outcome::kTryAgain;
    ++mistakes->open_attempts_;
    while (outcome == Outcome::kTryAgain && !mistakes->is_full()) outcome = mistakes->try_once(read);
    --mistakes->open_attempts_;
    std::tie(mistakes->has_missed_, mistakes->has_stand_in_) = outer;
    if (mistakes->is_full()) Mistakes::stop_if_any();
    return outcome == Outcome::kDone;
}

}  // namespace crumple::content
