#pragma once

// What every client needs to deal with a server that may be slow, dead or wrong.

#include <algorithm>
#include <chrono>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "coatcheck/json.hpp"

namespace coatcheck::clients {

class Stopped : public Error {
 public:
  Stopped() : Error("stopped") {}
};

class TimedOut : public Error {
 public:
  TimedOut() : Error("did not answer in time") {}
};

/// The connection failed or the program ended. The request may or may not have been carried out.
class Broken : public Error {
 public:
  using Error::Error;
};

/// A `TooDeep`, so that a conversation ends the attempt as `LIMIT`.
class TooLarge : public TooDeep {
 public:
  using TooDeep::TooDeep;
};

/// How long an operation may go on.
struct Patience {
  using Clock = std::chrono::steady_clock;

  std::stop_token stop;
  Clock::time_point deadline = Clock::time_point::max();

  /// The same, but no longer than `time` from now.
  [[nodiscard]] Patience at_most(std::chrono::milliseconds time) const {
    return {stop, Clock::now() + std::min(time, left())};
  }
  [[nodiscard]] std::chrono::milliseconds left() const {
    return std::chrono::floor<std::chrono::milliseconds>(deadline - Clock::now());
  }
  /// Throws `Stopped` or `TimedOut` if it is over.
  void check() const;
  /// Sleeps, and throws as soon as `check` would.
  void pause(std::chrono::milliseconds time) const;
};

/// The member, or null if `value` is not an object that has it.
[[nodiscard]] const Json& member(const Json& value, std::string_view key);
/// The string, or "" if `value` is not one.
[[nodiscard]] std::string_view string_in(const Json& value);
/// The list, or an empty one if `value` is not one.
[[nodiscard]] const JsonArray& list_in(const Json& value);

[[nodiscard]] std::string without_secrets(std::string_view text, const std::vector<std::string>& secrets);
/// A server's text for a message: without the secrets, short, on one line and safe to print.
[[nodiscard]] std::string excerpt(std::string_view text, const std::vector<std::string>& secrets = {});
/// Such as "1.5 s".
[[nodiscard]] std::string in_seconds(std::chrono::milliseconds time);

}  // namespace coatcheck::clients
