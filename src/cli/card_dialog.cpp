#include "cli/card_dialog.hpp"

#include <algorithm>
#include <boost/algorithm/string/trim.hpp>
#include <sstream>

#include "cli/card_view.hpp"
#include "url/text.hpp"

namespace coatcheck::cli {
namespace {

/// All that a terminal shows of a call.
std::string appearance(const Card& call) { return to_text(JsonArray{call.tool, call.arguments, call.text}); }

/// The numbers of "but 2, 5", or nothing for any other line.
std::optional<std::set<std::size_t>> exceptions_in(std::string reply, std::size_t count) {
  if (reply.starts_with("all ")) reply.erase(0, 4);
  const bool only_numbers = reply.find_first_not_of("0123456789, ", 4) == std::string::npos;
  if (!reply.starts_with("but ") || !only_numbers) return std::nullopt;
  std::ranges::replace(reply, ',', ' ');
  std::istringstream words(reply.substr(4));
  std::set<std::size_t> numbers;
  std::size_t number = 0;
  while (words >> number) numbers.insert(number);
  if (numbers.empty() || numbers.contains(0) || std::max(number, *numbers.rbegin()) > count) {
    throw Error("the calls are numbered from 1 to " + std::to_string(count));
  }
  return numbers;
}

/// In a typed line, `\n` is a line feed and `\\` a backslash.
std::string unescaped(std::string_view line) {
  std::string text;
  for (std::size_t at = 0; at < line.size(); ++at) {
    const std::string_view pair = line.substr(at, 2);
    text += pair == "\\n" ? '\n' : line[at];
    if (pair == "\\n" || pair == "\\\\") ++at;
  }
  return text;
}

}  // namespace

std::string CardDialog::open(const Card& card) {
  card_ = card;
  reworded_ = nullptr;
  const bool all_seen =
      std::ranges::all_of(card.also, [&](const Card& call) { return seen_.contains(appearance(call)); });
  stage_ = all_seen ? Stage::call : Stage::batch;
  if (all_seen) return draw_own_call();
  seen_.clear();
  for (const Card& call : card.also) seen_.insert(appearance(call));
  return draw_card(stream_, card);
}

std::string CardDialog::draw_own_call() const {
  return draw_call(stream_, card_,
                   text::escape_line(card_.tool) + (reworded_.is_null() ? "" : ", in your words"));
}

std::string CardDialog::prompt() const {
  if (stage_ == Stage::editing) {
    const std::string& name = card_.editable[editing_];
    const char* form = card_.arguments.at(name).is_string() ? "\\n starts a line" : "write JSON";
    return "New " + text::escape_line(name) + " (" + form + "; Enter keeps it): ";
  }
  const std::string notes = notes_ == Notes::taken ? "Or say what to do instead.\n" : "";
  const std::string later = std::to_string(card_.also.size());
  if (stage_ == Stage::batch) {
    return "a: allow all   n: none, and end the turn   c: call by call   but 2: all but 2\n" + notes +
           "Allow these " + std::to_string(card_.also.size() + 1) + " calls? [a/N/c] ";
  }
  std::string keys = "y: allow   n: end the turn   s: skip it and go on";
  if (!card_.editable.empty()) keys += "   e: edit it";
  if (!card_.also.empty())
    keys += "\na: allow it and the " + (later == "1" ? "call" : later + " calls") + " after it";
  return keys + "\n" + notes + "Allow this call? [y/N] ";
}

CardDialog::Step CardDialog::take(const std::string& line) {
  if (stage_ == Stage::editing) return take_wording(line);
  const std::string reply = text::lower(boost::algorithm::trim_copy(line));
  const auto is = [&](std::string_view word) { return reply == word || reply == word.substr(0, 1); };
  if (is("yes")) return {CardAnswer(Answer::yes, reworded_)};
  if (is("skip")) return {Answer::skip};
  if (is("all") && !card_.also.empty()) return {all_but({})};
  if (stage_ == Stage::batch) {
    if (const auto numbers = exceptions_in(reply, card_.also.size() + 1)) return {all_but(*numbers)};
    if (is("call by call")) {
      stage_ = Stage::call;
      return {.text = draw_own_call()};
    }
  }
  if (is("edit")) {
    if (card_.editable.empty()) throw Error("this call has no wording to edit");
    stage_ = Stage::editing;
    editing_ = 0;
    return {};
  }
  if (reply.empty() || is("no") || is("none") || notes_ == Notes::none) return {Answer::no};
  if (reply.size() == 1) throw Error("it is none of the choices");
  return {.is_note = true};
}

CardDialog::Step CardDialog::take_wording(const std::string& line) {
  if (!line.empty()) {
    const std::string& name = card_.editable[editing_];
    Json& value = card_.arguments.at(name);
    value = value.is_string() ? Json(unescaped(line)) : parse_json(line);
    (reworded_.is_null() ? reworded_.emplace_object() : reworded_.get_object())[name] = value;
  }
  if (++editing_ < card_.editable.size()) return {};
  stage_ = Stage::call;
  return {.text = draw_own_call()};
}

CardAnswer CardDialog::all_but(const std::set<std::size_t>& numbers) const {
  const auto said = [&](std::size_t number) { return numbers.contains(number) ? Answer::skip : Answer::yes; };
  CardAnswer answer(said(1), reworded_);
  for (std::size_t index = 0; index < card_.also.size(); ++index)
    answer.also[card_.also[index].id] = said(index + 2);
  return answer;
}

}  // namespace coatcheck::cli
