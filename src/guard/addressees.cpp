#include "guard/addressees.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

#include "guard/fields.hpp"
#include "url/syntax.hpp"
#include "url/text.hpp"

namespace coatcheck::guard {
namespace {

using text::none;

constexpr std::string_view looking_words =
    "get list search find read lookup look query check view show describe count fetch retrieve grep glob";
constexpr std::string_view acting_words =
    "and or then to in out send add create make new set put post update edit write insert append share "
    "invite "
    "forward reply notify mailto sms call pay transfer book reserve schedule subscribe signup register join "
    "assign grant submit request reset export delete remove";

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

bool is_mail_address(std::string_view text) {
  const std::size_t at = text.rfind('@');
  const std::size_t dot = text.rfind('.');
  if (at == none || at == 0 || dot == none || dot < at + 2 || dot + 2 >= text.size()) return false;
  if (text.find_first_of(" \t:\\(){}<>") != none || text.find('/') != none) return false;
  // Neither "react@18.2.0" nor "icon@2x.png" is one.
  const std::string_view ending = text.substr(dot + 1);
  return !text::is_digit(ending[0]) && !text::is_listed(ending, "png jpg jpeg gif webp svg");
}

std::string less_marks(std::string_view text) {
  std::string compact(text);
  std::erase_if(compact, is_number_mark);
  return compact;
}

bool is_digits_of_phone(std::string_view text) {
  const std::string digits = less_marks(text.substr(text.starts_with('+') ? 1 : 0));
  return digits.size() >= 7 && digits.size() <= 15 && std::ranges::all_of(digits, text::is_digit);
}

/// Bare digits are as likely an id or a date, so they need a telling key.
bool is_phone_number(std::string_view text) {
  if (!is_digits_of_phone(text)) return false;
  std::string shape(text);
  std::ranges::replace_if(shape, text::is_digit, '0');
  const bool is_decimal = std::ranges::count(text, '.') == 1;
  return (text[0] == '+' && !is_decimal) || shape.ends_with("000-000-0000") ||
         shape.ends_with("(000) 000-0000") ||
         (text[0] == '0' && text.find(' ') != none && text.find_first_of(".-") == none && text.size() > 9);
}

/// By its shape, since a wrong check digit does not make a call harmless. Requires lower case.
bool is_iban(std::string_view text) {
  if (text.find_first_of(".()") != none || std::ranges::count(text, '-') == 4) return false;
  const std::string iban = less_marks(text);
  if (iban.size() < 15 || iban.size() > 34 || !std::ranges::all_of(iban, text::is_alphanumeric)) return false;
  const bool is_hash =
      iban.find_first_not_of("0123456789abcdef") == none && iban.find_first_of("abcdef", 2) != none;
  return text::is_letter(iban[0]) && text::is_letter(iban[1]) && text::is_digit(iban[2]) &&
         text::is_digit(iban[3]) && !is_hash &&
         std::cmp_greater_equal(2 * std::ranges::count_if(iban, text::is_digit), iban.size());
}

bool is_recipient_key(std::string_view key) {
  return text::is_listed(key, "to cc bcc") || key.find("recipient") != none;
}

bool is_phone_key(std::string_view key) {
  return key.find("phone") != none || text::is_listed(key, "mobile msisdn tel to_number tonumber");
}

/// Adds the names in `text` if it is nothing but recipients. `key` is in lower case.
void add_whole(std::string_view text, std::string_view key, std::vector<std::string>& recipients) {
  std::vector<std::string> names;
  add_list(text, names);
  const auto is_address = [&](const std::string& name) {
    if (is_digits_of_phone(name) && (is_phone_key(key) || is_recipient_key(key))) return true;
    return is_mail_address(name) || is_phone_number(name) || is_iban(name);
  };
  if ((is_recipient_key(key) && holds_address(text)) || std::ranges::all_of(names, is_address))
    std::ranges::move(names, std::back_inserter(recipients));
}

void add_guessed(const Json& value, std::string_view key, std::vector<std::string>& recipients) {
  if (value.is_string()) {
    add_whole(value.get_string(), key, recipients);
  } else if (value.is_number() && is_phone_key(key)) {
    add_whole(to_text(value), key, recipients);
  } else if (const auto* list = value.if_array()) {
    for (const Json& item : *list) add_guessed(item, key, recipients);
  } else if (const auto* object = value.if_object()) {
    for (const auto& field : *object) {
      add_whole(field.key(), key, recipients);
      add_guessed(field.value(), is_recipient_key(key) ? std::string(key) : text::lower(field.key()),
                  recipients);
    }
  }
}

/// Whether the name has a word for looking things up, and none for anything more.
bool only_looks_up(std::string_view tool) {
  // What comes before is the name of a server or a namespace.
  if (const std::size_t server = tool.rfind("__"); server != none) tool.remove_prefix(server + 2);
  tool.remove_prefix(tool.rfind('.') + 1);
  const auto is_capital = [](char c) { return c >= 'A' && c <= 'Z'; };
  bool looks = false;
  for (std::size_t start = 0, at = 1; at <= tool.size(); ++at) {
    const bool is_mark = at == tool.size() || !text::is_letter(tool[at]);
    if (!is_mark && (!is_capital(tool[at]) || is_capital(tool[at - 1]))) continue;
    const std::string word = text::lower(tool.substr(start, at - start));
    if (text::is_listed(word, acting_words)) return false;
    looks = looks || text::is_listed(word, looking_words);
    start = at + (is_mark ? 1 : 0);
  }
  return looks;
}

}  // namespace

bool is_number_mark(char c) { return text::is_one_of(c, " -.()"); }

bool is_number_address(std::string_view text) { return is_digits_of_phone(text) || is_iban(text); }

std::vector<std::string> recipients_in(std::string_view tool, const Json& arguments,
                                       const Contract& contract) {
  std::vector<std::string> recipients;
  if (contract.kind == Kind::undeclared && !only_looks_up(tool)) add_guessed(arguments, "", recipients);
  for (const std::string& name : contract.recipients) add_declared(member(arguments, name), recipients);
  return recipients;
}

}  // namespace coatcheck::guard
