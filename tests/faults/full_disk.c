// Preloaded, this makes every write to a file under the folder in $FULL_FOLDER fail as it does on a full disk.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <limits.h>
#include <linux/fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

static int fill(int descriptor, int writing) {
    const char* folder = getenv("FULL_FOLDER");
    char link[64], path[PATH_MAX] = "";
    snprintf(link, sizeof link, "/proc/self/fd/%d", descriptor);
    if (descriptor < 0 || !writing || !folder || readlink(link, path, sizeof path - 1) < 0) return descriptor;
    if (strncmp(path, folder, strlen(folder)) == 0) {
        int full = syscall(SYS_openat, AT_FDCWD, "/dev/full", O_RDWR);
        dup2(full, descriptor);
        close(full);
    }
    return descriptor;
}

int openat64(int folder, const char* path, int flags, int mode) {
    return fill(syscall(SYS_openat, folder, path, flags, mode), flags & O_ACCMODE);
}

int open64(const char* path, int flags, int mode) { return openat64(AT_FDCWD, path, flags, mode); }
int open(const char* path, int flags, int mode) { return open64(path, flags, mode); }

FILE* fopen64(const char* path, const char* mode) {
    FILE* file = ((FILE* (*)(const char*, const char*))dlsym(RTLD_NEXT, "fopen64"))(path, mode);
    if (file) fill(fileno(file), *mode != 'r');
    return file;
}

FILE* fopen(const char* path, const char* mode) { return fopen64(path, mode); }
