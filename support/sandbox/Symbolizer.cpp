#include "support/sandbox/Symbolizer.h"

#include "llvm/Demangle/Demangle.h"
#include "llvm/Object/ELFObjectFile.h"

#include <dlfcn.h>
#include <link.h>
#include <map>

namespace tosafuzz {
namespace {

/// The functions of a file, of which dladdr sees only those that are exported.
struct SymbolTable {
  struct Symbol {
    uintptr_t start;
    uint64_t size;
    llvm::StringRef name;
  };
  llvm::object::OwningBinary<llvm::object::ObjectFile> file;
  std::vector<Symbol> symbols;

  explicit SymbolTable(llvm::StringRef path) {
    auto opened = llvm::expectedToOptional(
        llvm::object::ObjectFile::createObjectFile(path));
    if (!opened || !opened->getBinary()->isELF())
      return;
    file = std::move(*opened);
    const auto *elf =
        llvm::cast<llvm::object::ELFObjectFileBase>(file.getBinary());
    for (llvm::object::ELFSymbolRef symbol :
         elf->symbols().empty() ? elf->getDynamicSymbolIterators()
                                : elf->symbols()) {
      if (symbol.getELFType() != STT_FUNC || symbol.getSize() == 0)
        continue;
      auto start = llvm::expectedToOptional(symbol.getValue());
      auto name = llvm::expectedToOptional(symbol.getName());
      if (start && name)
        symbols.push_back({*start, symbol.getSize(), *name});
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

std::string demangled(llvm::StringRef name) {
  std::unique_ptr<char, decltype(&std::free)> plain(
      llvm::itaniumDemangle(name, /*ParseParams=*/false), &std::free);
  return plain ? plain.get() : name.str();
}

} // namespace

std::string functionAt(uintptr_t address) {
  static const SymbolTable kTable("/proc/self/exe");
  uintptr_t bias = 0;
  dl_iterate_phdr(
      [](dl_phdr_info *info, size_t, void *out) {
        *static_cast<uintptr_t *>(out) = info->dlpi_addr;
        return 1;
      },
      &bias);
  llvm::StringRef name = kTable.find(address - bias);
  Dl_info shared{};
  if (name.empty() && dladdr(reinterpret_cast<void *>(address), &shared) != 0)
    name = shared.dli_sname;
  return demangled(name);
}

std::string functionIn(const std::string &file, uint64_t address) {
  static std::map<std::string, SymbolTable> tables;
  return demangled(tables.try_emplace(file, file).first->second.find(address));
}

} // namespace tosafuzz
