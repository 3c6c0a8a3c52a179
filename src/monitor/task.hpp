#pragma once

#include <coroutine>
#include <exception>
#include <optional>
#include <utility>

namespace coatcheck {

/// A coroutine that lets the state machine read as straight code. It starts at once, so one that
/// needs no reply returns like a plain function and a long loop of them uses no stack.
///
/// GCC 12 destroys a temporary twice if it is made by braces or `?:` in an expression that has a `co_await`.
/// Give such a value a name first.
template <class T>
class [[nodiscard]] Task {
  struct Promise {
    std::coroutine_handle<> caller = std::noop_coroutine();
    std::exception_ptr thrown;

    struct Finish : std::suspend_always {
      std::coroutine_handle<> next;
      std::coroutine_handle<> await_suspend(std::coroutine_handle<> /*self*/) noexcept { return next; }
    };
    std::suspend_never initial_suspend() noexcept { return {}; }
    Finish final_suspend() noexcept { return {{}, caller}; }
    void unhandled_exception() noexcept { thrown = std::current_exception(); }
  };
  struct WithValue : Promise {
    std::optional<std::conditional_t<std::is_void_v<T>, bool, T>> value;
    template <class U>
    void return_value(U&& given) {
      value.emplace(std::forward<U>(given));
    }
  };
  struct WithoutValue : Promise {
    void return_void() noexcept {}
  };

 public:
  struct promise_type : std::conditional_t<std::is_void_v<T>, WithoutValue, WithValue> {
    Task get_return_object() noexcept {
      return Task(std::coroutine_handle<promise_type>::from_promise(*this));
    }
  };

  Task(Task&& other) noexcept : handle_(std::exchange(other.handle_, nullptr)) {}
  Task& operator=(Task&&) = delete;
  ~Task() {
    if (handle_) handle_.destroy();
  }

  [[nodiscard]] bool await_ready() const noexcept { return handle_.done(); }
  void await_suspend(std::coroutine_handle<> caller) noexcept { handle_.promise().caller = caller; }
  T await_resume() {
    if (handle_.promise().thrown) std::rethrow_exception(handle_.promise().thrown);
    if constexpr (!std::is_void_v<T>) return std::move(*handle_.promise().value);
  }

 private:
  explicit Task(std::coroutine_handle<promise_type> handle) noexcept : handle_(handle) {}

  std::coroutine_handle<promise_type> handle_;
};

}  // namespace coatcheck
