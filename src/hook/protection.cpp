#include "hook/protection.hpp"

#include <algorithm>
#include <array>
#include <set>
#include <utility>

#include "guard/fields.hpp"
#include "guard/shell.hpp"
#include "hook/guarded_paths.hpp"
#include "url/text.hpp"

namespace coatcheck::hook {
namespace {

using guard::SimpleCommand;
using guard::Word;

constexpr std::string_view script_keys = "command commands cmd code script chars";
constexpr std::string_view folder_keys = "workdir cwd dir_path directory";
constexpr auto path_keys =
    std::to_array<std::string_view>({"path", "file", "dir", "folder", "source", "dest", "target", "uri"});

/// Programs that change no file, whatever they are given.
constexpr std::string_view lookers =
    "cat head tail grep egrep rg ls stat wc diff cmp jq cut tr nl du file echo printf test [ cd pushd mkdir "
    "which realpath readlink basename dirname true get-content get-childitem test-path";
constexpr std::string_view git_lookers = "status diff log show blame grep ls-files check-ignore add commit";
constexpr std::string_view removers = "rm rmdir mv trash remove-item move-item rename-item del rd move ren";
/// Programs that, given no script, run whatever is typed into them.
constexpr std::string_view interpreters = "sh bash zsh dash fish ksh pwsh powershell cmd python python3 node";

/// The runs of `text` that could each be a path or a word of a command.
std::vector<std::string_view> pieces_of(std::string_view text) {
  constexpr std::string_view separators = " \t\r\n\"'`()<>|&;,=";
  std::vector<std::string_view> pieces;
  for (std::size_t start = text.find_first_not_of(separators); start != text.npos;) {
    const std::size_t end = std::min(text.find_first_of(separators, start), text.size());
    pieces.push_back(text.substr(start, end - start));
    start = text.find_first_not_of(separators, end);
  }
  return pieces;
}

std::string name_of(const Word& word) { return text::lower(word.text.substr(word.text.rfind('/') + 1)); }

template <typename Test>
bool has_word(const SimpleCommand& command, Test test) {
  return std::ranges::any_of(command.words, test, &Word::text);
}

bool has_flag(const SimpleCommand& command, std::string_view letters, std::string_view long_flags) {
  return has_word(command, [&](const std::string& word) {
    if (word.starts_with("--")) return text::is_listed(word.substr(0, word.find('=')), long_flags);
    return word.starts_with('-') && word.find_first_of(letters) != std::string::npos;
  });
}

/// The program and its first argument.
std::pair<std::string, std::string> verb_of(const SimpleCommand& command) {
  const std::vector<Word>& words = command.words;
  return {words.empty() ? "" : name_of(words[0]), words.size() < 2 ? "" : words[1].text};
}

bool only_looks(const SimpleCommand& command) {
  const auto [program, first] = verb_of(command);
  if (program == "git" && first == "rm") return has_flag(command, "", "--cached");
  if (text::is_listed(program, "sort tree")) return !has_flag(command, "o", "--output");
  if (program == "uniq") return command.words.size() < 3;
  if (program == "git") return text::is_listed(first, git_lookers) && !has_flag(command, "", "--output");
  if (program == "gh") return text::is_listed(first, "pr issue");
  if (program == "sed") return first == "-n" && !has_flag(command, "i", "--in-place");
  if (program == "find") {
    return !has_word(command, [](const std::string& word) {
      return word == "-delete" || word.starts_with("-exec") || word.starts_with("-ok") ||
             word.starts_with("-f");
    });
  }
  return !program.empty() && text::is_listed(program, lookers);
}

bool clears_untracked_files(const SimpleCommand& command) {
  const auto [program, first] = verb_of(command);
  if (program != "git") return false;
  if (first == "stash") return has_flag(command, "ua", "--include-untracked --all");
  return first == "clean" && !has_flag(command, "n", "--dry-run");
}

bool awaits_typing(const SimpleCommand& command) {
  const auto is_flag = [](const Word& word) {
    return text::is_listed(word.text, "-i -l -s - --login --norc");
  };
  return !command.words.empty() && text::is_listed(name_of(command.words[0]), interpreters) &&
         std::all_of(command.words.begin() + 1, command.words.end(), is_flag) && !command.piped &&
         command.documents.empty() && command.inputs.empty();
}

/// Looks through one call, and keeps the first danger that it finds.
class Search {
 public:
  Search(GuardedPaths paths, const Client& client) : paths_(std::move(paths)), client_(client) {}

  std::string in(const Event& call) && {
    if (call.arguments.is_object()) {
      for (const auto& [key, value] : call.arguments.get_object()) {
        if (text::is_listed(key, folder_keys) && value.is_string()) paths_.enter(value.get_string());
      }
    }
    if (text::is_listed(call.tool, "apply_patch patch")) {
      guard::for_each_text(call.arguments, [this](std::string_view text) { in_patch(text); });
    } else {
      in_argument("", call.arguments);
    }
    return std::move(danger_);
  }

 private:
  void in_argument(const std::string& key, const Json& value) {
    const auto is_in_key = [&](std::string_view part) { return key.find(part) != std::string::npos; };
    if (value.is_object()) {
      for (const auto& [name, member] : value.get_object()) in_argument(text::lower(name), member);
    } else if (value.is_array()) {
      for (const Json& item : value.get_array()) in_argument(key, item);
    } else if (value.is_string() && text::is_listed(key, script_keys)) {
      in_script(value.get_string());
    } else if (value.is_string() && std::ranges::any_of(path_keys, is_in_key)) {
      in_path(value.get_string(), key == "source" ? Use::removes : Use::names);
    }
  }

  void in_patch(std::string_view patch) {
    for (std::size_t start = patch.find("*** "); start != patch.npos;) {
      const std::size_t end = std::min(patch.find('\n', start), patch.size());
      std::string_view path = patch.substr(start, end - start);
      path.remove_prefix(std::min(path.find(':'), path.size() - 1) + 1);
      while (!path.empty() && text::is_blank(path.front())) path.remove_prefix(1);
      while (!path.empty() && text::is_blank(path.back())) path.remove_suffix(1);
      in_path(path, Use::names);
      start = patch.find("*** ", end);
    }
  }

  void in_script(std::string_view text) {
    const guard::Script script = guard::parse_script(text);
    // In PowerShell, a backslash is part of a path.
    if (!script.is_whole || !script.is_plain || (paths_.is_on_windows() && text.find('\\') != text.npos))
      in_text(text);
    // What feeds a program that acts may be what it acts on, as in `echo FILE | xargs rm`.
    std::vector<bool> acts(script.commands.size());
    std::size_t fed_from = acts.size();
    for (std::size_t index = acts.size(); index-- > 0;) {
      const SimpleCommand& command = script.commands[index];
      const bool looks = only_looks(command) && !command.feeds_process;
      acts[index] = !looks || index >= fed_from;
      if (!looks) fed_from = std::min(fed_from, command.fed_from);
    }
    for (std::size_t index = 0; index < acts.size(); ++index) {
      const SimpleCommand& command = script.commands[index];
      const auto [program, first] = verb_of(command);
      if (text::is_listed(program, "cd pushd")) paths_.enter(first.empty() ? "~" : command.words.back().text);
      for (const Word& file : command.outputs) in_path(file.text, Use::names);
      if (acts[index]) in_command(command);
    }
  }

  void in_command(const SimpleCommand& command) {
    std::string whole;
    Use use = Use::names;
    bool moves = false;
    for (const Word& word : command.words) {
      // The last word of `mv` is where things go.
      if (moves && &word == &command.words.back()) use = Use::names;
      if (&word != &command.words.front()) in_path(word.text, use);
      if (text::is_listed(name_of(word), removers)) use = Use::removes;
      moves = moves || name_of(word) == "mv";
      // To run the program is not to change it.
      whole.append(&word == &command.words.front() ? name_of(word) : word.text) += ' ';
    }
    for (const auto* words : {&command.settings, &command.documents}) {
      for (const Word& word : *words) whole.append(word.text) += ' ';
    }
    in_text(whole);
    if (paths_.is_in_project() && clears_untracked_files(command))
      found("The call may clear away the hook's files, which Git does not track.");
    // Codex has a tool that types into a running program, and shows no hook what it types.
    if (client_.id == ClientId::codex && awaits_typing(command))
      found("The call starts a program that would run what the model types later, unseen by the guard.");
  }

  void in_text(std::string_view text) {
    const std::vector<std::string_view> pieces = pieces_of(text);
    for (std::size_t index = 1; index + 1 < pieces.size(); ++index) {
      if (pieces[index] != "hook") continue;
      const std::string_view action = pieces[index + 1];
      const bool is_ours = pieces[index - 1].find("coatcheck") != std::string_view::npos;
      if (text::is_listed(action, "allow uninstall") ||
          (is_ours && !text::is_listed(action, "check --help -h")))
        found("The call runs `coatcheck hook`, which is for you alone.");
    }
    for (const std::string_view piece : std::set(pieces.begin(), pieces.end())) {
      if (piece.find_first_of("./") != piece.npos) in_path(piece, Use::mentions);
    }
  }

  void in_path(std::string_view path, Use use) {
    if (danger_.empty() && paths_.is_touched(path, use))
      found("The call may change the guard's own settings, state or program: " + text::escape_line(path));
  }

  void found(std::string danger) {
    if (danger_.empty()) danger_ = std::move(danger);
  }

  GuardedPaths paths_;
  const Client& client_;
  std::string danger_;
};

}  // namespace

Protection::Protection(Machine& machine, const Client& client, std::string config)
    : machine_(machine), client_(client), config_(std::move(config)) {}

std::string Protection::danger_in(const Event& call) const {
  const std::string& folder = call.folder.empty() ? machine_.process().folder : call.folder;
  return Search(GuardedPaths(machine_, config_, folder), client_).in(call);
}

}  // namespace coatcheck::hook
