// Stacks for fibers, mapped when first needed and then reused.
#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <vector>

#if defined(__SANITIZE_ADDRESS__)
#include <sanitizer/asan_interface.h>
#endif

namespace fibers {

class Stacks {
public:
    Stacks() = default;
    Stacks(const Stacks&) = delete;
    Stacks& operator=(const Stacks&) = delete;

    ~Stacks() {
        give_all_back();
        for (char* mapping : mappings_) munmap(mapping, GUARD_BYTES + STACK_BYTES);
    }

    // The top of an unused stack, or null if memory has run out.
    char* take() {
        if (taken_ == mappings_.size() && !grow()) return nullptr;
        // Tops a whole number of pages apart would all compete for the same few cache sets.
        size_t stagger = taken_ % 64 * 64;
        return mappings_[taken_++] + GUARD_BYTES + STACK_BYTES - stagger;
    }

    void give_all_back() {
#if defined(__SANITIZE_ADDRESS__)  // a fiber's last frames never return, which is what clears their marks
        for (size_t i = 0; i < taken_; i++) ASAN_UNPOISON_MEMORY_REGION(mappings_[i] + GUARD_BYTES, STACK_BYTES);
#endif
        taken_ = 0;
    }

    size_t mapped() const { return mappings_.size(); }

private:
    static constexpr size_t STACK_BYTES = 256 << 10;  // only the pages that are touched take memory
    static constexpr size_t GUARD_BYTES = 64 << 10;   // a whole number of pages at every page size

    bool grow() {
        void* mapping = mmap(nullptr, GUARD_BYTES + STACK_BYTES, PROT_READ | PROT_WRITE,
                             MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
        if (mapping == MAP_FAILED) return false;
        if (mprotect(mapping, GUARD_BYTES, PROT_NONE) != 0) {
            munmap(mapping, GUARD_BYTES + STACK_BYTES);
            return false;
        }
        mappings_.push_back(static_cast<char*>(mapping));
        return true;
    }

    std::vector<char*> mappings_;
    size_t taken_ = 0;
};

}  // namespace fibers
