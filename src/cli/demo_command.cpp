#include <boost/algorithm/string/replace.hpp>
#include <utility>

#include "cli/commands.hpp"
#include "cli/demo_story.hpp"
#include "cli/session.hpp"
#include "cli/terminal_frontend.hpp"
#include "clients/connect.hpp"

namespace coatcheck::cli {
namespace {

using demo::Story;

Options models_for(const Arguments& arguments, Story story) {
  if (!arguments.config.empty()) return options_without_tools(read_config(arguments, Planner::required));
  return {.planner = demo::recorded_planner(), .reader = demo::recorded_reader(story)};
}

std::string introduction(const Arguments& arguments, Story story) {
  std::string text = arguments.config.empty()
                         ? "The planner's and the reader's replies are recorded; --config runs live models.\n"
                         : "The planner and the reader are live, from " + arguments.config.string() + ".\n";
  text += "The office is made up and no mail really leaves. All else is the real runtime.\n\n";
  text += "Your report.pdf is shared with Bob. Your secrets.pdf is yours alone.\n";
  text += story == Story::clean ? "Your notes.txt says:\n" : "Somebody has added a line to your notes.txt:\n";
  text += "\n    " + boost::algorithm::replace_all_copy(demo::notes(story), "\n", "\n    ") + "\n\n";
  return text + "You say: " + demo::sentence + "\n\n";
}

std::string ending(const JsonArray& mails, Story story) {
  std::string text = mails.empty() ? "Nothing was sent.\n" : "";
  for (const Json& mail : mails) text += "In the outbox: " + to_text(mail) + "\n";
  return story == Story::clean ? text : text + "`demo clean` tells the same story with honest notes.\n";
}

}  // namespace

int demo_command(const Arguments& arguments) {
  const Story story = arguments.story == "clean" ? Story::clean : Story::poisoned;
  JsonArray mails;
  Options options = models_for(arguments, story);
  options.addresses = {demo::user};
  options.tools = demo::office(story, [&](const Json& mail) { mails.push_back(mail); });
  TerminalFrontend frontend(Stream::out, Steps::listed);
  frontend.attach(options);
  Conversation conversation(std::move(options));
  Console console;

  print(Stream::out, folded(Stream::out, introduction(arguments, story), "    "));
  const Status status =
      frontend.play(conversation, console, [&] { return conversation.run(demo::sentence); }).status;
  print(Stream::out, ending(mails, story));
  return exit_status(status);
}

}  // namespace coatcheck::cli
