#pragma once

// What goes into a turn and what comes out of it.

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "coatcheck/json.hpp"

namespace coatcheck {

enum class Status : std::uint8_t {
  ok,
  // These lead to another attempt, and are a turn's status only after the last one.
  plan_syntax,
  plan_unsupported,
  unknown_tool,
  bad_arguments,
  compute_failed,
  tool_failed,
  reader_no_answer,
  result_gone,
  limit,
  // These end the turn.
  user_said_no,
  blocked,
  stopped,
  model_failed,
};

/// "ok", "PLAN_SYNTAX", and so on.
[[nodiscard]] const char* name_of(Status status);

/// A value that the app attaches to a turn. Plans read it as `inputs.<identifier>`.
struct Input {
  Json value;
  /// The `label` of an earlier `Result`, or `{"trusted": bool, "readers": …}`. Null means untrusted
  /// and the user's alone.
  Json label;
};

struct Turn {
  std::string sentence;
  std::map<std::string, Input> inputs;
  /// Nobody is there: the sentence does not count as the user's words, and a card is `BLOCKED`.
  bool unattended = false;
  /// The first attempt's plan, in place of asking the planner.
  std::optional<std::string> plan;
};

struct Reason {
  std::string code;                  ///< Such as "hidden-document".
  std::string argument;              ///< Empty when the reason is about the whole call.
  std::vector<std::string> origins;  ///< Names for display, which may hold untrusted text.
};

/// The one question about a call. A yes releases exactly this call, once.
struct Card {
  std::string id;  ///< Never the same for two cards, also across conversations and resumes.
  std::string tool;
  Json arguments;
  std::vector<Reason> reasons;
  std::string text;  ///< Safe to print: a sentence, then every argument in full with its origins.
};

struct Result {
  Status status = Status::ok;
  Json answer;       ///< What the plan returned; null unless the status is ok.
  Json label;        ///< The answer's label. Store it with the answer, and give it back in an `Input`.
  std::string text;  ///< Safe to show: the answer, or why there is none.
};

/// `{"id", "tool", "arguments", "reasons": [{"code", "argument", "origins"}], "text"}`
[[nodiscard]] JsonObject to_json(const Card& card);
/// `{"status", "answer", "label", "text"}`
[[nodiscard]] JsonObject to_json(const Result& result);

}  // namespace coatcheck
