#pragma once

// The state that the parts of the monitor share, by how long it lasts.

#include <deque>
#include <list>

#include "kernel/record.hpp"
#include "kernel/setup.hpp"
#include "monitor/escort.hpp"
#include "wire/excerpts.hpp"

namespace coatcheck {

/// A whole conversation.
struct Ground {
  const Setup setup;
  const std::vector<Permit> permits;
  Origins origins;
  /// What the guest has been sent: nothing, only turns' first plans (which are public), or more.
  enum class Told : std::uint8_t { nothing, first_plans, more } guest_told = Told::nothing;
  const void* guest_owner = nullptr;  ///< The `Guest` that has sent it all that it knows, if one has.
};

/// One pass through a turn.
struct Scene {
  Ground& ground;
  const Setup& setup;
  TurnRecord turn;
  User user;
  bool retraces = false;  ///< It goes over effects that were made before a resume with no journal.
  Value inputs;
  std::function<Value()> answers;
  std::map<std::string, Value> finished;  ///< The results of effects, by `CallTool::key`.
  std::set<std::string> heard;            ///< The ids of the cards that have had their answer.
  std::list<std::shared_ptr<Preload>> preloads;
  std::size_t delegate_plans = 0;
};

/// The user's word on one call that has not been made yet.
struct Grant {
  std::string call;  ///< Its key.
  std::string
      binding;     ///< Stands for the call with its reasons. Empty for a skip, which holds whatever they are.
  Json arguments;  ///< Those that the user reworded, or null.
  std::string action;  ///< The first line of its card.
};

/// What calls change besides the store.
struct Books {
  /// Takes back every yes. A skip stays, since its call might otherwise be made unasked.
  void lapse() {
    std::erase_if(grants, [](const Grant& grant) { return !grant.binding.empty(); });
  }

  Pickers pickers;
  Spent spent;
  std::deque<Grant> grants;
};

/// Going through one plan's commands: for real, or ahead of time on copies of the store and the books.
struct Walk {
  Scene& scene;
  Store& store;
  Books& books;
  Escort& escort;
  std::size_t plan = 0;                ///< Unique in the turn.
  std::vector<const ToolSpec*> tools;  ///< Those that it may call.
  std::optional<Value> documents;      ///< Set if a delegate wrote the plan.
  bool real = true;
  Ahead ahead;
};

}  // namespace coatcheck
