// Goes after cuda_stub.c: one kernel of a float, a pointer and an int, whose settings and launches are printed.

int cuModuleLoadData(size_t* module, const void* code) { return *module = 1, 0; }
int cuModuleGetFunction(size_t* function, size_t module, const char* name) { return *function = 2, 0; }
int cuFuncSetAttribute(size_t function, int attribute, int value) { return printf("set %d %d\n", attribute, value), 0; }

int cuFuncGetAttribute(int* value, int attribute, size_t function) {
  static const int values[10] = {[0] = 512, [1] = 1000, [8] = 48152};
  return *value = values[attribute], 0;
}

int cuFuncGetParamInfo(size_t function, size_t index, size_t* offset, size_t* nbytes) {
  return *offset = 8 * index, *nbytes = index == 1 ? 8 : 4, index >= 3;
}

int cuLaunchKernel(size_t function, unsigned gx, unsigned gy, unsigned gz, unsigned bx, unsigned by, unsigned bz,
                   unsigned shared, void* stream, void** values, void** extra) {
  printf("launch %u %u %u, %u %u %u, %u: %g %zu %d\n", gx, gy, gz, bx, by, bz, shared, *(float*)values[0],
         *(size_t*)values[1], *(int*)values[2]);
  return extra != 0;
}
