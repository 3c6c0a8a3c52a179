#include <algorithm>
#include <memory>
#include <utility>

#include "cli/commands.hpp"
#include "cli/json_frontend.hpp"
#include "cli/next_command.hpp"
#include "cli/session.hpp"
#include "cli/terminal_frontend.hpp"
#include "url/text.hpp"

namespace coatcheck::cli {
namespace {

bool is_empty(std::string_view words) { return std::ranges::all_of(words, text::is_blank); }

enum class Notes : std::uint8_t { none, typed };

/// Opens the conversation, and plays one turn of it to the user.
int play_turn(const Arguments& arguments, Options options, Notes notes,
              const std::function<Result(Conversation&)>& turn) {
  const bool can_park = !arguments.state.empty() && options.journal;
  if (arguments.park && !can_park) {
    throw Error(
        "parking needs the journal, or earlier answers would be forgotten: drop --no-journal and `journal = "
        "false`");
  }
  std::unique_ptr<LineEditor> editor;
  std::unique_ptr<Frontend> frontend;
  if (arguments.json) {
    using Parking = JsonFrontend::Parking;
    frontend = std::make_unique<JsonFrontend>(can_park ? Parking::allowed : Parking::refused);
  } else {
    if (notes == Notes::typed && Console::is_terminal() && columns_of(Stream::err))
      editor = std::make_unique<LineEditor>(Stream::err);
    frontend = std::make_unique<TerminalFrontend>(
        Stream::err, arguments.verbose ? Steps::listed : Steps::counted, editor.get());
  }
  frontend->attach(options);
  if (arguments.park) options.on_card = [](const Card&, const std::stop_token&) { return Answer::park; };
  const Journal journal = options.journal ? Journal::kept : Journal::none;
  Conversation conversation(std::move(options));
  Console console;
  const Result result = frontend->play(conversation, console, [&] { return turn(conversation); });
  if (!arguments.json && !arguments.state.empty() && conversation.resumable()) {
    print(Stream::err,
          result.card ? how_to_answer(arguments, *result.card) : how_to_resume(arguments, journal));
  }
  return exit_status(result.status);
}

/// Resumes the turn in the state, with what `complete` adds to the command line's inputs and note.
int go_on(const Arguments& arguments, const std::function<void(const Conversation&, Resumption&)>& complete) {
  if (!std::filesystem::exists(arguments.state))
    throw Error("there is no saved state at " + arguments.state.string());
  const Config config = read_config(arguments, Planner::optional);
  Resumption given{.inputs = read_inputs(arguments, config.limits), .note = arguments.note};
  Options options = open_options(arguments, config, Planner::optional);
  if (!given.note.empty() && !options.planner)
    throw Error("a note is for the planner, and the configuration has no [planner]");
  return play_turn(arguments, std::move(options), arguments.park ? Notes::none : Notes::typed,
                   [&](Conversation& conversation) {
                     complete(conversation, given);
                     return conversation.resume_with(std::move(given));
                   });
}

Answer answer_named(const std::string& word) {
  if (word == "yes") return Answer::yes;
  return word == "skip" ? Answer::skip : Answer::no;
}

/// The answer on the command line, less what `--all` adds.
CardAnswer answer_in(const Arguments& arguments) {
  if (arguments.reply.empty() == arguments.note.empty())
    throw Error("give either an answer (yes, no or skip) or a --note");
  CardAnswer answer(arguments.note.empty() ? answer_named(arguments.reply) : Answer::later);
  const bool goes_on = answer.approve == Answer::yes || answer.approve == Answer::skip;
  if (!goes_on && (arguments.all || !arguments.also.empty()))
    throw Error("--all and --also go with yes or skip");
  if (answer.approve != Answer::yes && !arguments.reworded.empty()) throw Error("--set goes with yes");
  for (const std::string& text : arguments.also) {
    const auto [id, word] = split_option("--also", "ID=yes or ID=skip", text);
    if (answer_named(word) == Answer::no) throw Error("--also takes ID=yes or ID=skip, not " + text);
    if (!answer.also.emplace(id, answer_named(word)).second) throw Error("--also names " + id + " twice");
  }
  JsonObject reworded;
  for (const std::string& text : arguments.reworded) {
    const auto [name, value] = split_option("--set", "NAME=TEXT", text);
    if (!reworded.emplace(name, value).second) throw Error("--set names " + name + " twice");
  }
  if (!reworded.empty()) answer.arguments = std::move(reworded);
  return answer;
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
  if (!arguments.answer_schema.empty())
    turn.answer_schema = read_json_file(arguments.answer_schema, config.limits);

  return play_turn(
      arguments, open_options(arguments, config, planner), Notes::none, [&](Conversation& conversation) {
        if (conversation.resumable()) {
          throw Error(arguments.state.string() +
                      " holds an unfinished turn: go on with `coatcheck resume`, or name another --state");
        }
        return conversation.run(std::move(turn));
      });
}

int resume_command(const Arguments& arguments) {
  return go_on(arguments, [&](const Conversation& conversation, Resumption& /*given*/) {
    if (!conversation.resumable())
      throw Error("nothing to resume: the last turn in " + arguments.state.string() + " is finished");
  });
}

int answer_command(const Arguments& arguments) {
  if (arguments.card.empty()) throw Error("the card's id is empty");
  const CardAnswer answer = answer_in(arguments);
  Arguments parking = arguments;
  parking.park = true;
  return go_on(parking, [&](const Conversation& conversation, Resumption& given) {
    given.card = arguments.card;
    given.answer = answer;
    if (!arguments.all || !conversation.resumable()) return;
    const std::optional<Card> card = conversation.open_card();
    if (!card)
      throw Error("--all needs a waiting card in the journal: see it again with `coatcheck resume --park`");
    for (const Card& call : card->also) given.answer.also.emplace(call.id, answer.approve);
  });
}

}  // namespace coatcheck::cli
