#include "conversation/guest.hpp"

#include "conversation/workers.hpp"

namespace coatcheck {

Guest::~Guest() {
  if (session_.guest_owner == this) session_.guest_owner = nullptr;
}

Task<std::shared_ptr<const JsonObject>> Guest::ask(Walk& walk, std::size_t round, std::string message) {
  if (round < rounds_.size()) {
    if (rounds_[round].message == message) co_return rounds_[round].reply;
    rounds_.resize(round);
    ++restarts_;
    session_.guest_owner = nullptr;
  }
  using Told = Session::Told;
  const Told telling = round == 0 && walk.plan == 0 ? Told::first_plans : Told::more;
  const bool in_step = session_.guest_owner == this;
  const bool may_share = telling == Told::first_plans && session_.guest_told == Told::first_plans;
  if (!in_step && !may_share && session_.guest_told != Told::nothing) co_await session_.drop_guest();
  session_.guest_told = telling;
  session_.guest_owner = nullptr;  // Until it has replied: a guest that fails is gone.
  for (std::size_t i = 0; !in_step && i < round; ++i)
    co_await ask_worker(walk, AskWorker::Role::guest, rounds_[i].message);
  JsonObject said = co_await ask_worker(walk, AskWorker::Role::guest, message);
  auto reply = std::make_shared<const JsonObject>(std::move(said));
  if (!may_share) session_.guest_owner = this;
  rounds_.push_back({std::move(message), reply});
  co_return reply;
}

}  // namespace coatcheck
