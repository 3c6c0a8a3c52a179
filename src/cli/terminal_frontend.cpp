#include "cli/terminal_frontend.hpp"

#include <algorithm>
#include <boost/algorithm/string/trim.hpp>
#include <sstream>

#include "cli/card_view.hpp"

namespace coatcheck::cli {
namespace {

constexpr std::size_t origins_shown = 3;

std::string text_of(const Json& value) {
  return value.is_string() ? std::string(value.get_string()) : to_text(value);
}

std::string padded(std::string text, std::size_t width) {
  text.resize(std::max(text.size() + 1, width), ' ');
  return text;
}

bool is_set(const JsonObject& event, std::string_view flag) {
  const Json* value = event.if_contains(flag);
  return value != nullptr && *value == true;
}

std::string describe_plan(const JsonObject& event) {
  const std::string attempt = text_of(event.at("attempt"));
  std::string listing = is_set(event, "delegate") ? "A delegate's plan" : "Plan";
  listing += attempt == "1" ? "\n" : " " + attempt + "\n";
  std::istringstream lines(text_of(event.at("text")));
  std::size_t number = 0;
  for (std::string line; std::getline(lines, line);) {
    listing += "  " + padded(std::to_string(++number), 3) + line + "\n";
  }
  return listing + "\n";
}

std::string describe_label(const JsonObject& step) {
  const Json& readers = step.at("readers");
  std::string label = step.at("trusted") == true ? "trusted" : "untrusted";
  label += readers == "anyone" ? ", public" : readers == "user" ? ", yours alone" : ", shared";
  const JsonArray& origins = step.at("origins").as_array();
  for (std::size_t index = 0; index < std::min(origins.size(), origins_shown); ++index) {
    label += (index == 0 ? " (" : ", ") + text_of(origins[index]);
  }
  if (origins.size() > origins_shown) label += ", …";
  return origins.empty() ? label : label + ")";
}

std::string subject_of(const JsonObject& step) {
  return text_of(step.contains("tool") ? step.at("tool") : step.at("op"));
}

std::string describe_step(const JsonObject& step) {
  return (is_set(step, "delegate") ? "    " : "  ") + padded("line " + text_of(step.at("line")), 8) +
         padded(subject_of(step), 13) + (is_set(step, "skipped") ? "skipped" : "→ " + describe_label(step)) +
         (is_set(step, "replayed") ? ", from before\n" : "\n");
}

std::string describe_usage(const TurnUsage& usage) {
  std::string text;
  for (const auto& [role, tokens] : {std::pair("planner", usage.planner), std::pair("reader", usage.reader),
                                     std::pair("delegate", usage.delegate)}) {
    if (tokens.input_tokens + tokens.output_tokens == 0) continue;
    text += "  " + padded(role, 9) + std::to_string(tokens.input_tokens) + " tokens in (" +
            std::to_string(tokens.cached_tokens) + " cached), " + std::to_string(tokens.output_tokens) +
            " out\n";
  }
  return text;
}

}  // namespace

bool is_chat_command(std::string_view line) {
  return line.starts_with('/') && line.find_first_of(" /.", 1) == std::string_view::npos;
}

void TerminalFrontend::show_event(const JsonObject& event) {
  const std::lock_guard lock(typing_);
  const Json& name = event.at("event");
  if (name == "start") steps_taken_ = 0;
  if (name == "start" && columns_of(progress_)) {
    say(notes_ != nullptr ? "Working. Type a note, or press Ctrl-C to stop.\n"
                          : "Working. Press Ctrl-C to stop.\n");
  }
  if (name == "step") show_step(event);
  if (is_set(event, "replayed") && steps_ == Steps::counted) return;
  if (name == "plan") {
    end_paragraph();
    say(describe_plan(event), "       ");
  }
  if (name == "failure")
    say("  " + text_of(event.at("status")) + ": " + text_of(event.at("text")) + "\n", "    ");
}

void TerminalFrontend::show_step(const JsonObject& step) {
  if (steps_ == Steps::listed) return say(describe_step(step), "          ");
  if (step.at("op") == "compute") return;
  show_status(progress_, (is_set(step, "replayed") ? "Catching up, step " : "Step ") +
                             std::to_string(++steps_taken_) + ": " + subject_of(step) + " (line " +
                             text_of(step.at("line")) + ")");
}

void TerminalFrontend::show_card(const Card& card, Console& console) {
  end_paragraph();
  print(progress_, dialog_.open(card));
  console.drop_type_ahead();
  say(dialog_.prompt());
}

void TerminalFrontend::show_result(const Result& result) {
  dialog_.reset();
  if (const std::string usage = describe_usage(result.usage); steps_ == Steps::listed && !usage.empty())
    say(usage);
  end_paragraph();
  if (result.card) print(progress_, draw_card(progress_, *result.card, Ids::shown));
  const std::string text = result.text.ends_with('\n') ? result.text : result.text + "\n";
  if (result.status == Status::ok) return print(Stream::out, text);
  const std::string line = std::string(name_of(result.status)) + ": " + text;
  !result.permits.empty() ? print(progress_, line)
                          : say(line);  // A permit that is folded could not be pasted.
}

void TerminalFrontend::show_problem(std::string_view text) {
  say("That line was ignored: " + std::string(text) + ".\n");
  if (card_on_show()) say(dialog_.prompt());
}

void TerminalFrontend::say(std::string_view text, std::string_view margin) {
  in_paragraph_ = !text.ends_with("\n\n");
  print(progress_, folded(progress_, text, margin));
}

void TerminalFrontend::end_paragraph() {
  if (in_paragraph_.exchange(false)) print(progress_, "\n");
}

void TerminalFrontend::listen_between_cards(Console& console, Conversation& conversation) {
  if (const auto signal = notes_ != nullptr ? notes_->wait_for_key(console) : console.wait()) {
    return react(*signal, conversation);
  }
  const std::lock_guard lock(typing_);
  clear_status();
  react(notes_->read("note> "), conversation);
}

void TerminalFrontend::take_line(const std::string& line, Conversation& conversation) {
  const std::string words = boost::algorithm::trim_copy(line);
  const std::optional<std::string> card = card_on_show();
  if (!card) return take_note(words, conversation);

  if (!Console::is_terminal()) print(progress_, line + "\n");  // Nothing echoed it.
  const CardDialog::Step step = dialog_.take(line);
  if (step.is_note) return take_note(words, conversation);
  if (step.answer) {
    conversation.answer(*card, *step.answer);
    return;
  }
  if (!step.text.empty()) print(progress_, "\n" + step.text);
  say(dialog_.prompt());
}

void TerminalFrontend::end_prompt() { print(progress_, "\n"); }

void TerminalFrontend::take_note(const std::string& text, Conversation& conversation) {
  if (text.empty()) return;
  if (is_chat_command(text)) {
    throw Error("commands work between turns, and Ctrl-C stops this one");
  }
  if (!conversation.note(text)) throw Error("the turn was already ending");
  dialog_.reset();
  say("Noted.\n");
}

}  // namespace coatcheck::cli
