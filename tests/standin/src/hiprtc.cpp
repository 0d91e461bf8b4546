// The stand-in hipRTC: HIP source in, a shared library for the host out.
//
// The source is preprocessed behind shim.h, rewritten where a macro cannot do the job, given an entry for each kernel,
// and compiled by the system's compiler, which ignores the GPU's attributes.
#include <dlfcn.h>
#include <hip/hiprtc.h>
#include <spawn.h>
#include <sys/wait.h>

#include <cstring>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <vector>

#include "calls.h"
#include "rewrite.h"

using Words = std::vector<std::string>;
using standin::NOWHERE;
using std::filesystem::path;

struct _hiprtcProgram {
    std::string source, log, code;
    Words expressions, lowered;
};

namespace {

struct Failure {
    hiprtcResult status;
    std::string log;
};

struct Options {
    std::string architecture;
    Words preprocessor;
};

bool starts_with(const std::string& text, const char* start) { return text.rfind(start, 0) == 0; }

// Options that the real compiler takes, and that change nothing here.
bool is_ignored(const std::string& option) {
    for (const char* start : {"-O", "-W", "-f", "-m", "-std=", "-nogpuinc", "-Xclang", "-no-enable-noundef-analysis"})
        if (starts_with(option, start)) return true;
    return false;
}

Options read_options(const Words& words) {
    Options options;
    bool builtin_header = true;
    for (const std::string& word : words) {
        if (starts_with(word, "--offload-arch=") || starts_with(word, "--gpu-architecture="))
            options.architecture = word.substr(word.find('=') + 1);
        else if (word == "--hiprtc-no-builtin-header" && STANDIN_RELEASE > 5)
            builtin_header = false;
        else if (starts_with(word, "-D"))
            options.preprocessor.push_back(word);
        else if (!is_ignored(word))
            throw Failure{HIPRTC_ERROR_COMPILATION, "error: unsupported option '" + word + "'\n"};
    }
    const std::string& target = options.architecture;
    if (!starts_with(target, "gfx") || target.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789:+-") != NOWHERE)
        throw Failure{HIPRTC_ERROR_COMPILATION, "error: invalid target ID '" + target + "'\n"};
    if (builtin_header) options.preprocessor.push_back("-DSTANDIN_BUILTIN_HEADER");
    return options;
}

std::string read_file(const path& file) {
    std::ostringstream text;
    text << std::ifstream(file, std::ios::binary).rdbuf();
    return text.str();
}

struct Workspace {
    path folder;

    Workspace() {
        std::string pattern = std::filesystem::temp_directory_path() / "standin-XXXXXX";
        if (!mkdtemp(pattern.data())) throw Failure{HIPRTC_ERROR_INTERNAL_ERROR, strerror(errno)};
        folder = pattern;
    }

    ~Workspace() {
        std::error_code ignored;
        std::filesystem::remove_all(folder, ignored);
    }

    // Tests change PATH and CXX to hide the host driver's compiler, so these are as they were at the build.
    void run_compiler(Words words) const {
        words.insert(words.begin(), {STANDIN_COMPILER, "-std=c++17", "-nostdinc", "-fdiagnostics-color=never"});
        std::vector<char*> command;
        for (std::string& word : words) command.push_back(word.data());
        command.push_back(nullptr);
        std::string search = "PATH=" STANDIN_COMPILER_PATH, temporary = "TMPDIR=" + folder.string();
        char* environment[] = {search.data(), temporary.data(), nullptr};
        path log = folder / "log";
        posix_spawn_file_actions_t actions;
        posix_spawn_file_actions_init(&actions);
        posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, log.c_str(), O_WRONLY | O_CREAT | O_TRUNC, 0600);
        pid_t child;
        int error = posix_spawn(&child, command[0], &actions, nullptr, command.data(), environment);
        posix_spawn_file_actions_destroy(&actions);
        if (error) throw Failure{HIPRTC_ERROR_INTERNAL_ERROR, strerror(error)};
        int status = -1;
        while (waitpid(child, &status, 0) < 0 && errno == EINTR) continue;
        if (status != 0) throw Failure{HIPRTC_ERROR_COMPILATION, read_file(log)};
    }
};

std::string compile(const _hiprtcProgram& program, const Options& options) {
    Dl_info self;
    dladdr(reinterpret_cast<void*>(&compile), &self);
    path libraries = std::filesystem::canonical(self.dli_fname).parent_path();
    Workspace workspace;
    path source = workspace.folder / "kernel.cpp", expanded = workspace.folder / "kernel.ii";
    path output = workspace.folder / "kernel.so";
    std::ofstream(source) << program.source;

    Words preprocess = {"-E", "-include", libraries / "../include/shim.h", source, "-o", expanded};
    preprocess.insert(preprocess.end(), options.preprocessor.begin(), options.preprocessor.end());
    workspace.run_compiler(preprocess);
    std::string rewritten = standin::Rewriter(read_file(expanded)).rewrite(options.architecture, program.expressions);
    std::ofstream(expanded) << rewritten;

    // -Og compiles nearly as fast as -O0. Higher levels may duplicate a barrier, giving it two return addresses.
    workspace.run_compiler({"-Og", "-pipe", "-shared", "-fPIC", "-nostdlib", "-fvisibility-inlines-hidden",
                            "-fsigned-char", "-fno-gnu-unique", "-fno-semantic-interposition", "-Wl,-Bsymbolic",
                            "-fno-exceptions", "-fno-rtti", "-fno-asynchronous-unwind-tables", "-fno-stack-protector",
                            "-fno-math-errno", "-ffp-contract=off", "-fno-use-linker-plugin",
                            "-fsanitize=alignment", "-fsanitize-undefined-trap-on-error",
                            "-Wno-attributes", "-Werror=return-type", "-Wl,--no-as-needed,-z,norelro,--build-id=none",
                            expanded, libraries / STANDIN_RUNTIME, "-o", output});
    return read_file(output);
}

}  // namespace

const char* hiprtcGetErrorString(hiprtcResult status) {
    NOTE_CALL;
    switch (status) {
        case HIPRTC_SUCCESS: return "HIPRTC_SUCCESS";
        case HIPRTC_ERROR_COMPILATION: return "HIPRTC_ERROR_COMPILATION";
        case HIPRTC_ERROR_INVALID_INPUT: return "HIPRTC_ERROR_INVALID_INPUT";
        case HIPRTC_ERROR_INVALID_PROGRAM: return "HIPRTC_ERROR_INVALID_PROGRAM";
        default: return "HIPRTC_ERROR_INTERNAL_ERROR";
    }
}

hiprtcResult hiprtcCreateProgram(hiprtcProgram* program, const char* source, const char*, int headers,
                                 const char* const*, const char* const*) {
    NOTE_CALL;
    if (!program || !source || headers != 0) return HIPRTC_ERROR_INVALID_INPUT;
    *program = new _hiprtcProgram{source};
    return HIPRTC_SUCCESS;
}

hiprtcResult hiprtcDestroyProgram(hiprtcProgram* program) {
    NOTE_CALL;
    if (!program || !*program) return HIPRTC_ERROR_INVALID_PROGRAM;
    delete *program;
    return HIPRTC_SUCCESS;
}

hiprtcResult hiprtcCompileProgram(hiprtcProgram program, int count, const char* const* options) {
    NOTE_CALL;
    if (!program) return HIPRTC_ERROR_INVALID_PROGRAM;
    try {
        program->code = compile(*program, read_options(Words(options, options + count)));
        for (size_t number = 0; number < program->expressions.size(); number++)
            program->lowered.push_back(standin::lowered_name(number));
        return HIPRTC_SUCCESS;
    } catch (const Failure& failure) {
        program->log = failure.log;
        return failure.status;
    }
}

hiprtcResult hiprtcAddNameExpression(hiprtcProgram program, const char* expression) {
    NOTE_CALL;
    if (!program || !expression) return HIPRTC_ERROR_INVALID_INPUT;
    if (!program->code.empty()) return HIPRTC_ERROR_NO_NAME_EXPRESSIONS_AFTER_COMPILATION;
    program->expressions.push_back(expression);
    return HIPRTC_SUCCESS;
}

hiprtcResult hiprtcGetLoweredName(hiprtcProgram program, const char* expression, const char** name) {
    NOTE_CALL;
    const Words& known = program->expressions;
    size_t number = std::find(known.begin(), known.end(), expression) - known.begin();
    if (number >= program->lowered.size()) return HIPRTC_ERROR_NAME_EXPRESSION_NOT_VALID;
    *name = program->lowered[number].c_str();
    return HIPRTC_SUCCESS;
}

// As in ROCm, and unlike NVRTC, the log has no terminating zero.
hiprtcResult hiprtcGetProgramLogSize(hiprtcProgram program, size_t* nbytes) {
    NOTE_CALL;
    *nbytes = program->log.size();
    return HIPRTC_SUCCESS;
}

hiprtcResult hiprtcGetProgramLog(hiprtcProgram program, char* log) {
    NOTE_CALL;
    program->log.copy(log, NOWHERE);
    return HIPRTC_SUCCESS;
}

hiprtcResult hiprtcGetCodeSize(hiprtcProgram program, size_t* nbytes) {
    NOTE_CALL;
    *nbytes = program->code.size();
    return HIPRTC_SUCCESS;
}

hiprtcResult hiprtcGetCode(hiprtcProgram program, char* code) {
    NOTE_CALL;
    program->code.copy(code, NOWHERE);
    return HIPRTC_SUCCESS;
}
