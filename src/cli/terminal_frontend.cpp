#include "cli/terminal_frontend.hpp"

#include <algorithm>
#include <boost/algorithm/string/trim.hpp>
#include <sstream>

#include "url/text.hpp"

namespace coatcheck::cli {
namespace {

/// A card with more rows or bytes than this may not fit on a screen.
constexpr long screen_rows = 20;
constexpr std::size_t screen_bytes = 1200;
constexpr std::size_t origins_shown = 3;

std::string text_of(const Json& value) {
  return value.is_string() ? std::string(value.get_string()) : to_text(value);
}

std::string padded(std::string text, std::size_t width) {
  text.resize(std::max(text.size() + 1, width), ' ');
  return text;
}

std::string describe_plan(const JsonObject& event) {
  const std::string attempt = text_of(event.at("attempt"));
  std::string listing = attempt == "1" ? "Plan\n" : "Plan " + attempt + "\n";
  std::istringstream lines(text_of(event.at("text")));
  std::size_t number = 0;
  for (std::string line; std::getline(lines, line);) {
    listing += "  " + padded(std::to_string(++number), 3) + line + "\n";
  }
  return listing + "\n";
}

/// Every row of a value stays behind its bar in a narrow window too, so that none can pass for the
/// card's own words.
std::string framed(Stream stream, const std::string& text) {
  std::string rows;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) {
    rows += folded(stream, "│ " + line + "\n", line.starts_with("  | ") ? "│   | " : "│   ");
  }
  return rows;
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

std::string describe_step(const JsonObject& step) {
  const Json* skipped = step.if_contains("skipped");
  const bool done_before = skipped != nullptr && *skipped == true;
  return "  " + padded("line " + text_of(step.at("line")), 8) +
         padded(text_of(step.contains("tool") ? step.at("tool") : step.at("op")), 13) +
         (done_before ? "already done, so not repeated" : "→ " + describe_label(step)) + "\n";
}

}  // namespace

bool is_chat_command(std::string_view line) {
  return line.starts_with('/') && line.find_first_of(" /.", 1) == std::string_view::npos;
}

void TerminalFrontend::show_event(const JsonObject& event) {
  const std::lock_guard lock(typing_);
  const Json& name = event.at("event");
  if (name == "start" && columns_of(progress_)) {
    say(notes_ != nullptr ? "Working. Type a note, or press Ctrl-C to stop.\n"
                          : "Working. Press Ctrl-C to stop.\n");
  }
  if (name == "plan") {
    end_paragraph();
    say(describe_plan(event), "       ");
  }
  if (name == "step") say(describe_step(event), "          ");
  if (name == "failure")
    say("  " + text_of(event.at("status")) + ": " + text_of(event.at("text")) + "\n", "    ");
}

void TerminalFrontend::show_card(const Card& card, Console& console) {
  std::string rows = framed(progress_, card.text);
  if (rows.size() > screen_bytes || std::ranges::count(rows, '\n') > screen_rows) {
    rows += "├─ Once more\n" + framed(progress_, card.text.substr(0, card.text.find("\n\n")));
  }
  end_paragraph();
  say("┌─ " + text::escape_line(card.tool) + " needs your approval\n", "│ ");
  say(rows + "└─\n");
  console.drop_type_ahead();
  say(notes_ != nullptr ? "Allow this call? [y/N, or say what to do instead] " : "Allow this call? [y/N] ");
}

void TerminalFrontend::show_result(const Result& result) {
  end_paragraph();
  if (result.status != Status::ok)
    return say(std::string(name_of(result.status)) + ": " + result.text + "\n");
  print(Stream::out, result.text.ends_with('\n') ? result.text : result.text + "\n");
}

void TerminalFrontend::show_problem(std::string_view text) {
  say("That line was ignored: " + std::string(text) + ".\n");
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
  react(notes_->read("note> "), conversation);
}

void TerminalFrontend::take_line(const std::string& line, Conversation& conversation) {
  const std::string words = boost::algorithm::trim_copy(line);
  const std::optional<std::string> card = card_on_show();
  if (!card) return take_note(words, conversation);

  const std::string reply = text::lower(words);
  const bool yes = reply == "y" || reply == "yes";
  const bool no = reply.empty() || reply == "n" || reply == "no";
  if (!yes && !no && notes_ != nullptr) return take_note(words, conversation);
  if (!Console::is_terminal()) print(progress_, yes ? "yes\n" : "no\n");  // Nothing echoed the line.
  conversation.answer(*card, yes ? Answer::yes : Answer::no);
}

void TerminalFrontend::end_prompt() { print(progress_, "\n"); }

void TerminalFrontend::take_note(const std::string& text, Conversation& conversation) {
  if (text.empty()) return;
  if (is_chat_command(text)) {
    throw Error("commands work between turns, and Ctrl-C stops this one");
  }
  if (!conversation.note(text)) throw Error("the turn was already ending");
  say("Noted.\n");
}

}  // namespace coatcheck::cli
