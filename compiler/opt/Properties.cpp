#include "compiler/opt/Properties.h"

#include "compiler/mlir/Text.h"
#include "compiler/opt/GenericText.h"

namespace tosafuzz {

/// Each as "tosa.cast: input_unsigned".
static std::vector<std::string> propertiesIn(llvm::StringRef text) {
  std::vector<std::string> names;
  for (const OperationText &operation : scanOperations(text))
    for (Entry entry : entriesOf(operation.properties))
      names.push_back((operation.name + ": " + entry.key).str());
  return names;
}

std::optional<std::string> PropertyChecker::whyUnknown(Compiler &linked,
                                                       llvm::StringRef text) {
  std::vector<std::string> names = propertiesIn(text);
  auto isNew = [&](const std::string &name) { return !known.contains(name); };
  if (llvm::none_of(names, isNew))
    return std::nullopt;
  Compilation echo = linked.run({.text = text.str(), .trace = true});
  // What cannot be read at all is reported by whoever goes on to read it.
  if (echo.texts.empty())
    return std::nullopt;
  known.insert_range(propertiesIn(echo.texts.front()));
  auto unknown = llvm::find_if(names, isNew);
  if (unknown == names.end())
    return std::nullopt;
  auto [op, key] = llvm::StringRef(*unknown).split(": ");
  return (op + " has the property '" + key + "', which MLIR " +
          linkedVersion() + " does not know")
      .str();
}

} // namespace tosafuzz
