// Holds back the end of the process while a daemon thread is inside a long call of a GPU's library.
//
// Python stops such a thread only when it asks for the GIL again. Meanwhile exit() would destroy the library's
// global objects under it. Each extension module has a count of its own.
#pragma once

#include <Python.h>
#include <pthread.h>
#include <unistd.h>

#include <atomic>

namespace rocarray {
namespace {

constexpr int EXIT_PATIENCE_MS = 30000;
std::atomic<int> long_calls{0};

inline void await_long_calls() {
    for (int waited = 0; long_calls > 0 && waited < EXIT_PATIENCE_MS; ++waited) usleep(1000);
}

inline void begin_long_call() {
    // Python runs these hooks last of all, when no other thread can begin a call any more.
    [[maybe_unused]] static const int registered =
        Py_AtExit(await_long_calls) + pthread_atfork(nullptr, nullptr, [] { long_calls = 0; });
    ++long_calls;
}

inline void end_long_call() { --long_calls; }

}  // namespace
}  // namespace rocarray
