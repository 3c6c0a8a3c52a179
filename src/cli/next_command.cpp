#include "cli/next_command.hpp"

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>

#include "url/text.hpp"

namespace coatcheck::cli {
namespace {

std::string shell_word(const std::string& word) {
  const auto is_plain = [](char c) { return text::is_alphanumeric(c) || text::is_one_of(c, "_-./=+,:@"); };
  if (std::ranges::all_of(word, is_plain)) return word;
  return "'" + boost::algorithm::replace_all_copy(word, "'", R"('\'')") + "'";
}

/// The command with those of the options that are not saved with the turn.
std::string command(const std::string& name, const Arguments& arguments, Journal journal) {
  std::string line = "  coatcheck " + name;
  const auto add = [&](const char* option, const std::string& value) {
    if (!value.empty()) line.append(" ").append(option).append(" ").append(shell_word(value));
  };
  const bool has_none = arguments.config.empty() && !std::filesystem::exists("coatcheck.toml");
  add("--config", has_none ? "/dev/null" : arguments.config.string());
  add("--state", arguments.state.string());
  add("--audit", arguments.audit.string());
  if (journal == Journal::kept) return line;
  for (const std::string& input : arguments.inputs) add("--input", input);
  for (const std::string& label : arguments.labels) add("--label", label);
  return arguments.no_journal ? line + " --no-journal" : line;
}

}  // namespace

std::string how_to_resume(const Arguments& arguments, Journal journal) {
  return "To go on:\n" + command("resume", arguments, journal) + (arguments.park ? " --park\n" : "\n");
}

std::string how_to_answer(const Arguments& arguments, const Card& card) {
  std::string text = card.also.empty() ? "To allow it:\n" : "To allow the first call:\n";
  text += command("answer", arguments, Journal::kept) + " " + card.id + " yes\n";
  text += "In place of yes, you can say no, skip, or --note \"what to do instead\".\n";
  if (card.also.empty()) return text;
  return text + "Add --all for all " + std::to_string(card.also.size() + 1) +
         " calls, or --also ID=yes|skip for a later one.\n";
}

}  // namespace coatcheck::cli
