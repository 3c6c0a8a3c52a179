#include "cli/line_editor.hpp"

#include <histedit.h>

#include <cerrno>
#include <cstdio>
#include <string>

#include "coatcheck/json.hpp"

namespace coatcheck::cli {
namespace {

constexpr int lines_remembered = 500;

const char* prompt(EditLine* /*editor*/) { return "> "; }

}  // namespace

LineEditor::LineEditor()
    : history_(::history_init(), ::history_end),
      editor_(::el_init("coatcheck", stdin, stdout, stderr), ::el_end) {
  if (!history_ || !editor_) throw Error("cannot start the line editor");
  HistEvent ignored{};
  ::history(history_.get(), &ignored, H_SETSIZE, lines_remembered);
  ::el_set(editor_.get(), EL_HIST, ::history, history_.get());
  ::el_set(editor_.get(), EL_EDITOR, "emacs");
  ::el_set(editor_.get(), EL_SIGNAL, 1);  // For Ctrl-Z, and a window that changes its size.
  ::el_set(editor_.get(), EL_PROMPT, prompt);
  ::el_set(editor_.get(), EL_BIND, "\\e[3~", "ed-delete-next-char", nullptr);
  ::el_set(editor_.get(), EL_BIND, "^W", "ed-delete-prev-word", nullptr);
  ::el_source(editor_.get(), nullptr);
}

Console::Event LineEditor::read() {
  using Kind = Console::Event::Kind;
  ::el_resize(editor_.get());
  int count = 0;
  const char* const typed = ::el_gets(editor_.get(), &count);
  if (typed == nullptr) return {count < 0 && errno == EINTR ? Kind::interrupt : Kind::end_of_input};
  std::string line = typed;
  if (line.ends_with('\n')) line.pop_back();
  HistEvent ignored{};
  if (!line.empty()) ::history(history_.get(), &ignored, H_ENTER, line.c_str());
  return {Kind::line, line};
}

}  // namespace coatcheck::cli
