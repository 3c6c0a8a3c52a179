#include "guard/code.hpp"

#include <algorithm>
#include <array>
#include <string>
#include <utility>
#include <vector>

#include "guard/transfers.hpp"
#include "url/outgoing.hpp"
#include "url/syntax.hpp"
#include "url/text.hpp"

namespace coatcheck::guard {
namespace {

using text::none;

/// Commands cut at line ends and operators, for text that is not Bash or does not parse.
std::vector<SimpleCommand> rough_commands(std::string_view code) {
  std::vector<SimpleCommand> commands(1);
  char quote = 0;
  bool in_word = false;
  for (std::size_t at = 0; at < code.size(); ++at) {
    const char c = code[at];
    if (code.substr(at).starts_with("\\\n")) {
      ++at;
    } else if (c == '\n' || (quote == 0 && text::is_one_of(c, ";|&()"))) {
      if (!commands.back().words.empty()) commands.emplace_back();
      commands.back().piped = c == '|';
      quote = 0;
      in_word = false;
    } else if (quote == 0 && text::is_blank(c)) {
      in_word = false;
    } else if (c == quote || (quote == 0 && text::is_one_of(c, "'\""))) {
      quote = quote == 0 ? c : '\0';
    } else {
      if (!std::exchange(in_word, true)) commands.back().words.emplace_back();
      commands.back().words.back().text += c;
      commands.back().piped |= c == '<' && quote == 0;
    }
  }
  return commands;
}

/// A quoted word may be a command too, `layers` deep.
void add_rough_uploads(std::string_view text, int layers, Outflow& outflow) {
  for (const SimpleCommand& command : rough_commands(text)) {
    for (const Word& word : command.words) {
      if (layers > 0 && word.text.find(' ') != none) add_rough_uploads(word.text, layers - 1, outflow);
    }
    const std::optional<Transfer> transfer = transfer_in(command);
    if (!transfer || (transfer->cargo != Cargo::data && !transfer->has_query)) continue;
    for (const Word& target : transfer->targets) {
      if (names_public_host(target.text)) outflow.other_receivers.push_back(target.text);
    }
  }
}

/// Whether a quoted URL, followed by `rest`, is given to a function along with data, as in `post(url,
/// json=…)`.
bool has_data_argument(std::string_view rest) {
  constexpr std::size_t reach = 200;
  if (rest.size() < 2 || !text::is_one_of(rest[0], "'\"`") || rest[1] != ',') return false;
  const std::string_view arguments = rest.substr(0, reach).substr(0, rest.substr(0, reach).find(')'));
  return std::ranges::any_of(
      std::array{"data=", "json=", "files=", "params=", "content=", "body=", "body:", "data:"},
      [&](const char* name) { return arguments.find(name) != none; });
}

/// In `host = config.host`, the first word is no program.
std::string less_assigned_names(std::string_view text) {
  std::string rest(text);
  for (std::size_t start = 0; start < rest.size();
       start = std::min(rest.find('\n', start), rest.size()) + 1) {
    const std::size_t name = std::min(rest.find_first_not_of(" \t", start), rest.size());
    std::size_t end = name;
    while (end < rest.size() && text::is_letter(rest[end])) ++end;
    if (rest.compare(end, 3, " = ") == 0) rest.replace(name, end - name, end - name, '_');
  }
  return rest;
}

}  // namespace

bool names_public_host(std::string_view target) {
  if (target.find("://") != none) return true;
  const std::string_view authority = target.substr(0, target.find_first_of("/?#"));
  const std::string_view host =
      authority.substr(0, authority.rfind('@') == none ? authority.find(':') : none);
  const bool is_number = host.size() > 7 && text::is_digit(host[0]);
  const bool has_domain = host.find_first_of(".%[{") != none && host.find_first_not_of("0123456789.") != none;
  return is_number || has_domain || std::ranges::count(host, '.') == 3 ||
         !std::ranges::all_of(host, text::is_ascii);
}

bool is_likely_file(std::string_view name) {
  name = url::less_closing_marks(name);
  const std::size_t dot = name.find('.');
  return dot != none && name.find_first_of("@:/") == none &&
         text::is_listed(name.substr(dot + 1), "md py sh rs so go rb c h java tsx jsx mjs css sql env lock");
}

bool may_expand(std::string_view url) { return url.find_first_of("$`") != none; }

void add_urls_in(std::string_view text, bool is_literal, Outflow& outflow) {
  for (const std::string_view found : url::urls_in_code(text)) {
    // As in `startswith("https://")`.
    if (text::is_listed(found, "https:// http://")) continue;
    const auto end = static_cast<std::size_t>(found.data() - text.data()) + found.size();
    outflow.urls.push_back({.url = std::string(found),
                            .cargo = has_data_argument(text.substr(end)) ? Cargo::data : Cargo::none,
                            .is_computed = !is_literal && may_expand(found)});
  }
}

void add_likely_hosts(std::string_view text, Outflow& outflow) {
  for (const std::string& host : url::hosts_in_command(less_assigned_names(text))) {
    if (!is_likely_file(host)) outflow.urls.push_back({.url = host, .is_computed = may_expand(host)});
  }
}

void add_uploads(std::string_view text, Outflow& outflow) { add_rough_uploads(text, 2, outflow); }

void add_code(std::string_view code, Outflow& outflow) {
  outflow.gives_links = false;
  add_urls_in(code, false, outflow);
  for (const std::string& host : url::hosts_in_command(code))
    outflow.urls.push_back({.url = host, .is_computed = may_expand(host)});
  add_uploads(code, outflow);
}

}  // namespace coatcheck::guard
