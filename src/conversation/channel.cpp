#include "conversation/channel.hpp"

#include <utility>

namespace coatcheck {

Channel::Number Channel::open(Request request, const Lane& lane) {
  Slot& slot = slots_[++opened_];
  if (const auto* question = std::get_if<AskModel>(&request)) {
    slot.model = question->role;
    slot.receipt = {question->role == AskModel::Role::planner ? "plan" : "reply", question->key};
  } else if (const auto* call = std::get_if<CallTool>(&request)) {
    slot.receipt = {"reply", call->key};
  } else if (const auto* shown = std::get_if<ShowCard>(&request)) {
    slot.receipt = {"answer", shown->card.id};
  }
  slot.wants_text = slot.model || std::holds_alternative<AskWorker>(request);
  Queue& queue = queues_[lane.width > 1 ? lane.name : ""];
  queue.width = std::max<std::size_t>(lane.width, 1);
  queue.waiting.push_back({opened_, std::move(request), lane.width > 1});
  return opened_;
}

Channel::Number Channel::settled(Receipt receipt) {
  slots_[++opened_] = {.answered = true, .receipt = std::move(receipt)};
  return opened_;
}

Receipt* Channel::reply_to(Number number) {
  Slot& slot = slots_.at(number);
  return slot.answered ? &slot.receipt : nullptr;
}

void Channel::release(Slot& slot) {
  if (Queue* queue = std::exchange(slot.counted_in, nullptr)) --queue->out;
}

void Channel::close(Number number) {
  if (auto slot = slots_.extract(number)) release(slot.mapped());
}

void Channel::close_all() {
  slots_.clear();
  queues_.clear();
}

void Channel::Wait::await_suspend(std::coroutine_handle<> waiting) const {
  channel.waiting_ = waiting;
  channel.awaited_ = number;
  channel.phase = phase;
}

Receipt Channel::Wait::await_resume() const {
  if (channel.cause_) {
    if (closes) channel.close(number);
    std::rethrow_exception(std::exchange(channel.cause_, nullptr));
  }
  if (!closes) return {};
  Receipt receipt = std::move(*channel.reply_to(number));
  channel.close(number);
  return receipt;
}

std::optional<OpenRequest> Channel::take() {
  // Those for the background come first, since the host may block on any other.
  for (auto named = queues_.rbegin(); named != queues_.rend(); ++named) {
    Queue& queue = named->second;
    while (!queue.waiting.empty() && queue.out < queue.width) {
      OpenRequest next = std::move(queue.waiting.front());
      queue.waiting.pop_front();
      if (!is_open(next.number)) continue;
      slots_.at(next.number).counted_in = &queue;
      ++queue.out;
      return next;
    }
  }
  return std::nullopt;
}

bool Channel::is_open(Number number) const {
  const auto slot = slots_.find(number);
  return slot != slots_.end() && !slot->second.answered;
}

void Channel::deliver(Number number, Reply reply) {
  Slot& slot = slots_.at(number);
  release(slot);
  slot.answered = true;
  slot.receipt.reply = std::move(reply);
  if (number == awaited_) interrupt(nullptr);
}

void Channel::interrupt(std::exception_ptr cause) {
  cause_ = std::move(cause);
  awaited_ = 0;
  std::exchange(waiting_, nullptr).resume();
}

}  // namespace coatcheck
