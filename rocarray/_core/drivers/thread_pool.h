// The threads that run host kernels.
//
// The pool holds one job at a time, and its whole state is a few atomics. With no lock to inherit and no destructor
// to run, a forked child only has to reset them, and an exiting process can leave the workers asleep.
#pragma once

#include <linux/futex.h>
#include <pthread.h>
#include <signal.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <new>

namespace rocarray {

using Task = void (*)(const void* arguments, long task);

// Lets threads wait for a condition that another thread makes true.
class Signal {
 public:
  template <class Condition>
  void wait_until(Condition condition) {
    if (spin_until(condition)) return;
    ++sleepers_;
    for (int seen = epoch_; !condition(); seen = epoch_) {
      syscall(SYS_futex, &epoch_, FUTEX_WAIT_PRIVATE, seen, nullptr, nullptr, 0);
    }
    --sleepers_;
  }

  // Call after making the condition true.
  void wake(int threads) {
    if (sleepers_ == 0) return;
    ++epoch_;
    syscall(SYS_futex, &epoch_, FUTEX_WAKE_PRIVATE, threads, nullptr, nullptr, 0);
  }

 private:
  // About the cost of sleeping and being woken, and longer than the gap between the kernels of a loop.
  static constexpr std::chrono::microseconds SPIN_TIME{50};

  template <class Condition>
  static bool spin_until(Condition condition) {
    if (condition()) return true;
    const auto deadline = std::chrono::steady_clock::now() + SPIN_TIME;
    do {
      for (int i = 0; i < 16; ++i) {
        if (condition()) return true;
#if defined(__x86_64__)
        __builtin_ia32_pause();
#elif defined(__aarch64__)
        asm volatile("yield");
#endif
      }
    } while (std::chrono::steady_clock::now() < deadline);
    return false;
  }

  std::atomic<int> epoch_{0};
  std::atomic<int> sleepers_{0};
};

class ThreadPool {
 public:
  // Call task(arguments, i) for each i below `count`, on up to `threads` threads, of which the caller is one.
  void run(Task task, const void* arguments, long count, int threads) {
    // While another thread has the pool, work alone: its cores are busy anyway.
    for (long next = 0; next < count; ++next) {
      if (threads > 1 && count - next > 1 && !taken_.exchange(true, std::memory_order_acquire)) {
        share({task, arguments, count}, count - next, threads);
        taken_.store(false, std::memory_order_release);
        return;
      }
      task(arguments, next);
    }
  }

 private:
  struct Job {
    Task task;
    const void* arguments;
    long end;
  };

  void share(const Job& job, long tasks, int threads) {
    const int helpers = static_cast<int>(std::min<long>(tasks, threads)) - 1;
    if (workers_ < helpers) start_workers(helpers);
    job_ = job;
    unfinished_ = tasks;
    unclaimed_ = tasks;
    posted_.wake(helpers);
    work();
    finished_.wait_until([this] { return unfinished_ == 0; });
  }

  // `job_` is read only while holding a claim, which keeps the job from ending. So the caller never has to wait for
  // a worker that wakes too late to get a task.
  void work() {
    for (long left = unclaimed_; left > 0;) {
      if (!unclaimed_.compare_exchange_weak(left, left - 1)) continue;
      job_.task(job_.arguments, job_.end - left);
      if (--unfinished_ == 0) finished_.wake(1);
      left = unclaimed_;
    }
  }

  static void* serve(void* self) {
    auto& pool = *static_cast<ThreadPool*>(self);
    for (;;) {
      pool.posted_.wait_until([&pool] { return pool.unclaimed_ > 0; });
      pool.work();
    }
  }

  // If the system refuses a thread, the job runs on those that there are.
  void start_workers(int wanted) {
    sigset_t blocked, previous;  // signals belong to Python's threads; a fault still has to be reported
    sigfillset(&blocked);
    for (int fault : {SIGSEGV, SIGBUS, SIGFPE, SIGILL}) sigdelset(&blocked, fault);
    pthread_sigmask(SIG_SETMASK, &blocked, &previous);
    for (pthread_t thread; workers_ < wanted && pthread_create(&thread, nullptr, serve, this) == 0; ++workers_) {
      pthread_setname_np(thread, "rocarray");
      pthread_detach(thread);
    }
    pthread_sigmask(SIG_SETMASK, &previous, nullptr);
  }

  std::atomic<bool> taken_{false};
  int workers_ = 0;
  Job job_{};
  alignas(64) std::atomic<long> unclaimed_{0};
  Signal posted_;
  alignas(64) std::atomic<long> unfinished_{0};
  Signal finished_;
};

// Set up as the module loads. A static inside `run_tasks` would have a guard, which a child could inherit locked.
static ThreadPool pool;
static const bool resets_in_child = pthread_atfork(nullptr, nullptr, [] { new (&pool) ThreadPool; }) == 0;

static void run_tasks(Task task, const void* arguments, long count, int threads) {
  pool.run(task, arguments, count, resets_in_child ? threads : 1);
}

}  // namespace rocarray
