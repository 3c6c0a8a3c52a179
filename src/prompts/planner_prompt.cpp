#include "prompts/instructions.hpp"
#include "prompts/prompts.hpp"

namespace coatcheck {
namespace {

std::string notes_of(const TurnRecord& turn, std::size_t from_plans, std::size_t to_plans) {
  std::string text;
  for (const NoteRecord& note : turn.notes) {
    if (note.after_plans >= from_plans && note.after_plans <= to_plans)
      text += "\n\nThe user adds: " + note.text;
  }
  return text;
}

std::string fenced(const std::string& plan) {
  std::string fence = "```";
  while (plan.find(fence) != std::string::npos) fence += '`';
  return fence + "js\n" + plan + "\n" + fence;
}

/// Which tools a turn called once its context mattered may depend on any value, so those come from its first
/// plan.
std::string how_it_ended(const Setup& setup, const TurnRecord& turn) {
  if (turn.answered) return "";
  std::string called;
  std::string perhaps;
  for (const ToolSpec& tool : setup.tools) {
    const bool planned = !turn.plans.empty() && turn.plans.front().text.find(tool.name) != std::string::npos;
    if (turn.called.contains(tool.name)) {
      called += " " + tool.name;
    } else if (!turn.called_known && planned && tool.contract.is_effect()) {
      perhaps += " " + tool.name;
    }
  }
  return " The last turn ended early." + (called.empty() ? "" : " It had called:" + called + ".") +
         (turn.called_known
              ? " It changed nothing else."
              : " It may have called others" + (perhaps.empty() ? "." : ", such as:" + perhaps + "."));
}

std::string circumstances(const Setup& setup, const History& history, const TurnRecord& turn) {
  std::string text = "(" + time_and_zone(turn.started_ms, setup.time_zone);
  for (const std::string& identifier : turn.inputs) text += " Attached: inputs." + identifier + ".";
  if (history.turns > 1)
    text += " The last turn's answer is answers[" + std::to_string(history.turns - 2) + "].";
  if (!history.earlier.empty()) text += how_it_ended(setup, history.earlier.back());
  if (!turn.answer_schema.is_null())
    text += " Return a value that fits this JSON Schema: " + display(turn.answer_schema);
  return text + ")\n";
}

/// The latest turns that fit. Only the first plan of each was written with an empty context.
std::vector<Message> recall(const std::vector<TurnRecord>& earlier) {
  constexpr std::size_t most_bytes = std::size_t{32} << 10;
  std::vector<Message> messages;
  std::size_t bytes = 0;
  for (auto turn = earlier.rbegin(); turn != earlier.rend(); ++turn) {
    const Message asked{"user", "Request: " + turn->sentence + notes_of(*turn, 0, SIZE_MAX)};
    const Message planned{"assistant",
                          fenced(turn->plans.empty() ? "// No plan was written." : turn->plans.front().text)};
    bytes += asked.text.size() + planned.text.size();
    if (bytes > most_bytes) break;
    messages.insert(messages.begin(), {asked, planned});
  }
  return messages;
}

}  // namespace

Prompt planner_prompt(const Setup& setup, const std::vector<Permit>& permits, const History& history,
                      const TurnRecord& turn) {
  Prompt prompt{planner_rules, recall(history.earlier)};
  if (setup.limits.delegations > 0) prompt.system += when_to_delegate;
  prompt.system += list_tools(setup.tools, permits);
  for (const std::string& address : setup.addresses) prompt.system += "\nThe user's own address: " + address;
  if (!setup.instructions.empty()) prompt.system += "\n\n" + setup.instructions;

  std::vector<Message>& messages = prompt.messages;
  messages.push_back({"user", circumstances(setup, history, turn) + "Request: " + turn.sentence +
                                  notes_of(turn, 0, 0) + "\n\nReply with one ```js code block."});
  bool any_ran = false;
  for (std::size_t i = 0; i < turn.plans.size(); ++i) {
    const PlanRecord& plan = turn.plans[i];
    any_ran |= plan.ran;
    const std::string next =
        any_ran ? "\n\nWrite a plan for the rest. The top-level variables that were set so far still hold "
                  "their values. "
                  "Do not repeat a call that changed something and ran ok."
                : "\n\nWrite the whole plan again, in a ```js code block, for this request: " + turn.sentence;
    messages.push_back({"assistant", fenced(plan.text)});
    messages.push_back({"user", plan.report.text() + notes_of(turn, i + 1, i + 1) + next});
  }
  return prompt;
}

}  // namespace coatcheck
