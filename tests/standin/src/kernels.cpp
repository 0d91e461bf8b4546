// Modules and launches: a grid's blocks run one after another on the package's fiber engine.
#include <dlfcn.h>
#include <elf.h>
#include <link.h>
#include <signal.h>

#include <chrono>
#include <cstring>
#include <filesystem>

#include "kernel_abi.h"
#include "rocarray/_core/fibers/block.h"
#include "runtime.h"

namespace standin {
namespace {

constexpr size_t MAX_ARGUMENT_BYTES = 4096;

struct Variable {
    char* begin;
    size_t nbytes;
};

struct Module {
    Device* device;
    void* library;
    std::vector<Variable> shared;
    std::map<std::string, Variable> globals;
};

struct Function {
    Module module;
    std::string name;
    const KernelEntry* entry;
    unsigned launches = 0;
};

struct alignas(64) ArgumentChunk {
    char bytes[64];
};

struct Launch {
    std::shared_ptr<Function> function;
    unsigned grid[3], block[3], shared_bytes;
    std::vector<ArgumentChunk> arguments;
    std::vector<size_t> offsets;
};

auto& modules() { return immortal<Handles<hipModule_t, Module>>(); }
auto& functions() { return immortal<Handles<hipFunction_t, Function>>(); }

// The block that is running. The runtime's lock is held meanwhile.
fibers::Block& engine = *new fibers::Block;
const Launch* running = nullptr;
pthread_t running_on;
unsigned block_id[3];
const void* faulting_address;
constexpr size_t SHARED_MARGIN = 256;
alignas(1024) char dynamic_shared[MAX_SHARED_BYTES + SHARED_MARGIN];

constexpr int FAULT_SIGNALS[] = {SIGSEGV, SIGBUS, SIGILL, SIGTRAP, SIGFPE};
struct sigaction earlier_actions[NSIG];
constexpr char BAD_ADDRESS[] = "touched ";

void on_signal(int signal, siginfo_t* details, void* context) {
    if (!running || !pthread_equal(running_on, pthread_self())) {
        const struct sigaction& earlier = earlier_actions[signal];  // not a kernel's doing
        if (earlier.sa_flags & SA_SIGINFO) return earlier.sa_sigaction(signal, details, context);
        sigaction(signal, &earlier, nullptr);
        raise(signal);
        return;
    }
    faulting_address = details->si_addr;
    if (signal == SIGFPE) engine.abandon("an integer division had no defined result");
    if (signal == SIGILL || signal == SIGTRAP) engine.abandon("made a misaligned access, or trapped");
    engine.abandon(BAD_ADDRESS);
}

bool catch_signals() {
    struct sigaction action = {};
    action.sa_sigaction = on_signal;
    action.sa_flags = SA_SIGINFO | SA_NODEFER | SA_ONSTACK;  // the handler leaves without returning
    for (int signal : FAULT_SIGNALS) sigaction(signal, &action, &earlier_actions[signal]);
    return true;
}

void run_blocks(const Launch& launch) {
    Function& function = *launch.function;
    const Module& module = function.module;
    std::vector<const void*> addresses;
    for (size_t offset : launch.offsets) addresses.push_back(launch.arguments.data()->bytes + offset);
    unsigned threads = launch.block[0] * launch.block[1] * launch.block[2];
    fibers::BlockPlan plan = {function.entry->run_thread, addresses.data(), threads, module.device->wave_size};
    plan.all_must_reach = true;
    size_t blocks = size_t(launch.grid[0]) * launch.grid[1] * launch.grid[2];
    // Each kernel's blocks go the other way at each launch, and its threads at each block.
    if (function.launches == 0) note_call(("kernel:" + function.name).c_str());
    bool backwards = function.launches++ % 2;
    for (size_t turn = 0; turn < blocks; turn++) {
        size_t block = backwards ? blocks - 1 - turn : turn;
        block_id[0] = block % launch.grid[0];
        block_id[1] = block / launch.grid[0] % launch.grid[1];
        block_id[2] = block / launch.grid[0] / launch.grid[1];
        plan.descending = backwards != bool(block % 2);
        memset(dynamic_shared, 0xff, launch.shared_bytes + SHARED_MARGIN);
        for (const Variable& variable : module.shared) memset(variable.begin, 0xff, variable.nbytes);
        running = &launch;
        fibers::Fault fault = engine.run(plan);
        running = nullptr;
        fflush(stdout);
        const char* margin = dynamic_shared + launch.shared_bytes;
        if (!fault.what && std::count(margin, margin + SHARED_MARGIN, char(0xff)) != SHARED_MARGIN)
            fault.what = "the block wrote past its dynamic shared memory";
        if (!fault.what) continue;
        std::string who = "thread " + std::to_string(fault.thread) + " of block " + std::to_string(block) + ": ";
        if (fault.what != BAD_ADDRESS) throw Refusal{hipErrorLaunchFailure, who + fault.what};
        throw Refusal{hipErrorIllegalAddress, who + fault.what + locate(*module.device, faulting_address)};
    }
}

void run_grid(const Launch& launch) {
    [[maybe_unused]] static const bool catching = catch_signals();
    Device& device = *launch.function->module.device;
    isolate(device);
    running_on = pthread_self();
    try {
        run_blocks(launch);
        check_margins(device);
    } catch (Refusal& fault) {
        fault.why = "kernel " + launch.function->name + ", " + fault.why;
        throw;
    }
}

void check_shape(const Launch& launch, unsigned shared_bytes) {
    uint64_t threads = 1;
    for (int axis = 0; axis < 3; axis++) {
        uint64_t extent = uint64_t(launch.grid[axis]) * launch.block[axis];
        require(extent > 0, hipErrorInvalidValue, "the grid or the block is empty");
        require(extent >> 32 == 0, hipErrorInvalidConfiguration, "grid times block must stay below 2^32");
        require(axis == 0 || launch.grid[axis] < 1 << 16, hipErrorInvalidConfiguration, "the grid is too tall");
        threads *= launch.block[axis];
        require(threads <= MAX_BLOCK_THREADS, hipErrorInvalidValue, "the block has too many threads");
    }
    require(threads <= launch.function->entry->max_threads, hipErrorLaunchFailure, "the launch bounds are exceeded");
    require(shared_bytes <= MAX_SHARED_BYTES, hipErrorInvalidValue, "too much shared memory");
}

void take_arguments(Launch& launch, void** separate, void** extra) {
    const Parameter* parameters = launch.function->entry->parameters;
    size_t nbytes = 0;
    for (const Parameter* parameter = parameters; parameter->size; parameter++) {
        launch.offsets.push_back((nbytes + parameter->alignment - 1) & -size_t(parameter->alignment));
        nbytes = launch.offsets.back() + parameter->size;
    }
    if (nbytes == 0) return;
    require(nbytes <= MAX_ARGUMENT_BYTES, hipErrorInvalidValue, "the kernel's parameters exceed 4096 bytes");
    require(!separate != !extra, hipErrorInvalidValue, "exactly one of kernelParams and extra must be given");
    launch.arguments.resize(nbytes / sizeof(ArgumentChunk) + 1);
    char* block = launch.arguments.data()->bytes;
    if (separate) {
        for (size_t i = 0; i < launch.offsets.size(); i++)
            memcpy(block + launch.offsets[i], separate[i], parameters[i].size);
        return;
    }
    require(extra[0] == HIP_LAUNCH_PARAM_BUFFER_POINTER && extra[2] == HIP_LAUNCH_PARAM_BUFFER_SIZE &&
                extra[4] == HIP_LAUNCH_PARAM_END,
            hipErrorInvalidValue, "extra must hold the buffer, its size and the end mark, in that order");
    size_t given = *static_cast<size_t*>(extra[3]);
    if (given != nbytes)
        throw Refusal{hipErrorInvalidValue,
                      "the kernel takes " + std::to_string(nbytes) + " bytes, and was given " + std::to_string(given)};
    memcpy(block, extra[1], nbytes);
}

void* open_code_object(const void* image) {
    static unsigned serial = 0;  // the loader takes a path that it has seen for the library that it has
    Elf64_Ehdr header;
    require(memcmp(image, ELFMAG, SELFMAG) == 0, hipErrorInvalidImage, "the image is not an ELF file");
    memcpy(&header, image, sizeof header);
    ssize_t nbytes = header.e_shoff + size_t(header.e_shnum) * header.e_shentsize;
    std::string path = std::filesystem::temp_directory_path() / ("standin-" + std::to_string(serial++) + "-XXXXXX");
    int file = mkostemp(path.data(), O_CLOEXEC);
    require(file >= 0, hipErrorInvalidImage, "no temporary file could be made");
    bool written = write(file, image, nbytes) == nbytes;
    close(file);
    void* library = written ? dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL) : nullptr;
    unlink(path.c_str());
    if (!library) throw Refusal{hipErrorInvalidImage, written ? dlerror() : "the image could not be written"};
    return library;
}

// Shared variables are static ones, with a tag in their symbols.
void list_variables(Module& module, const char* image) {
    link_map* loaded;
    dlinfo(module.library, RTLD_DI_LINKMAP, &loaded);
    const auto& header = *reinterpret_cast<const Elf64_Ehdr*>(image);
    const auto* sections = reinterpret_cast<const Elf64_Shdr*>(image + header.e_shoff);
    for (const Elf64_Shdr* section = sections; section < sections + header.e_shnum; section++) {
        if (section->sh_type != SHT_SYMTAB) continue;
        const auto* symbols = reinterpret_cast<const Elf64_Sym*>(image + section->sh_offset);
        for (const Elf64_Sym* symbol = symbols; symbol < symbols + section->sh_size / sizeof *symbol; symbol++) {
            if (ELF64_ST_TYPE(symbol->st_info) != STT_OBJECT || !symbol->st_size) continue;
            const char* name = image + sections[section->sh_link].sh_offset + symbol->st_name;
            Variable variable = {reinterpret_cast<char*>(loaded->l_addr + symbol->st_value), symbol->st_size};
            if (strstr(name, "B14standin_shared")) module.shared.push_back(variable);
            else if (ELF64_ST_BIND(symbol->st_info) != STB_LOCAL) module.globals[name] = variable;
        }
    }
}

}  // namespace
}  // namespace standin

using namespace standin;

unsigned standin_thread_id(int axis) {
    unsigned index = engine.thread_index();
    if (running->block[1] * running->block[2] == 1) return axis ? 0 : index;
    for (int inner = 0; inner < axis; inner++) index /= running->block[inner];
    return index % running->block[axis];
}

unsigned standin_block_id(int axis) { return block_id[axis]; }
unsigned standin_block_size(int axis) { return running->block[axis]; }
unsigned standin_grid_size(int axis) { return running->grid[axis] * running->block[axis]; }
unsigned long long standin_ticks() { return std::chrono::steady_clock::now().time_since_epoch().count(); }
void* standin_dynamic_shared() { return dynamic_shared; }
void standin_expect(unsigned long long lanes, unsigned line) { engine.expect(lanes, line); }
unsigned standin_lane() { return engine.lane_index(); }
void standin_block_barrier() { engine.block_barrier(__builtin_return_address(0)); }
void standin_wave_barrier() { engine.wave_barrier(__builtin_return_address(0)); }
unsigned long long standin_ballot(bool vote) { return engine.ballot(vote, __builtin_return_address(0)); }

extern "C" void __ockl_grid_sync() {
    if (running->grid[0] * running->grid[1] * running->grid[2] > 1) engine.abandon("blocks here run one after another");
    engine.block_barrier(nullptr);
}

int standin_permute(int byte_address, int value) {
    unsigned source = unsigned(byte_address) / 4 & (engine.wave_size() - 1);
    return engine.shuffle(unsigned(value), source, __builtin_return_address(0));
}

hipError_t hipModuleLoadData(hipModule_t* handle, const void* image) {
    NOTE_CALL;
    return api([&] {
        Device& device = current_device();
        void* library = open_code_object(image);
        auto architecture = static_cast<const char*>(dlsym(library, "standin_architecture"));
        require(architecture, hipErrorInvalidImage, "the stand-in hipRTC did not make this image");
        // Code that is compiled without features runs with them on or off.
        std::string name = device.architecture;
        require(architecture == name || architecture == name.substr(0, name.find(':')), hipErrorNoBinaryForGpu,
                "the image is for another architecture");
        auto module = std::make_shared<Module>(Module{&device, library});
        list_variables(*module, static_cast<const char*>(image));
        *handle = modules().add(module);
    });
}

hipError_t hipModuleGetFunction(hipFunction_t* handle, hipModule_t module_handle, const char* name) {
    NOTE_CALL;
    return api([&] {
        const Module& module = *modules()[module_handle];
        void* entry = dlsym(module.library, (std::string("standin_kernel_") + name).c_str());
        require(entry, hipErrorNotFound, "the module has no such kernel");
        *handle = functions().add(std::make_shared<Function>(Function{module, name, static_cast<KernelEntry*>(entry)}));
    });
}

hipError_t hipModuleGetGlobal(hipDeviceptr_t* pointer, size_t* nbytes, hipModule_t handle, const char* name) {
    NOTE_CALL;
    return api([&] {
        const Module& module = *modules()[handle];
        auto found = module.globals.find(name);
        require(found != module.globals.end(), hipErrorNotFound, "the module has no such variable");
        *pointer = found->second.begin;
        *nbytes = found->second.nbytes;
        add_variable(*module.device, found->second.begin, *nbytes);
    });
}

hipError_t hipFuncGetAttribute(int* value, hipFunction_attribute attribute, hipFunction_t handle) {
    NOTE_CALL;
    return api([&] {
        const Function& function = *functions()[handle];
        require(unsigned(attribute) < HIP_FUNC_ATTRIBUTE_MAX, hipErrorInvalidValue, "there is no such attribute");
        size_t shared = 0;  // of the whole module: which kernel uses a variable is not known
        for (const Variable& variable : function.module.shared) shared += variable.nbytes;
        shared = std::min<size_t>(shared, MAX_SHARED_BYTES);
        switch (attribute) {
            case HIP_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK: *value = function.entry->max_threads; break;
            case HIP_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES: *value = shared; break;
            case HIP_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES: *value = MAX_SHARED_BYTES - shared; break;
            default: *value = 0;
        }
    });
}

// The blocks still run one after another, so a barrier across the grid is not modelled.
hipError_t hipModuleLaunchCooperativeKernel(hipFunction_t function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                                            unsigned block_x, unsigned block_y, unsigned block_z,
                                            unsigned shared_bytes, hipStream_t stream, void** separate) {
    NOTE_CALL;
    hipError_t status = api([&] {
        double threads = double(grid_x) * grid_y * grid_z * block_x * block_y * block_z;
        require(threads <= 2 * MAX_BLOCK_THREADS * current_device().compute_units, hipErrorCooperativeLaunchTooLarge,
                "the blocks do not all fit on the device at once");
    });
    if (status != hipSuccess) return status;
    return hipModuleLaunchKernel(function, grid_x, grid_y, grid_z, block_x, block_y, block_z, shared_bytes, stream,
                                 separate, nullptr);
}

hipError_t hipModuleLaunchKernel(hipFunction_t function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                                 unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                                 hipStream_t stream_handle, void** separate, void** extra) {
    NOTE_CALL;
    return api([&] {
        Stream& stream = local_stream(stream_handle);
        Launch launch = {functions()[function], {grid_x, grid_y, grid_z}, {block_x, block_y, block_z}, shared_bytes};
        require(launch.function->module.device == stream.device, hipErrorInvalidDevice,
                "the kernel was loaded on another device");
        check_shape(launch, shared_bytes);
        take_arguments(launch, separate, extra);
        enqueue(stream, [launch = std::move(launch)] { run_grid(launch); });
    });
}
