#include "cli/card_view.hpp"

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <map>
#include <set>
#include <vector>

#include "cli/text_diff.hpp"
#include "display/display.hpp"
#include "url/text.hpp"

namespace coatcheck::cli {
namespace {

/// A card with more rows or bytes than this may not fit on a screen.
constexpr long screen_rows = 20;
constexpr std::size_t screen_bytes = 1600;

/// What `Card::text` has besides its values, in which it has made the URLs inert.
struct Words {
  std::string action;
  std::map<std::string, std::vector<std::string>> remarks;  ///< By the argument that they stand under.
  std::vector<std::string> reasons;
};

Words words_of(const Card& card) {
  const std::vector<std::string_view> lines = lines_of(card.text);
  Words words{std::string(lines.front())};
  std::string argument;
  for (std::size_t index = 1; index < lines.size(); ++index) {
    const std::string line(lines[index]);
    const std::size_t bar = line.find('|');
    if (!line.starts_with(' ')) {
      if (!line.empty()) words.reasons.push_back(line);
    } else if (bar == std::string::npos) {
      words.remarks[argument].push_back(boost::algorithm::trim_copy(line));
    } else if (std::string name = boost::algorithm::trim_copy(line.substr(0, bar)); !name.empty()) {
      argument = std::move(name);
    }
  }
  return words;
}

struct Field {
  std::string name;
  std::vector<std::string> rows;
};

/// The key of the new text, if `key` has the old text of an edit: oldText and newText, old_string and
/// new_string.
std::optional<std::string> new_text_of(const JsonObject& object, std::string_view key) {
  std::string other(key);
  boost::algorithm::replace_first(other, "old", "new");
  if (other == key) boost::algorithm::replace_first(other, "Old", "New");
  const Json* value = object.if_contains(other);
  if (other == key || value == nullptr || !value->is_string() || !object.at(key).is_string())
    return std::nullopt;
  return other;
}

bool is_edit(const Json& value) {
  const JsonObject* object = value.if_object();
  return object != nullptr && std::ranges::any_of(*object, [&](const auto& member) {
           return new_text_of(*object, member.key()).has_value();
         });
}

void add_fields(std::vector<Field>& fields, const std::string& prefix, const JsonObject& object) {
  std::set<std::string> in_a_diff;
  for (const auto& [key, value] : object) {
    if (const auto other = new_text_of(object, key)) in_a_diff.insert(*other);
  }
  for (const auto& [key, value] : object) {
    const std::string name = prefix + text::escape_line(key);
    if (const auto other = new_text_of(object, key)) {
      fields.push_back({name + " → " + text::escape_line(*other),
                        diff(value.get_string(), object.at(*other).get_string())});
    } else if (value.is_array() && !value.get_array().empty() &&
               std::ranges::all_of(value.get_array(), is_edit)) {
      std::size_t index = 0;
      for (const Json& edit : value.get_array())
        add_fields(fields, name + "[" + std::to_string(index++) + "].", edit.get_object());
    } else if (!in_a_diff.contains(key)) {
      const std::string whole = display(value);
      const std::vector<std::string_view> lines = lines_of(whole);
      fields.push_back({name, {lines.begin(), lines.end()}});
    }
  }
}

class Frame {
 public:
  explicit Frame(Stream stream) : stream_(stream) {}

  void add_title(const std::string& title) {
    rows_ += folded(stream_, (rows_.empty() ? "┌─ " : "├─ ") + title + "\n", "│  ");
  }

  void add_line(const std::string& line) { rows_ += folded(stream_, "│ " + line + "\n", "│   "); }

  void add_call(const Card& card) {
    Words words = words_of(card);
    std::vector<Field> fields;
    add_fields(fields, "", card.arguments.as_object());
    // A name that would leave too little room for its value stands on a row of its own.
    const std::size_t widest = std::min<std::size_t>(14, columns_of(stream_).value_or(80) / 4);
    const auto fits = [&](const std::string& name) {
      return name.size() <= widest &&
             std::ranges::all_of(name, [](char c) { return text::is_ascii(c) && c != ' '; });
    };
    std::size_t width = 0;
    for (const Field& field : fields) width = std::max(width, fits(field.name) ? field.name.size() : 0);

    add_line(words.action);
    for (const Field& field : fields) {
      if (!fits(field.name)) add_line("  " + field.name);
      add_value(fits(field.name) ? field.name : "", width, field.rows);
      for (const std::string& remark : std::exchange(words.remarks[field.name], {}))
        add_line(std::string(width + 5, ' ') + remark);
    }
    for (const auto& [argument, remarks] : words.remarks) {
      for (const std::string& remark : remarks)
        add_line(std::string("  ").append(argument).append(" ").append(remark));
    }
    for (const std::string& reason : words.reasons) add_line(reason);
  }

  [[nodiscard]] bool fills_the_screen() const {
    return rows_.size() > screen_bytes || std::ranges::count(rows_, '\n') > screen_rows;
  }

  [[nodiscard]] std::string closed() const { return rows_ + "└─\n"; }

 private:
  /// Every row of a value stays behind a bar, in a narrow window too, so that none can pass for the card's
  /// own words.
  void add_value(std::string name, std::size_t width, const std::vector<std::string>& rows) {
    name.resize(width, ' ');
    const std::string margin = "│   " + std::string(width, ' ') + " | ";
    std::string lead = "│   " + name + " | ";
    for (const std::string& row : rows) {
      rows_ += folded(stream_, std::exchange(lead, margin) + text::escape_lines(row) + "\n", margin);
    }
  }

  Stream stream_;
  std::string rows_;
};

}  // namespace

std::string draw_call(Stream stream, const Card& card, const std::string& title) {
  Frame frame(stream);
  frame.add_title(title);
  frame.add_call(card);
  if (frame.fills_the_screen()) {
    const Words words = words_of(card);
    frame.add_title("Once more");
    frame.add_line(words.action);
    for (const std::string& reason : words.reasons) frame.add_line(reason);
  }
  return frame.closed();
}

std::string draw_card(Stream stream, const Card& card, Ids ids) {
  const auto title_of = [&](const Card& call) {
    return text::escape_line(call.tool) + (ids == Ids::shown ? ", id " + call.id : "");
  };
  if (card.also.empty()) return draw_call(stream, card, title_of(card));

  const auto call_at = [&](std::size_t index) -> const Card& {
    return index == 0 ? card : card.also[index - 1];
  };
  const std::size_t count = card.also.size() + 1;
  Frame frame(stream);
  for (std::size_t index = 0; index < count; ++index) {
    frame.add_title(std::to_string(index + 1) + " of " + std::to_string(count) + ": " +
                    title_of(call_at(index)));
    frame.add_call(call_at(index));
  }
  if (frame.fills_the_screen()) {
    // One grave call must not get lost among many mild ones, so each has its first reason, which is the
    // gravest.
    frame.add_title("Once more");
    std::string last_reason;
    for (std::size_t index = 0; index < count; ++index) {
      const Words words = words_of(call_at(index));
      const std::string reason = words.reasons.empty() ? "" : words.reasons.front();
      const bool same = std::exchange(last_reason, reason) == reason;
      frame.add_line(std::to_string(index + 1) + ". " + words.action + (same ? " (as above)" : ""));
      if (!same) frame.add_line(reason);
    }
  }
  return frame.closed();
}

}  // namespace coatcheck::cli
