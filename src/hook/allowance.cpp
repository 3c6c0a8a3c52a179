#include "hook/allowance.hpp"

#include "base/digest.hpp"
#include "guard/fields.hpp"
#include "hook/commands.hpp"
#include "hook/places.hpp"
#include "url/text.hpp"

namespace coatcheck::hook {
namespace {

constexpr std::size_t code_size = 10;

/// Less its extension.
std::string path_for(Machine& machine, std::string_view digest) {
  return state_path(machine) + "/refused/" + std::string(digest.substr(0, code_size));
}

std::string digest_of(const Json& record) { return digest("allowance", to_text(record.at("call"))); }

}  // namespace

Allowance::Allowance(Machine& machine, const Event& call, const Decision& decision) : machine_(machine) {
  Json arguments = call.arguments;
  // A model words its note on a command afresh when it tries again.
  if (arguments.is_object() && arguments.get_object().contains("command"))
    arguments.get_object().stable_erase("description");
  record_["call"] = JsonObject{{"conversation", call.conversation},
                               {"folder", call.folder},
                               {"tool", call.tool},
                               {"arguments", arguments}};
  record_["message"] = decision.message;
  digest_ = digest_of(record_);
}

std::string Allowance::offer() {
  machine_.replace(path_for(machine_, digest_) + ".json", to_text(record_));
  return digest_.substr(0, code_size);
}

bool Allowance::use(GuardArchive& archive) {
  // A code is short enough to forge, so the yes holds the whole digest of what the user was shown.
  const std::string yes = machine_.read(path_for(machine_, digest_) + ".allowed").value_or("");
  if (!yes.starts_with(digest_) || archive.find("hook/used/" + yes)) return false;
  archive.keep("hook/used/" + yes, "");
  return true;
}

int allow(Machine& machine, std::string_view code, Consent consent) {
  const bool is_code = code.size() == code_size && code.find_first_not_of("0123456789abcdef") == code.npos;
  const auto saved = is_code ? machine.read(path_for(machine, code) + ".json") : std::nullopt;
  if (!saved)
    throw Error("no refused call has the code `" + text::escape_line(code) + "`: copy it from the refusal");
  const Json record = parse_json(*saved);
  const Json& call = record.at("call");
  say(machine, "Tool:       " + text::escape_line(guard::text_of(call, "tool")));
  say(machine, "Arguments:  " + to_text(call.at("arguments")));
  say(machine, "Folder:     " + text::escape_line(guard::text_of(call, "folder")));
  say(machine, guard::text_of(record, "message"));

  if (consent == Consent::ask) {
    machine.write("Allow this call once? [y/N] ");
    std::string answer = text::lower(machine.read_line());
    std::erase_if(answer, text::is_blank);
    if (answer != "y" && answer != "yes") {
      say(machine, "\nNothing was allowed. Answer y, or give --yes.");
      return 1;
    }
  }
  machine.replace(path_for(machine, code) + ".allowed",
                  digest_of(record) + " " + std::to_string(machine.process().now));
  say(machine, "Allowed once. Tell the agent to make the same call again.");
  return 0;
}

}  // namespace coatcheck::hook
