#include "reports/store/SuiteFolder.h"

#include "compiler/run/BackEnd.h"
#include "corpus/CaseReader.h"
#include "corpus/CaseWriter.h"
#include "reports/store/Records.h"
#include "support/Files.h"
#include "tosa/io/TargetFile.h"

#include "llvm/Support/FormatVariadic.h"

namespace tosafuzz {

static constexpr int kSuiteFormatVersion = 1;
static constexpr llvm::StringLiteral kManifest = "manifest.json";
/// What the test is judged by. A device has no use for it.
static constexpr llvm::StringLiteral kCaseFile = "case.cbor";

llvm::Expected<SuiteWriter> SuiteWriter::create(std::string folder,
                                                const Restrictions &target,
                                                bool isClaimed) {
  if (llvm::Error error = makeFolders(folder))
    return error;
  llvm::Expected<std::vector<std::string>> entries = listFolder(folder);
  if (!entries)
    return entries.takeError();
  if (!entries->empty())
    return llvm::createStringError(
        "'" + folder + "' is not empty; a suite needs a new folder");
  SuiteWriter writer;
  writer.folder = std::move(folder);
  writer.manifest = {{"version", kSuiteFormatVersion},
                     {"tests", Json::array()},
                     {"refusal_is_finding", isClaimed},
                     {"target", toJson(target)}};
  return writer;
}

llvm::Expected<bool> SuiteWriter::add(SuiteTest test, uint64_t mostBytes) {
  // A device chooses its own passes.
  Case testCase{std::move(test.testCase.program),
                std::move(test.testCase.inputs), Oracle::Codegen};
  testCase.target = test.testCase.target;
  const Graph &body = testCase.program.body;
  auto files =
      filesOf({.program = testCase.program, .inputs = testCase.inputs});
  files[kCaseFile.str()] = toCbor(testCase);
  uint64_t size = 0;
  for (const auto &[name, contents] : files)
    size += contents.size();
  if (size > mostBytes)
    return false;

  std::vector<std::string> ops;
  walk(body, [&](const Node &node) {
    if (!isConstant(node.op))
      ops.emplace_back(nameOf(node.op));
  });
  std::string name = llvm::formatv("{0,0+5}-{1}", count(), test.purpose);
  if (ops.size() == 1)
    name += "-" + ops.front();
  for (const auto &[file, contents] : files)
    if (llvm::Error error =
            writeFile(joinPath(joinPath(folder, name), file), contents))
      return error;
  bytes += size;
  manifest["tests"].push_back({{"test", name},
                               {"purpose", test.purpose},
                               {"operators", ops},
                               {"inputs", body.arguments.size()},
                               {"results", body.results.size()}});
  return true;
}

llvm::Error SuiteWriter::finish() const {
  return writeFile(joinPath(folder, kManifest), toText(manifest));
}

llvm::Expected<Suite> readSuite(const std::string &folder) {
  Suite suite{folder};
  std::string path = joinPath(folder, kManifest);
  std::string target;
  if (llvm::Error error =
          readRecord(path, kSuiteFormatVersion, [&](Json &record) {
            for (const Json &test : record.at("tests"))
              suite.tests.push_back(test.at("test"));
            if (suite.tests.empty())
              throw std::invalid_argument("it lists no test");
            suite.isClaimed = record.at("refusal_is_finding");
            target = jsonText(record.at("target"));
          }))
    return error;
  if (llvm::Error error = parseTarget(target).moveInto(suite.target))
    return llvm::createFileError(path, std::move(error));
  return suite;
}

llvm::Expected<Case> readSuiteCase(const Suite &suite, llvm::StringRef test) {
  return readCase(joinPath(joinPath(suite.folder, test), kCaseFile));
}

} // namespace tosafuzz
