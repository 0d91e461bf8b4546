// What a user's kernel on the CPU knows of the engine that runs it. This text goes into the kernel's source.
#pragma once

struct __ra_running {
    unsigned thread[3], block[3], block_size[3], grid_size[3];
    unsigned lane;
    void* dynamic_shared;  // the same for all blocks that one CPU thread ever runs
    void (*block_barrier)(__ra_running*);
    // `lanes` are those to wait for, or 0 for those that come to the same `line` of the source.
    unsigned (*shuffle)(__ra_running*, unsigned value, unsigned source, unsigned lanes, unsigned line);
    unsigned (*ballot)(__ra_running*, bool vote, unsigned lanes, unsigned line);
    void (*abandon)(__ra_running*, const char* why);
};
