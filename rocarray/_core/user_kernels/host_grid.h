// Runs a user's kernel on the CPU: each task of the thread pool takes a run of blocks through the fiber engine.
#pragma once

#include <pthread.h>
#include <signal.h>

#include <atomic>
#include <cstdint>
#include <cstdio>
#include <new>

#include "rocarray/_core/fibers/user_block.h"

namespace rocarray {

struct HostGrid {
  struct {
    void* kernel;
    void** arguments;
  } call;       // host_entry.h's __ra_call
  void* enter;  // tells the kernel's module which thread is running
  void* entry;  // takes `call`
  unsigned grid[3], block[3];
  uint64_t blocks, tasks;
  std::atomic<bool> failed;
  char fault[1024];
};

// Turns a kernel's crash into a fault of its block. Other crashes go to whoever handled them before.
class CrashGuard {
 public:
  static inline thread_local fibers::Block* running = nullptr;

  CrashGuard() {
    static pthread_once_t installed = PTHREAD_ONCE_INIT;  // unlike a static's guard, it survives a fork midway
    pthread_once(&installed, install);
    stack_t current;  // a thread that has overrun its stack needs another for the handler
    if (sigaltstack(nullptr, &current) == 0 && (current.ss_flags & SS_DISABLE)) {
      const stack_t own = {stack_, 0, sizeof stack_};
      sigaltstack(&own, nullptr);
    }
  }

  ~CrashGuard() {
    stack_t current;
    const stack_t none = {nullptr, SS_DISABLE, 0};
    if (sigaltstack(nullptr, &current) == 0 && current.ss_sp == stack_) sigaltstack(&none, nullptr);
  }

 private:
  static void install() {
    struct sigaction action = {};
    action.sa_sigaction = handle;
    action.sa_flags = SA_SIGINFO | SA_NODEFER | SA_ONSTACK;  // the handler leaves without returning
    for (int signal : {SIGSEGV, SIGBUS, SIGILL, SIGTRAP, SIGFPE}) {
      struct sigaction current;
      sigaction(signal, nullptr, &current);
      if (current.sa_sigaction == handle) continue;  // a parent got this far before it forked
      earlier_[signal] = current;
      sigaction(signal, &action, nullptr);
    }
  }

  static void handle(int signal, siginfo_t* details, void* context) {
    if (running) running->abandon(describe(signal));
    const struct sigaction& earlier = earlier_[signal];
    if (earlier.sa_flags & SA_SIGINFO) return earlier.sa_sigaction(signal, details, context);
    sigaction(signal, &earlier, nullptr);
    raise(signal);
  }

  static const char* describe(int signal) {
    if (signal == SIGFPE) return "an integer division had no defined result";
    if (signal == SIGILL || signal == SIGTRAP) return "it trapped";
    return "it touched memory that it may not, or overran its stack";
  }

  static inline struct sigaction earlier_[NSIG];
  alignas(64) char stack_[64 << 10];
};

struct GridWorker {
  CrashGuard guard;
  fibers::UserBlock block;
};

inline void run_grid_thread(__ra_running* running, const void* given) {
  const HostGrid& grid = *static_cast<const HostGrid*>(given);
  reinterpret_cast<void (*)(__ra_running*)>(grid.enter)(running);
  reinterpret_cast<void (*)(const void*)>(grid.entry)(&grid.call);
}

inline void run_blocks(HostGrid& grid, uint64_t begin, uint64_t end) {
  thread_local const auto worker = std::make_unique<GridWorker>();
  fibers::UserBlock& block = worker->block;
  std::copy_n(grid.grid, 3, block.grid_size);
  std::copy_n(grid.block, 3, block.block_size);
  for (uint64_t index = begin; index < end && !grid.failed.load(std::memory_order_relaxed); ++index) {
    block.block[0] = index % grid.grid[0];
    block.block[1] = index / grid.grid[0] % grid.grid[1];
    block.block[2] = index / grid.grid[0] / grid.grid[1];
    CrashGuard::running = &block.engine;
    const fibers::Fault fault = block.run(run_grid_thread, &grid);
    CrashGuard::running = nullptr;
    if (fault.what && !grid.failed.exchange(true)) {
      snprintf(grid.fault, sizeof grid.fault, "thread %u of block (%u, %u, %u): %s", fault.thread, block.block[0],
               block.block[1], block.block[2], fault.what);
    }
  }
}

// A host kernel, whose arguments are a HostGrid.
inline void run_grid_task(const void* given, long task) noexcept {
  HostGrid& grid = *static_cast<HostGrid*>(const_cast<void*>(given));
  const auto start = [&](uint64_t number) { return uint64_t(__uint128_t(grid.blocks) * number / grid.tasks); };
  try {
    run_blocks(grid, start(task), start(task + 1));
  } catch (const std::bad_alloc&) {
    CrashGuard::running = nullptr;
    if (!grid.failed.exchange(true)) snprintf(grid.fault, sizeof grid.fault, "a block: there is no memory to run it");
  }
}

// Empties the fault, so that a graph can run the grid again. Returns whether there was one.
inline bool take_failure(HostGrid& grid) { return grid.failed.exchange(false); }

}  // namespace rocarray
