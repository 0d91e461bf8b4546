// Runs one block of GPU threads on the calling CPU thread.
//
// A GPU thread runs until it ends or has to wait, and a wave runs as far as it can before the next one starts. That
// is as far from lockstep as a GPU may go, so a missing barrier shows under one thread order or the other.
// A thread that ends leaves its stack to the next: a kernel without barriers needs one stack and no switches.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "context.h"
#include "divergence.h"
#include "stacks.h"

namespace fibers {

constexpr unsigned MAX_WAVE_SIZE = 64;

struct BlockPlan {
    void (*body)(const void* arguments);  // one GPU thread
    const void* arguments;
    unsigned threads;
    unsigned wave_size;   // a power of two, up to MAX_WAVE_SIZE
    bool descending;      // the order in which threads take turns
    bool all_must_reach;  // whether it is a fault to end while others wait; hardware just stops counting such a thread
};

struct Fault {
    const char* what;  // null if the block ran to its end
    unsigned thread;
};

class Block {
public:
    Fault run(const BlockPlan& plan) {
        plan_ = plan;
        fault_ = {};
        may_diverge_ = false;
        if (plan.threads == 0) return fault_;
        threads_.resize(plan.threads);
        for (Thread& thread : threads_) thread.state = NEW;
        stacks_.give_all_back();
        enter_first_wave();
        advance();
        if (void* context = current_context()) rocarray_fiber_switch(&caller_, context);
        return fault_;
    }

    size_t stacks_mapped() const { return stacks_.mapped(); }

    // The rest is for the running GPU thread. `site` tells one barrier from another; it may always be null.

    unsigned thread_index() const { return current_; }
    unsigned lane_index() const { return current_ - wave_begin_; }
    unsigned wave_size() const { return plan_.wave_size; }

    // For the rest of the block, threads may end early and lanes may part ways, as on hardware.
    void allow_divergence() {
        if (!may_diverge_) std::fill_n(meetings_, plan_.wave_size, Meeting{});
        may_diverge_ = true;
    }

    // Allows divergence, and says which lanes this one's next shuffle, ballot or wave barrier is with. See Meeting.
    void expect(uint64_t lanes, unsigned line) {
        allow_divergence();
        Meeting& meeting = meetings_[lane_index()];
        meeting.named = lanes;
        meeting.previous_line = meeting.line;
        meeting.line = line;
    }

    void block_barrier(const void* site) { wait(AT_BLOCK_BARRIER, site); }
    void wave_barrier(const void* site) { exchange(0, ALL_LANES, site); }

    // The value that lane `source` passes to the same call, or 0 if there is no such lane or it takes no part.
    uint64_t shuffle(uint64_t value, unsigned source, const void* site) {
        exchange(value, uint64_t(1) << source % MAX_WAVE_SIZE, site);
        return source < plan_.wave_size ? exchanged_[source] : 0;
    }

    // A bit for each lane that passes true.
    uint64_t ballot(bool vote, const void* site) {
        exchange(vote, ALL_LANES, site);
        uint64_t votes = 0;
        for (unsigned lane = 0; lane < plan_.wave_size; lane++) votes |= (exchanged_[lane] & 1) << lane;
        return votes;
    }

    // Ends the whole block with a fault. No stack is unwound, so a signal handler may call this.
    [[noreturn]] void abandon(const char* what) {
        fault_ = {what, current_};
        leave_for(caller_);
    }

private:
    static constexpr uint64_t ALL_LANES = ~uint64_t(0);

    enum State { NEW, READY, AT_WAVE_BARRIER, AT_BLOCK_BARRIER, ENDED };

    struct Thread {
        State state;
        const void* site;
        void* context;
    };

    static void run_threads(void* block) {
        Block& self = *static_cast<Block*>(block);
        do {
            self.plan_.body(self.plan_.arguments);
            self.threads_[self.current_].state = ENDED;
            if (!self.advance()) leave_for(self.caller_);
        } while (self.threads_[self.current_].state == NEW);
        leave_for(self.threads_[self.current_].context);
    }

    [[noreturn]] static void leave_for(void* context) {
        void* discarded;
        rocarray_fiber_switch(&discarded, context);
        __builtin_unreachable();
    }

    void exchange(uint64_t value, uint64_t sources, const void* site) {
        offered_[lane_index()] = value;
        meetings_[lane_index()].site = site;
        meetings_[lane_index()].sources = sources;
        wait(AT_WAVE_BARRIER, site);
    }

    void wait(State state, const void* site) {
        Thread& thread = threads_[current_];
        thread.state = state;
        thread.site = site;
        advance();
        if (&thread == &threads_[current_]) return;
        void* next = current_context();
        rocarray_fiber_switch(&thread.context, next ? next : caller_);
    }

    // Null, with the fault set, if the thread needs a stack and there is none.
    void* current_context() {
        if (threads_[current_].state != NEW) return threads_[current_].context;
        if (char* top = stacks_.take()) return new_context(top, run_threads, this);
        fault_ = {"there is no memory for a thread's stack", current_};
        return nullptr;
    }

    // Makes the next thread that can run the current one. Returns false when all have ended.
    bool advance() {
        for (;;) {
            while (turn_ < wave_end_ - wave_begin_) {
                current_ = plan_.descending ? wave_end_ - 1 - turn_ : wave_begin_ + turn_;
                turn_++;
                if (threads_[current_].state <= READY) return true;
            }
            if (!release_wave() && !enter_next_wave() && !release_block()) return false;
        }
    }

    void enter_wave(unsigned begin) {
        wave_begin_ = begin;
        wave_end_ = std::min(begin + plan_.wave_size, plan_.threads);
        turn_ = 0;
        if (may_diverge_) std::fill_n(meetings_, plan_.wave_size, Meeting{});
    }

    void enter_first_wave() { enter_wave(plan_.descending ? (plan_.threads - 1) & -plan_.wave_size : 0); }

    bool enter_next_wave() {
        if (plan_.descending ? wave_begin_ == 0 : wave_end_ == plan_.threads) return false;
        enter_wave(plan_.descending ? wave_begin_ - plan_.wave_size : wave_end_);
        return true;
    }

    bool release_wave() {
        if (!(may_diverge_ ? release_some_lanes() : release(wave_begin_, wave_end_, AT_WAVE_BARRIER))) return false;
        // A copy, because an early lane offers its next value before a late one has read this one.
        for (unsigned lane = 0; lane < plan_.wave_size; lane++) {
            bool present = wave_begin_ + lane < wave_end_ && threads_[wave_begin_ + lane].state == READY;
            exchanged_[lane] = present ? offered_[lane] : 0;
        }
        turn_ = 0;
        return true;
    }

    bool release_some_lanes() {
        uint64_t waiting = 0, alive = 0;
        for (unsigned lane = 0; lane < wave_end_ - wave_begin_; lane++) {
            const State state = threads_[wave_begin_ + lane].state;
            waiting |= uint64_t(state == AT_WAVE_BARRIER) << lane;
            alive |= uint64_t(state != ENDED) << lane;
        }
        for (uint64_t lanes = Divergence(meetings_, waiting, alive).lanes_to_release(); lanes; lanes &= lanes - 1)
            threads_[wave_begin_ + __builtin_ctzll(lanes)].state = READY;
        return waiting;
    }

    bool release_block() {
        if (!release(0, plan_.threads, AT_BLOCK_BARRIER)) return false;
        enter_first_wave();
        return true;
    }

    // Lets threads, none of which can run, past a kind of barrier. Returns false if none waits at one.
    bool release(unsigned begin, unsigned end, State barrier) {
        unsigned first = begin;
        while (first < end && threads_[first].state != barrier) first++;
        if (first == end) return false;
        for (unsigned index = begin; index < end; index++) {
            Thread& thread = threads_[index];
            if (const char* what = objection(thread, barrier, threads_[first].site)) {
                current_ = index;
                abandon(what);
            }
            if (thread.state == barrier) thread.state = READY;
        }
        return true;
    }

    const char* objection(const Thread& thread, State barrier, const void* site) const {
        if (may_diverge_) return nullptr;
        if (thread.state == ENDED)
            return plan_.all_must_reach ? "a thread ended while others wait at a barrier or shuffle" : nullptr;
        if (thread.state != barrier) return "deadlock: part of a wave waits at a shuffle, and part at a block barrier";
        return thread.site == site ? nullptr : "threads wait at different barriers or shuffles";
    }

    BlockPlan plan_{};
    Fault fault_{};
    Stacks stacks_;
    std::vector<Thread> threads_;
    void* caller_ = nullptr;
    unsigned current_ = 0;
    unsigned wave_begin_ = 0, wave_end_ = 0;
    unsigned turn_ = 0;  // how many of the wave's lanes have had their turn in this round
    uint64_t offered_[MAX_WAVE_SIZE] = {}, exchanged_[MAX_WAVE_SIZE] = {};
    bool may_diverge_ = false;
    Meeting meetings_[MAX_WAVE_SIZE] = {};
};

}  // namespace fibers
