#include "tools/commands/SuiteJudge.h"

#include "compiler/run/Recorded.h"
#include "fuzzers/worker/Tally.h"
#include "oracles/Oracles.h"
#include "reports/render/Conformance.h"
#include "reports/render/HtmlReport.h"
#include "reports/render/JUnit.h"
#include "reports/store/SuiteFolder.h"
#include "support/Files.h"
#include "support/Quoting.h"
#include "tosa/eval/Work.h"
#include "triage/Triage.h"
#include "triage/reduce/Narrow.h"

#include "llvm/Support/FormatVariadic.h"

#include <CLI/CLI.hpp>

#include <set>

namespace tosafuzz {
namespace {

struct Flags {
  std::string folder;
  std::string out;
  std::string narrow;
  bool json = false;
};

/// The failing tests of one signature.
struct Group {
  /// The smallest of them.
  Finding finding;
  std::string test;
  uint64_t hits = 0;
};

auto sizeOf(const Case &testCase) {
  return std::pair(operatorCount(testCase.program),
                   largestTensor(testCase.program));
}

class SuiteJudge {
public:
  SuiteJudge(const Flags &flags, Suite suite)
      : flags(flags), suite(std::move(suite)),
        out(flags.out.empty() ? joinPath(flags.folder, "report") : flags.out) {}

  int run() {
    std::optional<SuiteWriter> narrower;
    if (llvm::Error error = checkWritable(joinPath(out, "stats.json")))
      return reportError(std::move(error));
    if (!flags.narrow.empty())
      if (llvm::Error error =
              SuiteWriter::create(flags.narrow, suite.target, suite.isClaimed)
                  .moveInto(narrower))
        return reportError(std::move(error));
    for (const std::string &test : suite.tests)
      print(test, judge(test));
    dropExplained();
    if (llvm::Error error = writeReport())
      return reportError(std::move(error));
    if (narrower)
      if (llvm::Error error = writeNarrower(*narrower))
        return reportError(std::move(error));
    (flags.json ? llvm::errs() : llvm::outs()) << llvm::formatv(
        "{0:N} tests: {1:N} passed, {2:N} failed, {3:N} not "
        "judged. {4:N} findings. See {5}\n",
        results.size(), passed, failed, results.size() - passed - failed,
        groups.size(), pathArgument(joinPath(out, "report.html")));
    return failed != 0                ? kExitFinding
           : passed != results.size() ? kExitUnjudged
                                      : kExitPass;
  }

private:
  RecordedCompiler deviceOf(const std::string &test,
                            const Case &testCase) const {
    return {joinPath(suite.folder, test), testCase.program, testCase.inputs,
            suite.isClaimed};
  }

  Outcome judge(const std::string &test) {
    llvm::Expected<Case> testCase = readSuiteCase(suite, test);
    if (!testCase)
      return {.verdict = Verdict::Unsupported,
              .reason = llvm::toString(testCase.takeError()),
              .toolError = true};
    RecordedCompiler device = deviceOf(test, *testCase);
    Outcome outcome = judgeCase(device, *testCase);
    tally.count({*testCase}, outcome, /*kept=*/false, /*culprit=*/nullptr);
    if (outcome.failure) {
      Finding finding = explain(device, *testCase, *outcome.failure);
      Group &group = groups[finding.signature];
      if (group.hits++ == 0 ||
          sizeOf(*testCase) < sizeOf(group.finding.reduced))
        group = {std::move(finding), test, group.hits};
    }
    return outcome;
  }

  void print(const std::string &test, const Outcome &outcome) {
    std::string reason =
        outcome.failure ? outcome.failure->message : outcome.reason;
    bool passes = outcome.verdict == Verdict::Pass ||
                  outcome.verdict == Verdict::Disputed;
    passed += passes ? 1 : 0;
    failed += outcome.failure ? 1 : 0;
    results.push_back({test,
                       passes            ? ""
                       : outcome.failure ? "failure"
                                         : "error",
                       reason});
    if (flags.json)
      llvm::outs() << jsonText(Json{
                          {"test", test},
                          {"verdict", nameOf(outcome.verdict).str()},
                          {"kind", outcome.failure
                                       ? nameOf(outcome.failure->kind).str()
                                       : ""},
                          {"reason", reason}})
                   << "\n";
    else if (!passes)
      llvm::outs() << oneLine(test + ": " +
                              (outcome.failure
                                   ? nameOf(outcome.failure->kind).str()
                                   : "not judged") +
                              ": " + reason)
                   << "\n";
  }

  /// A chain says nothing new if one of its operators fails alone.
  void dropExplained() {
    std::set<std::string> guilty;
    for (const auto &[signature, group] : groups)
      guilty.insert(blamedRow(group.finding));
    std::erase_if(groups, [&](const auto &each) {
      const Program &program = each.second.finding.reduced.program;
      bool isExplained = false;
      walk(program.body, [&](const Node &node) {
        const Row *row = rowOf(program, node);
        isExplained |= row && guilty.contains(rowName(node.op, *row));
      });
      return isExplained && operatorCount(program) > 1;
    });
  }

  llvm::Error writeReport() {
    std::string findings = joinPath(out, "findings");
    // What an earlier run of the device got wrong stays, as fixed.
    for (const std::string &folder :
         llvm::expectedToOptional(listFolder(findings))
             .value_or(std::vector<std::string>()))
      if (isFindingFolder(folder))
        if (llvm::Error error = updateSightings(folder, {.fixed = true}))
          return error;
    Stats stats = tally.take();
    for (const auto &[signature, group] : groups) {
      RecordedCompiler device = deviceOf(group.test, group.finding.reduced);
      stats.compiler = device.id();
      stats.hits[signature] = group.hits;
      if (llvm::Error error = writeFinding(findings, group.finding,
                                           {.hits = group.hits}, {}, &device)
                                  .takeError())
        return error;
    }
    describeTarget(suite.target.target, &suite.target, stats);
    if (llvm::Error error = writeStats(out, stats))
      return error;
    if (llvm::Error error = writeFile(joinPath(out, "junit.xml"),
                                      toJUnit("suite", stats.target, results)))
      return error;
    return writeHtmlReport(out);
  }

  llvm::Error writeNarrower(SuiteWriter &writer) const {
    for (const auto &[signature, group] : groups) {
      // The failure itself shows that the device is as it was.
      std::vector<Case> cases = narrowerCases(group.finding.reduced);
      cases.push_back(group.finding.reduced);
      for (Case &testCase : cases)
        if (whyOutside(suite.target, testCase.program).empty())
          if (llvm::Error error =
                  writer.add({std::move(testCase), "narrowed"}).takeError())
            return error;
    }
    return writer.count() == 0 ? llvm::Error::success() : writer.finish();
  }

  const Flags &flags;
  Suite suite;
  std::string out;
  Tally tally;
  /// By signature.
  std::map<std::string, Group> groups;
  std::vector<TestResult> results;
  size_t passed = 0;
  size_t failed = 0;
};

} // namespace

Command addSuiteJudgeCommand(CLI::App &suite) {
  auto flags = std::make_shared<Flags>();
  CLI::App *command = suite.add_subcommand(
      "judge", "Judge the results that a device left in a suite");
  command->add_option("DIR", flags->folder, "The suite's folder")->required();
  command
      ->add_option("--out", flags->out,
                   "For the table, JUnit and findings (default DIR/report)")
      ->type_name("DIR");
  command
      ->add_option("--narrow", flags->narrow,
                   "Also write a second suite, which narrows the failures down")
      ->type_name("DIR");
  command->add_flag("--json", flags->json, "Print one line of JSON per test");
  return {command, [flags] {
            llvm::Expected<Suite> suite = readSuite(flags->folder);
            return suite ? SuiteJudge(*flags, std::move(*suite)).run()
                         : reportError(suite.takeError());
          }};
}

} // namespace tosafuzz
