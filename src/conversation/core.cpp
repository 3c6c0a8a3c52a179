#include "conversation/core.hpp"

#include <algorithm>

#include "base/digest.hpp"
#include "conversation/asking.hpp"
#include "conversation/turn.hpp"
#include "kernel/results.hpp"
#include "monitor/state.hpp"
#include "prompts/replies.hpp"
#include "schema/schema.hpp"

namespace coatcheck {
namespace {

bool is_identifier(std::string_view name) {
  const auto is_letter = [](char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_'; };
  return !name.empty() && name.size() <= 64 && is_letter(name.front()) &&
         std::ranges::all_of(name, [&](char c) { return is_letter(c) || (c >= '0' && c <= '9'); });
}

/// Words are saved as JSON, and a state that can't be read back would be lost.
void check_words(const std::string& words, const char* what) {
  try {
    static_cast<void>(parse_json(to_text(Json(words))));
  } catch (const Error&) {
    throw Error(std::string(what) + " is not valid UTF-8");
  }
}

void check_inputs(const std::map<std::string, Input>& inputs, const Limits& limits) {
  for (const auto& [identifier, input] : inputs) {
    // The planner sees it, so it must be the app's own word and not, say, the name of an upload.
    if (!is_identifier(identifier)) {
      throw Error("the name of an input must be an identifier, such as `pasted`, not `" +
                  safe_name(identifier) + "`");
    }
    const Extent extent = measure(input.value);
    if (extent.bytes > limits.value_bytes || extent.depth > limits.value_depth)
      throw Error("LIMIT: the input `" + identifier + "` goes past value_bytes or value_depth");
    Origins unused;
    static_cast<void>(label_input(identifier, {nullptr, input.label}, unused));
  }
}

/// Moves the tokens of a model's reply into `usage`, and leaves its text.
void take_usage(Json& reply, TokenUsage& usage) {
  const JsonObject* whole = reply.if_object();
  if (whole == nullptr || !whole->contains("text")) return;
  const auto count = [&](const char* pointer) -> std::size_t {
    boost::system::error_code missing;
    const Json* found = reply.find_pointer(pointer, missing);
    return found == nullptr ? 0 : found->to_number<std::size_t>(missing);
  };
  usage.input_tokens += count("/usage/input_tokens");
  usage.output_tokens += count("/usage/output_tokens");
  usage.cached_tokens += count("/usage/cached_tokens");
  reply = Json(std::move(reply.at("text")));
}

}  // namespace

class Core::Machine {
 public:
  explicit Machine(Setup setup) : session(std::move(setup)) {}

  [[nodiscard]] Response response_to(Signal signal) const {
    return coatcheck::response_to(signal, session.channel.phase);
  }

  void play(Resumption given) {
    session.record.unfinished = true;
    session.visit = {std::move(given)};
    session.channel.close_all();
    session.channel.phase = Phase::working;
    turn.emplace(play_turn(session));
    tidy();
  }

  /// Frees the turn's values once it is over.
  void tidy() {
    if (!turn || !turn->await_ready()) return;
    turn.reset();
    session.origins.forget_unions();
    if (response_to(Signal::begin) == Response::accept) return;
    session.channel.close_all();
    session.channel.phase = Phase::resumable;
    session.channel.open(Done{{.status = Status::blocked, .text = "The turn ran out of memory."}}, {});
  }

  Session session;
  std::optional<Task<void>> turn;  // After `session`, to which it refers.
};

Core::Core(Setup setup) : machine_(std::make_unique<Machine>(std::move(setup))) {}

Core::Core(Setup setup, std::string_view state, std::string_view journal) : Core(std::move(setup)) {
  Session& session = machine_->session;
  Record& record = session.record = open_record(state, session.setup.key, progress_in_version_1);
  if (record.journal.empty()) record.journal = session.journal.head();
  session.journal = Journal(session.setup.key, record.journal);
  session.journal.open(journal);
  if (record.unfinished) session.channel.phase = Phase::resumable;
}

Core::~Core() = default;

void Core::begin(Turn turn, std::int64_t now_ms) {
  if (machine_->response_to(Signal::begin) != Response::accept) throw Error("a turn is already running");
  Session& session = machine_->session;
  check_words(turn.sentence, "the sentence");
  if (turn.plan) check_words(*turn.plan, "the plan");
  if (!turn.plan && !session.setup.has_planner) throw Error("a turn needs a planner or a plan");
  check_inputs(turn.inputs, session.setup.limits);
  const Json& schema = turn.answer_schema;
  if (!schema.is_null() && (!is_schema(schema) || measure(schema).depth > session.setup.limits.value_depth))
    throw Error("the answer's schema is not a JSON Schema, or goes past value_depth");

  Record& record = session.record;
  if (record.unfinished) conclude(session);
  const std::string salt = digest(session.setup.nonce, "salt " + std::to_string(record.turns)).substr(0, 32);
  record.begin({std::move(turn.sentence), turn.unattended, now_ms, salt, {}, schema});
  for (const auto& [identifier, input] : turn.inputs) record.last.turn.inputs.push_back(identifier);
  if (turn.plan) record.last.turn.plans.push_back({plan_of_file(*turn.plan)});
  machine_->play({std::move(turn.inputs)});
}

bool Core::resumable() const { return machine_->response_to(Signal::resume) == Response::accept; }

void Core::resume(Resumption given) {
  if (machine_->response_to(Signal::begin) != Response::accept) throw Error("a turn is already running");
  Session& session = machine_->session;
  if (!given.card.empty() && (!resumable() || given.card != session.record.card))
    throw Error("the card " + safe_name(given.card) +
                " is not waiting: it was answered or withdrawn, or is another conversation's");
  if (!resumable()) throw Error("there is nothing to resume: the last turn is finished");
  check_inputs(given.inputs, session.setup.limits);
  check_words(given.note, "the note");
  if (const std::optional<Card> card = open_card(); card && !given.card.empty())
    check_answer(session.setup, *card, given.answer);
  // A kill may have left this note in the journal, with nothing after it.
  const auto& entries = session.journal.entries();
  const bool has_note = !entries.empty() && entries.back().kind == "note" &&
                        std::get<Json>(entries.back().reply) == Json(given.note);
  if (!given.note.empty() && !has_note) session.record.notes.push_back(given.note);
  machine_->play(std::move(given));
}

std::optional<OpenRequest> Core::next_request() { return machine_->session.channel.take(); }

bool Core::is_open(std::uint64_t number) const { return machine_->session.channel.is_open(number); }

bool Core::reply(std::uint64_t number, Reply reply) {
  Channel& channel = machine_->session.channel;
  if (!machine_->turn || !channel.is_open(number)) return false;
  if (channel.phase == Phase::at_card && number == channel.awaited())
    throw Error("a card is answered by its id");
  if (Json* json = std::get_if<Json>(&reply)) {
    if (const std::optional<AskModel::Role> role = channel.model_asked(number)) {
      TurnUsage& usage = machine_->session.visit.result.usage;
      take_usage(*json, role == AskModel::Role::planner  ? usage.planner
                        : role == AskModel::Role::reader ? usage.reader
                                                         : usage.delegate);
    }
    if (channel.wants_text(number) && !json->is_string())
      throw Error("the reply of a model or a worker must be a string");
  }
  channel.deliver(number, std::move(reply));
  machine_->tidy();
  return true;
}

bool Core::answer(std::string_view card_id, const CardAnswer& answer) {
  Session& session = machine_->session;
  if (machine_->response_to(Signal::answer) != Response::accept || session.visit.card->id != card_id ||
      answer.approve == Answer::later) {
    return false;
  }
  check_answer(session.setup, *session.visit.card, answer);
  session.channel.deliver(session.channel.awaited(), Json(to_json(answer)));
  machine_->tidy();
  return true;
}

std::optional<Card> Core::open_card() const {
  const Session& session = machine_->session;
  if (!resumable()) return session.channel.phase == Phase::at_card ? session.visit.card : std::nullopt;
  const auto& entries = session.journal.entries();
  if (entries.empty() || entries.back().kind != "card") return std::nullopt;
  Card card = read_card(std::get<Json>(entries.back().reply).at("card"));
  return card.id == session.record.card ? std::optional(std::move(card)) : std::nullopt;
}

bool Core::note(std::string text) {
  check_words(text, "the note");
  const Response response = machine_->response_to(Signal::note);
  if (response == Response::refuse) return false;
  machine_->session.record.notes.push_back(std::move(text));
  if (response == Response::interrupt) machine_->session.channel.interrupt(std::make_exception_ptr(Noted{}));
  machine_->tidy();
  return true;
}

void Core::stop() {
  const Response response = machine_->response_to(Signal::stop);
  if (response == Response::defer) machine_->session.visit.stop_waiting = true;
  if (response == Response::interrupt)
    machine_->session.channel.interrupt(std::make_exception_ptr(stopped()));
  machine_->tidy();
}

std::vector<JsonObject> Core::take_events() { return std::exchange(machine_->session.channel.events, {}); }

}  // namespace coatcheck
