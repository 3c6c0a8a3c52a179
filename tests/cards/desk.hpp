#pragma once

// Just enough of a turn to get a card: real contracts, labels and rule, with no plan and no worker.

#include <list>
#include <string>
#include <utility>

#include "conversation/card.hpp"
#include "kernel/results.hpp"

namespace coatcheck::test {

inline constexpr const char* send_mail =
    R"({"kind": "send", "recipients": ["to"], "content": ["subject", "body"]})";

class Desk {
 public:
  using Arguments = std::vector<std::pair<std::string, Value>>;

  explicit Desk(std::string_view sentence = "") { user_.add_words(sentence); }

  Value literal(const Json& json) { return Value::from_json(json).under(origins_.plan()); }
  Value read(const std::string& tool, const char* contract, const Arguments& arguments, const Json& result) {
    return label_result(call(tool, contract, arguments), result, {}, user_, origins_);
  }
  Value file(const Value& name, const char* text, const JsonArray& shared_with = {}) {
    const JsonObject result{{"text", text}, {"shared", Json(shared_with)}};
    return *read("readFile", R"({"kind": "read", "origin": "file:{name}", "readers": ["/shared"]})",
                 {{"name", name}}, result)
                .member("text");
  }
  /// What the reader says when it is asked about `documents`.
  Value extract(const Value& documents, const Json& answer) {
    return Value::from_json(answer).under(label_reader_answer(documents.whole_label(), origins_));
  }

  Card card(const std::string& tool, const char* contract, const Arguments& arguments) {
    const Call made = call(tool, contract, arguments);
    Decision decision = decide(made, {context, user_, {}, by_delegate, std::nullopt, carried});
    decision.findings.insert(decision.findings.end(), more.begin(), more.end());
    return make_card(made, decision, user_, says);
  }
  void carry(const std::string& name) {
    carried = OriginSet(origins_.make({.name = name, .pattern = "carried:share"}));
  }

  OriginSet context;
  OriginSet carried;
  bool by_delegate = false;
  std::optional<std::string> says;
  std::vector<Finding> more;  ///< Those that the gate adds to the rule's.

 private:
  Call call(const std::string& tool, const char* contract, const Arguments& arguments) {
    std::vector<std::string> keys;
    std::vector<Value> parts;
    for (const auto& [key, value] : arguments) {
      keys.push_back(key);
      parts.push_back(value);
    }
    const Value object = Value::object(keys, parts).under(origins_.plan());
    return make_call(tool, contracts_.emplace_back(parse_contract(tool, parse_json(contract))), object,
                     object.to_json());
  }

  Origins origins_;
  User user_{{"ann@corp.example"}};
  std::list<Contract> contracts_;
};

}  // namespace coatcheck::test
