// Switching between stacks. ucontext does the same job, with a system call in every switch.
#pragma once

#include <stdint.h>
#include <string.h>

// Saves the running context in *from and resumes `to`. Returns when something resumes *from.
extern "C" __attribute__((visibility("hidden"))) void rocarray_fiber_switch(void** from, void* to);
extern "C" __attribute__((visibility("hidden"))) void rocarray_fiber_start();

// A context is a stack pointer, with the callee-saved registers on top of the stack. The floating-point control
// registers are shared. The section is a COMDAT group, so any number of source files may include this one.
asm(R"(
    .pushsection .text.rocarray_fiber_switch,"axG",%progbits,rocarray_fiber_switch,comdat
    .weak rocarray_fiber_switch, rocarray_fiber_start
    .hidden rocarray_fiber_switch, rocarray_fiber_start
    .type rocarray_fiber_switch, %function
    .type rocarray_fiber_start, %function
    .p2align 4
)"
#if defined(__x86_64__)
    R"(
rocarray_fiber_switch:
    push %rbp
    push %rbx
    push %r12
    push %r13
    push %r14
    push %r15
    mov %rsp, (%rdi)
    mov %rsi, %rsp
    pop %r15
    pop %r14
    pop %r13
    pop %r12
    pop %rbx
    pop %rbp
    ret
rocarray_fiber_start:
    .cfi_startproc
    .cfi_undefined rip
    mov %r14, %rdi
    call *%r15
    ud2
    .cfi_endproc
)"
#elif defined(__aarch64__)
    R"(
rocarray_fiber_switch:
    sub sp, sp, #160
    stp x19, x20, [sp, #0]
    stp x21, x22, [sp, #16]
    stp x23, x24, [sp, #32]
    stp x25, x26, [sp, #48]
    stp x27, x28, [sp, #64]
    stp x29, x30, [sp, #80]
    stp d8, d9, [sp, #96]
    stp d10, d11, [sp, #112]
    stp d12, d13, [sp, #128]
    stp d14, d15, [sp, #144]
    mov x9, sp
    str x9, [x0]
    mov sp, x1
    ldp x19, x20, [sp, #0]
    ldp x21, x22, [sp, #16]
    ldp x23, x24, [sp, #32]
    ldp x25, x26, [sp, #48]
    ldp x27, x28, [sp, #64]
    ldp x29, x30, [sp, #80]
    ldp d8, d9, [sp, #96]
    ldp d10, d11, [sp, #112]
    ldp d12, d13, [sp, #128]
    ldp d14, d15, [sp, #144]
    add sp, sp, #160
    ret
rocarray_fiber_start:
    .cfi_startproc
    .cfi_undefined x30
    mov x0, x20
    blr x19
    brk #0
    .cfi_endproc
)"
#else
#error "fibers need x86-64 or AArch64"
#endif
    ".popsection");

namespace fibers {

// A context that calls entry(argument) on the stack that ends at `top`, a multiple of 16. `entry` must not return.
inline void* new_context(char* top, void (*entry)(void*), void* argument) {
#if defined(__x86_64__)
    constexpr int WORDS = 7, RETURN_ADDRESS = 6;
#else
    constexpr int WORDS = 20, RETURN_ADDRESS = 11;
#endif
    uintptr_t* frame = reinterpret_cast<uintptr_t*>(top) - WORDS;
    memset(frame, 0, WORDS * sizeof *frame);
    frame[0] = reinterpret_cast<uintptr_t>(entry);
    frame[1] = reinterpret_cast<uintptr_t>(argument);
    frame[RETURN_ADDRESS] = reinterpret_cast<uintptr_t>(rocarray_fiber_start);
    return frame;
}

}  // namespace fibers
