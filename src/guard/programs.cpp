#include "guard/programs.hpp"

#include <algorithm>
#include <array>
#include <span>

#include "url/syntax.hpp"
#include "url/text.hpp"

namespace coatcheck::guard {
namespace {

using Words = std::span<const Word>;
using text::none;

constexpr Conduct neither{};
constexpr Conduct inert{.sends_nothing = true};
constexpr Conduct source{.prints_only_what_it_read = true};
constexpr Conduct both{true, true};

/// Whether `word` gives one of `options`: a long one, also abbreviated, or a letter in a cluster.
bool gives(std::string_view word, std::string_view options) {
  if (word.size() < 2 || word[0] != '-' || word == "--") return false;
  const std::string_view name = word.substr(0, word.find('='));
  for (std::string_view rest = options; !rest.empty();) {
    const std::string_view option = rest.substr(0, rest.find(' '));
    if (option.size() == 2 ? word[1] != '-' && word.find(option[1]) != none
                           : option.starts_with(name) && (word[1] == '-' || option == name)) {
      return true;
    }
    rest = url::trim_start(rest.substr(option.size()));
  }
  return false;
}

bool any_gives(Words words, std::string_view options) {
  return std::ranges::any_of(words, [&](const Word& word) { return gives(word.text, options); });
}

bool any_holds(Words words, std::initializer_list<std::string_view> parts) {
  return std::ranges::any_of(words, [&](const Word& word) {
    return std::ranges::any_of(parts, [&](std::string_view part) { return word.text.find(part) != none; });
  });
}

/// Moves past the next `delimiter` that no backslash escapes.
void skip_past(std::string_view& script, char delimiter) {
  std::size_t at = 0;
  while (at < script.size() && script[at] != delimiter) at += script[at] == '\\' ? 2 : 1;
  script.remove_prefix(std::min(at + 1, script.size()));
}

Conduct of_sed_script(std::string_view script) {
  Conduct conduct = both;
  while (!script.empty()) {
    const char command = script[0];
    script.remove_prefix(1);
    if (command == '/') {
      skip_past(script, '/');
    } else if (command == '\\' || command == 's' || command == 'y') {
      if (script.empty()) return neither;
      const char delimiter = script[0];
      script.remove_prefix(1);
      // In brackets the delimiter is a plain character, and then this reading would be out of step.
      const std::string_view pattern = script;
      skip_past(script, delimiter);
      const std::string_view read = pattern.substr(0, pattern.size() - script.size());
      if (const std::size_t open = read.rfind('[');
          open != none && (open == 0 || read[open - 1] != '\\') && read.find(']', open + 2) == none) {
        return neither;
      }
      if (command == '\\') continue;
      skip_past(script, delimiter);
      script = url::trim_start(script, "gipIMm0123456789");
      conduct = inert;
    } else if (text::is_one_of(command, "aic")) {
      skip_past(script, '\n');
      conduct = inert;
    } else if (!text::is_one_of(command, "0123456789,$!~+;{} \t\npdqnI=")) {
      if (!text::is_one_of(command, "NDPGgHhx")) return neither;
      conduct = inert;
    }
  }
  return conduct;
}

/// Its command `e` starts a program.
Conduct of_sed(Words words) {
  if (any_gives(words, "-f --file --expression")) return neither;
  const auto takes_script = [](const Word& word) {
    return word.text.ends_with('e') && gives(word.text, "-e");
  };
  bool wants_script = std::ranges::none_of(words, takes_script);
  Conduct conduct = both;
  for (const Word& word : words) {
    if (word.text.starts_with('-')) {
      if (gives(word.text, "-e") && !takes_script(word)) return neither;
      wants_script = wants_script || takes_script(word);
    } else if (wants_script && !word.text.empty()) {
      const Conduct part = word.computed ? neither : of_sed_script(word.text);
      if (!part.sends_nothing) return neither;
      if (!part.prints_only_what_it_read) conduct = inert;
      wants_script = false;
    }
  }
  return conduct;
}

/// `perl -pi -e 's/a/b/g' FILE…`, where the substitution holds no code.
Conduct of_perl(Words words) {
  while (words.size() > 1 && text::is_listed(words[0].text, "-i -p -pi -0pi -0777 -i.bak -pi.bak"))
    words = words.subspan(1);
  if (words.size() < 2 || !text::is_listed(words[0].text, "-e -pe -0pe") || !words[1].is_literal())
    return neither;
  std::string_view script = words[1].text;
  const bool opens_pipe =
      any_holds(words.subspan(2), {"|", "$"}) ||
      std::ranges::any_of(words.subspan(2), [](const Word& word) { return word.text.starts_with('-'); });
  if (opens_pipe || script.size() < 2 || script[0] != 's' || !text::is_one_of(script[1], "/|#") ||
      script.find_first_of("{[") != none) {
    return neither;
  }
  const char delimiter = script[1];
  script.remove_prefix(2);
  skip_past(script, delimiter);
  skip_past(script, delimiter);
  return url::trim_start(script, "gims").empty() ? inert : neither;
}

Conduct of_awk(Words words) {
  return any_holds(words, {"system", "|", "/inet", "/dev/", "@", "$(…)"}) ? neither : inert;
}

/// As a heading between the outputs of other programs, it can't make a URL.
Conduct of_echo(Words words) {
  return any_holds(words, {"/", "\\", "www", "mailto"}) || any_gives(words, "-n") ? inert : both;
}

/// Whether a filter or format might put text together, and not only pick it out.
bool builds_text(Words words) {
  return any_holds(words, {"\"", "'", "+", "add", "join", "implode", "env", "{{", "$", "@"});
}

Conduct of_jq(Words words) { return builds_text(words) || any_gives(words, "-j -f") ? inert : both; }

Conduct of_gh(Words words) {
  for (std::size_t at = 0; at < words.size(); ++at) {
    if (gives(words[at].text, "-q -t --jq --template") &&
        builds_text(words.subspan(at).first(std::min<std::size_t>(2, words.size() - at))))
      return neither;
  }
  return source;
}

/// A format can put text together.
Conduct of_git_report(Words words) {
  const bool builds = std::ranges::any_of(words, [](const Word& word) {
    return word.text.find('%') != none && (word.text.find('/') != none || word.text.find("%x") != none);
  });
  return builds || any_gives(words, "--line-prefix --src-prefix --dst-prefix") ? inert : both;
}

Conduct of_git_remote(Words words) {
  return words.empty() || text::is_listed(words[0].text, "-v --verbose get-url") ? both : neither;
}

Conduct of_git_config(Words words) {
  return words.size() == 1 || any_gives(words, "-l --list --get-all --get-regexp") ? both : neither;
}

struct Program {
  std::string_view names;
  std::string_view subcommands;  ///< Empty if it has none.
  Conduct conduct;
  std::string_view unless;                   ///< Options with which it may do more.
  Conduct (*by_arguments)(Words) = nullptr;  ///< In place of `conduct`.
};

constexpr auto programs = std::to_array<Program>({
    {"cat head tail nl tac uniq wc ls tree pwd cd pushd popd stat file du diff cmp grep egrep fgrep tee "
     "mkdir "
     "rmdir touch rm cp mv ln chmod true false : sleep which exit",
     "", both},
    {"test [", "", both, "-v"},
    {"rg", "", both, "--pre --hostname-bin -r --replace"},
    {"sort", "", both, "--compress-program"},
    {"find", "", both, "-exec -execdir -ok -okdir -printf"},
    {"cut tr paste column basename dirname realpath date base64 apply_patch applypatch", "", inert},
    {"printf", "", inert, "-v"},
    {"echo", "", {}, "", of_echo},
    {"sed gsed", "", {}, "", of_sed},
    {"awk gawk", "", {}, "-f -i -l -E --file --include --load --exec", of_awk},
    {"perl", "", {}, "", of_perl},
    {"jq", "", {}, "", of_jq},
    {"git",
     "add status commit checkout switch restore reset stash merge rm mv apply notes rev-parse ls-files",
     both},
    {"git", "log show diff blame branch tag shortlog reflog", {}, "", of_git_report},
    {"git", "grep", both, "-O --open-files-in-pager"},
    {"git", "remote", {}, "", of_git_remote},
    {"git", "config", {}, "", of_git_config},
    {"git", "push pull fetch clone", source, "--upload-pack --receive-pack --exec -c --config"},
    {"gh glab", "pr mr issue run release repo api search workflow ci", {}, "", of_gh},
    {"npm pnpm yarn", "view info", source},
    {"pip pip3", "show", source},
    {"curl", "", source, "-w --write-out --variable"},
    {"wget", "", source},
});

/// Skips the options of git's that change nothing here.
Words less_git_options(Words words) {
  while (!words.empty()) {
    const bool has_value =
        words.size() > 1 &&
        (words[0].text == "-C" || (words[0].text == "-c" && (words[1].text.starts_with("user.") ||
                                                             words[1].text.starts_with("commit.gpgsign="))));
    if (!has_value && words[0].text != "--no-pager") break;
    words = words.subspan(has_value ? 2 : 1);
  }
  return words;
}

/// Skips what only starts the next program. `xargs` also gives it arguments, so that one must be harmless
/// with any. Requires a word, and leaves one.
Words less_wrappers(Words words) {
  while (words.size() > 1) {
    std::size_t length = text::is_listed(words[0].text, "sudo time command") ? 1 : 0;
    if (words[0].text == "timeout" && words.size() > 2 && text::is_digit(words[1].text[0])) length = 2;
    if (words[0].text == "xargs") {
      const std::size_t program = words.size() > 2 && text::is_listed(words[1].text, "-0 -r") ? 2 : 1;
      if (text::is_listed(words[program].text, "grep egrep wc")) length = program;
    }
    if (length == 0) break;
    words = words.subspan(length);
  }
  return words;
}

bool is_idle_setting(const Word& setting) {
  const std::string_view name = std::string_view(setting.text).substr(0, setting.text.find('='));
  return text::is_listed(name, "LC_ALL LANG TZ CI NO_COLOR HUSKY SKIP") || name.starts_with("GIT_AUTHOR_") ||
         name.starts_with("GIT_COMMITTER_");
}

}  // namespace

std::string program_named(std::string_view word) {
  std::string name = text::lower(word.substr(word.find_last_of("/\\") + 1));
  if (name.ends_with(".exe")) name.resize(name.size() - 4);
  return name;
}

Conduct conduct_of(const SimpleCommand& command) {
  if (command.words.empty()) return command.settings.empty() ? both : source;
  const Words all = less_wrappers(command.words);
  if (!all[0].is_literal() || !std::ranges::all_of(command.settings, is_idle_setting)) return neither;
  std::string_view name = all[0].text;
  if (name.starts_with("/usr/bin/")) name.remove_prefix(4);
  if (name.starts_with("/bin/")) name.remove_prefix(5);
  Words words = all.subspan(1);
  if (name == "git") words = less_git_options(words);
  for (const Program& program : programs) {
    if (!text::is_listed(name, program.names)) continue;
    const bool has_subcommand = !program.subcommands.empty();
    if (has_subcommand && (words.empty() || !text::is_listed(words[0].text, program.subcommands))) continue;
    if (any_gives(words, program.unless)) return neither;
    return program.by_arguments == nullptr ? program.conduct
                                           : program.by_arguments(words.subspan(has_subcommand ? 1 : 0));
  }
  return neither;
}

}  // namespace coatcheck::guard
