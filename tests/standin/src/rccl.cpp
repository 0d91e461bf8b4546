// RCCL between real processes. A communicator is a folder, and a message is a file in it that the receiver removes.
//
// As in RCCL: joining waits for every rank and refuses two on one GPU; a first transfer blocks the host until the peer
// makes its own; transfers block their stream, and progress together only in a group; nothing notices a dead rank;
// minima and maxima skip NaNs; and an abort lets kernels end as if all were well. Calls that do not match, which would
// hang or corrupt memory, become an asynchronous error, and their kernels wait for the abort.
#include <atomic>
#include <cmath>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <optional>
#include <utility>

#include "runtime.h"

#define HIP_INCLUDE_HIP_HIP_RUNTIME_H  // rccl.h needs only the API, and the rest is slow to read
#define HIP_INCLUDE_HIP_HIP_FP16_H
#include <rccl/rccl.h>

#include "rccl_arithmetic.h"

using namespace standin;
using std::string;
using std::to_string;
namespace fs = std::filesystem;

struct ncclComm {
    fs::path folder;
    int size, rank;
    Device* device;
    std::atomic<bool> ended{false};
    std::atomic<ncclResult_t> error{ncclSuccess};
    std::atomic<int> unfinished{0};
    std::map<string, size_t> messages;  // how many there have been on each route
};

namespace {

struct Failure {
    ncclResult_t status;
    string why;
};

char last_error[512] = "Missing \"iommu=pt\" from kernel command line";  // any warning is kept, not only an error
void remember(const string& why) { snprintf(last_error, sizeof last_error, "%s", why.c_str()); }

void need(bool condition, ncclResult_t status, const string& why) {
    if (!condition) throw Failure{status, why};
}

void post(const fs::path& path, const string& bytes) {
    fs::path partial = path.string() + ".partial";
    std::ofstream(partial, std::ios::binary) << bytes;
    std::error_code ignored;
    fs::rename(partial, path, ignored);
}

std::optional<string> peek(const fs::path& path) {
    std::ifstream file(path, std::ios::binary);
    if (!file) return {};
    return string(std::istreambuf_iterator<char>(file), {});
}

string await_file(ncclComm& comm, const string& name) {
    for (;; usleep(300)) {
        if (auto bytes = peek(comm.folder / name)) return *bytes;
        need(!comm.ended, ncclInternalError, "the communicator was aborted");
    }
}

// One call: a message to each of some ranks, one from each of some, and what is made of those that came.
struct Call {
    ncclComm* comm;
    string signature;  // what the ranks must agree on
    const char* source;
    size_t source_bytes;
    char* target;
    size_t target_bytes;
    std::function<string(const std::vector<string>&)> result;
    std::vector<fs::path> outgoing, incoming;
    std::vector<string> received;
    bool posted = false, done = false;

    fs::path next_message(const char* channel, int from, int to, const char* end) {
        string route = channel + to_string(from) + "to" + to_string(to);
        return comm->folder / (route + "." + to_string(comm->messages[route + end]++));
    }
    void send_to(const char* channel, int peer) { outgoing.push_back(next_message(channel, comm->rank, peer, "out")); }
    void receive_from(const char* channel, int peer) {
        incoming.push_back(next_message(channel, peer, comm->rank, "in"));
    }

    // Does what can be done now, and returns whether the call is over.
    bool advance() {
        if (done) return true;
        isolate(*comm->device);
        if (comm->ended) return finish(string(target_bytes, '\x55'));
        if (!std::exchange(posted, true))
            for (auto& path : outgoing) post(path, signature + '\n' + (source ? string(source, source_bytes) : ""));
        while (received.size() < incoming.size()) {
            auto message = peek(incoming[received.size()]);
            if (!message) return false;
            string theirs = message->substr(0, message->find('\n'));
            if (theirs != signature) {
                remember("the ranks' calls do not match: " + signature + " here, and " + theirs + " on another");
                comm->error = ncclInvalidUsage;
                return false;
            }
            unlink(incoming[received.size()].c_str());
            received.push_back(message->substr(theirs.size() + 1));
        }
        for (auto& path : outgoing)
            if (fs::exists(path)) return false;
        return finish(target ? result(received) : "");
    }

    bool finish(const string& bytes) {
        if (target) memcpy(target, bytes.data(), target_bytes);
        comm->unfinished--;
        return done = true;
    }
};

struct Group {
    int depth = 0;
    std::vector<std::function<void()>> waits;  // what blocks the host when the group ends
    std::map<Stream*, std::vector<Call>> calls;
};
thread_local Group group;

void end_group() {
    if (--group.depth) return;
    Group ended = std::exchange(group, {});
    for (auto& wait : ended.waits) wait();
    for (auto& [stream, calls] : ended.calls) {
        for (Call& call : calls) call.comm->unfinished++;
        auto kernel = [calls = std::make_shared<std::vector<Call>>(std::move(calls))] {
            bool over = true;
            for (Call& call : *calls) over &= call.advance();
            if (!over) throw Blocked{};
        };
        need(api([&, on = stream] { enqueue(*on, kernel); }) == hipSuccess, ncclUnhandledCudaError, "the launch failed");
    }
}

// The body of an API function. Outside a group, a call is a group of its own.
template <class Body>
ncclResult_t grouped(Body body) {
    ncclResult_t status = ncclSuccess;
    auto attempt = [&](auto step) {
        try {
            step();
        } catch (const Failure& failure) {
            remember(failure.why);
            status = failure.status;
        }
    };
    group.depth++;
    attempt(body);
    attempt(end_group);
    return status;
}

void require_live(ncclComm* comm) { need(comm && !comm->ended, ncclInvalidArgument, "the communicator has been freed"); }

void require_rank(ncclComm* comm, int rank) {
    need(0 <= rank && rank < comm->size, ncclInvalidArgument, "there is no rank " + to_string(rank));
}

size_t bytes_in(size_t count, ncclDataType_t type) {
    static const size_t sizes[] = {1, 1, 4, 4, 8, 8, 2, 4, 8, 2};
    need(unsigned(type) <= ncclBfloat16, ncclInvalidArgument, "there is no such type");
    return count * sizes[type];
}

// `in_place` is the one distance from the target to the source at which they may overlap.
Call& add_call(Call call, ptrdiff_t in_place, hipStream_t handle) {
    Stream* stream = nullptr;
    hipError_t status = api([&] {
        stream = &local_stream(handle);
        require(stream->device == call.comm->device, hipErrorInvalidDevice, "the communicator is on another device");
        if (call.source_bytes) require_on_device(*stream->device, call.source, call.source_bytes);
        if (call.target_bytes) require_on_device(*stream->device, call.target, call.target_bytes);
    });
    need(status == hipSuccess, ncclInvalidArgument, hipGetErrorString(status));
    if (!call.source_bytes) call.source = nullptr;
    if (!call.target_bytes) call.target = nullptr;
    bool overlap = call.source < call.target + call.target_bytes && call.target < call.source + call.source_bytes;
    need(!overlap || call.source - call.target == in_place, ncclInvalidArgument, "the buffers overlap");
    return group.calls[stream].emplace_back(std::move(call));
}

string describe(const char* name, size_t count, int type, int op = 0, int root = 0) {
    return name + (" of " + to_string(count)) + " with type " + to_string(type) + ", op " + to_string(op) + ", root " +
           to_string(root);
}

void collective(Call call, ptrdiff_t in_place, hipStream_t stream) {
    Call& added = add_call(std::move(call), in_place, stream);
    for (int peer = 0; peer < added.comm->size; peer++) added.send_to("all", peer), added.receive_from("all", peer);
}

auto folding(ncclDataType_t type, ncclRedOp_t op, size_t skipped = 0) {
    need(unsigned(op) < ncclNumOps, ncclInvalidArgument, "there is no such operation");
    return [=](const std::vector<string>& parts) { return fold(parts, type, op).substr(skipped); };
}

void connect(ncclComm* comm, int from, int to, bool sending) {
    string name = "link" + to_string(from) + "to" + to_string(to);
    post(comm->folder / (name + (sending ? "out" : "in")), "");
    group.waits.push_back([=] { await_file(*comm, name + (sending ? "in" : "out")); });
}

const char* in(const void* pointer) { return static_cast<const char*>(pointer); }
char* out(void* pointer) { return static_cast<char*>(pointer); }

// The object is never freed, so that a later use is refused and not followed.
void end(ncclComm* comm) {
    comm->ended = true;
    api([] { let_others_run(); });
    post(comm->folder / ("gone" + to_string(comm->rank)), "");
    for (int rank = 0; rank < comm->size; rank++)
        if (!fs::exists(comm->folder / ("gone" + to_string(rank)))) return;
    std::error_code ignored;
    fs::remove_all(comm->folder, ignored);
}

}  // namespace

ncclResult_t ncclGetVersion(int* version) {
    NOTE_CALL;
    *version = STANDIN_RELEASE == 5 ? NCCL_VERSION(2, 17, 1) : NCCL_VERSION_CODE;
    return ncclSuccess;
}

const char* ncclGetErrorString(ncclResult_t status) {
    NOTE_CALL;
    static const char* texts[] = {"no error",       "unhandled cuda error", "unhandled system error",
                                  "internal error", "invalid argument",     "invalid usage"};
    return unsigned(status) <= ncclInvalidUsage ? texts[status] : "unknown result code";
}

const char* ncclGetLastError(ncclComm_t) {
    NOTE_CALL;
    return last_error;
}

ncclResult_t ncclGetUniqueId(ncclUniqueId* id) {
    NOTE_CALL;
    if (setting("STANDIN_OLD_FIRMWARE", 0) && setting("HSA_NO_SCRATCH_RECLAIM", 0) != 1) return ncclSystemError;
    memset(id, 0xa5, sizeof *id);  // all of it matters, also what follows a zero
    snprintf(id->internal, sizeof id->internal - 1, "%s/rccl-XXXXXX", fs::temp_directory_path().c_str());
    return mkdtemp(id->internal) ? ncclSuccess : ncclSystemError;
}

ncclResult_t ncclCommInitRank(ncclComm_t* handle, int size, ncclUniqueId id, int rank) {
    NOTE_CALL;
    return grouped([&] {
        need(0 <= rank && rank < size, ncclInvalidArgument, "Invalid rank requested");
        need(id.internal[sizeof id - 1] == '\xa5', ncclSystemError, "the id is not from ncclGetUniqueId");
        ncclComm* comm = *handle = new ncclComm{id.internal, size, rank, &current_device()};
        post(comm->folder / ("rank" + to_string(rank)), to_string(comm->device->bus));
        group.waits.push_back([=] {
            std::set<string> buses;
            for (int peer = 0; peer < size; peer++) buses.insert(await_file(*comm, "rank" + to_string(peer)));
            need(int(buses.size()) == size, ncclInvalidUsage, "Duplicate GPU detected");
        });
    });
}

ncclResult_t ncclCommDestroy(ncclComm_t comm) {
    NOTE_CALL;
    while (setting("STANDIN_FROZEN_PEER", 0)) pause();
    return grouped([&] {
        require_live(comm);
        api([&] {
            if (comm->unfinished) throw Blocked{};
        });
        end(comm);
    });
}

ncclResult_t ncclCommAbort(ncclComm_t comm) {
    NOTE_CALL;
    while (setting("STANDIN_FROZEN_PEER", 0)) pause();
    return grouped([&] { require_live(comm), end(comm); });
}

ncclResult_t ncclCommGetAsyncError(ncclComm_t comm, ncclResult_t* error) {
    NOTE_CALL;
    return grouped([&] { require_live(comm), *error = comm->error; });
}

ncclResult_t ncclGroupStart() {
    NOTE_CALL;
    group.depth++;
    return ncclSuccess;
}

ncclResult_t ncclGroupEnd() {
    NOTE_CALL;
    return grouped([] {
        need(group.depth > 1, ncclInvalidUsage, "ncclGroupEnd: not in a group call.");
        group.depth--;
    });
}

ncclResult_t ncclAllReduce(const void* source, void* target, size_t count, ncclDataType_t type, ncclRedOp_t op,
                           ncclComm_t comm, hipStream_t stream) {
    NOTE_CALL;
    return grouped([&] {
        require_live(comm);
        size_t nbytes = bytes_in(count, type);
        string signature = describe("all_reduce", count, type, op);
        collective({comm, signature, in(source), nbytes, out(target), nbytes, folding(type, op)}, 0, stream);
    });
}

ncclResult_t ncclReduce(const void* source, void* target, size_t count, ncclDataType_t type, ncclRedOp_t op, int root,
                        ncclComm_t comm, hipStream_t stream) {
    NOTE_CALL;
    return grouped([&] {
        require_live(comm), require_rank(comm, root);
        size_t nbytes = bytes_in(count, type), written = comm->rank == root ? nbytes : 0;
        string signature = describe("reduce", count, type, op, root);
        collective({comm, signature, in(source), nbytes, out(target), written, folding(type, op)}, 0, stream);
    });
}

ncclResult_t ncclReduceScatter(const void* source, void* target, size_t count, ncclDataType_t type, ncclRedOp_t op,
                               ncclComm_t comm, hipStream_t stream) {
    NOTE_CALL;
    return grouped([&] {
        require_live(comm);
        size_t nbytes = bytes_in(count, type), before = comm->rank * nbytes;
        string signature = describe("reduce_scatter", count, type, op);
        collective({comm, signature, in(source), comm->size * nbytes, out(target), nbytes, folding(type, op, before)},
                   -ptrdiff_t(before), stream);
    });
}

ncclResult_t ncclBroadcast(const void* source, void* target, size_t count, ncclDataType_t type, int root,
                           ncclComm_t comm, hipStream_t stream) {
    NOTE_CALL;
    return grouped([&] {
        require_live(comm), require_rank(comm, root);
        size_t nbytes = bytes_in(count, type), read = comm->rank == root ? nbytes : 0;
        auto roots = [=](const std::vector<string>& parts) { return parts[root]; };
        string signature = describe("broadcast", count, type, 0, root);
        collective({comm, signature, in(source), read, out(target), nbytes, roots}, 0, stream);
    });
}

ncclResult_t ncclAllGather(const void* source, void* target, size_t count, ncclDataType_t type, ncclComm_t comm,
                           hipStream_t stream) {
    NOTE_CALL;
    return grouped([&] {
        require_live(comm);
        size_t nbytes = bytes_in(count, type);
        auto joined = [](const std::vector<string>& parts) {
            string whole;
            for (const string& part : parts) whole += part;
            return whole;
        };
        string signature = describe("all_gather", count, type);
        collective({comm, signature, in(source), nbytes, out(target), comm->size * nbytes, joined},
                   comm->rank * nbytes, stream);
    });
}

ncclResult_t ncclSend(const void* source, size_t count, ncclDataType_t type, int peer, ncclComm_t comm,
                      hipStream_t stream) {
    NOTE_CALL;
    return grouped([&] {
        require_live(comm), require_rank(comm, peer);
        need(peer != comm->rank || group.depth > 1, ncclInvalidUsage, "a send to oneself needs a group");
        Call call{comm, describe("transfer", count, type), in(source), bytes_in(count, type), nullptr, 0};
        add_call(call, 0, stream).send_to("pair", peer);
        connect(comm, comm->rank, peer, true);
    });
}

ncclResult_t ncclRecv(void* target, size_t count, ncclDataType_t type, int peer, ncclComm_t comm, hipStream_t stream) {
    NOTE_CALL;
    return grouped([&] {
        require_live(comm), require_rank(comm, peer);
        need(peer != comm->rank || group.depth > 1, ncclInvalidUsage, "a receive from oneself needs a group");
        auto only = [](const std::vector<string>& parts) { return parts[0]; };
        Call call{comm, describe("transfer", count, type), nullptr, 0, out(target), bytes_in(count, type), only};
        add_call(call, 0, stream).receive_from("pair", peer);
        connect(comm, peer, comm->rank, false);
    });
}
