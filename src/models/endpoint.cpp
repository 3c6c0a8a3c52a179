#include "models/endpoint.hpp"

#include <algorithm>
#include <functional>
#include <utility>

#include "url/text.hpp"

namespace coatcheck::models {
namespace {

constexpr std::size_t most_schemas = 1000;

std::size_t hash_of(const Json& schema) { return std::hash<std::string>()(to_text(schema)); }

/// What either has given up.
Dialect plainer(const Dialect& one, const Dialect& other) {
  return {std::max(one.limit, other.limit), std::max(one.format, other.format),
          one.cache_marks && other.cache_marks};
}

}  // namespace

Endpoint::Endpoint(const Api& api, ModelServer server)
    : api_(api),
      server_(std::move(server)),
      url_(api.url(server_)),
      headers_(api.headers(server_)),
      general_(api.dialect) {
  if (server_.model.empty()) throw Error("a model server needs the name of a model");
  if (server_.concurrency == 0) throw Error(describe("concurrency must be at least 1"));
  if (!is_header_value(server_.key)) {
    throw Error(describe("the key holds a line break or another character that no key has"));
  }
  secrets_ = secrets_in(server_.headers);
  secrets_.push_back(server_.key);
  headers_["Accept"] = "application/json";
  for (const auto& [name, value] : server_.headers) {
    const std::string lower = text::lower(name);
    std::erase_if(headers_, [&](const auto& own) { return text::lower(own.first) == lower; });
    headers_[name] = value;
  }

  // What the app put in `parameters` is sent as it is, and nothing that would contradict it.
  const auto is_given = [&](const char* key) { return server_.parameters.contains(key); };
  if (server_.max_tokens == 0 || is_given("max_tokens") || is_given("max_completion_tokens")) {
    general_.limit = Dialect::Limit::none;
  }
  if (is_given("response_format")) general_.format = Dialect::Format::none;
  if (is_given("cache_control")) general_.cache_marks = false;
}

std::string Endpoint::account() const {
  std::string account = url_;
  for (const auto& [name, value] : headers_) account.append("\n").append(value);
  return account;
}

Dialect Endpoint::dialect_for(const Json& schema) const {
  const std::lock_guard lock(mutex_);
  if (schema.is_null()) return plainer(general_, {.format = Dialect::Format::none});
  const auto known = by_schema_.find(hash_of(schema));
  return known == by_schema_.end() ? general_ : plainer(general_, known->second);
}

void Endpoint::learn(const Json& schema, const Dialect& worked, const Dialect& general) {
  const std::lock_guard lock(mutex_);
  const Dialect::Format format = general_.format;
  takes_schemas_ |= worked.format == Dialect::Format::json_schema;
  general_ = plainer(general_, general);
  if (takes_schemas_) general_.format = format;
  if (schema.is_null() || worked.format == general_.format) return;
  if (by_schema_.size() == most_schemas) by_schema_.clear();
  by_schema_[hash_of(schema)] = worked;
}

std::string Endpoint::describe(std::string_view cause) const {
  return "model " + excerpt(server_.model) + ": " + excerpt(cause, secrets_);
}

std::string Endpoint::describe_timeout() const {
  return describe("no reply in " + in_seconds(server_.timeout) + " (timeout)");
}

std::string Endpoint::describe_excess() const { return describe("the reply is larger than 16 MiB"); }

}  // namespace coatcheck::models
