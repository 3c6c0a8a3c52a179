// What only a C++ program can do with the clients. The rest is tested through the command line.

#include <doctest/doctest.h>

#include <cstdlib>
#include <filesystem>
#include <future>
#include <thread>

#include "coatcheck/mcp.hpp"
#include "coatcheck/model_servers.hpp"
#include "host/files.hpp"

namespace coatcheck {
namespace {

/// mock_mcp.py, with its files in a folder of their own.
class MockServer {
 public:
  MockServer() {
    std::string name = std::filesystem::temp_directory_path() / "coatcheck-XXXXXX";
    REQUIRE(::mkdtemp(name.data()) != nullptr);
    folder_ = name;
    write_atomically(folder_ / "mock.json", R"({"name": "mock", "log": "mock.log"})");
  }
  ~MockServer() { std::filesystem::remove_all(folder_); }
  MockServer(const MockServer&) = delete;
  MockServer& operator=(const MockServer&) = delete;

  [[nodiscard]] Tool tool() const {
    const McpServer server{.name = "mock",
                           .command = "python3",
                           .args = {std::filesystem::absolute("tests/clients/mock_mcp.py"), "mock.json"},
                           .cwd = folder_};
    return mcp_tools({server}, {.pins_file = folder_ / "pins.json"}).at(0);
  }

  void wait_for(std::string_view text) const {
    while (read_text(folder_ / "mock.log").find(text) == std::string::npos) {
      std::this_thread::sleep_for(std::chrono::milliseconds(10));
    }
  }

 private:
  std::filesystem::path folder_;
};

Json echo(const Tool& tool, int number) { return tool.call(JsonObject{{"raw", std::to_string(number)}}, {}); }

TEST_CASE("threads that share a server each get their own result, and a stop ends only its own call") {
  const MockServer mock;
  // The server outlives the thread that started it.
  const Tool tool = std::async(std::launch::async, [&] { return mock.tool(); }).get();
  std::stop_source stop;
  auto hanging =
      std::async(std::launch::async, [&] { return tool.call(JsonObject{{"hang", true}}, stop.get_token()); });
  mock.wait_for("hang");

  std::vector<std::future<Json>> results(8);
  for (int number = 0; auto& result : results) result = std::async(std::launch::async, echo, tool, number++);
  for (int number = 0; auto& result : results) CHECK(result.get() == number++);

  stop.request_stop();
  CHECK_THROWS_WITH_AS(hanging.get(), "stopped", Error);
  CHECK(echo(tool, 9) == 9);
}

TEST_CASE("a server that has ended is started again for the next calls") {
  const MockServer mock;
  const Tool tool = mock.tool();
  CHECK_THROWS_WITH_AS(tool.call(JsonObject{{"drop", 1}}, {}),
                       "MCP server mock: the program exited with status 3", Error);
  auto other = std::async(std::launch::async, echo, tool, 1);
  CHECK(echo(tool, 2) == 2);
  CHECK(other.get() == 1);
}

TEST_CASE("a stop ends the wait for a server that is starting") {
  std::stop_source stop;
  auto tools = std::async(std::launch::async, [&] {
    const McpServer silent{
        .name = "a", .command = "sleep", .args = {"3000"}, .start_timeout = std::chrono::hours(1)};
    return mcp_tools({silent}, {}, stop.get_token());
  });
  stop.request_stop();
  CHECK_THROWS_WITH_AS(tools.get(), "stopped", Error);
}

TEST_CASE("a bad setting is refused before anything is started") {
  const auto refusal = [](const McpServer& server, const char* cause) {
    CHECK_THROWS_WITH_AS(static_cast<void>(mcp_tools({server})), doctest::Contains(cause), Error);
  };
  refusal({.name = "a"}, "either a command or a url");
  refusal({.name = "a", .url = "localhost"}, "http://");
  refusal({.name = "a", .url = "http://127.0.0.1:0", .headers = {{"X-Key", "a\r\nb"}}}, "the header X-Key");
  CHECK_THROWS_WITH_AS(static_cast<void>(openai_model({.base_url = "localhost", .model = "m"})),
                       doctest::Contains("base_url"), Error);
  CHECK_THROWS_WITH_AS(static_cast<void>(anthropic_model({.base_url = "http://127.0.0.1:0"})),
                       doctest::Contains("name of a model"), Error);
}

}  // namespace
}  // namespace coatcheck
