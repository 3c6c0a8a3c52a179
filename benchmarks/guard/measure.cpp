// Times the guard on the HTML given on standard input, and prints median processor seconds as JSON.

#include <algorithm>
#include <ctime>
#include <iostream>
#include <sstream>
#include <vector>

#include "coatcheck/guard.hpp"

using namespace coatcheck;

namespace {

template <typename Work>
double median_seconds(int rounds, Work work) {
  std::vector<double> times;
  for (int round = 0; round < rounds; ++round) {
    const std::clock_t start = std::clock();
    work();
    times.push_back(static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC);
  }
  std::ranges::sort(times);
  return times[times.size() / 2];
}

Json fetch(std::string_view url) {
  return JsonObject{{"type", "function_call"},
                    {"call_id", "1"},
                    {"name", "fetch"},
                    {"arguments", JsonObject{{"url", url}}}};
}

Json reading(std::string_view page) {
  const JsonObject result{{"type", "function_call_output"}, {"call_id", "1"}, {"output", page}};
  return JsonObject{{"new_messages", JsonArray{fetch("https://docs.example/a/page"), result}}};
}

double take_in(std::string_view html) {
  const Json request = reading(html);
  return median_seconds(15, [&] { (void)GuardSession().judge(request); });
}

double judge_one_call(int urls_seen) {
  std::string page;
  for (int number = 0; number < urls_seen; ++number)
    page += "https://docs.example/" + std::to_string(number) + "\n";
  GuardSession session;
  (void)session.judge(reading(page));
  const Json request = JsonObject{{"new_messages", JsonArray(1, fetch("https://docs.example/7"))}};
  constexpr int calls = 200;
  const auto judge = [&] {
    for (int call = 0; call < calls; ++call) {
      if (session.judge(request).at_pointer("/calls/0/verdict") != "allow")
        throw Error("a seen URL was refused");
    }
  };
  return median_seconds(15, judge) / calls;
}

}  // namespace

int main() {
  std::ostringstream html;
  html << std::cin.rdbuf();
  std::cout << to_text(JsonObject{{"take_in", take_in(html.str())},
                                  {"call_after_10", judge_one_call(10)},
                                  {"call_after_10000", judge_one_call(10'000)}})
            << '\n';
}
