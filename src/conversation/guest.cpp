#include "conversation/guest.hpp"

#include "conversation/workers.hpp"

namespace coatcheck {

Guest::~Guest() {
  if (session_.guest_user == this) session_.guest_user = nullptr;
}

Task<std::shared_ptr<const JsonObject>> Guest::ask(Walk& walk, std::size_t round, std::string message) {
  if (round < rounds_.size()) {
    if (rounds_[round].message == message) co_return rounds_[round].reply;
    rounds_.resize(round);
    ++restarts_;
    session_.guest_user = nullptr;
    session_.guest_knows = true;
  }
  const bool in_step = session_.guest_user == this;
  if (!in_step) co_await session_.renew_guest();
  session_.guest_user = nullptr;  // Until it has replied: a guest that fails is gone.
  session_.guest_knows |= walk.store.grown() || walk.documents.has_value();
  for (std::size_t i = 0; !in_step && i < round; ++i) co_await ask_worker(walk, AskWorker::Role::guest, rounds_[i].message);
  auto reply = std::make_shared<const JsonObject>(co_await ask_worker(walk, AskWorker::Role::guest, message));
  session_.guest_user = this;
  rounds_.push_back({std::move(message), reply});
  co_return reply;
}

}  // namespace coatcheck
