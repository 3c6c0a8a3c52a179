#include "clients/mcp_client.hpp"

#include <exception>
#include <set>
#include <utility>

#include "url/text.hpp"

namespace coatcheck::clients {
namespace {

constexpr std::size_t most_pages = 1000;
constexpr std::size_t largest_tool_list = std::size_t{16} << 20;
constexpr std::chrono::seconds longest_wait{60};

/// A result may hold its value twice, as text and as structure, and with escapes.
std::size_t largest_message_for(const Limits& limits) {
  return std::min(limits.value_bytes, SIZE_MAX / 8) * 4 + (std::size_t{4} << 20);
}

}  // namespace

McpClient::McpClient(McpServer server, const Limits& limits)
    : server_(std::move(server)), largest_message_(largest_message_for(limits)) {
  if (server_.command.empty() == server_.url.empty())
    throw Error(describe("needs either a command or a url"));
  if (!server_.url.empty() && !is_http_url(server_.url)) {
    throw Error(describe("url must be a URL that starts with http:// or https://"));
  }
  if (server_.concurrency == 0) throw Error(describe("concurrency must be at least 1"));
  try {
    secrets_ = models::secrets_in(server_.headers);
  } catch (const Error& error) {
    throw Error(describe(error.what()));
  }
  for (const auto& [name, value] : server_.env) {
    if (value.size() >= 8) secrets_.push_back(value);  // Shorter ones are settings such as "true".
  }
}

JsonArray McpClient::list_tools(const std::stop_token& stop) {
  std::string log;
  try {
    const Patience patience = Patience{stop}.at_most(server_.start_timeout);
    mirrors_arguments_ = link(patience, log)->is_modern() && !server_.url.empty();
    return read_pages(patience, log);
  } catch (const Stopped&) {
    throw;
  } catch (const TimedOut&) {
    throw Error(describe("no answer in " + in_seconds(server_.start_timeout) + " (start_timeout)", log));
  } catch (const Refused& error) {
    throw Error(describe(std::string("cannot list its tools: ") + error.what(), log));
  } catch (const Error& error) {
    throw Error(describe(error.what(), log));
  }
}

JsonArray McpClient::read_pages(const Patience& patience, std::string& log) {
  JsonArray tools;
  std::set<std::string> names;
  std::set<std::string> cursors;
  std::size_t bytes = 0;
  for (JsonObject params; cursors.size() < most_pages;) {
    const Json page = request("tools/list", params, {}, OnBreak::send_again, patience, log);
    if (!member(page, "tools").is_array()) throw Error("the reply to tools/list has no list of tools");
    bytes += to_text(page).size();
    if (bytes > largest_tool_list) throw Error("the list of tools is larger than 16 MiB");
    for (const Json& tool : list_in(member(page, "tools"))) {
      if (names.emplace(string_in(member(tool, "name"))).second) tools.push_back(tool);
    }
    const Json& cursor = member(page, "nextCursor");
    if (cursor.is_null() || !cursors.insert(to_text(cursor)).second) return tools;
    params["cursor"] = cursor;
  }
  throw Error("the list of tools has more than 1,000 pages");
}

Json McpClient::call(const std::string& tool, const Json& arguments, const Headers& mirrored,
                     OnBreak on_break, const models::ResultForm& form, const std::stop_token& stop) {
  JsonObject params{{"name", tool}};
  params["arguments"] = arguments.is_null() ? JsonObject() : arguments;
  Json result;
  try {
    result = call_in_turn(params, mirrored, on_break, stop);
  } catch (const Stopped&) {
    throw;
  } catch (const TooDeep& error) {
    throw TooDeep(describe(error.what()));
  } catch (const TimedOut&) {
    throw Error(describe("no answer in " + in_seconds(server_.call_timeout) + " (call_timeout)"));
  } catch (const Error& error) {
    throw Error(describe(error.what()));
  }
  try {
    return models::mcp_value(std::move(result), form);
  } catch (const Error& error) {
    throw Error(without_secrets(error.what(), secrets_));
  }
}

Json McpClient::call_in_turn(const JsonObject& params, const Headers& mirrored, OnBreak on_break,
                             const std::stop_token& stop) {
  Throttle::Place place(throttle_);
  for (int retries = 0;; ++retries) {
    place.enter(server_.concurrency, stop);
    try {
      std::string log;  // Stays out of the error: it may tell of another conversation's calls.
      Json result = request("tools/call", params, mirrored, on_break,
                            Patience{stop}.at_most(server_.call_timeout), log);
      place.succeed();
      return result;
    } catch (const Busy& busy) {
      if (busy.retry_after > longest_wait) {
        throw Error("it asks to wait " + in_seconds(busy.retry_after) +
                    ", which is too long: " + busy.what());
      }
      place.slow_down(busy.retry_after.count() > 0 ? busy.retry_after : models::backoff(retries));
      if (on_break == OnBreak::fail || retries == models::most_retries) throw;
    }
  }
}

Json McpClient::request(const char* method, const JsonObject& params, const Headers& mirrored,
                        OnBreak on_break, const Patience& patience, std::string& log) {
  for (bool is_first_session = true;;) {
    const std::shared_ptr<Link> open = link(patience, log);
    try {
      return open->request(method, params, patience, mirrored);
    } catch (const SessionGone&) {
      if (!std::exchange(is_first_session, false)) throw;
    } catch (const Broken&) {
      log = open->transport().log();
      if (std::exchange(on_break, OnBreak::fail) == OnBreak::fail) throw;
    }
  }
}

std::shared_ptr<Link> McpClient::link(const Patience& patience, std::string& log) {
  std::unique_lock lock(mutex_);
  while (!opened_.wait_until(lock, patience.stop, patience.deadline, [this] { return !opening_; })) {
    patience.check();
  }
  if (link_ && !link_->transport().ended()) return link_;

  // Opening is slow, so other callers wait for it where a stop can reach them.
  opening_ = true;
  std::shared_ptr<Link> link = std::move(link_);
  std::exception_ptr failure;
  lock.unlock();
  try {
    link.reset();
    link = open_link(server_, largest_message_, patience.at_most(server_.start_timeout), log);
  } catch (...) {
    failure = std::current_exception();
  }
  lock.lock();
  opening_ = false;
  link_ = link;
  opened_.notify_all();
  if (failure) std::rethrow_exception(failure);
  return link;
}

std::string McpClient::describe(std::string_view cause, std::string_view log) const {
  constexpr std::size_t log_bytes = 500;
  std::string line = "MCP server " + excerpt(server_.name) + ": " + excerpt(cause, secrets_);
  if (log.empty()) return line;
  const std::string whole = without_secrets(log, secrets_);
  std::size_t start = whole.size();
  while (start > 0 && whole.size() - start < log_bytes) static_cast<void>(text::previous(whole, start));
  return line + "; it wrote: " + (start > 0 ? "…" : "") + excerpt(whole.substr(start));
}

}  // namespace coatcheck::clients
