#include "monitor/guest.hpp"

namespace coatcheck {

Guest::~Guest() {
  if (ground_.guest_owner == this) ground_.guest_owner = nullptr;
}

Task<std::shared_ptr<const JsonObject>> Guest::ask(Escort& escort, std::size_t round, std::string message) {
  if (round < rounds_.size()) {
    if (rounds_[round].message == message) co_return rounds_[round].reply;
    rounds_.resize(round);
    ++restarts_;
    ground_.guest_owner = nullptr;
  }
  using Told = Ground::Told;
  const Told telling = round == 0 && plan == 0 ? Told::first_plans : Told::more;
  const bool in_step = ground_.guest_owner == this;
  const bool may_share = telling == Told::first_plans && ground_.guest_told == Told::first_plans;
  if (!in_step && !may_share && ground_.guest_told != Told::nothing) {
    ground_.guest_owner = nullptr;
    co_await escort.drop_guest();
  }
  ground_.guest_told = telling;
  ground_.guest_owner = nullptr;  // Until it has replied: a guest that fails is gone.
  for (std::size_t i = 0; !in_step && i < round; ++i)
    co_await escort.ask_worker(AskWorker::Role::guest, rounds_[i].message, 0);
  JsonObject said = co_await escort.ask_worker(AskWorker::Role::guest, message, 0);
  auto reply = std::make_shared<const JsonObject>(std::move(said));
  if (!may_share) ground_.guest_owner = this;
  rounds_.push_back({std::move(message), reply});
  co_return reply;
}

}  // namespace coatcheck
