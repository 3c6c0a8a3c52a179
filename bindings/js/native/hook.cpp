// The commands of src/hook, on the machine that src/hook/machine.ts gives.

#include <string>

#include "calls.hpp"
#include "hook/commands.hpp"
#include "url/text.hpp"

// The module's imports (src/hook/cli.ts).
extern "C" {
/// `head` is a JSON list of a function's name and its arguments, to which `bytes` is added. Returns the size
/// of the reply, or -1 less that size if the reply is an error's text.
int call_machine(const char* head, int head_size, const char* bytes, int size);
void take_reply(char* room);
}

namespace coatcheck::js {
namespace {

std::string call(const JsonArray& head, std::string_view bytes = {}) {
  const std::string text = to_text(head);
  const int size =
      call_machine(text.data(), static_cast<int>(text.size()), bytes.data(), static_cast<int>(bytes.size()));
  std::string reply(size < 0 ? -1 - size : size, '\0');
  take_reply(reply.data());
  if (size < 0) throw Error(reply);
  return reply;
}

class NodeMachine final : public hook::Machine {
 public:
  explicit NodeMachine(const JsonObject& process)
      : process_{texts_at(process, "program"), text_at(process, "folder"), text_at(process, "home"),
                 process.at("now").to_number<std::int64_t>(), flag_at(process, "onWindows")} {}

  const hook::Process& process() override { return process_; }
  std::string variable(const std::string& name) override { return call({"variable", name}); }

  std::optional<std::string> read(const std::string& path) override {
    if (call({"exists", path}) == "false") return std::nullopt;
    return call({"read", path});
  }
  void replace(const std::string& path, std::string_view text) override { call({"replace", path}, text); }
  void append(const std::string& path, std::string_view text) override { call({"append", path}, text); }
  void remove(const std::string& path) override { call({"remove", path}); }
  std::string resolve(const std::string& base, const std::string& path) override {
    return call({"resolve", base, path});
  }
  std::optional<std::vector<std::string>> files_under(const std::string& path) override {
    const Json found = parse_json(call({"filesUnder", path}));
    if (found.is_null()) return std::nullopt;
    return texts_at(found.as_object(), "files");
  }

  std::uint64_t open_locked(const std::string& path) override {
    return std::stoull(call({"openLocked", path}));
  }
  std::string read_at(std::uint32_t offset, std::uint32_t size) override {
    return call({"readAt", offset, size});
  }
  void write_at(std::uint32_t offset, std::string_view bytes) override { call({"writeAt", offset}, bytes); }

  hook::Ran run(const std::string& line, std::string_view input) override {
    const Json ran = parse_json(call({"run", line}, input));
    return {ran.at("status").to_number<int>(), text_at(ran.as_object(), "output")};
  }
  void write(std::string_view text) override { call({"write", 1}, text); }
  void warn(std::string_view text) override { call({"write", 2}, text); }
  std::string read_line() override { return call(JsonArray{Json("readLine")}); }

 private:
  hook::Process process_;
};

int run_command(const JsonObject& command, std::string_view event) {
  NodeMachine machine(command.at("process").as_object());
  const std::string action = text_at(command, "action");
  const std::string config = text_at(command, "config");
  const std::vector<std::string> subjects = texts_at(command, "subjects");
  const hook::Scope scope = flag_at(command, "user") ? hook::Scope::user : hook::Scope::project;
  if (action == "install") return hook::install(machine, subjects.at(0), scope);
  if (action == "uninstall") return hook::uninstall(machine, subjects.at(0), scope);
  if (action == "check") return hook::check(machine, subjects.at(0), scope);
  if (action == "allow")
    return hook::allow(machine, subjects.at(0),
                       flag_at(command, "yes") ? hook::Consent::given : hook::Consent::ask);
  if (action == "replay")
    return hook::replay(machine, subjects, config,
                        flag_at(command, "json") ? hook::Format::json : hook::Format::text);
  return hook::run(machine, subjects.at(0), config, event);
}

}  // namespace

std::string run_hook_command(const Call& call) {
  try {
    return std::to_string(run_command(call.head, call.body));
  } catch (const Error& error) {
    throw Error(text::escape_line(error.what()));
  }
}

}  // namespace coatcheck::js
