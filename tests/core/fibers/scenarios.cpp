// Blocks for the fiber engine to run. Usage: scenarios NAME THREADS WAVE_SIZE DESCENDING ALL_MUST_REACH
// Prints the fault or "ok", the number of stacks mapped, and then each thread's result.
#include <cstdio>
#include <cstdlib>
#include <map>
#include <string>

#include "rocarray/_core/fibers/block.h"

namespace {

fibers::Block block;
std::vector<long> results, shared;
long clock_ticks = 0;

using Scenario = long (*)(unsigned thread);

// Many live values of both kinds, so that the compiler keeps some in every callee-saved register.
template <int... I>
long hold_registers(unsigned thread) {
    volatile long seed = thread;
    return [](auto... values) {
        block.block_barrier(nullptr);
        return (long(values) + ...);
    }(seed * I..., double(seed + I)...);
}

const std::map<std::string, Scenario> SCENARIOS = {
    {"turns", [](unsigned) { return clock_ticks++; }},
    {"turns_after_wave_barrier", [](unsigned) {
         block.wave_barrier(nullptr);
         return long(std::count(results.begin(), results.end(), -1));
     }},
    {"rotate", [](unsigned thread) {
         long value = thread;
         for (int step = 0; step < 3; step++) {
             shared[thread] = value;
             block.block_barrier(&shared);
             value = shared[(thread + 1) % shared.size()];
             block.block_barrier(&results);
         }
         return value;
     }},
    {"wave_sum", [](unsigned thread) {
         long sum = thread;
         for (unsigned step = block.wave_size() / 2; step; step /= 2)
             sum += block.shuffle(sum, block.lane_index() + step, nullptr);
         return sum;
     }},
    {"ballot", [](unsigned thread) { return long(block.ballot(thread % 3 == 0, nullptr) >> 1); }},
    {"registers", hold_registers<1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12>},
    {"early_exit", [](unsigned thread) {
         if (thread == 5) return 0L;
         block.block_barrier(nullptr);
         return 1L;
     }},
    {"two_barriers", [](unsigned thread) {
         block.block_barrier(thread < block.wave_size() ? &shared : &results);
         return 0L;
     }},
    {"deadlock", [](unsigned thread) {
         thread % 2 ? block.block_barrier(nullptr) : block.wave_barrier(nullptr);
         return 0L;
     }},
    {"abandon", [](unsigned thread) {
         block.block_barrier(nullptr);
         if (thread == 5) block.abandon("gave up");
         return 0L;
     }},
};

void body(const void* scenario) {
    unsigned thread = block.thread_index();
    results[thread] = (*static_cast<const Scenario*>(scenario))(thread);
}

}  // namespace

int main(int, char** words) {
    unsigned threads = atoi(words[2]);
    fibers::BlockPlan plan = {body, &SCENARIOS.at(words[1]), threads, unsigned(atoi(words[3])), bool(atoi(words[4])),
                              bool(atoi(words[5]))};
    fibers::Fault fault;
    for (int repeat = 0; repeat < 2; repeat++) {  // the second run inherits whatever the first left behind
        results.assign(threads, -1);
        shared.assign(threads, -1);
        clock_ticks = 0;
        fault = block.run(plan);
    }
    printf("%s\n%zu\n", fault.what ? fault.what : "ok", block.stacks_mapped());
    for (long result : results) printf("%ld\n", result);
}
