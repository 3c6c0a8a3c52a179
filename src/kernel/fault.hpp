#pragma once

#include <optional>
#include <string>

#include "coatcheck/turn.hpp"
#include "display/display.hpp"
#include "kernel/value.hpp"

namespace coatcheck {

/// Text that the planner may read. It is made of literals and numbers; the one other way in is
/// `vouched`, so a search for that word finds every place that needs an auditor's eye.
class Advice {
 public:
  class Literal {
   public:
    consteval Literal(const char* text) : text_(text) {}  // NOLINT(google-explicit-constructor)
    [[nodiscard]] const char* text() const { return text_; }

   private:
    const char* text_;
  };

  Advice() = default;
  explicit Advice(Literal text) : text_(text.text()) {}
  /// For text by the app, or about the plan's source before it ran. Never for a stored value.
  [[nodiscard]] static Advice vouched(std::string text) {
    Advice advice;
    advice.text_ = std::move(text);
    return advice;
  }

  [[nodiscard]] Advice operator+(Literal more) const { return vouched(text_ + more.text()); }
  [[nodiscard]] Advice operator+(std::size_t number) const { return vouched(text_ + std::to_string(number)); }
  [[nodiscard]] Advice operator+(const Advice& more) const { return vouched(text_ + more.text_); }
  [[nodiscard]] const std::string& text() const { return text_; }

 private:
  std::string text_;
};

/// Thrown when a command fails or the turn must end. It never leaves the core.
struct Fault {
  Status status;
  Advice advice;
  std::string detail;          ///< For the user alone. It may hold stored text.
  std::optional<Value> error;  ///< What a `catch` in the plan gets. Without it nothing can be caught.

  [[nodiscard]] bool ends_turn() const { return status >= Status::user_said_no; }
};

[[noreturn]] inline void fail(Status status, Advice advice, std::string detail = {}) {
  throw Fault{status, std::move(advice), std::move(detail), std::nullopt};
}

/// `limit` is the name of a member of `Limits`.
[[nodiscard]] inline Fault limit_fault(Advice::Literal limit, std::size_t allowed) {
  return {Status::limit, Advice("The plan went past the limit ") + limit + " (" + allowed + ")."};
}
[[noreturn]] inline void fail_limit(Advice::Literal limit, std::size_t allowed) {
  throw limit_fault(limit, allowed);
}

/// An `Error` object with that message and no label yet.
[[nodiscard]] inline Value error_value(std::string_view message) {
  const Value state = Value::from_json(JsonObject{{"name", "Error"}, {"message", message}});
  return Value::opaque("Error", true, state, Value::object({}, {}));
}

/// A fault that the plan can catch, as an `Error` with `label`.
[[noreturn]] inline void fail_catchably(Status status, const Advice& advice, const Label& label) {
  throw Fault{status, advice, "", error_value(advice.text()).under(label)};
}

/// The fault for a value that the plan's own code threw.
[[nodiscard]] inline Fault thrown_by_plan(const Value& thrown) {
  const std::optional<Value> message =
      thrown.type() == Value::Type::opaque ? thrown.bare_part(0).member("message") : std::nullopt;
  return {Status::compute_failed,
          Advice("Its code threw. Check the shapes of the tools' results, and allow for missing parts."),
          display(message.value_or(thrown).to_json()), thrown};
}

}  // namespace coatcheck
