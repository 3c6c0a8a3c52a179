#include "clients/conflicts.hpp"

#include <algorithm>
#include <set>

#include "clients/peer.hpp"
#include "kernel/contract.hpp"
#include "url/text.hpp"

namespace coatcheck::clients {
namespace {

using Names = std::set<std::string>;

constexpr std::string_view vague_words =
    "a all api add append by create delete edit fetch find for get id info limit list load make name new of "
    "open patch post put query read remove retrieve save search send set show text the to type update write";

bool overlap(const Names& some, const Names& others) {
  return std::ranges::any_of(some, [&](const std::string& name) { return others.contains(name); });
}

/// "listNotes" and "save_note" both give "note".
Names nouns_in(std::string_view name) {
  const auto is_upper = [](char c) { return c >= 'A' && c <= 'Z'; };
  Names nouns;
  for (std::size_t start = 0, end = 1; start < name.size(); ++end) {
    const bool goes_on = end < name.size() && text::is_letter(name[end - 1]) && text::is_letter(name[end]) &&
                         (!is_upper(name[end]) || is_upper(name[end - 1]));
    if (goes_on) continue;
    std::string word = text::lower(name.substr(start, end - start));
    if (word.ends_with('s')) word.pop_back();
    if (word.size() > 1 && !text::is_listed(word, vague_words)) nouns.insert(word);
    start = end;
  }
  return nouns;
}

struct Described {
  explicit Described(const Tool& tool) : name(tool.name), topics(nouns_in(tool.name)) {
    const Contract& whole = contracts.emplace_back(parse_contract(tool.name, tool.contract));
    for (const When& when : std::vector(whole.when)) contracts.push_back(when.contract);
    const JsonObject* properties = member(tool.input_schema, "properties").if_object();
    for (const auto& property : properties != nullptr ? *properties : JsonObject()) {
      arguments.emplace(property.key());
      if (!text::is_listed(property.key(), vague_words))
        topics.insert("argument " + std::string(property.key()));
    }
  }

  template <typename Test>
  [[nodiscard]] bool ever(Test test) const {
    return std::ranges::any_of(contracts, [&](const Contract& each) { return !each.block && test(each); });
  }

  std::string name;
  Names topics;  ///< What it seems to work on.
  Names arguments;
  std::vector<Contract> contracts;
};

/// The arguments in which untrusted text raises no card.
Names open_arguments(const Described& tool) {
  Names open;
  for (const Contract& contract : tool.contracts) {
    if (contract.block || contract.ask || !contract.is_effect()) continue;
    open.insert(contract.content.begin(), contract.content.end());
    if (contract.harmless) open.insert(tool.arguments.begin(), tool.arguments.end());
  }
  return open;
}

bool trusts_any(const Contract& contract, const Names& fields) {
  const auto leads_to_one = [&](const std::string& pointer) {
    const auto is_on_it = [&](const std::string& field) {
      return (pointer + "/").find("/" + field + "/") != std::string::npos;
    };
    return std::ranges::any_of(fields, is_on_it);
  };
  return !fields.empty() && (contract.trusted || std::ranges::any_of(contract.trusted_fields, leads_to_one));
}

}  // namespace

std::vector<std::string> conflicts_among(const std::vector<Tool>& tools) {
  const std::vector<Described> all(tools.begin(), tools.end());
  std::vector<std::string> conflicts;
  for (const Described& writer : all) {
    const Names open = open_arguments(writer);
    const bool takes_secrets = !writer.arguments.empty() && writer.ever([](const Contract& each) {
      return each.kind == Kind::write && !each.ask;
    });
    for (const Described& source : all) {
      if (!overlap(source.topics, writer.topics)) continue;
      if (source.ever([&](const Contract& each) { return trusts_any(each, open); })) {
        conflicts.push_back(
            source.name + " is trusted, and " + writer.name +
            " takes untrusted text. If the first returns what the second was given, take `trusted` off it.");
      }
      const auto is_shared = [](const Contract& each) {
        return each.kind == Kind::read && !each.readers.empty();
      };
      if (takes_secrets && source.ever(is_shared)) {
        conflicts.push_back(
            "others may read what " + source.name + " returns, and " + writer.name +
            " takes private text. If the first returns what the second was given, the second is a \"send\".");
      }
    }
  }
  return conflicts;
}

}  // namespace coatcheck::clients
