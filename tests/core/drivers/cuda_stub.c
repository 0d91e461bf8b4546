// Enough of NVIDIA's driver to start, with two devices. It reports the current context as the free memory.
#include <stdio.h>

static __thread size_t current;

int cuInit(unsigned flags) { return 0; }
int cuDriverGetVersion(int* version) { return *version = 12080, 0; }
int cuDeviceGetCount(int* count) { return *count = 2, 0; }
int cuDeviceGet(int* handle, int device) { return *handle = 50 + device, 0; }
int cuDeviceGetName(char* name, int capacity, int handle) { return snprintf(name, capacity, "Stub"), 0; }
int cuDeviceTotalMem_v2(size_t* nbytes, int handle) { return *nbytes = 4096, 0; }
int cuDevicePrimaryCtxRetain(size_t* context, int handle) { return *context = 50 + handle, 0; }
int cuCtxGetCurrent(size_t* context) { return *context = current, 0; }
int cuCtxSetCurrent(size_t context) { return current = context, 0; }
int cuMemGetInfo_v2(size_t* free, size_t* total) { return *free = current, *total = 4096, 0; }

int cuDeviceGetAttribute(int* value, int attribute, int handle) {
  static const int values[98] = {[1] = 1024, [10] = 32, [16] = 132, [75] = 9, [76] = 0, [97] = 232448};
  return *value = values[attribute], 0;
}
