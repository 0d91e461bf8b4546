// Runs blocks of a user's kernel on the CPU, in warps of 32 lanes. Each CPU thread needs one, for as long as it lives.
#pragma once

#include <memory>

#include "block.h"
#include "running.h"

namespace fibers {

class UserBlock : public __ra_running {
public:
    static constexpr unsigned WARP_SIZE = 32;
    static constexpr size_t DYNAMIC_SHARED_BYTES = 256 << 10;

    // One GPU thread. It must pass `running` to __ra::enter before it calls the kernel.
    using Entry = void (*)(__ra_running* running, const void* arguments);

    UserBlock() : __ra_running{} {
        dynamic_shared = shared_.get();
        block_barrier = [](__ra_running* running) { of(running).wait_for_block(); };
        shuffle = [](__ra_running* running, unsigned value, unsigned source, unsigned lanes, unsigned line) {
            return of(running).meet(lanes, line, [=](Block& engine) { return engine.shuffle(value, source, nullptr); });
        };
        ballot = [](__ra_running* running, bool vote, unsigned lanes, unsigned line) {
            return of(running).meet(lanes, line, [=](Block& engine) { return engine.ballot(vote, nullptr); });
        };
        abandon = [](__ra_running* running, const char* why) { of(running).engine.abandon(why); };
    }

    // Runs the block that `block`, `block_size` and `grid_size` describe.
    Fault run(Entry entry, const void* arguments) {
        entry_ = entry;
        arguments_ = arguments;
        return engine.run({run_thread, this, block_size[0] * block_size[1] * block_size[2], WARP_SIZE, false, false});
    }

    Block engine;

private:
    struct alignas(1024) Shared {
        char bytes[DYNAMIC_SHARED_BYTES];
    };

    static UserBlock& of(__ra_running* running) { return *static_cast<UserBlock*>(running); }

    static void run_thread(const void* block) {
        UserBlock& self = *static_cast<UserBlock*>(const_cast<void*>(block));
        self.note_thread();
        self.entry_(&self, self.arguments_);
    }

    void note_thread() {
        const unsigned index = engine.thread_index();
        const unsigned row = index < block_size[0] ? 0 : index / block_size[0];
        lane = index % WARP_SIZE;
        thread[0] = index - row * block_size[0];
        thread[2] = row < block_size[1] ? 0 : row / block_size[1];
        thread[1] = row - thread[2] * block_size[1];
    }

    void wait_for_block() {
        engine.allow_divergence();
        engine.block_barrier(nullptr);
        note_thread();
    }

    template <class Exchange> unsigned meet(unsigned lanes, unsigned line, Exchange exchange) {
        engine.expect(lanes, line);
        const unsigned result = exchange(engine);
        note_thread();
        return result;
    }

    std::unique_ptr<Shared> shared_{new Shared};
    Entry entry_ = nullptr;
    const void* arguments_ = nullptr;
};

}  // namespace fibers
