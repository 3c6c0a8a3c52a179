#pragma once

// Gives up and takes the interpreter lock. Before 3.14, Python ends a daemon thread that wants the lock
// during shutdown by unwinding its stack, which aborts the process in a destructor such as those of
// nanobind's guards. Here the thread sleeps until the process ends, as it does from 3.14 on.

#include <nanobind/nanobind.h>
#include <unistd.h>

#include <exception>

namespace coatcheck::python {

/// Runs `code`, which may want the lock. If Python ends the thread there, it never returns.
template <typename Code>
void outlast_shutdown(Code code) {
  try {
    code();
  } catch (...) {
    if (std::current_exception()) throw;  // The end of a thread is no C++ exception.
    for (;;) ::pause();
  }
}

/// While it lives, this thread does not hold the lock.
class Unlocked {
 public:
  Unlocked() { release(); }
  ~Unlocked() { acquire(); }
  Unlocked(const Unlocked&) = delete;
  Unlocked& operator=(const Unlocked&) = delete;

 private:
  friend class Relocked;
  static void release() { state_ = PyEval_SaveThread(); }
  static void acquire() {
    outlast_shutdown([] { PyEval_RestoreThread(state_); });
  }

  static inline thread_local PyThreadState* state_ = nullptr;
};

/// Holds the lock again, for a callback inside an `Unlocked` of the same thread.
class Relocked {
 public:
  Relocked() { Unlocked::acquire(); }
  ~Relocked() { Unlocked::release(); }
  Relocked(const Relocked&) = delete;
  Relocked& operator=(const Relocked&) = delete;
};

}  // namespace coatcheck::python
