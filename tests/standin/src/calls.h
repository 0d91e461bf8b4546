// Notes which functions of the stand-in have been called, in a file that all processes of a test run share.
#pragma once

#include <fcntl.h>
#include <unistd.h>

#include <cstdlib>
#include <string>

namespace standin {

inline bool note_call(const char* name) {
    const char* path = getenv("STANDIN_CALL_LOG");
    int file = path ? open(path, O_WRONLY | O_APPEND | O_CLOEXEC) : -1;
    if (file < 0) return false;
    std::string line = std::string(name) + "\n";
    bool written = write(file, line.data(), line.size()) > 0;
    close(file);
    return written;
}

}  // namespace standin

#define NOTE_CALL [[maybe_unused]] static const bool noted = standin::note_call(__func__)
