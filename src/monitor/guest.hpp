#pragma once

#include <memory>

#include "monitor/walk.hpp"

namespace coatcheck {

/// The exchange with the guest about one plan, in rounds: a message, and a batch of commands in return.
///
/// A walk ahead takes it further than the real one has come. Its rounds are used again only by a walk that
/// sends the same messages. For any other, a new guest is brought to that point. So whoever wrote a batch had
/// been told nothing but what the walk that carries it out has told it. A guest that knows of another plan
/// gets no message but a turn's first, so it can't tell from its own memory whether it has been replaced.
class Guest {
 public:
  Guest(Ground& ground, std::size_t plan) : plan(plan), ground_(ground) {}
  ~Guest();
  Guest(const Guest&) = delete;
  Guest& operator=(const Guest&) = delete;

  /// The guest's reply to `message` in that round. `round` is at most the number of rounds so far.
  Task<std::shared_ptr<const JsonObject>> ask(Escort& escort, std::size_t round, std::string message);
  /// How often a walk ahead has told it something that did not come true.
  [[nodiscard]] std::size_t restarts() const { return restarts_; }

  const std::size_t plan;

 private:
  struct Round {
    std::string message;
    std::shared_ptr<const JsonObject> reply;
  };

  Ground& ground_;
  std::vector<Round> rounds_;
  std::size_t restarts_ = 0;
};

}  // namespace coatcheck
