#include <boost/algorithm/string/trim.hpp>
#include <memory>
#include <optional>
#include <utility>

#include "cli/commands.hpp"
#include "cli/line_editor.hpp"
#include "cli/session.hpp"
#include "cli/terminal_frontend.hpp"

namespace coatcheck::cli {
namespace {

constexpr const char* help =
    "Say what you want done.\n"
    "While a plan runs, type a note to steer it, or press Ctrl-C to stop it.\n"
    "  /resume  go on with a stopped turn\n"
    "  /help    show this\n"
    "  /quit    leave (or Ctrl-D)\n";

void say(std::string_view text) { print(Stream::out, folded(Stream::out, text)); }

class Chat {
 public:
  Chat(Options options, std::map<std::string, Input> inputs, Steps steps)
      : inputs_(std::move(inputs)),
        // Lines from a pipe are all there at once, and are the sentences of later turns.
        editor_(Console::is_terminal() ? std::make_unique<LineEditor>(Stream::out) : nullptr),
        frontend_(Stream::out, steps, editor_.get()),
        conversation_(attached(std::move(options))) {}

  void talk() {
    say(help);
    offer_resume();
    while (const std::optional<std::string> line = read_line()) {
      if (*line == "/quit" || *line == "/exit") return;
      if (!line->empty()) obey(*line);
    }
  }

 private:
  Options attached(Options options) {
    frontend_.attach(options);
    return options;
  }

  /// Nothing at the end of input.
  std::optional<std::string> read_line() {
    using Kind = Console::Event::Kind;
    print(Stream::out, "\n");
    console_.drop_signals();
    const Console::Event event = editor_ ? editor_->read("> ") : console_.read();
    if (event.kind == Kind::line_too_long) complain("a line longer than 1 MiB was ignored");
    if (event.kind == Kind::end_of_input || (event.kind == Kind::interrupt && !editor_)) {
      print(Stream::out, "\n");
      return std::nullopt;
    }
    return boost::algorithm::trim_copy(event.line);
  }

  void obey(const std::string& line) {
    if (line == "/resume" && conversation_.resumable()) {
      play([&] { return conversation_.resume(inputs_); });
    } else if (line == "/resume") {
      say("There is no stopped turn.\n");
    } else if (is_chat_command(line)) {
      say(help);
    } else {
      play([&] { return conversation_.run(Turn{.sentence = line, .inputs = inputs_}); });
    }
  }

  void play(const std::function<Result()>& turn) {
    frontend_.play(conversation_, console_, turn);
    offer_resume();
  }

  void offer_resume() {
    if (!conversation_.resumable()) return;
    say("The last turn is unfinished. /resume goes on with it; a new request gives it up.\n");
  }

  std::map<std::string, Input> inputs_;
  std::unique_ptr<LineEditor> editor_;
  TerminalFrontend frontend_;
  Conversation conversation_;
  Console console_;
};

}  // namespace

int chat_command(const Arguments& arguments) {
  const Config config = read_config(arguments, Planner::required);
  auto inputs = read_inputs(arguments, config.limits);
  Chat(open_options(arguments, config, Planner::required), std::move(inputs),
       arguments.verbose ? Steps::listed : Steps::counted)
      .talk();
  return 0;
}

}  // namespace coatcheck::cli
