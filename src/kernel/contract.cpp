#include "kernel/contract.hpp"

#include <algorithm>
#include <array>

#include "url/text.hpp"

namespace coatcheck {
namespace {

/// One key of a contract, read as each type that keys have.
class Key {
 public:
  Key(std::string_view tool, std::string_view name, const Json& value)
      : tool_(tool), name_(name), value_(value) {}

  void require(bool holds, const std::string& complaint) const {
    if (holds) return;
    throw ContractError(name_, text::escape_line("contract of " + tool_ + ": `" + name_ + "` " + complaint));
  }
  [[nodiscard]] bool flag() const {
    require(value_.is_bool(), "must be true or false");
    return value_.get_bool();
  }
  [[nodiscard]] std::string string() const {
    require(value_.is_string(), "must be a string");
    return std::string(value_.get_string());
  }
  [[nodiscard]] std::vector<std::string> list() const {
    require(value_.is_array(), "must be a list of strings");
    std::vector<std::string> items;
    for (const Json& item : value_.get_array()) {
      require(item.is_string() && !item.get_string().empty(), "must hold only strings that are not empty");
      items.emplace_back(item.get_string());
    }
    return items;
  }
  [[nodiscard]] std::vector<std::string> people() const {
    if (value_ == "user" || value_ == "anyone") return {string()};
    require(value_.is_array(), R"(must be "user", "anyone" or a list)");
    std::vector<std::string> names = list();
    for (const std::string& name : names) check_template(name);
    return names;
  }
  [[nodiscard]] Kind kind() const {
    constexpr std::array names{"read", "write", "send", "fetch", "run"};
    constexpr std::array kinds{Kind::read, Kind::write, Kind::send, Kind::fetch, Kind::run};
    const auto found = std::ranges::find(names, string());
    require(found != names.end(), "must be read, write, send, fetch or run");
    return kinds.at(found - names.begin());
  }
  void check_pointer(const std::string& pointer) const {
    require(pointer.empty() || pointer.front() == '/', "takes JSON pointers, such as \"/" + pointer + "\"");
  }
  void check_template(const std::string& pattern) const {
    bool open = false;
    for (const char c : pattern) {
      if (c != '{' && c != '}') continue;
      require(open == (c == '}'), "has a brace without its partner");
      open = !open;
    }
    require(!open, "has a brace without its partner");
  }

 private:
  std::string tool_;
  std::string name_;
  const Json& value_;
};

When read_when(const Key& key, std::string_view tool, const Json& clause, const Contract& outer) {
  key.require(clause.is_object() && !clause.get_object().contains("when"), "must hold tables with no `when`");
  When when;
  JsonObject keys;
  for (const auto& [name, value] : clause.get_object()) {
    if (name == "absent") {
      when.absent = Key(tool, name, value).string();
    } else if (name == "equals") {
      Key(tool, name, value).require(value.is_object(), "must be a table of arguments and their values");
      when.equals = value.get_object();
    } else {
      keys[name] = value;
    }
  }
  key.require(!when.absent.empty() || !when.equals.empty(), "needs `absent` or `equals`");
  // The app's functions describe the tool, so they hold wherever the clause does not say otherwise.
  ComputedKeys computed = outer.computed;
  computed.readers &= !keys.contains("readers");
  computed.audience &= keys.contains("kind") && keys.at("kind") == "send";
  computed.says &= !keys.contains("says");
  when.contract = parse_contract(tool, keys, computed);
  return when;
}

void read_key(Contract& contract, std::string_view tool, std::string_view name, const Json& value) {
  const Key key(tool, name, value);
  if (name == "kind") {
    contract.kind = key.kind();
  } else if (name == "origin") {
    contract.origin = key.string();
    key.check_template(contract.origin);
  } else if (name == "each") {
    contract.each = key.string();
    key.check_pointer(*contract.each);
  } else if (name == "trusted" && value.is_array()) {
    contract.trusted_fields = key.list();
    for (const std::string& pointer : contract.trusted_fields) key.check_pointer(pointer);
  } else if (name == "trusted") {
    key.require(value.is_bool(), "must be true, false or a list of pointers");
    contract.trusted = key.flag();
  } else if (name == "readers") {
    contract.readers = key.people();
    std::erase(contract.readers, "user");
  } else if (name == "list_readers") {
    contract.list_readers = key.people();
    std::erase(contract.list_readers, "user");
  } else if (name == "audience") {
    contract.audience = key.people();
    for (const std::string& group : contract.audience) {
      key.require(group.front() != '/' && group.find("{/") == std::string::npos,
                  "can't point into the result, which comes after the check");
    }
  } else if (name == "recipients") {
    contract.recipients = key.list();
  } else if (name == "content") {
    contract.content = key.list();
  } else if (name == "parse") {
    key.require(value == "json", R"(must be "json")");
    contract.parse_json = true;
  } else if (name == "returns") {
    contract.returns = value.is_object() ? to_text(value) : key.string();
  } else if (name == "says") {
    contract.says = key.string();
    key.check_template(contract.says);
  } else if (name == "when") {
    key.require(value.is_array(), "must be a list of tables, as in [[tools.NAME.when]]");
    for (const Json& clause : value.get_array())
      contract.when.push_back(read_when(key, tool, clause, contract));
  } else if (name == "harmless") {
    contract.harmless = key.flag();
  } else if (name == "ask") {
    contract.ask = key.flag();
  } else if (name == "block") {
    contract.block = key.flag();
  } else {
    key.require(false,
                "is not a key; the keys are kind, origin, each, trusted, readers, list_readers, recipients, "
                "audience, content, harmless, parse, returns, says, when, ask and block");
  }
}

}  // namespace

bool When::applies(const JsonObject& arguments) const {
  const Json* given = absent.empty() ? nullptr : arguments.if_contains(absent);
  if (given != nullptr && !given->is_null() && *given != "" && *given != JsonArray() &&
      *given != JsonObject())
    return false;
  return std::ranges::all_of(equals, [&](const auto& wanted) {
    return arguments.contains(wanted.key()) && arguments.at(wanted.key()) == wanted.value();
  });
}

Contract parse_contract(std::string_view tool, const Json& keys, ComputedKeys computed) {
  const auto require = [&](bool holds, const char* name, const std::string& complaint) {
    Key(tool, name, keys).require(holds, complaint);
  };
  Contract contract;
  contract.computed = computed;
  if (keys.is_null() && !computed.readers && !computed.audience && !computed.carries) return contract;
  require(keys.is_object(), "kind", "is missing: a contract is a table of keys");
  for (const auto& [name, value] : keys.get_object()) read_key(contract, tool, name, value);

  require(contract.kind != Kind::undeclared || contract.block, "kind", "is missing");
  const bool sends = contract.kind == Kind::send;
  require(sends || contract.recipients.empty(), "recipients", R"(needs kind = "send")");
  require(sends || (contract.audience.empty() && !computed.audience), "audience", R"(needs kind = "send")");
  require(!contract.harmless || contract.kind == Kind::write, "harmless", R"(needs kind = "write")");
  require(contract.each || !keys.get_object().contains("list_readers"), "list_readers", "needs `each`");
  require(!computed.readers || contract.readers.empty(), "readers",
          "is given both as a function and as data");
  for (const std::string& name : contract.recipients) {
    require(std::ranges::count(contract.content, name) == 0, "content", "lists the recipient `" + name + "`");
  }
  return contract;
}

}  // namespace coatcheck
