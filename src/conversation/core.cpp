#include "conversation/core.hpp"

#include <algorithm>
#include <set>

#include "base/digest.hpp"
#include "conversation/turn.hpp"
#include "url/text.hpp"

namespace coatcheck {
namespace {

/// With a misspelled name, the real recipient would not count among those who see the call.
void check_recipients(const ToolSpec& tool) {
  const std::vector<std::string>& names = tool.contract.recipients;
  const JsonObject* schema = tool.input_schema.if_object();
  if (names.empty() || schema == nullptr || !schema->contains("properties")) return;
  const Json* others = schema->if_contains("additionalProperties");
  const JsonObject* listed = schema->at("properties").if_object();
  if (others == nullptr || *others != false || listed == nullptr) return;
  if (std::ranges::any_of(names, [&](const std::string& name) { return listed->contains(name); })) return;
  throw Error("the contract of " + tool.name + " names the recipient `" + safe_name(names.front()) +
              "`, but the tool has no such argument");
}

void check_setup(const Setup& setup) {
  constexpr std::size_t least_secret = 16;
  if (setup.key.size() < least_secret || setup.nonce.size() < least_secret) {
    throw Error("the key and the nonce must each have at least 16 bytes");
  }
  std::set<std::string_view> names;
  for (const ToolSpec& tool : setup.tools) {
    const std::string name = text::escape_line(tool.name);
    if (name.empty() || name != tool.name)
      throw Error("a tool's name is empty or holds invisible characters: " + name);
    if (!names.insert(tool.name).second) throw Error("two tools are named " + name);
    check_recipients(tool);
  }
}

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

}  // namespace

class Core::Machine {
 public:
  explicit Machine(Setup setup) : session(std::move(setup)) { check_setup(session.setup); }

  [[nodiscard]] bool running() const { return session.channel.as<Done>() == nullptr; }

  std::map<std::string, Value> label_inputs(const std::map<std::string, Input>& inputs) {
    const Limits& limits = session.setup.limits;
    std::map<std::string, Value> labelled;
    for (const auto& [identifier, input] : inputs) {
      // The planner sees it, so it must be the app's own word and not, say, the name of an upload.
      if (!is_identifier(identifier)) {
        throw Error("the name of an input must be an identifier, such as `pasted`, not `" +
                    safe_name(identifier) + "`");
      }
      const Extent extent = measure(input.value);
      if (extent.bytes > limits.value_bytes || extent.depth > limits.value_depth) {
        throw Error("LIMIT: the input `" + identifier + "` goes past value_bytes or value_depth");
      }
      labelled[identifier] = label_input(identifier, input, session.origins);
    }
    return labelled;
  }

  void play(std::optional<std::string> first_plan) {
    session.record.unfinished = true;
    run.emplace(session);
    turn.emplace(play_turn(*run, std::move(first_plan)));
    tidy();
  }

  /// Frees the turn's values once it is over.
  void tidy() {
    if (!turn || !turn->await_ready()) return;
    if (running())
      session.channel.open(Done{{.status = Status::blocked, .text = "The turn ran out of memory."}});
    turn.reset();
    run.reset();
    session.origins.forget_unions();
  }

  Session session;
  std::optional<Run> run;
  std::optional<Task<void>> turn;  // After `run`, to which it refers.
};

Core::Core(Setup setup) : machine_(std::make_unique<Machine>(std::move(setup))) {}

Core::Core(Setup setup, std::string_view saved) : Core(std::move(setup)) {
  Session& session = machine_->session;
  session.record = open_record(saved, session.setup.key);
  session.answers.assign(session.record.turns.size(), Value::gone());
}

Core::~Core() = default;

void Core::begin(Turn turn, std::int64_t now_ms) {
  if (machine_->running()) throw Error("a turn is already running");
  check_words(turn.sentence, "the sentence");
  if (turn.plan) check_words(*turn.plan, "the plan");
  Session& session = machine_->session;
  session.inputs = machine_->label_inputs(turn.inputs);

  std::vector<TurnRecord>& turns = session.record.turns;
  if (!turns.empty() && !turns.back().plans.empty()) turns.back().plans = {{turns.back().plans.front().text}};
  session.record.ledger.clear();
  session.record.excuses.clear();
  turns.push_back({std::move(turn.sentence), turn.unattended, now_ms,
                   digest(session.setup.nonce, "salt " + std::to_string(turns.size())).substr(0, 32)});
  for (const auto& [identifier, value] : session.inputs) turns.back().inputs.push_back(identifier);
  machine_->play(std::move(turn.plan));
}

bool Core::resumable() const { return !machine_->running() && machine_->session.record.unfinished; }

void Core::resume(std::map<std::string, Input> inputs) {  // NOLINT(performance-unnecessary-value-param)
  if (machine_->running()) throw Error("a turn is already running");
  if (!resumable()) throw Error("there is nothing to resume: the last turn is finished");
  Session& session = machine_->session;
  for (auto& [identifier, value] : machine_->label_inputs(inputs))
    session.inputs[identifier] = std::move(value);
  session.answers.resize(session.record.turns.size() - 1);
  machine_->play(std::nullopt);
}

const Request& Core::request() const { return machine_->session.channel.request(); }

std::uint64_t Core::request_number() const { return machine_->session.channel.number(); }

bool Core::reply(std::uint64_t number, Reply reply) {
  Channel& channel = machine_->session.channel;
  if (!machine_->running() || number != channel.number()) return false;
  if (channel.as<ShowCard>() != nullptr) throw Error("a card is answered by its id");
  const Json* json = std::get_if<Json>(&reply);
  if (json != nullptr && !json->is_string() &&
      (channel.as<AskModel>() != nullptr || channel.as<AskWorker>() != nullptr)) {
    throw Error("the reply of a model or a worker must be a string");
  }
  channel.deliver(std::move(reply));
  machine_->tidy();
  return true;
}

bool Core::answer(std::string_view card_id, bool approve) {
  Channel& channel = machine_->session.channel;
  const auto* open = channel.as<ShowCard>();
  if (open == nullptr || open->card.id != card_id) return false;
  channel.deliver(Json(approve));
  machine_->tidy();
  return true;
}

bool Core::note(std::string text) {
  check_words(text, "the note");
  if (!machine_->running() || machine_->run->ending || machine_->run->stop_waiting) return false;
  Run& run = *machine_->run;
  run.hear(run.turn, text);
  run.turn.notes.push_back({std::move(text), run.turn.plans.size()});
  run.note_waiting = true;
  const auto* question = run.channel.as<AskModel>();
  if (run.channel.as<ShowCard>() != nullptr ||
      (question != nullptr && question->role == AskModel::Role::planner)) {
    run.channel.interrupt(std::make_exception_ptr(Noted{}));
    machine_->tidy();
  }
  return true;
}

void Core::stop() {
  if (!machine_->running() || machine_->run->ending) return;
  Run& run = *machine_->run;
  if (run.channel.as<Save>() != nullptr) {
    run.stop_waiting = true;
    return;
  }
  run.channel.interrupt(std::make_exception_ptr(stopped()));
  machine_->tidy();
}

std::vector<JsonObject> Core::take_events() { return std::exchange(machine_->session.channel.events, {}); }

}  // namespace coatcheck
