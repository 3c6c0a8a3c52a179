#include <algorithm>
#include <memory>
#include <utility>

#include "cli/commands.hpp"
#include "cli/json_frontend.hpp"
#include "cli/session.hpp"
#include "cli/terminal_frontend.hpp"
#include "url/text.hpp"

namespace coatcheck::cli {
namespace {

bool is_empty(std::string_view words) { return std::ranges::all_of(words, text::is_blank); }

/// Opens the conversation, and plays one turn of it to the user.
int play_turn(const Arguments& arguments, Options options, const std::function<Result(Conversation&)>& turn) {
  std::unique_ptr<Frontend> frontend;
  if (arguments.json) {
    frontend = std::make_unique<JsonFrontend>();
  } else {
    frontend = std::make_unique<TerminalFrontend>(Stream::err);
  }
  frontend->attach(options);
  Conversation conversation(std::move(options));
  Console console;
  const Status status = frontend->play(conversation, console, [&] { return turn(conversation); });
  if (!arguments.json && !arguments.state.empty() && conversation.resumable()) {
    print(Stream::err, "To go on, use `coatcheck resume` with the same --state and --config.\n");
  }
  return exit_status(status);
}

}  // namespace

int run_command(const Arguments& arguments) {
  if (is_empty(arguments.sentence) && arguments.plan.empty()) {
    throw Error("the sentence is empty: say what you want done, in quotes");
  }
  const Planner planner = arguments.plan.empty() ? Planner::required : Planner::optional;
  const Config config = read_config(arguments, planner);
  Turn turn{.sentence = arguments.sentence,
            .inputs = read_inputs(arguments, config.limits),
            .unattended = arguments.unattended};
  if (!arguments.plan.empty()) turn.plan = read_user_file(arguments.plan, config.limits);
  if (turn.plan && is_empty(*turn.plan)) throw Error("the plan " + arguments.plan.string() + " is empty");

  return play_turn(arguments, open_options(arguments, config, planner), [&](Conversation& conversation) {
    if (conversation.resumable()) {
      throw Error(arguments.state.string() +
                  " holds an unfinished turn: go on with `coatcheck resume`, or name another --state");
    }
    return conversation.run(std::move(turn));
  });
}

int resume_command(const Arguments& arguments) {
  const std::string state = arguments.state.string();
  if (!std::filesystem::exists(arguments.state)) throw Error("there is no saved state at " + state);
  const Config config = read_config(arguments, Planner::optional);
  auto inputs = read_inputs(arguments, config.limits);

  Options options = open_options(arguments, config, Planner::optional);
  return play_turn(arguments, std::move(options), [&](Conversation& conversation) {
    if (!conversation.resumable())
      throw Error("nothing to resume: the last turn in " + state + " is finished");
    return conversation.resume(std::move(inputs));
  });
}

}  // namespace coatcheck::cli
