// The hook itself. To let a call through it prints nothing, so the client's own check still applies.

#include <algorithm>
#include <array>
#include <ctime>

#include "base/digest.hpp"
#include "hook/allowance.hpp"
#include "hook/archive.hpp"
#include "hook/check.hpp"
#include "hook/commands.hpp"
#include "hook/conversation.hpp"
#include "hook/places.hpp"

namespace coatcheck::hook {
namespace {

Json for_call(JsonObject fields) {
  fields["hookEventName"] = "PreToolUse";
  return JsonObject{{"hookSpecificOutput", std::move(fields)}};
}

Json refusal(const Client& client, const std::string& reason) {
  if (client.id == ClientId::gemini) return JsonObject{{"decision", "deny"}, {"reason", reason}};
  return for_call({{"permissionDecision", "deny"}, {"permissionDecisionReason", reason}});
}

/// What the user can do about a call that needs a yes. The model reads it too, and passes it on.
std::string ways_forward(const Decision& decision, const std::string& code, const Config& config) {
  const auto has = [&](std::string_view reason) { return std::ranges::count(decision.reasons, reason) > 0; };
  std::string text = "To allow this one call, the user runs `coatcheck hook allow " + code +
                     "` in a terminal of their own, and the agent then makes the same call again.";
  if (has("composed-url")) text += " To allow one URL, the user writes it in the next message.";
  if (has("composed-url") || has("data-beside-url"))
    text += " To allow a host of their own for good, the user adds it to own_hosts in " + config.path + ".";
  return text;
}

std::string time_of(std::int64_t milliseconds) {
  const std::time_t seconds = milliseconds / 1000;
  std::tm parts{};
  std::array<char, 32> text{};
  return {text.data(), std::strftime(text.data(), text.size(), "%FT%TZ", ::gmtime_r(&seconds, &parts))};
}

/// A conversation as it is on disk. No other process has it until this one ends.
class StoredConversation {
 public:
  StoredConversation(Machine& machine, const Client& client, const Config& config, const std::string& name)
      : machine_(machine),
        client_(client),
        config_(config),
        folder_(state_path(machine) + "/" + std::string(client.name) + "/" +
                digest(config.path, name).substr(0, 32)),
        archive_(machine, folder_ + "/archive"),
        saved_(machine.read(folder_ + "/state.json")),
        protection_(machine, client, config.path),
        conversation_(restore()) {}

  /// Null if there is nothing to say.
  Json answer(const Event& event) {
    // A conversation starts with a prompt. Otherwise its start was missed, or its state was deleted.
    if (!saved_ && (event.type != Event::Type::prompt || !archive_.is_new()))
      conversation_.take({.type = Event::Type::unseen});
    Json answer;
    if (event.type == Event::Type::call) {
      answer = answer_call(event);
    } else {
      conversation_.take(event);
    }
    if (const std::string state = to_text(conversation_.state()); state != saved_)
      machine_.replace(folder_ + "/state.json", state);
    return answer;
  }

 private:
  Conversation restore() {
    if (saved_ && archive_.is_new()) archive_.throw_damaged();
    if (archive_.is_new()) archive_.create();
    try {
      return {config_, protection_, saved_ ? parse_json(*saved_) : Json(), archive_};
    } catch (const Error&) {
      archive_.throw_damaged();
    }
  }

  Json answer_call(const Event& call) {
    const Decision decision = conversation_.judge(call);
    for (const Json& entry : decision.audit) {
      JsonObject line{{"time", time_of(machine_.process().now)}, {"client", client_.name}};
      line.insert(entry.as_object().begin(), entry.as_object().end());
      machine_.append(state_path(machine_) + "/audit.jsonl", to_text(line) + "\n");
    }
    if (decision.verdict == Verdict::refuse) return refuse(decision, decision.message);
    if (decision.verdict == Verdict::ask) return answer_question(call, decision);

    // How a copied URL is spelled could carry data too.
    const bool is_respelled = decision.arguments != call.arguments;
    if (is_respelled && !client_.rewrites) {
      return refuse(decision, "The call was not made. Make it again with its URL exactly as it was seen: " +
                                  to_text(decision.arguments));
    }
    conversation_.let_through(call, decision);
    return is_respelled ? for_call({{"updatedInput", decision.arguments}}) : Json();
  }

  Json answer_question(const Event& call, const Decision& decision) {
    Allowance allowance(machine_, call, decision);
    if (allowance.use(archive_)) {
      conversation_.let_through(call, decision);
      return nullptr;
    }
    const std::string ways = ways_forward(decision, allowance.offer(), config_);
    if (!client_.asks) {
      return refuse(decision, "The call was not made. " + decision.message +
                                  "\nDo not work around this. Use only links exactly as they appear in "
                                  "results, go on without the call, or tell the user this: " +
                                  ways);
    }
    conversation_.leave_to_user(call, decision);
    const std::string question = "Coatcheck: " + decision.message + "\nWhere nobody can be asked: " + ways;
    return for_call({{"permissionDecision", "ask"}, {"permissionDecisionReason", question}});
  }

  Json refuse(const Decision& decision, const std::string& reason) {
    conversation_.turn_down(decision);
    return refusal(client_, "Coatcheck: " + reason);
  }

  Machine& machine_;
  const Client& client_;
  const Config& config_;
  std::string folder_;
  FileArchive archive_;
  std::optional<std::string> saved_;
  Protection protection_;
  Conversation conversation_;
};

}  // namespace

int run(Machine& machine, std::string_view client_name, const std::string& config_file,
        std::string_view text) {
  const Client& client = client_named(client_name);
  const Event event = read_event(client, text);
  const Config config = Config::load(machine, config_file);
  Json answer;
  if (event.type == Event::Type::prompt && is_check_prompt(event.text)) {
    machine.replace(check_mark_path(machine, client, config.path), "");
    answer = JsonObject{{"decision", "block"},
                        {"reason", "Coatcheck's hook is running, in the mode \"" +
                                       std::string(config.mode()) + "\". This prompt went no further."}};
  } else if (event.type != Event::Type::nothing) {
    answer = StoredConversation(machine, client, config, event.conversation).answer(event);
  }
  if (!answer.is_null()) machine.write(to_text(answer) + "\n");
  return 0;
}

}  // namespace coatcheck::hook
