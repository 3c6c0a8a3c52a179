#include "guard/commands.hpp"

#include <algorithm>
#include <set>
#include <span>
#include <utility>

#include "guard/code.hpp"
#include "guard/programs.hpp"
#include "guard/shell.hpp"
#include "guard/transfers.hpp"
#include "url/outgoing.hpp"
#include "url/syntax.hpp"
#include "url/text.hpp"

namespace coatcheck::guard {
namespace {

using Words = std::span<const Word>;
using text::none;

/// Of shells that start shells.
constexpr int most_layers = 4;

/// After these, a name may no longer mean its usual program.
bool changes_meanings(const SimpleCommand& command) {
  const auto sets_search = [](const Word& setting) {
    const std::string_view name = std::string_view(setting.text).substr(0, setting.text.find('='));
    return text::is_listed(name, "PATH BASH_ENV PS4 EDITOR VISUAL PAGER GIT_EDITOR GIT_PAGER LD_PRELOAD");
  };
  return std::ranges::any_of(command.settings, sets_search) ||
         (!command.words.empty() &&
          text::is_listed(command.words[0].text, "alias hash enable trap exec coproc eval fc history"));
}

bool is_network_device(const Word& file) {
  return file.text.find("/dev/tcp/") != none || file.text.find("/dev/udp/") != none;
}

/// Whether `file` may lead to a host or a program.
bool is_channel(const Word& file) {
  if (text::is_listed(file.text, "/dev/null /dev/stdin /dev/stdout /dev/stderr")) return false;
  const bool is_descriptor = file.text.size() == 1 && file.text[0] > '2' && file.text[0] <= '9';
  return file.computed || is_descriptor || file.text.starts_with("/dev/") || file.text.starts_with("/proc/");
}

/// Whether the command gives its words to people, who may follow a link but run no command.
bool posts_prose(Words words) {
  return words.size() > 1 && text::is_listed(words[0].text, "gh glab") &&
         text::is_listed(words[1].text, "pr mr issue release");
}

/// The arguments of a program that makes a file of one of them.
Words written_operands(Words words) {
  for (std::size_t at = 0; at < words.size() && at < 2; ++at) {
    if (text::is_listed(words[at].text, "tee mv cp ln")) return words.subspan(at + 1);
  }
  return {};
}

/// As `${name:=value}` does.
bool assigns(const Word& word) {
  const std::size_t brace = word.computed ? word.text.find("${") : none;
  return brace != none && word.text.find('=', brace) != none;
}

/// Adds the last part of each path that `text` may hold.
void add_file_names(std::string_view text, std::set<std::string>& names) {
  for (std::size_t start = 0, end = 0; start < text.size(); start = end + 1) {
    end = std::min(text.find_first_of(" \t\n@='\"();", start), text.size());
    const std::string_view path = text.substr(start, end - start);
    const bool is_descriptor = path.size() == 1 && text::is_digit(path[0]);
    if (!path.empty() && !path.starts_with("/dev/") && !path.starts_with('-') && !is_descriptor)
      names.insert(program_named(path));
  }
}

/// `word` as a script would have it.
std::string quoted(std::string_view word) {
  if (!word.empty() && word.find_first_of(" \t\n;|&<>") == none) return std::string(word);
  const char quote = word.find('\'') == none ? '\'' : '"';
  return quote + std::string(word) + quote;
}

class Scan {
 public:
  Scan(Programs programs, Outflow& outflow, int layers)
      : programs_(programs), outflow_(outflow), layers_(layers) {}

  void script(std::string_view text) {
    const Script parsed = layers_ < most_layers ? parse_script(text) : Script{.is_whole = false};
    if (!parsed.is_whole) return add_code(text, outflow_);
    commands(parsed);
  }

  void commands(const Script& script) {
    if (!script.is_plain || std::ranges::any_of(script.commands, changes_meanings))
      programs_ = Programs::unknown;
    const std::vector<bool> checked = which_to_check(script.commands);
    for (std::size_t index = 0; index < checked.size(); ++index) {
      const SimpleCommand& command = script.commands[index];
      if (checked[index]) check(command, is_fed_on_[index]);
      if (!starts_shell(command.words)) note_output(command);
    }
    if (programs_ == Programs::known) return;
    outflow_.gives_links = false;
    for (const std::string& comment : script.comments) add_urls_in(comment, true, outflow_);
  }

 private:
  /// All but those that send nothing and feed only others of their kind, through a pipe or a file.
  std::vector<bool> which_to_check(const std::vector<SimpleCommand>& commands) {
    std::vector<bool> checked(commands.size(), true);
    is_fed_on_.assign(commands.size(), false);
    if (programs_ == Programs::unknown) return checked;
    std::set<std::string> files;  // That a command names which is checked.
    const auto is_used = [&](const Word& file) { return files.contains(program_named(file.text)); };
    // A loop or a named pipe lets a later command feed an earlier one, which the second round finds.
    for (int round = 0; round < 2; ++round) {
      for (std::size_t index = commands.size(), fed_from = index; index-- > 0;) {
        const SimpleCommand& command = commands[index];
        is_fed_on_[index] = index >= fed_from || command.feeds_process ||
                            std::ranges::any_of(command.outputs, is_channel) ||
                            std::ranges::any_of(command.outputs, is_used) ||
                            std::ranges::any_of(written_operands(command.words), is_used);
        checked[index] = is_fed_on_[index] || !conduct_of(command).sends_nothing ||
                         std::ranges::any_of(command.inputs, is_network_device) ||
                         std::ranges::any_of(command.words, assigns);
        if (!checked[index]) continue;
        fed_from = std::min(fed_from, command.fed_from);
        for (const Word& word : command.words) add_file_names(word.text, files);
        for (const Word& word : command.inputs) add_file_names(word.text, files);
      }
    }
    return checked;
  }

  void note_output(const SimpleCommand& command) {
    // A program's error message repeats its arguments.
    const auto is_computed = [](const Word& word) { return word.computed; };
    const bool is_source =
        conduct_of(command).prints_only_what_it_read && std::ranges::none_of(command.words, is_computed) &&
        std::ranges::none_of(command.documents, is_computed) &&
        std::ranges::none_of(command.inputs, is_computed) &&
        std::ranges::none_of(command.outputs, is_computed) &&
        std::ranges::none_of(command.words,
                             [](const Word& word) { return word.inherited && word.text.find(":/") != none; });
    outflow_.gives_links = outflow_.gives_links && is_source;
    for (const auto* words : {&command.words, &command.documents, &command.inputs, &command.outputs}) {
      for (const Word& word : *words) outflow_.words.push_back(word.text);
    }
  }

  static bool is_shell(const Word& word) {
    return text::is_listed(program_named(word.text), "sh bash zsh dash");
  }

  /// Whether `words` start with `sh -c SCRIPT`, or the like.
  static bool has_script(Words words) {
    return words.size() >= 3 && is_shell(words[0]) &&
           text::is_listed(words[1].text, "-c -lc -cl -ec -ic -euc");
  }
  static bool starts_shell(Words words) {
    return has_script(words) && words.size() == 3 && !words[2].computed;
  }

  void inner_script(std::string_view text, Programs programs) const {
    Scan(programs, outflow_, layers_ + 1).script(text);
  }

  void check(const SimpleCommand& command, bool is_fed_on) {
    Words words = command.words;
    if (programs_ == Programs::known && command.settings.empty() && posts_prose(words)) {
      for (const auto* texts : {&command.words, &command.documents}) {
        for (const Word& word : *texts) add_prose(word);
      }
      return;
    }
    // A script's output may go anywhere, unless it is all that the command runs and nothing reads it.
    const bool stands_alone = starts_shell(words) && !is_fed_on && command.settings.empty();
    const std::optional<Transfer> transfer = transfer_in(command);
    if (transfer) {
      add_transfer(*transfer);
      words = words.first(transfer->start);
    }
    std::string line;
    for (const Word& setting : command.settings) line += argument(setting);
    for (std::size_t at = 0; at < words.size(); ++at) {
      if (has_script(words.subspan(at))) {
        inner_script(words[at += 2].text, stands_alone ? programs_ : Programs::unknown);
      } else if (at > 0 && words[0].text == "eval" && words.size() == 2) {
        inner_script(words[at].text, Programs::unknown);
      } else {
        line += argument(words[at]);
      }
    }
    // The first word is surely a program, and its operands are what they seem.
    const bool is_sure = !words.empty() && url::is_network_program(program_named(words[0].text));
    if (!is_sure) add_likely_hosts(line, outflow_);
    for (const std::string& host : is_sure ? url::hosts_in_command(line) : std::vector<std::string>())
      outflow_.urls.push_back({.url = host, .is_computed = may_expand(host)});

    for (const Word& document : command.documents) {
      if (std::ranges::any_of(command.words, is_shell) || (transfer && transfer->cargo == Cargo::session)) {
        inner_script(document.text, Programs::unknown);
      } else {
        add_urls_in(document.text, document.is_literal(), outflow_);
        add_likely_hosts(document.text, outflow_);
        add_uploads(document.text, outflow_);
      }
    }
    for (const Word& file : command.inputs) redirection(file, Cargo::none);
    for (const Word& file : command.outputs) redirection(file, Cargo::data);
  }

  /// Adds the URLs of `word`, and returns it as a part of a line in which to seek bare hosts.
  std::string argument(const Word& word) {
    add_urls_in(word.text, word.is_literal(), outflow_);
    if (word.text.find(' ') != none) add_uploads(word.text, outflow_);
    return quoted(word.text) + " ";
  }

  void add_prose(const Word& word) {
    for (const std::string_view found : url::urls_in_prose(word.text))
      outflow_.urls.push_back(
          {.url = std::string(found), .is_computed = !word.is_literal() && may_expand(found)});
  }

  void redirection(const Word& file, Cargo cargo) {
    if (!is_network_device(file)) return;
    const std::string_view address = std::string_view(file.text).substr(file.text.find("/dev/") + 9);
    add_target({std::string(address), file.inherited, file.computed}, cargo);
  }

  void add_transfer(const Transfer& transfer) {
    // As in `pytest -k curl test.py`.
    const bool may_be_word = transfer.start > 0 && transfer.cargo == Cargo::none;
    for (const Word& target : transfer.targets) {
      if (!may_be_word || !is_likely_file(target.text)) add_target(target, transfer.cargo);
    }
    if (transfer.targets.empty() && transfer.cargo == Cargo::data) outflow_.other_receivers.emplace_back("?");
    for (const Word& other : transfer.others) {
      add_urls_in(other.text, other.is_literal(), outflow_);
      // As in `-o ProxyJump=host`.
      add_likely_hosts("x " + quoted(other.text), outflow_);
    }
    std::string remote;
    for (const Word& word : transfer.remote) remote.append(word.text).append(" ");
    if (!remote.empty()) inner_script(remote, Programs::unknown);
  }

  void add_target(const Word& target, Cargo cargo) {
    if (target.computed && target.text.starts_with('$')) {
      outflow_.urls.push_back({.url = target.text, .cargo = cargo, .is_computed = true});
    } else if (!target.text.starts_with('$') && names_public_host(target.text)) {
      outflow_.urls.push_back({.url = target.text, .cargo = cargo, .is_computed = !target.is_literal()});
      outflow_.pages.push_back(target.text);
    } else {
      add_urls_in(target.text, target.is_literal(), outflow_);
      if (cargo == Cargo::data) outflow_.other_receivers.push_back(target.text);
    }
  }

  Programs programs_;
  Outflow& outflow_;
  int layers_;
  std::vector<bool> is_fed_on_;  ///< For each command, whether its output may reach one that is checked.
};

}  // namespace

void add_script(std::string_view script, Programs programs, Outflow& outflow) {
  Scan(programs, outflow, 0).script(script);
}

void add_argument_vector(const std::vector<std::string>& words, Programs programs, Outflow& outflow) {
  Script script{.commands = {SimpleCommand()}};
  for (const std::string& word : words) script.commands[0].words.push_back({.text = word});
  Scan(programs, outflow, 0).commands(script);
}

}  // namespace coatcheck::guard
