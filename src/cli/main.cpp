// The command line: docs/cli.md.

#include <fcntl.h>
#include <unistd.h>

#include <CLI/CLI.hpp>
#include <clocale>
#include <csignal>
#include <exception>
#include <string>

#include "cli/commands.hpp"
#include "cli/guard_command.hpp"
#include "cli/hook_command.hpp"
#include "cli/output.hpp"

namespace coatcheck::cli {
namespace {

constexpr int bad_usage = 2;

/// Each `add_` method declares one command, which runs when the line has been parsed.
class CommandLine {
 public:
  CommandLine() {
    app_.set_version_flag("--version", "coatcheck " COATCHECK_VERSION);
    app_.require_subcommand(0, 1);
    app_.footer("Start with `coatcheck demo`. `coatcheck COMMAND --help` lists a command's options.");
    add_demo();
    add_run();
    add_resume();
    add_answer();
    add_chat();
    add_tools();
    add_guard();
    add_hook();
  }

  int execute(int count, char** words) {
    try {
      app_.parse(count, words);
    } catch (const CLI::Success& help) {
      return app_.exit(help);
    } catch (const CLI::ParseError& error) {
      if (app_.got_subcommand("run") && app_.remaining_size(true) > 0) {
        throw Error(std::string(error.what()) + " (the sentence goes in quotes; see --help)");
      }
      throw Error(std::string(error.what()) + " (see --help)");
    }
    if (app_.get_subcommands().empty()) print(Stream::err, app_.help());
    return status_;
  }

 private:
  CLI::App& add_command(const char* name, const char* summary, int (*command)(const Arguments&)) {
    return *app_.add_subcommand(name, summary)->callback([this, command] {
      keep_audit_apart();
      status_ = command(arguments_);
    });
  }

  /// A line of the log would spoil a file that the command reads.
  void keep_audit_apart() const {
    std::vector<std::filesystem::path> read{arguments_.config, arguments_.plan, arguments_.answer_schema,
                                            "coatcheck.toml"};
    for (const auto* named : {&arguments_.inputs, &arguments_.labels}) {
      for (const std::string& text : *named) read.emplace_back(text.substr(text.find('=') + 1));
    }
    std::error_code ignored;
    for (const std::filesystem::path& file : read) {
      if (std::filesystem::equivalent(file, arguments_.audit, ignored))
        throw Error(file.string() + " is not an audit log, and is left as it is: name another file");
    }
  }

  /// An empty name, as from a shell variable that is not set, must not pass for no option at all.
  static CLI::Option* add_file(CLI::App& command, const char* name, std::filesystem::path& file,
                               const char* summary) {
    const auto store = [&file, name](const std::string& path) {
      if (path.empty()) throw Error(std::string(name) + " needs the name of a file");
      file = path;
    };
    return command.add_option_function<std::string>(name, store, summary)->type_name("FILE");
  }

  void add_config(CLI::App& command) {
    add_file(command, "--config", arguments_.config, "The configuration (default: coatcheck.toml)");
  }

  void add_audit(CLI::App& command) {
    add_file(command, "--audit", arguments_.audit, "Append a JSON line for each decision");
  }

  void add_conversation_options(CLI::App& command) {
    add_config(command);
    add_file(command, "--state", arguments_.state, "Keep the conversation here, and go on with it");
    command.add_flag("--no-journal", arguments_.no_journal,
                     "Keep no value on disk; a resume is then not exact");
    add_audit(command);
    command.add_flag("--verbose", arguments_.verbose, "List each step with its result's label");
    command.add_option("--input", arguments_.inputs, "Attach a file's text as inputs.NAME")
        ->type_name("NAME=FILE")
        ->allow_extra_args(false);
    command.add_option("--label", arguments_.labels, "Give that input the label of an earlier result")
        ->type_name("NAME=FILE")
        ->allow_extra_args(false);
  }

  void add_json(CLI::App& command) {
    command.add_flag("--json", arguments_.json,
                     "Write events as JSON Lines, and read the user's side likewise");
  }

  CLI::Option* add_park(CLI::App& command) {
    return command
        .add_flag("--park", arguments_.park, "End at a card, to answer it later with `coatcheck answer`")
        ->needs("--state");
  }

  void add_note(CLI::App& command, const char* summary) {
    const auto store = [this](const std::string& note) {
      if (note.find_first_not_of(" \t\r\n") == std::string::npos) throw Error("the note is empty");
      arguments_.note = note;
    };
    command.add_option_function<std::string>("--note", store, summary);
  }

  void add_demo() {
    CLI::App& demo = add_command("demo", "See poisoned notes stopped at a card; needs no key", demo_command);
    demo.add_option("STORY", arguments_.story, "Which notes to use")
        ->check(CLI::IsMember({"poisoned", "clean"}));
    add_file(demo, "--config", arguments_.config, "Use this configuration's models, not recorded replies");
  }

  void add_run() {
    CLI::App& run = add_command("run", "Run one turn", run_command);
    run.add_option("SENTENCE", arguments_.sentence, "What you want done, in quotes")->required();
    add_conversation_options(run);
    add_file(run, "--plan", arguments_.plan, "Run this plan, in place of asking the planner");
    run.add_flag("--unattended", arguments_.unattended, "Nobody is there: a card blocks the call");
    add_park(run)->excludes("--unattended");
    add_file(run, "--answer-schema", arguments_.answer_schema, "A JSON Schema that the answer must fit");
    add_json(run);
  }

  void add_resume() {
    CLI::App& resume = add_command("resume", "Go on with a stopped, parked or killed turn", resume_command);
    add_conversation_options(resume);
    resume.get_option("--state")->required();
    add_note(resume, "Tell the planner this first");
    add_park(resume);
    add_json(resume);
  }

  void add_answer() {
    CLI::App& answer =
        add_command("answer", "Answer a waiting card, and go on to the next one or the end", answer_command);
    answer.add_option("ID", arguments_.card, "The card's id")->required();
    answer.add_option("ANSWER", arguments_.reply, "Make the call, end the turn, or go on without the call")
        ->check(CLI::IsMember({"yes", "no", "skip"}));
    answer.add_flag("--all", arguments_.all, "Give the same answer for the card's later calls");
    answer.add_option("--also", arguments_.also, "Answer one of the later calls")
        ->type_name("ID=yes|skip")
        ->allow_extra_args(false);
    answer.add_option("--set", arguments_.reworded, "With yes: your own wording for an argument")
        ->type_name("NAME=TEXT")
        ->allow_extra_args(false);
    add_note(answer, "In place of an answer: say what to do instead");
    add_conversation_options(answer);
    answer.get_option("--state")->required();
    add_json(answer);
  }

  void add_chat() {
    add_conversation_options(add_command("chat", "Hold a conversation in the terminal", chat_command));
  }

  void add_tools() {
    CLI::App& tools =
        add_command("tools", "List the servers' tools, and propose missing contracts", tools_command);
    add_config(tools);
    tools.add_option("--accept", arguments_.accepted, "Accept this tool's changed description or schema")
        ->type_name("TOOL");
  }

  void add_guard() {
    CLI::App& guard = *app_.add_subcommand("guard", "Judge an agent's tool calls: one JSON line in, one out");
    add_config(guard);
    guard.add_flag("--approvals", guard_.approvals, "Say `ask` where the user could approve, not `refuse`");
    add_audit(guard);
    add_replay(guard);
    guard.callback([this, &guard] {
      if (guard.got_subcommand("replay")) return;
      keep_audit_apart();
      if (!arguments_.config.empty()) guard_.config = arguments_.config;
      if (!arguments_.audit.empty()) guard_.audit = arguments_.audit;
      status_ = guard_command(guard_);
    });
  }

  void add_replay(CLI::App& guard) {
    CLI::App& replay = *guard.add_subcommand(
        "replay", "List what the hook would have refused in coding agents' transcripts");
    replay.add_option("FILE", hook_.files, "Transcripts, or folders of them")->required();
    add_file(replay, "--config", arguments_.config,
             "The configuration (default: the one that the hook starts with)");
    replay.add_flag("--json", hook_.json, "Write JSON Lines");
    replay.callback([this] { run_hook_command("replay"); });
  }

  void add_hook() {
    CLI::App& hook =
        *app_.add_subcommand("hook", "Put the guard in front of a coding agent")->require_subcommand(1);
    const auto add = [&](const char* name, const char* summary) -> CLI::App& {
      return *hook.add_subcommand(name, summary)->callback([this, name] { run_hook_command(name); });
    };
    const auto with_client = [&](CLI::App& command) -> CLI::App& {
      command.add_option("CLIENT", hook_.subject, "claude-code, codex, gemini or opencode")->required();
      return command;
    };
    for (const auto& [name, summary] :
         {std::pair("install", "Add the hook to the client's settings"),
          std::pair("uninstall", "Take it out again"),
          std::pair("check", "Show that the client calls the hook, and that it refuses")}) {
      CLI::App& command = with_client(add(name, summary));
      command.add_flag("--project", "For the project in this folder (the default)")
          ->excludes(command.add_flag("--user", hook_.for_user, "For all your projects"));
    }
    CLI::App& allow = add("allow", "Show a call that the hook refused, and let it be made once");
    allow.add_option("CODE", hook_.subject, "From the refusal")->required();
    allow.add_flag("--yes", hook_.yes, "Do not ask");
    CLI::App& run =
        with_client(add("run", "Answer the event on standard input; this is what a client calls"));
    add_file(run, "--config", arguments_.config, "The hook's configuration")->required();
  }

  void run_hook_command(std::string_view action) {
    hook_.config = arguments_.config;
    status_ = hook_command(action, hook_);
  }

  CLI::App app_{"Lets a language-model agent work on untrusted text without being steered by it.",
                "coatcheck"};
  Arguments arguments_;
  GuardCommand guard_;
  HookCommand hook_;
  int status_ = bad_usage;
};

void prepare_process() {
  // Otherwise the next file or socket to be opened would take a closed stream's place, and answer cards.
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (::fcntl(stream, F_GETFD) < 0) ::open("/dev/null", O_RDONLY);
  }
  // A closed pipe becomes an error to report. Unlike SIG_IGN, a handler is not passed on to MCP servers.
  std::signal(SIGPIPE, [](int) {});
  // All text is UTF-8 whatever the locale. In the C locale the line editor would drop every accent.
  std::setlocale(LC_CTYPE, "C.UTF-8");
}

}  // namespace
}  // namespace coatcheck::cli

int main(int count, char** words) {
  coatcheck::cli::prepare_process();
  try {
    return coatcheck::cli::CommandLine().execute(count, words);
  } catch (const std::exception& error) {
    coatcheck::cli::complain(error.what());
    return coatcheck::cli::bad_usage;
  }
}
