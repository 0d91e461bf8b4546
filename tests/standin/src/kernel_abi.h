// What a compiled kernel and the stand-in runtime know of each other. It includes nothing, for the compile time.
#pragma once

namespace standin {

struct Parameter {
    unsigned size, alignment;
};

// A code object is a shared library with one of these, named standin_kernel_<name>, for each kernel.
struct KernelEntry {
    void (*run_thread)(const void* parameter_addresses);
    const Parameter* parameters;  // ends with a size of 0
    unsigned max_threads;
};

}  // namespace standin

extern "C" {
unsigned standin_thread_id(int axis);
unsigned standin_block_id(int axis);
unsigned standin_block_size(int axis);
unsigned standin_grid_size(int axis);  // in threads
unsigned standin_lane();
unsigned long long standin_ticks();
void* standin_dynamic_shared();
void standin_expect(unsigned long long lanes, unsigned line);  // as fibers::Block::expect
// Each tells barriers apart by its return address.
void standin_block_barrier();
void standin_wave_barrier();
int standin_permute(int byte_address, int value);
unsigned long long standin_ballot(bool vote);
}
