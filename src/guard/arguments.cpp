#include "guard/arguments.hpp"

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <set>
#include <span>
#include <utility>

#include "guard/code.hpp"
#include "guard/fields.hpp"
#include "guard/web_request.hpp"
#include "url/outgoing.hpp"
#include "url/text.hpp"

namespace coatcheck::guard {
namespace {

using text::none;

/// How a string is read.
enum class Reading : std::uint8_t {
  unread,  ///< It stays on the machine.
  locator,
  prose,
  code,    ///< In any language.
  script,  ///< In Bash.
};

/// These stand beside a command, and put nothing in its output.
constexpr std::string_view command_options = "workdir cwd directory dir_path sandbox_permissions prefix_rule";

bool is_script_key(std::string_view key) { return text::is_listed(key, "command commands cmd"); }
bool is_program_key(std::string_view key) {
  return is_script_key(key) || text::is_listed(key, "code script");
}
bool is_operand_key(std::string_view key) { return text::is_listed(key, "args arguments argv"); }

class Walk {
 public:
  Walk(const Contract& contract, Programs programs, Outflow& outflow)
      : contract_(contract), programs_(programs), outflow_(outflow) {}

  void run(Json& arguments) {
    // Without a contract, bare text may be a program.
    const bool runs =
        contract_.kind == Kind::run || (contract_.kind == Kind::undeclared && !arguments.is_object());
    const bool stays = contract_.kind == Kind::read || contract_.kind == Kind::write;
    visit(arguments, runs ? Reading::code : stays ? Reading::unread : Reading::prose, Cargo::none, 0);
    if (runs && scripts_ == 0) outflow_.gives_links = false;
  }

 private:
  void visit(Json& value, Reading reading, Cargo cargo, int depth) {
    if (value.is_string()) {
      add(value.get_string(), reading, cargo, &value);
    } else if (value.is_number() && reading == Reading::locator) {
      add(to_text(value), reading, cargo, nullptr);
    } else if (auto* list = value.if_array()) {
      for (Json& item : *list) visit(item, reading, cargo, depth + 1);
    } else if (value.is_object()) {
      visit_members(value, reading, cargo, depth);
    }
  }

  void visit_members(Json& value, Reading reading, Cargo cargo, int depth) {
    JsonObject& object = value.get_object();
    // In `"urls": [{"url": …, "title": …}]` the title is no URL, though it may hold one.
    if (reading == Reading::locator &&
        std::ranges::any_of(object, [](const auto& field) { return url::is_locator(field.key()); })) {
      reading = Reading::prose;
    }
    const WebRequest request = web_request_in(object);
    const Cargo beside = request.has_data && makes_requests() ? Cargo::data : cargo;
    if (request.url) add(*request.url, Reading::locator, beside, nullptr);
    if (!request.other_host.empty())
      outflow_.urls.push_back({std::string(request.other_host), nullptr, beside});
    for (auto& field : object) {
      const std::string_view key = field.key();
      if (std::ranges::count(request.parts, key) > 0) continue;
      if (reading != Reading::unread) {
        const bool is_host = reading == Reading::locator && key.find('.') != none;
        add(key, is_host ? Reading::locator : Reading::prose, cargo, nullptr);
      }
      if (url::is_locator(key)) {
        visit(field.value(), Reading::locator, is_destination(key) ? beside : Cargo::none, depth + 1);
      } else if (!add_vector(value, key, reading)) {
        visit(field.value(), reading_of(key, reading, depth), cargo, depth + 1);
      }
    }
  }

  /// The `content` of a `write` is stored, and that of a `send` goes to its recipients.
  [[nodiscard]] bool makes_requests() const {
    return contract_.kind != Kind::write && (contract_.kind != Kind::send || contract_.recipients.empty());
  }

  [[nodiscard]] Reading reading_of(std::string_view key, Reading outer, int depth) const {
    if (contract_.kind != Kind::run && contract_.kind != Kind::undeclared) return outer;
    if (depth == 0 && std::ranges::count(contract_.content, key) > 0) return Reading::prose;
    if (is_script_key(key)) return Reading::script;
    if (depth == 0 && text::is_listed(key, command_options)) return Reading::prose;
    return is_program_key(key) || outer == Reading::script ? Reading::code : outer;
  }

  /// Takes the member `key` of `holder` if it is a program's words, as in `{"command": ["curl", …]}` and
  /// `{"command": "curl", "args": […]}`, or the program in front of those.
  bool add_vector(const Json& holder, std::string_view key, Reading reading) {
    if (contract_.kind != Kind::run && contract_.kind != Kind::undeclared) return false;
    const auto* list = member(holder, key).if_array();
    const std::string_view program = text_of(holder, holder.get_object().contains("cmd") ? "cmd" : "command");
    const bool is_operands = is_operand_key(key) && !program.empty();
    const bool is_vector =
        is_operands || text::is_listed(key, "command cmd") ||
        (reading == Reading::code && key != "commands" && !text::is_listed(key, command_options));
    if (list == nullptr || !is_vector || !std::ranges::all_of(*list, &Json::is_string)) return false;

    std::vector<std::string> words;
    if (is_operands) words.emplace_back(program);
    for (const Json& word : *list) words.emplace_back(word.get_string());
    // A list whose first item has several words is one of whole commands.
    if (words.empty() || words[0].find(' ') != none) {
      for (const Json& word : *list)
        add(word.get_string(), is_script_key(key) ? Reading::script : Reading::code, Cargo::none, nullptr);
      if (!is_operands) return true;
      std::string line;
      for (const std::string& word : words) line += word + " ";
      add_code(line, outflow_);
      return true;
    }
    const bool is_command = is_operands || is_script_key(key) || key == "argv";
    scripts_ += is_command ? 1 : 0;
    add_argument_vector(words, is_command ? programs_ : Programs::unknown, outflow_);
    return true;
  }

  void add(std::string_view text, Reading reading, Cargo cargo, Json* value) {
    if (reading == Reading::script) {
      ++scripts_;
      add_script(text, programs_, outflow_);
    } else if (reading == Reading::code) {
      add_code(text, outflow_);
    } else if (reading == Reading::prose) {
      for (const std::string_view found : url::urls_in_prose(text))
        outflow_.urls.push_back({std::string(found)});
    } else if (reading == Reading::locator && !text.empty()) {
      outflow_.urls.push_back({std::string(text), value, cargo});
      outflow_.pages.emplace_back(text);
    }
  }

  const Contract& contract_;
  Programs programs_;
  Outflow& outflow_;
  int scripts_ = 0;
};

}  // namespace

Outflow outflow_of(Json& arguments, const Contracts& contracts, Programs programs) {
  Outflow outflow;
  Walk(*contracts.front(), programs, outflow).run(arguments);
  for (const Contract* contract : std::span(contracts).subspan(1)) {
    Outflow more;
    Walk(*contract, programs, more).run(arguments);
    std::set<std::pair<std::string, Cargo>> known;
    for (const OutgoingUrl& each : outflow.urls) known.emplace(each.url, each.cargo);
    for (OutgoingUrl& each : more.urls) {
      if (!known.contains({each.url, each.cargo})) outflow.urls.push_back(std::move(each));
    }
    std::ranges::move(more.other_receivers, std::back_inserter(outflow.other_receivers));
    outflow.gives_links = outflow.gives_links && more.gives_links;
  }
  return outflow;
}

}  // namespace coatcheck::guard
