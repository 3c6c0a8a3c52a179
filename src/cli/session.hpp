#pragma once

// From the command line to what a conversation needs.

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <utility>

#include "cli/commands.hpp"
#include "clients/config.hpp"
#include "coatcheck/conversation.hpp"

namespace coatcheck::cli {

enum class Planner : std::uint8_t {
  required,
  optional,  ///< A model that can't be set up is an error only once it is asked.
};

/// The file that was named, else coatcheck.toml, else an empty configuration if a plan was given.
[[nodiscard]] Config read_config(const Arguments& arguments, Planner planner);

/// Starts the configuration's servers.
[[nodiscard]] Options open_options(const Arguments& arguments, Config config, Planner planner);

[[nodiscard]] std::map<std::string, Input> read_inputs(const Arguments& arguments, const Limits& limits);

/// The two sides of the first "=" in the value of `option`, neither of them empty. `form` is for the
/// complaint.
[[nodiscard]] std::pair<std::string, std::string> split_option(const std::string& option,
                                                               const std::string& form,
                                                               const std::string& text);

[[nodiscard]] Json read_json_file(const std::filesystem::path& path, const Limits& limits);

/// A file that must be UTF-8, and no larger than a value may be.
[[nodiscard]] std::string read_user_file(const std::filesystem::path& path, const Limits& limits);

}  // namespace coatcheck::cli
