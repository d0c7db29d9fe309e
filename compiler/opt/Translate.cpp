#include "compiler/opt/Translate.h"

#include "compiler/Compilers.h"
#include "compiler/mlir/LinkedCompiler.h"
#include "compiler/mlir/reader/FileText.h"
#include "compiler/opt/OptProgram.h"
#include "compiler/opt/Properties.h"
#include "tosa/io/TosaFile.h"

#include "llvm/ADT/StringExtras.h"

namespace tosafuzz {
namespace {

/// Whoever goes on to use the compiler reports why it does not work.
std::optional<OptProgram> probeQuietly(const CompilerOptions &compiler) {
  CompilerOptions options = compiler;
  options.spec = {CompilerKind::Opt, optProgramOf(compiler.spec)};
  if (options.spec.command.empty())
    return std::nullopt;
  // A campaign asks for each finding that it writes.
  static llvm::StringMap<std::optional<OptProgram>> probed;
  std::optional<OptProgram> &program = probed[options.spec.command];
  if (!program)
    program = llvm::expectedToOptional(OptProgram::probe(options));
  return program;
}

/// The same IR on one line, so that the parts after it keep their lines.
std::string onOneLine(llvm::StringRef text) {
  std::string joined;
  for (llvm::StringRef line : llvm::split(text, '\n')) {
    // The printer's only comments are on the labels of blocks.
    if (line.ltrim().starts_with("^"))
      line = line.split("  // ").first;
    joined.append(line.begin(), line.end()).push_back(' ');
  }
  return joined;
}

class FileTranslator {
public:
  FileTranslator(const CompilerOptions &compiler, llvm::StringRef name)
      : compiler(compiler), name(name),
        linked(makeLinkedCompiler({.timeoutSeconds = compiler.timeoutSeconds,
                                   .extension = compiler.extension})) {}

  /// The part as the linked MLIR can read it, with as many lines.
  std::string translate(llvm::StringRef part, size_t firstLine) {

    std::string text = isBytecode(part) ? part.str() : toOurSpelling(part);
    std::optional<std::string> theirs;
    if (!canRead(text))
      theirs = printedByOpt(part);
    std::string blankLines(isBytecode(part) ? 0 : part.count('\n'), '\n');

    std::optional<std::string> why =
        properties.whyUnknown(*linked, theirs.value_or(text));
    if (!why && theirs && !canRead(*theirs))
      why = "only '" + compiler.spec.command + "' can read this: " + lastError;
    if (!why && !theirs)
      return text;
    // The marker that splits a part off is its first line.
    if (!why && part.ltrim().starts_with("// -----"))
      return "// -----\n" + onOneLine(*theirs) + blankLines.substr(1);
    if (!why)
      return onOneLine(*theirs) + blankLines;

    declined.push_back({.location = name + ":" + std::to_string(firstLine),
                        .error = *why,
                        .unsupported = true});
    return blankLines;
  }

  std::vector<Source> declined;

private:
  bool canRead(llvm::StringRef text) {
    for (const Source &source :
         readSources(text, name, {.extension = compiler.extension}))
      if (!source.error.empty() && !source.unsupported) {
        lastError = source.error;
        return false;
      }
    return true;
  }

  std::optional<std::string> printedByOpt(llvm::StringRef part) {
    if (!program)
      program = probeQuietly(compiler);
    if (!program)
      return std::nullopt;
    ProcessResult process =
        program->call({}, {"--allow-unregistered-dialect"},
                      {part.str(), compiler.timeoutSeconds});
    if (!process.succeeded() || process.out.empty())
      return std::nullopt;
    return toOurSpelling(process.out);
  }

  const CompilerOptions &compiler;
  std::string name;
  std::unique_ptr<Compiler> linked;
  std::optional<OptProgram> program;
  PropertyChecker properties;
  std::string lastError;
};

} // namespace

std::vector<Source> readSourcesThrough(const CompilerOptions &compiler,
                                       llvm::StringRef bytes,
                                       llvm::StringRef name,
                                       const ReadOptions &options) {
  if (optProgramOf(compiler.spec).empty() || isTosaFile(bytes))
    return readSources(bytes, name, options);
  std::optional<std::string> file =
      isBytecode(bytes) ? bytes.str()
                        : llvm::expectedToOptional(decodeText(bytes));
  if (!file)
    return readSources(bytes, name, options);
  std::vector<FilePart> parts =
      isBytecode(bytes) ? std::vector<FilePart>{{*file}} : splitParts(*file);

  FileTranslator translator(compiler, name);
  std::string text;
  const char *copied = file->data();
  for (FilePart part : parts) {
    text.append(copied, part.text.begin());
    text += translator.translate(part.text, part.firstLine);
    copied = part.text.end();
  }
  std::vector<Source> sources;
  if (parts.empty() || translator.declined.size() < parts.size())
    sources = readSources(text, name, options);
  llvm::append_range(sources, translator.declined);
  return sources;
}

Invocation respellFor(const CompilerOptions &compiler, Invocation ours) {
  std::optional<OptProgram> program = probeQuietly(compiler);
  if (!program)
    return ours;
  Invocation theirs{toTheirSpelling(ours.text, program->differences),
                    program->theirPasses(ours.passes)};
  llvm::erase(theirs.passes, "");
  return theirs;
}

} // namespace tosafuzz
