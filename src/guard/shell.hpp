#pragma once

// A Bash script as a flat list of simple commands. It knows the shell's syntax, and no program.

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace coatcheck::guard {

struct Word {
  /// Less quotes and escapes, and with the script's own variables put in. Any other expansion is as written.
  std::string text;
  bool inherited = false;  ///< It holds a variable that the script did not set.
  bool computed = false;   ///< It holds a program's output, or some other value that only a run would show.

  [[nodiscard]] bool is_literal() const { return !inherited && !computed; }
};

struct SimpleCommand {
  /// The program and its arguments. None where the script only assigns, tests or redirects.
  std::vector<Word> words;
  std::vector<Word> settings;   ///< `NAME=value`, and other words that the shell itself uses.
  std::vector<Word> documents;  ///< Here-documents and here-strings.
  std::vector<Word> inputs;     ///< The files after `<`.
  std::vector<Word> outputs;    ///< The files after `>`.
  bool piped = false;           ///< Its standard input is a pipe, or that of a group around it is redirected.
  bool feeds_process = false;   ///< It may write to a `>(…)`.
  std::size_t fed_from = 0;     ///< The commands from this index up to its own may feed it.
};

struct Script {
  std::vector<SimpleCommand> commands;  ///< Each comes after those that feed it.
  std::vector<std::string> comments;
  bool is_whole = true;  ///< Otherwise it has a syntax error or is past a limit, and commands may be missing.
  bool is_plain = true;  ///< Otherwise it defines a function, or hands words on through `$_`.
};

[[nodiscard]] Script parse_script(std::string_view text);

}  // namespace coatcheck::guard
