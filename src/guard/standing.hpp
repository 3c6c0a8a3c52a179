#pragma once

// Why a URL may leave, if it may.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "guard/policy.hpp"
#include "guard/state.hpp"

namespace coatcheck::guard {

/// The classes of docs/urls.md, and the three that the guard adds.
enum class Standing : std::uint8_t { own_host, copied, repeated, next, user_words, composed };

/// As a reply has it.
[[nodiscard]] const char* name_of(Standing);

enum class Presence : std::uint8_t { attended, unattended };

class Standings {
 public:
  struct Found {
    Standing standing;
    std::optional<std::string> form;  ///< In which it was seen or has left.
  };

  Standings(const Policy& policy, State& state, Presence presence)
      : policy_(policy), state_(state), presence_(presence) {}

  /// The first that applies. It spends from the turn's budget for the user's words.
  [[nodiscard]] Found of(std::string_view url, int depth = 0);
  /// Whether the URL is on an own host, and holds no composed one.
  [[nodiscard]] bool stays_inside(std::string_view url, int depth = 0);
  [[nodiscard]] bool is_of_user_words(std::string_view url);
  /// Whether commands may go to the host, or a repository may have it as a remote: they have before, or the
  /// user gave it in a message that speaks of such work.
  [[nodiscard]] bool may_hold_session(std::string_view url);
  /// If `url` was seen, the form in which it was.
  [[nodiscard]] std::optional<std::string> find_seen(std::string_view url) const;

 private:
  [[nodiscard]] bool is_next(std::string_view url) const;

  const Policy& policy_;
  State& state_;
  Presence presence_;
};

/// What counts as having left, once a session with `url` has begun. It is no URL.
[[nodiscard]] std::string session_with(std::string_view url);

/// The web address of a repository as git names it: without ".git", and with "git@host:" as "https://host/".
[[nodiscard]] std::string repository_page(std::string_view url);

}  // namespace coatcheck::guard
