// Attributes the functions of the running program to source files, by the
// markers that cmake/Coverage.cmake has the linker put between them.

#include "compiler/coverage/Executable.h"

#include "llvm/ADT/StringSet.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/Object/ELFObjectFile.h"

#include <link.h>

using namespace llvm;

namespace tosafuzz::coverage {
namespace {

struct Symbol {
  StringRef name;
  uint64_t address = 0;
  uint64_t size = 0;
  bool weak = false;
  /// At first only for a local symbol that follows a file entry.
  StringRef file;
};

struct SymbolTable {
  /// Both by address.
  std::vector<Symbol> functions;
  std::vector<Symbol> fileMarkers;
  uint64_t userBegin = 0;
  uint64_t end = 0;
};

uintptr_t loadBias() {
  uintptr_t bias = 0;
  dl_iterate_phdr(
      [](dl_phdr_info *program, size_t, void *result) {
        *static_cast<uintptr_t *>(result) = program->dlpi_addr;
        return 1;
      },
      &bias);
  return bias;
}

SymbolTable readSymbols(const object::ELFObjectFileBase &elf) {
  SymbolTable table;
  StringRef file;
  for (object::ELFSymbolRef entry : elf.symbols()) {
    uint8_t type = entry.getELFType();
    if (type != STT_FUNC && type != STT_NOTYPE && type != STT_FILE)
      continue;
    Symbol symbol{expectedToOptional(entry.getName()).value_or(""),
                  expectedToOptional(entry.getValue()).value_or(0),
                  entry.getSize(), entry.getBinding() == STB_WEAK,
                  entry.getBinding() == STB_LOCAL ? file : ""};
    // The linker makes hidden symbols local, inline functions among them.
    symbol.weak |= (entry.getOther() & 3) == STV_HIDDEN;
    if (type == STT_FILE)
      file = symbol.name.substr(symbol.name.rfind('/') + 1);
    else if (type == STT_FUNC && symbol.size != 0)
      table.functions.push_back(symbol);
    else if (symbol.name.consume_front("tosafuzz.file."))
      table.fileMarkers.push_back(symbol);
    else if (symbol.name == "tosafuzz.user")
      table.userBegin = symbol.address;
    else if (symbol.name == "tosafuzz.end")
      table.end = symbol.address;
  }
  // Symbols at one address keep the order of the string table.
  auto byAddress = [](const Symbol &a, const Symbol &b) {
    return std::pair(a.address, a.name.data()) <
           std::pair(b.address, b.name.data());
  };
  sort(table.fileMarkers, byAddress);
  uint64_t begin = table.fileMarkers.empty() ? table.userBegin
                                             : table.fileMarkers[0].address;
  erase_if(table.functions, [&](const Symbol &function) {
    return function.address < begin || function.address >= table.end;
  });
  sort(table.functions, byAddress);
  table.functions.erase(unique(table.functions,
                               [](const Symbol &a, const Symbol &b) {
                                 return a.address == b.address;
                               }),
                        table.functions.end());
  return table;
}

/// Whether it is an inline function of a library that we use ourselves, which
/// the linker happened to take from the user's object.
bool isLibraryInline(const Symbol &function) {
  StringRef name = function.name;
  if (!function.weak || !name.consume_front("_Z"))
    return function.weak;
  name = name.ltrim("ZNKRO");
  return name.starts_with("S") || name.starts_with("4llvm") ||
         name.starts_with("9__gnu_cxx") || name.starts_with("nw");
}

/// Keeps the user's functions if they include a pass. An object's code is
/// contiguous, so a global function has the file of the nearest local one.
std::vector<Symbol> attributeUserCode(ArrayRef<Symbol> functions) {
  if (none_of(functions, [](const Symbol &function) {
        return function.name.contains("runOnOperation");
      }))
    return {};
  std::vector<Symbol> anchors;
  copy_if(functions, std::back_inserter(anchors),
          [](const Symbol &function) { return !function.file.empty(); });

  std::vector<Symbol> attributed;
  for (Symbol function : functions) {
    if (isLibraryInline(function))
      continue;
    auto nearest = partition_point(anchors, [&](const Symbol &anchor) {
      return anchor.address < function.address;
    });
    if (nearest != anchors.begin() &&
        (nearest == anchors.end() || function.address - nearest[-1].address <
                                         nearest->address - function.address))
      --nearest;
    function.file = anchors.empty() ? "linked passes" : nearest->file;
    attributed.push_back(function);
  }
  return attributed;
}

StringRef withoutTemplateArguments(StringRef type) {
  return type.take_until([](char c) { return c == '<'; });
}

/// MLIR names a pattern by llvm::getTypeName, which spells template arguments
/// unlike the demangler. So the names are taken from the strings that it left.
std::vector<std::string> findPatterns(ArrayRef<LinkedFunction> functions,
                                      const object::ObjectFile &elf) {
  StringSet<> classes;
  for (const LinkedFunction &function : functions)
    if (auto [type, rest] =
            StringRef(function.name).split("::matchAndRewrite(");
        !rest.empty() && !type.starts_with("mlir::Op") &&
        !type.starts_with("mlir::detail::"))
      classes.insert(withoutTemplateArguments(type));

  std::vector<std::string> patterns;
  for (object::SectionRef section : elf.sections()) {
    if (expectedToOptional(section.getName()) != ".rodata")
      continue;
    StringRef text = expectedToOptional(section.getContents()).value_or("");
    while (!(text = text.split("DesiredTypeName = ").second).empty()) {
      StringRef type = text.substr(0, text.find_first_of("];"));
      if (classes.contains(withoutTemplateArguments(type)))
        patterns.push_back(type.str());
    }
  }
  return patterns;
}

} // namespace

Expected<Executable> readOwnExecutable(bool belowTosa) {
  auto binary = object::ObjectFile::createObjectFile("/proc/self/exe");
  if (!binary)
    return createStringError("the program cannot read its own file: " +
                             llvm::toString(binary.takeError()));
  auto *elf = dyn_cast<object::ELFObjectFileBase>(binary->getBinary());
  SymbolTable table = elf ? readSymbols(*elf) : SymbolTable();
  if (table.end == 0)
    return createStringError(
        "the program is stripped, or was linked without coverage.ld");

  ArrayRef<Symbol> all = table.functions;
  std::vector<Symbol> covered = all.take_while(
      [&](const Symbol &symbol) { return symbol.address < table.userBegin; });
  for (Symbol &function : covered)
    function.file = partition_point(table.fileMarkers,
                                    [&](const Symbol &mark) {
                                      return mark.address <= function.address;
                                    })[-1]
                        .name;
  std::vector<Symbol> own = attributeUserCode(all.drop_front(covered.size()));
  // Most of what those libraries hold besides their own code is LLVM's
  // containers.
  erase_if(covered, [&](const Symbol &function) {
    return function.file.contains('/') &&
           (!belowTosa || isLibraryInline(function));
  });
  append_range(covered, own);
  if (covered.empty())
    return createStringError("MLIR is not linked statically");

  Executable executable;
  uintptr_t bias = loadBias();
  for (const Symbol &function : covered)
    executable.functions.push_back({function.file.str(),
                                    demangle(function.name),
                                    function.address + bias, function.size});
  executable.patterns = findPatterns(executable.functions, *elf);
  return executable;
}

} // namespace tosafuzz::coverage
