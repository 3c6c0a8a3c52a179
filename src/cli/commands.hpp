#pragma once

// The commands of docs/cli.md. Each returns the exit status, and throws `Error` for bad usage or
// configuration.

#include <filesystem>
#include <string>
#include <vector>

namespace coatcheck::cli {

/// The command line. A path is empty if its option was not given.
struct Arguments {
  std::filesystem::path config;
  std::filesystem::path plan;
  std::filesystem::path state;
  std::filesystem::path audit;
  std::filesystem::path answer_schema;
  std::vector<std::string> inputs;    ///< NAME=FILE
  std::vector<std::string> labels;    ///< NAME=FILE
  std::vector<std::string> accepted;  ///< Tools whose changes to pin.
  std::string sentence;
  std::string story = "poisoned";
  std::string note;
  std::string card;                   ///< The id of the card to answer.
  std::string reply;                  ///< "yes", "no" or "skip".
  std::vector<std::string> also;      ///< ID=yes or ID=skip
  std::vector<std::string> reworded;  ///< NAME=TEXT
  bool all = false;
  bool park = false;
  bool no_journal = false;
  bool verbose = false;
  bool unattended = false;
  bool json = false;
};

int run_command(const Arguments& arguments);
int resume_command(const Arguments& arguments);
int answer_command(const Arguments& arguments);
int chat_command(const Arguments& arguments);
int demo_command(const Arguments& arguments);
/// Writes TOML: comments that list the servers' tools, and a proposed contract for each that lacks one.
int tools_command(const Arguments& arguments);

}  // namespace coatcheck::cli
