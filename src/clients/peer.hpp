#pragma once

// What every client needs to deal with a server that may be slow, dead or wrong.

#include <algorithm>
#include <chrono>
#include <stop_token>

#include "models/server_text.hpp"

namespace coatcheck::clients {

using models::excerpt;
using models::Headers;
using models::in_seconds;
using models::is_header_name;
using models::is_header_value;
using models::list_in;
using models::member;
using models::string_in;
using models::without_secrets;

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
  /// Sleeps for `time`, or until it is over.
  void sleep(std::chrono::milliseconds time) const;
  /// Sleeps, and throws as soon as `check` would.
  void pause(std::chrono::milliseconds time) const;
};

}  // namespace coatcheck::clients
