// The stand-in roctx. It writes the ranges, as rocprof would see them, to the file that STANDIN_ROCTX_LOG names.
#include <roctracer/roctx.h>

#include <fstream>

#include "calls.h"

namespace {

thread_local int depth = 0;

void log_line(const std::string& line) {
    if (const char* path = getenv("STANDIN_ROCTX_LOG")) std::ofstream(path, std::ios::app) << line + "\n";
}

}  // namespace

int roctxRangePushA(const char* message) {
    NOTE_CALL;
    log_line(std::string("push ") + message);
    return depth++;
}

int roctxRangePop() {
    NOTE_CALL;
    log_line("pop");
    return depth > 0 ? --depth : -1;
}
