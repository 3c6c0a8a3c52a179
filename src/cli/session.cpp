#include "cli/session.hpp"

#include <optional>
#include <utility>

#include "cli/output.hpp"
#include "clients/connect.hpp"
#include "host/files.hpp"
#include "host/utf8.hpp"

namespace coatcheck::cli {
namespace {

/// Why the configuration's models can't be used, such as a key that is not set.
std::optional<std::string> problem_with_models(const Config& config) {
  try {
    static_cast<void>(options_without_tools(config));
    return std::nullopt;
  } catch (const Error& error) {
    return error.what();
  }
}

}  // namespace

Config read_config(const Arguments& arguments, Planner planner) {
  const std::filesystem::path path = arguments.config.empty() ? "coatcheck.toml" : arguments.config;
  if (arguments.config.empty() && !std::filesystem::exists(path)) {
    if (!arguments.plan.empty()) return {};
    throw Error(
        "there is no coatcheck.toml here: name a configuration with --config, or try `coatcheck demo`");
  }
  Config config = load_config(path);
  if (planner == Planner::required && !config.planner) throw Error(path.string() + " has no [planner]");
  return config;
}

Options open_options(const Arguments& arguments, Config config, Planner planner) {
  const auto problem = planner == Planner::optional ? problem_with_models(config) : std::nullopt;
  if (problem) config.planner = config.reader = config.delegate = std::nullopt;
  Options options = options_with_tools(config, complain);
  check_permits(config, options.tools);
  if (problem) {
    options.planner = [text = *problem](const Prompt&, const std::stop_token&) -> std::string {
      throw Error(text);
    };
  }
  options.state_file = arguments.state;
  options.journal &= !arguments.no_journal;
  options.audit_file = arguments.audit;
  return options;
}

std::map<std::string, Input> read_inputs(const Arguments& arguments, const Limits& limits) {
  std::map<std::string, Input> inputs;
  for (const std::string& text : arguments.inputs) {
    const auto [name, file] = split_option("--input", "NAME=FILE", text);
    if (inputs.contains(name)) throw Error("--input names " + name + " twice");
    inputs[name].value = read_user_file(file, limits);
  }
  for (const std::string& text : arguments.labels) {
    const auto [name, file] = split_option("--label", "NAME=FILE", text);
    if (!inputs.contains(name)) throw Error("--label names " + name + ", but no --input does");
    inputs[name].label = read_json_file(file, limits);
  }
  return inputs;
}

std::pair<std::string, std::string> split_option(const std::string& option, const std::string& form,
                                                 const std::string& text) {
  const std::size_t sign = text.find('=');
  if (sign == 0 || sign == std::string::npos || sign + 1 == text.size())
    throw Error(option + " takes " + form + ", not " + text);
  return {text.substr(0, sign), text.substr(sign + 1)};
}

Json read_json_file(const std::filesystem::path& path, const Limits& limits) {
  const std::string text = read_user_file(path, limits);
  try {
    return parse_json(text);
  } catch (const Error& error) {
    throw Error(path.string() + ": " + error.what());
  }
}

std::string read_user_file(const std::filesystem::path& path, const Limits& limits) {
  std::string text = read_text(path, limits.value_bytes);
  if (!is_utf8(text)) throw Error(path.string() + " is not text in UTF-8");
  return text;
}

}  // namespace coatcheck::cli
