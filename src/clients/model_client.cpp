// Carries the questions of src/models over libcurl.

#include <map>
#include <memory>
#include <utility>

#include "clients/http.hpp"
#include "clients/throttle.hpp"
#include "coatcheck/model_servers.hpp"
#include "models/question.hpp"

namespace coatcheck {
namespace clients {
namespace {

/// A rate limit is the account's, so all models of this process that use one keep one pace.
std::shared_ptr<Throttle> throttle_for(const std::string& account) {
  static std::mutex mutex;
  static std::map<std::string, std::weak_ptr<Throttle>> throttles;
  const std::lock_guard lock(mutex);
  std::erase_if(throttles, [](const auto& entry) { return entry.second.expired(); });
  std::shared_ptr<Throttle> throttle = throttles[account].lock();
  if (!throttle) throttles[account] = throttle = std::make_shared<Throttle>();
  return throttle;
}

class ModelClient {
 public:
  ModelClient(const models::Api& api, ModelServer server)
      : endpoint_(api, std::move(server)), throttle_(throttle_for(endpoint_.account())) {
    if (!is_http_url(endpoint_.server().base_url)) {
      throw Error(endpoint_.describe("base_url must be a URL that starts with http:// or https://"));
    }
  }

  ModelReply ask(const Prompt& prompt, const std::stop_token& stop) {
    models::Question question(endpoint_, prompt);
    Throttle::Place place(*throttle_);
    for (;;) {
      place.enter(endpoint_.server().concurrency, stop);
      std::string body;
      const HttpHead head = post(question.body(), stop, body);
      auto next = question.take({head.status, head.retry_after, head.should_retry, body});
      if (auto* reply = std::get_if<ModelReply>(&next)) {
        place.succeed();
        return std::move(*reply);
      }
      const auto [wait, slows_all] = std::get<models::SendAgain>(next);
      if (slows_all) {
        place.slow_down(wait);
      } else {
        place.leave();
        Patience{stop}.pause(wait);
      }
    }
  }

 private:
  HttpHead post(std::string request, const std::stop_token& stop, std::string& body) const {
    const auto read = [&](const HttpHead&, std::string_view piece) {
      if (body.append(piece).size() > models::largest_response) throw Error(endpoint_.describe_excess());
      return true;
    };
    try {
      return exchange({.url = endpoint_.url(), .headers = endpoint_.headers(), .body = std::move(request)},
                      Patience{stop}.at_most(endpoint_.server().timeout), read);
    } catch (const TimedOut&) {
      throw Error(endpoint_.describe_timeout());
    } catch (const Broken& error) {
      throw Error(endpoint_.describe(error.what()));
    }
  }

  models::Endpoint endpoint_;
  std::shared_ptr<Throttle> throttle_;
};

Model model_on(const models::Api& api, ModelServer server) {
  const std::size_t concurrency = server.concurrency;
  const auto client = std::make_shared<ModelClient>(api, std::move(server));
  return {[client](const Prompt& prompt, const std::stop_token& stop) { return client->ask(prompt, stop); },
          concurrency};
}

}  // namespace
}  // namespace clients

Model openai_model(ModelServer server) { return clients::model_on(models::openai_api, std::move(server)); }

Model anthropic_model(ModelServer server) {
  return clients::model_on(models::anthropic_api, std::move(server));
}

}  // namespace coatcheck
