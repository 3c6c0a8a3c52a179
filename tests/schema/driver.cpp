// Puts the schema check on standard input and output, one JSON line each way, for test_schema_check.py.

#include <iostream>
#include <string>

#include "schema/schema.hpp"

namespace coatcheck {
namespace {

/// `job` has a schema, a value and the matches that are known. The reply has those that are wanted.
JsonObject answer(const Json& job) {
  Matches matches;
  for (const Json& row : job.at("matches").as_array()) {
    matches[{std::string(row.at(0).as_string()), std::string(row.at(1).as_string())}] = row.at(2).as_bool();
  }
  const bool fits = !misfit(job.at("schema"), job.at("value"), matches);
  JsonArray wanted;
  for (const auto& [pair, known] : matches) {
    if (!known) wanted.push_back(JsonArray{pair.first, pair.second});
  }
  const std::vector<std::string> unchecked = unchecked_keywords(job.at("schema"));
  return {{"fits", fits}, {"wanted", wanted}, {"unchecked", JsonArray(unchecked.begin(), unchecked.end())}};
}

}  // namespace
}  // namespace coatcheck

int main() try {
  using namespace coatcheck;
  for (std::string line; std::getline(std::cin, line);)
    std::cout << to_text(answer(parse_json(line))) << '\n' << std::flush;
} catch (...) {
  return 1;
}
