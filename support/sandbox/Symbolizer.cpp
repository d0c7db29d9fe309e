#include "support/sandbox/Symbolizer.h"

#include "llvm/Demangle/Demangle.h"
#include "llvm/Object/ELFObjectFile.h"

#include <dlfcn.h>
#include <link.h>

namespace tosafuzz {
namespace {

/// The functions of the executable, which dladdr does not see.
struct SymbolTable {
  struct Symbol {
    uintptr_t start;
    uint64_t size;
    llvm::StringRef name;
  };
  llvm::object::OwningBinary<llvm::object::ObjectFile> file;
  std::vector<Symbol> symbols;

  SymbolTable() {
    auto opened = llvm::expectedToOptional(
        llvm::object::ObjectFile::createObjectFile("/proc/self/exe"));
    if (!opened)
      return;
    file = std::move(*opened);
    uintptr_t bias = 0;
    dl_iterate_phdr(
        [](dl_phdr_info *info, size_t, void *out) {
          *static_cast<uintptr_t *>(out) = info->dlpi_addr;
          return 1;
        },
        &bias);
    for (llvm::object::ELFSymbolRef symbol :
         llvm::cast<llvm::object::ELFObjectFileBase>(file.getBinary())
             ->symbols()) {
      if (symbol.getELFType() != STT_FUNC || symbol.getSize() == 0)
        continue;
      auto start = llvm::expectedToOptional(symbol.getValue());
      auto name = llvm::expectedToOptional(symbol.getName());
      if (start && name)
        symbols.push_back({*start + bias, symbol.getSize(), *name});
    }
    llvm::sort(symbols, [](const Symbol &a, const Symbol &b) {
      return a.start < b.start;
    });
  }

  llvm::StringRef find(uintptr_t address) const {
    auto after = llvm::partition_point(
        symbols, [&](const Symbol &symbol) { return symbol.start <= address; });
    if (after == symbols.begin() || address - after[-1].start >= after[-1].size)
      return "";
    return after[-1].name;
  }
};

} // namespace

std::string functionAt(uintptr_t address) {
  static const SymbolTable kTable;
  llvm::StringRef name = kTable.find(address);
  Dl_info shared{};
  if (name.empty() && dladdr(reinterpret_cast<void *>(address), &shared) != 0)
    name = shared.dli_sname;
  if (name.empty())
    return "";
  std::unique_ptr<char, decltype(&std::free)> demangled(
      llvm::itaniumDemangle(name, /*ParseParams=*/false), &std::free);
  return demangled ? demangled.get() : name.str();
}

} // namespace tosafuzz
