#include "guard/arguments.hpp"

#include <algorithm>
#include <optional>
#include <utility>

#include "guard/fields.hpp"
#include "url/outgoing.hpp"
#include "url/syntax.hpp"
#include "url/text.hpp"

namespace coatcheck::guard {
namespace {

using url::Place;

constexpr std::size_t none = std::string_view::npos;

class UrlWalk {
 public:
  explicit UrlWalk(Kind kind)
      : checks_text_(kind != Kind::read && kind != Kind::write),
        text_place_(kind == Kind::run || kind == Kind::undeclared ? Place::command : Place::prose) {}

  std::vector<OutgoingUrl> walk(Json& arguments) && {
    visit(arguments, checks_text_ ? std::optional(text_place_) : std::nullopt, {});
    return std::move(urls_);
  }

 private:
  /// Without a `place`, only the locators inside are checked. `program` is the `command` beside a list, as
  /// in `{"command": "curl", "args": […]}`.
  void visit(Json& value, std::optional<Place> place, std::string_view program) {
    if (value.is_string()) {
      add(value.get_string(), place, place == Place::locator ? &value : nullptr);
    } else if (value.is_number() && place == Place::locator) {
      add(to_text(value), place, nullptr);
    } else if (auto* list = value.if_array()) {
      for (Json& item : *list) visit(item, place, {});
      if (place == Place::command) add_argument_vector(program, *list);
    } else if (auto* object = value.if_object()) {
      const std::string_view command = text_of(value, "command");
      // In `"urls": [{"url": …, "title": …}]` the title is no URL, though it may hold one.
      if (place &&
          std::ranges::any_of(*object, [](const auto& field) { return url::is_locator(field.key()); }))
        place = text_place_;
      for (auto& field : *object) {
        const bool is_host = place == Place::locator && field.key().find('.') != none;
        if (place) add(field.key(), is_host ? Place::locator : Place::prose, nullptr);
        const bool has_operands = text::is_listed(field.key(), "args arguments argv");
        visit(field.value(), url::is_locator(field.key()) ? Place::locator : place,
              has_operands ? command : "");
      }
    }
  }

  void add(std::string_view text, std::optional<Place> place, Json* locator) {
    if (!place) return;
    for (std::string& found : url::outgoing(text, *place)) urls_.push_back({std::move(found), locator});
  }

  void add_argument_vector(std::string_view program, const JsonArray& words) {
    std::string command(program);
    for (const Json& word : words) {
      // A string of several words was read as a command of its own.
      const bool is_word = word.is_string() && word.get_string().find(' ') == none;
      command.append(" ").append(is_word ? std::string_view(word.get_string()) : "_");
    }
    for (std::string& host : url::hosts_in_command(command)) urls_.push_back({std::move(host)});
  }

  bool checks_text_;
  Place text_place_;
  std::vector<OutgoingUrl> urls_;
};

bool holds_address(std::string_view text) { return text.find('@') != none || text.find("＠") != none; }

/// `Bob <bob@corp.example>` is its address. Anything less tidy stays whole, and so is known to no one.
std::string_view less_display_name(std::string_view recipient) {
  recipient = url::trim_end(url::trim_start(recipient));
  const std::size_t open = recipient.find('<');
  if (open == none || open + 2 >= recipient.size() || !recipient.ends_with('>')) return recipient;
  if (holds_address(recipient.substr(0, open))) return recipient;
  return recipient.substr(open + 1, recipient.size() - open - 2);
}

void add_list(std::string_view list, std::vector<std::string>& recipients) {
  bool quoted = false;
  for (std::size_t start = 0, at = 0; at <= list.size(); ++at) {
    if (at < list.size() && list[at] == '"') quoted = !quoted;
    if (at < list.size() && (quoted || !text::is_one_of(list[at], ",;\n"))) continue;
    const std::string_view recipient = less_display_name(list.substr(start, at - start));
    if (!recipient.empty()) recipients.push_back(text::lower(recipient));
    start = at + 1;
  }
}

void add_declared(const Json& value, std::vector<std::string>& recipients) {
  if (value.is_string() || value.is_number()) {
    for_each_text(value, [&](std::string_view list) { add_list(list, recipients); });
  } else if (const auto* list = value.if_array()) {
    for (const Json& item : *list) add_declared(item, recipients);
  } else if (const auto* object = value.if_object()) {
    for (const auto& field : *object) {
      if (holds_address(field.key())) add_list(field.key(), recipients);
      add_declared(field.value(), recipients);
    }
  }
}

void add_guessed(const Json& value, std::vector<std::string>& recipients) {
  if (const auto* list = value.if_array()) {
    for (const Json& item : *list) add_guessed(item, recipients);
  } else if (const auto* object = value.if_object()) {
    for (const auto& field : *object) {
      const std::string name = text::lower(field.key());
      if (!text::is_listed(name, "to cc bcc") && name.find("recipient") == none) {
        add_guessed(field.value(), recipients);
        continue;
      }
      for_each_text(field.value(), [&](std::string_view text) {
        if (holds_address(text)) add_list(text, recipients);
      });
    }
  }
}

}  // namespace

std::vector<OutgoingUrl> urls_in(Json& arguments, const Contract& contract) {
  return UrlWalk(contract.kind).walk(arguments);
}

std::vector<std::string> recipients_in(const Json& arguments, const Contract& contract) {
  std::vector<std::string> recipients;
  if (contract.kind == Kind::undeclared) add_guessed(arguments, recipients);
  for (const std::string& name : contract.recipients) add_declared(member(arguments, name), recipients);
  return recipients;
}

bool runs_program(const Json& arguments, const Contract& contract) {
  if (contract.kind != Kind::undeclared) return contract.kind == Kind::run;
  return !arguments.is_object() || std::ranges::any_of(arguments.get_object(), [](const auto& field) {
    return text::is_listed(field.key(), "command commands cmd code script");
  });
}

}  // namespace coatcheck::guard
