// Finds the variables of a host kernel's shared object.
#pragma once

#include <dlfcn.h>
#include <link.h>

namespace rocarray {

// Null unless the object itself defines a variable of that name: dlsym also finds functions, and the C library's.
inline void* find_variable(void* module, const char* name, size_t* nbytes) {
  void *address = dlsym(module, name), *own, *holder, *entry;
  Dl_info place;
  if (!address || dlinfo(module, RTLD_DI_LINKMAP, &own) != 0) return nullptr;
  if (!dladdr1(address, &place, &holder, RTLD_DL_LINKMAP) || holder != own) return nullptr;
  if (!dladdr1(address, &place, &entry, RTLD_DL_SYMENT) || !entry) return nullptr;
  const auto* symbol = static_cast<const ElfW(Sym)*>(entry);
  *nbytes = symbol->st_size;
  return ELF64_ST_TYPE(symbol->st_info) == STT_OBJECT ? address : nullptr;
}

}  // namespace rocarray
