#include "cli/line_editor.hpp"

#include <histedit.h>

#include <cerrno>
#include <cstdio>
#include <string>

#include "coatcheck/json.hpp"

namespace coatcheck::cli {
namespace {

constexpr int lines_remembered = 500;

const char* prompt_of(EditLine* editor) {
  void* prompt = nullptr;
  ::el_get(editor, EL_CLIENTDATA, &prompt);
  return static_cast<const char*>(prompt);
}

}  // namespace

LineEditor::LineEditor(Stream screen)
    : history_(::history_init(), ::history_end),
      editor_(::el_init("coatcheck", stdin, screen == Stream::out ? stdout : stderr, stderr), ::el_end) {
  if (!history_ || !editor_) throw Error("cannot start the line editor");
  HistEvent ignored{};
  ::history(history_.get(), &ignored, H_SETSIZE, lines_remembered);
  ::el_set(editor_.get(), EL_HIST, ::history, history_.get());
  ::el_set(editor_.get(), EL_EDITOR, "emacs");
  ::el_set(editor_.get(), EL_SIGNAL, 1);  // For Ctrl-Z, and a window that changes its size.
  ::el_set(editor_.get(), EL_PROMPT, prompt_of);
  ::el_set(editor_.get(), EL_BIND, "\\e[3~", "ed-delete-next-char", nullptr);
  ::el_set(editor_.get(), EL_BIND, "^W", "ed-delete-prev-word", nullptr);
  ::el_source(editor_.get(), nullptr);
}

Console::Event LineEditor::read(const char* prompt) {
  using Kind = Console::Event::Kind;
  ::el_set(editor_.get(), EL_CLIENTDATA, prompt);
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

std::optional<Console::Event> LineEditor::wait_for_key(Console& console) {
  ::el_set(editor_.get(), EL_PREP_TERM, 1);
  std::optional<Console::Event> signal = console.wait_for_input();
  if (signal) ::el_set(editor_.get(), EL_PREP_TERM, 0);
  return signal;
}

}  // namespace coatcheck::cli
