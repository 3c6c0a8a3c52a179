#pragma once

// What goes into a turn and what comes out of it.

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "coatcheck/json.hpp"
#include "coatcheck/prompt.hpp"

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
  waiting,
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
  /// A JSON Schema that the answer must fit, or null. The planner is shown it.
  Json answer_schema;
};

struct Reason {
  std::string code;                  ///< Such as "hidden-document".
  std::string argument;              ///< Empty when the reason is about the whole call.
  std::vector<std::string> origins;  ///< Names for display, which may hold untrusted text.
};

/// The one question about a call. A yes releases exactly this call, once.
struct Card {
  std::string id;  ///< Never the same for two cards. A card keeps its id when its process ends.
  std::string tool;
  Json arguments;
  std::vector<Reason> reasons;
  std::string text;  ///< Safe to show anywhere: the action, every value in full, then the reasons.
  std::vector<std::string> editable;  ///< The arguments that a yes may reword.
  std::vector<Card> also;             ///< The later calls of the plan that would raise a card.
};

enum class Answer : std::uint8_t {
  no,     ///< Ends the turn.
  yes,    ///< Releases the call, once.
  later,  ///< The card waits for `Conversation::answer`, a note or a stop.
  skip,   ///< The call is not made, and the plan goes on.
  park,   ///< The turn ends as `WAITING`, and any process that opens the state can answer.
};

/// The whole answer to a card. An `Answer` converts to it.
struct CardAnswer {
  CardAnswer(Answer approve = Answer::no, Json arguments = {}, std::map<std::string, Answer> also = {})
      : approve(approve), arguments(std::move(arguments)), also(std::move(also)) {}

  Answer approve;
  /// With a yes: the user's own values for some of the card's `editable` arguments. Null for none.
  Json arguments;
  /// A yes or a skip for calls in the card's `also`, by their ids.
  std::map<std::string, Answer> also;
};

/// What a turn is resumed with. All of it is optional.
struct Resumption {
  std::map<std::string, Input> inputs;  ///< Needed only where there is no journal.
  std::string card;                     ///< The id of the waiting card that `answer` is for.
  CardAnswer answer;
  std::string note;
};

/// A call that the user chose not to make.
struct Skipped {
  std::string tool;
  Json arguments;
};

/// The tokens of one `run` or `resume`, by the model's role.
struct TurnUsage {
  TokenUsage planner;
  TokenUsage reader;
  TokenUsage delegate;
};

struct Result {
  Status status = Status::ok;
  Json answer;       ///< What the plan returned; null unless the status is ok.
  Json label;        ///< The answer's label. Store it with the answer, and give it back in an `Input`.
  std::string text;  ///< Safe to show: the answer or why there is none, and what was skipped.
  std::vector<Skipped> skipped;
  std::optional<Card> card;  ///< For `WAITING`.
  /// For a call that was `BLOCKED` with nobody to ask: the narrowest permits that would allow it, if any can.
  JsonArray permits;
  TurnUsage usage;
};

/// `{"id", "tool", "arguments", "reasons": [{"code", "argument", "origins"}], "text", "editable", "also"}`
[[nodiscard]] JsonObject to_json(const Card& card);
/// `{"status", "answer", "label", "text", "skipped", "usage"}`, and `card` and `permits` where there are any.
[[nodiscard]] JsonObject to_json(const Result& result);
/// `{"approve": true | false | "skip" | "park", "arguments"?, "also"?: {ID: true | "skip"}}`
[[nodiscard]] JsonObject to_json(const CardAnswer& answer);

// These read what `to_json` wrote, and ignore other keys. They throw `Error` for anything else.
[[nodiscard]] Card read_card(const Json& card);
[[nodiscard]] CardAnswer read_answer(const Json& answer);

}  // namespace coatcheck
