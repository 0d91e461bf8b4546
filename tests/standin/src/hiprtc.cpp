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

using Words = std::vector<std::string>;
using std::filesystem::path;

struct _hiprtcProgram {
    std::string source, log, code;
};

namespace {

constexpr size_t NOWHERE = std::string::npos;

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
    for (const char* start : {"-O", "-W", "-f", "-m", "-std=", "-nogpuinc"})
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

size_t after_parentheses(const std::string& text, size_t open) {
    size_t at = open;
    for (int depth = 0; at < text.size() && (depth += (text[at] == '(') - (text[at] == ')')) > 0;) at++;
    return std::min(at + 1, text.size());
}

bool is_name_part(char letter) { return isalnum(static_cast<unsigned char>(letter)) || letter == '_'; }

size_t find_word(const std::string& text, const std::string& word, size_t from = 0) {
    for (size_t at = text.find(word, from); at != NOWHERE; at = text.find(word, at + 1))
        if ((at == 0 || !is_name_part(text[at - 1])) && !is_name_part(text[at + word.size()])) return at;
    return NOWHERE;
}

// The entry for the kernel whose `global` attribute begins at `at`, or nothing if this only declares it.
std::string kernel_entry(const std::string& text, size_t at) {
    size_t start = text.find_last_of(";}", at) + 1, open;
    std::string name;
    do {  // the name is the first word that parentheses follow, attributes aside
        if ((open = text.find('(', at)) == NOWHERE) return "";
        size_t end = text.find_last_not_of(" \t\n", open - 1) + 1, begin = end;
        while (is_name_part(text[begin - 1])) begin--;
        name = text.substr(begin, end - begin);
        at = after_parentheses(text, open);
    } while (name == "__attribute__");
    size_t body = text.find_first_of(";{", at);
    if (body == NOWHERE || text[body] == ';') return "";
    std::string head = text.substr(start, open - start), bound = "1024";
    if (size_t limits = head.find("amdgpu_flat_work_group_size"); limits != NOWHERE) {
        limits = head.find('(', limits);
        bound = head.substr(limits, after_parentheses(head, limits) - limits);  // the comma operator picks the upper
    }
    std::string entry = "standin::Entry<" + name + ">::";
    return "const standin::KernelEntry standin_kernel_" + name + " = {" + entry + "run_thread, " + entry +
           "parameters, " + bound + "};\n";
}

std::string rewrite(std::string text, const std::string& architecture) {
    const std::string exported = R"(extern "C" __attribute__((visibility("default"))) )";
    std::string ending = "\n";
    for (size_t at = 0, end; (at = text.find("__attribute__((", at)) != NOWHERE; at = end) {
        end = after_parentheses(text, text.find('(', at));
        std::string attributes = text.substr(at, end - at);
        if (find_word(attributes, "global") != NOWHERE)
            if (std::string entry = kernel_entry(text, at); !entry.empty()) ending += exported + entry;
        if (find_word(attributes, "shared") != NOWHERE) text.insert(end, " static");
    }
    for (size_t at = 0; (at = text.find("\"+v\"", at)) != NOWHERE;) text[at + 2] = 'm';  // a vector register
    ending += R"(extern "C" __attribute__((visibility("hidden"))) char __bss_start[], _end[];)" "\n";
    ending += exported + "char* const standin_shared_bounds[] = {__bss_start, _end};\n";
    ending += exported + "const char standin_architecture[] = \"" + architecture + "\";\n";
    return text + ending;
}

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
    std::string rewritten = rewrite(read_file(expanded), options.architecture);
    std::ofstream(expanded) << rewritten;

    // -Og compiles nearly as fast as -O0. Higher levels may duplicate a barrier, giving it two return addresses.
    workspace.run_compiler({"-Og", "-pipe", "-shared", "-fPIC", "-nostdlib", "-fvisibility=hidden", "-fsigned-char",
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
        return HIPRTC_SUCCESS;
    } catch (const Failure& failure) {
        program->log = failure.log;
        return failure.status;
    }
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
