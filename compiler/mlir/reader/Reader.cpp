// Parses each part of a file in a sandbox, since MLIR's parser and verifier can
// crash, and picks its entry functions.

#include "compiler/mlir/reader/Reader.h"

#include "compiler/mlir/Dialect.h"
#include "compiler/mlir/IR.h"
#include "compiler/mlir/Registry.h"
#include "compiler/mlir/reader/FileText.h"
#include "compiler/mlir/reader/Function.h"
#include "compiler/mlir/reader/OldSyntax.h"
#include "support/Wire.h"
#include "support/sandbox/Sandbox.h"

#include "compiler/diagnostics/Refusals.h"
#include "mlir/AsmParser/AsmParser.h"
#include "mlir/AsmParser/AsmParserState.h"
#include "mlir/Bytecode/BytecodeReader.h"
#include "mlir/IR/Verifier.h"
#include "tosa/io/TosaFile.h"
#include "tosa/spec/Legality.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/SourceMgr.h"

namespace tosafuzz {
namespace {

/// MLIR's parser recurses, and takes quadratic time on some nests.
constexpr unsigned kMaxBracketDepth = 1000;

constexpr llvm::StringLiteral kVerifying = "verifier";

/// A child inherits the file, so a request only points into it.
struct Request {
  size_t part = 0;
  bool verify = true;
};

struct Reply {
  std::vector<Source> sources;
  /// Every function with a body, for the message when none was chosen.
  std::vector<std::string> functions;
};

struct Diagnostic {
  std::string message;
  unsigned line = 0;
};

/// One part of a file, in the sandbox.
class PartReader {
public:
  PartReader(mlir::MLIRContext &context, FilePart part, llvm::StringRef file,
             const ReadOptions &options)
      : context(context), part(part), file(file), options(options) {}

  Reply read(bool verify, Breadcrumbs &breadcrumbs);

private:
  std::optional<Diagnostic> parse();
  bool parseText(llvm::StringRef source);
  void cutUnusualRows(mlir::Operation *function, Source &source) const;
  std::string wholeText();
  std::optional<Diagnostic> complaintAbout(mlir::Operation *operation);
  std::optional<Diagnostic>
  complaintAbout(llvm::ArrayRef<mlir::Operation *> all);
  Source refusal(const Diagnostic &complaint) const {
    return {.location = locationIn(file, complaint.line),
            .error = complaint.message};
  }

  mlir::MLIRContext &context;
  FilePart part;
  llvm::StringRef file;
  const ReadOptions &options;
  mlir::OwningOpRef<mlir::ModuleOp> module;
};

} // namespace

bool PartReader::parseText(llvm::StringRef source) {
  llvm::SourceMgr buffers;
  std::string text = std::string(part.firstLine - 1, '\n') + source.str();
  buffers.AddNewSourceBuffer(llvm::MemoryBuffer::getMemBuffer(text, file), {});
  mlir::AsmParserState places;
  if (mlir::failed(mlir::parseAsmSourceFile(
          buffers, module->getBody(),
          mlir::ParserConfig(&context, /*verifyAfterParse=*/false), &places)))
    return false;

  module->walk([&](mlir::Operation *operation) {
    const auto *place = places.getOpDef(operation);
    if (!place)
      return;
    // A location in the file points into the model's source, not at this line.
    operation->setLoc(mlir::FileLineColLoc::get(
        &context, file, buffers.FindLineNumber(place->loc.Start), 0));
    if (!isTosa(operation))
      return;
    // The parser drops a property that the operator lacks, without a word.
    llvm::StringRef rest = llvm::StringRef(text).drop_front(
        place->loc.Start.getPointer() - text.data());
    for (llvm::StringRef name : propertyNames(rest))
      if (!name.empty() &&
          !llvm::is_contained(operation->getName().getAttributeNames(), name))
        operation->setDiscardableAttr(name, mlir::UnitAttr::get(&context));
  });
  return true;
}

/// Adds the way out to those of the parser's errors that have a usual cause.
static std::string explain(llvm::StringRef message) {
  llvm::StringRef op = customOperationIn(message);
  if (isAboutForeignSyntax(message))
    return ("'" + op +
            "' is in the custom syntax of a dialect that is not linked; print "
            "the file with --mlir-print-op-generic, or name a program that has "
            "the dialect with --opt")
        .str();
  if (op.consume_front("tosa.") && !fateOfOperator(op).empty())
    return oldSyntaxMessage("tosa." + op + ": " + fateOfOperator(op));
  if (isAboutQuantizationAttribute(message))
    return oldSyntaxMessage("zero points are now operands: " + message);
  return message.str();
}

std::optional<Diagnostic> PartReader::parse() {
  module = mlir::ModuleOp::create(mlir::UnknownLoc::get(&context));
  FirstError error(context);
  if (isBytecode(part.text)) {
    auto buffer = llvm::MemoryBuffer::getMemBufferCopy(part.text, file);
    if (mlir::failed(mlir::readBytecodeFile(
            *buffer, module->getBody(),
            mlir::ParserConfig(&context, /*verifyAfterParse=*/false))))
      return Diagnostic{"cannot read the bytecode (" + error.message +
                        "); if another version of MLIR wrote it, print it as "
                        "text with that version"};
    module->walk([&](mlir::Operation *operation) {
      operation->setLoc(mlir::UnknownLoc::get(&context));
    });
    return std::nullopt;
  }
  if (unsigned line = lineNestedPast(part.text, kMaxBracketDepth))
    return Diagnostic{"brackets are nested past the limit of " +
                          std::to_string(kMaxBracketDepth),
                      part.firstLine + line - 1};
  if (parseText(part.text))
    return std::nullopt;
  if (isAboutForeignSyntax(error.message)) {
    FirstError second(context);
    if (parseText(
            withForeignOpsGeneric(part.text, context.getAvailableDialects())))
      return std::nullopt;
    // Any other error may well come of our rewriting.
    if (isAboutForeignSyntax(second.message) ||
        customOperationIn(second.message).starts_with("tosa."))
      return Diagnostic{explain(second.message), second.line};
  }
  return Diagnostic{explain(error.message),
                    std::max(error.line, part.firstLine)};
}

std::optional<Diagnostic>
PartReader::complaintAbout(mlir::Operation *operation) {
  FirstError error(context);
  if (mlir::succeeded(mlir::verify(operation)))
    return std::nullopt;
  return Diagnostic{error.message, error.line};
}

std::optional<Diagnostic>
PartReader::complaintAbout(llvm::ArrayRef<mlir::Operation *> all) {
  for (mlir::Operation *operation : all)
    if (std::optional<Diagnostic> complaint = complaintAbout(operation))
      return complaint;
  return std::nullopt;
}

/// Why an operation that the verifier refuses looks like TOSA before 1.0.
static std::string oldSyntaxSign(mlir::Operation *operation) {
  llvm::StringRef op = operation->getName().stripDialect();
  if (llvm::StringRef fate = fateOfOperator(op); !fate.empty())
    return (nameOf(operation) + ": " + fate).str();
  for (mlir::NamedAttribute attribute : operation->getDiscardableAttrs())
    if (llvm::StringRef fate = fateOfAttribute(op, attribute.getName());
        !fate.empty())
      return (nameOf(operation) + " has '" + attribute.getName().getValue() +
              "': " + fate)
          .str();
  if (isOldOperandCount(op, operation->getNumOperands()))
    return (nameOf(operation) + " no longer takes " +
            llvm::Twine(operation->getNumOperands()) + " operands")
        .str();
  return "";
}

static std::optional<Diagnostic> findOldSyntax(mlir::Operation *function) {
  std::optional<Diagnostic> found;
  for (mlir::Operation *part : withCallees(function))
    part->walk([&](mlir::Operation *operation) {
      std::string sign =
          found || !isTosa(operation) ? "" : oldSyntaxSign(operation);
      FirstError ignored(*function->getContext());
      // `out_shape` alone, say, does no harm.
      if (!sign.empty() && mlir::failed(mlir::verify(operation)))
        found = {oldSyntaxMessage(sign), lineOf(operation->getLoc())};
    });
  return found;
}

static llvm::StringRef textOf(mlir::Operation *function, llvm::StringRef key) {
  auto text = function->getAttrOfType<mlir::StringAttr>(key);
  return text ? text.getValue() : "";
}

void PartReader::cutUnusualRows(mlir::Operation *function,
                                Source &source) const {
  if (!source.error.empty() || checkProgram(source.program).isLegal())
    return;
  Source rest = readFunction(function, file, options.seed, UnusualRows::CutOut);
  if (!rest.error.empty() || !checkProgram(rest.program).isLegal())
    return;
  rest.uncut = std::move(source.program);
  source = std::move(rest);
}

std::string PartReader::wholeText() {
  auto isKnown = [](mlir::Operation *operation) {
    return operation->isRegistered() ? mlir::WalkResult::advance()
                                     : mlir::WalkResult::interrupt();
  };
  if (module->walk(isKnown).wasInterrupted())
    return "";
  // A file's own `module` lies inside the one that it was parsed into.
  mlir::Block *body = module->getBody();
  bool isWrapped =
      llvm::hasSingleElement(*body) && llvm::isa<mlir::ModuleOp>(body->front());
  return genericText(isWrapped ? &body->front() : module->getOperation());
}

Reply PartReader::read(bool verify, Breadcrumbs &breadcrumbs) {
  Reply reply;
  breadcrumbs.enterStage(0, "parser");
  if (std::optional<Diagnostic> complaint = parse()) {
    if (part.text.contains(options.entry))
      reply.sources.push_back(refusal(*complaint));
    return reply;
  }

  std::vector<mlir::Operation *> functions;
  module->walk([&](mlir::Operation *operation) {
    if (nameOf(operation) == "func.func" && operation->getNumRegions() == 1 &&
        !operation->getRegion(0).empty())
      functions.push_back(operation);
  });
  breadcrumbs.enterStage(0, kVerifying);
  std::optional<Diagnostic> overall =
      verify ? complaintAbout(*module) : std::nullopt;
  // One bad function does not spoil the others.
  bool isShared = overall && !complaintAbout(functions);

  for (mlir::Operation *function : functions) {
    llvm::StringRef name = textOf(function, "sym_name");
    llvm::StringRef visibility = textOf(function, "sym_visibility");
    reply.functions.push_back("@" + name.str());
    if (options.entry.empty() ? !options.readsPrivate && !visibility.empty() &&
                                    visibility != "public"
                              : name != options.entry)
      continue;
    breadcrumbs.enterStage(0, kVerifying);
    std::optional<Diagnostic> complaint =
        !overall || isShared ? overall : complaintAbout(withCallees(function));
    if (auto old = complaint ? findOldSyntax(function) : std::nullopt) {
      reply.sources.emplace_back(refusal(*old)).function = name;
      continue;
    }
    breadcrumbs.enterStage(0, "importer");
    Source &source =
        reply.sources.emplace_back(readFunction(function, file, options.seed));
    if (verify && !complaint && options.cutsUnusualRows)
      cutUnusualRows(function, source);
    if (verify && !overall && (!source.skipped.empty() || source.unsupported))
      source.wholeText = wholeText();
    if (complaint)
      source.verifierError =
          locationIn(file, complaint->line) + ": " + complaint->message;
  }

  if (reply.sources.empty() && options.entry.empty())
    reply.sources.push_back(
        {.location =
             locationIn(file, isBytecode(part.text) ? 0 : part.firstLine),
         .error = functions.empty()
                      ? "there is no func.func with a body"
                      : "no function is public; choose one with --entry: " +
                            llvm::join(reply.functions, ", "),
         .unsupported = !overall});
  return reply;
}

static Reply readInSandbox(Sandbox &sandbox, size_t index,
                           const std::string &location) {
  SandboxReply first = sandbox.call(toWire(Request{index}));
  auto whatHappened = [](const SandboxReply &reply) {
    return "the " + (reply.stage.empty() ? "reader" : reply.stage) +
           " did not finish: " + reply.bytes;
  };
  if (first.end == SandboxReply::End::Replied)
    return fromWire<Reply>(first.bytes);
  // A crash of the verifier is for the oracles to find, so they need the
  // program.
  if (first.stage == kVerifying)
    if (SandboxReply second = sandbox.call(toWire(Request{index, false}));
        second.end == SandboxReply::End::Replied)
      return fromWire<Reply>(second.bytes);
  return {{{.location = location,
            .error = whatHappened(first),
            .unsupported = first.end != SandboxReply::End::Crashed}}};
}

static Source readTosaFile(llvm::StringRef bytes, llvm::StringRef name,
                           const ReadOptions &options) {
  Source source{.location = name.str(), .function = "main"};
  llvm::handleAllErrors(parseTosaFile(bytes).moveInto(source.program),
                        [&](const llvm::ErrorInfoBase &error) {
                          source.error = error.message();
                          source.unsupported = error.convertToErrorCode() ==
                                               std::errc::not_supported;
                        });
  if (!llvm::is_contained({"", "main", "@main"}, options.entry))
    source.error = "a .tosa file has only the function @main";
  source.declaredArguments = source.program.body.arguments.size();
  source.declaredResults = source.program.body.results.size();
  source.inputs.resize(source.declaredArguments);
  source.expected.resize(source.declaredResults);
  return source;
}

std::vector<Source> readSources(llvm::StringRef bytes, llvm::StringRef name,
                                const ReadOptions &options) {
  if (isTosaFile(bytes))
    return {readTosaFile(bytes, name, options)};
  std::string text;
  std::vector<FilePart> parts = {{bytes, 0}};
  if (!isBytecode(bytes)) {
    if (llvm::Error error = decodeText(bytes).moveInto(text))
      return {{.location = name.str(), .error = toString(std::move(error))}};
    parts = splitParts(text);
  }
  if (parts.empty())
    return {{.location = name.str(), .error = "the file holds no program"}};

  ReadOptions wanted = options;
  wanted.entry = llvm::StringRef(options.entry).ltrim('@');
  std::unique_ptr<mlir::MLIRContext> context = makeContext(options.extension);
  context->allowUnregisteredDialects();
  context->getOrLoadDialect("tosa");
  // Half a second for each megabyte is some twenty times what parsing takes.
  Sandbox sandbox(
      [&](llvm::StringRef bytes, Breadcrumbs &breadcrumbs) {
        auto request = fromWire<Request>(bytes);
        return toWire(PartReader(*context, parts[request.part], name, wanted)
                          .read(request.verify, breadcrumbs));
      },
      {.timeoutSeconds = 10 + static_cast<double>(bytes.size()) / 2e6,
       .memoryBytes = (size_t(4) << 30) + 32 * bytes.size()});

  Reply all;
  for (auto [index, part] : llvm::enumerate(parts)) {
    Reply reply =
        readInSandbox(sandbox, index, locationIn(name, part.firstLine));
    llvm::move(reply.sources, std::back_inserter(all.sources));
    llvm::append_range(all.functions, reply.functions);
  }
  if (all.sources.empty())
    return {{.location = name.str(),
             .error = "there is no function @" + wanted.entry +
                      (all.functions.empty() ? "" : "; there are ") +
                      llvm::join(all.functions, ", ")}};
  return std::move(all.sources);
}

} // namespace tosafuzz
